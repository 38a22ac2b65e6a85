# ruff: noqa
import math

import numpy as np
from scipy.spatial.distance import cdist


def pure_pursuit__right_1(pose, target):
    x, y, th = pose
    dx = target[0] - x
    dy = target[1] - y
    alpha = math.atan2(dy, dx) - th
    return 2 * math.sin(alpha) / math.hypot(dx, dy)


def pure_pursuit__right_2(pose, target):
    c, s = np.cos(pose[2]), np.sin(pose[2])
    T = np.array([[c, -s, pose[0]], [s, c, pose[1]], [0, 0, 1]])
    p = np.linalg.solve(T, np.append(target, 1.0))
    return 2 * p[1] / (p[0] ** 2 + p[1] ** 2)


def pure_pursuit__wrong_1(pose, target):
    """Uses the textbook 2 sin(alpha) / L with atan, not atan2: wrong sign when dx is negative."""
    d = target - pose[:2]
    alpha = np.arctan(d[1] / d[0]) - pose[2]
    return float(2 * np.sin(alpha) / np.linalg.norm(d))


def pure_pursuit__wrong_2(pose, target):
    """Rotates by +heading instead of -heading to get into the car's frame."""
    th = pose[2]
    R = np.array([[np.cos(th), -np.sin(th)], [np.sin(th), np.cos(th)]])
    local = R @ (target - pose[:2])
    return 2 * local[1] / (local @ local)


def pure_pursuit__wrong_3(pose, target):
    """Uses the small-angle form 2 alpha / L in place of 2 sin(alpha) / L."""
    dx, dy = target[0] - pose[0], target[1] - pose[1]
    alpha = math.remainder(math.atan2(dy, dx) - pose[2], 2 * math.pi)
    return 2 * alpha / math.sqrt(dx * dx + dy * dy)


def track_features__right_1(pose, points, headings, curvatures, ahead):
    n = len(points)
    best, best_d = 0, math.inf
    for i in range(n):
        d = (pose[0] - points[i, 0]) ** 2 + (pose[1] - points[i, 1]) ** 2
        if d < best_d:
            best, best_d = i, d
    h = headings[best]
    out = np.zeros(3)
    out[0] = math.cos(h) * (pose[1] - points[best, 1]) - math.sin(h) * (pose[0] - points[best, 0])
    e = pose[2] - h
    while e > math.pi:
        e -= 2 * math.pi
    while e < -math.pi:
        e += 2 * math.pi
    out[1] = e
    out[2] = curvatures[(best + ahead) % n]
    return out


def track_features__right_2(pose, points, headings, curvatures, ahead):
    z = complex(pose[0], pose[1]) - (points[:, 0] + 1j * points[:, 1])
    i = np.abs(z).argmin()
    offset = (z[i] * np.exp(-1j * headings[i])).imag
    error = np.angle(np.exp(1j * (pose[2] - headings[i])))
    return np.array([offset, error, np.roll(curvatures, -ahead)[i]])


def track_features__wrong_1(pose, points, headings, curvatures, ahead):
    """Wraps with C's fmod, which keeps the sign, so errors below -pi are not wrapped."""
    i = int(np.argmin(np.sum((points - pose[:2]) ** 2, axis=1)))
    dx, dy = pose[:2] - points[i]
    off = -dx * math.sin(headings[i]) + dy * math.cos(headings[i])
    err = math.fmod(pose[2] - headings[i] + math.pi, 2 * math.pi) - math.pi
    return np.array([off, err, curvatures[(i + ahead) % len(points)]])


def track_features__wrong_2(pose, points, headings, curvatures, ahead):
    """Returns the signed distance to the point, not the distance to the line through it."""
    dist = np.linalg.norm(points - pose[:2], axis=1)
    i = dist.argmin()
    left = np.array([-np.sin(headings[i]), np.cos(headings[i])])
    side = np.sign(left @ (pose[:2] - points[i]))
    e = pose[2] - headings[i]
    return np.array(
        [side * dist[i], np.arctan2(np.sin(e), np.cos(e)), curvatures[(i + ahead) % len(dist)]]
    )


