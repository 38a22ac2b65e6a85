# ruff: noqa
from collections import deque

import numpy as np
import torch
import torch.nn.functional as F


def _returns(rewards, gamma):
    out, g = [], 0.0
    for r in reversed(rewards.tolist()):
        g = r + gamma * g
        out.append(g)
    return torch.tensor(out[::-1], dtype=rewards.dtype)


class ReplayBuffer__right_1:
    def __init__(self, capacity):
        self.cols = [deque(maxlen=capacity) for _ in range(5)]

    def __len__(self):
        return len(self.cols[0])

    def add(self, state, action, reward, successor, terminated):
        for col, x in zip(self.cols, (state, action, reward, successor, terminated)):
            col.append(x)

    def sample(self, batch_size, rng):
        idx = [int(rng.random() * len(self)) for _ in range(batch_size)]
        return tuple(np.array([col[i] for i in idx]) for col in self.cols)


class ReplayBuffer__right_2:
    def __init__(self, capacity):
        self.N = capacity
        self.k = 0
        self.M = None

    def __len__(self):
        return min(self.k, self.N)

    def add(self, state, action, reward, successor, terminated):
        row = np.hstack([action, reward, terminated, state, successor])
        if self.M is None:
            self.M = np.zeros((self.N, len(row)))
        self.M[self.k % self.N, :] = row
        self.k += 1

    def sample(self, batch_size, rng):
        X = self.M[rng.choice(len(self), batch_size), :]
        s, s2 = np.hsplit(X[:, 3:], 2)
        return s, X[:, 0].astype(np.int64), X[:, 1], s2, X[:, 2] > 0


class ReplayBuffer__wrong_1:
    """Advances the write pointer before writing, so the first eviction is not the oldest."""

    def __init__(self, capacity):
        self.capacity, self.data, self.pos = capacity, [], 0

    def __len__(self):
        return len(self.data)

    def add(self, state, action, reward, successor, terminated):
        item = (state, action, reward, successor, terminated)
        if len(self.data) < self.capacity:
            self.data.append(item)
        else:
            self.pos = (self.pos + 1) % self.capacity
            self.data[self.pos] = item

    def sample(self, batch_size, rng):
        rows = [self.data[i] for i in rng.integers(len(self), size=batch_size)]
        return tuple(map(np.array, zip(*rows)))


class ReplayBuffer__wrong_2:
    """Samples without replacement whenever the buffer is large enough."""

    def __init__(self, capacity):
        self.memory = deque([], maxlen=capacity)

    def __len__(self):
        return len(self.memory)

    def add(self, state, action, reward, successor, terminated):
        self.memory.append((state, action, reward, successor, terminated))

    def sample(self, batch_size, rng):
        idx = rng.choice(len(self), batch_size, replace=batch_size > len(self))
        return tuple(np.stack(x) for x in zip(*(self.memory[i] for i in idx)))


class ReplayBuffer__wrong_3:
    """Takes its dtypes from the first transition, so an int first reward truncates later ones."""

    def __init__(self, capacity):
        self.capacity, self.n, self.arrays = capacity, 0, []

    def __len__(self):
        return min(self.n, self.capacity)

    def add(self, state, action, reward, successor, terminated):
        item = [np.asarray(x) for x in (state, action, reward, successor, terminated)]
        if not self.arrays:
            self.arrays = [np.zeros((self.capacity, *x.shape), x.dtype) for x in item]
        for arr, x in zip(self.arrays, item):
            arr[self.n % self.capacity] = x
        self.n += 1

    def sample(self, batch_size, rng):
        idx = rng.integers(0, len(self), batch_size)
        return tuple(arr[idx] for arr in self.arrays)


def preprocess__right_1(frames, rewards, k):
    window = deque([frames[0]] * k, maxlen=k)
    stacks = []
    for f in frames:
        window.append(f)
        stacks.append(np.stack(window))
    return np.array(stacks), (rewards > 0).astype(int) - (rewards < 0)


def preprocess__right_2(frames, rewards, k):
    padded = np.pad(frames, ((k - 1, 0), (0, 0), (0, 0)), mode="edge")
    view = np.lib.stride_tricks.sliding_window_view(padded, k, axis=0)
    return np.moveaxis(view, -1, 1), np.sign(rewards).astype(np.float32)


def preprocess__wrong_1(frames, rewards, k):
    """Clips the rewards to [-1, 1], so small ones keep their size."""
    idx = np.arange(len(frames))[:, None] + np.arange(1 - k, 1)
    return frames[idx.clip(0)], np.clip(rewards, -1, 1)


