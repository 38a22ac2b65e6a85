"""Worked examples that you can follow by hand. `pytest -k knn_action` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_frequencies
from robocourse.judge.testing import assert_draws_from_rng

DRIVERS = "who drove each step (0: the expert, n: a policy fitted on n pairs)"
PAIRS = "the data, sorted, with a state and then its label in each row,"


def test_pure_pursuit__handout_example(student):
    """A target 2 m ahead and 1 m to the left needs a curvature of 0.4."""
    assert_close(student.pure_pursuit(np.array([0.0, 0, 0]), np.array([2.0, 1])), 0.4)


def test_pure_pursuit__facing_north(student):
    """Left and right are the car's own."""
    assert_close(student.pure_pursuit(np.array([5, 1, np.pi / 2]), np.array([6.0, 4])), -0.2)


def test_pure_pursuit__at_an_angle(student):
    """Heading along (3, 4), a target at (2, 6) is 2 m to the left and 40 ** 0.5 m away."""
    assert_close(student.pure_pursuit(np.array([0, 0, np.arctan2(4, 3)]), np.array([2.0, 6])), 0.1)


def square():
    """The middles of a square's four sides, anticlockwise from the bottom."""
    points = np.array([[0.0, -2], [2, 0], [0, 2], [-2, 0]])
    return points, np.array([0, 0.5, 1, -0.5]) * np.pi, np.array([0.1, 0.2, 0.3, 0.4])


def test_track_features__right_of_the_line(student):
    """A car 0.3 m to the right of the line has the offset -0.3."""
    features = student.track_features(np.array([0.4, -2.3, 0.25]), *square(), 1)
    assert_close(features, [-0.3, 0.25, 0.2])


def test_track_features__both_wraps(student):
    """The heading error wraps round the circle, and looking ahead wraps round the track."""
    features = student.track_features(np.array([0, 1.5, 0.1 - np.pi]), *square(), 2)
    assert_close(features, [0.5, 0.1, 0.1])


def test_track_features__a_slanting_line(student):
    """Where the track heads along (3, 4), a car 0.5 m east of it is 0.4 m to its right."""
    points, headings = np.array([[0.0, 0], [6, 8], [-6, 8]]), np.arctan2([4, 0, -4], [3, -1, 3])
    pose = np.array([0.5, 0, headings[0] + 0.2])
    features = student.track_features(pose, points, headings, np.array([0.1, 0.3, 0.5]), 1)
    assert_close(features, [-0.4, 0.2, 0.3])


def examples():
    states = np.array([[0.0, 0], [1, 0], [0, 30], [4, 10], [9, 90]])
    return states, np.array([[1.0, 0], [3, 2], [5, -2], [-7, 4], [20, 6]])


def test_knn_action__three_neighbours(student):
    """The result is the mean of the nearest states' actions."""
    action = student.knn_action(np.array([0.0, 1]), *examples(), np.array([1.0, 1]), 3)
    assert_close(action, [-1, 2])


def test_knn_action__scale_changes_who_is_near(student):
    """With a scale of 100, a gap of 30 in the second feature is small."""
    action = student.knn_action(np.array([0.0, 25]), *examples(), np.array([1.0, 100]), 2)
    assert_close(action, [3, -1])
    action = student.knn_action(np.array([8.0, 80]), *examples(), np.array([10.0, 100]), 1)
    assert_close(action, [20, 6])
    action = student.knn_action(np.array([1.0, 2]), *examples(), np.array([10.0, 100]), 1)
    assert_close(action, [3, 2])


def test_behaviour_cloning__one_episode(student, probes):
    """Each state is paired with the action taken in it."""
    got = student.probe(probes.cloned, [3], pull=4.0)
    assert_close(got["states"], [[0, 0, 0], [0, 1, 4], [0, 2, 6]], "states")
    assert_close(got["actions"], [[4, 0], [2, 0], [1, 0]], "actions")


def test_behaviour_cloning__two_episodes(student, probes):
    """The policy is fitted on every episode, whether it was terminated or truncated."""
    got = student.probe(probes.cloned, [1, 2], pull=4.0)
    assert_close(got["states"], [[0, 0, 0], [1, 0, 0], [1, 1, 4]], "states")
    assert_close(got["fitted on"], 3, "the number of pairs that the policy was fitted on")


def test_dagger__learner_drives_and_expert_labels(student, probes, rng):
    """At beta 0 the learner drives, and the expert's labels are added to the data."""
    got = student.probe(probes.aggregated, [2], [0.0], pull=4.0, rng=rng)
    assert_close(got["drivers"], [2, 2], DRIVERS)
    shown, added = [[-1, 0, 0, 4, 0], [-1, 1, 4, 2, 0]], [[0, 0, 0, 4, 0], [0, 1, 1, 3.5, 0]]
    assert_close(got["pairs"], shown + added, PAIRS)
    assert_close(got["fitted on"], 4, "the number of pairs that the last policy was fitted on")


def test_dagger__three_rounds(student, probes, rng):
    """Each round has its own beta, and a policy fitted on everything before it."""
    got = student.probe(probes.aggregated, [1, 2, 1], [0.0, 1.0, 0.0], pull=4.0, rng=rng)
    assert_close(got["drivers"], [2, 0, 0, 5], DRIVERS)


def test_dagger__sharing_the_wheel(student, probes, rng):
    """At beta 0.25, the expert drives a quarter of the steps and the learner drives the rest."""
    got = student.probe(probes.aggregated, [1000], [0.25], pull=4.0, rng=rng)
    drivers = got["drivers"]
    assert np.isin(drivers, [0, 2]).all(), "Each action should be the expert's or the learner's."
    # Either driver alone is the same fault, whichever it happens to be.
    assert len(set(drivers)) == 2, "One driver took every step of the episode."
    assert_frequencies(drivers > 0, [0.25, 0.75], "driver (0: expert, 1: learner)")
    right = np.allclose(got["pairs"][:, 3], 4 - got["pairs"][:, 2] / 2, atol=1e-4)
    assert right, "Each label should be the expert's action in that same state."


def test_dagger__draws_from_rng(student, probes, rng):
    """The same rng picks the same drivers."""
    assert_draws_from_rng(student, probes.aggregated, lengths=[40], betas=[0.5], pull=4.0, rng=rng)


def test_expected_mistakes__handout_example(student):
    """Without recovery, the three steps are mistakes with probability 0.1, 0.19 and 0.271."""
    assert_close(student.expected_mistakes(0.1, 0.0, 3), 0.561)


def test_expected_mistakes__with_recovery(student):
    """Recovery brings the cost down, as far as epsilon for each step."""
    assert_close(student.expected_mistakes(0.1, 0.75, 2), 0.2225)
    assert_close(student.expected_mistakes(0.1, 1.0, 50), 5)
