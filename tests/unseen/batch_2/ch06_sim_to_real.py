# ruff: noqa
from collections import deque

import numpy as np
from scipy import stats


def gaussian_log_prob__right_1(actions, mean, log_std):
    return stats.norm.logpdf(actions, mean, np.exp(log_std)).sum(-1)


def gaussian_log_prob__right_2(actions, mean, log_std):
    total = 0.0
    for k in range(len(log_std)):
        var = np.exp(2.0 * log_std[k])
        total = total - (actions[..., k] - mean[..., k]) ** 2 / (2 * var)
        total = total - 0.5 * np.log(2 * np.pi * var)
    return total


def gaussian_log_prob__wrong_1(actions, mean, log_std):
    """Counts the 2 pi constant once, not once for each of the K parts."""
    z = (actions - mean) * np.exp(-log_std)
    return -0.5 * np.sum(z * z, axis=-1) - np.sum(log_std) - 0.5 * np.log(2 * np.pi)


def gaussian_log_prob__wrong_2(actions, mean, log_std):
    """Spinning Up's std + 1e-8, which is inexact for a small standard deviation."""
    pre = -0.5 * (((actions - mean) / (np.exp(log_std) + 1e-8)) ** 2
                  + 2 * log_std + np.log(2 * np.pi))
    return pre.sum(axis=-1)


def gaussian_log_prob__wrong_3(actions, mean, log_std):
    """Takes the log of the density, which underflows to -inf far from the mean."""
    s = np.exp(log_std)
    pdf = np.exp(-((actions - mean) ** 2) / (2 * s**2)) / (s * np.sqrt(2 * np.pi))
    return np.log(np.prod(pdf, axis=-1))


def gaussian_sample__right_1(mean, log_std, rng):
    K = len(log_std)
    return mean + rng.multivariate_normal(np.zeros(K), np.eye(K), mean.shape[:-1]) * np.exp(log_std)


def gaussian_sample__right_2(mean, log_std, rng):
    out = np.zeros(mean.shape)
    for k in range(len(log_std)):
        out[..., k] = rng.normal(mean[..., k], np.exp(log_std[k]))
    return out


def gaussian_sample__wrong_1(mean, log_std, rng):
    """Draws only K noises, shared by every row."""
    return mean + rng.normal(0, np.exp(log_std))


def gaussian_sample__wrong_2(mean, log_std, rng):
    """VAE habit: exp(0.5 * log_std), as if it were a log-variance."""
    return mean + np.exp(0.5 * log_std) * rng.standard_normal(mean.shape)


def gaussian_sample__wrong_3(mean, log_std, rng):
    """Casts back to mean's dtype, so integer means give integer actions."""
    return rng.normal(mean, np.exp(log_std)).astype(mean.dtype)


def gaussian_score__right_1(actions, mean, log_std):
    d = actions - mean
    g = d * np.exp(-2.0 * log_std)
    return g, g * d - 1


def gaussian_score__right_2(actions, mean, log_std):
    gm, gs = np.zeros(actions.shape), np.zeros(actions.shape)
    for i in np.ndindex(actions.shape):
        sigma = np.exp(log_std[i[-1]])
        e = actions[i] - mean[i]
        gm[i] = e / sigma**2
        gs[i] = sigma * (e**2 / sigma**3 - 1 / sigma)
    return gm, gs


def gaussian_score__wrong_1(actions, mean, log_std):
    """Gives the gradient for sigma, not for log sigma."""
    s, d = np.exp(log_std), actions - mean
    return d / s**2, (d**2 - s**2) / s**3


def gaussian_score__wrong_2(actions, mean, log_std):
    """The mean's gradient divides by sigma once, not twice."""
    z = (actions - mean) / np.exp(log_std)
    return z, z**2 - 1


def gaussian_score__wrong_3(actions, mean, log_std):
    """Divides in place, which raises when actions and mean are both integers."""
    z = actions - mean
    z /= np.exp(log_std)
    return z / np.exp(log_std), z * z - 1


