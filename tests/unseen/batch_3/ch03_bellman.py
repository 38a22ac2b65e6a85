# ruff: noqa
import numpy as np


def action_values__right_1(p, r, v, gamma):
    table = []
    for s in range(len(p)):
        row = []
        for a in range(len(p[s])):
            total = 0.0
            for z in range(len(v)):
                total += p[s][a][z] * (r[s][a][z] + gamma * v[z])
            row.append(total)
        table.append(row)
    return np.array(table)


def action_values__right_2(p, r, v, gamma):
    return np.einsum("ijk,ijk->ij", p, r) + gamma * np.tensordot(p, v, axes=1)


def action_values__wrong_1(p, r, v, gamma):
    """Discounts the reward as well as the next value."""
    return gamma * np.sum(p * (r + v), axis=2)


def action_values__wrong_2(p, r, v, gamma):
    """Broadcasts v along the current state instead of the next one."""
    return (p * (r + gamma * v.reshape(-1, 1, 1))).sum(-1)


def action_values__wrong_3(p, r, v, gamma):
    """Gives q the dtype of v, which truncates for integer values."""
    q = np.zeros(p.shape[:2], dtype=v.dtype)
    for s, a in np.ndindex(*q.shape):
        q[s, a] = np.dot(p[s, a], r[s, a] + gamma * v)
    return q


def bellman_backup__right_1(p, r, v, gamma):
    return np.array([max(row) for row in action_values(p, r, v, gamma)])


def bellman_backup__right_2(p, r, v, gamma):
    best = np.full(len(v), -np.inf)
    for a in range(p.shape[1]):
        best = np.maximum(best, (p[:, a] * r[:, a]).sum(1) + gamma * p[:, a] @ v)
    return best


def bellman_backup__wrong_1(p, r, v, gamma):
    """Starts the search for the maximum at 0, so values are never negative."""
    q = action_values(p, r, v, gamma)
    new = []
    for row in q:
        best = 0.0
        for value in row:
            if value > best:
                best = value
        new.append(best)
    return np.array(new)


def bellman_backup__wrong_2(p, r, v, gamma):
    """Reads from the copy that it is updating, so the sweep is not synchronous."""
    values = v.astype(float)
    for s in range(len(values)):
        values[s] = np.max(np.sum(p[s] * (r[s] + gamma * values), axis=1))
    return values


def bellman_backup__wrong_3(p, r, v, gamma):
    """Writes into v.copy(), which truncates for integer values."""
    new = v.copy()
    for s in range(len(v)):
        new[s] = max(p[s, a] @ (r[s, a] + gamma * v) for a in range(p.shape[1]))
    return new


def q_backup__right_1(p, r, q, gamma):
    return action_values(p, r, np.array([max(row) for row in q]), gamma)


def q_backup__right_2(p, r, q, gamma):
    new = np.zeros(q.shape)
    for s, a, z in zip(*np.nonzero(p)):
        new[s, a] += p[s, a, z] * (r[s, a, z] + gamma * q[z].max())
    return new


def q_backup__wrong_1(p, r, q, gamma):
    """Takes the maximum over next actions outside the expectation over next states."""
    return (p * r).sum(axis=2) + gamma * (p @ q).max(axis=2)


def q_backup__wrong_2(p, r, q, gamma):
    """Repeats the same action in the next state instead of taking the best."""
    new = np.zeros(q.shape)
    for s in range(q.shape[0]):
        for a in range(q.shape[1]):
            new[s, a] = p[s, a] @ (r[s, a] + gamma * q[:, a])
    return new


def q_backup__wrong_3(p, r, q, gamma):
    """Reads from the copy that it is updating, so the sweep is not synchronous."""
    table = np.array(q, dtype=float)
    for s in range(len(table)):
        table[s] = (p[s] * (r[s] + gamma * table.max(axis=1))).sum(axis=1)
    return table


