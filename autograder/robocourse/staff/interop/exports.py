"""Plans an export: its files, and what importing them will change.

An LMS takes an empty cell as an order to erase, and has no value that means "leave this alone".
So a student whose grade is not known gets no row at all.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from robocourse.errors import InputError
from robocourse.staff.gradebook.facts import EXCUSED, Exported
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake.roster import Person, Roster
from robocourse.staff.interop import import_files
from robocourse.staff.interop.export_grades import Column, Grade, columns_of
from robocourse.staff.interop.import_files import SYSTEMS
from robocourse.staff.interop.lms_copy import LmsCopy, Place, grade_in

NAMED = 20  # students in one remark


@dataclass(frozen=True)
class LmsChange:
    student: str
    header: str
    held: str  # empty if the LMS had no grade
    grade: Grade


@dataclass
class Export:
    files: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    changes: list[LmsChange] = field(default_factory=list)
    unchanged: int = 0
    facts: list[Exported] = field(default_factory=list)


@dataclass
class Filled:
    """One of the LMS's columns, with the cells that the import will write."""

    place: Place
    column: Column
    cells: dict[str, Grade | None] = field(default_factory=dict)


def plan(
    term: Term,
    system: str,
    which: str | None,
    title: str | None,
    missing_as_zero: bool,
    fresh: Roster | None = None,
) -> Export:
    """`which` is as for `columns_of`. `fresh` is a roster that has just come from the LMS."""
    if system not in (*SYSTEMS, "csv"):
        problem = f"--format must be one of {', '.join(SYSTEMS)}, csv or feedback."
        if system == "gradescope":
            problem += " Gradescope imports no scores."
        raise InputError(problem)
    if not term.columns:
        raise InputError("Nothing has been graded into this gradebook yet.")
    if which is None and len(term.columns) == 1:
        [which] = term.columns
    if title and which is None:
        raise InputError("--column names one column, so choose its --chapter too.")
    if system == "csv":
        lms_has = LmsCopy(term, system, {}).has_a_grade
        return _plain(term, columns_of(term, which, missing_as_zero, lms_has))
    if not term.enrolled:
        raise InputError(f"This needs {system}'s own export of the class. Give it as --roster.")
    return _ForLms(term, system, which, title).plan(missing_as_zero, fresh)


def _plain(term: Term, columns: list[Column]) -> Export:
    rows: import_files.Rows = [
        (Person(student, term.name(student)), [column.grades.get(student) for column in columns])
        for student in term.students()
    ]
    remarks = [
        f"Left blank ({column.name}, {cause}): {_some(students)}."
        for column in columns
        for cause, students in column.unknown.items()
    ]
    return Export([import_files.plain([column.title for column in columns], rows)], remarks)


