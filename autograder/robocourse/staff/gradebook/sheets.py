"""Reads many decisions from a CSV file. A sheet is applied whole or not at all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from robocourse.errors import InputError
from robocourse.staff.gradebook import decisions
from robocourse.staff.gradebook.facts import (
    AnyDecision,
    FinalGrade,
    ItemMark,
    answer_id,
    subject_of,
)
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake import roster
from robocourse.staff.intake.tables import Row, read_table, squash

STUDENT = ("student", *roster.ID_COLUMNS)
SCORE, REASON = ("score", "mark", "points", "grade"), ("reason", "comment", "comments")
DUE = ("due", "until", "days")
ANSWER, ANSWER_ID = "answer", "answerid"
# Columns that cannot be saying which item a score is for.
HARMLESS = {
    *STUDENT,
    *SCORE,
    *REASON,
    *roster.NAME_COLUMNS,
    *roster.FIRST,
    *roster.LAST,
    *roster.GROUP_COLUMNS,
    *("chapter", "section", "outof", "note", "notes", "marker", "ta", "date"),
}
OTHER_WORDS_FOR_CHAPTER = ("assignment", "homework", "hw", "problemset", "pset")
FINAL = "final"  # in the item column, for the final grade


@dataclass
class Sheet:
    decisions: list[AnyDecision] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    # Rows that are in force already. They are recorded again beside new ones, so that this
    # command stays whole if the earlier one is undone.
    repeated: list[AnyDecision] = field(default_factory=list)


def rows_of(path: Path, values: tuple[str, ...]) -> tuple[list[Row], str]:
    """The rows, and the one column among `values` that holds what they decide."""
    rows = read_table(path, [*STUDENT, *values, *REASON, "chapter", "item"])
    for names in (STUDENT, values):
        if not rows or not rows[0].headers.keys() & set(names):
            raise InputError(f"{path} needs a column called {names[0]}, and at least one row.")
    present = [name for name in values if name in rows[0].headers]
    # Beside a column with the usual name, one called "points" is the most that can be earned.
    if len(present) > 1 and (present[0] != values[0] or values == DUE):
        first, second = (rows[0].headers[name] for name in present[:2])
        raise InputError(
            f"{path} has the columns {first!r} and {second!r}, and only one can count. "
            f"Call that one {values[0]!r}, and remove the other."
        )
    return rows, present[0]


def scores_from(path: Path, term: Term, chapter: str, item: str, reason: str) -> Sheet:
    column = term.graded(chapter)
    outside = column in term.records.columns
    rows, score = rows_of(path, (*SCORE, squash(column), "totalscore") if outside else SCORE)
    if not (item or outside or "item" in rows[0].headers):
        _require_final_grades(path, rows[0])

    def read(row: Row) -> AnyDecision:
        named = row.get("item") or item
        if not named and "item" in row.headers:
            raise InputError(
                f"the column {row.headers['item']!r} is empty. "
                f"Name the item there, or write `{FINAL}` to set the final grade."
            )
        where = row.get("chapter") or chapter, row.get(*STUDENT), "" if named == FINAL else named
        found = decisions.score_decision(term, *where, row.get(score), row.get(*REASON) or reason)
        if isinstance(found, ItemMark) and found.answer and row.get(ANSWER_ID, ANSWER):
            return replace(found, answer=answer_read(term, row, found))
        return found

    return _sheet(path, term, [row for row in rows if row.get(score)], read)


def extensions_from(path: Path, term: Term, chapter: str, reason: str) -> Sheet:
    rows, due = rows_of(path, DUE)
    if others := [
        rows[0].headers[name] for name in OTHER_WORDS_FOR_CHAPTER if name in rows[0].headers
    ]:
        raise InputError(
            f"{path} has a column {others[0]!r}. If its rows are for several chapters, call it "
            "'chapter' and give their numbers. If not, remove it. Nothing was applied."
        )

    def read(row: Row) -> AnyDecision:
        where = row.get("chapter") or chapter, row.get(*STUDENT)
        return decisions.extension(term, *where, row.get(due), row.get(*REASON) or reason)

    return _sheet(path, term, [row for row in rows if row.get(due)], read)


def answer_read(term: Term, row: Row, mark: ItemMark) -> str:
    """The id of the answer that the row shows. The student may have changed it since."""
    answers = list(_answers(term, mark))
    found = [each for each in answers if answer_id(each) == row.get(ANSWER_ID)]
    if not row.get(ANSWER_ID):
        found = [each for each in answers if answer_id(each) == answer_id(row.get(ANSWER))]
        found = found or [each for each in answers if squash(each) == squash(row.get(ANSWER))]
    if not found and _was_undone(term, mark, row.get(ANSWER_ID)):
        return row.get(ANSWER_ID)
    if not found:
        raise InputError(f"this is not an answer that {mark.student} has handed in.")
    return answer_id(found[0])


def was_applied(new: AnyDecision, earlier: list[AnyDecision]) -> bool:
    """Whether this row has been applied before. Then whatever was decided after it must stand."""
    # The file's name is no guide, as copies are renamed and different sheets share one.
    applied = [each for each in earlier if each.sheet or each.reason == new.reason]
    if not (applied := [each for each in applied if each.value == new.value]):
        return False
    # A new comment is taken only while the row's own mark is in force, or no mark is.
    has_new_comment = all(each.reason != new.reason for each in applied)
    return not (has_new_comment and (applied[-1] is earlier[-1] or earlier[-1].value is None))


def _sheet(path: Path, term: Term, rows: list[Row], read: Callable[[Row], AnyDecision]) -> Sheet:
    sheet, seen = Sheet(), dict[object, AnyDecision]()
    for row in rows:
        try:
            if term.resolve(row.get(*STUDENT)) in term.records.removed:
                continue
            new = replace(read(row), sheet=path.name)
            if _is_old(sheet, term, new, row):
                continue
            first = seen.setdefault((new.chapter, new.student, subject_of(new)), new)
            if first.value != new.value:
                raise InputError(f"an earlier row says something else for {new.student}.")
            if first is new:
                _add(sheet, term, new, row)
        except InputError as error:
            raise row.error(f"{error} Nothing from this file was applied.") from None
    return sheet


def _is_old(sheet: Sheet, term: Term, new: AnyDecision, row: Row) -> bool:
    """A row that was applied before changes nothing, and is no rival to a new row."""
    names_its_answer = bool(row.get(ANSWER_ID, ANSWER))
    in_force = decisions.earlier_decisions(term, new)[-1:]
    earlier = [
        each.fact
        for each in term.records.dossier(new.chapter, new.student).decisions
        # A row that names no answer may have been written about any of the student's answers.
        if subject_of(each.fact)[:2] == subject_of(new)[:2]
        and (subject_of(each.fact) == subject_of(new) or not names_its_answer)
    ]
    if not was_applied(new, earlier):
        return False
    if in_force and in_force[0].value == new.value:
        sheet.repeated += in_force
    else:
        sheet.remarks.append(
            f"{_subject_in_words(new)}: this row was applied before, so what came after it stays. "
            "To change that, give this one student to the command."
        )
    return True


def _subject_in_words(new: AnyDecision) -> str:
    return f"{new.student}, {new.item}" if isinstance(new, ItemMark) else new.student


def _add(sheet: Sheet, term: Term, new: AnyDecision, row: Row) -> None:
    decisions.require_not_excused(term, new)
    if isinstance(new, ItemMark | FinalGrade) and new.out_of:
        _require_same_points(row, new.out_of)
    sheet.decisions.append(new)
    if isinstance(new, ItemMark) and new.answer:
        current = next(_answers(term, new))
        if answer_id(current) != new.answer:
            sheet.remarks.append(
                f"{_subject_in_words(new)}: the student has changed this answer since. "
                "The mark is kept with the old answer, and does not count for the new one."
            )


def _answers(term: Term, mark: ItemMark) -> Iterator[str]:
    """What the student wrote for this item in each graded hand-in, the one that counts first."""
    attempts = term.attempts(mark.chapter, mark.student)
    for hand_in in (attempts.counting, *attempts.every.values()):
        if hand_in and (graded := term.result_for(mark.chapter, hand_in.work)):
            items = term.ledger.result(graded.result).items
            if mark.item in items:
                yield items[mark.item].answer


def _was_undone(term: Term, mark: ItemMark, answer: str) -> bool:
    """Whether this answer is in a hand-in of theirs whose download has been taken back."""
    for (chapter, student, _), hand_in in term.records.hand_ins.items():
        if (chapter, student) == (mark.chapter, mark.student):
            graded = term.result_for(chapter, hand_in.work)
            written = term.ledger.result(graded.result).items.get(mark.item) if graded else None
            if written and answer_id(written.answer) == answer:
                return True
    return False


def _require_same_points(row: Row, points: float) -> None:
    given = row.get("outof", "maxpoints")
    if decisions.NUMBER.fullmatch(given) and float(given.replace(",", ".")) != points:
        raise InputError(f"this score is out of {given}, but the gradebook's is out of {points:g}.")


def _require_final_grades(path: Path, row: Row) -> None:
    for name, header in row.headers.items():
        if name not in HARMLESS:
            raise InputError(
                f"{path} has a column {header!r}, and none called 'item'. If it names items, call "
                "it 'item'. If the scores are final grades, remove it. Nothing was applied."
            )
