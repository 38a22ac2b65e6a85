"""Functions that tests run beside your code, to give it a model or look inside a layer."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from robokit.experiment import Code, Result
from torch import Tensor, nn


def decode(code: Code, table: np.ndarray, prompt: np.ndarray, count: int, bins: int) -> Tensor:
    """greedy_decode, where the logits are row (sum of the ids so far) % len(table) of the table."""
    return code.greedy_decode(_model(table, by_place=False), torch.tensor(prompt), count, bins)


def decode_in_order(
    code: Code, table: np.ndarray, prompt: np.ndarray, count: int, bins: int
) -> Tensor:
    """greedy_decode, where the logits are table[(1 ids[0] + 2 ids[1] + ...) % len(table)]."""
    return code.greedy_decode(_model(table, by_place=True), torch.tensor(prompt), count, bins)


def _model(table: np.ndarray, by_place: bool) -> Callable[[Tensor], Tensor]:
    def model(ids: Tensor) -> Tensor:
        is_ids = isinstance(ids, Tensor) and ids.ndim == 2 and not ids.is_floating_point()
        assert is_ids, "model takes a tensor of integers, of shape (B, T)."
        terms = ids * torch.arange(1, ids.shape[1] + 1) if by_place else ids
        return torch.tensor(table)[terms.cumsum(dim=1) % len(table)]

    return model


def _adapter(code: Code, base: nn.Linear, rank: int, alpha: float) -> Any:
    layer = code.LoRALinear(base, rank, alpha)
    shapes = {"a": (rank, base.in_features), "b": (base.out_features, rank)}
    for name, shape in shapes.items():
        factor = getattr(layer, name, None)
        assert isinstance(factor, Tensor), f"self.{name} should be a parameter."
        assert factor.shape == shape, f"self.{name} is {tuple(factor.shape)}, not {shape}."
    return layer


def fresh_adapter(code: Code, inputs: int, outputs: int, rank: int, bias: bool = True) -> Result:
    """LoRALinear(nn.Linear(inputs, outputs, bias), rank, alpha=1.0), just after it is made."""
    base = nn.Linear(inputs, outputs, bias)
    layer = _adapter(code, base, rank, 1.0)
    trainable = [name for name, each in layer.named_parameters() if each.requires_grad]
    return {
        "self.base is the given layer": getattr(layer, "base", None) is base,
        "trainable parameters": ", ".join(sorted(trainable)),
        "b is all zeros": not layer.b.any(),
    }


def start_of_a(code: Code, inputs: int, outputs: int, rank: int) -> Result:
    """How self.a starts in LoRALinear(nn.Linear(inputs, outputs), rank, alpha=1.0)."""
    a = _adapter(code, nn.Linear(inputs, outputs), rank, 1.0).a.detach()
    spread = float(a.std()) * inputs**0.5
    sizes = {"none": spread < 1e-5, "too small": spread <= 0.3, "too large": spread >= 3}
    return {
        # For 200 values or more, this is at least seven standard errors.
        "mean of a is near 0": bool(a.mean().abs() <= a.std() / 2),
        "spread of a": next((word for word, fits in sizes.items() if fits), "about right"),
    }


def adapted(
    code: Code,
    weight: np.ndarray,
    bias: np.ndarray | None,
    a: np.ndarray,
    b: np.ndarray,
    alpha: float,
    x: np.ndarray,
) -> Result:
    """LoRALinear with these values put in it, applied to x; and the gradients of the sum."""
    base = nn.Linear(weight.shape[1], weight.shape[0], bias=bias is not None)
    base.weight.data = torch.tensor(weight).float()
    if bias is not None:
        base.bias.data = torch.tensor(bias).float()
    layer = _adapter(code, base, len(a), alpha)
    layer.a.data, layer.b.data = torch.tensor(a).float(), torch.tensor(b).float()
    given = torch.tensor(x).float().requires_grad_()
    output = layer(given)
    assert isinstance(output, Tensor), "forward must return a tensor."
    if output.requires_grad:
        output.sum().backward()
    found = {"output": output, "output of a second call": layer(given)}
    for name, each in {"a": layer.a, "b": layer.b, "x": given}.items():
        found[f"gradient for {name}"] = torch.zeros_like(each) if each.grad is None else each.grad
    return found
