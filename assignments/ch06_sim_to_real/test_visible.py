"""Worked examples that you can follow by hand. `pytest -k pd_rollout` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_frequencies
from robocourse.judge.testing import assert_draws_from_rng

PEAK = -0.918939  # the log-density at the mean, when the standard deviation is 1
BANDS = [0.158655, 0.341345, 0.341345, 0.158655]  # a unit Gaussian, cut at -1, 0 and 1


def test_gaussian_log_prob__handout_example(student):
    """The parts' log-densities add up, and a wider Gaussian is lower."""
    got = student.gaussian_log_prob(np.array([5.0, 0]), np.array([1.0, 0]), np.log([2, 1]))
    assert_close(got, 2 * PEAK - 2 - np.log(2))


def test_gaussian_log_prob__far_from_the_mean(student):
    """Each action gets its own number, which is finite even 100 deviations out."""
    got = student.gaussian_log_prob(np.array([[0.0], [100]]), np.zeros((2, 1)), np.zeros(1))
    assert_close(got, [PEAK, PEAK - 5000])


def test_gaussian_log_prob__half_a_deviation(student):
    """Half a deviation out costs 1/8."""
    got = student.gaussian_log_prob(np.array([1.0]), np.zeros(1), np.log([2]))
    assert_close(got, PEAK - 0.125 - np.log(2))


def test_gaussian_sample__centre_and_spread(student, rng):
    """With mean 5 and deviation 3, about 68% of the draws lie between 2 and 8."""
    draws = student.gaussian_sample(np.full((5000, 1), 5.0), np.log([3]), rng)
    assert_close(np.shape(draws), (5000, 1), "the shape")
    assert_frequencies(np.digitize(np.ravel(draws), [2, 5, 8]), BANDS, "band (cut at 2, 5 and 8)")


def test_gaussian_sample__independent_parts(student, rng):
    """The four combinations of two parts' signs are equally likely."""
    draws = student.gaussian_sample(np.zeros((5000, 2)), np.zeros(2), rng)
    assert_close(np.shape(draws), (5000, 2), "the shape")
    assert_frequencies(np.greater(draws, 0) @ [1, 2], [0.25] * 4, "pair of signs")


def test_gaussian_sample__draws_from_rng(student, rng):
    """The same rng gives the same actions."""
    given = {"mean": np.zeros((2, 3)), "log_std": np.zeros(3), "rng": rng}
    assert_draws_from_rng(student, "gaussian_sample", **given)


def test_gaussian_score__handout_example(student):
    """A far action pulls the mean and widens the Gaussian. One at the mean narrows it."""
    got = student.gaussian_score(np.array([5.0, 0]), np.array([1.0, 0]), np.log([2, 1]))
    assert_close(got, (np.array([1, 0]), np.array([3, -1])))


def test_gaussian_score__a_batch(student):
    """Each action has its own gradients. At one deviation out, the width is just right."""
    got = student.gaussian_score(np.array([[-0.5], [1.5]]), np.zeros((2, 1)), np.log([0.5]))
    assert_close(got, (np.array([[-2], [6]]), np.array([[0], [8]])))


def test_gaussian_score__half_a_deviation(student):
    """A near action pulls the mean a little, and narrows the Gaussian."""
    got = student.gaussian_score(np.array([1.0]), np.zeros(1), np.log([2]))
    assert_close(got, (np.array([0.25]), np.array([-0.75])))


def test_pd_rollout__handout_example(student):
    """The first command arrives one step late, and each later one is a step out of date."""
    got = student.pd_rollout(np.array([20]), np.array([4]), np.array([2]), 1, 0.1, 4)
    assert_close(got, [[0, 0.1, 0.3, 0.57]])


def test_pd_rollout__no_delay_and_two_masses(student):
    """With no delay the first command acts at once, and moves a lighter load further."""
    got = student.pd_rollout(np.array(20.0), np.array(4.0), np.array([2.0, 1.0]), 0, 0.1, 3)
    assert_close(got, [[0.1, 0.27, 0.479], [0.2, 0.48, 0.752]])


def test_pd_rollout__gains_by_masses(student):
    """Two gains against two masses give (2, 2, steps), with time last."""
    got = student.pd_rollout(np.array([[20.0], [10]]), np.array(0.0), np.array([2.0, 1]), 0, 0.1, 1)
    assert_close(got, [[[0.1], [0.2]], [[0.05], [0.1]]])