def policy_evaluation__right_1(p, r, policy, gamma, tol=1e-08):
    v = np.zeros(len(p))
    while True:
        delta = 0.0
        for s in range(len(p)):
            value = 0.0
            for a, chance in enumerate(policy[s]):
                value += chance * np.dot(p[s, a], r[s, a] + gamma * v)
            delta = max(delta, abs(value - v[s]))
            v[s] = value
        if delta < tol:
            return v


def policy_evaluation__right_2(p, r, policy, gamma, tol=1e-08):
    chain = np.einsum("sa,sat->st", policy, p)
    pay = np.einsum("sa,sat,sat->s", policy, p, r)
    return np.linalg.pinv(np.eye(len(pay)) - gamma * chain) @ pay


def policy_evaluation__wrong_1(p, r, policy, gamma, tol=1e-08):
    """Takes abs of the largest change instead of the largest absolute change."""
    v = np.zeros(len(p))
    while True:
        new = (policy * action_values(p, r, v, gamma)).sum(axis=1)
        if abs(np.max(new - v)) < tol:
            return new
        v = new


def policy_evaluation__wrong_2(p, r, policy, gamma, tol=1e-08):
    """Gives up after 1000 sweeps, before convergence when gamma is near 1."""
    v = np.zeros(len(p))
    for sweep in range(1000):
        old = v
        v = np.einsum("sa,sa->s", policy, action_values(p, r, old, gamma))
        if np.abs(v - old).max() < tol:
            break
    return v


def policy_evaluation__wrong_3(p, r, policy, gamma, tol=1e-08):
    """Overwrites delta for each state, so only the last state's change is tested."""
    v = np.zeros(len(p))
    delta = np.inf
    while delta >= tol:
        for s in range(len(p)):
            new = policy[s] @ (p[s] * (r[s] + gamma * v)).sum(axis=1)
            delta = abs(new - v[s])
            v[s] = new
    return v


def greedy_policy__right_1(p, r, v, gamma):
    actions = []
    for row in action_values(p, r, v, gamma).tolist():
        actions.append(row.index(max(row)))
    return np.array(actions)


def greedy_policy__right_2(p, r, v, gamma):
    return np.argsort(np.sum(p * (r + gamma * v), axis=-1), axis=1)[:, -1]


def greedy_policy__wrong_1(p, r, v, gamma):
    """Ignores the reward and heads for the best next value."""
    return np.argmax(p @ v, axis=1)


def greedy_policy__wrong_2(p, r, v, gamma):
    """Returns the action numbers in a float array."""
    q = action_values(p, r, v, gamma)
    policy = np.zeros(len(v))
    for s in range(len(v)):
        policy[s] = np.argmax(q[s])
    return policy


def greedy_policy__wrong_3(p, r, v, gamma):
    """Leaves gamma out of the look-ahead."""
    return np.einsum("sat,sat->sa", p, r + v).argmax(1)


def policy_iteration__right_1(p, r, gamma, tol=1e-08):
    n, m = p.shape[:2]
    policy = np.ones((n, m)) / m
    actions = [None] * n
    stable = False
    while not stable:
        v = policy_evaluation(p, r, policy, gamma, tol)
        q = action_values(p, r, v, gamma)
        stable = True
        for s in range(n):
            if actions[s] is None or max(q[s]) - q[s][actions[s]] > 1e-6:
                actions[s] = int(np.argmax(q[s]))
                policy[s] = [float(a == actions[s]) for a in range(m)]
                stable = False
    return np.array(actions), v


def policy_iteration__right_2(p, r, gamma, tol=1e-08):
    n, m = p.shape[:2]
    v = policy_evaluation(p, r, np.full((n, m), 1 / m), gamma, tol=tol)
    actions = greedy_policy(p, r, v, gamma)
    while True:
        v = policy_evaluation(p, r, np.eye(m)[actions], gamma, tol=tol)
        q = action_values(p, r, v, gamma)
        better = q.max(1) > q[np.arange(n), actions] + 1e-6
        if not better.any():
            return actions, v
        actions = np.where(better, q.argmax(1), actions)


