"""`lab` in an exported notebook: checks and experiments for the cells that have run."""

import atexit
import os
import shutil
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from robocourse.judge.check import Checker
from robocourse.lab.workbench import Workbench
from robocourse.model.course import Course
from robocourse.model.results import ChapterResult
from robocourse.model.submission import SET_UP_MARK, Block, Source
from robocourse.report import progress
from robocourse.runner.loader import Program
from robocourse.runner.spawned import SpawnedRunner

UNCONFINED = (
    "This notebook is being graded with no sandbox, so it has stopped. "
    "Run `robocourse export nbgrader` into this folder again, which mends nbgrader_config.py."
)


def cells_run() -> Source:
    """What the student has run in this kernel, in order."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    cells = enumerate(shell.history_manager.input_hist_raw)
    return Source(
        [Block(n, text) for n, text in cells if text and not text.startswith(SET_UP_MARK)]
    )


class Notebook:
    def __init__(self, root: Path) -> None:
        """`root` is a temporary copy of the student's files."""
        atexit.register(shutil.rmtree, root, ignore_errors=True)
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            # An exception would not do: nbgrader would go on to run the student's cells.
            print(UNCONFINED, file=sys.__stderr__, flush=True)
            os._exit(1)
        [self._chapter] = Course.load(root).chapters()
        self._workbench = Workbench(
            self._chapter, cells_run, lambda _: Program(sys.modules["__main__"])
        )

    def check(self, exercise: str | None = None) -> None:
        """Run the visible tests, and show the first thing to fix."""
        progress.show(self._chapter, self._checked(exercise), commands=False)

    def hint(self, exercise: str, level: int = 1) -> None:
        print(progress.hints(self._chapter, exercise, level))

    def show(self, experiment: str) -> Any:
        from robocourse.lab.panel import Panel

        return Panel(self._workbench, experiment).widget

    def test(self, item: str) -> None:
        """Raises if the item's visible tests fail. nbgrader's and otter's own checks call this."""
        is_exercise = any(each.name == item for each in self._chapter.exercises)
        mark = self._checked(item if is_exercise else None).items[item]
        assert mark.status in ("passed", "pending"), progress.mark_text(mark)

    @cached_property
    def _checker(self) -> Checker:
        runner = SpawnedRunner(reuse=True).prepare(self._chapter.folder)
        atexit.register(runner.close)
        return Checker(self._chapter, runner)

    def _checked(self, exercise: str | None) -> ChapterResult:
        chapter = self._chapter
        only = chapter.find(exercise, chapter.exercises, "exercise") if exercise else None
        result = self._checker.check(cells_run(), only)
        # The kernel has shown each cell's own errors, and most have been corrected since.
        result.notes, result.file = [], "this notebook"
        return result