def test_draw_dynamics__each_doubling_is_as_likely(student, rng):
    """Between 1 and 16, a quarter of the draws fall in each doubling."""
    draws = student.draw_dynamics(np.array([1.0]), np.array([16.0]), 5000, rng)
    assert_close(np.shape(draws), (5000, 1), "the shape")
    bands = np.digitize(np.ravel(draws), [1, 2, 4, 8, 16])
    assert_frequencies(bands, [0, 0.25, 0.25, 0.25, 0.25, 0], "band (cut at 1, 2, 4, 8 and 16)")


def test_draw_dynamics__independent_settings(student, rng):
    """Whether one setting is above its middle says nothing about another."""
    draws = student.draw_dynamics(np.array([1.0, 10]), np.array([4.0, 40]), 5000, rng)
    assert_close(np.shape(draws), (5000, 2), "the shape")
    assert_frequencies(np.greater(draws, [2, 20]) @ [1, 2], [0.25] * 4, "pair of halves")


def test_draw_dynamics__draws_from_rng(student, rng):
    """The same rng gives the same settings."""
    given = {"low": np.ones(2), "high": np.full(2, 9.0), "count": 3, "rng": rng}
    assert_draws_from_rng(student, "draw_dynamics", **given)


def test_tune_gains__averages_over_masses(student):
    """One step of 0.5 s moves a load by kp / (4 * mass). What is left to go is the cost."""
    gains = np.array([[1.0, 0], [2, 0]])
    best, costs = student.tune_gains(gains, np.array([1.0, 4]), 0, 0.5, 1)
    assert_close(costs, [0.421875, 0.34375], "costs")
    assert_close(best, [2, 0], "best")


def test_tune_gains__the_wall(student):
    """Passing 1.5, 2.25, 1.125 and -0.1875 counts as one crash, wherever the load ends up."""
    gains = np.array([[6.0, 0], [4, 2]])
    best, costs = student.tune_gains(gains, np.array([1.0]), 0, 0.5, 4)
    assert_close(costs, [101.53125, 0], "costs")
    assert_close(best, [4, 2], "best")


def test_tune_gains__either_side_of_the_wall(student):
    """Reaching 1.05 is safe, and reaching 1.1 is a crash."""
    gains = np.array([[4.2, 0], [4.4, 0]])
    assert_close(student.tune_gains(gains, np.array([1.0]), 0, 0.5, 1)[1], [0.025, 100.05], "costs")


def test_policy_search__one_parameter(student, probes):
    """The score 6x - x**2 has the slope 6 - 2x, so each step of 0.25 halves the way to 3."""
    got = student.probe(probes.searched, np.array([6]), np.array([1]), 0.1, 0.25, 2)
    assert_close(got, [[1], [2], [2.5]])


def test_policy_search__all_parameters_together(student, probes):
    """Both slopes, 4 and 2, are measured before either parameter moves."""
    got = student.probe(probes.searched, np.array([6, 4]), np.array([1.0, 0]), 0.1, 0.25, 1)
    assert_close(got, [[1, 0], [2, 0.5]])


def test_prior_values__handout_example(student):
    """Three moves earn -0.1, -0.1 and 10, discounted by 1, 0.9 and 0.81."""
    assert_close(student.prior_values(np.array([3, 2, 1]), 0.9, 0.1, 10), [7.91, 8.9, 10])


def test_prior_values__at_the_goal(student):
    """Nothing more is earned at the goal."""
    assert_close(student.prior_values(np.array([0, 2]), 0.5, 1.0, 6), [0, 2])


def test_circling_bonus__handout_example(student):
    """Finishing is worth 7.91, and so is circling for a bonus of 1.881."""
    assert_close(student.circling_bonus(3, 0.9, 0.1, 10), 1.881)


def test_circling_bonus__free_steps(student):
    """A goal of 8 next door matches a bonus of 12, weighted by 1/2 + 1/8 + 1/32 + ..."""
    assert_close(student.circling_bonus(1, 0.5, 0.0, 8), 12)


def test_circling_bonus__costly_steps(student):
    """Steps of 0.2 for ever cost 0.4, so the bonus must make up 8.4 instead of 8."""
    assert_close(student.circling_bonus(1, 0.5, 0.2, 8), 12.6)


def test_shape_rewards__two_states(student):
    """Each move gains gamma times the potential that it reaches, and loses the one it leaves."""
    got = student.shape_rewards(np.ones((2, 1, 2), int), np.array([1, 4]), np.zeros(2, bool), 0.5)
    assert_close(got, [[[0.5, 2]], [[-2.5, -1]]])


def test_shape_rewards__terminal_state(student):
    """The terminal state's potential of 4 counts as 0."""
    terminal = np.array([False, True])
    got = student.shape_rewards(np.zeros((2, 1, 2)), np.array([1.0, 4]), terminal, 0.5)
    assert_close(got, [[[-0.5, -1]], [[0.5, 0]]])
