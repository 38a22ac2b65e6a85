# ruff: noqa
import collections
import math

import numpy as np
from scipy import stats


def gaussian_log_prob__right_1(actions, mean, log_std):
    return stats.norm(mean, np.exp(log_std)).logpdf(actions).sum(-1)


def gaussian_log_prob__right_2(actions, mean, log_std):
    total = 0.0
    for k, ls in enumerate(log_std):
        var = math.exp(2 * ls)
        gap = actions[..., k] - mean[..., k]
        total = total - gap**2 / (2 * var) - 0.5 * math.log(2 * math.pi * var)
    return total


def gaussian_log_prob__wrong_1(actions, mean, log_std):
    """Takes the constant's K from len(actions), which is the batch size for a batch."""
    chi2 = (actions - mean) ** 2 @ np.exp(-2 * log_std)
    return -0.5 * chi2 - log_std.sum() - len(actions) / 2 * np.log(2 * np.pi)


def gaussian_log_prob__wrong_2(actions, mean, log_std):
    """Takes the log of the density, which underflows far from the mean."""
    return np.log(stats.norm.pdf(actions, mean, np.exp(log_std))).sum(axis=-1)


def gaussian_log_prob__wrong_3(actions, mean, log_std):
    """Adds 1e-8 to the variance, which spoils narrow Gaussians."""
    var = np.exp(log_std) ** 2 + 1e-8
    return np.sum(-np.square(actions - mean) / (2 * var) - log_std - np.log(2 * np.pi) / 2, -1)


def gaussian_sample__right_1(mean, log_std, rng):
    u, w = rng.random((2, *mean.shape))
    return mean + np.exp(log_std) * np.sqrt(-2 * np.log1p(-u)) * np.cos(2 * np.pi * w)


def gaussian_sample__right_2(mean, log_std, rng):
    out = np.empty(mean.shape)
    for k in range(len(log_std)):
        out[..., k] = rng.normal(mean[..., k], math.exp(log_std[k]))
    return out


def gaussian_sample__wrong_1(mean, log_std, rng):
    """Draws only K noises, which the whole batch shares."""
    return mean + rng.normal(0, np.exp(log_std))


def gaussian_sample__wrong_2(mean, log_std, rng):
    """Puts the standard deviations rather than the variances in the covariance."""
    cov = np.diag(np.exp(log_std))
    return mean + rng.multivariate_normal(np.zeros(len(cov)), cov, size=mean.shape[:-1])


def gaussian_sample__wrong_3(mean, log_std, rng):
    """Fills zeros_like(mean), which truncates the actions when the means are integers."""
    out = np.zeros_like(mean)
    for index in np.ndindex(mean.shape):
        out[index] = mean[index] + np.exp(log_std[index[-1]]) * rng.standard_normal()
    return out


def gaussian_score__right_1(actions, mean, log_std):
    pull = (actions - mean) * np.exp(-2.0 * log_std)
    return pull, pull * (actions - mean) - 1


def gaussian_score__right_2(actions, mean, log_std):
    d_mean, d_log = np.zeros(actions.shape), np.zeros(actions.shape)
    for i in np.ndindex(actions.shape):
        sigma = math.exp(log_std[i[-1]])
        gap = actions[i] - mean[i]
        d_mean[i] = gap / sigma**2
        d_log[i] = sigma * (gap**2 / sigma**3 - 1 / sigma)
    return d_mean, d_log


def gaussian_score__wrong_1(actions, mean, log_std):
    """Differentiates with respect to sigma rather than log sigma."""
    s, d = np.exp(log_std), actions - mean
    return d / s**2, d**2 / s**3 - 1 / s


def gaussian_score__wrong_2(actions, mean, log_std):
    """Divides the difference in place, which raises when actions and mean are integers."""
    std = np.exp(log_std)
    z = actions - mean
    z /= std
    return z / std, z * z - 1


def gaussian_score__wrong_3(actions, mean, log_std):
    """Misses the chain rule's 1 / sigma in the gradient for the mean."""
    z = (actions - mean) / np.exp(log_std)
    return z, np.square(z) - 1.0


