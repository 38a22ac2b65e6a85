"""The grades that an export gives, and the reasons to refuse one."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from robocourse.errors import InputError
from robocourse.model.chapter import short_name
from robocourse.model.flags import NEEDS_A_RUN
from robocourse.staff.gradebook.deadlines import due_before, still_in_time
from robocourse.staff.gradebook.facts import EXCUSED
from robocourse.staff.gradebook.standing import (
    Standing,
    State,
    points_without_a_result,
    standing_of,
    total_of,
)
from robocourse.staff.gradebook.term import Term

TOTAL = "total"
Grade = float | Literal["excused"]


@dataclass
class Column:
    name: str  # a chapter, an outside column or TOTAL
    title: str
    most: float
    other_titles: list[str] = field(default_factory=list)  # what an LMS might call it
    grades: dict[str, Grade] = field(default_factory=dict)  # only those that are known
    by_hand: set[str] = field(default_factory=set)  # students whose final grade a person set
    unknown: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by cause


def require_current(term: Term, standing: Standing) -> None:
    causes = [flag.text for flag in standing.flags if flag.kind in NEEDS_A_RUN]
    if causes:
        raise InputError(f"{standing.chapter} cannot be exported yet. {causes[-1]}")
    if standing.days_late and term.course.late.slip_days:
        for name in filter(term.unfinished, due_before(term, standing.chapter)):
            raise InputError(
                f"Slip days depend on {name}, and a run of `grade` on it has not finished. "
                "Run the same command again."
            )
    # A misspelt id would cost its owner marks. Without a roster, it may just not have come yet.
    if standing.penalty and term.unknown_accommodations and term.enrolled:
        raise InputError(f"{term.unknown_accommodations} Correct or delete it.")


def columns_of(
    term: Term, which: str | None, missing_as_zero: bool, lms_has: Callable[[Column, str], bool]
) -> list[Column]:
    """`which` is a column or TOTAL. None gives every column, and then the total.

    `lms_has` says whether the LMS holds a grade for a student, other than 0.
    """
    columns = [_empty(term, name) for name in term.columns if which in (None, TOTAL, name)]
    total = Column(TOTAL, f"{term.course.title} total", 100)
    for student in term.students():
        standings = []
        for column in columns:
            standing = standing_of(term, student, column.name)
            require_current(term, standing)
            if standing.result and standing.max_score != column.most:
                raise InputError(
                    f"Only some of {column.name} was graded with --functions-only. "
                    f"Run: {term.regrade_command(column.name)}"
                )
            cause = str(standing.state)
            if missing_as_zero and standing.state is State.NO_WORK:
                cause = _why_not_zero(term, standing, lms_has(column, student))
                if not cause:
                    standing = replace(standing, final=0.0)
            _add(column, standing, cause)
            standings.append(standing)
        if (percentage := total_of(term, standings)) is not None:
            total.grades[student] = percentage
        else:
            total.unknown["a grade in it is not known"].append(student)
    if which == TOTAL:
        return [total]
    return columns if which else [*columns, total]


def _why_not_zero(term: Term, standing: Standing, lms_has_a_grade: bool) -> str:
    if lms_has_a_grade:
        return "no work here, but the LMS has a grade or a hand-in"
    if term.submitted_at(standing.chapter, standing.student):
        return "Moodle has a hand-in that is in no download"
    if term.enrolled and standing.student not in term.enrolled:
        return "not on the roster"
    if standing.chapter in term.records.columns:
        return "no score"
    if standing.student in term.absences(standing.chapter).may_have_sent:
        return "someone else's hand-in may be theirs; see the report"
    if standing.student in term.absences(standing.chapter).in_an_absent_section:
        return "nobody in their section has work here; grade its download first"
    if still_in_time(term, standing.chapter, standing.student):
        return "no work yet, and their deadline has not passed"
    return ""


def _add(column: Column, standing: Standing, cause: str) -> None:
    if standing.state is State.EXCUSED:
        column.grades[standing.student] = EXCUSED
    elif standing.final is None:
        column.unknown[cause].append(standing.student)
    else:
        column.grades[standing.student] = float(standing.final)
    if standing.state is State.SET_BY_HAND:
        column.by_hand.add(standing.student)


def _empty(term: Term, name: str) -> Column:
    return Column(name, name, points_without_a_result(term, name), _other_titles(term, name))


def _other_titles(term: Term, name: str) -> list[str]:
    if name not in term.chapters:
        return []
    number = re.sub(r"^ch0*(\d+)_.*", r"\1", name)
    return [short_name(name), term.chapters[name].title, f"chapter {number}", f"ch {number}"]
