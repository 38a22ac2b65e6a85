"""What each command recorded, and whose grades it changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from robocourse.errors import InputError
from robocourse.staff.gradebook import facts
from robocourse.staff.gradebook.facts import EVERYONE, AnyDecision, AnyFact, Transaction
from robocourse.staff.gradebook.standing import State, standing_of
from robocourse.staff.gradebook.term import Term

NOT_LISTED = "not listed"


@dataclass(frozen=True)
class GradeChange:
    student: str
    chapter: str
    before: str
    after: str
    was_graded: bool  # so this moves a grade, and is not a first one


@dataclass(frozen=True)
class Event:
    command: int
    at: datetime
    who: str
    chapter: str
    what: str
    undone_by: int | None


def transactions_of(term: Term, command: int) -> list[Transaction]:
    if found := [each for each in term.transactions if each.command == command]:
        return found
    raise InputError(f"There is no command {command}. `robocourse grades log` lists them.")


def commands(term: Term) -> list[Event]:
    first = {each.command: each for each in reversed(term.transactions)}
    return [_event(term, first[number], "", first[number].text) for number in sorted(first)]


def last_to_undo(term: Term) -> int:
    """The last command that decided anything. After an undo, that is still the undone one."""
    for transaction in reversed(term.transactions):
        first = transaction.facts[0]
        if isinstance(first, facts.Undone):
            return first.command
        if not all(isinstance(f, (*facts.PERMANENT, facts.Exported)) for f in transaction.facts):
            return transaction.command
    raise InputError("There is nothing to undo.")


def events_of_command(term: Term, command: int) -> list[Event]:
    return [
        _event(term, transaction, getattr(fact, "chapter", ""), what)
        for transaction in transactions_of(term, command)
        for fact in transaction.facts
        if (what := _described(term, fact))
    ]


def events_of_student(term: Term, student: str, chapters: list[str]) -> list[Event]:
    """Each hand-in, result and decision, including decisions that were undone."""
    events = []
    for chapter in chapters:
        dossier, seen = term.records.dossier(chapter, student), set()
        for hand_in, _, transaction in dossier.arrivals:
            if hand_in.id not in seen or hand_in.by_hand:
                verb = "a TA chose" if hand_in.by_hand else "handed in"
                what = f"{verb} {hand_in.file or 'no readable file'} (file {hand_in.work[:8]})"
                events.append(_event(term, transaction, chapter, what))
            seen.add(hand_in.id)
        for work in dict.fromkeys(each.fact.work for each in dossier.arrivals):
            for graded, _, transaction in term.records.results.get((chapter, work), []):
                score = term.ledger.result(graded.result).score
                what = f"graded file {work[:8]}: {score:g} (tests {graded.tests[:8]})"
                events.append(_event(term, transaction, chapter, what))
    labels = {m.fact.label for m in term.records.matches if student in m.fact.students}
    for transaction in term.transactions:
        for fact in transaction.facts:
            if not isinstance(fact, AnyDecision) or fact.chapter not in chapters:
                continue
            if fact.student in (student, EVERYONE, *labels):
                events.append(_event(term, transaction, fact.chapter, _described(term, fact)))
    return sorted(events, key=lambda event: event.at)


def changes_made(term: Term, command: int) -> list[GradeChange]:
    """The grades before and after a command, both under today's course.toml."""
    own = [index for index, each in enumerate(term.transactions) if each.command == command]
    before, after = Term(term.ledger, term.files, own[0]), term
    if own[-1] + 1 < len(term.transactions):
        after = Term(term.ledger, term.files, own[-1] + 1)
    chapters, students = _reach(after, command)
    changes = []
    for chapter in dict.fromkeys(after.columns + before.columns):
        if chapters is not None and chapter not in chapters:
            continue
        listed = [set(each.students(chapter)) for each in (before, after)]
        for student in sorted(set.union(*listed) if students is None else students):
            old, was_graded = _grade(before, student, chapter, listed[0])
            new, _ = _grade(after, student, chapter, listed[1])
            if old != new and (old, new) != (NOT_LISTED, State.NO_WORK):
                changes.append(GradeChange(student, chapter, old, new, was_graded))
    return changes


