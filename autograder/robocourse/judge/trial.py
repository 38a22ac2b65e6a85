"""What came of running one item's tests, and the share of its marks that this earns."""

import pickle
from dataclasses import dataclass, field
from functools import cached_property

from robocourse.judge.ladder import Rung
from robocourse.judge.mismatch import Mismatch, Slip
from robocourse.judge.suite import Test
from robocourse.model.results import Status
from robocourse.runner.connection import CallError
from robocourse.runner.messages import Call, Cause

Case = Test | Rung
SLIP_CREDIT = 0.75  # of a test whose values are all right
STATUS_BY_CAUSE: dict[Cause, Status] = {
    Cause.STUB: "missing",
    Cause.UNDEFINED: "missing",
    Cause.ERROR: "error",
    Cause.MISSING_MODULE: "error",
    Cause.CRASH: "error",
    Cause.TIMEOUT: "timeout",
    Cause.NO_RETURN: "failed",
    Cause.BAD_RESULT: "failed",
}


@dataclass
class Failure:
    case: Case
    error: Exception
    request: bytes | None = None  # of the call that went wrong
    printed: str = ""
    lines: tuple[int, ...] = ()  # where the test file was, at each level

    @cached_property
    def call(self) -> Call | None:
        return pickle.loads(self.request) if self.request else None

    @property
    def cause(self) -> Cause:
        return self.error.cause if isinstance(self.error, CallError) else Cause.BAD_RESULT

    @property
    def owner(self) -> str:
        """The student's function in which an exception was raised."""
        return self.error.owner if isinstance(self.error, CallError) else ""

    @property
    def is_slip(self) -> bool:
        return isinstance(self.error, Slip)

    @property
    def credit(self) -> float:
        return SLIP_CREDIT if self.is_slip else 0

    @property
    def mismatch(self) -> Mismatch | None:
        if isinstance(self.error, Slip):
            return self.error.mismatch
        return self.error if isinstance(self.error, Mismatch) else None

    @property
    def problem(self) -> str:
        if self.mismatch:
            return self.mismatch.sentence
        if isinstance(self.error, CallError | AssertionError):
            return str(self.error)[:2500] or "The result is wrong."
        return "The result does not have the form that the docstring describes."


@dataclass
class Trial:
    total: int
    passed: list[Case] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)  # one at most for each case
    # Tests that raised an exception which is not the student's doing, as far as anyone can tell.
    test_errors: list[Failure] = field(default_factory=list)
    borrowed: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def status(self) -> Status:
        if not self.failures:
            return "passed"
        statuses = [STATUS_BY_CAUSE[failure.cause] for failure in self.failures]
        if statuses[0] == "missing" and not self.passed:
            return "missing"
        if "timeout" in statuses:
            return "timeout"
        return "error" if "error" in statuses else "failed"

    @property
    def share(self) -> float:
        return (len(self.passed) + sum(failure.credit for failure in self.failures)) / self.total

    @property
    def serious(self) -> list[Failure]:
        return [failure for failure in self.failures if not failure.is_slip]

    @property
    def may_be_spoilt(self) -> bool:
        """Whether another exercise's doings in the same child could be the cause."""
        return self.status in ("failed", "error") or bool(self.test_errors)

    @property
    def simplest(self) -> Failure:
        """The failure to show: one that explains the status, with the least to read."""
        failures = self.serious or self.failures
        telling = [each for each in failures if STATUS_BY_CAUSE[each.cause] == self.status]
        return min(telling or failures, key=_effort)


def _effort(failure: Failure) -> float:
    """A worked example has rounder numbers than a rung of the same size, so it is preferred."""
    size = len(failure.request or b"")
    return size / 2 if isinstance(failure.case, Test) else size
