"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close
from robocourse.judge.testing import assert_same, assert_same_probe, tenths
from robokit.probes import gradients

LARGE_ATOL = 5e-4  # float32 holds a number in the thousands to about 1e-4


def shares(rng, count):
    return (1 + rng.multinomial(100 - count, rng.dirichlet(np.ones(count)))) / 100


def leash(rng):
    return round(rng.uniform(0.2, 0.7), 2)


def assert_result(student, reference, name, wrt, given, atol=1e-5):
    """With nothing in `wrt` only the value counts, which tells its faults from the gradient's."""
    found = (each.probe(gradients, name, wrt, **given) for each in (student, reference))
    assert_close(*found, atol=atol)


def assert_sequence(student, reference, logits, tokens, mask, with_gradient=True, atol=1e-5):
    given = {"logits": logits, "tokens": np.array(tokens), "mask": np.array(mask, bool)}
    wrt = ["logits"] if with_gradient else []
    assert_result(student, reference, "sequence_log_prob", wrt, given, atol)


def assert_dpo(student, reference, logs, beta, with_gradient=True, atol=1e-5):
    names = ["logp_chosen", "logp_rejected", "ref_logp_chosen", "ref_logp_rejected"]
    given = dict(zip(names, logs, strict=True)) | {"beta": beta}
    assert_result(student, reference, "dpo_loss", names[:2] if with_gradient else [], given, atol)


def assert_fpl(student, reference, prefixes, mu, labelled, with_gradient=True):
    given = dict(zip(["prefixes_1", "prefixes_2"], prefixes, strict=True))
    labels = {"mu": np.array(mu, prefixes.dtype), "labelled": np.array(labelled, bool)}
    wrt = list(given) if with_gradient else []
    assert_result(student, reference, "fpl_loss", wrt, given | labels)


def assert_recovers(student, reference, probes, ref, rewards, beta):
    logp = np.log(reference.optimal_policy(ref, rewards, beta)).round(6)
    assert_same_probe(student, reference, probes.centred_rewards, logp, np.log(ref).round(6), beta)


def varied_inputs(rng, count, size):
    """Inputs whose best fit is well determined."""
    while True:
        inputs = tenths(rng, -2, 2, count, size)
        if np.linalg.cond(np.c_[inputs, np.ones(count)]) < 6:
            return inputs


def test_kl_objective__random_policies(student, reference, rng):
    """It is the expected reward, less beta times the KL from the reference."""
    for count in (3, 6):
        given = shares(rng, count), shares(rng, count), tenths(rng, -2, 2, count), leash(rng)
        assert_same(student, reference, "kl_objective", *given)


def test_kl_objective__unused_options(student, reference, rng):
    """An option with probability 0 adds nothing."""
    policy, ref = np.append(shares(rng, 3), [0, 0]), np.append(shares(rng, 4), 0)
    assert_same(student, reference, "kl_objective", policy, ref, tenths(rng, 2, 4, 5), leash(rng))


def test_kl_objective__an_unlikely_option(student, reference, rng):
    """The KL is exact even for an option that the reference almost never takes."""
    for chance in (1e-20, 1e-30):
        given = shares(rng, 3), np.append(shares(rng, 2), chance), tenths(rng, -2, 2, 3), leash(rng)
        assert_same(student, reference, "kl_objective", *given)


def test_kl_objective__certain_and_unchanged_policies(student, reference, rng):
    """The policy may be certain or equal the reference, rewards be integers, and beta above 1."""
    ref, rewards = shares(rng, 4), rng.permutation(8)[:4] - 9
    for policy in (rng.permutation([1, 0, 0, 0]), ref):
        assert_same(student, reference, "kl_objective", policy, ref, rewards, 3)


def test_optimal_policy__random_rewards(student, reference, rng):
    """The reference is tilted towards high rewards, and normalised."""
    for count, beta in [(3, leash(rng)), (6, 2.5)]:
        given = shares(rng, count), tenths(rng, -1, 1, count), beta
        assert_same(student, reference, "optimal_policy", *given)


def test_optimal_policy__small_beta(student, reference, rng):
    """Nothing overflows when rewards / beta is in the thousands."""
    rewards = 20 + rng.permutation(4) / 100
    for drop in (0, [0, 40, 0, 0]):
        given = shares(rng, 4), rewards - drop, 0.01
        assert_same(student, reference, "optimal_policy", *given, atol=LARGE_ATOL)


