# ruff: noqa
import heapq
import math

import numpy as np


def pure_pursuit__right_1(pose, target):
    x, y, heading = pose
    dist = math.hypot(target[0] - x, target[1] - y)
    bearing = math.atan2(target[1] - y, target[0] - x) - heading
    return 2 * math.sin(bearing) / dist


def pure_pursuit__right_2(pose, target):
    z = complex(*(target - pose[:2])) * np.exp(-1j * pose[2])
    return -2 * (1 / z).imag


def pure_pursuit__wrong_1(pose, target):
    """Rotates the target by +heading instead of -heading."""
    c, s = np.cos(pose[2]), np.sin(pose[2])
    local = np.array([[c, -s], [s, c]]) @ (target - pose[:2])
    return float(2 * local[1] / (local @ local))


def pure_pursuit__wrong_2(pose, target):
    """Uses arctan(dy / dx), so the sign flips for a target at smaller x than the car."""
    dx = target[0] - pose[0]
    dy = target[1] - pose[1]
    angle = np.arctan(dy / dx) - pose[2]
    return float(2 * np.sin(angle) / np.sqrt(dx**2 + dy**2))


def pure_pursuit__wrong_3(pose, target):
    """Stores the rotated target in zeros_like(target), which truncates for integer targets."""
    d = target - pose[:2]
    local = np.zeros_like(target)
    local[0] = np.cos(pose[2]) * d[0] + np.sin(pose[2]) * d[1]
    local[1] = -np.sin(pose[2]) * d[0] + np.cos(pose[2]) * d[1]
    return float(2 * local[1] / np.sum(d**2))


def track_features__right_1(pose, points, headings, curvatures, ahead):
    i = min(range(len(points)), key=lambda n: math.dist(points[n], pose[:2]))
    dx, dy = pose[0] - points[i][0], pose[1] - points[i][1]
    error = float(pose[2] - headings[i])
    while error > math.pi:
        error -= 2 * math.pi
    while error < -math.pi:
        error += 2 * math.pi
    offset = dy * math.cos(headings[i]) - dx * math.sin(headings[i])
    return np.array([offset, error, curvatures[(i + ahead) % len(points)]])


def track_features__right_2(pose, points, headings, curvatures, ahead):
    z = (pose[:2] - points) @ np.array([1, 1j])
    i = np.abs(z).argmin()
    back = np.exp(-1j * headings[i])
    error = np.angle(np.exp(1j * pose[2]) * back)
    return np.r_[(z[i] * back).imag, error, np.roll(curvatures, -ahead)[i]]


def track_features__wrong_1(pose, points, headings, curvatures, ahead):
    """The offset is the signed distance to point i, not to the line through it."""
    dists = np.linalg.norm(points - pose[:2], axis=1)
    i = np.argmin(dists)
    d = pose[:2] - points[i]
    side = np.sign(np.cos(headings[i]) * d[1] - np.sin(headings[i]) * d[0])
    error = (pose[2] - headings[i] + np.pi) % (2 * np.pi) - np.pi
    return np.array([side * dists[i], error, curvatures[(i + ahead) % len(points)]])


def track_features__wrong_2(pose, points, headings, curvatures, ahead):
    """Wraps with math.fmod, which leaves errors below -pi unwrapped."""
    i = int(((points - pose[:2]) ** 2).sum(1).argmin())
    normal = np.array([-math.sin(headings[i]), math.cos(headings[i])])
    error = math.fmod(pose[2] - headings[i] + math.pi, 2 * math.pi) - math.pi
    kappa = curvatures.take(i + ahead, mode="wrap")
    return np.array([normal @ (pose[:2] - points[i]), error, kappa])


def track_features__wrong_3(pose, points, headings, curvatures, ahead):
    """Wraps the look-ahead index with > instead of >=, so it fails when i + ahead is exactly N."""
    i = np.argmin([np.linalg.norm(p - pose[:2]) for p in points])
    h = headings[i]
    offset = -(pose[0] - points[i, 0]) * np.sin(h) + (pose[1] - points[i, 1]) * np.cos(h)
    j = i + ahead
    while j > len(points):
        j -= len(points)
    return np.array([offset, np.arctan2(np.sin(pose[2] - h), np.cos(pose[2] - h)), curvatures[j]])


