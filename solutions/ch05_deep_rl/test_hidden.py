"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_frequencies, assert_integers
from robocourse.judge.testing import assert_draws_from_rng, assert_same, assert_same_probe, tenths
from robokit.probes import gradients


def discount(rng):
    return round(rng.uniform(0.6, 0.9), 2)


def some(rng, count):
    """Flags of which half are set."""
    return rng.permutation(count) < count // 2


def assert_loss(student, reference, dtype, probe, *given, **named):
    """Makes the call with arrays of this float type, and allows for its rounding."""
    for name, value in named.items():
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            named[name] = value.astype(dtype)
    tolerance = 1e-5 if dtype is float else 2e-4
    got, want = (each.probe(probe, *given, **named) for each in (student, reference))
    assert_close(got, want, rtol=tolerance, atol=tolerance)


def assert_holds(student, reference, probes, rng, capacity, numbers, draws=120, width=2):
    given = probes.replayed, capacity, numbers, draws, rng, width
    got, want = student.probe(*given), reference.probe(*given)
    key = "distinct transitions"
    assert_close(got[key], want[key], "the set of transitions drawn")
    assert_close(got["sizes"], want["sizes"], "the length after each add")


def test_ReplayBuffer__keeps_the_latest(student, reference, probes, rng):
    """It holds the latest transitions whole, before it is full and after it has gone round."""
    for capacity, count in [(6, 3), (3, 5), (4, 11), (3, 4)]:
        numbers = (rng.permutation(20)[:count] + 1.0).tolist()
        assert_holds(student, reference, probes, rng, capacity, numbers)


def test_ReplayBuffer__any_size_and_reward(student, reference, probes, rng):
    """The capacity, the batch and the state may have size 1, and rewards may be whole or not."""
    n = int(rng.integers(1, 9))
    assert_holds(student, reference, probes, rng, 1, [n + 1.0, np.int64(n)], draws=1, width=1)
    assert_holds(student, reference, probes, rng, 4, [n, n + 0.5, -n - 0.25, 0], width=3)


def test_ReplayBuffer__draws_with_replacement(student, reference, probes, rng):
    """Each batch is drawn afresh, with replacement, from what the buffer holds at the time."""
    held = int(rng.integers(26, 31))
    assert_same_probe(student, reference, probes.resampled, held, held - 6, rng)


def test_ReplayBuffer__draws_uniformly(student, probes, rng):
    """Every transition that it holds is equally likely to be drawn."""
    numbers = rng.permutation(7)
    drawn = student.probe(probes.replayed, 4, numbers.tolist(), 1500, rng)["rewards"]
    assert_close(np.unique(drawn), np.sort(numbers[3:]), "the set of rewards drawn")
    assert_frequencies(drawn, np.isin(range(7), numbers[3:]) / 4, "reward")
    given = {"capacity": 4, "numbers": [1, 2, 3, 4], "draws": 30, "rng": rng}
    assert_draws_from_rng(student, probes.replayed, **given)


def test_preprocess__stacks(student, reference, rng):
    """Stack t is the k frames up to t, oldest first, also in an episode shorter than k."""
    for length, k in [(3, 2), (5, 3), (2, 4)]:
        given = rng.integers(1, 99, (length, 1, 2)), rng.choice([-1, 1], length), k
        assert_close(student.preprocess(*given), reference.preprocess(*given))


def test_preprocess__any_frames(student, reference, rng):
    """Frames keep their values and their shape, also with a single frame or stacks of one."""
    for frames, k in [
        (tenths(rng, -1, 1, 1, 2, 3), 4),
        (rng.integers(128, 256, (4, 3, 2)).astype(np.uint8), 1),
        (tenths(rng, 0, 1, 6, 2, 1), 5),
    ]:
        assert_same(student, reference, "preprocess", frames, rng.choice([-1.0, 1], len(frames)), k)


def test_preprocess__rewards(student, reference, rng):
    """Only the sign of a reward is kept, whether it is large, small or zero."""
    for rewards in (
        [0, *(tenths(rng, 1, 4, 4) * [10, -10, 0.1, -0.1]).round(2)],
        [0, *rng.integers(2, 9, 2) * [1, -1]],
        [2.0, 1e-12, -1e-12],
    ):
        frames = rng.integers(1, 99, (len(rewards), 1, 1))
        assert_same(student, reference, "preprocess", frames, rng.permutation(rewards), 1)


