"""Values as a student would like to read them."""

from typing import Any

import numpy as np

MOST_ITEMS, MOST_KEYS = 24, 12


def show(value: Any, room: int = 700) -> str:
    """The value as text, cut to about `room` characters."""
    if isinstance(value, np.random.Generator):
        return "a NumPy Generator"
    if hasattr(value, "detach"):
        value = value.detach().numpy()
    if isinstance(value, np.ndarray):
        text = _array(value)
    elif isinstance(value, float):
        text = repr(float(f"{value:.6g}"))
    elif isinstance(value, list | tuple) and room > 0:
        parts = [show(each, room // 2 - 20) for each in value[:MOST_ITEMS]]
        if len(value) > MOST_ITEMS:
            parts.append("…")
        inner = (",\n" if any("\n" in part for part in parts) else ", ").join(parts)
        text = f"[{inner}]" if isinstance(value, list) else f"({inner})"
    elif isinstance(value, dict) and room > 0:
        pairs = list(value.items())[:MOST_KEYS]
        text = "{" + ",\n ".join(f"{key!r}: {show(v, room // 2 - 20)}" for key, v in pairs) + "}"
    elif isinstance(value, list | tuple | dict):
        text = "…"
    elif callable(value):
        text = getattr(value, "__name__", type(value).__name__)
    else:
        text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= max(room, 40) else text[: max(room, 40)] + " …"


def _array(array: np.ndarray) -> str:
    # Four decimals would show an array of tiny numbers as zeros.
    tiny = array.dtype.kind == "f" and array.size > 0 and 0 < np.abs(array).max() < 1e-2
    options: dict[str, Any] = {"precision": 4, "suppress_small": not tiny, "threshold": 100}
    return np.array2string(array, 76, separator=", ", **options).replace("\n\n", "\n")