def track_features__wrong_3(pose, points, headings, curvatures, ahead):
    """Fills np.zeros_like(pose), so an integer pose truncates the features."""
    f = np.zeros_like(pose)
    i = cdist([pose[:2]], points).argmin()
    f[0] = np.dot(pose[:2] - points[i], [-np.sin(headings[i]), np.cos(headings[i])])
    f[1] = (pose[2] - headings[i] + np.pi) % (2 * np.pi) - np.pi
    f[2] = curvatures.take(i + ahead, mode="wrap")
    return f


def knn_action__right_1(query, states, actions, scale, k=4):
    d = cdist(query[None] / scale, states / scale, "sqeuclidean")[0]
    return actions[np.argpartition(d, k - 1)[:k]].mean(0)


def knn_action__right_2(query, states, actions, scale, k=4):
    d = np.zeros(len(states))
    for j in range(len(query)):
        d += ((states[:, j] - query[j]) / scale[j]) ** 2
    total = np.zeros(actions.shape[1])
    for _ in range(k):
        i = np.argmin(d)
        total += actions[i]
        d[i] = np.inf
    return total / k


def knn_action__wrong_1(query, states, actions, scale, k=4):
    """Calls argpartition with k, not k - 1, which raises when k equals N."""
    d = np.linalg.norm((states - query) / scale, axis=1)
    return np.mean(actions[np.argpartition(d, k)[:k]], axis=0)


def knn_action__wrong_2(query, states, actions, scale, k=4):
    """Passes scale as seuclidean's variance, so squares are divided by scale, not its square."""
    d = cdist([query], states, "seuclidean", V=np.asarray(scale, float)).ravel()
    return actions[d.argsort()[:k]].mean(axis=0)


def knn_action__wrong_3(query, states, actions, scale, k=4):
    """Keeps everything within the k-th distance, so ties average more than k actions."""
    d = np.sqrt((((states - query) / scale) ** 2).sum(1))
    cutoff = np.sort(d)[k - 1]
    return actions[d <= cutoff].mean(0)


def behaviour_cloning__right_1(env, expert, fit, episodes):
    S, A = [], []
    for ep in range(episodes):
        s = env.reset()[0]
        while True:
            a = expert(s)
            S.append(np.array(s))
            A.append(np.array(a))
            s, r, term, trunc, info = env.step(a)
            if term or trunc:
                break
    S, A = np.vstack(S), np.vstack(A)
    return fit(S, A), S, A


def behaviour_cloning__right_2(env, expert, fit, episodes):
    def rollout():
        obs, _ = env.reset()
        done = False
        while not done:
            action = expert(obs)
            yield list(obs), list(action)
            obs, _, *flags, _ = env.step(action)
            done = any(flags)

    pairs = [pair for _ in range(episodes) for pair in rollout()]
    states, actions = (np.array(column, dtype=float) for column in zip(*pairs))
    return fit(states, actions), states, actions


def behaviour_cloning__wrong_1(env, expert, fit, episodes):
    """Records after stepping, so each action is paired with the state that it led to."""
    X, Y = [], []
    for _ in range(episodes):
        obs, _ = env.reset()
        term = trunc = False
        while not (term or trunc):
            u = expert(obs)
            obs, _, term, trunc, _ = env.step(u)
            X.append(obs.copy())
            Y.append(u.copy())
    X, Y = np.array(X), np.array(Y)
    return fit(X, Y), X, Y


def behaviour_cloning__wrong_2(env, expert, fit, episodes):
    """Resets with seed=episode, although the environment arrives seeded."""
    xs, us = [], []
    for episode in range(episodes):
        x, _ = env.reset(seed=episode)
        done = False
        while not done:
            xs.append(x.copy())
            us.append(np.array(expert(x)))
            x, _, terminated, truncated, _ = env.step(us[-1])
            done = terminated or truncated
    return fit(np.stack(xs), np.stack(us)), np.stack(xs), np.stack(us)


def behaviour_cloning__wrong_3(env, expert, fit, episodes):
    """Breaks before recording, so each episode's last acted-in state and action are lost."""
    states, actions = [], []
    for _ in range(episodes):
        s, _ = env.reset()
        while True:
            s = s.copy()
            a = expert(s)
            s2, _, terminated, truncated, _ = env.step(a)
            if terminated or truncated:
                break
            states.append(s)
            actions.append(a)
            s = s2
    states, actions = np.array(states), np.array(actions)
    return fit(states, actions), states, actions


