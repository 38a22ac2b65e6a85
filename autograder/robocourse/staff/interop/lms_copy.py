"""What the LMS holds, as far as its own exports tell: its columns, their points and its grades."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from robocourse.errors import InputError
from robocourse.staff.gradebook.facts import EXCUSED
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake.roster import Person, Roster
from robocourse.staff.intake.tables import squash
from robocourse.staff.interop.export_grades import Column, Grade

MAXIMUM_IN_HEADER = re.compile(r"(?:Total Pts: (?:up to )?|MaxPoints:)(\d+(?:[.,]\d+)?)")
AFTER_TITLE = re.compile(r" \(\d+\)$| \[Total Pts.*| Points Grade.*")


@dataclass(frozen=True)
class Place:
    """The cell in the LMS that gets one student's grade."""

    header: str
    most: float
    held: str = ""  # what the LMS had in it
    source: Roster | None = None  # the export that shows this. None if the column is new.


def grade_in(cell: str) -> Grade | None:
    if cell.upper() in ("EX", "EXCUSED"):
        return EXCUSED
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", cell) else None


class LmsCopy:
    def __init__(self, term: Term, system: str, titles: dict[str, str]) -> None:
        """`titles` has the LMS's name for a column that a TA names now. Earlier names hold too."""
        self._system, self._named = system, titles
        exports = (each.fact for each in term.records.exports)
        self._remembered = {e.column: e.headers for e in exports if system in (e.system, "csv")}
        self._rosters = term.class_list.newest_first()
        self._headers: dict[str, list[tuple[Roster, str]]] = {}
        self.worksheet = term.worksheet

    def place(self, column: Column, student: str) -> Place:
        """Sections may be separate courses in the LMS, each with a column of its own."""
        title = self._named.get(column.name) or next(
            iter(self._remembered.get(column.name, [])), column.title
        )
        row = self.worksheet(column.name).people.get(student)
        if row and (self._system == "moodle" or (self._system == "csv" and row.cell("grade"))):
            most = _points(row.cell("maximumgrade"), column)
            return Place(title, most, row.cell("grade"), self.worksheet(column.name))
        if not (found := self._found(column)):
            return Place(title, column.most)
        roster, header = next((each for each in found if student in each[0].people), found[0])
        in_header = MAXIMUM_IN_HEADER.search(header)
        most = _points(in_header[1] if in_header else roster.maxima.get(header, ""), column)
        person = roster.people.get(student)
        return Place(header, most, person.row.get(header, "") if person else "", roster)

    def has_a_grade(self, column: Column, student: str) -> bool:
        held = self.place(column, student).held
        return held not in ("", "-", "N/A") and grade_in(held) != 0

    def newest_row(self, student: str) -> Person:
        return next(each.people[student] for each in self._rosters if student in each.people)

    def _found(self, column: Column) -> list[tuple[Roster, str]]:
        """Each roster that has this column, newest first, with its header there."""
        if column.name in self._headers:
            return self._headers[column.name]
        title = self._named.get(column.name)
        titles = [title] if title else self._remembered.get(column.name)
        wanted = set(map(squash, titles or [column.title, *column.other_titles]))
        found: list[tuple[Roster, str]] = []
        for roster in self._rosters:
            fitting = [h for h in _headers(roster) if {squash(h), squash(_title(h))} & wanted]
            if len(fitting) > 1 and not found and self._system != "csv":
                names = ", ".join(fitting)
                raise InputError(f"Several columns fit: {names}. Give one whole as --column.")
            found += [(roster, header) for header in fitting[:1]]
        if not found and self._system not in ("moodle", "csv"):
            headers = [header for roster in self._rosters for header in _headers(roster)]
            _refuse_a_misspelling((titles or [column.title])[0], headers)
        self._headers[column.name] = found
        return found


def _headers(roster: Roster) -> Iterable[str]:
    return next(iter(roster.people.values())).row


def _title(header: str) -> str:
    return AFTER_TITLE.sub("", header)


def _points(text: str, column: Column) -> float:
    most = grade_in(text)
    return most if isinstance(most, float) and most else column.most


def _refuse_a_misspelling(title: str, headers: list[str]) -> None:
    """An LMS makes a new column of any title. Homework 3 beside Homework 2 is no slip."""
    numbers = re.findall(r"\d+", title)
    alike = [each for each in map(_title, headers) if re.findall(r"\d+", each) == numbers]
    if close := difflib.get_close_matches(title, alike, n=1, cutoff=0.85):
        advice = "If not, create the column in the LMS, and give its new export as --roster."
        raise InputError(f"The roster has no column {title!r}. Is it {close[0]!r}? {advice}")
