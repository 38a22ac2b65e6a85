"""Right answers written another way. `gae__forwards` stands in for `gae`."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

Array = np.ndarray
Network = Callable[[Tensor], Tensor]


class ReplayBuffer__deque:
    def __init__(self, capacity: int) -> None:
        self.items: deque[tuple] = deque(maxlen=capacity)

    def __len__(self) -> int:
        return len(self.items)

    def add(self, *transition: Any) -> None:
        self.items.append(transition)

    def sample(self, batch_size: int, rng: np.random.Generator) -> list[Array]:
        drawn = [self.items[int(u * len(self))] for u in rng.random(batch_size)]
        return [np.stack([each[part] for each in drawn]) for part in range(5)]


class ReplayBuffer__arrays:
    def __init__(self, capacity: int) -> None:
        self.capacity, self.cursor, self.size = capacity, 0, 0
        self.columns: list[Array] = []

    def __len__(self) -> int:
        return self.size

    def add(self, *transition: Any) -> None:
        if not self.columns:
            self.columns = [np.zeros((self.capacity, *np.shape(x)), "f4") for x in transition]
        for column, part in zip(self.columns, transition, strict=True):
            column[self.cursor] = part
        self.cursor = (self.cursor + 1) % self.capacity
        self.size = min(self.size + 1, self.capacity)

    def sample(self, batch_size: int, rng: np.random.Generator) -> tuple[Array, ...]:
        picks = rng.choice(self.size, batch_size)
        return tuple(column[picks] for column in self.columns)


def preprocess__padding(frames: Array, rewards: Array, k: int) -> tuple[Array, Array]:
    padded = np.concatenate([frames[:1]] * (k - 1) + [frames])
    signs = 1 * (rewards > 0) - (rewards < 0)
    return np.stack([padded[t : t + k] for t in range(len(frames))]), signs


def linear_epsilon__interpolation(step: int, start: float, end: float, duration: int) -> float:
    return np.interp(step, [0, duration], [start, end])


def dqn_loss__library(
    online: Network,
    target: Network,
    s: Tensor,
    a: Tensor,
    r: Tensor,
    s2: Tensor,
    end: Tensor,
    gamma: float,
) -> Tensor:
    with torch.no_grad():
        aim = r + gamma * (1 - end.float()) * target(s2).max(1).values
    return torch.nn.functional.smooth_l1_loss(online(s).gather(1, a.view(-1, 1)).view(-1), aim)


def softmax_log_prob__distribution(preferences: Tensor, actions: Tensor) -> Tensor:
    return torch.distributions.Categorical(logits=preferences).log_prob(actions)


def softmax_log_prob__shifted(preferences: Tensor, actions: Tensor) -> Tensor:
    shifted = preferences - preferences.max(1, keepdim=True).values
    return shifted[range(len(actions)), actions] - shifted.exp().sum(1).log()


def reinforce_loss__matrix(
    log_prob: Tensor, rewards: Tensor, baseline: Tensor, gamma: float
) -> Tensor:
    t = torch.arange(len(rewards), dtype=rewards.dtype)
    discounts = (gamma ** (t - t[:, None]).clamp(min=0)).triu()
    return torch.dot(baseline.detach() - discounts @ rewards, log_prob) / len(t)


def actor_critic_loss__two_losses(
    log_prob: Tensor,
    values: Tensor,
    rewards: Tensor,
    next_values: Tensor,
    terminated: Tensor,
    gamma: float,
) -> Tensor:
    with torch.no_grad():
        aim = torch.where(terminated, rewards, rewards + gamma * next_values)
        surprise = aim - values
    return 0.5 * torch.nn.functional.mse_loss(values, aim) - torch.mean(surprise * log_prob)


def gae__forwards(
    rewards: Array,
    values: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    lam: float,
) -> Array:
    errors = np.where(terminated, rewards, rewards + gamma * next_values) - values
    total = np.zeros(len(errors), np.float32)
    for start in range(len(errors)):
        for t in range(start, len(errors)):
            total[start] += (gamma * lam) ** (t - start) * errors[t]
            if terminated[t] or truncated[t]:
                break
    return total


def ppo_clip_loss__by_sign(
    log_prob: Tensor, old_log_prob: Tensor, advantage: Tensor, clip_eps: float
) -> Tensor:
    r = log_prob.exp() / old_log_prob.exp()
    held = torch.where(advantage > 0, r.clamp(max=1 + clip_eps), r.clamp(min=1 - clip_eps))
    return torch.mean(-held * advantage)


def ppo_epochs__shuffle_in_place(
    learn: Callable[[Array], float],
    count: int,
    epochs: int,
    batch_size: int,
    rng: np.random.Generator,
) -> list[float]:
    indices, history = np.arange(count), []
    for _ in range(epochs):
        rng.shuffle(indices)
        parts = np.split(indices, range(batch_size, count, batch_size))
        history.append(sum(map(learn, parts)) / len(parts))
    return history


def ppo_epochs__random_keys(
    learn: Callable[[Array], float],
    count: int,
    epochs: int,
    batch_size: int,
    rng: np.random.Generator,
) -> Array:
    group = np.arange(count) // batch_size
    orders = rng.random((epochs, count)).argsort(axis=1)
    return np.mean([[learn(row[group == g]) for g in range(group[-1] + 1)] for row in orders], 1)
