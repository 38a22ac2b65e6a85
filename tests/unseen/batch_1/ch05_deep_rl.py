# ruff: noqa
from collections import deque

import numpy as np
import torch
import torch.nn.functional as F


def _returns(rewards, gamma):
    out = torch.zeros_like(rewards)
    running = 0.0
    for t in reversed(range(len(rewards))):
        running = rewards[t] + gamma * running
        out[t] = running
    return out


class ReplayBuffer__right_1:
    def __init__(self, capacity):
        self.memory = deque(maxlen=capacity)

    def __len__(self):
        return len(self.memory)

    def add(self, state, action, reward, successor, terminated):
        self.memory.append((state, action, reward, successor, terminated))

    def sample(self, batch_size, rng):
        batch = [self.memory[rng.integers(len(self))] for _ in range(batch_size)]
        return tuple(np.array(column) for column in zip(*batch))


class ReplayBuffer__right_2:
    def __init__(self, capacity):
        self.capacity = capacity
        self.added = 0
        self.arrays = None

    def __len__(self):
        return min(self.added, self.capacity)

    def add(self, state, action, reward, successor, terminated):
        if self.arrays is None:
            n, d = self.capacity, len(state)
            self.arrays = [
                np.zeros((n, d), np.float32),
                np.zeros(n, np.int64),
                np.zeros(n, np.float32),
                np.zeros((n, d), np.float32),
                np.zeros(n, bool),
            ]
        for array, item in zip(self.arrays, (state, action, reward, successor, terminated)):
            array[self.added % self.capacity] = item
        self.added += 1

    def sample(self, batch_size, rng):
        index = rng.choice(len(self), size=batch_size, replace=True)
        return tuple(array[index] for array in self.arrays)


class ReplayBuffer__wrong_1:
    """Advances the write position before writing, so a full buffer does not drop the oldest."""

    def __init__(self, capacity):
        self.capacity, self.data, self.position = capacity, [], 0

    def __len__(self):
        return len(self.data)

    def add(self, state, action, reward, successor, terminated):
        item = (state, action, reward, successor, terminated)
        self.position = (self.position + 1) % self.capacity
        if len(self.data) < self.capacity:
            self.data.append(item)
        else:
            self.data[self.position] = item

    def sample(self, batch_size, rng):
        picks = rng.integers(len(self.data), size=batch_size)
        return tuple(np.array([self.data[i][j] for i in picks]) for j in range(5))


class ReplayBuffer__wrong_2:
    """Samples without replacement whenever the buffer is large enough."""

    def __init__(self, capacity):
        self.items = deque([], capacity)

    def __len__(self):
        return len(self.items)

    def add(self, state, action, reward, successor, terminated):
        self.items.append([state, action, reward, successor, terminated])

    def sample(self, batch_size, rng):
        picks = rng.choice(len(self), batch_size, replace=batch_size > len(self))
        s, a, r, s2, d = zip(*(self.items[i] for i in picks))
        return np.stack(s), np.array(a), np.array(r), np.stack(s2), np.array(d)


class ReplayBuffer__wrong_3:
    """Types each array by the first transition, so a first integer reward truncates the rest."""

    def __init__(self, capacity):
        self.capacity, self.size, self.next, self.store = capacity, 0, 0, []

    def __len__(self):
        return self.size

    def add(self, state, action, reward, successor, terminated):
        parts = [np.asarray(x) for x in (state, action, reward, successor, terminated)]
        if not self.store:
            self.store = [np.zeros((self.capacity, *x.shape), x.dtype) for x in parts]
        for array, x in zip(self.store, parts):
            array[self.next] = x
        self.next = (self.next + 1) % self.capacity
        self.size = min(self.size + 1, self.capacity)

    def sample(self, batch_size, rng):
        rows = rng.integers(0, self.size, batch_size)
        return tuple(array[rows] for array in self.store)


def preprocess__right_1(frames, rewards, k):
    index = np.arange(len(frames))[:, None] + np.arange(1 - k, 1)
    return frames[index.clip(min=0)], np.sign(rewards)


def preprocess__right_2(frames, rewards, k):
    window = deque([frames[0]] * k, maxlen=k)
    stacks = []
    for frame in frames:
        window.append(frame)
        stacks.append(np.stack(list(window)))
    return np.array(stacks), np.array([1 if r > 0 else -1 if r < 0 else 0 for r in rewards])


def preprocess__wrong_1(frames, rewards, k):
    """Clips the rewards to [-1, 1] instead of keeping only their sign."""
    stacks = [[frames[max(0, t - j)] for j in range(k - 1, -1, -1)] for t in range(len(frames))]
    return np.array(stacks), np.clip(rewards, -1, 1)


