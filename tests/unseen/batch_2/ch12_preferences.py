# ruff: noqa
import itertools
import math

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch.nn import functional as F


def path_features__right_1(path, vase, dt):
    n = len(path)
    length = turns = 0.0
    for i in range(n - 1):
        length += math.dist(path[i], path[i + 1])
    for i in range(1, n - 1):
        a, b = path[i] - path[i - 1], path[i + 1] - path[i]
        turns += math.atan2(abs(a[0] * b[1] - a[1] * b[0]), a[0] * b[0] + a[1] * b[1])
    return np.array([length / (dt * (n - 1)), -turns, min(math.dist(p, vase) for p in path)])


def path_features__right_2(path, vase, dt):
    dx, dy = np.diff(path, axis=0).T
    turns = np.abs(np.diff(np.unwrap(np.arctan2(dy, dx))))
    return np.array([np.hypot(dx, dy).mean() / dt, -turns.sum(), np.hypot(*(path - vase).T).min()])


def path_features__wrong_1(path, vase, dt):
    """Does not clip the cosine, so rounding on a straight stretch makes arccos NaN."""
    d = path[1:] - path[:-1]
    L = np.linalg.norm(d, axis=1)
    turns = np.arccos(np.sum(d[1:] * d[:-1], axis=1) / (L[1:] * L[:-1]))
    return np.array([L.mean() / dt, -turns.sum(), np.linalg.norm(path - vase, axis=1).min()])


def path_features__wrong_2(path, vase, dt):
    """Does not wrap the heading differences, so a turn across due west is nearly 2 pi."""
    v = np.diff(path, axis=0)
    speed = np.sqrt((v**2).sum(1)).sum() / (len(v) * dt)
    smooth = -sum(abs(np.diff(np.arctan2(v[:, 1], v[:, 0]))))
    return np.array([speed, smooth, np.sqrt(((path - vase) ** 2).sum(1).min())])


def path_features__wrong_3(path, vase, dt):
    """Takes the time as N * dt instead of (N - 1) * dt."""
    z = path @ np.array([1, 1j])
    s = np.diff(z)
    turns = np.abs(np.angle(s[1:] / s[:-1]))
    return np.array([abs(s).sum() / (len(z) * dt), -turns.sum(), abs(z - complex(*vase)).min()])


def preference_probability__right_1(returns_1, returns_2, noise=0.0):
    return 0.5 + 0.5 * (1 - noise) * np.tanh((returns_1 - returns_2) / 2)


def preference_probability__right_2(returns_1, returns_2, noise=0.0):
    p = []
    for a, b in zip(returns_1, returns_2):
        top = max(a, b)
        ea, eb = math.exp(a - top), math.exp(b - top)
        p.append(noise * 0.5 + (1 - noise) * ea / (ea + eb))
    return np.array(p)


def preference_probability__wrong_1(returns_1, returns_2, noise=0.0):
    """Treats noise as the chance of flipping the answer, not of tossing a coin."""
    p = expit(returns_1 - returns_2)
    return (1 - noise) * p + noise * (1 - p)


def preference_probability__wrong_2(returns_1, returns_2, noise=0.0):
    """Clips each return instead of their gap, so two large returns look equal."""
    e1, e2 = np.exp(np.clip(returns_1, -500, 500)), np.exp(np.clip(returns_2, -500, 500))
    return e1 / (e1 + e2) * (1 - noise) + noise / 2


def preference_probability__wrong_3(returns_1, returns_2, noise=0.0):
    """Writes the sigmoid as e^d / (1 + e^d), which is NaN for a large positive gap."""
    e = np.exp(returns_1 - returns_2)
    return (1 - noise) * (e / (1 + e)) + 0.5 * noise


def bradley_terry_loss__right_1(rewards_1, rewards_2, mu):
    logp = torch.stack([rewards_1.sum(1), rewards_2.sum(1)], dim=1).log_softmax(1)
    return -(mu * logp[:, 0] + (1 - mu) * logp[:, 1]).mean()


def bradley_terry_loss__right_2(rewards_1, rewards_2, mu):
    gap = (rewards_1 - rewards_2).sum(dim=-1)
    return torch.nn.BCEWithLogitsLoss()(gap, mu.to(gap.dtype))


def bradley_terry_loss__wrong_1(rewards_1, rewards_2, mu):
    """Applies sigmoid and then binary_cross_entropy, which caps the loss at 100."""
    p = torch.sigmoid(rewards_1.sum(1) - rewards_2.sum(1))
    return F.binary_cross_entropy(p, mu.type_as(p))


def bradley_terry_loss__wrong_2(rewards_1, rewards_2, mu):
    """Uses the clamp-and-abs stable form, whose gradient is wrong at a gap of exactly 0."""
    z = rewards_1.sum(-1) - rewards_2.sum(-1)
    return (z.clamp(min=0) - z * mu + torch.log1p(torch.exp(-z.abs()))).mean()


def bradley_terry_loss__wrong_3(rewards_1, rewards_2, mu):
    """Turns the label into a sign, so a tie costs ln 2 whatever the gap."""
    delta = torch.sum(rewards_1, 1) - torch.sum(rewards_2, 1)
    return -F.logsigmoid((2 * mu - 1) * delta).mean()