def knn_action__right_1(query, states, actions, scale, k=4):
    dists = (((states - query) / scale) ** 2).sum(axis=1).tolist()
    total = np.zeros(actions.shape[1])
    for i in heapq.nsmallest(k, range(len(dists)), key=dists.__getitem__):
        total += actions[i]
    return total / k


def knn_action__right_2(query, states, actions, scale, k=4):
    from scipy.spatial.distance import cdist

    d = cdist(query[None] / scale, states / scale)[0]
    return actions[np.argpartition(d, k - 1)[:k]].mean(0)


def knn_action__wrong_1(query, states, actions, scale, k=4):
    """Divides the squared differences by scale, not by its square."""
    d = np.sum((states - query) ** 2 / scale, axis=1)
    return np.mean(actions[np.argsort(d)[:k]], axis=0)


def knn_action__wrong_2(query, states, actions, scale, k=4):
    """Averages everything within the k-th distance, so ties bring in more than k actions."""
    d = np.linalg.norm((states - query) / scale, axis=-1)
    return actions[d <= np.sort(d)[k - 1]].mean(0)


def knn_action__wrong_3(query, states, actions, scale, k=4):
    """Looks rows up with list.index, so states at equal distance all give the first's action."""
    dists = np.linalg.norm((states - query) / scale, axis=1).tolist()
    chosen = []
    for d in sorted(dists)[:k]:
        chosen.append(actions[dists.index(d)])
    return sum(chosen) / k


def behaviour_cloning__right_1(env, expert, fit, episodes):
    pairs = []
    for _ in range(episodes):
        obs = env.reset()[0]
        while True:
            act = expert(obs)
            pairs.append((np.copy(obs), np.copy(act)))
            obs, _, terminated, truncated, _ = env.step(act)
            if terminated or truncated:
                break
    states, actions = map(np.stack, zip(*pairs))
    return fit(states, actions), states, actions


def behaviour_cloning__right_2(env, expert, fit, episodes):
    xs, ys = [], []
    finished, state = 0, None
    while finished < episodes:
        if state is None:
            state, info = env.reset()
        action = expert(state)
        xs.append(list(state))
        ys.append(list(action))
        result = env.step(action)
        state = result[0]
        if any(result[2:4]):
            finished, state = finished + 1, None
    xs, ys = np.array(xs, dtype=float), np.array(ys, dtype=float)
    return fit(xs, ys), xs, ys


def behaviour_cloning__wrong_1(env, expert, fit, episodes):
    """Never resets `done`, so only the first episode is recorded."""
    states, actions = [], []
    done = False
    for episode in range(episodes):
        state, _ = env.reset()
        while not done:
            action = expert(state)
            states.append(state.copy())
            actions.append(action)
            state, _, term, trunc, _ = env.step(action)
            done = term or trunc
    states, actions = np.array(states), np.array(actions)
    return fit(states, actions), states, actions


def behaviour_cloning__wrong_2(env, expert, fit, episodes):
    """Breaks before recording, so the last acted-in state of each episode is left out."""
    S, A = [], []
    for _ in range(episodes):
        s, _ = env.reset()
        while True:
            a = expert(s)
            s2, _, term, trunc, _ = env.step(a)
            if term or trunc:
                break
            S.append(s)
            A.append(a)
            s = s2
    S, A = np.array(S), np.array(A)
    return fit(S, A), S, A


def behaviour_cloning__wrong_3(env, expert, fit, episodes):
    """Asks the expert twice, so a noisy expert's recorded action is not the one it took."""
    seen, did = [], []
    for _ in range(episodes):
        obs, _ = env.reset()
        term = trunc = False
        while not (term or trunc):
            seen.append(obs.copy())
            did.append(expert(obs))
            obs, _, term, trunc, _ = env.step(expert(obs))
    return fit(np.vstack(seen), np.vstack(did)), np.vstack(seen), np.vstack(did)


