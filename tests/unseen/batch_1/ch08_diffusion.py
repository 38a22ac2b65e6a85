# ruff: noqa
import math
from collections import deque

import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import logsumexp, softmax
from scipy.stats import norm


def mse_action__right_1(modes, counts, centre, radius):
    action = np.average(modes, axis=0, weights=counts)
    return action, np.linalg.norm(action - centre) - radius


def mse_action__right_2(modes, counts, centre, radius):
    total = np.zeros(len(centre))
    for mode, count in zip(modes, counts):
        total += count * mode
    action = total / sum(counts)
    return action, math.dist(action, centre) - radius


def mse_action__wrong_1(modes, counts, centre, radius):
    """Ignores the counts."""
    action = modes.mean(axis=0)
    return action, float(np.linalg.norm(action - centre) - radius)


def mse_action__wrong_2(modes, counts, centre, radius):
    """The clearance is never negative, as it takes the absolute value."""
    action = counts @ modes / counts.sum()
    return action, abs(math.dist(action, centre) - radius)


def mse_action__wrong_3(modes, counts, centre, radius):
    """Measures the distance in the first two dimensions only."""
    action = (modes * counts[:, None]).sum(0) / counts.sum()
    return action, math.hypot(action[0] - centre[0], action[1] - centre[1]) - radius


def action_chunks__right_1(actions, episodes, k):
    n = len(actions)
    chunks = np.zeros((n, k, actions.shape[1]))
    valid = np.zeros((n, k), dtype=bool)
    for t in range(n):
        for i in range(k):
            if t + i >= n or episodes[t + i] != episodes[t]:
                break
            chunks[t, i] = actions[t + i]
            valid[t, i] = True
    return chunks, valid


def action_chunks__right_2(actions, episodes, k):
    chunks, valid = [], []
    for part in np.split(actions, np.flatnonzero(episodes[1:] != episodes[:-1]) + 1):
        index = np.add.outer(np.arange(len(part)), np.arange(k))
        chunks.append(np.pad(part, ((0, k), (0, 0)))[index])
        valid.append(index < len(part))
    return np.concatenate(chunks), np.concatenate(valid)


def action_chunks__wrong_1(actions, episodes, k):
    """Pads the episode numbers with 0, so padding is valid if the last episode is number 0."""
    index = np.arange(len(actions))[:, None] + np.arange(k)
    valid = np.pad(episodes, (0, k))[index] == episodes[:, None]
    return np.pad(actions, ((0, k), (0, 0)))[index] * valid[..., None], valid


def action_chunks__wrong_2(actions, episodes, k):
    """Goes through episodes in sorted order, reordering rows if the numbers do not ascend."""
    chunks, valid = [], []
    for e in np.unique(episodes):
        part = actions[episodes == e]
        for t in range(len(part)):
            piece = part[t : t + k]
            chunks.append(np.pad(piece, ((0, k - len(piece)), (0, 0))))
            valid.append(np.arange(k) < len(piece))
    return np.array(chunks), np.array(valid)


def action_chunks__wrong_3(actions, episodes, k):
    """Marks the next episode's actions invalid but leaves them in the chunk."""
    n, d = actions.shape
    chunks, valid = np.zeros((n, k, d)), np.zeros((n, k), bool)
    for t in range(n):
        size = min(k, n - t)
        chunks[t, :size] = actions[t : t + size]
        valid[t, :size] = episodes[t : t + size] == episodes[t]
    return chunks, valid


def temporal_ensemble__right_1(chunks, m):
    n, k, _ = chunks.shape
    guesses = [chunks[s][n - 1 - s] for s in range(n) if n - 1 - s < k]
    weights = [math.exp(-m * i) for i in range(len(guesses))]
    return sum(w * g for w, g in zip(weights, guesses)) / sum(weights)


def temporal_ensemble__right_2(chunks, m):
    newest_first = np.diagonal(chunks[::-1], axis1=0, axis2=1)
    return newest_first[:, ::-1] @ softmax(-m * np.arange(newest_first.shape[1]))


def temporal_ensemble__wrong_1(chunks, m):
    """Gives the newest prediction i = 0."""
    ages = np.arange(min(chunks.shape[:2]))
    return np.average(chunks[-1 - ages, ages], axis=0, weights=np.exp(-m * ages))


