"""Writes the file that each LMS imports. A grade that is not known is left blank, never 0."""

import difflib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from robocourse.course.chapter import short_name
from robocourse.errors import InputError
from robocourse.judge.results import Mark
from robocourse.staff.gradebook.standing import Standings
from robocourse.staff.intake.roster import Person, Roster
from robocourse.staff.intake.tables import squash, table_text

TOTAL = "total"
MAXIMUM_IN_HEADER = re.compile(r"(?:Total Pts: (?:up to )?|MaxPoints:)(\d+(?:[.,]\d+)?)")
AFTER_TITLE = re.compile(r" \(\d+\)$| \[Total Pts.*| Points Grade.*")


@dataclass
class Column:
    header: str
    most: float
    grades: dict[str, float | str | None]
    exists: bool = False  # in the LMS already
    titles: list[str] = field(default_factory=list)  # what the LMS might call it


@dataclass
class Export:
    text: str
    remarks: list[str]


def export(
    standings: Standings, system: str, which: str | None, title: str | None, missing_as_zero: bool
) -> Export:
    """`which` is a graded chapter, `total`, or None for every graded chapter and the total."""
    if system not in WRITERS:
        extra = " Gradescope imports no scores." * (system == "gradescope")
        raise InputError(f"--format must be one of {', '.join(WRITERS)} or feedback.{extra}")
    if not standings.chapters:
        raise InputError("Nothing has been graded into this gradebook yet.")
    if which is None and len(standings.chapters) == 1:
        which = next(iter(standings.chapters))
    if title and which is None:
        raise InputError("--column names one column, so choose its --chapter too.")
    roster = standings.roster(which if which != TOTAL else None)
    if system == "csv":
        roster = standings.everyone
    elif not roster.people:
        raise InputError(f"This needs {system}'s own export of the class: run `grade --roster`.")

    remarks: list[str] = []
    columns = _columns(standings, which, missing_as_zero, remarks)
    if system != "csv":
        for column in columns:
            _fit(column, roster, title, remarks)
    if system == "moodle" and not any("email" in each.keys for each in roster.people.values()):
        remarks.append("The roster has no emails. In Moodle's import, match users by ID number.")
    if outside := [each for each in standings.students() if each not in roster.people]:
        remarks.append(f"Left out, as they are not on the roster: {', '.join(outside)}.")
    return Export(WRITERS[system](roster, columns), remarks)


def _columns(
    standings: Standings, which: str | None, missing_as_zero: bool, remarks: list[str]
) -> list[Column]:
    names = [name for name in standings.chapters if which in (None, TOTAL, name)]
    columns = {name: Column(name, 0, {}) for name in names}
    total = Column(f"{standings.course.title} total", 100, {})
    blank: dict[str, list[str]] = {}
    maxima: dict[str, set[float]] = {name: set() for name in names}
    for student in standings.students():
        each = [standings.of(student, name) for name in names]
        total.grades[student] = standings.total(each, missing_as_zero)
        for standing in each:
            grade: float | str | None = standing.final
            if standing.result:
                maxima[standing.chapter].add(standing.max_score)
                _require_current(standings, standing.chapter, standing.result.items)
            if standing.penalty:
                _require_known_accommodations(standings)
            if standing.state == "excused":
                grade = "EX"
            elif standing.state == "no work" and missing_as_zero:
                grade = 0
            elif grade is None:
                blank.setdefault(f"{standing.chapter}, {standing.state}", []).append(student)
            columns[standing.chapter].grades[student] = grade
    for name, column in columns.items():
        chapter = standings.chapters[name]
        if len(maxima[name]) > 1:
            raise InputError(f"Only some of {name} was graded with --functions-only. Grade again.")
        column.most = max(maxima[name], default=sum(item.points for item in chapter.items))
        number = re.sub(r"^ch0*(\d+)_.*", r"\1", name)
        column.titles = [short_name(name), chapter.title, f"chapter {number}", f"ch {number}"]
    remarks += [f"Left blank ({why}): {', '.join(who)}." for why, who in blank.items()]
    return [total] if which == TOTAL else [*columns.values(), *[total] * (which is None)]


def _require_current(standings: Standings, chapter: str, marks: dict[str, Mark]) -> None:
    points = {item.name: item.points for item in standings.chapters[chapter].items}
    if any(points.get(name) != mark.max_score for name, mark in marks.items()):
        raise InputError(f"The points of {chapter} have changed. Run `grade` on it again first.")


def _require_known_accommodations(standings: Standings) -> None:
    """A misspelt id would cost its owner marks. Without a roster, it may just not have come yet."""
    if standings.deadlines.unknown and standings.roster().people:
        raise InputError(f"{standings.deadlines.unknown_text} Correct or delete it.")


