# ruff: noqa
import math

import numpy as np


def discounted_return__right_1(rewards, gamma):
    total = 0.0
    weight = 1.0
    for reward in rewards:
        total += weight * reward
        weight *= gamma
    return total


def discounted_return__right_2(rewards, gamma):
    return float(np.polyval(np.asarray(rewards, dtype=float)[::-1], gamma))


def discounted_return__wrong_1(rewards, gamma):
    """Counts time from 1, so the first reward is discounted."""
    return float(sum(gamma**t * reward for t, reward in enumerate(rewards, 1)))


def discounted_return__wrong_2(rewards, gamma):
    """Starts from rewards[0], which crashes on an empty episode."""
    total = float(rewards[0])
    for t in range(1, len(rewards)):
        total += rewards[t] * gamma**t
    return total


def discounted_return__wrong_3(rewards, gamma):
    """Uses the geometric recursion forwards, so the last reward counts in full."""
    running_add = 0.0
    for r in rewards:
        running_add = running_add * gamma + r
    return running_add


def returns_to_go__right_1(rewards, ends, gamma):
    out = []
    for start in range(len(rewards)):
        stop = start
        while stop < len(rewards) - 1 and not ends[stop]:
            stop += 1
        out.append(discounted_return(rewards[start:stop + 1], gamma))
    return np.array(out)


def returns_to_go__right_2(rewards, ends, gamma):
    returns = []
    running = 0.0
    for reward, done in zip(reversed(rewards), reversed(ends)):
        running = reward + gamma * running * (1 - int(done))
        returns.insert(0, running)
    return np.array(returns, dtype=np.float32)


def returns_to_go__wrong_1(rewards, ends, gamma):
    """Stores into zeros_like(rewards), which truncates when rewards are integers."""
    out = np.zeros_like(rewards)
    g = 0.0
    for t in reversed(range(len(rewards))):
        g = rewards[t] + (0 if ends[t] else gamma * g)
        out[t] = g
    return out


def returns_to_go__wrong_2(rewards, ends, gamma):
    """Fills only episodes that have an end flag, leaving an unfinished tail at zero."""
    out = np.zeros(len(rewards))
    start = 0
    for stop in np.flatnonzero(ends):
        for t in range(start, stop + 1):
            out[t] = discounted_return(rewards[t:stop + 1], gamma)
        start = stop + 1
    return out


def returns_to_go__wrong_3(rewards, ends, gamma):
    """Divides a reversed cumsum by gamma**t, which gives NaN at gamma 0."""
    pieces = []
    for part in np.split(rewards, np.flatnonzero(ends) + 1):
        powers = float(gamma) ** np.arange(len(part))
        pieces.append(np.cumsum((part * powers)[::-1])[::-1] / powers)
    return np.concatenate(pieces)


def tie_discount__right_1(reward_a, steps_a, reward_b, steps_b):
    return math.exp((math.log(reward_a) - math.log(reward_b)) / (steps_b - steps_a))


def tie_discount__right_2(reward_a, steps_a, reward_b, steps_b):
    (near, small), (far, big) = sorted([(steps_a, reward_a), (steps_b, reward_b)])
    low, high = 0.0, 1.0
    for _ in range(100):
        middle = (low + high) / 2
        if big * middle ** (far - near) < small:
            low = middle
        else:
            high = middle
    return high


def tie_discount__wrong_1(reward_a, steps_a, reward_b, steps_b):
    """Takes the absolute difference of lengths, which inverts gamma when A is longer."""
    return (reward_a / reward_b) ** (1 / abs(steps_b - steps_a))


def tie_discount__wrong_2(reward_a, steps_a, reward_b, steps_b):
    """Raises to the difference in lengths instead of taking that root."""
    ratio = min(reward_a, reward_b) / max(reward_a, reward_b)
    return ratio ** abs(steps_a - steps_b)


def tie_discount__wrong_3(reward_a, steps_a, reward_b, steps_b):
    """Counts one step too many in the gap between the routes."""
    gap = max(steps_a, steps_b) - min(steps_a, steps_b) + 1
    return math.pow(min(reward_a, reward_b) / max(reward_a, reward_b), 1 / gap)


def dynamics_table__right_1(lands, terminal, slip):
    n = len(lands)
    p = [[[0.0] * n for a in range(4)] for s in range(n)]
    for s in range(n):
        for a in range(4):
            if terminal[s]:
                p[s][a][s] = 1.0
            else:
                p[s][a][lands[s][a]] += 1 - slip
                p[s][a][lands[s][(a + 1) % 4]] += slip / 2
                p[s][a][lands[s][a - 1]] += slip / 2
    return np.array(p)


