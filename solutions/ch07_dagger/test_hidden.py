"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_frequencies
from robocourse.judge.testing import assert_draws_from_rng, assert_same, assert_same_probe, tenths

FITTED = "the data given to fit, sorted, as rows of state and action,"
DRIVERS = "who drove each step (0: the expert, n: a policy fitted on n pairs)"


def pull(rng):
    return round(rng.uniform(3, 9), 1)


def pursuit(rng, bearing):
    pose = np.array([*rng.uniform(-5, 5, 2), rng.choice([-1, 1]) * rng.uniform(0.4, 2.7)]).round(1)
    way = pose[2] + bearing
    return pose, (pose[:2] + rng.uniform(1.5, 3) * np.array([np.cos(way), np.sin(way)])).round(2)


def beside(rng, index, side, turn):
    """A ring of six points, and a car near one. At point 3 the track heads just short of pi."""
    headings = np.array([0, 1, 2, 3.1, -2, -1])
    points = (5 * np.column_stack([np.sin(headings), -np.cos(headings)])).round(1)
    gap = complex(rng.uniform(0.3, 0.6), side * rng.uniform(0.2, 0.6)) * np.exp(
        1j * headings[index]
    )
    heading = np.angle(np.exp(1j * (headings[index] + turn * rng.uniform(0.2, 0.6))))
    pose = np.array([*points[index] + [gap.real, gap.imag], heading]).round(2)
    return pose, points, headings, (rng.permutation(6) + 1) / 10


def neighbours(rng, count, scale, k):
    """Examples whose k nearest stand clear of the rest, so that no rounding can change them."""
    while True:
        query, *states = (rng.uniform(1, 9, (count + 1, len(scale))) * scale).round(2)
        gaps = np.sort(np.linalg.norm((states - query) / scale, axis=1))
        if k == count or gaps[k] - gaps[k - 1] > 0.01:
            return query, np.array(states), rng.integers(-20, 20, (count, 2)), np.array(scale), k


def somewhere(rng, count, reach):
    """An uneven ring, and a car whose closest point is not the closest along the axes."""
    while True:
        angles = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
        points = (reach * np.column_stack([np.sin(angles), -np.cos(angles)])).round()
        place = tenths(rng, -reach, reach, 2)
        distances = np.linalg.norm(points - place, axis=1)
        first, second = np.argsort(distances)[:2]
        clear = distances[second] - distances[first] > 0.05
        if clear and np.abs(points - place).sum(axis=1).argmin() != first:
            break
    headings = np.angle(np.exp(1j * angles)).round(1)
    error = rng.choice([-1, 1]) * rng.uniform(1.8, 2.9)
    pose = np.array([*place, round(headings[first] + error, 1)])
    return pose, points, headings, (rng.permutation(count) - 2.5) / 10


def contested(rng, scale, k, rival):
    """Examples whose k nearest are others if `rival` turns the scaled gaps into distances."""
    while True:
        query, states, *_ = given = neighbours(rng, 8, scale, k)
        gaps = np.abs(states - query) / scale
        if set(np.argsort((gaps**2).sum(axis=1))[:k]) != set(np.argsort(rival(gaps))[:k]):
            return given


def test_pure_pursuit__targets_ahead(student, reference, rng):
    """The arc meets a target on either side, whichever way the car faces."""
    for side in (1, -1, 1, -1):
        given = pursuit(rng, side * rng.uniform(0.2, 1.2))
        assert_close(student.pure_pursuit(*given), reference.pure_pursuit(*given))


def test_pure_pursuit__targets_beside_and_behind(student, reference, rng):
    """The same formula holds for a target beside or behind the car, whose pose may be integers."""
    for bearing in (np.pi / 2, -rng.uniform(2, 2.8), rng.uniform(2, 2.8)):
        given = pursuit(rng, bearing)
        assert_close(student.pure_pursuit(*given), reference.pure_pursuit(*given))
    given = np.array([2, 3, 1]), tenths(rng, -3, 0, 2) + 0.05
    assert_same(student, reference, "pure_pursuit", *given)


