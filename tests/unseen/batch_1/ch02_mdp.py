# ruff: noqa
import math

import numpy as np


def discounted_return__right_1(rewards, gamma):
    total = 0.0
    for reward in reversed(rewards):
        total = reward + gamma * total
    return total


def discounted_return__right_2(rewards, gamma):
    return float(np.dot(rewards, np.power(float(gamma), np.arange(len(rewards)))))


def discounted_return__wrong_1(rewards, gamma):
    """Counts the steps from 1, so the first reward is discounted too."""
    return float(sum(gamma**t * r for t, r in enumerate(rewards, 1)))


def discounted_return__wrong_2(rewards, gamma):
    """Starts from the last reward, so it crashes when there are no rewards."""
    g = float(rewards[-1])
    for t in range(len(rewards) - 2, -1, -1):
        g = rewards[t] + gamma * g
    return g


def discounted_return__wrong_3(rewards, gamma):
    """Keeps the discounted terms in an array of the rewards' type, truncating integers."""
    terms = np.zeros_like(rewards)
    for t in range(len(rewards)):
        terms[t] = rewards[t] * gamma**t
    return float(terms.sum())


def returns_to_go__right_1(rewards, ends, gamma):
    out, g = [], 0.0
    for r, end in zip(rewards[::-1], ends[::-1]):
        g = float(r) if end else r + gamma * g
        out.append(g)
    return np.array(out[::-1])


def returns_to_go__right_2(rewards, ends, gamma):
    episodes = np.split(rewards, np.flatnonzero(ends) + 1)
    return np.array(
        [discounted_return(e[t:], gamma) for e in episodes for t in range(len(e))], dtype=float
    )


def returns_to_go__wrong_1(rewards, ends, gamma):
    """Resets the running return after the flagged step instead of before it."""
    out = np.zeros(len(rewards))
    g = 0.0
    for t in reversed(range(len(rewards))):
        g = rewards[t] + gamma * g
        out[t] = g
        if ends[t]:
            g = 0.0
    return out


def returns_to_go__wrong_2(rewards, ends, gamma):
    """Handles only flagged episodes, so an unfinished last episode is left at 0."""
    out = np.zeros(len(rewards))
    start = 0
    for stop in np.where(ends)[0]:
        for t in range(start, stop + 1):
            out[t] = discounted_return(rewards[t : stop + 1], gamma)
        start = stop + 1
    return out


def returns_to_go__wrong_3(rewards, ends, gamma):
    """np.asarray does not copy float rewards, so they are overwritten in place."""
    g = np.asarray(rewards, dtype=float)
    for t in range(len(g) - 2, -1, -1):
        if not ends[t]:
            g[t] += gamma * g[t + 1]
    return g


def tie_discount__right_1(reward_a, steps_a, reward_b, steps_b):
    return (reward_a / reward_b) ** (1 / (steps_b - steps_a))


def tie_discount__right_2(reward_a, steps_a, reward_b, steps_b):
    (n, near), (m, far) = sorted([(steps_a, reward_a), (steps_b, reward_b)])
    low, high = 0.0, 1.0
    for _ in range(100):
        mid = (low + high) / 2
        if far * mid ** (m - n) < near:
            low = mid
        else:
            high = mid
    return high


def tie_discount__wrong_1(reward_a, steps_a, reward_b, steps_b):
    """Takes abs of the step gap without swapping the rewards, so it fails when A is longer."""
    return (reward_a / reward_b) ** (1 / abs(steps_b - steps_a))


def tie_discount__wrong_2(reward_a, steps_a, reward_b, steps_b):
    """Counts only one of the routes from 1, so the exponent is off by one."""
    if steps_a > steps_b:
        reward_a, steps_a, reward_b, steps_b = reward_b, steps_b, reward_a, steps_a
    return math.exp(math.log(reward_a / reward_b) / (steps_b - (steps_a - 1)))


def tie_discount__wrong_3(reward_a, steps_a, reward_b, steps_b):
    """Returns 0 instead of 1 when the two rewards are equal."""
    if reward_a < reward_b:
        return math.pow(reward_a / reward_b, 1 / (steps_b - steps_a))
    if reward_b < reward_a:
        return math.pow(reward_b / reward_a, 1 / (steps_a - steps_b))
    return 0.0


def dynamics_table__right_1(lands, terminal, slip):
    n = len(lands)
    p = np.zeros((n, 4, n))
    for s in range(n):
        for a in range(4):
            if terminal[s]:
                p[s, a, s] = 1
                continue
            p[s, a, lands[s, a]] += 1 - slip
            p[s, a, lands[s, (a + 1) % 4]] += slip / 2
            p[s, a, lands[s, a - 1]] += slip / 2
    return p


