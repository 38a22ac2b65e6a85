# ruff: noqa
import collections
import math

import numpy as np
import torch
import torch.nn.functional as F


class ReplayBuffer__right_1:
    def __init__(self, capacity):
        self.capacity, self.count, self.data = capacity, 0, None

    def __len__(self):
        return min(self.count, self.capacity)

    def add(self, state, action, reward, successor, terminated):
        if self.data is None:
            d = (len(state),)
            kinds = [("s", float, d), ("a", np.int64), ("r", float), ("n", float, d), ("t", bool)]
            self.data = np.zeros(self.capacity, dtype=kinds)
        self.data[self.count % self.capacity] = (state, action, reward, successor, terminated)
        self.count += 1

    def sample(self, batch_size, rng):
        rows = self.data[(rng.random(batch_size) * len(self)).astype(int)]
        return tuple(rows[name].copy() for name in "sarnt")


class ReplayBuffer__right_2:
    def __init__(self, capacity):
        self.columns = [collections.deque(maxlen=capacity) for _ in range(5)]

    def __len__(self):
        return len(self.columns[0])

    def add(self, state, action, reward, successor, terminated):
        for column, x in zip(self.columns, (state, action, float(reward), successor, terminated)):
            column.appendleft(x)

    def sample(self, batch_size, rng):
        picks = [rng.choice(len(self)) for _ in range(batch_size)]
        return tuple(np.array([column[i] for i in picks]) for column in self.columns)


class ReplayBuffer__wrong_1:
    """Takes each column's dtype from the first transition, so an int reward truncates the rest."""

    def __init__(self, capacity):
        self.capacity, self.n, self.arrays = capacity, 0, []

    def __len__(self):
        return min(self.n, self.capacity)

    def add(self, state, action, reward, successor, terminated):
        items = [np.asarray(x) for x in (state, action, reward, successor, terminated)]
        if not self.arrays:
            self.arrays = [np.zeros((self.capacity, *x.shape), x.dtype) for x in items]
        for array, x in zip(self.arrays, items):
            array[self.n % self.capacity] = x
        self.n += 1

    def sample(self, batch_size, rng):
        index = rng.integers(len(self), size=batch_size)
        return tuple(array[index] for array in self.arrays)


class ReplayBuffer__wrong_2:
    """Draws with replacement only when the batch is larger than the buffer."""

    def __init__(self, capacity):
        self.memory = collections.deque([], capacity)

    def __len__(self):
        return len(self.memory)

    def add(self, state, action, reward, successor, terminated):
        self.memory.append((state, action, reward, successor, terminated))

    def sample(self, batch_size, rng):
        picks = rng.choice(len(self), batch_size, replace=batch_size > len(self))
        return tuple(map(np.array, zip(*[self.memory[i] for i in picks])))


class ReplayBuffer__wrong_3:
    """Advances the write position before overwriting, so the very first entry goes last."""

    def __init__(self, capacity):
        self.capacity = capacity
        self.items = []
        self.position = 0

    def __len__(self):
        return len(self.items)

    def add(self, state, action, reward, successor, terminated):
        item = [state, action, reward, successor, terminated]
        if len(self.items) < self.capacity:
            self.items.append(item)
        else:
            self.position = (self.position + 1) % self.capacity
            self.items[self.position] = item

    def sample(self, batch_size, rng):
        batch = [self.items[i] for i in rng.integers(0, len(self.items), batch_size)]
        return tuple(np.array([item[j] for item in batch]) for j in range(5))


def preprocess__right_1(frames, rewards, k):
    padded = np.pad(frames, ((k - 1, 0), (0, 0), (0, 0)), mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, k, axis=0)
    return np.moveaxis(windows, -1, 1), (rewards > 0).astype(int) - (rewards < 0)


def preprocess__right_2(frames, rewards, k):
    recent = collections.deque([frames[0]] * k, maxlen=k)
    stacks = np.zeros((len(frames), k) + frames.shape[1:])
    for t, frame in enumerate(frames):
        recent.append(frame)
        stacks[t] = list(recent)
    return stacks, np.array([math.copysign(1, x) if x else 0.0 for x in rewards])


def preprocess__wrong_1(frames, rewards, k):
    """Adds 1e-8 when dividing by the magnitude, so tiny rewards do not become +1 or -1."""
    index = (np.arange(len(frames))[:, None] + np.arange(1 - k, 1)).clip(0)
    return frames[index], np.round(rewards / (np.abs(rewards) + 1e-8))


