"""`release` refuses a chapter that fails `validate`, and no chapter that is fit to go out."""

import importlib.util
import shutil

import pytest
from robocourse.errors import InputError
from robocourse.model.course import Course
from robocourse.staff.authoring import validate
from robocourse.staff.authoring.release import release
from robocourse.staff.sandbox import machine
from robocourse.staff.sandbox.confined import NoSandboxError
from support import robocourse
from support.files import edit, scratch_course, write_tree

NAME = "ch14_stopping"  # the template, because it is the quickest to validate
PUBLIC, PRIVATE = f"assignments/{NAME}", f"solutions/{NAME}"
VALIDATED = f"Validated {NAME}."


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    robocourse("new", NAME, cwd=scratch_course(folder))
    return folder


@pytest.fixture
def course(built, tmp_path, monkeypatch):
    """A course whose chapter has never been validated."""
    importlib.import_module("matplotlib.font_manager")  # while its own cache can still be found
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(built, tmp_path / "course")


def remarks(course, names=(NAME,)):
    return release(Course.load(course), list(names), course.parent / "out").remarks


def spoil(course):
    edit(course / PRIVATE / "alternatives.py", "seconds / 2", "seconds / 3")


@pytest.mark.parametrize("form", ["repository", "zip", "colab"])
def test_a_failing_chapter_is_refused_before_anything_is_written(course, tmp_path, form):
    spoil(course)
    arguments = "release", 14, "--format", form, "--out", tmp_path / "out"
    refused = robocourse(*arguments, cwd=course, status=2)
    assert f"{NAME}: The alternative stopping_distance__by_time fails" in refused.stderr
    assert not (tmp_path / "out").exists()


def test_a_chapter_is_validated_again_only_after_a_change(course, tmp_path):
    assert remarks(course) == [VALIDATED]
    write_tree(course / PUBLIC, {"notes.txt": "left out"})
    edit(course / "course.toml", "Test course", "Another title")
    assert VALIDATED not in remarks(course)
    edit(course / PUBLIC / "chapter.toml", '    "Work out how long the braking lasts.",\n', "")
    for _ in range(2):
        with pytest.raises(InputError, match="has 2 hints"):
            remarks(course)


def test_a_pass_of_validate_counts(course):
    robocourse("validate", 14, cwd=course)
    assert remarks(course) == []


def test_a_chapter_of_an_earlier_week_must_still_pass(course):
    remarks(course)
    robocourse("new", "ch15_later", cwd=course)
    spoil(course)
    with pytest.raises(InputError, match=f"{NAME}: The alternative"):
        remarks(course, ["ch15_later"])


def test_a_correction_needs_no_build(course, tmp_path):
    edit(course / PRIVATE / f"{NAME}.py", "Metres covered", "Corrected.\n\n    Metres covered")
    edit(course / PUBLIC / "chapter.toml", "Speed and distance", "A new title")
    assert remarks(course) == [VALIDATED]
    assert "Corrected." in (tmp_path / "out" / PUBLIC / f"{NAME}.py").read_text("utf-8")


def test_a_change_that_release_cannot_generate_needs_a_build(course):
    edit(course / PRIVATE / "mistakes.toml", 'says = "', 'says = "Look again. ')
    with pytest.raises(InputError, match="diagnoses.json is out of date"):
        remarks(course)


def test_a_slow_machine_gets_only_a_warning(course, monkeypatch):
    monkeypatch.setattr(validate, "HEADROOM", 10**9)
    assert f"{NAME}: The reference takes" in remarks(course)[1]


def test_leave_out_and_points_do_not_fail_a_chapter(course):
    changes = 'leave_out = ["braking"]\npoints.stopping_distance = 1'
    edit(course / "course.toml", f'name = "{NAME}"', f'name = "{NAME}"\n{changes}')
    assert remarks(course) == [VALIDATED]


def test_it_works_without_a_sandbox_or_a_cache(course, tmp_path, monkeypatch):
    def no_sandbox(chapter):
        raise NoSandboxError("this is not Linux")

    monkeypatch.setattr(machine, "confined", no_sandbox)
    (tmp_path / "cache").write_text("a file, so nothing can be written under it")
    assert remarks(course) == [VALIDATED]


def test_a_missing_torch_gets_the_usual_message(course, monkeypatch):
    edit(course / PUBLIC / "experiments.py", "import numpy", "import torch\nimport numpy")
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n == "torch" else find(n))
    with pytest.raises(InputError, match="needs PyTorch"):
        remarks(course)
