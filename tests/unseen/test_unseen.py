"""Answers that the tests' authors did not write, from the newest batch."""

import os

import pytest
from robocourse.model.course import Course
from support import ROOT, chapter

from unseen import NEWEST, graded_batch


@pytest.mark.parametrize("name", Course.load(ROOT).entries)
def test_right_answers_get_full_marks_and_wrong_ones_cost_only_their_own_exercise(name):
    secret = os.environ["ROBOCOURSE_SECRET"]
    graded = list(graded_batch(NEWEST, chapter(name), secret, with_check=False))
    assert len(graded) == 5 * len(chapter(name).exercises)
    misjudged = [
        (each.answer.exercise, each.answer.name, each.mark.status, each.others_lost)
        for each in graded
        if each.is_right != (each.mark.status == "passed") or each.others_lost
    ]
    assert misjudged == []
