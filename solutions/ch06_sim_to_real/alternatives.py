"""Right answers written another way. `pd_rollout__one_by_one` stands in for `pd_rollout`."""

from collections.abc import Callable

import numpy as np

from .ch06_sim_to_real import pd_rollout

Array = np.ndarray
Rng = np.random.Generator


def gaussian_log_prob__variance(actions: Array, mean: Array, log_std: Array) -> Array:
    variance = np.exp(2 * log_std)
    return -0.5 * (np.square(actions - mean) @ (1 / variance) + np.log(2 * np.pi * variance).sum())


def gaussian_sample__library(mean: Array, log_std: Array, rng: Rng) -> Array:
    return rng.normal(mean, np.exp(log_std))


def gaussian_sample__box_muller(mean: Array, log_std: Array, rng: Rng) -> Array:
    u, w = rng.random((2, *mean.shape))
    return mean + np.sqrt(-2 * np.log1p(-u)) * np.cos(2 * np.pi * w) * np.exp(log_std)


def gaussian_sample__lists(mean: Array, log_std: Array, rng: Rng) -> list:
    return (mean - np.exp(log_std) * rng.standard_normal(mean.shape, np.float32)).tolist()


def gaussian_score__precision(actions: Array, mean: Array, log_std: Array) -> list[Array]:
    pull = (actions - mean) * np.exp(-2 * log_std)
    return [pull, pull * (actions - mean) - 1]


def pd_rollout__one_by_one(
    kp: Array, kd: Array, mass: Array, delay: int, dt: float, steps: int
) -> Array:
    kp, kd, mass = np.broadcast_arrays(kp, kd, mass)
    x, v = np.zeros((2, *kp.shape, steps + 1))
    for i in np.ndindex(kp.shape):
        for t in range(steps):
            force = kp[i] * (1 - x[i][t - delay]) - kd[i] * v[i][t - delay] if t >= delay else 0
            v[i][t + 1] = v[i][t] + dt * force / mass[i]
            x[i][t + 1] = x[i][t] + dt * v[i][t + 1]
    return x[..., 1:]


def draw_dynamics__powers(low: Array, high: Array, count: int, rng: Rng) -> Array:
    return low * (high / low) ** rng.random((count, len(low)))


def draw_dynamics__column_by_column(low: Array, high: Array, count: int, rng: Rng) -> Array:
    bounds = np.log10([low, high]).T
    return np.column_stack([10 ** rng.uniform(a, b, count) for a, b in bounds])


def draw_dynamics__lists(low: Array, high: Array, count: int, rng: Rng) -> list[list[float]]:
    shares = rng.random((len(low), count)).T
    return (low ** (1 - shares) * high**shares).tolist()


def tune_gains__pair_by_pair(
    gains: Array, masses: Array, delay: int, dt: float, steps: int
) -> tuple[Array, list[float]]:
    costs = []
    for kp, kd in gains:
        paths = pd_rollout(kp, kd, masses, delay, dt, steps)
        costs.append(np.mean([abs(x - 1).sum() * dt + 100 * any(x > 1.08) for x in paths]))
    return gains[costs.index(min(costs))], costs


def policy_search__nudged_copies(
    score: Callable[[Array], float], theta: Array, nudge: float, alpha: float, steps: int
) -> Array:
    rows = np.tile(theta.astype(float), (steps + 1, 1))
    for step, i in np.ndindex(steps, len(theta)):
        up, down = rows[step].copy(), rows[step].copy()
        up[i] += nudge
        down[i] -= nudge
        rows[step + 1, i] = rows[step, i] + alpha * (score(up) - score(down)) / nudge / 2
    return rows


def prior_values__outwards(
    distances: Array, gamma: float, step_cost: float, goal_reward: float
) -> Array:
    table = [0, goal_reward]
    while len(table) <= max(distances):
        table.append(gamma * table[-1] - step_cost)
    return np.take(table, distances)


def circling_bonus__closed_form(
    distance: int, gamma: float, step_cost: float, goal_reward: float
) -> float:
    return (1 - gamma**2) * gamma ** (distance - 2) * (goal_reward + step_cost / (1 - gamma))


def shape_rewards__loops(r: Array, potential: Array, terminal: Array, gamma: float) -> Array:
    shaped, height = r.astype(float), potential * ~terminal
    for here, there in np.ndindex(len(r), len(r)):
        shaped[here, :, there] += gamma * height[there] - height[here]
    return shaped