def _fit(column: Column, roster: Roster, title: str | None, remarks: list[str]) -> None:
    """Use the LMS's own column if it has one, and scale to what that column is out of."""
    first = next(iter(roster.people.values()))
    wanted = {squash(each) for each in ([title] if title else [column.header, *column.titles])}
    found = [h for h in first.row if {squash(h), squash(AFTER_TITLE.sub("", h))} & wanted]
    if len(found) > 1:
        raise InputError(f"Several columns fit: {', '.join(found)}. Give one whole as --column.")
    column.header, column.exists = found[0] if found else title or column.header, bool(found)
    in_header = MAXIMUM_IN_HEADER.search(column.header)
    theirs = in_header[1] if in_header else roster.maxima.get(column.header, "")
    if "participant" in first.keys:
        theirs = _cell(first, "maximumgrade")
    elif not found:
        _refuse_a_misspelling(column.header, first.row)
        remarks.append(f"The roster has no column {column.header!r}. To use another: --column.")
    if re.fullmatch(r"\d+([.,]\d+)?", theirs) and (most := float(theirs.replace(",", "."))):
        if most != column.most and column.most:
            remarks.append(f"Scaled from {column.most:g} to the {most:g} points of the LMS.")
            for student, grade in column.grades.items():
                if isinstance(grade, int | float):
                    column.grades[student] = round(grade * most / column.most, 2)
        column.most = most


def _refuse_a_misspelling(title: str, headers: Iterable[str]) -> None:
    """An LMS makes a new column of any title. Homework 3 beside Homework 2 is no slip."""
    titles = [AFTER_TITLE.sub("", header) for header in headers]
    alike = [each for each in titles if re.findall(r"\d+", each) == re.findall(r"\d+", title)]
    if close := difflib.get_close_matches(title, alike, n=1, cutoff=0.85):
        advice = "If not, create the column in the LMS, and grade with its new export as --roster."
        raise InputError(f"The roster has no column {title!r}. Is it {close[0]!r}? {advice}")


def _cell(person: Person, name: str) -> str:
    return next((cell for header, cell in person.row.items() if squash(header) == name), "")


def _grades(person: Person, columns: list[Column], excused: str | None) -> list[object]:
    found = [column.grades.get(person.id) for column in columns]
    return [excused if grade == "EX" else grade for grade in found]


def _require(roster: Roster, system: str, *kinds: str) -> None:
    if not any(kind in person.keys for person in roster.people.values() for kind in kinds):
        raise InputError(f"The roster has no ids that {system} knows. Grade with its own export.")


def _plain(roster: Roster, columns: list[Column]) -> str:
    rows = [[p.id, p.name, *_grades(p, columns, "EX")] for p in roster.people.values()]
    return table_text([["student", "name", *(column.header for column in columns)], *rows])


def _canvas(roster: Roster, columns: list[Column]) -> str:
    _require(roster, "Canvas", "lms", "number", "login")
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows: list[list[object]] = [
        [*header, *(column.header for column in columns)],
        ["    Points Possible", "", "", "", "", *(column.most for column in columns)],
    ]
    for person in roster.people.values():
        ids = [person.keys.get(kind, "") for kind in ("lms", "number", "login")]
        rows.append([person.name, *ids, _cell(person, "section"), *_grades(person, columns, "EX")])
    return table_text(rows)


def _moodle(roster: Roster, columns: list[Column]) -> str:
    people = list(roster.people.values())
    if "participant" in people[0].keys:
        # The grading worksheet goes back as it came, with its grades filled in.
        header = list(people[0].row)
        if "Grade" not in header or "Last modified (grade)" not in header:
            raise InputError("Download the grading worksheet with Moodle set to English.")
        sheet = [(p.row | {"Grade": _grades(p, columns, None)[0]}).values() for p in people]
        return table_text([header, *map(list, sheet)])
    _require(roster, "Moodle", "email", "number")
    ids = ("email", "number")
    rows = [[*(p.keys.get(k, "") for k in ids), *_grades(p, columns, None)] for p in people]
    return table_text([["Email address", "ID number", *(c.header for c in columns)], *rows])


def _blackboard(roster: Roster, columns: list[Column]) -> str:
    _require(roster, "Blackboard", "login")
    for column in columns:
        if not column.exists or "|" not in column.header:
            raise InputError(
                f"Blackboard would import {column.header!r} as text worth 0 points. Create the "
                "column there, grade with a new export as --roster, and name it with --column."
            )
    people = roster.people.values()
    rows = [[p.keys.get("login", ""), *_grades(p, columns, None)] for p in people]
    return table_text([["Username", *(c.header for c in columns)], *rows], quote_all=True)


def _brightspace(roster: Roster, columns: list[Column]) -> str:
    _require(roster, "Brightspace", "number", "login")
    titles = [f"{AFTER_TITLE.sub('', column.header)} Points Grade" for column in columns]
    rows: list[list[object]] = [["OrgDefinedId", "Username", *titles, "End-of-Line Indicator"]]
    for person in roster.people.values():
        ids = [person.keys.get(kind) and f"#{person.keys[kind]}" for kind in ("number", "login")]
        rows.append([*ids, *_grades(person, columns, None), "#"])
    return table_text(rows)


WRITERS: dict[str, Callable[[Roster, list[Column]], str]] = {
    "canvas": _canvas,
    "moodle": _moodle,
    "blackboard": _blackboard,
    "brightspace": _brightspace,
    "csv": _plain,
}
