"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_frequencies
from robocourse.judge.testing import assert_draws_from_rng, assert_same, tenths

DRAWS = 8000
NORMAL_CUTS = [-2, -1, 0, 1, 2]
NORMAL_SHARES = [0.02275, 0.135905, 0.341345, 0.341345, 0.135905, 0.02275]


def discount(rng):
    return round(rng.uniform(0.7, 0.95), 2)


def gaussian(rng, *shape):
    return tenths(rng, 1.5, 3, *shape), tenths(rng, -2, 1, *shape), tenths(rng, 0.3, 0.9, shape[-1])


def extreme_gaussians(rng):
    """A very narrow one and a very wide one, with actions a few deviations out."""
    for log_std, unit in [(tenths(rng, -22, -21, 2), 1e-9), (tenths(rng, 5, 6, 3), 100)]:
        actions = rng.integers(5, 10, (2, len(log_std))) * unit * np.c_[[1.0, -1]]
        yield actions, np.zeros_like(actions), log_std


def small_gaussians(rng):
    """Axes of length 1, integers, and an action at its mean."""
    yield gaussian(rng, 3, 1)
    actions, mean, log_std = gaussian(rng, 1, 5)
    yield actions, mean.astype(int), log_std
    actions = rng.integers(1, 5, (2, 3))
    yield actions, actions * np.c_[[1, -1]], rng.permutation([0, 1, -1])


def test_gaussian_log_prob__any_shape(student, reference, rng):
    """There is one log-density for each action, summed over its parts."""
    for shape in [(2,), (2, 3), (2, 4, 3)]:
        given = gaussian(rng, *shape)
        assert_close(student.gaussian_log_prob(*given), reference.gaussian_log_prob(*given))


def test_gaussian_log_prob__narrow_gaussians(student, reference, rng):
    """The result stays exact when the density itself would round to 0."""
    actions, mean, log_std = gaussian(rng, 3, 2)
    given = actions + 3, mean, log_std - 3.5
    assert_close(student.gaussian_log_prob(*given), reference.gaussian_log_prob(*given))


def test_gaussian_log_prob__any_width(student, reference, rng):
    """No standard deviation is too small or too large."""
    for given in extreme_gaussians(rng):
        assert_same(student, reference, "gaussian_log_prob", *given)


def test_gaussian_log_prob__single_rows_and_integers(student, reference, rng):
    """A leading axis of length 1 is kept, an action may have one part, and integers work."""
    for given in small_gaussians(rng):
        assert_same(student, reference, "gaussian_log_prob", *given)


def noise_of(student, rng, mean, log_std):
    draws = student.gaussian_sample(mean, log_std, rng)
    assert_close(np.shape(draws), mean.shape, "the shape")
    return (np.asarray(draws) - mean) / np.exp(log_std)


def test_gaussian_sample__distribution(student, rng):
    """Each part is Gaussian, with its own mean and standard deviation."""
    mean = np.tile(tenths(rng, 4, 6, 2), (DRAWS, 1))
    for part in noise_of(student, rng, mean, tenths(rng, 0.9, 1.2, 2) * [1, -1]).T:
        assert_frequencies(np.digitize(part, NORMAL_CUTS), NORMAL_SHARES, "band of deviations")


def test_gaussian_sample__independence(student, rng):
    """Every part of every action has its own noise."""
    noise = noise_of(student, rng, tenths(rng, -3, 3, DRAWS, 2, 2), tenths(rng, -0.9, -0.4, 2))
    above = noise.reshape(DRAWS, 4) > 0
    assert_frequencies(above[:, :3] @ [1, 2, 4], [1 / 8] * 8, "pattern of signs")


def test_gaussian_sample__any_width(student, probes, rng):
    """The spread is exp(log_std), however small or large, and an integer mean rounds nothing."""
    for mean, log_std in [
        (tenths(rng, 4, 6, 2), tenths(rng, 1.5, 2.5, 2)),
        (rng.integers(-9, -3, 1), tenths(rng, -3, -2, 1)),
        (np.zeros(1), tenths(rng, -16, -14, 1)),
        (tenths(rng, -90, 90, 1), tenths(rng, 4, 5, 1)),
    ]:
        got = student.probe(probes.spread, mean, log_std, rng)
        # Each tolerance is more than six standard errors.
        assert_close(got["log_std"], log_std, "the log of the draws' standard deviation", atol=0.11)
        what = "the draws' average distance above the mean, in standard deviations,"
        assert_close(got["offset"], np.zeros(len(mean)), what, atol=0.15)


