# ruff: noqa
import math

import numpy as np
from scipy.spatial import cKDTree


def pure_pursuit__right_1(pose, target):
    x, y, h = pose
    dx, dy = target[0] - x, target[1] - y
    alpha = math.atan2(dy, dx) - h
    return 2 * math.sin(alpha) / math.hypot(dx, dy)


def pure_pursuit__right_2(pose, target):
    c, s = np.cos(pose[2]), np.sin(pose[2])
    local = np.linalg.solve(np.array([[c, -s], [s, c]]), target - pose[:2])
    return 2 * local[1] / np.sum(local**2)


def pure_pursuit__wrong_1(pose, target):
    """Rotates the target by +heading instead of -heading."""
    c, s = np.cos(pose[2]), np.sin(pose[2])
    local = np.array([[c, -s], [s, c]]) @ (target - pose[:2])
    return float(2 * local[1] / (local @ local))


def pure_pursuit__wrong_2(pose, target):
    """Finds the bearing with atan(dy / dx), so the sign flips for targets to the west."""
    dx, dy = target - pose[:2]
    bearing = np.arctan(dy / dx) if dx != 0 else np.sign(dy) * np.pi / 2
    return float(2 * np.sin(bearing - pose[2]) / np.hypot(dx, dy))


def pure_pursuit__wrong_3(pose, target):
    """Computes the radius first with Python floats, so a target dead ahead divides by zero."""
    dx, dy = float(target[0] - pose[0]), float(target[1] - pose[1])
    left = dy * math.cos(pose[2]) - dx * math.sin(pose[2])
    radius = (dx * dx + dy * dy) / (2 * left)
    return 1 / radius


def track_features__right_1(pose, points, headings, curvatures, ahead):
    i = min(range(len(points)), key=lambda n: math.dist(points[n], pose[:2]))
    dx, dy = pose[0] - points[i][0], pose[1] - points[i][1]
    offset = dy * math.cos(headings[i]) - dx * math.sin(headings[i])
    error = pose[2] - headings[i]
    while error > math.pi:
        error -= 2 * math.pi
    while error < -math.pi:
        error += 2 * math.pi
    return np.array([offset, error, curvatures[(i + ahead) % len(points)]])


def track_features__right_2(pose, points, headings, curvatures, ahead):
    z = (pose[0] - points[:, 0]) + 1j * (pose[1] - points[:, 1])
    i = np.abs(z).argmin()
    offset = (z[i] * np.exp(-1j * headings[i])).imag
    error = np.angle(np.exp(1j * (pose[2] - headings[i])))
    return np.array([offset, error, np.roll(curvatures, -ahead)[i]])


def track_features__wrong_1(pose, points, headings, curvatures, ahead):
    """The offset is the signed distance to point i, not to the line through it."""
    dist = np.linalg.norm(points - pose[:2], axis=1)
    i = dist.argmin()
    side = np.sign((pose[:2] - points[i]) @ [-np.sin(headings[i]), np.cos(headings[i])])
    error = (pose[2] - headings[i] + np.pi) % (2 * np.pi) - np.pi
    return np.array([side * dist[i], error, curvatures[(i + ahead) % len(points)]])


def track_features__wrong_2(pose, points, headings, curvatures, ahead):
    """Wraps the heading error only once, which fails beyond 3 pi (after a second lap)."""
    i = np.argmin(((points - pose[:2]) ** 2).sum(1))
    dx, dy = pose[:2] - points[i]
    error = pose[2] - headings[i]
    if error > np.pi:
        error -= 2 * np.pi
    elif error < -np.pi:
        error += 2 * np.pi
    offset = -dx * np.sin(headings[i]) + dy * np.cos(headings[i])
    return np.array([offset, error, curvatures[(i + ahead) % len(points)]])


def track_features__wrong_3(pose, points, headings, curvatures, ahead):
    """Measures the offset along the car's own left instead of the track's."""
    x, y, h = pose
    i = int(np.argmin(np.hypot(points[:, 0] - x, points[:, 1] - y)))
    offset = (y - points[i, 1]) * math.cos(h) - (x - points[i, 0]) * math.sin(h)
    error = math.remainder(h - headings[i], math.tau)
    return np.array([offset, error, curvatures.take(i + ahead, mode="wrap")])


