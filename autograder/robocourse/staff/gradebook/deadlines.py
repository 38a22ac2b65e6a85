"""Each student's own deadline for each chapter, and how late they were."""

from collections.abc import Callable, Collection
from datetime import datetime
from functools import cached_property

from robocourse.course.config import Course
from robocourse.staff.gradebook import late
from robocourse.staff.gradebook.gradebook import Attempt, Decisions, Gradebook
from robocourse.staff.intake.roster import Roster


class Deadlines:
    def __init__(
        self,
        book: Gradebook,
        course: Course,
        decisions: Callable[[str, str], Decisions],
        rosters: Collection[Roster],
    ) -> None:
        """`decisions` takes a chapter and a student. `rosters` list everyone who is known."""
        self._book, self._course, self._decisions = book, course, decisions
        self.extra_days: dict[str, float] = {}
        self.unknown: list[str] = []  # those who have extra days, and are not one known student
        for key, days in course.late.extra_days.items():
            matches = [roster.known_as(key.strip()) for roster in rosters]
            students = {found[0].id for found in matches if len(found) == 1}
            self.unknown += [key] * (not students)
            for student in students or {key}:
                self.extra_days[student] = max(days, self.extra_days.get(student, 0))

    @property
    def unknown_text(self) -> str:
        names = ", ".join(map(repr, self.unknown))
        return f"course.toml gives extra_days to {names}, which is not one known student's id."

    def due(self, chapter: str, student: str) -> datetime | None:
        given = self._decisions(chapter, student).get(("due", ""))
        extension = datetime.fromisoformat(str(given.value)) if given else None
        usual, extra = self._course.entries[chapter].due, self.extra_days.get(student, 0)
        return late.deadline(usual, extension, extra, self._course.zone)

    def days_late(self, chapter: str, student: str, attempt: Attempt | None) -> int | None:
        """None if nobody knows when it was handed in."""
        if attempt is None:
            return None
        given, time = self._decisions(chapter, student).get(("time", "")), attempt.time
        if given and given.digest == attempt.digest:
            time = datetime.fromisoformat(str(given.value))
        if not time:
            return None
        due = self.due(chapter, student)
        return late.days_late(time, due, self._course.late, self._course.zone) if due else 0

    def slip_days_left(self, chapter: str, student: str) -> int:
        """Slip days go to the earliest deadlines first."""
        left = self._course.late.slip_days
        for name in self._in_order[: self._in_order.index(chapter)]:
            if left > 0 and ("excused", "") not in self._decisions(name, student):
                left -= self.days_late(name, student, self._book.attempt(name, student)) or 0
        return max(0, left)

    @cached_property
    def _in_order(self) -> list[str]:
        entries = self._course.entries.values()
        return [e.name for e in sorted(entries, key=lambda e: e.due.timestamp() if e.due else 0)]
