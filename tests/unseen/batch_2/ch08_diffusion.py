# ruff: noqa
import math
from collections import deque

import numpy as np
import torch
import torch.nn.functional as F
from scipy.special import logsumexp, softmax
from scipy.stats import norm


def mse_action__right_1(modes, counts, centre, radius):
    a = counts @ modes / sum(counts)
    return a, math.dist(a, centre) - radius


def mse_action__right_2(modes, counts, centre, radius):
    a = np.zeros(len(centre))
    n = 0
    for c in range(len(modes)):
        a += counts[c] * modes[c]
        n += counts[c]
    a /= n
    return a, np.sqrt(np.sum((a - centre) ** 2)) - radius


def mse_action__wrong_1(modes, counts, centre, radius):
    """Divides the weighted sum by the number of modes, not the number of demonstrations."""
    action = np.mean(modes * counts[:, None], axis=0)
    return action, float(np.linalg.norm(action - centre) - radius)


def mse_action__wrong_2(modes, counts, centre, radius):
    """Takes the absolute value, so the clearance is positive inside the obstacle."""
    action = np.average(modes, axis=0, weights=counts)
    return action, abs(np.linalg.norm(action - centre) - radius)


def mse_action__wrong_3(modes, counts, centre, radius):
    """Measures the clearance in the first two coordinates only, although D is general."""
    m = (counts / counts.sum()).dot(modes)
    return m, math.hypot(m[0] - centre[0], m[1] - centre[1]) - radius


def action_chunks__right_1(actions, episodes, k):
    N, D = actions.shape
    chunks = np.zeros((N, k, D))
    valid = np.full((N, k), False)
    for t in range(N):
        j = 0
        while j < k and t + j < N and episodes[t + j] == episodes[t]:
            chunks[t, j, :] = actions[t + j, :]
            valid[t, j] = True
            j += 1
    return chunks, valid


def action_chunks__right_2(actions, episodes, k):
    n = len(actions)
    idx = np.add.outer(np.arange(n), np.arange(k))
    valid = (idx < n) & (episodes[idx % n] == episodes[:, None])
    return actions[idx % n] * valid[..., None], valid


def action_chunks__wrong_1(actions, episodes, k):
    """Clamps indices to N - 1, so the last episode is padded with its last action, as valid."""
    idx = np.minimum(np.arange(len(actions))[:, None] + np.arange(k), len(actions) - 1)
    valid = episodes[idx] == episodes[:, None]
    return np.where(valid[:, :, None], actions[idx], 0), valid


def action_chunks__wrong_2(actions, episodes, k):
    """Goes through np.unique's sorted episodes, so unsorted episode numbers reorder the rows."""
    chunks, valid = [], []
    for e in np.unique(episodes):
        a = actions[episodes == e]
        padded = np.pad(a, ((0, k), (0, 0)))
        for t in range(len(a)):
            chunks.append(padded[t : t + k])
            valid.append(np.arange(t, t + k) < len(a))
    return np.array(chunks), np.array(valid)


def action_chunks__wrong_3(actions, episodes, k):
    """Returns the mask as floats 0 and 1 instead of booleans."""
    N, D = actions.shape
    out, mask = np.zeros((N, k, D)), np.zeros((N, k))
    for t in range(N):
        n = np.sum(episodes[t : t + k] == episodes[t])
        out[t, :n] = actions[t : t + n]
        mask[t, :n] = 1
    return out, mask


def temporal_ensemble__right_1(chunks, m):
    n, k, D = chunks.shape
    num, den, w = np.zeros(D), 0.0, 1.0
    for s in range(n):
        if n - 1 - s < k:
            num += w * chunks[s][n - 1 - s]
            den += w
            w *= math.exp(-m)
    return num / den


def temporal_ensemble__right_2(chunks, m):
    c = min(chunks.shape[:2])
    i = np.arange(c)
    return softmax(-m * i) @ chunks[-c:][i, i[::-1]]


def temporal_ensemble__wrong_1(chunks, m):
    """Gives the largest weight to the newest prediction instead of the oldest."""
    ages = range(min(len(chunks), chunks.shape[1]))
    preds = [chunks[-1 - age, age] for age in ages]
    return np.average(preds, axis=0, weights=[np.exp(-m * age) for age in ages])


def temporal_ensemble__wrong_2(chunks, m):
    """Pastes ACT's 'populated' test, which drops any prediction that contains a zero."""
    n, k, D = chunks.shape
    all_time = np.zeros((n, n + k, D))
    for t in range(n):
        all_time[t, t : t + k] = chunks[t]
    current = all_time[:, n - 1]
    current = current[np.all(current != 0, axis=1)]
    w = np.exp(-m * np.arange(len(current)))
    return (current * (w / w.sum())[:, None]).sum(axis=0)


