# ruff: noqa
import math
from collections import deque

import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import logsumexp, softmax


def mse_action__right_1(modes, counts, centre, radius):
    shown = []
    for mode, count in zip(modes, counts):
        shown += [mode] * int(count)
    action = np.mean(shown, axis=0)
    return action, math.dist(action, centre) - radius


def mse_action__right_2(modes, counts, centre, radius):
    a = np.einsum("c,cd->d", counts / counts.sum(), modes)
    return a, np.sqrt((a - centre) @ (a - centre)) - radius


def mse_action__wrong_1(modes, counts, centre, radius):
    """Measures the clearance in the first two dimensions only."""
    a = np.average(modes, axis=0, weights=counts)
    return a, math.hypot(a[0] - centre[0], a[1] - centre[1]) - radius


def mse_action__wrong_2(modes, counts, centre, radius):
    """Takes the absolute clearance, so it is positive inside the obstacle."""
    a = counts @ modes / np.sum(counts)
    return a, float(abs(np.linalg.norm(a - centre) - radius))


def mse_action__wrong_3(modes, counts, centre, radius):
    """Fills zeros_like(centre), which truncates the mean when centre holds integers."""
    action = np.zeros_like(centre)
    for d in range(len(centre)):
        action[d] = np.sum(modes[:, d] * counts) / np.sum(counts)
    return action, float(np.linalg.norm(action - centre) - radius)


def action_chunks__right_1(actions, episodes, k):
    chunks, valid = [], []
    for t in range(len(actions)):
        rest = actions[t:][episodes[t:] == episodes[t]][:k]
        chunks.append(np.pad(rest, ((0, k - len(rest)), (0, 0))))
        valid.append([True] * len(rest) + [False] * (k - len(rest)))
    return np.array(chunks), np.array(valid)


def action_chunks__right_2(actions, episodes, k):
    n = len(actions)
    idx = np.add.outer(np.arange(n), np.arange(k))
    valid = (idx < n) & (episodes[idx % n] == episodes[:, None])
    return actions[idx % n] * valid[..., None], valid


def action_chunks__wrong_1(actions, episodes, k):
    """Clips the index without masking it, so the last episode is padded with valid repeats."""
    idx = np.minimum(np.arange(len(actions))[:, None] + np.arange(k), len(actions) - 1)
    valid = episodes[idx] == episodes[:, None]
    return np.where(valid[:, :, None], actions[idx], 0.0), valid


def action_chunks__wrong_2(actions, episodes, k):
    """Finds episode ends with searchsorted, which assumes that episode numbers increase."""
    n, d = actions.shape
    ends = np.searchsorted(episodes, episodes, side="right")
    chunks, valid = np.zeros((n, k, d)), np.zeros((n, k), dtype=bool)
    for t in range(n):
        for i in range(min(k, ends[t] - t)):
            chunks[t, i] = actions[t + i]
            valid[t, i] = True
    return chunks, valid


def action_chunks__wrong_3(actions, episodes, k):
    """Pads the episode numbers with 0, so padding is valid if the last episode is number 0."""
    n = len(actions)
    a, e = np.pad(actions, ((0, k), (0, 0))), np.pad(episodes, (0, k))
    valid = np.stack([e[i : i + n] == episodes for i in range(k)], axis=1)
    chunks = np.stack([a[i : i + n] for i in range(k)], axis=1)
    chunks[~valid] = 0
    return chunks, valid


def temporal_ensemble__right_1(chunks, m):
    guesses = []
    for s, chunk in enumerate(chunks):
        age = len(chunks) - 1 - s
        if age < len(chunk):
            guesses.append(chunk[age])
    weights = [math.exp(-m * i) for i in range(len(guesses))]
    return sum(w * g for w, g in zip(weights, guesses)) / sum(weights)


def temporal_ensemble__right_2(chunks, m):
    newest_first = np.diagonal(chunks[::-1], axis1=0, axis2=1)
    return newest_first @ softmax(m * np.arange(newest_first.shape[1], dtype=float))


def temporal_ensemble__wrong_1(chunks, m):
    """Gives the newest prediction i = 0."""
    age = np.arange(min(chunks.shape[:2]))
    return np.average(chunks[-1 - age, age], axis=0, weights=np.exp(-m * age))


def temporal_ensemble__wrong_2(chunks, m):
    """Normalises by all k weights even when fewer than k chunks exist."""
    n, k, d = chunks.shape
    w = np.exp(-m * np.arange(k))
    w = w / w.sum()
    out = np.zeros(d)
    for i, s in enumerate(range(max(0, n - k), n)):
        out += w[i] * chunks[s, n - 1 - s]
    return out


