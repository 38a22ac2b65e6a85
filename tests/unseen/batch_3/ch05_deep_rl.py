# ruff: noqa
import math
from collections import deque

import numpy as np
import torch
import torch.nn.functional as F


class ReplayBuffer__right_1:
    def __init__(self, capacity):
        self.capacity = capacity
        self.columns = [[], [], [], [], []]

    def __len__(self):
        return len(self.columns[0])

    def add(self, state, action, reward, successor, terminated):
        for column, item in zip(self.columns, (state, action, reward, successor, terminated)):
            column.append(item)
            if len(column) > self.capacity:
                del column[0]

    def sample(self, batch_size, rng):
        picks = [rng.integers(len(self)) for _ in range(batch_size)]
        return tuple(np.array([column[i] for i in picks]) for column in self.columns)


class ReplayBuffer__right_2:
    def __init__(self, capacity):
        self.capacity, self.ptr, self.size = capacity, 0, 0
        self.act = np.zeros(capacity, dtype=np.int64)
        self.rew = np.zeros(capacity, dtype=np.float32)
        self.done = np.zeros(capacity, dtype=bool)

    def __len__(self):
        return self.size

    def add(self, state, action, reward, successor, terminated):
        if self.size == 0:
            self.obs = np.zeros((self.capacity, len(state)), dtype=np.float32)
            self.obs2 = np.zeros_like(self.obs)
        i = self.ptr
        self.obs[i], self.act[i], self.rew[i] = state, action, reward
        self.obs2[i], self.done[i] = successor, terminated
        self.ptr = (i + 1) % self.capacity
        self.size = min(self.size + 1, self.capacity)

    def sample(self, batch_size, rng):
        i = rng.choice(self.size, batch_size)
        return self.obs[i], self.act[i], self.rew[i], self.obs2[i], self.done[i]


class ReplayBuffer__wrong_1:
    """Samples without replacement whenever the buffer is large enough."""
    def __init__(self, capacity):
        self.memory = deque(maxlen=capacity)

    def __len__(self):
        return len(self.memory)

    def add(self, state, action, reward, successor, terminated):
        self.memory.append((state, action, reward, successor, terminated))

    def sample(self, batch_size, rng):
        picks = rng.choice(len(self), batch_size, replace=batch_size > len(self))
        return tuple(map(np.array, zip(*[self.memory[i] for i in picks])))


class ReplayBuffer__wrong_2:
    """Takes each array's dtype from the first transition, so an int reward truncates later ones."""
    def __init__(self, capacity):
        self.capacity, self.count, self.data = capacity, 0, None

    def __len__(self):
        return min(self.count, self.capacity)

    def add(self, state, action, reward, successor, terminated):
        items = [np.asarray(x) for x in (state, action, reward, successor, terminated)]
        if self.data is None:
            self.data = [np.zeros((self.capacity, *x.shape), x.dtype) for x in items]
        for array, x in zip(self.data, items):
            array[self.count % self.capacity] = x
        self.count += 1

    def sample(self, batch_size, rng):
        i = rng.integers(0, len(self), batch_size)
        return tuple(array[i] for array in self.data)


class ReplayBuffer__wrong_3:
    """Finds the slot from len modulo capacity, so a full buffer always overwrites slot 0."""
    def __init__(self, capacity):
        self.capacity, self.items = capacity, []

    def __len__(self):
        return len(self.items)

    def add(self, state, action, reward, successor, terminated):
        item = (state, action, reward, successor, terminated)
        if len(self.items) < self.capacity:
            self.items.append(item)
        else:
            self.items[len(self.items) % self.capacity] = item

    def sample(self, batch_size, rng):
        batch = [self.items[i] for i in rng.integers(len(self), size=batch_size)]
        return tuple(np.stack(column) for column in zip(*batch))


def preprocess__right_1(frames, rewards, k):
    window = deque([frames[0]] * k, maxlen=k)
    stacks, clipped = [], []
    for frame, reward in zip(frames, rewards):
        window.append(frame)
        stacks.append(list(window))
        clipped.append(1 if reward > 0 else -1 if reward < 0 else 0)
    return np.array(stacks), np.array(clipped)


def preprocess__right_2(frames, rewards, k):
    padded = np.pad(frames, ((k - 1, 0), (0, 0), (0, 0)), mode="edge")
    return np.stack([padded[i:i + len(frames)] for i in range(k)], axis=1), np.sign(rewards)


def preprocess__wrong_1(frames, rewards, k):
    """Clips rewards to the interval instead of keeping their sign."""
    index = np.maximum(np.arange(len(frames))[:, None] + np.arange(1 - k, 1), 0)
    return frames[index], np.clip(rewards, -1, 1)