def test_gaussian_sample__fresh_noise(student, probes, rng):
    """With any number of leading axes, each entry of each call takes new noise from rng."""
    rows = int(rng.integers(4, 9))
    for shape in [(rows,), (rows, 3), (2, 1, rows)]:
        got = student.probe(probes.different_actions, shape, rng)
        assert_close(got, 2 * int(np.prod(shape)), "the count of different numbers")
    given = {"mean": np.zeros((2, 3)), "log_std": np.zeros(3), "rng": rng}
    assert_draws_from_rng(student, "gaussian_sample", **given)


def test_gaussian_score__one_action(student, reference, rng):
    """The gradients are those of the log-density, for the mean and for log_std."""
    for parts in (2, 3):
        given = gaussian(rng, parts)
        assert_close(student.gaussian_score(*given), reference.gaussian_score(*given))


def test_gaussian_score__batches(student, reference, rng):
    """Each action keeps its own gradients, on either side of the mean."""
    for shape in [(3, 2), (2, 4, 3)]:
        actions, mean, log_std = gaussian(rng, *shape)
        given = mean, actions, -log_std
        assert_close(student.gaussian_score(*given), reference.gaussian_score(*given))


def test_gaussian_score__any_width(student, reference, rng):
    """No standard deviation is too small or too large."""
    for given in extreme_gaussians(rng):
        assert_same(student, reference, "gaussian_score", *given)


def test_gaussian_score__single_rows_and_integers(student, reference, rng):
    """An axis of length 1 is kept, and integer inputs do not round the gradients."""
    for given in small_gaussians(rng):
        assert_same(student, reference, "gaussian_score", *given)


def test_pd_rollout__no_delay(student, reference, rng):
    """The force changes the velocity, and the new velocity changes the position."""
    for count in (1, 3):
        loads = [rng.integers(low, low + 4, count) for low in (20, 3, 2)]
        given = *loads, 0, 0.1, 5
        assert_close(student.pd_rollout(*given), reference.pd_rollout(*given))


def test_pd_rollout__delays_and_batches(student, reference, rng):
    """Commands arrive `delay` steps late, for every combination of gains and mass."""
    for delay, rows, columns in [(1, 1, 1), (3, 2, 3), (9, 1, 2)]:
        loads = tenths(rng, 10, 30, rows, 1), tenths(rng, 2, 6, rows, 1), tenths(rng, 2, 4, columns)
        given = *loads, delay, 0.05, 8
        assert_close(student.pd_rollout(*given), reference.pd_rollout(*given))


def test_pd_rollout__any_shapes(student, reference, rng):
    """Any of the three arrays may bring an axis, or none may, and time always comes last."""
    for shapes, delay, steps in [
        (((), (), ()), 2, 6),
        (((), (3,), ()), 0, 4),
        (((2,), (1,), (3, 1)), 0, 1),
        (((2, 1, 1), (1,), (3,)), 1, 4),
    ]:
        loads = [
            np.array(tenths(rng, low, 2 * low, *shape))
            for low, shape in zip((10, 2, 1), shapes, strict=True)
        ]
        assert_same(student, reference, "pd_rollout", *loads, delay, 0.1, steps)


def test_pd_rollout__no_limit_and_no_wall(student, reference, rng):
    """A force may be huge, and the load may overshoot and swing back."""
    for unit, damping, delay in [(1, 0, 0), (500, 2, 1)]:
        kp, mass = unit * rng.integers(30, 40, 2), unit * np.array([1, 2])
        given = kp, np.full(2, unit * damping), mass, delay, 0.125, 9
        assert_same(student, reference, "pd_rollout", *given)


def places_in_range(student, rng, count):
    """How far each draw is from low to high, on a log scale."""
    low = tenths(rng, 1.5, 2.5, count)
    draws = student.draw_dynamics(low, 20 * low, DRAWS, rng)
    assert_close(np.shape(draws), (DRAWS, count), "the shape")
    return np.log(np.maximum(draws, 1e-9) / low) / np.log(20)


