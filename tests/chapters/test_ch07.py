"""The reference against scikit-learn and closed forms, and cloning against DAgger."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from robocourse.judge.diagnosis.catalogue import read_catalogue
from robokit.track import Track, TrackEnv
from sklearn.neighbors import KNeighborsRegressor
from support import chapter, outcome, solution


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")  # an action is a real curvature
def test_the_track_passes_gymnasiums_checks():
    check_env(gymnasium.make("robokit.track:robokit/Track-v0", noise=0.2).unwrapped)


def test_driving_straight_leaves_the_track_and_nan_is_refused():
    env = gymnasium.make("robokit.track:robokit/Track-v0").unwrapped
    env.reset(seed=0)
    assert any(env.step(np.zeros(1))[2] for _ in range(15))
    env.reset()
    with pytest.raises(ValueError, match="finite"):
        env.step(np.array([np.nan]))


def test_a_loop_cannot_drive_on_past_the_time_limit():
    env = TrackEnv(laps=0.02)
    env.reset(seed=0)
    assert [env.step(np.zeros(1))[2:4] for _ in range(2)] == [(False, False), (False, True)]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(np.zeros(1))


def test_on_a_circle_the_expert_and_the_features_give_its_geometry():
    ring = Track.through(5 * np.exp(1j * np.linspace(0, 2 * np.pi, 40001)))
    pose = np.array([5, 0, np.pi / 2])
    for target in ring.points[[10, 100, 250]]:
        assert solution("7").pure_pursuit(pose, target) == pytest.approx(1 / 5)
    line = ring.points, ring.headings, ring.curvatures
    got = solution("7").track_features(pose + [-0.3, 0, 0.1], *line, 7)
    np.testing.assert_allclose(got, [0.3, 0.1, 1 / 5], atol=1e-5)


def test_nearest_neighbours_match_scikit_learn():
    rng, scale = np.random.default_rng(0), np.array([0.2, 1, 5])
    states, actions, queries = (rng.normal(size=shape) for shape in [(80, 3), (80, 2), (20, 3)])
    want = KNeighborsRegressor(4).fit(states / scale, actions).predict(queries / scale)
    got = [solution("7").knn_action(query, states, actions, scale) for query in queries]
    np.testing.assert_allclose(got, want)


def test_mistakes_match_the_closed_forms():
    assert solution("7").expected_mistakes(0.01, 0.0, 100) == pytest.approx(37.2372, abs=1e-4)
    assert solution("7").expected_mistakes(0.01, 1.0, 100) == pytest.approx(1)


def test_twice_the_horizon_costs_four_times_or_twice_as_much():
    short, long = (outcome("7", "horizon", epsilon=0.001, steps=steps) for steps in (50, 100))
    assert long["never"][-1] / short["never"][-1] == pytest.approx(4, rel=0.05)
    assert long["sometimes"][-1] / short["sometimes"][-1] == pytest.approx(2, rel=0.05)


def test_the_catalogue_names_the_classic_dagger_mistakes():
    named = {d.name for d in read_catalogue(chapter("7").folder) if d.exercise == "dagger"}
    assert named >= {"stores_the_learners_action", "replaces_the_data", "expert_always_drives"}
    assert named >= {"beta_reversed", "no_refit"}


def test_the_clone_can_drive_when_there_is_no_noise():
    assert outcome("7", "track", noise=0.0, drives=1)["failure_rates"] == [0]


@pytest.mark.parametrize(
    ("seeds", "drives"), [(20, 1), pytest.param(20, 10, marks=pytest.mark.full)]
)
def test_dagger_stays_on_the_track_where_cloning_leaves_it(seeds, drives):
    rates, labels = {}, {}
    for expert in ("labels every state", "steps in when needed"):
        settings = {"rounds": 5, "drives": drives, "expert": expert}
        runs = [outcome("7", "track", seed=seed, **settings) for seed in range(seeds)]
        rates[expert] = np.mean([run["failure_rates"] for run in runs], axis=0)
        labels[expert] = np.mean([run["labels"][-1] - run["labels"][0] for run in runs])
        print(f"{expert}: off the track {rates[expert]} by round, {labels[expert]} new labels")
        assert rates[expert][0] >= 0.8
    assert rates["labels every state"][3:].max() <= 0.15
    assert rates["steps in when needed"][-1] <= 0.4
    assert labels["steps in when needed"] < labels["labels every state"] / 3
