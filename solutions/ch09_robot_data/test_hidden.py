"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_integers
from robocourse.judge.testing import assert_same, tenths

METHODS = ("z-score", "min-max", "percentile")


def episodes(rng, *lengths):
    return [tenths(rng, -3, 3, length, 3) * [1, 10, 0.1] + length for length in lengths]


def test_fit_statistics__z_score_and_min_max(student, reference, rng):
    """Each dimension's bounds come from all the steps of all the episodes together."""
    for method in ("z-score", "min-max"):
        assert_same(student, reference, "fit_statistics", episodes(rng, 2, 4), method)
    mixed = [rng.integers(-2, 3, (2, 2)), tenths(rng, 3, 5, 2, 2) * [[1], [-1]] + 0.05]
    assert_same(student, reference, "fit_statistics", mixed, "min-max")


def test_fit_statistics__percentiles(student, reference, rng):
    """The bounds are the 1st and 99th percentiles of the pooled steps."""
    for lengths in [(2, 3), (90, 7, 130)]:
        assert_same(student, reference, "fit_statistics", episodes(rng, *lengths), "percentile")


def test_fit_statistics__integers_and_single_steps(student, reference, rng):
    """Integer actions round nothing, a repeated step counts each time, and T or D may be 1."""
    for method, size in zip(METHODS, (2, 4, 1), strict=True):
        steps = np.sort(rng.permutation(19)[: 4 * size].reshape(4, size), axis=0) - 70
        given = [steps[:1], steps[[1, 1, 2]], steps[2:]]
        assert_same(student, reference, "fit_statistics", given, method)
    assert_same(student, reference, "fit_statistics", episodes(rng, 1), "percentile")


def test_fit_statistics__tiny_and_constant_dimensions(student, reference, rng):
    """Nothing is added to a range, even where it is tiny or a dimension never moves."""
    for method in METHODS:
        steps = np.c_[rng.permutation(30)[:5] / 1e9, np.zeros(5)]
        assert_same(student, reference, "fit_statistics", [steps], method, atol=1e-13)
    # For these, rounding puts the mean square below the squared mean.
    assert_same(student, reference, "fit_statistics", [np.tile([0.1, 0.2, 0.4], (3, 1))], "z-score")


def saved(rng, clip):
    return {
        "low": tenths(rng, -2, -1, 3).tolist(),
        "high": tenths(rng, 2.5, 4, 3).tolist(),
        "clip": clip,
    }


def wide(rng, reach):
    """Rows inside, below and above the bounds."""
    return tenths(rng, 0.2, 0.9, 3, 3) + np.c_[[0, -reach, reach]]


def test_normalise__saved_bounds(student, reference, rng):
    """The saved bounds go to -1 and 1, and values beyond are clipped only if stats says so."""
    for clip in (True, False):
        assert_same(student, reference, "normalise", wide(rng, 6), saved(rng, clip))
    assert_same(student, reference, "normalise", wide(rng, 6).astype(int), saved(rng, np.True_))


def test_normalise__constant_dimension(student, reference, rng):
    """Equal bounds give 0, and integer actions may come in a batch of chunks."""
    for clip in (True, False):
        stats = saved(rng, clip)
        stats["high"][1] = stats["low"][1]
        assert_same(student, reference, "normalise", rng.integers(-1, 3, (2, 2, 3)), stats)


def test_normalise__bounds_as_arrays(student, reference, rng):
    """The bounds may be arrays, of integers too, and there may be one action or one dimension."""
    low = rng.integers(-9, -2, 4)
    stats = {"low": low, "high": low + rng.permutation([3, 5, 7, 0]), "clip": True}
    for actions in (low + tenths(rng, 0.2, 2.8, 4), low + rng.integers(1, 3, (2, 4))):
        assert_same(student, reference, "normalise", actions, stats)
    stats = {"low": tenths(rng, 1, 2, 1), "high": tenths(rng, 3, 4, 1), "clip": False}
    assert_same(student, reference, "normalise", tenths(rng, 0, 5, 3, 1), stats)


