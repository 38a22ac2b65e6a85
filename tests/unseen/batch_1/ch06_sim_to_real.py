# ruff: noqa
import math
from collections import deque

import numpy as np


def gaussian_log_prob__right_1(actions, mean, log_std):
    z = (actions - mean) * np.exp(-log_std)
    k = len(log_std)
    return -0.5 * np.sum(z * z, axis=-1) - np.sum(log_std) - k / 2 * math.log(2 * math.pi)


def gaussian_log_prob__right_2(actions, mean, log_std):
    total = 0.0
    for k in range(len(log_std)):
        variance = math.exp(2 * log_std[k])
        gap = actions[..., k] - mean[..., k]
        total = total - gap**2 / (2 * variance) - 0.5 * math.log(2 * math.pi * variance)
    return total


def gaussian_log_prob__wrong_1(actions, mean, log_std):
    """Takes the log of the density, which underflows far from the mean."""
    std = np.exp(log_std)
    density = np.exp(-0.5 * ((actions - mean) / std) ** 2) / (std * np.sqrt(2 * np.pi))
    return np.log(density).sum(axis=-1)


def gaussian_log_prob__wrong_2(actions, mean, log_std):
    """Subtracts the constant ln(2 pi) / 2 once, instead of once for each part."""
    z = (actions - mean) / np.exp(log_std)
    return np.sum(-(z**2) / 2 - log_std, axis=-1) - np.log(2 * np.pi) / 2


def gaussian_log_prob__wrong_3(actions, mean, log_std):
    """Sums over axis 1 for batches, which is wrong with two or more leading axes."""
    terms = -0.5 * ((actions - mean) / np.exp(log_std)) ** 2 - log_std - 0.5 * np.log(2 * np.pi)
    if terms.ndim == 1:
        return terms.sum()
    return terms.sum(axis=1)


def gaussian_sample__right_1(mean, log_std, rng):
    return rng.normal(loc=mean, scale=np.exp(log_std))


def gaussian_sample__right_2(mean, log_std, rng):
    parts = [
        mean[..., k] + math.exp(s) * rng.standard_normal(mean.shape[:-1])
        for k, s in enumerate(log_std)
    ]
    return np.stack(parts, axis=-1)


def gaussian_sample__wrong_1(mean, log_std, rng):
    """Draws only K numbers, so every action in a batch shares the same noise."""
    return mean + rng.normal(0.0, np.exp(log_std))


def gaussian_sample__wrong_2(mean, log_std, rng):
    """Passes the standard deviations as the covariance, so the spread is their square root."""
    cov = np.diag(np.exp(log_std))
    return mean + rng.multivariate_normal(np.zeros(len(log_std)), cov, size=mean.shape[:-1])


def gaussian_sample__wrong_3(mean, log_std, rng):
    """Adds the noise to the caller's mean in place."""
    action = np.asarray(mean, dtype=float)
    action += np.exp(log_std) * rng.standard_normal(action.shape)
    return action


def gaussian_score__right_1(actions, mean, log_std):
    std = np.exp(log_std)
    z = (actions - mean) / std
    return z / std, z**2 - 1


def gaussian_score__right_2(actions, mean, log_std):
    for_mean, for_std = np.zeros(actions.shape), np.zeros(actions.shape)
    for k, s in enumerate(log_std):
        gap = actions[..., k] - mean[..., k]
        for_mean[..., k] = gap * math.exp(-2 * s)
        for_std[..., k] = gap * for_mean[..., k] - 1
    return for_mean, for_std


def gaussian_score__wrong_1(actions, mean, log_std):
    """Differentiates with respect to sigma instead of log sigma."""
    sigma = np.exp(log_std)
    d = actions - mean
    return d / sigma**2, d**2 / sigma**3 - 1 / sigma


def gaussian_score__wrong_2(actions, mean, log_std):
    """The mean's gradient divides by sigma only once."""
    z = (actions - mean) * np.exp(-log_std)
    return z, np.square(z) - 1.0


def gaussian_score__wrong_3(actions, mean, log_std):
    """Computes the variance as exp(log_std ** 2)."""
    variance = np.exp(log_std**2)
    return (actions - mean) / variance, (actions - mean) ** 2 / variance - 1


