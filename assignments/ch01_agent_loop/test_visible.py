"""Worked examples that you can follow by hand. `pytest -k grid_step` runs one exercise's."""

from robocourse.judge.compare import assert_close, assert_frequencies, assert_integers
from robocourse.judge.testing import assert_draws_from_rng
from robokit.probes import samples

UP, RIGHT, DOWN, LEFT = range(4)
MAP = ["..#G", "S...", ".X.."]  # the handout's


def test_move__up_and_down(student):
    """Up makes the row one smaller, and down makes it one larger."""
    assert_close(student.move((2, 5), UP), (1, 5))
    assert_close(student.move((2, 5), DOWN), (3, 5))


def test_move__right_and_left(student):
    """Right makes the column one larger, and left makes it one smaller."""
    assert_close(student.move((2, 5), RIGHT), (2, 6))
    assert_close(student.move((3, 0), LEFT), (3, -1))


def test_grid_step__floor_and_walls(student):
    """A step costs 1, and a wall leaves the robot where it was."""
    assert_close(student.grid_step(MAP, (1, 0), RIGHT), ((1, 1), -1, False))
    assert_close(student.grid_step(MAP, (1, 2), UP), ((1, 2), -1, False))


def test_grid_step__back_to_the_start(student):
    """The start is floor."""
    assert_close(student.grid_step(MAP, (1, 1), LEFT), ((1, 0), -1, False))


def test_grid_step__edges(student):
    """Each edge of the map is a wall."""
    for cell, action in [((0, 1), UP), ((1, 3), RIGHT), ((2, 2), DOWN), ((1, 0), LEFT)]:
        assert_close(student.grid_step(MAP, cell, action), (cell, -1, False))


def test_grid_step__goal_and_pit(student):
    """The goal pays 10 and a pit costs 10, and both end the episode."""
    assert_close(student.grid_step(MAP, (1, 3), UP), ((0, 3), 10, True))
    assert_close(student.grid_step(MAP, (1, 1), DOWN), ((2, 1), -10, True))


def test_grid_step__a_single_row(student):
    """The first column is inside the map, and a map may have one row."""
    assert_close(student.grid_step(["S.G"], (0, 1), LEFT), ((0, 0), -1, False))


def test_slip_action__dry_floor(student, rng):
    """With no slip, the wheels do as they are told."""
    for action in range(4):
        assert_close(student.slip_action(action, 0.0, rng), action)


def test_slip_action__wet_floor(student, rng):
    """At slip 0.4, going up becomes right 20% of the time, and left 20% of the time."""
    draws = student.probe(samples, "slip_action", 3000, action=UP, slip=0.4, rng=rng)
    assert_frequencies(draws, [0.6, 0.2, 0, 0.2], "action")


def test_slip_action__sheet_ice(student, rng):
    """At slip 1, going left becomes up or down, each half of the time, and rng decides which."""
    given = {"action": LEFT, "slip": 1.0, "rng": rng}
    draws = student.probe(samples, "slip_action", 1000, **given)
    assert_frequencies(draws, [0.5, 0, 0.5, 0], "action")
    assert_integers(draws, "the action")
    assert_draws_from_rng(student, samples, name="slip_action", count=100, **given | {"slip": 0.5})


def test_robot_view__in_the_open(student):
    """The view is the robot's own tile and the eight around it."""
    assert_close(student.robot_view(MAP, (1, 2)), [".#G", "...", "X.."])


def test_robot_view__at_the_edge(student):
    """Whatever lies beyond the map looks like wall."""
    assert_close(student.robot_view(MAP, (0, 0)), ["###", "#..", "#S."])
    assert_close(student.robot_view(MAP, (2, 3)), ["..#", "..#", "###"])


def test_robot_view__a_single_row(student):
    """In a map of one row, there is wall above and below."""
    assert_close(student.robot_view(["S.G"], (0, 1)), ["###", "S.G", "###"])


def test_follow_wall__order_of_turns(student):
    """Heading up, the robot tries right, then up, then left, then down."""
    assert_close(student.follow_wall(["...", "...", "..."], UP), RIGHT)
    assert_close(student.follow_wall(["...", "..#", "..."], UP), UP)
    assert_close(student.follow_wall([".#.", "..#", "..."], UP), LEFT)
    assert_close(student.follow_wall([".#.", "#.#", "..."], UP), DOWN)


def test_follow_wall__pits_and_goal(student):
    """A pit counts as a wall, and a goal one move away beats the rule."""
    assert_close(student.follow_wall([".X.", "...", "..."], LEFT), LEFT)
    assert_close(student.follow_wall(["...", "...", ".G."], LEFT), DOWN)


def test_follow_wall__a_goal_behind(student):
    """Heading right, the robot turns back for a goal on its left."""
    assert_close(student.follow_wall(["...", "G..", "..."], RIGHT), LEFT)


def test_follow_wall__the_start_is_floor(student):
    """Heading right, a right turn leads down, onto the start. The action is an integer."""
    action = student.follow_wall(["...", "...", ".S."], RIGHT)
    assert_close(action, DOWN)
    assert_integers(action, "the action")


def test_run_episode__to_the_goal(student, probes):
    """Two actions give three states and two rewards, and the goal terminates the episode."""
    log = student.probe(probes.episode, ["S.G"], [[RIGHT]] * 3, limit=9)
    assert_close(log, ([0, 1, 2], [RIGHT, RIGHT], [-1, 10], True))


def test_run_episode__out_of_time(student, probes):
    """A time limit ends the episode too, but it is not termination."""
    log = student.probe(probes.episode, ["S.G"], [[UP, RIGHT], [LEFT]], limit=3)
    assert_close(log, ([0, 0, 1, 0], [UP, RIGHT, LEFT], [-1, -1, -1], False))


def test_evaluate__handout_example(student):
    """Totals of 7, 7, -11 and 5 have mean 2 and standard deviation 7.55."""
    episodes = [[-1, -1, -1, 10], [-1, -1, -1, 10], [-1, -10], [-1, -1, -1, -1, -1, 10]]
    assert_close(student.evaluate(episodes), (2, 57**0.5 / 2))


def test_evaluate__no_spread(student):
    """Episodes with equal totals leave no doubt about the mean."""
    assert_close(student.evaluate([[-1.0, 4.0], [3.0]]), (3, 0))
