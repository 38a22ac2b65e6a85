# ruff: noqa
import math
import numpy as np
from scipy.spatial import cKDTree


def pure_pursuit__right_1(pose, target):
    dx = float(target[0]) - float(pose[0])
    dy = float(target[1]) - float(pose[1])
    alpha = math.atan2(dy, dx) - pose[2]
    return 2 * math.sin(alpha) / math.hypot(dx, dy)


def pure_pursuit__right_2(pose, target):
    c, s = np.cos(pose[2]), np.sin(pose[2])
    T = np.array([[c, -s, pose[0]], [s, c, pose[1]], [0, 0, 1]])
    x, y, _ = np.linalg.solve(T, np.append(target, 1))
    return 2 * y / (x**2 + y**2)


def pure_pursuit__wrong_1(pose, target):
    """Uses atan(dy / dx), so the sign flips when the target is at a smaller x than the car."""
    dx, dy = target - pose[:2]
    bearing = math.atan(dy / dx) if dx != 0 else math.copysign(math.pi / 2, dy)
    return 2 * math.sin(bearing - pose[2]) / math.sqrt(dx * dx + dy * dy)


def pure_pursuit__wrong_2(pose, target):
    """Rotates into the car's frame by +heading instead of -heading."""
    th = pose[2]
    R = np.array([[np.cos(th), -np.sin(th)], [np.sin(th), np.cos(th)]])
    local = R @ (target - pose[:2])
    return float(2 * local[1] / local.dot(local))


def pure_pursuit__wrong_3(pose, target):
    """Returns the bicycle model's steering angle, atan(curvature), instead of the curvature."""
    alpha = np.arctan2(target[1] - pose[1], target[0] - pose[0]) - pose[2]
    Lf = np.linalg.norm(target - pose[:2])
    return math.atan2(2.0 * math.sin(alpha) / Lf, 1.0)


def track_features__right_1(pose, points, headings, curvatures, ahead):
    best, best_d = 0, float("inf")
    for i in range(len(points)):
        d = math.hypot(pose[0] - points[i][0], pose[1] - points[i][1])
        if d < best_d:
            best, best_d = i, d
    h = headings[best]
    offset = (pose[1] - points[best][1]) * math.cos(h) - (pose[0] - points[best][0]) * math.sin(h)
    error = pose[2] - h
    while error > math.pi:
        error -= 2 * math.pi
    while error < -math.pi:
        error += 2 * math.pi
    return np.array([offset, error, curvatures[(best + ahead) % len(points)]])


def track_features__right_2(pose, points, headings, curvatures, ahead):
    z = complex(pose[0], pose[1]) - (points[:, 0] + 1j * points[:, 1])
    i = np.abs(z).argmin()
    back = np.exp(-1j * headings[i])
    error = np.angle(np.exp(1j * pose[2]) * back)
    return np.array([(z[i] * back).imag, error, np.roll(curvatures, -ahead)[i]])


def track_features__wrong_1(pose, points, headings, curvatures, ahead):
    """The offset is the signed distance to point i, not to the line through it."""
    d = np.linalg.norm(points - pose[:2], axis=1)
    i = d.argmin()
    dx, dy = pose[:2] - points[i]
    side = np.sign(np.cos(headings[i]) * dy - np.sin(headings[i]) * dx)
    e = (pose[2] - headings[i] + np.pi) % (2 * np.pi) - np.pi
    return np.array([side * d[i], e, curvatures[(i + ahead) % len(d)]])


def track_features__wrong_2(pose, points, headings, curvatures, ahead):
    """Wraps with math.fmod, which leaves errors below -pi unwrapped."""
    d = [math.dist(p, pose[:2]) for p in points]
    i = d.index(min(d))
    normal = [-math.sin(headings[i]), math.cos(headings[i])]
    e = math.fmod(pose[2] - headings[i] + math.pi, 2 * math.pi) - math.pi
    return np.array([np.dot(pose[:2] - points[i], normal), e, curvatures[(i + ahead) % len(d)]])


def track_features__wrong_3(pose, points, headings, curvatures, ahead):
    """Wraps the look-ahead index modulo N - 1, as if the last point repeated the first."""
    _, i = cKDTree(points).query(pose[:2])
    dx, dy = pose[:2] - points[i]
    e = pose[2] - headings[i]
    j = i + ahead
    if j >= len(points):
        j = j % (len(points) - 1)
    offset = np.cos(headings[i]) * dy - np.sin(headings[i]) * dx
    return np.array([offset, np.arctan2(np.sin(e), np.cos(e)), curvatures[j]])