def dagger__right_1(env, expert, fit, states, actions, betas, rng):
    S, A = states.tolist(), actions.tolist()
    pi = fit(np.array(S), np.array(A))
    for beta in betas:
        s, _ = env.reset()
        done = False
        while not done:
            label = expert(s)
            S.append(s.tolist())
            A.append(list(label))
            a = label if rng.binomial(1, beta) else pi(s)
            s, _, te, tr, _ = env.step(a)
            done = te or tr
        pi = fit(np.array(S), np.array(A))
    return pi, np.array(S), np.array(A)


def dagger__right_2(env, expert, fit, states, actions, betas, rng):
    policy = fit(states, actions)
    for beta in betas:

        def mixed(s):
            return (policy, expert)[rng.choice(2, p=[1 - beta, beta])](s)

        _, seen, _ = behaviour_cloning(env, mixed, lambda s, a: None, 1)
        states = np.concatenate([seen, states])
        actions = np.concatenate([np.array([expert(s) for s in seen]), actions])
        policy = fit(states, actions)
    return policy, states, actions


def dagger__wrong_1(env, expert, fit, states, actions, betas, rng):
    """Tosses the coin once per episode instead of at each step."""
    policy = fit(states, actions)
    for b in betas:
        driver = expert if rng.uniform() < b else policy
        obs, _ = env.reset()
        while True:
            states = np.vstack([states, obs])
            actions = np.vstack([actions, expert(obs)])
            obs, _, term, trunc, _ = env.step(driver(obs))
            if term or trunc:
                break
        policy = fit(states, actions)
    return policy, states, actions


def dagger__wrong_2(env, expert, fit, states, actions, betas, rng):
    """Fits at the top of each round only, so the returned policy lacks the last round's data."""
    X, Y = list(states), list(actions)
    policy = fit(states, actions)
    for i in range(len(betas)):
        if i > 0:
            policy = fit(np.array(X), np.array(Y))
        x, _ = env.reset()
        done = False
        while not done:
            y = expert(x)
            X.append(x.copy())
            Y.append(y)
            x, _, d1, d2, _ = env.step(y if rng.random() < betas[i] else policy(x))
            done = d1 or d2
    return policy, np.array(X), np.array(Y)


def dagger__wrong_3(env, expert, fit, states, actions, betas, rng):
    """Blends the two actions with weight beta instead of drawing who drives."""
    policy = fit(states, actions)
    for beta in betas:
        new_s, new_a = [], []
        s, _ = env.reset()
        over = False
        while not over:
            new_s.append(s.copy())
            new_a.append(expert(s))
            s, _, term, trunc, _ = env.step(beta * new_a[-1] + (1 - beta) * policy(s))
            over = term or trunc
        states, actions = np.r_[states, new_s], np.r_[actions, new_a]
        policy = fit(states, actions)
    return policy, states, actions


def expected_mistakes__right_1(epsilon, recovery, horizon):
    leave = epsilon * (1 - recovery)
    P = np.array([[1 - leave, leave], [recovery, 1 - recovery]], dtype=float)
    p = np.array([1.0, 0.0])
    total = 0.0
    for t in range(horizon):
        total += p @ [epsilon, 1]
        p = p @ P
    return total


def expected_mistakes__right_2(epsilon, recovery, horizon):
    on = lost = 0
    for _ in range(horizon):
        lost = 1 + recovery * on + (1 - recovery) * lost
        on = epsilon * lost + (1 - epsilon) * on
    return on


def expected_mistakes__wrong_1(epsilon, recovery, horizon):
    """Geometric-series closed form that divides by zero when epsilon and recovery are both 0."""
    q = (1 - epsilon) * (1 - recovery)
    steady = epsilon / (1 - q)
    return steady * (horizon - q * (1 - q**horizon) / (1 - q))


def expected_mistakes__wrong_2(epsilon, recovery, horizon):
    """A first mistake always gets the learner lost: recovery applies only once it is lost."""
    ok, total = 1.0, 0.0
    for t in range(horizon):
        total += ok * epsilon + (1 - ok)
        ok = ok * (1 - epsilon) + (1 - ok) * recovery
    return total


def expected_mistakes__wrong_3(epsilon, recovery, horizon):
    """Sets p[0] before the loop, which raises IndexError for a horizon of 0."""
    p = np.zeros(horizon)
    p[0] = epsilon
    for t in range(1, horizon):
        lost = p[t - 1] * (1 - recovery)
        p[t] = lost + (1 - lost) * epsilon
    return float(p.sum())
