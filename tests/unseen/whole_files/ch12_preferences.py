# Written by a model from the handout and stub alone, before it ran any test.
import numpy as np
from torch import Tensor
from torch.nn import functional as F


def path_features(path: np.ndarray, vase: np.ndarray, dt: float) -> np.ndarray:
    d = np.diff(path, axis=0)
    n = np.linalg.norm(d, axis=1)
    cos = (d[1:] * d[:-1]).sum(1) / (n[1:] * n[:-1])
    return np.array(
        [
            n.mean() / dt,
            -np.arccos(cos.clip(-1, 1)).sum(),
            min(np.linalg.norm(x - vase) for x in path),
        ]
    )


def preference_probability(
    returns_1: np.ndarray, returns_2: np.ndarray, noise: float = 0.0
) -> np.ndarray:
    return 0.5 + (1 - noise) * np.tanh((returns_1 - returns_2) / 2) / 2


def bradley_terry_loss(rewards_1: Tensor, rewards_2: Tensor, mu: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(rewards_1.sum(1) - rewards_2.sum(1), mu)


def ranking_pairs(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    i, j = np.triu_indices(len(ranks), 1)
    return (i, j, (1 + np.sign(ranks[j] - ranks[i])) / 2)


def fit_reward_model(
    features_1: np.ndarray, features_2: np.ndarray, mu: np.ndarray, l2: float
) -> np.ndarray:
    from scipy.optimize import minimize

    d = features_1 - features_2
    return minimize(
        lambda w: np.mean(np.logaddexp(0, d @ w) - mu * (d @ w)) + l2 * w @ w, np.zeros(d.shape[1])
    ).x


def kl_penalised_reward(
    scores: np.ndarray, log_probs: np.ndarray, ref_log_probs: np.ndarray, beta: float
) -> np.ndarray:
    r = beta * (ref_log_probs - log_probs)
    r[:, -1] += scores
    return r
