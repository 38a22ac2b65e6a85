"""The reference against robokit's grid and SciPy, the lessons, and driving in a browser."""

import re
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from playwright.sync_api import expect
from robocourse.staff.authoring.answers import answers_in, with_answers
from robokit import grid
from scipy import stats
from support import chapter, outcome, public, solution
from support.jupyter import PATIENCE


def test_grid_step_agrees_with_the_course_grid():
    world = grid.ROBOT_MAP
    for cell in (each for each in world.cells if world[each] in ".S"):
        for action in range(4):
            [(_, to, reward)] = world.outcomes(cell, action)
            got = solution("1").grid_step(list(world.rows), cell, action)
            assert got == (to, reward, world[to] in "GX")


def test_the_loop_runs_gymnasiums_own_environments():
    env = gymnasium.make("CliffWalking-v1")
    plan = iter([grid.UP, *[grid.RIGHT] * 11, grid.DOWN])
    states, _, rewards, terminated = solution("1").run_episode(env, lambda _: next(plan), 0)
    assert (states, sum(rewards), terminated) == ([36, *range(24, 36), 47], -13, True)


def test_the_standard_error_is_scipys():
    totals = np.random.default_rng(0).normal(size=9)
    got = solution("1").evaluate([[each - 1, 1] for each in totals])
    assert got == pytest.approx((totals.mean(), stats.sem(totals, ddof=0)))


def test_the_same_keys_fail_on_a_slippery_floor():
    def total(**settings):
        return outcome("1", "drive", moves="RRRRRRRUUUU", **settings)["rewards"].sum()

    assert total() == 10 - (11 - 1)
    assert 0 < sum(total(slip=0.2, seed=seed) == 0 for seed in range(100)) < 30


def test_the_view_hides_all_but_the_neighbours():
    rows = outcome("1", "drive", moves="RRUU", view=True)["rows"]
    assert rows == ["????????", "?#.#????", "?#..????", "?#.X????", "????????"]


def test_the_follower_solves_every_dry_maze():
    for number in range(41):
        world = public("1", "mazes").maze_number(number)
        views = [solution("1").robot_view(world.rows, cell) for cell in world.cells]
        env = gymnasium.make("robokit.gridenv:robokit/Grid-v0", grid=world, max_episode_steps=100)
        policy = public("1").follower(solution("1"), views)
        assert solution("1").run_episode(env, policy, 0)[2][-1] == 10


def test_the_follower_beats_chance_and_errors_shrink_as_the_root():
    scores = outcome("1", "trials", episodes=400)["scores"]
    assert scores["wall follower"][-1, 0] > scores["random"][-1, 0] + 30
    assert scores["random"][4, 1] / scores["random"][-1, 1] == pytest.approx(2, rel=0.2)


def test_the_lab_stops_a_loop_that_would_never_end():
    def restless(env, policy, seed):
        while True:
            env.step(policy(env.reset(seed=seed)[0]))

    code = SimpleNamespace(run_episode=restless, robot_view=lambda *_: [], follow_wall=lambda *_: 0)
    with pytest.raises(RuntimeError, match="reset was called again"):
        public("1").trials(code)


def test_the_arrow_keys_drive_the_robot(open_lab):
    one = chapter("1")
    reference = one.reference.read_text("utf-8")
    only_move = with_answers(one.stub.read_text("utf-8"), answers_in(reference, one, "")[:1])
    lab = open_lab("1", only_move)
    lab.expect_alt("first_drive", re.compile("row 2, column 3"))
    lab.picture("first_drive").click()
    for key, place in [("Up", "1, column 3"), ("Left", "1, column 2"), ("Down", "2, column 2")]:
        lab.page.keyboard.press(f"Arrow{key}")
        lab.expect_alt("first_drive", re.compile(f"row {place}"))
    expect(lab.panel("drive")).to_contain_text("Waiting for grid_step", timeout=PATIENCE)

    lab.file.write_text(reference, "utf-8")
    lab.expect_alt("drive", re.compile("Step 0"))
    lab.picture("drive").click()
    for key in ["ArrowRight"] * 7 + ["ArrowUp"] * 4:
        lab.page.keyboard.press(key)
    lab.expect_alt("drive", re.compile("Step 11, total reward 0: the episode is over"))
    lab.panel("drive").get_by_role("button", name="New episode").click()
    lab.expect_alt("drive", re.compile("Step 0"))
