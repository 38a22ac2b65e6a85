# ruff: noqa
import numpy as np


def action_values__right_1(p, r, v, gamma):
    return np.einsum("ijk,ijk->ij", p, r) + gamma * p.dot(v)


def action_values__right_2(p, r, v, gamma):
    q = np.zeros(p.shape[:2])
    for s, a in np.ndindex(q.shape):
        for t in np.flatnonzero(p[s, a]):
            q[s, a] += p[s, a, t] * (r[s, a, t] + gamma * v[t])
    return q


def action_values__wrong_1(p, r, v, gamma):
    """Broadcasts v along the starting state instead of the landing state."""
    return np.sum(p * (r + gamma * v[:, None, None]), axis=2)


def action_values__wrong_2(p, r, v, gamma):
    """Allocates q with v's type, so integer values truncate the result."""
    q = np.zeros(p.shape[:2], dtype=v.dtype)
    for s in range(p.shape[0]):
        for a in range(p.shape[1]):
            q[s, a] = np.dot(p[s, a], r[s, a] + gamma * v)
    return q


def action_values__wrong_3(p, r, v, gamma):
    """Sums the rewards without weighting them by their probabilities."""
    return r.sum(axis=-1) + gamma * (p @ v)


def bellman_backup__right_1(p, r, v, gamma):
    return np.amax(action_values(p, r, v, gamma), axis=-1)


def bellman_backup__right_2(p, r, v, gamma):
    new = []
    for ps, rs in zip(p, r):
        new.append(max(float(pa @ (ra + gamma * v)) for pa, ra in zip(ps, rs)))
    return np.array(new)


def bellman_backup__wrong_1(p, r, v, gamma):
    """Sweeps in place on a copy, so later states see new values."""
    v = v.astype(float)
    for s in range(len(v)):
        v[s] = (p[s] * (r[s] + gamma * v)).sum(axis=1).max()
    return v


def bellman_backup__wrong_2(p, r, v, gamma):
    """Starts the running maximum at 0, so values are never negative."""
    q = action_values(p, r, v, gamma)
    out = np.zeros(len(v))
    for s, row in enumerate(q):
        for value in row:
            if value > out[s]:
                out[s] = value
    return out


def bellman_backup__wrong_3(p, r, v, gamma):
    """Writes into np.empty_like(v), which truncates when v holds integers."""
    q = action_values(p, r, v, gamma)
    new = np.empty_like(v)
    for s in range(v.size):
        new[s] = max(q[s])
    return new


def q_backup__right_1(p, r, q, gamma):
    return action_values(p, r, q.max(axis=1), gamma)


def q_backup__right_2(p, r, q, gamma):
    best = np.array([max(row) for row in q])
    n, m = q.shape
    return np.array(
        [[np.sum(p[s, a] * (r[s, a] + gamma * best)) for a in range(m)] for s in range(n)]
    )


def q_backup__wrong_1(p, r, q, gamma):
    """Takes the maximum outside the expectation over next states."""
    return (p * r).sum(axis=2) + gamma * (p @ q).max(axis=2)


def q_backup__wrong_2(p, r, q, gamma):
    """Reads the maximum from the table being written, so the sweep is not synchronous."""
    new = np.array(q, dtype=float)
    for s, a in np.ndindex(new.shape):
        new[s, a] = p[s, a] @ (r[s, a] + gamma * new.max(axis=1))
    return new


def q_backup__wrong_3(p, r, q, gamma):
    """Uses the same action in the next state instead of the best one."""
    return np.sum(p * (r + gamma * q.T), axis=2)


def policy_evaluation__right_1(p, r, policy, gamma, tol=1e-8):
    v = np.zeros(len(p))
    delta = np.inf
    while delta >= tol:
        delta = 0.0
        for s in range(len(p)):
            new = policy[s] @ (p[s] * (r[s] + gamma * v)).sum(axis=1)
            delta = max(delta, abs(new - v[s]))
            v[s] = new
    return v


