"""The comparisons that chapter tests use. What they record is how a mistake is recognised."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from robokit.probes import GRADIENT_KEY, VALUE_KEY

from robocourse.judge.mismatch import Comparison, Mismatch, Slip, SlipKind, listener

FALSE_FAILURE = 1e-9  # per call of `assert_frequencies`, for right code
RESULT = "the result"
ORDINALS = "first second third fourth fifth sixth".split()


def assert_close(
    actual: Any, expected: Any, what: str = RESULT, *, rtol: float = 1e-5, atol: float = 1e-5
) -> None:
    """Same shape and nearly the same numbers. The defaults pass float32 work on values near 1."""
    __tracebackhide__ = True
    listener().compared(Comparison.VALUES, actual, expected, what, rtol, atol)
    Comparer(rtol, atol).compare(actual, expected, what)


def assert_gradient(
    actual: Any,
    expected: Any,
    what: str = "the gradient",
    *,
    rtol: float = 1e-5,
    atol: float = 1e-5,
) -> None:
    """Like `assert_close`, but a difference costs only a part of the test's marks."""
    __tracebackhide__ = True
    listener().compared(Comparison.GRADIENT, actual, expected, what, rtol, atol)
    Comparer(rtol, atol).compare_gradient(actual, expected, what)


def assert_integers(actual: Any, what: str = RESULT) -> None:
    """It can be used as an index. Floats cost only a part of the test's marks."""
    __tracebackhide__ = True
    listener().compared(Comparison.INTEGERS, actual, None, what, 0, 0)
    if (numbers := as_numbers(actual)) is None:
        raise Mismatch(what, "should be an integer or an array of integers", actual, None)
    if numbers.size and np.asarray(actual).dtype.kind not in "iu":
        problem = f"should be of an integer type, but is of the type {np.asarray(actual).dtype}"
        listener().slipped(Slip(SlipKind.NOT_INTEGERS, Mismatch(what, problem, actual, None)))


def assert_frequencies(
    draws: Any, probabilities: Sequence[float] | np.ndarray, what: str = "outcome"
) -> None:
    """`draws` are independent whole numbers, where i should come up with `probabilities[i]`."""
    __tracebackhide__ = True
    want, got = np.asarray(probabilities, float), as_numbers(draws)
    if got is None or got.ndim != 1 or not got.size or not np.isin(got, range(len(want))).all():
        problem = f"should be one whole number from 0 to {len(want) - 1}"
        raise Mismatch(f"each {what}", problem, None, None)
    shares = np.bincount(got.astype(int), minlength=len(want)) / len(got)
    # Bernstein's inequality, shared out over both tails of every outcome.
    level = math.log(2 * len(want) / FALSE_FAILURE) / len(got)
    variance = np.clip(want * (1 - want), 0, None)
    allowed = np.where(variance > 0, level / 3 + np.sqrt(level**2 / 9 + 2 * level * variance), 1e-9)
    if (np.abs(shares - want) > allowed).any():
        problem = f"over {len(got):,} draws is off by more than chance"
        mismatch = Mismatch(f"the share of each {what}", problem, shares, want)
        mismatch.draws = len(got)
        raise mismatch


@dataclass
class Comparer:
    rtol: float = 0
    atol: float = 0
    form_only: bool = False  # compare the keys, the lengths and the shapes, and no values

    def compare(self, actual: Any, expected: Any, what: str = RESULT) -> None:
        __tracebackhide__ = True
        if isinstance(expected, dict):
            problem = self._dicts(actual, expected, what)
        elif has_parts(expected):
            problem = self._parts(actual, expected, what)
        elif (want := as_numbers(expected)) is not None:
            problem = self._numbers(as_numbers(actual), want)
        elif type(actual) is not type(expected) or (actual != expected and not self.form_only):
            problem = "is not what it should be"
        else:
            problem = None
        if problem:
            raise Mismatch(what, problem, actual, expected, self.rtol, self.atol)

    def compare_gradient(self, actual: Any, expected: Any, what: str) -> None:
        __tracebackhide__ = True
        try:
            self.compare(actual, expected, what)
        except Mismatch as mismatch:
            slip = Slip(SlipKind.GRADIENT, mismatch.with_traceback(None))
        else:
            return
        listener().slipped(slip)

    def _dicts(self, actual: Any, expected: dict[Any, Any], what: str) -> str | None:
        __tracebackhide__ = True
        if not isinstance(actual, dict) or actual.keys() != expected.keys():
            return f"should be a dict with the keys {list(expected)}"
        for key, part in expected.items():
            if is_gradient(key):
                self.compare_gradient(actual[key], part, name_of_entry(key, what))
            else:
                self.compare(actual[key], part, name_of_entry(key, what))
        return None

    def _parts(self, actual: Any, expected: Sequence[Any], what: str) -> str | None:
        __tracebackhide__ = True
        sized = isinstance(actual, tuple | list) or (isinstance(actual, np.ndarray) and actual.ndim)
        if not sized or len(actual) != len(expected):
            return f"should be a {type(expected).__name__} of {len(expected)} items"
        for index, part in enumerate(expected):
            self.compare(actual[index], part, name_of_part(index, what))
        return None

    def _numbers(self, got: np.ndarray | None, want: np.ndarray) -> str | None:
        if got is None:
            return "should be a number or an array of numbers"
        if got.shape != want.shape:
            return f"is {_form(got)}, but should be {_form(want)}"
        with np.errstate(invalid="ignore", over="ignore"):
            near = np.abs(got - want) <= self.atol + self.rtol * np.abs(want)
        if self.form_only or (right := (near & np.isfinite(want)) | (got == want)).all():
            return None
        if got.size == 1:
            return "is wrong"
        first = np.argwhere(~right)[0].tolist()
        return f"is wrong in {(~right).sum()} of {got.size} places, first at {first}"


def is_gradient(key: object) -> bool:
    return isinstance(key, str) and key.startswith(GRADIENT_KEY)


def name_of_entry(key: object, whole: str) -> str:
    if key == VALUE_KEY:
        return whole
    if is_gradient(key):
        return f"the {key}"
    return f"the entry {key!r}" if whole == RESULT else f"the entry {key!r} of {whole}"


def name_of_part(index: int, whole: str) -> str:
    if index >= len(ORDINALS):
        return f"item [{index}] of {whole}"
    if whole == RESULT:
        return f"the {ORDINALS[index]} returned value"
    return f"the {ORDINALS[index]} item of {whole}"


def has_parts(value: Any) -> bool:
    """Whether it is a sequence that is not one array of numbers, such as a tuple of arrays."""
    if isinstance(value, tuple) and not all(map(np.isscalar, value)):
        return True
    return isinstance(value, tuple | list) and as_numbers(value) is None


def as_numbers(value: Any) -> np.ndarray | None:
    """As an array of floats, if it is one."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def _form(array: np.ndarray) -> str:
    return f"of shape {array.shape}" if array.ndim else "a single number"
