# ruff: noqa
import math

import numpy as np


def discounted_return__right_1(rewards, gamma):
    return float(np.polyval(np.flip(rewards).astype(float), gamma))


def discounted_return__right_2(rewards, gamma):
    total = 0
    w = 1
    for i in range(len(rewards)):
        total += w * rewards[i]
        w *= gamma
    return total


def discounted_return__wrong_1(rewards, gamma):
    """cumprod starts at gamma, so even the first reward is discounted."""
    return float(rewards @ np.cumprod(np.full(len(rewards), gamma)))


def discounted_return__wrong_2(rewards, gamma):
    """Starts from rewards[-1], so crashes on an empty episode."""
    g = rewards[-1]
    for r in rewards[-2::-1]:
        g = r + gamma * g
    return float(g)


def discounted_return__wrong_3(rewards, gamma):
    """Keeps the weights in ones_like(rewards), which truncates them for integer rewards."""
    w = np.ones_like(rewards)
    for t in range(1, len(w)):
        w[t] = gamma * w[t - 1]
    return float(np.dot(w, rewards))


def returns_to_go__right_1(rewards, ends, gamma):
    out = []
    for ep in np.split(rewards, np.flatnonzero(ends) + 1):
        out.extend(discounted_return(ep[t:], gamma) for t in range(len(ep)))
    return np.array(out, dtype=float)


def returns_to_go__right_2(rewards, ends, gamma):
    G = np.array(rewards, dtype=float)
    t = len(G) - 2
    while t >= 0:
        if not ends[t]:
            G[t] += gamma * G[t + 1]
        t -= 1
    return G


def returns_to_go__wrong_1(rewards, ends, gamma):
    """asarray does not copy, so float rewards are overwritten in place."""
    G = np.asarray(rewards, dtype=float)
    for t in range(len(G) - 2, -1, -1):
        G[t] += gamma * G[t + 1] * (1 - ends[t])
    return G


def returns_to_go__wrong_2(rewards, ends, gamma):
    """Only handles episodes closed by a flag, so an unfinished last episode stays zero."""
    G = np.zeros(len(rewards))
    start = 0
    for stop in np.where(ends)[0]:
        for t in range(start, stop + 1):
            G[t] = discounted_return(rewards[t:stop + 1], gamma)
        start = stop + 1
    return G


def returns_to_go__wrong_3(rewards, ends, gamma):
    """Tests `done is True`, which never holds for NumPy booleans, so episodes run together."""
    out, g = [], 0.0
    for r, done in zip(reversed(rewards), reversed(ends)):
        if done is True:
            g = 0.0
        g = r + gamma * g
        out.insert(0, g)
    return np.array(out)


def tie_discount__right_1(reward_a, steps_a, reward_b, steps_b):
    return math.exp((math.log(reward_b) - math.log(reward_a)) / (steps_a - steps_b))


def tie_discount__right_2(reward_a, steps_a, reward_b, steps_b):
    (n1, r1), (n2, r2) = sorted([(steps_a, reward_a), (steps_b, reward_b)])
    lo, hi = 0.0, 1.0
    for _ in range(100):
        mid = (lo + hi) / 2
        if r2 * mid ** (n2 - n1) < r1:
            lo = mid
        else:
            hi = mid
    return hi


def tie_discount__wrong_1(reward_a, steps_a, reward_b, steps_b):
    """abs on the length difference only, so it is above 1 when A is the longer route."""
    return (reward_a / reward_b) ** (1 / abs(steps_b - steps_a))


def tie_discount__wrong_2(reward_a, steps_a, reward_b, steps_b):
    """Missing brackets: divides the ratio by the gap and does not take the root."""
    gap = abs(steps_a - steps_b)
    return (min(reward_a, reward_b) / max(reward_a, reward_b)) ** 1 / gap


def tie_discount__wrong_3(reward_a, steps_a, reward_b, steps_b):
    """Searches a grid of step 0.001, so the answer is only approximate."""
    g = np.linspace(0.001, 1, 1000)
    gap = np.log(reward_a / reward_b) + (steps_a - steps_b) * np.log(g)
    return float(g[np.argmin(np.abs(gap))])


def dynamics_table__right_1(lands, terminal, slip):
    I = np.eye(len(lands))
    E = I[lands]
    p = (1 - slip) * E + slip / 2 * (np.roll(E, 1, axis=1) + np.roll(E, -1, axis=1))
    return np.where(terminal[:, None, None], I[:, None, :], p)


