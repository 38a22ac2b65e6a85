# ruff: noqa
import itertools
import math
import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch.nn import functional as F


def path_features__right_1(path, vase, dt):
    length, turning, headings = 0.0, 0.0, []
    for i in range(len(path) - 1):
        dx, dy = path[i + 1][0] - path[i][0], path[i + 1][1] - path[i][1]
        length += math.hypot(dx, dy)
        headings.append(math.atan2(dy, dx))
    for i in range(len(headings) - 1):
        turn = abs(headings[i + 1] - headings[i])
        turning += min(turn, 2 * math.pi - turn)
    nearest = min(math.dist(point, vase) for point in path)
    return np.array([length / ((len(path) - 1) * dt), -turning, nearest])


def path_features__right_2(path, vase, dt):
    d = np.diff(path, axis=0)
    L = np.linalg.norm(d, axis=1)
    u = d / L[:, None]
    turns = np.arccos(np.clip((u[:-1] * u[1:]).sum(1), -1, 1))
    return np.array([L.mean() / dt, -turns.sum(), np.linalg.norm(path - vase, axis=1).min()])


def path_features__wrong_1(path, vase, dt):
    """Does not clip the cosine, so rounding on a straight stretch gives NaN."""
    steps = [path[i + 1] - path[i] for i in range(len(path) - 1)]
    total = 0
    for a, b in zip(steps, steps[1:]):
        total += np.arccos(np.dot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b)))
    speed = sum(np.linalg.norm(s) for s in steps) / (len(steps) * dt)
    return np.array([speed, -total, min(np.linalg.norm(p - vase) for p in path)])


def path_features__wrong_2(path, vase, dt):
    """Does not wrap the change of heading, so a turn across due west is too large."""
    dx, dy = np.diff(path, axis=0).T
    turns = np.abs(np.diff(np.arctan2(dy, dx)))
    return np.array([np.hypot(dx, dy).mean() / dt, -turns.sum(), np.hypot(*(path - vase).T).min()])


def path_features__wrong_3(path, vase, dt):
    """Measures clearance inside the loop over steps, so the last point is left out."""
    length, clearance, angles = 0.0, float("inf"), []
    for i in range(len(path) - 1):
        step = path[i + 1] - path[i]
        length += np.linalg.norm(step)
        angles.append(math.atan2(step[1], step[0]))
        clearance = min(clearance, np.linalg.norm(path[i] - vase))
    smooth = -np.abs(np.diff(np.unwrap(angles))).sum()
    return np.array([length / (dt * (len(path) - 1)), smooth, clearance])


def preference_probability__right_1(returns_1, returns_2, noise=0.0):
    result = []
    for a, b in zip(returns_1, returns_2):
        top = max(a, b)
        p = math.exp(a - top) / (math.exp(a - top) + math.exp(b - top))
        result.append((1 - noise) * p + noise * 0.5)
    return np.array(result)


def preference_probability__right_2(returns_1, returns_2, noise=0.0):
    return 0.5 + 0.5 * (1 - noise) * np.tanh((returns_1 - returns_2) / 2)


def preference_probability__wrong_1(returns_1, returns_2, noise=0.0):
    """Treats noise as the chance of giving the opposite answer."""
    p = expit(returns_1 - returns_2)
    return (1 - noise) * p + noise * (1 - p)


def preference_probability__wrong_2(returns_1, returns_2, noise=0.0):
    """Subtracts the largest return of the whole batch, so low pairs give NaN."""
    top = max(returns_1.max(), returns_2.max())
    e1, e2 = np.exp(returns_1 - top), np.exp(returns_2 - top)
    return (1 - noise) * e1 / (e1 + e2) + noise / 2


def preference_probability__wrong_3(returns_1, returns_2, noise=0.0):
    """Uses math.exp on the raw gap, which overflows when the second leads by more than 709."""
    p = [1 / (1 + math.exp(b - a)) for a, b in zip(returns_1, returns_2)]
    return np.array([(1 - noise) * x + noise / 2 for x in p])


def bradley_terry_loss__right_1(rewards_1, rewards_2, mu):
    total = 0
    for b in range(len(mu)):
        gap = rewards_1[b].sum() - rewards_2[b].sum()
        total = total - mu[b] * F.logsigmoid(gap) - (1 - mu[b]) * F.logsigmoid(-gap)
    return total / len(mu)


def bradley_terry_loss__right_2(rewards_1, rewards_2, mu):
    logits = torch.stack([rewards_1.sum(1), rewards_2.sum(1)], dim=1)
    return F.cross_entropy(logits, torch.stack([mu, 1 - mu], dim=1).to(logits.dtype))


def bradley_terry_loss__wrong_1(rewards_1, rewards_2, mu):
    """Uses binary_cross_entropy on a sigmoid, which saturates at large gaps."""
    p = torch.sigmoid(rewards_1.sum(dim=1) - rewards_2.sum(dim=1))
    return F.binary_cross_entropy(p, mu.to(p.dtype))


def bradley_terry_loss__wrong_2(rewards_1, rewards_2, mu):
    """The hand-written stable form, with clamp and abs, has the wrong gradient at a gap of 0."""
    x = (rewards_1 - rewards_2).sum(-1)
    return (x.clamp(min=0) - x * mu + torch.log1p(torch.exp(-x.abs()))).mean()


def bradley_terry_loss__wrong_3(rewards_1, rewards_2, mu):
    """Turns the label into a sign, so a tie costs ln 2 whatever the gap."""
    sign = 2 * mu - 1
    return -F.logsigmoid(sign * (rewards_1.sum(1) - rewards_2.sum(1))).mean()


