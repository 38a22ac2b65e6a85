"""The facts that a roster, a download and a sheet of times add to the ledger.

What is known already is not recorded twice, except with `again`. That is for a command that brings
a new download: it must stay whole if an earlier command is undone.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from robocourse.errors import InputError
from robocourse.staff.gradebook import deadlines, decisions, facts, sheets
from robocourse.staff.gradebook.attempts import RANKS, stood_for, time_of
from robocourse.staff.gradebook.facts import AnyFact, TimeGiven
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake.hand_in import HandIn, System, digest_of
from robocourse.staff.intake.roster import Roster
from robocourse.staff.intake.tables import squash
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


def _download_facts(
    term: Term, download: facts.DownloadRead, hand_ins: dict[str, list[HandIn]]
) -> Iterator[AnyFact]:
    for student, attempts in hand_ins.items():
        for hand_in in attempts:
            if term.records.hand_ins.get((download.chapter, student, hand_in.id)) != hand_in:
                yield facts.HandInSeen(chapter=download.chapter, student=student, hand_in=hand_in)
    if hand_ins:
        ids = {student: [each.id for each in attempts] for student, attempts in hand_ins.items()}
        yield replace(download, hand_ins=ids)


def download_read(
    chapter: str, name: str, assignment: str, hand_ins: dict[str, list[HandIn]]
) -> facts.DownloadRead:
    digest = digest_of(msgspec.json.encode([chapter, hand_ins]))
    return facts.DownloadRead(chapter=chapter, name=name, assignment=assignment, digest=digest)


def class_facts(
    term: Term, download: facts.DownloadRead, hand_ins: dict[str, list[HandIn]]
) -> Iterator[AnyFact]:
    """None, if the same download has been read before and all of it is still filed."""
    if any(each.digest == download.digest for each in term.records.downloads) and all(
        each.id in term.attempts(download.chapter, student).every
        for student, attempts in hand_ins.items()
        for each in attempts
    ):
        return
    yield from _download_facts(term, download, hand_ins)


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
    return _download_facts(term, facts.DownloadRead(chapter=chapter, name=name), new)


def worksheet_times(term: Term, chapter: str) -> dict[str, datetime]:
    """Moodle's times are in its worksheet, and not in its download."""
    found = {}
    for student, person in term.worksheet(chapter).people.items():
        hand_in = term.attempts(chapter, student).original
        if not hand_in or hand_in.system is not System.MOODLE:
            continue
        # Another assignment's worksheet has the same names, with other numbers and times.
        is_own = hand_in.sender.keys.get("participant") == person.keys["participant"]
        if (is_own or person.group) and (time := term.submitted_at(chapter, student)):
            found[student] = time
    return found


def worksheet_facts(term: Term, chapter: str, again: bool) -> Iterator[AnyFact]:
    """A hand-in keeps the first time that a worksheet gives it. A newer one is a newer upload's."""
    for student, time in worksheet_times(term, chapter).items():
        newest = [
            each for each in term.attempts(chapter, student).every.values() if not each.by_hand
        ][-1]
        new = _time_given(chapter, student, newest, time, WORKSHEET)
        earlier = decisions.earlier_decisions(term, new)
        is_first = not (earlier or newest.time or _is_anothers(term, new, newest))
        if is_first or (again and earlier[-1:] == [new]):
            yield new


def with_returns(
    term: Term, chapter: str, hand_ins: dict[str, list[HandIn]], times: dict[str, datetime]
) -> dict[str, list[HandIn]]:
    """An earlier file is a new hand-in if it comes with a time later than all the others."""
    found = dict(hand_ins)
    for student in times.keys() & hand_ins.keys():
        attempts, last = term.attempts(chapter, student), hand_ins[student][-1]
        if last.time or last.number or last.id not in attempts.every or not attempts.original:
            continue
        dossier = term.records.dossier(chapter, student)
        known = [time_of(each, attempts, dossier) for each in attempts.every.values()]
        all_earlier = all(time and time < times[student] for time in known)
        if all_earlier and last.work != attempts.original.work:
            found[student] = [replace(last, time=times[student]).identified()]
    return found