def preprocess__wrong_2(frames, rewards, k):
    """Stacks the newest frame first."""
    stacks = [[frames[max(t - i, 0)] for i in range(k)] for t in range(len(frames))]
    return np.array(stacks), np.sign(rewards)


def preprocess__wrong_3(frames, rewards, k):
    """Appends the same window list every time, so all stacks equal the last one."""
    window = [frames[0]] * k
    stacks = []
    for frame in frames:
        window.pop(0)
        window.append(frame)
        stacks.append(window)
    return np.array(stacks), np.sign(rewards)


def linear_epsilon__right_1(step, start, end, duration):
    return float(np.interp(step, [0, duration], [start, end]))


def linear_epsilon__right_2(step, start, end, duration):
    if step >= duration:
        return end
    return (start * (duration - step) + end * step) / duration


def linear_epsilon__wrong_1(step, start, end, duration):
    """Levels off with max, which fails when end is above start."""
    slope = (end - start) / duration
    return max(slope * step + start, end)


def linear_epsilon__wrong_2(step, start, end, duration):
    """Reaches end one step early, as linspace with duration points does."""
    if step >= duration:
        return end
    return float(np.linspace(start, end, duration)[step])


def linear_epsilon__wrong_3(step, start, end, duration):
    """Decays exponentially instead of linearly."""
    return end + (start - end) * math.exp(-1.0 * step / duration)


def dqn_loss__right_1(online, target, states, actions, rewards, successors, terminated, gamma):
    q = online(states)
    next_q = target(successors).detach()
    losses = []
    for i in range(len(actions)):
        y = rewards[i] if terminated[i] else rewards[i] + gamma * next_q[i].max()
        error = (y - q[i, actions[i]]).abs()
        losses.append(0.5 * error**2 if error <= 1 else error - 0.5)
    return sum(losses) / len(losses)


def dqn_loss__right_2(online, target, states, actions, rewards, successors, terminated, gamma):
    q = online(states).gather(1, actions.unsqueeze(1))
    with torch.no_grad():
        future = target(successors).max(1)[0].masked_fill(terminated, 0.0)
    return torch.nn.SmoothL1Loss()(q, (rewards + gamma * future).unsqueeze(1))


def dqn_loss__wrong_1(online, target, states, actions, rewards, successors, terminated, gamma):
    """Leaves Q as (B, 1) against a (B,) target, so the loss broadcasts to (B, B)."""
    q = online(states).gather(1, actions.view(-1, 1))
    y = rewards + gamma * target(successors).max(1)[0].detach() * ~terminated
    return F.smooth_l1_loss(q, y)


def dqn_loss__wrong_2(online, target, states, actions, rewards, successors, terminated, gamma):
    """Lets the online network choose the next action, as Double DQN does."""
    rows = torch.arange(len(actions))
    with torch.no_grad():
        best = online(successors).argmax(1)
        y = rewards + gamma * target(successors)[rows, best] * ~terminated
    return F.huber_loss(online(states)[rows, actions], y)


def dqn_loss__wrong_3(online, target, states, actions, rewards, successors, terminated, gamma):
    """Forgets abs in the Huber condition, so large negative errors stay quadratic."""
    q = online(states)[range(len(actions)), actions]
    y = torch.where(terminated, rewards, rewards + gamma * target(successors).amax(1))
    delta = y.detach() - q
    return torch.where(delta < 1, delta**2 / 2, delta.abs() - 0.5).mean()


def softmax_log_prob__right_1(preferences, actions):
    return -F.cross_entropy(preferences, actions, reduction="none")


def softmax_log_prob__right_2(preferences, actions):
    out = []
    for row, action in zip(preferences, actions):
        shifted = row - row.max()
        out.append(shifted[action] - torch.log(torch.exp(shifted).sum()))
    return torch.stack(out)


def softmax_log_prob__wrong_1(preferences, actions):
    """Takes the log of softmax plus 1e-8, which is not exact for unlikely actions."""
    probs = F.softmax(preferences, dim=-1)
    return torch.log(probs.gather(1, actions[:, None]).squeeze(1) + 1e-8)


def softmax_log_prob__wrong_2(preferences, actions):
    """Subtracts the whole batch's maximum instead of each row's, so low rows underflow."""
    z = preferences - preferences.max()
    return z[torch.arange(len(z)), actions] - z.exp().sum(dim=1).log()


def softmax_log_prob__wrong_3(preferences, actions):
    """Squeezes every axis, so a batch of one gives a scalar."""
    return F.log_softmax(preferences, dim=1).gather(1, actions.unsqueeze(1)).squeeze()


