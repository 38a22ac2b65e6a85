"""What `nbgrader autograde` runs in place of its own step that executes a notebook."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict, v4
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import Execute

from robocourse.errors import InputError
from robocourse.model.results import Mark
from robocourse.model.submission import SET_UP_MARK
from robocourse.report.progress import mark_text
from robocourse.staff.intake.archive import entries_of
from robocourse.staff.interop.exported_judge import judge_in
from robocourse.staff.interop.nbgrader import TEST_PREFIX, about, private_zip


class Judge(Execute):
    """Grades a chapter in robocourse's sandbox. Any other assignment is executed as usual."""

    def preprocess(
        self, nb: NotebookNode, resources: Any = None, km: Any = None
    ) -> tuple[NotebookNode, Any]:
        names, folders = resources["nbgrader"], CourseDirectory(parent=self)
        assignment = names["assignment"]
        source = Path(folders.format_path(folders.source_directory, ".", assignment))
        package = Path(folders.root, private_zip(assignment))
        if not package.exists() and not _is_a_chapter(names):
            return super().preprocess(nb, resources)

        submitted = folders.format_path(folders.submitted_directory, names["student"], assignment)
        # nbgrader follows links, so one could copy the solutions to where feedback is made from.
        if link := next((p for p in Path(submitted).rglob("*") if p.is_symlink()), None):
            raise InputError(f"{link} is a link. Delete it, and grade this student again.")
        private = [package, source, Path(submitted)]
        judged = judge_in(package).judge(entries_of(Path(submitted)), private)
        for flag in judged.choice.flags + judged.graded.flags:
            self.log.warning("%s: %s", names["student"], flag.text)
        tests = _tests_in_gradebook(names)
        if unknown := tests.keys() - {TEST_PREFIX + item for item in judged.graded.items}:
            raise InputError(
                f"The test cell {min(unknown)} is not one of the chapter's, so it cannot be run. "
                "Add tests to the chapter itself, and export it again."
            )
        # The student controls every cell and its metadata, so the test cells are made afresh.
        nb.cells = [cell for cell in nb.cells if _about(cell).get("grade_id") not in tests]
        for cell in nb.cells:
            if _about(cell).get("grade"):
                _about(cell)["solution"] = True  # or an empty output would earn its points
        if judged.graded.notes:
            nb.cells.append(_showing("# Notes", "\n".join(judged.graded.notes)))
        for name, points in tests.items():
            mark = judged.graded.items[name.removeprefix(TEST_PREFIX)]
            nb.cells.append(_test_cell(name, points, mark))
        if nb.nbformat_minor < 5:  # the version in which cells got ids
            for cell in nb.cells:
                cell.pop("id", None)
        return nb, resources


def _is_a_chapter(names: dict[str, str]) -> bool:
    """By what nbgrader stored of the instructor's notebook, which no student can change."""
    with Gradebook(names["db_url"]) as gradebook:
        notebook = gradebook.find_notebook(names["notebook"], names["assignment"])
        return any(cell.source.startswith(SET_UP_MARK) for cell in notebook.source_cells)


def _tests_in_gradebook(names: dict[str, str]) -> dict[str, float]:
    """The points of each cell that is graded automatically."""
    with Gradebook(names["db_url"]) as gradebook:
        notebook = gradebook.find_notebook(names["notebook"], names["assignment"])
        by_hand = {cell.name for cell in notebook.solution_cells}
        return {c.name: c.max_score for c in notebook.grade_cells if c.name not in by_hand}


def _about(cell: NotebookNode) -> dict[str, Any]:
    return cell.metadata.get("nbgrader", {})


def _test_cell(name: str, points: float, mark: Mark) -> NotebookNode:
    cell = _showing(f'lab.test("{name.removeprefix(TEST_PREFIX)}")', mark_text(mark))
    cell.metadata = from_dict(about(name, locked=True, points=points))
    score = min(points, round(points * (mark.score or 0) / (mark.max_score or 1), 2))
    # nbgrader reads a cell's points from its result.
    cell.outputs.append(v4.new_output("execute_result", {"text/plain": repr(float(score))}))
    return cell


def _showing(source: str, text: str) -> NotebookNode:
    return v4.new_code_cell(source, outputs=[v4.new_output("stream", text=f"{text}\n")])
