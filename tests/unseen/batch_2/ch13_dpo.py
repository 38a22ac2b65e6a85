# ruff: noqa
import math

import numpy as np
import torch
from scipy.special import rel_entr, softmax
from torch.nn import functional as F


def kl_objective__right_1(policy, ref, rewards, beta):
    return np.dot(policy, rewards) - beta * rel_entr(policy, ref).sum()


def kl_objective__right_2(policy, ref, rewards, beta):
    J = 0.0
    for a in range(len(policy)):
        if policy[a] == 0:
            continue
        J += policy[a] * (rewards[a] - beta * (math.log(policy[a]) - math.log(ref[a])))
    return J


def kl_objective__wrong_1(policy, ref, rewards, beta):
    """Masks on ref > 0 only, so an option that only the policy avoids gives NaN."""
    m = ref > 0
    return float(policy @ rewards - beta * np.sum(policy[m] * np.log(policy[m] / ref[m])))


def kl_objective__wrong_2(policy, ref, rewards, beta):
    """Adds 1e-8 inside the logs, which understates the KL where ref is tiny."""
    kl = np.sum(policy * (np.log(policy + 1e-8) - np.log(ref + 1e-8)))
    return float(np.sum(policy * rewards) - beta * kl)


def kl_objective__wrong_3(policy, ref, rewards, beta):
    """Measures the KL in bits."""
    kl = sum(p * math.log2(p / q) for p, q in zip(policy, ref) if p > 0)
    return sum(policy * rewards) - beta * kl


def optimal_policy__right_1(ref, rewards, beta):
    return softmax(np.log(ref) + rewards / beta)


def optimal_policy__right_2(ref, rewards, beta):
    best = max(rewards)
    w = [p * math.exp((r - best) / beta) for p, r in zip(ref, rewards)]
    return np.array(w) / sum(w)


def optimal_policy__wrong_1(ref, rewards, beta):
    """Clips the exponent instead of shifting it, so large rewards all look the same."""
    w = ref * np.exp(np.clip(rewards / beta, -700, 700))
    return w / w.sum()


def optimal_policy__wrong_2(ref, rewards, beta):
    """Divides the reference's log by beta as well."""
    z = (np.log(ref) + rewards) / beta
    e = np.exp(z - z.max())
    return e / e.sum()


def optimal_policy__wrong_3(ref, rewards, beta):
    """Shifts by the mean reward rather than the largest, so a wide spread overflows."""
    tilt = ref * np.exp((rewards - rewards.mean()) / beta)
    return tilt / np.sum(tilt)


def implicit_reward__right_1(logp, ref_logp, beta):
    r = beta * logp - beta * ref_logp
    return r - r.mean()


def implicit_reward__right_2(logp, ref_logp, beta):
    return np.array([beta * (a - b) for a, b in zip(logp, ref_logp)])


def implicit_reward__wrong_1(logp, ref_logp, beta):
    """Goes back to probabilities, which underflow at -1,000."""
    return beta * np.log(np.exp(logp) / np.exp(ref_logp))


def implicit_reward__wrong_2(logp, ref_logp, beta):
    """Divides by beta instead of multiplying."""
    return (logp - ref_logp) / beta


def implicit_reward__wrong_3(logp, ref_logp, beta):
    """Subtracts in place, which changes the caller's logp."""
    r = np.asarray(logp, dtype=float)
    r -= ref_logp
    return beta * r


def sequence_log_prob__right_1(logits, tokens, mask):
    nll = F.cross_entropy(logits.transpose(1, 2), tokens.long(), reduction="none")
    return -nll.masked_fill(~mask, 0).sum(1)


def sequence_log_prob__right_2(logits, tokens, mask):
    return (torch.distributions.Categorical(logits=logits).log_prob(tokens) * mask).sum(-1)


def sequence_log_prob__wrong_1(logits, tokens, mask):
    """Shifts by one position, as in the DPO repository, although told not to."""
    logps = logits[:, :-1].log_softmax(-1)
    per_token = torch.gather(logps, 2, tokens[:, 1:].unsqueeze(2)).squeeze(2)
    return (per_token * mask[:, 1:]).sum(-1)


def sequence_log_prob__wrong_2(logits, tokens, mask):
    """Marks the masked positions with -100 in the caller's tokens."""
    tokens[~mask] = -100
    loss = F.cross_entropy(logits.flatten(0, 1), tokens.flatten(), reduction="none")
    return -loss.view(tokens.shape).sum(dim=1)


def sequence_log_prob__wrong_3(logits, tokens, mask):
    """A bare squeeze also removes T when it is 1, and the mask then broadcasts across the batch."""
    picked = F.log_softmax(logits, dim=-1).gather(-1, tokens[..., None]).squeeze()
    return (picked * mask).sum(dim=-1)


