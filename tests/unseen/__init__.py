"""Answers that a model wrote from a release alone, with no sight of any test or reference.

Each batch has two right and three wrong answers to every exercise. Each is pasted into the
reference in place of that exercise. `make unseen BATCH=2` grades a batch and prints its figures.
"""

import ast
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from robocourse.judge.check import Checker
from robocourse.model.results import Mark
from robocourse.model.submission import Source
from robocourse.staff.authoring.answers import Answer, styles_in, with_answers
from robocourse.staff.grader.grader import Grader
from robocourse.staff.sandbox import machine

HERE = Path(__file__).parent
NEWEST = max(path.name.removeprefix("batch_") for path in HERE.glob("batch_*"))


@dataclass
class Graded:
    answer: Answer
    mark: Mark
    checked: Mark | None
    others_lost: list[str]  # the exercises that were right, and still lost marks

    @property
    def is_right(self):
        return self.answer.name.startswith("right")

    @property
    def bug(self):
        return ast.get_docstring(ast.parse(self.answer.code).body[-1]) or ""


def answers_of(batch, chapter):
    return styles_in(HERE / f"batch_{batch}" / f"{chapter.name}.py", chapter)


def graded_batch(batch, chapter, secret, with_check=True):
    reference = chapter.reference.read_text("utf-8")
    with closing(machine.confined(chapter, trains=False)) as runner:
        grader = Grader(chapter, runner, secret, functions_only=True, pictures=False)
        checker = Checker(chapter, runner)
        for answer in answers_of(batch, chapter):
            source = Source.of_text(with_answers(reference, [answer]))
            marks, checked = grader.grade(source).items, None
            mark = marks.pop(answer.exercise)
            if with_check:
                only = chapter.find(answer.exercise, chapter.exercises, "exercise")
                checked = checker.check(source, only).items[answer.exercise]
            lost = [name for name, each in marks.items() if each.status != "passed"]
            yield Graded(answer, mark, checked, lost)
        grader.close()