def preprocess__wrong_2(frames, rewards, k):
    """Pads with zeros rather than with frame 0."""
    padded = np.concatenate([np.zeros((k - 1, *frames.shape[1:]), frames.dtype), frames])
    return np.stack([padded[t : t + k] for t in range(len(frames))]), np.sign(rewards)


def preprocess__wrong_3(frames, rewards, k):
    """Stacks the newest frame first."""
    stacks = []
    for t in range(len(frames)):
        stacks.append([frames[max(0, t - back)] for back in range(k)])
    return np.array(stacks), np.sign(rewards)


def linear_epsilon__right_1(step, start, end, duration):
    return np.interp(step, (0, duration), (start, end))


def linear_epsilon__right_2(step, start, end, duration):
    line = start + step * (end - start) / duration
    return sorted([start, line, end])[1]


def linear_epsilon__wrong_1(step, start, end, duration):
    """Clips between end and start, which assumes that the rate falls."""
    return float(np.clip(start - (start - end) * step / duration, end, start))


def linear_epsilon__wrong_2(step, start, end, duration):
    """Uses a linspace of `duration` points, so it reaches end one step early."""
    if step >= duration:
        return end
    return np.linspace(start, end, duration)[step]


def linear_epsilon__wrong_3(step, start, end, duration):
    """Never levels off after `duration`."""
    f = step / duration
    return (1 - f) * start + f * end


def dqn_loss__right_1(online, target, states, actions, rewards, successors, terminated, gamma):
    q = online(states)
    taken = (q * F.one_hot(actions, q.shape[1])).sum(1)
    future = target(successors).detach().amax(1).masked_fill(terminated, 0)
    size = (rewards + gamma * future - taken).abs()
    inner = size.clamp(max=1)
    return (inner**2 / 2 + size - inner).mean()


def dqn_loss__right_2(online, target, states, actions, rewards, successors, terminated, gamma):
    q = online(states)
    with torch.no_grad():
        later = target(successors)
    losses = []
    for i in range(len(actions)):
        y = rewards[i] if terminated[i] else rewards[i] + gamma * max(later[i])
        d = y - q[i][actions[i]]
        losses.append(0.5 * d * d if abs(d) <= 1 else abs(d) - 0.5)
    return sum(losses) / len(losses)


def dqn_loss__wrong_1(online, target, states, actions, rewards, successors, terminated, gamma):
    """Leaves the gathered values as (B, 1), so the errors broadcast to (B, B)."""
    y = rewards + gamma * target(successors).max(1).values.detach() * ~terminated
    d = (y - online(states).gather(1, actions[:, None])).abs()
    return torch.where(d < 1, d**2 / 2, d - 0.5).mean()


def dqn_loss__wrong_2(online, target, states, actions, rewards, successors, terminated, gamma):
    """Builds the target in rewards.detach(), which changes the caller's rewards."""
    with torch.no_grad():
        y = rewards.detach()
        y[~terminated] += gamma * target(successors).max(dim=1)[0][~terminated]
    return F.smooth_l1_loss(online(states)[range(len(y)), actions], y)


def dqn_loss__wrong_3(online, target, states, actions, rewards, successors, terminated, gamma):
    """Detaches the successors rather than the output, so gradient reaches the target network."""
    best = target(successors.detach()).max(-1).values
    y = torch.where(terminated, rewards, rewards + gamma * best)
    return torch.nn.SmoothL1Loss()(online(states)[torch.arange(len(y)), actions], y)


def softmax_log_prob__right_1(preferences, actions):
    return -F.cross_entropy(preferences, actions, reduction="none")


def softmax_log_prob__right_2(preferences, actions):
    out = []
    for row, a in zip(preferences, actions):
        row = row - row.max().item()
        out.append(row[a] - row.exp().sum().log())
    return torch.stack(out)


def softmax_log_prob__wrong_1(preferences, actions):
    """Subtracts the whole batch's maximum, so a row far below it underflows."""
    h = preferences - preferences.max()
    return h[torch.arange(len(h)), actions] - h.exp().sum(1).log()


def softmax_log_prob__wrong_2(preferences, actions):
    """Passes probs to Categorical, which clamps tiny probabilities."""
    return torch.distributions.Categorical(preferences.softmax(-1)).log_prob(actions)


def softmax_log_prob__wrong_3(preferences, actions):
    """Squeezes every axis, so a batch of one gives a scalar rather than (1,)."""
    return F.log_softmax(preferences, dim=1).gather(1, actions.unsqueeze(1)).squeeze()


