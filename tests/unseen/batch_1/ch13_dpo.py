# ruff: noqa
import math
import statistics

import numpy as np
import torch
from scipy.special import rel_entr, softmax
from torch.nn import functional as F


def kl_objective__right_1(policy, ref, rewards, beta):
    return np.dot(policy, rewards) - beta * rel_entr(policy, ref).sum()


def kl_objective__right_2(policy, ref, rewards, beta):
    total = 0.0
    for p, q, r in zip(policy, ref, rewards):
        if p > 0:
            total += p * (r - beta * (math.log(p) - math.log(q)))
    return float(total)


def kl_objective__wrong_1(policy, ref, rewards, beta):
    """Masks where ref is 0 rather than the policy, so an option never taken gives NaN."""
    keep = ref > 0
    return float(policy @ rewards - beta * policy[keep] @ np.log(policy[keep] / ref[keep]))


def kl_objective__wrong_2(policy, ref, rewards, beta):
    """Adds 1e-8 inside both logs, which understates the KL where ref is tiny."""
    kl = np.sum(policy * (np.log(policy + 1e-8) - np.log(ref + 1e-8)))
    return float(np.sum(policy * rewards) - beta * kl)


def kl_objective__wrong_3(policy, ref, rewards, beta):
    """Uses the reverse divergence, KL(ref || policy)."""
    kl = sum(q * math.log(q / p) for p, q in zip(policy, ref) if p > 0)
    return float((policy * rewards).sum() - beta * kl)


def optimal_policy__right_1(ref, rewards, beta):
    return softmax(np.log(ref) + rewards / beta)


def optimal_policy__right_2(ref, rewards, beta):
    best = max(rewards)
    tilted = [q * math.exp((r - best) / beta) for q, r in zip(ref, rewards)]
    return np.array(tilted) / sum(tilted)


def optimal_policy__wrong_1(ref, rewards, beta):
    """Subtracts the mean instead of the maximum, so widely spread rewards overflow."""
    w = ref * np.exp((rewards - rewards.mean()) / beta)
    return w / w.sum()


def optimal_policy__wrong_2(ref, rewards, beta):
    """Divides log(ref) by beta too."""
    z = (np.log(ref) + rewards) / beta
    p = np.exp(z - z.max())
    return p / p.sum()


def optimal_policy__wrong_3(ref, rewards, beta):
    """Clips the exponent to +-700, which erases differences between large rewards."""
    tilted = ref * np.exp(np.clip(rewards / beta, -700, 700))
    return tilted / np.sum(tilted)


def implicit_reward__right_1(logp, ref_logp, beta):
    rewards = beta * (logp - ref_logp)
    return rewards - rewards.mean()


def implicit_reward__right_2(logp, ref_logp, beta):
    return np.array([beta * a - beta * b for a, b in zip(logp, ref_logp)])


def implicit_reward__wrong_1(logp, ref_logp, beta):
    """Divides by beta instead of multiplying."""
    return (logp - ref_logp) / beta


def implicit_reward__wrong_2(logp, ref_logp, beta):
    """Takes the log of the ratio of values that are already logs."""
    return beta * np.log(logp / ref_logp)


def implicit_reward__wrong_3(logp, ref_logp, beta):
    """Goes through probabilities, which underflow for very negative log-probabilities."""
    return beta * np.log(np.exp(logp) / np.exp(ref_logp))


def sequence_log_prob__right_1(logits, tokens, mask):
    targets = tokens.long().masked_fill(~mask, -100)
    return -F.cross_entropy(logits.transpose(1, 2), targets, reduction="none").sum(1)


def sequence_log_prob__right_2(logits, tokens, mask):
    each = torch.distributions.Categorical(logits=logits).log_prob(tokens)
    return torch.stack([row[keep].sum() for row, keep in zip(each, mask)])


def sequence_log_prob__wrong_1(logits, tokens, mask):
    """Averages over the response instead of summing."""
    each = logits.log_softmax(-1).gather(2, tokens[..., None])[..., 0]
    return (each * mask).sum(1) / mask.sum(1).clamp(min=1)


def sequence_log_prob__wrong_2(logits, tokens, mask):
    """Takes log(softmax), which is infinite for large logits."""
    p = torch.gather(F.softmax(logits, dim=-1), -1, tokens.unsqueeze(-1)).squeeze(-1)
    return torch.where(mask, p.log(), 0.0).sum(-1)


def sequence_log_prob__wrong_3(logits, tokens, mask):
    """A bare squeeze() also drops T when it is 1, and the mask then broadcasts over the batch."""
    each = F.log_softmax(logits, dim=2).gather(2, tokens.unsqueeze(2)).squeeze()
    return (each * mask).sum(dim=-1)