def preprocess__wrong_2(frames, rewards, k):
    """Pads with blank frames instead of repeating frame 0."""
    padded = np.pad(frames, ((k - 1, 0), (0, 0), (0, 0)))
    return np.stack([padded[t : t + k] for t in range(len(frames))]), np.sign(rewards)


def preprocess__wrong_3(frames, rewards, k):
    """Orders each stack newest first."""
    stacks = np.empty((len(frames), k) + frames.shape[1:], frames.dtype)
    for t in range(len(frames)):
        for j in range(k):
            stacks[t, j] = frames[max(t - j, 0)]
    return stacks, np.sign(rewards)


def linear_epsilon__right_1(step, start, end, duration):
    if step >= duration:
        return end
    return start + (end - start) * step / duration


def linear_epsilon__right_2(step, start, end, duration):
    return np.interp(step, [0, duration], [start, end])


def linear_epsilon__wrong_1(step, start, end, duration):
    """Levels off with max(end, ...), which fails when the rate rises."""
    return max(end, start - (start - end) * step / duration)


def linear_epsilon__wrong_2(step, start, end, duration):
    """Uses a linspace of `duration` points, so it reaches end one step early."""
    if step >= duration:
        return end
    return float(np.linspace(start, end, duration)[step])


def linear_epsilon__wrong_3(step, start, end, duration):
    """Never levels off after duration."""
    fraction = step / duration
    return (1 - fraction) * start + fraction * end


def dqn_loss__right_1(online, target, states, actions, rewards, successors, terminated, gamma):
    q = online(states).gather(1, actions.unsqueeze(1)).squeeze(1)
    with torch.no_grad():
        y = rewards + gamma * target(successors).max(dim=1).values * ~terminated
    return F.smooth_l1_loss(q, y)


def dqn_loss__right_2(online, target, states, actions, rewards, successors, terminated, gamma):
    q = online(states)[range(len(actions)), actions]
    best = target(successors).detach().amax(-1)
    error = (torch.where(terminated, rewards, rewards + gamma * best) - q).abs()
    small = error.clamp(max=1.0)
    return (0.5 * small**2 + error - small).mean()


def dqn_loss__wrong_1(online, target, states, actions, rewards, successors, terminated, gamma):
    """Does not detach the target, so gradient reaches the target network."""
    q = online(states)[torch.arange(len(states)), actions]
    y = rewards + gamma * target(successors).max(1)[0].masked_fill(terminated, 0.0)
    return F.huber_loss(q, y, delta=1.0)


def dqn_loss__wrong_2(online, target, states, actions, rewards, successors, terminated, gamma):
    """Leaves q as (B, 1), so the errors broadcast to (B, B)."""
    q = online(states).gather(1, actions.view(-1, 1))
    y = rewards + gamma * (~terminated) * target(successors).max(1)[0].detach()
    d = y - q
    return torch.where(d.abs() <= 1, d**2 / 2, d.abs() - 0.5).mean()


def dqn_loss__wrong_3(online, target, states, actions, rewards, successors, terminated, gamma):
    """Picks the next action with the online network, as double DQN does."""
    rows = torch.arange(actions.shape[0])
    with torch.no_grad():
        future = target(successors)[rows, online(successors).argmax(dim=1)]
        future[terminated] = 0
    return torch.nn.HuberLoss()(online(states)[rows, actions], rewards + gamma * future)


def softmax_log_prob__right_1(preferences, actions):
    return -F.cross_entropy(preferences, actions, reduction="none")


def softmax_log_prob__right_2(preferences, actions):
    shifted = preferences - preferences.max(dim=1, keepdim=True).values.detach()
    return shifted[torch.arange(len(actions)), actions] - shifted.exp().sum(dim=1).log()


def softmax_log_prob__wrong_1(preferences, actions):
    """Takes the log of the softmax, which underflows for preferences far apart."""
    return torch.softmax(preferences, dim=-1).gather(1, actions[:, None]).squeeze(1).log()


def softmax_log_prob__wrong_2(preferences, actions):
    """Subtracts the whole batch's maximum, so rows far below it underflow."""
    h = preferences - preferences.max()
    return h[range(len(h)), actions] - torch.log(torch.exp(h).sum(1))


def softmax_log_prob__wrong_3(preferences, actions):
    """A bare squeeze() returns a scalar instead of (1,) for a batch of one."""
    return F.log_softmax(preferences, dim=1).gather(1, actions.unsqueeze(1)).squeeze()