def temporal_ensemble__wrong_3(chunks, m):
    """Uses exp(-m * s) with the absolute step, which underflows to 0 / 0 in a long episode."""
    n, k, _ = chunks.shape
    s = np.arange(max(n - k, 0), n)
    w = np.exp(-m * s)
    return w @ chunks[s, n - 1 - s] / w.sum()


def cvae_loss__right_1(predicted, target, valid, mu, log_var, beta):
    q = torch.distributions.Normal(mu, (log_var / 2).exp())
    p = torch.distributions.Normal(torch.zeros_like(mu), torch.ones_like(mu))
    kl = torch.distributions.kl_divergence(q, p).sum(-1).mean()
    return F.l1_loss(predicted[valid], target[valid]) + beta * kl


def cvae_loss__right_2(predicted, target, valid, mu, log_var, beta):
    error, count, kl = 0, 0, 0
    for b in range(len(predicted)):
        kl = kl - 0.5 * torch.sum(1 + log_var[b] - mu[b] ** 2 - torch.exp(log_var[b]))
        for t in range(predicted.shape[1]):
            if valid[b, t]:
                error = error + torch.abs(predicted[b, t] - target[b, t]).sum()
                count += predicted.shape[2]
    return error / count + beta * kl / len(mu)


def cvae_loss__wrong_1(predicted, target, valid, mu, log_var, beta):
    """Masks the error but still averages over the padding, as ACT's released code does."""
    l1 = (F.l1_loss(predicted, target, reduction="none") * valid.unsqueeze(-1)).mean()
    return l1 + beta * (-0.5 * (1 + log_var - mu.pow(2) - log_var.exp())).sum(1).mean()


def cvae_loss__wrong_2(predicted, target, valid, mu, log_var, beta):
    """Averages the KL over Z as well as over B."""
    kl = 0.5 * torch.mean(mu**2 + torch.exp(log_var) - 1 - log_var)
    return (predicted - target)[valid].abs().mean() + beta * kl


def cvae_loss__wrong_3(predicted, target, valid, mu, log_var, beta):
    """Averages each chunk's error first, so short chunks weigh as much as long ones."""
    steps = (predicted - target).abs().mean(2) * valid
    recon = (steps.sum(1) / valid.sum(1).clamp(min=1)).mean()
    return recon + beta * (mu.square() + log_var.expm1() - log_var).sum(1).mean() / 2


def noise_prediction_loss__right_1(predictor, clean, noise, levels, alpha_bars):
    rows = []
    for a, e, j in zip(clean, noise, levels):
        ab = float(alpha_bars[j])
        rows.append(math.sqrt(ab) * a + math.sqrt(1 - ab) * e)
    return F.mse_loss(predictor(torch.stack(rows), levels), noise)


def noise_prediction_loss__right_2(predictor, clean, noise, levels, alpha_bars):
    x = torch.einsum("b,bkd->bkd", alpha_bars.sqrt()[levels].to(clean), clean)
    x = x + torch.einsum("b,bkd->bkd", (1 - alpha_bars).sqrt()[levels].to(noise), noise)
    return (predictor(x, levels) - noise).square().sum() / noise.numel()


def noise_prediction_loss__wrong_1(predictor, clean, noise, levels, alpha_bars):
    """Scales the noise by 1 - sqrt(alpha_bar) instead of sqrt(1 - alpha_bar)."""
    a = alpha_bars[levels].view(-1, 1, 1).sqrt()
    return F.mse_loss(predictor(a * clean + (1 - a) * noise, levels), noise)


def noise_prediction_loss__wrong_2(predictor, clean, noise, levels, alpha_bars):
    """Draws fresh noise instead of using the noise that it is given."""
    noise = torch.randn_like(clean)
    ab = alpha_bars[levels][:, None, None]
    noisy = torch.sqrt(ab) * clean + torch.sqrt(1 - ab) * noise
    return torch.mean((predictor(noisy, levels) - noise) ** 2)


def noise_prediction_loss__wrong_3(predictor, clean, noise, levels, alpha_bars):
    """Builds the noisy chunks in a detached alias of clean, which overwrites the input."""
    noisy = clean.detach()
    for b in range(len(clean)):
        ab = alpha_bars[levels[b]]
        noisy[b] = ab**0.5 * clean[b] + (1 - ab) ** 0.5 * noise[b]
    return ((predictor(noisy, levels) - noise) ** 2).mean()


