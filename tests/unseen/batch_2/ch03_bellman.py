# ruff: noqa
import numpy as np


def action_values__right_1(p, r, v, gamma):
    S, A, _ = p.shape
    Q = np.zeros((S, A))
    for a in range(A):
        Q[:, a] = np.sum(p[:, a, :] * r[:, a, :], 1) + gamma * p[:, a, :].dot(v)
    return Q


def action_values__right_2(p, r, v, gamma):
    return np.average(r + gamma * v, axis=2, weights=p)


def action_values__wrong_1(p, r, v, gamma):
    """Broadcasts v along the starting state and not the next one."""
    return np.sum(p * (r + gamma * v.reshape(-1, 1, 1)), axis=2)


def action_values__wrong_2(p, r, v, gamma):
    """Allocates q with v's dtype, so integer v truncates it."""
    q = np.zeros(p.shape[:2], dtype=v.dtype)
    for s, a in np.ndindex(q.shape):
        q[s, a] = p[s, a] @ (r[s, a] + gamma * v)
    return q


def action_values__wrong_3(p, r, v, gamma):
    """Takes the plain mean reward over reachable successors, unweighted by p."""
    return np.mean(r, axis=2, where=p > 0) + gamma * (p @ v)


def bellman_backup__right_1(p, r, v, gamma):
    return np.array([max(row) for row in action_values(p, r, v, gamma)])


def bellman_backup__right_2(p, r, v, gamma):
    best = np.full(len(v), -np.inf)
    for a in range(p.shape[1]):
        best = np.maximum(best, np.einsum("ij,ij->i", p[:, a], r[:, a] + gamma * v))
    return best


def bellman_backup__wrong_1(p, r, v, gamma):
    """The running maximum starts at 0, so negative values are lost."""
    out = np.zeros(len(v))
    for s in range(len(v)):
        for a in range(p.shape[1]):
            q = np.dot(p[s, a], r[s, a] + gamma * v)
            if q > out[s]:
                out[s] = q
    return out


def bellman_backup__wrong_2(p, r, v, gamma):
    """Reads from its own copy as it goes, so the sweep is not synchronous."""
    V = v.astype(float)
    for s in range(len(V)):
        V[s] = (p[s] * (r[s] + gamma * V)).sum(1).max()
    return V


def bellman_backup__wrong_3(p, r, v, gamma):
    """Maximises the reward and the future separately."""
    return (p * r).sum(2).max(1) + gamma * (p @ v).max(1)


def q_backup__right_1(p, r, q, gamma):
    S, A = q.shape
    future = p.reshape(S * A, S) @ np.amax(q, 1)
    return (p * r).sum(-1) + gamma * future.reshape(S, A)


def q_backup__right_2(p, r, q, gamma):
    new = np.zeros(q.shape)
    for s, a, t in zip(*np.nonzero(p)):
        new[s, a] += p[s, a, t] * (r[s, a, t] + gamma * max(q[t]))
    return new


def q_backup__wrong_1(p, r, q, gamma):
    """Takes the maximum outside the expectation over next states."""
    return (p * r).sum(2) + gamma * (p @ q).max(axis=2)


def q_backup__wrong_2(p, r, q, gamma):
    """Repeats the same action in the next state, with no maximum."""
    return np.einsum("sat,sat->sa", p, r) + gamma * np.einsum("sat,ta->sa", p, q)


def q_backup__wrong_3(p, r, q, gamma):
    """q[:] is a view and not a copy, so the caller's q is overwritten."""
    v = q.max(axis=1)
    new = q[:]
    for s in range(len(q)):
        new[s] = (p[s] * (r[s] + gamma * v)).sum(axis=1)
    return new


