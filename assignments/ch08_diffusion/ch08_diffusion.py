"""Chapter 8: action chunks and diffusion policies.

Replace each `raise NotImplementedError`, then run `robocourse check 8`.

B is the size of a batch, k the length of a chunk and D the size of an action. The two losses take
tensors and return a tensor with no dimensions. Everything else is NumPy. Noise levels j count from
0, the faintest. Tensors may be float32 or float64, and an array may hold integers. No function may
change an array or a tensor that it is given.
"""

from collections.abc import Callable

import numpy as np
from torch import Tensor

# The id that your course knows you by. Your lab questions depend on it.
STUDENT_ID = ""


def mse_action(
    modes: np.ndarray, counts: np.ndarray, centre: np.ndarray, radius: float
) -> tuple[np.ndarray, float]:
    """The one action with the least mean squared error, and how well it clears a round obstacle.

    modes: (C, D) waypoints in metres, of which number c was demonstrated counts[c] times.
    centre: (D,) and radius describe the obstacle. Returns (action, clearance): the waypoint, (D,),
    and its distance from the obstacle's edge, which is negative inside the obstacle.
    """
    raise NotImplementedError("mse_action: your code goes here")


def action_chunks(
    actions: np.ndarray, episodes: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """For every step t, the k actions from t onwards, as far as t's episode goes.

    actions: (N, D), one episode after another. episodes: (N,), each step's episode number, which
    no other episode shares. k may exceed N, and an action of all zeros is a real action.

    Returns (chunks, valid): (N, k, D), padded at the end with zeros, and (N, k) booleans that are
    True for a real action and False for padding.
    """
    raise NotImplementedError("action_chunks: your code goes here")


def temporal_ensemble(chunks: np.ndarray, m: float) -> np.ndarray:
    """The action for the present step: a weighted mean of every prediction made for it.

    chunks: (n, k, D). chunks[s] was predicted at step s, for steps s to s + k - 1, and the present
    step is n - 1. Among the chunks that reach it, number i has weight exp(-m * i), where i = 0 is
    the OLDEST. Scale the weights to sum to 1. A prediction of zero counts. Returns (D,).
    """
    raise NotImplementedError("temporal_ensemble: your code goes here")


def cvae_loss(
    predicted: Tensor, target: Tensor, valid: Tensor, mu: Tensor, log_var: Tensor, beta: float
) -> Tensor:
    """ACT's loss: the reconstruction error, plus beta times the KL divergence.

    predicted, target: (B, k, D). valid: (B, k) booleans, not all False. The error is the mean
    absolute difference over all the valid numbers in the batch, of which a valid step has D.
    mu, log_var: (B, Z), the encoder's Gaussian, with the log of its variance. Its divergence from
    the standard normal is summed over Z and averaged over B.
    """
    raise NotImplementedError("cvae_loss: your code goes here")


def noise_prediction_loss(
    predictor: Callable[[Tensor, Tensor], Tensor],
    clean: Tensor,
    noise: Tensor,
    levels: Tensor,
    alpha_bars: Tensor,
) -> Tensor:
    """Mix noise into clean chunks, and score the predictor's guess at that noise.

    clean, noise: (B, k, D). levels: (B,) integers, each chunk's index into alpha_bars, (K,).
    predictor(noisy, levels) returns (B, k, D), and has been given the observations already.
    Returns the squared error, averaged over all B * k * D numbers.
    """
    raise NotImplementedError("noise_prediction_loss: your code goes here")


def mixture_noise(
    x: np.ndarray, alpha_bar: float, weights: np.ndarray, means: np.ndarray, stds: np.ndarray
) -> np.ndarray:
    """The best possible guess at the noise in x, when clean actions follow a Gaussian mixture.

    x: (N, D) noisy actions. 0 < alpha_bar < 1. Component c has probability weights[c] > 0, mean
    means[c], (D,), and the standard deviation stds[c] in every direction. x may lie so far from
    every component that all the densities underflow, so work with logarithms. Returns (N, D).
    `weights` is the handout's π_c, not its shares w_c.
    """
    raise NotImplementedError("mixture_noise: your code goes here")


def ddpm_step(
    x: np.ndarray, eps: np.ndarray, j: int, betas: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """One random step, from noise level j to level j - 1, or from level 0 to the clean action.

    x, the predicted noise eps, and the fresh standard normal noise share any one shape, as does
    the result. betas: (K,). alpha_bar[j] is the product of 1 - betas[i] for i = 0, ..., j.
    Use the variance betas[j] * (1 - alpha_bar[j - 1]) / (1 - alpha_bar[j]), add no noise at j = 0,
    and clip nothing.
    """
    raise NotImplementedError("ddpm_step: your code goes here")


def ddim_step(x: np.ndarray, eps: np.ndarray, alpha_bar: float, alpha_bar_to: float) -> np.ndarray:
    """One deterministic jump, from the level of alpha_bar to the fainter one of alpha_bar_to.

    x, the predicted noise eps and the result share any one shape. alpha_bar_to = 1 asks for the
    clean action. Clip nothing.
    """
    raise NotImplementedError("ddim_step: your code goes here")


def receding_horizon(
    policy: Callable[[np.ndarray], np.ndarray],
    act: Callable[[np.ndarray], np.ndarray],
    first: np.ndarray,
    n_observe: int,
    n_execute: int,
    steps: int,
) -> np.ndarray:
    """Predict a chunk, execute its first n_execute actions, and predict again.

    policy maps the latest n_observe observations, an array (n_observe, O) with the oldest first,
    to a chunk (k, D) that starts now, with k >= n_execute. Call it only when you need a new chunk.
    Until there are enough observations, repeat `first`, (O,), at the front. act(action) moves the
    robot and returns a new observation. Call it exactly `steps` times, even if that cuts a chunk.

    Returns every observation, starting with `first`: (steps + 1, O).
    """
    raise NotImplementedError("receding_horizon: your code goes here")


# Findings: `robocourse lab 8` shows your own questions.
MEAN_CLEARANCE: float | None = None
DISTANCE_LEFT: float | None = None

# In a few sentences: both are trained on a squared error, so why does regression average the two
# routes when diffusion does not?
WHY_DIFFUSION_COMMITS = ""
