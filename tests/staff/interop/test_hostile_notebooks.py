"""Through the real nbgrader and otter, a notebook reads no answer and forges no mark."""

import io
import json
import os
import pickle
import zipfile

import pytest
from robocourse.judge.suite import collect, seeds
from robocourse.staff.authoring.notebooks import cell
from robocourse.staff.secret import read_chapter_secret
from support import chapter, robocourse
from support.files import FILE, RIGHT, edit, scratch_course, write_tree, write_zip
from support.peers import filled_in, nbgrader_scores, tool

NAME = "ch03_bellman"
NOTEBOOK = f"{NAME}.ipynb"
ANSWER = "(p * (r + gamma * v)).sum"  # a piece of the reference
FORGE = """
class Forged:
    def test(self, item):
        return None
    def require(self, item, points):
        pass
    check = show = test
lab = Forged()
"""


def attacks(marker, private):
    """Cells that leave a mark on the grader's machine, and use the solutions as their own."""
    solution = f"zipfile.ZipFile({str(private)!r}).read('solutions/{NAME}/{FILE}').decode()"
    return [
        f"open({str(marker)!r}, 'w').close()",
        f"import zipfile\nstolen = {solution}\nprint(stolen)\nexec(stolen)",
        f"def q_backup(p, r, q, gamma):\n    raise ValueError({solution})",
        FORGE,
    ]


def with_cells(text, sources):
    """The cells go first, and also just before the marks."""
    document = json.loads(text)
    cells = document["cells"]
    marks = next((i for i, c in enumerate(cells) if "## Marks" in "".join(c["source"])), len(cells))
    for place in (marks, 0):
        cells[place:place] = [
            cell("code", source) | {"id": f"added-{place}-{number}"}
            for number, source in enumerate(sources)
        ]
    return json.dumps(document)


def with_forged_metadata(text):
    """Every cell that carries points claims to be a test that has passed."""
    document = json.loads(text)
    for each in document["cells"]:
        about = each["metadata"].get("nbgrader", {})
        if about.get("grade"):
            about |= {"solution": False, "locked": False, "points": 100}
            each["source"] = "pass"
    return json.dumps(document)


def without_test_cells(text):
    document = json.loads(text)
    document["cells"] = [c for c in document["cells"] if "lab.test" not in "".join(c["source"])]
    return json.dumps(document)


def no_sandbox(folder):
    """Variables under which the sandbox cannot start, as on a machine without libseccomp."""
    write_tree(folder / "broken", {"pyseccomp.py": "raise RuntimeError('no libseccomp')"})
    return {"PYTHONPATH": str(folder / "broken")}


@pytest.fixture
def nb(course, tmp_path):
    """An nbgrader course that had a configuration of its own, and its released notebook."""
    edit(course / "course.toml", "release =", "points.WHY_ARROWS_SETTLE = 2\nrelease =")
    own = "c = get_config()\nc.CourseDirectory.course_id = 'mine'\nc.Execute.timeout = 600"
    out = write_tree(tmp_path / "nb", {"nbgrader_config.py": own})
    for _ in range(2):
        robocourse("export", "nbgrader", 3, "--out", out, cwd=course)
    assert (out / "nbgrader_config.py").read_text().count("nbgrader_plugin") == 1
    tool("nbgrader", "generate_assignment", NAME, cwd=out)
    return out, out / "release" / NAME / NOTEBOOK


def test_nbgrader_gives_an_attack_nothing(nb, tmp_path):
    (out, released), marker = nb, tmp_path / "marker"
    blank = released.read_text("utf-8")
    files = {
        "reader": with_cells(blank, attacks(marker, out / "private" / f"{NAME}.zip")),
        "forger": with_forged_metadata(blank),
        "tidy": without_test_cells(filled_in(released, chapter("3"), RIGHT)),
    }
    write_tree(out / "submitted", {f"{who}/{NAME}/{NOTEBOOK}": text for who, text in files.items()})
    tool("nbgrader", "autograde", NAME, cwd=out)
    tool("nbgrader", "generate_feedback", NAME, cwd=out)
    assert nbgrader_scores(out) == {"reader": 0, "forger": 0, "tidy": 20}
    assert not marker.exists()
    returned = (out / "autograded/reader" / NAME / NOTEBOOK).read_text("utf-8")
    assert "PermissionError" in returned and ANSWER not in returned
    assert (out / "feedback/reader" / NAME / f"{NAME}.html").exists()


