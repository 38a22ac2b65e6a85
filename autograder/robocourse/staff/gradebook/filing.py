"""Under whom a download's work is filed, and the slips that would file it wrongly."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from robocourse.errors import InputError
from robocourse.staff.gradebook import facts
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake.class_list import ClassList, Matcher
from robocourse.staff.intake.hand_in import HandIn, Sender, System
from robocourse.staff.intake.layouts import Download
from robocourse.staff.intake.roster import Roster


def filing(
    term: Term, class_list: ClassList, chapter: str, download: Download, given: Roster | None
) -> Callable[[Sender], list[str]]:
    """Says under whom a sender's work is filed: students if it can, or else the sender's label."""
    earlier = _filed_before(term, chapter, download.system)
    matcher = Matcher(class_list, chapter, download.senders, given, earlier)
    # One person's label is theirs all term. A group's may mean other people in another chapter.
    matches = sorted(
        (each.fact for each in term.records.matches), key=lambda m: m.chapter == chapter
    )
    settled = {
        match.label: match.students
        for match in matches
        if (match.by_hand or download.system is System.BY_HAND)
        and (match.chapter == chapter or len(match.students) == 1)
    }

    def students_of(sender: Sender) -> list[str]:
        label = sender.label
        if found := matcher.students(sender, download.system):
            # A TA may have merged two entries of one person.
            return [*settled[found[0]]] if found[0] in settled and len(found) == 1 else found
        if found := settled.get(label) or earlier.get(label, []):
            return found
        return [f"{label} (unmatched)" if label in class_list.everyone.people else label]

    return students_of


def new_matches(term: Term, given: Roster) -> Iterator[facts.Matched]:
    """Work that was filed under a download's own label, and that a new roster can place."""
    people, dossiers = term.class_list.everyone.people, term.records.dossiers
    owners: dict[str, list[str]] = {}
    # A label that was removed is among these, so that its student comes back with their work.
    unmatched = {
        (chapter, label): term.attempts(chapter, label).original
        for chapter, filed in dossiers.items()
        for label in sorted(filed.keys() - people.keys() - {facts.EVERYONE})
    }
    downloads: dict[tuple[str, System], dict[str, Sender]] = defaultdict(dict)
    for (chapter, label), hand_in in unmatched.items():
        if hand_in:
            downloads[chapter, hand_in.system][label] = hand_in.sender
    for (chapter, system), senders in downloads.items():
        earlier = _filed_before(term, chapter, system)
        matcher = Matcher(term.class_list, chapter, senders.values(), given, earlier)
        for label, sender in senders.items():
            if students := matcher.students(sender, system):
                owners[label] = students
                del unmatched[chapter, label]
                yield facts.Matched(chapter=chapter, label=label, students=students)
    # In other chapters the label may have a score, an extension or a file that a TA chose.
    for (chapter, label), hand_in in unmatched.items():
        if label in owners and (not hand_in or hand_in.by_hand):
            yield facts.Matched(chapter=chapter, label=label, students=owners[label])


def _filed_before(term: Term, chapter: str, system: System) -> dict[str, list[str]]:
    """The students behind each label that holds the LMS's own id, which no namesake can share."""
    found: dict[str, list[str]] = {}
    # Brightspace's number for a person holds all term. Moodle's holds for one assignment.
    others = list(term.chapters) if system is System.BRIGHTSPACE else []
    for name in [*others, chapter]:
        here = defaultdict(list)
        for student in sorted(term.senders(name) & term.enrolled.keys()):
            hand_in = term.attempts(name, student).original
            if not hand_in or hand_in.system is not system or (hand_in.team and name != chapter):
                continue
            if hand_in.sender.keys and hand_in.sender.label != hand_in.sender.name:
                here[hand_in.sender.label].append(student)
        found |= here
    return found


def withdrawals(
    term: Term, chapter: str, hand_ins: dict[str, list[HandIn]], given: Roster
) -> Iterator[facts.Withdrawn]:
    """A corrected roster takes an upload away from those whom it no longer credits."""
    owners = defaultdict(set)
    for student, attempts in hand_ins.items():
        for each in attempts:
            owners[each.sender.label, each.id].add(student)
    for student in sorted(term.senders(chapter) & given.people.keys()):
        for each in term.attempts(chapter, student).every.values():
            if student not in owners.get((each.sender.label, each.id), [student]):
                yield facts.Withdrawn(chapter=chapter, student=student, hand_in=each.id)


def require_same_assignment(
    term: Term, chapter: str, download: Download, students: Iterable[str]
) -> None:
    """Students who upload their whole folder put this chapter into next week's download too."""
    mine, by_assignment = set(students), defaultdict[str, set[str]](set)
    for each in term.records.downloads:
        if each.chapter == chapter and each.assignment:
            by_assignment[each.assignment] |= each.hand_ins.keys()
    if not download.assignment or download.assignment in by_assignment:
        return
    for name, earlier in by_assignment.items():
        if not mine.isdisjoint(earlier):
            raise InputError(
                f"This download is of {download.system}'s assignment {download.assignment!r}, but "
                f"these students' work for {chapter} came from {name!r}. Check the chapter's "
                "number and the download. If both are for this chapter, pass --other-assignment."
            )


def require_own_worksheet(roster: Roster, senders: Iterable[Sender], chapter: str) -> None:
    """Moodle numbers its participants anew for each assignment, and imports by those numbers."""
    numbered = [each for each in senders if "participant" in each.keys]
    if not any("participant" in person.keys for person in roster.people.values()):
        return
    named = [(each, roster.having("name", each.name)) for each in numbered]
    fits = [
        any(person.keys.get("participant") == sender.keys["participant"] for person in people)
        for sender, people in named
        if people
    ]
    if not any(fits) and 2 * len(fits) > len(numbered):
        raise InputError(
            f"This grading worksheet is not of the assignment that {chapter}'s work comes from: "
            "its participants have other numbers. Download that assignment's own worksheet."
        )
