# ruff: noqa
import numpy as np


def step_size__right_1(t, c):
    return c / (c - 1 + t)


def step_size__right_2(t, c):
    if t == 1:
        return 1.0
    return 1.0 / (1.0 + (t - 1) / c)


def step_size__wrong_1(t, c):
    """Drops the -1 from the denominator."""
    return c / (c + t)


def step_size__wrong_2(t, c):
    """Has 1 instead of c in the numerator, which is right only for c = 1."""
    denominator = c - 1 + t
    return 1 / denominator


def step_size__wrong_3(t, c):
    """Misreads the denominator as c - (1 + t)."""
    return float(np.divide(c, c - (1 + t)))


def running_mean__right_1(samples, c=1.0):
    mu, history = 0.0, []
    for t, x in enumerate(samples, start=1):
        mu += step_size(t, c) * (x - mu)
        history.append(mu)
    return np.array(history)


def running_mean__right_2(samples, c=1.0):
    if c == 1:
        return np.cumsum(samples) / np.arange(1, len(samples) + 1)
    mu = np.zeros(len(samples) + 1)
    for t in range(1, len(mu)):
        alpha = step_size(t, c)
        mu[t] = (1 - alpha) * mu[t - 1] + alpha * samples[t - 1]
    return mu[1:]


def running_mean__wrong_1(samples, c=1.0):
    """Stores the estimates in zeros_like(samples), which truncates for integers."""
    out = np.zeros_like(samples)
    mu = 0.0
    for i in range(len(samples)):
        mu = mu + step_size(i + 1, c) * (samples[i] - mu)
        out[i] = mu
    return out


def running_mean__wrong_2(samples, c=1.0):
    """Ignores c and always returns the plain running mean."""
    return np.array([np.mean(samples[: t + 1]) for t in range(len(samples))])


def running_mean__wrong_3(samples, c=1.0):
    """Records each estimate before its update instead of after."""
    estimates = [0.0]
    for t, x in enumerate(samples, 1):
        estimates.append(estimates[-1] + step_size(t, c) * (x - estimates[-1]))
    return np.array(estimates[: len(samples)])


def td_update__right_1(v, s, r, s_next, terminated, alpha, gamma):
    target = r if terminated else r + gamma * v[s_next]
    return v[s] + alpha * (target - v[s])


def td_update__right_2(v, s, r, s_next, terminated, alpha, gamma):
    return float((1 - alpha) * v[s] + alpha * (r + gamma * v[s_next] * (not terminated)))


def td_update__wrong_1(v, s, r, s_next, terminated, alpha, gamma):
    """Writes the new value into the caller's v."""
    future = 0 if terminated else v[s_next]
    v[s] += alpha * (r + gamma * future - v[s])
    return float(v[s])


def td_update__wrong_2(v, s, r, s_next, terminated, alpha, gamma):
    """On termination it returns the target r itself, with no step size."""
    if terminated:
        return float(r)
    return float(v[s] + alpha * (r + gamma * v[s_next] - v[s]))


def td_update__wrong_3(v, s, r, s_next, terminated, alpha, gamma):
    """Zeroes s_next in a copy on termination, which also zeroes v[s] when s_next is s."""
    values = np.array(v, dtype=float)
    if terminated:
        values[s_next] = 0.0
    return values[s] + alpha * (r + gamma * values[s_next] - values[s])


