"""The facts that a roster, a download and a sheet of times add to the ledger.

What is known already is not recorded twice, except with `again`. That is for a command that brings
a new download: it must stay whole if an earlier command is undone.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from robocourse.errors import InputError
from robocourse.staff.gradebook import decisions, facts, sheets
from robocourse.staff.gradebook.attempts import RANKS, stood_for
from robocourse.staff.gradebook.facts import AnyFact, TimeGiven
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake.class_list import ClassList, Matcher
from robocourse.staff.intake.hand_in import HandIn, Sender, System, digest_of
from robocourse.staff.intake.layouts import Download
from robocourse.staff.intake.roster import Roster
from robocourse.staff.intake.times import parse_time

TIME = ("time", "submitted", "submittedat", "submissiontime", "submissiontimestamp", "timestamp")
WORKSHEET = "the grading worksheet"


def roster_facts(term: Term, chapter: str, roster: Roster, again: bool) -> Iterator[AnyFact]:
    """None, if this is still the newest roster of everyone on it, unless `again`."""
    for known in [] if again else term.class_list.newest_first(chapter):
        if (known.people, known.maxima) == (roster.people, roster.maxima):
            return
        if not known.people.keys().isdisjoint(roster.people):
            break
    people = list(roster.people.values())
    yield facts.RosterGiven(chapter=chapter, people=people, maxima=roster.maxima)


def new_matches(term: Term, given: Roster) -> Iterator[AnyFact]:
    """Work that was filed under a download's own label, and that a new roster can place."""
    for chapter in term.chapters:
        found = {
            label: term.attempts(chapter, label).original
            for label in term.absences(chapter).unmatched
        }
        hand_ins = {label: each for label, each in found.items() if each}
        if not hand_ins:
            continue
        senders = [each.sender for each in hand_ins.values()]
        matcher = Matcher(term.class_list, chapter, senders, given)
        for label, hand_in in hand_ins.items():
            if students := matcher.students(hand_in.sender, hand_in.system):
                yield facts.Matched(chapter=chapter, label=label, students=students)


def filing(
    term: Term, class_list: ClassList, chapter: str, download: Download, given: Roster | None
) -> Callable[[Sender], list[str]]:
    """Says under whom a sender's work is filed: students if it can, or else the sender's label."""
    senders = [sender for upload in download.uploads for sender in upload.senders]
    matcher = Matcher(class_list, chapter, senders, given)
    # One person's label is theirs all term. A group's may mean other people in another chapter.
    settled = {
        match.label: match.students
        for match in sorted(term.records.matches, key=lambda match: match.chapter == chapter)
        if match.by_hand and (match.chapter == chapter or len(match.students) == 1)
    }
    earlier = defaultdict(list)
    for student in term.senders(chapter):
        hand_in = term.attempts(chapter, student).original
        # Only a label that holds the LMS's own id cannot be another section's too.
        if hand_in and hand_in.sender.keys and hand_in.sender.label != hand_in.sender.name:
            earlier[hand_in.sender.label].append(student)

    def students_of(sender: Sender) -> list[str]:
        label = sender.label
        if found := matcher.students(sender, download.system):
            return found
        if found := settled.get(label) or earlier[label]:
            return found
        return [f"{label} (unmatched)" if label in class_list.everyone.people else label]

    return students_of


def download_facts(
    term: Term, chapter: str, name: str, hand_ins: dict[str, list[HandIn]], digest: str = ""
) -> Iterator[AnyFact]:
    for student, attempts in hand_ins.items():
        for hand_in in attempts:
            if term.records.hand_ins.get((chapter, student, hand_in.id)) != hand_in:
                yield facts.HandInSeen(chapter=chapter, student=student, hand_in=hand_in)
    if hand_ins:
        ids = {student: [each.id for each in attempts] for student, attempts in hand_ins.items()}
        yield facts.DownloadRead(chapter=chapter, name=name, hand_ins=ids, digest=digest)


def class_facts(
    term: Term, chapter: str, name: str, hand_ins: dict[str, list[HandIn]]
) -> Iterator[AnyFact]:
    """None, if the same download has been read before."""
    digest = digest_of(msgspec.json.encode([chapter, hand_ins]))
    if all(each.digest != digest for each in term.records.downloads):
        yield from download_facts(term, chapter, name, hand_ins, digest)


def matches_by_file(term: Term, chapter: str, chosen: dict[str, list[HandIn]]) -> Iterator[AnyFact]:
    """A TA who grades an unmatched hand-in's own file as a student's has said whose it is."""
    waiting = term.absences(chapter).may_have_sent
    if not all(student in waiting for student in chosen):
        return
    [hand_in] = next(iter(chosen.values()))
    labels = [
        label
        for label in term.absences(chapter).unmatched
        if any(each.work == hand_in.work for each in term.attempts(chapter, label).every.values())
    ]
    if len(labels) == 1:
        yield facts.Matched(chapter=chapter, label=labels[0], students=[*chosen], by_hand=True)


