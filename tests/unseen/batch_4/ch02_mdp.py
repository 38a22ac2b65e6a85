# ruff: noqa
import math

import numpy as np
from scipy.signal import lfilter


def discounted_return__right_1(rewards, gamma):
    return float(np.polyval(np.asarray(rewards, dtype=float)[::-1], gamma))


def discounted_return__right_2(rewards, gamma):
    return sum(reward * gamma**t for t, reward in enumerate(rewards))


def discounted_return__wrong_1(rewards, gamma):
    """Builds the weights with cumprod, so the first reward is discounted too."""
    return float(rewards @ np.cumprod(np.full(len(rewards), gamma)))


def discounted_return__wrong_2(rewards, gamma):
    """Computes gamma**t as exp(t log gamma), which is NaN at gamma = 0."""
    return np.sum(rewards * np.exp(np.arange(len(rewards)) * np.log(gamma)))


def discounted_return__wrong_3(rewards, gamma):
    """Starts from rewards[0], which fails when there are no rewards."""
    total = float(rewards[0])
    for t in range(1, len(rewards)):
        total += gamma**t * rewards[t]
    return total


def returns_to_go__right_1(rewards, ends, gamma):
    pieces = np.split(np.asarray(rewards, float), np.flatnonzero(ends) + 1)
    done = [lfilter([1.0], [1.0, -gamma], x[::-1])[::-1] for x in pieces if len(x)]
    return np.concatenate(done) if done else np.zeros(0)


def returns_to_go__right_2(rewards, ends, gamma):
    out = []
    for start in range(len(rewards)):
        stop = start
        while stop < len(rewards) - 1 and not ends[stop]:
            stop += 1
        out.append(discounted_return(rewards[start : stop + 1], gamma))
    return np.array(out, dtype=float)


def returns_to_go__wrong_1(rewards, ends, gamma):
    """Drops to zeros for a last episode whose final flag is not set."""
    out = np.zeros(len(rewards))
    start = 0
    for stop in np.where(ends)[0]:
        for t in range(start, stop + 1):
            out[t] = discounted_return(rewards[t : stop + 1], gamma)
        start = stop + 1
    return out


def returns_to_go__wrong_2(rewards, ends, gamma):
    """Divides a reversed cumsum by gamma**t, which is NaN at gamma = 0 or on underflow."""
    out = []
    for piece in np.split(rewards, np.flatnonzero(ends) + 1):
        w = float(gamma) ** np.arange(len(piece))
        out.append(np.cumsum((piece * w)[::-1])[::-1] / w)
    return np.concatenate(out)


def returns_to_go__wrong_3(rewards, ends, gamma):
    """Works in np.asarray(rewards, float), which overwrites the caller's float array."""
    g = np.asarray(rewards, dtype=float)
    for t in range(len(g) - 2, -1, -1):
        if not ends[t]:
            g[t] += gamma * g[t + 1]
    return g


def tie_discount__right_1(reward_a, steps_a, reward_b, steps_b):
    return np.exp((np.log(reward_b) - np.log(reward_a)) / (steps_a - steps_b))


def tie_discount__right_2(reward_a, steps_a, reward_b, steps_b):
    (n, near), (m, far) = sorted([(steps_a, reward_a), (steps_b, reward_b)])
    lo, hi = 0.0, 1.0
    for _ in range(100):
        mid = (lo + hi) / 2
        if far * mid ** (m - n) < near:
            lo = mid
        else:
            hi = mid
    return hi


def tie_discount__wrong_1(reward_a, steps_a, reward_b, steps_b):
    """Takes the absolute gap in steps, so it gives the reciprocal when A is longer."""
    return math.pow(reward_a / reward_b, 1 / abs(steps_a - steps_b))


def tie_discount__wrong_2(reward_a, steps_a, reward_b, steps_b):
    """Lacks brackets round the exponent, so it divides by the gap rather than rooting."""
    small, big = sorted([reward_a, reward_b])
    return (small / big) ** 1 / abs(steps_b - steps_a)


def tie_discount__wrong_3(reward_a, steps_a, reward_b, steps_b):
    """Searches a grid of spacing 0.001, so the answer has only three decimals."""
    grid = np.linspace(0.001, 1, 1000)
    gap = np.log(reward_a / reward_b) + (steps_a - steps_b) * np.log(grid)
    return float(grid[np.abs(gap).argmin()])


def dynamics_table__right_1(lands, terminal, slip):
    n = len(lands)
    hot = np.eye(n)[np.where(terminal[:, None], np.arange(n)[:, None], lands)]
    return (1 - slip) * hot + slip / 2 * (np.roll(hot, 1, 1) + np.roll(hot, -1, 1))


