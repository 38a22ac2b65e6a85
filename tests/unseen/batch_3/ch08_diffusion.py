# ruff: noqa
import math
from collections import deque
import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm


def mse_action__right_1(modes, counts, centre, radius):
    action = []
    for d in range(len(centre)):
        total = 0.0
        for c in range(len(modes)):
            total += counts[c] * modes[c][d]
        action.append(total / sum(counts))
    return np.array(action), math.dist(action, centre) - radius


def mse_action__right_2(modes, counts, centre, radius):
    a = np.repeat(modes, counts.astype(int), axis=0).mean(axis=0)
    return a, np.linalg.norm(a - centre) - radius


def mse_action__wrong_1(modes, counts, centre, radius):
    """Measures the distance in the first two coordinates only."""
    a = np.average(modes, axis=0, weights=counts)
    return a, math.sqrt(sum((p - c) ** 2 for p, c in zip(a[:2], centre[:2]))) - radius


def mse_action__wrong_2(modes, counts, centre, radius):
    """Stores the mean in zeros_like(centre), which truncates it when centre holds integers."""
    a = np.zeros_like(centre)
    for d in range(len(a)):
        a[d] = np.dot(counts, modes[:, d]) / np.sum(counts)
    return a, float(np.linalg.norm(a - centre) - radius)


def mse_action__wrong_3(modes, counts, centre, radius):
    """Takes the absolute clearance, so it is positive inside the obstacle."""
    a = counts @ modes / counts.sum()
    return a, abs(np.linalg.norm(a - centre) - radius)


def action_chunks__right_1(actions, episodes, k):
    chunks, valid = [], []
    for t in range(len(actions)):
        rows, flags = [], []
        for i in range(t, t + k):
            real = i < len(actions) and episodes[i] == episodes[t]
            rows.append(list(actions[i]) if real else [0] * len(actions[0]))
            flags.append(bool(real))
        chunks.append(rows)
        valid.append(flags)
    return np.array(chunks), np.array(valid)


def action_chunks__right_2(actions, episodes, k):
    window = np.lib.stride_tricks.sliding_window_view
    padded = window(np.pad(actions, ((0, k - 1), (0, 0))), k, axis=0).transpose(0, 2, 1)
    ids = window(np.append(episodes, [episodes.min() - 1] * (k - 1)), k)
    valid = ids == episodes[:, None]
    return padded * valid[..., None], valid


def action_chunks__wrong_1(actions, episodes, k):
    """Pads the episode numbers with 0, so padding is valid if the last episode is number 0."""
    a = np.pad(actions, ((0, k), (0, 0)))
    e = np.pad(episodes, (0, k))
    index = np.arange(len(actions))[:, None] + np.arange(k)
    valid = e[index] == episodes[:, None]
    return np.where(valid[..., None], a[index], 0), valid


def action_chunks__wrong_2(actions, episodes, k):
    """Goes through np.unique, so rows are reordered when episode numbers are not ascending."""
    chunks, valid = [], []
    for e in np.unique(episodes):
        own = actions[episodes == e]
        for t in range(len(own)):
            part = own[t : t + k]
            chunks.append(np.pad(part, ((0, k - len(part)), (0, 0))))
            valid.append(np.arange(k) < len(part))
    return np.array(chunks), np.array(valid)


def action_chunks__wrong_3(actions, episodes, k):
    """The valid mask holds float ones and zeros, not booleans."""
    N, D = actions.shape
    chunks, valid = np.zeros((N, k, D)), np.zeros((N, k))
    for t in range(N):
        for i in range(min(k, N - t)):
            if episodes[t + i] == episodes[t]:
                chunks[t, i] = actions[t + i]
                valid[t, i] = True
    return chunks, valid


def temporal_ensemble__right_1(chunks, m):
    now = len(chunks) - 1
    predictions = []
    for s in range(len(chunks)):
        if now - s < len(chunks[s]):
            predictions.append(chunks[s][now - s])
    weights = [math.exp(-m * i) for i in range(len(predictions))]
    return sum(w * p for w, p in zip(weights, predictions)) / sum(weights)


def temporal_ensemble__right_2(chunks, m):
    n, k, _ = chunks.shape
    s = np.arange(max(0, n - k), n)
    return softmax(-m * (s - s[0])) @ chunks[s, n - 1 - s]


def temporal_ensemble__wrong_1(chunks, m):
    """As in ACT's code, drops any prediction that has a zero in it."""
    n, k, D = chunks.shape
    all_time = np.zeros((n, n + k, D))
    for s in range(n):
        all_time[s, s : s + k] = chunks[s]
    current = all_time[:, n - 1]
    current = current[np.all(current != 0, axis=1)]
    w = np.exp(-m * np.arange(len(current)))
    return (current * (w / w.sum())[:, None]).sum(axis=0)