def test_draw_dynamics__log_uniform(student, rng):
    """Each setting stays within its own bounds, and its logarithm is uniform."""
    for places in places_in_range(student, rng, 2).T:
        bands = np.digitize(places, [-1e-6, 0.25, 0.5, 0.75, 1 + 1e-6])
        assert_frequencies(bands, [0, 0.25, 0.25, 0.25, 0.25, 0], "band of the range")


def test_draw_dynamics__independent_or_fixed(student, rng):
    """Settings vary independently, and one whose bounds are equal does not vary."""
    upper = places_in_range(student, rng, 3) > 0.5
    assert_frequencies(upper @ [1, 2, 4], [1 / 8] * 8, "pattern of halves")
    fixed = tenths(rng, 2, 9, 2)
    assert_close(student.draw_dynamics(fixed, fixed, 3, rng), [fixed] * 3)


def test_draw_dynamics__any_bounds(student, probes, rng):
    """Each setting has its own bounds, which may be tiny, huge or integers."""
    first = int(rng.integers(2, 6))
    for low, high in [
        ([first / 10, first * 100], [first * 10, first * 5000]),
        ([1], [first]),
        ([first * 1e-12], [1e-9]),
    ]:
        got = student.probe(probes.quartiles, np.array(low), np.array(high), rng)
        want = np.tile([0.25, 0.5, 0.75], (len(low), 1))
        # The tolerance is more than six standard errors.
        assert_close(got, want, "the place of each quartile", atol=0.075)


def test_draw_dynamics__fresh_draws(student, probes, rng):
    """Each entry of each call is drawn anew from rng, also for one simulator or one setting."""
    some = int(rng.integers(4, 9))
    for count, settings in [(some, 3), (1, some), (some, 1)]:
        got = student.probe(probes.different_settings, count, settings, rng)
        assert_close(got, 2 * count * settings, "the count of different numbers")
    given = {"low": np.ones(2), "high": np.full(2, 9.0), "count": 3, "rng": rng}
    assert_draws_from_rng(student, "draw_dynamics", **given)


def assert_picks(student, reference, *given):
    got, want = student.tune_gains(*given), reference.tune_gains(*given)
    assert isinstance(got, tuple | list) and len(got) == 2, "Return the pair (best, costs)."
    assert_close(got[1], want[1], "costs", atol=1e-4)
    assert_close(got[0], given[0][np.argmin(got[1])], "best")


def assert_tunes(student, reference, rng, gains):
    # Whole gains and masses in tenths are few enough to check that no peak touches the wall.
    masses = np.array([1, 1.5, 3]) + rng.integers(3, size=3) / 10
    assert_picks(student, reference, rng.permutation(gains).astype(float), masses, 1, 0.05, 60)


def test_tune_gains__gentle_gains(student, reference, rng):
    """A pair's cost is its summed distance from the line, averaged over the masses."""
    assert_tunes(student, reference, rng, [[2, 6], [5, 8], [9, 9], [3, 7]])


def test_tune_gains__crashes(student, reference, rng):
    """A rollout that passes the wall at any time costs 100 more, once."""
    assert_tunes(student, reference, rng, [[20, 3], [16, 8], [4, 7], [12, 9], [9, 1]])


def test_tune_gains__at_the_wall(student, reference, rng):
    """Short of the wall is safe, even far behind the start, and some pair is best if all crash."""
    mass = int(rng.integers(1, 6))
    for reaches in ([1.075, 1.085, 0.9, 1.03], [3.0, 1.2, 2.0]):
        # One step of 0.5 s takes a load to kp / (4 * mass).
        kp = (4 * mass * rng.permutation(reaches)).round(2)
        gains = np.column_stack([kp, rng.integers(1, 5, len(kp))])
        assert_picks(student, reference, gains, np.array([mass]), 0, 0.5, 1)
    # With so much damping, the second step throws the first load back to below -1.4.
    gains = mass * np.array([[2, rng.integers(11, 17)], [2, 2]])
    assert_picks(student, reference, gains, np.array([mass]), 0, 0.5, 2)