def preprocess__wrong_2(frames, rewards, k):
    """Stores the stacks as uint8, Atari-style, which destroys float or large frames."""
    T, H, W = frames.shape
    out = np.zeros((T, k, H, W), dtype=np.uint8)
    for t in range(T):
        for j in range(k):
            out[t, j] = frames[max(0, t - k + 1 + j)]
    return out, np.sign(rewards)


def preprocess__wrong_3(frames, rewards, k):
    """Pads a short stack with frame 0 at its end, not its front."""
    out = []
    for t in range(len(frames)):
        stack = list(frames[max(0, t - k + 1):t + 1])
        while len(stack) < k:
            stack.append(frames[0])
        out.append(stack)
    return np.array(out), np.sign(rewards)


def linear_epsilon__right_1(step, start, end, duration):
    return np.interp(step, [0, duration], [start, end])


def linear_epsilon__right_2(step, start, end, duration):
    left = max(duration - step, 0)
    return end + (start - end) * left / duration


def linear_epsilon__wrong_1(step, start, end, duration):
    """CleanRL's max(..., end), which fails for a rising schedule."""
    slope = (end - start) / duration
    return max(slope * step + start, end)


def linear_epsilon__wrong_2(step, start, end, duration):
    """linspace of `duration` points reaches end one step early."""
    return np.linspace(start, end, duration)[step] if step < duration else end


def linear_epsilon__wrong_3(step, start, end, duration):
    """Clips to [0, 1] and not to end, so it keeps going after duration."""
    return float(np.clip(start + (end - start) * step / duration, 0, 1))


def dqn_loss__right_1(online, target, states, actions, rewards, successors, terminated, gamma):
    q = online(states)
    q = (q * F.one_hot(actions, q.shape[1])).sum(1)
    y = rewards + gamma * target(successors).detach().amax(1).masked_fill(terminated, 0)
    err = (y - q).abs()
    quad = err.clamp(max=1)
    return (0.5 * quad**2 + err - quad).mean()


def dqn_loss__right_2(online, target, states, actions, rewards, successors, terminated, gamma):
    q = online(states).gather(1, actions.unsqueeze(1))
    nxt = torch.zeros(len(actions), dtype=q.dtype)
    with torch.no_grad():
        if (~terminated).any():
            nxt[~terminated] = target(successors[~terminated]).max(1).values
    return torch.nn.SmoothL1Loss()(q, (nxt * gamma + rewards).unsqueeze(1))


def dqn_loss__wrong_1(online, target, states, actions, rewards, successors, terminated, gamma):
    """Double DQN from memory: the online network picks the next action."""
    with torch.no_grad():
        best = online(successors).argmax(1, keepdim=True)
        y = rewards + gamma * target(successors).gather(1, best)[:, 0] * ~terminated
    return F.huber_loss(online(states).gather(1, actions[:, None])[:, 0], y)


def dqn_loss__wrong_2(online, target, states, actions, rewards, successors, terminated, gamma):
    """Q stays (B, 1) against a (B,) target, so the loss broadcasts to (B, B)."""
    q = online(states).gather(1, actions.view(-1, 1))
    y = rewards + gamma * target(successors).max(1)[0].detach() * (1 - terminated.float())
    return F.smooth_l1_loss(q, y)


def dqn_loss__wrong_3(online, target, states, actions, rewards, successors, terminated, gamma):
    """The hand-written Huber tests d < 1 without abs, so large negative errors stay squared."""
    best = target(successors).max(dim=1).values.detach()
    y = torch.where(terminated, rewards, rewards + gamma * best)
    d = y - online(states)[range(len(actions)), actions]
    return torch.where(d < 1, d * d / 2, d.abs() - 0.5).mean()


def softmax_log_prob__right_1(preferences, actions):
    return -F.cross_entropy(preferences, actions, reduction="none")


def softmax_log_prob__right_2(preferences, actions):
    out = []
    for h, a in zip(preferences, actions):
        z = h - h.max()
        out.append(z[a] - z.exp().sum().log())
    return torch.stack(out)


def softmax_log_prob__wrong_1(preferences, actions):
    """Builds a Categorical from probabilities, which clamps very unlikely actions."""
    return torch.distributions.Categorical(F.softmax(preferences, dim=-1)).log_prob(actions)


def softmax_log_prob__wrong_2(preferences, actions):
    """Subtracts the whole batch's maximum, so rows far below it underflow."""
    z = preferences - preferences.max()
    return z[torch.arange(len(z)), actions] - torch.log(torch.exp(z).sum(1))


