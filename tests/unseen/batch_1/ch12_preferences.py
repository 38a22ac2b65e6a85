# ruff: noqa
import itertools
import math

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch.nn import functional as F


def path_features__right_1(path, vase, dt):
    length = sum(math.dist(a, b) for a, b in zip(path, path[1:]))
    turns = 0.0
    for a, b, c in zip(path, path[1:], path[2:]):
        u, v = b - a, c - b
        turns += abs(math.atan2(u[0] * v[1] - u[1] * v[0], u[0] * v[0] + u[1] * v[1]))
    clearance = min(math.dist(p, vase) for p in path)
    return np.array([length / (dt * (len(path) - 1)), -turns, clearance])


def path_features__right_2(path, vase, dt):
    steps = np.diff(path, axis=0)
    sizes = np.linalg.norm(steps, axis=1)
    unit = steps / sizes[:, None]
    turns = np.arccos(np.clip((unit[1:] * unit[:-1]).sum(1), -1, 1))
    return np.array([sizes.mean() / dt, -turns.sum(), np.linalg.norm(path - vase, axis=1).min()])


def path_features__wrong_1(path, vase, dt):
    """Does not wrap heading differences, so a turn across due west is too large."""
    dx, dy = np.diff(path, axis=0).T
    turns = np.abs(np.diff(np.arctan2(dy, dx)))
    return np.array([np.hypot(dx, dy).mean() / dt, -turns.sum(), np.hypot(*(path - vase).T).min()])


def path_features__wrong_2(path, vase, dt):
    """Does not clip the cosine, so rounding gives NaN on some straight stretches."""
    steps = path[1:] - path[:-1]
    sizes = np.linalg.norm(steps, axis=1)
    cosines = np.sum(steps[1:] * steps[:-1], axis=1) / (sizes[1:] * sizes[:-1])
    clearance = np.min(np.linalg.norm(path - vase, axis=1))
    return np.array([sizes.sum() / (len(steps) * dt), -np.arccos(cosines).sum(), clearance])


def path_features__wrong_3(path, vase, dt):
    """The duration is N * dt instead of (N - 1) * dt."""
    z = path[:, 0] + 1j * path[:, 1]
    steps = np.diff(z)
    speed = abs(steps).sum() / (len(path) * dt)
    turns = abs(np.angle(steps[1:] / steps[:-1])).sum()
    return np.array([speed, -turns, abs(z - complex(*vase)).min()])


def preference_probability__right_1(returns_1, returns_2, noise=0.0):
    return 0.5 + 0.5 * (1 - noise) * np.tanh((returns_1 - returns_2) / 2)


def preference_probability__right_2(returns_1, returns_2, noise=0.0):
    out = []
    for a, b in zip(returns_1, returns_2):
        top = max(a, b)
        first, second = math.exp(a - top), math.exp(b - top)
        out.append(noise / 2 + (1 - noise) * first / (first + second))
    return np.array(out)


def preference_probability__wrong_1(returns_1, returns_2, noise=0.0):
    """Treats noise as the chance of flipping the answer, not of a coin toss."""
    p = expit(returns_1 - returns_2)
    return (1 - noise) * p + noise * (1 - p)


def preference_probability__wrong_2(returns_1, returns_2, noise=0.0):
    """exp(gap) / (1 + exp(gap)) is NaN for a large positive gap."""
    odds = np.exp(returns_1 - returns_2)
    return (1 - noise) * odds / (1 + odds) + 0.5 * noise


def preference_probability__wrong_3(returns_1, returns_2, noise=0.0):
    """Clips each return to +-500 against overflow, which erases the gap between large ones."""
    a, b = np.exp(np.clip(returns_1, -500, 500)), np.exp(np.clip(returns_2, -500, 500))
    return a / (a + b) * (1 - noise) + noise / 2


def bradley_terry_loss__right_1(rewards_1, rewards_2, mu):
    gap = (rewards_1 - rewards_2).sum(dim=1)
    return F.binary_cross_entropy_with_logits(gap, mu.to(gap.dtype))


def bradley_terry_loss__right_2(rewards_1, rewards_2, mu):
    logs = torch.stack([rewards_1.sum(-1), rewards_2.sum(-1)]).log_softmax(0)
    return -(mu * logs[0] + (1 - mu) * logs[1]).sum() / len(mu)


def bradley_terry_loss__wrong_1(rewards_1, rewards_2, mu):
    """Uses sigmoid then binary_cross_entropy, which saturates at large gaps."""
    p = torch.sigmoid(rewards_1.sum(1) - rewards_2.sum(1))
    return F.binary_cross_entropy(p, mu.to(p.dtype))


def bradley_terry_loss__wrong_2(rewards_1, rewards_2, mu):
    """Uses the sign 2 mu - 1, so a tie always costs ln 2 and teaches nothing."""
    gap = rewards_1.sum(1) - rewards_2.sum(1)
    return -F.logsigmoid((2 * mu - 1) * gap).mean()


def bradley_terry_loss__wrong_3(rewards_1, rewards_2, mu):
    """The hand-written relu and abs form has the wrong gradient at a gap of exactly 0."""
    gap = torch.sum(rewards_1 - rewards_2, dim=-1)
    return (torch.relu(gap) - gap * mu + torch.log1p(torch.exp(-gap.abs()))).mean()