def dpo_loss__right_1(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    h = beta * ((logp_chosen - logp_rejected) - (ref_logp_chosen - ref_logp_rejected))
    return torch.logaddexp(torch.zeros_like(h), -h).mean()


def dpo_loss__right_2(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    r = beta * torch.stack([logp_chosen - ref_logp_chosen, logp_rejected - ref_logp_rejected], 1)
    return F.cross_entropy(r, torch.zeros(len(r), dtype=torch.long))


def dpo_loss__wrong_1(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Branches with torch.where, whose unused branch overflows and makes the gradient NaN."""
    z = beta * (logp_chosen - ref_logp_chosen - logp_rejected + ref_logp_rejected)
    return torch.where(z >= 0, torch.log1p(torch.exp(-z)), torch.log1p(torch.exp(z)) - z).mean()


def dpo_loss__wrong_2(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Puts beta outside the log-sigmoid."""
    margin = (logp_chosen - ref_logp_chosen) - (logp_rejected - ref_logp_rejected)
    return beta * F.softplus(-margin).mean()


def dpo_loss__wrong_3(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Detaches the rejected response's reward, so only the chosen one gets a gradient."""
    win = beta * (logp_chosen - ref_logp_chosen)
    lose = beta * (logp_rejected - ref_logp_rejected).detach()
    return -torch.mean(F.logsigmoid(win - lose))


def fpl_loss__right_1(prefixes_1, prefixes_2, mu, labelled):
    d = prefixes_1.sum(2) - prefixes_2.sum(2)
    total = F.binary_cross_entropy_with_logits(d, mu.to(d), weight=labelled.to(d), reduction="sum")
    return total / labelled.sum()


def fpl_loss__right_2(prefixes_1, prefixes_2, mu, labelled):
    total, n = 0, 0
    for b in range(mu.shape[0]):
        for k in range(mu.shape[1]):
            if labelled[b, k]:
                d = prefixes_1[b, k].sum() - prefixes_2[b, k].sum()
                total = total - mu[b, k] * F.logsigmoid(d) - (1 - mu[b, k]) * F.logsigmoid(-d)
                n += 1
    return total / n


def fpl_loss__wrong_1(prefixes_1, prefixes_2, mu, labelled):
    """Passes the mask as a weight with the default mean, which divides by all B * K entries."""
    d = (prefixes_1 - prefixes_2).sum(-1)
    return F.binary_cross_entropy_with_logits(d, mu.to(d), weight=labelled.to(d))


def fpl_loss__wrong_2(prefixes_1, prefixes_2, mu, labelled):
    """Scores a trajectory by its last prefix only."""
    gap = (prefixes_1[..., -1] - prefixes_2[..., -1])[labelled]
    y = mu[labelled]
    return (y * F.softplus(-gap) + (1 - y) * F.softplus(gap)).mean()


def fpl_loss__wrong_3(prefixes_1, prefixes_2, mu, labelled):
    """Clamps the gap to 50 for stability, so large gaps give a capped loss and no gradient."""
    d = torch.clamp(prefixes_1.sum(dim=2) - prefixes_2.sum(dim=2), -50, 50)
    each = -mu * F.logsigmoid(d) - (1 - mu) * F.logsigmoid(-d)
    return each[labelled].mean()


def standardise_scores__right_1(scores, dataset):
    sd = np.sqrt(np.var(dataset, axis=0))
    return (scores - np.mean(dataset, axis=0)) / (sd + (sd == 0))


def standardise_scores__right_2(scores, dataset):
    Z = np.zeros(scores.shape)
    for k in range(scores.shape[1]):
        col = dataset[:, k]
        Z[:, k] = (scores[:, k] - col.mean()) / (col.std() or 1.0)
    return Z


def standardise_scores__wrong_1(scores, dataset):
    """Divides by std + 1e-8, so a new score on a flat axis becomes huge."""
    return (scores - dataset.mean(0)) / (dataset.std(0) + 1e-8)


def standardise_scores__wrong_2(scores, dataset):
    """Floors every standard deviation at 1, not only those that are 0."""
    return (scores - dataset.mean(axis=0)) / np.maximum(dataset.std(axis=0), 1)


def standardise_scores__wrong_3(scores, dataset):
    """Returns 0 on a flat axis, as chapter 9 did, instead of dividing by 1."""
    centred, s = scores - dataset.mean(0), dataset.std(0)
    return np.divide(centred, s, out=np.zeros_like(centred), where=s > 0)


def conditioned_policy__right_1(inputs, actions, queries):
    xm, ym = inputs.mean(0), actions.mean(0)
    return (queries - xm) @ np.linalg.pinv(inputs - xm) @ (actions - ym) + ym


def conditioned_policy__right_2(inputs, actions, queries):
    A = np.hstack([np.ones((len(inputs), 1)), inputs])
    theta = np.linalg.inv(A.T @ A) @ A.T @ actions
    return theta[0] + queries @ theta[1:]


def conditioned_policy__wrong_1(inputs, actions, queries):
    """Takes the bias as the mean action, which is right only when the inputs have mean 0."""
    b = actions.mean(axis=0)
    W = np.linalg.lstsq(inputs, actions - b, rcond=None)[0]
    return queries @ W + b


def conditioned_policy__wrong_2(inputs, actions, queries):
    """Adds a ridge of 1e-3 for safety, although there is to be no penalty."""
    X, Q = np.c_[inputs, np.ones(len(inputs))], np.c_[queries, np.ones(len(queries))]
    return Q @ np.linalg.solve(X.T @ X + 1e-3 * np.eye(X.shape[1]), X.T @ actions)


def conditioned_policy__wrong_3(inputs, actions, queries):
    """Fits each input's slope separately, which is right only for uncorrelated inputs."""
    out = np.tile(actions.mean(0), (len(queries), 1))
    for c in range(inputs.shape[1]):
        slope = np.polyfit(inputs[:, c], actions, 1)[0]
        out = out + np.outer(queries[:, c] - inputs[:, c].mean(), slope)
    return out