def test_normalise__narrow_ranges(student, reference, rng):
    """Bounds that are close but not equal still go to -1 and 1."""
    # Float32 holds these exactly, and the tolerances pass a guard of 1e-8 in the divisor.
    for low, width, atol in [(1024.0, 2**-7, 1e-4), (0.0, 2**-21, 0.06)]:
        stats = {"low": [low, -1.0], "high": [low + width, 3.0], "clip": True}
        actions = np.c_[low + width * rng.permutation([1, 2, 6, 7])[:3] / 8, tenths(rng, -1, 3, 3)]
        assert_same(student, reference, "normalise", actions, stats, atol=atol)


def test_denormalise__beyond_the_bounds(student, reference, rng):
    """Outputs return to the robot's units, and are clipped only if stats says so."""
    for clip in (True, False):
        assert_same(student, reference, "denormalise", wide(rng, 2), saved(rng, clip))
    assert_same(student, reference, "denormalise", wide(rng, 4).astype(int), saved(rng, np.True_))


def test_denormalise__constant_dimension(student, reference, rng):
    """A dimension with equal bounds returns to that value, in a batch of any shape."""
    stats = saved(rng, True)
    stats["high"][1] = stats["low"][1]
    for shape in [(3,), (2, 2, 3)]:
        assert_same(student, reference, "denormalise", tenths(rng, -0.9, 0.9, *shape), stats)


def test_denormalise__integers_and_arrays(student, reference, rng):
    """Integer outputs or bounds round nothing, and the bounds may be arrays."""
    stats = {"low": tenths(rng, -2, -1, 2) + 0.05, "high": tenths(rng, 2, 4, 2), "clip": False}
    assert_same(student, reference, "denormalise", rng.permutation(6).reshape(3, 2) - 2, stats)
    low = rng.integers(2, 9, 4)
    stats = {"low": low, "high": low + rng.permutation([3, 5, 7, 0]), "clip": True}
    assert_same(student, reference, "denormalise", tenths(rng, -0.9, 0.9, 1, 4), stats)


def test_denormalise__narrow_and_wide_ranges(student, reference, rng):
    """A range may be far narrower or wider than the outputs', and need not include 0."""
    for low, high in [(0.001, 0.005), (-900.0, -100.0)]:
        stats = {"low": [low], "high": [high], "clip": True}
        scaled = np.append(tenths(rng, -0.9, 0.9, 2), [-1.5, 1])[:, None]
        assert_same(student, reference, "denormalise", scaled, stats, atol=1e-7)


def clear_of_edges(rng, bins, low, high, count, outer=()):
    """Data whose two percentiles are not so near an edge that rounding could move them."""
    while True:
        scaled = rng.permutation(np.append(rng.uniform(low, high, count).round(2), outer))
        places = (np.percentile(scaled, [1, 99]) + 1) / 2 * bins
        if (abs(places - places.round()) > 0.02).all():
            return scaled


def test_bins_in_use__with_outliers(student, reference, rng):
    """It counts the bins from the 1st percentile's to the 99th's, including both."""
    for bins in (20, 100, 256):
        scaled = np.append([-0.99, 0.99], rng.uniform(-0.6, rng.uniform(-0.1, 0.5), 300))
        assert_same(student, reference, "bins_in_use", scaled, bins)
    # So far apart that one percentile more or less is another bin.
    assert_same(student, reference, "bins_in_use", rng.uniform(0.6, 0.9, 2) * [-1, 1], 256)


def test_bins_in_use__at_the_ends(student, reference, rng):
    """A value of 1, or one outside the range, falls in the bin at that end."""
    inner = rng.uniform(-0.7, -0.2, 4)
    for outer in ([1.0, 1.0], [-3.0, -3.0], [-2.0, -2.0, 4.0, 4.0]):
        assert_same(student, reference, "bins_in_use", np.append(inner, outer), 50)