def test_optimal_policy__large_costs_and_rare_options(student, reference, rng):
    """Rewards may all be far below 0, and a high one can lift an option of almost no chance."""
    given = shares(rng, 3), rng.permutation(3) / 4 - 600, 0.25
    assert_same(student, reference, "optimal_policy", *given, atol=LARGE_ATOL)
    given = np.append(shares(rng, 2), 1e-20), tenths(rng, 0, 0.5, 3) + np.array([0, 0, 23]), 0.5
    assert_same(student, reference, "optimal_policy", *given, atol=LARGE_ATOL)


def test_optimal_policy__integers_and_ties(student, reference, rng):
    """Rewards may be integers, and options with equal rewards keep the reference's odds."""
    for rewards, beta in [
        (rng.permutation([3, -1, 0, 3, 2]), 2),
        (rng.permutation([4, 4, 1]), 0.01),
    ]:
        assert_same(student, reference, "optimal_policy", shares(rng, len(rewards)), rewards, beta)


def test_implicit_reward__undoes_the_optimum(student, reference, probes, rng):
    """From an optimal policy it recovers the rewards, up to a constant."""
    for count in (3, 6):
        given = shares(rng, count), tenths(rng, -1, 1, count), leash(rng)
        assert_recovers(student, reference, probes, *given)


def test_implicit_reward__large_beta(student, reference, probes, rng):
    """With a large beta, a small change of policy stands for a large reward."""
    assert_recovers(student, reference, probes, shares(rng, 5), tenths(rng, -9, 9, 5), 8)


def test_implicit_reward__very_unlikely_options(student, reference, probes, rng):
    """A log-probability may be near -1,000, where the probability itself rounds to 0."""
    for lowest in ([-40, -70], [-990, -900]):
        logs = (np.append(np.log(shares(rng, 2)).round(6), each) for each in lowest)
        given = probes.centred_rewards, *logs, leash(rng)
        assert_close(student.probe(*given), reference.probe(*given), atol=LARGE_ATOL)
    logp = np.array([0.0, -rng.integers(900, 990), -rng.integers(900, 990)])
    given = probes.centred_rewards, logp, logp[::-1], leash(rng)
    assert_close(student.probe(*given), reference.probe(*given), atol=LARGE_ATOL)


def test_sequence_log_prob__prompts_and_padding(student, reference, rng):
    """It adds the log-probabilities of the response's tokens, and of no others."""
    for mask, size in [([[0, 1, 1], [1, 1, 0]], 4), ([[0, 0, 1, 1, 0], [0, 1, 1, 1, 1]], 3)]:
        shape = np.shape(mask)
        given = tenths(rng, -2, 2, *shape, size), rng.integers(size, size=shape), mask
        assert_sequence(student, reference, *given)


def test_sequence_log_prob__sizes_of_one(student, reference, rng):
    """The result is (B,) even for a single step or a single response, and float32 works too."""
    for mask in ([[1], [1], [1]], [[0, 1, 1]], [[1]]):
        shape = np.shape(mask)
        logits = tenths(rng, -2, 2, *shape, 5).astype(np.float32 if shape[1] > 1 else float)
        assert_sequence(student, reference, logits, rng.integers(5, size=shape), mask)


def test_sequence_log_prob__any_mask(student, reference, rng):
    """Only the mask says what counts: token 0 does, and a response may have a gap or be empty."""
    for tokens, mask in [
        ([[0, 1, 0, 0]], [[1, 0, 1, 1]]),
        ([[1, 0, 1], [0, 0, 1]], [[0, 1, 1], [1, 0, 1]]),
        ([[0, 1, 0, 0], [1, 1, 0, 1], [1, 0, 1, 0]], [[1, 0, 1, 1], [0, 0, 0, 0], [0, 1, 1, 0]]),
    ]:
        assert_sequence(student, reference, tenths(rng, -2, 2, *np.shape(mask), 2), tokens, mask)


def test_sequence_log_prob__high_and_low_logits(student, reference, rng):
    """The logits of a step may all be near 1,000, or all near -1,000."""
    for levels in (990, np.c_[[990, -990]]):
        given = tenths(rng, -2, 2, 1, 2, 3) + levels, rng.integers(3, size=(1, 2)), [[1, 1]]
        assert_sequence(student, reference, *given, with_gradient=False, atol=LARGE_ATOL)


def test_sequence_log_prob__large_logits(student, reference, rng):
    """A very unlikely token has a very negative log-probability, not an infinite one."""
    tokens, whole, part = [[0, 1], [2, 2], [1, 0]], np.ones((3, 2)), [[1, 0], [1, 1], [1, 1]]
    for levels, mask, with_gradient in [
        ([0, -60, 0], whole, True),
        ([0, -990, 0], whole, False),
        ([0, -990, 0], part, False),
        ([990, 0, 990], whole, True),
    ]:
        logits = tenths(rng, -2, 2, 3, 2, 3) + levels
        assert_sequence(student, reference, logits, tokens, mask, with_gradient, LARGE_ATOL)


