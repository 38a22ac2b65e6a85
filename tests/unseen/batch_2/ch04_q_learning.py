# ruff: noqa
import numpy as np


def step_size__right_1(t, c):
    return 1.0 / (1.0 + (t - 1) / c)


def step_size__right_2(t, c):
    if t == 1:
        return 1
    return np.divide(c, t + c - 1)


def step_size__wrong_1(t, c):
    """Leaves out the -1, as if t were counted from 0."""
    return c / (c + t)


def step_size__wrong_2(t, c):
    """Uses the remembered min(1, c / t), which agrees only for c = 1 or t = 1."""
    return min(1.0, c / t)


def step_size__wrong_3(t, c):
    """Has 1 in the numerator where c should be."""
    return 1 / (c - 1 + t)


def running_mean__right_1(samples, c=1.0):
    mu = [0.0]
    for x in samples:
        a = step_size(len(mu), c)
        mu.append((1 - a) * mu[-1] + a * x)
    return np.array(mu[1:])


def running_mean__right_2(samples, c=1.0):
    out = np.array(samples, dtype=np.float64)
    for k in range(1, out.size):
        out[k] = out[k - 1] + c / (c + k) * (out[k] - out[k - 1])
    return out


def running_mean__wrong_1(samples, c=1.0):
    """empty_like keeps an integer dtype, so the estimates are truncated."""
    out, mu = np.empty_like(samples), 0.0
    for t, x in enumerate(samples, 1):
        mu += step_size(t, c) * (x - mu)
        out[t - 1] = mu
    return out


def running_mean__wrong_2(samples, c=1.0):
    """Returns the plain cumulative mean, ignoring c."""
    return np.cumsum(samples) / np.arange(1, len(samples) + 1)


def running_mean__wrong_3(samples, c=1.0):
    """Starts at the first sample, then passes the 0-based index to step_size."""
    mu = np.zeros(len(samples))
    mu[:1] = samples[:1]
    for t in range(1, len(samples)):
        mu[t] = mu[t - 1] + step_size(t, c) * (samples[t] - mu[t - 1])
    return mu


def td_update__right_1(v, s, r, s_next, terminated, alpha, gamma):
    return (1 - alpha) * v[s] + alpha * (r + gamma * v[s_next] * (not terminated))


def td_update__right_2(v, s, r, s_next, terminated, alpha, gamma):
    delta = r - float(v[s])
    if terminated == False:
        delta += gamma * float(v[s_next])
    return float(v[s]) + alpha * delta


def td_update__wrong_1(v, s, r, s_next, terminated, alpha, gamma):
    """Masks with ~terminated, which is -1 or -2 for a Python bool."""
    return v[s] + alpha * (r + gamma * v[s_next] * ~terminated - v[s])


def td_update__wrong_2(v, s, r, s_next, terminated, alpha, gamma):
    """Returns the bare reward on termination, skipping the step size."""
    if terminated:
        return float(r)
    return v[s] + alpha * (r + gamma * v[s_next] - v[s])


def td_update__wrong_3(v, s, r, s_next, terminated, alpha, gamma):
    """Zeroes v[s_next] in the caller's array on termination."""
    if terminated:
        v[s_next] = 0
    return v[s] + alpha * (r + gamma * v[s_next] - v[s])