def knn_action__right_1(query, states, actions, scale, k=4):
    found = []
    for i in range(len(states)):
        total = 0.0
        for j in range(len(query)):
            total += ((states[i][j] - query[j]) / scale[j]) ** 2
        found.append((total, i))
    found.sort()
    result = np.zeros(len(actions[0]))
    for _, i in found[:k]:
        result += actions[i]
    return result / k


def knn_action__right_2(query, states, actions, scale, k=4):
    _, index = cKDTree(states / scale).query(query / scale, k=k)
    return actions[np.atleast_1d(index)].mean(axis=0)


def knn_action__wrong_1(query, states, actions, scale, k=4):
    """With k = 1 the tree returns a scalar index, so the mean runs over the action's numbers."""
    tree = cKDTree(states / scale)
    _, index = tree.query(query / scale, k=k)
    return np.atleast_1d(np.mean(actions[index], axis=0))


def knn_action__wrong_2(query, states, actions, scale, k=4):
    """Divides the squared differences by scale instead of by scale squared."""
    d = np.sqrt(np.sum((states - query) ** 2 / scale, axis=1))
    return actions[np.argsort(d)[:k]].mean(0)


def knn_action__wrong_3(query, states, actions, scale, k=4):
    """Looks neighbours up with list.index, so equal distances select the same row twice."""
    d = [float(np.linalg.norm((s - query) / scale)) for s in states]
    chosen = []
    for value in sorted(d)[:k]:
        chosen.append(actions[d.index(value)])
    return sum(chosen) / k


def behaviour_cloning__right_1(env, expert, fit, episodes):
    seen, taken = [], []
    for episode in range(episodes):
        state, info = env.reset()
        while True:
            action = expert(state)
            seen.append(list(state))
            taken.append(list(action))
            state, reward, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                break
    seen, taken = np.array(seen), np.array(taken)
    return fit(seen, taken), seen, taken


def behaviour_cloning__right_2(env, expert, fit, episodes):
    def rollout():
        obs, ends = env.reset()[0], (False, False)
        while not any(ends):
            a = expert(obs)
            yield np.copy(obs), np.copy(a)
            obs, _, *ends, _ = env.step(a)

    pairs = [pair for _ in range(episodes) for pair in rollout()]
    X, Y = map(np.stack, zip(*pairs))
    return fit(X, Y), X, Y


def behaviour_cloning__wrong_1(env, expert, fit, episodes):
    """Breaks before recording, so each episode's last acted-in state is lost."""
    X, Y = [], []
    for _ in range(episodes):
        obs, _ = env.reset()
        while True:
            a = expert(obs)
            next_obs, _, term, trunc, _ = env.step(a)
            if term or trunc:
                break
            X.append(obs)
            Y.append(a)
            obs = next_obs
    X, Y = np.array(X), np.array(Y)
    return fit(X, Y), X, Y


def behaviour_cloning__wrong_2(env, expert, fit, episodes):
    """Never sets done back to False, so only the first episode is recorded."""
    states, actions = [], []
    done = False
    for ep in range(episodes):
        s, info = env.reset()
        while not done:
            states.append(s)
            actions.append(expert(s))
            s, r, terminated, truncated, info = env.step(actions[-1])
            done = terminated or truncated
    return fit(np.array(states), np.array(actions)), np.array(states), np.array(actions)


def behaviour_cloning__wrong_3(env, expert, fit, episodes):
    """Pairs each action with the state that it led to."""
    data = []
    for _ in range(episodes):
        obs = env.reset()[0]
        term = trunc = False
        while not (term or trunc):
            a = expert(obs)
            obs, _, term, trunc, _ = env.step(a)
            data.append((obs, a))
    X = np.vstack([d[0] for d in data])
    Y = np.vstack([d[1] for d in data])
    return fit(X, Y), X, Y


def dagger__right_1(env, expert, fit, states, actions, betas, rng):
    all_s, all_a = states.tolist(), actions.tolist()
    policy = fit(np.array(all_s), np.array(all_a))
    for beta in betas:
        s, info = env.reset()
        done = False
        while not done:
            label = expert(s)
            all_s.append(list(s))
            all_a.append(list(label))
            who = rng.choice(["expert", "learner"], p=[beta, 1 - beta])
            a = label if who == "expert" else policy(s)
            s, r, terminated, truncated, info = env.step(a)
            done = terminated or truncated
        policy = fit(np.array(all_s), np.array(all_a))
    return policy, np.array(all_s), np.array(all_a)