def pd_rollout__right_1(kp, kd, mass, delay, dt, steps):
    shape = np.broadcast(kp, kd, mass).shape
    X, V, U = (np.zeros(shape + (steps + 1,)) for _ in range(3))
    for t in range(steps):
        U[..., t] = kp * (1 - X[..., t]) - kd * V[..., t]
        f = U[..., t - delay] if t >= delay else 0
        V[..., t + 1] = V[..., t] + f / mass * dt
        X[..., t + 1] = X[..., t] + V[..., t + 1] * dt
    return X[..., 1:]


def pd_rollout__right_2(kp, kd, mass, delay, dt, steps):
    x = v = 0.0 * (kp + kd + mass)
    pipe, xs = deque([0.0] * delay), []
    for _ in range(steps):
        pipe.append(kp * (1 - x) - kd * v)
        v = v + pipe.popleft() / mass * dt
        x = x + v * dt
        xs.append(x)
    return np.moveaxis(np.array(xs), 0, -1)


def pd_rollout__wrong_1(kp, kd, mass, delay, dt, steps):
    """Moves time to the end with .T, which also reverses the leading axes."""
    x = v = np.zeros(np.broadcast(kp, kd, mass).shape)
    pipe, xs = [0] * delay, []
    for t in range(steps):
        pipe.append(kp * (1 - x) - kd * v)
        v = v + pipe[t] / mass * dt
        x = x + v * dt
        xs.append(x)
    return np.array(xs).T


def pd_rollout__wrong_2(kp, kd, mass, delay, dt, steps):
    """Clamps the index at 0, so the first command acts before it arrives."""
    x = v = np.zeros(np.broadcast(kp, kd, mass).shape)
    u, xs = [], []
    for t in range(steps):
        u.append(kp * (1 - x) - kd * v)
        v = v + dt * u[max(t - delay, 0)] / mass
        x = x + dt * v
        xs.append(x)
    return np.stack(xs, -1)


def pd_rollout__wrong_3(kp, kd, mass, delay, dt, steps):
    """Reads the ring buffer before writing it, so delay 0 behaves as delay 1."""
    shape = np.broadcast(kp, kd, mass).shape
    n = max(delay, 1)
    ring, out = np.zeros((n,) + shape), np.zeros(shape + (steps,))
    x, v = np.zeros(shape), np.zeros(shape)
    for t in range(steps):
        acc = ring[t % n] / mass
        ring[t % n] = kp * (1 - x) - kd * v
        v += acc * dt
        x += v * dt
        out[..., t] = x
    return out


def draw_dynamics__right_1(low, high, count, rng):
    return low * (high / low) ** rng.random((count, len(low)))


def draw_dynamics__right_2(low, high, count, rng):
    cols = [10 ** rng.uniform(np.log10(a), np.log10(b), count) for a, b in zip(low, high)]
    return np.column_stack(cols)


def draw_dynamics__wrong_1(low, high, count, rng):
    """One draw for each simulator, so its settings are perfectly correlated."""
    return np.exp(np.log(low) + rng.random((count, 1)) * np.log(high / low))


def draw_dynamics__wrong_2(low, high, count, rng):
    """Shuffles a fixed geometric grid, so the rows are not independent draws."""
    return rng.permuted(np.geomspace(low, high, count), axis=0)


def draw_dynamics__wrong_3(low, high, count, rng):
    """SciPy's loguniform needs low < high, so it raises for a fixed setting."""
    return stats.loguniform.rvs(low, high, size=(count, len(low)), random_state=rng)


def tune_gains__right_1(gains, masses, delay, dt, steps):
    costs = []
    for kp, kd in gains:
        x = pd_rollout(np.array(kp), np.array(kd), masses, delay, dt, steps)
        costs.append(np.mean([dt * abs(1 - row).sum() + 100 * (max(row) > 1.08) for row in x]))
    return gains[costs.index(min(costs))], np.array(costs)


def tune_gains__right_2(gains, masses, delay, dt, steps):
    KP, M = np.meshgrid(gains[:, 0], masses)
    KD, _ = np.meshgrid(gains[:, 1], masses)
    X = pd_rollout(KP, KD, M, delay, dt, steps)
    J = dt * np.linalg.norm(X - 1, 1, axis=2)
    J[np.any(X > 1.08, axis=2)] += 100
    J = J.mean(axis=0)
    return gains[np.argsort(J)[0], :].copy(), J