def sarsa_update__right_1(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    error = r - q[s][a]
    if not terminated:
        error += gamma * q[s_next][a_next]
    return float(q[s][a] + alpha * error)


def sarsa_update__right_2(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    pair = np.array([q[s, a], 0.0 if terminated else q[s_next, a_next]])
    return td_update(pair, 0, r, 1, terminated, alpha, gamma)


def sarsa_update__wrong_1(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """Bootstraps from action a instead of a_next."""
    return td_update(q[:, a], s, r, s_next, terminated, alpha, gamma)


def sarsa_update__wrong_2(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """The conditional covers the whole target, so the reward is lost on termination."""
    target = r + gamma * q[s_next, a_next] if not terminated else 0.0
    return q[s, a] + alpha * (target - q[s, a])


def sarsa_update__wrong_3(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """Masks with ~terminated, which is -1 or -2 for a Python bool."""
    delta = r + gamma * q[s_next, a_next] * ~terminated - q[s, a]
    return float(q[s, a] + alpha * delta)


def q_update__right_1(q, s, a, r, s_next, terminated, alpha, gamma):
    best = 0.0 if terminated else max(q[s_next])
    return (1 - alpha) * q[s, a] + alpha * (r + gamma * best)


def q_update__right_2(q, s, a, r, s_next, terminated, alpha, gamma):
    return sarsa_update(q, s, a, r, s_next, int(q[s_next].argmax()), terminated, alpha, gamma)


def q_update__wrong_1(q, s, a, r, s_next, terminated, alpha, gamma):
    """Ignores terminated, and always bootstraps."""
    return float(q[s, a] + alpha * (r + gamma * np.max(q[s_next]) - q[s, a]))


def q_update__wrong_2(q, s, a, r, s_next, terminated, alpha, gamma):
    """Starts the running maximum at 0, which is wrong if all next values are negative."""
    best = 0.0
    if not terminated:
        for value in q[s_next]:
            best = max(best, value)
    return q[s, a] + alpha * (r + gamma * best - q[s, a])


def q_update__wrong_3(q, s, a, r, s_next, terminated, alpha, gamma):
    """Picks the greedy action in s instead of in s_next."""
    b = np.argmax(q[s])
    target = r + (1 - terminated) * gamma * q[s_next, b]
    return float(q[s, a] + alpha * (target - q[s, a]))


def epsilon_greedy__right_1(q_values, epsilon, rng):
    if rng.uniform() < epsilon:
        return rng.integers(0, len(q_values))
    return rng.choice(np.flatnonzero(q_values == q_values.max()))


def epsilon_greedy__right_2(q_values, epsilon, rng):
    n = len(q_values)
    chances = np.full(n, epsilon / n)
    chances[np.argmax(q_values)] += 1 - epsilon
    return int(rng.choice(n, p=chances))


def epsilon_greedy__wrong_1(q_values, epsilon, rng):
    """Explores only among the actions other than the best."""
    best = int(np.argmax(q_values))
    others = [a for a in range(len(q_values)) if a != best]
    if others and rng.random() < epsilon:
        return int(rng.choice(others))
    return best


def epsilon_greedy__wrong_2(q_values, epsilon, rng):
    """Assumes that there are always four actions."""
    return int(rng.integers(4) if rng.random() < epsilon else q_values.argmax())


def epsilon_greedy__wrong_3(q_values, epsilon, rng):
    """Reuses the exploration draw to pick the action, so low actions are favoured."""
    u = rng.random()
    if u >= epsilon:
        return int(np.argmax(q_values))
    return int(u * len(q_values))


def optimistic_values__right_1(u, n, r_plus, n_e):
    out = np.array(u, dtype=float)
    out[n < n_e] = r_plus
    return out


def optimistic_values__right_2(u, n, r_plus, n_e):
    flat = [value if tries >= n_e else r_plus for value, tries in zip(u.flat, n.flat)]
    return np.array(flat).reshape(u.shape)


def optimistic_values__wrong_1(u, n, r_plus, n_e):
    """Copies u with its type, so a fractional r_plus is truncated for integers."""
    f = u.copy()
    f[n < n_e] = r_plus
    return f


def optimistic_values__wrong_2(u, n, r_plus, n_e):
    """Stays optimistic when n equals n_e."""
    return np.where(n > n_e, u, r_plus)


def optimistic_values__wrong_3(u, n, r_plus, n_e):
    """Takes the larger of u and r_plus for little-tried entries, instead of r_plus."""
    return np.where(n < n_e, np.maximum(u, r_plus), u)


def learn_episode__right_1(env, q, choose, method, alpha, gamma):
    q = q.copy()
    s, _ = env.reset()
    a = choose(q, s)
    total = 0.0
    while True:
        s2, r, terminated, truncated, _ = env.step(a)
        total += r
        a2 = choose(q, s2)
        if method == "sarsa":
            q[s, a] = sarsa_update(q, s, a, r, s2, a2, terminated, alpha, gamma)
        else:
            q[s, a] = q_update(q, s, a, r, s2, terminated, alpha, gamma)
        if terminated or truncated:
            return q, total
        s, a = s2, a2


def learn_episode__right_2(env, q, choose, method, alpha, gamma):
    table = np.array(q, dtype=float)
    state = env.reset()[0]
    planned, rewards, done = None, [], False
    while not done:
        action = choose(table, state) if planned is None else planned
        after, reward, terminated, truncated, _ = env.step(action)
        if terminated:
            future = 0.0
        elif method == "q-learning":
            future = table[after].max()
        else:
            planned = choose(table, after)
            future = table[after, planned]
        table[state, action] += alpha * (reward + gamma * future - table[state, action])
        rewards.append(reward)
        state, done = after, terminated or truncated
    return table, float(sum(rewards))


def learn_episode__wrong_1(env, q, choose, method, alpha, gamma):
    """Passes done to the updates, so truncation is treated as termination."""
    q = np.copy(q)
    s, _ = env.reset()
    a, total, done = choose(q, s), 0.0, False
    while not done:
        s2, r, terminated, truncated, _ = env.step(a)
        done = terminated or truncated
        a2 = choose(q, s2)
        if method == "sarsa":
            q[s, a] = sarsa_update(q, s, a, r, s2, a2, done, alpha, gamma)
        else:
            q[s, a] = q_update(q, s, a, r, s2, done, alpha, gamma)
        s, a, total = s2, a2, total + r
    return q, total


def learn_episode__wrong_2(env, q, choose, method, alpha, gamma):
    """Tests the kept action with 'or', so SARSA chooses again whenever it was action 0."""
    table = q.copy()
    state, _ = env.reset()
    kept, score = None, 0.0
    while True:
        action = kept or choose(table, state)
        nxt, reward, term, trunc, _ = env.step(action)
        score += reward
        if method == "sarsa":
            kept = choose(table, nxt)
            new = sarsa_update(table, state, action, reward, nxt, kept, term, alpha, gamma)
        else:
            new = q_update(table, state, action, reward, nxt, term, alpha, gamma)
        table[state, action] = new
        if term or trunc:
            return table, score
        state = nxt


def learn_episode__wrong_3(env, q, choose, method, alpha, gamma):
    """Gives choose the original table instead of the copy that is being learnt."""
    new_q = q.copy()
    s = env.reset()[0]
    a = choose(q, s)
    earned = 0
    while True:
        s_next, r, terminated, truncated, info = env.step(a)
        earned += r
        a_next = choose(q, s_next)
        b = a_next if method == "sarsa" else np.argmax(new_q[s_next])
        new_q[s, a] = sarsa_update(new_q, s, a, r, s_next, b, terminated, alpha, gamma)
        s, a = s_next, a_next
        if terminated or truncated:
            break
    return new_q, earned


def estimate_model__right_1(counts, reward_sums):
    p, r = np.zeros(counts.shape), np.zeros(counts.shape)
    for s, a in np.ndindex(counts.shape[:2]):
        tries = counts[s, a].sum()
        if tries == 0:
            p[s, a, s] = 1
        for t in np.nonzero(counts[s, a])[0]:
            p[s, a, t] = counts[s, a, t] / tries
            r[s, a, t] = reward_sums[s, a, t] / counts[s, a, t]
    return p, r


def estimate_model__right_2(counts, reward_sums):
    tries = counts.sum(axis=2, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = np.where(tries > 0, counts / tries, np.eye(len(counts))[:, None, :])
        r = np.where(counts > 0, reward_sums / counts, 0.0)
    return p, r


def estimate_model__wrong_1(counts, reward_sums):
    """Divides the reward sums by the tries of (s, a), not by the transition's count."""
    tries = counts.sum(-1, keepdims=True)
    p = counts / np.maximum(tries, 1)
    s, a = np.where(tries[..., 0] == 0)
    p[s, a, s] = 1.0
    return p, reward_sums / np.maximum(tries, 1)


def estimate_model__wrong_2(counts, reward_sums):
    """Puts the self-loop of an untried pair into the caller's counts."""
    for s in range(counts.shape[0]):
        for a in range(counts.shape[1]):
            if not counts[s, a].any():
                counts[s, a, s] = 1
    return counts / counts.sum(axis=2)[:, :, None], reward_sums / counts.clip(min=1)


def estimate_model__wrong_3(counts, reward_sums):
    """Adds self-loops only for states never visited, not for each untried pair."""
    p = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    r = np.divide(reward_sums, counts, out=np.zeros(counts.shape), where=counts > 0)
    for s in range(len(counts)):
        if counts[s].sum() == 0:
            p[s, :, s] = 1.0
    return p, r


def linear_q_update__right_1(w, features, r, next_features, terminated, alpha, gamma):
    future = 0.0 if terminated else np.max(next_features @ w)
    return w + alpha * (r + gamma * future - features @ w) * features


def linear_q_update__right_2(w, features, r, next_features, terminated, alpha, gamma):
    def value(phi):
        return sum(weight * f for weight, f in zip(w, phi))

    delta = r - value(features)
    if not terminated:
        delta += gamma * max(map(value, next_features))
    return np.array([weight + alpha * delta * f for weight, f in zip(w, features)])


def linear_q_update__wrong_1(w, features, r, next_features, terminated, alpha, gamma):
    """Takes the maximum of each feature over the actions before the dot product."""
    best = np.dot(w, next_features.max(axis=0))
    delta = r + gamma * best * (not terminated) - np.dot(w, features)
    return w + alpha * delta * features


def linear_q_update__wrong_2(w, features, r, next_features, terminated, alpha, gamma):
    """Recomputes the estimate from the partly updated weights for each weight in turn."""
    target = r if terminated else r + gamma * max(next_features.dot(w))
    new = w.astype(float)
    for i in range(len(new)):
        new[i] += alpha * (target - new.dot(features)) * features[i]
    return new


def linear_q_update__wrong_3(w, features, r, next_features, terminated, alpha, gamma):
    """Updates the caller's weights in place."""
    target = r
    if not terminated:
        target = r + gamma * (next_features * w).sum(axis=1).max()
    w += alpha * (target - (w * features).sum()) * features
    return w
