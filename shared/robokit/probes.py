"""Probes: functions that a test sends to run beside the student's code, which they get first."""

import copy
import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from robokit.experiment import Code

# A probe that returns a dict uses these for a function's result, and to start a gradient's key.
VALUE_KEY, GRADIENT_KEY = "value", "gradient for "


def samples(code: Code, name: str, count: int, **arguments: Any) -> list[Any]:
    """Calls the function `count` times with the same arguments."""
    function = getattr(code, name)
    return [function(**arguments) for _ in range(count)]


def twice(code: Code, target: str | Callable[..., Any], **arguments: Any) -> list[Any]:
    """Two runs from the same rng, with other seeds for the global random generators."""
    results = []
    for seed in (1, 2):
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed)
        given = copy.deepcopy(arguments)
        if isinstance(target, str):
            results.append(getattr(code, target)(**given))
        else:
            results.append(target(code, **given))
    return results


def gradients(code: Code, name: str, wrt: list[str], **arguments: Any) -> dict[str, Any]:
    """Calls the function on tensors, and takes the gradient of its result."""
    import torch

    tensors = {
        key: torch.tensor(value, requires_grad=key in wrt)
        for key, value in arguments.items()
        if isinstance(value, np.ndarray)
    }
    # Copies, because torch would refuse a change in place to a tensor that collects a gradient.
    copies = {key: tensor.clone() for key, tensor in tensors.items()}
    value = getattr(code, name)(**arguments | copies)
    is_tensor = isinstance(value, torch.Tensor)
    assert is_tensor, f"{name} must return a tensor, not {type(value).__name__}."
    if value.requires_grad:
        # Unequal weights, so that errors in different entries cannot cancel.
        weights = torch.linspace(1, 2, value.numel(), dtype=value.dtype).reshape(value.shape)
        (value * weights).sum().backward()
    found = {VALUE_KEY: value.detach()}
    for key in wrt:
        gradient = tensors[key].grad
        found[GRADIENT_KEY + key] = torch.zeros_like(tensors[key]) if gradient is None else gradient
    return found
