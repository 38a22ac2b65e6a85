"""Runs tests on the reference with one exercise written in another way."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property

import msgspec

from robocourse.files import read_text
from robocourse.judge.bench import Bench
from robocourse.judge.public import PublicTests
from robocourse.judge.suite import PUBLIC
from robocourse.judge.trial import Trial
from robocourse.model.chapter import Chapter, Exercise
from robocourse.model.submission import Source
from robocourse.runner.interface import Runner
from robocourse.runner.session import Session
from robocourse.staff.authoring.answers import Answer, with_answers

HASTE = 5  # the reference needs a tenth of a limit, so a fifth tells an endless loop


class AnswerTester:
    def __init__(self, chapter: Chapter, runner: Runner) -> None:
        self._chapter, self._runner = chapter, runner

    @cached_property
    def _reference(self) -> str:
        return read_text(self._chapter.reference)

    @contextmanager
    def session(self, *answers: Answer) -> Iterator[Session]:
        source = Source.of_text(with_answers(self._reference, answers))
        with closing(Session(self._runner, source, self._chapter)) as session:
            yield session

    def exercise(self, answer: Answer, hasty: bool = False) -> Exercise:
        exercise = self._chapter.find(answer.exercise, self._chapter.exercises, "exercise")
        if hasty:
            return msgspec.structs.replace(exercise, seconds=exercise.seconds / HASTE)
        return exercise

    def run(self, bench: Bench, answer: Answer, secret: str = PUBLIC, hasty: bool = False) -> Trial:
        with self.session(answer) as session:
            return bench.run(self.exercise(answer, hasty), session, secret)

    def study(self, public: PublicTests, answer: Answer, seconds: float | None = None) -> Trial:
        """`seconds` takes the place of the exercise's own limit."""
        exercise = self.exercise(answer)
        if seconds:
            exercise = msgspec.structs.replace(exercise, seconds=seconds)
        with self.session(answer) as session:
            return public.study(exercise, session)
