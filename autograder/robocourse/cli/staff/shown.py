"""Shows standings, changes and history in a terminal."""

import json
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from robocourse.errors import printable
from robocourse.model.chapter import short_name
from robocourse.model.flags import NEEDS_A_RUN, FlagKind
from robocourse.report.terminal import table
from robocourse.staff.gradebook.history import Event, GradeChange
from robocourse.staff.gradebook.standing import Standing, total_of
from robocourse.staff.gradebook.term import Term
from robocourse.staff.interop.exports import Export, grade_text
from robocourse.staff.operations import Receipt

SHOWN_ROWS, SHOWN_NEW_GRADES = 60, 10


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def print_records(standings: Iterable[Standing]) -> None:
    """One JSON list, a record at a time, so that a large class is never held whole."""
    separator = "["
    for standing in standings:
        print(separator, json.dumps(standing.record()), sep="\n", end="")
        separator = ","
    print("[]" if separator == "[" else "\n]")


def print_class(standings: Iterable[Standing]) -> None:
    rows, flagged, count = [], [], 0
    to_mark = Counter[str]()
    for count, each in enumerate(standings, 1):
        flagged += [(each.student, f.text) for f in each.flags if f.kind is not FlagKind.TO_MARK]
        to_mark.update(flag.text for flag in each.flags if flag.kind is FlagKind.TO_MARK)
        if count <= SHOWN_ROWS:
            rows.append((each.student, each.summary, _losses(each)))
    print(table(("Student", "Score", "Lost marks on"), rows))
    if count > SHOWN_ROWS:
        print(f"and {count - SHOWN_ROWS} more: see the report, or `robocourse grades show`.")
    flagged = [(f"{number} to mark", text) for text, number in to_mark.items()] + flagged
    if flagged:
        print("", _shortened(("Needs a person", ""), flagged, "see the report"), sep="\n")


def _losses(standing: Standing) -> str:
    marks = standing.result.items if standing.result else {}
    lost = [
        f"{name} ({mark.mistake or mark.status_in_words})"
        for name, mark in marks.items()
        if mark.max_score and mark.status not in ("passed", "blocked", "pending")
    ]
    more = f" and {len(lost) - 2} more" if len(lost) > 2 else ""
    return ", ".join(lost[:2]) + more


def print_term(term: Term, students: Iterable[list[Standing]], in_full: bool) -> None:
    """A row for each student. `in_full` adds all that there is to say about each grade."""
    rows, columns, lines = [], list[str](), dict[str, None]()
    for standings in filter(None, students):
        student, total = standings[0].student, total_of(term, standings)
        columns = [each.chapter for each in standings]
        cells = [each.summary + _signs(each) for each in standings]
        rows.append([student, term.name(student), *cells, "" if total is None else f"{total:g}"])
        for each in standings:
            told = [f.text for f in each.flags if in_full or f.kind in NEEDS_A_RUN]
            for line in each.adjustments + told if in_full else told:
                lines[f"{each.chapter}: {line}"] = None
    titles = [short_name(name) if name in term.chapters else name for name in columns]
    print(table(["Student", "Name", *titles, "Total %"], rows))
    signs = {sign for row in rows for cell in row[2:] for sign in cell.split()}
    if "!" in signs and not in_full:
        lines["! needs a person: see the class report, or add --student."] = None
    if "?" in signs:
        lines["? is not final, and cannot be exported."] = None
    if lines:
        say("", *lines)


def _signs(standing: Standing) -> str:
    needs_a_person = any(flag.kind not in NEEDS_A_RUN for flag in standing.flags)
    signs = " !" if needs_a_person and standing.hand_in else ""
    return signs if standing.current else f"{signs} ?"


def print_events(events: list[Event], with_chapters: bool = True) -> None:
    header = ["Command", "When", "Who", "Chapter", "What"]
    rows: list[list[str]] = []
    for each in events:
        what = f"{each.what} [undone by {each.undone_by}]" if each.undone_by else each.what
        rows.append([str(each.command), f"{each.at:%Y-%m-%d %H:%M}", each.who, each.chapter, what])
    if not with_chapters:
        for row in (header, *rows):
            del row[3]
    print(table(header, rows))


def print_changes(changes: list[GradeChange]) -> None:
    rows = [(each.student, each.chapter, each.before, each.after) for each in changes]
    print(table(("Student", "Chapter", "Before", "After"), rows) if rows else "No grade changed.")


def print_outcome(outcome: Receipt, folder: Path) -> None:
    if outcome.command is not None:
        print_changes(outcome.changes[:SHOWN_ROWS])
    if len(outcome.changes) > SHOWN_ROWS:
        print(f"and {len(outcome.changes) - SHOWN_ROWS} more: see `robocourse grades log`.")
    say(*outcome.remarks, receipt(outcome, folder))


def moved(outcome: Receipt, chapter: str) -> list[str]:
    """The grades that `grade` changed. First grades are in its table already."""
    lines = []
    for each in outcome.changes:
        if each.was_graded:
            who = each.student if each.chapter == chapter else f"{each.student} in {each.chapter}"
            lines.append(f"Moved: {who} {each.before} → {each.after}")
    return lines


def receipt(outcome: Receipt, folder: Path) -> str:
    if outcome.command is None:
        return "Nothing changed."
    undo = f"robocourse grades undo {shlex.quote(str(folder))} {outcome.command}"
    return f"This was command {outcome.command}. To take it back: {undo}"


def print_export(made: Export, system: str, paths: list[Path]) -> None:
    if system != "csv":
        replaced = [each for each in made.changes if each.held]
        print(
            f"Compared with the roster: {len(made.changes) - len(replaced)} new, "
            f"{len(replaced)} changed, {made.unchanged} the same."
        )
        # Every grade that will be replaced is listed. Of the new ones, only the first are.
        new = [each for each in made.changes if not each.held][:SHOWN_NEW_GRADES]
        rows = [
            (each.student, each.header, each.held, grade_text(each.grade))
            for each in replaced + new
        ]
        if rows:
            print(table(("Student", "Column", "In the LMS", "After the import"), rows))
        if more := len(made.changes) - len(rows):
            print(f"and {more} more new grades.")
    say(*made.remarks, *(f"Import file:    {path}" for path in paths))


def _shortened(header: Sequence[str], rows: Sequence[Sequence[object]], advice: str) -> str:
    more = f"\nand {len(rows) - SHOWN_ROWS} more: {advice}." if len(rows) > SHOWN_ROWS else ""
    return table(header, rows[:SHOWN_ROWS]) + more