def sarsa_update__right_1(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    pair = np.array([q[s, a], q[s_next, a_next]])
    return td_update(pair, 0, r, 1, terminated, alpha, gamma)


def sarsa_update__right_2(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    Q = q.astype(float)
    Q[s][a] += alpha * (r + (0 if terminated else gamma * Q[s_next][a_next]) - Q[s][a])
    return Q[s][a]


def sarsa_update__wrong_1(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """The conditional covers the whole target, so the last reward is dropped."""
    target = r + gamma * q[s_next, a_next] if not terminated else 0
    return q[s, a] + alpha * (target - q[s, a])


def sarsa_update__wrong_2(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """Bootstraps from action a and not a_next."""
    return q[s, a] + alpha * (r + gamma * (1 - terminated) * q[s_next, a] - q[s, a])


def sarsa_update__wrong_3(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """Misplaced bracket: gamma also multiplies the old value."""
    nxt = 0.0 if terminated else q[s_next, a_next]
    return q[s, a] + alpha * (r + gamma * (nxt - q[s, a]))


def q_update__right_1(q, s, a, r, s_next, terminated, alpha, gamma):
    return sarsa_update(q, s, a, r, s_next, q[s_next].argmax(), terminated, alpha, gamma)


def q_update__right_2(q, s, a, r, s_next, terminated, alpha, gamma):
    y = r
    if not terminated:
        y = y + gamma * sorted(q[s_next, :])[-1]
    return alpha * y + (1 - alpha) * q[s, a]


def q_update__wrong_1(q, s, a, r, s_next, terminated, alpha, gamma):
    """The search for the best next value starts at 0, so negative rows count as 0."""
    best = 0.0
    if not terminated:
        for b in range(q.shape[1]):
            if q[s_next, b] > best:
                best = q[s_next, b]
    return q[s, a] + alpha * (r + gamma * best - q[s, a])


def q_update__wrong_2(q, s, a, r, s_next, terminated, alpha, gamma):
    """Writes the update into the caller's table."""
    q[s, a] += alpha * (r + gamma * np.max(q[s_next]) * (1 - terminated) - q[s, a])
    return q[s, a]


def q_update__wrong_3(q, s, a, r, s_next, terminated, alpha, gamma):
    """Tests `terminated is True`, so a NumPy true flag still bootstraps."""
    future = 0.0 if terminated is True else max(q[s_next])
    return q[s, a] + alpha * (r + gamma * future - q[s, a])


def epsilon_greedy__right_1(q_values, epsilon, rng):
    best = q_values == q_values.max()
    return rng.choice(len(q_values), p=epsilon / len(q_values) + (1 - epsilon) * best / best.sum())


def epsilon_greedy__right_2(q_values, epsilon, rng):
    u = rng.uniform(0, 1, 2)
    if u[0] < 1 - epsilon:
        return list(q_values).index(max(q_values))
    return int(u[1] * len(q_values))


def epsilon_greedy__wrong_1(q_values, epsilon, rng):
    """Treats integers' upper bound as inclusive, so never explores the last action."""
    if rng.random() < epsilon:
        return int(rng.integers(0, len(q_values) - 1))
    return int(np.argmax(q_values))


def epsilon_greedy__wrong_2(q_values, epsilon, rng):
    """MATLAB-style round(rand * (A - 1)) gives the end actions half the chance."""
    if rng.random() >= epsilon:
        return int(q_values.argmax())
    return int(round(rng.random() * (len(q_values) - 1)))


def epsilon_greedy__wrong_3(q_values, epsilon, rng):
    """Breaks ties by adding noise of 1e-3, which overturns smaller real gaps."""
    n = len(q_values)
    if rng.random() < epsilon:
        return int(rng.choice(n))
    return int(np.argmax(q_values + 1e-3 * rng.standard_normal(n)))


def optimistic_values__right_1(u, n, r_plus, n_e):
    flat = [r_plus if k < n_e else x for x, k in zip(u.flat, n.flat)]
    return np.array(flat, dtype=float).reshape(u.shape)


def optimistic_values__right_2(u, n, r_plus, n_e):
    return (n < n_e) * r_plus + (n >= n_e) * u


def optimistic_values__wrong_1(u, n, r_plus, n_e):
    """Copies u with its dtype, so a fractional r_plus is truncated for integer u."""
    f = np.copy(u)
    f[n < n_e] = r_plus
    return f


def optimistic_values__wrong_2(u, n, r_plus, n_e):
    """Stays optimistic at n == n_e."""
    return np.where(n > n_e, u, r_plus)


def optimistic_values__wrong_3(u, n, r_plus, n_e):
    """Takes only np.where(...)[0], so whole rows of a 2-D table become r_plus."""
    f = u.astype(float)
    f[np.where(n < n_e)[0]] = r_plus
    return f


def learn_episode__right_1(env, q, choose, method, alpha, gamma):
    Q = np.array(q)
    s = env.reset()[0]
    pending = None
    paid = []
    while True:
        a = choose(Q, s) if pending is None else pending
        s2, r, term, trunc, _ = env.step(a)
        paid.append(r)
        if term:
            y = r
        elif method == "sarsa":
            pending = choose(Q, s2)
            y = r + gamma * Q[s2, pending]
        else:
            y = r + gamma * max(Q[s2])
        Q[s, a] += alpha * (y - Q[s, a])
        if term or trunc:
            return Q, sum(paid)
        s = s2


def learn_episode__right_2(env, q, choose, method, alpha, gamma):
    q = q + 0.0
    s, _ = env.reset()
    a = choose(q, s)
    total, done = 0, False
    while not done:
        s2, r, term, trunc, _ = env.step(a)
        a2 = choose(q, s2)
        b = {"sarsa": a2, "q-learning": np.argmax(q[s2])}[method]
        q[s, a] = sarsa_update(q, s, a, r, s2, b, term, alpha, gamma)
        s, a, total, done = s2, a2, total + r, term or trunc
    return q, total


def learn_episode__wrong_1(env, q, choose, method, alpha, gamma):
    """Passes done (terminated or truncated) to the updates, so truncation does not bootstrap."""
    Q, G, done = q.copy(), 0.0, False
    s, _ = env.reset()
    a = choose(Q, s)
    while not done:
        s2, r, term, trunc, _ = env.step(a)
        done = term or trunc
        a2 = choose(Q, s2)
        if method == "sarsa":
            Q[s, a] = sarsa_update(Q, s, a, r, s2, a2, done, alpha, gamma)
        else:
            Q[s, a] = q_update(Q, s, a, r, s2, done, alpha, gamma)
        G += r
        s, a = s2, a2
    return Q, G


def learn_episode__wrong_2(env, q, choose, method, alpha, gamma):
    """SARSA chooses again at the top of the loop, not taking the action that it updated with."""
    Q, G = q.copy(), 0.0
    s, _ = env.reset()
    while True:
        a = choose(Q, s)
        s2, r, term, trunc, _ = env.step(a)
        G += r
        if method == "q-learning":
            Q[s, a] = q_update(Q, s, a, r, s2, term, alpha, gamma)
        else:
            Q[s, a] = sarsa_update(Q, s, a, r, s2, choose(Q, s2), term, alpha, gamma)
        if term or trunc:
            return Q, G
        s = s2


def learn_episode__wrong_3(env, q, choose, method, alpha, gamma):
    """Q-learning's maximum reads the original q, not the copy being learned."""
    new, total = q.copy(), 0.0
    s, _ = env.reset()
    a = choose(new, s)
    term = trunc = False
    while not term and not trunc:
        s2, r, term, trunc, _ = env.step(a)
        a2 = choose(new, s2)
        future = new[s2, a2] if method == "sarsa" else q[s2].max()
        new[s, a] += alpha * (r + gamma * future * (not term) - new[s, a])
        total += r
        s, a = s2, a2
    return new, total


def estimate_model__right_1(counts, reward_sums):
    with np.errstate(divide="ignore", invalid="ignore"):
        p = counts / counts.sum(2, keepdims=True)
        r = reward_sums / counts
    p[np.isnan(p)] = 0
    r[counts == 0] = 0
    s, a = np.nonzero(counts.sum(2) == 0)
    p[s, a, s] = 1
    return p, r


def estimate_model__right_2(counts, reward_sums):
    p, r = np.zeros(counts.shape), np.zeros(counts.shape)
    for s, a, t in np.ndindex(*counts.shape):
        if counts[s, a, t]:
            p[s, a, t] = counts[s, a, t] / counts[s, a].sum()
            r[s, a, t] = reward_sums[s, a, t] / counts[s, a, t]
        elif t == s and not counts[s, a].any():
            p[s, a, t] = 1.0
    return p, r


def estimate_model__wrong_1(counts, reward_sums):
    """Divides the rewards by the pair's count and not the transition's."""
    n = counts.sum(-1, keepdims=True)
    p = np.where(n > 0, counts / np.maximum(n, 1), np.eye(len(counts))[:, None, :])
    return p, reward_sums / np.maximum(n, 1)


def estimate_model__wrong_2(counts, reward_sums):
    """Adds the self-loop as a fake count in the caller's array."""
    for s, a in np.argwhere(counts.sum(axis=2) == 0):
        counts[s, a, s] = 1
    return counts / counts.sum(axis=2)[:, :, None], reward_sums / counts.clip(1)


def estimate_model__wrong_3(counts, reward_sums):
    """Adds self-loops only for states never visited, not for each untried pair."""
    p = counts / np.maximum(counts.sum(2, keepdims=True), 1)
    for s in range(len(p)):
        if counts[s].sum() == 0:
            p[s, :, s] = 1
    return p, reward_sums / np.maximum(counts, 1)


def linear_q_update__right_1(w, features, r, next_features, terminated, alpha, gamma):
    def value(phi):
        return sum(x * y for x, y in zip(w, phi))

    y = r if terminated else r + gamma * max(map(value, next_features))
    delta = y - value(features)
    return np.array([w[i] + alpha * delta * features[i] for i in range(len(w))])


def linear_q_update__right_2(w, features, r, next_features, terminated, alpha, gamma):
    phi2 = next_features[np.argmax(w @ next_features.T)] * (1 - int(terminated))
    return w + alpha * features * (r + np.inner(w, gamma * phi2 - features))


def linear_q_update__wrong_1(w, features, r, next_features, terminated, alpha, gamma):
    """Recomputes the estimate inside the loop from weights already updated."""
    y = r + (0 if terminated else gamma * np.max(next_features @ w))
    w = w.astype(float)
    for i in range(len(w)):
        w[i] += alpha * (y - w @ features) * features[i]
    return w


def linear_q_update__wrong_2(w, features, r, next_features, terminated, alpha, gamma):
    """MATLAB's * for a matrix product: the maximum is over single terms, not dot products."""
    best = 0 if terminated else np.max(next_features * w)
    return w + alpha * (r + gamma * best - np.dot(w, features)) * features


def linear_q_update__wrong_3(w, features, r, next_features, terminated, alpha, gamma):
    """On termination the TD error is just r, with the estimate not subtracted."""
    delta = r
    if not terminated:
        delta += gamma * (next_features @ w).max() - w @ features
    return w + alpha * delta * features