def dagger__right_2(env, expert, fit, states, actions, betas, rng):
    policy = fit(states, actions)
    for beta in betas:
        obs, visited = env.reset()[0], []
        while True:
            visited.append(np.array(obs))
            driver = expert if rng.binomial(1, beta) else policy
            obs, _, term, trunc, _ = env.step(driver(obs))
            if term or trunc:
                break
        states = np.vstack([visited, states])
        actions = np.vstack([[expert(s) for s in visited], actions])
        policy = fit(states, actions)
    return policy, states, actions


def dagger__wrong_1(env, expert, fit, states, actions, betas, rng):
    """Blends the two actions with weight beta instead of drawing who drives."""
    pi = fit(states, actions)
    for beta in betas:
        obs, _ = env.reset()
        done = False
        while not done:
            a = np.asarray(expert(obs))
            states, actions = np.vstack([states, obs]), np.vstack([actions, a])
            obs, _, term, trunc, _ = env.step(beta * a + (1 - beta) * np.asarray(pi(obs)))
            done = term or trunc
        pi = fit(states, actions)
    return pi, states, actions


def dagger__wrong_2(env, expert, fit, states, actions, betas, rng):
    """Refits on the demonstrations plus the latest round only, forgetting earlier rounds."""
    policy = fit(states, actions)
    X, Y = states, actions
    for beta in betas:
        new_s, new_a = [], []
        s = env.reset()[0]
        while True:
            new_s.append(s)
            new_a.append(expert(s))
            s, _, term, trunc, _ = env.step(new_a[-1] if rng.random() < beta else policy(s))
            if term or trunc:
                break
        X, Y = np.concatenate([states, new_s]), np.concatenate([actions, new_a])
        policy = fit(X, Y)
    return policy, X, Y


def dagger__wrong_3(env, expert, fit, states, actions, betas, rng):
    """Draws from the global np.random instead of from rng."""
    S, A = list(states), list(actions)
    policy = fit(states, actions)
    for i in range(len(betas)):
        s, info = env.reset()
        terminated = truncated = False
        while not terminated and not truncated:
            S.append(s)
            A.append(expert(s))
            if np.random.rand() < betas[i]:
                a = A[-1]
            else:
                a = policy(s)
            s, r, terminated, truncated, info = env.step(a)
        policy = fit(np.array(S), np.array(A))
    return policy, np.array(S), np.array(A)


def expected_mistakes__right_1(epsilon, recovery, horizon):
    lost = [0.0]
    mistakes = []
    for t in range(horizon):
        mistakes.append(lost[t] + (1 - lost[t]) * epsilon)
        lost.append(mistakes[t] * (1 - recovery))
    return float(sum(mistakes))


def expected_mistakes__right_2(epsilon, recovery, horizon):
    slip = epsilon * (1 - recovery)
    A = np.array([[1 - slip, slip, epsilon], [recovery, 1 - recovery, 1], [0, 0, 1]], dtype=float)
    return np.linalg.matrix_power(A, horizon)[0, 2]


def expected_mistakes__wrong_1(epsilon, recovery, horizon):
    """The geometric closed form divides by zero when epsilon and recovery are both 0."""
    q = (1 - epsilon) * (1 - recovery)
    steady = epsilon / (1 - q)
    return steady * (horizon - q * (1 - q**horizon) / (1 - q))


def expected_mistakes__wrong_2(epsilon, recovery, horizon):
    """A fresh mistake always loses the learner: only one already lost may recover."""
    on, off, total = 1.0, 0.0, 0.0
    for _ in range(horizon):
        total += on * epsilon + off
        on, off = on * (1 - epsilon) + off * recovery, on * epsilon + off * (1 - recovery)
    return total


def expected_mistakes__wrong_3(epsilon, recovery, horizon):
    """Seeds the list with the first step, so a horizon of 0 returns epsilon."""
    p = [epsilon]
    for t in range(1, horizon):
        lost = p[-1] * (1 - recovery)
        p.append(lost + (1 - lost) * epsilon)
    return sum(p)
