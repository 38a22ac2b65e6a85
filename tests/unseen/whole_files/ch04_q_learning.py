# Written by a model from the handout and stub alone, before it ran any test.
from collections.abc import Callable

import gymnasium
import numpy as np


def step_size(t: int, c: float) -> float:
    return c / (c - 1 + t)


def running_mean(samples: np.ndarray, c: float = 1.0) -> np.ndarray:
    mu = 0
    return np.array([(mu := (mu + step_size(t, c) * (x - mu))) for t, x in enumerate(samples, 1)])


def td_update(
    v: np.ndarray, s: int, r: float, s_next: int, terminated: bool, alpha: float, gamma: float
) -> float:
    return (1 - alpha) * v[s] + alpha * (r + (0 if terminated else gamma * v[s_next]))


def sarsa_update(
    q: np.ndarray,
    s: int,
    a: int,
    r: float,
    s_next: int,
    a_next: int,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> float:
    return q[s, a] + alpha * (r + gamma * q[s_next, a_next] * (not terminated) - q[s, a])


def q_update(
    q: np.ndarray,
    s: int,
    a: int,
    r: float,
    s_next: int,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> float:
    return sarsa_update(q, s, a, r, s_next, q[s_next].argmax(), terminated, alpha, gamma)


def epsilon_greedy(q_values: np.ndarray, epsilon: float, rng: np.random.Generator) -> int:
    best = q_values == q_values.max()
    return rng.choice(len(best), p=epsilon / len(best) + (1 - epsilon) * best / best.sum())


def optimistic_values(u: np.ndarray, n: np.ndarray, r_plus: float, n_e: int) -> np.ndarray:
    return np.where(n < n_e, r_plus, u)


def learn_episode(
    env: gymnasium.Env,
    q: np.ndarray,
    choose: Callable[[np.ndarray, int], int],
    method: str,
    alpha: float,
    gamma: float,
) -> tuple[np.ndarray, float]:
    q = q.copy()
    s, _ = env.reset()
    a = choose(q, s)
    total, done = (0, False)
    while not done:
        s2, r, term, trunc, _ = env.step(a)
        total += r
        done = term or trunc
        if method == "sarsa":
            a2 = 0 if term else choose(q, s2)
            q[s, a] = sarsa_update(q, s, a, r, s2, a2, term, alpha, gamma)
        else:
            q[s, a] = q_update(q, s, a, r, s2, term, alpha, gamma)
            a2 = None if done else choose(q, s2)
        s, a = (s2, a2)
    return (q, total)


def estimate_model(counts: np.ndarray, reward_sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = counts.sum(2)
    p = counts / np.maximum(n, 1)[..., None]
    for s, a in np.argwhere(n == 0):
        p[s, a, s] = 1
    with np.errstate(all="ignore"):
        return (p, np.nan_to_num(reward_sums / counts))


def linear_q_update(
    w: np.ndarray,
    features: np.ndarray,
    r: float,
    next_features: np.ndarray,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> np.ndarray:
    target = r if terminated else r + gamma * max(f @ w for f in next_features)
    return w + alpha * (target - w @ features) * features
