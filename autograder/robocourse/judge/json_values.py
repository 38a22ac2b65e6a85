"""A test's inputs and outputs as JSON. What JSON lacks becomes an object that names its type."""

import importlib
import inspect
import sys
from pathlib import Path
from typing import Any

import numpy as np
from robokit.chapters import import_from

CHAPTER = "."  # starts the name of one of the chapter's own modules


class NotStorableError(TypeError):
    pass


def to_json(value: Any, folder: Path, digits: int | None = None) -> Any:
    """With `digits`, floats are rounded, so that the text is the same on every processor."""

    def convert(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
            kind = "array" if isinstance(value, np.ndarray) else "scalar"
            return {kind: [value.dtype.name, value.shape, convert(value.ravel().tolist())]}
        if type(value) is float:
            return value if digits is None else float(f"{value:.{digits}g}")
        if value is None or type(value) in (bool, int, str):
            return value
        if type(value) is list:
            return [convert(each) for each in value]
        if type(value) is tuple:
            return {"tuple": convert(list(value))}
        if type(value) is dict:
            return {"dict": [convert([key, each]) for key, each in value.items()]}
        if isinstance(value, np.random.Generator):
            return {"generator": int(value.integers(1 << 31))}
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            return {"tensor": [convert(value.numpy(force=True)), value.requires_grad]}
        if inspect.isfunction(value) and value.__qualname__.isidentifier():
            return {"function": [_module_of(value, folder), value.__name__]}
        raise NotStorableError(type(value).__name__)

    return convert(value)


def from_json(stored: Any, folder: Path) -> Any:
    if isinstance(stored, list):
        return [from_json(each, folder) for each in stored]
    match stored:
        case {"array": [dtype, shape, numbers]}:
            return np.array(numbers, dtype).reshape(shape)
        case {"scalar": [dtype, _, [number]]}:
            return np.dtype(dtype).type(number)
        case {"tuple": items}:
            return tuple(from_json(items, folder))
        case {"dict": pairs}:
            return dict(from_json(pairs, folder))
        case {"generator": seed}:
            return np.random.default_rng(seed)
        case {"tensor": [array, requires_grad]}:
            import torch

            return torch.from_numpy(from_json(array, folder)).requires_grad_(requires_grad)
        case {"function": [module, name]} if module.startswith(CHAPTER):
            return getattr(import_from(folder, module.removeprefix(CHAPTER)), name)
        case {"function": [module, name]}:
            return getattr(importlib.import_module(module), name)
    return stored


def _module_of(function: Any, folder: Path) -> str:
    if Path(function.__code__.co_filename).parent == folder:
        return CHAPTER + function.__module__.rpartition(".")[2]
    if function.__module__.startswith("robokit."):
        return function.__module__
    raise NotStorableError(function.__qualname__)
