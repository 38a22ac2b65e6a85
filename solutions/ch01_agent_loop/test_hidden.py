"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_frequencies, assert_integers
from robocourse.judge.testing import assert_draws_from_rng, assert_same, assert_same_probe
from robokit.probes import samples

SIDES = [(0, 1), (1, 2), (2, 1), (1, 0)]  # of a view, by action


def text(tiles):
    return ["".join(row) for row in tiles]


def beside(rng, tile, action):
    """A map with `tile` one move from the cell, among tiles of other kinds."""
    tiles = rng.choice([each for each in ".#X" if each != tile], (4, 6))
    row, column = int(rng.integers(1, 3)), int(rng.integers(3, 5))
    tiles[row, column] = "."
    tiles[row + SIDES[action][0] - 1, column + SIDES[action][1] - 1] = tile
    return text(tiles), (row, column), action


def view(rng, heading, right_ahead_left_back):
    tiles = rng.choice(list(".#X"), (3, 3))
    tiles[1, 1] = "."
    for turn, tile in zip((1, 0, 3, 2), right_ahead_left_back, strict=True):
        tiles[SIDES[(heading + turn) % 4]] = tile
    return text(tiles), heading


def assert_view(student, reference, *given):
    assert_close(student.robot_view(*given), reference.robot_view(*given), "the view")


def test_move__up_and_down(student, reference, rng):
    """Up and down change the row by one, wherever the robot is."""
    for action in (0, 2, 0, 2):
        given = (int(rng.integers(2, 9)), int(rng.integers(10, 30))), action
        assert_close(student.move(*given), reference.move(*given))


def test_move__right_and_left(student, reference, rng):
    """Right and left change the column by one, also below 0."""
    for action, column in [(1, int(rng.integers(10, 30))), (3, 0), (3, int(rng.integers(9)))]:
        given = (int(rng.integers(2, 9)), column), action
        assert_close(student.move(*given), reference.move(*given))


def test_move__beyond_the_map(student, reference, rng):
    """A row or a column may be negative, before the move or after it, and both are integers."""
    far = int(rng.integers(2, 9))
    for given in [((0, far), 0), ((-1, -far), 1), ((-far, 0), 2), ((0, -far), np.int64(3))]:
        cell = student.move(*given)
        assert_close(cell, reference.move(*given))
        assert_integers(cell, "the cell")


def test_grid_step__floor_and_walls(student, reference, rng):
    """A step onto floor or the start costs 1, and so does a bump, which does not move the robot."""
    for tile in ".S#":
        for action in range(4):
            given = beside(rng, tile, action)
            assert_close(student.grid_step(*given), reference.grid_step(*given))


def test_grid_step__edges(student, reference, rng):
    """All four edges are walls, on wide maps, on tall ones and on a single row."""
    for height, width in [(2, int(rng.integers(3, 7))), (int(rng.integers(3, 7)), 2), (1, 2)]:
        for cell in [(0, 0), (height - 1, width - 1)]:
            for action in range(4):
                given = ["." * width] * height, cell, action
                assert_close(student.grid_step(*given), reference.grid_step(*given))


def test_grid_step__goal_and_pit(student, reference, rng):
    """The goal and a pit each pay their own reward alone, and end the episode."""
    for tile in "GXGX":
        given = beside(rng, tile, rng.integers(4))
        assert_close(student.grid_step(*given), reference.grid_step(*given))


def test_grid_step__from_the_start_to_the_border(student, reference, rng):
    """The start is floor, and a tile on the map's border counts like any other."""
    for action, tile in enumerate(rng.permutation(list(".#GX")).tolist()):
        tiles = np.full((3, 3), "." if tile == "#" else "#")
        tiles[1, 1], tiles[SIDES[action]] = "S", tile
        step = student.grid_step(text(tiles), (1, 1), action)
        assert_close(step, reference.grid_step(text(tiles), (1, 1), action))
        assert_integers(step[0], "the next cell")


def assert_slips(student, rng, action, slip, count):
    draws = student.probe(samples, "slip_action", count, action=action, slip=slip, rng=rng)
    assert_frequencies(draws, np.roll([1 - slip, slip / 2, 0, slip / 2], action), "action")
    assert_integers(draws, "the action")


