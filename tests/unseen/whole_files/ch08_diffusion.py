# Written by a model from the handout and stub alone, before it ran any test.
from collections.abc import Callable

import numpy as np
from torch import Tensor


def mse_action(
    modes: np.ndarray, counts: np.ndarray, centre: np.ndarray, radius: float
) -> tuple[np.ndarray, float]:
    a = np.average(modes, axis=0, weights=counts)
    return (a, np.linalg.norm(a - centre) - radius)


def action_chunks(
    actions: np.ndarray, episodes: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    N, D = actions.shape
    chunks, valid = (np.zeros((N, k, D)), np.zeros((N, k), bool))
    for t in range(N):
        n = (episodes[t : t + k] == episodes[t]).sum()
        chunks[t, :n] = actions[t : t + n]
        valid[t, :n] = True
    return (chunks, valid)


def temporal_ensemble(chunks: np.ndarray, m: float) -> np.ndarray:
    n, k, _ = chunks.shape
    preds = [chunks[s, n - 1 - s] for s in range(n) if n - 1 - s < k]
    return np.average(preds, axis=0, weights=np.exp(-m * np.arange(len(preds))))


def cvae_loss(
    predicted: Tensor, target: Tensor, valid: Tensor, mu: Tensor, log_var: Tensor, beta: float
) -> Tensor:
    from torch.distributions import Normal, kl_divergence

    kl = kl_divergence(Normal(mu, (log_var / 2).exp()), Normal(0, 1)).sum(1).mean()
    return (predicted - target)[valid].abs().mean() + beta * kl


def noise_prediction_loss(
    predictor: Callable[[Tensor, Tensor], Tensor],
    clean: Tensor,
    noise: Tensor,
    levels: Tensor,
    alpha_bars: Tensor,
) -> Tensor:
    ab = alpha_bars[levels].view(-1, 1, 1)
    return (predictor(ab**0.5 * clean + (1 - ab) ** 0.5 * noise, levels) - noise).pow(2).mean()


def mixture_noise(
    x: np.ndarray, alpha_bar: float, weights: np.ndarray, means: np.ndarray, stds: np.ndarray
) -> np.ndarray:
    from scipy.special import softmax
    from scipy.stats import multivariate_normal

    var = alpha_bar * stds**2 + 1 - alpha_bar
    mus = alpha_bar**0.5 * means
    logs = np.column_stack(
        [
            np.log(w) + multivariate_normal(m, v).logpdf(x)
            for w, m, v in zip(weights, mus, var, strict=False)
        ]
    )
    share = softmax(logs, axis=1)
    return (1 - alpha_bar) ** 0.5 * sum(
        share[:, [c]] * (x - mus[c]) / var[c] for c in range(len(var))
    )


def ddpm_step(
    x: np.ndarray, eps: np.ndarray, j: int, betas: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    ab, prev = (np.prod(1 - betas[: j + 1]), np.prod(1 - betas[:j]))
    b = betas[j]
    return (x - b / np.sqrt(1 - ab) * eps) / np.sqrt(1 - b) + np.sqrt(
        b * (1 - prev) / (1 - ab)
    ) * noise


def ddim_step(x: np.ndarray, eps: np.ndarray, alpha_bar: float, alpha_bar_to: float) -> np.ndarray:
    a = (x - (1 - alpha_bar) ** 0.5 * eps) / alpha_bar**0.5
    return alpha_bar_to**0.5 * a + (1 - alpha_bar_to) ** 0.5 * eps


def receding_horizon(
    policy: Callable[[np.ndarray], np.ndarray],
    act: Callable[[np.ndarray], np.ndarray],
    first: np.ndarray,
    n_observe: int,
    n_execute: int,
    steps: int,
) -> np.ndarray:
    obs, todo = ([first] * n_observe, [])
    for _ in range(steps):
        if not todo:
            todo = list(policy(np.array(obs[-n_observe:]))[:n_execute])
        obs.append(act(todo.pop(0)))
    return np.array(obs[n_observe - 1 :])