def assert_schedule(student, reference, rng, steps):
    given = float(tenths(rng, 0.6, 0.9)), float(tenths(rng, 0.1, 0.3)), 200
    for step in steps:
        assert_close(student.linear_epsilon(step, *given), reference.linear_epsilon(step, *given))


def test_linear_epsilon__falls_in_a_line(student, reference, rng):
    """It moves from start to end at a constant rate."""
    assert_schedule(student, reference, rng, [int(rng.integers(20, 80)), 0, 199])


def test_linear_epsilon__then_stays(student, reference, rng):
    """It reaches end at step `duration`, and stays there."""
    assert_schedule(student, reference, rng, [int(rng.integers(500, 900)), 200, 170])


def test_linear_epsilon__any_duration(student, reference, rng):
    """The duration may be one step or a million, and the rate may run all the way from 1 to 0."""
    short, long = int(rng.integers(3, 9)), int(rng.integers(10**5, 9 * 10**5))
    for given in [
        (short - 1, 1, 0, short),
        (0, 0.5, 0.2, 1),
        (2, 0.5, 0.0, 1),
        (np.int64(long), 1.0, 0.01, 10**6),
    ]:
        assert_same(student, reference, "linear_epsilon", *given)


def test_linear_epsilon__rising(student, reference, rng):
    """With end above start, it rises in a line and then stays. The two may also be equal."""
    start, end = float(tenths(rng, 0, 0.3)), float(tenths(rng, 0.6, 0.9))
    for step in (int(rng.integers(5, 35)), 70):
        assert_same(student, reference, "linear_epsilon", step, start, end, 40)
    assert_same(student, reference, "linear_epsilon", 10, end, end, 40)


def transitions(rng, count, terminated, width=2, choices=3):
    given = {name: tenths(rng, -1, 1, width, choices) for name in ("online", "target")}
    given |= {name: tenths(rng, 0.5, 2, count, width) for name in ("states", "successors")}
    rewards = (tenths(rng, -1, 1, count) + np.resize([9, 0, -9, 0], count)).round(1)
    actions = choices - 1 - rng.permutation(count) % choices
    rest = {"actions": actions, "rewards": rewards, "gamma": discount(rng)}
    return given | rest | {"terminated": terminated}


def test_dqn_loss__value_and_gradients(student, reference, probes, rng):
    """The loss is Huber's, the target comes from the target network, and only online learns."""
    for count in (4, 9):
        given = transitions(rng, count, np.zeros(count, bool))
        assert_same_probe(student, reference, probes.dqn_gradients, **given)


def test_dqn_loss__termination(student, reference, probes, rng):
    """A terminal transition's target is its reward alone."""
    for count in (4, 8):
        given = transitions(rng, count, some(rng, count))
        assert_same_probe(student, reference, probes.dqn_gradients, **given)


def test_dqn_loss__negative_values(student, reference, probes, rng):
    """Values may be negative, a terminal state is still worth 0, and gamma may be 0 or 1."""
    for gamma in (discount(rng), 1, 0.0):
        given = transitions(rng, 3, some(rng, 3), choices=4) | {"gamma": gamma, "bias": -5.0}
        assert_same_probe(student, reference, probes.dqn_gradients, **given)


def test_dqn_loss__any_batch(student, reference, probes, rng):
    """It takes float32, any number of actions, a batch of one, and one that has all terminated."""
    for dtype, count, ended, width, choices in [
        (np.float32, 2, False, 3, 6),
        (float, 1, False, 2, 5),
        (float, 3, True, 2, 1),
    ]:
        given = transitions(rng, count, np.full(count, ended), width, choices)
        assert_loss(student, reference, dtype, probes.dqn_gradients, **given)


def assert_softmax(student, reference, rng, preferences, wrt, dtype=float):
    rows, columns = preferences.shape
    actions = columns - 1 - rng.permutation(rows) % columns
    given = {"preferences": preferences.round(1), "actions": actions}
    assert_loss(student, reference, dtype, gradients, "softmax_log_prob", wrt, **given)


