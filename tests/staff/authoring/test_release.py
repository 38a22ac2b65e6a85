"""What a release must never contain, and must never destroy."""

import ast
import json
import py_compile
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from robocourse.model.corrections import merge
from robocourse.model.course import Course
from robocourse.staff.authoring import bundle
from robocourse.staff.authoring.release import release as release_to
from robocourse.staff.authoring.stubs import BEGIN, END, definitions, solution_regions
from support import chapter, robocourse
from support.files import FILE, RIGHT, STUB, edit, grade, scratch_course, with_mistake, write_tree

ANSWER = "return (p * (r + gamma * v)).sum(axis=2)"
HERE = f"assignments/ch03_bellman/{FILE}"


def git(folder, *arguments):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.edu"]
    return subprocess.check_output(["git", *who, *arguments], cwd=folder, text=True)


def release(course, *options, status=0):
    done = robocourse(
        "release", *options, "--out", course.parent / "out", cwd=course, status=status
    )
    return done.stdout + done.stderr


def test_a_release_has_the_chapter_and_nothing_private(course, tmp_path):
    edit(course / "course.toml", "[late]", "[late]\nextra_days.someone = 2")
    (course / HERE).write_text(RIGHT)  # the author tried it out in place
    release(course)
    names = git(tmp_path / "out", "ls-files").split()
    assert (tmp_path / "out" / HERE).read_text() == STUB and HERE in names
    assert not [n for n in names if n.startswith(("solutions", "tests")) or "template/" in n]
    assert "someone" not in (tmp_path / "out/course.toml").read_text()
    assert "0 files changed" in release(course) and git(tmp_path / "out", "status", "-s") == ""


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (BEGIN, "### BEGIN SOLUTON", "### BEGIN SOLUTON"),
        (BEGIN, "# begin solution", "# begin solution"),
        (END, "", BEGIN),
        (BEGIN, "", END),
    ],
)
def test_a_slip_in_a_marker_stops_it_with_file_and_line(course, old, new, line):
    edit(path := course / "solutions/ch03_bellman" / FILE, old, new)
    number = path.read_text().partition(line)[0].count("\n") + 1
    assert f"{FILE}, line {number}:" in release(course, status=2)
    assert not (course.parent / "out").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.md", f"Try `{ANSWER.replace(' ', '  ')}`"),
        ("x.ipynb", json.dumps({"cells": [{"outputs": [{"text": ["def f():\n", ANSWER]}]}]})),
        ("t.py", (chapter("3").solutions / "test_hidden.py").read_text()),
        ("m.py", with_mistake("3", "action_values", "transposes_p").partition("def bell")[0]),
        ("secret.txt", "the secret of the test suite"),
    ],
    ids="prose output hidden-test mistake secret".split(),
)
def test_private_text_in_any_file_stops_it(course, name, text):
    write_tree(folder := course / "assignments/ch03_bellman", {name: text})
    edit(folder / "chapter.toml", "title =", f'files = ["{name}"]\ntitle =')
    assert f"{name} holds" in release(course, status=2)


def test_compiled_code_and_history_stop_it(course, tmp_path):
    compiled = course / "assignments/ch03_bellman/cache.pyc"
    py_compile.compile(course / "solutions/ch03_bellman" / FILE, compiled)
    edit(outline := compiled.with_name("chapter.toml"), "title =", 'files = ["*.pyc"]\ntitle =')
    assert "cache.pyc is compiled code" in release(course, status=2)
    edit(outline, 'files = ["*.pyc"]\n', "")
    release(course)
    write_tree(out := tmp_path / "out", {"oops.py": RIGHT})
    for command in ("add .", "commit -m in", "rm oops.py", "commit -m out"):
        git(out, *command.split())
    assert "git history, oops.py" in release(course, status=2)


def test_an_answer_in_the_record_of_earlier_stubs_stops_it(course, tmp_path):
    release(course)
    write_tree(tmp_path / "out", {".release/ch03_bellman/stub-1.txt": RIGHT})
    assert "stub-1.txt holds" in release(course, status=2)


@pytest.mark.parametrize("form", ["repository", "zip", "colab"])
@pytest.mark.parametrize("book", ["gradebook.sqlite", "term/grades/gradebook.sqlite"])
def test_a_folder_with_a_gradebook_is_refused(course, tmp_path, form, book):
    out = write_tree(tmp_path / "out", {book: ""})
    assert f"{book} is a gradebook" in release(course, "--format", form, status=2)
    assert [path for path in out.rglob("*") if path.is_file()] == [out / book]


def test_an_edited_file_in_the_target_is_never_overwritten(course, tmp_path):
    release(course)
    edits = {HERE: RIGHT, "assignments/ch03_bellman/experiments.py": "# mine"}
    write_tree(tmp_path / "out", edits)
    edit(course / "assignments/ch03_bellman/experiments.py", "What the", "All that the")
    assert "Kept assignments/ch03_bellman/experiments.py" in release(course)
    assert {name: (tmp_path / "out" / name).read_text() for name in edits} == edits
    assert git(tmp_path / "out", "show", f"HEAD:{HERE}") == STUB


