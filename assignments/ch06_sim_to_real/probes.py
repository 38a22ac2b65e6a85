"""Functions that tests run beside your code, to give it a callback or to sum up many draws."""

from typing import Any

import numpy as np
from robokit.experiment import Code

DRAWS = 2000


def drawn(code: Code, name: str, shape: tuple[int, ...], *given: Any) -> np.ndarray:
    result = np.asarray(getattr(code, name)(*given))
    assert result.shape == shape, f"{name} should return the shape {shape}, not {result.shape}."
    return result.astype(float)


def spread(
    code: Code, mean: np.ndarray, log_std: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Calls gaussian_sample on 2,000 copies of this mean, and measures each part."""
    means = np.tile(mean, (DRAWS, 1))
    actions = drawn(code, "gaussian_sample", means.shape, means, log_std, rng)
    return {
        "log_std": np.log(np.maximum(actions.std(axis=0), 1e-9)),
        "offset": (actions.mean(axis=0) - mean) / np.exp(log_std),
    }


def different_actions(code: Code, shape: tuple[int, ...], rng: np.random.Generator) -> int:
    """Calls gaussian_sample twice on zeros of this shape, and counts the different numbers."""
    given = shape, np.zeros(shape), np.zeros(shape[-1]), rng
    return len(np.unique([drawn(code, "gaussian_sample", *given) for _ in range(2)]))


def quartiles(
    code: Code, low: np.ndarray, high: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each setting's quartiles over 2,000 draws, on a log scale where low is 0 and high is 1."""
    settings = drawn(code, "draw_dynamics", (DRAWS, len(low)), low, high, DRAWS, rng)
    found = np.quantile(settings, [0.25, 0.5, 0.75], axis=0)
    return (np.log(np.maximum(found, 1e-30) / low) / np.log(high / low)).T


def different_settings(code: Code, count: int, settings: int, rng: np.random.Generator) -> int:
    """Calls draw_dynamics twice with all bounds 1 and 100, and counts the different numbers."""
    given = (count, settings), np.ones(settings), np.full(settings, 100.0), count, rng
    return len(np.unique([drawn(code, "draw_dynamics", *given) for _ in range(2)]))


def searched(
    code: Code,
    pull: np.ndarray,
    theta: np.ndarray,
    nudge: float,
    alpha: float,
    steps: int,
    wave: float = 0,
) -> np.ndarray:
    """Calls policy_search on sum(pull * theta) - sum(theta)**2, plus wave * sum(sin(3 theta))."""

    def score(at: np.ndarray) -> float:
        assert np.shape(at) == theta.shape, "score takes one set of parameters, of shape (P,)."
        return float(np.dot(pull, at) - np.sum(at) ** 2 + wave * np.sin(np.multiply(3, at)).sum())

    return code.policy_search(score, theta, nudge, alpha, steps)
