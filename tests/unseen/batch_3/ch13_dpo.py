# ruff: noqa
import math
import statistics
import numpy as np
import torch
from scipy.special import rel_entr, softmax
from torch.nn import functional as F


def kl_objective__right_1(policy, ref, rewards, beta):
    total = 0.0
    for i in range(len(policy)):
        if policy[i] > 0:
            total += policy[i] * (rewards[i] - beta * math.log(policy[i] / ref[i]))
    return total


def kl_objective__right_2(policy, ref, rewards, beta):
    return float(np.dot(policy, rewards) - beta * rel_entr(policy, ref).sum())


def kl_objective__wrong_1(policy, ref, rewards, beta):
    """Masks on ref instead of on the policy, so an option never taken gives NaN."""
    m = ref > 0
    return float(policy @ rewards - beta * np.sum(policy[m] * np.log(policy[m] / ref[m])))


def kl_objective__wrong_2(policy, ref, rewards, beta):
    """Adds 1e-8 inside both logs, which understates the KL where ref is tiny."""
    kl = (policy * (np.log(policy + 1e-8) - np.log(ref + 1e-8))).sum()
    return (policy * rewards).sum() - beta * kl


def kl_objective__wrong_3(policy, ref, rewards, beta):
    """Measures the KL in bits."""
    kl = sum(p * math.log2(p / q) for p, q in zip(policy, ref) if p != 0)
    return sum(p * r for p, r in zip(policy, rewards)) - beta * kl


def optimal_policy__right_1(ref, rewards, beta):
    best = max(rewards)
    weights = []
    for p, r in zip(ref, rewards):
        weights.append(p * math.exp((r - best) / beta))
    return np.array(weights) / sum(weights)


def optimal_policy__right_2(ref, rewards, beta):
    return softmax(np.log(ref) + rewards / beta)


def optimal_policy__wrong_1(ref, rewards, beta):
    """Avoids overflow by clipping the exponents, which makes large rewards equal."""
    w = ref * np.exp(np.clip(rewards / beta, -700, 700))
    return w / w.sum()


def optimal_policy__wrong_2(ref, rewards, beta):
    """Subtracts the largest reward after dividing by beta, so it overflows for a small beta."""
    w = np.exp(rewards / beta - np.max(rewards)) * ref
    return w / np.sum(w)


def optimal_policy__wrong_3(ref, rewards, beta):
    """Divides the reference's log-probabilities by beta too."""
    z = [(math.log(p) + r) / beta for p, r in zip(ref, rewards)]
    e = np.exp(np.array(z) - max(z))
    return e / e.sum()


def implicit_reward__right_1(logp, ref_logp, beta):
    return np.array([beta * logp[i] - beta * ref_logp[i] for i in range(len(logp))])


def implicit_reward__right_2(logp, ref_logp, beta):
    r = beta * (logp - ref_logp)
    return r - r.mean()


def implicit_reward__wrong_1(logp, ref_logp, beta):
    """Goes through probabilities, which underflow."""
    return beta * np.log(np.exp(logp) / np.exp(ref_logp))


def implicit_reward__wrong_2(logp, ref_logp, beta):
    """Divides by beta."""
    ratio = logp - ref_logp
    return ratio / beta


def implicit_reward__wrong_3(logp, ref_logp, beta):
    """Missing brackets: beta multiplies only the policy's term."""
    return np.array([beta * p - q for p, q in zip(logp, ref_logp)])


def sequence_log_prob__right_1(logits, tokens, mask):
    totals = []
    for b in range(len(tokens)):
        total = logits.new_zeros(())
        for t in range(tokens.shape[1]):
            if mask[b, t]:
                total = total + torch.log_softmax(logits[b, t], 0)[tokens[b, t]]
        totals.append(total)
    return torch.stack(totals)


