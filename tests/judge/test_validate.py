"""`validate` passes on the course, and fails on each kind of fault that it promises to find."""

import re

import pytest
from robocourse.model.course import Course
from support import ROOT, robocourse
from support.files import edit, write_tree

NAME = "ch14_stopping"


@pytest.mark.parametrize("name", Course.load(ROOT).entries)
def test_every_chapter_is_valid(name):
    assert f"{name}: valid" in robocourse("validate", name).stdout


@pytest.fixture
def fresh(course):
    robocourse("new", NAME, cwd=course)
    return course


def test_each_fault_is_found(fresh):
    public, private = fresh / "assignments" / NAME, fresh / "solutions" / NAME
    assert "valid" in robocourse("validate", 14, cwd=fresh).stdout
    edit(public / "chapter.toml", '    "Work out how long the braking lasts.",\n', "")
    edit(public / "README.md", "Teach", "return speed * delay + speed**2 / (2 * braking) Teach")
    edit(private / f"{NAME}.py", "Metres", "Meters")
    edit(private / "alternatives.py", "seconds / 2", "seconds / 3")
    edit(private / "mistakes.toml", '"speed / braking"', '"speed**2 / 2 / braking"')
    edit(private / "mistakes.toml", 'replace = "braking"', 'replace = "(3 * braking)"')
    edit(
        private / "findings.py",
        'return reference.experiment("braking"',
        'return 0 * reference.experiment("braking"',
    )
    with (private / "test_hidden.py").open("a") as tests:
        tests.write(
            "\ndef test_stopping_distance__lax(student):\n    student.stopping_distance(1, 1, 1)\n"
        )
    output = robocourse("validate", 14, cwd=fresh, status=1).stdout
    for fault in [
        "has 2 hints",
        f"README.md holds {NAME}'s solution",
        f"{NAME}.py is out of date",
        "stopping_distance__by_time fails",
        "gives_the_time gets full marks",
        "forgets_the_half is not named",
        "DISTANCE should be 0",
        "classmate's answer passes 100%",
        "`return 0` earns marks",
        "does not take `rng`",
        "has no docstring",
    ]:
        assert fault in output


def test_a_stray_file_is_listed_and_fails_only_once_it_is_released(fresh):
    answer = (fresh / "solutions" / NAME / f"{NAME}.py").read_text("utf-8")
    public = write_tree(fresh / "assignments" / NAME, {"draft.py": answer, "old.pyc": ""})
    output = robocourse("validate", 14, cwd=fresh).stdout
    assert f"{NAME}: valid" in output and "\n    draft.py\n    old.pyc" in output
    edit(public / "README.md", "Teach", "[A draft](draft.py). Teach")
    assert "draft.py holds" in robocourse("validate", 14, cwd=fresh, status=1).stdout


def test_the_authoring_guide_can_be_followed(fresh):
    guide = (ROOT / "docs/authoring.md").read_text("utf-8")
    steps = re.findall(r"`(\w+/ch14_stopping/[\w.]+)`:\n\n```\w+\n(.*?)```", guide, re.DOTALL)
    assert len(steps) >= 8
    for path, text in steps:
        with (fresh / path).open("a", encoding="utf-8") as file:
            file.write(f"\n\n{text}")
    robocourse("build", 14, cwd=fresh)
    assert "valid. 2 exercises" in robocourse("validate", 14, cwd=fresh).stdout
    assert (fresh / "assignments" / NAME / "images/reaction.png").exists()
