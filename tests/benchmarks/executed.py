"""The `lab` of a notebook that nbgrader executes. Its first test cell grades the whole chapter."""

from contextlib import closing
from functools import cached_property

from robocourse.lab.notebook import cells_run
from robocourse.model.course import Course
from robocourse.report.progress import mark_text
from robocourse.staff.grader.grader import Grader
from robocourse.staff.sandbox.machine import author_runner
from robocourse.staff.secret import read_chapter_secret


class Notebook:
    def __init__(self, root):
        [self._chapter] = Course.load(root).chapters()

    def check(self, exercise=None):
        """A grader's run skips the student's own checks."""

    def show(self, experiment):
        """It also draws no pictures."""

    def test(self, item):
        mark = self._graded.items[item]
        print(mark_text(mark))
        return float(mark.score or 0)

    @cached_property
    def _graded(self):
        secret = read_chapter_secret(self._chapter.root)
        with (
            author_runner(self._chapter) as runner,
            closing(Grader(self._chapter, runner, secret, pictures=False)) as grader,
        ):
            return grader.grade(cells_run())