def test_pure_pursuit__along_the_axes(student, reference, rng):
    """A target may be dead ahead, due north or to the west, and the inputs may be integers."""
    x, y, far = rng.integers(1, 6, 3).tolist()
    for heading, dx, dy in [(0, far, 0), (1, 0, far), (3, -far, 1), (0, -far, -2)]:
        given = np.array([x, y, heading]), np.array([x + dx, y + dy])
        assert_same(student, reference, "pure_pursuit", *given)


def test_pure_pursuit__near_and_far(student, reference, rng):
    """The curvature has no limit, however near or far the target is, and after any turns."""
    for unit, turns in [(1e-4, 0), (0.1, 2), (100, -1)]:
        pose, target = pursuit(rng, rng.choice([-1, 1]) * rng.uniform(0.5, 1.2))
        heading = round(pose[2] + 2 * np.pi * turns, 1)
        given = np.array([0, 0, heading]), (unit * (target - pose[:2])).round(6)
        assert_same(student, reference, "pure_pursuit", *given, rtol=1e-4)
    assert_same(student, reference, "pure_pursuit", tenths(rng, 1, 3, 3) + 0.05, np.array([-2, 5]))


def test_track_features__either_side(student, reference, rng):
    """The offset and the heading error are signed, and the curvature is that further on."""
    for index, side, turn, ahead in [(1, -1, 1, 2), (2, 1, -1, 1), (5, 1, 1, 0)]:
        given = *beside(rng, index, side, turn), ahead
        assert_close(student.track_features(*given), reference.track_features(*given))


def test_track_features__wrapping(student, reference, rng):
    """The heading error stays between -pi and pi, and looking ahead goes on past the last point."""
    for index, side, ahead in [(3, 1, 1), (4, -1, 3)]:
        given = *beside(rng, index, side, 1), ahead
        assert_close(student.track_features(*given), reference.track_features(*given))
    points, headings = np.array([[0, -4], [4, 2], [-4, 2]]), np.array([0.1, 2.1, -2.1])
    given = np.array([rng.integers(4, 7), 3, 1]), points, headings, tenths(rng, 0.1, 0.9, 3), 1
    assert_same(student, reference, "track_features", *given)


def test_track_features__after_several_laps(student, reference, rng):
    """The heading may be whole turns out either way, and `ahead` may be more than a lap."""
    for index, turns, ahead in [(0, 2, 6), (5, -3, 14), (1, -1, 1)]:
        pose, *track = beside(rng, index, 1, -1)
        pose[2] = round(pose[2] + 2 * np.pi * turns, 2)
        assert_same(student, reference, "track_features", pose, *track, ahead)


def test_track_features__far_from_the_line(student, reference, rng):
    """The closest point is the closest in a straight line, wherever the car is and faces."""
    for count, reach, ahead in [(5, 6, 2), (9, 40, 4)]:
        assert_same(
            student, reference, "track_features", *somewhere(rng, count, reach), ahead, atol=1e-4
        )
    points, headings = np.array([[0, -4], [4, 2], [-4, 2]]), np.array([0.1, 2.1, -2.1])
    pose = np.array([rng.integers(4, 7), 3, 1])
    for given in [
        (pose, points + 0.25, headings, tenths(rng, 0.1, 0.9, 3), np.int64(2)),
        (pose + 0.25, points, np.array([0, 2, -2]), rng.permutation([-1, 2, 3]), 1),
    ]:
        assert_same(student, reference, "track_features", *given)


def assert_keeps_fractions(student, reference, rng, query, states):
    """Integers beside floats, where cutting off the fractions changes which state is nearest."""
    given = np.array(query), np.array(states), rng.permutation(6).reshape(3, 2) / 4
    assert_same(student, reference, "knn_action", *given, np.array([2, 3]), np.int64(1))


def test_knn_action__any_k(student, reference, rng):
    """The action is the mean over exactly the k nearest, for k from 1 to N."""
    for count, k in [(6, 3), (12, 4), (5, 1), (4, 4)]:
        given = neighbours(rng, count, [1.0, 1.0], k)
        assert_close(student.knn_action(*given), reference.knn_action(*given))


def test_knn_action__unequal_scales(student, reference, rng):
    """Each feature of both the query and the states is divided by its scale."""
    for count in (20, 30, 60, 60):
        given = neighbours(rng, count, [0.1, 1.0, 5.0], 4)
        assert_close(student.knn_action(*given), reference.knn_action(*given))