def temporal_ensemble__wrong_2(chunks, m):
    """Normalises over k weights even when fewer than k chunks exist."""
    n, k, d = chunks.shape
    w = np.exp(-m * np.arange(k))
    w /= w.sum()
    out = np.zeros(d)
    for i, s in enumerate(range(max(0, n - k), n)):
        out += w[i] * chunks[s, n - 1 - s]
    return out


def temporal_ensemble__wrong_3(chunks, m):
    """Weights by the absolute step s, so every weight underflows in a long episode."""
    n, k, _ = chunks.shape
    s = np.arange(max(0, n - k), n)
    w = np.exp(-m * s)
    return w @ chunks[s, n - 1 - s] / w.sum()


def cvae_loss__right_1(predicted, target, valid, mu, log_var, beta):
    posterior = torch.distributions.Normal(mu, torch.exp(log_var / 2))
    prior = torch.distributions.Normal(torch.zeros_like(mu), torch.ones_like(mu))
    kl = torch.distributions.kl_divergence(posterior, prior).sum(1).mean()
    return F.l1_loss(predicted[valid], target[valid]) + beta * kl


def cvae_loss__right_2(predicted, target, valid, mu, log_var, beta):
    per_step = (predicted - target).abs().mean(dim=2)
    error = (per_step * valid.float()).sum() / valid.sum()
    kl = -0.5 * torch.sum(1 + log_var - mu.pow(2) - log_var.exp()) / len(mu)
    return error + beta * kl


def cvae_loss__wrong_1(predicted, target, valid, mu, log_var, beta):
    """Zeroes the padding but still counts it in the mean."""
    error = ((predicted - target).abs() * valid.unsqueeze(-1)).mean()
    return error + beta * 0.5 * (mu**2 + log_var.exp() - 1 - log_var).sum(-1).mean()


def cvae_loss__wrong_2(predicted, target, valid, mu, log_var, beta):
    """Averages the KL over Z instead of summing."""
    kl = -0.5 * torch.mean(1 + log_var - mu**2 - torch.exp(log_var))
    return torch.abs(predicted - target)[valid].mean() + beta * kl


def cvae_loss__wrong_3(predicted, target, valid, mu, log_var, beta):
    """Averages the error within each chunk first, and then over chunks."""
    errors = [(p[v] - t[v]).abs().mean() for p, t, v in zip(predicted, target, valid) if v.any()]
    kl = (mu.square() + log_var.exp() - 1 - log_var).sum(1).mean() / 2
    return torch.stack(errors).mean() + beta * kl


def noise_prediction_loss__right_1(predictor, clean, noise, levels, alpha_bars):
    a = alpha_bars.gather(0, levels.long()).view(-1, 1, 1)
    return F.mse_loss(predictor(a.sqrt() * clean + (1 - a).sqrt() * noise, levels), noise)


def noise_prediction_loss__right_2(predictor, clean, noise, levels, alpha_bars):
    noisy = []
    for c, n, j in zip(clean, noise, levels):
        a = float(alpha_bars[j])
        noisy.append(math.sqrt(a) * c + math.sqrt(1 - a) * n)
    error = predictor(torch.stack(noisy), levels) - noise
    return (error * error).sum() / error.numel()


def noise_prediction_loss__wrong_1(predictor, clean, noise, levels, alpha_bars):
    """Scales the noise by 1 - sqrt(alpha_bar) instead of sqrt(1 - alpha_bar)."""
    root = alpha_bars[levels].sqrt()[:, None, None]
    return ((predictor(root * clean + (1 - root) * noise, levels) - noise) ** 2).mean()


def noise_prediction_loss__wrong_2(predictor, clean, noise, levels, alpha_bars):
    """Sums over D before averaging."""
    a = alpha_bars[levels].reshape(-1, 1, 1)
    guess = predictor(torch.sqrt(a) * clean + torch.sqrt(1 - a) * noise, levels)
    return (guess - noise).pow(2).sum(-1).mean()


def noise_prediction_loss__wrong_3(predictor, clean, noise, levels, alpha_bars):
    """Mixes the noise into clean in place."""
    a = alpha_bars[levels][:, None, None]
    noisy = clean
    noisy *= a**0.5
    noisy += (1 - a) ** 0.5 * noise
    return F.mse_loss(predictor(noisy, levels), noise)