def test_slip_action__shares(student, rng):
    """The action is kept with probability 1 - slip, and each side gets half of the rest."""
    for action, low in [(3, 0.25), (0, 0.7)]:
        assert_slips(student, rng, action, round(rng.uniform(low, low + 0.1), 2), 3000)


def test_slip_action__never_and_always(student, rng):
    """At slip 0 the action is always kept, and at slip 1 it never is."""
    for action, number in zip(rng.permutation(4), (float, int, float, int), strict=True):
        assert_slips(student, rng, action, number(0), 20)
        assert_slips(student, rng, action, number(1), 200)


def test_slip_action__draws_from_rng(student, rng):
    """At slip 0.5 half of the actions turn. rng decides which of them do, and to which side."""
    action = int(rng.integers(1, 3))
    assert_slips(student, rng, action, 0.5, 400)
    given = {"action": action, "slip": 0.5, "rng": rng}
    assert_draws_from_rng(student, samples, name="slip_action", count=100, **given)


def test_robot_view__in_the_open(student, reference, rng):
    """The view shows the nine tiles centred on the robot, the same way up as the map."""
    for tile in "GX#S":
        assert_view(student, reference, *beside(rng, tile, 0)[:2])


def test_robot_view__at_the_edges(student, reference, rng):
    """Tiles beyond any edge are walls, also on a map of a single row."""
    for height, cell in [(3, (0, 0)), (3, (0, 3)), (3, (2, 0)), (3, (2, 3)), (1, (0, 1))]:
        tiles = rng.choice(list("..X"), (height, 4))
        tiles[cell] = "S"
        assert_view(student, reference, text(tiles), cell)


def test_robot_view__long_and_narrow_maps(student, reference, rng):
    """A map may be much wider than it is tall, or a single column, or a single tile."""
    for shape, cell in [((1, 1), (0, 0)), ((5, 1), (3, 0)), ((2, 7), (0, 5)), ((6, 2), (5, 1))]:
        tiles = rng.choice(list("..X"), shape)
        tiles[cell] = "."
        assert_view(student, reference, text(tiles), cell)


def test_robot_view__the_tile_underneath(student, reference, rng):
    """The middle of the view is the tile under the robot, whichever kind that is."""
    for tile in "SGX":
        tiles = rng.choice(list(".#"), (3, 5))
        tiles[1, 2] = tile
        assert_view(student, reference, text(tiles), (1, 2))


def test_follow_wall__order_of_turns(student, reference, rng):
    """From any heading, the order is right, straight on, left, back."""
    for sides in ("....", "#...", "##..", "###."):
        for heading in rng.permutation(4).tolist():
            given = view(rng, heading, sides)
            assert_close(student.follow_wall(*given), reference.follow_wall(*given))


def test_follow_wall__pits(student, reference, rng):
    """A pit is avoided like a wall."""
    for sides in ("X.##", "#X.#", "XXX."):
        for heading in rng.permutation(4).tolist():
            given = view(rng, heading, sides)
            assert_close(student.follow_wall(*given), reference.follow_wall(*given))


def test_follow_wall__goal(student, reference, rng):
    """A goal one move away is taken, whichever side it is on."""
    for sides in ("G...", ".G##", "#.G#", "##.G"):
        for heading in rng.permutation(4).tolist():
            given = view(rng, heading, sides)
            assert_close(student.follow_wall(*given), reference.follow_wall(*given))


def test_follow_wall__start_and_corners(student, reference, rng):
    """The start is floor, and a goal in a corner of the view is two moves away."""
    for sides in ("S#.#", "#S..", "#XS.", "..#."):
        for heading in rng.permutation(4)[:2]:
            tiles = np.array([list(row) for row in view(rng, heading, sides)[0]])
            if "S" not in sides:
                tiles[1, 1] = "S"
                tiles[::2, ::2] = "G"
            action = student.follow_wall(text(tiles), heading)
            assert_close(action, reference.follow_wall(text(tiles), heading))
            assert_integers(action, "the action")