def takes_back_a_roster(term: Term, command: int) -> bool:
    is_undo = isinstance(transactions_of(term, command)[0].facts[0], facts.Undone)
    return is_undo and any(isinstance(f, facts.RosterGiven) for f in _facts_behind(term, command))


def frees_slip_days(fact: AnyFact) -> bool:
    """Whether it could change how many slip days a student has left for other chapters."""
    kinds = facts.DownloadRead, facts.TimeGiven, facts.Extension, facts.FinalGrade, facts.Matched
    return isinstance(fact, kinds)


def _reach(term: Term, command: int) -> tuple[set[str] | None, set[str] | None]:
    """The chapters and the students whose grades a command could change. None means all."""
    found = list(_facts_behind(term, command))
    chapters, students = set[str](), set[str]()
    for fact in found:
        if isinstance(fact, facts.DownloadRead):
            students |= fact.hand_ins.keys()
        elif isinstance(fact, facts.Matched):
            students |= {fact.label, *fact.students}
        elif isinstance(fact, facts.Graded | facts.OutsideColumn):
            students.add(EVERYONE)
        elif isinstance(fact, facts.Decision | facts.MarksKept | facts.Removed | facts.Withdrawn):
            students.add(fact.student)
        chapters.add(getattr(fact, "chapter", "") or getattr(fact, "name", ""))
    everywhere = any(isinstance(fact, facts.Removed) for fact in found)
    if takes_back_a_roster(term, command):
        return None, None
    if term.course.late.slip_days and any(map(frees_slip_days, found)):
        everywhere = True
    return None if everywhere else chapters, None if EVERYONE in students else students


def _facts_behind(term: Term, command: int) -> Iterator[AnyFact]:
    for transaction in transactions_of(term, command):
        for fact in transaction.facts:
            if isinstance(fact, facts.Undone):
                yield from _facts_behind(term, fact.command)
            else:
                yield fact


def _grade(term: Term, student: str, chapter: str, listed: set[str]) -> tuple[str, bool]:
    if student not in listed or chapter not in term.columns:
        return NOT_LISTED, False
    standing = standing_of(term, student, chapter)
    text = standing.summary
    if standing.state is State.PENDING and standing.result:
        text += f", {standing.result.score:g} so far"
    return text, standing.state is not State.NO_WORK


def _event(term: Term, transaction: Transaction, chapter: str, what: str) -> Event:
    at = transaction.at.astimezone(term.course.zone)
    undone_by = term.records.undone.get(transaction.command)
    return Event(transaction.command, at, transaction.who, chapter, what, undone_by)


def _described(term: Term, fact: AnyFact) -> str:
    """Empty for the facts that only keep the books."""
    match fact:
        case facts.Decision():
            return _decision_described(term, fact)
        case facts.RosterGiven():
            return f"a roster of {len(fact.people)}"
        case facts.DownloadRead():
            return f"the hand-ins of {len(fact.hand_ins)} from {fact.name or 'a download'}"
        case facts.Matched():
            return f"the work of {fact.label} belongs to {', '.join(fact.students)}"
        case facts.Withdrawn():
            return f"a hand-in is no longer credited to {fact.student}"
        case facts.Removed():
            return f"removed {fact.student}: {fact.reason}".removesuffix(": ")
        case facts.OutsideColumn():
            return f"the column {fact.name}, out of {fact.out_of:g}, with weight {fact.weight:g}"
        case facts.Exported():
            return f"exported {len(fact.grades)} grades of {fact.column} for {fact.system}"
        case facts.SolutionsReleased():
            return "released the solutions"
        case facts.Undone():
            return f"undid command {fact.command}"
    return ""


def _decision_described(term: Term, decision: AnyDecision) -> str:
    names = {facts.FinalGrade: "final grade", facts.Extension: "deadline", facts.TimeGiven: "time"}
    subject = getattr(decision, "item", "") or names[type(decision)]
    match decision.value:
        case datetime() as time:
            value = f"{time.astimezone(term.course.zone):%Y-%m-%d %H:%M}"
        case float() as number:
            value = f"{number:g}"
        case other:
            value = str(other or "auto")
    who = "everyone" if decision.student == EVERYONE else decision.student
    reason = f": {decision.reason}" if decision.reason else ""
    source = f" (from {decision.sheet})" if decision.sheet else ""
    return f"{who}, {subject} = {value}{reason}{source}"
