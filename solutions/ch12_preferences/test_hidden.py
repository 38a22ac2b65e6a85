"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_integers
from robocourse.judge.testing import assert_same, assert_same_probe, tenths
from robokit.probes import gradients


def assert_loss(student, reference, rewards_1, rewards_2, mu):
    call = gradients, "bradley_terry_loss", ["rewards_1", "rewards_2"]
    given = {"rewards_1": rewards_1, "rewards_2": rewards_2, "mu": np.array(mu, rewards_1.dtype)}
    assert_same_probe(student, reference, *call, **given)


def test_path_features__zigzags(student, reference, rng):
    """Speed is along the path, every turn counts, and clearance is the closest approach."""
    for count in (4, 7):
        sides = tenths(rng, 0.2, 0.9, count) * (-1) ** np.arange(count)
        path = np.column_stack([tenths(rng, 0.2, 0.9, count).cumsum(), sides])
        given = path, tenths(rng, 0, 1, 2), round(rng.uniform(0.2, 0.8), 1)
        assert_same(student, reference, "path_features", *given)


def test_path_features__heading_back(student, reference, rng):
    """A turn is at most pi, also where the heading crosses from pi to -pi."""
    path = np.column_stack(
        [-rng.integers(2, 5, 5).cumsum(), rng.integers(1, 3, 5) * [1, 0, 1, 0, 1]]
    )
    assert_same(student, reference, "path_features", path, tenths(rng, -3, 3, 2), 0.5)
    # A path that ends where it began, with nothing but integers.
    closed = np.array([[0, 0], [3, 1], [1, 4], [0, 0]]) + rng.integers(-3, 4, 2)
    assert_same(student, reference, "path_features", closed, rng.integers(8, 12, 2), 2)


def test_path_features__straight_on_and_back(student, reference, rng):
    """Going straight on is no turn, and going straight back is a turn of pi."""
    # Along (2, 3), rounding puts the cosine of a turn just outside the range from -1 to 1.
    for steps, direction in [([1, 1, 2], [2, 3]), ([2, -1, 4], [2, 3]), ([1, 2, -1], [0, 1])]:
        path = np.outer(np.cumsum([0, *steps]), direction) + rng.integers(-3, 4, 2).astype(float)
        given = path, tenths(rng, -3, 3, 2), round(rng.uniform(0.2, 0.8), 1)
        assert_same(student, reference, "path_features", *given, atol=2e-3)


def test_path_features__loops_and_ends(student, reference, rng):
    """A path may circle, or be tiny. Its first or its last point may be nearest to the vase."""
    corners = np.array([[1, 0], [-1, 1], [-1, -1], [2, 0], [-2, 2], [-2, -2]])
    spiral = (corners * tenths(rng, 1, 1.4, 6, 2)).round(1)
    for path, vase, dt in [
        (spiral[:3], spiral[0] + [0.3, 0.1], 2.0),
        (spiral, spiral[-1], 0.5),
        (spiral[::-1] / 10_000, tenths(rng, 1, 2, 2), 0.001),
        (spiral[2:], rng.integers(-1, 2, 2), 1),
    ]:
        assert_same(student, reference, "path_features", path, vase, dt, atol=1e-4)


def test_preference_probability__with_and_without_noise(student, reference, rng):
    """The higher return is preferred, less surely by a noisy rater."""
    for noise in (0.0, round(rng.uniform(0.1, 0.4), 2)):
        given = *tenths(rng, -2, 2, 2, 4), noise
        assert_same(student, reference, "preference_probability", *given)
    mixed = rng.integers(-2, 3, 2), tenths(rng, -2, 2, 2) + 0.05
    for given in (mixed, mixed[::-1]):
        assert_same(student, reference, "preference_probability", *given)


def test_preference_probability__large_returns(student, reference, rng):
    """Only the difference matters, however large the returns are."""
    first = tenths(rng, 900, 990, 3) * [1, -1, 1]
    second = first + tenths(rng, 0.5, 2, 3) - [0, 0, 1000]
    assert_same(student, reference, "preference_probability", first, second, 0.1)


