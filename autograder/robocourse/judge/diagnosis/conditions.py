"""Says what sets the failing inputs apart from those that pass."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from robocourse.judge.diagnosis.evidence import Diagnosis, Observation
from robocourse.judge.diagnosis.faults import LARGE, largest_in

FEWEST = 3  # inputs on each side
MOST_CONDITIONS = 3  # if more than this fit, the ladder cannot tell which one matters


def condition_of(seen: list[Observation]) -> Diagnosis | None:
    """It counts as a cause only if no other condition divides the inputs in the same way."""
    failing = [set(_facts(each.inputs)) for each in seen if each.failure]
    if len(failing) < FEWEST or len(seen) - len(failing) < FEWEST:
        return None
    passing = [set(_facts(each.inputs)) for each in seen if not each.failure]
    found = sorted(set.intersection(*failing).difference(*passing))
    if not 0 < len(found) <= MOST_CONDITIONS:
        return None
    says = (
        f"Of {len(seen)} public inputs, it is wrong only on the {len(failing)} "
        f"where {' and '.join(found)}."
    )
    return Diagnosis("wrong_in_one_case" if len(found) == 1 else None, says)


def _facts(inputs: dict[str, Any]) -> Iterator[str]:
    counts = {}
    for name, value in inputs.items():
        if hasattr(value, "detach"):
            value = value.detach().numpy()
        if isinstance(value, bool | np.bool_):
            yield f"{name} is {bool(value)}"
        elif value is None:
            yield f"{name} is None"
        elif isinstance(value, int | float | np.number):
            yield from _about_a_number(name, float(value))
            if type(value) is int and value > 0:
                counts[name] = value
        elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
            yield from _about_a_sequence(name, value)
            counts[f"len({name})"] = len(value)
        if largest_in(value) >= LARGE:
            yield f"{name} has a very large value"
    for (first, a), (second, b) in itertools.permutations(counts.items(), 2):
        if a > b:
            yield f"{first} is greater than {second}"
        if a > b > 0 and a % b and not second.startswith("len("):
            yield f"{first} is not a multiple of {second}"


def _about_a_number(name: str, value: float) -> Iterator[str]:
    if value in (0, 1):
        yield f"{name} is {value:g}"
    if value < 0:
        yield f"{name} is negative"
    for special in (0, 1):
        if value != special:
            yield f"{name} is not {special}"


def _about_a_sequence(name: str, value: Any) -> Iterator[str]:
    if len(value) < 2:
        yield f"len({name}) is {len(value)}"
    else:
        yield f"len({name}) is more than 1"
    try:
        array = np.asarray(value)
    except ValueError:
        return
    if array.dtype.kind not in "biuf" or not array.size:
        return
    if array.dtype.kind == "b":
        yield from (f"{name} holds a {each}" for each in np.unique(array).tolist())
        return
    if not isinstance(value, np.ndarray):
        yield f"{name} is a {type(value).__name__}"
    if array.dtype.kind in "iu":
        yield f"{name} holds integers"
    if array.dtype == np.float32:
        yield f"{name} is float32"
    if (array == 0).any():
        yield f"{name} holds a 0"
    if (array < 0).any():
        yield f"{name} holds a negative number"
    if (array < 0).all():
        yield f"all of {name} is negative"
    if array.size > 1 and ((array == array.max(axis=-1, keepdims=True)).sum(axis=-1) > 1).any():
        yield f"{name} has a tie for its largest value"
