# ruff: noqa
import numpy as np


def step_size__right_1(t, c):
    denominator = c - 1 + t
    return c / denominator


def step_size__right_2(t, c):
    return 1.0 / (1.0 + (t - 1) / c)


def step_size__wrong_1(t, c):
    """Drops the -1 from the denominator."""
    return c / (c + t)


def step_size__wrong_2(t, c):
    """Misplaces the brackets, subtracting t."""
    return c / (c - (1 + t))


def step_size__wrong_3(t, c):
    """Puts 1 in the numerator instead of c."""
    return 1 / (c - 1 + t)


def running_mean__right_1(samples, c=1.0):
    estimates = [0.0]
    for x in samples:
        alpha = step_size(len(estimates), c)
        estimates.append((1 - alpha) * estimates[-1] + alpha * x)
    return np.array(estimates[1:])


def running_mean__right_2(samples, c=1.0):
    out = np.array(samples, dtype=float)
    for i in range(1, len(out)):
        out[i] = out[i - 1] + step_size(i + 1, c) * (out[i] - out[i - 1])
    return out


def running_mean__wrong_1(samples, c=1.0):
    """Does not pass c on, so it always gives the plain mean."""
    return np.cumsum(samples) / np.arange(1, len(samples) + 1)


def running_mean__wrong_2(samples, c=1.0):
    """Stores into empty_like(samples), which truncates for integers."""
    out = np.empty_like(samples)
    mu = 0.0
    for t, x in enumerate(samples, start=1):
        mu += step_size(t, c) * (x - mu)
        out[t - 1] = mu
    return out


def running_mean__wrong_3(samples, c=1.0):
    """Overwrites float samples, since asarray does not copy them."""
    out = np.asarray(samples, dtype=float)
    mu = 0.0
    for i in range(len(out)):
        mu = mu + step_size(i + 1, c) * (out[i] - mu)
        out[i] = mu
    return out


def td_update__right_1(v, s, r, s_next, terminated, alpha, gamma):
    if terminated:
        target = r
    else:
        target = r + gamma * v[s_next]
    return (1 - alpha) * v[s] + alpha * target


def td_update__right_2(v, s, r, s_next, terminated, alpha, gamma):
    return float(v[s] + alpha * (r + gamma * (1 - int(terminated)) * v[s_next] - v[s]))


def td_update__wrong_1(v, s, r, s_next, terminated, alpha, gamma):
    """Returns the reward itself on termination, skipping the step size."""
    if terminated:
        return float(r)
    return v[s] + alpha * (r + gamma * v[s_next] - v[s])


def td_update__wrong_2(v, s, r, s_next, terminated, alpha, gamma):
    """Zeroes the terminal state's value in the caller's table."""
    if terminated:
        v[s_next] = 0
    return v[s] + alpha * (r + gamma * v[s_next] - v[s])


def td_update__wrong_3(v, s, r, s_next, terminated, alpha, gamma):
    """Discounts the old value too, through a misplaced bracket."""
    future = 0.0 if terminated else v[s_next]
    return v[s] + alpha * (r + gamma * (future - v[s]))


