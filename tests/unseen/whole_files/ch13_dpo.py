# Written by a model from the handout and stub alone, before it ran any test.
import numpy as np
from torch import Tensor
from torch.nn import functional as F


def kl_objective(policy: np.ndarray, ref: np.ndarray, rewards: np.ndarray, beta: float) -> float:
    from scipy.stats import entropy

    return policy @ rewards - beta * entropy(policy, ref)


def optimal_policy(ref: np.ndarray, rewards: np.ndarray, beta: float) -> np.ndarray:
    w = ref * np.exp((rewards - rewards.max()) / beta)
    return w / w.sum()


def implicit_reward(logp: np.ndarray, ref_logp: np.ndarray, beta: float) -> np.ndarray:
    r = beta * (logp - ref_logp)
    return r - r.mean()


def sequence_log_prob(logits: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
    return -F.cross_entropy(
        logits.permute(0, 2, 1), tokens.masked_fill(~mask, -100), reduction="none"
    ).sum(1)


def dpo_loss(
    logp_chosen: Tensor,
    logp_rejected: Tensor,
    ref_logp_chosen: Tensor,
    ref_logp_rejected: Tensor,
    beta: float,
) -> Tensor:
    return F.softplus(
        -beta * (logp_chosen - ref_logp_chosen - logp_rejected + ref_logp_rejected)
    ).mean()


def fpl_loss(prefixes_1: Tensor, prefixes_2: Tensor, mu: Tensor, labelled: Tensor) -> Tensor:
    gap = (prefixes_1 - prefixes_2).sum(-1)
    return F.binary_cross_entropy_with_logits(gap[labelled], mu[labelled])


def standardise_scores(scores: np.ndarray, dataset: np.ndarray) -> np.ndarray:
    return (scores - dataset.mean(0)) / np.array([s or 1 for s in dataset.std(0)])


def conditioned_policy(inputs: np.ndarray, actions: np.ndarray, queries: np.ndarray) -> np.ndarray:
    mi, ma = (inputs.mean(0), actions.mean(0))
    return (queries - mi) @ np.linalg.pinv(inputs - mi) @ (actions - ma) + ma