def policy_evaluation__right_1(p, r, policy, gamma, tol=1e-8):
    W = p * policy[:, :, None]
    P, b = W.sum(1), (W * r).sum((1, 2))
    live = ~((np.diag(P) > 1 - 1e-12) & (b == 0))
    v = np.zeros(len(b))
    v[live] = np.linalg.solve(np.eye(live.sum()) - gamma * P[live][:, live], b[live])
    return v


def policy_evaluation__right_2(p, r, policy, gamma, tol=1e-8):
    V = np.zeros(len(p))
    delta = np.inf
    while delta >= tol:
        delta = 0
        for s in range(len(p)):
            old = V[s]
            V[s] = policy[s] @ np.sum(p[s] * (r[s] + gamma * V), axis=1)
            delta = max(delta, abs(old - V[s]))
    return V


def policy_evaluation__wrong_1(p, r, policy, gamma, tol=1e-8):
    """Takes abs of the max change, not max of the abs, so falling values stop early."""
    v = np.zeros(len(p))
    while True:
        new = (policy * action_values(p, r, v, gamma)).sum(1)
        if abs(np.max(new - v)) < tol:
            return new
        v = new


def policy_evaluation__wrong_2(p, r, policy, gamma, tol=1e-8):
    """Silently gives up after 1,000 sweeps, too few for gamma near 1."""
    v = np.zeros(len(p))
    for it in range(1000):
        old, v = v, np.sum(policy * action_values(p, r, v, gamma), axis=1)
        if np.linalg.norm(v - old, np.inf) < tol:
            break
    return v


def policy_evaluation__wrong_3(p, r, policy, gamma, tol=1e-8):
    """delta is overwritten for each state, so only the last state's change is tested."""
    V = np.zeros(len(p))
    while True:
        for s in range(len(p)):
            new = policy[s] @ (p[s] * (r[s] + gamma * V)).sum(1)
            delta = abs(new - V[s])
            V[s] = new
        if delta < tol:
            return V


def greedy_policy__right_1(p, r, v, gamma):
    return np.argsort(action_values(p, r, v, gamma), axis=1)[:, -1]


def greedy_policy__right_2(p, r, v, gamma):
    acts = []
    for s in range(len(v)):
        acts.append(max(range(p.shape[1]), key=lambda a: p[s, a] @ (r[s, a] + gamma * v)))
    return np.array(acts)


def greedy_policy__wrong_1(p, r, v, gamma):
    """Heads for the best next value, and ignores the reward."""
    return np.argmax(gamma * p @ v, axis=1)


def greedy_policy__wrong_2(p, r, v, gamma):
    """Returns the action numbers in a float array."""
    q = action_values(p, r, v, gamma)
    pol = np.zeros(len(v))
    for s in range(len(v)):
        pol[s] = np.argmax(q[s, :])
    return pol


def greedy_policy__wrong_3(p, r, v, gamma):
    """Leaves out gamma in the look-ahead."""
    return (p * (r + v)).sum(-1).argmax(-1)


def policy_iteration__right_1(p, r, gamma, tol=1e-8):
    S, A, _ = p.shape
    v = policy_evaluation(p, r, np.ones((S, A)) / A, gamma, tol)
    acts = greedy_policy(p, r, v, gamma)
    changed = True
    while changed:
        v = policy_evaluation(p, r, np.eye(A)[acts], gamma, tol)
        q = action_values(p, r, v, gamma)
        changed = False
        for s in range(S):
            if max(q[s]) > q[s, acts[s]] + 1e-6:
                acts[s] = np.argmax(q[s])
                changed = True
    return acts, v


def policy_iteration__right_2(p, r, gamma, tol=1e-8):
    S, A = p.shape[:2]
    pi = np.full((S, A), 1 / A)
    while True:
        v = policy_evaluation(p, r, pi, gamma, tol=tol)
        q = action_values(p, r, v, gamma)
        acts = np.argmax(q + 1e-6 * (pi == 1), axis=1)
        new = (acts[:, None] == np.arange(A)).astype(float)
        if np.array_equal(new, pi):
            return acts, v
        pi = new