def temporal_ensemble__wrong_2(chunks, m):
    """Normalises by all k weights, even when fewer than k chunks exist yet."""
    n, k, D = chunks.shape
    w = np.exp(-m * np.arange(k))
    w = w / w.sum()
    action = np.zeros(D)
    for i, s in enumerate(range(max(0, n - k), n)):
        action += w[i] * chunks[s, n - 1 - s]
    return action


def temporal_ensemble__wrong_3(chunks, m):
    """Gives i = 0 to the newest prediction."""
    ages = range(min(chunks.shape[:2]))
    rows = [chunks[-1 - age][age] for age in ages]
    return np.average(rows, axis=0, weights=[math.exp(-m * age) for age in ages])


def cvae_loss__right_1(predicted, target, valid, mu, log_var, beta):
    error, count, kl = 0, 0, 0
    for b in range(len(predicted)):
        for t in range(predicted.shape[1]):
            if valid[b, t]:
                error = error + (predicted[b, t] - target[b, t]).abs().sum()
                count += predicted.shape[2]
        kl = kl + 0.5 * (mu[b] ** 2 + log_var[b].exp() - 1 - log_var[b]).sum()
    return error / count + beta * kl / len(mu)


def cvae_loss__right_2(predicted, target, valid, mu, log_var, beta):
    q = torch.distributions.Normal(mu, (log_var / 2).exp())
    p = torch.distributions.Normal(torch.zeros_like(mu), torch.ones_like(mu))
    kl = torch.distributions.kl_divergence(q, p).sum(-1).mean()
    return F.l1_loss(predicted[valid], target[valid]) + beta * kl


def cvae_loss__wrong_1(predicted, target, valid, mu, log_var, beta):
    """As in ACT's code, zeroes the padding but still counts it in the mean."""
    all_l1 = F.l1_loss(predicted, target, reduction="none")
    l1 = (all_l1 * valid.unsqueeze(-1)).mean()
    klds = -0.5 * (1 + log_var - mu.pow(2) - log_var.exp())
    return l1 + beta * klds.sum(1).mean(0)


def cvae_loss__wrong_2(predicted, target, valid, mu, log_var, beta):
    """Sums the KL over the batch instead of averaging it."""
    KLD = -0.5 * torch.sum(1 + log_var - mu.pow(2) - log_var.exp())
    return (predicted - target)[valid].abs().mean() + beta * KLD


def cvae_loss__wrong_3(predicted, target, valid, mu, log_var, beta):
    """Averages the error within each chunk first, so short chunks count for too much."""
    errors = []
    for p, t, v in zip(predicted, target, valid):
        if v.any():
            errors.append((p[v] - t[v]).abs().mean())
    kl = (mu * mu + torch.exp(log_var) - 1 - log_var).sum(dim=1) / 2
    return torch.stack(errors).mean() + beta * kl.mean()


def noise_prediction_loss__right_1(predictor, clean, noise, levels, alpha_bars):
    noisy = []
    for b in range(len(clean)):
        a = alpha_bars[levels[b]].item()
        noisy.append(math.sqrt(a) * clean[b] + math.sqrt(1 - a) * noise[b])
    guess = predictor(torch.stack(noisy), levels)
    return ((guess - noise) ** 2).sum() / noise.numel()


def noise_prediction_loss__right_2(predictor, clean, noise, levels, alpha_bars):
    a = alpha_bars.gather(0, levels.long()).reshape(-1, 1, 1).to(clean)
    return F.mse_loss(predictor(a.sqrt() * clean + (1 - a).sqrt() * noise, levels), noise)


def noise_prediction_loss__wrong_1(predictor, clean, noise, levels, alpha_bars):
    """Takes the cumulative product of alpha_bars, which are cumulative already."""
    a = torch.cumprod(alpha_bars, dim=0)[levels][:, None, None]
    x_t = torch.sqrt(a) * clean + torch.sqrt(1 - a) * noise
    return F.mse_loss(noise, predictor(x_t, levels))


def noise_prediction_loss__wrong_2(predictor, clean, noise, levels, alpha_bars):
    """Scales the noise by 1 - sqrt(alpha_bar) instead of sqrt(1 - alpha_bar)."""
    root = alpha_bars[levels].sqrt().view(-1, 1, 1)
    return (predictor(root * clean + (1 - root) * noise, levels) - noise).square().mean()


def noise_prediction_loss__wrong_3(predictor, clean, noise, levels, alpha_bars):
    """Writes the noisy chunks into a detached alias of clean, which changes the caller's tensor."""
    noisy = clean.detach()
    for b, j in enumerate(levels):
        noisy[b] = alpha_bars[j] ** 0.5 * noisy[b] + (1 - alpha_bars[j]) ** 0.5 * noise[b]
    return torch.mean((predictor(noisy, levels) - noise) ** 2)


