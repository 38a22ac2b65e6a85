"""A master notebook for `otter assign`. `otter_plugin.py` gives its tests their marks."""

import itertools

from robocourse.judge.suite import collect
from robocourse.model.chapter import Chapter, Item
from robocourse.model.course import Course
from robocourse.staff.authoring import bundle
from robocourse.staff.authoring.notebooks import Cell, cell, experiment_cells, notebook_source
from robocourse.staff.interop import notebook

CONFIG = """# ASSIGNMENT CONFIG
files: [support.zip]
autograder_files: [private.zip]
plugins: [robocourse.staff.interop.otter_plugin.Judge]
init_cell: false
export_cell: false
tests: {ok_format: false, files: true}
generate: {show_hidden: true}"""
ANSWER = """# BEGIN SOLUTION NO PROMPT
{reference}
# END SOLUTION
''' # BEGIN PROMPT
{stub}
'''; # END PROMPT"""
TEST = '''""" # BEGIN TEST CONFIG
points: {points:g}
hidden: {hidden}
""" # END TEST CONFIG
def test_{name}(lab):
    {body}
'''


def otter_files(course: Course, chapter: Chapter) -> bundle.Files:
    cells = [cell("raw", CONFIG), *notebook.opening_cells(chapter, '"support.zip"')]
    for piece in notebook.pieces_of(chapter):
        cells += notebook.heading_cells(chapter, piece)
        if piece.name is None:
            cells.append(cell("code", piece.stub))
            continue
        reference = "\n".join(line for line in piece.reference.split("\n") if "###" not in line)
        answer = [cell("code", ANSWER.format(reference=reference, stub=piece.stub))]
        item = notebook.item_of(chapter, piece)
        by_hand = item and item.kind == "written" and item.points
        extra = f"manual: true\npoints: {item.points:g}" if item and by_hand else "points: 0"
        cells += _question(f"write_{piece.name}", _block("SOLUTION", answer), extra)
        cells += notebook.check_cells(chapter, piece)
    cells += experiment_cells(chapter)
    hidden = collect(chapter.solutions, "test_hidden")
    for item in notebook.autograded(chapter):
        steps = len(hidden[item.name]) if item.kind == "exercise" else 1
        cells += _question(item.name, _block("TESTS", _tests(item, steps)))
    support = bundle.student_files(course, [chapter])
    files = {
        f"{chapter.name}.ipynb": notebook_source(cells).encode(),
        "support.zip": notebook.support_zip(support),
        "private.zip": bundle.zipped(bundle.private_course(course, chapter)),
    }
    return {f"{chapter.name}/{name}": data for name, data in files.items()}


def _tests(item: Item, steps: int) -> list[Cell]:
    """An otter test passes or fails whole, so partial credit is a ladder of them."""
    texts = [TEST.format(points=0, hidden="false", name="visible", body=f'lab.test("{item.name}")')]
    rungs = [round(item.points * (step / steps), 2) for step in range(steps + 1)]
    for step, (below, rung) in enumerate(itertools.pairwise(rungs), 1):
        body = f'lab.require("{item.name}", {rung:g})'
        texts.append(
            TEST.format(points=rung - below, hidden="true", name=f"step_{step}", body=body)
        )
    return [cell("code", text) for text in texts]


def _question(name: str, cells: list[Cell], extra: str = "") -> list[Cell]:
    opening = cell("raw", f"# BEGIN QUESTION\nname: {name}\ncheck_cell: false\n{extra}".strip())
    return [opening, *cells, cell("raw", "# END QUESTION")]


def _block(kind: str, cells: list[Cell]) -> list[Cell]:
    return [cell("raw", f"# BEGIN {kind}"), *cells, cell("raw", f"# END {kind}")]