def reinforce_loss__right_1(log_prob, rewards, baseline, gamma):
    terms = []
    g = 0.0
    for t in range(len(rewards) - 1, -1, -1):
        g = rewards[t].item() + gamma * g
        terms.append(-log_prob[t] * (g - baseline[t].item()))
    return torch.stack(terms).mean()


def reinforce_loss__right_2(log_prob, rewards, baseline, gamma):
    t = torch.arange(len(rewards), dtype=rewards.dtype)
    weights = torch.triu(gamma ** (t[None, :] - t[:, None]).clamp(min=0))
    return -torch.mean((weights @ rewards - baseline.detach()) * log_prob)


def reinforce_loss__wrong_1(log_prob, rewards, baseline, gamma):
    """Does not detach the baseline."""
    returns = deque()
    g = 0.0
    for r in rewards.tolist()[::-1]:
        g = r + gamma * g
        returns.appendleft(g)
    return -((rewards.new_tensor(list(returns)) - baseline) * log_prob).mean()


def reinforce_loss__wrong_2(log_prob, rewards, baseline, gamma):
    """Accumulates the returns in rewards.detach(), which changes the caller's rewards."""
    returns = rewards.detach()
    for t in reversed(range(len(returns) - 1)):
        returns[t] += gamma * returns[t + 1]
    return -(log_prob * (returns - baseline.detach())).mean()


def reinforce_loss__wrong_3(log_prob, rewards, baseline, gamma):
    """Divides a reversed cumsum by gamma**t, giving NaN at gamma 0 or when powers underflow."""
    powers = gamma ** torch.arange(len(rewards), dtype=rewards.dtype)
    returns = (rewards * powers).flip(0).cumsum(0).flip(0) / powers
    return (log_prob * (baseline.detach() - returns)).mean()


def actor_critic_loss__right_1(log_prob, values, rewards, next_values, terminated, gamma):
    total = 0
    for i in range(len(values)):
        target = rewards[i]
        if not terminated[i]:
            target = target + gamma * next_values[i].item()
        delta = target - values[i]
        total = total - delta.item() * log_prob[i] + delta**2 / 2
    return total / len(values)


def actor_critic_loss__right_2(log_prob, values, rewards, next_values, terminated, gamma):
    with torch.no_grad():
        target = rewards + gamma * next_values * (1 - terminated.float())
        advantage = target - values
    return -(advantage * log_prob).mean() + 0.5 * F.mse_loss(values, target)


def actor_critic_loss__wrong_1(log_prob, values, rewards, next_values, terminated, gamma):
    """Leaves out the half in the critic's term."""
    target = rewards + gamma * next_values.detach() * ~terminated
    return -((target - values).detach() * log_prob).mean() + F.mse_loss(values, target)


def actor_critic_loss__wrong_2(log_prob, values, rewards, next_values, terminated, gamma):
    """Lets the critic's gradient flow into next_values."""
    delta = rewards + gamma * next_values.masked_fill(terminated, 0) - values
    return (0.5 * delta.pow(2) - delta.detach() * log_prob).mean()


def actor_critic_loss__wrong_3(log_prob, values, rewards, next_values, terminated, gamma):
    """Zeroes terminal entries in a detached view, which changes the caller's next_values."""
    future = next_values.detach()
    future[terminated] = 0.0
    delta = rewards + gamma * future - values
    return torch.mean(-delta.detach() * log_prob + delta**2 / 2)


def gae__right_1(rewards, values, next_values, terminated, truncated, gamma, lam):
    advantages = []
    for start in range(len(rewards)):
        total, weight = 0.0, 1.0
        for t in range(start, len(rewards)):
            future = 0.0 if terminated[t] else next_values[t]
            total += weight * (rewards[t] + gamma * future - values[t])
            weight *= gamma * lam
            if terminated[t] or truncated[t]:
                break
        advantages.append(total)
    return np.array(advantages)


def gae__right_2(rewards, values, next_values, terminated, truncated, gamma, lam):
    adv = rewards + gamma * np.where(terminated, 0.0, next_values) - values
    carry = gamma * lam * np.logical_not(terminated | truncated)
    for t in range(len(adv) - 2, -1, -1):
        adv[t] += carry[t] * adv[t + 1]
    return adv