def mixture_noise__right_1(x, alpha_bar, weights, means, stds):
    result = []
    for row in x:
        logs, guesses = [], []
        for c in range(len(weights)):
            v = alpha_bar * stds[c] ** 2 + 1 - alpha_bar
            d = row - math.sqrt(alpha_bar) * means[c]
            logs.append(math.log(weights[c]) - len(row) / 2 * math.log(v) - sum(d * d) / (2 * v))
            guesses.append(d / v)
        shares = [math.exp(value - max(logs)) for value in logs]
        result.append(sum(w * g for w, g in zip(shares, guesses)) / sum(shares))
    return math.sqrt(1 - alpha_bar) * np.array(result)


def mixture_noise__right_2(x, alpha_bar, weights, means, stds):
    v = alpha_bar * stds**2 + 1 - alpha_bar
    d = x[:, None] - np.sqrt(alpha_bar) * means
    w = softmax(norm.logpdf(d, scale=np.sqrt(v)[:, None]).sum(-1) + np.log(weights), axis=1)
    return np.sqrt(1 - alpha_bar) * np.einsum("nc,ncd->nd", w / v, d)


def mixture_noise__wrong_1(x, alpha_bar, weights, means, stds):
    """Subtracts the largest log of the whole batch, so a far row among near ones gives NaN."""
    v = alpha_bar * stds**2 + 1 - alpha_bar
    d = x[:, None, :] - alpha_bar**0.5 * means[None]
    logs = np.log(weights) - x.shape[1] / 2 * np.log(v) - (d**2).sum(2) / (2 * v)
    w = np.exp(logs - logs.max())
    w /= w.sum(1, keepdims=True)
    return (1 - alpha_bar) ** 0.5 * ((w / v)[:, :, None] * d).sum(1)


def mixture_noise__wrong_2(x, alpha_bar, weights, means, stds):
    """Uses the one-dimensional normaliser, v ** -0.5, whatever D is."""
    logs, guesses = [], []
    for p, mean, s in zip(weights, means, stds):
        v = alpha_bar * s * s + 1 - alpha_bar
        d = x - np.sqrt(alpha_bar) * mean
        logs.append(np.log(p) - 0.5 * np.log(2 * np.pi * v) - (d * d).sum(1) / (2 * v))
        guesses.append(d / v)
    w = softmax(np.array(logs), axis=0)
    return np.sqrt(1 - alpha_bar) * np.sum(w[:, :, None] * np.array(guesses), axis=0)


def mixture_noise__wrong_3(x, alpha_bar, weights, means, stds):
    """Takes log(pdf + 1e-300), so far from every component the shares fall back on the weights."""
    v = alpha_bar * stds**2 + (1 - alpha_bar)
    m = np.sqrt(alpha_bar) * means
    logs = np.zeros((len(x), len(v)))
    for c in range(len(v)):
        logs[:, c] = np.log(weights[c]) + np.log(multivariate_normal(m[c], v[c]).pdf(x) + 1e-300)
    w = softmax(logs, axis=1)
    return np.sqrt(1 - alpha_bar) * sum(w[:, [c]] * (x - m[c]) / v[c] for c in range(len(v)))


def ddpm_step__right_1(x, eps, j, betas, noise):
    before = 1.0
    for i in range(j):
        before *= 1 - betas[i]
    now = before * (1 - betas[j])
    mean = (x - betas[j] / math.sqrt(1 - now) * eps) / math.sqrt(1 - betas[j])
    if j == 0:
        return mean
    return mean + math.sqrt(betas[j] * (1 - before) / (1 - now)) * noise


def ddpm_step__right_2(x, eps, j, betas, noise):
    bars = np.r_[1.0, np.cumprod(1 - betas)]
    prev, cur, b = bars[j], bars[j + 1], betas[j]
    x0 = (x - np.sqrt(1 - cur) * eps) / np.sqrt(cur)
    mean = (np.sqrt(prev) * b * x0 + np.sqrt(1 - b) * (1 - prev) * x) / (1 - cur)
    return mean + np.sqrt(b * (1 - prev) / (1 - cur)) * noise


def ddpm_step__wrong_1(x, eps, j, betas, noise):
    """Adds noise only when j > 1, as in the paper that counts levels from 1."""
    alpha = 1 - betas
    alpha_hat = np.cumprod(alpha)
    x = 1 / np.sqrt(alpha[j]) * (x - (1 - alpha[j]) / np.sqrt(1 - alpha_hat[j]) * eps)
    if j > 1:
        x = x + np.sqrt(betas[j] * (1 - alpha_hat[j - 1]) / (1 - alpha_hat[j])) * noise
    return x


