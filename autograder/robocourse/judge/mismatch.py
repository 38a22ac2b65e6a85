"""How a comparison fails, and how the judge listens to the comparisons that a test makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto
from typing import Any

from robocourse.judge.display import show


class Mismatch(AssertionError):
    """`what` names the part of the result that was compared, such as "the gradient for x"."""

    def __init__(
        self, what: str, problem: str, actual: Any, expected: Any, rtol: float = 0, atol: float = 0
    ) -> None:
        # A single word is a name from the docstring, such as v, so it keeps its spelling.
        self.what = f"the returned {what}" if what.isidentifier() else what
        self.sentence = f"{self.what[:1].upper()}{self.what[1:]} {problem}."
        super().__init__(self.sentence)
        self.actual, self.expected, self.rtol, self.atol = actual, expected, rtol, atol
        self.draws = 0  # if `actual` holds shares of random draws, how many draws

    def __str__(self) -> str:
        if self.expected is None:
            return self.sentence
        return f"{self.sentence}\nexpected: {show(self.expected)}\nactual:   {show(self.actual)}"


class SlipKind(Enum):
    CHANGED_ARGUMENT = auto()
    GRADIENT = auto()
    NOT_INTEGERS = auto()
    GLOBAL_RANDOMNESS = auto()


class Slip(AssertionError):
    """A fault beside values that may well be right. It costs only a part of a test's marks."""

    def __init__(self, kind: SlipKind, mismatch: Mismatch) -> None:
        super().__init__(str(mismatch))
        self.kind, self.mismatch = kind, mismatch


class Comparison(Enum):
    VALUES = "values"
    GRADIENT = "gradient"
    INTEGERS = "integers"


class Listener:
    """Under plain pytest nobody listens, so a slip fails its test like anything else."""

    def slipped(self, slip: Slip) -> None:
        __tracebackhide__ = True
        raise slip

    def returned(self, result: Any) -> None:
        pass

    def compared(
        self, how: Comparison, actual: Any, expected: Any, what: str, rtol: float, atol: float
    ) -> None:
        pass


_NOBODY = Listener()
_LISTENER = ContextVar("listener", default=_NOBODY)
listener = _LISTENER.get


@contextmanager
def listening(to: Listener) -> Iterator[None]:
    token = _LISTENER.set(to)
    try:
        yield
    finally:
        _LISTENER.reset(token)