def pd_rollout__right_1(kp, kd, mass, delay, dt, steps):
    x = v = np.zeros(np.broadcast(kp, kd, mass).shape)
    pipe = collections.deque([0.0] * delay)
    out = np.empty(x.shape + (steps,))
    for t in range(steps):
        pipe.append(kp * (1 - x) - kd * v)
        v = v + pipe.popleft() / mass * dt
        out[..., t] = x = x + v * dt
    return out


def pd_rollout__right_2(kp, kd, mass, delay, dt, steps):
    kp, kd, mass = np.broadcast_arrays(kp, kd, mass)
    x, v = np.zeros((2, steps + 1, *kp.shape))
    for t in range(steps):
        then = t - delay
        force = kp * (1 - x[then]) - kd * v[then] if then >= 0 else 0
        v[t + 1] = v[t] + dt * force / mass
        x[t + 1] = x[t] + dt * v[t + 1]
    return np.moveaxis(x[1:], 0, -1)


def pd_rollout__wrong_1(kp, kd, mass, delay, dt, steps):
    """Transposes to put time last, which also reverses two or more leading axes."""
    x = v = 0.0 * (kp + kd + mass)
    commands, path = [0] * delay, []
    for t in range(steps):
        commands.append(kp * (1 - x) - kd * v)
        v = v + commands[t] / mass * dt
        x = x + v * dt
        path.append(x)
    return np.array(path).T


def pd_rollout__wrong_2(kp, kd, mass, delay, dt, steps):
    """Delays the sensing and starts from the rest state, so force acts before any arrives."""
    zero = np.zeros(np.broadcast_shapes(np.shape(kp), np.shape(kd), np.shape(mass)))
    xs, vs = [zero], [zero]
    for t in range(steps):
        i = max(t - delay, 0)
        vs.append(vs[-1] + (kp * (1 - xs[i]) - kd * vs[i]) / mass * dt)
        xs.append(xs[-1] + vs[-1] * dt)
    return np.stack(xs[1:], axis=-1)


def pd_rollout__wrong_3(kp, kd, mass, delay, dt, steps):
    """Stores the commands in kp's dtype, so integer gains truncate the forces."""
    kp, kd, mass = np.broadcast_arrays(kp, kd, mass)
    commands = np.zeros((steps, *kp.shape), dtype=kp.dtype)
    x, v = np.zeros(kp.shape), np.zeros(kp.shape)
    out = np.zeros((*kp.shape, steps))
    for t in range(steps):
        commands[t] = kp * (1 - x) - kd * v
        if t >= delay:
            v += commands[t - delay] / mass * dt
        x += v * dt
        out[..., t] = x
    return out


def draw_dynamics__right_1(low, high, count, rng):
    return low * (high / low) ** rng.random((len(low), count)).T


def draw_dynamics__right_2(low, high, count, rng):
    out = np.zeros((count, len(low)))
    for j, (a, b) in enumerate(zip(low, high)):
        for i in range(count):
            out[i, j] = 10 ** rng.uniform(math.log10(a), math.log10(b))
    return out


def draw_dynamics__wrong_1(low, high, count, rng):
    """Uses one draw for each simulator, so its settings are perfectly correlated."""
    return np.exp(np.log(low) + np.outer(rng.random(count), np.log(high / low)))


def draw_dynamics__wrong_2(low, high, count, rng):
    """Uses scipy's loguniform, which raises when low equals high."""
    return stats.loguniform.rvs(low, high, size=(count, len(low)), random_state=rng)


def draw_dynamics__wrong_3(low, high, count, rng):
    """Draws in log10 but undoes it with exp."""
    logs = [rng.uniform(np.log10(low), np.log10(high)) for _ in range(count)]
    return np.exp(logs)


def tune_gains__right_1(gains, masses, delay, dt, steps):
    kp, kd = gains.T
    x = pd_rollout(kp, kd, masses[:, None], delay, dt, steps)
    costs = dt * np.linalg.norm(1 - x, 1, axis=2).mean(0) + 100 * (x.max(2) > 1.08).mean(0)
    return gains[np.argsort(costs)[0]], costs