def test_a_crlf_checkout_releases_lf(course, tmp_path):
    for path in [*course.rglob("*.py"), *course.rglob("*.toml"), *course.rglob("*.md")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    release(course, "--format", "zip")
    robocourse("export", "gradescope", 3, "--out", tmp_path / "out", cwd=course)
    for name, member in [
        ("ch03_bellman.zip", f"ch03_bellman/{HERE}"),
        ("ch03_bellman-autograder.zip", "setup.sh"),
        ("ch03_bellman-autograder.zip", "run_autograder"),
    ]:
        assert b"\r" not in zipfile.ZipFile(tmp_path / "out" / name).read(member)


def test_solutions_wait_for_the_last_extension(course, tmp_path):
    edit(course / "course.toml", "2027-03-05", "2021-03-05")
    grade(
        course, chapter("3").stub, book := tmp_path / "book", "--student", "ada", "--functions-only"
    )
    robocourse("grades", "extend", book, 3, "ada", "2999-01-01")
    # At 10% a day, work earns marks for nine more days after the extension.
    assert "until 2999-01-11 00:00" in release(
        course, 3, "--solutions", "--gradebook", book, status=2
    )
    robocourse("grades", "extend", book, 3, "ada", "auto")
    release(course, 3, "--solutions", "--gradebook", book)
    assert ANSWER in (tmp_path / "out/answers" / FILE).read_text()
    assert "0 files changed" in release(course)


def test_a_term_loses_nothing(tmp_path):
    course = scratch_course(tmp_path / "course", "1", "2")
    edit(
        course / "course.toml",
        'mdp"\nrelease = 2020-01-01\ndue = 2027',
        'mdp"\nrelease = 2998-01-01\ndue = 2999',
    )
    release(course)
    git(tmp_path, "clone", "-q", "out", "student")
    home, first = tmp_path / "student", chapter("1")
    assert [path.name for path in (home / "assignments").iterdir()] == [first.name]

    work, lab = (
        home / "assignments" / first.name / name for name in (first.stub.name, "lab.ipynb")
    )
    answers = first.reference.read_text().replace(BEGIN, "# my work").replace(END, "# done")
    work.write_text(answers)
    robocourse("run", 1, first.experiments[0].name, cwd=home)
    subprocess.run(
        [shutil.which("jupyter", path=Path(sys.executable).parent), "execute", "--inplace", lab],
        check=True,
        capture_output=True,
    )
    ran = lab.read_text()

    docstring = ast.get_docstring(definitions(ast.parse(answers))[first.exercises[0].name])
    last_line = docstring.split("\n")[-1]
    edit(course / "solutions" / first.name / work.name, last_line, f"{last_line} Corrected.")
    edit(course / "course.toml", "2998", "2020")
    release(course)
    git(home, "pull", "-q")
    assert work.read_text() == answers and (home / "assignments/ch02_mdp/ch02_mdp.py").exists()
    assert "robocourse update" in robocourse("check", 1, cwd=home).stdout
    robocourse("update", cwd=home)
    assert work.read_text() == answers.replace(last_line, f"{last_line} Corrected.", 1)
    assert work.with_suffix(".1.backup").read_text() == answers
    assert lab.read_text() == ran and '"execution_count": 1' in ran
    assert "robocourse update" not in robocourse("check", 1, cwd=home).stdout


def test_a_correction_to_a_line_that_the_student_changed_is_left_to_them():
    clashes = []
    merged = merge(["a", "b", "c"], ["A", "b", "C", "d"], ["a", "b", "mine"], clashes)
    assert (merged, clashes) == (["A", "b", "mine"], ["C\nd"])


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3), st.sampled_from(["", "  ", "\t"]))))
def test_the_regions_are_exactly_the_marked_lines(parts):
    lines = []
    for secret, count, indent in parts:
        body = ["secret" if secret else "public"] * count
        lines += [indent + BEGIN, *body, END + indent] if secret else body
    cut = {i for r in solution_regions("\n".join(lines), "f") for i in range(r.first, r.last + 1)}
    assert cut == {index for index, line in enumerate(lines) if line != "public"}


def test_whoever_opens_a_release_sees_the_assignments_and_not_the_tool(course, tmp_path):
    release(course)
    names = git(tmp_path / "out", "ls-files").split()
    assert not [name for name in names if "/staff/" in name]
    visible = {name.split("/")[0] for name in names if "/" in name and name[0] != "."}
    assert visible <= {"assignments", "docs", "shared"}


def test_the_tool_stays_where_the_installs_of_a_running_course_expect_it(course, monkeypatch):
    monkeypatch.setattr(bundle, "TOOL", "autograder")
    release_to(Course.load(course), [], out := course.parent / "out")
    release(course)
    assert (out / "autograder/robocourse/cli").is_dir() and not (out / ".autograder").exists()
    assert '"autograder/robocourse"' in (out / "pyproject.toml").read_text()
