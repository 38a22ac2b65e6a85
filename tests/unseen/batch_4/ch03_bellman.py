# ruff: noqa
import numpy as np


def action_values__right_1(p, r, v, gamma):
    return np.einsum("ijk,ijk->ij", p, r) + gamma * np.tensordot(p, v, axes=1)


def action_values__right_2(p, r, v, gamma):
    q = np.zeros(p.shape[:2])
    for s, a, n in zip(*np.nonzero(p)):
        q[s, a] += p[s, a, n] * (r[s, a, n] + gamma * v[n])
    return q


def action_values__wrong_1(p, r, v, gamma):
    """Broadcasts v along the state that is left rather than the one reached."""
    return np.sum(p * (r + gamma * v.reshape(-1, 1, 1)), axis=-1)


def action_values__wrong_2(p, r, v, gamma):
    """Gives q the dtype of v, so integer values truncate it."""
    q = np.zeros(p.shape[:2], dtype=v.dtype)
    for a in range(p.shape[1]):
        q[:, a] = (p[:, a] * (r[:, a] + gamma * v)).sum(1)
    return q


def action_values__wrong_3(p, r, v, gamma):
    """Takes the plain mean of the reachable rewards rather than weighting them by p."""
    return np.mean(r, axis=2, where=p > 0) + gamma * p.dot(v)


def bellman_backup__right_1(p, r, v, gamma):
    return np.array([max(row) for row in action_values(p, r, v, gamma)])


def bellman_backup__right_2(p, r, v, gamma):
    best = np.full(len(v), -np.inf)
    for a in range(p.shape[1]):
        best = np.maximum(best, (p[:, a] * r[:, a]).sum(1) + gamma * p[:, a] @ v)
    return best


def bellman_backup__wrong_1(p, r, v, gamma):
    """Starts the running maximum at 0, so no value can be negative."""
    out = []
    for row in action_values(p, r, v, gamma):
        best = 0.0
        for value in row:
            if value > best:
                best = value
        out.append(best)
    return np.array(out)


def bellman_backup__wrong_2(p, r, v, gamma):
    """Reads from the copy that it is updating, so the sweep is not synchronous."""
    v = v.astype(float)
    for s in range(len(v)):
        v[s] = np.max(np.sum(p[s] * (r[s] + gamma * v), axis=1))
    return v


def bellman_backup__wrong_3(p, r, v, gamma):
    """Maximises the reward and the future over actions separately."""
    return (p * r).sum(2).max(1) + gamma * (p @ v).max(1)


def q_backup__right_1(p, r, q, gamma):
    return action_values(p, r, np.array([max(row) for row in q]), gamma)


def q_backup__right_2(p, r, q, gamma):
    full = r[..., None] + gamma * q[None, None]
    return np.einsum("san,san->sa", p, full.max(-1))


def q_backup__wrong_1(p, r, q, gamma):
    """Takes the maximum over next actions outside the expectation."""
    return (p * r).sum(-1) + gamma * (p @ q).max(-1)


def q_backup__wrong_2(p, r, q, gamma):
    """Backs the state values up first, so it looks two steps ahead."""
    v = bellman_backup(p, r, q.max(axis=1), gamma)
    return action_values(p, r, v, gamma)


def q_backup__wrong_3(p, r, q, gamma):
    """Writes the new values into the caller's q."""
    best = np.amax(q, 1)
    for s, a in np.ndindex(*q.shape):
        q[s, a] = p[s, a] @ (r[s, a] + gamma * best)
    return q


def policy_evaluation__right_1(p, r, policy, gamma, tol=1e-8):
    chain = np.einsum("sa,san->sn", policy, p)
    pay = np.einsum("sa,san,san->s", policy, p, r)
    live = ~((np.diag(chain) > 1 - 1e-12) & (pay == 0))
    v = np.zeros(len(p))
    v[live] = np.linalg.solve(np.eye(live.sum()) - gamma * chain[np.ix_(live, live)], pay[live])
    return v


def policy_evaluation__right_2(p, r, policy, gamma, tol=1e-8):
    v = np.zeros(len(p))
    while True:
        changes = []
        for s in reversed(range(len(p))):
            new = policy[s] @ (p[s] * (r[s] + gamma * v)).sum(axis=1)
            changes.append(abs(new - v[s]))
            v[s] = new
        if max(changes) < tol:
            return v


def policy_evaluation__wrong_1(p, r, policy, gamma, tol=1e-8):
    """Takes abs of the largest change, not the largest abs, so falling values stop early."""
    v = np.zeros(len(p))
    while True:
        new = (policy * action_values(p, r, v, gamma)).sum(1)
        if abs(np.max(new - v)) < tol:
            return new
        v = new


def policy_evaluation__wrong_2(p, r, policy, gamma, tol=1e-8):
    """Stops by np.allclose, whose default relative tolerance of 1e-5 swamps tol."""
    old = np.zeros(p.shape[0])
    for _ in range(100000):
        v = np.einsum("sa,sa->s", policy, action_values(p, r, old, gamma))
        if np.allclose(v, old, atol=tol):
            break
        old = v
    return v


def policy_evaluation__wrong_3(p, r, policy, gamma, tol=1e-8):
    """Measures the change of the last state only, since delta is overwritten."""
    v = np.zeros(len(p))
    delta = 1e9
    while delta >= tol:
        q = action_values(p, r, v, gamma)
        for s in range(len(v)):
            value = np.dot(policy[s], q[s])
            delta = abs(value - v[s])
            v[s] = value
    return v


def greedy_policy__right_1(p, r, v, gamma):
    return np.argsort(action_values(p, r, v, gamma), axis=1)[:, -1]