def mixture_noise__right_1(x, alpha_bar, weights, means, stds):
    from scipy.stats import norm

    logs, guesses = [], []
    for p, mean, s in zip(weights, means, stds):
        v = alpha_bar * s * s + 1 - alpha_bar
        loc = math.sqrt(alpha_bar) * mean
        logs.append(math.log(p) + norm.logpdf(x, loc, math.sqrt(v)).sum(axis=1))
        guesses.append((x - loc) / v)
    shares = np.exp(np.array(logs) - logsumexp(logs, axis=0))
    return math.sqrt(1 - alpha_bar) * sum(w[:, None] * g for w, g in zip(shares, guesses))


def mixture_noise__right_2(x, alpha_bar, weights, means, stds):
    v = 1 + alpha_bar * (stds**2 - 1)
    r = x[:, None] - alpha_bar**0.5 * means
    energy = 0.5 * ((r * r).sum(-1) / v + x.shape[1] * np.log(v)) - np.log(weights)
    return (1 - alpha_bar) ** 0.5 * np.einsum("nc,ncd,c->nd", softmax(-energy, axis=1), r, 1 / v)


def mixture_noise__wrong_1(x, alpha_bar, weights, means, stds):
    """Subtracts the batch's largest log, not each row's, so a far row among near ones is NaN."""
    v = alpha_bar * stds**2 + 1 - alpha_bar
    diff = x[:, None, :] - np.sqrt(alpha_bar) * means[None]
    logw = np.log(weights) - x.shape[1] / 2 * np.log(v) - (diff**2).sum(2) / (2 * v)
    w = np.exp(logw - logw.max())
    w /= w.sum(1, keepdims=True)
    return np.sqrt(1 - alpha_bar) * ((w / v)[:, :, None] * diff).sum(1)


def mixture_noise__wrong_2(x, alpha_bar, weights, means, stds):
    """Uses the one-dimensional normaliser v ** -0.5 whatever D is."""
    v = alpha_bar * stds**2 + (1 - alpha_bar)
    out = np.zeros(x.shape)
    for n in range(len(x)):
        d = x[n] - np.sqrt(alpha_bar) * means
        w = softmax(np.log(weights) - 0.5 * np.log(v) - 0.5 * np.sum(d * d, axis=1) / v)
        out[n] = np.sqrt(1 - alpha_bar) * (w / v) @ d
    return out


def mixture_noise__wrong_3(x, alpha_bar, weights, means, stds):
    """Writes into empty_like(x), which truncates the result for integer x."""
    v = alpha_bar * stds**2 + 1 - alpha_bar
    eps = np.empty_like(x)
    for n, row in enumerate(x):
        d = row - alpha_bar**0.5 * means
        logs = np.log(weights * v ** (-len(row) / 2)) - (d**2).sum(1) / v / 2
        eps[n] = (1 - alpha_bar) ** 0.5 * (np.exp(logs - logsumexp(logs)) / v) @ d
    return eps


def ddpm_step__right_1(x, eps, j, betas, noise):
    before = math.prod(1 - b for b in betas[:j])
    now = before * (1 - betas[j])
    mean = (x - betas[j] * eps / math.sqrt(1 - now)) / math.sqrt(1 - betas[j])
    return mean + math.sqrt(betas[j] * (1 - before) / (1 - now)) * noise


def ddpm_step__right_2(x, eps, j, betas, noise):
    prev, ab = np.r_[1.0, np.cumprod(1 - betas)][j : j + 2]
    b = betas[j]
    x0 = (x - np.sqrt(1 - ab) * eps) / np.sqrt(ab)
    mean = (np.sqrt(prev) * b * x0 + np.sqrt(1 - b) * (1 - prev) * x) / (1 - ab)
    return mean if j == 0 else mean + np.sqrt(b * (1 - prev) / (1 - ab)) * noise


def ddpm_step__wrong_1(x, eps, j, betas, noise):
    """Adds noise only for j > 1, as in the paper's numbering from 1."""
    ab = np.cumprod(1 - betas)
    out = (x - betas[j] / np.sqrt(1 - ab[j]) * eps) / np.sqrt(1 - betas[j])
    if j > 1:
        out = out + np.sqrt(betas[j] * (1 - ab[j - 1]) / (1 - ab[j])) * noise
    return out


def ddpm_step__wrong_2(x, eps, j, betas, noise):
    """Multiplies the noise by the variance, not by its square root."""
    now, before = np.prod(1 - betas[: j + 1]), np.prod(1 - betas[:j])
    sigma = betas[j] * (1 - before) / (1 - now)
    return (x - betas[j] * eps / (1 - now) ** 0.5) / (1 - betas[j]) ** 0.5 + sigma * noise