def test_preference_probability__wide_gaps(student, reference, rng):
    """Either return may lead, by a little or by nearly 2,000, and the noise may be left out."""
    for first in (tenths(rng, 900, 990, 1), -tenths(rng, 900, 990, 1), tenths(rng, -4, -3, 3)):
        assert_same(student, reference, "preference_probability", first, -first)


def test_preference_probability__integers_and_pure_noise(student, reference, rng):
    """Returns may be integers or equal, and a rater may toss a coin most of the time, or always."""
    for noise in (0, round(rng.uniform(0.6, 0.9), 1), 1):
        first = rng.integers(-5, 6, 3)
        given = first, first + rng.integers(1, 4, 3) * [1, 0, -1], noise
        assert_same(student, reference, "preference_probability", *given)


def test_bradley_terry_loss__clear_choices(student, reference, rng):
    """The value and gradients are those of the mean cross-entropy on summed rewards."""
    assert_loss(student, reference, *tenths(rng, -1, 1, 2, 3, 2), [1, 0, 1])
    assert_loss(student, reference, *tenths(rng, -1, 1, 2, 4, 4), [0, 0, 1, 0])


def test_bradley_terry_loss__ties(student, reference, rng):
    """A tie is half a win for each, and equal sums still have a gradient."""
    first = tenths(rng, -1, 1, 3, 2)
    second = first + tenths(rng, 0.2, 1, 3, 2) * [[1], [-1], [0]]
    assert_loss(student, reference, first, second, [0.5, 0.5, 1])


def test_bradley_terry_loss__huge_gaps(student, reference, rng):
    """The value and gradients stay exact when the sums differ by 1,000."""
    first = tenths(rng, 495, 505, 4, 2) * [[1], [-1], [1], [-1]]
    assert_loss(student, reference, first, tenths(rng, -1, 1, 4, 2), [0, 1, 1, 0.5])


def test_bradley_terry_loss__any_shape_and_type(student, reference, rng):
    """There may be one pair or one step, and the tensors may be float32."""
    assert_loss(student, reference, *tenths(rng, -1, 1, 2, 1, 5), [0])
    assert_loss(student, reference, *tenths(rng, -2, 2, 2, 3, 1).astype(np.float32), [1, 0, 0])
    first = rng.integers(10, 15, (2, 3)).astype(np.float32)
    assert_loss(student, reference, first, -first, [0, 1])


def assert_pairs(student, reference, ranks):
    pairs = student.ranking_pairs(ranks)
    assert_close(pairs, reference.ranking_pairs(ranks))
    assert_integers(pairs[0], "first")
    assert_integers(pairs[1], "second")


def test_ranking_pairs__strict_rankings(student, reference, rng):
    """Every pair appears once, in order, and the lower place wins."""
    for count in (3, 2, 6):
        assert_pairs(student, reference, rng.permutation(count) + 1)


def test_ranking_pairs__shared_places(student, reference, rng):
    """Items with the same place tie."""
    for places in ([1, 1, 3, 4, 4], [2, 2], [1, 2, 2, 2]):
        assert_pairs(student, reference, rng.permutation(places))


def test_ranking_pairs__any_places(student, reference, rng):
    """Places may start from 0 and leave gaps, and the best item may stand anywhere."""
    places = np.cumsum([0, *rng.integers(2, 9, 3)])
    for order in ([1, 2, 0], [3, 2, 1, 0], [0, 3, 1, 2]):
        assert_pairs(student, reference, places[order])


def test_fit_reward_model__mixed_labels(student, reference, rng):
    """The weights minimise the mean loss plus the penalty, with ties among the labels."""
    given = *tenths(rng, -1, 1, 2, 6, 3), rng.permutation([1, 1, 0, 0, 0.5, 0.5]), 0.05
    assert_same(student, reference, "fit_reward_model", *given, atol=3e-3)