def reinforce_loss__right_1(log_prob, rewards, baseline, gamma):
    t = torch.arange(len(rewards), dtype=rewards.dtype)
    weights = torch.triu(gamma ** (t[None, :] - t[:, None]).clamp(min=0))
    return torch.mean((baseline.detach() - weights @ rewards) * log_prob)


def reinforce_loss__right_2(log_prob, rewards, baseline, gamma):
    g, loss = 0.0, 0.0
    for t in range(len(rewards) - 1, -1, -1):
        g = rewards[t].item() + gamma * g
        loss = loss - (g - baseline[t].item()) * log_prob[t]
    return loss / len(rewards)


def reinforce_loss__wrong_1(log_prob, rewards, baseline, gamma):
    """Divides a flipped cumsum by gamma**t, which is NaN at gamma = 0 or on underflow."""
    w = gamma ** torch.arange(len(rewards), dtype=rewards.dtype)
    g = (rewards * w).flip(0).cumsum(0).flip(0) / w
    return -((g - baseline).detach() * log_prob).mean()


def reinforce_loss__wrong_2(log_prob, rewards, baseline, gamma):
    """Calls baseline.detach() and discards the result, so gradient flows into it."""
    baseline.detach()
    g = rewards.clone()
    for t in reversed(range(len(g) - 1)):
        g[t] = g[t] + gamma * g[t + 1]
    return -torch.mean(log_prob * (g - baseline))


def reinforce_loss__wrong_3(log_prob, rewards, baseline, gamma):
    """Updates the running tensor with *= and +=, so every stored return is the same object."""
    g = torch.zeros((), dtype=rewards.dtype)
    returns = []
    for reward in reversed(rewards):
        g *= gamma
        g += reward
        returns.insert(0, g)
    return -(log_prob * (torch.stack(returns) - baseline.detach())).mean()


def actor_critic_loss__right_1(log_prob, values, rewards, next_values, terminated, gamma):
    with torch.no_grad():
        y = torch.where(terminated, rewards, rewards + gamma * next_values)
        delta = y - values
    return 0.5 * F.mse_loss(values, y) - torch.mean(delta * log_prob)


def actor_critic_loss__right_2(log_prob, values, rewards, next_values, terminated, gamma):
    terms = []
    for lp, v, r, nv, done in zip(log_prob, values, rewards, next_values, terminated):
        delta = r + (0.0 if done else gamma * nv.item()) - v
        terms.append(delta * delta / 2 - delta.item() * lp)
    return torch.stack(terms).mean()


def actor_critic_loss__wrong_1(log_prob, values, rewards, next_values, terminated, gamma):
    """Zeroes terminal entries in next_values.detach(), changing the caller's tensor."""
    future = next_values.detach()
    future[terminated] = 0
    delta = rewards + gamma * future - values
    return (delta.square() / 2 - delta.detach() * log_prob).mean()


def actor_critic_loss__wrong_2(log_prob, values, rewards, next_values, terminated, gamma):
    """Computes delta under no_grad, so the critic gets no gradient at all."""
    with torch.no_grad():
        delta = rewards + gamma * next_values * ~terminated - values
    return (-delta * log_prob).mean() + (0.5 * delta**2).mean()


def actor_critic_loss__wrong_3(log_prob, values, rewards, next_values, terminated, gamma):
    """Uses Huber's loss for the critic, which differs once |delta| exceeds 1."""
    y = rewards + gamma * next_values.detach() * terminated.logical_not()
    actor = -((y - values).detach() * log_prob).mean()
    return actor + F.huber_loss(values, y)


def gae__right_1(rewards, values, next_values, terminated, truncated, gamma, lam):
    delta = rewards + gamma * np.where(terminated, 0.0, next_values) - values
    n = len(delta)
    carry = gamma * lam * ~(terminated | truncated)
    return np.linalg.solve(np.eye(n) - np.eye(n, k=1) * carry[:, None], delta)


def gae__right_2(rewards, values, next_values, terminated, truncated, gamma, lam):
    out = []
    for t in range(len(rewards)):
        total, weight = 0.0, 1.0
        for k in range(t, len(rewards)):
            future = 0 if terminated[k] else next_values[k]
            total += weight * (rewards[k] + gamma * future - values[k])
            if terminated[k] or truncated[k]:
                break
            weight *= gamma * lam
        out.append(total)
    return np.array(out)


