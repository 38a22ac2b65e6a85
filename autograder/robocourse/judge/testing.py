"""What hidden tests of several chapters need: round inputs, and one call put to both files."""

from collections.abc import Callable
from typing import Any

import numpy as np
from robokit.probes import twice

from robocourse.judge.code import FileProxy
from robocourse.judge.compare import Comparer, assert_close
from robocourse.judge.mismatch import Mismatch, Slip, SlipKind, listener


def tenths(rng: np.random.Generator, low: float, high: float, *shape: int) -> np.ndarray:
    """Random numbers that are easy to read in a failing example."""
    return rng.uniform(low, high, shape).round(1)


def assert_same(
    student: FileProxy, reference: FileProxy, name: str, *given: Any, **tolerance: Any
) -> None:
    __tracebackhide__ = True
    assert_close(*(getattr(each, name)(*given) for each in (student, reference)), **tolerance)


def assert_same_probe(
    student: FileProxy,
    reference: FileProxy,
    probe: Callable[..., Any],
    /,
    *given: Any,
    **named: Any,
) -> None:
    __tracebackhide__ = True
    assert_close(*(each.probe(probe, *given, **named) for each in (student, reference)))


def assert_draws_from_rng(
    student: FileProxy, target: str | Callable[..., Any], /, **arguments: Any
) -> None:
    """The same `rng` gives the same result. `target` is an exercise's name, or a probe."""
    __tracebackhide__ = True
    first, second = student.probe(twice, target, **arguments)
    try:
        Comparer(1e-9, 1e-9).compare(first, second)
    except Mismatch:
        mismatch = Mismatch("the result", "differs between two runs from the same rng", None, None)
        listener().slipped(Slip(SlipKind.GLOBAL_RANDOMNESS, mismatch))
