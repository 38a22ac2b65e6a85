"""A course folder for nbgrader. Each graded cell asks our own judge for the item's points."""

from typing import Any

from robocourse.course.chapter import Chapter
from robocourse.course.config import Course
from robocourse.staff.authoring import bundle
from robocourse.staff.authoring.notebooks import cell, experiment_cells, notebook_source
from robocourse.staff.authoring.stubs import BEGIN, END
from robocourse.staff.interop import notebook

CONFIG = """c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "robocourse"
c.Execute.timeout = 600  # the first graded cell grades the whole chapter
"""


def nbgrader_files(course: Course, chapter: Chapter) -> bundle.Files:
    # Outside `source`, because all in there is released and hidden cells show in the feedback.
    private = f"private/{chapter.name}.zip"
    cells = notebook.opening_cells(chapter, '"support.zip"', f"../../../{private}")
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
        graded = about(f"test-{item.name}", locked=True, points=item.points)
        cells.append(cell("code", f'lab.test("{item.name}")', **graded))
    support = bundle.checked_student_files(course, chapter, bundle.secrets_of(course))
    return {
        f"source/{chapter.name}/{chapter.name}.ipynb": notebook_source(cells).encode(),
        f"source/{chapter.name}/support.zip": notebook.support_zip(support),
        private: bundle.zipped(bundle.private_files(course, chapter)),
        "private/.gitignore": b"*\n",
        "nbgrader_config.py": CONFIG.encode(),
    }


def about(
    name: str, solution: bool = False, locked: bool = False, points: float | None = None
) -> dict[str, Any]:
    entry = {"schema_version": 3, "grade_id": name, "solution": solution, "locked": locked}
    entry |= {"grade": False} if points is None else {"grade": True, "points": points}
    return {"nbgrader": entry}