def test_softmax_log_prob__random_preferences(student, reference, rng):
    """Each row is normalised by itself, and the gradient reaches all of its preferences."""
    for shape in [(2, 3), (5, 4), (3, 3)]:
        assert_softmax(student, reference, rng, tenths(rng, -3, 3, *shape), ["preferences"])


def test_softmax_log_prob__extreme_preferences(student, reference, rng):
    """The result stays exact for preferences near 1,000, or that far apart."""
    for offsets in ([0, -990], [990, 990]):
        assert_softmax(student, reference, rng, tenths(rng, -3, 3, 4, 2) + offsets, [])


def test_softmax_log_prob__rows_far_apart(student, reference, rng):
    """One row's size does not affect another's result, and the gradient stays exact as well."""
    for offsets, wrt in [
        ([[0], [-990]], []),
        ([[990, 0, 990], [-990, -990, -990]], ["preferences"]),
    ]:
        assert_softmax(student, reference, rng, tenths(rng, -3, 3, 2, 3) + offsets, wrt)


def test_softmax_log_prob__any_batch(student, reference, rng):
    """The result is (B,) for a single row or a single action, and float32 works too."""
    for shape, dtype in [((1, 2), float), ((2, 6), np.float32), ((3, 1), float), ((1, 5), float)]:
        assert_softmax(student, reference, rng, tenths(rng, -3, 3, *shape), ["preferences"], dtype)


def assert_reinforces(student, reference, rng, baseline, gamma, signs=1, dtype=float):
    count = len(baseline)
    given = {"log_prob": tenths(rng, -3, -0.1, count), "baseline": baseline}
    rest = {"rewards": tenths(rng, 1, 5, count) * signs, "gamma": gamma}
    wrt = list(given)
    assert_loss(student, reference, dtype, gradients, "reinforce_loss", wrt, **given, **rest)


def test_reinforce_loss__returns_to_go(student, reference, rng):
    """Each action is weighted by the discounted rewards from that step on."""
    for count, gamma in [(3, discount(rng)), (6, 1)]:
        assert_reinforces(student, reference, rng, np.zeros(count), gamma)


def test_reinforce_loss__baseline(student, reference, rng):
    """The baseline is subtracted from the return, and gets no gradient."""
    for count in (3, 7):
        assert_reinforces(student, reference, rng, tenths(rng, 1, 9, count), discount(rng))


def test_reinforce_loss__any_rewards(student, reference, rng):
    """Rewards and baselines may be zero or negative, and the tensors may be float32."""
    for signs, dtype in [([0, -1, 0, 1], float), ([1, -9, 1, 0, 0], np.float32)]:
        baseline = tenths(rng, -5, 2, len(signs))
        assert_reinforces(student, reference, rng, baseline, discount(rng), signs, dtype)


def test_reinforce_loss__no_future(student, reference, rng):
    """In an episode of one step, or at gamma = 0, each return is just the reward."""
    for count, gamma in [(1, 0.5), (3, 0.0)]:
        assert_reinforces(student, reference, rng, tenths(rng, -3, -1, count), gamma)


def assert_criticises(student, reference, rng, terminated, gamma=None, sign=1, dtype=float):
    count = len(terminated)
    given = {"log_prob": tenths(rng, -3, -0.1, count)}
    given |= {name: sign * tenths(rng, 1, 9, count) for name in ("next_values", "values")}
    rest = {"rewards": tenths(rng, -2, 2, count), "terminated": terminated}
    rest["gamma"] = discount(rng) if gamma is None else gamma
    wrt = list(given)
    assert_loss(student, reference, dtype, gradients, "actor_critic_loss", wrt, **given, **rest)


def test_actor_critic_loss__value_and_gradients(student, reference, rng):
    """The actor treats the TD error as a constant, and the critic its target."""
    for count in (2, 5):
        assert_criticises(student, reference, rng, np.zeros(count, bool))


def test_actor_critic_loss__termination(student, reference, rng):
    """A terminal successor is worth 0."""
    for count in (2, 6):
        assert_criticises(student, reference, rng, some(rng, count))


def test_actor_critic_loss__any_gamma(student, reference, rng):
    """gamma may be 0 or 1, and the values may be negative."""
    for count, gamma in [(3, 1), (4, 0.0)]:
        assert_criticises(student, reference, rng, some(rng, count), gamma, sign=-1)


