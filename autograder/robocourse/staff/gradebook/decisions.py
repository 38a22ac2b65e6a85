"""Turns what a TA typed, on the command line or in a CSV file, into checked changes."""

import re
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from robocourse.errors import InputError
from robocourse.staff.gradebook.gradebook import EVERYONE, Change
from robocourse.staff.gradebook.standing import Standings
from robocourse.staff.intake.roster import ID_COLUMNS
from robocourse.staff.intake.tables import Row, read_table
from robocourse.staff.intake.times import parse_time

STUDENT = ("student", *ID_COLUMNS)
SCORE, REASON = ("score", "mark", "points", "grade"), ("reason", "comment")
DUE = ("due", "until", "days")
TIME = ("time", "submitted", "submittedat", "submissiontime", "submissiontimestamp", "timestamp")


def score_change(
    standings: Standings, chapter: str, student: str, item: str, text: str, reason: str
) -> Change:
    """`text` is a number, `full`, `excused`, or `auto` to take an override back."""
    name = standings.course.full_name(chapter)
    found = standings.chapters.get(name) or standings.course.chapter(name)
    item = item and found.find(item, found.items, "item").name
    word = text.strip().lower()
    if not reason.strip():
        raise InputError(
            "Give a reason, with --reason or in a `comment` column. The student sees it."
        )
    if student == EVERYONE:
        if not item or word not in ("full", "auto"):
            raise InputError("For everyone at once, name one --item and give it `full` or `auto`.")
        return Change(found.name, EVERYONE, "score", None if word == "auto" else 1.0, item, reason)
    student = standings.everyone.resolve(student).id
    standing = standings.of(student, standings.graded(found.name))
    digest = standing.attempt.digest if standing.attempt else ""
    if word in ("excused", "ex") and not item:
        return Change(found.name, student, "excused", "yes", "", reason)
    if word == "auto":
        kind = standing.state == "excused" and not item
        return Change(found.name, student, "excused" if kind else "score", None, item, reason)
    if item and not (standing.result and item in standing.result.items):
        raise InputError(f"{student} has no result for {item}. Set the whole grade instead.")
    most = standing.result.items[item].max_score if item and standing.result else standing.max_score
    if word != "full" and not re.fullmatch(r"\d+([.,]\d{0,2}0*)?|\.\d+|\d+\.\d+", word):
        raise InputError(f"{text!r} is not a score. Give a number, `full`, `excused` or `auto`.")
    if (score := most if word == "full" else float(word.replace(",", "."))) > most:
        raise InputError(f"{score:g} is more than the {most:g} points of {item or found.name}.")
    if standing.state == "excused":
        raise InputError(f"{student} is excused from {found.name}. Set `auto` first to undo that.")
    return Change(found.name, student, "score", score, item, reason, digest)


def due_change(standings: Standings, chapter: str, student: str, text: str, reason: str) -> Change:
    """`text` is a time, a number of days after the chapter's deadline, or `auto`."""
    course = standings.course
    name, student = course.full_name(chapter), standings.everyone.resolve(student).id
    if text.strip().lower() == "auto":
        return Change(name, student, "due", None, reason=reason)
    usual = course.entries[name].due
    if days := re.fullmatch(r"\+?(\d{1,3}) ?(d|days?)?", text.strip()):
        if not usual:
            raise InputError(f"{name} has no due date to extend. Give a time instead.")
        due = usual.astimezone(course.zone) + timedelta(days=int(days[1]))
    else:
        try:
            due = parse_time(text, course.zone, date_alone=True)
        except ValueError as error:
            raise InputError(str(error)) from None
    if usual and due < usual:
        raise InputError(f"{due:%Y-%m-%d %H:%M} is before {name} is due, on {usual:%Y-%m-%d}.")
    return Change(name, student, "due", due.isoformat(), reason=reason)


def scores_from(
    path: Path, standings: Standings, chapter: str, item: str, why: str
) -> list[Change]:
    def change(row: Row) -> Change:
        where = row.get("chapter") or chapter, row.get(*STUDENT), row.get("item") or item
        return score_change(standings, *where, row.get(*SCORE), row.get(*REASON) or why)

    return _from_table(path, SCORE, change)


def dues_from(path: Path, standings: Standings, chapter: str, why: str) -> list[Change]:
    def change(row: Row) -> Change:
        where = row.get("chapter") or chapter, row.get(*STUDENT)
        return due_change(standings, *where, row.get(*DUE), row.get(*REASON) or why)

    return _from_table(path, DUE, change)


def times_from(path: Path, standings: Standings, chapter: str) -> list[Change]:
    """Each time holds for the file that is now in the gradebook, and for no later one."""

    def change(row: Row) -> Change:
        student = standings.everyone.resolve(row.get(*STUDENT)).id
        try:
            time = parse_time(row.get(*TIME), standings.course.zone).isoformat()
        except ValueError as error:
            raise InputError(str(error)) from None
        attempt = standings.book.attempt(chapter, student)
        return Change(
            chapter, student, "time", time, "", path.name, attempt.digest if attempt else ""
        )

    return _from_table(path, TIME, change)


def _from_table(path: Path, value: tuple[str, ...], read: Callable[[Row], Change]) -> list[Change]:
    """All the rows or none. A row with no value is one that nobody has got to yet."""
    rows = read_table(path, [*STUDENT, *value, *REASON, "chapter", "item"])
    for names in (STUDENT, value):
        if not rows or not rows[0].headers.keys() & set(names):
            raise InputError(f"{path} needs a column called {names[0]}, and at least one row.")
    changes: dict[tuple[str, ...], Change] = {}
    for row in rows:
        if not row.get(*value):
            continue
        try:
            change = read(row)
        except InputError as error:
            raise row.error(f"{error} Nothing from this file was applied.") from None
        earlier = changes.setdefault((change.chapter, change.student, change.item), change)
        if earlier.value != change.value:
            raise row.error(f"an earlier row says something else for {change.student}.")
    return list(changes.values())
