# Written by a model from the handout and stub alone, before it ran any test.
from collections.abc import Callable

import gymnasium
import numpy as np

Policy = Callable[[np.ndarray], np.ndarray]
Fit = Callable[[np.ndarray, np.ndarray], Policy]


def pure_pursuit(pose: np.ndarray, target: np.ndarray) -> float:
    z = complex(*target - pose[:2]) * np.exp(-1j * pose[2])
    return 2 * z.imag / abs(z) ** 2


def track_features(
    pose: np.ndarray, points: np.ndarray, headings: np.ndarray, curvatures: np.ndarray, ahead: int
) -> np.ndarray:
    i = np.linalg.norm(points - pose[:2], axis=1).argmin()
    dx, dy = pose[:2] - points[i]
    h = headings[i]
    return np.array(
        [
            dy * np.cos(h) - dx * np.sin(h),
            np.angle(np.exp(1j * (pose[2] - h))),
            curvatures[(i + ahead) % len(points)],
        ]
    )


def knn_action(
    query: np.ndarray, states: np.ndarray, actions: np.ndarray, scale: np.ndarray, k: int = 4
) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return actions[cdist([query / scale], states / scale)[0].argsort()[:k]].mean(0)


def behaviour_cloning(
    env: gymnasium.Env, expert: Policy, fit: Fit, episodes: int
) -> tuple[Policy, np.ndarray, np.ndarray]:
    S, A = ([], [])
    for _ in range(episodes):
        s, _ = env.reset()
        done = False
        while not done:
            S.append(s)
            A.append(expert(s))
            s, _, term, trunc, _ = env.step(A[-1])
            done = term or trunc
    S, A = (np.array(S), np.array(A))
    return (fit(S, A), S, A)


def dagger(
    env: gymnasium.Env,
    expert: Policy,
    fit: Fit,
    states: np.ndarray,
    actions: np.ndarray,
    betas: list[float],
    rng: np.random.Generator,
) -> tuple[Policy, np.ndarray, np.ndarray]:
    policy = fit(states, actions)
    for beta in betas:
        s, _ = env.reset()
        seen, done = ([], False)
        while not done:
            seen.append(s)
            driver = expert if rng.binomial(1, beta) else policy
            s, _, term, trunc, _ = env.step(driver(s))
            done = term or trunc
        states = np.vstack([seen, states])
        actions = np.vstack([[expert(x) for x in seen], actions])
        policy = fit(states, actions)
    return (policy, states, actions)


def expected_mistakes(epsilon: float, recovery: float, horizon: int) -> float:
    on, total = (1, 0)
    for _ in range(horizon):
        m = on * epsilon + 1 - on
        total += m
        on = 1 - m + m * recovery
    return total
