"""Feeds the feedback pages and the class report from the gradebook."""

import hashlib
import re
import zipfile
from collections.abc import Container, Iterator
from pathlib import Path

from robocourse.files import write
from robocourse.report.terminal import counted
from robocourse.staff.gradebook.standing import Standing, Standings
from robocourse.staff.intake.tables import table_text
from robocourse.staff.web.feedback import feedback_page
from robocourse.staff.web.overview import Overview


def page_name(student: str) -> str:
    """Safe on any file system, and different for ids that differ only in case."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_.@-]{0,80}", student):
        return f"{student}.html"
    readable = re.sub(r"[^A-Za-z0-9_-]+", "_", student)[:40]
    return f"{readable}~{hashlib.sha256(student.encode()).hexdigest()[:8]}.html"


def page_for(standings: Standings, standing: Standing) -> str:
    assert standing.result is not None
    return feedback_page(
        standings.chapters[standing.chapter],
        standing.result,
        name=standings.name(standing.student, standing.chapter),
        final=standing.final,
        adjustments=standing.adjustments,
        png=standings.book.png,
    )


def write_pages(
    standings: Standings, chapter: str, only: Container[str] | None = None
) -> Iterator[Standing]:
    """Writes the report and the students' pages, or `only` theirs. Yields each standing."""
    folder = standings.book.folder / chapter
    overview = Overview(standings.chapters[chapter])
    answers: list[list[object]] = []
    for student in standings.students(chapter):
        standing = standings.of(student, chapter)
        link = f"feedback/{page_name(student)}" if standing.result else ""
        if standing.result:
            if only is None or student in only:
                write(folder / link, page_for(standings, standing))
            answers += [
                [student, name, None, "", mark.max_score, mark.answer]
                for name, mark in standing.result.items.items()
                if mark.kind == "written" and mark.status == "pending" and mark.max_score
            ]
        who = standings.name(student, chapter)
        state = standing.state + standing.lateness
        overview.add(student, who, link, standing.result, standing.final, state)
        overview.flag(student, link, standing.flags)
        yield standing
    write(folder / "report.html", overview.page())
    # Once written, it is a TA's to fill in. Deleting it gets a fresh list of what is left.
    if answers and not (folder / "to-mark.csv").exists():
        header = ["student", "item", "score", "comment", "out of", "answer"]
        write(folder / "to-mark.csv", "\ufeff" + table_text([header, *answers]))


def pack_feedback(standings: Standings, chapter: str, target: Path) -> int:
    """A zip of pages, each named as the LMS expects it back. Returns how many."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft, names = target.with_suffix(".draft"), set()
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for student in counted("Packing", standings.students(chapter)):
            standing = standings.of(student, chapter)
            if standing.result and standing.attempt:
                # A group has one place in the LMS, and gets one page.
                name = standing.attempt.return_as or page_name(student)
                if name not in names:
                    names.add(name)
                    archive.writestr(name, page_for(standings, standing))
    draft.replace(target)
    return len(names)