def softmax_log_prob__wrong_3(preferences, actions):
    """A bare squeeze() drops the batch axis when B is 1."""
    return F.log_softmax(preferences, dim=1).gather(1, actions.unsqueeze(1)).squeeze()


def reinforce_loss__right_1(log_prob, rewards, baseline, gamma):
    t = torch.arange(len(rewards), dtype=rewards.dtype)
    M = torch.triu(gamma ** (t[None, :] - t[:, None]).clamp(min=0))
    return torch.dot(baseline.detach() - M @ rewards, log_prob) / len(t)


def reinforce_loss__right_2(log_prob, rewards, baseline, gamma):
    T = len(rewards)
    G = loss = 0.0
    for t in range(T - 1, -1, -1):
        G = rewards[t].item() + gamma * G
        loss = loss - (G - baseline[t].item()) * log_prob[t]
    return loss / T


def reinforce_loss__wrong_1(log_prob, rewards, baseline, gamma):
    """The cumsum trick divides by gamma**t, which is NaN for gamma 0 or long episodes."""
    d = gamma ** torch.arange(len(rewards), dtype=rewards.dtype)
    G = (rewards * d).flip(0).cumsum(0).flip(0) / d
    return -((G - baseline.detach()) * log_prob).mean()


def reinforce_loss__wrong_2(log_prob, rewards, baseline, gamma):
    """Throws away the result of detach(), so gradient flows into the baseline."""
    baseline.detach()
    return -torch.mean((_returns(rewards, gamma) - baseline) * log_prob)


def reinforce_loss__wrong_3(log_prob, rewards, baseline, gamma):
    """detach() is not a copy, so the returns overwrite the caller's rewards."""
    G = rewards.detach()
    for t in reversed(range(len(G) - 1)):
        G[t] += gamma * G[t + 1]
    return (-log_prob * (G - baseline.detach())).mean()


def actor_critic_loss__right_1(log_prob, values, rewards, next_values, terminated, gamma):
    with torch.no_grad():
        y = rewards + gamma * next_values * terminated.logical_not()
        adv = y - values
    return 0.5 * F.mse_loss(values, y) - (adv * log_prob).mean()


def actor_critic_loss__right_2(log_prob, values, rewards, next_values, terminated, gamma):
    total = 0
    for i in range(len(values)):
        nxt = 0.0 if terminated[i] else next_values[i].item()
        d = rewards[i] + gamma * nxt - values[i]
        total = total + d * d / 2 - d.item() * log_prob[i]
    return total / len(values)


def actor_critic_loss__wrong_1(log_prob, values, rewards, next_values, terminated, gamma):
    """Zeroes terminal entries through a detached view, changing the caller's next_values."""
    nv = next_values.detach()
    nv[terminated] = 0
    d = rewards + gamma * nv - values
    return (-d.detach() * log_prob + d**2 / 2).mean()


def actor_critic_loss__wrong_2(log_prob, values, rewards, next_values, terminated, gamma):
    """Uses smooth_l1_loss for the critic, as in the PyTorch example."""
    y = (rewards + gamma * next_values * ~terminated).detach()
    return -(log_prob * (y - values).detach()).mean() + F.smooth_l1_loss(values, y)


def actor_critic_loss__wrong_3(log_prob, values, rewards, next_values, terminated, gamma):
    """Does not detach next_values in the critic's term."""
    d = rewards + gamma * next_values * (1 - terminated.float()) - values
    return torch.mean(0.5 * d.pow(2) - d.detach() * log_prob)


def gae__right_1(rewards, values, next_values, terminated, truncated, gamma, lam):
    delta = rewards + gamma * np.where(terminated, 0.0, next_values) - values
    out = np.zeros(len(delta))
    for t in range(len(delta)):
        w = 1.0
        for k in range(t, len(delta)):
            out[t] += w * delta[k]
            if terminated[k] or truncated[k]:
                break
            w *= gamma * lam
    return out


def gae__right_2(rewards, values, next_values, terminated, truncated, gamma, lam):
    delta = rewards + gamma * next_values * (1.0 - terminated) - values
    C = np.diag(gamma * lam * ~(terminated | truncated)[:-1], 1)
    return np.linalg.solve(np.eye(len(delta)) - C, delta)


def gae__wrong_1(rewards, values, next_values, terminated, truncated, gamma, lam):
    """The trace mask is 1 - terminated - truncated, which is -1 when both are set."""
    adv, last = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        delta = rewards[t] + gamma * next_values[t] * (1 - terminated[t]) - values[t]
        adv[t] = last = delta + gamma * lam * (1 - terminated[t] - truncated[t]) * last
    return adv


