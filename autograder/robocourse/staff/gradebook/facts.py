"""Everything that a gradebook records. A fact is never changed or deleted, only followed by others.

These classes are the stored format. Add a field only with a default, and rename nothing.
"""

from datetime import datetime
from typing import Final, Literal

from msgspec import Struct

from robocourse.staff.intake.hand_in import HandIn, digest_of
from robocourse.staff.intake.roster import Person

EXCUSED: Final = "excused"
EVERYONE = "*"


class Fact(Struct, tag=True, tag_field="fact", kw_only=True, omit_defaults=True):
    pass


class CourseSet(Fact, kw_only=True):
    root: str
    secret: str  # its fingerprint
    depth: int | None = None  # how far inside the course the gradebook lies, if it does


class RosterGiven(Fact, kw_only=True):
    chapter: str
    people: list[Person]
    maxima: dict[str, str] = {}


class HandInSeen(Fact, kw_only=True):
    """What a hand-in holds. It counts only through a `DownloadRead` that lists it."""

    chapter: str
    student: str
    hand_in: HandIn


class DownloadRead(Fact, kw_only=True):
    chapter: str
    name: str
    assignment: str = ""  # what the LMS calls it, if the download says
    hand_ins: dict[str, list[str]] = {}  # their ids, oldest first, by student
    digest: str = ""  # of all that it holds, to know it when it comes again


class Withdrawn(Fact, kw_only=True):
    """This hand-in was credited to the wrong student."""

    chapter: str
    student: str
    hand_in: str


class RunBegan(Fact, kw_only=True):
    chapter: str
    students: list[str] = []  # none means the whole class


class RunEnded(Fact, kw_only=True):
    chapter: str
    commands: list[int]  # those whose runs are now complete


class Graded(Fact, kw_only=True):
    chapter: str
    work: str
    tests: str  # from `tests_version`
    grader: str  # from `grader_version`
    result: int  # its row in the table of results
    exercises_only: bool = False
    complete: bool = True  # false if the grader failed


class MarksKept(Fact, kw_only=True):
    """A regrade was told not to lower these marks of this work."""

    chapter: str
    student: str
    work: str
    scores: dict[str, float]


class Decision(Fact, kw_only=True):
    """Something that a person decided. A `value` of None takes the earlier decision back."""

    chapter: str
    student: str
    reason: str = ""
    sheet: str = ""  # the name of the file whose row this was


class ItemMark(Decision, kw_only=True):
    item: str
    value: float | None
    out_of: float = 0  # the item's points at the time, or 0 if they are not known
    work: str = ""  # what the person was looking at
    answer: str = ""  # for a written item, the id of the answer that was read


class ClassCredit(Decision, kw_only=True):
    """Full marks on one item. Its `student` is `EVERYONE`."""

    item: str
    value: Literal["full"] | None


class FinalGrade(Decision, kw_only=True):
    value: float | Literal["excused"] | None
    out_of: float = 0
    work: str = ""


class Extension(Decision, kw_only=True):
    value: datetime | None


class TimeGiven(Decision, kw_only=True):
    hand_in: str
    value: datetime


class Matched(Fact, kw_only=True):
    """All that is filed under `label` so far belongs to these students."""

    chapter: str
    label: str
    students: list[str]
    by_hand: bool = False


class Removed(Fact, kw_only=True):
    student: str
    reason: str = ""


class OutsideColumn(Fact, kw_only=True):
    """Marks from elsewhere, such as an exam. Each score is a `FinalGrade` under its name."""

    name: str
    out_of: float
    weight: float


class Exported(Fact, kw_only=True):
    system: str
    column: str  # a chapter, an outside column or the total
    grades: dict[str, float | Literal["excused"]]  # on the LMS's scale
    headers: list[str] = []  # of the LMS's columns that they went to


class SolutionsReleased(Fact, kw_only=True):
    chapter: str


class Undone(Fact, kw_only=True):
    command: int


AnyDecision = ItemMark | ClassCredit | FinalGrade | Extension | TimeGiven
AnyFact = (
    AnyDecision
    | CourseSet
    | RosterGiven
    | HandInSeen
    | DownloadRead
    | Withdrawn
    | RunBegan
    | RunEnded
    | Graded
    | MarksKept
    | Matched
    | Removed
    | OutsideColumn
    | Exported
    | SolutionsReleased
    | Undone
)
# These record what happened outside the gradebook, or decide nothing, so no undo applies to them.
PERMANENT = (CourseSet, HandInSeen, RunEnded, SolutionsReleased)


class Transaction(Struct):
    """Facts that were recorded together. A long command records several transactions."""

    command: int  # numbered from 1
    text: str  # what the command was
    who: str
    at: datetime
    facts: list[AnyFact]


def subject_of(decision: AnyDecision) -> tuple[type, str, str]:
    """Of one student's decisions in a chapter, a later one replaces one with the same subject."""
    match decision:
        case ItemMark():
            return ItemMark, decision.item, decision.answer
        case ClassCredit():
            return ClassCredit, decision.item, ""
        case TimeGiven():
            return TimeGiven, decision.hand_in, ""
    return type(decision), "", ""


def answer_id(answer: str) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "a" + digest_of(" ".join(answer.split()).encode(errors="replace"))[:10]