def test_run_episode__to_the_end(student, reference, rng, probes):
    """The log runs from the first state to the last, also if the end comes at the time limit."""
    for tile, spare in [("G", 20), ("X", 0)]:
        length = int(rng.integers(2, 6))
        given = ["S" + "." * length + tile], [[1]] * 8, length + 1 + spare, 0, int(rng.integers(99))
        assert_close(student.probe(probes.episode, *given), reference.probe(probes.episode, *given))


def test_run_episode__slippery_and_out_of_time(student, reference, rng, probes):
    """A seed fixes a slippery episode, and a time limit ends it without terminating it."""
    plan = [rng.permutation(4)[:2].tolist() for _ in range(6)]
    given = ["...", ".S."], plan, int(rng.integers(6, 12)), 0.5, int(rng.integers(999))
    assert_close(student.probe(probes.episode, *given), reference.probe(probes.episode, *given))


def test_run_episode__seed_zero_and_single_steps(student, reference, rng, probes):
    """Zero is a seed like any other, and an episode may be one step long."""
    plan = [rng.permutation(4)[:2].tolist() for _ in range(6)]
    for given in [(["GS"], [[0], [3]], 5, 0, 0), (["...", "..S"], plan, 1, 0.5, 0)]:
        log = student.probe(probes.episode, *given)
        assert_close(log, reference.probe(probes.episode, *given))
        assert_integers(log[0], "the list of states")
        assert_integers(log[1], "the list of actions")


def test_run_episode__one_call_for_each_step(student, reference, rng, probes):
    """The policy is asked once before each step, however long the episode is."""
    for rows, limit in [(["S" + "." * int(rng.integers(1, 4)) + "G"], 9), (["S...."], 3)]:
        assert_same_probe(student, reference, probes.questions, rows, limit)
    limit = int(rng.integers(1010, 1050))
    assert_close(student.probe(probes.length, limit), limit, "the number of actions")


def test_evaluate__uneven_episodes(student, reference, rng):
    """The mean and standard error are those of the episodes' totals."""
    for count in (3, 7):
        episodes = [[-1.0] * int(rng.integers(1, 6)) + [10.0 * (-1) ** i] for i in range(count)]
        assert_close(student.evaluate(episodes), reference.evaluate(episodes))


def test_evaluate__any_rewards(student, reference, rng):
    """Rewards may be fractions, there may be one episode, and totals may differ little or not."""
    for count in (4, 1):
        episodes = rng.uniform(1, 9, (count, 3)).round(1).tolist()
        assert_close(student.evaluate(episodes), reference.evaluate(episodes))
    # The mean square less the squared mean rounds to below 0 on the first, and is inexact on the
    # second. The second's totals and their sum are exact in float32.
    for totals in ([2.7] * 3, (4e6 + rng.permutation(3)).tolist()):
        assert_same(student, reference, "evaluate", [[total] for total in totals])


def test_evaluate__integers_and_small_rewards(student, reference, rng):
    """Nothing is rounded, whether the rewards are integers or tiny. Equal totals all count."""
    prize = int(rng.integers(2, 9))
    assert_same(student, reference, "evaluate", [[prize], [-1, prize + 1], [-10, -1], [0], [-3]])
    tiny = [(rng.integers(1, 4, length) / 1e6).tolist() for length in (1, 9)]
    assert_same(student, reference, "evaluate", tiny, atol=1e-10, rtol=1e-4)


def test_first_drive__a_random_walk(student, reference, rng):
    """Your move takes the robot along the same path as the reference's."""
    moves = "URDL" + "".join(rng.choice(list("URDL"), 20))
    got, want = (each.experiment("first_drive", moves=moves) for each in (student, reference))
    assert_close(got["path"], want["path"], "the path")


def test_drive__a_random_walk(student, reference, rng):
    """On a dry floor, your world gives the same log and view as the reference's."""
    for maze in (0, int(rng.integers(1, 41))):
        settings = {"maze": maze, "moves": "".join(rng.choice(list("UURRDL"), 40)), "view": True}
        got, want = (each.experiment("drive", **settings) for each in (student, reference))
        for part in ("path", "rewards", "rows"):
            assert_close(got[part], want[part], f"the {part}")
