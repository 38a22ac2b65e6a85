"""One run of `grade`: it grades what the gradebook lacks, and records the results as they come."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from robocourse.judge.results import Result
from robocourse.staff.gradebook.gradebook import Attempt, Change, Gradebook, digest_of
from robocourse.staff.intake.intake import Work
from robocourse.staff.intake.roster import Roster
from robocourse.staff.sandbox.pool import Job, grade_all

EXERCISES_ONLY, INCOMPLETE = "/exercises", "/incomplete"
BATCH = 8  # students, who are simply graded again if the run is killed before they are recorded


class Batch:
    """Records a few students in one transaction, as waiting for the disk can outlast grading."""

    def __init__(self, book: Gradebook) -> None:
        self._book, self._writes = book, list[Callable[[], None]]()

    def add(self, write: Callable[[], None]) -> None:
        self._writes.append(write)
        if len(self._writes) == BATCH:
            self.write()

    def write(self) -> None:
        writes, self._writes = self._writes, []
        with self._book.writing():
            for write in writes:
                write()


@dataclass
class Run:
    book: Gradebook
    job: Job
    roster: Roster
    never_lower: bool = False
    graded: int = 0
    reused: int = 0
    moved: list[tuple[str, float, float]] = field(default_factory=list)  # student, from, to
    remarks: list[str] = field(default_factory=list)

    def grade(
        self, works: Iterator[Work], workers: Executor | None, window: int, tick: Callable[[], None]
    ) -> None:
        job, book = self.job, self.book
        tests = job.tests + EXERCISES_ONLY * job.functions_only

        batch = Batch(book)

        def ungraded() -> Iterator[tuple[Work, bytes]]:
            for work in works:
                digest = "" if work.data is None else digest_of(work.data)
                # A full result is never replaced by one for the exercises alone.
                known = [t for t in (job.tests, tests) if book.result(job.chapter, digest, t)]
                if work.data is not None and not known:
                    yield work, work.data
                    continue
                batch.add(partial(self._record, work, digest, known[0] if known else ""))
                self.reused += bool(known)
                tick()

        try:
            for work, result in grade_all(job, ungraded(), workers, window):
                batch.add(partial(self._store, work, tests, result))
                self.graded += 1
                tick()
        finally:
            batch.write()

    def outdated(self, students: list[str]) -> Iterator[Work]:
        """Stored work that still has a mark from other tests, as this download did not hold it."""
        for student in students:
            old = self.book.attempt(self.job.chapter, student)
            if old and old.digest and not old.tests.startswith(self.job.tests):
                yield Work(student, old, self.book.blob(old.digest))

    def _store(self, work: Work, tests: str, result: Result) -> None:
        version = tests + INCOMPLETE * (not result.complete)
        digest = self.book.add_blob(work.data or b"")
        self.book.add_result(digest, version, result)
        self._record(work, digest, version)

    def _record(self, work: Work, digest: str, tests: str) -> None:
        book, chapter = self.book, self.job.chapter
        attempt = replace(work.attempt, digest=digest, tests=tests)
        earlier = book.attempt(chapter, work.student)
        if earlier and earlier.digest == digest:
            attempt.time = attempt.time or earlier.time
            attempt.floors = earlier.floors
            if earlier.tests != tests:
                self._compare(work.student, earlier, attempt)
        elif earlier and earlier.digest and _supersedes(earlier, attempt):
            why = "is older" if digest else "cannot be graded"
            self.remarks.append(f"{work.student}: kept the stored work, as this hand-in {why}.")
            return
        if attempt == earlier:
            return
        book.add_attempt(chapter, work.student, attempt)
        unmatched = attempt.origin != work.student and attempt.origin not in self.roster.people
        if not earlier and unmatched and book.attempt(chapter, attempt.origin):
            book.add_changes([Change(chapter, attempt.origin, "alias", work.student)])

    def _compare(self, student: str, earlier: Attempt, attempt: Attempt) -> None:
        """The same file under new tests."""
        before, after = (
            self.book.result(self.job.chapter, each.digest, each.tests)
            for each in (earlier, attempt)
        )
        if not before or not after:
            return
        old = _marks(before, earlier.floors)
        if self.never_lower:
            attempt.floors = old
        new = _marks(after, attempt.floors)
        if any(old[name] != new[name] for name in old.keys() & new.keys()):
            self.moved.append((student, round(sum(old.values()), 2), round(sum(new.values()), 2)))


def _supersedes(stored: Attempt, new: Attempt) -> bool:
    return not new.digest or bool(stored.time and new.time and new.time < stored.time)


def _marks(result: Result, floors: dict[str, float]) -> dict[str, float]:
    return {
        name: min(mark.max_score, max(mark.score or 0, floors.get(name, 0)))
        for name, mark in result.items.items()
    }
