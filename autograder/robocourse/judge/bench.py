"""Runs one item's tests on a session, and works out whose fault each failure is."""

import sys
import traceback
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

import numpy as np

from robocourse.judge.code import Send, result_in
from robocourse.judge.compare import Comparer
from robocourse.judge.known_passes import Conversation, KnownPasses
from robocourse.judge.ladder import Rung
from robocourse.judge.mismatch import Listener, Mismatch, Slip, listening
from robocourse.judge.suite import PUBLIC, Secret, fixture
from robocourse.judge.trial import Case, Failure, Trial
from robocourse.model.chapter import Exercise, Experiment
from robocourse.runner.connection import CallError
from robocourse.runner.messages import Cause
from robocourse.runner.session import Helper, Session

LENT_TIME = 3  # a call to a lent function goes through the judge, so the limit is this much longer
# What a result of the wrong form, or out of its range, can make a sound test raise.
FROM_A_RESULT = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


@dataclass(frozen=True)
class Loan:
    """Exercises for which the student's code gets the reference's."""

    names: Sequence[str] = ()
    helper: Helper | None = None


NO_LOAN = Loan()


class Bench:
    """A set of tests, with all that they need besides the student's code."""

    def __init__(
        self, folder: Path, cases: Mapping[str, Sequence[Case]], reference: Send | None = None
    ) -> None:
        self.folder, self.cases, self.reference = folder, cases, reference
        self._known: dict[tuple[str, Secret], KnownPasses] = defaultdict(KnownPasses)
        self._on_reference: dict[tuple[str, Secret], Failure | None] = {}

    def run(
        self,
        item: Exercise | Experiment,
        session: Session,
        secret: Secret = PUBLIC,
        loan: Loan = NO_LOAN,
        shown: bool = False,
    ) -> Trial:
        """`shown` says that a student may see what comes of it. See `Session.begin`."""
        cases = self.cases[item.name]
        trial, doubtful = Trial(len(cases)), []
        try:
            seconds = item.seconds * LENT_TIME if loan.names else item.seconds
            session.begin(seconds, loan.names, loan.helper, shown)
        except CallError as error:
            trial.failures.append(Failure(cases[0], error))
            return trial
        for case in cases:
            known = self._known[case.name, secret]
            talk = known.follow(session.call)
            failure = self._try(case, talk, secret) if talk else None
            if talk is None or failure is None:
                trial.passed.append(case)
                known.add(talk)
                continue
            failure.printed = session.printed
            if isinstance(failure.error, AssertionError | CallError):
                trial.failures.append(failure)
            elif mismatch := self._difference(talk, Comparer(form_only=True)):
                trial.failures.append(Failure(case, mismatch, failure.request, failure.printed))
            elif self._could_be_the_result(failure, talk):
                doubtful.append(failure)
            else:
                trial.test_errors.append(failure)
            if failure.cause in (Cause.CRASH, Cause.TIMEOUT) or trial.status == "missing":
                break
        # Only code that other tests have shown to be wrong is blamed for an exception in a test.
        (trial.failures if trial.serious else trial.test_errors).extend(doubtful)
        trial.borrowed, trial.seconds = sorted(session.borrowed), session.spent()
        return trial

    def failure_of_reference(self, case: Case, secret: Secret) -> Failure | None:
        assert self.reference is not None
        if (key := (case.name, secret)) not in self._on_reference:
            self._on_reference[key] = self._try(case, Conversation(self.reference), secret)
        return self._on_reference[key]

    def _try(self, case: Case, talk: Conversation, secret: Secret) -> Failure | None:
        slips = _Slips(case, talk)
        try:
            with np.errstate(all="ignore"), listening(slips):
                if isinstance(case, Rung):
                    case.run(talk)
                else:
                    files: dict[str, Send] = {"student": talk}
                    if self.reference:
                        files["reference"] = self.reference
                    given = (
                        fixture(n, self.folder, case.name, secret, files) for n in case.fixtures
                    )
                    case.function(*given)
        except Exception as error:
            lines = _lines_in(case, traceback.walk_tb(error.__traceback__))
            return Failure(case, error.with_traceback(None), talk.last_request, lines=lines)
        return slips.first

    def _could_be_the_result(self, failure: Failure, talk: Conversation) -> bool:
        if not talk.exchanges or not isinstance(failure.error, FROM_A_RESULT):
            return False
        return not self.reference or bool(self._difference(talk, Comparer(1e-4, 1e-4)))

    def _difference(self, talk: Conversation, comparer: Comparer) -> Mismatch | None:
        """How the last result differs from the reference's for the same call."""
        if not self.reference or not talk.exchanges:
            return None
        request, reply = talk.exchanges[-1]
        try:
            with listening(_Slips(None, talk)):
                comparer.compare(result_in(reply), result_in(self.reference(request)))
        except Mismatch as mismatch:
            return mismatch.with_traceback(None)
        except Exception:  # the call was made from an earlier result, and the reference refuses it
            return None
        return None


class _Slips(Listener):
    """Keeps the first slip, and lets the test go on to its other comparisons."""

    def __init__(self, case: Case | None, talk: Conversation) -> None:
        self._case, self._talk = case, talk
        self.first: Failure | None = None

    def slipped(self, slip: Slip) -> None:
        if self.first is None and self._case is not None:
            lines = _lines_in(self._case, traceback.walk_stack(sys._getframe()))[::-1]
            self.first = Failure(self._case, slip, self._talk.last_request, lines=lines)


def _lines_in(case: Case, frames: Iterable[tuple[FrameType, int]]) -> tuple[int, ...]:
    if isinstance(case, Rung):
        return ()
    file = case.function.__code__.co_filename
    return tuple(line for frame, line in frames if frame.f_code.co_filename == file)
