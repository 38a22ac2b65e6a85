"""Says what sets the failing inputs apart from those that pass."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from robocourse.judge.diagnosis.evidence import Diagnosis, RungOutcome
from robocourse.judge.diagnosis.faults import LARGE, largest_in

FEWEST = 3  # inputs on each side
MOST_CONDITIONS = 2  # if more than this fit, the ladder cannot tell which one matters


@dataclass(frozen=True, order=True)
class Condition:
    text: str
    # Whether inputs often meet it by the way, as when a test happens to use whole numbers.
    incidental: bool = True


def condition_of(seen: list[RungOutcome]) -> Diagnosis | None:
    """It counts as a cause only if no other condition divides the inputs in the same way."""
    failing, passing = [o for o in seen if o.failure], [o for o in seen if not o.failure]
    if min(len(failing), len(passing)) < FEWEST:
        return None
    counts = [_counts(each.inputs) for each in seen]
    varied = {name for name in counts[0] if len({each.get(name) for each in counts}) > 1}
    shared = set.intersection(*(set(_conditions(each.inputs, varied)) for each in failing))
    met_by_passing = Counter(c for each in passing for c in set(_conditions(each.inputs, varied)))
    found = sorted(each for each in shared if not met_by_passing[each])
    if not _is_more_than_one_test(failing, passing):
        found = [each for each in found if not each.incidental]
    if not found:  # a bug in a special case may happen to do no harm on a few of its inputs
        lucky = min(len(failing) // 3, len(passing) - FEWEST)
        found = sorted(c for c in shared if not c.incidental and met_by_passing[c] <= lucky)
    if not 0 < len(found) <= MOST_CONDITIONS:
        return None
    where = " and ".join(each.text for each in found)
    says = f"It is wrong only when {where}, on {len(failing)} of {len(seen)} public inputs."
    return Diagnosis("wrong_in_one_case" if len(found) == 1 else None, says)


def _is_more_than_one_test(failing: list[RungOutcome], passing: list[RungOutcome]) -> bool:
    """If just one test's inputs fail, all that they have in common seems to be the cause."""
    return bool({each.family for each in failing} & {each.family for each in passing})


def _conditions(inputs: dict[str, Any], varied: set[str]) -> Iterator[Condition]:
    for name, value in inputs.items():
        if hasattr(value, "detach"):
            value = value.detach().numpy()
        if isinstance(value, bool | np.bool_):
            yield Condition(f"{name} is {bool(value)}", incidental=False)
        elif value is None:
            yield Condition(f"{name} is None", incidental=False)
        elif isinstance(value, int | float | np.number):
            yield from _about_a_number(name, float(value))
        elif _is_a_sequence(value):
            yield from _about_a_sequence(name, value)
        if largest_in(value) >= LARGE:
            yield Condition(f"{name} has a very large value")
    counts = {name: count for name, count in _counts(inputs).items() if name in varied}
    for (first, a), (second, b) in itertools.permutations(counts.items(), 2):
        if a > b:
            yield Condition(f"{first} is greater than {second}")


def _counts(inputs: dict[str, Any]) -> dict[str, int]:
    counts = {name: value for name, value in inputs.items() if type(value) is int}
    counts.pop("seed", None)
    return counts | {
        f"len({n})": len(value) for n, value in inputs.items() if _is_a_sequence(value)
    }


def _is_a_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or bool(getattr(value, "ndim", 0))


def _about_a_number(name: str, value: float) -> Iterator[Condition]:
    if value in (0, 1):
        yield Condition(f"{name} is {value:g}", incidental=False)
    if value < 0:
        yield Condition(f"{name} is negative")


def _about_a_sequence(name: str, value: Any) -> Iterator[Condition]:
    if len(value) < 2:
        yield Condition(f"len({name}) is {len(value)}", incidental=len(value) > 0)
    try:
        array = np.asarray(value)
    except ValueError:
        return
    if array.dtype.kind not in "biuf" or not array.size:
        return
    if array.dtype.kind == "b":
        for truth in np.unique(array).tolist():
            yield Condition(f"{name} holds a {truth}", incidental=not truth)
        return
    largest = array == array.max(axis=-1, keepdims=True)
    facts = {
        f"{name} holds integers": array.dtype.kind in "iu",
        f"{name} is float32": array.dtype == np.float32,
        f"{name} holds a 0": (array == 0).any(),
        f"{name} holds a negative number": (array < 0).any(),
        f"all of {name} is negative": (array < 0).all(),
        f"{name} has a tie for its largest value": (largest.sum(axis=-1) > 1).any(),
    }
    yield from (Condition(text) for text, holds in facts.items() if holds)