def dynamics_table__right_2(lands, terminal, slip):
    n = lands.shape[0]
    hot = np.eye(n)[np.where(terminal[:, None], np.arange(n)[:, None], lands)]
    return (1 - slip) * hot + slip / 2 * (np.roll(hot, 1, axis=1) + np.roll(hot, -1, axis=1))


def dynamics_table__wrong_1(lands, terminal, slip):
    """Adds with a fancy index, so directions that land on the same cell count once."""
    n = len(lands)
    p = np.zeros((n, 4, n))
    for s, a in np.ndindex(n, 4):
        if terminal[s]:
            p[s, a, s] = 1
        else:
            p[s, a, lands[s, [a - 1, (a + 1) % 4, a]]] += [slip / 2, slip / 2, 1 - slip]
    return p


def dynamics_table__wrong_2(lands, terminal, slip):
    """Overwrites the terminal rows of the caller's lands array."""
    for s in np.flatnonzero(terminal):
        lands[s] = s
    hot = np.eye(len(lands))[lands]
    return (1 - slip) * hot + slip / 2 * (hot[:, [1, 2, 3, 0]] + hot[:, [3, 0, 1, 2]])


def dynamics_table__wrong_3(lands, terminal, slip):
    """Sets a terminal state's self-loop without clearing the rest of its row."""
    n = len(terminal)
    p = np.zeros((n, 4, n))
    for s in range(n):
        for a in range(4):
            for turn, chance in ((0, 1 - slip), (1, slip / 2), (3, slip / 2)):
                p[s, a, lands[s, (a + turn) % 4]] += chance
        if terminal[s]:
            p[s, :, s] = 1.0
    return p


def induced_chain__right_1(p, r, policy):
    n, m = policy.shape
    chain = [[0.0] * n for _ in range(n)]
    pay = [0.0] * n
    for s in range(n):
        for a in range(m):
            for z in range(n):
                chain[s][z] += policy[s, a] * p[s, a, z]
                pay[s] += policy[s, a] * p[s, a, z] * r[s, a, z]
    return np.array(chain), np.array(pay)


def induced_chain__right_2(p, r, policy):
    chain = (policy[:, None, :] @ p)[:, 0, :]
    return chain, np.average((p * r).sum(-1), axis=1, weights=policy)


def induced_chain__wrong_1(p, r, policy):
    """Averages probabilities and rewards over actions separately, then multiplies them."""
    chain = np.einsum("sa,sat->st", policy, p)
    reward = np.einsum("sa,sat->st", policy, r)
    return chain, (chain * reward).sum(axis=1)


def induced_chain__wrong_2(p, r, policy):
    """Follows only each state's likeliest action."""
    states = np.arange(len(p))
    best = policy.argmax(axis=1)
    return p[states, best], (p[states, best] * r[states, best]).sum(axis=1)


def induced_chain__wrong_3(p, r, policy):
    """Takes the plain mean of r over next states instead of weighting by p."""
    chain, pay = [], []
    for s in range(len(p)):
        chain.append(policy[s] @ p[s])
        pay.append(policy[s] @ r[s].mean(axis=1))
    return np.array(chain), np.array(pay)


def markov_state__right_1(angles, dt):
    speeds = []
    for j in range(len(angles[0])):
        change = 0.0
        if len(angles) > 1:
            change = angles[-1][j] - angles[-2][j]
        speeds.append(math.atan2(math.sin(change), math.cos(change)) / dt)
    return np.array(list(angles[-1]) + speeds)


def markov_state__right_2(angles, dt):
    smooth = np.unwrap(angles, axis=0)
    omega = np.diff(smooth, axis=0, prepend=smooth[:1])[-1] / dt
    return np.hstack([angles[-1], omega])


def markov_state__wrong_1(angles, dt):
    """Returns the unwrapped angles instead of the latest readings."""
    theta = np.unwrap(angles, axis=0)
    omega = (theta[-1] - theta[-2]) / dt if len(theta) > 1 else np.zeros(theta.shape[1])
    return np.concatenate([theta[-1], omega])


def markov_state__wrong_2(angles, dt):
    """Wraps with fmod, which misses jumps from near pi to near -pi."""
    change = angles[-1] - angles[max(len(angles) - 2, 0)]
    change = np.fmod(change + np.pi, 2 * np.pi) - np.pi
    return np.append(angles[-1], change / dt)


def markov_state__wrong_3(angles, dt):
    """Wraps the velocity after dividing by dt, instead of the change in angle."""
    if len(angles) < 2:
        return np.r_[angles[0], np.zeros(angles.shape[1])]
    omega = (angles[-1] - angles[-2]) / dt
    return np.r_[angles[-1], (omega + np.pi) % (2 * np.pi) - np.pi]