def dynamics_table__right_2(lands, terminal, slip):
    table = []
    for s, row in enumerate(lands):
        per_action = []
        for a in range(4):
            ends = [s] * 3 if terminal[s] else [row[a], row[a - 1], row[(a + 1) % 4]]
            weights = [1 - slip, slip / 2, slip / 2]
            per_action.append(np.bincount(ends, weights, minlength=len(lands)))
        table.append(per_action)
    return np.array(table)


def dynamics_table__wrong_1(lands, terminal, slip):
    """Uses += with a fancy index, so outcomes that land on one cell do not add up."""
    n = len(lands)
    p = np.zeros((n, 4, n))
    for s, a in np.ndindex(n, 4):
        if terminal[s]:
            p[s, a, s] = 1
        else:
            p[s, a, lands[s, [a - 1, (a + 1) % 4, a]]] += [slip / 2, slip / 2, 1 - slip]
    return p


def dynamics_table__wrong_2(lands, terminal, slip):
    """Rewrites the terminal rows of the caller's lands array."""
    n = len(terminal)
    lands[terminal] = np.flatnonzero(terminal)[:, None]
    turn = (1 - slip) * np.eye(4) + slip / 2 * (np.add.outer(range(4), range(4)) % 2)
    return turn @ np.eye(n)[lands]


def dynamics_table__wrong_3(lands, terminal, slip):
    """Sets a terminal state's self-loop to 1 without clearing its other transitions."""
    n = lands.shape[0]
    p = np.zeros((n, 4, n))
    for s in range(n):
        for a in range(4):
            p[s][a][lands[s][a]] += 1 - slip
            p[s][a][lands[s][(a + 1) % 4]] += slip / 2
            p[s][a][lands[s][(a + 3) % 4]] += slip / 2
        if terminal[s]:
            p[s, :, s] = 1
    return p


def induced_chain__right_1(p, r, policy):
    chain = (policy[:, None, :] @ p)[:, 0]
    return chain, np.einsum("ij,ijk,ijk->i", policy, p, r)


def induced_chain__right_2(p, r, policy):
    chain, pay = [], []
    for ps, rs, pi in zip(p, r, policy):
        chain.append(np.average(ps, axis=0, weights=pi))
        pay.append(sum(w * np.dot(x, y) for w, x, y in zip(pi, ps, rs)))
    return np.array(chain), np.array(pay)


def induced_chain__wrong_1(p, r, policy):
    """Averages p and r over actions separately, and multiplies the averages."""
    chain = np.einsum("sa,san->sn", policy, p)
    reward = np.einsum("sa,san->sn", policy, r)
    return chain, (chain * reward).sum(1)


def induced_chain__wrong_2(p, r, policy):
    """Squeezes every axis of length 1, so a one-state world loses its shapes."""
    w = policy[:, None, :]
    return np.squeeze(w @ p), np.squeeze(w @ (p * r).sum(2, keepdims=True))


def induced_chain__wrong_3(p, r, policy):
    """Follows only the likeliest action of a stochastic policy."""
    s = np.arange(len(p))
    a = np.argmax(policy, axis=1)
    return p[s, a], np.sum(p[s, a] * r[s, a], axis=1)


def markov_state__right_1(angles, dt):
    before = angles[max(len(angles) - 2, 0)]
    return np.r_[angles[-1], np.angle(np.exp(1j * (angles[-1] - before))) / dt]


def markov_state__right_2(angles, dt):
    state = [float(x) for x in angles[-1]]
    for history in angles.T:
        turn = history[-1] - history[-2] if len(history) > 1 else 0.0
        state.append(math.remainder(turn, math.tau) / dt)
    return np.array(state)


def markov_state__wrong_1(angles, dt):
    """Calls np.unwrap on its default axis, across joints rather than time."""
    if len(angles) < 2:
        return np.hstack([angles[0], 0 * angles[0]])
    smooth = np.unwrap(angles)
    return np.hstack([angles[-1], (smooth[-1] - smooth[-2]) / dt])


def markov_state__wrong_2(angles, dt):
    """Returns the unwrapped latest angles, which can lie outside -pi to pi."""
    theta = np.unwrap(angles, axis=0)
    omega = np.diff(theta, axis=0, prepend=theta[:1]) / dt
    return np.append(theta[-1], omega[-1])


def markov_state__wrong_3(angles, dt):
    """Wraps with fmod, which keeps the sign and so leaves jumps below -pi alone."""
    now = angles[-1]
    change = now - angles[-2] if angles.shape[0] > 1 else np.zeros(len(now))
    return np.concatenate((now, (np.fmod(change + np.pi, 2 * np.pi) - np.pi) / dt))