def mixture_noise__right_1(x, alpha_bar, weights, means, stds):
    logs, guesses = [], []
    for w, mean, std in zip(weights, means, stds):
        v = alpha_bar * std**2 + 1 - alpha_bar
        centre = math.sqrt(alpha_bar) * mean
        logs.append(math.log(w) + norm.logpdf(x, centre, math.sqrt(v)).sum(axis=1))
        guesses.append((x - centre) / v)
    shares = softmax(np.array(logs), axis=0)
    return math.sqrt(1 - alpha_bar) * sum(s[:, None] * g for s, g in zip(shares, guesses))


def mixture_noise__right_2(x, alpha_bar, weights, means, stds):
    v = 1 + alpha_bar * (stds**2 - 1)
    diff = x[:, None] - alpha_bar**0.5 * means
    logs = np.log(weights) - 0.5 * (x.shape[1] * np.log(v) + (diff**2).sum(2) / v)
    shares = np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))
    return (1 - alpha_bar) ** 0.5 * np.einsum("nc,ncd->nd", shares / v, diff)


def mixture_noise__wrong_1(x, alpha_bar, weights, means, stds):
    """Subtracts the maximum over the whole batch, so a far row beside a near one underflows."""
    v = alpha_bar * stds**2 + 1 - alpha_bar
    diff = x[:, None, :] - np.sqrt(alpha_bar) * means[None]
    logs = np.log(weights) - x.shape[1] / 2 * np.log(v) - (diff**2).sum(-1) / (2 * v)
    w = np.exp(logs - logs.max())
    w /= w.sum(1, keepdims=True)
    return np.sqrt(1 - alpha_bar) * ((w / v)[..., None] * diff).sum(1)


def mixture_noise__wrong_2(x, alpha_bar, weights, means, stds):
    """Normalises each density by v ** -0.5 whatever D is."""
    v = alpha_bar * stds**2 + (1 - alpha_bar)
    out = np.zeros(x.shape)
    for n, point in enumerate(x):
        diff = point - np.sqrt(alpha_bar) * means
        logs = np.log(weights) - 0.5 * np.log(v) - 0.5 * np.sum(diff**2, axis=1) / v
        out[n] = np.exp(logs - logsumexp(logs)) / v @ diff
    return np.sqrt(1 - alpha_bar) * out


def mixture_noise__wrong_3(x, alpha_bar, weights, means, stds):
    """Adds the weights themselves to the log-densities, not their logs."""
    v = alpha_bar * np.square(stds) + 1 - alpha_bar
    diff = x[:, None] - np.sqrt(alpha_bar) * means
    w = softmax(weights - x.shape[1] * np.log(v) / 2 - np.square(diff).sum(2) / v / 2, axis=1)
    return np.sqrt(1 - alpha_bar) * np.einsum("nc,ncd,c->nd", w, diff, 1 / v)


def ddpm_step__right_1(x, eps, j, betas, noise):
    before = np.prod(1 - betas[:j])
    now = before * (1 - betas[j])
    clean = (x - np.sqrt(1 - now) * eps) / np.sqrt(now)
    mean = np.sqrt(before) * betas[j] * clean + np.sqrt(1 - betas[j]) * (1 - before) * x
    return mean / (1 - now) + np.sqrt(betas[j] * (1 - before) / (1 - now)) * noise


def ddpm_step__right_2(x, eps, j, betas, noise):
    bar = previous = 1.0
    for i in range(j + 1):
        previous, bar = bar, bar * (1 - betas[i])
    out = (x - betas[j] / math.sqrt(1 - bar) * eps) / math.sqrt(1 - betas[j])
    if j > 0:
        out += math.sqrt(betas[j] * (1 - previous) / (1 - bar)) * noise
    return out


def ddpm_step__wrong_1(x, eps, j, betas, noise):
    """No special case at j = 0, where alpha_bar[-1] wraps round and noise is added."""
    bars = np.cumprod(1 - betas)
    mean = (x - betas[j] * eps / np.sqrt(1 - bars[j])) / np.sqrt(1 - betas[j])
    return mean + np.sqrt(betas[j] * (1 - bars[j - 1]) / (1 - bars[j])) * noise


def ddpm_step__wrong_2(x, eps, j, betas, noise):
    """Adds noise only for j > 1, as in the paper's numbering from 1."""
    alphas = 1 - betas
    bars = alphas.cumprod()
    z = noise if j > 1 else 0
    sigma = (betas[j] * (1 - bars[j - 1]) / (1 - bars[j])) ** 0.5
    return (x - betas[j] / (1 - bars[j]) ** 0.5 * eps) / alphas[j] ** 0.5 + sigma * z


