"""Chapter 5: deep reinforcement learning.

Replace each `raise NotImplementedError`, then run `robocourse check 5`.

B is the size of a batch, T a number of time steps, D the size of a state and A the number of
actions. A loss is a tensor with no dimensions, to be minimised, and is a mean, not a sum. Tensors
may be float32 or float64. No function may change an array or a tensor that it is given.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = ""


class ReplayBuffer:
    """The latest `capacity` transitions, to be drawn from at random."""

    def __init__(self, capacity: int) -> None:
        raise NotImplementedError("ReplayBuffer: your code goes here")

    def __len__(self) -> int:
        """How many transitions it holds now."""
        raise NotImplementedError("ReplayBuffer: your code goes here")

    def add(
        self, state: np.ndarray, action: int, reward: float, successor: np.ndarray, terminated: bool
    ) -> None:
        """Keep one transition. If the buffer is full, the oldest makes room for it.

        state, successor: (D,). The caller does not change them afterwards. A reward may be an int.
        """
        raise NotImplementedError("ReplayBuffer: your code goes here")

    def sample(self, batch_size: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Draw from rng uniformly and with replacement, so batch_size may exceed len(self).

        Returns five arrays in the order of add's arguments: (B, D), (B,), (B,), (B, D) and (B,).
        """
        raise NotImplementedError("ReplayBuffer: your code goes here")


def preprocess(frames: np.ndarray, rewards: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """One episode as DQN sees it: stacks of frames, and rewards clipped to -1, 0 or +1.

    Stack t holds the k frames that end with frame t, oldest first. Where that reaches back before
    the episode began, frame 0 is repeated. Of a reward, however small, only its sign is kept.

    frames: (T, H, W), where T may be less than k. rewards: (T,).
    Returns (stacks, clipped): (T, k, H, W) and (T,).
    """
    raise NotImplementedError("preprocess: your code goes here")


def linear_epsilon(step: int, start: float, end: float, duration: int) -> float:
    """The exploration rate: start at step 0, straight to end at step `duration` > 0, then level.

    end may be above start.
    """
    raise NotImplementedError("linear_epsilon: your code goes here")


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
    """The mean Huber loss, with its bend at 1, between online's Q(s, a) and the Q-learning target.

    The target is the reward plus gamma times the target network's best value at the successor,
    or the reward alone after termination. No gradient may reach the target network.

    online, target: networks from (B, D) states to (B, A) action values.
    states, successors: (B, D). actions: (B,) int64. rewards: (B,). terminated: (B,) bool.
    """
    raise NotImplementedError("dqn_loss: your code goes here")


def softmax_log_prob(preferences: Tensor, actions: Tensor) -> Tensor:
    """The log-probability of each action under a softmax of its row of preferences.

    It must stay finite and exact when preferences are as large as 1,000, or that far apart.

    preferences: (B, A). actions: (B,) int64. Returns (B,), with its gradient.
    """
    raise NotImplementedError("softmax_log_prob: your code goes here")


def reinforce_loss(log_prob: Tensor, rewards: Tensor, baseline: Tensor, gamma: float) -> Tensor:
    """Minus the mean, over one whole episode, of (G[t] - baseline[t]) * log_prob[t].

    rewards[t] follows action t, and G[t] = rewards[t] + gamma * rewards[t + 1] + ... to the end.
    There is no extra factor gamma**t, and nothing is normalised. The baseline may arrive with
    a gradient, and none may flow into it.

    log_prob, rewards, baseline: (T,) floats.
    """
    raise NotImplementedError("reinforce_loss: your code goes here")


def actor_critic_loss(
    log_prob: Tensor,
    values: Tensor,
    rewards: Tensor,
    next_values: Tensor,
    terminated: Tensor,
    gamma: float,
) -> Tensor:
    """The mean of the actor's -delta * log_prob plus the critic's delta**2 / 2.

    delta is the one-step TD error, in which a terminal successor is worth 0. The actor's term
    treats delta as a constant. The critic's term has a gradient for values, and none for
    next_values, although both arrive with one.

    All are (B,), and terminated is bool.
    """
    raise NotImplementedError("actor_critic_loss: your code goes here")


def gae(
    rewards: np.ndarray,
    values: np.ndarray,
    next_values: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    gamma: float,
    lam: float,
) -> np.ndarray:
    """Generalised advantage estimates for T consecutive steps, which may span several episodes.

    next_values[t] is the value of step t's true successor, before any reset. Only termination
    stops the bootstrap from it. Either flag cuts the trace, so that step t gets nothing from step
    t + 1, and both may be set. The last step bootstraps like any other, and has no trace.

    Five NumPy arrays of (T,): the flags are bool, and the rest may be integers.
    Returns the advantages, not normalised: (T,) floats.
    """
    raise NotImplementedError("gae: your code goes here")


def ppo_clip_loss(
    log_prob: Tensor, old_log_prob: Tensor, advantage: Tensor, clip_eps: float
) -> Tensor:
    """Minus the mean of PPO's clipped objective. Use the advantages as they are.

    Three tensors of (B,). old_log_prob and advantage arrive without gradients.
    """
    raise NotImplementedError("ppo_clip_loss: your code goes here")


def ppo_epochs(
    learn: Callable[[np.ndarray], float],
    count: int,
    epochs: int,
    batch_size: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Pass `epochs` times over `count` samples, in minibatches.

    Each epoch puts 0 ... count - 1 in a fresh random order, drawn from rng, and cuts that into
    minibatches of batch_size. The last is smaller if need be. learn(indices) takes one minibatch,
    a NumPy array of integers, makes a gradient step on it and returns its loss.

    Returns each epoch's plain mean of those losses: (epochs,).
    """
    raise NotImplementedError("ppo_epochs: your code goes here")


# Findings: `robocourse lab 5` shows your own questions.
FINAL_RATIO: float | None = None
ADVANTAGE_SPREAD: float | None = None

# In a few sentences: why may PPO reuse a batch for several epochs, when REINFORCE may not?
WHY_REUSE_IS_SAFE = ""
