"""A chapter's experiments, live in a notebook."""

from pathlib import Path
from typing import Any

from robocourse.lab.workbench import Workbench, file_reader
from robocourse.model.course import Course


class Lab:
    def __init__(self, chapter: str, file: str | Path | None = None) -> None:
        """`file` is the work to run, if it is not the chapter's own file."""
        found = Course.nearest().chapter(chapter)
        self._workbench = Workbench(found, file_reader(Path(file or found.stub)))

    def show(self, experiment: str) -> Any:
        from robocourse.lab.panel import Panel

        return Panel(self._workbench, experiment).widget