def sequence_log_prob__right_2(logits, tokens, mask):
    logp = torch.distributions.Categorical(logits=logits).log_prob(tokens)
    return logp.masked_fill(~mask, 0).sum(dim=1)


def sequence_log_prob__wrong_1(logits, tokens, mask):
    """As in the DPO repository, overwrites the masked tokens with 0, but in the caller's tensor."""
    tokens[~mask] = 0
    per_token = torch.gather(logits.log_softmax(-1), 2, tokens.unsqueeze(2)).squeeze(2)
    return (per_token * mask).sum(-1)


def sequence_log_prob__wrong_2(logits, tokens, mask):
    """Averages over the response's tokens instead of summing."""
    nll = F.cross_entropy(logits.transpose(1, 2), tokens, reduction="none")
    return -(nll * mask).sum(1) / mask.sum(1).clamp(min=1)


def sequence_log_prob__wrong_3(logits, tokens, mask):
    """Multiplies log-probabilities by a one-hot after log(softmax), which gives NaN on underflow."""
    logp = torch.log(F.softmax(logits, dim=2))
    return (logp * F.one_hot(tokens, logits.shape[2]) * mask[:, :, None]).sum((1, 2))


def dpo_loss__right_1(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    losses = []
    for i in range(len(logp_chosen)):
        winner = beta * (logp_chosen[i] - ref_logp_chosen[i])
        loser = beta * (logp_rejected[i] - ref_logp_rejected[i])
        losses.append(-F.logsigmoid(winner - loser))
    return sum(losses) / len(losses)


def dpo_loss__right_2(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    logits = beta * ((logp_chosen - logp_rejected) - (ref_logp_chosen - ref_logp_rejected))
    return F.binary_cross_entropy_with_logits(logits, torch.ones_like(logits))


def dpo_loss__wrong_1(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Selects between two stable forms with torch.where, whose unused branch gives NaN gradients."""
    z = beta * (logp_chosen - ref_logp_chosen - logp_rejected + ref_logp_rejected)
    return torch.where(z > 0, torch.log1p(torch.exp(-z)), torch.log1p(torch.exp(z)) - z).mean()


def dpo_loss__wrong_2(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Puts beta outside the log-sigmoid."""
    pi_logratios = logp_chosen - logp_rejected
    ref_logratios = ref_logp_chosen - ref_logp_rejected
    return -beta * F.logsigmoid(pi_logratios - ref_logratios).mean()


def dpo_loss__wrong_3(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Clamps the margin to [-50, 50], so a badly wrong pair has too small a loss and no gradient."""
    chosen = beta * (logp_chosen - ref_logp_chosen)
    rejected = beta * (logp_rejected - ref_logp_rejected)
    return -torch.log(torch.sigmoid(torch.clamp(chosen - rejected, -50, 50))).mean()


def fpl_loss__right_1(prefixes_1, prefixes_2, mu, labelled):
    total, count = 0, 0
    for b in range(mu.shape[0]):
        for k in range(mu.shape[1]):
            if labelled[b, k]:
                gap = prefixes_1[b, k].sum() - prefixes_2[b, k].sum()
                total = total + mu[b, k] * F.softplus(-gap) + (1 - mu[b, k]) * F.softplus(gap)
                count += 1
    return total / count


def fpl_loss__right_2(prefixes_1, prefixes_2, mu, labelled):
    gap = (prefixes_1 - prefixes_2).sum(-1)[labelled]
    return F.binary_cross_entropy_with_logits(gap, mu[labelled].to(gap.dtype))


def fpl_loss__wrong_1(prefixes_1, prefixes_2, mu, labelled):
    """Passes the mask as BCE's weight, so the mean still counts the unlabelled entries."""
    gap = prefixes_1.sum(2) - prefixes_2.sum(2)
    return F.binary_cross_entropy_with_logits(gap, mu.to(gap.dtype), weight=labelled.to(gap.dtype))


def fpl_loss__wrong_2(prefixes_1, prefixes_2, mu, labelled):
    """Averages within each axis first, so rarely labelled axes count for too much."""
    losses = []
    for k in range(mu.shape[1]):
        rows = labelled[:, k]
        if rows.any():
            d, m = (prefixes_1[rows, k] - prefixes_2[rows, k]).sum(1), mu[rows, k]
            losses.append(-(m * F.logsigmoid(d) + (1 - m) * F.logsigmoid(-d)).mean())
    return sum(losses) / len(losses)


def fpl_loss__wrong_3(prefixes_1, prefixes_2, mu, labelled):
    """Scores a trajectory by its last prefix alone."""
    d = prefixes_1[..., -1] - prefixes_2[..., -1]
    loss = -mu * F.logsigmoid(d) - (1 - mu) * F.logsigmoid(-d)
    return (loss * labelled).sum() / labelled.sum()


def standardise_scores__right_1(scores, dataset):
    result = np.zeros(scores.shape)
    for k in range(dataset.shape[1]):
        column = [float(row[k]) for row in dataset]
        mean, std = statistics.mean(column), statistics.pstdev(column)
        if std == 0:
            std = 1
        for i in range(len(scores)):
            result[i][k] = (scores[i][k] - mean) / std
    return result


def standardise_scores__right_2(scores, dataset):
    std = dataset.std(axis=0)
    return (scores - dataset.mean(axis=0)) / (std + (std == 0))


def standardise_scores__wrong_1(scores, dataset):
    """Returns 0 on a constant axis, as chapter 9 does, instead of dividing by 1."""
    mean, std = dataset.mean(0), dataset.std(0)
    return np.divide(scores - mean, std, out=np.zeros(scores.shape), where=std > 0)


def standardise_scores__wrong_2(scores, dataset):
    """Treats any standard deviation below 1e-8 as 0."""
    std = np.std(dataset, axis=0)
    std[std < 1e-8] = 1.0
    return (scores - np.mean(dataset, axis=0)) / std


def standardise_scores__wrong_3(scores, dataset):
    """Uses the sample standard deviation, which divides by N - 1."""
    columns = []
    for asked, known in zip(scores.T, dataset.T):
        columns.append((asked - known.mean()) / (known.std(ddof=1) or 1))
    return np.array(columns).T


def conditioned_policy__right_1(inputs, actions, queries):
    A = np.array([list(row) + [1.0] for row in inputs])
    theta = np.linalg.solve(A.T @ A, A.T @ actions)
    return np.array([np.dot(list(q) + [1.0], theta) for q in queries])


def conditioned_policy__right_2(inputs, actions, queries):
    x_mean, y_mean = inputs.mean(0), actions.mean(0)
    return (queries - x_mean) @ np.linalg.pinv(inputs - x_mean) @ (actions - y_mean) + y_mean


def conditioned_policy__wrong_1(inputs, actions, queries):
    """Takes the mean action as the intercept, which assumes that the inputs have mean 0."""
    b = actions.mean(axis=0)
    W = np.linalg.lstsq(inputs, actions - b, rcond=None)[0]
    return queries @ W + b


def conditioned_policy__wrong_2(inputs, actions, queries):
    """Adds a ridge penalty of 1e-3 to keep the inverse safe."""
    X = np.c_[inputs, np.ones(len(inputs))]
    W = np.linalg.inv(X.T @ X + 1e-3 * np.eye(X.shape[1])) @ X.T @ actions
    return np.c_[queries, np.ones(len(queries))] @ W


def conditioned_policy__wrong_3(inputs, actions, queries):
    """Fits each input's slope on its own, which is wrong when the inputs are correlated."""
    out = np.tile(actions.mean(axis=0), (len(queries), 1))
    for c in range(inputs.shape[1]):
        slope = np.polyfit(inputs[:, c], actions, 1)[0]
        out = out + np.outer(queries[:, c] - inputs[:, c].mean(), slope)
    return out
