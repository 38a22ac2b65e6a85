"""Right answers written another way. `action_values__loops` stands in for `action_values`."""

import numpy as np

from .ch03_bellman import action_values, greedy_policy, policy_evaluation

Array = np.ndarray


def action_values__loops(p: Array, r: Array, v: Array, gamma: float) -> Array:
    q = np.zeros(p.shape[:2])
    for s, a in np.ndindex(q.shape):
        q[s, a] = np.dot(p[s, a], r[s, a]) + gamma * np.dot(p[s, a], v)
    return q


def action_values__einsum(p: Array, r: Array, v: Array, gamma: float) -> Array:
    return np.einsum("sat,sat->sa", p, r) + gamma * p @ v


def bellman_backup__state_by_state(p: Array, r: Array, v: Array, gamma: float) -> Array:
    new = np.empty(len(v))
    for s in range(len(v)):
        new[s] = max(p[s, a] @ (r[s, a] + gamma * v) for a in range(p.shape[1]))
    return new


def q_backup__single_precision(p: Array, r: Array, q: Array, gamma: float) -> Array:
    return ((p * r).sum(-1) + gamma * p @ np.amax(q, -1)).astype(np.float32)


def policy_evaluation__linear_solve(
    p: Array, r: Array, policy: Array, gamma: float, tol: float = 1e-8
) -> Array:
    chain = np.einsum("sa,sat->st", policy, p)
    return np.linalg.solve(np.eye(len(p)) - gamma * chain, np.einsum("sa,sat,sat->s", policy, p, r))


def policy_evaluation__in_place(
    p: Array, r: Array, policy: Array, gamma: float, tol: float = 1e-8
) -> Array:
    v, change = np.zeros(len(p)), np.inf
    while change >= tol:
        change = 0.0
        for s in range(len(p)):
            old, v[s] = v[s], policy[s] @ (p[s] * (r[s] + gamma * v)).sum(axis=1)
            change = max(change, abs(old - v[s]))
    return v


def greedy_policy__last_of_a_tie(p: Array, r: Array, v: Array, gamma: float) -> Array:
    return np.argsort(action_values(p, r, v, gamma), axis=1, kind="stable")[:, -1]


def policy_iteration__until_values_repeat(
    p: Array, r: Array, gamma: float, tol: float = 1e-8
) -> tuple[Array, Array]:
    actions, before = np.zeros(len(p), int), np.full(len(p), -np.inf)
    while True:
        v = policy_evaluation(p, r, np.identity(p.shape[1])[actions], gamma, tol)
        if (v <= before + 1e-6).all():
            return actions, v
        actions, before = greedy_policy(p, r, v, gamma), v


def value_iteration__on_action_values(
    p: Array, r: Array, gamma: float, tol: float = 1e-8
) -> tuple[Array, Array]:
    q, before = np.zeros(p.shape[:2]), np.full(p.shape[:2], np.inf)
    while np.abs(q - before).max() >= tol:
        before, q = q, (p * r).sum(2) + gamma * p @ q.max(1)
    return q.argmax(1), q.max(1)


def value_iteration__values_before_the_last_sweep(
    p: Array, r: Array, gamma: float, tol: float = 1e-8
) -> tuple[list[int], Array]:
    v = np.zeros(len(p))
    while np.abs((q := action_values(p, r, v, gamma)).max(1) - v).max() >= tol:
        v = q.max(1)
    return q.argmax(1).tolist(), v.astype(np.float32)
