"""Puts people's decisions about single items on top of the grader's marks."""

from dataclasses import dataclass, field

from robocourse.model.chapter import Chapter
from robocourse.model.flags import Flag, FlagKind
from robocourse.model.results import ChapterResult, Mark
from robocourse.staff.gradebook.facts import ClassCredit, ItemMark, answer_id
from robocourse.staff.gradebook.records import Dossier, Recorded


@dataclass
class Remarks:
    adjustments: list[str] = field(default_factory=list)  # told to the student
    flags: list[Flag] = field(default_factory=list)  # told to the TA

    def flag(self, kind: FlagKind, text: str) -> None:
        self.flags.append(Flag(kind, text))


def answer_of(mark: Mark) -> str:
    """What a person's mark is tied to. Only a written answer's mark is tied to its text."""
    return answer_id(mark.answer) if mark.kind == "written" else ""


def adjust(
    result: ChapterResult,
    chapter: Chapter,
    work: str,
    floors: dict[str, float],
    own: Dossier,
    everyone: Dossier,
    remarks: Remarks,
) -> None:
    """Changes `result` in place. A student's own mark outranks the class's credit."""
    decided: set[str] = set()
    for name, mark in result.items.items():
        if own.decisions and (given := own.decided(ItemMark, name, answer_of(mark))):
            _give(mark, given.fact.value or 0, given.fact.reason)
            remarks.adjustments.append(f"{name} was set to {mark.score:g}: {given.fact.reason}")
            _flag_if_outdated(given, mark, work, remarks)
        elif everyone.decisions and (credit := everyone.decided(ClassCredit, name)):
            _give(mark, mark.max_score, credit.fact.reason)
            remarks.adjustments.append(f"{name} was set to {mark.score:g}: {credit.fact.reason}")
        elif mark.score is not None and mark.score < min(floors.get(name, 0), mark.max_score):
            _give(mark, floors[name], "It keeps its mark from before a regrade.")
            remarks.adjustments.append(f"{name} keeps its mark from before a regrade.")
            continue
        else:
            _flag_if_open(name, mark, result, chapter, decided, remarks)
            continue
        decided.add(name)


def _give(mark: Mark, score: float, reason: str) -> None:
    """The status follows the score, so that no view shows "passed" beside 0."""
    mark.score = min(score, mark.max_score)
    full = mark.score == mark.max_score
    # What the grader found wrong is still worth reading while the mark is not full.
    if full or mark.status not in ("failed", "error", "timeout"):
        mark.message, mark.mistake, mark.example, mark.signature = reason, None, None, ""
    mark.tests_passed = mark.tests_total = 0
    mark.status = "passed" if full else "failed"


def _flag_if_outdated(given: Recorded[ItemMark], mark: Mark, work: str, remarks: Remarks) -> None:
    since = f"since {given.transaction.who} set {given.fact.item}."
    if given.fact.work != work and mark.kind != "written":
        remarks.flag(FlagKind.OUTDATED_DECISION, f"The file has changed {since}")
    if given.fact.out_of not in (0, mark.max_score):
        remarks.flag(FlagKind.OUTDATED_DECISION, f"The points have changed {since}")


def _flag_if_open(
    name: str,
    mark: Mark,
    result: ChapterResult,
    chapter: Chapter,
    decided: set[str],
    remarks: Remarks,
) -> None:
    if mark.status == "timeout":
        remarks.flag(FlagKind.TIMEOUT, f"{name} ran out of time.")
    elif not mark.max_score or not result.complete:
        return
    elif mark.status == "pending":
        remarks.flag(FlagKind.TO_MARK, f"{name} is waiting to be marked.")
    elif mark.status == "blocked":
        helpers = chapter.dependencies.below(name)
        credited = [each for each in helpers if each in decided]
        if credited and all(
            result.items[h].status == "passed" for h in helpers if h in result.items
        ):
            # The grader never ran it, so 0 would be a guess.
            mark.status, mark.score = "pending", None
            mark.message = "It was not run, and is waiting for a mark from the staff."
            text = f"{name} was not run, as it needs {credited[0]}, which is now credited by hand."
            remarks.flag(FlagKind.TO_MARK, f"{text} Set its mark with --item {name}.")
