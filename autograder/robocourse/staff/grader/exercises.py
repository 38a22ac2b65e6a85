"""Scores an exercise. Marks come from secret inputs, and feedback comes from public ones."""

from dataclasses import dataclass

from robocourse.judge.bench import Bench
from robocourse.judge.examples import Parameters, example_of
from robocourse.judge.marking import Marking
from robocourse.judge.public import PublicTests
from robocourse.judge.suite import PUBLIC, Secret, Test
from robocourse.judge.trial import Failure, Trial
from robocourse.model.chapter import Chapter, Exercise, Experiment
from robocourse.model.flags import Flag, FlagKind
from robocourse.model.results import Mark, Status
from robocourse.runner.loader import describe
from robocourse.runner.messages import Cause
from robocourse.runner.session import Session
from robocourse.staff.grader.hidden import BrokenTestError
from robocourse.staff.grader.lending import Lender

WAITING = "A test did not run properly. This is not your fault, and the staff will give the mark."


@dataclass
class Evidence:
    """All that was run of one item, with one choice of lent helpers."""

    lent: list[str]
    hidden: Trial
    deciding: Trial | None = None  # the public tests, run only if the hidden ones all pass
    shown: Trial | None = None  # on public inputs, in a child that had seen no secret ones

    @property
    def trial(self) -> Trial:
        """The one that gives the status."""
        if self.deciding and (self.deciding.failures or self.deciding.test_errors):
            return self.deciding
        return self.hidden

    @property
    def status(self) -> Status:
        if self.trial is self.deciding and self.deciding.status == "missing":
            return "failed"
        return self.trial.status

    @property
    def tests(self) -> int:
        """The public tests together count as one more test, which can only take marks away."""
        return self.hidden.total if self.trial is self.hidden else self.hidden.total + 1

    @property
    def share(self) -> float:
        if self.trial is self.hidden:
            return self.hidden.share
        worst = min((each.credit for each in self.trial.failures), default=0)
        return (self.hidden.total + worst) / self.tests