def pd_rollout__right_1(kp, kd, mass, delay, dt, steps):
    x = np.zeros(np.broadcast(kp, kd, mass).shape)
    v = np.zeros_like(x)
    queue = deque([0.0] * delay)
    out = np.empty(x.shape + (steps,))
    for t in range(steps):
        queue.append(kp * (1 - x) - kd * v)
        v = v + queue.popleft() / mass * dt
        x = x + v * dt
        out[..., t] = x
    return out


def pd_rollout__right_2(kp, kd, mass, delay, dt, steps):
    kp, kd, mass = np.broadcast_arrays(kp, kd, mass)
    xs = np.zeros((steps + 1, *kp.shape))
    vs = np.zeros_like(xs)
    for t in range(steps):
        then = t - delay
        force = kp * (1 - xs[then]) - kd * vs[then] if then >= 0 else 0.0
        vs[t + 1] = vs[t] + dt * force / mass
        xs[t + 1] = xs[t] + dt * vs[t + 1]
    return np.moveaxis(xs[1:], 0, -1)


def pd_rollout__wrong_1(kp, kd, mass, delay, dt, steps):
    """Applies the first command while waiting, instead of no force."""
    x = v = np.zeros(np.broadcast(kp, kd, mass).shape)
    commands, path = [], []
    for t in range(steps):
        commands.append(kp * (1 - x) - kd * v)
        v = v + commands[max(t - delay, 0)] / mass * dt
        x = x + v * dt
        path.append(x)
    return np.stack(path, axis=-1)


def pd_rollout__wrong_2(kp, kd, mass, delay, dt, steps):
    """Moves time to the end with .T, which also reverses two or more leading axes."""
    shape = np.broadcast_shapes(np.shape(kp), np.shape(kd), np.shape(mass))
    x, v = np.zeros(shape), np.zeros(shape)
    pending, history = [0] * delay, []
    for _ in range(steps):
        pending.append(kp * (1 - x) - kd * v)
        v += pending.pop(0) / mass * dt
        x += v * dt
        history.append(x.copy())
    return np.array(history).T


def pd_rollout__wrong_3(kp, kd, mass, delay, dt, steps):
    """Moves x with the old velocity instead of the new one."""
    x = v = 0.0 * (kp + kd + mass)
    issued = np.zeros(np.shape(x) + (steps + delay,))
    out = np.zeros(np.shape(x) + (steps,))
    for t in range(steps):
        issued[..., t + delay] = kp * (1 - x) - kd * v
        v, x = v + issued[..., t] / mass * dt, x + v * dt
        out[..., t] = x
    return out


def draw_dynamics__right_1(low, high, count, rng):
    return low * (high / low) ** rng.random((count, len(low)))


def draw_dynamics__right_2(low, high, count, rng):
    columns = [10 ** rng.uniform(math.log10(a), math.log10(b), count) for a, b in zip(low, high)]
    return np.column_stack(columns)


def draw_dynamics__wrong_1(low, high, count, rng):
    """Draws uniformly instead of log-uniformly."""
    return rng.uniform(low, high, size=(count, len(low)))


def draw_dynamics__wrong_2(low, high, count, rng):
    """Uses one draw for all the settings of a simulator, so they are not independent."""
    rows = []
    for _ in range(count):
        rows.append(np.exp(np.log(low) + rng.random() * (np.log(high) - np.log(low))))
    return np.array(rows)


def draw_dynamics__wrong_3(low, high, count, rng):
    """Draws from the global np.random instead of rng."""
    logs = np.random.uniform(np.log(low), np.log(high), (count, low.size))
    return np.exp(logs)


def tune_gains__right_1(gains, masses, delay, dt, steps):
    x = pd_rollout(gains[:, :1], gains[:, 1:], masses[None, :], delay, dt, steps)
    costs = (dt * np.abs(1 - x).sum(-1) + 100 * (x > 1.08).any(-1)).mean(axis=1)
    return gains[costs.argmin()], costs


def tune_gains__right_2(gains, masses, delay, dt, steps):
    costs = np.zeros(len(gains))
    for mass in masses:
        paths = pd_rollout(gains[:, 0], gains[:, 1], np.full(len(gains), mass), delay, dt, steps)
        for g, path in enumerate(paths):
            costs[g] += dt * np.abs(path - 1).sum()
            if path.max() > 1.08:
                costs[g] += 100
    costs /= len(masses)
    return gains[np.argsort(costs)[0]].copy(), costs


