"""One student's result on one chapter. The terminal, JSON and HTML all show this."""

from typing import Any, Literal

from msgspec import Struct

from robocourse.course.chapter import Chapter, Item, Kind
from robocourse.model.flags import Flag

Status = Literal["passed", "failed", "error", "timeout", "missing", "blocked", "pending"]


class Example(Struct, omit_defaults=True):
    """A failing call on inputs that are no secret."""

    problem: str
    call: str = ""
    inputs: dict[str, str] = {}
    expected: str = ""
    actual: str = ""
    printed: str = ""


class Picture(Struct, frozen=True):
    png: bytes
    alt: str


class Mark(Struct, omit_defaults=True):
    kind: Kind
    status: Status
    score: float | None  # None while nobody has judged it
    max_score: float
    message: str = ""
    mistake: str | None = None
    example: Example | None = None
    answer: str = ""  # what was written, for a finding or a written answer
    signature: str = ""  # equal for unrecognised answers that are wrong in the same way
    picture: Picture | None = None
    reference_picture: Picture | None = None
    metrics: dict[str, float] = {}  # what was measured, such as a success rate

    @classmethod
    def of(cls, item: Item, status: Status, message: str = "", share: float = 0) -> "Mark":
        share = 1 if status == "passed" else share
        score = None if status == "pending" else round(item.points * share, 2)
        return cls(item.kind, status, score, item.points, message)

    @property
    def status_in_words(self) -> str:
        if self.status == "pending":
            return "waiting to be marked" if self.max_score else "handed in"
        return "part marks" if 0 < (self.score or 0) < self.max_score else self.status

    def record(self) -> dict[str, Any]:
        """The form that `--json` prints."""
        shown = ["kind", "status", "score", "max_score", "mistake", "message"]
        if self.metrics:
            shown.append("metrics")
        return {key: getattr(self, key) for key in shown}


class Result(Struct):
    student: str
    chapter: str
    items: dict[str, Mark]
    notes: list[str] = []
    flags: list[Flag] = []  # for the TA alone
    file: str = ""
    claimed_id: str = ""  # the file's STUDENT_ID
    complete: bool = True  # false if the grader failed, so that the file is tried again

    @classmethod
    def nothing(cls, student: str, chapter: Chapter, items: list[Item], reason: str) -> "Result":
        marks = {item.name: Mark.of(item, "missing", reason) for item in items}
        return cls(student, chapter.name, marks, [reason])

    @property
    def score(self) -> float:
        return round(sum(mark.score or 0 for mark in self.items.values()), 2)

    @property
    def max_score(self) -> float:
        return round(sum(mark.max_score for mark in self.items.values()), 2)

    @property
    def nothing_to_fix(self) -> bool:
        """Every exercise passes, apart from optional ones that are untouched."""
        return all(
            mark.status == "passed" or (mark.status == "missing" and not mark.max_score)
            for mark in self.items.values()
            if mark.kind == "exercise"
        )

    def record(self) -> dict[str, Any]:
        """The form that `--json` prints."""
        return {
            "student": self.student,
            "chapter": self.chapter,
            "score": self.score,
            "max_score": self.max_score,
            "file": self.file,
            "notes": self.notes + [flag.text for flag in self.flags],
            "items": {name: mark.record() for name, mark in self.items.items()},
        }
