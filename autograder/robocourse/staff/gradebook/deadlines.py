"""Each student's own deadline for each chapter, and how late they were."""

from datetime import datetime, timedelta

from robocourse.errors import InputError
from robocourse.staff.gradebook import late
from robocourse.staff.gradebook.attempts import time_of
from robocourse.staff.gradebook.facts import EXCUSED, Extension, FinalGrade
from robocourse.staff.gradebook.term import Term


def deadline(term: Term, chapter: str, student: str) -> datetime | None:
    given = term.records.dossier(chapter, student).decided(Extension)
    extension = given.fact.value if given else None
    usual, extra = term.course.entries[chapter].due, term.extra_days.get(student, 0)
    return late.deadline(usual, extension, extra, term.course.zone)


def handed_in_at(term: Term, chapter: str, student: str) -> datetime | None:
    attempts = term.attempts(chapter, student)
    if attempts.counting is None:
        return None
    return time_of(attempts.counting, attempts, term.records.dossier(chapter, student))


def known_times(term: Term, chapter: str, student: str) -> list[datetime]:
    """Of all the student's hand-ins, whether they count or not."""
    attempts, dossier = term.attempts(chapter, student), term.records.dossier(chapter, student)
    return [time for each in attempts.every.values() if (time := time_of(each, attempts, dossier))]


def days_late(term: Term, chapter: str, student: str) -> int:
    """0 if nobody knows when it was handed in."""
    time = handed_in_at(term, chapter, student)
    if time is None or (due := deadline(term, chapter, student)) is None:
        return 0
    return late.days_late(time, due, term.course.late, term.course.zone)


def due_before(term: Term, chapter: str) -> list[str]:
    """The chapters that get a student's slip days before this one does."""
    entries = term.course.entries.values()
    names = [e.name for e in sorted(entries, key=lambda e: e.due.timestamp() if e.due else 0)]
    return names[: names.index(chapter)]


def slip_days_left(term: Term, chapter: str, student: str) -> int:
    left = term.course.late.slip_days
    for name in due_before(term, chapter) if left else []:
        grade = term.records.dossier(name, student).decided(FinalGrade)
        if not (grade and grade.fact.value == EXCUSED):
            left -= days_late(term, name, student)
    return max(0, left)


def still_in_time(term: Term, chapter: str, student: str) -> bool:
    """Whether work that was handed in now would lose nothing."""
    if (due := deadline(term, chapter, student)) is None:
        return False
    days = late.days_late(term.now, due, term.course.late, term.course.zone)
    return days <= slip_days_left(term, chapter, student)


def require_closed(term: Term, chapter: str) -> None:
    """Raises while anyone could still earn marks by handing this chapter in."""
    policy = term.course.late
    if not term.course.entries[chapter].due:
        raise InputError(f"{chapter} has no due date, so its solutions stay private.")
    students = ["", *term.students(), *term.extra_days]
    last = max(filter(None, (deadline(term, chapter, each) for each in students)))
    days = late.days_that_earn(policy)
    end = last.astimezone(term.course.zone)
    end += timedelta(policy.slip_days + (days or 0), minutes=policy.grace_minutes + 1)
    if term.now < end:
        raise InputError(
            f"Someone may hand in {chapter} until {end:%Y-%m-%d %H:%M %Z}, and earn marks."
        )
    if days is None:
        raise InputError(
            "Late work earns marks however late it is, so the solutions stay private. In "
            "course.toml, set max_days_late under [late]. Work that is later than that gets 0."
        )
