"""Writes grades in the form that each LMS imports."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from robocourse.errors import InputError
from robocourse.staff.gradebook.facts import EXCUSED
from robocourse.staff.intake.roster import Person
from robocourse.staff.intake.tables import squash, table_text
from robocourse.staff.interop.export_grades import Grade
from robocourse.staff.interop.lms_copy import AFTER_TITLE, Place
from robocourse.staff.private import write_private

Rows = list[tuple[Person, list[Grade | None]]]  # each student, and a grade for each column
GRADE, GRADED_AT = "Grade", "Last modified (grade)"


@dataclass(frozen=True)
class Lms:
    name: str
    ids: tuple[str, ...]  # it finds a student by any of these kinds of id
    write: Callable[[list[Place], Rows], str]
    can_excuse: bool = False


def write_parts(first: Path, texts: list[str]) -> list[Path]:
    """The files after the first are numbered. Returns where they all are."""
    paths = [first]
    for number in range(2, len(texts) + 1):
        paths.append(first.with_name(f"{first.stem}.part-{number}{first.suffix}"))
    for path, text in zip(paths, texts, strict=True):
        write_private(path, text)
    # A part of an earlier export must not be imported with this one.
    part = re.compile(rf"{re.escape(first.stem)}\.part-\d+{re.escape(first.suffix)}")
    for path in first.parent.iterdir():
        if part.fullmatch(path.name) and path not in paths:
            path.unlink()
    return paths


def plain(headers: list[str], rows: Rows) -> str:
    lines = [[person.id, person.name, *_cells(grades)] for person, grades in rows]
    return table_text([["student", "name", *headers], *lines])


def moodle_worksheet(rows: Rows, graded_at: dict[str, datetime]) -> str:
    """`graded_at` replaces the date before which Moodle lets a row change a grade."""
    # Moodle would take an empty cell of comments as an order to erase them.
    header = [name for name in rows[0][0].row if squash(name) != "feedbackcomments"]
    if GRADE not in header or GRADED_AT not in header:
        raise InputError("Download the grading worksheet with Moodle set to English.")
    lines = []
    for person, [grade] in rows:
        cells: dict[str, object] = {**person.row, GRADE: grade}
        if person.id in graded_at:
            cells[GRADED_AT] = graded_at[person.id].isoformat(timespec="seconds")
        lines.append([cells.get(name) for name in header])
    return table_text([header, *lines])


def _canvas(places: list[Place], rows: Rows) -> str:
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    lines: list[list[object]] = [
        [*header, *(place.header for place in places)],
        ["    Points Possible", "", "", "", "", *(place.most for place in places)],
    ]
    for person, grades in rows:
        ids = _ids(person, "lms", "number", "login")
        lines.append([person.name, *ids, person.cell("section"), *_cells(grades)])
    return table_text(lines)


def _moodle(places: list[Place], rows: Rows) -> str:
    lines = [[*_ids(person, "email", "number"), *grades] for person, grades in rows]
    return table_text([["Email address", "ID number", *(p.header for p in places)], *lines])


def _blackboard(places: list[Place], rows: Rows) -> str:
    for place in places:
        if "|" not in place.header or not place.source:
            raise InputError(
                f"Blackboard would import {place.header!r} as text worth 0 points. Create the "
                "column there, give a new export as --roster, and name it with --column."
            )
    lines = [[*_ids(person, "login"), *grades] for person, grades in rows]
    return table_text([["Username", *(place.header for place in places)], *lines], quote_all=True)


def _brightspace(places: list[Place], rows: Rows) -> str:
    titles = [f"{AFTER_TITLE.sub('', place.header)} Points Grade" for place in places]
    lines: list[list[object]] = [["OrgDefinedId", "Username", *titles, "End-of-Line Indicator"]]
    for person, grades in rows:
        ids = [f"#{each}" if each else "" for each in _ids(person, "number", "login")]
        lines.append([*ids, *grades, "#"])
    return table_text(lines)


def _ids(person: Person, *kinds: str) -> list[str]:
    return [person.keys.get(kind, "") for kind in kinds]


def _cells(grades: list[Grade | None]) -> list[object]:
    return ["EX" if grade == EXCUSED else grade for grade in grades]


SYSTEMS = {
    "canvas": Lms("Canvas", ("lms", "number", "login"), _canvas, can_excuse=True),
    "moodle": Lms("Moodle", ("email", "number"), _moodle),
    "blackboard": Lms("Blackboard", ("login",), _blackboard),
    "brightspace": Lms("Brightspace", ("number", "login"), _brightspace),
}