class HiddenMarker:
    """Runs the hidden tests of exercises and experiments."""

    def __init__(
        self,
        chapter: Chapter,
        hidden: Bench,
        public: PublicTests,
        secret: Secret,
        lender: Lender,
        parameters: Parameters,
    ) -> None:
        self._chapter, self._hidden, self._public = chapter, hidden, public
        self._secret, self._lender, self._parameters = secret, lender, parameters

    def exercise(self, exercise: Exercise, marking: Marking) -> Mark:
        best = self._best_evidence(exercise, marking)
        marking.borrowed[exercise.name] = borrowed = best.hidden.borrowed
        mark = self._mark(exercise, best, marking)
        if mark.status == "passed" and borrowed:
            mark.message = f"Marked with a correct {' and '.join(borrowed)} in place of yours."
        if mark.status in ("failed", "error", "timeout"):
            mark.tests_passed, mark.tests_total = len(best.hidden.passed), best.tests
        return mark

    def experiment(self, experiment: Experiment, marking: Marking) -> Mark:
        """It is all or nothing. It gets the helpers with which its exercises passed."""
        below = self._chapter.dependencies.below(experiment.name)
        lend = {name for each in below for name in marking.borrowed.get(each, [])}
        lend.update(marking.not_passed(below))  # these are left out of the course
        return self._mark(
            experiment, self._gather(experiment, marking.session, sorted(lend)), marking
        )

    def _best_evidence(self, exercise: Exercise, marking: Marking) -> Evidence:
        """Right helpers stand in for failed ones, and the better mark counts."""
        session, lend = marking.session, self._lender.helpers_to_lend(exercise, marking)
        first = self._gather(exercise, session, lend)
        if first.status in ("passed", "missing"):
            return first
        if first.trial.borrowed:
            own = self._gather(exercise, session, [])
            return own if own.share > first.share else first
        called = marking.calls.below(exercise.name)
        passed = [name for name in called if name not in marking.not_passed(called)]
        if first.status == "error" and passed:
            # A helper may have a fault that its own tests miss, and that makes its caller crash.
            second = self._gather(exercise, session, lend + passed, confirm=False)
            if second.status == "passed":
                helpers = " or ".join(second.hidden.borrowed)
                text = f"{exercise.name} crashes with their {helpers}, which passes its own tests."
                marking.flags.append(Flag(FlagKind.FAULTY_TEST, text))
                return second
        return first

    def _gather(
        self, item: Exercise | Experiment, session: Session, lend: list[str], confirm: bool = True
    ) -> Evidence:
        """One child serves every exercise, so a failure counts only where no other has run."""
        evidence = self._run_secretly(item, session, lend)
        if confirm and evidence.trial.may_be_spoilt:
            # The run that may be shown gets a new child, and the second secret run shares it.
            shown = self._run_publicly(item, session, lend)
            evidence = self._run_secretly(item, session, lend)
            evidence.shown = shown
        return evidence

    def _run_secretly(
        self, item: Exercise | Experiment, session: Session, lend: list[str]
    ) -> Evidence:
        hidden = self._hidden.run(item, session, self._secret, self._lender.loan(item, lend))
        evidence = Evidence(lend, hidden)
        if not hidden.failures and item.name in self._public.deciding.cases:
            loan = self._lender.loan(item, lend)
            evidence.deciding = self._public.deciding.run(item, session, PUBLIC, loan)
        return evidence

    def _run_publicly(
        self, item: Exercise | Experiment, session: Session, lend: list[str]
    ) -> Trial:
        if isinstance(item, Exercise) and item.name in self._public.visible:
            trial = self._public.study(item, session, self._lender.loan(item, lend))
            if trial.failures:
                return trial
        return self._hidden.run(item, session, PUBLIC, self._lender.loan(item, lend), shown=True)

    def _mark(self, item: Exercise | Experiment, evidence: Evidence, marking: Marking) -> Mark:
        trial = evidence.trial
        if evidence.status == "missing":
            return Mark.of(item, "missing", f"{item.name} is not written yet.")
        self._require_sound_tests(evidence)
        if trial.test_errors:
            error = trial.test_errors[0]
            text = (
                f"{error.case.name} raised {describe(error.error)[:200]} on this student's "
                f"result, so {item.name} has no mark. Mend the test, or set the mark by hand."
            )
            marking.flags.append(Flag(FlagKind.FAULTY_TEST, text))
            return Mark.of(item, "pending", WAITING)
        if not trial.failures:
            return Mark.of(item, "passed")
        share = evidence.share if isinstance(item, Exercise) else 0
        mark = Mark.of(item, evidence.status, _safe_message(trial.simplest), share)
        if evidence.shown and evidence.shown.failures:
            self._explain(mark, item, evidence.shown, evidence.lent, marking)
        return mark

    def _explain(
        self,
        mark: Mark,
        item: Exercise | Experiment,
        shown: Trial,
        lent: list[str],
        marking: Marking,
    ) -> None:
        if isinstance(item, Exercise):
            unlent = [name for name in marking.failed_helpers(item.name) if name not in lent]
            self._public.explain(mark, item, shown, lambda: self._parameters, unlent)
        else:
            mark.message = shown.simplest.problem
            mark.example = example_of(shown.simplest, self._parameters)
        for failure in shown.failures:
            if failure.cause is Cause.MISSING_MODULE:
                text = f"{item.name} needs a package that is not here. {failure.problem}"
                marking.flags.append(Flag(FlagKind.NOT_LOADED, text))
                break

    def _require_sound_tests(self, evidence: Evidence) -> None:
        """A test may take marks only if the reference passes it."""
        bench, secret = self._hidden, self._secret
        if evidence.trial is evidence.deciding:
            bench, secret = self._public.deciding, PUBLIC
        for each in [*evidence.trial.failures, *evidence.trial.test_errors]:
            if failure := bench.failure_of_reference(each.case, secret):
                raise BrokenTestError.of(self._chapter, failure)


def _safe_message(failure: Failure) -> str:
    """Holds nothing that the submission chose, as it may have seen secret inputs."""
    if failure.cause is Cause.TIMEOUT:
        return failure.problem
    if isinstance(failure.case, Test):
        return f"It fails on inputs that are not shown. That test says: {failure.case.sentence}"
    return "It fails on one of the inputs that `robocourse check` tries."
