"""Functions that tests run beside your code, to exercise one that takes a callback."""

from typing import Any

import numpy as np
import torch
from robokit.experiment import Code


def noise_loss(code: Code, gain: float, **arrays: np.ndarray) -> dict[str, Any]:
    """Calls noise_prediction_loss with a predictor that returns gain * noisy + level."""
    weight = torch.tensor(gain, dtype=torch.float64, requires_grad=True)
    given = [torch.tensor(arrays[name]) for name in ("clean", "noise", "levels", "alpha_bars")]
    loss = code.noise_prediction_loss(lambda x, at: weight * x + at[:, None, None], *given)
    is_tensor = isinstance(loss, torch.Tensor)
    assert is_tensor, f"noise_prediction_loss must return a tensor, not {type(loss).__name__}."
    if loss.requires_grad:
        loss.sum().backward()
    return {"value": loss, "gradient for gain": 0.0 if weight.grad is None else weight.grad}


def executed(
    code: Code, first: np.ndarray, moves: np.ndarray, n_observe: int, n_execute: int, steps: int
) -> dict[str, Any]:
    """Chunk number n, from 1, is n * moves, and the robot adds each action to its position."""
    views, positions = [], [first]

    def policy(view: np.ndarray) -> np.ndarray:
        fitting = np.shape(view) == (n_observe, len(first))
        assert fitting, "policy takes the latest observations as an array of shape (n_observe, O)"
        views.append(np.array(view))
        return len(views) * moves

    def act(action: np.ndarray) -> np.ndarray:
        assert np.shape(action) == moves.shape[1:], "act takes one action, of shape (D,)"
        positions.append(positions[-1] + np.resize(action, len(first)))
        return positions[-1].copy()

    path = code.receding_horizon(policy, act, first, n_observe, n_execute, steps)
    return {"path": path, "what the policy saw": views, "moves made": len(positions) - 1}
