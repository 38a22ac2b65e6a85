# Written by a model from the handout and stub alone, before it ran any test.
from collections.abc import Callable

import numpy as np


def gaussian_log_prob(actions: np.ndarray, mean: np.ndarray, log_std: np.ndarray) -> np.ndarray:
    from scipy.stats import norm

    return norm.logpdf(actions, mean, np.exp(log_std)).sum(-1)


def gaussian_sample(mean: np.ndarray, log_std: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.normal(mean, np.exp(log_std))


def gaussian_score(
    actions: np.ndarray, mean: np.ndarray, log_std: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    z = (actions - mean) * np.exp(-log_std)
    return (z * np.exp(-log_std), z * z - 1)


def pd_rollout(
    kp: np.ndarray, kd: np.ndarray, mass: np.ndarray, delay: int, dt: float, steps: int
) -> np.ndarray:
    x = v = np.zeros(np.broadcast(kp, kd, mass).shape)
    queue, xs = ([0] * delay, [])
    for _ in range(steps):
        queue.append(kp * (1 - x) - kd * v)
        v = v + queue.pop(0) / mass * dt
        x = x + v * dt
        xs.append(x)
    return np.stack(xs, -1)


def draw_dynamics(
    low: np.ndarray, high: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    return low * (high / low) ** rng.random((count, len(low)))


def tune_gains(
    gains: np.ndarray, masses: np.ndarray, delay: int, dt: float, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    costs = []
    for kp, kd in gains:
        x = pd_rollout(kp, kd, masses, delay, dt, steps)
        costs.append(np.mean(dt * abs(1 - x).sum(-1) + 100 * (x.max(-1) > 1.08)))
    return (gains[np.argmin(costs)], np.array(costs))


def policy_search(
    score: Callable[[np.ndarray], float], theta: np.ndarray, nudge: float, alpha: float, steps: int
) -> np.ndarray:
    path = [theta.astype(float)]
    for _ in range(steps):
        th = path[-1]
        g = [(score(th + e) - score(th - e)) / (2 * nudge) for e in nudge * np.eye(len(th))]
        path.append(th + alpha * np.array(g))
    return np.array(path)


def prior_values(
    distances: np.ndarray, gamma: float, step_cost: float, goal_reward: float
) -> np.ndarray:
    return np.array(
        [
            0
            if d == 0
            else goal_reward * gamma ** (d - 1) - sum(step_cost * gamma**i for i in range(d - 1))
            for d in distances
        ]
    )


def circling_bonus(distance: int, gamma: float, step_cost: float, goal_reward: float) -> float:
    finish = prior_values([distance], gamma, step_cost, goal_reward)[0]
    return (finish + step_cost / (1 - gamma)) * (1 - gamma**2) / gamma


def shape_rewards(
    r: np.ndarray, potential: np.ndarray, terminal: np.ndarray, gamma: float
) -> np.ndarray:
    phi = potential * ~terminal
    return r + gamma * phi - phi[:, None, None]
