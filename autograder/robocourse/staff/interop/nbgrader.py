"""A course folder for nbgrader. `nbgrader_plugin.py` gives its test cells their marks."""

from pathlib import Path
from typing import Any

from robocourse.files import read_text, write
from robocourse.model.chapter import Chapter
from robocourse.model.course import Course
from robocourse.staff.authoring import bundle
from robocourse.staff.authoring.notebooks import cell, experiment_cells, notebook_source
from robocourse.staff.authoring.stubs import BEGIN, END
from robocourse.staff.interop import notebook

TEST_PREFIX = "test-"
NEW_CONFIG = """c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "robocourse"
"""
# The steps are named and not imported. If an import failed here, nbgrader would only log that,
# and then execute the students' notebooks.
JUDGE_CONFIG = """
# robocourse grades its chapters in its own sandbox. Keep this at the end of the file.
get_config().Autograde.autograde_preprocessors = [  # noqa: F821
    "robocourse.staff.interop.nbgrader_plugin.Judge",
    "nbgrader.preprocessors.IgnorePattern",
    "nbconvert.preprocessors.ClearMetadataPreprocessor",
    "nbgrader.preprocessors.LimitOutput",
    "nbgrader.preprocessors.SaveAutoGrades",
    "nbgrader.preprocessors.AssignLatePenalties",
    "nbgrader.preprocessors.CheckCellMetadata",
]
"""


def private_zip(chapter: str) -> str:
    """Outside `source`, because all that is in there is released."""
    return f"private/{chapter}.zip"


def configure(folder: Path) -> list[str]:
    """Makes nbgrader use our judge. Returns a remark if that changed the instructor's own file."""
    path = folder / "nbgrader_config.py"
    if not path.exists():
        write(path, NEW_CONFIG + JUDGE_CONFIG)
    elif not (text := read_text(path)).endswith(JUDGE_CONFIG):
        write(path, text.replace(JUDGE_CONFIG, "").rstrip("\n") + "\n" + JUDGE_CONFIG)
        return [f"The end of {path} now sets Autograde.autograde_preprocessors, for the sandbox."]
    return []


def nbgrader_files(course: Course, chapter: Chapter) -> bundle.Files:
    cells = notebook.opening_cells(chapter, '"support.zip"')
    cells[-1]["metadata"] |= about("set-up", locked=True)
    for piece in notebook.pieces_of(chapter):
        cells += notebook.heading_cells(chapter, piece)
        if piece.name is None:
            cells.append(cell("code", piece.stub))
            continue
        code = piece.reference
        if piece.name in chapter.constants:
            code = "\n".join([piece.stub, BEGIN, piece.reference, END])
        item = notebook.item_of(chapter, piece)
        by_hand = item.points if item and item.kind == "written" and item.points else None
        cells.append(cell("code", code, **about(piece.name, solution=True, points=by_hand)))
        cells += notebook.check_cells(chapter, piece)
    cells += [*experiment_cells(chapter), cell("markdown", "## Marks")]
    for item in notebook.autograded(chapter):
        graded = about(TEST_PREFIX + item.name, locked=True, points=item.points)
        cells.append(cell("code", f'lab.test("{item.name}")', **graded))
    support = bundle.student_files(course, [chapter])
    return {
        f"source/{chapter.name}/{chapter.name}.ipynb": notebook_source(cells).encode(),
        f"source/{chapter.name}/support.zip": notebook.support_zip(support),
        private_zip(chapter.name): bundle.zipped(bundle.private_course(course, chapter)),
    }


def about(
    name: str, solution: bool = False, locked: bool = False, points: float | None = None
) -> dict[str, Any]:
    entry = {"schema_version": 3, "grade_id": name, "solution": solution, "locked": locked}
    entry |= {"grade": False} if points is None else {"grade": True, "points": points}
    return {"nbgrader": entry}