def test_bins_in_use__few_values(student, reference, rng):
    """The count is an integer and includes empty bins. There are 256 bins unless it is told."""
    scaled = clear_of_edges(rng, 256, -0.9, 0.9, 6)
    assert_close(count := student.bins_in_use(scaled), reference.bins_in_use(scaled))
    assert_integers(count, "the count")
    for bins, size in [(7, 5), (1000, 3), (12, 1)]:
        scaled = clear_of_edges(rng, bins, -0.9, 0.9, size)
        assert_same(student, reference, "bins_in_use", scaled, bins)


def test_bins_in_use__percentiles_before_clipping(student, reference, rng):
    """The percentiles are those of the values as they are, even outside the range."""
    for outer in ([2.5], [-1.8]):
        scaled = clear_of_edges(rng, 200, -0.5, 0.5, 5, outer)
        assert_same(student, reference, "bins_in_use", scaled, 200)
    for side in (1, -1):
        assert_same(student, reference, "bins_in_use", side * rng.integers(2, 6, 3), np.int64(10))


def test_bins_in_use__on_an_edge(student, reference, rng):
    """A percentile that is exactly on an edge belongs to the bin above it."""
    for bins, off_the_edge in [(8, [0.1, 0]), (16, [0, 0.05])]:
        ends = np.array([-rng.integers(1, 4), rng.integers(0, 4)]) / 4 + off_the_edge
        assert_same(student, reference, "bins_in_use", np.repeat(ends, 2), bins)


def test_end_effector_poses__short_arms(student, reference, rng):
    """Each link points along the sum of the joint angles up to it."""
    for steps, links in [(2, 2), (4, 3)]:
        given = tenths(rng, 0.2, 1, steps, links), tenths(rng, 0.2, 0.9, links)
        assert_same(student, reference, "end_effector_poses", *given)


def test_end_effector_poses__curled_arms(student, reference, rng):
    """It takes any number of joints, and the heading may pass pi."""
    given = tenths(rng, 0.8, 2, 2, 5) * [[1], [-1]], tenths(rng, 0.2, 0.9, 5)
    assert_same(student, reference, "end_effector_poses", *given)


def test_end_effector_poses__one_step_or_one_link(student, reference, rng):
    """The result is (T, 3) even for a single step or a single link."""
    for steps, links in [(1, 4), (5, 1), (1, 1)]:
        given = tenths(rng, -3, 3, steps, links), tenths(rng, 0.2, 0.9, links)
        assert_same(student, reference, "end_effector_poses", *given)


def test_end_effector_poses__whole_numbers(student, reference, rng):
    """Angles or lengths that are integers round nothing."""
    for given in [
        (rng.integers(1, 4, (2, 4)), tenths(rng, 0.2, 0.9, 4)),
        (tenths(rng, -2, 2, 4, 2), rng.permutation(3)[:2] + 1),
        (rng.integers(-3, 0, (1, 2)), rng.permutation(3)[:2] + 1),
    ]:
        assert_same(student, reference, "end_effector_poses", *given)


def assert_deltas(student, reference, rng, headings, unit):
    count = len(headings)
    places = rng.permutation(90)[: 2 * count].reshape(count, 2)
    poses = np.c_[places, headings, (rng.permutation(9)[:count] + 1) / 10]
    assert_same(student, reference, "delta_actions", poses, unit, float(tenths(rng, 0.4, 1.2)))


def test_delta_actions__units_and_frames(student, reference, rng):
    """Moves are scaled to metres and rotated by frame_angle, and the gripper stays absolute."""
    for count, unit in [(2, 0.01), (5, 0.0254)]:
        assert_deltas(student, reference, rng, tenths(rng, -1, 1, count), unit)


def test_delta_actions__across_pi(student, reference, rng):
    """A heading that crosses pi, in either direction, makes a small turn."""
    assert_deltas(student, reference, rng, tenths(rng, 2.5, 3.1, 3) * [1, -1, 1], 0.001)


def test_delta_actions__large_turns(student, reference, rng):
    """A turn may be most of a half circle, and headings may differ by several whole circles."""
    for turns in ([2.0, -2.6], [11.0, -17.0, 7.0]):
        headings = np.cumsum([0, *turns]) + tenths(rng, -0.2, 0.2, len(turns) + 1)
        assert_deltas(student, reference, rng, headings.round(1), 0.1)