def ddpm_step__wrong_2(x, eps, j, betas, noise):
    """Uses the variance betas[j] instead of the posterior variance."""
    bar = np.prod(1 - betas[: j + 1])
    sigma = math.sqrt(betas[j]) if j > 0 else 0.0
    return (x - betas[j] * eps / math.sqrt(1 - bar)) / math.sqrt(1 - betas[j]) + sigma * noise


def ddpm_step__wrong_3(x, eps, j, betas, noise):
    """Has no case for j = 0, where index -1 wraps round and noise is added."""
    ab = (1 - betas).cumprod()
    var = betas[j] * (1 - ab[j - 1]) / (1 - ab[j])
    return (x - betas[j] / (1 - ab[j]) ** 0.5 * eps) / (1 - betas[j]) ** 0.5 + var**0.5 * noise


def ddim_step__right_1(x, eps, alpha_bar, alpha_bar_to):
    clean = (x - math.sqrt(1 - alpha_bar) * eps) / math.sqrt(alpha_bar)
    if alpha_bar_to == 1:
        return clean
    return math.sqrt(alpha_bar_to) * clean + math.sqrt(1 - alpha_bar_to) * eps


def ddim_step__right_2(x, eps, alpha_bar, alpha_bar_to):
    sigma, sigma_to = np.sqrt(1 / alpha_bar - 1), np.sqrt(1 / alpha_bar_to - 1)
    return np.sqrt(alpha_bar_to) * (x / np.sqrt(alpha_bar) + (sigma_to - sigma) * eps)


def ddim_step__wrong_1(x, eps, alpha_bar, alpha_bar_to):
    """Clips the clean estimate to [-1, 1], as image tutorials do."""
    pred_x0 = np.clip((x - (1 - alpha_bar) ** 0.5 * eps) / alpha_bar**0.5, -1, 1)
    return alpha_bar_to**0.5 * pred_x0 + (1 - alpha_bar_to) ** 0.5 * eps


def ddim_step__wrong_2(x, eps, alpha_bar, alpha_bar_to):
    """Returns x itself when alpha_bar_to is 1, instead of the clean estimate."""
    if alpha_bar_to >= 1:
        return x.copy()
    a = (x - np.sqrt(1 - alpha_bar) * eps) / np.sqrt(alpha_bar)
    return np.sqrt(alpha_bar_to) * a + np.sqrt(1 - alpha_bar_to) * eps


def ddim_step__wrong_3(x, eps, alpha_bar, alpha_bar_to):
    """Missing brackets: only the noise term is divided by sqrt(alpha_bar)."""
    a_hat = x - math.sqrt(1 - alpha_bar) * eps / math.sqrt(alpha_bar)
    return math.sqrt(alpha_bar_to) * a_hat + math.sqrt(1 - alpha_bar_to) * eps


def receding_horizon__right_1(policy, act, first, n_observe, n_execute, steps):
    history = [list(first)]
    todo = []
    for step in range(steps):
        if len(todo) == 0:
            window = []
            for i in range(step - n_observe + 1, step + 1):
                window.append(history[max(i, 0)])
            todo = list(policy(np.array(window))[:n_execute])
        history.append(list(act(todo.pop(0))))
    return np.array(history)


def receding_horizon__right_2(policy, act, first, n_observe, n_execute, steps):
    recent = deque([first] * n_observe, maxlen=n_observe)
    log = [first]
    for start in range(0, steps, n_execute):
        for action in policy(np.stack(recent))[: min(n_execute, steps - start)]:
            log.append(np.array(act(action)))
            recent.append(log[-1])
    return np.stack(log)


def receding_horizon__wrong_1(policy, act, first, n_observe, n_execute, steps):
    """Finishes the last chunk and trims the log, so act is called too often."""
    seen = [first] * n_observe
    while len(seen) < n_observe + steps:
        chunk = policy(np.array(seen[-n_observe:]))
        for i in range(n_execute):
            seen.append(act(chunk[i]))
    return np.array(seen[n_observe - 1 : n_observe + steps])


def receding_horizon__wrong_2(policy, act, first, n_observe, n_execute, steps):
    """As in Diffusion Policy's code, starts executing at index n_observe - 1 of the chunk."""
    obs_deque = deque([first] * n_observe, maxlen=n_observe)
    out = [first]
    while len(out) <= steps:
        pred = policy(np.stack(obs_deque))
        start = min(n_observe, len(pred)) - 1
        for a in pred[start : start + n_execute]:
            out.append(act(a))
            obs_deque.append(out[-1])
            if len(out) > steps:
                break
    return np.array(out)


def receding_horizon__wrong_3(policy, act, first, n_observe, n_execute, steps):
    """The log takes first's dtype, so observations are truncated when first holds integers."""
    log = np.tile(first, (steps + n_observe, 1))
    for t in range(steps):
        if t % n_execute == 0:
            chunk = policy(log[t : t + n_observe].copy())
        log[t + n_observe] = act(chunk[t % n_execute])
    return log[n_observe - 1 :]