def tune_gains__wrong_1(gains, masses, delay, dt, steps):
    """Charges the full 100 to a pair if any mass crashes, not averaged over masses."""
    costs = np.zeros(len(gains))
    for i, g in enumerate(gains):
        x = pd_rollout(g[0], g[1], masses, delay, dt, steps)
        costs[i] = dt * np.abs(1 - x).sum(-1).mean() + 100 * np.any(x > 1.08)
    return gains[costs.argmin()], costs


def tune_gains__wrong_2(gains, masses, delay, dt, steps):
    """Tests abs(x) against the wall, so a swing below -1.08 alone also counts as a crash."""
    x = pd_rollout(gains[:, :1], gains[:, 1:], masses, delay, dt, steps)
    costs = (dt * np.abs(1 - x).sum(2) + 100 * (np.abs(x).max(2) > 1.08)).mean(1)
    return gains[np.argmin(costs)], costs


def tune_gains__wrong_3(gains, masses, delay, dt, steps):
    """Integrates with the trapezoid rule and not the plain sum."""
    x = pd_rollout(gains[:, [0]], gains[:, [1]], masses[None, :], delay, dt, steps)
    e = np.abs(1 - x)
    area = dt * ((e[..., 1:] + e[..., :-1]) / 2).sum(-1)
    costs = np.mean(area + 100 * (x > 1.08).any(-1), axis=1)
    return gains[np.argmin(costs)], costs


def policy_search__right_1(score, theta, nudge, alpha, steps):
    path = [theta * 1.0]
    for _ in range(steps):
        now = path[-1]
        up = np.apply_along_axis(score, 1, now + nudge * np.eye(len(now)))
        down = np.apply_along_axis(score, 1, now - nudge * np.eye(len(now)))
        path.append(now + alpha * (up - down) / (2 * nudge))
    return np.vstack(path)


def policy_search__right_2(score, theta, nudge, alpha, steps):
    H = np.zeros((steps + 1, len(theta)))
    H[0, :] = theta
    for k in range(steps):
        w = H[k].copy()
        for i in range(len(w)):
            w[i] = H[k, i] - nudge
            lo = score(w)
            w[i] = H[k, i] + nudge
            hi = score(w)
            w[i] = H[k, i]
            H[k + 1, i] = H[k, i] + alpha * (hi - lo) / nudge / 2
    return H


def policy_search__wrong_1(score, theta, nudge, alpha, steps):
    """Moves each parameter as soon as its slope is known, not all together."""
    w = theta.astype(float)
    path = [w.copy()]
    for _ in range(steps):
        for e in np.eye(len(w)):
            w = w + alpha * e * (score(w + nudge * e) - score(w - nudge * e)) / (2 * nudge)
        path.append(w.copy())
    return np.array(path)


def policy_search__wrong_2(score, theta, nudge, alpha, steps):
    """Builds the nudge with zeros_like(theta), so an integer start wastes its first step."""
    path = [theta]
    for _ in range(steps):
        g = np.zeros(len(theta))
        for i in range(len(theta)):
            e = np.zeros_like(theta)
            e[i] = nudge
            g[i] = (score(theta + e) - score(theta - e)) / (2 * nudge)
        theta = theta + alpha * g
        path.append(theta)
    return np.array(path)


def policy_search__wrong_3(score, theta, nudge, alpha, steps):
    """Writes / 2 * nudge, which multiplies by nudge."""
    path = [np.array(theta, float)]
    for _ in range(steps):
        w = path[-1]
        g = [(score(w + e) - score(w - e)) / 2 * nudge for e in nudge * np.eye(len(w))]
        path.append(w + alpha * np.array(g))
    return np.stack(path)


def prior_values__right_1(distances, gamma, step_cost, goal_reward):
    table = [0.0, goal_reward]
    while len(table) <= max(distances, default=0):
        table.append(gamma * table[-1] - step_cost)
    return np.array([table[int(d)] for d in distances], dtype=float)


