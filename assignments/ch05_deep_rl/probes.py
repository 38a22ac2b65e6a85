"""Functions that tests run beside your code, to exercise a class, a network or a callback."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from robokit.experiment import Code


def filled(code: Code, capacity: int, numbers: list[float], width: int) -> tuple[Any, list[int]]:
    """A buffer with one transition for each number, and its length after each was added."""
    buffer, sizes = code.ReplayBuffer(capacity), []
    for n in numbers:
        state, successor = np.resize([1.0 * n, -n], width), np.resize([n + 1.0, 0], width)
        buffer.add(state, int(n) % 3, n, successor, n % 2 == 0)
        sizes.append(len(buffer))
    return buffer, sizes


def batch_from(buffer: Any, draws: int, width: int, rng: np.random.Generator) -> list[np.ndarray]:
    parts = buffer.sample(draws, rng)
    assert isinstance(parts, Iterable), "sample should return five arrays."
    batch = [np.asarray(part) for part in parts]
    shapes = [part.shape for part in batch]
    wanted = [(draws, width), (draws,), (draws,), (draws, width), (draws,)]
    assert shapes == wanted, f"sample should return arrays of shapes {wanted}, not {shapes}."
    return batch


def replayed(
    code: Code,
    capacity: int,
    numbers: list[float],
    draws: int,
    rng: np.random.Generator,
    width: int = 2,
) -> dict[str, Any]:
    """Adds ([n, -n], n % 3, n, [n + 1, 0], n is even) for each number n, then samples."""
    buffer, sizes = filled(code, capacity, numbers, width)
    batch = batch_from(buffer, draws, width, rng)
    kinds = np.unique(np.column_stack(batch), axis=0)
    return {"sizes": sizes, "rewards": batch[2], "distinct transitions": kinds}


def resampled(code: Code, held: int, batch_size: int, rng: np.random.Generator) -> dict[str, Any]:
    """Samples four batches from a full buffer, then replaces every transition and samples again."""
    buffer, _ = filled(code, held, list(range(held)), 2)
    batches = [tuple(batch_from(buffer, batch_size, 2, rng)[2]) for _ in range(4)]
    size = len(buffer)
    for _ in range(held):
        buffer.add(np.zeros(2), 0, -1.0, np.zeros(2), False)
    return {
        "length of a new buffer": len(code.ReplayBuffer(held)),
        "length after sampling": size,
        "some batch holds a transition twice": any(len(set(b)) < batch_size for b in batches),
        "different batches": len(set(batches)),
        "only new transitions are left": bool((batch_from(buffer, 200, 2, rng)[2] == -1).all()),
    }


def dqn_gradients(
    code: Code,
    online: np.ndarray,
    target: np.ndarray,
    gamma: float,
    bias: float = 0,
    **batch: np.ndarray,
) -> dict[str, Any]:
    """Calls dqn_loss with two networks that multiply the states by these matrices, plus bias."""
    weights = [torch.tensor(each, requires_grad=True) for each in (online, target)]
    names = "states", "actions", "rewards", "successors", "terminated"
    tensors = [torch.tensor(batch[name]) for name in names]
    networks = [lambda states, matrix=each: states @ matrix + bias for each in weights]
    loss = code.dqn_loss(*networks, *tensors, gamma)
    is_tensor = isinstance(loss, torch.Tensor)
    assert is_tensor, f"dqn_loss must return a tensor, not {type(loss).__name__}."
    if loss.requires_grad:
        loss.sum().backward()
    slopes = [torch.zeros_like(each) if each.grad is None else each.grad for each in weights]
    return {"value": loss, "gradient for online": slopes[0], "gradient for target": slopes[1]}


def minibatches(
    code: Code, count: int, epochs: int, batch_size: int, rng: np.random.Generator
) -> dict[str, Any]:
    """Calls ppo_epochs with a `learn` that records its indices and returns 1, 4, 9, 16, ..."""
    sizes: list[int] = []
    seen: list[int] = []

    def learn(indices: np.ndarray) -> float:
        assert np.ndim(indices) == 1, "learn should be given one minibatch, of shape (B,)."
        sizes.append(len(indices))
        seen.extend(np.asarray(indices).tolist())
        return float(len(sizes) ** 2)

    losses = code.ppo_epochs(learn, count, epochs, batch_size, rng)
    return {"sizes": sizes, "indices": np.array(seen), "losses": losses}


def shuffles(
    code: Code, count: int, epochs: int, batch_size: int, rng: np.random.Generator
) -> dict[str, Any]:
    """Calls ppo_epochs twice with one rng, and compares the epochs' minibatches."""
    seen, again = (minibatches(code, count, epochs, batch_size, rng)["indices"] for _ in range(2))
    assert len(seen) == epochs * count, "Each epoch should give learn `count` indices in all."
    orders = seen.reshape(epochs, count)
    groups = np.sort(orders.reshape(epochs, -1, batch_size))
    return {
        "epochs that use each sample once": int((np.sort(orders) == range(count)).all(1).sum()),
        "epochs that are not shuffled": int((orders == range(count)).all(1).sum()),
        "epochs cut into runs of neighbours": int((np.diff(groups) == 1).all((1, 2)).sum()),
        "different orders": len(np.unique(orders, axis=0)),
        "different sets of minibatches": len({frozenset(map(tuple, each)) for each in groups}),
        "the second call repeats the first": np.array_equal(seen, again),
    }
