# Written by a model from the handout and stub alone, before it ran any test.
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor


class ReplayBuffer:
    def __init__(self, capacity: int) -> None:
        from collections import deque

        self.items = deque(maxlen=capacity)

    def __len__(self) -> int:
        return len(self.items)

    def add(
        self, state: np.ndarray, action: int, reward: float, successor: np.ndarray, terminated: bool
    ) -> None:
        self.items.append((state, action, reward, successor, terminated))

    def sample(self, batch_size: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        picks = [self.items[i] for i in rng.choice(len(self), batch_size)]
        return tuple(map(np.array, zip(*picks, strict=False)))


def preprocess(frames: np.ndarray, rewards: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    return (
        np.array(
            [[frames[max(0, i)] for i in range(t - k + 1, t + 1)] for t in range(len(frames))]
        ),
        np.sign(rewards),
    )


def linear_epsilon(step: int, start: float, end: float, duration: int) -> float:
    return np.interp(step, [0, duration], [start, end])


def dqn_loss(
    online: Callable[[Tensor], Tensor],
    target: Callable[[Tensor], Tensor],
    states: Tensor,
    actions: Tensor,
    rewards: Tensor,
    successors: Tensor,
    terminated: Tensor,
    gamma: float,
) -> Tensor:
    with torch.no_grad():
        y = torch.where(terminated, rewards, rewards + gamma * target(successors).amax(1))
    return torch.nn.SmoothL1Loss()(online(states)[range(len(actions)), actions], y)


def softmax_log_prob(preferences: Tensor, actions: Tensor) -> Tensor:
    return torch.distributions.Categorical(logits=preferences).log_prob(actions)


def reinforce_loss(log_prob: Tensor, rewards: Tensor, baseline: Tensor, gamma: float) -> Tensor:
    G, g = ([], 0)
    for r in reversed(rewards.tolist()):
        g = r + gamma * g
        G.insert(0, g)
    return -((torch.tensor(G) - baseline.detach()) * log_prob).mean()


def actor_critic_loss(
    log_prob: Tensor,
    values: Tensor,
    rewards: Tensor,
    next_values: Tensor,
    terminated: Tensor,
    gamma: float,
) -> Tensor:
    delta = rewards + gamma * next_values.detach() * ~terminated - values
    return torch.mean(-delta.detach() * log_prob + delta**2 / 2)


def gae(
    rewards: np.ndarray,
    values: np.ndarray,
    next_values: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    gamma: float,
    lam: float,
) -> np.ndarray:
    delta = rewards + gamma * next_values * (1 - terminated) - values
    adv = delta.astype(float)
    for t in range(len(adv) - 2, -1, -1):
        if not (terminated[t] or truncated[t]):
            adv[t] += gamma * lam * adv[t + 1]
    return adv


def ppo_clip_loss(
    log_prob: Tensor, old_log_prob: Tensor, advantage: Tensor, clip_eps: float
) -> Tensor:
    ratio = (log_prob - old_log_prob).exp()
    capped = torch.where(
        advantage > 0, ratio.clamp(max=1 + clip_eps), ratio.clamp(min=1 - clip_eps)
    )
    return -(capped * advantage).mean()


def ppo_epochs(
    learn: Callable[[np.ndarray], float],
    count: int,
    epochs: int,
    batch_size: int,
    rng: np.random.Generator,
) -> np.ndarray:
    out = []
    for _ in range(epochs):
        order = np.argsort(rng.random(count))
        out.append(
            np.mean([learn(b) for b in np.split(order, range(batch_size, count, batch_size))])
        )
    return np.array(out)
