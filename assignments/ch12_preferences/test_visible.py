"""Worked examples that you can follow by hand. `pytest -k ranking_pairs` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_gradient
from robokit.probes import gradients


def loss_and_gradient(student, first, second, mu):
    given = {"rewards_1": first, "rewards_2": second, "mu": mu}
    arrays = {name: np.array(value, float) for name, value in given.items()}
    got = student.probe(gradients, "bradley_terry_loss", ["rewards_1"], **arrays)
    return got["value"], got["gradient for rewards_1"]


def assert_loss(got, loss, gradient):
    assert_close(got[0], loss, "the loss")
    assert_gradient(got[1], gradient, "the gradient for rewards_1")


def test_path_features__a_staircase(student):
    """It covers 9 m in 1.5 s, turns two right angles, and passes 1 m from the vase."""
    path = np.array([[0.0, 0], [3, 0], [3, 4], [5, 4]])
    assert_close(student.path_features(path, np.array([4.0, 0]), 0.5), [6, -np.pi, 1])


def test_path_features__heading_back(student):
    """From north-west to south-west is a quarter turn, not three quarters."""
    path = np.array([[2.0, 0], [1, 1], [0, 0]])
    assert_close(student.path_features(path, np.array([1.0, 3]), 1.0), [2**0.5, -np.pi / 2, 2])


def test_preference_probability__handout_example(student):
    """A lead of 1 wins 73.1% of the time, or 70.8% if a tenth of the answers are coin tosses."""
    first, second = np.array([3.0, 2.0]), np.array([2.0, 2.0])
    assert_close(student.preference_probability(first, second), [0.731059, 0.5])
    assert_close(student.preference_probability(first, second, 0.1), [0.707953, 0.5])


def test_preference_probability__large_returns(student):
    """A lead of 1 is a lead of 1, even at 1,000."""
    assert_close(student.preference_probability(np.array([1e3]), np.array([999.0])), [0.731059])


def test_bradley_terry_loss__handout_example(student):
    """With a lead of 1, a win costs 0.313 and a defeat 1.313."""
    got = loss_and_gradient(student, [[1, 2]] * 2, [[2, 0]] * 2, [1, 0])
    assert_loss(got, 0.813262, [[-0.134471] * 2, [0.365529] * 2])


def test_bradley_terry_loss__a_tie(student):
    """A tie pulls the leader's rewards down."""
    got = loss_and_gradient(student, [[1, 2]], [[2, 0]], [0.5])
    assert_loss(got, 0.813262, [[0.231059] * 2])


def test_bradley_terry_loss__huge_gap(student):
    """Being wrong by 1,000 costs 1,000, and still has a gradient."""
    assert_loss(loss_and_gradient(student, [[1000]], [[0]], [0]), 1000, [[1]])


def test_ranking_pairs__three_items(student):
    """Item 1 is best, then item 0, then item 2."""
    got = student.ranking_pairs(np.array([2, 1, 3]))
    assert_close(got, ([0, 0, 1], [1, 2, 2], [0, 1, 1]))


def test_ranking_pairs__a_shared_place(student):
    """Items 0 and 2 share second place."""
    assert_close(student.ranking_pairs(np.array([2, 1, 2]))[2], [0, 0.5, 1])


def test_fit_reward_model__three_wins_to_one(student):
    """Winning 3 of 4 suggests ln 3 = 1.099, which the penalty shrinks to 0.994."""
    given = np.ones((4, 1)), np.zeros((4, 1)), np.array([1.0, 1, 1, 0]), 0.01
    assert_close(student.fit_reward_model(*given), [0.9941], atol=3e-3)


def test_fit_reward_model__a_win_and_a_tie(student):
    """A feature that wins gets weight, and one that makes no difference gets none."""
    given = np.eye(2), np.zeros((2, 2)), np.array([1.0, 0.5]), 0.125
    assert_close(student.fit_reward_model(*given), [0.6748, 0], atol=3e-3)


def test_fit_reward_model__a_large_feature(student):
    """Each feature wins 3 of 4, by gaps of -16 and 1. A step that suits the second overshoots."""
    gaps, mu = np.repeat([[-16.0, 0], [0, 1]], 4, axis=0), np.array([1.0, 1, 1, 0] * 2)
    got = student.fit_reward_model(gaps + 2, np.full((8, 2), 2.0), mu, 0.01)
    assert_close(got, [-0.0686, 0.9125], atol=3e-3)


def test_fit_reward_model__a_large_penalty(student):
    """With a gap of only 0.1 and l2 = 0.5, it is the penalty that limits the step size."""
    given = np.array([[0.1]]), np.zeros((1, 1)), np.ones(1), 0.5
    assert_close(student.fit_reward_model(*given), [0.0499], atol=3e-3)


def test_kl_penalised_reward__two_steps(student):
    """Log-ratios of 1 and -2 cost 0.1 and -0.2, and the score comes at the end."""
    given = np.array([5]), np.array([[-1.0, -3]]), np.array([[-2.0, -1]]), 0.1
    assert_close(student.kl_penalised_reward(*given), [[-0.1, 5.2]])


def test_kl_penalised_reward__at_the_reference(student):
    """The reference policy itself pays nothing."""
    logs = np.full((2, 3), -0.7)
    got = student.kl_penalised_reward(np.array([1.0, 2]), logs, logs, 0.5)
    assert_close(got, [[0, 0, 1], [0, 0, 2]])
