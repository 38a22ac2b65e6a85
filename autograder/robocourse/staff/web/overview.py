"""The class report: what to reteach, and who needs a person."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from robocourse.course.chapter import Chapter
from robocourse.judge.results import Example, Result
from robocourse.staff.web.html import render

BARS, SHOWN_GROUPS = 10, 12
Link = tuple[str, str]  # a student, and their page


@dataclass
class Group:
    """Students who went wrong in the same way."""

    item: str
    name: str | None
    message: str
    example: Example | None
    students: list[Link] = field(default_factory=list)


class Overview:
    """Takes one student at a time and keeps only tallies, so that a large class fits."""

    def __init__(self, chapter: Chapter) -> None:
        self._chapter = chapter
        self._rows: list[tuple[Link, str, float | None, str]] = []
        self._shares: list[float] = []
        self._statuses: dict[str, Counter[str]] = defaultdict(Counter)
        self._groups: dict[tuple[str, str], Group] = {}
        self._flags: list[tuple[Link, list[str]]] = []

    def add(
        self,
        student: str,
        name: str,
        link: str,
        result: Result | None,
        final: float | None,
        state: str,
    ) -> None:
        self._rows.append(((student, link), name, final, state))
        if result is None:
            return
        self._shares.append(result.score / (result.max_score or 1))
        for item, mark in result.items.items():
            self._statuses[item][mark.status] += 1
            if key := mark.mistake or mark.signature:
                if mark.status == "missing":
                    continue
                new = Group(
                    item, mark.mistake, mark.message, None if mark.mistake else mark.example
                )
                self._groups.setdefault((item, key), new).students.append((student, link))

    def flag(self, student: str, link: str, flags: list[str]) -> None:
        if flags:
            self._flags.append(((student, link), flags))

    def page(self) -> str:
        bars = Counter(min(int(share * BARS + 1e-9), BARS - 1) for share in self._shares)
        groups = sorted(self._groups.values(), key=lambda group: -len(group.students))
        return render(
            "report.html",
            chapter=self._chapter,
            graded=len(self._shares),
            mean=statistics.fmean(self._shares or [0]),
            median=statistics.median(self._shares or [0]),
            bars=[bars[index] for index in range(BARS)],
            statuses=self._statuses,
            named=[group for group in groups if group.name][:SHOWN_GROUPS],
            unnamed=[group for group in groups if not group.name][:SHOWN_GROUPS],
            flags=self._flags,
            rows=self._rows,
        )
