"""Turns what a TA typed into checked decisions, and tells which of them would change anything."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from msgspec.structs import replace

from robocourse.errors import InputError
from robocourse.staff.gradebook.facts import (
    EVERYONE,
    EXCUSED,
    AnyDecision,
    AnyFact,
    ClassCredit,
    Extension,
    FinalGrade,
    ItemMark,
    Matched,
    OutsideColumn,
    Removed,
    subject_of,
)
from robocourse.staff.gradebook.marks import answer_of
from robocourse.staff.gradebook.standing import Standing, points_without_a_result, standing_of
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake.tables import squash
from robocourse.staff.intake.times import parse_time

NUMBER = re.compile(r"\d+([.,]\d{0,2}0*)?|\.\d+|\d+\.\d+")


def score_decision(
    term: Term, chapter: str, student: str, item: str, text: str, reason: str
) -> AnyDecision:
    """`text` is a number, `full`, `excused`, or `auto` to take an override back."""
    word = text.strip().lower()
    # An excuse may be given before there is anything to grade.
    in_advance = word in ("excused", "ex", "auto") and not item
    name = term.column(chapter) if in_advance else term.graded(chapter)
    if name in term.records.columns:
        if item:
            raise InputError(f"{name} has no items. Leave the item out.")
    elif not reason.strip() and word != "auto":
        advice = "with --reason or in a `comment` column. The student sees it."
        raise InputError(f"Give a reason, {advice}")
    elif item:
        item = term.chapters[name].find(item, term.chapters[name].items, "item").name
    if student == EVERYONE:
        if not item or word not in ("full", "auto"):
            raise InputError("For everyone at once, name one --item and give it `full` or `auto`.")
        credit = ClassCredit(chapter=name, student=EVERYONE, item=item, value=None, reason=reason)
        return credit if word == "auto" else replace(credit, value="full")
    standing = standing_of(term, term.student(student), name)
    if item:
        return _item_mark(standing, item, word, reason)
    grade = FinalGrade(chapter=name, student=standing.student, value=None, reason=reason)
    if word == "auto":
        return grade
    if word in ("excused", "ex"):
        return replace(grade, value=EXCUSED)
    most = standing.max_score if standing.result else points_without_a_result(term, name)
    work = standing.hand_in.work if standing.hand_in else ""
    return replace(grade, value=_score(word, most, name), out_of=most, work=work)


def _item_mark(standing: Standing, item: str, word: str, reason: str) -> ItemMark:
    if not (standing.hand_in and standing.result and item in standing.result.items):
        raise InputError(
            f"{standing.student} has no result for {item}. Set the whole grade instead."
        )
    mark = standing.result.items[item]
    return ItemMark(
        chapter=standing.chapter,
        student=standing.student,
        item=item,
        value=None if word == "auto" else _score(word, mark.max_score, item),
        reason=reason,
        out_of=mark.max_score,
        work=standing.hand_in.work,
        answer=answer_of(mark),
    )


def _score(word: str, most: float, what: str) -> float:
    if word == "full":
        return float(most)
    if not NUMBER.fullmatch(word):
        raise InputError(f"{word!r} is not a score. Give a number, `full`, `excused` or `auto`.")
    if (score := float(word.replace(",", "."))) > most:
        raise InputError(f"{score:g} is more than the {most:g} points of {what}.")
    return score


def extension(term: Term, chapter: str, student: str, text: str, reason: str) -> Extension:
    """`text` is a time, a number of days after the chapter's deadline, or `auto`."""
    course = term.course
    name = course.full_name(chapter)
    decision = Extension(chapter=name, student=term.student(student), value=None, reason=reason)
    if text.strip().lower() == "auto":
        return decision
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
    return replace(decision, value=due)


def earlier_decisions(term: Term, new: AnyDecision) -> list[AnyDecision]:
    """Those on the same subject, oldest first. The last one is in force."""
    decided = term.records.dossier(new.chapter, new.student).decisions
    return [each.fact for each in decided if subject_of(each.fact) == subject_of(new)]


def changes_nothing(term: Term, new: AnyDecision) -> bool:
    earlier = earlier_decisions(term, new)
    if new.value is None:
        return not earlier or earlier[-1].value is None
    return bool(earlier) and replace(earlier[-1], sheet=new.sheet) == new


def require_not_excused(term: Term, new: AnyDecision) -> None:
    """A grade that was meant for someone else must not end an excuse."""
    earlier = earlier_decisions(term, new)
    if isinstance(new.value, float) and earlier and earlier[-1].value == EXCUSED:
        raise InputError(
            f"{new.student} is excused from {new.chapter}. Set `auto` first to undo that."
        )