def dynamics_table__right_2(lands, terminal, slip):
    n = len(terminal)
    hot = np.eye(n)[np.where(terminal[:, None], np.arange(n)[:, None], lands)]
    return (1 - slip) * hot + slip / 2 * (np.roll(hot, 1, axis=1) + np.roll(hot, -1, axis=1))


def dynamics_table__wrong_1(lands, terminal, slip):
    """Fancy-indexed += does not add up outcomes that land on the same cell."""
    n = lands.shape[0]
    p = np.zeros((n, 4, n))
    for s, a in np.ndindex(n, 4):
        if terminal[s]:
            p[s, a, s] = 1.0
        else:
            p[s, a, lands[s, [a, (a + 1) % 4, (a - 1) % 4]]] += [1 - slip, slip / 2, slip / 2]
    return p


def dynamics_table__wrong_2(lands, terminal, slip):
    """Overwrites the terminal rows of the caller's lands array."""
    n = len(lands)
    for s in np.flatnonzero(terminal):
        lands[s] = s
    p = np.zeros((n, 4, n))
    for a in range(4):
        for turn, chance in ((0, 1 - slip), (1, slip / 2), (3, slip / 2)):
            p[np.arange(n), a, lands[:, (a + turn) % 4]] += chance
    return p


def dynamics_table__wrong_3(lands, terminal, slip):
    """Sets a terminal state's self-loop to 1 without clearing its other transitions."""
    hot = np.eye(len(lands))[lands]
    p = (1 - slip) * hot + slip / 2 * hot[:, [1, 2, 3, 0]] + slip / 2 * hot[:, [3, 0, 1, 2]]
    for s, over in enumerate(terminal):
        if over:
            p[s, :, s] = 1.0
    return p


def induced_chain__right_1(p, r, policy):
    return np.einsum("sa,sat->st", policy, p), np.einsum("sa,sat,sat->s", policy, p, r)


def induced_chain__right_2(p, r, policy):
    n, m = policy.shape
    chain, pay = np.zeros((n, n)), np.zeros(n)
    for s in range(n):
        for a in range(m):
            chain[s] += policy[s, a] * p[s, a]
            pay[s] += policy[s, a] * (p[s, a] @ r[s, a])
    return chain, pay


def induced_chain__wrong_1(p, r, policy):
    """Averages p and r over the actions separately, and then multiplies the averages."""
    chain = (policy[:, :, None] * p).sum(axis=1)
    reward = (policy[:, :, None] * r).sum(axis=1)
    return chain, (chain * reward).sum(axis=1)


def induced_chain__wrong_2(p, r, policy):
    """Takes only the likeliest action in each state, ignoring a stochastic policy."""
    s, a = np.arange(len(p)), policy.argmax(axis=1)
    return p[s, a], np.sum(p[s, a] * r[s, a], axis=-1)


def induced_chain__wrong_3(p, r, policy):
    """Weights the caller's p by the policy in place."""
    p *= policy[..., np.newaxis]
    return p.sum(1), (p * r).sum((1, 2))


def markov_state__right_1(angles, dt):
    if len(angles) == 1:
        return np.concatenate([angles[0], np.zeros(angles.shape[1])])
    return np.hstack([angles[-1], np.diff(np.unwrap(angles, axis=0), axis=0)[-1] / dt])


def markov_state__right_2(angles, dt):
    now = list(angles[-1])
    before = angles[-2] if len(angles) > 1 else now
    speeds = [math.atan2(math.sin(a - b), math.cos(a - b)) / dt for a, b in zip(now, before)]
    return np.array(now + speeds)


def markov_state__wrong_1(angles, dt):
    """Corrects only the jump from pi to -pi, and not the jump the other way."""
    if len(angles) < 2:
        return np.append(angles[-1], np.zeros_like(angles[-1]))
    change = angles[-1] - angles[-2]
    change = np.where(change < -np.pi, change + 2 * np.pi, change)
    return np.append(angles[-1], change / dt)


def markov_state__wrong_2(angles, dt):
    """Returns the unwrapped latest angles instead of the readings."""
    smooth = np.unwrap(angles, axis=0)
    previous = smooth[max(len(smooth) - 2, 0)]
    return np.r_[smooth[-1], (smooth[-1] - previous) / dt]


def markov_state__wrong_3(angles, dt):
    """Wraps the velocity after dividing by dt, so speeds above pi are wrong."""
    steps, joints = angles.shape
    state = np.zeros(2 * joints)
    state[:joints] = angles[-1]
    if steps > 1:
        velocity = (angles[-1] - angles[-2]) / dt
        state[joints:] = (velocity + np.pi) % (2 * np.pi) - np.pi
    return state
