"""A student whose torch is missing, too old or broken is sent to the chapter's Colab notebook."""

import base64
import importlib.util
import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest
from robocourse.model import extras
from robocourse.staff.interop.notebook import pieces_of
from support import chapter, robocourse
from support.files import RIGHT, grade, scratch_course, write_tree

NOTEBOOK = "colab/ch13_dpo.ipynb"
COMMANDS = ["check 13", "submit 13", "lab 13", f"run 13 {chapter('13').experiments[0].name}"]
MISSING = "import sys; sys.modules['torch'] = None\n"
INTEL_MAC = """
import platform, sys, zoneinfo
sys.platform = "darwin"
platform.machine = lambda: "x86_64"
platform.mac_ver = lambda: ("13.6", ("", "", ""), "x86_64")
"""


def fake_torch(version, source):
    return {"torch/__init__.py": source, "torch/version.py": f"__version__ = '{version}'\n"}


BROKEN = fake_torch("2.13.0", "raise OSError('Error loading fbgemm.dll')")
# The files that stand before the real torch on the path, and what the student must be told.
CASES = {
    "missing": ({"sitecustomize.py": MISSING}, "PyTorch is not installed"),
    "old": (fake_torch("2.2.2", ""), "2.2.2, is too old"),
    "broken": (BROKEN, "OSError: Error loading fbgemm.dll"),
    "no build": ({"sitecustomize.py": MISSING + INTEL_MAC}, "no recent PyTorch for an Intel Mac"),
}


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    return scratch_course(tmp_path_factory.mktemp("course"), "5", "3", "13")


@pytest.fixture(scope="module")
def student(staff, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    robocourse("release", "--out", folder, cwd=staff)
    return folder


@pytest.fixture
def pretend(tmp_path, monkeypatch):
    return lambda files: monkeypatch.setenv("PYTHONPATH", str(write_tree(tmp_path / "site", files)))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("case", CASES)
def test_each_command_names_the_cause_and_the_notebook(student, pretend, case, command):
    files, cause = CASES[case]
    pretend(files)
    message = robocourse(*command.split(), cwd=student, status=2, timeout=60).stderr
    assert cause in message and "Mend it" not in message
    assert f"notebook: {student / NOTEBOOK}" in message and (student / NOTEBOOK).is_file()
    assert "Upload notebook" in message and "Download .ipynb" in message
    assert (extras.torch_command("linux") in message) == (case != "no build")
    assert ("pip install" in message) == (case != "no build")


def test_a_broken_torch_does_not_spoil_the_check_of_the_next_chapter(student, pretend, tmp_path):
    folder = shutil.copytree(student, tmp_path / "copy")
    (folder / "assignments/ch03_bellman/ch03_bellman.py").write_text(RIGHT, "utf-8")
    pretend(BROKEN)
    output = robocourse("check", cwd=folder, status=1).stdout
    assert "7 of 7" in output and "colab/ch05_deep_rl.ipynb" in output and NOTEBOOK in output


def test_a_chapters_own_error_is_not_blamed_on_torch(student, tmp_path):
    folder = shutil.copytree(student, tmp_path / "copy")
    (folder / "assignments/ch13_dpo/experiments.py").write_text("import torch\n1 / 0")
    message = robocourse("check", 13, cwd=folder, status=2).stderr
    assert "ZeroDivisionError" in message and "Colab" not in message


def test_a_folder_without_the_notebook_says_how_to_get_it(staff, student, pretend, tmp_path):
    folder = shutil.copytree(student, tmp_path / "copy")
    (folder / NOTEBOOK).unlink()
    pretend({"sitecustomize.py": MISSING})
    assert "is missing. Get it" in robocourse("check", 13, cwd=folder, status=2).stderr
    assert "release ch13 --format colab" in robocourse("check", 13, cwd=staff, status=2).stderr


def test_the_version_of_a_real_torch_is_read():
    assert extras._torch_version(importlib.util.find_spec("torch")) == metadata.version("torch")


@pytest.mark.parametrize("version", ["2.4.1", "2.10.0+cpu", "2.16.0.dev20261201", "3.0"])
def test_a_new_enough_torch_is_accepted_without_being_imported(pretend, version):
    pretend(fake_torch(version, "raise SystemExit('torch was imported')"))
    script = """
from robocourse.model.course import Course
from robocourse.model.extras import require_extras
require_extras(Course.nearest().chapter("13"))
"""
    subprocess.run([sys.executable, "-c", script], cwd=chapter("13").root, check=True)


@pytest.mark.parametrize(
    ("system", "python", "has_build"),
    [
        ("macosx_15_0_x86_64", (3, 11), False),
        ("macosx_13_0_arm64", (3, 14), True),
        ("macosx_13_0_arm64", (3, 15), False),
        ("macosx_14_0_arm64", (3, 15), True),
        ("win_amd64", (3, 15), True),
        ("win_arm64", (3, 13), False),
        ("win32", (3, 11), False),
        ("linux_x86_64", (3, 15), True),
    ],
)
def test_which_systems_have_a_build(system, python, has_build):
    assert (extras.why_no_build(system, python) is None) == has_build


def test_each_torch_chapter_has_a_notebook_that_holds_no_notebook(student):
    assert {path.name for path in student.glob("colab/*")} == {
        "ch05_deep_rl.ipynb",
        "ch13_dpo.ipynb",
    }
    cells = json.loads((student / NOTEBOOK).read_text("utf-8"))["cells"]
    [packed] = re.findall(r'b64decode\("(.*?)"', "".join("".join(c["source"]) for c in cells))
    names = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).namelist()
    assert "assignments/ch13_dpo/test_visible.py" in names
    assert not [name for name in names if name.startswith(("colab/", "assignments/ch05"))]


def test_a_repeated_release_changes_nothing(staff, student):
    assert " 0 files changed" in robocourse("release", "--out", student, cwd=staff).stdout


def test_a_zip_has_the_same_notebook(staff, student, tmp_path):
    robocourse("release", 13, "--format", "zip", "--out", tmp_path, cwd=staff)
    in_zip = zipfile.ZipFile(tmp_path / "ch13_dpo.zip").read(f"ch13_dpo/{NOTEBOOK}")
    assert in_zip == (student / NOTEBOOK).read_bytes()


def test_the_released_notebook_runs_alone_and_gets_the_references_marks(staff, student, tmp_path):
    notebook = json.loads((student / NOTEBOOK).read_text("utf-8"))
    answers = {piece.stub: piece.reference for piece in pieces_of(chapter("13"))}
    for cell in notebook["cells"]:
        cell["source"] = answers.get("".join(cell["source"]), cell["source"])
    (path := tmp_path / "ch13_dpo.ipynb").write_text(json.dumps(notebook), "utf-8")
    subprocess.run([sys.executable, "-m", "jupyter", "execute", "--inplace", path], check=True)
    last_check = json.loads(path.read_text("utf-8"))["cells"][-1]["outputs"]
    assert re.search(r"(\d+) of \1 exercises pass", str(last_check))
    [record] = grade(staff, path, tmp_path / "out", name="13").values()
    assert {record["items"][item.name]["status"] for item in chapter("13").tested} == {"passed"}
