"""Worked examples that you can follow by hand. `pytest -k lower_rate` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_integers

EPISODES = [np.array([[1.0, 10]]), np.array([[1.0, 30], [5, 10], [5, 30]])]
BOUNDS = {"low": [-2, 0], "high": [6, 1]}


def test_fit_statistics__z_score_and_min_max(student):
    """The means are 3 and 20, and the standard deviations 2 and 10, which just reach the ends."""
    for method, clip in [("z-score", False), ("min-max", True)]:
        want = {"low": [1, 10], "high": [5, 30], "clip": clip}
        assert_close(student.fit_statistics(EPISODES, method), want)


def test_fit_statistics__the_methods_differ(student):
    """Four zeros and a 10 have mean 2, standard deviation 4 and 99th percentile 9.6."""
    episodes = [np.zeros((4, 2)), np.array([[10.0, -10]])]
    for method, low, high in [("z-score", -2, 6), ("min-max", 0, 10), ("percentile", 0, 9.6)]:
        want = {"low": [low, -high], "high": [high, -low], "clip": method != "z-score"}
        assert_close(student.fit_statistics(episodes, method), want)


def test_fit_statistics__percentiles(student):
    """Among 0 to 99 and one spike, the percentiles are 1 and 99."""
    episodes = [np.arange(100.0)[:, None], np.array([[5000.0]])]
    want = {"low": [1], "high": [99], "clip": True}
    assert_close(student.fit_statistics(episodes, "percentile"), want)


def test_normalise__handout_example(student):
    """Between -2 and 6, the action 4 becomes 0.5. The action 10 becomes 2, unless it is clipped."""
    for clip, beyond in [(True, 1), (False, 2)]:
        got = student.normalise(np.array([[4, 0], [10, 1]]), BOUNDS | {"clip": clip})
        assert_close(got, [[0.5, -1], [beyond, 1]])


def test_normalise__a_chunk_below_the_bounds(student):
    """The action -6 becomes -2, unless it is clipped. Actions may come in a batch of chunks."""
    for clip, below in [(True, -1), (False, -2)]:
        got = student.normalise(np.array([[[-6, 0.5]]]), BOUNDS | {"clip": clip})
        assert_close(got, [[[below, 0]]])


def test_normalise__constant_dimension(student):
    """A dimension that never moved in training becomes 0."""
    stats = {"low": [0.0, 3.0], "high": [4.0, 3.0], "clip": True}
    assert_close(student.normalise(np.array([[1.0, 3], [2, 7]]), stats), [[-0.5, 0], [0, 0]])


def test_denormalise__handout_example(student):
    """Between -2 and 6, the output 0.5 means 4."""
    assert_close(student.denormalise(np.array([0.5, -1]), BOUNDS | {"clip": True}), [4, 0])


def test_denormalise__beyond_the_bounds(student):
    """The outputs 2 and -2 mean 10 and -6, unless they are clipped."""
    for clip, above, below in [(True, 6, -2), (False, 10, -6)]:
        got = student.denormalise(np.array([[2.0, 0], [-2, 0]]), BOUNDS | {"clip": clip})
        assert_close(got, [[above, 0.5], [below, 0.5]])


def test_bins_in_use__one_outlier(student):
    """Of ten bins, -0.7 is in number 1 and -0.1 in number 4. The one outlier does not count."""
    assert_close(student.bins_in_use(np.repeat([-0.7, -0.1, 0.9], [100, 100, 1]), 10), 4)


def test_bins_in_use__whole_range(student):
    """Data that reaches both ends spans every bin, and no more. The count is an integer."""
    count = student.bins_in_use(np.array([-1.0, -1, 1, 1]), 256)
    assert_close(count, 256)
    assert_integers(count, "the count")


def test_bins_in_use__interpolated_percentiles(student):
    """The percentiles of just -1 and 1 are -0.98 and 0.98, in bins 2 and 253."""
    assert_close(student.bins_in_use(np.array([-1.0, 1]), 256), 252)


def test_bins_in_use__below_the_range(student):
    """Of ten bins, -3 falls in number 0 and 0.1 in number 5."""
    assert_close(student.bins_in_use(np.array([-3.0, -3, 0.1, 0.1]), 10), 6)


def test_end_effector_poses__handout_example(student):
    """The first link points up and the second turns back to the right."""
    joints = np.array([[np.pi / 2, -np.pi / 2]])
    assert_close(student.end_effector_poses(joints, np.array([0.4, 0.3])), [[0.3, 0.4, 0]])


def test_end_effector_poses__two_steps(student):
    """Each step stands alone: the arm points straight up, then only its last link does."""
    joints = np.array([[1, 0], [0, 1]]) * np.pi / 2
    want = [[0, 3, np.pi / 2], [2, 1, np.pi / 2]]
    assert_close(student.end_effector_poses(joints, np.array([2.0, 1])), want)


def test_end_effector_poses__three_links(student):
    """The links point up, left and down, and the heading is not wrapped."""
    got = student.end_effector_poses(np.full((1, 3), np.pi / 2), np.array([3.0, 2, 1]))
    assert_close(got, [[-2, 2, 1.5 * np.pi]])


def test_delta_actions__handout_example(student):
    """The robot's x axis is our y axis, so 20 mm along it is 0.02 m of y."""
    poses = np.array([[100, 50, 0.2, 1], [120, 50, 0.5, 0.25]])
    assert_close(student.delta_actions(poses, 0.001, np.pi / 2), [[0, 0.02, 0.3, 0.25]])


