"""Right answers that the tests' authors did not write."""

from contextlib import closing
from pathlib import Path

import pytest
from robocourse.model.course import Course
from robocourse.staff.grader.grader import Grader
from robocourse.staff.sandbox import machine
from support import ROOT, chapter, failing


@pytest.mark.parametrize("name", Course.load(ROOT).entries)
def test_an_answer_written_from_the_release_alone_gets_full_marks(name):
    data = (Path(__file__).parent / "fresh" / f"{name}.py").read_bytes()
    with closing(machine.confined(chapter(name), trains=False)) as runner:
        for secret in map(str, range(5)):
            result = Grader(chapter(name), runner, secret, functions_only=True).grade("", data)
            assert (failing(result), result.notes, result.flags) == ({}, [], [])