def test_dpo_loss__random_pairs(student, reference, rng):
    """The value and gradients are those of the mean loss on the implicit rewards' gap."""
    for count in (3, 6):
        assert_dpo(student, reference, tenths(rng, -6, -0.1, 4, count), leash(rng))


def test_dpo_loss__ties(student, reference, rng):
    """Where policy and reference agree, the loss is ln 2 and still has a gradient."""
    logs = -rng.integers(1, 20, (2, 3)) / 4
    assert_dpo(student, reference, [*logs, *logs], leash(rng))
    # Only the first pair is a tie, so that no constant has the right value.
    assert_dpo(student, reference, [logs[0] - [0, 1, 2], logs[1], *logs], leash(rng))


def test_dpo_loss__huge_gaps(student, reference, rng):
    """The value and gradients stay exact when the implicit rewards differ by 1,000."""
    logs = tenths(rng, -6, -0.1, 4, 3) - 2000 * np.eye(4, 3)
    for with_gradient in (False, True):
        assert_dpo(student, reference, logs, 0.5, with_gradient)
    assert_dpo(student, reference, tenths(rng, -6, -0.1, 4, 2) - 120 * np.eye(4, 2), 0.5)


def test_dpo_loss__long_responses(student, reference, rng):
    """All four log-probabilities may be very negative while their gaps are small."""
    assert_dpo(student, reference, rng.integers(-12, 0, (4, 2)) / 4 - 900, 0.25, atol=1e-4)


def test_dpo_loss__one_pair_and_any_beta(student, reference, rng):
    """The batch may be one pair, beta may be above 1 or very small, and float32 works too."""
    logs = tenths(rng, -2, -0.1, 4, 1) - np.c_[[2, 0, 0, 0]]
    assert_dpo(student, reference, logs, 3)
    assert_dpo(student, reference, tenths(rng, -60, -1, 4, 5).astype(np.float32), 0.01)


def test_fpl_loss__some_axes_labelled(student, reference, rng):
    """Each labelled entry has its own loss, on the sums of its prefixes' scores."""
    prefixes = tenths(rng, -1, 1, 2, 2, 3, 2)
    assert_fpl(student, reference, prefixes, [[1, 0, 1], [0, 1, 0]], [[1, 1, 0], [1, 0, 0]])


def test_fpl_loss__ties_and_huge_gaps(student, reference, rng):
    """A tie is half a win for each, and a gap of 1,000 is exact."""
    prefixes = tenths(rng, -1, 1, 2, 2, 2, 4)
    prefixes[0] += np.array([[2, 250], [-250, 0]])[:, :, None]
    for with_gradient in (False, True):
        assert_fpl(student, reference, prefixes, [[0.5, 0], [1, 1]], np.ones((2, 2)), with_gradient)


def test_fpl_loss__ties_and_equal_scores(student, reference, rng):
    """A tie pulls two scores together, and equal scores still have a gradient."""
    assert_fpl(student, reference, tenths(rng, -1, 1, 2, 1, 2, 3), [[0.5, 1]], [[1, 1]])
    equal = np.tile(rng.integers(-4, 5, (3, 1, 2)) / 4, (2, 1, 1, 1))
    assert_fpl(student, reference, equal, [[1], [0], [0.5]], np.ones((3, 1)))


def test_fpl_loss__unlabelled_pairs_and_axes(student, reference, rng):
    """A whole pair or a whole axis may have no label, and what is there then changes nothing."""
    prefixes = tenths(rng, -1, 1, 2, 3, 4, 1)
    prefixes[0, 1] += 50
    mu = [[1, 0, 0.3, 0], [0, 0.5, 1, 0.8], [0, 1, 0.5, 1]]
    assert_fpl(student, reference, prefixes, mu, [[1, 1, 0, 1], [0] * 4, [1, 0, 0, 0]])
    assert_fpl(student, reference, prefixes, mu, [[1, 1, 0, 1], [0, 1, 1, 0], [1, 0, 0, 0]])


def test_fpl_loss__a_single_entry(student, reference, rng):
    """There may be one pair and one axis, and float32 works too."""
    for steps, mu in [(1, 1), (5, 0)]:
        prefixes = tenths(rng, -1, 1, 2, 1, 1, steps).astype(np.float32)
        assert_fpl(student, reference, prefixes, [[mu]], [[1]])


def test_standardise_scores__unlike_axes(student, reference, rng):
    """Each axis uses the dataset's mean and standard deviation on that axis."""
    scores = tenths(rng, 0, 9, 7, 3) * [1, 10, -0.1]
    assert_same(student, reference, "standardise_scores", scores[:2], scores[2:])