def reinforce_loss__right_1(log_prob, rewards, baseline, gamma):
    return -((_returns(rewards, gamma) - baseline.detach()) * log_prob).mean()


def reinforce_loss__right_2(log_prob, rewards, baseline, gamma):
    g, returns = 0.0, []
    for r in rewards.tolist()[::-1]:
        g = r + gamma * g
        returns.insert(0, g)
    terms = [-(g - b) * lp for g, b, lp in zip(returns, baseline.tolist(), log_prob)]
    return torch.stack(terms).sum() / len(terms)


def reinforce_loss__wrong_1(log_prob, rewards, baseline, gamma):
    """Does not detach the baseline."""
    advantage = _returns(rewards, gamma) - baseline
    return torch.mean(-log_prob * advantage)


def reinforce_loss__wrong_2(log_prob, rewards, baseline, gamma):
    """Divides a cumulative sum by gamma**t, which gives NaN for gamma 0 or long episodes."""
    discounts = gamma ** torch.arange(len(rewards), dtype=rewards.dtype)
    returns = (rewards * discounts).flip(0).cumsum(0).flip(0) / discounts
    return -((returns - baseline).detach() * log_prob).mean()


def reinforce_loss__wrong_3(log_prob, rewards, baseline, gamma):
    """Builds the returns in rewards.detach(), which overwrites the caller's rewards."""
    g = rewards.detach()
    for t in range(len(g) - 2, -1, -1):
        g[t] += gamma * g[t + 1]
    return -torch.dot(g - baseline.detach(), log_prob) / len(g)


def actor_critic_loss__right_1(log_prob, values, rewards, next_values, terminated, gamma):
    delta = rewards + gamma * next_values.detach() * ~terminated - values
    return (-delta.detach() * log_prob + delta**2 / 2).mean()


def actor_critic_loss__right_2(log_prob, values, rewards, next_values, terminated, gamma):
    with torch.no_grad():
        target = torch.where(terminated, rewards, rewards + gamma * next_values)
        advantage = target - values
    return 0.5 * F.mse_loss(values, target) - torch.mean(advantage * log_prob)


def actor_critic_loss__wrong_1(log_prob, values, rewards, next_values, terminated, gamma):
    """Does not detach next_values in the critic's term."""
    delta = rewards + gamma * next_values.masked_fill(terminated, 0) - values
    actor = -(log_prob * delta.detach()).mean()
    critic = 0.5 * delta.pow(2).mean()
    return actor + critic


def actor_critic_loss__wrong_2(log_prob, values, rewards, next_values, terminated, gamma):
    """Zeroes terminal successors in a detached view, changing the caller's next_values."""
    future = next_values.detach()
    future[terminated] = 0.0
    delta = rewards + gamma * future - values
    return torch.mean(delta * delta / 2 - delta.detach() * log_prob)


def actor_critic_loss__wrong_3(log_prob, values, rewards, next_values, terminated, gamma):
    """Does not treat delta as a constant in the actor's term."""
    target = (rewards + gamma * (1 - terminated.to(values.dtype)) * next_values).detach()
    td = target - values
    return (-td * log_prob + 0.5 * td.square()).mean()


def gae__right_1(rewards, values, next_values, terminated, truncated, gamma, lam):
    delta = rewards + gamma * np.where(terminated, 0.0, next_values) - values
    carry = gamma * lam * ~(terminated | truncated)
    for t in range(len(delta) - 2, -1, -1):
        delta[t] += carry[t] * delta[t + 1]
    return delta


def gae__right_2(rewards, values, next_values, terminated, truncated, gamma, lam):
    out = []
    for start in range(len(rewards)):
        total, weight = 0.0, 1.0
        for t in range(start, len(rewards)):
            future = 0 if terminated[t] else next_values[t]
            total += weight * (rewards[t] + gamma * future - values[t])
            if terminated[t] or truncated[t]:
                break
            weight *= gamma * lam
        out.append(total)
    return np.array(out, dtype=float)