def sarsa_update__right_1(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    old = q[s][a]
    error = r - old
    if not terminated:
        error += gamma * q[s_next][a_next]
    return old + alpha * error


def sarsa_update__right_2(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    return td_update(
        q.ravel(), s * q.shape[1] + a, r, s_next * q.shape[1] + a_next, terminated, alpha, gamma
    )


def sarsa_update__wrong_1(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """Looks up the current action in the next state instead of a_next."""
    target = r if terminated else r + gamma * q[s_next, a]
    return q[s, a] + alpha * (target - q[s, a])


def sarsa_update__wrong_2(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """Masks the whole target on termination, reward included."""
    target = (r + gamma * q[s_next, a_next]) * (1 - terminated)
    return (1 - alpha) * q[s, a] + alpha * target


def sarsa_update__wrong_3(q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """Masks with ~terminated, which is -1 or -2 for a Python bool."""
    return q[s, a] + alpha * (r + gamma * q[s_next, a_next] * ~terminated - q[s, a])


def q_update__right_1(q, s, a, r, s_next, terminated, alpha, gamma):
    return sarsa_update(q, s, a, r, s_next, int(np.argmax(q[s_next])), terminated, alpha, gamma)


def q_update__right_2(q, s, a, r, s_next, terminated, alpha, gamma):
    best = q[s_next][0]
    for value in q[s_next]:
        if value > best:
            best = value
    if terminated:
        best = 0
    return (1 - alpha) * q[s][a] + alpha * (r + gamma * best)


def q_update__wrong_1(q, s, a, r, s_next, terminated, alpha, gamma):
    """Uses argmax where the maximum value is needed."""
    future = 0 if terminated else np.argmax(q[s_next])
    return q[s, a] + alpha * (r + gamma * future - q[s, a])


def q_update__wrong_2(q, s, a, r, s_next, terminated, alpha, gamma):
    """Starts the search for the best next value at 0."""
    best = 0.0
    if not terminated:
        for value in q[s_next]:
            best = max(best, value)
    return q[s, a] + alpha * (r + gamma * best - q[s, a])


def q_update__wrong_3(q, s, a, r, s_next, terminated, alpha, gamma):
    """Writes the update into the caller's table."""
    q[s, a] += alpha * (r + gamma * np.max(q[s_next, :]) * (not terminated) - q[s, a])
    return q[s, a]


def epsilon_greedy__right_1(q_values, epsilon, rng):
    probs = np.ones(len(q_values)) * epsilon / len(q_values)
    probs[np.argmax(q_values)] += 1.0 - epsilon
    return rng.choice(np.arange(len(probs)), p=probs)


def epsilon_greedy__right_2(q_values, epsilon, rng):
    candidates = list(range(len(q_values)))
    if rng.uniform() >= epsilon:
        candidates = [a for a in candidates if q_values[a] == max(q_values)]
    return candidates[int(rng.random() * len(candidates))]


def epsilon_greedy__wrong_1(q_values, epsilon, rng):
    """Treats the upper bound of integers as inclusive, so never explores the last action."""
    if rng.random() < epsilon:
        return int(rng.integers(0, len(q_values) - 1))
    return int(np.argmax(q_values))


def epsilon_greedy__wrong_2(q_values, epsilon, rng):
    """Draws the random action from NumPy's global generator instead of rng."""
    if rng.uniform(0, 1) > epsilon:
        return int(q_values.argmax())
    return np.random.randint(len(q_values))


def epsilon_greedy__wrong_3(q_values, epsilon, rng):
    """Always explores among four actions, whatever A is."""
    explore = rng.random() < epsilon
    return int(rng.choice([0, 1, 2, 3])) if explore else int(np.argmax(q_values))


def optimistic_values__right_1(u, n, r_plus, n_e):
    values = []
    for estimate, tries in zip(u.flatten(), n.flatten()):
        values.append(r_plus if tries < n_e else estimate)
    return np.array(values, dtype=float).reshape(u.shape)


def optimistic_values__right_2(u, n, r_plus, n_e):
    return (n < n_e) * r_plus + (n >= n_e) * u


def optimistic_values__wrong_1(u, n, r_plus, n_e):
    """Assigns into u.copy(), which truncates r_plus for integer estimates."""
    f = u.copy()
    f[n < n_e] = r_plus
    return f


def optimistic_values__wrong_2(u, n, r_plus, n_e):
    """Stays optimistic when n equals n_e."""
    return np.where(n > n_e, u, r_plus)


def optimistic_values__wrong_3(u, n, r_plus, n_e):
    """Loops over one axis only, which crashes on an (S, A) table."""
    return np.array([r_plus if n[i] < n_e else u[i] for i in range(len(u))], dtype=float)


def learn_episode__right_1(env, q, choose, method, alpha, gamma):
    table = np.array(q)
    state, info = env.reset()
    action = choose(table, state)
    rewards = []
    while True:
        new, reward, term, trunc, info = env.step(action)
        rewards.append(reward)
        following = 0 if term else choose(table, new)
        if term:
            future = 0.0
        elif method == "sarsa":
            future = table[new][following]
        else:
            future = max(table[new])
        table[state][action] += alpha * (reward + gamma * future - table[state][action])
        if term or trunc:
            return table, sum(rewards)
        state, action = new, following


def learn_episode__right_2(env, q, choose, method, alpha, gamma):
    q = q.copy()
    s = env.reset()[0]
    total, done, planned = 0.0, False, None
    while not done:
        a = choose(q, s) if planned is None else planned
        z, r, term, trunc, _ = env.step(a)
        if method == "q-learning":
            q[s, a] = q_update(q, s, a, r, z, term, alpha, gamma)
        else:
            planned = choose(q, z)
            q[s, a] = sarsa_update(q, s, a, r, z, planned, term, alpha, gamma)
        total += r
        s, done = z, term or trunc
    return q, total


def learn_episode__wrong_1(env, q, choose, method, alpha, gamma):
    """Passes done to the update, so truncation is treated as termination."""
    q = q.copy()
    s, _ = env.reset()
    a, total, done = choose(q, s), 0.0, False
    while not done:
        z, r, term, trunc, _ = env.step(a)
        done = term or trunc
        b = choose(q, z)
        if method == "sarsa":
            q[s, a] = sarsa_update(q, s, a, r, z, b, done, alpha, gamma)
        else:
            q[s, a] = q_update(q, s, a, r, z, done, alpha, gamma)
        s, a, total = z, b, total + r
    return q, total


def learn_episode__wrong_2(env, q, choose, method, alpha, gamma):
    """SARSA chooses again at the top of the loop instead of taking the action it updated with."""
    table = q.copy()
    s, _ = env.reset()
    score = 0
    while True:
        a = choose(table, s)
        z, r, term, trunc, _ = env.step(a)
        b = choose(table, z) if method == "sarsa" else int(table[z].argmax())
        table[s, a] = sarsa_update(table, s, a, r, z, b, term, alpha, gamma)
        score += r
        s = z
        if term or trunc:
            return table, score


def learn_episode__wrong_3(env, q, choose, method, alpha, gamma):
    """Gives choose the original table instead of the copy that is learning."""
    new_q = np.copy(q)
    s, _ = env.reset()
    a = choose(q, s)
    total = 0.0
    term = trunc = False
    while not term and not trunc:
        z, r, term, trunc, _ = env.step(a)
        b = choose(q, z)
        if method == "sarsa":
            new_q[s, a] = sarsa_update(new_q, s, a, r, z, b, term, alpha, gamma)
        else:
            new_q[s, a] = q_update(new_q, s, a, r, z, term, alpha, gamma)
        total += r
        s, a = z, b
    return new_q, total


def estimate_model__right_1(counts, reward_sums):
    p, r = np.zeros(counts.shape), np.zeros(counts.shape)
    for s in range(len(counts)):
        for a in range(len(counts[s])):
            tries = sum(counts[s][a])
            if tries == 0:
                p[s][a][s] = 1
            for z in range(len(counts)):
                if counts[s][a][z] > 0:
                    p[s][a][z] = counts[s][a][z] / tries
                    r[s][a][z] = reward_sums[s][a][z] / counts[s][a][z]
    return p, r


def estimate_model__right_2(counts, reward_sums):
    untried = counts.sum(-1, keepdims=True) == 0
    seen = counts + untried * np.eye(len(counts))[:, None, :]
    r = np.divide(reward_sums, counts, out=np.zeros(counts.shape), where=counts > 0)
    return seen / seen.sum(-1, keepdims=True), r


def estimate_model__wrong_1(counts, reward_sums):
    """Divides reward sums by the tries of (s, a) instead of the transition's own count."""
    tries = np.maximum(counts.sum(axis=2, keepdims=True), 1)
    p = counts / tries
    s, a = np.nonzero(counts.sum(axis=2) == 0)
    p[s, a, s] = 1
    return p, reward_sums / tries


def estimate_model__wrong_2(counts, reward_sums):
    """Records a made-up self-loop in the caller's counts for untried pairs."""
    for s, a in np.argwhere(counts.sum(axis=2) == 0):
        counts[s, a, s] = 1
    return counts / counts.sum(axis=2)[:, :, None], reward_sums / np.clip(counts, 1, None)


def estimate_model__wrong_3(counts, reward_sums):
    """Gives an untried pair a uniform distribution instead of a self-loop."""
    with np.errstate(invalid="ignore", divide="ignore"):
        p = np.nan_to_num(counts / counts.sum(2, keepdims=True), nan=1 / len(counts))
        r = np.nan_to_num(reward_sums / counts)
    return p, r


def linear_q_update__right_1(w, features, r, next_features, terminated, alpha, gamma):
    def value(phi):
        return sum(w[i] * phi[i] for i in range(len(w)))

    target = r
    if not terminated:
        target = r + gamma * max(value(row) for row in next_features)
    delta = target - value(features)
    return np.array([w[i] + alpha * delta * features[i] for i in range(len(w))])


def linear_q_update__right_2(w, features, r, next_features, terminated, alpha, gamma):
    best = next_features[np.argmax(next_features @ w)]
    direction = gamma * (not terminated) * best - features
    return w + alpha * (r + np.dot(direction, w)) * features


def linear_q_update__wrong_1(w, features, r, next_features, terminated, alpha, gamma):
    """Takes each feature's maximum over actions before the dot product."""
    future = 0.0 if terminated else w @ next_features.max(axis=0)
    return w + alpha * (r + gamma * future - w @ features) * features


def linear_q_update__wrong_2(w, features, r, next_features, terminated, alpha, gamma):
    """Recomputes the estimate from the half-updated weights inside the loop."""
    new = np.array(w, dtype=float)
    target = r if terminated else r + gamma * max(next_features.dot(w))
    for i in range(len(new)):
        new[i] += alpha * (target - new.dot(features)) * features[i]
    return new


def linear_q_update__wrong_3(w, features, r, next_features, terminated, alpha, gamma):
    """Updates the caller's weights in place."""
    delta = r + gamma * (1 - terminated) * np.max(next_features @ w) - features @ w
    w += alpha * delta * features
    return w