def knn_action__right_1(query, states, actions, scale, k=4):
    _, nearest = cKDTree(states / scale).query(query / scale, k=k)
    return actions[np.atleast_1d(nearest)].mean(axis=0)


def knn_action__right_2(query, states, actions, scale, k=4):
    scored = []
    for n, row in enumerate(((states - query) / scale).tolist()):
        scored.append((sum(v * v for v in row), -n))
    scored.sort()
    return sum(actions[-n] for _, n in scored[:k]) / k


def knn_action__wrong_1(query, states, actions, scale, k=4):
    """argpartition at k rather than k - 1 raises when k equals N."""
    d = np.linalg.norm((states - query) / scale, axis=1)
    return actions[np.argpartition(d, k)[:k]].mean(axis=0)


def knn_action__wrong_2(query, states, actions, scale, k=4):
    """Divides by the scale after squaring."""
    d = np.sum((states - query) ** 2 / scale, axis=1)
    return np.mean(actions[np.argsort(d)[:k]], axis=0)


def knn_action__wrong_3(query, states, actions, scale, k=4):
    """Averages everything within the k-th distance, so ties bring in more than k neighbours."""
    d = np.sqrt((((states - query) / scale) ** 2).sum(-1))
    return actions[d <= np.sort(d)[k - 1]].mean(0)


def behaviour_cloning__right_1(env, expert, fit, episodes):
    pairs = []
    for _ in range(episodes):
        obs = env.reset()[0]
        while True:
            action = expert(obs)
            pairs.append((np.copy(obs), np.copy(action)))
            obs, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                break
    states, actions = map(np.stack, zip(*pairs))
    return fit(states, actions), states, actions


def behaviour_cloning__right_2(env, expert, fit, episodes):
    xs, ys, finished = [], [], 0
    obs, _ = env.reset()
    while finished < episodes:
        a = expert(obs)
        xs.append(list(obs))
        ys.append(list(a))
        result = env.step(a)
        obs = result[0]
        if any(result[2:4]):
            finished += 1
            if finished < episodes:
                obs, _ = env.reset()
    xs, ys = np.array(xs), np.array(ys)
    return fit(xs, ys), xs, ys


def behaviour_cloning__wrong_1(env, expert, fit, episodes):
    """Pairs each action with the state after it."""
    xs, ys = [], []
    for _ in range(episodes):
        obs, _ = env.reset()
        done = False
        while not done:
            a = expert(obs)
            obs, _, term, trunc, _ = env.step(a)
            xs.append(obs)
            ys.append(a)
            done = term or trunc
    return fit(np.array(xs), np.array(ys)), np.array(xs), np.array(ys)


def behaviour_cloning__wrong_2(env, expert, fit, episodes):
    """Breaks before recording, so each episode's last acted-in state is lost."""
    data = []
    for _ in range(episodes):
        s, _ = env.reset()
        while True:
            a = expert(s)
            nxt, _, term, trunc, _ = env.step(a)
            if term or trunc:
                break
            data.append((s, a))
            s = nxt
    xs, ys = np.array([p[0] for p in data]), np.array([p[1] for p in data])
    return fit(xs, ys), xs, ys


def behaviour_cloning__wrong_3(env, expert, fit, episodes):
    """Reseeds the environment with the episode number."""
    xs, ys = [], []
    for episode in range(episodes):
        s, _ = env.reset(seed=episode)
        term = trunc = False
        while not (term or trunc):
            xs.append(s)
            ys.append(expert(s))
            s, _, term, trunc, _ = env.step(ys[-1])
    xs, ys = np.vstack(xs), np.vstack(ys)
    return fit(xs, ys), xs, ys


def dagger__right_1(env, expert, fit, states, actions, betas, rng):
    xs, ys = list(states), list(actions)
    policy = fit(np.array(xs), np.array(ys))
    for beta in betas:
        s, _ = env.reset()
        done = False
        while not done:
            label = expert(s)
            xs.append(np.array(s))
            ys.append(np.array(label))
            s, _, term, trunc, _ = env.step(label if rng.binomial(1, beta) else policy(s))
            done = term or trunc
        policy = fit(np.array(xs), np.array(ys))
    return policy, np.array(xs), np.array(ys)


