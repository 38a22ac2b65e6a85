# ruff: noqa
import math

import numpy as np
import torch
from scipy.special import rel_entr, softmax
from torch.nn import functional as F


def kl_objective__right_1(policy, ref, rewards, beta):
    value = 0.0
    for p, q, r in zip(policy, ref, rewards):
        if p > 0:
            value += p * (r - beta * (math.log(p) - math.log(q)))
    return value


def kl_objective__right_2(policy, ref, rewards, beta):
    return np.dot(policy, rewards) - beta * rel_entr(policy, ref).sum()


def kl_objective__wrong_1(policy, ref, rewards, beta):
    """Masks on ref > 0 rather than policy > 0, so an unused option gives NaN."""
    m = ref > 0
    return float(policy @ rewards - beta * np.sum(policy[m] * np.log(policy[m] / ref[m])))


def kl_objective__wrong_2(policy, ref, rewards, beta):
    """Adds 1e-8 inside the logs, which understates the KL where ref is tiny."""
    kl = np.sum(policy * (np.log(policy + 1e-8) - np.log(ref + 1e-8)))
    return float(np.sum(policy * rewards) - beta * kl)


def kl_objective__wrong_3(policy, ref, rewards, beta):
    """Avoids log(0) by overwriting the zeros of the caller's policy with 1."""
    expected = policy @ rewards
    p, used = policy, policy > 0
    p[~used] = 1
    return float(expected - beta * np.sum((p * np.log(p / np.where(used, ref, 1)))[used]))


def optimal_policy__right_1(ref, rewards, beta):
    best = max(rewards)
    weights = [p * math.exp((r - best) / beta) for p, r in zip(ref, rewards)]
    return np.array(weights) / math.fsum(weights)


def optimal_policy__right_2(ref, rewards, beta):
    logits = np.log(ref) + rewards / beta
    return np.exp(logits - np.logaddexp.reduce(logits))


def optimal_policy__wrong_1(ref, rewards, beta):
    """Centres on the mean instead of the maximum, so widely spread rewards overflow."""
    w = ref * np.exp((rewards - rewards.mean()) / beta)
    return w / w.sum()


def optimal_policy__wrong_2(ref, rewards, beta):
    """Divides the log of the reference by beta too."""
    return softmax((np.log(ref) + rewards) / beta)


def optimal_policy__wrong_3(ref, rewards, beta):
    """Starts the running maximum at 0, so very negative rewards all underflow."""
    top = 0
    for r in rewards:
        if r > top:
            top = r
    tilted = ref * np.exp((rewards - top) / beta)
    return tilted / np.sum(tilted)


def implicit_reward__right_1(logp, ref_logp, beta):
    r = beta * (logp - ref_logp)
    return r - r.mean()


def implicit_reward__right_2(logp, ref_logp, beta):
    return np.array([beta * a - beta * b for a, b in zip(logp, ref_logp)])


def implicit_reward__wrong_1(logp, ref_logp, beta):
    """Goes through probabilities, which underflow near -1,000."""
    return beta * np.log(np.exp(logp) / np.exp(ref_logp))


def implicit_reward__wrong_2(logp, ref_logp, beta):
    """Missing brackets: only logp is scaled by beta."""
    return beta * logp - ref_logp


def implicit_reward__wrong_3(logp, ref_logp, beta):
    """Takes the ratio of the logs, not the log of the ratio."""
    return beta * logp / ref_logp


def sequence_log_prob__right_1(logits, tokens, mask):
    nll = F.cross_entropy(logits.transpose(1, 2), tokens.masked_fill(~mask, -100), reduction="none")
    return -nll.sum(1)


def sequence_log_prob__right_2(logits, tokens, mask):
    each = torch.distributions.Categorical(logits=logits).log_prob(tokens)
    return torch.stack([row[keep].sum() for row, keep in zip(each, mask)])


def sequence_log_prob__wrong_1(logits, tokens, mask):
    """Takes log(softmax), which is -inf or NaN for large logits."""
    p = logits.softmax(-1).gather(-1, tokens.unsqueeze(-1)).squeeze(-1)
    return (p.log() * mask).sum(-1)


def sequence_log_prob__wrong_2(logits, tokens, mask):
    """A bare squeeze() drops a length of 1, so T = 1 broadcasts across the batch."""
    picked = torch.gather(F.log_softmax(logits, dim=2), 2, tokens[:, :, None]).squeeze()
    return (picked * mask).sum(dim=1)


def sequence_log_prob__wrong_3(logits, tokens, mask):
    """Marks masked places with token 0 and ignores it, dropping real zeros as well."""
    flat = F.cross_entropy(
        logits.flatten(0, 1), (tokens * mask).flatten(), ignore_index=0, reduction="none"
    )
    return -flat.view(tokens.shape).sum(1)


