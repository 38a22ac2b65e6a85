"""Where each student stands: the stored result, with people's decisions and late policy on top."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from robocourse.course.chapter import Chapter
from robocourse.course.config import Course
from robocourse.errors import InputError
from robocourse.judge.results import GRADER_FAILED, NOTHING_GRADED, Result
from robocourse.staff.gradebook import late
from robocourse.staff.gradebook.deadlines import Deadlines
from robocourse.staff.gradebook.gradebook import (
    EVERYONE,
    NOT_GRADED,
    Attempt,
    Change,
    Decisions,
    Gradebook,
)
from robocourse.staff.intake.roster import Person, Roster, id_flags

NO_MARK = (NOT_GRADED, NOTHING_GRADED, GRADER_FAILED)


@dataclass
class Standing:
    student: str
    chapter: str
    max_score: float
    attempt: Attempt | None = None
    result: Result | None = None
    final: float | None = None  # what goes to the LMS; None until it is known
    state: str = "no work"  # or graded, pending, not graded, excused, set by hand
    days_late: int = 0
    penalty: float = 0  # the share that lateness took off
    adjustments: list[str] = field(default_factory=list)  # told to the student
    flags: list[str] = field(default_factory=list)  # told to the TA
    doubts: list[str] = field(default_factory=list)  # the flags that no grade answers

    def flag(self, *flags: str, doubt: bool = False) -> None:
        """A doubt is about whose work this is, or what it tried to do."""
        self.flags += flags
        self.doubts += flags * doubt

    def add_stored_flags(self, flags: list[str]) -> None:
        for flag in flags:
            self.flag(flag, doubt=not flag.startswith(NO_MARK))

    def settle(self, final: float | None, state: str) -> None:
        """A person has decided the grade, so what only stood in its way is no longer flagged."""
        self.final, self.state, self.penalty, self.flags = final, state, 0, list(self.doubts)

    @property
    def summary(self) -> str:
        return self.state if self.final is None else f"{self.final:g}/{self.max_score:g}"

    @property
    def lateness(self) -> str:
        return f" ({self.days_late} d late)" * bool(self.days_late)

    def record(self) -> dict[str, Any]:
        result = self.result or Result(self.student, self.chapter, {})
        record = result.record() | {"max_score": self.max_score}
        record["notes"] = result.notes + self.adjustments + self.flags
        record["score"] = self.result and self.result.score
        return record | {"final": self.final, "state": self.state, "days_late": self.days_late}


class Standings:
    def __init__(self, book: Gradebook, course: Course) -> None:
        self.book, self.course = book, course
        self._rosters: dict[str | None, Roster] = {}
        self._decisions: dict[tuple[str, str], Decisions] = defaultdict(dict)
        changes = book.changes()
        # Work that was filed under a download's own label, and has since been matched.
        self._moved = {(c.chapter, c.student): str(c.value) for c in changes if c.kind == "alias"}
        for change in changes:
            student = self._moved.get((change.chapter, change.student), change.student)
            decisions = self._decisions[change.chapter, student]
            decisions[change.kind, change.item] = change
            if change.value is None:
                del decisions[change.kind, change.item]
        self._handed_in = {pair for pair in book.handed_in() if pair not in self._moved}

    @cached_property
    def chapters(self) -> dict[str, Chapter]:
        """Those that have been graded, in the course's order."""
        graded = {chapter for chapter, _ in self._handed_in}
        return {name: self.course.chapter(name) for name in self.course.entries if name in graded}

    def graded(self, chapter: str) -> str:
        """The full name of a chapter, which must be one of those."""
        if (name := self.course.full_name(chapter)) not in self.chapters:
            raise InputError(f"{name} has not been graded into this gradebook yet.")
        return name

    def roster(self, chapter: str | None = None) -> Roster:
        if chapter not in self._rosters:
            self._rosters[chapter] = self.book.roster(chapter)
        return self._rosters[chapter]

    def students(self, chapter: str | None = None) -> list[str]:
        senders = {student for name, student in self._handed_in if chapter in (None, name)}
        return sorted(senders | self.roster(chapter).people.keys())

    @cached_property
    def everyone(self) -> Roster:
        """The roster, and those who handed in without being on it."""
        people = self.roster().people
        return Roster(
            people.get(each) or Person(each, keys={"id": each}) for each in self.students()
        )

    def name(self, student: str, chapter: str | None = None) -> str:
        person = self.roster(chapter).people.get(student)
        return person.name if person else ""

    @cached_property
    def deadlines(self) -> Deadlines:
        # Only accommodations need them, and reading every chapter's is slow in a large class.
        wanted = self.course.late.extra_days
        rosters = [self.everyone, *map(self.roster, self.chapters)] if wanted else []
        return Deadlines(self.book, self.course, self._decided, rosters)

    def of(self, student: str, chapter: str) -> Standing:
        decisions = self._decided(chapter, student)
        attempt = self.book.attempt(chapter, student)
        points = round(sum(item.points for item in self.chapters[chapter].items), 2)
        standing = Standing(student, chapter, points, attempt)
        if attempt is None:
            standing.flag("On the roster, but no work was found.")
        else:
            standing.state = "not graded"
            standing.add_stored_flags(attempt.flags)
            if result := self.book.result(chapter, attempt.digest, attempt.tests):
                self._add_result(standing, attempt, result, decisions)
                self._add_lateness(standing, attempt, decisions)
        if whole := decisions.get(("score", "")):
            standing.settle(float(whole.value or 0), "set by hand")
            standing.adjustments.append(f"The grade was set to {whole.value:g}: {whole.reason}")
            standing.flag(*self._if_stale(whole, attempt))
        if excused := decisions.get(("excused", "")):
            standing.settle(None, "excused")
            standing.adjustments.append(f"Excused: {excused.reason}")
        return standing

    def total(self, standings: list[Standing], missing_as_zero: bool = False) -> float | None:
        if any(each.state in ("pending", "not graded") for each in standings):
            return None
        parts = [
            late.Part(self.course.entries[s.chapter].weight, s.final and s.final / s.max_score)
            for s in standings
            if s.state != "excused" and s.max_score
        ]
        return late.course_total(parts, self.course.late, missing_as_zero)

    def _decided(self, chapter: str, student: str) -> Decisions:
        return self._decisions.get((chapter, student), {})

    def _add_result(
        self, standing: Standing, attempt: Attempt, result: Result, decisions: Decisions
    ) -> None:
        result.student, result.file = standing.student, attempt.file
        result.notes += attempt.notes
        standing.add_stored_flags(result.flags)
        standing.flag(*id_flags(result.claimed_id, attempt.own_ids), doubt=True)
        result.flags = []
        credited = self._decided(standing.chapter, EVERYONE)
        for name, mark in result.items.items():
            if mark.score is not None and mark.score < attempt.floors.get(name, 0):
                mark.score = min(attempt.floors[name], mark.max_score)
                standing.adjustments.append(f"{name} keeps its mark from before a regrade.")
            if change := credited.get(("score", name)) or decisions.get(("score", name)):
                mark.score = min(float(change.value or 0), mark.max_score)
                if change.student == EVERYONE:
                    mark.score = mark.max_score
                if mark.status == "pending":
                    mark.status, mark.message = "passed" if mark.score else "failed", change.reason
                standing.adjustments.append(f"{name} was set to {mark.score:g}: {change.reason}")
                standing.flag(*self._if_stale(change, attempt))
            elif mark.status == "timeout":
                standing.flag(f"{name} ran out of time.")
        standing.result, standing.max_score = result, result.max_score
        waiting = any(m.score is None and m.max_score for m in result.items.values())
        standing.state, standing.final = ("pending", None) if waiting else ("graded", result.score)

    def _add_lateness(self, standing: Standing, attempt: Attempt, decisions: Decisions) -> None:
        deadlines, who = self.deadlines, (standing.chapter, standing.student)
        days = deadlines.days_late(*who, attempt)
        if days is None and attempt.marked_late and ("due", "") not in decisions:
            standing.flag("The LMS marks this late, but gives no time. No penalty applies.")
        if not days:
            return
        slipped = min(days, deadlines.slip_days_left(*who))
        standing.days_late = days
        standing.penalty = cut = min(1, self.course.late.penalty_per_day * (days - slipped))
        standing.final = standing.final and round(standing.final * (1 - cut), 2)
        covered = f", {slipped} covered by slip days" * bool(slipped)
        penalty = f"{100 * cut:g}% off" if cut else "no penalty"
        standing.adjustments.append(f"{days} day{'s' * (days > 1)} late{covered}: {penalty}.")
        if cut and deadlines.unknown:
            standing.flag(f"{deadlines.unknown_text} Was this student meant?")

    @staticmethod
    def _if_stale(change: Change, attempt: Attempt | None) -> list[str]:
        if change.student == EVERYONE or change.digest == (attempt.digest if attempt else ""):
            return []
        return [f"The file has changed since {change.who} set {change.item or 'the grade'}."]
