"""Scratch courses, submissions and downloads."""

import json
import re
import shutil
import zipfile

from robocourse.staff.authoring import answers
from robocourse.staff.authoring.answers import Answer
from robocourse.staff.authoring.notebooks import cell, notebook_source
from robocourse.staff.authoring.stubs import with_constants

from support import ROOT, chapter, robocourse

FILE = "ch03_bellman.py"
COPIED = re.sub(r".*###.*\n", "", chapter("3").reference.read_text("utf-8"))
RIGHT = with_constants(COPIED, {"WHY_ARROWS_SETTLE": "Only the order of the values matters."})
STUB = chapter("3").stub.read_text("utf-8")
# A hidden test that the reference passes and RIGHT fails, as their written answers differ.
STRICT_TEST = """
def test_q_backup__new(student, reference, rng):
    from robocourse.runner.calls import constants
    own, right = (each.probe(constants, ["WHY_ARROWS_SETTLE"]) for each in (student, reference))
    assert own == right
"""
POLICY = """format = 1
title = "Test course"
timezone = "America/Los_Angeles"

[late]
penalty_per_day = 0.1
"""


def scratch_course(folder, *names, policy=POLICY, due="2027-03-05 23:59:00"):
    """An instructor's copy with only these chapters."""
    text = policy
    for name in (chapter(each).name for each in names):
        for side in ("assignments", "solutions"):
            junk = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / side / name, folder / side / name, ignore=junk)
        text += f'\n[[chapter]]\nname = "{name}"\nrelease = 2020-01-01\ndue = {due}\n'
    (folder / "course.toml").write_text(text, "utf-8")
    for name in ("constraints.txt", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def with_body(exercise, body, source=RIGHT):
    """`source` with one function's code replaced."""
    header = re.search(rf"def {exercise}\(.*?\) -> .*?:\n", source, re.DOTALL)[0]
    code = header + "".join(f"    {line}\n" for line in body.split("\n"))
    return answers.with_answers(source, [Answer(exercise, "", code)])


def with_mistake(name, exercise, mistake):
    found = chapter(name)
    [answer] = [m for m in answers.mistakes(found) if (m.exercise, m.name) == (exercise, mistake)]
    return answers.with_answers(found.reference.read_text("utf-8"), [answer])


def signed(student, source=RIGHT):
    return with_constants(source, {"STUDENT_ID": student})


def as_notebook(*sources):
    return notebook_source([cell("code", source) for source in sources])


def write_tree(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def grade(course, path, out, *options, name="3"):
    """The records of the real command, by student."""
    done = robocourse("grade", name, path, "--out", out, "--json", *options, cwd=course)
    return {record["student"]: record for record in json.loads(done.stdout)}


def shown(out, *options):
    done = robocourse("grades", "show", out, "--json", *options)
    return {record["student"]: record for record in json.loads(done.stdout)}
