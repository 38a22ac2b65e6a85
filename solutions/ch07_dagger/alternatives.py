"""Right answers written another way. `dagger__label_afterwards` stands in for `dagger`."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from .ch07_dagger import Fit, Policy

Array = np.ndarray


def pure_pursuit__bearing(pose: Array, target: Array) -> float:
    gap = complex(*(target - pose[:2]))
    return 2 * np.sin(np.angle(gap) - pose[2]) / abs(gap)


def track_features__complex_numbers(
    pose: Array, points: Array, headings: Array, curvatures: Array, ahead: int
) -> list[float]:
    gaps = (pose[:2] - points) @ [1, 1j]
    i = np.argmin(abs(gaps))
    back = np.exp(-1j * headings[i])
    turned = np.angle(np.exp(1j * pose[2]) * back)
    return [(gaps[i] * back).imag, turned, np.roll(curvatures, -ahead)[i]]


def knn_action__squared_distances(
    query: Array, states: Array, actions: Array, scale: Array, k: int = 4
) -> Array:
    squares = ((states / scale - query / scale) ** 2).sum(-1)
    return actions[np.argpartition(squares, k - 1)[:k]].sum(0) / k


def knn_action__tree(
    query: Array, states: Array, actions: Array, scale: Array, k: int = 4
) -> Array:
    _, nearest = KDTree(states / scale).query(query / scale, k=range(1, k + 1))
    return np.average(actions[nearest], axis=0)


def knn_action__last_of_a_tie(
    query: Array, states: Array, actions: Array, scale: Array, k: int = 4
) -> Array:
    distances = np.linalg.norm((query - states) / scale, axis=1).astype(np.float32)
    return actions[np.argsort(-distances, kind="stable")[-k:]].mean(axis=0)


def behaviour_cloning__one_loop(
    env: Any, expert: Policy, fit: Fit, episodes: int
) -> tuple[Policy, Array, Array]:
    seen, now = [], env.reset()[0]
    while episodes:
        seen.append(now)
        now, _, *flags, _ = env.step(expert(now))
        if any(flags):
            episodes, now = episodes - 1, env.reset()[0]
    data = np.stack(seen), np.stack([expert(each) for each in seen])
    return fit(*data), *data


def dagger__label_afterwards(
    env: Any,
    expert: Policy,
    fit: Fit,
    states: Array,
    actions: Array,
    betas: list[float],
    rng: np.random.Generator,
) -> tuple[Policy, Array, Array]:
    for beta in betas:
        drivers, path, flags = [fit(states, actions), expert], [env.reset()[0]], [False]
        while not any(flags):
            after, _, *flags, _ = env.step(drivers[rng.binomial(1, beta)](path[-1]))
            path.append(after)
        states = np.concatenate([path[:-1], states])
        actions = np.concatenate([[expert(each) for each in path[:-1]], actions])
    return fit(states, actions), states, actions


def dagger__shuffled(
    env: Any,
    expert: Policy,
    fit: Fit,
    states: Array,
    actions: Array,
    betas: list[float],
    rng: np.random.Generator,
) -> tuple[Policy, Array, Array]:
    learner = fit(states, actions)
    for beta in betas:
        now, flags = env.reset()[0], [False]
        while not any(flags):
            options = learner(now), expert(now)
            states, actions = np.vstack([states, now]), np.vstack([actions, options[1]])
            now, _, *flags, _ = env.step(options[rng.choice(2, p=[1 - beta, beta])])
        order = rng.permutation(len(states))
        states, actions = states[order], actions[order]
        learner = fit(states, actions)
    return learner, states, actions


def expected_mistakes__geometric_series(epsilon: float, recovery: float, horizon: int) -> float:
    ratio = (1 - epsilon) * (1 - recovery)
    return epsilon * sum((horizon - age) * ratio**age for age in range(horizon))