def dagger__right_1(env, expert, fit, states, actions, betas, rng):
    policy = fit(states, actions)
    for beta in betas:
        visited, done = [], False
        obs, _ = env.reset()
        while not done:
            visited.append(obs.copy())
            driver = expert if rng.binomial(1, beta) else policy
            obs, _, term, trunc, _ = env.step(driver(obs))
            done = term or trunc
        states = np.vstack([visited, states])
        actions = np.vstack([[expert(s) for s in visited], actions])
        policy = fit(states, actions)
    return policy, states, actions


def dagger__right_2(env, expert, fit, states, actions, betas, rng):
    policy = fit(states, actions)
    for beta in betas:

        def mixed(s):
            return policy(s) if rng.uniform() < 1 - beta else expert(s)

        _, visited, _ = behaviour_cloning(env, mixed, lambda s, a: None, 1)
        states = np.r_[states, visited]
        actions = np.r_[actions, np.stack([expert(s) for s in visited])]
        policy = fit(states, actions)
    return policy, states, actions


def dagger__wrong_1(env, expert, fit, states, actions, betas, rng):
    """Tosses the coin once an episode instead of at each step."""
    S, A = list(states), list(actions)
    policy = fit(states, actions)
    for beta in betas:
        s, _ = env.reset()
        driver = expert if rng.random() < beta else policy
        done = False
        while not done:
            S.append(s.copy())
            A.append(expert(s))
            s, _, term, trunc, _ = env.step(driver(s))
            done = term or trunc
        policy = fit(np.array(S), np.array(A))
    return policy, np.array(S), np.array(A)


def dagger__wrong_2(env, expert, fit, states, actions, betas, rng):
    """Stores each refit under another name, so the first clone drives in every round."""
    policy = new_policy = fit(states, actions)
    for beta in betas:
        obs, _ = env.reset()
        while True:
            label = expert(obs)
            states = np.append(states, [obs], axis=0)
            actions = np.append(actions, [label], axis=0)
            obs, _, term, trunc, _ = env.step(label if rng.random() < beta else policy(obs))
            if term or trunc:
                break
        new_policy = fit(states, actions)
    return new_policy, states, actions


def dagger__wrong_3(env, expert, fit, states, actions, betas, rng):
    """Casts new rows to the demonstrations' dtypes, which truncates when those are integers."""
    policy = fit(states, actions)
    for beta in betas:
        xs, ys, done = [], [], False
        x, _ = env.reset()
        while not done:
            xs.append(x.copy())
            ys.append(expert(x))
            x, _, term, trunc, _ = env.step(ys[-1] if rng.random() < beta else policy(x))
            done = term or trunc
        states = np.concatenate([states, np.array(xs, dtype=states.dtype)])
        actions = np.concatenate([actions, np.array(ys, dtype=actions.dtype)])
        policy = fit(states, actions)
    return policy, states, actions


def expected_mistakes__right_1(epsilon, recovery, horizon):
    on, off = 0.0, 0.0  # mistakes still to come from each state
    for _ in range(horizon):
        after_mistake = 1 + recovery * on + (1 - recovery) * off
        on, off = epsilon * after_mistake + (1 - epsilon) * on, after_mistake
    return on


def expected_mistakes__right_2(epsilon, recovery, horizon):
    ratio = (1 - recovery) * (1 - epsilon)
    return float(epsilon * np.cumsum(ratio ** np.arange(horizon)).sum())


def expected_mistakes__wrong_1(epsilon, recovery, horizon):
    """The closed form divides by zero when epsilon and recovery are both 0."""
    q = (1 - epsilon) * (1 - recovery)
    return epsilon / (1 - q) * (horizon - q * (1 - q**horizon) / (1 - q))


def expected_mistakes__wrong_2(epsilon, recovery, horizon):
    """A fresh mistake always leaves the learner lost: only lost steps can recover."""
    P = np.array([[1 - epsilon, epsilon], [recovery, 1 - recovery]])
    p = np.array([1.0, 0.0])
    total = 0.0
    for _ in range(horizon):
        total += p @ [epsilon, 1]
        p = p @ P
    return float(total)


def expected_mistakes__wrong_3(epsilon, recovery, horizon):
    """Seeds the list with the first step, so horizon 0 gives epsilon."""
    probs = [epsilon]
    for t in range(1, horizon):
        lost = probs[-1] * (1 - recovery)
        probs.append(lost + (1 - lost) * epsilon)
    return sum(probs)