def test_tune_gains__any_sizes(student, reference, rng):
    """Any number of pairs, masses and steps of delay works, and so do integer gains."""
    for pairs, count, delay, dt, steps in [
        (1, 4, 0, 0.1, 12),
        (2, 2, 3, 0.04, 30),
        (3, 5, 2, 0.1, 9),
    ]:
        while True:
            gains = np.column_stack([rng.permutation(20)[:pairs] + 8, rng.integers(1, 6, pairs)])
            given = tenths(rng, 1, 4, count), delay, dt, steps
            x = reference.pd_rollout(gains[:, :1], gains[:, 1:], *given)
            costs = np.sort(reference.tune_gains(gains, *given)[1])
            if np.abs(x - 1.08).min() > 1e-3 and (np.diff(costs) > 1e-2).all():
                break
        assert_picks(student, reference, gains, *given)


def assert_searches(student, reference, probes, rng, theta, steps, wave=0):
    nudge, alpha = float(tenths(rng, 0.2, 0.4)), float(rng.choice([0.05, 0.1, 0.15]))
    given = probes.searched, tenths(rng, -9, -2, len(theta)), theta, nudge, alpha, steps, wave
    assert_close(student.probe(*given), reference.probe(*given), atol=1e-4)


def test_policy_search__climbs(student, reference, probes, rng):
    """Each step moves all the parameters up their central-difference slopes."""
    for count, steps in [(2, 1), (3, 4)]:
        assert_searches(student, reference, probes, rng, tenths(rng, 1, 3, count), steps)


def test_policy_search__integer_start(student, reference, probes, rng):
    """Starting from integers does not round the nudges or the steps."""
    assert_searches(student, reference, probes, rng, rng.integers(1, 5, 2), 3)


def test_policy_search__wavy_scores(student, reference, probes, rng):
    """The trials are exactly one nudge away, which matters when the score is not a parabola."""
    for count, steps in [(1, 2), (5, 2)]:
        assert_searches(student, reference, probes, rng, tenths(rng, -1, 1, count), steps, wave=1)


def test_policy_search__nowhere_to_go(student, reference, probes, rng):
    """There are always steps + 1 rows, also with no steps or from the top of the hill."""
    assert_searches(student, reference, probes, rng, tenths(rng, 1, 3, 2), 0)
    top = rng.integers(1, 9, 1) / 2
    assert_close(student.probe(probes.searched, 2 * top, top, 0.25, 0.1, 3), np.tile(top, (4, 1)))


def payments(rng):
    return discount(rng), float(tenths(rng, 0.2, 0.9)), int(rng.integers(5, 15))


def test_prior_values__straight_walks(student, reference, rng):
    """Every move but the last costs, and the last pays the goal's reward."""
    given = rng.permutation([1, 2, 3, 7]), *payments(rng)
    assert_close(student.prior_values(*given), reference.prior_values(*given))


def test_prior_values__goal_and_far_away(student, reference, rng):
    """The goal is worth 0, and a distant state less than that."""
    given = rng.permutation([0, 4, 60]), *payments(rng)
    assert_close(student.prior_values(*given), reference.prior_values(*given))


def test_prior_values__any_states(student, reference, rng):
    """There may be one state, or several at one distance, or several goals."""
    for distances in ([int(rng.integers(2, 9))], [5, 0, 2, 5, 0, 1]):
        assert_same(student, reference, "prior_values", np.array(distances), *payments(rng))


def test_prior_values__any_payments(student, reference, rng):
    """Steps may be free or dear, the goal may pay nothing, and gamma may be near 0 or 1."""
    pay = int(rng.integers(2, 9))
    for given in [(0.1, 0, pay), (0.5, pay, 0), (0.99, pay / 10, 2.5)]:
        distances = rng.permutation([1, 2, 4, 300])
        assert_same(student, reference, "prior_values", distances, *given, rtol=1e-4)


def test_circling_bonus__ties_with_finishing(student, reference, rng):
    """At this bonus, circling for ever is worth as much as walking to the goal."""
    for distance in (2, 3, np.int64(6)):
        given = distance, *payments(rng)
        assert_close(student.circling_bonus(*given), reference.circling_bonus(*given))


def test_circling_bonus__next_to_the_goal(student, reference, rng):
    """One move from the goal, finishing costs nothing, but circling still does."""
    for _ in range(2):
        given = 1, *payments(rng)
        assert_close(student.circling_bonus(*given), reference.circling_bonus(*given))


