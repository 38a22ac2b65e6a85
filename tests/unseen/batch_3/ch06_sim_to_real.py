# ruff: noqa
import math
from collections import deque

import numpy as np


def gaussian_log_prob__right_1(actions, mean, log_std):
    total = 0.0
    for k in range(len(log_std)):
        z = (actions[..., k] - mean[..., k]) / math.exp(log_std[k])
        total = total - z * z / 2 - log_std[k] - math.log(math.sqrt(2 * math.pi))
    return total


def gaussian_log_prob__right_2(actions, mean, log_std):
    precision = np.exp(-2.0 * log_std)
    distance = np.square(actions - mean) @ precision
    return -0.5 * (distance + len(log_std) * np.log(2 * np.pi)) - np.sum(log_std)


def gaussian_log_prob__wrong_1(actions, mean, log_std):
    """Takes the log of the density, which underflows far from the mean."""
    sigma = np.exp(log_std)
    pdf = np.exp(-0.5 * ((actions - mean) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))
    return np.log(pdf).sum(axis=-1)


def gaussian_log_prob__wrong_2(actions, mean, log_std):
    """Counts the log(2 pi) constant once instead of K times."""
    z = (actions - mean) * np.exp(-log_std)
    return -0.5 * (z**2).sum(-1) - log_std.sum() - 0.5 * math.log(2 * math.pi)


def gaussian_log_prob__wrong_3(actions, mean, log_std):
    """Adds 1e-8 to the standard deviation, which is inexact for small ones and in the far tail."""
    z = (actions - mean) / (np.exp(log_std) + 1e-8)
    return np.sum(-0.5 * (z**2 + 2 * log_std + np.log(2 * np.pi)), axis=-1)


def gaussian_sample__right_1(mean, log_std, rng):
    return rng.normal(loc=mean, scale=np.exp(log_std))


def gaussian_sample__right_2(mean, log_std, rng):
    out = np.zeros(mean.shape)
    for k in range(len(log_std)):
        out[..., k] = mean[..., k] + math.exp(log_std[k]) * rng.normal(size=mean.shape[:-1])
    return out


def gaussian_sample__wrong_1(mean, log_std, rng):
    """Draws only K noises, which every action in the batch shares."""
    return mean + rng.normal(0.0, np.exp(log_std))


def gaussian_sample__wrong_2(mean, log_std, rng):
    """Treats log_std as a log-variance, as in a VAE."""
    std = np.exp(0.5 * log_std)
    return mean + std * rng.standard_normal(mean.shape)


def gaussian_sample__wrong_3(mean, log_std, rng):
    """Puts standard deviations on the covariance's diagonal instead of variances."""
    cov = np.diag(np.exp(log_std))
    return mean + rng.multivariate_normal(np.zeros(len(log_std)), cov, size=mean.shape[:-1])


def gaussian_score__right_1(actions, mean, log_std):
    d_mean, d_log = np.zeros(actions.shape), np.zeros(actions.shape)
    for index in np.ndindex(actions.shape):
        variance = math.exp(log_std[index[-1]]) ** 2
        error = actions[index] - mean[index]
        d_mean[index] = error / variance
        d_log[index] = error**2 / variance - 1
    return d_mean, d_log


def gaussian_score__right_2(actions, mean, log_std):
    d_mean = (actions - mean) * np.exp(-2.0 * log_std)
    return d_mean, d_mean * (actions - mean) - 1.0


def gaussian_score__wrong_1(actions, mean, log_std):
    """Gives the gradient for the standard deviation instead of its log."""
    sigma = np.exp(log_std)
    error = actions - mean
    return error / sigma**2, error**2 / sigma**3 - 1 / sigma


def gaussian_score__wrong_2(actions, mean, log_std):
    """Divides the mean's gradient by sigma instead of sigma squared."""
    z = (actions - mean) / np.exp(log_std)
    return z, z**2 - 1


def gaussian_score__wrong_3(actions, mean, log_std):
    """Forgets the -1 that comes from the normalising term."""
    var = np.exp(2 * log_std)
    return (actions - mean) / var, np.square(actions - mean) / var