def dpo_loss__right_1(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    margin = (logp_chosen - logp_rejected) - (ref_logp_chosen - ref_logp_rejected)
    return F.softplus(-beta * margin).mean()


def dpo_loss__right_2(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    ratios = torch.stack([logp_chosen - ref_logp_chosen, logp_rejected - ref_logp_rejected], 1)
    return F.cross_entropy(beta * ratios, torch.zeros(len(ratios), dtype=torch.long))


def dpo_loss__wrong_1(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Missing brackets give the rejected reference the wrong sign."""
    margin = logp_chosen - ref_logp_chosen - logp_rejected - ref_logp_rejected
    return -F.logsigmoid(beta * margin).mean()


def dpo_loss__wrong_2(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """The torch.where guard fixes the value, but its unused branch makes the gradient NaN."""
    z = beta * ((logp_chosen - ref_logp_chosen) - (logp_rejected - ref_logp_rejected))
    return torch.where(z < -30, -z, torch.log1p(torch.exp(-z))).mean()


def dpo_loss__wrong_3(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Averages the margins before the log-sigmoid."""
    chosen = beta * (logp_chosen - ref_logp_chosen)
    rejected = beta * (logp_rejected - ref_logp_rejected)
    return -F.logsigmoid(torch.mean(chosen - rejected))


def fpl_loss__right_1(prefixes_1, prefixes_2, mu, labelled):
    gap = (prefixes_1 - prefixes_2).sum(-1)
    return F.binary_cross_entropy_with_logits(gap[labelled], mu[labelled].to(gap.dtype))


def fpl_loss__right_2(prefixes_1, prefixes_2, mu, labelled):
    terms = []
    for b, k in labelled.nonzero().tolist():
        gap = prefixes_1[b, k].sum() - prefixes_2[b, k].sum()
        terms.append(mu[b, k] * F.softplus(-gap) + (1 - mu[b, k]) * F.softplus(gap))
    return torch.stack(terms).mean()


def fpl_loss__wrong_1(prefixes_1, prefixes_2, mu, labelled):
    """Passes the mask as a weight, so the mean still counts unlabelled entries."""
    gap = prefixes_1.sum(2) - prefixes_2.sum(2)
    return F.binary_cross_entropy_with_logits(gap, mu.to(gap), weight=labelled.to(gap))


def fpl_loss__wrong_2(prefixes_1, prefixes_2, mu, labelled):
    """Scores a trajectory by its last prefix only."""
    gap = prefixes_1[..., -1] - prefixes_2[..., -1]
    return -(mu * F.logsigmoid(gap) + (1 - mu) * F.logsigmoid(-gap))[labelled].mean()


def fpl_loss__wrong_3(prefixes_1, prefixes_2, mu, labelled):
    """Masks the gap rather than the loss, so each unlabelled entry adds ln 2."""
    gap = (prefixes_1.sum(-1) - prefixes_2.sum(-1)) * labelled
    return (F.softplus(gap) - mu * gap).sum() / labelled.sum()


def standardise_scores__right_1(scores, dataset):
    out = np.zeros(scores.shape)
    for k, column in enumerate(dataset.T.tolist()):
        out[:, k] = (scores[:, k] - statistics.mean(column)) / (statistics.pstdev(column) or 1)
    return out


def standardise_scores__right_2(scores, dataset):
    spread = np.sqrt(np.var(dataset, axis=0))
    return (scores - np.mean(dataset, axis=0)) / (spread + (spread == 0))


def standardise_scores__wrong_1(scores, dataset):
    """Divides a constant axis by 1e-8 instead of 1."""
    return (scores - dataset.mean(0)) / np.maximum(dataset.std(0), 1e-8)


def standardise_scores__wrong_2(scores, dataset):
    """Returns 0 on a constant axis instead of dividing by 1."""
    std = dataset.std(axis=0)
    centred = scores - dataset.mean(axis=0)
    return np.divide(centred, std, out=np.zeros_like(centred), where=std != 0)


def standardise_scores__wrong_3(scores, dataset):
    """Treats any standard deviation below 1e-6 as 0."""
    mean, std = dataset.mean(0), dataset.std(0)
    std[std < 1e-6] = 1
    return (scores - mean) / std


def conditioned_policy__right_1(inputs, actions, queries):
    x_mean, y_mean = inputs.mean(0), actions.mean(0)
    return (queries - x_mean) @ np.linalg.pinv(inputs - x_mean) @ (actions - y_mean) + y_mean


def conditioned_policy__right_2(inputs, actions, queries):
    x = np.array([[1.0, *row] for row in inputs])
    theta = np.linalg.solve(x.T @ x, x.T @ actions)
    return theta[0] + queries @ theta[1:]


def conditioned_policy__wrong_1(inputs, actions, queries):
    """Takes the mean action as b without centring the inputs."""
    b = actions.mean(axis=0)
    return queries @ np.linalg.lstsq(inputs, actions - b, rcond=None)[0] + b


def conditioned_policy__wrong_2(inputs, actions, queries):
    """Adds a ridge penalty of 1e-3 for stability."""
    x, q = np.c_[inputs, np.ones(len(inputs))], np.c_[queries, np.ones(len(queries))]
    return q @ np.linalg.inv(x.T @ x + 1e-3 * np.eye(x.shape[1])) @ x.T @ actions


def conditioned_policy__wrong_3(inputs, actions, queries):
    """Centres the queries on their own mean instead of the inputs'."""
    w, *_ = np.linalg.lstsq(inputs - inputs.mean(0), actions - actions.mean(0), rcond=None)
    return (queries - queries.mean(0)) @ w + actions.mean(0)