def policy_evaluation__right_2(p, r, policy, gamma, tol=1e-8):
    chain = np.einsum("sa,sat->st", policy, p)
    pay = np.einsum("sa,sat,sat->s", policy, p, r)
    live = ~((np.abs(np.diag(chain) - 1) < 1e-12) & (pay == 0))
    v = np.zeros(len(p))
    v[live] = np.linalg.solve(np.eye(live.sum()) - gamma * chain[np.ix_(live, live)], pay[live])
    return v


def policy_evaluation__wrong_1(p, r, policy, gamma, tol=1e-8):
    """Leaves out the absolute value, so it stops early when values fall."""
    v = np.zeros(p.shape[0])
    while True:
        new = np.sum(policy * action_values(p, r, v, gamma), axis=1)
        if np.max(new - v) < tol:
            return new
        v = new


def policy_evaluation__wrong_2(p, r, policy, gamma, tol=1e-8):
    """Gives up after 1000 sweeps, too few when gamma is near 1."""
    values = np.zeros(len(policy))
    for _ in range(1000):
        old = values
        values = (action_values(p, r, old, gamma) * policy).sum(1)
        if np.abs(values - old).max() < tol:
            break
    return values


def policy_evaluation__wrong_3(p, r, policy, gamma, tol=1e-8):
    """Keeps only the last state's change as delta, instead of the largest."""
    v = np.zeros(len(p))
    while True:
        q = action_values(p, r, v, gamma)
        for s in range(len(v)):
            new = np.dot(policy[s], q[s])
            delta = abs(new - v[s])
            v[s] = new
        if delta < tol:
            return v


def greedy_policy__right_1(p, r, v, gamma):
    return np.argmax(action_values(p, r, v, gamma), axis=1)


def greedy_policy__right_2(p, r, v, gamma):
    q = action_values(p, r, v, gamma)
    return np.array([max(zip(row, range(len(row))))[1] for row in q], dtype=np.int32)


def greedy_policy__wrong_1(p, r, v, gamma):
    """Ignores the reward and heads for the best expected next value."""
    return (gamma * (p @ v)).argmax(axis=1)


def greedy_policy__wrong_2(p, r, v, gamma):
    """Returns the actions in an array of floats."""
    q = action_values(p, r, v, gamma)
    actions = np.zeros(len(v))
    for s in range(len(v)):
        actions[s] = np.argmax(q[s])
    return actions


def greedy_policy__wrong_3(p, r, v, gamma):
    """Forgets to discount the next value."""
    return np.argmax((p * (r + v)).sum(-1), -1)


def policy_iteration__right_1(p, r, gamma, tol=1e-8):
    n, m = p.shape[:2]
    v = policy_evaluation(p, r, np.full((n, m), 1 / m), gamma, tol)
    actions = greedy_policy(p, r, v, gamma)
    while True:
        v = policy_evaluation(p, r, np.eye(m)[actions], gamma, tol)
        q = action_values(p, r, v, gamma)
        better = q.max(axis=1) > q[np.arange(n), actions] + 1e-6
        if not better.any():
            return actions, v
        actions = np.where(better, q.argmax(axis=1), actions)


def policy_iteration__right_2(p, r, gamma, tol=1e-8):
    n, m, _ = p.shape
    policy = np.ones((n, m)) / m
    actions = [None] * n
    stable = False
    while not stable:
        v = policy_evaluation(p, r, policy, gamma, tol=tol)
        q = action_values(p, r, v, gamma)
        stable = True
        for s in range(n):
            best = int(np.argmax(q[s]))
            if actions[s] is None or q[s, best] - q[s, actions[s]] > 1e-6:
                actions[s] = best
                policy[s] = 0
                policy[s, best] = 1
                stable = False
    return np.array(actions), v


