"""Installed as users install it, in new virtual environments, away from this checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support import ROOT, robocourse
from support.files import FILE, RIGHT, with_body, with_mistake


def run(*command, cwd, status=0):
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_a_release_works_alone(course, tmp_path, monkeypatch):
    robocourse("release", 3, "--out", home := tmp_path / "mes cours d'été", cwd=course)
    shutil.rmtree(course)
    venv.create(home / ".venv", with_pip=True)
    tools, folder = home / ".venv/bin", home / "assignments/ch03_bellman"
    assert 'pip install --only-binary=:all: -e ".[lab]"' in (home / "README.md").read_text("utf-8")
    pip = tools / "pip", "install", "--no-compile", "-c", "constraints.txt"
    run(*pip, "--only-binary=:all:", "-e", ".", cwd=home)
    where = (
        "import robocourse, importlib.util as u; print(robocourse.__file__, u.find_spec('torch'))"
    )
    assert (
        run(tools / "python", "-c", where, cwd=home)
        == f"{home}/.autograder/robocourse/__init__.py None\n"
    )

    monkeypatch.setenv("LC_ALL", "C")
    assert "0 of 7" in run(tools / "robocourse", "check", 3, cwd=home, status=1)
    (folder / FILE).write_text(with_mistake("3", "action_values", "discounts_the_reward"))
    assert "You discount the reward too" in run(
        tools / "robocourse", "check", 3, cwd=home, status=1
    )
    assert "expected: [[" in run(tools / "pytest", "-k", "action_values", cwd=folder, status=1)
    (folder / FILE).write_text(RIGHT)
    assert "7 of 7" in run(tools / "robocourse", "check", 3, cwd=home)
    assert " passed" in run(tools / "pytest", cwd=folder)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_course_runs_the_demo_and_hides_its_solutions(tmp_path, source):
    checkout = tmp_path / "checkout"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "__pycache__", "demo"))
    (checkout / ".course-secret").write_text("must not be packed")
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=checkout)
        [target] = (checkout / "dist").glob("*.whl")
    else:
        who = "-c", "user.name=test", "-c", "user.email=test@example.edu"
        for command in (["init"], ["add", "."], [*who, "commit", "-m", "all"]):
            run("git", *command, cwd=checkout)
        target = f"git+{checkout.as_uri()}"
    venv.create(home := tmp_path / "venv")
    [packages] = home.glob("lib/*/site-packages")
    pip = sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"
    run(*pip, "--target", packages, target, cwd=tmp_path)
    # The dependencies are borrowed. This checkout is not: its own .pth file is never read.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(checkout)
    assert not list(packages.rglob(".course-secret"))

    command = home / "bin/python", "-m", "robocourse"
    assert "30 graded" in run(*command, "demo", cwd=tmp_path)
    assert len(list(tmp_path.glob("demo/grades/ch03_bellman/feedback/*.html"))) == 30
    assert (tmp_path / "demo/grades/grades-canvas.csv").exists()

    installed = packages / "robocourse/stock/solutions/ch03_bellman" / FILE
    assert installed.exists()
    Path(tmp_path, "spy.py").write_text(with_body("q_backup", f"open({str(installed)!r})"))
    for folder in (tmp_path, tmp_path / "demo/course"):
        arguments = "grade", 3, tmp_path / "spy.py", "--out", folder / "out", "--json"
        assert "PermissionError" in run(*command, *arguments, cwd=folder)