def test_delta_actions__any_frame(student, reference, rng):
    """The frame may point anywhere, poses may be integers, and a pause is a move of 0."""
    for unit, angle in [(1.0, 0.0), (0.001, -2.0), (2.5, 4.0), (2, 1)]:
        places = rng.permutation(90)[:6].reshape(3, 2) - 40
        poses = np.c_[places, rng.permutation([-3, 1, 2]), rng.permutation([0, 1, 80])]
        assert_same(student, reference, "delta_actions", poses[[0, 1, 1, 2]], unit, angle)


def moves(rng, count, size):
    return np.c_[tenths(rng, 0.5, 3, count, size - 1), (rng.permutation(count) + 1) / 10]


def test_lower_rate__whole_groups(student, reference, rng):
    """Moves add up, and the gripper keeps each group's last opening."""
    for count, size, factor in [(4, 2, 2), (9, 4, 3), (3, 3, 1)]:
        assert_same(student, reference, "lower_rate", moves(rng, count, size), factor)


def test_lower_rate__a_short_last_group(student, reference, rng):
    """The actions left over at the end make one more."""
    for count, factor in [(5, 3), (7, 2), (2, 5), (9, np.int64(4))]:
        assert_same(student, reference, "lower_rate", moves(rng, count, 3), factor)


def test_lower_rate__any_size_of_action(student, reference, rng):
    """Only the last column is the gripper, whatever D is, and moves may go either way."""
    for count, size, factor in [(6, 7, 3), (4, 1, 2), (1, 5, 4)]:
        actions = moves(rng, count, size)
        actions[:, :-1] *= rng.choice([-1, 1], (count, size - 1))
        assert_same(student, reference, "lower_rate", actions, factor)


def test_lower_rate__a_gripper_that_closes(student, reference, rng):
    """An opening of 0 is kept like any other, and so is a group that goes nowhere."""
    first, second = rng.integers(1, 9, (2, 2))
    actions = np.c_[[first, -first, second, first, second, second], [1, 0, 0, 1, 1, 0]]
    for factor in (2, 6):
        assert_same(student, reference, "lower_rate", actions, factor)


def episode(rng, count, terminated):
    arrays = tenths(rng, 1, 9, count + 1, 3), tenths(rng, 1, 9, count, 2), tenths(rng, 1, 9, count)
    return *arrays, terminated


def test_rlds_steps__terminated(student, reference, rng):
    """The last step is terminal, and the action that led there has discount 0."""
    for count in (2, 1, 5):
        assert_same(student, reference, "rlds_steps", *episode(rng, count, True))


def test_rlds_steps__cut_off(student, reference, rng):
    """The last step is not terminal, and every real action has discount 1."""
    for count in (2, 1, 5):
        assert_same(student, reference, "rlds_steps", *episode(rng, count, False))


def test_rlds_steps__other_sizes_and_types(student, reference, rng):
    """O and D may be 1, any array may hold integers, and terminated may be NumPy's bool."""
    for terminated in (np.True_, np.False_):
        actions, rewards = rng.integers(1, 9, (3, 1)), tenths(rng, -9, -1, 3) + 0.05
        if terminated:
            actions, rewards = actions / -4, rng.permutation([0, -3, 2])
        given = tenths(rng, -9, 9, 4, 1), actions, rewards, terminated
        assert_same(student, reference, "rlds_steps", *given)
    _, actions, rewards, _ = episode(rng, 2, True)
    given = rng.integers(1, 9, (3, 2)), actions + 0.05, rewards + 0.05, True
    assert_same(student, reference, "rlds_steps", *given)


def test_rlds_steps__boolean_flags(student, reference, rng):
    """The three flags are booleans."""
    given = episode(rng, 4, True)
    assert_close(steps := student.rlds_steps(*given), reference.rlds_steps(*given))
    for flag in ("is_first", "is_last", "is_terminal"):
        assert np.asarray(steps[flag]).dtype == bool, f"{flag} should hold booleans."