def ddpm_step__wrong_3(x, eps, j, betas, noise):
    """Silences the last step by zeroing the caller's noise array in place."""
    alphas = 1 - betas
    bars = alphas.cumprod()
    if j == 0:
        noise *= 0
    std = np.sqrt(betas[j] * (1 - bars[j - 1]) / (1 - bars[j]))
    return (x - betas[j] / np.sqrt(1 - bars[j]) * eps) / np.sqrt(alphas[j]) + std * noise


def ddim_step__right_1(x, eps, alpha_bar, alpha_bar_to):
    clean = (x - math.sqrt(1 - alpha_bar) * eps) / math.sqrt(alpha_bar)
    if alpha_bar_to == 1:
        return clean
    return math.sqrt(alpha_bar_to) * clean + math.sqrt(1 - alpha_bar_to) * eps


def ddim_step__right_2(x, eps, alpha_bar, alpha_bar_to):
    s, s_to = np.sqrt(1 / np.array([alpha_bar, alpha_bar_to]) - 1)
    return np.sqrt(alpha_bar_to) * (x / np.sqrt(alpha_bar) + (s_to - s) * eps)


def ddim_step__wrong_1(x, eps, alpha_bar, alpha_bar_to):
    """Mixes the noise back in at the old level."""
    sigma = np.sqrt(1 - alpha_bar)
    return np.sqrt(alpha_bar_to / alpha_bar) * (x - sigma * eps) + sigma * eps


def ddim_step__wrong_2(x, eps, alpha_bar, alpha_bar_to):
    """Adds 1e-8 to alpha_bar for safety, which is a percent off at the noisiest level."""
    a = (x - np.sqrt(1 - alpha_bar) * eps) / np.sqrt(alpha_bar + 1e-8)
    return np.sqrt(alpha_bar_to) * a + np.sqrt(1 - alpha_bar_to) * eps


def ddim_step__wrong_3(x, eps, alpha_bar, alpha_bar_to):
    """Subtracts the noise from x in place."""
    x -= (1 - alpha_bar) ** 0.5 * eps
    return alpha_bar_to**0.5 * x / alpha_bar**0.5 + (1 - alpha_bar_to) ** 0.5 * eps


def receding_horizon__right_1(policy, act, first, n_observe, n_execute, steps):
    window, todo = deque([first] * n_observe, maxlen=n_observe), deque()
    seen = [first]
    for _ in range(steps):
        if not todo:
            todo.extend(policy(np.array(window))[:n_execute])
        obs = np.array(act(todo.popleft()))
        window.append(obs)
        seen.append(obs)
    return np.array(seen)


def receding_horizon__right_2(policy, act, first, n_observe, n_execute, steps):
    log = np.zeros((steps + 1, len(first)))
    log[0] = first
    for t in range(steps):
        if t % n_execute == 0:
            chunk = policy(log[np.arange(t - n_observe + 1, t + 1).clip(0)])
        log[t + 1] = act(chunk[t % n_execute])
    return log


def receding_horizon__wrong_1(policy, act, first, n_observe, n_execute, steps):
    """Updates the window once a chunk, so the policy misses the observations in between."""
    window, seen = [first] * n_observe, [first]
    while len(seen) <= steps:
        for a in policy(np.array(window))[: min(n_execute, steps + 1 - len(seen))]:
            seen.append(act(a))
        window = window[1:] + [seen[-1]]
    return np.array(seen)


def receding_horizon__wrong_2(policy, act, first, n_observe, n_execute, steps):
    """Keeps the window in np.tile(first), which truncates observations if first is integer."""
    window = np.tile(first, (n_observe, 1))
    seen = [first]
    for t in range(steps):
        if t % n_execute == 0:
            chunk = policy(window)
        seen.append(act(chunk[t % n_execute]))
        window = np.roll(window, -1, axis=0)
        window[-1] = seen[-1]
    return np.stack(seen)


def receding_horizon__wrong_3(policy, act, first, n_observe, n_execute, steps):
    """Runs steps // n_execute + 1 rounds, so it asks for a needless chunk when they divide."""
    history = [first] * n_observe
    for r in range(steps // n_execute + 1):
        chunk = policy(np.stack(history[-n_observe:]))
        for i in range(min(n_execute, steps - r * n_execute)):
            history.append(act(chunk[i]))
    return np.stack(history[n_observe - 1 :])