def test_fit_reward_model__consistent_rater(student, reference, rng):
    """When no label contradicts another, the penalty sets the size of the weights."""
    first, second = tenths(rng, -1, 1, 2, 8, 2)
    mu = ((first - second) @ rng.normal(size=2) > 0).astype(float)
    assert_same(student, reference, "fit_reward_model", first, second, mu, 0.02, atol=3e-3)


def test_fit_reward_model__large_and_small_features(student, reference, rng):
    """The fit converges whatever the size of the features, which one fixed step may not do."""
    gaps = np.column_stack([tenths(rng, 6, 9, 6) * [1, -1, 1, -1, 1, -1], tenths(rng, 0.5, 1, 6)])
    # Each pair is shown again the other way round, and then ties.
    first, mu = np.vstack([gaps, -gaps]), np.repeat([1, 0.5], 6)
    for scale, l2 in [(1, 0.05), (0.1, 0.5)]:
        given = scale * first, np.zeros((12, 2)), mu, l2
        assert_same(student, reference, "fit_reward_model", *given, atol=3e-3)


def test_fit_reward_model__slow_descent(student, reference, rng):
    """A small feature beside a large one takes thousands of steps to settle."""
    gaps = np.repeat([[round(rng.uniform(20, 21), 1), 0], [0, -1]], 4, axis=0)
    given = gaps, np.zeros((8, 2)), np.array([1.0, 1, 1, 0] * 2), 0.01
    assert_same(student, reference, "fit_reward_model", *given, atol=3e-3)


def test_fit_reward_model__few_pairs(student, reference, rng):
    """There may be one pair or one feature, and features may be integers or the same in both."""
    second = rng.integers(1, 5, (1, 4))
    given = second + rng.integers(1, 3, 4) * [1, 0, -1, 1], second, np.array([0]), 0.3
    assert_same(student, reference, "fit_reward_model", *given, atol=3e-3)
    second = tenths(rng, 20, 30, 3, 1)
    given = second + tenths(rng, 1, 2, 3, 1) * [[1], [0], [-1]], second, np.array([1, 1, 0.5]), 0.1
    assert_same(student, reference, "fit_reward_model", *given, atol=3e-3)


def test_kl_penalised_reward__episodes(student, reference, rng):
    """Every step is charged for its log-ratio, and the last is also paid the score."""
    for batch, steps in [(2, 3), (4, 4)]:
        logs = tenths(rng, -3, -0.1, 2, batch, steps)
        given = tenths(rng, 1, 5, batch), *logs, round(rng.uniform(0.1, 0.6), 2)
        assert_same(student, reference, "kl_penalised_reward", *given)


def test_kl_penalised_reward__single_steps(student, reference, rng):
    """An episode of one step gets both the charge and the score, which may be an integer."""
    given = rng.integers(1, 6, 4), *tenths(rng, -3, -0.1, 2, 4, 1), 2
    assert_same(student, reference, "kl_penalised_reward", *given)


def test_kl_penalised_reward__extremes(student, reference, rng):
    """Beta may be 0, a score may be negative, and an action may be very unlikely under either."""
    logs = tenths(rng, -3, -0.1, 2, 3, 2)
    assert_same(student, reference, "kl_penalised_reward", tenths(rng, -9, -1, 3), *logs, 0)
    logs = -rng.integers(1, 9, (2, 1, 4)) - np.array([[[30.0, 0, 800, 0]], [[0, 30, 800, 0]]])
    assert_same(student, reference, "kl_penalised_reward", tenths(rng, -90, -20, 1), *logs, 0.25)


def test_vase__another_rater(student, reference, rng):
    """From the same answers, your functions learn the same taste as the reference's."""
    settings = {"seed": int(rng.integers(100, 10**6)), "answers": "AB=?" + "V" * 10}
    got, want = (each.experiment("vase", **settings) for each in (student, reference))
    for key in ("weights", "chance_of_a", "loss"):
        assert_close(got[key], want[key], f"the {key.replace('_', ' ')}", atol=0.01)