def test_standardise_scores__a_constant_axis(student, reference, rng):
    """An axis with no spread is only shifted, and integer scores are not rounded."""
    dataset = np.column_stack([rng.permutation(20)[:4], np.full(4, rng.integers(1, 5))])
    assert_same(student, reference, "standardise_scores", rng.integers(5, 30, (3, 2)), dataset)
    # The mean of these is exact, but their mean square is not the square of that mean.
    dataset = np.c_[rng.permutation(9)[:3] / 4, np.full(3, 5.1)]
    assert_same(student, reference, "standardise_scores", rng.integers(10, 30, (2, 2)), dataset)


def test_standardise_scores__tiny_spreads(student, reference, rng):
    """A spread that is not exactly 0 is used as it is, however small beside 1 or the mean."""
    for scale, offset in [(1e-7, 0), (1e-14, 0), (1, 2**20)]:
        scores = np.c_[rng.permutation(7)[:6] * scale + offset, tenths(rng, -9, 0, 6)]
        scores[2, 1] += 20
        assert_same(student, reference, "standardise_scores", scores[:2], scores[2:])


def test_standardise_scores__sizes_of_one(student, reference, rng):
    """There may be one score, one axis or one row of data, and a far score is not clipped."""
    for scores, dataset in [
        (tenths(rng, 60, 90, 1, 4), rng.permutation(12).reshape(3, 4)),
        (tenths(rng, -9, 9, 3, 1), rng.permutation(9)[:5, None] / 2),
        (tenths(rng, 5, 9, 2, 3), rng.integers(1, 9, (1, 3)) / 2),
    ]:
        assert_same(student, reference, "standardise_scores", scores, dataset)


def test_conditioned_policy__noisy_data(student, reference, rng):
    """It answers each query from the least-squares fit, which has an intercept."""
    given = varied_inputs(rng, 8, 3), tenths(rng, 1, 4, 8, 2), tenths(rng, -2, 2, 4, 3)
    assert_same(student, reference, "conditioned_policy", *given)
    given = varied_inputs(rng, 4, 2), rng.permutation(9)[:4, None], rng.integers(1, 4, (2, 2))
    assert_same(student, reference, "conditioned_policy", *given, atol=1e-4)


def test_conditioned_policy__beyond_the_data(student, reference, rng):
    """A query outside the data gives an action outside the data."""
    inputs = rng.permutation(9)[:5, None]
    given = inputs, 2 * inputs + tenths(rng, 3, 5, 5, 1), np.array([[-4.5], [15]])
    assert_same(student, reference, "conditioned_policy", *given)


def test_conditioned_policy__any_sizes_and_types(student, reference, rng):
    """There may be just enough data, one query or integers, and a repeated row counts twice."""
    given = varied_inputs(rng, 3, 2), tenths(rng, -4, 4, 3, 5), tenths(rng, -2, 2, 1, 2)
    assert_same(student, reference, "conditioned_policy", *given, atol=1e-4)
    rows, inputs = [0, 0, 1, 2, 3], rng.permutation([[0, 1], [3, -1], [-2, 0], [1, 4]])
    given = inputs[rows], rng.integers(1, 9, (4, 2))[rows], rng.integers(-3, 4, (2, 2))
    assert_same(student, reference, "conditioned_policy", *given, atol=1e-4)


def test_conditioned_policy__no_penalty(student, reference, rng):
    """An input that varies very little gets its full weight, which any penalty would shrink."""
    for scale in (1e-2, 1e-4):
        inputs, queries = varied_inputs(rng, 5, 2), tenths(rng, 1, 2, 3, 2)
        actions = tenths(rng, 0, 1, 5, 1) + 3 * inputs[:, :1]
        given = inputs * [scale, 1], actions, queries * [scale, 1]
        assert_same(student, reference, "conditioned_policy", *given, atol=1e-3)


def test_grasps__another_error(student, reference, rng):
    """Your functions give the same policy and rewards as the reference's."""
    settings = {"beta": leash(rng), "score": round(rng.uniform(1, 2), 2)}
    got, want = (each.experiment("grasps", **settings) for each in (student, reference))
    for key in ("policy", "objective", "recovered", "true_curve"):
        assert_close(got[key], want[key], f"the {key.replace('_', ' ')}", atol=1e-4)


def test_pegs__other_demonstrations(student, reference, rng):
    """Both of your policies go where the reference's do."""
    settings = {"weight": leash(rng), "scatter": round(rng.uniform(0.02, 0.1), 3)}
    got, want = (each.experiment("pegs", **settings) for each in (student, reference))
    for key, what in [("two", "two scores"), ("one", "one score")]:
        assert_close(got[key], want[key], f"the behaviour with {what}", atol=1e-4)