def tune_gains__right_2(gains, masses, delay, dt, steps):
    costs = []
    for kp, kd in gains:
        total = 0.0
        for path in pd_rollout(np.array(kp), np.array(kd), masses, delay, dt, steps):
            total += dt * np.abs(path - 1).sum()
            if np.any(path > 1.08):
                total += 100
        costs.append(total / len(masses))
    return gains[costs.index(min(costs))].copy(), np.array(costs)


def tune_gains__wrong_1(gains, masses, delay, dt, steps):
    """Charges a pair the whole 100 if any mass crashes, rather than per rollout."""
    x = pd_rollout(gains[:, :1], gains[:, 1:], masses, delay, dt, steps)
    costs = dt * abs(1 - x).sum(2).mean(1) + 100 * (x > 1.08).any(axis=(1, 2))
    return gains[costs.argmin()], costs


def tune_gains__wrong_2(gains, masses, delay, dt, steps):
    """Tests |x| against the wall, so a swing below -1.08 counts as a crash too."""
    costs = np.zeros(len(gains))
    for m in masses:
        x = pd_rollout(gains[:, 0], gains[:, 1], np.array(m), delay, dt, steps)
        costs += dt * np.abs(1 - x).sum(-1) + np.where(np.abs(x).max(-1) > 1.08, 100, 0)
    return gains[np.argmin(costs)], costs / len(masses)


def tune_gains__wrong_3(gains, masses, delay, dt, steps):
    """Integrates the error by the trapezium rule, which halves the first and last positions."""
    x = pd_rollout(gains[:, 0, None], gains[:, 1, None], masses[None], delay, dt, steps)
    err = np.abs(1 - x)
    area = (dt * (err[..., 1:] + err[..., :-1]) / 2).sum(-1)
    costs = np.mean(area + 100.0 * (x.max(-1) > 1.08), axis=1)
    return gains[np.argmin(costs)], costs


def policy_search__right_1(score, theta, nudge, alpha, steps):
    path = np.tile(theta.astype(float), (steps + 1, 1))
    h = nudge * np.eye(len(theta))
    for t in range(steps):
        down = np.apply_along_axis(score, 1, path[t] - h)
        up = np.apply_along_axis(score, 1, path[t] + h)
        path[t + 1] = path[t] + alpha * (up - down) / (2 * nudge)
    return path


def policy_search__right_2(score, theta, nudge, alpha, steps):
    rows = [[float(x) for x in theta]]

    def slope(row, i):
        up, down = np.array(row), np.array(row)
        up[i] += nudge
        down[i] -= nudge
        return (score(up) - score(down)) / nudge / 2

    for _ in range(steps):
        rows.append([x + alpha * slope(rows[-1], i) for i, x in enumerate(rows[-1])])
    return np.array(rows)


def policy_search__wrong_1(score, theta, nudge, alpha, steps):
    """Makes the nudge with zeros_like(theta), so an integer start truncates it on step one."""
    path = [theta]
    for _ in range(steps):
        slopes = []
        for i in range(len(theta)):
            e = np.zeros_like(theta)
            e[i] = nudge
            slopes.append((score(theta + e) - score(theta - e)) / (2 * nudge))
        theta = theta + alpha * np.array(slopes)
        path.append(theta)
    return np.array(path)


def policy_search__wrong_2(score, theta, nudge, alpha, steps):
    """Never restores a probed parameter, so later slopes are taken with it lowered."""
    path = [np.array(theta, float)]
    for _ in range(steps):
        probe, grad = path[-1].copy(), np.zeros(len(theta))
        for i in range(len(theta)):
            probe[i] += nudge
            high = score(probe)
            probe[i] -= 2 * nudge
            grad[i] = (high - score(probe)) / (2 * nudge)
        path.append(path[-1] + alpha * grad)
    return np.vstack(path)


def policy_search__wrong_3(score, theta, nudge, alpha, steps):
    """Writes / 2 * nudge, which multiplies by the nudge rather than dividing."""
    out = [theta * 1.0]
    for _ in range(steps):
        x = out[-1]
        g = [(score(x + e) - score(x - e)) / 2 * nudge for e in np.eye(x.size) * nudge]
        out.append(x + alpha * np.asarray(g))
    return np.stack(out)