def tune_gains__wrong_1(gains, masses, delay, dt, steps):
    """Charges a pair the full 100 if any mass crashes, instead of averaging over masses."""
    costs = []
    for kp, kd in gains:
        x = pd_rollout(np.array(kp), np.array(kd), masses, delay, dt, steps)
        cost = np.mean(dt * np.sum(np.abs(1 - x), axis=1))
        costs.append(cost + 100 if np.any(x > 1.08) else cost)
    return gains[int(np.argmin(costs))], np.array(costs)


def tune_gains__wrong_2(gains, masses, delay, dt, steps):
    """Checks only the final position against the wall."""
    kp, kd = gains.T
    x = pd_rollout(kp, kd, masses[:, None], delay, dt, steps)
    each = np.abs(1 - x).sum(axis=2) * dt + np.where(x[..., -1] > 1.08, 100, 0)
    costs = each.mean(axis=0)
    return gains[np.argmin(costs)], costs


def tune_gains__wrong_3(gains, masses, delay, dt, steps):
    """Takes the absolute value of the summed error, so overshoot cancels undershoot."""
    x = pd_rollout(gains[:, 0, None], gains[:, 1, None], masses, delay, dt, steps)
    error = np.abs(dt * np.sum(1 - x, axis=-1))
    crashed = np.max(x, axis=-1) > 1.08
    costs = np.mean(error + 100.0 * crashed, axis=-1)
    return gains[costs.argmin()], costs


def policy_search__right_1(score, theta, nudge, alpha, steps):
    path = [np.array(theta, dtype=float)]
    for _ in range(steps):
        here = path[-1]
        rises = [score(here + d) - score(here - d) for d in nudge * np.eye(len(here))]
        path.append(here + alpha * np.array(rises) / (2 * nudge))
    return np.array(path)


def policy_search__right_2(score, theta, nudge, alpha, steps):
    path = np.zeros((steps + 1, len(theta)))
    path[0] = theta
    for t in range(steps):
        for i in range(len(theta)):
            trial = path[t].copy()
            trial[i] = path[t, i] - nudge
            lower = score(trial)
            trial[i] = path[t, i] + nudge
            upper = score(trial)
            path[t + 1, i] = path[t, i] + alpha * (upper - lower) / (2 * nudge)
    return path


def policy_search__wrong_1(score, theta, nudge, alpha, steps):
    """Moves each parameter as soon as its slope is known, instead of all together."""
    theta = theta.astype(float)
    history = [theta.copy()]
    for _ in range(steps):
        for i, e in enumerate(np.eye(theta.size)):
            slope = (score(theta + nudge * e) - score(theta - nudge * e)) / (2 * nudge)
            theta[i] += alpha * slope
        history.append(theta.copy())
    return np.stack(history)


def policy_search__wrong_2(score, theta, nudge, alpha, steps):
    """Nudges copies of an integer theta, so the first step's nudges are truncated."""
    rows = [theta]
    for _ in range(steps):
        g = np.zeros(len(theta))
        for i in range(len(theta)):
            up, down = theta.copy(), theta.copy()
            up[i] += nudge
            down[i] -= nudge
            g[i] = (score(up) - score(down)) / (2 * nudge)
        theta = theta + alpha * g
        rows.append(theta)
    return np.vstack(rows)


def policy_search__wrong_3(score, theta, nudge, alpha, steps):
    """Writes / 2 * nudge without brackets, so it multiplies by the nudge."""
    out = np.tile(theta.astype(float), (steps + 1, 1))
    for t in range(steps):
        now = out[t]
        g = [(score(now + h) - score(now - h)) / 2 * nudge for h in np.eye(len(now)) * nudge]
        out[t + 1] = now + alpha * np.asarray(g)
    return out


def prior_values__right_1(distances, gamma, step_cost, goal_reward):
    last = gamma ** (np.asarray(distances, dtype=float) - 1)
    return np.where(distances > 0, last * goal_reward - step_cost * (1 - last) / (1 - gamma), 0.0)