def greedy_policy__right_2(p, r, v, gamma):
    actions = []
    for s in range(len(v)):
        actions.append(max(range(p.shape[1]), key=lambda a: p[s, a] @ (r[s, a] + gamma * v)))
    return np.array(actions)


def greedy_policy__wrong_1(p, r, v, gamma):
    """Heads for the best expected next value and ignores the reward."""
    return np.argmax(gamma * p @ v, axis=1)


def greedy_policy__wrong_2(p, r, v, gamma):
    """Returns the actions in a float array."""
    q = action_values(p, r, v, gamma)
    actions = np.zeros(len(v))
    for s in range(len(v)):
        actions[s] = q[s].argmax()
    return actions


def greedy_policy__wrong_3(p, r, v, gamma):
    """Leaves out the discount."""
    return (p * (r + v[None, None, :])).sum(axis=2).argmax(axis=1)


def policy_iteration__right_1(p, r, gamma, tol=1e-8):
    S, A, _ = p.shape
    policy = np.ones((S, A)) / A
    actions = [None] * S
    stable = False
    while not stable:
        v = policy_evaluation(p, r, policy, gamma, tol)
        stable = True
        for s, row in enumerate(action_values(p, r, v, gamma)):
            if actions[s] is None or row.max() > row[actions[s]] + 1e-6:
                actions[s] = int(row.argmax())
                policy[s] = np.arange(A) == actions[s]
                stable = False
    return np.array(actions), v


def policy_iteration__right_2(p, r, gamma, tol=1e-8):
    A = p.shape[1]

    def improve(actions):
        v = policy_evaluation(p, r, np.eye(A)[actions], gamma, tol=tol)
        q = action_values(p, r, v, gamma)
        gain = q.max(1) - np.take_along_axis(q, actions[:, None], 1)[:, 0]
        if (gain <= 1e-6).all():
            return actions, v
        return improve(np.where(gain > 1e-6, q.argmax(1), actions))

    first = policy_evaluation(p, r, np.full(p.shape[:2], 1 / A), gamma, tol=tol)
    return improve(greedy_policy(p, r, first, gamma))


def policy_iteration__wrong_1(p, r, gamma, tol=1e-8):
    """Calls the uniform policy's action 0, so it can stop with the uniform policy's values."""
    S, A = p.shape[:2]
    policy = np.full((S, A), 1 / A)
    while True:
        v = policy_evaluation(p, r, policy, gamma, tol)
        q = action_values(p, r, v, gamma)
        actions = policy.argmax(1)
        better = q.max(1) > q[np.arange(S), actions] + 1e-6
        if not better.any():
            return actions, v
        policy = np.eye(A)[np.where(better, q.argmax(1), actions)]


def policy_iteration__wrong_2(p, r, gamma, tol=1e-8):
    """Aliases the old actions rather than copying them, so it stops after one round."""
    S, A = p.shape[:2]
    v = policy_evaluation(p, r, np.ones((S, A)) / A, gamma, tol)
    actions = greedy_policy(p, r, v, gamma)
    while True:
        old = actions
        v = policy_evaluation(p, r, np.identity(A)[actions], gamma, tol)
        q = action_values(p, r, v, gamma)
        for s in range(S):
            if max(q[s]) - q[s, actions[s]] > 1e-6:
                actions[s] = np.argmax(q[s])
        if np.array_equal(old, actions):
            return actions, v


def policy_iteration__wrong_3(p, r, gamma, tol=1e-8):
    """Never passes tol on, so it always evaluates to the default 1e-8."""
    n, m, _ = p.shape
    acts = greedy_policy(p, r, policy_evaluation(p, r, np.full((n, m), 1 / m), gamma), gamma)
    while True:
        v = policy_evaluation(p, r, np.eye(m)[acts], gamma)
        q = action_values(p, r, v, gamma)
        switch = q.max(axis=1) - q[range(n), acts] > 1e-6
        if switch.sum() == 0:
            return acts, v
        acts[switch] = q.argmax(axis=1)[switch]


def value_iteration__right_1(p, r, gamma, tol=1e-8):
    history = [np.zeros(len(p))]
    while len(history) < 2 or np.linalg.norm(history[-1] - history[-2], np.inf) >= tol:
        history.append(bellman_backup(p, r, history[-1], gamma))
    return greedy_policy(p, r, history[-1], gamma), history[-1]


def value_iteration__right_2(p, r, gamma, tol=1e-8):
    pay = (p * r).sum(2)
    v = np.zeros(len(pay))
    for _ in range(10000):
        old, v = v, (pay + gamma * (p @ v)).max(1)
        if np.all(np.abs(v - old) < tol):
            break
    return (pay + gamma * (p @ v)).argmax(1), v


def value_iteration__wrong_1(p, r, gamma, tol=1e-8):
    """Gives up after 100 sweeps."""
    v = np.zeros(len(p))
    for sweep in range(100):
        new = bellman_backup(p, r, v, gamma)
        change = np.abs(new - v).max()
        v = new
        if change < tol:
            break
    return greedy_policy(p, r, v, gamma), v


def value_iteration__wrong_2(p, r, gamma, tol=1e-8):
    """Stops on the mean absolute change rather than the largest."""
    v, err = np.zeros(p.shape[0]), np.inf
    while err >= tol:
        q = action_values(p, r, v, gamma)
        err = np.mean(np.abs(q.max(1) - v))
        v = q.max(1)
    return greedy_policy(p, r, v, gamma), v


def value_iteration__wrong_3(p, r, gamma, tol=1e-8):
    """Forgets the absolute value, so it stops as soon as no value rises."""
    values = np.zeros(len(r))
    while True:
        updated = bellman_backup(p, r, values, gamma)
        if max(updated - values) < tol:
            return greedy_policy(p, r, updated, gamma), updated
        values = updated