def gae__wrong_1(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Masks the trace with 1 - terminated - truncated, which is -1 when both are set."""
    adv = rewards + gamma * next_values * (1.0 - terminated) - values
    keep = 1.0 - terminated - truncated
    for t in range(len(adv) - 2, -1, -1):
        adv[t] += gamma * lam * keep[t] * adv[t + 1]
    return adv


def gae__wrong_2(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Tests truncated first, so a step with both flags still bootstraps."""
    out, last = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        if truncated[t]:
            last = rewards[t] + gamma * next_values[t] - values[t]
        elif terminated[t]:
            last = rewards[t] - values[t]
        else:
            last = rewards[t] + gamma * next_values[t] - values[t] + gamma * lam * last
        out[t] = last
    return out


def gae__wrong_3(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Cuts the trace by the next step's flags rather than this step's."""
    done = np.logical_or(terminated, truncated)
    adv = (rewards - values + gamma * next_values * ~terminated).astype(float)
    for t in range(len(adv) - 1, 0, -1):
        if not done[t]:
            adv[t - 1] += lam * gamma * adv[t]
    return adv


def ppo_clip_loss__right_1(log_prob, old_log_prob, advantage, clip_eps):
    ratio = (log_prob - old_log_prob).exp()
    held = torch.where(advantage >= 0, ratio.clamp(max=1 + clip_eps), ratio.clamp(min=1 - clip_eps))
    return -(held * advantage).mean()


def ppo_clip_loss__right_2(log_prob, old_log_prob, advantage, clip_eps):
    total = 0
    for new, old, a in zip(log_prob, old_log_prob, advantage):
        r = torch.exp(new - old)
        total = total + min(r * a, torch.clip(r, 1 - clip_eps, 1 + clip_eps) * a)
    return -total / len(advantage)


def ppo_clip_loss__wrong_1(log_prob, old_log_prob, advantage, clip_eps):
    """Takes the minimum of the ratios before multiplying by the advantage."""
    r = torch.exp(log_prob - old_log_prob)
    return -(torch.min(r, r.clamp(1 - clip_eps, 1 + clip_eps)) * advantage).mean()


def ppo_clip_loss__wrong_2(log_prob, old_log_prob, advantage, clip_eps):
    """Divides exponentials for the ratio, which is 0/0 for very negative log-probabilities."""
    ratio = log_prob.exp() / old_log_prob.exp()
    clipped = torch.clamp(ratio, 1 - clip_eps, 1 + clip_eps)
    return torch.maximum(-advantage * ratio, -advantage * clipped).mean()


def ppo_clip_loss__wrong_3(log_prob, old_log_prob, advantage, clip_eps):
    """Clips the log-ratio to plus or minus eps rather than the ratio to 1 plus or minus eps."""
    d = log_prob - old_log_prob
    both = torch.stack([d, d.clamp(-clip_eps, clip_eps)]).exp() * advantage
    return -both.min(0).values.mean()


def ppo_epochs__right_1(learn, count, epochs, batch_size, rng):
    orders = rng.random((epochs, count)).argsort(axis=1)
    cuts = np.arange(batch_size, count, batch_size)
    return np.array([np.mean([learn(b) for b in np.split(row, cuts)]) for row in orders])


def ppo_epochs__right_2(learn, count, epochs, batch_size, rng):
    means = np.zeros(epochs)
    for e in range(epochs):
        left = list(range(count))
        rng.shuffle(left)
        losses = []
        while left:
            losses.append(learn(np.array(left[:batch_size])))
            del left[:batch_size]
        means[e] = sum(losses) / len(losses)
    return means


def ppo_epochs__wrong_1(learn, count, epochs, batch_size, rng):
    """Uses array_split, which evens the minibatches out rather than keeping batch_size."""
    n = math.ceil(count / batch_size)
    orders = (rng.permutation(count) for _ in range(epochs))
    return np.array([np.mean([learn(b) for b in np.array_split(o, n)]) for o in orders])


def ppo_epochs__wrong_2(learn, count, epochs, batch_size, rng):
    """Never clears the losses, so each epoch's mean includes the earlier epochs."""
    losses, out = [], []
    for _ in range(epochs):
        order = rng.permutation(count)
        for i in range(0, count, batch_size):
            losses.append(learn(order[i : i + batch_size]))
        out.append(np.mean(losses))
    return np.array(out)


def ppo_epochs__wrong_3(learn, count, epochs, batch_size, rng):
    """Divides by count // batch_size + 1, one too many when the batches come out even."""
    totals = np.zeros(epochs)
    for epoch in range(epochs):
        order = rng.choice(count, count, replace=False)
        for start in range(0, count, batch_size):
            totals[epoch] += learn(order[start:][:batch_size])
    return totals / (count // batch_size + 1)
