"""One run of the grader: it grades what the ledger lacks, and records the results as they come."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor

from robocourse.model.results import ChapterResult
from robocourse.staff.gradebook import facts
from robocourse.staff.gradebook.ledger import Ledger
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake.hand_in import HandIn
from robocourse.staff.sandbox.pool import Job, grade_all

# Waiting for the disk can outlast grading, so this many results are recorded together.
# If the run is killed before that, they are simply graded again.
BATCH = 8


def ungraded(term: Term, job: Job, students: list[str]) -> dict[str, HandIn]:
    """Those of these students whose work has no result from this grader."""
    found = {}
    for student in students:
        hand_in = term.attempts(job.chapter, student).counting
        if hand_in and hand_in.gradable and _needs_grading(term, job, hand_in):
            found[student] = hand_in
    return found


def _needs_grading(term: Term, job: Job, hand_in: HandIn) -> bool:
    old = term.result_for(job.chapter, hand_in.work)
    if old is None or not old.complete or old.tests != term.files.tests(job.chapter):
        return True
    if old.exercises_only != job.functions_only:
        return old.exercises_only
    return old.grader != job.version


def marks_to_keep(term: Term, chapter: str, waiting: dict[str, HandIn]) -> Iterator[facts.AnyFact]:
    """For `--never-lower`. They are recorded first, so they hold even if the run is killed."""
    for student, hand_in in waiting.items():
        if not (old := term.result_for(chapter, hand_in.work)):
            continue
        marks = term.ledger.result(old.result).items
        scores = {name: mark.score for name, mark in marks.items() if mark.score}
        yield facts.MarksKept(chapter=chapter, student=student, work=hand_in.work, scores=scores)


def run(
    ledger: Ledger,
    job: Job,
    tests: str,
    hand_ins: list[HandIn],
    workers: Executor | None,
    window: int,
    tick: Callable[[], None],
) -> None:
    batch: list[tuple[str, ChapterResult]] = []

    def record_batch() -> None:
        with ledger.writing():
            ledger.record([_graded(ledger, job, tests, work, result) for work, result in batch])

    files = ((each.work, each.submission(ledger.files.read)) for each in hand_ins)
    for finished in grade_all(job, files, workers, window):
        batch.append(finished)
        tick()
        if len(batch) == BATCH:
            record_batch()
            batch.clear()
    record_batch()


def _graded(ledger: Ledger, job: Job, tests: str, work: str, result: ChapterResult) -> facts.Graded:
    return facts.Graded(
        chapter=job.chapter,
        work=work,
        tests=tests,
        grader=job.version,
        result=ledger.add_result(result),
        exercises_only=job.functions_only,
        complete=result.complete,
    )
