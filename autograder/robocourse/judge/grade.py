"""`grade` for one file: hidden tests on secret inputs, then feedback from public ones."""

from contextlib import closing
from dataclasses import dataclass

from robocourse.course.chapter import Chapter, Exercise, Experiment, Item
from robocourse.errors import InputError
from robocourse.files import read_text
from robocourse.judge import marking
from robocourse.judge.code import in_process, load_here, remembering
from robocourse.judge.diagnosis import Diagnosis, diagnose, read_diagnoses
from robocourse.judge.findings import Findings
from robocourse.judge.pictures import Pictures
from robocourse.judge.results import Example, Mark, Result
from robocourse.judge.suite import PUBLIC, Secret, collect
from robocourse.judge.trial import Bench, Trial
from robocourse.model.flags import Flag, FlagKind
from robocourse.sandbox import wire
from robocourse.sandbox.launch import Launcher
from robocourse.sandbox.serve import Help
from robocourse.sandbox.session import CallError, Session
from robocourse.sandbox.source import Block, UnreadableError, blocks_of

REFUSED = wire.encode_message(wire.Raised("error", ""))


def hidden_bench(chapter: Chapter) -> Bench:
    chapter.require_solutions()
    program = load_here(chapter.reference)
    if program.notes:
        raise InputError(f"{chapter.reference} did not load. {program.notes[0]}")
    tests = collect(chapter.solutions, "test_hidden")
    for item in chapter.tested:
        if item.name not in tests:
            raise InputError(f"{chapter.solutions / 'test_hidden.py'} has no test of {item.name}.")
    return Bench(chapter.folder, tests, remembering(in_process(program)))


class Lender:
    """Answers a student's calls to a helper from the reference, in a child of its own.

    The arguments come from a submission, so they get limits and never reach the judge's process.
    """

    def __init__(self, launcher: Launcher, reference: list[Block]) -> None:
        self.session = Session(launcher, reference)
        self._ask = remembering(self._call)
        self._seconds: float | None = None

    def allow(self, seconds: float) -> None:
        self._seconds = seconds

    def __call__(self, name: str, arguments: bytes) -> bytes:
        try:
            return self._ask(wire.pack(Help(name, arguments)))
        except CallError:
            return REFUSED

    def _call(self, request: bytes) -> bytes:
        if self._seconds is not None:
            self.session.begin(self._seconds, [])
            self._seconds = None
        return wire.encode_message(wire.Returned(self.session.call(request)))


@dataclass
class Attempt:
    """The trial that counts, and the helpers that were lent for it."""

    item: Exercise | Experiment
    trial: Trial
    lent: list[str]
    public: Trial | None = None


