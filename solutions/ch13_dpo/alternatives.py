"""Right answers written another way. `kl_objective__loop` stands in for `kl_objective`."""

import math

import numpy as np
import torch
from torch import Tensor

Array = np.ndarray


def kl_objective__loop(policy: Array, ref: Array, rewards: Array, beta: float) -> float:
    options = zip(policy, ref, rewards, strict=True)
    return sum(p * (r - beta * math.log(p / q)) for p, q, r in options if p)


def optimal_policy__shifted_rewards(ref: Array, rewards: Array, beta: float) -> Array:
    tilted = ref * np.exp((rewards - max(rewards)) / beta)
    return tilted / sum(tilted)


def optimal_policy__in_float32(ref: Array, rewards: Array, beta: float) -> Array:
    return (
        (torch.tensor(ref).float().log() + torch.tensor(rewards).float() / beta).softmax(0).numpy()
    )


def implicit_reward__first_is_zero(logp: Array, ref_logp: Array, beta: float) -> Array:
    return beta * (logp - logp[0]) - beta * (ref_logp - ref_logp[0])


def sequence_log_prob__cross_entropy(logits: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
    targets = tokens.masked_fill(~mask, -100)
    return -torch.nn.CrossEntropyLoss(reduction="none")(logits.transpose(1, 2), targets).sum(1)


def sequence_log_prob__in_float32(logits: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
    own = logits.float().take_along_dim(tokens[..., None], -1).squeeze(-1)
    return torch.where(mask, own - logits.float().logsumexp(-1), 0).sum(-1)


def dpo_loss__two_rewards(
    logp_chosen: Tensor,
    logp_rejected: Tensor,
    ref_logp_chosen: Tensor,
    ref_logp_rejected: Tensor,
    beta: float,
) -> Tensor:
    won, lost = beta * (logp_chosen - ref_logp_chosen), beta * (logp_rejected - ref_logp_rejected)
    return (torch.logaddexp(won, lost) - won).mean()


def fpl_loss__softplus(
    prefixes_1: Tensor, prefixes_2: Tensor, mu: Tensor, labelled: Tensor
) -> Tensor:
    lead = prefixes_1.sum(-1) - prefixes_2.sum(-1)
    return ((torch.nn.functional.softplus(lead) - mu * lead) * labelled).sum() / labelled.sum()


def standardise_scores__axis_by_axis(scores: Array, dataset: Array) -> Array:
    columns = zip(scores.T, dataset.T, strict=True)
    return np.transpose([(s - np.mean(d)) / (np.std(d) or 1) for s, d in columns])


def conditioned_policy__centred(inputs: Array, actions: Array, queries: Array) -> Array:
    x, y = inputs - inputs.mean(0), actions - actions.mean(0)
    return actions.mean(0) + (queries - inputs.mean(0)) @ np.linalg.solve(x.T @ x, x.T @ y)