def test_knn_action__euclidean_distance(student, reference, rng):
    """The gaps are scaled first, then squared and added, at any size of scale."""
    for scale, k, rival in [
        ([1.0, 2.0, 0.5], 2, lambda gaps: gaps.sum(axis=1)),
        ([0.2, 5.0], 3, lambda gaps: gaps**2 @ [0.2, 5.0]),
        ([3.0, 1.0], 1, lambda gaps: gaps.max(axis=1)),
    ]:
        assert_same(student, reference, "knn_action", *contested(rng, scale, k, rival))


def test_knn_action__ties(student, reference, rng):
    """Exactly k count when distances tie, and a state equal to the query is among them."""
    states = np.array([[0, 0], [1, 0], [-1, 0], [0, 2], [0, -2], [2, 0], [0, 2], [5, 5]])
    # States that tie for the last place share an action, so every tie-break gives one result.
    for k, owners in [(4, [0, 1, 2, 3, 3, 3, 3, 4]), (7, range(8)), (2, [0, 1, 1, 2, 3, 4, 5, 6])]:
        actions, order = 3 * rng.permutation(16).reshape(8, 2)[owners], rng.permutation(8)
        query = rng.integers(-3, 4, 2)
        given = query, (query + states)[order], actions[order], np.ones(2), k
        assert_same(student, reference, "knn_action", *given)
    assert_keeps_fractions(student, reference, rng, [1.9, 0], [[1, 0], [2, 0], [5, 9]])


def test_knn_action__any_sizes(student, reference, rng):
    """k is 4 unless it is given, and there may be one feature, one example or one action part."""
    for count, scale, k, parts in [
        (7, [2.0], [], 3),
        (1, [1.0, 2.0], [1], 3),
        (6, [1.0, 3.0, 2.0], [5], 1),
    ]:
        query, states, _, scale, _ = neighbours(rng, count, scale, *k or [4])
        actions = tenths(rng, -3, 3, count, parts)
        assert_same(student, reference, "knn_action", query, states, actions, scale, *k)
    assert_keeps_fractions(student, reference, rng, [2, 0], [[2.8, 0], [1.7, 0], [5, 9]])


def assert_clones(student, reference, rng, probes, lengths):
    given = probes.cloned, lengths, pull(rng)
    got, want = student.probe(*given), reference.probe(*given)
    assert_close(got["states"], want["states"], "states")
    assert_close(got["actions"], want["actions"], "actions")
    assert_close(got["pairs given to fit"], want["pairs given to fit"], FITTED)


def test_behaviour_cloning__one_episode(student, reference, rng, probes):
    """Every state acted in is paired with the expert's action there."""
    assert_clones(student, reference, rng, probes, [int(rng.integers(3, 6))])


def test_behaviour_cloning__several_episodes(student, reference, rng, probes):
    """All the episodes are recorded, however they end, and the policy is fitted on them all."""
    for lengths in (rng.integers(1, 5, 3).tolist(), [2, 2], [3, 1, 2, 2]):
        assert_clones(student, reference, rng, probes, lengths)


def test_behaviour_cloning__short_and_long_episodes(student, reference, rng, probes):
    """An episode may last one step, or more than a thousand."""
    assert_clones(student, reference, rng, probes, [1])
    assert_same_probe(student, reference, probes.cloned_pairs, [1010], pull(rng))


def assert_aggregates(student, reference, rng, probes, betas, kind=float):
    # The learner's third state is the first with a fraction.
    lengths = rng.integers(3 if kind is int else 2, 5, len(betas)).tolist()
    given = probes.aggregated, lengths, betas, kind(pull(rng)), rng
    got, want = student.probe(*given), reference.probe(*given)
    assert_close(got["drivers"], want["drivers"], DRIVERS)
    assert_close(got["pairs"], want["pairs"], "the data, sorted, as rows of state and label,")
    assert_close(got["fitted on"], want["fitted on"], "the number of pairs in the last fit")
    assert_close(got["pairs given to fit"], want["pairs given to fit"], FITTED)