def test_actor_critic_loss__any_batch(student, reference, rng):
    """It takes a batch of one, a batch that has all terminated, and float32."""
    assert_criticises(student, reference, rng, np.zeros(1, bool))
    assert_criticises(student, reference, rng, np.ones(2, bool))
    assert_criticises(student, reference, rng, some(rng, 3), dtype=np.float32)


def assert_estimates(student, reference, rng, endings, lam=None, gamma=None):
    """In `endings`, x terminates, t truncates and b does both."""
    terminated, truncated = (np.isin(list(endings), [mark, "b"]) for mark in "xt")
    rewards, values, next_values = rng.integers(1, 10, (3, len(endings)))
    rewards += 10  # no TD error is 0, so a wrong trace always shows
    running = ~(terminated | truncated)[:-1]
    next_values[:-1][running] = values[1:][running]
    next_values[:-1][~running] += 10
    lam = round(rng.uniform(0.3, 0.55), 2) if lam is None else lam
    gamma = discount(rng) if gamma is None else gamma
    given = rewards, values, next_values, terminated, truncated, gamma, lam
    assert_close(student.gae(*given), reference.gae(*given))


def test_gae__within_an_episode(student, reference, rng):
    """TD errors are summed with weights (gamma * lam)**k, and the last step bootstraps."""
    for endings, lam in [("...", None), ("....", 0.0), ("....", 1.0), (".", None)]:
        assert_estimates(student, reference, rng, endings, lam)


def test_gae__termination(student, reference, rng):
    """Termination stops both the bootstrap and the trace."""
    for endings in (".x..", "xx..b..x"):
        assert_estimates(student, reference, rng, endings)


def test_gae__time_limits(student, reference, rng):
    """A time limit cuts the trace, but the step still bootstraps from its true successor."""
    for endings in (".t..", "t..x..t"):
        assert_estimates(student, reference, rng, endings)
    assert_estimates(student, reference, rng, "...t.", gamma=1)  # the TD errors are integers


def test_gae__fractions_and_both_flags(student, reference, rng):
    """Rewards and values may be any floats, gamma may be 0 or 1, and both flags may be set."""
    for endings, gamma in [("..b.", discount(rng)), ("....", 1.0), ("..", 0.0), ("tt.xb", 0.5)]:
        terminated, truncated = (np.isin(list(endings), [mark, "b"]) for mark in "xt")
        rewards, values = tenths(rng, -3, 3, len(endings)), tenths(rng, -9, -1, len(endings) + 1)
        next_values = np.where(terminated | truncated, tenths(rng, 2, 5), values[1:])
        given = rewards, values[:-1], next_values, terminated, truncated, gamma, 0.7
        assert_same(student, reference, "gae", *given)


def assert_clips(student, reference, rng, moves, signs, shift=0, dtype=float):
    """Each ratio is 1 + move * clip_eps, give or take a little, so none is on a corner."""
    clip_eps = float(rng.choice([0.1, 0.15, 0.25, 0.3]))
    ratios = 1 + clip_eps * (moves + tenths(rng, -0.2, 0.2, len(moves)))
    old = (tenths(rng, -3, -1, len(moves)) + shift).round(1)
    given = {"log_prob": (old + np.log(ratios)).round(3), "old_log_prob": old, "clip_eps": clip_eps}
    given["advantage"] = tenths(rng, 1, 5, len(moves)) * signs
    assert_loss(student, reference, dtype, gradients, "ppo_clip_loss", ["log_prob"], **given)


def test_ppo_clip_loss__good_actions(student, reference, rng):
    """With a positive advantage, the gradient vanishes only above 1 + clip_eps."""
    assert_clips(student, reference, rng, [-2, 0.5, 2], 1)


def test_ppo_clip_loss__mixed_actions(student, reference, rng):
    """With a negative advantage, the gradient vanishes only below 1 - clip_eps."""
    assert_clips(student, reference, rng, [-2, -0.5, 2, 1.3, -1.3], [-1, -1, -1, 1, -1])


def test_ppo_clip_loss__any_batch(student, reference, rng):
    """It takes a batch of one, a huge ratio, an advantage of 0, and float32."""
    assert_clips(student, reference, rng, [0], -1)
    assert_clips(student, reference, rng, [300, 2, 0.7, -0.7], [-1, 0, 9, -9], shift=-5)
    assert_clips(student, reference, rng, [1.3, -2, -2], [1, 1, -1], dtype=np.float32)