class Grader:
    def __init__(
        self,
        chapter: Chapter,
        launcher: Launcher,
        secret: Secret,
        functions_only: bool = False,
        pictures: bool = True,
    ) -> None:
        self.chapter, self.secret, self._launcher = chapter, secret, launcher
        self.bench = hidden_bench(chapter)
        assert self.bench.reference is not None
        self.findings = Findings(chapter, self.bench.reference)
        self.items: list[Item] = [
            item for item in chapter.items if item.kind == "exercise" or not functions_only
        ]
        source = read_text(chapter.reference)
        self._functions_only = functions_only
        self._known: list[Diagnosis] = read_diagnoses(chapter.solutions)
        self._parameters = marking.parameters_in(source)
        self._lender = Lender(launcher, [Block(None, source)])
        self._pictures = Pictures(chapter, self.bench.reference) if pictures else None

    def grade(self, student: str, data: bytes) -> Result:
        try:
            return self.grade_blocks(student, blocks_of(data))
        except UnreadableError as error:
            return self._nothing(student, str(error))

    def grade_blocks(self, student: str, blocks: list[Block]) -> Result:
        if reason := marking.wrong_file(self.chapter, blocks):
            return self._nothing(student, reason)
        with closing(Session(self._launcher, blocks)) as session:
            values = marking.read_constants(self.chapter, session)
            # Taken now, before the file has seen anything that it could write into them.
            result = Result(student, self.chapter.name, {}, list(session.notes))
            marks, failed = self._run_on_secret_inputs(session)
            self._explain(failed, marks, session)
        if not self._functions_only:
            marks |= marking.mark_answers(self.chapter, values, self.findings.mark)
            result.claimed_id = marking.student_id_in(values)
        result.items = {item.name: marks[item.name] for item in self.items}
        for action in session.alerts:
            result.flags.append(Flag(FlagKind.FORBIDDEN_ACTION, f"The code tried to {action}."))
        if all(mark.status == "missing" for mark in marks.values() if mark.kind == "exercise"):
            result.notes.append("No exercise is attempted. Is this the untouched starter file?")
        return result

    def replay(self, data: bytes, item: Exercise | Experiment) -> dict[str, Example]:
        """For a TA: each hidden test that the file fails, on the inputs that gave the mark."""
        with closing(Session(self._launcher, blocks_of(data), keep_output=True)) as session:
            trial = self.bench.run(item, session, self.secret)
        return {each.test.name: each.example(self._parameters) for each in trial.failures}

    def close(self) -> None:
        self._lender.session.close()

    def _nothing(self, student: str, reason: str) -> Result:
        result = Result.nothing(student, self.chapter, self.items, reason)
        result.flags.append(Flag(FlagKind.NOTHING_TO_GRADE, f"Nothing could be graded. {reason}"))
        return result

    def _run_on_secret_inputs(self, session: Session) -> tuple[dict[str, Mark], list[Attempt]]:
        marks: dict[str, Mark] = {}
        failed = []
        for item in self.items:
            if not isinstance(item, Exercise | Experiment):
                continue
            waiting = marking.waiting_for(self.chapter, item, marks)
            if waiting and isinstance(item, Experiment):
                marks[item.name] = marking.blocked(item, waiting)
                continue
            attempt = self._attempt(item, session, waiting)
            marks[item.name] = mark = marking.mark_trial(item, attempt.trial)
            if attempt.trial.failures:
                failed.append(attempt)
            elif borrowed := attempt.trial.borrowed:
                mark.message = f"Marked with a correct {' and '.join(borrowed)} in place of yours."
        return marks, failed

    def _attempt(self, item: Exercise | Experiment, session: Session, lend: list[str]) -> Attempt:
        """Follow-through: right helpers stand in for failed ones, and the better mark counts."""
        attempt = self._confirmed(item, session, lend)
        if attempt.trial.may_be_spoilt and attempt.trial.borrowed:
            own = self._confirmed(item, session, [])
            return own if own.trial.passed > attempt.trial.passed else attempt
        return attempt

    def _confirmed(self, item: Exercise | Experiment, session: Session, lend: list[str]) -> Attempt:
        """One child serves every exercise, so a failure counts only where no other has run."""
        attempt = Attempt(item, self._run(item, session, self.secret, lend), lend)
        if attempt.trial.may_be_spoilt:
            # The public run gets a new child, and the second secret run shares that one.
            attempt.public = self._run(item, session, PUBLIC, lend)
            attempt.trial = self._run(item, session, self.secret, lend)
        return attempt

    def _run(
        self, item: Exercise | Experiment, session: Session, secret: Secret, lend: list[str]
    ) -> Trial:
        self._lender.allow(item.seconds)
        return self.bench.run(item, session, secret, lend, self._lender)

    def _explain(self, failed: list[Attempt], marks: dict[str, Mark], session: Session) -> None:
        for attempt in failed:
            item, mark = attempt.item, marks[attempt.item.name]
            if mark.status != "timeout":
                trial = attempt.public or self._run(item, session, PUBLIC, attempt.lent)
                marking.explain(mark, item.name, trial, self._known, self._parameters)
            # An endless loop is not run a second time.
            elif found := diagnose(attempt.trial, item.name, self._known):
                mark.mistake, mark.message = found.name, found.says
        for experiment in self.chapter.experiments:
            if self._pictures and (run := marks.get(experiment.name)):
                run.reference_picture = self._pictures.of_reference(experiment)
                if run.status in ("passed", "failed"):
                    run.picture = self._pictures.of_student(experiment, session)
