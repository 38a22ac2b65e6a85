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
    turning = 0.0
    for a, b, c in zip(path, path[1:], path[2:]):
        u, v = b - a, c - b
        turning += math.atan2(abs(u[0] * v[1] - u[1] * v[0]), u[0] * v[0] + u[1] * v[1])
    nearest = min(math.dist(p, vase) for p in path)
    return np.array([length / (dt * (len(path) - 1)), -turning, nearest])


def path_features__right_2(path, vase, dt):
    z = path @ [1, 1j]
    dz = np.diff(z)
    turns = np.abs(np.angle(dz[1:] / dz[:-1]))
    return np.r_[np.abs(dz).mean() / dt, -turns.sum(), np.abs(z - complex(*vase)).min()]


def path_features__wrong_1(path, vase, dt):
    """Does not clip the cosine, so rounding on a straight stretch gives NaN."""
    d = np.diff(path, axis=0)
    n = np.linalg.norm(d, axis=1)
    turns = np.arccos((d[1:] * d[:-1]).sum(1) / (n[1:] * n[:-1]))
    return np.array([n.mean() / dt, -turns.sum(), np.linalg.norm(path - vase, axis=1).min()])


def path_features__wrong_2(path, vase, dt):
    """Does not wrap differences of heading, so turns across due west exceed pi."""
    dx, dy = np.diff(path, axis=0).T
    smooth = -np.abs(np.diff(np.arctan2(dy, dx))).sum()
    return np.array([np.hypot(dx, dy).mean() / dt, smooth, np.hypot(*(path - vase).T).min()])


def path_features__wrong_3(path, vase, dt):
    """Measures clearance inside the loop over steps, so the last point is missed."""
    length, clearance, angles = 0.0, float("inf"), []
    for i in range(len(path) - 1):
        step = path[i + 1] - path[i]
        length += np.linalg.norm(step)
        angles.append(math.atan2(step[1], step[0]))
        clearance = min(clearance, np.linalg.norm(path[i] - vase))
    turns = np.abs(np.diff(np.unwrap(angles)))
    return np.array([length / ((len(path) - 1) * dt), -turns.sum(), clearance])


def preference_probability__right_1(returns_1, returns_2, noise=0.0):
    return 0.5 + 0.5 * (1 - noise) * np.tanh((returns_1 - returns_2) / 2)


def preference_probability__right_2(returns_1, returns_2, noise=0.0):
    out = []
    for a, b in zip(returns_1, returns_2):
        top = max(a, b)
        p = math.exp(a - top) / (math.exp(a - top) + math.exp(b - top))
        out.append(p * (1 - noise) + 0.5 * noise)
    return np.array(out)


def preference_probability__wrong_1(returns_1, returns_2, noise=0.0):
    """Treats noise as the chance of flipping the answer, not of tossing a coin."""
    p = expit(returns_1 - returns_2)
    return (1 - noise) * p + noise * (1 - p)


def preference_probability__wrong_2(returns_1, returns_2, noise=0.0):
    """Clips each return to avoid overflow, which loses the gap between two large returns."""
    a, b = np.exp(np.clip(returns_1, -500, 500)), np.exp(np.clip(returns_2, -500, 500))
    return (1 - noise) * a / (a + b) + noise / 2


def preference_probability__wrong_3(returns_1, returns_2, noise=0.0):
    """Uses math.exp, which raises OverflowError when the second is far better."""
    probs = [1 / (1 + math.exp(b - a)) for a, b in zip(returns_1, returns_2)]
    return np.array([(1 - noise) * p + noise / 2 for p in probs])


def bradley_terry_loss__right_1(rewards_1, rewards_2, mu):
    logits = torch.stack([rewards_1.sum(1), rewards_2.sum(1)], dim=1)
    return F.cross_entropy(logits, torch.stack([mu, 1 - mu], dim=1).to(logits.dtype))


def bradley_terry_loss__right_2(rewards_1, rewards_2, mu):
    total = 0
    for first, second, label in zip(rewards_1, rewards_2, mu):
        gap = first.sum() - second.sum()
        total = total + label * F.softplus(-gap) + (1 - label) * F.softplus(gap)
    return total / len(mu)


def bradley_terry_loss__wrong_1(rewards_1, rewards_2, mu):
    """The hand-made clamp and abs form has the wrong gradient at a gap of exactly 0."""
    d = (rewards_1 - rewards_2).sum(-1)
    return (d.clamp(min=0) - d * mu + torch.log1p(torch.exp(-d.abs()))).mean()


def bradley_terry_loss__wrong_2(rewards_1, rewards_2, mu):
    """Applies BCE to the sigmoid, which saturates and caps the loss at 100."""
    p = torch.sigmoid(rewards_1.sum(dim=1) - rewards_2.sum(dim=1))
    return F.binary_cross_entropy(p, mu.to(p.dtype))


def bradley_terry_loss__wrong_3(rewards_1, rewards_2, mu):
    """Folds the label into a sign, so a tie always costs ln 2 and has no gradient."""
    return -F.logsigmoid((2 * mu - 1) * (rewards_1.sum(1) - rewards_2.sum(1))).mean()