def policy_iteration__wrong_1(p, r, gamma, tol=1e-8):
    """If action 0 is greedy everywhere at first, it returns the uniform policy's values."""
    n, m = p.shape[:2]
    policy = np.full((n, m), 1 / m)
    actions = policy.argmax(axis=1)
    while True:
        v = policy_evaluation(p, r, policy, gamma, tol)
        q = action_values(p, r, v, gamma)
        gain = q.max(axis=1) - q[np.arange(n), actions]
        new = np.where(gain > 1e-6, q.argmax(axis=1), actions)
        if np.array_equal(new, actions):
            return actions, v
        actions = new
        policy = np.eye(m)[actions]


def policy_iteration__wrong_2(p, r, gamma, tol=1e-8):
    """The old actions alias the new ones, so it stops after the second improvement."""
    n, m = p.shape[:2]
    v = policy_evaluation(p, r, np.ones((n, m)) / m, gamma, tol)
    actions = greedy_policy(p, r, v, gamma)
    while True:
        v = policy_evaluation(p, r, np.identity(m)[actions], gamma, tol)
        q = action_values(p, r, v, gamma)
        old = actions
        for s in range(n):
            if q[s].max() > q[s, actions[s]] + 1e-6:
                actions[s] = q[s].argmax()
        if (old == actions).all():
            return actions, v


def policy_iteration__wrong_3(p, r, gamma, tol=1e-8):
    """Does not pass tol on to policy_evaluation, so a tighter tol is ignored."""
    states, count = np.arange(len(p)), p.shape[1]
    policy, actions = np.full(p.shape[:2], 1 / count), None
    while True:
        v = policy_evaluation(p, r, policy, gamma)
        q = action_values(p, r, v, gamma)
        best = q.argmax(1)
        if actions is not None:
            keep = q[states, best] - q[states, actions] <= 1e-6
            if keep.all():
                return actions, v
            best[keep] = actions[keep]
        actions = best
        policy = np.eye(count)[actions]


def value_iteration__right_1(p, r, gamma, tol=1e-8):
    v = np.zeros(len(p))
    while True:
        v, old = bellman_backup(p, r, v, gamma), v
        if np.linalg.norm(v - old, np.inf) < tol:
            return greedy_policy(p, r, v, gamma), v


def value_iteration__right_2(p, r, gamma, tol=1e-8):
    pay = (p * r).sum(axis=2)
    v = [0.0] * len(p)
    change = float("inf")
    while change >= tol:
        new = (pay + gamma * p @ np.array(v)).max(axis=1).tolist()
        change = max(abs(a - b) for a, b in zip(new, v))
        v = new
    return (pay + gamma * p @ np.array(v)).argmax(axis=1), np.array(v)


def value_iteration__wrong_1(p, r, gamma, tol=1e-8):
    """Takes abs of the largest change, rather than the largest absolute change."""
    v = np.zeros(len(p))
    while True:
        new = bellman_backup(p, r, v, gamma)
        delta = abs((new - v).max())
        v = new
        if delta < tol:
            break
    return greedy_policy(p, r, v, gamma), v


def value_iteration__wrong_2(p, r, gamma, tol=1e-8):
    """Stops by np.allclose, whose default relative tolerance ends the sweeps too soon."""
    old = np.zeros(p.shape[0])
    v = bellman_backup(p, r, old, gamma)
    while not np.allclose(v, old, atol=tol):
        old, v = v, bellman_backup(p, r, v, gamma)
    return greedy_policy(p, r, v, gamma), v


def value_iteration__wrong_3(p, r, gamma, tol=1e-8):
    """Stops on the mean absolute change instead of the largest."""
    v = np.zeros(r.shape[0])
    while True:
        q = action_values(p, r, v, gamma)
        error = np.mean(np.abs(q.max(axis=1) - v))
        v = q.max(axis=1)
        if error < tol:
            return q.argmax(axis=1), v
