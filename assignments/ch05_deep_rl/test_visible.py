"""Worked examples that you can follow by hand. `pytest -k gae` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_frequencies, assert_gradient
from robocourse.judge.testing import assert_draws_from_rng
from robokit.probes import gradients


def floats(*numbers):
    return np.array(numbers, float)


def flags(text):
    return np.array([mark == "x" for mark in text])


def test_ReplayBuffer__partly_full(student, probes, rng):
    """Every stored transition comes up whole, and nothing else does."""
    got = student.probe(probes.replayed, 5, [1, 2], 100, rng)
    assert_close(got["sizes"], [1, 2], "the length after each add")
    want = [[1, -1, 1, 1, 2, 0, 0], [2, -2, 2, 2, 3, 0, 1]]
    assert_close(got["distinct transitions"], want, "the set of transitions drawn")


def test_ReplayBuffer__forgets_the_oldest(student, probes, rng):
    """A buffer of three that has been given five transitions holds the last three."""
    got = student.probe(probes.replayed, 3, [1, 2, 3, 4, 5], 100, rng)
    assert_close(np.unique(got["rewards"]), [3, 4, 5], "the set of rewards drawn")
    assert_close(got["sizes"], [1, 2, 3, 3, 3], "the length after each add")


def test_ReplayBuffer__draws_evenly_from_rng(student, probes, rng):
    """Each transition comes up equally often, and the same rng gives the same batch."""
    drawn = student.probe(probes.replayed, 3, [0, 1, 2], 1000, rng)["rewards"]
    assert_frequencies(drawn, [1 / 3] * 3, "reward")
    given = {"capacity": 3, "numbers": [0, 1, 2], "draws": 30, "rng": rng}
    assert_draws_from_rng(student, probes.replayed, **given)


def test_preprocess__four_frames(student):
    """Each stack ends with its own frame, and the first frame pads the start."""
    stacks, _ = student.preprocess(floats(5, 6, 7, 8).reshape(4, 1, 1), np.zeros(4), 3)
    want = np.reshape([[5, 5, 5], [5, 5, 6], [5, 6, 7], [6, 7, 8]], (4, 3, 1, 1))
    assert_close(stacks, want, "stacks")


def test_preprocess__signs(student):
    """Every gain becomes +1 and every loss -1."""
    _, clipped = student.preprocess(np.zeros((4, 1, 1)), floats(200, 0, -7, 0.5), 1)
    assert_close(clipped, [1, 0, -1, 1], "clipped")


def test_linear_epsilon__on_the_way(student):
    """A quarter of the way from 0.9 to 0.1 is 0.7."""
    assert_close([student.linear_epsilon(t, 0.9, 0.1, 100) for t in (0, 25)], [0.9, 0.7])


def test_linear_epsilon__afterwards(student):
    """It stays at its final value."""
    got = [student.linear_epsilon(t, 0.9, 0.1, 100) for t in (75, 100, 500)]
    assert_close(got, [0.3, 0.1, 0.1])


def two_transitions(student, probes, rewards, terminated):
    """States are one-hot, so each matrix is a table of Q. The two states lead to each other."""
    tables = floats([1, 2], [4, 3]), floats([6, 2], [1, 3]), 0.5
    batch = {"states": np.eye(2), "actions": np.array([1, 1]), "successors": np.eye(2)[[1, 0]]}
    return student.probe(
        probes.dqn_gradients, *tables, **batch, rewards=rewards, terminated=terminated
    )


def test_dqn_loss__small_and_large_error(student, probes):
    """Errors of 0.5 and 3 cost 0.125 and 2.5, and the large one pulls only as hard as 1 would."""
    got = two_transitions(student, probes, floats(1, 3), flags(".."))
    assert_close(got["value"], 1.3125, "the loss")
    assert_gradient(got["gradient for online"], [[0, -0.25], [0, -0.5]], "online's gradient")
    assert_gradient(got["gradient for target"], np.zeros((2, 2)), "target's gradient")


def test_dqn_loss__termination(student, probes):
    """After termination, the target is the reward alone: the errors are 0.5 and -2."""
    got = two_transitions(student, probes, floats(1, 1), flags(".x"))
    assert_close(got["value"], 0.8125, "the loss")


def test_softmax_log_prob__known_odds(student):
    """Preferences of log 1, log 3 and log 4 give the probabilities 1/8, 3/8 and 4/8."""
    given = {"preferences": np.log([[1, 3, 4], [2, 2, 1]]), "actions": np.array([1, 2])}
    got = student.probe(gradients, "softmax_log_prob", ["preferences"], **given)
    assert_close(got["value"], np.log([3 / 8, 1 / 5]))
    assert_gradient(got["gradient for preferences"][0], [-1 / 8, 5 / 8, -4 / 8], "row 0's gradient")


def test_softmax_log_prob__huge_preferences(student):
    """Nothing overflows, and a very unlikely action keeps a finite log-probability."""
    given = {"preferences": floats([1000, 1000], [0, -1000]), "actions": np.array([0, 1])}
    got = student.probe(gradients, "softmax_log_prob", [], **given)
    assert_close(got["value"], [-np.log(2), -1000])


def three_steps(student, baseline):
    given = {"log_prob": floats(-1, -2, -3), "rewards": floats(1, 2, 8), "baseline": baseline}
    return student.probe(gradients, "reinforce_loss", ["log_prob", "baseline"], **given, gamma=0.5)


def test_reinforce_loss__no_baseline(student):
    """Rewards of 1, 2 and 8 at gamma = 0.5 give the returns 4, 6 and 8."""
    got = three_steps(student, np.zeros(3))
    assert_close(got["value"], 40 / 3, "the loss")
    assert_gradient(got["gradient for log_prob"], floats(-4, -6, -8) / 3, "log_prob's gradient")


def test_reinforce_loss__baseline(student):
    """The baseline is subtracted, and gets no gradient."""
    got = three_steps(student, floats(5, 3, 2))
    assert_close(got["value"], 23 / 3, "the loss")
    assert_gradient(got["gradient for baseline"], np.zeros(3), "baseline's gradient")


def two_steps(student, terminated):
    given = {"log_prob": floats(-1, -3), "values": floats(1, 6), "next_values": floats(4, 2)}
    rest = {"rewards": floats(1, 1), "terminated": terminated, "gamma": 0.5}
    return student.probe(gradients, "actor_critic_loss", list(given), **given, **rest)


def test_actor_critic_loss__who_gets_which_gradient(student):
    """TD errors of 2 and -4 move the actor and the value alike, and never the next value."""
    want = {"value": 0, "gradient for log_prob": [-1, 2], "gradient for values": [-1, 2]}
    assert_close(two_steps(student, flags("..")), want | {"gradient for next_values": [0, 0]})


def test_actor_critic_loss__termination(student):
    """A terminal successor is worth 0, which makes the second TD error -5."""
    assert_close(two_steps(student, flags(".x"))["value"], 0.75, "the loss")


def test_gae__one_episode(student):
    """TD errors of 2, 1 and 3 are summed backwards with the weight gamma * lam = 0.4."""
    given = np.array([1, 1, 1]), np.array([1, 4, 8]), np.array([4, 8, 20])
    assert_close(student.gae(*given, flags("..."), flags("..."), 0.5, 0.8), [2.88, 2.2, 3])


def test_gae__handout_example(student):
    """A time limit cuts the trace but still bootstraps. Termination stops both."""
    given = np.ones(5), floats(1, 2, 3, 4, 5), floats(2, 10, 4, 7, 6)
    got = student.gae(*given, flags("...x."), flags(".x..."), 0.9, 0.5)
    assert_close(got, [5.4, 8, 0.25, -3, 1.4])


def test_gae__both_flags_at_once(student):
    """A step that ends both ways neither bootstraps nor gets a trace."""
    given = np.ones(2), floats(0, 0), floats(5, 0), flags("x."), flags("x.")
    assert_close(student.gae(*given, 0.9, 0.5), [1, 1])


def clip_loss(student, ratios, advantage):
    old = np.full(len(ratios), -2.0)
    given = {"log_prob": old + np.log(ratios), "old_log_prob": old, "advantage": advantage}
    return student.probe(gradients, "ppo_clip_loss", ["log_prob"], **given, clip_eps=0.2)


def test_ppo_clip_loss__handout_example(student):
    """Only a ratio that has already moved far enough the right way loses its gradient."""
    got = clip_loss(student, [1.5, 0.5, 1.5, 0.5], floats(1, 2, -3, -5))
    assert_close(got, {"value": 1.575, "gradient for log_prob": [0, -0.25, 1.125, 0]})


def test_ppo_clip_loss__inside_the_range(student):
    """Near a ratio of 1, the objective is the ratio times the advantage."""
    got = clip_loss(student, [1.1, 0.9], floats(2, -1))
    assert_close(got, {"value": -0.65, "gradient for log_prob": [-1.1, 0.45]})


def test_ppo_epochs__every_sample_once_an_epoch(student, probes, rng):
    """Eleven samples in fours make minibatches of 4, 4 and 3, in every epoch."""
    got = student.probe(probes.minibatches, 11, 2, 4, rng)
    assert_close(got["sizes"], [4, 4, 3, 4, 4, 3], "the list of minibatch sizes")
    distinct = [len(set(epoch) & set(range(11))) for epoch in got["indices"].reshape(2, 11)]
    assert distinct == [11, 11], "Each epoch should use every sample exactly once."
    assert_close(got["losses"], [14 / 3, 77 / 3])


def test_ppo_epochs__fresh_order(student, probes, rng):
    """Each epoch is shuffled anew."""
    seen = student.probe(probes.minibatches, 20, 2, 10, rng)["indices"].tolist()
    assert_close(len(seen), 40, "the number of indices used")
    assert seen[:20] != list(range(20)), "The first epoch is not shuffled."
    assert seen[:20] != seen[20:], "Both epochs have the same order."
    assert_draws_from_rng(student, probes.minibatches, count=20, epochs=1, batch_size=5, rng=rng)