def ddpm_step__wrong_3(x, eps, j, betas, noise):
    """Multiplies the noise by the variance, not its square root."""
    bar = np.prod(1 - betas[: j + 1])
    variance = betas[j] * (1 - np.prod(1 - betas[:j])) / (1 - bar)
    return (x - betas[j] / np.sqrt(1 - bar) * eps) / np.sqrt(1 - betas[j]) + variance * noise


def ddim_step__right_1(x, eps, alpha_bar, alpha_bar_to):
    clean = (x - math.sqrt(1 - alpha_bar) * eps) / math.sqrt(alpha_bar)
    if alpha_bar_to == 1:
        return clean
    return math.sqrt(alpha_bar_to) * clean + math.sqrt(1 - alpha_bar_to) * eps


def ddim_step__right_2(x, eps, alpha_bar, alpha_bar_to):
    gain = np.sqrt(alpha_bar_to / alpha_bar)
    return gain * x + (np.sqrt(1 - alpha_bar_to) - gain * np.sqrt(1 - alpha_bar)) * eps


def ddim_step__wrong_1(x, eps, alpha_bar, alpha_bar_to):
    """Clips the clean estimate to [-1, 1]."""
    clean = np.clip((x - np.sqrt(1 - alpha_bar) * eps) / np.sqrt(alpha_bar), -1, 1)
    return np.sqrt(alpha_bar_to) * clean + np.sqrt(1 - alpha_bar_to) * eps


def ddim_step__wrong_2(x, eps, alpha_bar, alpha_bar_to):
    """Missing brackets: only the noise term is divided by sqrt(alpha_bar)."""
    clean = x - (1 - alpha_bar) ** 0.5 * eps / alpha_bar**0.5
    return alpha_bar_to**0.5 * clean + (1 - alpha_bar_to) ** 0.5 * eps


def ddim_step__wrong_3(x, eps, alpha_bar, alpha_bar_to):
    """Subtracts the noise from x in place."""
    x -= math.sqrt(1 - alpha_bar) * eps
    return math.sqrt(alpha_bar_to / alpha_bar) * x + math.sqrt(1 - alpha_bar_to) * eps


def receding_horizon__right_1(policy, act, first, n_observe, n_execute, steps):
    window, queue, seen = deque([first] * n_observe, maxlen=n_observe), deque(), [first]
    for _ in range(steps):
        if not queue:
            queue.extend(policy(np.array(window))[:n_execute])
        seen.append(np.array(act(queue.popleft())))
        window.append(seen[-1])
    return np.array(seen)


def receding_horizon__right_2(policy, act, first, n_observe, n_execute, steps):
    seen = np.zeros((steps + 1, len(first)))
    seen[0] = first
    for t in range(steps):
        if t % n_execute == 0:
            chunk = policy(seen[np.maximum(np.arange(t - n_observe + 1, t + 1), 0)])
        seen[t + 1] = act(chunk[t % n_execute])
    return seen


def receding_horizon__wrong_1(policy, act, first, n_observe, n_execute, steps):
    """Finishes the last chunk and trims the result, so act is called too often."""
    seen = [first]
    while len(seen) <= steps:
        chunk = policy(np.array(([first] * n_observe + seen)[-n_observe:]))
        seen += [act(a) for a in chunk[:n_execute]]
    return np.array(seen[: steps + 1])


def receding_horizon__wrong_2(policy, act, first, n_observe, n_execute, steps):
    """The window gains only the last observation of each chunk."""
    window, seen = deque([first] * n_observe, maxlen=n_observe), [first]
    for start in range(0, steps, n_execute):
        for action in policy(np.stack(window))[: min(n_execute, steps - start)]:
            seen.append(act(action))
        window.append(seen[-1])
    return np.stack(seen)


def receding_horizon__wrong_3(policy, act, first, n_observe, n_execute, steps):
    """Stores the history in first's dtype, truncating observations when first holds integers."""
    seen = np.tile(first, (steps + n_observe, 1))
    for t in range(steps):
        if t % n_execute == 0:
            chunk = policy(seen[t : t + n_observe].copy())
        seen[t + n_observe] = act(chunk[t % n_execute])
    return seen[n_observe - 1 :]
