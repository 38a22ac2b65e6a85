"""Runs one item's tests on a session, and records how each failure came about."""

import inspect
import traceback
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from robokit.experiment import final

from robocourse.course.chapter import Exercise, Experiment
from robocourse.judge.code import Send
from robocourse.judge.compare import Mismatch, show
from robocourse.judge.replay import Passes
from robocourse.judge.results import Example, Status
from robocourse.judge.suite import PUBLIC, Secret, Test, fixture
from robocourse.sandbox.calls import BadResultError, Call
from robocourse.sandbox.session import CallError, Helper, Session

STATUS_BY_CAUSE: dict[str, Status] = {
    "stub": "missing",
    "undefined": "missing",
    "error": "error",
    "crash": "error",
    "timeout": "timeout",
    "result": "failed",
}


@dataclass
class Failure:
    test: Test
    error: BaseException
    call: Call | None = None
    printed: str = ""
    lines: tuple[int, ...] = ()  # where the test file was, at each level

    @property
    def cause(self) -> str:
        return self.error.cause if isinstance(self.error, CallError) else "result"

    @property
    def problem(self) -> str:
        if isinstance(self.error, Mismatch):
            return self.error.sentence
        if isinstance(self.error, CallError | AssertionError):
            return str(self.error)[:2500]
        return "The result does not have the form that the docstring describes."

    def example(self, parameters: dict[str, list[str]]) -> Example:
        example = Example(self.problem, printed=self.printed)
        if isinstance(self.error, Mismatch) and self.error.expected is not None:
            example.expected, example.actual = show(self.error.expected), show(self.error.actual)
        if call := self.call:
            args, kwargs = call.args, call.kwargs
            if isinstance(call.target, str):
                example.call, names = f"Call to {call.target}", parameters.get(call.target, [])
            elif call.target is final:
                example.call, names, args, kwargs = "Run with these settings", [], (), call.args[1]
            else:
                example.call = (inspect.getdoc(call.target) or "").partition("\n")[0].rstrip(".")
                names = list(inspect.signature(call.target).parameters)[1:]
            names = [*names, *(f"argument {i + 1}" for i in range(len(names), len(args)))]
            given = dict(zip(names, args, strict=False)) | kwargs
            example.inputs = {name: show(value) for name, value in given.items()}
        return example


@dataclass
class Trial:
    total: int
    passed: int = 0
    failures: list[Failure] = field(default_factory=list)
    borrowed: list[str] = field(default_factory=list)
    seconds: float = 0

    @property
    def status(self) -> Status:
        if not self.failures:
            return "passed"
        statuses = [STATUS_BY_CAUSE[failure.cause] for failure in self.failures]
        if statuses[0] == "missing" and not self.passed:
            return "missing"
        return "timeout" if "timeout" in statuses else "error" if "error" in statuses else "failed"

    @property
    def may_be_spoilt(self) -> bool:
        """Whether another exercise's doings in the same child could be the cause."""
        return self.status in ("failed", "error")

    @property
    def simplest(self) -> Failure:
        """The failure to show: one that explains the status, with the least to read."""
        telling = [f for f in self.failures if STATUS_BY_CAUSE[f.cause] == self.status]
        return min(telling or self.failures, key=_size)


@dataclass
class Bench:
    """A set of tests, with all that they need besides the student's code."""

    folder: Path
    tests: dict[str, list[Test]]
    reference: Send | None = None
    _passes: dict[tuple[str, Secret], Passes] = field(default_factory=lambda: defaultdict(Passes))

    def run(
        self,
        item: Exercise | Experiment,
        session: Session,
        secret: Secret,
        lend: list[str] | None = None,
        helper: Helper | None = None,
    ) -> Trial:
        tests = self.tests[item.name]
        trial = Trial(len(tests))
        try:
            session.begin(item.seconds, lend or [], helper, public=secret == PUBLIC)
        except CallError as error:
            trial.failures.append(Failure(tests[0], error))
            return trial
        for test in tests:
            if failure := self._try(test, session, secret):
                trial.failures.append(failure)
                if failure.cause in ("crash", "timeout") or trial.status == "missing":
                    break
            else:
                trial.passed += 1
        trial.borrowed, trial.seconds = sorted(session.borrowed), session.spent()
        return trial

    def _try(self, test: Test, session: Session, secret: Secret) -> Failure | None:
        passes = self._passes[test.name, secret]
        if (talk := passes.follow(session.call)) is None:
            return None
        files: dict[str, Send] = {"student": talk}
        if self.reference:
            files["reference"] = self.reference
        given = {
            name: fixture(name, self.folder, test.name, secret, files) for name in test.fixtures
        }
        try:
            with np.errstate(all="ignore"):
                test.function(**given)
        except Exception as error:
            file, path = test.function.__code__.co_filename, traceback.walk_tb(error.__traceback__)
            lines = tuple(line for frame, line in path if frame.f_code.co_filename == file)
            if isinstance(error, BadResultError):
                error = CallError("result", str(error))
            last = given["student"].last_call
            return Failure(test, error.with_traceback(None), last, session.printed, lines)
        passes.add(talk)
        return None


def _size(failure: Failure) -> int:
    if failure.call is None:
        return 0
    values = [*failure.call.args, *failure.call.kwargs.values()]
    return sum(v.size if isinstance(v, np.ndarray) else 1 for v in values)
