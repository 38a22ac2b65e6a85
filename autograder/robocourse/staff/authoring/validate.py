"""`validate`: evidence that a chapter's marks are true. Each check yields what is wrong."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto

from robocourse.course.chapter import ID_NAME, Chapter
from robocourse.files import read_text
from robocourse.judge import marking
from robocourse.judge.check import Checker
from robocourse.judge.code import Code
from robocourse.judge.diagnosis import diagnose, read_diagnoses
from robocourse.judge.findings import agrees
from robocourse.judge.grade import Grader
from robocourse.judge.pictures import painter_for
from robocourse.judge.suite import PUBLIC
from robocourse.judge.trial import Trial
from robocourse.sandbox.launch import Launcher
from robocourse.sandbox.session import Session
from robocourse.sandbox.source import Block
from robocourse.staff.authoring import answers, bundle
from robocourse.staff.authoring.answers import Answer
from robocourse.staff.authoring.build import try_answer
from robocourse.staff.authoring.generated import generated_text
from robocourse.staff.authoring.leaks import Secrets
from robocourse.staff.authoring.passes import PassRecord

HINTS, MISTAKES, HEADROOM = 3, 4, 10
SAMPLE_IDS = [f"student-{number}" for number in range(12)]
SHARED_ANSWERS = 0.25  # of pairs of students, at most, whose findings would pass for each other
REBUILD = "Run `robocourse build`."


class ProblemKind(Enum):
    STALE_TEXT = auto()  # the stub, the lab notebook or the handout's table is out of date
    INCOMPLETE = auto()
    WRONG_MARK = auto()
    HEADROOM = auto()  # the reference passes, but too close to a time limit
    FIGURE = auto()
    LEAK = auto()


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    text: str

    @property
    def blocks_release(self) -> bool:
        """A release generates its text afresh, and may be made on a slow or busy machine."""
        return self.kind not in (ProblemKind.STALE_TEXT, ProblemKind.HEADROOM)


class Validator:
    def __init__(self, chapter: Chapter, launcher: Launcher, secret: str) -> None:
        self.chapter, self._launcher, self._secret = chapter, launcher, secret
        self._grader = Grader(chapter, launcher, secret, pictures=False)
        self._checker = Checker(chapter, launcher)
        self.mistakes, self.alternatives = answers.mistakes(chapter), answers.alternatives(chapter)
        self.named_by_check = 0
        self.skipped: list[str] = []
        self._reference_seconds: dict[str, float] = {}  # for each item that the reference passes

    def problems(self) -> list[Problem]:
        """Runs every check, and records for `release` whether the chapter may go out."""
        record = PassRecord(self.chapter)
        checks = [
            (ProblemKind.STALE_TEXT, self._generated_text),
            (ProblemKind.INCOMPLETE, self._completeness),
        ]
        # The other checks run the visible tests, so they wait until each exercise has one.
        if all(each.name in self._checker.bench.tests for each in self.chapter.exercises):
            checks += [
                (ProblemKind.WRONG_MARK, self._reference),
                (ProblemKind.HEADROOM, self._headroom),
                (ProblemKind.WRONG_MARK, self._stubs_and_cheap_answers),
                (ProblemKind.WRONG_MARK, self._alternatives),
                (ProblemKind.WRONG_MARK, self._mistakes),
                (ProblemKind.WRONG_MARK, self._findings),
                (ProblemKind.FIGURE, self._figures),
                (ProblemKind.LEAK, self._leaks),
            ]
        with closing(self._grader):
            found = [Problem(kind, text) for kind, check in checks for text in check()]
        record.update(passed=not any(problem.blocks_release for problem in found))
        return found

    def _generated_text(self) -> Iterator[str]:
        for path, text in generated_text(self.chapter).items():
            if not path.exists() or read_text(path) != text:
                yield f"{path.name} is out of date. {REBUILD}"

    def _completeness(self) -> Iterator[str]:
        chapter, hidden, visible = self.chapter, self._grader.bench.tests, self._checker.bench.tests
        for each in chapter.exercises:
            if len(each.hints) != HINTS:
                yield f"{each.name} has {len(each.hints)} hints, not {HINTS}."
            if sum(mistake.exercise == each.name for mistake in self.mistakes) < MISTAKES:
                yield f"{each.name} has fewer than {MISTAKES} mistakes in the catalogue."
            if each.name not in {other.exercise for other in self.alternatives}:
                yield f"{each.name} has no alternative answer."
            if each.name not in visible:
                yield f"{each.name} has no visible test."
        tested = {item.name for item in chapter.tested}
        for name, tests in [*hidden.items(), *visible.items()]:
            for test in tests:
                if name not in tested or "student" not in test.fixtures:
                    yield f"{test.name} must be named after an item, and take `student`."
                if not test.sentence:
                    yield f"{test.name} has no docstring to tell the student what it expects."
        for test in itertools.chain(*hidden.values()):
            if "rng" not in test.fixtures:
                yield f"{test.name} does not take `rng`, so its answer could be hard-coded."
        if chapter.written and not (chapter.solutions / "rubric.md").is_file():
            yield "The written answer has no rubric.md."

    def _reference(self) -> Iterator[str]:
        chapter, data = self.chapter, self.chapter.reference.read_bytes()
        blocks = [Block(None, read_text(chapter.reference))]
        with closing(Session(self._launcher, blocks)) as session:
            values = marking.read_constants(chapter, session)
            for item in chapter.tested:
                trial = self._grader.bench.run(item, session, self._secret)
                if trial.failures:
                    yield f"The reference fails {_why(trial)}"
                else:
                    self._reference_seconds[item.name] = trial.seconds
            for action in session.alerts:
                yield f"The reference would be reported for trying to {action}."
        for finding in chapter.findings:
            truth = self._grader.findings.truth(finding, marking.student_id_in(values))
            if not agrees(values.get(finding.name), truth, finding.tolerance):
                yield f"For the reference's {ID_NAME}, {finding.name} should be {truth!r}."
        for name, mark in self._checker.check(data).items.items():
            if mark.status not in ("passed", "pending"):
                yield f"The reference fails `check` on {name}: {mark.message}"

    def _headroom(self) -> Iterator[str]:
        for item in self.chapter.tested:
            if (seconds := self._reference_seconds.get(item.name, 0)) * HEADROOM > item.seconds:
                yield (
                    f"The reference takes {seconds:.2f} s on {item.name}. Make its tests "
                    f"smaller, or set `seconds` to well over {HEADROOM} times that."
                )

    def _stubs_and_cheap_answers(self) -> Iterator[str]:
        stub = generated_text(self.chapter)[self.chapter.stub].encode()
        for result in (self._grader.grade("", stub), self._checker.check(stub)):
            for name, mark in result.items.items():
                if mark.status not in ("missing", "blocked"):
                    yield f"The untouched stub of {name} is {mark.status}, not missing."
        for answer in answers.cheap_answers(self.chapter):
            if (trial := self._hidden(answer)).passed:
                failed = {failure.test.name for failure in trial.failures}
                tests = self._grader.bench.tests[answer.exercise]
                lax = next(test.name for test in tests if test.name not in failed)
                yield f"`{answer.name}` earns marks from {lax}."

    def _alternatives(self) -> Iterator[str]:
        for answer in self.alternatives:
            for trial in (self._hidden(answer), self._visible(answer)):
                if trial.failures:
                    yield f"The alternative {answer.exercise}__{answer.name} fails {_why(trial)}"

    def _mistakes(self) -> Iterator[str]:
        hidden, visible = map(read_diagnoses, (self.chapter.solutions, self.chapter.folder))
        catalogue = {(each.exercise, each.name, each.says) for each in self.mistakes}
        if any((d.exercise, d.name, d.says) not in catalogue for d in hidden + visible):
            yield f"diagnoses.json is out of date. {REBUILD}"
        for mistake in self.mistakes:
            label = f"The mistake {mistake.exercise}/{mistake.name}"
            trial = self._hidden(mistake)
            if not trial.failures:
                yield f"{label} gets full marks."
                continue
            if trial.status != "timeout":
                trial = self._hidden(mistake, PUBLIC)
            seen = self._visible(mistake)
            for command, run, known in (("grade", trial, hidden), ("check", seen, visible)):
                found = diagnose(run, mistake.exercise, known)
                if found and found.name == mistake.name:
                    self.named_by_check += command == "check"
                elif command == "grade" or run.failures:
                    yield (
                        f"{label} is called {found.name if found else 'nothing'} by `{command}`. "
                        f"{REBUILD} If that does not help, another mistake fails in the same way."
                    )

    def _findings(self) -> Iterator[str]:
        for finding in self.chapter.findings:
            truths = [self._grader.findings.truth(finding, each) for each in SAMPLE_IDS]
            pairs = list(itertools.combinations(truths, 2))
            share = sum(agrees(a, b, finding.tolerance) for a, b in pairs) / len(pairs)
            if share > SHARED_ANSWERS:
                yield f"{finding.name}: a classmate's answer passes {share:.0%} of the time."

    def _figures(self) -> Iterator[str]:
        from robokit.style import draw

        assert self._grader.bench.reference is not None
        for each in self.chapter.experiments + self.chapter.labs:
            reference = Code(self._grader.bench.reference, self.chapter.folder, 0)
            try:
                result = reference.experiment(each.name, **each.preview)
            except ImportError as error:
                if each not in self.chapter.labs:
                    raise
                self.skipped.append(f"The optional lab {each.name} was not tried. {error}")
                continue
            if not draw(painter_for(self.chapter, each), result).alt:
                yield f"The figure of {each.name} has no alt text."
            if not (self.chapter.folder / "images" / f"{each.name}.png").is_file():
                yield f"images/{each.name}.png is missing. {REBUILD}"

    def _leaks(self) -> Iterator[str]:
        secrets = Secrets([self.chapter])
        for name, data in bundle.chapter_files(self.chapter).items():
            yield from secrets.leaks_in(name, data)

    def _hidden(self, answer: Answer, secret: str | None = None) -> Trial:
        bench = self._grader.bench
        return try_answer(self.chapter, self._launcher, bench, answer, secret or self._secret)

    def _visible(self, answer: Answer) -> Trial:
        return try_answer(self.chapter, self._launcher, self._checker.bench, answer)


def _why(trial: Trial) -> str:
    failure = trial.failures[0]
    return f"{failure.test.name}: {type(failure.error).__name__}: {failure.error}"
