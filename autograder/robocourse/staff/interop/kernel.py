"""`lab` in an exported notebook: checks, experiments and marks for the cells that have run."""

import atexit
import shutil
import sys
import zipfile
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from robocourse.course.config import Course
from robocourse.files import read_text
from robocourse.judge.check import Checker
from robocourse.judge.results import Mark, Result
from robocourse.lab.workbench import Workbench
from robocourse.report import progress
from robocourse.sandbox.launch import Unconfined
from robocourse.sandbox.loader import Program
from robocourse.sandbox.source import SET_UP_MARK, Block
from robocourse.staff.secret import FILE_NAME


def cells_run() -> list[Block]:
    """What the student has run in this kernel, in order."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    return [
        Block(number, text)
        for number, text in enumerate(shell.history_manager.input_hist_raw)
        if text and not text.startswith(SET_UP_MARK)
    ]


class Notebook:
    def __init__(self, root: Path, private: str | None = None) -> None:
        """If the zip `private` exists, this is the grader's run and not a student's."""
        atexit.register(shutil.rmtree, root, ignore_errors=True)
        self._grading = bool(private and Path(private).is_file())
        if private and self._grading:
            zipfile.ZipFile(private).extractall(root)
        [self._chapter] = Course.load(root).chapters()
        self._workbench = Workbench(
            self._chapter, cells_run, lambda _: Program(sys.modules["__main__"])
        )

    def check(self, exercise: str | None = None) -> None:
        """Run the visible tests, and show the first thing to fix."""
        if not self._grading:
            progress.show(self._chapter, self._checked(exercise), commands=False)

    def hint(self, exercise: str, level: int = 1) -> None:
        print(progress.hints(self._chapter, exercise, level))

    def show(self, experiment: str) -> Any:
        from robocourse.lab.panel import Panel

        return None if self._grading else Panel(self._workbench, experiment).widget

    def test(self, item: str) -> float | None:
        """For the grader, the item's points. For a student, an error if its visible tests fail."""
        if self._grading:
            mark = self._graded.items[item]
            print(progress.mark_text(mark))
            return float(mark.score or 0)
        is_exercise = any(each.name == item for each in self._chapter.exercises)
        mark = self._checked(item if is_exercise else None).items[item]
        assert mark.status in ("passed", "pending"), progress.mark_text(mark)
        return None

    def require(self, item: str, points: float) -> None:
        mark: Mark = self._graded.items[item]
        assert (mark.score or 0) >= points, progress.mark_text(mark)

    @cached_property
    def _checker(self) -> Checker:
        launcher = Unconfined(reuse=True).prepare(self._chapter.folder)
        atexit.register(launcher.close)
        return Checker(self._chapter, launcher)

    def _checked(self, exercise: str | None) -> Result:
        chapter = self._chapter
        only = chapter.find(exercise, chapter.exercises, "exercise") if exercise else None
        result = self._checker.check_blocks(cells_run(), only)
        # The kernel has shown each cell's own errors, and most have been corrected since.
        result.notes, result.file = [], "this notebook"
        return result

    @cached_property
    def _graded(self) -> Result:
        from robocourse.judge.grade import Grader
        from robocourse.staff.sandbox.machine import author_launcher

        secret = read_text(self._chapter.root / FILE_NAME).strip()
        with (
            author_launcher(self._chapter) as launcher,
            closing(Grader(self._chapter, launcher, secret, pictures=False)) as grader,
        ):
            return grader.grade_blocks("", cells_run())