def joined(reference, rng, *plans):
    parts = [reference.rlds_steps(*episode(rng, *plan)) for plan in plans]
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def test_transitions__several_episodes(student, reference, rng):
    """No transition crosses episodes, and only reaching a terminal step counts as terminated."""
    for plans in ([(2, True), (1, False)], [(3, False), (1, True), (2, True)]):
        assert_same(student, reference, "transitions", joined(reference, rng, *plans))
    for key in ("observation", "action"):
        steps = joined(reference, rng, (1, False), (2, True))
        assert_same(student, reference, "transitions", steps | {key: steps[key].astype(int)})


def test_transitions__is_last_never_set(student, reference, rng):
    """is_first alone divides the episodes, and an episode of one step gives no transition."""
    steps = joined(reference, rng, (2, False), (3, True))
    steps["is_last"] = np.zeros(7, bool)
    steps["is_first"] = np.isin(range(7), [0, 3, 4])
    assert_same(student, reference, "transitions", steps)


def test_transitions__one_episode(student, reference, rng):
    """An episode keeps all its transitions, even one with no action, no reward and no change."""
    assert_same(student, reference, "transitions", joined(reference, rng, (1, True)))
    steps = joined(reference, rng, (4, False))
    steps["observation"][2] = steps["observation"][1]
    steps["action"][1] = steps["reward"][1] = 0
    assert_same(student, reference, "transitions", steps)


def test_transitions__lone_steps_and_plain_discounts(student, reference, rng):
    """Episodes of one step may come first or last, and only is_terminal says what is terminal."""
    for firsts, terminals in [([0, 1, 2, 5], [1, 4]), ([0, 2, 3], [2, 5])]:
        steps = joined(reference, rng, (5, False))
        steps["is_first"], steps["is_terminal"] = (
            np.isin(range(6), t) for t in (firsts, terminals)
        )
        steps["is_last"], steps["discount"] = np.roll(steps["is_first"], -1), np.ones(6)
        assert_same(student, reference, "transitions", steps)


def test_mixture_weights__tempered(student, reference, rng):
    """A dataset's share is its weight times a power of its size, divided among its steps."""
    for count in (2, 4):
        given = rng.permutation(6)[:count] + 2, rng.permutation(5)[:count] + 1.5
        assert_same(student, reference, "mixture_weights", *given, float(tenths(rng, 0.3, 0.7)))


def test_mixture_weights__extremes(student, reference, rng):
    """Power 0 ignores size, power 1 follows it, and a weight of 0 leaves a dataset out."""
    for power in (0.0, 0, 1):
        given = rng.permutation(6)[:3] + 2, rng.permutation([0, 2, 5]), power
        assert_same(student, reference, "mixture_weights", *given)


def test_mixture_weights__any_sizes(student, reference, rng):
    """There may be one dataset, one step or equal sizes, and the power may be above 1."""
    size = int(rng.integers(2, 6))
    for sizes, power in [([size], 0.5), ([size, 1, size], 2.0)]:
        weights = rng.permutation(5)[: len(sizes)] + 2
        assert_same(student, reference, "mixture_weights", np.array(sizes), weights, power)


def test_mixture_weights__only_ratios_matter(student, reference, rng):
    """Weights that are all tiny, or all huge, give the same chances."""
    for scale in (1e-12, 1e6):
        given = rng.permutation(5)[:3] + 1, (rng.permutation(5)[:3] + 1) * scale, 0.5
        assert_same(student, reference, "mixture_weights", *given)


def test_outlier__another_spike(student, reference, rng):
    """With another spike, your three normalisations use the same bins as the reference's."""
    settings = {"spike": float(tenths(rng, 5, 40)), "seed": int(rng.integers(100))}
    got, want = (each.experiment("outlier", **settings)["methods"] for each in (student, reference))
    for method in want:
        assert_close(got[method]["bins"], want[method]["bins"], f"{method}'s bins", atol=1)
        for key in ("scaled", "spike_returns_as"):
            assert_close(got[method][key], want[method][key], f"{method}'s {key!r}", atol=1e-4)