def test_delta_actions__across_pi(student):
    """From a heading of 3 to one of -3 is a small turn to the left."""
    poses = np.array([[0.0, 0, 3, 1], [1, 2, -3, 1]])
    assert_close(student.delta_actions(poses, 1.0, 0.0), [[1, 2, 2 * np.pi - 6, 1]])


def test_delta_actions__a_slanted_frame(student):
    """With cosine 0.8 and sine 0.6, (5, 10) becomes (-2, 11). From -3 to 3 is a turn right."""
    poses = np.array([[0.0, 0, -3, 1], [5, 10, 3, 1]])
    assert_close(student.delta_actions(poses, 1.0, np.arcsin(0.6)), [[-2, 11, 6 - 2 * np.pi, 1]])


def test_lower_rate__pairs(student):
    """Moves add up, and the gripper keeps its last opening."""
    actions = np.array([[1.0, 10, 1], [2, 20, 0.5], [3, 30, 0.5], [5, 50, 0]])
    assert_close(student.lower_rate(actions, 2), [[3, 30, 0.5], [8, 80, 0]])


def test_lower_rate__one_left_over(student):
    """The third action makes a group by itself."""
    assert_close(student.lower_rate(np.array([[1.0, 0], [2, 0], [4, 1]]), 2), [[3, 0], [4, 1]])


def table(terminated):
    """The handout's table."""
    return {
        "observation": np.array([[10.0], [11], [13]]),
        "action": np.array([[1.0], [2], [0]]),
        "reward": np.array([-1.0, 5, 0]),
        "discount": np.array([1.0, 0 if terminated else 1, 0]),
        "is_first": np.array([True, False, False]),
        "is_last": np.array([False, False, True]),
        "is_terminal": np.array([False, False, terminated]),
    }


EPISODE = np.array([[10.0], [11], [13]]), np.array([[1.0], [2]]), np.array([-1.0, 5])


def test_rlds_steps__handout_example(student):
    """Two actions make three steps, of which the last is terminal."""
    assert_close(student.rlds_steps(*EPISODE, True), table(True))


def test_rlds_steps__cut_off(student):
    """After a time limit, the last step is not terminal. The flags are booleans."""
    steps = student.rlds_steps(*EPISODE, False)
    assert_close(steps, table(False))
    for flag in ("is_first", "is_last", "is_terminal"):
        assert np.asarray(steps[flag]).dtype == bool, f"{flag} should hold booleans."


def test_rlds_steps__one_action(student):
    """The table's last two rows are an episode too, once the earlier is marked as first."""
    want = {key: rows[1:] for key, rows in table(True).items()} | {"is_first": [True, False]}
    assert_close(student.rlds_steps(*(rows[1:] for rows in EPISODE), True), want)


def assert_four_transitions(student, **changes):
    steps = {key: np.concatenate([table(False)[key], table(True)[key]]) for key in table(True)}
    want = {"observation": [[10], [11]] * 2, "action": [[1], [2]] * 2, "reward": [-1, 5] * 2}
    want |= {"next_observation": [[11], [13]] * 2, "terminated": [False, False, False, True]}
    assert_close(student.transitions(steps | changes), want)


def test_transitions__two_episodes(student):
    """Six steps in two episodes give four transitions. Only the second episode terminates."""
    assert_four_transitions(student)


def test_transitions__is_last_never_set(student):
    """is_first is enough to keep the episodes apart."""
    assert_four_transitions(student, is_last=np.zeros(6, bool))


def test_transitions__an_episode_of_one_step(student):
    """A step that is followed by a first step starts no transition."""
    got = student.transitions(table(True) | {"is_first": np.array([True, True, False])})
    want = {"observation": [[11]], "action": [[2]], "reward": [5]}
    assert_close(got, want | {"next_observation": [[13]], "terminated": [True]})


def test_mixture_weights__square_root(student):
    """The shares are 3 * 1 and 1 * 2, out of 5, and the second is divided among four steps."""
    got = student.mixture_weights(np.array([1, 4]), np.array([3.0, 1]), 0.5)
    assert_close(got, [0.6, 0.1, 0.1, 0.1, 0.1])


def test_mixture_weights__plain_pooling(student):
    """With power 1 and equal weights, every step is as likely as any other."""
    assert_close(student.mixture_weights(np.array([2, 3]), np.ones(2), 1.0), [0.2] * 5)