def ranking_pairs__right_1(ranks):
    pairs = list(itertools.combinations(range(len(ranks)), 2))
    mu = [0.5 if ranks[i] == ranks[j] else float(ranks[i] < ranks[j]) for i, j in pairs]
    return np.array([i for i, _ in pairs]), np.array([j for _, j in pairs]), np.array(mu)


def ranking_pairs__right_2(ranks):
    i, j = np.nonzero(~np.tri(len(ranks), dtype=bool))
    return i, j, np.heaviside(ranks[j].astype(float) - ranks[i], 0.5)


def ranking_pairs__wrong_1(ranks):
    """Keeps labels in an integer array, so a tie becomes 0."""
    i, j = np.triu_indices(len(ranks), 1)
    mu = np.where(ranks[i] < ranks[j], 1, 0)
    mu[ranks[i] == ranks[j]] = 0.5
    return i, j, mu


def ranking_pairs__wrong_2(ranks):
    """Packs the triples in one array, so the item numbers come back as floats."""
    rows = []
    for i in range(len(ranks)):
        for j in range(i + 1, len(ranks)):
            rows.append([i, j, (1 + np.sign(ranks[j] - ranks[i])) / 2])
    return tuple(np.array(rows).T)


def ranking_pairs__wrong_3(ranks):
    """Swaps tril_indices, which gives the wrong order of pairs for K >= 4."""
    second, first = np.tril_indices(len(ranks), -1)
    return first, second, (ranks[first] < ranks[second]) + 0.5 * (ranks[first] == ranks[second])


def fit_reward_model__right_1(features_1, features_2, mu, l2):
    X = features_1 - features_2

    def objective(w):
        gap = X @ w
        loss = np.mean(np.logaddexp(0, gap) - mu * gap) + l2 * w @ w
        return loss, X.T @ (expit(gap) - mu) / len(X) + 2 * l2 * w

    return minimize(objective, np.zeros(X.shape[1]), jac=True, method="BFGS", tol=1e-8).x


def fit_reward_model__right_2(features_1, features_2, mu, l2):
    diff = features_1 - features_2
    rate = 1 / (1 + np.mean([row @ row for row in diff]) / 4)
    w = np.zeros(diff.shape[1])
    while True:
        surprise = preference_probability(features_1 @ w, features_2 @ w) - mu
        grad = (surprise[:, None] * diff).mean(axis=0) + 2 * l2 * w
        if math.sqrt(sum(grad**2)) < 1e-6:
            return w
        w = w - rate * grad


def fit_reward_model__wrong_1(features_1, features_2, mu, l2):
    """The penalty's gradient lacks its factor of 2."""
    X = features_1 - features_2
    w, step = np.zeros(X.shape[1]), 1 / (1 + (X**2).sum(1).mean() / 4)
    for _ in range(200000):
        g = (expit(X @ w) - mu) @ X / len(X) + l2 * w
        if np.linalg.norm(g) < 1e-6:
            break
        w -= step * g
    return w


def fit_reward_model__wrong_2(features_1, features_2, mu, l2):
    """Gives up after 1,000 steps, which is too few when features differ in scale."""
    d = features_1 - features_2
    lr = 1 / (1 + np.mean(np.sum(d * d, axis=1)) / 4)
    w = np.zeros(d.shape[1])
    for step in range(1000):
        grad = d.T @ (expit(d @ w) - mu) / len(mu) + 2 * l2 * w
        w = w - lr * grad
        if np.linalg.norm(grad) < 1e-6:
            break
    return w


def fit_reward_model__wrong_3(features_1, features_2, mu, l2):
    """Compares the squared length of the gradient with 1e-6, so it stops too early."""
    X = features_1 - features_2
    eta = 4 / (4 + np.einsum("bd,bd", X, X) / len(X))
    w, g = np.zeros(X.shape[1]), np.ones(X.shape[1])
    while g @ g >= 1e-6:
        g = np.einsum("b,bd->d", expit(X @ w) - mu, X) / len(X) + 2 * l2 * w
        w -= eta * g
    return w


def kl_penalised_reward__right_1(scores, log_probs, ref_log_probs, beta):
    rows = []
    for score, ours, theirs in zip(scores, log_probs, ref_log_probs):
        row = [beta * (q - p) for p, q in zip(ours, theirs)]
        row[-1] += score
        rows.append(row)
    return np.array(rows, dtype=float)


def kl_penalised_reward__right_2(scores, log_probs, ref_log_probs, beta):
    return np.outer(scores, np.eye(log_probs.shape[1])[-1]) - beta * (log_probs - ref_log_probs)


def kl_penalised_reward__wrong_1(scores, log_probs, ref_log_probs, beta):
    """The score replaces the last step's charge instead of adding to it."""
    r = -beta * (log_probs - ref_log_probs)
    r[:, -1] = scores
    return r


def kl_penalised_reward__wrong_2(scores, log_probs, ref_log_probs, beta):
    """Clips the charge at 0, believing that a KL term is never negative."""
    r = -beta * np.maximum(log_probs - ref_log_probs, 0.0)
    r[:, -1] += scores
    return r


def kl_penalised_reward__wrong_3(scores, log_probs, ref_log_probs, beta):
    """Pays the score at every step."""
    return scores.reshape(-1, 1) + beta * (ref_log_probs - log_probs)