def dpo_loss__right_1(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    z = beta * ((logp_chosen - logp_rejected) - (ref_logp_chosen - ref_logp_rejected))
    return F.binary_cross_entropy_with_logits(z, torch.ones_like(z))


def dpo_loss__right_2(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    win = beta * (logp_chosen - ref_logp_chosen)
    lose = beta * (logp_rejected - ref_logp_rejected)
    return torch.logaddexp(torch.zeros_like(win), lose - win).sum() / len(win)


def dpo_loss__wrong_1(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Picks a stable branch with torch.where, whose unused branch makes NaN gradients."""
    z = beta * (logp_chosen - ref_logp_chosen - logp_rejected + ref_logp_rejected)
    return torch.where(z > 0, torch.log1p(torch.exp(-z)), torch.log1p(torch.exp(z)) - z).mean()


def dpo_loss__wrong_2(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """Passes beta to softplus, which also divides the loss by beta."""
    margin = (logp_chosen - ref_logp_chosen) - (logp_rejected - ref_logp_rejected)
    return F.softplus(-margin, beta=beta).mean()


def dpo_loss__wrong_3(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):
    """The relu and abs form has a zero gradient when the implicit rewards are equal."""
    h = beta * (logp_chosen - ref_logp_chosen) - beta * (logp_rejected - ref_logp_rejected)
    return torch.mean(F.relu(-h) + torch.log(1 + torch.exp(-torch.abs(h))))


def fpl_loss__right_1(prefixes_1, prefixes_2, mu, labelled):
    gap = (prefixes_1 - prefixes_2).sum(-1)
    total = F.binary_cross_entropy_with_logits(
        gap, mu.to(gap), weight=labelled.to(gap), reduction="sum"
    )
    return total / labelled.sum()


def fpl_loss__right_2(prefixes_1, prefixes_2, mu, labelled):
    terms = []
    for b in range(mu.shape[0]):
        for k in range(mu.shape[1]):
            if labelled[b, k]:
                d = prefixes_1[b, k].sum() - prefixes_2[b, k].sum()
                terms.append(-mu[b, k] * F.logsigmoid(d) - (1 - mu[b, k]) * F.logsigmoid(-d))
    return sum(terms) / len(terms)


def fpl_loss__wrong_1(prefixes_1, prefixes_2, mu, labelled):
    """Weights by the mask but divides by all B * K entries."""
    gap = prefixes_1.sum(2) - prefixes_2.sum(2)
    return F.binary_cross_entropy_with_logits(gap, mu.to(gap), weight=labelled.to(gap))


def fpl_loss__wrong_2(prefixes_1, prefixes_2, mu, labelled):
    """Scores a trajectory by its last prefix alone."""
    d, y = (prefixes_1 - prefixes_2)[..., -1][labelled], mu[labelled]
    return (y * F.softplus(-d) + (1 - y) * F.softplus(d)).mean()


def fpl_loss__wrong_3(prefixes_1, prefixes_2, mu, labelled):
    """Averages each axis first, so rarely labelled axes weigh too much."""
    gap = prefixes_1.sum(-1) - prefixes_2.sum(-1)
    loss = -(mu * F.logsigmoid(gap) + (1 - mu) * F.logsigmoid(-gap))
    per_axis = [col[m].mean() for col, m in zip(loss.T, labelled.T) if m.any()]
    return torch.stack(per_axis).mean()


def standardise_scores__right_1(scores, dataset):
    out = np.zeros(scores.shape)
    for k in range(dataset.shape[1]):
        column = dataset[:, k]
        out[:, k] = (scores[:, k] - column.mean()) / (column.std() or 1)
    return out


def standardise_scores__right_2(scores, dataset):
    var = dataset.var(0)
    return (scores - dataset.mean(0)) / np.sqrt(var + (var == 0))


def standardise_scores__wrong_1(scores, dataset):
    """Treats any standard deviation under 1e-8 as 0."""
    sd = np.std(dataset, axis=0)
    sd[np.isclose(sd, 0)] = 1
    return (scores - np.mean(dataset, axis=0)) / sd


def standardise_scores__wrong_2(scores, dataset):
    """Returns 0 on a constant axis, as in chapter 9, instead of dividing by 1."""
    sd = dataset.std(0)
    return np.divide(scores - dataset.mean(0), sd, out=np.zeros(scores.shape), where=sd != 0)


def standardise_scores__wrong_3(scores, dataset):
    """Goes through torch.std, which divides by N - 1."""
    data = torch.tensor(dataset, dtype=torch.float64)
    sd = data.std(dim=0).numpy()
    return (scores - data.mean(dim=0).numpy()) / np.where(sd == 0, 1, sd)


def conditioned_policy__right_1(inputs, actions, queries):
    x0, y0 = inputs.mean(0), actions.mean(0)
    return y0 + (queries - x0) @ np.linalg.pinv(inputs - x0) @ (actions - y0)


def conditioned_policy__right_2(inputs, actions, queries):
    X = np.array([[1.0, *row] for row in inputs])
    theta = np.linalg.solve(X.T @ X, X.T @ actions)
    return queries @ theta[1:] + theta[0]


def conditioned_policy__wrong_1(inputs, actions, queries):
    """Takes the bias as the mean action, assuming that the inputs have mean 0."""
    b = actions.mean(axis=0)
    return queries @ np.linalg.lstsq(inputs, actions - b, rcond=None)[0] + b


def conditioned_policy__wrong_2(inputs, actions, queries):
    """Adds a ridge of 1e-6 for safety, which shrinks the fit for small or collinear inputs."""
    X = np.c_[inputs, np.ones(len(inputs))]
    W = np.linalg.inv(X.T @ X + 1e-6 * np.eye(X.shape[1])) @ X.T @ actions
    return np.c_[queries, np.ones(len(queries))] @ W


def conditioned_policy__wrong_3(inputs, actions, queries):
    """Fits each input's slope on its own, which is right only for uncorrelated inputs."""
    x, y = inputs - inputs.mean(0), actions - actions.mean(0)
    W = x.T @ y / (x**2).sum(0)[:, None]
    return (queries - inputs.mean(0)) @ W + actions.mean(0)