def test_ppo_clip_loss__unlikely_actions(student, reference, rng):
    """The ratio stays exact when both probabilities are tiny."""
    for shift in (-25, -40):
        assert_clips(student, reference, rng, [0.5, 2, -2], [1, -1, -1], shift)


def assert_covers(student, reference, probes, rng, count, epochs, size):
    given = probes.minibatches, count, epochs, size, rng
    got, want = student.probe(*given), reference.probe(*given)
    assert_close(got["sizes"], want["sizes"], "the list of minibatch sizes")
    assert_close(got["losses"], want["losses"])
    assert_integers(got["indices"], "each minibatch")
    used = np.sort(got["indices"].reshape(epochs, count))
    assert (used == np.arange(count)).all(), "Each epoch should use every sample exactly once."


def test_ppo_epochs__covers_the_batch(student, reference, probes, rng):
    """Each epoch uses every sample once, and reports the mean of its own losses."""
    size = int(rng.integers(4, 8))
    for given in [(2 * size, 3, size), (size, 1, 1), (size, 2, size)]:
        assert_covers(student, reference, probes, rng, *given)


def test_ppo_epochs__smaller_last_minibatch(student, reference, probes, rng):
    """Every minibatch is full except the last, which takes what is left and counts as much."""
    size = int(rng.integers(4, 10))
    for given in [
        (3 * size + 1, 2, size),
        (size + 2, 3, size),
        (3, 2, size),
        (3 * size - 1, 1, size),
    ]:
        assert_covers(student, reference, probes, rng, *given)


def test_ppo_epochs__fresh_minibatches(student, reference, probes, rng):
    """Each epoch deals all the samples into new minibatches, in an order that comes from rng."""
    size, epochs = int(rng.integers(7, 11)), int(rng.integers(2, 6))
    assert_same_probe(student, reference, probes.shuffles, 4 * size, epochs, size, rng)
    assert_draws_from_rng(student, probes.minibatches, count=20, epochs=1, batch_size=5, rng=rng)


def test_ppo_epochs__shuffles(student, probes, rng):
    """Every epoch has a fresh order, in which any sample is as likely to come first."""
    seen = student.probe(probes.minibatches, 20, 2, 10, rng)["indices"].tolist()
    assert_close(len(seen), 40, "the number of indices used")
    assert seen[:20] != list(range(20)), "The first epoch is not shuffled."
    assert seen[:20] != seen[20:], "Both epochs have the same order."
    seen = student.probe(probes.minibatches, 4, 300, 2, rng)["indices"]
    assert_close(len(seen), 1200, "the number of indices used")
    assert_frequencies(seen[::4], [0.25] * 4, "first index")


def test_clipping__either_sign(student, reference, rng):
    """Your loss draws the same curve, with the same flat region, as the reference's."""
    settings = {
        "advantage": round(rng.uniform(0.5, 2), 1) * int(rng.choice([-1, 1])),
        "clip_eps": float(rng.choice([0.1, 0.15, 0.25, 0.3])),
    }
    got, want = (each.experiment("clipping", **settings) for each in (student, reference))
    for key in ("objective", "flat", "unclipped"):
        assert_close(got[key], want[key], f"the {key} curve", rtol=1e-4)


def test_cartpole__learns(student, reference, experiments, rng):
    """The first batch's advantages are right, and training keeps the pole up for longer."""
    settings = {"seed": int(rng.integers(100, 10**6)), "lam": round(rng.uniform(0.9, 0.97), 2)}
    got = student.experiment("cartpole", steps=5120, epochs=2, learning_rate=1e-2, **settings)
    want = reference.experiment("cartpole", steps=1024, epochs=1, **settings)
    key = "first_advantages"
    assert_close(got[key], want[key], "the first batch's advantages", atol=1e-3)
    # Training differs with the order of the shuffles, so the bar is low. A coin toss lasts 22.
    lengths, _ = experiments.greedy_episodes(got["actor"], settings["seed"])
    assert lengths.mean() > 40, f"After training, the pole stays up for {lengths.mean():.0f} steps."
