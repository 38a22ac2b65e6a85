"""Right answers written another way. `ranking_pairs__loops` stands in for `ranking_pairs`."""

from itertools import combinations

import numpy as np
import torch
from torch import Tensor

Array = np.ndarray


def path_features__complex_numbers(path: Array, vase: Array, dt: float) -> Array:
    points = path @ [1, 1j]
    moves = points[1:] - points[:-1]
    turns = np.angle(moves[1:] / moves[:-1])
    return np.array([abs(moves).mean() / dt, -abs(turns).sum(), abs(points - vase @ [1, 1j]).min()])


def path_features__cosines_in_single_precision(path: Array, vase: Array, dt: float) -> Array:
    moves = np.diff(path.astype(np.float32), axis=0)
    sizes = np.hypot(*moves.T)
    cosines = (moves[1:] * moves[:-1]).sum(1) / sizes[1:] / sizes[:-1]
    turning = np.arccos(cosines.clip(-1, 1)).sum()
    return np.array([sizes.mean() / dt, -turning, np.hypot(*(path - vase).T).min()])


def preference_probability__tanh(returns_1: Array, returns_2: Array, noise: float = 0.0) -> Array:
    return 0.5 + 0.5 * (1 - noise) * np.tanh((returns_1 - returns_2) / 2)


def bradley_terry_loss__two_classes(rewards_1: Tensor, rewards_2: Tensor, mu: Tensor) -> Tensor:
    logits = torch.stack([rewards_1.sum(1), rewards_2.sum(1)], dim=1)
    return torch.nn.functional.cross_entropy(logits, torch.stack([mu, 1 - mu], dim=1))


def bradley_terry_loss__library(rewards_1: Tensor, rewards_2: Tensor, mu: Tensor) -> Tensor:
    return torch.nn.BCEWithLogitsLoss()((rewards_1 - rewards_2).sum(-1), mu)


def ranking_pairs__loops(ranks: Array) -> tuple[Array, Array, Array]:
    i, j = np.array(list(combinations(range(len(ranks)), 2))).T
    return i, j, (1 + np.sign(ranks[j] - ranks[i])) / 2


def fit_reward_model__newton(features_1: Array, features_2: Array, mu: Array, l2: float) -> Array:
    x = features_1 - features_2
    w = np.zeros(x.shape[1])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ w))
        curvature = (x.T * p * (1 - p)) @ x / len(x) + 2 * l2 * np.eye(len(w))
        w = w - np.linalg.solve(curvature, (p - mu) @ x / len(x) + 2 * l2 * w)
    return w


def fit_reward_model__autograd(features_1: Array, features_2: Array, mu: Array, l2: float) -> Array:
    one, two, labels = (torch.tensor(each).double() for each in (features_1, features_2, mu))
    w = torch.zeros(one.shape[1], dtype=torch.float64, requires_grad=True)
    step_size = 1 / (1 + (one - two).square().sum(1).mean() / 4)
    while True:
        gap = (one - two) @ w
        loss = (torch.nn.functional.softplus(gap) - labels * gap).mean() + l2 * w @ w
        (gradient,) = torch.autograd.grad(loss, w)
        if gradient.norm() < 1e-5:
            return w.detach().numpy()
        w.data -= step_size * gradient


def kl_penalised_reward__one_hot(
    scores: Array, log_probs: Array, ref_log_probs: Array, beta: float
) -> Array:
    return np.outer(scores, np.eye(log_probs.shape[1])[-1]) + beta * (ref_log_probs - log_probs)
