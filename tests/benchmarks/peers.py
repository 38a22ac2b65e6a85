"""Each peer's cost for one more submission, on the same tests and with every core at work."""

import json
import os
import shutil
import subprocess
import sys

from robocourse.model.course import Course
from robocourse.staff.authoring import bundle
from robocourse.staff.authoring.notebooks import cell, notebook_source
from robocourse.staff.interop.nbgrader import about
from robocourse.staff.interop.notebook import support_zip
from robocourse.staff.sandbox.pool import cores
from support import ROOT, robocourse
from support.files import edit, write_tree
from support.peers import filled_in, nbgrader_scores, tool

from benchmarks.timing import on_all_cores

IMPORT = (
    f"import sys; sys.path.append({str(ROOT / 'tests')!r})\nfrom benchmarks.plain import run_tests"
)
PYTEST_FILE = """{imports}
import os, pathlib, pytest
from benchmarks.plain import arguments, load_here, prepared
chapter, tests, _ = prepared({name!r})
student = load_here(pathlib.Path(os.environ["SUBMISSION"]))

@pytest.mark.parametrize("test", [t for each in chapter.exercises for t in tests[each.name]])
def test(test):
    test.function(**arguments({name!r}, test, student))
"""
OTTER_LOOP = """import json, sys
from otter.api import grade_submission
scores = [grade_submission(path, sys.argv[1], quiet=True).total for path in sys.argv[2:]]
print(json.dumps(scores))"""


def marginal(prepare, run, sources):
    """Start-up is left out: the time for one submission on each core is taken off."""
    times, count = [], cores()
    for label, batch in (("few", sources[:count]), ("all", sources)):
        shares = [prepare(f"{label}{core}", batch[core::count]) for core in range(count)]
        times.append(on_all_cores(run, shares))
    return (times[1] - times[0]) / (len(sources) - count), shares


def with_answer(path, source):
    document = json.loads(path.read_text("utf-8"))
    next(
        c
        for c in document["cells"]
        if "answer = " in "".join(c["source"]) or "YOUR CODE" in "".join(c["source"])
    )["source"] = source
    return json.dumps(document)


def nbgrader_course(folder, chapter, sources, fill):
    """Times `nbgrader autograde` on the course in `folder`. SQLite allows one grader a course."""
    name = chapter.name
    tool("nbgrader", "generate_assignment", name, cwd=folder)
    released = folder / "release" / name / f"{name}.ipynb"

    def prepare(label, batch):
        copy = shutil.copytree(folder, folder.with_name(f"{folder.name}-{label}"))
        files = {f"s{n}/{name}/{name}.ipynb": fill(released, s) for n, s in enumerate(batch)}
        return write_tree(copy / "submitted", files).parent

    cost, copies = marginal(
        prepare, lambda copy: tool("nbgrader", "autograde", name, cwd=copy), sources
    )
    assert max(score for copy in copies for score in nbgrader_scores(copy).values()) > 0
    return cost


def nbgrader_exported(folder, chapter, sources):
    """nbgrader executes each whole notebook itself, as it does for any course but ours."""
    robocourse("export", "nbgrader", chapter.name, "--out", folder)
    source = folder / "source" / chapter.name
    edit(
        source / f"{chapter.name}.ipynb",
        "from robocourse.lab.notebook import Notebook",
        f"sys.path.append({str(ROOT / 'tests')!r}); from benchmarks.executed import Notebook",
    )
    whole = bundle.grader_files(Course.load(ROOT), chapter)
    write_tree(source, {"support.zip": support_zip(whole)})
    write_tree(folder, {"nbgrader_config.py": "get_config().Execute.timeout = 600\n"})
    return nbgrader_course(folder, chapter, sources, lambda path, s: filled_in(path, chapter, s))


def nbgrader(folder, chapter, sources):
    cells = [cell("code", IMPORT), cell("code", "answer = 1", **about("answer", solution=True))]
    for each in chapter.exercises:
        text = f"run_tests({chapter.name!r}, {each.name!r})"
        cells.append(cell("code", text, **about(each.name, points=1)))
    write_tree(folder, {f"source/{chapter.name}/{chapter.name}.ipynb": notebook_source(cells)})
    return nbgrader_course(folder, chapter, sources, with_answer)


def otter(folder, chapter, sources):
    config = "# ASSIGNMENT CONFIG\ninit_cell: false\nexport_cell: false\ngenerate: true\n"
    config += "run_tests: false\ntests: {ok_format: false, files: true}"
    cells = [cell("raw", config), cell("code", IMPORT), cell("code", "answer = 1")]
    for each in chapter.exercises:
        test = f"def test_it(run_tests):\n    run_tests({chapter.name!r}, {each.name!r})"
        opening = f"# BEGIN QUESTION\nname: {each.name}\ncheck_cell: false"
        cells += [cell("raw", opening), cell("raw", "# BEGIN TESTS"), cell("code", test)]
        cells += [cell("raw", "# END TESTS"), cell("raw", "# END QUESTION")]
    write_tree(folder, {"hw.ipynb": notebook_source(cells)})
    tool("otter", "assign", "hw.ipynb", "dist", "--no-pdfs", cwd=folder)
    [autograder] = folder.glob("dist/autograder/*.zip")
    released, scores = folder / "dist/student/hw.ipynb", []

    def prepare(label, batch):
        files = {f"{n}.ipynb": with_answer(released, source) for n, source in enumerate(batch)}
        return sorted(write_tree(folder / label, files).iterdir())

    def run(paths):
        output = tool(sys.executable, "-c", OTTER_LOOP, autograder, *paths, cwd=folder)
        scores.extend(json.loads(output.splitlines()[-1]))

    cost = marginal(prepare, run, sources)[0]
    assert max(scores) == len(chapter.exercises)
    return cost


def pytest_each(folder, chapter, sources):
    files = {f"s{number}.py": source for number, source in enumerate(sources)}
    write_tree(
        folder, files | {"test_it.py": PYTEST_FILE.format(imports=IMPORT, name=chapter.name)}
    )
    statuses = []

    def run(file):
        command = [sys.executable, *"-m pytest -q --tb=no -p no:cacheprovider test_it.py".split()]
        settings = os.environ | {"SUBMISSION": file, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        statuses.append(
            subprocess.run(command, cwd=folder, env=settings, capture_output=True).returncode
        )

    cost = on_all_cores(run, files) / len(files)
    assert set(statuses) == {0, 1}
    return cost
