# Written by a model from the handout and stub alone, before it ran any test.
import numpy as np


def action_values(p: np.ndarray, r: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    return (p * (r + gamma * v)).sum(-1)


def bellman_backup(p: np.ndarray, r: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    return action_values(p, r, v, gamma).max(1)


def q_backup(p: np.ndarray, r: np.ndarray, q: np.ndarray, gamma: float) -> np.ndarray:
    return action_values(p, r, q.max(1), gamma)


def policy_evaluation(
    p: np.ndarray, r: np.ndarray, policy: np.ndarray, gamma: float, tol: float = 1e-08
) -> np.ndarray:
    P = np.einsum("sa,sat->st", policy, p)
    R = np.einsum("sa,sat,sat->s", policy, p, r)
    live = ~(np.isclose(np.diag(P), 1) & (R == 0))
    v = np.zeros(len(P))
    v[live] = np.linalg.solve(np.eye(live.sum()) - gamma * P[live][:, live], R[live])
    return v


def greedy_policy(p: np.ndarray, r: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    q = action_values(p, r, v, gamma)
    return [max(reversed(range(len(row))), key=lambda a: row[a]) for row in q]


def policy_iteration(
    p: np.ndarray, r: np.ndarray, gamma: float, tol: float = 1e-08
) -> tuple[np.ndarray, np.ndarray]:
    S, A, _ = p.shape
    v = policy_evaluation(p, r, np.ones((S, A)) / A, gamma, tol)
    acts = np.array(greedy_policy(p, r, v, gamma))
    while True:
        v = policy_evaluation(p, r, np.eye(A)[acts], gamma, tol)
        q = action_values(p, r, v, gamma)
        better = q.max(1) > q[range(S), acts] + 1e-06
        if not better.any():
            return (acts, v)
        acts = np.where(better, q.argmax(1), acts)


def value_iteration(
    p: np.ndarray, r: np.ndarray, gamma: float, tol: float = 1e-08
) -> tuple[np.ndarray, np.ndarray]:
    v = np.zeros(len(p))
    while True:
        v, old = (bellman_backup(p, r, v, gamma), v)
        if abs(v - old).max() < tol:
            return (greedy_policy(p, r, v, gamma), v)