def pd_rollout__right_1(kp, kd, mass, delay, dt, steps):
    x = v = np.zeros(np.broadcast(kp, kd, mass).shape)
    commands, positions = [], []
    for t in range(steps):
        commands.append(kp * (1 - x) - kd * v)
        if t >= delay:
            v = v + commands[t - delay] / mass * dt
        x = x + v * dt
        positions.append(x)
    return np.moveaxis(np.array(positions), 0, -1)


def pd_rollout__right_2(kp, kd, mass, delay, dt, steps):
    kp, kd, mass = np.broadcast_arrays(kp, kd, mass)
    x = np.zeros(kp.shape + (steps + 1,))
    v = np.zeros(kp.shape)
    pipe = deque([0.0] * delay)
    for t in range(steps):
        pipe.append(kp * (1 - x[..., t]) - kd * v)
        v += dt * pipe.popleft() / mass
        x[..., t + 1] = x[..., t] + dt * v
    return x[..., 1:]


def pd_rollout__wrong_1(kp, kd, mass, delay, dt, steps):
    """Moves x with the old velocity, as explicit Euler does."""
    x = v = np.zeros(np.broadcast(kp, kd, mass).shape)
    queue, out = [0.0] * delay, []
    for _ in range(steps):
        queue.append(kp * (1 - x) - kd * v)
        x, v = x + v * dt, v + queue.pop(0) / mass * dt
        out.append(x)
    return np.stack(out, axis=-1)


def pd_rollout__wrong_2(kp, kd, mass, delay, dt, steps):
    """Moves time to the end with .T, which also reverses the axes of the loads."""
    shape = np.broadcast_shapes(np.shape(kp), np.shape(kd), np.shape(mass))
    x, v = np.zeros(shape), np.zeros(shape)
    u, history = np.zeros((steps + delay,) + shape), np.zeros((steps,) + shape)
    for t in range(steps):
        u[t + delay] = kp * (1 - x) - kd * v
        v += u[t] / mass * dt
        x += v * dt
        history[t] = x
    return history.T


def pd_rollout__wrong_3(kp, kd, mass, delay, dt, steps):
    """Applies the first command instead of zero force while waiting for the delay."""
    x = v = 0.0 * (kp + kd + mass)
    commands, out = [], []
    for t in range(steps):
        commands.append(kp * (1 - x) - kd * v)
        v = v + commands[max(t - delay, 0)] / mass * dt
        x = x + v * dt
        out.append(x)
    return np.stack(out, -1)


def draw_dynamics__right_1(low, high, count, rng):
    columns = []
    for lo, hi in zip(low, high):
        columns.append([10 ** rng.uniform(math.log10(lo), math.log10(hi)) for _ in range(count)])
    return np.array(columns).T


def draw_dynamics__right_2(low, high, count, rng):
    return low * (high / low) ** rng.random((count, len(low)))


def draw_dynamics__wrong_1(low, high, count, rng):
    """Shares one draw between all the settings of a simulator."""
    u = rng.random((count, 1))
    return np.exp(np.log(low) + u * (np.log(high) - np.log(low)))


def draw_dynamics__wrong_2(low, high, count, rng):
    """Takes base-10 logs but undoes them with exp."""
    return np.exp(rng.uniform(np.log10(low), np.log10(high), size=(count, len(low))))


def draw_dynamics__wrong_3(low, high, count, rng):
    """Draws uniformly instead of log-uniformly."""
    return np.array([rng.uniform(low, high) for _ in range(count)])


def tune_gains__right_1(gains, masses, delay, dt, steps):
    costs = []
    for kp, kd in gains:
        total = 0.0
        for path in pd_rollout(np.array(kp), np.array(kd), masses, delay, dt, steps):
            total += dt * sum(abs(1 - x) for x in path)
            if max(path) > 1.08:
                total += 100
        costs.append(total / len(masses))
    return gains[costs.index(min(costs))], np.array(costs)


def tune_gains__right_2(gains, masses, delay, dt, steps):
    x = pd_rollout(gains[:, 0], gains[:, 1], masses[:, None], delay, dt, steps)
    costs = np.mean(dt * np.linalg.norm(1 - x, 1, axis=-1) + 100.0 * (x.max(-1) > 1.08), axis=0)
    return gains[np.argsort(costs)[0]].copy(), costs


