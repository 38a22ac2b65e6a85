# ruff: noqa
import itertools

import numpy as np


def step_size__right_1(t, c):
    return 1 / (1 + (t - 1) / c)


def step_size__right_2(t, c):
    if t == 1:
        return 1.0
    return np.divide(c, t + c - 1)


def step_size__wrong_1(t, c):
    """Counts t from 0, leaving out the -1."""
    return c / (c + t)


def step_size__wrong_2(t, c):
    """Has 1 in the numerator rather than c."""
    denominator = c - 1 + t
    return 1.0 / denominator


def step_size__wrong_3(t, c):
    """Uses c / t capped at 1, which agrees only for c = 1 or t = 1."""
    return min(1.0, c / t)


def running_mean__right_1(samples, c=1.0):
    def pull(mu, pair):
        alpha = step_size(pair[0], c)
        return (1 - alpha) * mu + alpha * pair[1]

    return np.array(list(itertools.accumulate(enumerate(samples, 1), pull, initial=0.0))[1:])


def running_mean__right_2(samples, c=1.0):
    if c == 1:
        return np.cumsum(samples) / np.arange(1, len(samples) + 1)
    mu = np.zeros(len(samples) + 1)
    for t in range(1, len(mu)):
        mu[t] = mu[t - 1] + step_size(t, c) * (samples[t - 1] - mu[t - 1])
    return mu[1:]


def running_mean__wrong_1(samples, c=1.0):
    """Stores the estimates in empty_like(samples), which truncates for integer samples."""
    out, mu = np.empty_like(samples), 0.0
    for i, x in enumerate(samples):
        mu += step_size(i + 1, c) * (x - mu)
        out[i] = mu
    return out


def running_mean__wrong_2(samples, c=1.0):
    """Ignores c and returns the plain cumulative mean."""
    return samples.cumsum() / (np.arange(samples.size) + 1)


def running_mean__wrong_3(samples, c=1.0):
    """Starts from the first sample, then uses step_size(t - 1) for sample t."""
    means = [float(x) for x in samples[:1]]
    for i in range(1, len(samples)):
        means.append(means[-1] + step_size(i, c) * (samples[i] - means[-1]))
    return np.array(means)


def td_update__right_1(v, s, r, s_next, terminated, alpha, gamma):
    return (1 - alpha) * v[s] + alpha * (r + gamma * np.where(terminated, 0.0, v[s_next]))


def td_update__right_2(v, s, r, s_next, terminated, alpha, gamma):
    table = v.tolist()
    error = r - table[s]
    if not terminated:
        error += gamma * table[s_next]
    table[s] += alpha * error
    return table[s]


def td_update__wrong_1(v, s, r, s_next, terminated, alpha, gamma):
    """The conditional swallows the reward too, so a terminal step's target is 0."""
    target = r + gamma * v[s_next] if not terminated else 0
    return v[s] + alpha * (target - v[s])


def td_update__wrong_2(v, s, r, s_next, terminated, alpha, gamma):
    """Updates the caller's table in place."""
    v[s] += alpha * (r + gamma * v[s_next] * (not terminated) - v[s])
    return float(v[s])


def td_update__wrong_3(v, s, r, s_next, terminated, alpha, gamma):
    """Zeroes s_next in a copy first, losing v[s] when a terminal step has s_next == s."""
    w = v.astype(float)
    if terminated:
        w[s_next] = 0
    return w[s] + alpha * (r + gamma * w[s_next] - w[s])


