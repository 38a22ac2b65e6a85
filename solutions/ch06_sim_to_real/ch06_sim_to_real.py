"""Chapter 6: from simulation to reality.

Replace each `raise NotImplementedError`, then run `robocourse check 6`.

Everything is NumPy, in metres, kilograms and seconds. A shape such as (..., K) has any number of
leading axes, or none. An array may hold integers. No function may change an array that it is given.
"""

from collections.abc import Callable

import numpy as np

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = "reference"


def gaussian_log_prob(actions: np.ndarray, mean: np.ndarray, log_std: np.ndarray) -> np.ndarray:
    """The log-density of whole actions, whose K parts are independent Gaussians.

    It must stay finite and exact for an action 100 standard deviations from the mean.

    actions, mean: (..., K). log_std: (K,), natural logs of the standard deviations. Returns (...).
    """
    ### BEGIN SOLUTION
    z = (actions - mean) / np.exp(log_std)
    return (-(z**2) / 2 - log_std - np.log(2 * np.pi) / 2).sum(axis=-1)
    ### END SOLUTION


def gaussian_sample(mean: np.ndarray, log_std: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One action for each mean, drawn from rng. Every entry has its own noise. Nothing is clipped.

    mean: (..., K). log_std: (K,). Returns (..., K).
    """
    ### BEGIN SOLUTION
    return mean + np.exp(log_std) * rng.standard_normal(mean.shape)
    ### END SOLUTION


def gaussian_score(
    actions: np.ndarray, mean: np.ndarray, log_std: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of each action's log-density: the direction that makes that action likelier.

    actions, mean: (..., K). log_std: (K,).
    Returns (the gradient for mean, the gradient for log_std): both (..., K), one for each action.
    """
    ### BEGIN SOLUTION
    std = np.exp(log_std)
    z = (actions - mean) / std
    return z / std, z**2 - 1
    ### END SOLUTION


def pd_rollout(
    kp: np.ndarray, kd: np.ndarray, mass: np.ndarray, delay: int, dt: float, steps: int
) -> np.ndarray:
    """Drive loads from rest at x = 0 towards the line at x = 1, with no friction and no wall.

    Step t = 0, 1, ... does three things, in this order:
      1. It issues the command kp * (1 - x) - kd * v, in newtons, with no limit.
      2. The command issued at step t - delay changes v by force / mass * dt. With delay = 0 that
         is the one just issued. Until the first command arrives, the force is 0.
      3. The new v changes x by v * dt.

    kp (N/m), kd (N s/m), mass (kg): arrays, perhaps of integers, that broadcast to a shape (...).
    The lab runs thousands of loads, so loop over time only.
    Returns x after each step, leaving out the initial 0: (..., steps).
    """
    ### BEGIN SOLUTION
    x = v = np.zeros(np.broadcast(kp, kd, mass).shape)
    on_the_way, path = [np.zeros_like(x)] * delay, []
    for _ in range(steps):
        on_the_way.append(kp * (1 - x) - kd * v)
        v = v + on_the_way.pop(0) / mass * dt
        x = x + v * dt
        path.append(x)
    return np.stack(path, axis=-1)
    ### END SOLUTION


def draw_dynamics(
    low: np.ndarray, high: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Settings for `count` simulators, such as mass and damping, drawn from rng.

    Every entry is independent and log-uniform: its logarithm is uniform between log(low) and
    log(high), so that halving a setting is as likely as doubling it.

    0 < low <= high: (P,), one for each setting. Returns (count, P).
    """
    ### BEGIN SOLUTION
    return np.exp(rng.uniform(np.log(low), np.log(high), size=(count, len(low))))
    ### END SOLUTION


def tune_gains(
    gains: np.ndarray, masses: np.ndarray, delay: int, dt: float, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Try every pair of gains on every mass with pd_rollout, and pick the best on average.

    One rollout costs dt times the sum of |1 - x| over its positions, plus 100, once, if any of
    them is beyond the wall at x = 1.08. A pair's cost is its mean over the masses.

    gains: (G, 2), in rows of (kp, kd). masses: (M,).
    Returns (best, costs): the cheapest row, (2,), with any tie-break, and all the costs, (G,).
    """
    ### BEGIN SOLUTION
    x = pd_rollout(gains[:, :1], gains[:, 1:], masses, delay, dt, steps)
    crashed = x.max(axis=2) > 1.08
    costs = (dt * np.abs(1 - x).sum(axis=2) + 100 * crashed).mean(axis=1)
    return gains[costs.argmin()], costs
    ### END SOLUTION


def policy_search(
    score: Callable[[np.ndarray], float], theta: np.ndarray, nudge: float, alpha: float, steps: int
) -> np.ndarray:
    """Climb a score that you can measure but not differentiate.

    At each step, estimate every parameter's slope by a central difference: from the scores with
    that parameter alone raised, and lowered, by nudge. Then move all the parameters together, by
    alpha times their slopes.

    score: from (P,) parameters to a float. theta: (P,), where to start, possibly integers.
    Returns the start and the parameters after each step: (steps + 1, P).
    """
    ### BEGIN SOLUTION
    visited = [theta]
    for _ in range(steps):
        rises = [score(theta + h) - score(theta - h) for h in nudge * np.eye(len(theta))]
        theta = theta + alpha * np.array(rises) / (2 * nudge)
        visited.append(theta)
    return np.array(visited)
    ### END SOLUTION


def prior_values(
    distances: np.ndarray, gamma: float, step_cost: float, goal_reward: float
) -> np.ndarray:
    """A first guess at each state's value: the discounted return of walking straight to the goal.

    Each move pays -step_cost, except that the move into the goal pays goal_reward instead. The
    first move is not discounted, and 0 < gamma < 1. The goal itself, at distance 0, is worth 0.

    distances: (S,) whole numbers of moves. Returns (S,).
    """
    ### BEGIN SOLUTION
    wait = gamma ** (distances - 1)
    walk = wait * goal_reward - step_cost * (1 - wait) / (1 - gamma)
    return np.where(distances > 0, walk, 0)
    ### END SOLUTION


def circling_bonus(distance: int, gamma: float, step_cost: float, goal_reward: float) -> float:
    """The bonus at which a robot standing on a checkpoint does as well to circle as to finish.

    It can walk `distance` >= 1 moves to the goal, paid as in prior_values. Or it can step off and
    back on for ever. Both of those moves pay -step_cost, and the second pays the bonus as well.
    """
    ### BEGIN SOLUTION
    finish = prior_values(np.array([distance]), gamma, step_cost, goal_reward)[0]
    # Circling is worth gamma * bonus / (1 - gamma**2) - step_cost / (1 - gamma).
    return float((finish + step_cost / (1 - gamma)) * (1 - gamma**2) / gamma)
    ### END SOLUTION


def shape_rewards(
    r: np.ndarray, potential: np.ndarray, terminal: np.ndarray, gamma: float
) -> np.ndarray:
    """Add potential-based shaping to every entry of a table of rewards r[s, a, s_next].

    A terminal state's potential counts as 0, whatever the array says, both on entering that state
    and on leaving it.

    r: (S, A, S), possibly integers. potential: (S,). terminal: (S,) bool. Returns (S, A, S).
    """
    ### BEGIN SOLUTION
    phi = np.where(terminal, 0, potential)
    return r + gamma * phi - phi[:, None, None]
    ### END SOLUTION


# Findings: `robocourse lab 6` shows your own questions.
CRASH_MASS: float | None = 1.37
HACKED_VALUE: float | None = 11.93

# In a few sentences: why can a bonus make the robot circle, when a potential of any size cannot?
WHY_POTENTIALS_ARE_SAFE = (
    "Shaping terms cancel along a path and leave minus the start's potential, whatever the robot "
    "does. A bonus is never taken back, so every lap adds to the return."
)