def temporal_ensemble__wrong_3(chunks, m):
    """Starts at n - k without clamping to 0, so early steps wrap round to negative indices."""
    n, k, _ = chunks.shape
    preds = np.array([chunks[s, n - 1 - s] for s in range(n - k, n)])
    w = np.exp(-m * np.arange(len(preds)))
    return w @ preds / w.sum()


def cvae_loss__right_1(predicted, target, valid, mu, log_var, beta):
    q = torch.distributions.Normal(mu, (0.5 * log_var).exp())
    p = torch.distributions.Normal(torch.zeros_like(mu), torch.ones_like(mu))
    kl = torch.distributions.kl_divergence(q, p).sum(-1).mean()
    return F.l1_loss(predicted[valid], target[valid]) + beta * kl


def cvae_loss__right_2(predicted, target, valid, mu, log_var, beta):
    B, k, D = predicted.shape
    err = torch.einsum("bkd,bk->", (predicted - target).abs(), valid.to(predicted.dtype))
    kld = -0.5 * torch.sum(1 + log_var - mu.pow(2) - log_var.exp())
    return err / (D * valid.sum().item()) + beta * kld / B


def cvae_loss__wrong_1(predicted, target, valid, mu, log_var, beta):
    """As in ACT's released code, padding is zeroed but still counted in the mean."""
    all_l1 = F.l1_loss(predicted, target, reduction="none")
    l1 = (all_l1 * valid.unsqueeze(-1)).mean()
    klds = -0.5 * (1 + log_var - mu.pow(2) - log_var.exp())
    return l1 + beta * klds.sum(1).mean(0)


def cvae_loss__wrong_2(predicted, target, valid, mu, log_var, beta):
    """Averages the KL over Z as well as B."""
    recon = (predicted - target)[valid].abs().mean()
    return recon - 0.5 * beta * torch.mean(1 + log_var - mu**2 - torch.exp(log_var))


def cvae_loss__wrong_3(predicted, target, valid, mu, log_var, beta):
    """Accumulates the KL with .item(), so the encoder gets no gradient."""
    kl = 0.0
    for b in range(mu.shape[0]):
        kl += 0.5 * (mu[b] ** 2 + log_var[b].exp() - 1 - log_var[b]).sum().item()
    return torch.abs(predicted[valid] - target[valid]).mean() + beta * kl / mu.shape[0]


def noise_prediction_loss__right_1(predictor, clean, noise, levels, alpha_bars):
    ab = alpha_bars.gather(0, levels.long()).reshape(-1, 1, 1).to(clean)
    return F.mse_loss(predictor(ab.sqrt() * clean + (1 - ab).sqrt() * noise, levels), noise)


def noise_prediction_loss__right_2(predictor, clean, noise, levels, alpha_bars):
    x = torch.zeros_like(clean)
    for b in range(len(clean)):
        a = float(alpha_bars[levels[b]])
        x[b] = math.sqrt(a) * clean[b] + math.sqrt(1 - a) * noise[b]
    e = predictor(x, levels) - noise
    return (e * e).sum() / e.numel()


def noise_prediction_loss__wrong_1(predictor, clean, noise, levels, alpha_bars):
    """Indexes with levels - 1, as if the levels counted from 1."""
    a = alpha_bars[levels - 1][:, None, None]
    x = a**0.5 * clean + (1 - a) ** 0.5 * noise
    return ((predictor(x, levels) - noise) ** 2).mean()


def noise_prediction_loss__wrong_2(predictor, clean, noise, levels, alpha_bars):
    """Draws fresh noise with randn_like and ignores the noise that it was given."""
    noise = torch.randn_like(clean)
    a = alpha_bars[levels].view(-1, 1, 1)
    noisy = torch.sqrt(a) * clean + torch.sqrt(1 - a) * noise
    return F.mse_loss(predictor(noisy, levels), noise)


def noise_prediction_loss__wrong_3(predictor, clean, noise, levels, alpha_bars):
    """Scales the noise by 1 - sqrt(alpha_bar) instead of sqrt(1 - alpha_bar)."""
    s = alpha_bars.sqrt()[levels, None, None]
    guess = predictor(s * clean + (1 - s) * noise, levels)
    return (guess - noise).square().mean()