def sarsa_update__right_1(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    pair = np.array([q[s, a], q[s_next, a_next]], dtype=float)
    return td_update(pair, 0, r, 1, terminated, alpha, gamma)


def sarsa_update__right_2(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    if terminated:
        return (1 - alpha) * q[s][a] + alpha * r
    return (1 - alpha) * q[s][a] + alpha * r + alpha * gamma * q[s_next][a_next]


def sarsa_update__wrong_1(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """Tests `terminated is True`, so a NumPy true flag still bootstraps."""
    future = 0.0 if terminated is True else q[s_next, a_next]
    return q[s, a] + alpha * (r + gamma * future - q[s, a])


def sarsa_update__wrong_2(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """Looks up the old action a in the next state, not a_next."""
    return td_update(q[:, a], s, r, s_next, terminated, alpha, gamma)


def sarsa_update__wrong_3(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """A misplaced bracket discounts the current estimate as well."""
    nxt = 0 if terminated else q[s_next][a_next]
    return q[s][a] + alpha * (r + gamma * (nxt - q[s][a]))


def q_update__right_1(q, s, a, r, s_next, terminated, alpha, gamma):
    return sarsa_update(q, s, a, r, s_next, int(q[s_next].argmax()), terminated, alpha, gamma)


def q_update__right_2(q, s, a, r, s_next, terminated, alpha, gamma):
    targets = [r] if terminated else [r + gamma * x for x in q[s_next]]
    old = q.item(s, a)
    return old - alpha * (old - max(targets))


def q_update__wrong_1(q, s, a, r, s_next, terminated, alpha, gamma):
    """Floors the best next value at 0."""
    best = 0
    if not terminated:
        for value in q[s_next]:
            best = max(best, value)
    return q[s, a] + alpha * (r + gamma * best - q[s, a])


def q_update__wrong_2(q, s, a, r, s_next, terminated, alpha, gamma):
    """Returns the bare reward on termination, skipping the step size."""
    if terminated:
        return float(r)
    return (1 - alpha) * q[s, a] + alpha * (r + gamma * np.max(q[s_next]))


def q_update__wrong_3(q, s, a, r, s_next, terminated, alpha, gamma):
    """Masks with ~terminated, which is -1 or -2 for a Python bool."""
    delta = r + gamma * q[s_next].max() * ~terminated - q[s, a]
    return q[s, a] + alpha * delta


def epsilon_greedy__right_1(q_values, epsilon, rng):
    best = q_values == q_values.max()
    return rng.choice(len(best), p=epsilon / len(best) + (1 - epsilon) * best / best.sum())


def epsilon_greedy__right_2(q_values, epsilon, rng):
    u = rng.uniform()
    if u < epsilon:
        return int(u / epsilon * len(q_values))
    return sorted(range(len(q_values)), key=lambda a: q_values[a])[-1]


def epsilon_greedy__wrong_1(q_values, epsilon, rng):
    """Takes the upper bound of rng.integers as inclusive, so never explores the last action."""
    if rng.random() < epsilon:
        return int(rng.integers(0, len(q_values) - 1))
    return int(np.argmax(q_values))


def epsilon_greedy__wrong_2(q_values, epsilon, rng):
    """Reuses the exploration draw unscaled, so exploring favours the low actions."""
    u = rng.random()
    return int(u * q_values.size) if u < epsilon else int(q_values.argmax())


def epsilon_greedy__wrong_3(q_values, epsilon, rng):
    """Gives the best action just 1 - epsilon and renormalises, so it is chosen too rarely."""
    probs = np.ones(len(q_values)) * epsilon / len(q_values)
    probs[np.argmax(q_values)] = 1 - epsilon
    return int(rng.choice(len(probs), p=probs / probs.sum()))


def optimistic_values__right_1(u, n, r_plus, n_e):
    return np.ma.array(u, mask=n < n_e, dtype=float, copy=True).filled(r_plus)


def optimistic_values__right_2(u, n, r_plus, n_e):
    flat = [x if tries >= n_e else r_plus for x, tries in zip(u.flat, n.flat)]
    return np.reshape(flat, u.shape)


def optimistic_values__wrong_1(u, n, r_plus, n_e):
    """Uses np.vectorize, whose dtype follows the first entry and can truncate the rest."""
    return np.vectorize(lambda x, tries: r_plus if tries < n_e else x)(u, n)


def optimistic_values__wrong_2(u, n, r_plus, n_e):
    """Has strict inequalities on both masks, so an entry with n == n_e gets 0."""
    return (n < n_e) * r_plus + (n > n_e) * u


def optimistic_values__wrong_3(u, n, r_plus, n_e):
    """Indexes with the first array of np.where only, so it fills whole rows of a table."""
    out = np.array(u, dtype=float)
    out[np.where(n < n_e)[0]] = r_plus
    return out


def learn_episode__right_1(env, q, choose, method, alpha, gamma):
    table = q + 0.0
    s = env.reset()[0]
    rewards, planned = [], None
    while True:
        a = choose(table, s) if planned is None else planned
        s2, r, term, trunc, _ = env.step(a)
        rewards.append(r)
        if term:
            target = r
        elif method == "sarsa":
            planned = choose(table, s2)
            target = r + gamma * table[s2, planned]
        else:
            target = r + gamma * max(table[s2])
        table[s, a] += alpha * (target - table[s, a])
        if term or trunc:
            return table, sum(rewards)
        s = s2


def learn_episode__right_2(env, q, choose, method, alpha, gamma):
    q = np.array(q)
    s, _ = env.reset()
    a = choose(q, s)
    total, over = 0, False
    while not over:
        n, r, term, trunc, _ = env.step(a)
        b = choose(q, n)
        options = {
            "sarsa": sarsa_update(q, s, a, r, n, b, term, alpha, gamma),
            "q-learning": q_update(q, s, a, r, n, term, alpha, gamma),
        }
        q[s, a] = options[method]
        s, a, total, over = n, b, total + r, term or trunc
    return q, total


def learn_episode__wrong_1(env, q, choose, method, alpha, gamma):
    """Tests the carried action for truth, so SARSA chooses again after planning action 0."""
    q = q.copy()
    s, _ = env.reset()
    total, b = 0.0, None
    while True:
        a = b or choose(q, s)
        n, r, term, trunc, _ = env.step(a)
        total += r
        if method == "sarsa":
            b = choose(q, n)
            q[s, a] = sarsa_update(q, s, a, r, n, b, term, alpha, gamma)
        else:
            q[s, a] = q_update(q, s, a, r, n, term, alpha, gamma)
        s = n
        if term or trunc:
            return q, total


def learn_episode__wrong_2(env, q, choose, method, alpha, gamma):
    """On truncation SARSA bootstraps from a dummy action 0 rather than a chosen one."""
    Q = np.copy(q)
    state, info = env.reset()
    action = choose(Q, state)
    score, done = 0.0, False
    while not done:
        nxt, r, term, trunc, info = env.step(action)
        done = term or trunc
        a2 = 0 if done else choose(Q, nxt)
        if method == "q-learning":
            Q[state, action] = q_update(Q, state, action, r, nxt, term, alpha, gamma)
        else:
            Q[state, action] = sarsa_update(Q, state, action, r, nxt, a2, term, alpha, gamma)
        score += r
        state, action = nxt, a2
    return Q, score


def learn_episode__wrong_3(env, q, choose, method, alpha, gamma):
    """Gives choose the original table rather than the copy that is learning."""
    new = q.copy()
    s = env.reset()[0]
    a = choose(q, s)
    paid = []
    while True:
        n, r, term, trunc, _ = env.step(a)
        paid.append(r)
        b = choose(q, n)
        used = b if method == "sarsa" else int(new[n].argmax())
        new[s, a] = sarsa_update(new, s, a, r, n, used, term, alpha, gamma)
        if term or trunc:
            return new, float(np.sum(paid))
        s, a = n, b


def estimate_model__right_1(counts, reward_sums):
    fake = counts + (counts.sum(2, keepdims=True) == 0) * np.eye(len(counts))[:, None, :]
    with np.errstate(divide="ignore", invalid="ignore"):
        r = np.where(counts > 0, reward_sums / counts, 0.0)
    return fake / fake.sum(2, keepdims=True), r


def estimate_model__right_2(counts, reward_sums):
    p, r = np.zeros((2, *counts.shape))
    for s, a, n in np.ndindex(counts.shape):
        if counts[s, a, n]:
            p[s, a, n] = counts[s, a, n] / sum(counts[s, a])
            r[s, a, n] = reward_sums[s, a, n] / counts[s, a, n]
        elif n == s and not counts[s, a].any():
            p[s, a, n] = 1
    return p, r


def estimate_model__wrong_1(counts, reward_sums):
    """Divides the reward sums by the pair's tries rather than the transition's count."""
    tries = counts.sum(-1)
    safe = tries.clip(1)[..., None]
    p = counts / safe
    s, a = np.nonzero(tries == 0)
    p[s, a, s] = 1
    return p, reward_sums / safe


def estimate_model__wrong_2(counts, reward_sums):
    """Adds the self-loop only for a state in which no action at all was tried."""
    p = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    for s in range(len(counts)):
        if counts[s].sum() == 0:
            p[s, :, s] = 1.0
    return p, reward_sums / np.maximum(counts, 1)


def estimate_model__wrong_3(counts, reward_sums):
    """Writes a pretend self-loop visit into the caller's counts."""
    for s, a in np.argwhere(counts.sum(2) == 0):
        counts[s, a, s] = 1
    r = np.divide(reward_sums, counts, out=np.zeros(counts.shape), where=counts != 0)
    return counts / counts.sum(2)[:, :, None], r


def linear_q_update__right_1(w, features, r, next_features, terminated, alpha, gamma):
    def value(phi):
        return sum(x * y for x, y in zip(w, phi))

    target = r if terminated else r + gamma * max(map(value, next_features))
    error = target - value(features)
    return np.array([x + alpha * error * f for x, f in zip(w, features)])


def linear_q_update__right_2(w, features, r, next_features, terminated, alpha, gamma):
    target = r + (0 if terminated else gamma * np.inner(w, next_features).max())
    return (np.eye(len(w)) - alpha * np.outer(features, features)) @ w + alpha * target * features


def linear_q_update__wrong_1(w, features, r, next_features, terminated, alpha, gamma):
    """Takes the maximum of each feature over actions before the dot product."""
    future = 0.0 if terminated else w @ next_features.max(axis=0)
    return w + alpha * (r + gamma * future - w @ features) * features


def linear_q_update__wrong_2(w, features, r, next_features, terminated, alpha, gamma):
    """Recomputes the estimate inside the loop, from weights that are already changed."""
    new = w.astype(float)
    target = r if terminated else r + gamma * max(np.dot(w, row) for row in next_features)
    for i in range(len(new)):
        new[i] += alpha * (target - np.dot(new, features)) * features[i]
    return new


def linear_q_update__wrong_3(w, features, r, next_features, terminated, alpha, gamma):
    """Multiplies elementwise for the current estimate and never sums it."""
    best = (next_features * w).sum(1).max() * (1 - terminated)
    delta = r + gamma * best - w * features
    return w + alpha * delta * features