def gae__wrong_1(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Tests truncated first, so a step with both flags still bootstraps."""
    adv = np.zeros(len(rewards) + 1)
    for t in reversed(range(len(rewards))):
        if truncated[t]:
            adv[t] = rewards[t] + gamma * next_values[t] - values[t]
        elif terminated[t]:
            adv[t] = rewards[t] - values[t]
        else:
            adv[t] = rewards[t] + gamma * next_values[t] - values[t] + gamma * lam * adv[t + 1]
    return adv[:-1]


def gae__wrong_2(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Only termination cuts the trace, so it leaks across a truncation."""
    alive = 1.0 - terminated
    deltas = rewards + gamma * alive * next_values - values
    last, out = 0.0, []
    for delta, mask in zip(deltas[::-1], alive[::-1]):
        last = delta + gamma * lam * mask * last
        out.append(last)
    return np.array(out[::-1])


def gae__wrong_3(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Stores the advantages in zeros_like(rewards), which truncates for integer rewards."""
    advantages = np.zeros_like(rewards)
    trace = 0.0
    for t in range(len(rewards) - 1, -1, -1):
        if terminated[t] or truncated[t]:
            trace = 0.0
        delta = rewards[t] + gamma * next_values[t] * (not terminated[t]) - values[t]
        trace = delta + gamma * lam * trace
        advantages[t] = trace
    return advantages.astype(float)


def ppo_clip_loss__right_1(log_prob, old_log_prob, advantage, clip_eps):
    ratio = (log_prob - old_log_prob).exp()
    clipped = ratio.clamp(1 - clip_eps, 1 + clip_eps)
    return torch.max(-advantage * ratio, -advantage * clipped).mean()


def ppo_clip_loss__right_2(log_prob, old_log_prob, advantage, clip_eps):
    ratio = torch.exp(log_prob - old_log_prob)
    used = torch.where(advantage >= 0, ratio.clamp(max=1 + clip_eps), ratio.clamp(min=1 - clip_eps))
    return -(used * advantage).sum() / len(advantage)


def ppo_clip_loss__wrong_1(log_prob, old_log_prob, advantage, clip_eps):
    """Takes the minimum of the ratios before multiplying, wrong for negative advantages."""
    ratio = torch.exp(log_prob - old_log_prob)
    return -(torch.min(ratio, torch.clip(ratio, 1 - clip_eps, 1 + clip_eps)) * advantage).mean()


def ppo_clip_loss__wrong_2(log_prob, old_log_prob, advantage, clip_eps):
    """Divides the two probabilities, which is 0 / 0 for very negative log-probabilities."""
    ratio = log_prob.exp() / old_log_prob.exp()
    first = ratio * advantage
    second = torch.clamp(ratio, 1 - clip_eps, 1 + clip_eps) * advantage
    return -torch.minimum(first, second).mean()


def ppo_clip_loss__wrong_3(log_prob, old_log_prob, advantage, clip_eps):
    """Takes the minimum of the two means instead of the mean of the minima."""
    r = (log_prob - old_log_prob).exp()
    plain = (r * advantage).mean()
    clipped = (r.clamp(1 - clip_eps, 1 + clip_eps) * advantage).mean()
    return -torch.min(plain, clipped)


def ppo_epochs__right_1(learn, count, epochs, batch_size, rng):
    means = np.zeros(epochs)
    order = np.arange(count)
    for epoch in range(epochs):
        rng.shuffle(order)
        losses = [learn(order[i : i + batch_size]) for i in range(0, count, batch_size)]
        means[epoch] = sum(losses) / len(losses)
    return means


def ppo_epochs__right_2(learn, count, epochs, batch_size, rng):
    orders = np.argsort(rng.random((epochs, count)), axis=1)
    cuts = np.arange(batch_size, count, batch_size)
    return np.array([np.mean([learn(part) for part in np.split(row, cuts)]) for row in orders])


def ppo_epochs__wrong_1(learn, count, epochs, batch_size, rng):
    """array_split evens out the minibatches, instead of leaving only the last one smaller."""
    parts = int(np.ceil(count / batch_size))
    out = []
    for _ in range(epochs):
        out.append(np.mean([learn(b) for b in np.array_split(rng.permutation(count), parts)]))
    return np.array(out)


def ppo_epochs__wrong_2(learn, count, epochs, batch_size, rng):
    """Never clears the list of losses, so each mean includes the earlier epochs."""
    losses, means = [], []
    for _ in range(epochs):
        order = rng.permutation(count)
        for start in range(0, count, batch_size):
            losses.append(learn(order[start : start + batch_size]))
        means.append(np.mean(losses))
    return np.array(means)


def ppo_epochs__wrong_3(learn, count, epochs, batch_size, rng):
    """Weights each loss by the size of its minibatch, instead of taking the plain mean."""
    result = np.zeros(epochs)
    for e in range(epochs):
        left = rng.permutation(count)
        while len(left):
            batch, left = left[:batch_size], left[batch_size:]
            result[e] += learn(batch) * len(batch)
    return result / count