def gae__wrong_1(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Uses one done mask, so truncation also stops the bootstrap."""
    adv = np.zeros(len(rewards))
    last = 0.0
    for t in reversed(range(len(rewards))):
        mask = 1.0 - float(terminated[t] or truncated[t])
        delta = rewards[t] + gamma * next_values[t] * mask - values[t]
        adv[t] = last = delta + gamma * lam * mask * last
    return adv


def gae__wrong_2(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Subtracts both flags from 1, so the trace is negated when both are set."""
    delta = rewards + gamma * next_values * (1.0 - terminated) - values
    keep = 1.0 - terminated - truncated
    adv = [0.0]
    for d, k in zip(delta[::-1], keep[::-1]):
        adv.append(d + gamma * lam * k * adv[-1])
    return np.array(adv[:0:-1])


def gae__wrong_3(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Tests truncated before terminated, so it bootstraps when both are set."""
    adv = np.zeros(len(rewards) + 1)
    for t in range(len(rewards) - 1, -1, -1):
        adv[t] = rewards[t] - values[t]
        if truncated[t]:
            adv[t] += gamma * next_values[t]
        elif not terminated[t]:
            adv[t] += gamma * next_values[t] + gamma * lam * adv[t + 1]
    return adv[:-1]


def ppo_clip_loss__right_1(log_prob, old_log_prob, advantage, clip_eps):
    ratio = (log_prob - old_log_prob).exp()
    pg_loss1 = -advantage * ratio
    pg_loss2 = -advantage * torch.clamp(ratio, 1 - clip_eps, 1 + clip_eps)
    return torch.max(pg_loss1, pg_loss2).mean()


def ppo_clip_loss__right_2(log_prob, old_log_prob, advantage, clip_eps):
    terms = []
    for new, old, adv in zip(log_prob, old_log_prob, advantage):
        ratio = torch.exp(new - old)
        if adv >= 0:
            terms.append(ratio.clamp(max=1 + clip_eps) * adv)
        else:
            terms.append(ratio.clamp(min=1 - clip_eps) * adv)
    return -torch.stack(terms).mean()


def ppo_clip_loss__wrong_1(log_prob, old_log_prob, advantage, clip_eps):
    """Takes the minimum of the ratios before multiplying by the advantage."""
    ratio = torch.exp(log_prob - old_log_prob)
    return -(torch.min(ratio, ratio.clamp(1 - clip_eps, 1 + clip_eps)) * advantage).mean()


def ppo_clip_loss__wrong_2(log_prob, old_log_prob, advantage, clip_eps):
    """Divides the probabilities themselves, giving NaN when very negative logs underflow."""
    ratio = log_prob.exp() / old_log_prob.exp()
    surr1 = ratio * advantage
    surr2 = ratio.clamp(1 - clip_eps, 1 + clip_eps) * advantage
    return -torch.minimum(surr1, surr2).mean()


def ppo_clip_loss__wrong_3(log_prob, old_log_prob, advantage, clip_eps):
    """Takes the minimum of the two means instead of the mean of the minima."""
    ratio = torch.exp(log_prob - old_log_prob)
    plain = (ratio * advantage).mean()
    clipped = (torch.clip(ratio, 1 - clip_eps, 1 + clip_eps) * advantage).mean()
    return -torch.min(plain, clipped)


def ppo_epochs__right_1(learn, count, epochs, batch_size, rng):
    means = []
    for epoch in range(epochs):
        order = list(range(count))
        rng.shuffle(order)
        losses = []
        while order:
            losses.append(learn(np.array(order[:batch_size])))
            order = order[batch_size:]
        means.append(sum(losses) / len(losses))
    return np.array(means)


def ppo_epochs__right_2(learn, count, epochs, batch_size, rng):
    orders = np.argsort(rng.random((epochs, count)), axis=1)
    cuts = np.arange(batch_size, count, batch_size)
    return np.array([np.mean([learn(b) for b in np.split(row, cuts)]) for row in orders])


def ppo_epochs__wrong_1(learn, count, epochs, batch_size, rng):
    """Uses array_split, which evens out the minibatch sizes."""
    out = np.zeros(epochs)
    for e in range(epochs):
        batches = np.array_split(rng.permutation(count), math.ceil(count / batch_size))
        out[e] = np.mean([learn(b) for b in batches])
    return out


def ppo_epochs__wrong_2(learn, count, epochs, batch_size, rng):
    """Weights each loss by its minibatch's size instead of taking the plain mean."""
    history = []
    for _ in range(epochs):
        order = rng.permutation(count)
        running_loss = 0.0
        for start in range(0, count, batch_size):
            batch = order[start:start + batch_size]
            running_loss += learn(batch) * len(batch)
        history.append(running_loss / count)
    return np.array(history)


def ppo_epochs__wrong_3(learn, count, epochs, batch_size, rng):
    """Never clears the list of losses, so each mean includes the earlier epochs."""
    losses, means = [], []
    for _ in range(epochs):
        order = rng.permutation(count)
        for i in range(0, count, batch_size):
            losses.append(learn(order[i:i + batch_size]))
        means.append(np.mean(losses))
    return np.array(means)