def prior_values__right_1(distances, gamma, step_cost, goal_reward):
    table = [0.0, float(goal_reward)]
    while len(table) <= max(distances, default=0):
        table.append(gamma * table[-1] - step_cost)
    return np.array([table[int(d)] for d in distances])


def prior_values__right_2(distances, gamma, step_cost, goal_reward):
    forever = -step_cost / (1 - gamma)
    return (distances > 0) * (forever + (goal_reward - forever) * gamma ** (distances - 1.0))


def prior_values__wrong_1(distances, gamma, step_cost, goal_reward):
    """Charges the step cost on the move into the goal as well."""
    v = goal_reward * gamma ** (distances - 1.0) - step_cost * (1 - gamma**distances) / (1 - gamma)
    return np.where(distances == 0, 0.0, v)


def prior_values__wrong_2(distances, gamma, step_cost, goal_reward):
    """Has no case for distance 0, so the goal itself is worth goal_reward."""
    out = []
    for d in distances:
        value = float(goal_reward)
        for _ in range(int(d) - 1):
            value = -step_cost + gamma * value
        out.append(value)
    return np.array(out)


def prior_values__wrong_3(distances, gamma, step_cost, goal_reward):
    """Zeroes the goal by clipping at 0, which also removes far states' negative values."""
    w = gamma ** (distances - 1.0)
    return np.clip((w * goal_reward - step_cost * (1 - w) / (1 - gamma)) * (distances > 0), 0, None)


def circling_bonus__right_1(distance, gamma, step_cost, goal_reward):
    return (1 + gamma) * gamma ** (distance - 2) * ((1 - gamma) * goal_reward + step_cost)


def circling_bonus__right_2(distance, gamma, step_cost, goal_reward):
    pay = [-step_cost] * (distance - 1) + [goal_reward]
    finish = sum(x * gamma**t for t, x in enumerate(pay))
    return (finish + step_cost + gamma * step_cost - gamma**2 * finish) / gamma


def circling_bonus__wrong_1(distance, gamma, step_cost, goal_reward):
    """Pays the bonus on the first move of each lap rather than the second."""
    finish = prior_values(np.array([distance]), gamma, step_cost, goal_reward)[0]
    return (finish + step_cost / (1 - gamma)) * (1 - gamma**2)


def circling_bonus__wrong_2(distance, gamma, step_cost, goal_reward):
    """Cuts the endless circling off after 1,000 moves, too soon for gamma near 1."""
    w = gamma ** np.arange(1000)
    finish = prior_values(np.array([distance]), gamma, step_cost, goal_reward).item()
    return float((finish + step_cost * w.sum()) / w[1::2].sum())


def circling_bonus__wrong_3(distance, gamma, step_cost, goal_reward):
    """Leaves both step costs of a lap undiscounted, as 2 * step_cost."""
    (finish,) = prior_values(np.array([distance]), gamma, step_cost, goal_reward)
    return (finish * (1 - gamma * gamma) + 2 * step_cost) / gamma


def shape_rewards__right_1(r, potential, terminal, gamma):
    phi = potential * ~terminal
    return r + np.add.outer(-phi, gamma * phi)[:, np.newaxis]


def shape_rewards__right_2(r, potential, terminal, gamma):
    out = np.array(r, dtype=float)
    for s, value in enumerate(potential):
        if not terminal[s]:
            out[s] -= value
            out[:, :, s] += gamma * value
    return out


def shape_rewards__wrong_1(r, potential, terminal, gamma):
    """Zeroes a terminal potential on entering the state but not on leaving it."""
    return r + gamma * np.where(terminal, 0, potential) - potential.reshape(-1, 1, 1)


def shape_rewards__wrong_2(r, potential, terminal, gamma):
    """Copies the potential with [:], a view, so it zeroes entries of the caller's array."""
    phi = potential[:]
    phi[terminal] = 0
    return r - phi[:, None, None] + gamma * phi[None, None, :]


def shape_rewards__wrong_3(r, potential, terminal, gamma):
    """Skips the rows of terminal states, so they miss gamma times the next potential."""
    out = r.astype(float)
    for s in range(len(r)):
        if terminal[s]:
            continue
        for n in range(len(r)):
            out[s, :, n] += (0 if terminal[n] else gamma * potential[n]) - potential[s]
    return out
