"""What hidden tests of several chapters need: round inputs, and one call put to both files."""

from collections.abc import Callable
from typing import Any

import numpy as np

from robocourse.judge.code import FileProxy
from robocourse.judge.compare import assert_close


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