def ranking_pairs__right_1(ranks):
    first, second = np.array(list(itertools.combinations(range(len(ranks)), 2))).T
    a, b = ranks[first], ranks[second]
    return first, second, (a < b) + 0.5 * (a == b)


def ranking_pairs__right_2(ranks):
    K = len(ranks)
    n = K * (K - 1) // 2
    first, second, mu = np.zeros(n, np.int32), np.zeros(n, np.int32), np.full(n, 0.5)
    c = 0
    for i in range(K - 1):
        for j in range(i + 1, K):
            first[c], second[c] = i, j
            if ranks[i] != ranks[j]:
                mu[c] = 1 if ranks[i] < ranks[j] else 0
            c += 1
    return first, second, mu


def ranking_pairs__wrong_1(ranks):
    """Swaps tril_indices, which gives the order (0, 1), (0, 2), (1, 2), (0, 3) from K = 4."""
    j, i = np.tril_indices(len(ranks), -1)
    return i, j, (1 + np.sign(ranks[j] - ranks[i])) / 2


def ranking_pairs__wrong_2(ranks):
    """Writes 0.5 into an integer array, so ties become 0."""
    i, j = np.triu_indices(len(ranks), k=1)
    mu = np.where(ranks[i] < ranks[j], 1, 0)
    mu[ranks[i] == ranks[j]] = 0.5
    return i, j, mu


def ranking_pairs__wrong_3(ranks):
    """Unpacks one float table, so the item numbers are floats."""
    rows = []
    for i, a in enumerate(ranks):
        for j in range(i + 1, len(ranks)):
            rows.append([i, j, 1.0 if a < ranks[j] else 0.0 if a > ranks[j] else 0.5])
    table = np.array(rows)
    return table[:, 0], table[:, 1], table[:, 2]


def fit_reward_model__right_1(features_1, features_2, mu, l2):
    X = features_1 - features_2

    def loss(w):
        z = X @ w
        return np.mean(np.logaddexp(0, z) - mu * z) + l2 * w @ w

    return minimize(loss, np.zeros(X.shape[1]), method="BFGS").x


def fit_reward_model__right_2(features_1, features_2, mu, l2):
    X = np.asarray(features_1, float) - features_2
    B, D = X.shape
    step = 1 / (1 + np.trace(X.T @ X) / B / 4)
    w = np.zeros(D)
    while True:
        g = (preference_probability(X @ w, np.zeros(B)) - mu) @ X / B + 2 * l2 * w
        if math.sqrt(g @ g) < 1e-6:
            return w
        w -= step * g


def fit_reward_model__wrong_1(features_1, features_2, mu, l2):
    """The penalty's gradient lacks its factor of 2."""
    d = features_1 - features_2
    lr = 1 / (1 + (d**2).sum(1).mean() / 4)
    w = np.zeros(d.shape[1])
    for _ in range(200000):
        grad = d.T @ (expit(d @ w) - mu) / len(d) + l2 * w
        if np.linalg.norm(grad) < 1e-6:
            break
        w = w - lr * grad
    return w


def fit_reward_model__wrong_2(features_1, features_2, mu, l2):
    """Gives up after 1,000 steps, which is too few for large or badly scaled features."""
    phi = features_1 - features_2
    eta = 1 / (1 + np.mean(np.linalg.norm(phi, axis=1) ** 2) / 4)
    w = np.zeros(phi.shape[1])
    for it in range(1000):
        g = np.mean((expit(phi @ w) - mu)[:, None] * phi, axis=0) + 2 * l2 * w
        w -= eta * g
        if np.linalg.norm(g) < 1e-6:
            break
    return w


def fit_reward_model__wrong_3(features_1, features_2, mu, l2):
    """Drops the tied pairs before fitting."""
    keep = mu != 0.5
    X = ((features_1 - features_2) * (2 * mu - 1)[:, None])[keep]
    result = minimize(
        lambda w: np.logaddexp(0, -X @ w).mean() + l2 * np.sum(w**2), np.zeros(X.shape[1])
    )
    return result.x


def kl_penalised_reward__right_1(scores, log_probs, ref_log_probs, beta):
    B, T = log_probs.shape
    r = np.zeros((B, T))
    for b in range(B):
        for t in range(T):
            r[b, t] = beta * (ref_log_probs[b, t] - log_probs[b, t])
        r[b, T - 1] += scores[b]
    return r


def kl_penalised_reward__right_2(scores, log_probs, ref_log_probs, beta):
    last = np.eye(log_probs.shape[1])[-1]
    return np.outer(scores, last) - beta * (log_probs - ref_log_probs)


def kl_penalised_reward__wrong_1(scores, log_probs, ref_log_probs, beta):
    """The score replaces the last step's charge instead of being added to it."""
    r = -beta * (log_probs - ref_log_probs)
    r[:, -1] = scores
    return r


def kl_penalised_reward__wrong_2(scores, log_probs, ref_log_probs, beta):
    """Takes the ratio of the log-probabilities, and the log of that."""
    r = -beta * np.log(log_probs / ref_log_probs)
    r[:, -1] += scores
    return r


def kl_penalised_reward__wrong_3(scores, log_probs, ref_log_probs, beta):
    """Clamps each step's log ratio at 0, in the belief that a KL is never negative."""
    rewards = -beta * np.maximum(log_probs - ref_log_probs, 0.0)
    rewards[..., -1] = rewards[..., -1] + scores
    return rewards