def prior_values__right_2(distances, gamma, step_cost, goal_reward):
    values = []
    for d in distances:
        g = goal_reward if d > 0 else 0.0
        for _ in range(int(d) - 1):
            g = -step_cost + gamma * g
        values.append(g)
    return np.array(values, dtype=float)


def prior_values__wrong_1(distances, gamma, step_cost, goal_reward):
    """Charges the step cost on the move into the goal as well."""
    costs = step_cost * (1 - gamma**distances) / (1 - gamma)
    values = goal_reward * gamma ** (distances - 1.0) - costs
    values[distances == 0] = 0.0
    return values


def prior_values__wrong_2(distances, gamma, step_cost, goal_reward):
    """Values the goal itself at goal_reward instead of 0."""
    paid = np.maximum(distances - 1, 0)
    return gamma**paid * goal_reward - step_cost * (1 - gamma**paid) / (1 - gamma)


def prior_values__wrong_3(distances, gamma, step_cost, goal_reward):
    """Stores the values in zeros_like(distances), which truncates them to integers."""
    v = np.zeros_like(distances)
    for s, d in enumerate(distances):
        if d:
            rewards = [-step_cost] * (int(d) - 1) + [goal_reward]
            v[s] = sum(gamma**t * r for t, r in enumerate(rewards))
    return v


def circling_bonus__right_1(distance, gamma, step_cost, goal_reward):
    finish = prior_values(np.array([distance]), gamma, step_cost, goal_reward)[0]
    return (finish + step_cost / (1 - gamma)) * (1 - gamma**2) / gamma


def circling_bonus__right_2(distance, gamma, step_cost, goal_reward):
    finish = goal_reward
    for _ in range(distance - 1):
        finish = gamma * finish - step_cost
    # A lap and then finishing must be worth the same as finishing now.
    return (finish + step_cost) / gamma + step_cost - gamma * finish


def circling_bonus__wrong_1(distance, gamma, step_cost, goal_reward):
    """Pays the bonus on the first move of each lap instead of the second."""
    finish = float(prior_values(np.array([distance]), gamma, step_cost, goal_reward)[0])
    return (finish + step_cost / (1 - gamma)) * (1 - gamma * gamma)


def circling_bonus__wrong_2(distance, gamma, step_cost, goal_reward):
    """The bonus replaces the second move's cost, instead of being added to it."""
    walk = sum(-step_cost * gamma**t for t in range(distance - 1))
    walk += gamma ** (distance - 1) * goal_reward
    return (walk * (1 - gamma**2) + step_cost) / gamma


def circling_bonus__wrong_3(distance, gamma, step_cost, goal_reward):
    """Sums only 1000 moves of circling, too few when gamma is near 1."""
    finish = prior_values(np.array([distance]), gamma, step_cost, goal_reward).item()
    discounts = gamma ** np.arange(1000)
    return float((finish + step_cost * discounts.sum()) / discounts[1::2].sum())


def shape_rewards__right_1(r, potential, terminal, gamma):
    phi = potential * ~terminal
    return r + gamma * phi - phi.reshape(-1, 1, 1)


def shape_rewards__right_2(r, potential, terminal, gamma):
    phi = [0.0 if over else value for value, over in zip(potential, terminal)]
    shaped = r.astype(float)
    for s, here in enumerate(phi):
        for t, there in enumerate(phi):
            shaped[s, :, t] += gamma * there - here
    return shaped


def shape_rewards__wrong_1(r, potential, terminal, gamma):
    """Zeroes a terminal state's potential on entering it, but not on leaving it."""
    arriving = np.where(terminal, 0.0, potential)
    return r + gamma * arriving[None, None, :] - potential[:, None, None]


def shape_rewards__wrong_2(r, potential, terminal, gamma):
    """Zeroes the terminal potentials in the caller's array."""
    phi = np.asarray(potential, dtype=float)
    phi[terminal] = 0
    return r + (gamma * phi[None, :] - phi[:, None])[:, None, :]


def shape_rewards__wrong_3(r, potential, terminal, gamma):
    """Skips the rows of terminal states, so not every entry is shaped."""
    out = np.array(r, dtype=float)
    phi = np.where(terminal, 0, potential)
    for s in np.flatnonzero(~terminal):
        out[s] += gamma * phi - phi[s]
    return out
