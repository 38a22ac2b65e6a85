"""What a TA should check about a hand-in: whose it is, which version counts, and when it came."""

from collections.abc import Iterator

from robocourse.model.flags import Flag, FlagKind
from robocourse.staff.gradebook import deadlines
from robocourse.staff.gradebook.facts import Extension
from robocourse.staff.gradebook.term import Term
from robocourse.staff.intake.hand_in import Content, System

ALWAYS_TIMED = (System.BLACKBOARD, System.BRIGHTSPACE)


def about_absence(term: Term, chapter: str, student: str) -> Iterator[Flag]:
    if labels := term.absences(chapter).may_have_sent.get(student):
        text = f"No work was found, but the work of {' or '.join(labels)} may be theirs."
        yield Flag(FlagKind.NO_WORK, text)
    elif term.submitted_at(chapter, student):
        yield Flag(FlagKind.NO_WORK, "Moodle has a hand-in that is in no download. Get a new one.")
    elif student in term.enrolled:
        yield Flag(FlagKind.NO_WORK, "On the roster, but no work was found.")


def about_sender(term: Term, chapter: str, student: str) -> Iterator[Flag]:
    absences, attempts = term.absences(chapter), term.attempts(chapter, student)
    if candidates := absences.unmatched.get(student):
        text = f"Not matched to the roster. It may be {' or '.join(candidates[:5])}."
        yield Flag(FlagKind.UNMATCHED, text)
    elif student in absences.unmatched:
        yield Flag(FlagKind.UNMATCHED, "Not on the roster.")
    if attempts.original and student in absences.unlisted_groups:
        text = (
            f"{attempts.original.sender.name} seems to be a group. Give the roster a Group column."
        )
        yield Flag(FlagKind.UNMATCHED, f"{text} Then grade the download again.")
    from_lms = [each for each in attempts.every.values() if each.sender.keys]
    senders = {each.sender.label for each in from_lms if not each.team}
    if len(senders) > 1 and len({each.system for each in from_lms}) == 1:
        text = f"The work of {' and of '.join(sorted(senders))} is filed under this one student."
        yield Flag(FlagKind.UNMATCHED, text)


def about_other_versions(term: Term, chapter: str, student: str) -> Iterator[Flag]:
    attempts = term.attempts(chapter, student)
    if newer := attempts.passed_over:
        problem = f"{newer.file} holds no work for this chapter."
        if newer.content is Content.UNREADABLE:
            problem = newer.flags[0].text
        yield Flag(FlagKind.PASSED_OVER, f"A newer hand-in does not count. {problem}")
    if earlier := attempts.came_again:
        text = f"A later download has an earlier version again. To use it, grade {earlier.file}"
        yield Flag(FlagKind.OTHER_VERSION, f"{text} with --student.")
    if submitted := term.submitted_at(chapter, student):
        known = deadlines.known_times(term, chapter, student)
        if known and submitted > max(known):
            text = f"Moodle has a newer upload, of {term.clock(submitted)}. Grade a new download."
            yield Flag(FlagKind.OTHER_VERSION, f"{text} If you have, it is the same file.")


def about_time(term: Term, chapter: str, student: str) -> str:
    """Why a hand-in may be later than its time says. Empty if there is no such doubt."""
    original, usual = term.attempts(chapter, student).original, term.course.entries[chapter].due
    given = term.records.dossier(chapter, student).decided(Extension)
    if not original or (given and given.fact.value and (not usual or given.fact.value > usual)):
        return ""
    if time := deadlines.handed_in_at(term, chapter, student):
        if original.marked_late and usual and time < usual:
            return f"The LMS marks this late, but its time is given as {term.clock(time)}."
        return ""
    if original.marked_late:
        return "The LMS marks this late, but gives no time."
    if original.system in ALWAYS_TIMED:
        return f"The time in {original.file} cannot be read."
    if deadlines.known_times(term, chapter, student):
        return "This hand-in has no time, though an earlier one had."
    return ""


def own_ids(term: Term, chapter: str, student: str) -> list[str]:
    """What the STUDENT_ID in this student's file may be."""
    if not (original := term.attempts(chapter, student).original):
        return []
    people = term.class_list.everyone.people
    team = [people[each] for each in original.team or [student] if each in people]
    return original.own_ids + [key for person in team for key in person.keys.values()]