def choice_facts(
    term: Term, chapter: str, name: str, chosen: dict[str, list[HandIn]]
) -> Iterator[AnyFact]:
    """A file that a TA has chosen. It takes the place of the student's hand-in."""
    new = {}
    for student, [hand_in] in chosen.items():
        attempts = term.attempts(chapter, student)
        if old := attempts.counting:
            chosen_already = old.by_hand and old.work == hand_in.work and not attempts.passed_over
            if chosen_already or RANKS[hand_in.content] < RANKS[old.content]:
                continue
        new[student] = [replace(hand_in, stands_for=stood_for(hand_in, attempts)).identified()]
    return download_facts(term, chapter, name, new)


def worksheet_times(term: Term, chapter: str, again: bool) -> Iterator[AnyFact]:
    """Moodle's times are in its worksheet. A hand-in keeps the first that it is given."""
    for person in term.class_list.worksheet(chapter).people.values():
        own = [
            each for each in term.attempts(chapter, person.id).every.values() if not each.by_hand
        ]
        if not own or own[-1].system is not System.MOODLE:
            continue
        # Another assignment's worksheet has the same names, with other numbers and times.
        number = own[-1].sender.keys.get("participant")
        if number != person.keys["participant"] and not person.group:
            continue
        with suppress(ValueError):
            time = parse_time(person.row.get("Last modified (submission)", ""), term.course.zone)
            new = _time_given(chapter, person.id, own[-1], time, WORKSHEET)
            earlier = decisions.earlier_decisions(term, new)
            is_first = not earlier and not _is_anothers(term, new, own[-1])
            if is_first or (again and earlier[-1:] == [new]):
                yield new


def times_from(path: Path, term: Term, chapter: str, again: bool) -> sheets.Sheet:
    """Each row is for the student's newest hand-in, unless an earlier one has that very time."""
    rows, column = sheets.rows_of(path, TIME)
    sheet, times = sheets.Sheet(), dict[str, datetime]()
    for row in filter(lambda row: row.get(column), rows):
        try:
            student = term.known.resolve(row.get(*sheets.STUDENT)).id
            time = parse_time(row.get(column), term.course.zone)
        except (ValueError, InputError) as error:
            raise row.error(str(error)) from None
        if times.setdefault(student, time) != time:
            raise row.error(f"an earlier row says something else for {student}.")
    for student, time in times.items():
        attempts = term.attempts(chapter, student)
        if not attempts.every:
            continue
        newest = list(attempts.every.values())[-1]
        new = _time_given(chapter, student, newest, time, path.name)
        earlier = decisions.earlier_decisions(term, new)
        if sheets.was_applied(new, earlier) and not (again and earlier[-1].value == time):
            continue
        if not _is_anothers(term, new, newest):
            sheet.decisions.append(new)
        elif not earlier and not newest.time and not newest.by_hand:
            sheet.remarks.append(
                f"{student}: the time in {path.name} is that of an earlier hand-in. "
                "The new hand-in needs its own."
            )
    return sheet


def _time_given(chapter: str, student: str, to: HandIn, time: datetime, sheet: str) -> TimeGiven:
    return TimeGiven(chapter=chapter, student=student, hand_in=to.id, value=time, sheet=sheet)


def _is_anothers(term: Term, new: TimeGiven, hand_in: HandIn) -> bool:
    """Whether this time belongs to another of the student's hand-ins."""
    decided = (each.fact for each in term.records.dossier(new.chapter, new.student).decisions)
    owners = [d.hand_in for d in decided if isinstance(d, TimeGiven) and d.value == new.value]
    every = term.attempts(new.chapter, new.student).every
    owners += [each.id for each in every.values() if each.time == new.value]
    return bool(owners) and hand_in.id not in owners


def remarks_on_arrival(
    before: Term, after: Term, chapter: str, hand_ins: dict[str, list[HandIn]]
) -> Iterator[str]:
    """Whose hand-in does not count, or has replaced a TA's choice."""
    for student, attempts in hand_ins.items():
        old, now = (term.attempts(chapter, student).counting for term in (before, after))
        if command := after.records.removed.get(student):
            yield f"{student} was removed by command {command}, so their work is not graded."
        elif now is None:
            continue
        elif any(each.work == now.work for each in attempts):
            if old and old.by_hand and not now.by_hand and old.work != now.work:
                yield f"{student}: the new hand-in replaces {old.file}, which a TA had chosen."
        elif RANKS[attempts[-1].content] < RANKS[now.content]:
            yield f"{student}: kept the stored work, as this hand-in holds none that can be graded."
        elif now.by_hand:
            yield f"{student}: kept {now.file}, which a TA chose."
        else:
            yield f"{student}: kept the stored work, as this hand-in is older."