def policy_iteration__wrong_1(p, r, gamma, tol=1e-8):
    """Takes action 0 as the uniform policy's action, so may return the uniform policy's values."""
    S, A, _ = p.shape
    pi = np.ones((S, A)) / A
    while True:
        v = policy_evaluation(p, r, pi, gamma, tol)
        q = action_values(p, r, v, gamma)
        old = pi.argmax(1)
        new = np.where(q.max(1) > q[np.arange(S), old] + 1e-6, q.argmax(1), old)
        if (new == old).all():
            return new, v
        pi = np.eye(A)[new]


def policy_iteration__wrong_2(p, r, gamma, tol=1e-8):
    """old is an alias of actions, so it always stops after the second improvement."""
    S, A, _ = p.shape
    v = policy_evaluation(p, r, np.full((S, A), 1 / A), gamma, tol)
    actions = greedy_policy(p, r, v, gamma)
    while True:
        v = policy_evaluation(p, r, np.eye(A)[actions], gamma, tol)
        q = action_values(p, r, v, gamma)
        old = actions
        better = q.max(1) - q[range(S), actions] > 1e-6
        actions[better] = q.argmax(1)[better]
        if np.array_equal(old, actions):
            return actions, v


def policy_iteration__wrong_3(p, r, gamma, tol=1e-8):
    """Never clears the old action's probability on a switch, just renormalises the row."""
    S, A, _ = p.shape
    v = policy_evaluation(p, r, np.full((S, A), 1 / A), gamma, tol)
    acts = greedy_policy(p, r, v, gamma)
    pi = np.zeros((S, A))
    for _ in range(200):
        pi[np.arange(S), acts] = 1
        v = policy_evaluation(p, r, pi / pi.sum(1, keepdims=True), gamma, tol)
        q = action_values(p, r, v, gamma)
        switch = q.max(1) > q[np.arange(S), acts] + 1e-6
        if not switch.any():
            break
        acts = np.where(switch, q.argmax(1), acts)
    return acts, v


def value_iteration__right_1(p, r, gamma, tol=1e-8):
    R = (p * r).sum(2)
    V = np.zeros(len(p))
    err = float("inf")
    while not err < tol:
        Vn = np.max(R + gamma * (p @ V), axis=1)
        err = np.linalg.norm(Vn - V, np.inf)
        V = Vn
    return np.argmax(R + gamma * (p @ V), axis=1), V


def value_iteration__right_2(p, r, gamma, tol=1e-8):
    old = np.zeros(p.shape[0])
    v = bellman_backup(p, r, old, gamma)
    while any(abs(x - y) >= tol for x, y in zip(v, old)):
        old, v = v, bellman_backup(p, r, v, gamma)
    return greedy_policy(p, r, v, gamma), v


def value_iteration__wrong_1(p, r, gamma, tol=1e-8):
    """np.allclose keeps its default rtol, so it stops early on large values."""
    v = np.zeros(len(p))
    while True:
        new = bellman_backup(p, r, v, gamma)
        if np.allclose(new, v, atol=tol):
            return greedy_policy(p, r, new, gamma), new
        v = new


def value_iteration__wrong_2(p, r, gamma, tol=1e-8):
    """No absolute value in the stopping test, so it stops at once when values fall."""
    v = np.zeros(len(p))
    change = 1e9
    while change >= tol:
        new = bellman_backup(p, r, v, gamma)
        change = max(new - v)
        v = new
    return greedy_policy(p, r, v, gamma), v


def value_iteration__wrong_3(p, r, gamma, tol=1e-8):
    """Stops on the mean absolute change, not the largest."""
    v = np.zeros(len(p))
    while True:
        old, v = v, bellman_backup(p, r, v, gamma)
        if np.mean(np.abs(v - old)) < tol:
            break
    return greedy_policy(p, r, v, gamma), v
