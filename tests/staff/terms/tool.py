"""Runs the real command line in this process, and remembers the real grader's results."""

import contextlib
import io
import itertools
import multiprocessing
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import matplotlib.figure  # noqa: F401 (imported once here, and not in each forked grader)
import robocourse.staff.grader.grader  # noqa: F401 (the same)
import typer
from robocourse.cli.app import app
from robocourse.errors import InputError
from robocourse.model.submission import Submission
from robocourse.staff.sandbox import pool

from . import course

COMMAND = typer.main.get_command(app)
KILLED = 137
RESULTS = {}
REAL_GRADE = pool._grade


def remembered_grade(job, submission):
    """Stands in for `pool._grade`. The sandbox grades each file once for each form of the tests."""
    sys.audit("terms.grade")
    data = submission.main
    tests = (job.root / "solutions" / job.chapter / "test_hidden.py").read_text("utf-8")
    points = re.findall(r"points\..*", (job.root / "course.toml").read_text("utf-8"))
    form = tests.split("# Edit")[0], points[course.CHAPTERS.index(job.chapter)]
    if (form, data) not in RESULTS:
        # Starting the sandbox is the slow part, so the other files are graded while it is up.
        works = course.attempts(job.chapter) + course.accidents(job.chapter)
        files = list({data, *map(course.content, works)})
        # Another process, because this one would go on using the tests that it first imported.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as worker:
            for each, result in zip(
                files, worker.map(grade_for_real, [job] * len(files), files), strict=True
            ):
                RESULTS[form, each] = result
    return RESULTS[form, data]


def grade_for_real(job, data):
    return REAL_GRADE(job, Submission(data))


@dataclass
class Done:
    output: str
    refusal: str

    @property
    def number(self):
        found = re.search(r"This was command (\d+)", self.output)
        return int(found[1]) if found else None


def run(*arguments):
    output, refusal = io.StringIO(), ""
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
        try:
            COMMAND.main([str(each) for each in arguments], standalone_mode=False)
        except InputError as error:
            refusal = str(error)
    return Done(output.getvalue(), refusal)


def output_of(*arguments):
    done = run(*arguments)
    assert not done.refusal, done.refusal
    return done.output


def run_and_kill(arguments, survives):
    """Runs a command in a child, which dies after that many writes and gradings. Did it die?"""
    counter = itertools.count()

    def die_in_time(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        counts = writes or event in ("os.rename", "sqlite3.connect", "terms.grade")
        if counts and os.getpid() == victim and next(counter) == survives:
            os._exit(KILLED)

    if (child := os.fork()) == 0:
        try:
            victim = os.getpid()
            sys.addaudithook(die_in_time)
            run(*arguments)
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == KILLED
