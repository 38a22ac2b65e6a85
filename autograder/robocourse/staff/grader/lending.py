"""Follow-through marking: the reference's helper stands in for a student's that has failed."""

from robocourse.judge.bench import Loan
from robocourse.judge.code import remembering
from robocourse.judge.examples import Parameters
from robocourse.judge.marking import Marking
from robocourse.model.chapter import Chapter, Exercise, Experiment
from robocourse.model.submission import Source
from robocourse.runner import wire
from robocourse.runner.connection import CallError
from robocourse.runner.interface import Runner
from robocourse.runner.messages import Cause, Help, Raised, Returned, encode_message
from robocourse.runner.session import Session

REFUSED = encode_message(Raised(Cause.ERROR, ""))


class Lender:
    """Answers a student's calls to a helper from the reference, in a child of its own.

    The arguments come from a submission, so they get limits and never reach the judge's process.
    """

    def __init__(
        self, chapter: Chapter, runner: Runner, reference: Source, parameters: Parameters
    ) -> None:
        self._chapter, self._parameters = chapter, parameters
        self._session = Session(runner, reference, chapter)
        self._ask = remembering(self._call)
        self._seconds: float | None = None

    def helpers_to_lend(self, exercise: Exercise, marking: Marking) -> list[str]:
        """The failed exercises that this one may call, or that the student's code does call."""
        listed = marking.not_passed(self._chapter.dependencies.below(exercise.name))
        others = [name for name in marking.failed_helpers(exercise.name) if name not in listed]
        return listed + [name for name in others if self._is_fair(name, exercise, marking)]

    def loan(self, item: Exercise | Experiment, names: list[str]) -> Loan:
        """For one run of the item's tests."""
        self._seconds = item.seconds
        return Loan(names, self._answer)

    def close(self) -> None:
        self._session.close()

    def _is_fair(self, helper: str, exercise: Exercise, marking: Marking) -> bool:
        """A helper that the chapter does not list must not be a way to get the answer unearned."""
        if marking.marks[helper].status == "missing":
            return False
        holds_the_answer = exercise.name in self._chapter.dependencies.below(helper)
        does_the_same_job = self._parameters.get(helper) == self._parameters.get(exercise.name)
        return not holds_the_answer and not does_the_same_job

    def _answer(self, name: str, arguments: bytes) -> bytes:
        try:
            return self._ask(wire.pack(Help(name, arguments)))
        except CallError:
            return REFUSED

    def _call(self, request: bytes) -> bytes:
        if self._seconds is not None:
            self._session.begin(self._seconds)
            self._seconds = None
        return encode_message(Returned(self._session.call(request)))