def ranking_pairs__right_1(ranks):
    first, second, mu = [], [], []
    for i, j in itertools.combinations(range(len(ranks)), 2):
        first.append(i)
        second.append(j)
        if ranks[i] == ranks[j]:
            mu.append(0.5)
        else:
            mu.append(1 if ranks[i] < ranks[j] else 0)
    return np.array(first), np.array(second), np.array(mu)


def ranking_pairs__right_2(ranks):
    i, j = np.triu_indices(len(ranks), k=1)
    return i, j, np.heaviside(ranks[j].astype(float) - ranks[i], 0.5)


def ranking_pairs__wrong_1(ranks):
    """Packs the triples into one array, so the item numbers become floats."""
    rows = []
    for i in range(len(ranks)):
        for j in range(i + 1, len(ranks)):
            rows.append([i, j, 0.5 if ranks[i] == ranks[j] else float(ranks[i] < ranks[j])])
    table = np.array(rows)
    return table[:, 0], table[:, 1], table[:, 2]


def ranking_pairs__wrong_2(ranks):
    """Writes 0.5 into an integer array, so ties become 0."""
    first, second = np.triu_indices(len(ranks), 1)
    mu = np.where(ranks[first] < ranks[second], 1, 0)
    mu[ranks[first] == ranks[second]] = 0.5
    return first, second, mu


def ranking_pairs__wrong_3(ranks):
    """Orders the pairs by their second item: (0, 1), (0, 2), (1, 2), (0, 3), ..."""
    i, j = np.array([(i, j) for j in range(len(ranks)) for i in range(j)]).T
    return i, j, 1.0 * (ranks[i] < ranks[j]) + 0.5 * (ranks[i] == ranks[j])


def fit_reward_model__right_1(features_1, features_2, mu, l2):
    X = features_1 - features_2
    step = 1 / (1 + np.mean([np.dot(row, row) for row in X]) / 4)
    w = np.zeros(X.shape[1])
    while True:
        p = preference_probability(features_1 @ w, features_2 @ w)
        gradient = 2 * l2 * w
        for d in range(len(w)):
            gradient[d] += np.mean((p - mu) * X[:, d])
        if np.linalg.norm(gradient) < 1e-6:
            return w
        w = w - step * gradient


def fit_reward_model__right_2(features_1, features_2, mu, l2):
    X = features_1 - features_2

    def objective(w):
        z = X @ w
        return np.mean(np.logaddexp(0, z) - mu * z) + l2 * w @ w

    return minimize(objective, np.zeros(X.shape[1]), method="BFGS").x


def fit_reward_model__wrong_1(features_1, features_2, mu, l2):
    """The penalty's gradient lacks its factor of 2."""
    X = features_1 - features_2
    lr = 1 / (1 + (X**2).sum(1).mean() / 4)
    w = np.zeros(X.shape[1])
    for _ in range(100000):
        g = X.T @ (expit(X @ w) - mu) / len(X) + l2 * w
        if np.linalg.norm(g) < 1e-6:
            break
        w -= lr * g
    return w


def fit_reward_model__wrong_2(features_1, features_2, mu, l2):
    """Gives up after 1,000 steps, which is too few when the features' scales differ widely."""
    diff = features_1 - features_2
    rate = 1 / (1 + np.mean(np.sum(diff * diff, axis=1)) / 4)
    w = np.zeros(diff.shape[1])
    for epoch in range(1000):
        grad = np.mean((expit(diff @ w) - mu)[:, None] * diff, axis=0) + 2 * l2 * w
        if np.sqrt(grad @ grad) < 1e-6:
            break
        w = w - rate * grad
    return w


def fit_reward_model__wrong_3(features_1, features_2, mu, l2):
    """Uses the loss for labels of -1 and 1, so ties pull on nothing."""
    X, y = features_1 - features_2, 2 * mu - 1
    return minimize(
        lambda w: np.logaddexp(0, -y * (X @ w)).mean() + l2 * np.sum(w**2), np.zeros(X.shape[1])
    ).x


def kl_penalised_reward__right_1(scores, log_probs, ref_log_probs, beta):
    rewards = []
    for b in range(len(scores)):
        row = [-beta * (p - q) for p, q in zip(log_probs[b], ref_log_probs[b])]
        row[-1] = row[-1] + scores[b]
        rewards.append(row)
    return np.array(rewards)


def kl_penalised_reward__right_2(scores, log_probs, ref_log_probs, beta):
    T = log_probs.shape[1]
    return np.outer(scores, np.arange(T) == T - 1) + beta * (ref_log_probs - log_probs)


def kl_penalised_reward__wrong_1(scores, log_probs, ref_log_probs, beta):
    """The score replaces the last step's charge instead of being added to it."""
    r = -beta * (log_probs - ref_log_probs)
    r[:, -1] = scores
    return r


def kl_penalised_reward__wrong_2(scores, log_probs, ref_log_probs, beta):
    """Charges the absolute log ratio, believing that a KL cannot be negative."""
    rewards = -beta * np.abs(log_probs - ref_log_probs)
    for b, score in enumerate(scores):
        rewards[b][-1] += score
    return rewards


def kl_penalised_reward__wrong_3(scores, log_probs, ref_log_probs, beta):
    """Weights each log ratio by the policy's probability, as in the KL's formula."""
    kl = np.exp(log_probs) * (log_probs - ref_log_probs)
    bonus = np.zeros(kl.shape)
    bonus[:, -1] = scores
    return bonus - beta * kl