def mixture_noise__right_1(x, alpha_bar, weights, means, stds):
    v = alpha_bar * stds**2 + 1 - alpha_bar
    m = np.sqrt(alpha_bar) * means
    logp = norm.logpdf(x[:, None], m, np.sqrt(v)[:, None]).sum(-1) + np.log(weights)
    w = softmax(logp, axis=1)
    return np.sqrt(1 - alpha_bar) * np.einsum("nc,ncd->nd", w / v, x[:, None] - m)


def mixture_noise__right_2(x, alpha_bar, weights, means, stds):
    N, D = x.shape
    C = len(weights)
    L = np.zeros((C, N))
    G = np.zeros((C, N, D))
    for c in range(C):
        v = alpha_bar * stds[c] ** 2 + (1 - alpha_bar)
        r = x - math.sqrt(alpha_bar) * means[c]
        L[c] = math.log(weights[c]) - D / 2 * math.log(v) - (r * r).sum(1) / (2 * v)
        G[c] = r / v
    W = np.exp(L - L.max(0))
    W = W / W.sum(0)
    return math.sqrt(1 - alpha_bar) * (W[:, :, None] * G).sum(0)


def mixture_noise__wrong_1(x, alpha_bar, weights, means, stds):
    """Subtracts the whole batch's maximum log, not each row's, so a far row among near is NaN."""
    v = alpha_bar * stds**2 + 1 - alpha_bar
    d = x[:, None, :] - np.sqrt(alpha_bar) * means
    logw = np.log(weights) - x.shape[1] / 2 * np.log(v) - (d**2).sum(2) / (2 * v)
    w = np.exp(logw - np.max(logw))
    w /= w.sum(1, keepdims=True)
    return np.sqrt(1 - alpha_bar) * ((w / v)[..., None] * d).sum(1)


def mixture_noise__wrong_2(x, alpha_bar, weights, means, stds):
    """Uses the 1-D normaliser v ** -0.5 whatever D is."""
    var = 1 - alpha_bar + alpha_bar * np.square(stds)
    diff = x[None] - alpha_bar**0.5 * means[:, None]
    logs = np.log(weights / np.sqrt(2 * np.pi * var))[:, None]
    logs = logs - 0.5 * np.sum(diff**2, axis=-1) / var[:, None]
    w = np.exp(logs - logsumexp(logs, axis=0))
    return (1 - alpha_bar) ** 0.5 * np.einsum("cn,cnd,c->nd", w, diff, 1 / var)


def mixture_noise__wrong_3(x, alpha_bar, weights, means, stds):
    """Guards the plain densities with a tiny constant, so far points give 0."""
    top, bottom = np.zeros(x.shape), np.zeros((len(x), 1))
    for p, mu, s in zip(weights, means, stds):
        v = alpha_bar * s * s + 1 - alpha_bar
        r = x - np.sqrt(alpha_bar) * mu
        w = p * v ** (-x.shape[1] / 2) * np.exp(-(r**2).sum(1, keepdims=True) / (2 * v))
        top += w * r / v
        bottom += w
    return np.sqrt(1 - alpha_bar) * top / (bottom + 1e-300)


def ddpm_step__right_1(x, eps, j, betas, noise):
    before = 1.0
    for i in range(j):
        before *= 1 - betas[i]
    b = betas[j]
    now = before * (1 - b)
    sigma = math.sqrt(b * (1 - before) / (1 - now))
    return (x - b / math.sqrt(1 - now) * eps) / math.sqrt(1 - b) + sigma * noise


def ddpm_step__right_2(x, eps, j, betas, noise):
    ab = np.cumprod(1 - betas)
    x0 = (x - np.sqrt(1 - ab[j]) * eps) / np.sqrt(ab[j])
    if j == 0:
        return x0
    c0 = np.sqrt(ab[j - 1]) * betas[j] / (1 - ab[j])
    c1 = np.sqrt(1 - betas[j]) * (1 - ab[j - 1]) / (1 - ab[j])
    return c0 * x0 + c1 * x + np.sqrt(betas[j] * (1 - ab[j - 1]) / (1 - ab[j])) * noise


def ddpm_step__wrong_1(x, eps, j, betas, noise):
    """Keeps the paper's 'if t > 1', so no noise is added at j = 1 either."""
    alphas = 1 - betas
    ab = alphas.cumprod()
    out = (x - (1 - alphas[j]) / np.sqrt(1 - ab[j]) * eps) / np.sqrt(alphas[j])
    if j > 1:
        out = out + np.sqrt(betas[j] * (1 - ab[j - 1]) / (1 - ab[j])) * noise
    return out