def tune_gains__wrong_1(gains, masses, delay, dt, steps):
    """Charges the full 100 if any mass crashes, instead of averaging over the masses."""
    costs = np.zeros(len(gains))
    for i, (kp, kd) in enumerate(gains):
        x = pd_rollout(kp, kd, masses, delay, dt, steps)
        costs[i] = dt * np.abs(1 - x).sum(axis=1).mean()
        if np.any(x > 1.08):
            costs[i] += 100
    return gains[costs.argmin()], costs


def tune_gains__wrong_2(gains, masses, delay, dt, steps):
    """Checks only the final position against the wall."""
    x = pd_rollout(gains[:, :1], gains[:, 1:], masses, delay, dt, steps)
    costs = (dt * abs(1 - x).sum(2) + 100 * (x[:, :, -1] > 1.08)).mean(1)
    return gains[costs.argmin()], costs


def tune_gains__wrong_3(gains, masses, delay, dt, steps):
    """Integrates the error with the trapezoid rule instead of a plain sum."""
    x = pd_rollout(gains[:, [0]], gains[:, [1]], masses[None, :], delay, dt, steps)
    error = np.abs(1 - x)
    area = dt * ((error[..., 1:] + error[..., :-1]) / 2).sum(-1)
    costs = np.mean(area + np.where((x > 1.08).any(-1), 100, 0), axis=1)
    return gains[np.argmin(costs)], costs


def policy_search__right_1(score, theta, nudge, alpha, steps):
    path = [[float(x) for x in theta]]
    for step in range(steps):
        new = []
        for i in range(len(theta)):
            up, down = list(path[-1]), list(path[-1])
            up[i] += nudge
            down[i] -= nudge
            slope = (score(np.array(up)) - score(np.array(down))) / (2 * nudge)
            new.append(path[-1][i] + alpha * slope)
        path.append(new)
    return np.array(path)


def policy_search__right_2(score, theta, nudge, alpha, steps):
    path = np.tile(theta.astype(float), (steps + 1, 1))
    offsets = nudge * np.eye(theta.size)
    for t in range(steps):
        ups = np.apply_along_axis(score, 1, path[t] + offsets)
        downs = np.apply_along_axis(score, 1, path[t] - offsets)
        path[t + 1] = path[t] + alpha * (ups - downs) / (2 * nudge)
    return path


def policy_search__wrong_1(score, theta, nudge, alpha, steps):
    """Moves each parameter as soon as its slope is known, instead of all together."""
    x = theta.astype(float)
    path = [x.copy()]
    for _ in range(steps):
        for i, e in enumerate(np.eye(len(x)) * nudge):
            x[i] += alpha * (score(x + e) - score(x - e)) / (2 * nudge)
        path.append(x.copy())
    return np.array(path)


def policy_search__wrong_2(score, theta, nudge, alpha, steps):
    """Nudges copies of theta, which truncates the first nudges when theta holds integers."""
    path = [theta]
    for _ in range(steps):
        grad = np.zeros(len(theta))
        for i in range(len(theta)):
            plus, minus = theta.copy(), theta.copy()
            plus[i] += nudge
            minus[i] -= nudge
            grad[i] = (score(plus) - score(minus)) / (2 * nudge)
        theta = theta + alpha * grad
        path.append(theta)
    return np.vstack(path)


def policy_search__wrong_3(score, theta, nudge, alpha, steps):
    """Writes / 2 * nudge without brackets, so it multiplies by the nudge."""
    path = [np.array(theta, dtype=float)]
    for _ in range(steps):
        x = path[-1]
        grad = [(score(x + e) - score(x - e)) / 2 * nudge for e in nudge * np.eye(len(x))]
        path.append(x + alpha * np.array(grad))
    return np.stack(path)


def prior_values__right_1(distances, gamma, step_cost, goal_reward):
    values = []
    for d in distances:
        pay = [-step_cost] * int(d)
        if pay:
            pay[-1] = goal_reward
        values.append(float(sum(r * gamma**t for t, r in enumerate(pay))))
    return np.array(values)