def ranking_pairs__right_1(ranks):
    pairs = list(itertools.combinations(range(len(ranks)), 2))
    mu = [0.5 if ranks[i] == ranks[j] else float(ranks[i] < ranks[j]) for i, j in pairs]
    return np.array([i for i, _ in pairs]), np.array([j for _, j in pairs]), np.array(mu)


def ranking_pairs__right_2(ranks):
    items = np.arange(len(ranks))
    first, second = np.nonzero(items[:, None] < items)
    table = (ranks[:, None] < ranks) + 0.5 * (ranks[:, None] == ranks)
    return first, second, table[first, second]


def ranking_pairs__wrong_1(ranks):
    """Prefers the higher place."""
    i, j = np.triu_indices(len(ranks), 1)
    return i, j, (np.sign(ranks[i] - ranks[j]) + 1) / 2


def ranking_pairs__wrong_2(ranks):
    """Orders the pairs by second item: (0, 1), (0, 2), (1, 2), (0, 3)."""
    j, i = np.tril_indices(len(ranks), -1)
    return i, j, np.where(ranks[i] == ranks[j], 0.5, ranks[i] < ranks[j])


def ranking_pairs__wrong_3(ranks):
    """Stores the labels in an integer array, so a tie becomes 0."""
    first, second = np.triu_indices(len(ranks), k=1)
    mu = np.zeros_like(first)
    mu[ranks[first] < ranks[second]] = 1
    mu[ranks[first] == ranks[second]] = 0.5
    return first, second, mu


def fit_reward_model__right_1(features_1, features_2, mu, l2):
    x = features_1 - features_2

    def objective(w):
        gap = x @ w
        loss = np.mean(np.logaddexp(0, gap) - mu * gap) + l2 * w @ w
        return loss, x.T @ (expit(gap) - mu) / len(x) + 2 * l2 * w

    return minimize(objective, np.zeros(x.shape[1]), jac=True, method="BFGS", tol=1e-8).x


def fit_reward_model__right_2(features_1, features_2, mu, l2):
    x = features_1 - features_2
    rate = 1 / (1 + np.mean([row @ row for row in x]) / 4)
    w = np.zeros(x.shape[1])
    while True:
        p = preference_probability(features_1 @ w, features_2 @ w)
        gradient = np.mean((p - mu)[:, None] * x, axis=0) + 2 * l2 * w
        if np.linalg.norm(gradient) < 1e-6:
            return w
        w -= rate * gradient


def fit_reward_model__wrong_1(features_1, features_2, mu, l2):
    """The penalty's gradient is l2 * w, without the factor 2."""
    x = features_1 - features_2
    step = 1 / (1 + (x**2).sum(1).mean() / 4)
    w = np.zeros(x.shape[1])
    for _ in range(200000):
        g = (expit(x @ w) - mu) @ x / len(x) + l2 * w
        if np.linalg.norm(g) < 1e-6:
            break
        w = w - step * g
    return w


def fit_reward_model__wrong_2(features_1, features_2, mu, l2):
    """Stops after 1,000 steps, which is too few when features differ widely in scale."""
    diff = features_1 - features_2
    lr = 1 / (1 + np.sum(diff * diff) / len(diff) / 4)
    w = np.zeros(diff.shape[1])
    for _ in range(1000):
        w -= lr * (diff.T @ (expit(diff @ w) - mu) / len(mu) + 2 * l2 * w)
    return w


def fit_reward_model__wrong_3(features_1, features_2, mu, l2):
    """Sums the loss over pairs instead of averaging, so the penalty is too weak."""
    x = features_1 - features_2

    def loss(w):
        each = mu * np.logaddexp(0, -x @ w) + (1 - mu) * np.logaddexp(0, x @ w)
        return each.sum() + l2 * np.sum(w**2)

    return minimize(loss, np.zeros(x.shape[1])).x


def kl_penalised_reward__right_1(scores, log_probs, ref_log_probs, beta):
    rows = []
    for score, own, ref in zip(scores, log_probs, ref_log_probs):
        rows.append([beta * (r - p) for p, r in zip(own, ref)])
        rows[-1][-1] += score
    return np.array(rows)


def kl_penalised_reward__right_2(scores, log_probs, ref_log_probs, beta):
    last = np.eye(log_probs.shape[1])[-1]
    return np.outer(scores, last) - beta * (log_probs - ref_log_probs)


def kl_penalised_reward__wrong_1(scores, log_probs, ref_log_probs, beta):
    """The score replaces the last step's charge instead of adding to it."""
    rewards = -beta * (log_probs - ref_log_probs)
    rewards[:, -1] = scores
    return rewards


def kl_penalised_reward__wrong_2(scores, log_probs, ref_log_probs, beta):
    """Pays the score at every step."""
    return scores[:, None] + beta * (ref_log_probs - log_probs)


def kl_penalised_reward__wrong_3(scores, log_probs, ref_log_probs, beta):
    """Clips the log-ratio at 0, believing that the charge is never negative."""
    out = -beta * np.maximum(log_probs - ref_log_probs, 0.0)
    out[:, -1] += scores
    return out