def consequences(term: Term, new: list[AnyDecision]) -> Iterator[str]:
    """What a TA would not expect of decisions that have just been recorded."""
    extended = {each.chapter for each in new if isinstance(each, Extension) and each.value}
    for chapter in sorted(extended & term.records.solutions_released.keys()):
        yield f"Warning: the solutions of {chapter} are released, so this student can read them."
    asked = defaultdict(list)
    for each in new:
        yield from _outranked(term, each)
    for each in new:
        if not isinstance(each, ItemMark | ClassCredit) or each.value is None:
            continue
        found = term.chapters[each.chapter]
        below = found.dependencies.below
        runs = [run.name for run in found.experiments if each.item in below(run.name)]
        students = term.senders(each.chapter) if each.student == EVERYONE else [each.student]
        for student in students if runs else []:
            result = standing_of(term, student, each.chapter).result
            for name in runs:
                if result and name in result.items and result.items[name].score is None:
                    asked[name].append(student)
    for name, students in asked.items():
        yield (
            f"{name} was not run for {len(set(students))} of these students, as it needs this "
            f"exercise. Their grade is pending until you give it a mark too, with --item {name}."
        )


def _outranked(term: Term, new: AnyDecision) -> Iterator[str]:
    if isinstance(new, ItemMark) and new.value is not None:
        if term.records.dossier(new.chapter, new.student).decided(FinalGrade):
            yield f"{new.student} has a final grade or an excuse, which {new.item} does not change."
    elif isinstance(new, ClassCredit) and new.value:
        results = [
            standing_of(term, each, new.chapter).result for each in term.senders(new.chapter)
        ]
        marks = {r.student: r.items[new.item] for r in results if r and new.item in r.items}
        if lower := sorted(who for who, mark in marks.items() if mark.score != mark.max_score):
            yield f"These keep their own mark for {new.item}: {', '.join(lower)}."


def matches(term: Term, label: str, given: list[str], chapter: str | None) -> Iterator[AnyFact]:
    """`label` is unmatched work, or a student's old entry from before their ids changed."""
    students = [term.student(each) for each in given]
    columns = [term.graded(chapter)] if chapter else [*term.course.entries, *term.records.columns]
    found = [name for name in columns if label in term.records.dossiers[name]]
    earlier = [each for each in term.records.matches if each.fact.label == label]
    if not found and earlier:
        if earlier[-1].fact.students != students:
            raise InputError(
                f"{label} was matched to {', '.join(earlier[-1].fact.students)}. To change that, "
                f"first run: robocourse grades undo {term.ledger.folder} "
                f"{earlier[-1].transaction.command}"
            )
        return
    if label in term.enrolled:
        _require_one_person(term, label, students, chapter)
        yield Removed(student=label, reason=f"the same person as {students[0]}")
    elif not found or label in students:
        waiting = sorted({each for name in term.chapters for each in term.absences(name).unmatched})
        advice = f"These are not matched: {', '.join(waiting)}." if waiting else "All is matched."
        raise InputError(f"No unmatched work is filed under {label!r}. {advice}")
    elif len(found) > 1 and len(students) > 1:
        raise InputError("Groups may change between chapters, so choose one with --chapter.")
    for name in found:
        yield Matched(chapter=name, label=label, students=students, by_hand=True)


def second_hand_ins(term: Term, new: list[AnyFact]) -> Iterator[str]:
    """`term` is from before these matches."""
    for each in new:
        if isinstance(each, Matched) and each.label in term.senders(each.chapter):
            for student in term.senders(each.chapter).intersection(each.students):
                yield f"Warning: {student} already had work for {each.chapter}. The newer counts."


def _require_one_person(term: Term, old: str, students: list[str], chapter: str | None) -> None:
    rosters = [each.people.keys() for each in term.class_list.newest_first()]
    listed_together = any({old, *students} <= each for each in rosters)
    if chapter or len(students) > 1 or students[0] not in term.enrolled or listed_together:
        raise InputError(f"{old} is a student. Name the unmatched work first, and then its owner.")


def outside_column(
    term: Term, name: str, out_of: float | None, weight: float | None
) -> OutsideColumn:
    """What is not given stays as it was."""
    old = next((c for c in term.records.columns.values() if squash(c.name) == squash(name)), None)
    if not re.fullmatch(r"[^\W\d][\w -]{0,59}", name):
        raise InputError(f"{name!r} will not do as a name. Write it like midterm or Exam 2.")
    if term.course.looks_like_a_chapter(name) or squash(name) == "total":
        raise InputError(f"{name!r} could mean a chapter or the total. Choose another name.")
    if old:
        name, out_of = old.name, old.out_of if out_of is None else out_of
        weight = old.weight if weight is None else weight
    weight = 1.0 if weight is None else weight
    if out_of is None or not 0 < out_of < math.inf or not 0 <= weight < math.inf:
        raise InputError("Give --out-of as a number above 0. --weight may be 0 or more.")
    for student in term.students():
        given = term.records.dossier(name, student).decided(FinalGrade)
        if given and isinstance(given.fact.value, float) and given.fact.value > out_of:
            raise InputError(f"{student} has {given.fact.value:g}, which is more than {out_of:g}.")
    return OutsideColumn(name=name, out_of=out_of, weight=weight)