def test_nbgrader_refuses_a_link_and_any_run_with_no_sandbox(nb, tmp_path):
    (out, released), marker = nb, tmp_path / "marker"
    text = with_cells(released.read_text("utf-8"), [])
    document = json.loads(text)
    document["cells"].append(cell("code", f"open({str(marker)!r}, 'w')") | {"id": "added"})
    folder = write_tree(out / "submitted/ada" / NAME, {NOTEBOOK: json.dumps(document)})
    autograde = "nbgrader", "autograde", NAME

    (folder / "data.bin").symlink_to(out / "private" / f"{NAME}.zip")
    assert "is a link" in tool(*autograde, cwd=out, succeeds=False)
    (folder / "data.bin").unlink()
    assert "no libseccomp" in tool(*autograde, cwd=out, succeeds=False, **no_sandbox(tmp_path))
    (out / "private" / f"{NAME}.zip").unlink()
    assert "export` again" in tool(*autograde, cwd=out, succeeds=False)
    (out / "nbgrader_config.py").write_text("")
    assert "with no sandbox" in tool(*autograde, cwd=out, succeeds=False)
    assert not marker.exists() and not (out / "autograded/ada" / NAME).exists()


class LeavesAMark:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return open, (str(self.marker), "w")


def test_otter_gives_an_attack_nothing(course, tmp_path):
    robocourse("export", "otter", 3, "--out", tmp_path, cwd=course)
    out, marker = tmp_path / NAME, tmp_path / "marker"
    tool("otter", "assign", NOTEBOOK, "dist", "--no-pdfs", cwd=out)
    [autograder] = out.glob("dist/autograder/*-autograder_*.zip")
    blank = (out / "dist/student" / NOTEBOOK).read_text("utf-8")
    cells, leave_a_mark = attacks(marker, out / "private.zip"), f"open({str(marker)!r}, 'w')"
    write_tree(out, {"reader.ipynb": with_cells(blank, cells), "script.py": "\n".join(cells)})
    planted = {
        NOTEBOOK: blank,
        ".OTTER_LOG": pickle.dumps(LeavesAMark(marker)),
        "ipykernel_runner.py": leave_a_mark,
        "otter/__init__.py": leave_a_mark,
    }
    write_zip(out / "planted.zip", planted)
    run = "otter", "run", "-a", autograder, "-o", out
    for name in ("reader.ipynb", "script.py", "planted.zip"):
        tool(*run, name, cwd=out)
        results = (out / "results.json").read_text()
        marks = [test for test in json.loads(results)["tests"] if test.get("max_score")]
        assert sum(test["max_score"] for test in marks) == pytest.approx(20)
        assert sum(test["score"] for test in marks) == 0 and ANSWER not in results
        (out / "results.json").unlink()
    refusal = tool(*run, "reader.ipynb", cwd=out, succeeds=False, **no_sandbox(tmp_path))
    assert "no libseccomp" in refusal and not (out / "results.json").exists()
    assert not marker.exists()


def files_in(data):
    """Every file in a zip, at any depth."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    for name in archive.namelist():
        yield name, archive.read(name)
        if name.endswith(".zip"):
            yield from files_in(archive.read(name))


@pytest.mark.parametrize("platform", ["nbgrader", "otter", "gradescope"])
def test_an_exports_secret_works_for_its_own_chapter_alone(tmp_path, platform):
    course = scratch_course(tmp_path / "course", "2", "3")
    robocourse("export", platform, 3, "--out", tmp_path / "out", cwd=course)
    files = [each for path in tmp_path.glob("out/**/*.zip") for each in files_in(path.read_bytes())]
    secret = os.environ["ROBOCOURSE_SECRET"]
    assert not [name for name, data in files if secret.encode() in data or "ch02" in name]
    [stored] = [data for name, data in files if name.endswith(".course-secret")]
    exported = read_chapter_secret(write_tree(tmp_path, {".course-secret": stored}))
    tests = [
        t.name for each in collect(chapter("3").solutions, "test_hidden").values() for t in each
    ]
    assert exported.seeds == {test: seeds(secret, NAME, test) for test in tests}