def ddpm_step__wrong_2(x, eps, j, betas, noise):
    """Uses the variance betas[j] instead of the posterior variance."""
    ab = np.prod(1 - betas[: j + 1])
    mean = 1 / np.sqrt(1 - betas[j]) * (x - betas[j] * eps / np.sqrt(1 - ab))
    return mean + np.sqrt(betas[j]) * noise if j else mean


def ddpm_step__wrong_3(x, eps, j, betas, noise):
    """Scales the caller's noise array in place."""
    a = np.cumprod(1.0 - betas)
    y = (x - betas[j] / (1 - a[j]) ** 0.5 * eps) / (1 - betas[j]) ** 0.5
    if j > 0:
        noise *= (betas[j] * (1 - a[j - 1]) / (1 - a[j])) ** 0.5
        y += noise
    return y


def ddim_step__right_1(x, eps, alpha_bar, alpha_bar_to):
    r = math.sqrt(alpha_bar_to / alpha_bar)
    return r * x + (math.sqrt(1 - alpha_bar_to) - r * math.sqrt(1 - alpha_bar)) * eps


def ddim_step__right_2(x, eps, alpha_bar, alpha_bar_to):
    x0 = (x - (1 - alpha_bar) ** 0.5 * eps) / alpha_bar**0.5
    if alpha_bar_to == 1:
        return x0
    return alpha_bar_to**0.5 * x0 + (1 - alpha_bar_to) ** 0.5 * eps


def ddim_step__wrong_1(x, eps, alpha_bar, alpha_bar_to):
    """Clips the clean estimate to [-1, 1], as diffusers does by default."""
    x0 = np.clip((x - np.sqrt(1 - alpha_bar) * eps) / np.sqrt(alpha_bar), -1, 1)
    return np.sqrt(alpha_bar_to) * x0 + np.sqrt(1 - alpha_bar_to) * eps


def ddim_step__wrong_2(x, eps, alpha_bar, alpha_bar_to):
    """A missing bracket divides only the noise term by sqrt(alpha_bar)."""
    a = x - math.sqrt(1 - alpha_bar) * eps / math.sqrt(alpha_bar)
    return math.sqrt(alpha_bar_to) * a + math.sqrt(1 - alpha_bar_to) * eps


def ddim_step__wrong_3(x, eps, alpha_bar, alpha_bar_to):
    """Adds 1e-8 under the root, which is 2% off at the schedule's alpha_bar of 2e-7."""
    x0 = (x - np.sqrt(1 - alpha_bar) * eps) / np.sqrt(alpha_bar + 1e-8)
    return np.sqrt(alpha_bar_to) * x0 + np.sqrt(1 - alpha_bar_to) * eps


def receding_horizon__right_1(policy, act, first, n_observe, n_execute, steps):
    window = deque([first] * n_observe, maxlen=n_observe)
    todo, seen = deque(), [first]
    for _ in range(steps):
        if not todo:
            todo.extend(policy(np.stack(window))[:n_execute])
        obs = np.array(act(todo.popleft()))
        window.append(obs)
        seen.append(obs)
    return np.stack(seen)


def receding_horizon__right_2(policy, act, first, n_observe, n_execute, steps):
    obs = np.zeros((steps + 1, len(first)))
    obs[0] = first
    for t in range(steps):
        if t % n_execute == 0:
            rows = [max(i, 0) for i in range(t - n_observe + 1, t + 1)]
            chunk = policy(obs[rows])
        obs[t + 1] = act(chunk[t % n_execute])
    return obs


def receding_horizon__wrong_1(policy, act, first, n_observe, n_execute, steps):
    """Always finishes the chunk and trims the result, so act is called too often."""
    hist = [first] * n_observe
    for _ in range(0, steps, n_execute):
        for a in policy(np.array(hist[-n_observe:]))[:n_execute]:
            hist.append(act(a))
    return np.array(hist[n_observe - 1 : n_observe + steps])


def receding_horizon__wrong_2(policy, act, first, n_observe, n_execute, steps):
    """Preallocates by tiling first, so an integer first truncates every later observation."""
    buf = np.tile(first, (n_observe + steps, 1))
    for t in range(steps):
        if t % n_execute == 0:
            plan = policy(buf[t : t + n_observe].copy())
        buf[t + n_observe] = act(plan[t % n_execute])
    return buf[n_observe - 1 :]


def receding_horizon__wrong_3(policy, act, first, n_observe, n_execute, steps):
    """Updates the observation window once per chunk rather than once per step."""
    window, out = [first] * n_observe, [first]
    while len(out) <= steps:
        chunk = policy(np.array(window))
        for i in range(min(n_execute, steps + 1 - len(out))):
            out.append(act(chunk[i]))
        window = window[1:] + [out[-1]]
    return np.array(out)