def policy_iteration__wrong_1(p, r, gamma, tol=1e-08):
    """Takes the uniform policy's action to be 0, so it may return the uniform policy's values."""
    n, m = p.shape[:2]
    policy = np.ones((n, m)) / m
    while True:
        v = policy_evaluation(p, r, policy, gamma, tol)
        q = action_values(p, r, v, gamma)
        old = policy.argmax(axis=1)
        new = np.where(q.max(1) > q[np.arange(n), old] + 1e-6, q.argmax(1), old)
        if np.array_equal(old, new):
            return new, v
        policy = np.eye(m)[new]


def policy_iteration__wrong_2(p, r, gamma, tol=1e-08):
    """Resets the stable flag for each state, so only the last state decides when to stop."""
    n, m = p.shape[:2]
    v = policy_evaluation(p, r, np.ones((n, m)) / m, gamma, tol)
    actions = greedy_policy(p, r, v, gamma)
    stable = False
    while not stable:
        v = policy_evaluation(p, r, np.eye(m)[actions], gamma, tol)
        q = action_values(p, r, v, gamma)
        for s in range(n):
            stable = True
            if q[s].max() > q[s, actions[s]] + 1e-6:
                actions[s] = q[s].argmax()
                stable = False
    return actions, v


def policy_iteration__wrong_3(p, r, gamma, tol=1e-08):
    """Never clears the old action's 1 in the policy table, and renormalises the mixture."""
    n, m = p.shape[:2]
    v = policy_evaluation(p, r, np.ones((n, m)) / m, gamma, tol)
    actions = greedy_policy(p, r, v, gamma)
    table = np.zeros((n, m))
    while True:
        table[np.arange(n), actions] = 1
        v = policy_evaluation(p, r, table / table.sum(1, keepdims=True), gamma, tol)
        q = action_values(p, r, v, gamma)
        change = q.max(1) - q[np.arange(n), actions] > 1e-6
        if not change.any():
            return actions, v
        actions[change] = q.argmax(1)[change]


def value_iteration__right_1(p, r, gamma, tol=1e-08):
    history = [np.zeros(len(p))]
    while True:
        history.append(bellman_backup(p, r, history[-1], gamma))
        if all(abs(a - b) < tol for a, b in zip(history[-1], history[-2])):
            return greedy_policy(p, r, history[-1], gamma), history[-1]


def value_iteration__right_2(p, r, gamma, tol=1e-08):
    pay = (p * r).sum(axis=2)
    v = np.zeros(p.shape[0])
    error = np.inf
    while error >= tol:
        q = pay + gamma * (p @ v)
        error = np.linalg.norm(q.max(axis=1) - v, np.inf)
        v = q.max(axis=1)
    return q.argmax(axis=1), v


def value_iteration__wrong_1(p, r, gamma, tol=1e-08):
    """Stops on np.allclose, whose default relative tolerance swamps tol."""
    v = np.zeros(len(p))
    while True:
        new = bellman_backup(p, r, v, gamma)
        if np.allclose(new, v, atol=tol):
            return greedy_policy(p, r, new, gamma), new
        v = new


def value_iteration__wrong_2(p, r, gamma, tol=1e-08):
    """Forgets the absolute value, so it stops early when values fall."""
    v = np.zeros(len(p))
    delta = np.inf
    while delta >= tol:
        new = bellman_backup(p, r, v, gamma)
        delta = max(new - v)
        v = new
    return greedy_policy(p, r, v, gamma), v


def value_iteration__wrong_3(p, r, gamma, tol=1e-08):
    """Compares the mean squared change with tol instead of the largest absolute change."""
    old = np.zeros(len(p))
    v = bellman_backup(p, r, old, gamma)
    while np.mean((v - old) ** 2) >= tol:
        old, v = v, bellman_backup(p, r, v, gamma)
    return greedy_policy(p, r, v, gamma), v