def test_circling_bonus__any_payments(student, reference, rng):
    """Steps may be free, the goal may be rich, and finishing may be worth less than nothing."""
    pay = int(rng.integers(2, 9))
    for given in [(4, 0.5, 0, pay), (2, 0.2, 1, 1000 * pay), (12, 0.9, pay, 1.5)]:
        assert_same(student, reference, "circling_bonus", *given, rtol=1e-4)


def test_circling_bonus__patient_robots(student, reference, rng):
    """Circling goes on for ever, which matters when gamma is near 1."""
    for gamma in (0.99, 0.999, 0.9999):
        given = int(rng.integers(2, 9)), gamma, float(tenths(rng, 0.2, 0.9)), 1000
        assert_same(student, reference, "circling_bonus", *given, rtol=1e-3)


def assert_shapes(student, reference, rng, terminal, actions):
    count = len(terminal)
    r, potential = rng.integers(-4, 5, (count, actions, count)), rng.permutation(9)[:count] + 1
    given = r, potential, terminal, discount(rng)
    assert_close(student.shape_rewards(*given), reference.shape_rewards(*given))


def test_shape_rewards__every_transition(student, reference, rng):
    """Each reward gains gamma times the next potential, less the present one."""
    for count, actions in [(2, 1), (3, 3), (4, 2)]:
        assert_shapes(student, reference, rng, np.zeros(count, bool), actions)


def test_shape_rewards__terminal_states(student, reference, rng):
    """A terminal state's potential counts as 0."""
    for count in (2, 5):
        assert_shapes(student, reference, rng, rng.permutation(count) % 2 == 1, 2)


def test_shape_rewards__fractions(student, reference, rng):
    """Rewards and potentials may be any floats, and the arrays that are given stay as they were."""
    for r in (tenths(rng, -2, 2, 3, 2, 3), rng.integers(-1, 2, (3, 1, 3))):
        potential = rng.permutation([-2.5, 0.3, 1.7]) * int(rng.integers(1, 4))
        given = r, potential.round(1), rng.permutation(3) == 0, discount(rng)
        assert_same(student, reference, "shape_rewards", *given)


def test_shape_rewards__any_gamma_and_size(student, reference, rng):
    """gamma may be 0 or 1, and there may be a single state."""
    for count, actions, gamma in [(2, 5, 1.0), (2, 1, 0.0), (1, 2, 0.5)]:
        r, potential = tenths(rng, -2, 2, count, actions, count), rng.permutation(9)[:count] + 1.5
        assert_same(student, reference, "shape_rewards", r, potential, np.zeros(count, bool), gamma)
    given = tenths(rng, -2, 2, 2, 1, 2), rng.permutation(9)[:2] + 1, np.array([False, True]), 1
    assert_same(student, reference, "shape_rewards", *given)


def test_stopping__randomised_gains_hold(student, reference, experiments, rng):
    """The nominal gains are the reference's, and the randomised ones stop unseen loads in time."""
    settings = {"sim_mass": float(tenths(rng, 0.8, 1.2)), "mass": round(rng.uniform(1.7, 2), 2)}
    settings["quick"] = True
    got = student.experiment("stopping", seed=int(rng.integers(10**6)), **settings)["policies"]
    want = reference.experiment("stopping", **settings)["policies"]
    assert_close(got["nominal"]["path"], want["nominal"]["path"], "the nominal path", atol=1e-3)
    kp, kd = np.reshape(got["randomised"]["gains"], (2, 1))
    x = reference.pd_rollout(kp, kd, tenths(rng, 0.7, 1.9, 8), 4, experiments.DT, experiments.STEPS)
    assert x.max() <= experiments.WALL, "The randomised gains hit the wall."
    assert_close(x[:, -1], np.ones(8), "where the randomised gains stop", atol=0.05)


def test_circling__shaping_and_priors(student, reference, experiments, rng):
    """Your potentials, prior and threshold give the same values as the reference's."""
    settings = {"gamma": discount(rng), "distance": int(rng.integers(2, 7))}
    settings |= {"bonus": float(tenths(rng, 1, 4)), "sweeps": 4}
    for help_by in experiments.HELPS[1:]:
        got, want = (
            each.experiment("circling", help_by=help_by, **settings)
            for each in (student, reference)
        )
        for key in ("values", "threshold"):
            assert_close(got[key], want[key], f"the {key}", atol=1e-4)