def prior_values__right_2(distances, gamma, step_cost, goal_reward):
    forever = -step_cost / (1 - gamma)
    return (distances > 0) * (forever + (goal_reward - forever) * gamma ** (distances - 1.0))


def prior_values__wrong_1(distances, gamma, step_cost, goal_reward):
    """Charges the step cost on the move into the goal as well."""
    costs = step_cost * (1 - gamma**distances) / (1 - gamma)
    return np.where(distances == 0, 0.0, goal_reward * gamma ** (distances - 1.0) - costs)


def prior_values__wrong_2(distances, gamma, step_cost, goal_reward):
    """Has no special case for the goal at distance 0."""
    g = np.power(gamma, distances - 1.0)
    return g * goal_reward - step_cost * (1 - g) / (1 - gamma)


def prior_values__wrong_3(distances, gamma, step_cost, goal_reward):
    """Stores into zeros_like(distances), which truncates the values to integers."""
    values = np.zeros_like(distances)
    for s, d in enumerate(distances):
        if d > 0:
            value = goal_reward
            for _ in range(int(d) - 1):
                value = gamma * value - step_cost
            values[s] = value
    return values


def circling_bonus__right_1(distance, gamma, step_cost, goal_reward):
    finish = prior_values(np.array([distance]), gamma, step_cost, goal_reward)[0]
    return float((finish * (1 - gamma**2) + step_cost * (1 + gamma)) / gamma)


def circling_bonus__right_2(distance, gamma, step_cost, goal_reward):
    return (1 + gamma) * gamma ** (distance - 2) * (step_cost + (1 - gamma) * goal_reward)


def circling_bonus__wrong_1(distance, gamma, step_cost, goal_reward):
    """Pays the bonus on the first move of the circle instead of the second."""
    finish = prior_values(np.array([distance]), gamma, step_cost, goal_reward)[0]
    return (finish + step_cost / (1 - gamma)) * (1 - gamma**2)


def circling_bonus__wrong_2(distance, gamma, step_cost, goal_reward):
    """Discounts each two-move lap by gamma instead of gamma squared."""
    finish = goal_reward
    for _ in range(distance - 1):
        finish = -step_cost + gamma * finish
    return (finish * (1 - gamma) + step_cost + gamma * step_cost) / gamma


def circling_bonus__wrong_3(distance, gamma, step_cost, goal_reward):
    """Lets the bonus replace the second move's cost instead of adding to it."""
    (walk,) = prior_values(np.array([distance]), gamma, step_cost, goal_reward)
    return ((1 - gamma * gamma) * walk + step_cost) / gamma


def shape_rewards__right_1(r, potential, terminal, gamma):
    phi = [0.0 if terminal[s] else potential[s] for s in range(len(potential))]
    out = np.zeros(r.shape)
    for s in range(r.shape[0]):
        for a in range(r.shape[1]):
            for z in range(r.shape[2]):
                out[s][a][z] = r[s][a][z] + gamma * phi[z] - phi[s]
    return out


def shape_rewards__right_2(r, potential, terminal, gamma):
    phi = potential * np.logical_not(terminal)
    return r + np.add.outer(-phi, gamma * phi)[:, np.newaxis, :]


def shape_rewards__wrong_1(r, potential, terminal, gamma):
    """Zeroes a terminal potential on entering the state, but not on leaving it."""
    return r + gamma * np.where(terminal, 0, potential) - potential[:, None, None]


def shape_rewards__wrong_2(r, potential, terminal, gamma):
    """Zeroes the terminal entries of the caller's float potential, since asarray does not copy."""
    phi = np.asarray(potential, dtype=float)
    phi[terminal] = 0
    return r + gamma * phi.reshape(1, 1, -1) - phi.reshape(-1, 1, 1)


def shape_rewards__wrong_3(r, potential, terminal, gamma):
    """Skips terminal states' rows altogether, leaving them unshaped."""
    out = r.astype(float)
    phi = np.where(terminal, 0.0, potential)
    for s in range(len(phi)):
        if not terminal[s]:
            out[s] += gamma * phi - phi[s]
    return out