def test_dagger__one_round_or_none(student, reference, rng, probes):
    """The learner's states get the expert's labels, and the last fit is on all the data."""
    for betas in ([0.0], [], [1.0]):
        assert_aggregates(student, reference, rng, probes, betas)


def test_dagger__several_rounds(student, reference, rng, probes):
    """Each round uses its own beta and the latest policy, and adds to all the earlier data."""
    assert_aggregates(student, reference, rng, probes, [0.0, 1.0, 0.0, 0.0])
    # The betas and the demonstrated states are integers here.
    assert_aggregates(student, reference, rng, probes, [1, 0], int)


def test_dagger__sharing_the_wheel(student, rng, probes):
    """At each step the expert drives with probability beta, and it labels every step."""
    beta, strength = round(rng.uniform(0.2, 0.3), 2), pull(rng)
    got = student.probe(probes.aggregated, [1010], [beta], strength, rng)
    drivers, pairs = got["drivers"], got["pairs"]
    assert np.isin(drivers, [0, 2]).all(), "Each action should be the expert's or the learner's."
    assert len(set(drivers)) == 2, "One driver took every step of the episode."
    assert_frequencies(drivers > 0, [beta, 1 - beta], "driver (0: expert, 1: learner)")
    assert len(pairs) == 1012, "The data should hold the demonstrations and one pair for each step."
    right = np.allclose(pairs[:, 3], strength - pairs[:, 2] / 2, atol=1e-4)
    assert right, "Each label should be the expert's action in that same state."


def test_dagger__a_draw_at_each_step(student, reference, rng, probes):
    """One of the two drives each step alone, and a new draw from rng decides which."""
    beta, strength = round(rng.uniform(0.3, 0.7), 2), pull(rng)
    assert_same_probe(student, reference, probes.shared, beta, strength, rng)
    given = {"lengths": [40], "betas": [0.5], "pull": strength, "rng": rng}
    assert_draws_from_rng(student, probes.aggregated, **given)


def test_expected_mistakes__some_recovery(student, reference, rng):
    """The result adds up the chance of a mistake at each step."""
    for horizon in (2, 7, 200):
        given = round(rng.uniform(0.05, 0.3), 2), round(rng.uniform(0.1, 0.4), 2), horizon
        assert_close(student.expected_mistakes(*given), reference.expected_mistakes(*given))


def test_expected_mistakes__recovery_never_or_always(student, reference, rng):
    """The chance of recovery may be 0 or 1."""
    epsilon, horizon = round(rng.uniform(0.01, 0.1), 3), int(rng.integers(20, 100))
    for given in [
        (epsilon, 0.0, horizon),
        (epsilon, 1.0, np.int64(horizon)),
        (epsilon / 100, 0, 150),
    ]:
        assert_same(student, reference, "expected_mistakes", *given)


def test_expected_mistakes__mistakes_never_or_always(student, reference, rng):
    """epsilon may be 0 or 1, whatever the chance of recovery."""
    horizon = int(rng.integers(3, 30))
    for given in [(0.0, 0.0), (1.0, 0.5), (0, 0.5), (1, 1)]:
        assert_same(student, reference, "expected_mistakes", *given, horizon)


def test_expected_mistakes__short_horizons(student, reference, rng):
    """No steps make no mistakes, and one step is a mistake with probability epsilon."""
    chances = round(rng.uniform(0.3, 0.9), 2), round(rng.uniform(0.5, 0.9), 2)
    for horizon in (0, 1, 3):
        assert_same(student, reference, "expected_mistakes", *chances, horizon)


def test_track__one_round(student, reference, rng):
    """Your expert drives like the reference's, and a round of DAgger adds to its demonstrations."""
    settings = {"noise": round(rng.uniform(0.1, 0.2), 2), "seed": int(rng.integers(100))}
    got = student.experiment("track", rounds=1, drives=1, **settings)
    want = reference.experiment("track", rounds=0, drives=1, **settings)
    assert_close(got["shown"], want["shown"], "the demonstrations' features", atol=1e-3)
    assert_close(got["expert_drift"], want["expert_drift"], "the expert's drift", atol=1e-3)
    assert got["labels"][1] > got["labels"][0], "A round of DAgger should add labels."
