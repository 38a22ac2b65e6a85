"""The hidden tests as a peer would run them: in the student's process, with nothing else to do."""

import os
import sys
from functools import cache
from pathlib import Path

from robocourse.judge.code import in_process
from robocourse.judge.suite import collect, fixture
from robocourse.model.course import Course
from robocourse.runner.loader import Program, load_here


@cache
def prepared(name):
    chapter = Course.load(Path(__file__).parents[2]).chapter(name)
    return chapter, collect(chapter.solutions, "test_hidden"), load_here(chapter.reference)


def arguments(name, test, student):
    chapter, _, reference = prepared(name)
    files = {"student": in_process(student), "reference": in_process(reference)}
    secret = os.environ["ROBOCOURSE_SECRET"]
    return {each: fixture(each, chapter.folder, test.name, secret, files) for each in test.fixtures}


def run_tests(name, exercise):
    """For a notebook's test cell."""
    for test in prepared(name)[1][exercise]:
        test.function(**arguments(name, test, Program(sys.modules["__main__"])))
