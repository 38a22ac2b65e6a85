"""Functions that tests run beside your code, to give it a velocity field."""

import numpy as np
import torch
from robokit.experiment import Code, Result
from torch import Tensor


class Field:
    """The velocity a x + b tau + c. It notes the dtype of tau at each call."""

    def __init__(self, abc: list[float]) -> None:
        self.abc = torch.tensor(abc, dtype=torch.float64, requires_grad=True)
        self.dtypes: list[str] = []

    def __call__(self, x: Tensor, tau: Tensor) -> Tensor:
        assert isinstance(x, Tensor) and x.ndim == 3, "velocity needs x as a tensor (B, K, D)."
        assert isinstance(tau, Tensor), "velocity needs tau as a tensor, not a plain number."
        assert tau.shape == x.shape[:1], "velocity needs one time for each chunk: tau must be (B,)."
        self.dtypes.append(str(tau.dtype))
        a, b, c = self.abc
        return a * x + b * tau.reshape(-1, 1, 1) + c


def flow_loss(
    code: Code, abc: list[float], actions: np.ndarray, noise: np.ndarray, tau: np.ndarray
) -> Result:
    """flow_matching_loss, where velocity(x, tau) = a x + b tau + c."""
    field = Field(abc)
    loss = code.flow_matching_loss(field, *map(torch.tensor, (actions, noise, tau)))
    _backward(loss)
    return {"loss": loss, "gradient for a, b and c": _gradient(field.abc)}


def integrate(code: Code, abc: list[float], noise: np.ndarray, steps: int) -> Result:
    """euler_integrate, where velocity(x, tau) = a x + b tau + c."""
    field = Field(abc)
    chunks = code.euler_integrate(field, torch.tensor(noise), steps)
    return {"chunks": chunks, "calls of velocity": len(field.dtypes)}


def integrate_and_note_tau(code: Code, abc: list[float], noise: np.ndarray, steps: int) -> Result:
    """euler_integrate, where velocity(x, tau) = a x + b tau + c; and the dtype that tau has."""
    field = Field(abc)
    chunks = code.euler_integrate(field, torch.tensor(noise), steps)
    return {"chunks": chunks, "dtype of tau": " and ".join(sorted(set(field.dtypes)))}


def integrate_with_gradients(code: Code, abc: list[float], noise: np.ndarray, steps: int) -> Result:
    """euler_integrate, where velocity(x, tau) = a x + b tau + c; and the gradients of the sum."""
    field, start = Field(abc), torch.tensor(noise, requires_grad=True)
    chunks = code.euler_integrate(field, start.clone(), steps)
    _backward(chunks)
    return {
        "chunks": chunks,
        "gradient for noise": _gradient(start),
        "gradient for a, b and c": _gradient(field.abc),
    }


def _backward(result: Tensor) -> None:
    assert isinstance(result, Tensor), f"The result must be a tensor, not {type(result).__name__}."
    if not result.requires_grad:
        return
    try:
        result.sum().backward()
    except RuntimeError as error:
        assert "inplace" not in str(error), "backward fails, as a tensor was changed in place."
        raise


def _gradient(leaf: Tensor) -> Tensor:
    return torch.zeros_like(leaf) if leaf.grad is None else leaf.grad