class _ForLms:
    def __init__(self, term: Term, system: str, which: str | None, title: str | None) -> None:
        self._term, self._system, self._lms, self._which = term, system, SYSTEMS[system], which
        self._copy = LmsCopy(term, system, {which: title} if which and title else {})
        self._export = Export()
        self._worksheet = self._copy.worksheet(which) if which and system == "moodle" else Roster()
        self._people = self._reachable()

    def plan(self, missing_as_zero: bool, fresh: Roster | None) -> Export:
        filled = []
        for column in columns_of(self._term, self._which, missing_as_zero, self._copy.has_a_grade):
            filled += self._fill(column)
            self._remark_on_teams(column)
        if not filled:
            causes = "".join(f"\n  {remark}" for remark in self._export.remarks)
            raise InputError(f"There is no grade to export yet.{causes}")
        if fresh:
            self._repeat_what_is_there(filled, fresh)
        self._export.files = [self._text(*part) for part in _without_gaps(filled, self._people)]
        if len(self._export.files) > 1:
            self._export.remarks.append(
                f"An empty cell would erase a grade in {self._lms.name}, so the grades are in "
                f"{len(self._export.files)} files that have none. Import them all. For fewer "
                "files, download the LMS's gradebook now, and give it to this command as --roster."
            )
        return self._export

    def _reachable(self) -> dict[str, Person]:
        """Those whom the import can find."""
        term, lms = self._term, self._lms
        if strangers := [each for each in term.students() if each not in term.enrolled]:
            self._remark("Left out, as they are not on the roster", strangers)
        if self._worksheet.people:
            found = {key: p for key, p in self._worksheet.people.items() if key in term.enrolled}
            self._remark("Left out, as they are not on the worksheet", term.enrolled.keys() - found)
            return found
        ids = lms.ids
        if self._system == "moodle":  # its import goes by one kind of id, and fails on a blank one
            has_emails = any("email" in person.keys for person in term.enrolled.values())
            ids = ("email",) if has_emails else ("number",)
            column = "email address" if has_emails else "ID number"
            self._export.remarks.append(f"In Moodle's gradebook import, match users by {column}.")
        found = {
            key: replace(person, row=self._copy.newest_row(key).row)
            for key, person in term.enrolled.items()
            if person.keys.keys() & set(ids)
        }
        if not found:
            advice = "Give its own export as --roster."
            raise InputError(f"The roster has no ids that {lms.name} knows. {advice}")
        self._remark(f"Left out, as they have no id in {lms.name}", term.enrolled.keys() - found)
        return found

    def _fill(self, column: Column) -> list[Filled]:
        filled: dict[str, Filled] = {}
        left = {cause: [*students] for cause, students in column.unknown.items()}
        earlier = [each.grades for each in self._earlier(column)]
        excused_by_us = {key for grades in earlier for key in grades if grades[key] == EXCUSED}
        may_end_an_excuse = column.by_hand | excused_by_us
        for student in self._people:
            if (grade := column.grades.get(student)) is None:
                continue
            place = self._copy.place(column, student)
            held = grade_in(place.held)
            if grade == EXCUSED and not self._lms.can_excuse:
                left.setdefault("excused, which this import cannot say", []).append(student)
            elif held == EXCUSED and grade != EXCUSED and student not in may_end_an_excuse:
                left.setdefault("excused there, but not here", []).append(student)
            else:
                if grade != EXCUSED and column.most:
                    grade = round(grade * place.most / column.most, 2)
                filled.setdefault(place.header, Filled(place, column)).cells[student] = grade
                if grade == held:
                    self._export.unchanged += 1
                else:
                    self._export.changes.append(LmsChange(student, place.header, place.held, grade))
        for cause, students in left.items():
            reachable = [each for each in students if each in self._people]
            self._remark(f"Left as it is in {self._lms.name} ({column.name}, {cause})", reachable)
        self._remark_on_outdated(column, earlier)
        self._require_own_columns(column, list(filled))
        for place in (each.place for each in filled.values()):
            if not place.source:
                remark = f"The roster has no column {place.header!r}. To use another: --column."
                self._export.remarks.append(remark)
            elif place.most != column.most:
                remark = f"{column.name} is scaled from {column.most:g} to {place.most:g} points."
                self._export.remarks.append(remark)
        grades = {k: g for each in filled.values() for k, g in each.cells.items() if g is not None}
        last = earlier[-1] if earlier else {}
        self._remark(
            f"Changed since the last export of {column.name}",
            [
                f"{key} ({grade_text(last[key])} → {grade_text(grade)})"
                for key, grade in grades.items()
                if last.get(key, grade) != grade
            ],
        )
        fact = Exported(system=self._system, column=column.name, grades=grades, headers=[*filled])
        if grades and [fact] != self._earlier(column)[-1:]:
            self._export.facts.append(fact)
        return list(filled.values())

    def _earlier(self, column: Column) -> list[Exported]:
        """Oldest first."""
        exports = (each.fact for each in self._term.records.exports)
        return [e for e in exports if (e.system, e.column) == (self._system, column.name)]

    def _remark_on_outdated(self, column: Column, earlier: list[dict[str, Grade]]) -> None:
        """An import cannot take a grade back, so the TA must."""
        given = {student: grade for grades in earlier for student, grade in grades.items()}
        outdated = given.keys() & self._people.keys() - column.grades.keys()
        self._remark(
            f"An earlier export gave a grade for {column.name} that no longer holds. "
            f"If you imported it, clear it in {self._lms.name} by hand",
            [f"{student} ({grade_text(given[student])})" for student in outdated],
        )

    def _require_own_columns(self, column: Column, headers: list[str]) -> None:
        """Last week's command, with only its chapter changed, must not overwrite last week."""
        newest = {
            e.fact.column: e for e in self._term.records.exports if e.fact.system == self._system
        }
        for name, (fact, _, transaction) in newest.items():
            if name != column.name and (taken := set(headers) & set(fact.headers)):
                raise InputError(
                    f"{min(taken)!r} already got the grades of {name}. Check --chapter and "
                    "--column. If it is that export which was wrong, first run: "
                    f"robocourse grades undo {self._term.ledger.folder} {transaction.command}"
                )

    def _repeat_what_is_there(self, filled: list[Filled], fresh: Roster) -> None:
        """Fills gaps with what the LMS holds right now, which changes nothing there."""
        students = {student for each in filled for student in each.cells} & fresh.people.keys()
        for each in filled:
            for student in students - each.cells.keys():
                held = fresh.people[student].row.get(each.place.header)
                if held == "" or (held and grade_in(held) is not None):
                    each.cells[student] = grade_in(held)

    def _text(self, filled: list[Filled], students: list[str]) -> str:
        rows = [(self._people[key], [each.cells[key] for each in filled]) for key in students]
        if self._worksheet.people:
            return import_files.moodle_worksheet(rows, self._graded_again(filled[0]))
        return self._lms.write([each.place for each in filled], rows)

    def _graded_again(self, filled: Filled) -> dict[str, datetime]:
        """Moodle skips a row that was graded after its date, and our last import did grade it."""
        earlier, found = [each.grades for each in self._earlier(filled.column)], {}
        for student, grade in filled.cells.items():
            others = [each[student] for each in earlier if each.get(student, grade) != grade]
            if others and others[-1] != grade_in(self._copy.place(filled.column, student).held):
                found[student] = self._term.now.replace(second=0, microsecond=0)
        return found

    def _remark_on_teams(self, column: Column) -> None:
        if self._system != "canvas" or column.name not in self._term.chapters:
            return
        teams = defaultdict(list)
        for student in self._people:
            hand_in = self._term.attempts(column.name, student).original
            if hand_in and hand_in.team:
                teams[tuple(hand_in.team)].append(column.grades.get(student))
        self._remark(
            "Before the import, set the assignment in Canvas to grade each student individually, "
            "as grades differ within the teams of",
            [members[0] for members, grades in teams.items() if len(set(grades)) > 1],
        )

    def _remark(self, text: str, students: Iterable[str]) -> None:
        if students := sorted(students):
            self._export.remarks.append(f"{text}: {_some(students)}.")


def _without_gaps(
    filled: list[Filled], people: Iterable[str]
) -> list[tuple[list[Filled], list[str]]]:
    """Splits a table into ones with no gap. The first has every student whose row is complete."""
    complete = [student for student in people if all(student in each.cells for each in filled)]
    others = sorted(set(people) - set(complete))
    parts = defaultdict(list)
    for each in filled:
        if students := tuple(student for student in others if student in each.cells):
            parts[students].append(each)
    tables = [(filled, complete), *((part, list(students)) for students, part in parts.items())]
    return [table for table in tables if table[1]]


def grade_text(grade: Grade) -> str:
    return grade if isinstance(grade, str) else f"{grade:g}"


def _some(students: list[str]) -> str:
    more = f" and {len(students) - NAMED} more" if len(students) > NAMED else ""
    return ", ".join(students[:NAMED]) + more