def dagger__right_2(env, expert, fit, states, actions, betas, rng):
    policy = fit(states, actions)
    for beta in betas:
        seen = []
        obs, _ = env.reset()
        while True:
            seen.append(obs.copy())
            driver = [policy, expert][rng.choice(2, p=[1 - beta, beta])]
            obs, _, term, trunc, _ = env.step(driver(obs))
            if term or trunc:
                break
        states = np.vstack([seen, states])
        actions = np.vstack([[expert(s) for s in seen], actions])
        policy = fit(states, actions)
    return policy, states, actions


def dagger__wrong_1(env, expert, fit, states, actions, betas, rng):
    """Draws the driver once per episode instead of at each step."""
    policy = fit(states, actions)
    for beta in betas:
        driver = expert if rng.random() < beta else policy
        s, _ = env.reset()
        done = False
        while not done:
            states = np.vstack([states, s])
            actions = np.vstack([actions, expert(s)])
            s, _, term, trunc, _ = env.step(driver(s))
            done = term or trunc
        policy = fit(states, actions)
    return policy, states, actions


def dagger__wrong_2(env, expert, fit, states, actions, betas, rng):
    """Refits on the demonstrations plus the latest round only, though it returns all the data."""
    policy = fit(states, actions)
    all_x, all_y = [states], [actions]
    for beta in betas:
        xs, ys = [], []
        s, _ = env.reset()
        term = trunc = False
        while not (term or trunc):
            xs.append(s)
            ys.append(expert(s))
            s, _, term, trunc, _ = env.step(ys[-1] if rng.uniform() < beta else policy(s))
        all_x.append(xs)
        all_y.append(ys)
        policy = fit(np.concatenate([states, xs]), np.concatenate([actions, ys]))
    return policy, np.concatenate(all_x), np.concatenate(all_y)


def dagger__wrong_3(env, expert, fit, states, actions, betas, rng):
    """Draws from the global np.random instead of rng."""
    xs, ys = states.tolist(), actions.tolist()
    policy = fit(states, actions)
    for beta in betas:
        s, _ = env.reset()
        while True:
            label = expert(s)
            xs.append(s)
            ys.append(label)
            s, _, term, trunc, _ = env.step(label if np.random.rand() < beta else policy(s))
            if term or trunc:
                break
        policy = fit(np.array(xs), np.array(ys))
    return policy, np.array(xs), np.array(ys)


def expected_mistakes__right_1(epsilon, recovery, horizon):
    cost_on = cost_lost = 0.0
    for _ in range(horizon):
        after_mistake = 1 + recovery * cost_on + (1 - recovery) * cost_lost
        cost_on, cost_lost = epsilon * after_mistake + (1 - epsilon) * cost_on, after_mistake
    return cost_on


def expected_mistakes__right_2(epsilon, recovery, horizon):
    ratio = (1 - epsilon) * (1 - recovery)
    powers = ratio ** np.arange(horizon)
    return float(epsilon * np.cumsum(powers).sum())


def expected_mistakes__wrong_1(epsilon, recovery, horizon):
    """The closed form divides by zero when epsilon and recovery are both 0."""
    q = (1 - epsilon) * (1 - recovery)
    return epsilon / (1 - q) * (horizon - q * (1 - q**horizon) / (1 - q))


def expected_mistakes__wrong_2(epsilon, recovery, horizon):
    """A fresh mistake always leaves the learner lost: recovery applies only to lost steps."""
    lost, total = 0.0, 0.0
    for _ in range(horizon):
        total += lost + (1 - lost) * epsilon
        lost = lost * (1 - recovery) + (1 - lost) * epsilon
    return total


def expected_mistakes__wrong_3(epsilon, recovery, horizon):
    """Always counts the first step, so horizon 0 gives epsilon."""
    p = [epsilon]
    for _ in range(1, horizon):
        lost = p[-1] * (1 - recovery)
        p.append(lost + (1 - lost) * epsilon)
    return sum(p)