def prior_values__right_2(distances, gamma, step_cost, goal_reward):
    forever = -step_cost / (1 - gamma)
    v = forever + (goal_reward - forever) * gamma ** (distances - 1.0)
    v[distances == 0] = 0
    return v


def prior_values__wrong_1(distances, gamma, step_cost, goal_reward):
    """Also charges step_cost for the move into the goal."""
    v = gamma ** (distances - 1.0) * goal_reward - step_cost * (1 - gamma**distances) / (1 - gamma)
    return np.where(distances > 0, v, 0.0)


def prior_values__wrong_2(distances, gamma, step_cost, goal_reward):
    """No special case for distance 0, so the goal is worth goal_reward."""
    g = gamma ** np.maximum(distances - 1, 0)
    return g * goal_reward - step_cost * (1 - g) / (1 - gamma)


def prior_values__wrong_3(distances, gamma, step_cost, goal_reward):
    """zeros_like(distances) is an integer array, so the values are truncated."""
    v = np.zeros_like(distances)
    for i, d in enumerate(distances):
        if d > 0:
            pay = [-step_cost] * (int(d) - 1) + [goal_reward]
            v[i] = sum(r * gamma**t for t, r in enumerate(pay))
    return v


def circling_bonus__right_1(distance, gamma, step_cost, goal_reward):
    return (1 + gamma) * gamma ** (distance - 2) * (step_cost + (1 - gamma) * goal_reward)


def circling_bonus__right_2(distance, gamma, step_cost, goal_reward):
    walk = goal_reward
    for _ in range(distance - 1):
        walk = gamma * walk - step_cost
    A = np.array([[gamma, 0.0], [1.0, -1.0]])
    b = np.array([walk + step_cost, gamma * walk - step_cost])
    return np.linalg.solve(A, b)[1]


def circling_bonus__wrong_1(distance, gamma, step_cost, goal_reward):
    """Does not discount the bonus, as if the first move paid it."""
    v = prior_values(np.array([distance]), gamma, step_cost, goal_reward)[0]
    return v * (1 - gamma**2) + step_cost * (1 + gamma)


def circling_bonus__wrong_2(distance, gamma, step_cost, goal_reward):
    """Charges 2 * step_cost a lap, without discounting the second move's cost."""
    v = prior_values(np.array([distance]), gamma, step_cost, goal_reward)[0]
    return ((1 - gamma * gamma) * v + 2 * step_cost) / gamma


def circling_bonus__wrong_3(distance, gamma, step_cost, goal_reward):
    """Cuts circling for ever off at 200 moves, which is short for gamma near 1."""
    v = prior_values(np.array([distance]), gamma, step_cost, goal_reward)[0]
    w = gamma ** np.arange(200)
    return float((v + step_cost * w.sum()) / w[1::2].sum())


def shape_rewards__right_1(r, potential, terminal, gamma):
    out = r.astype(float)
    for s in np.flatnonzero(~terminal):
        out[s, :, :] -= potential[s]
        out[:, :, s] += gamma * potential[s]
    return out


def shape_rewards__right_2(r, potential, terminal, gamma):
    phi = potential * (1 - terminal)
    return r + np.expand_dims(np.add.outer(-phi, gamma * phi), 1)


def shape_rewards__wrong_1(r, potential, terminal, gamma):
    """Zeroes a terminal state's potential only on entering it, not on leaving."""
    return r + gamma * np.where(terminal, 0, potential) - potential[:, None, None]


def shape_rewards__wrong_2(r, potential, terminal, gamma):
    """Skips the terminal states' rows entirely, so they get no gamma * potential[s_next]."""
    out = np.array(r, dtype=float)
    for s in range(len(r)):
        if terminal[s]:
            continue
        for t in range(len(r)):
            out[s, :, t] += (0 if terminal[t] else gamma * potential[t]) - potential[s]
    return out


def shape_rewards__wrong_3(r, potential, terminal, gamma):
    """asarray does not copy, so the caller's float potential is zeroed at terminal states."""
    phi = np.asarray(potential, dtype=float)
    phi[terminal] = 0.0
    return r + gamma * phi.reshape(1, 1, -1) - phi.reshape(-1, 1, 1)