def read_times(path: Path, term: Term, chapter: str) -> dict[str, datetime]:
    rows, column = sheets.rows_of(path, TIME)
    times: dict[str, datetime] = {}
    # A row may name a group, or a student whose work was matched, as the download does.
    labels, groups = defaultdict(set), defaultdict(set)
    for student in term.senders(chapter):
        for hand_in in term.attempts(chapter, student).every.values():
            labels[hand_in.sender.label].add(student)
            if hand_in.team:
                groups[squash(hand_in.sender.name or hand_in.sender.label)].add(student)
    on_roster = term.class_list.groups(chapter)
    for row in filter(lambda row: row.get(column), rows):
        try:
            who = row.get(*sheets.STUDENT)
            students = labels.get(who) or groups.get(squash(who))
            is_student = term.class_list.everyone.known_as(who)
            if not students and not is_student and squash(who) in on_roster:
                continue  # a group that has handed in nothing yet
            if not students or is_student:
                students = {term.resolve(who)}
            time = parse_time(row.get(column), term.course.zone)
        except (ValueError, InputError) as error:
            raise row.error(str(error)) from None
        for student in sorted(students):
            if times.setdefault(student, time) != time:
                raise row.error(f"an earlier row says something else for {student}.")
    return times


def times_from(path: Path, term: Term, chapter: str, chosen: list[str]) -> sheets.Sheet:
    """Each row is for the student's newest hand-in, unless an earlier one has that very time.

    `chosen` are the students for whom this same command has chosen a file. Their row is for that.
    """
    sheet = sheets.Sheet()
    for student, time in read_times(path, term, chapter).items():
        attempts = term.attempts(chapter, student)
        if not attempts.every:
            continue
        every = list(attempts.every.values())
        own = [each for each in every if not each.by_hand]
        newest = own[-1] if own and student not in chosen else every[-1]
        new = _time_given(chapter, student, newest, time, path.name)
        earlier = decisions.earlier_decisions(term, new)
        if sheets.was_applied(new, earlier):
            if earlier[-1].value == time:
                sheet.repeated.append(new)
            else:
                remark = f"{student}: this time was given before, so its later correction stays."
                sheet.remarks.append(remark)
            continue
        if not _is_anothers(term, new, newest) and not _would_reorder(term, new):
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


def _would_reorder(term: Term, new: TimeGiven) -> bool:
    """Whether it would make a stored hand-in older than one that it has replaced."""
    dossier = term.records.dossier(new.chapter, new.student)
    attempts = term.attempts(new.chapter, new.student)
    hand_in, _, arrival = next(each for each in dossier.arrivals if each.fact.id == new.hand_in)
    others = [
        each for each in attempts.every.values() if each.id != hand_in.id and not each.by_hand
    ]
    if hand_in.number:
        others = [each for each in others if each.number < hand_in.number]
    elif hand_in.by_hand or arrival.command == term.ledger.command:
        return False  # with its own times, an older download shows itself for what it is
    return any(time > new.value for each in others if (time := time_of(each, attempts, dossier)))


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
            elif now.by_hand and (time := deadlines.handed_in_at(after, chapter, student)):
                when = after.clock(time)
                yield f"{student}: {now.file} counts as handed in at {when}. --times changes that."
        elif RANKS[attempts[-1].content] < RANKS[now.content]:
            yield f"{student}: kept the stored work, as this hand-in holds none that can be graded."
        elif now.by_hand:
            yield f"{student}: kept {now.file}, which a TA chose."
        elif attempts[-1].time or attempts[-1].number:
            yield f"{student}: kept the stored work, as this hand-in is older."
        else:
            yield (
                f"{student}: kept the stored work, as this hand-in has been seen before. "
                "To go back to it, grade its file with --student."
            )
