"""The class report: what to reteach, and who needs a person."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from robocourse.model.chapter import Chapter
from robocourse.model.flags import NEEDS_A_RUN, FlagKind
from robocourse.model.results import Example
from robocourse.staff.gradebook.standing import Standing, State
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
        self._shares: list[float] = []  # of the final grades, as an export gives them
        self._statuses: dict[str, Counter[str]] = defaultdict(Counter)
        self._written: dict[str, list[float]] = defaultdict(list)  # each mark's share
        self._groups: dict[tuple[str, str], Group] = {}
        self._flags: list[tuple[Link, list[str]]] = []
        self._to_mark: dict[str, list[Link]] = defaultdict(list)  # by what waits
        self._warnings: set[str] = set()  # about the whole chapter

    def add(self, standing: Standing, name: str, page: str) -> None:
        link = standing.student, page
        self._rows.append((link, name, standing.final, standing.state + standing.lateness))
        self._warnings |= {flag.text for flag in standing.flags if flag.kind in NEEDS_A_RUN}
        # Answers to mark are listed together, or they would bury the rarer flags.
        for flag in standing.flags:
            if flag.kind is FlagKind.TO_MARK:
                self._to_mark[flag.text].append(link)
        own = [flag for flag in standing.flags if flag.kind not in {*NEEDS_A_RUN, FlagKind.TO_MARK}]
        if flags := [flag.text for flag in own]:
            self._flags.append((link, flags))
        if standing.final is not None:
            self._shares.append(standing.final / (standing.max_score or 1))
        if standing.result is None or standing.state is State.EXCUSED:
            return
        for item, mark in standing.result.items.items():
            if mark.kind == "written" and not mark.max_score:
                continue  # nobody marks it
            if mark.status != "pending" or standing.state is State.PENDING:
                self._statuses[item][mark.status] += 1
            if mark.kind == "written" and mark.score is not None:
                self._written[item].append(mark.score / mark.max_score)
            if (key := mark.mistake or mark.signature) and mark.status != "missing":
                example = None if mark.mistake else mark.example
                new = Group(item, mark.mistake, mark.message, example)
                self._groups.setdefault((item, key), new).students.append(link)

    def page(self) -> str:
        bars = Counter(min(int(share * BARS + 1e-9), BARS - 1) for share in self._shares)
        groups = sorted(self._groups.values(), key=lambda group: -len(group.students))
        return render(
            "report.html",
            chapter=self._chapter,
            warnings=sorted(self._warnings),
            graded=len(self._shares),
            mean=statistics.fmean(self._shares or [0]),
            median=statistics.median(self._shares or [0]),
            bars=[bars[index] for index in range(BARS)],
            statuses=self._statuses,
            means={item: statistics.fmean(shares) for item, shares in self._written.items()},
            named=[group for group in groups if group.name][:SHOWN_GROUPS],
            unnamed=[group for group in groups if not group.name][:SHOWN_GROUPS],
            flags=self._flags,
            to_mark=self._to_mark,
            needing=len({link for link, _ in self._flags}.union(*self._to_mark.values())),
            rows=self._rows,
        )