def dynamics_table__right_2(lands, terminal, slip):
    S = lands.shape[0]
    p = np.zeros((S, 4, S))
    for s, a, d in np.ndindex(S, 4, 4):
        target = s if terminal[s] else lands[s][d]
        p[s][a][target] += [1 - slip, slip / 2, 0, slip / 2][(d - a) % 4]
    return p


def dynamics_table__wrong_1(lands, terminal, slip):
    """Fancy-index += does not accumulate when two directions land in the same cell."""
    S = len(lands)
    p = np.zeros((S, 4, S))
    for s in range(S):
        if terminal[s]:
            p[s, :, s] = 1
            continue
        for a in range(4):
            p[s, a, lands[s, [a, a - 1, (a + 1) % 4]]] += [1 - slip, slip / 2, slip / 2]
    return p


def dynamics_table__wrong_2(lands, terminal, slip):
    """Overwrites the terminal rows of the caller's lands."""
    S = len(lands)
    lands[terminal] = np.flatnonzero(terminal)[:, None]
    p = np.zeros((S, 4, S))
    for a in range(4):
        for k, w in ((0, 1 - slip), (1, slip / 2), (3, slip / 2)):
            p[np.arange(S), a, lands[:, (a + k) % 4]] += w
    return p


def dynamics_table__wrong_3(lands, terminal, slip):
    """Sets a terminal state's self-loop without clearing its other transitions."""
    S = len(lands)
    p = np.zeros((S, 4, S))
    for s in range(S):
        for a in range(4):
            p[s, a, lands[s, a]] += 1 - slip
            p[s, a, lands[s, a - 1]] += slip / 2
            p[s, a, lands[s, a - 3]] += slip / 2
    p[terminal, :, terminal] = 1.0
    return p


def induced_chain__right_1(p, r, policy):
    S, A = policy.shape
    P = np.zeros((S, S))
    R = np.zeros(S)
    for a in range(A):
        W = np.diag(policy[:, a]) @ p[:, a, :]
        P += W
        R += np.diag(W @ r[:, a, :].T)
    return P, R


def induced_chain__right_2(p, r, policy):
    chain = [pi @ ps for pi, ps in zip(policy, p)]
    pay = [np.sum(pi @ (ps * rs)) for pi, ps, rs in zip(policy, p, r)]
    return np.array(chain), np.array(pay)


def induced_chain__wrong_1(p, r, policy):
    """Averages p and r over actions separately, and then multiplies them."""
    chain = np.einsum("sa,sat->st", policy, p)
    rbar = np.einsum("sa,sat->st", policy, r)
    return chain, (chain * rbar).sum(1)


def induced_chain__wrong_2(p, r, policy):
    """Treats the policy as deterministic, taking its likeliest action."""
    s, a = np.arange(len(p)), policy.argmax(1)
    return p[s, a], (p[s, a] * r[s, a]).sum(-1)


def induced_chain__wrong_3(p, r, policy):
    """Keeps pay in r's dtype, so it is truncated for integer rewards."""
    S = len(p)
    chain, pay = np.zeros((S, S)), np.zeros(S, dtype=r.dtype)
    for s in range(S):
        chain[s] = policy[s] @ p[s]
        pay[s] = policy[s] @ (p[s] * r[s]).sum(axis=1)
    return chain, pay


def markov_state__right_1(angles, dt):
    tail = np.unwrap(angles[-2:], axis=0)
    return np.r_[angles[-1], (tail[-1] - tail[0]) / dt]


def markov_state__right_2(angles, dt):
    T, J = angles.shape
    x = np.zeros(2 * J)
    for j in range(J):
        x[j] = angles[T - 1, j]
        if T > 1:
            d = angles[T - 1, j] - angles[T - 2, j]
            x[J + j] = math.atan2(math.sin(d), math.cos(d)) / dt
    return x


def markov_state__wrong_1(angles, dt):
    """Wraps with C's fmod, which leaves a jump below -pi unwrapped."""
    d = angles[-1] - angles[max(len(angles) - 2, 0)]
    return np.hstack([angles[-1], (np.fmod(d + np.pi, 2 * np.pi) - np.pi) / dt])


def markov_state__wrong_2(angles, dt):
    """np.unwrap runs along its default last axis (joints), not along time."""
    if len(angles) == 1:
        return np.append(angles[0], np.zeros(angles.shape[1]))
    return np.append(angles[-1], np.diff(np.unwrap(angles), axis=0)[-1] / dt)


def markov_state__wrong_3(angles, dt):
    """Returns the unwrapped latest angles, not the readings."""
    q = np.unwrap(angles, axis=0)
    v = (q[-1] - q[-2]) / dt if len(q) > 1 else np.zeros(q.shape[1])
    return np.concatenate((q[-1], v))