def gae__wrong_2(rewards, values, next_values, terminated, truncated, gamma, lam):
    """One done mask for both jobs, so truncation also stops the bootstrap."""
    alive = ~(terminated | truncated)
    adv = (rewards + gamma * next_values * alive - values).astype(float)
    for t in range(len(adv) - 2, -1, -1):
        adv[t] += gamma * lam * alive[t] * adv[t + 1]
    return adv


def gae__wrong_3(rewards, values, next_values, terminated, truncated, gamma, lam):
    """Cuts the trace with the flags of step t + 1, as CleanRL indexes them."""
    done = np.logical_or(terminated, truncated)
    adv = rewards + gamma * next_values * (1.0 - terminated) - values
    for t in reversed(range(len(adv) - 1)):
        adv[t] += gamma * lam * (1.0 - done[t + 1]) * adv[t + 1]
    return adv


def ppo_clip_loss__right_1(log_prob, old_log_prob, advantage, clip_eps):
    r = (log_prob - old_log_prob).exp()
    r = torch.where(advantage >= 0, r.clamp(max=1 + clip_eps), r.clamp(min=1 - clip_eps))
    return -(r * advantage).mean()


def ppo_clip_loss__right_2(log_prob, old_log_prob, advantage, clip_eps):
    cap = advantage + clip_eps * advantage.abs()
    gain = torch.exp(log_prob - old_log_prob) * advantage
    return torch.max(-gain, -cap).sum() / len(gain)


def ppo_clip_loss__wrong_1(log_prob, old_log_prob, advantage, clip_eps):
    """Takes the minimum of the ratios before multiplying by the advantage."""
    r = torch.exp(log_prob - old_log_prob)
    return -(torch.min(r, r.clamp(1 - clip_eps, 1 + clip_eps)) * advantage).mean()


def ppo_clip_loss__wrong_2(log_prob, old_log_prob, advantage, clip_eps):
    """Takes the minimum of the two means, not the mean of the minima."""
    r = torch.exp(log_prob - old_log_prob)
    a = (r * advantage).mean()
    b = (torch.clip(r, 1 - clip_eps, 1 + clip_eps) * advantage).mean()
    return -torch.min(a, b)


def ppo_clip_loss__wrong_3(log_prob, old_log_prob, advantage, clip_eps):
    """Divides probabilities with a 1e-8 guard, wrong for very negative log-probabilities."""
    r = log_prob.exp() / (old_log_prob.exp() + 1e-8)
    return -torch.min(r * advantage, r.clamp(1 - clip_eps, 1 + clip_eps) * advantage).mean()


def ppo_epochs__right_1(learn, count, epochs, batch_size, rng):
    out = np.zeros(epochs)
    for e in range(epochs):
        order = np.argsort(rng.random(count))
        out[e] = np.mean([learn(b) for b in np.split(order, range(batch_size, count, batch_size))])
    return out


def ppo_epochs__right_2(learn, count, epochs, batch_size, rng):
    means = []
    for _ in range(epochs):
        todo = list(range(count))
        rng.shuffle(todo)
        total = n = 0
        while todo:
            total += learn(np.array(todo[:batch_size]))
            del todo[:batch_size]
            n += 1
        means.append(total / n)
    return np.array(means)


def ppo_epochs__wrong_1(learn, count, epochs, batch_size, rng):
    """array_split evens out the sizes, where all but the last should be batch_size."""
    n = -(-count // batch_size)
    return np.array([
        np.mean([learn(b) for b in np.array_split(rng.permutation(count), n)])
        for _ in range(epochs)
    ])


def ppo_epochs__wrong_2(learn, count, epochs, batch_size, rng):
    """Never resets the list of losses, so each mean includes earlier epochs."""
    out, losses = [], []
    for _ in range(epochs):
        order = rng.permutation(count)
        for i in range(0, count, batch_size):
            losses.append(learn(order[i:i + batch_size]))
        out.append(np.mean(losses))
    return np.array(out)


def ppo_epochs__wrong_3(learn, count, epochs, batch_size, rng):
    """Weights each loss by its minibatch's size, as in the PyTorch tutorials."""
    out = np.zeros(epochs)
    for e in range(epochs):
        order = rng.permutation(count)
        for i in range(0, count, batch_size):
            b = order[i:i + batch_size]
            out[e] += learn(b) * len(b)
    return out / count
