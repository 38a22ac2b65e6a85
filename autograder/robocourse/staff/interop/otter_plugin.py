"""An otter plugin that grades in our sandbox, so that otter runs none of the student's code."""

import shutil
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, v4
from otter.plugins import AbstractOtterPlugin

from robocourse.errors import printable
from robocourse.report.progress import mark_text
from robocourse.staff.authoring.notebooks import KERNEL
from robocourse.staff.intake.archive import entries_of

# All that otter's kernel runs. It stands in for the `lab` that the test cells call.
STAND_IN = """
class Marks:
    def test(self, item):
        passed, text = {checked!r}[item]
        assert passed, text

    def require(self, item, points):
        score, text = {graded!r}[item]
        assert score >= points, text

lab = Marks()
"""


class Judge(AbstractOtterPlugin):
    def before_grading(self, config: Any) -> None:
        """The first thing that otter calls, before it opens any of the student's other files."""
        from robocourse.staff.interop.exported_judge import judge_in

        work = Path(self.submission_path)
        folder, source = work.parent, work.parent.with_name("source")
        copied_in = {"tests", "__init__.py", *(path.name for path in source.glob("files/*"))}
        entries = [entry for entry in entries_of(folder) if entry.parts[0] not in copied_in]
        package = source / "files" / "private.zip"
        self._judged = judge_in(package).judge(entries, [package, work])
        # otter unpickles a log from this folder, and its kernel imports modules from it.
        for path in folder.iterdir():
            if path.is_dir() and path.name != "tests":
                shutil.rmtree(path)
            elif path.is_file() and path != work:
                path.unlink()
        if work.suffix != ".ipynb":
            work.write_bytes(b"")

    def before_execution(self, submission: NotebookNode) -> NotebookNode:
        checked = {
            name: (mark.status in ("passed", "pending"), mark_text(mark))
            for name, mark in self._judged.checked.items.items()
        }
        graded = {
            name: (mark.score or 0, mark_text(mark))
            for name, mark in self._judged.graded.items.items()
        }
        cell = v4.new_code_cell(STAND_IN.format(checked=checked, graded=graded))
        return v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNEL})

    def generate_report(self) -> str:
        flags = self._judged.choice.flags + self._judged.graded.flags
        return printable("\n".join([*self._judged.graded.notes, *(flag.text for flag in flags)]))
