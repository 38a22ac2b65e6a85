"""`validate --deep`: evidence that the authors did not pick. Each check yields what is wrong."""

import ast
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct, field

from robocourse.files import read_text
from robocourse.judge.code import in_process
from robocourse.judge.public import PublicTests
from robocourse.judge.suite import PUBLIC, fixture
from robocourse.model.chapter import Chapter
from robocourse.runner import wire
from robocourse.runner.interface import Runner
from robocourse.runner.loader import load_here
from robocourse.staff.authoring import answers
from robocourse.staff.authoring.answers import Answer
from robocourse.staff.authoring.mutants import mutants
from robocourse.staff.authoring.stubs import definitions
from robocourse.staff.authoring.trying import AnswerTester
from robocourse.staff.grader.hidden import hidden_bench
from robocourse.toml import read_toml

SECRETS_PER_MUTANT = 3


class Equivalent(Struct, forbid_unknown_fields=True):
    exercise: str
    mutants: list[str]
    why: str


class Equivalents(Struct, forbid_unknown_fields=True):
    groups: list[Equivalent] = field(name="equivalent", default_factory=list)


class DeepValidator:
    def __init__(self, chapter: Chapter, runner: Runner) -> None:
        self._chapter, self._tester = chapter, AnswerTester(chapter, runner)
        self._bench, self._public = hidden_bench(chapter), PublicTests(chapter)
        self.counts = Counter[str]()
        self.remarks: list[str] = []  # worth mending, but no mark is wrong

    def mutation(self, sample: int | None = None) -> Iterator[str]:
        """Every mutant must lose marks under each of a few secrets, or be explained."""
        path = self._chapter.solutions / "equivalent.toml"
        groups = read_toml(path, Equivalents).groups if path.is_file() else []
        excused = {(group.exercise, name) for group in groups for name in group.mutants}
        every = mutants(self._chapter)
        for exercise, name in sorted(excused - {(each.exercise, each.name) for each in every}):
            yield f"{path.name} lists a mutant that no longer exists: {exercise}: {name}"
        for mutant in random.Random(0).sample(every, min(sample, len(every))) if sample else every:
            self.counts["mutants"] += 1
            if not any(self._full_marks(mutant, SECRETS_PER_MUTANT)):
                self.counts["mutants caught"] += 1
                if self._passes_check(mutant):
                    name = f"{mutant.exercise}: {mutant.name}"
                    self.remarks.append(f"A mutant loses marks, yet passes `check`. {name}")
                else:
                    self.counts["mutants caught by `check` too"] += 1
            elif (mutant.exercise, mutant.name) in excused:
                self.counts["mutants explained"] += 1
            else:
                yield f"A mutant gets full marks. {mutant.exercise}: {mutant.name}"

    def luck(self, secrets: int) -> Iterator[str]:
        """No secret may fail a right answer or pass a wrong one."""
        chapter, source = self._chapter, read_text(self._chapter.reference)
        others = answers.alternatives(chapter)
        for answer in [*answers.answers_in(source, chapter, "reference"), *others]:
            passes = list(self._full_marks(answer, secrets, hasty=False))
            self.counts["right answers tried"] += len(passes)
            if not all(passes):
                name, secret = f"{answer.exercise}__{answer.name}", f"secret {passes.index(False)}"
                yield f"{name} fails under {passes.count(False)} secrets, such as {secret!r}."
        for answer in answers.mistakes(chapter):
            passes = list(self._full_marks(answer, secrets))
            self.counts["mistakes tried"] += len(passes)
            if any(passes):
                name, secret = f"{answer.exercise}/{answer.name}", f"secret {passes.index(True)}"
                yield f"{name} passes under {passes.count(True)} secrets, such as {secret!r}."
        for number in range(max(1, secrets // 4)):
            # The reference itself in one run of three, and a mixture of alternatives otherwise.
            styles = random.Random(number).sample(others, len(others)) if number % 3 else []
            with self._tester.session(*styles) as session:
                for experiment in chapter.experiments:
                    self.counts["experiment runs"] += 1
                    trial = self._bench.run(experiment, session, f"secret {number}")
                    for failure in trial.failures + trial.test_errors:
                        yield f"{failure.case.name} fails under 'secret {number}': {failure.error}"

    def hard_coding(self) -> Iterator[str]:
        """An answer that returns what a visible test expects must earn nothing."""
        for answer in self._visible_answers():
            self.counts["hard-coded answers"] += 1
            if self._tester.run(self._bench, answer, "secret 0", hasty=True).share:
                yield f"{answer.exercise} earns marks by always returning {answer.name}."

    def _passes_check(self, answer: Answer) -> bool:
        trial = self._tester.run(self._public.deciding, answer, hasty=True)
        return not trial.failures and not trial.test_errors

    def _full_marks(self, answer: Answer, secrets: int, hasty: bool = True) -> Iterator[bool]:
        exercise = self._tester.exercise(answer, hasty)
        with self._tester.session(answer) as session:
            for number in range(secrets):
                trial = self._bench.run(exercise, session, f"secret {number}")
                for each in trial.test_errors[:1]:
                    remark = (
                        f"{each.case.name} raises {type(each.error).__name__} on {answer.name}."
                    )
                    if remark not in self.remarks:
                        self.remarks.append(remark)
                yield not trial.failures and not trial.test_errors
                if trial.status == "timeout":  # each further try would cost a whole limit
                    return

    def _visible_answers(self) -> Iterator[Answer]:
        chapter = self._chapter
        visible, program = self._public.visible, load_here(chapter.reference)
        nodes = definitions(ast.parse(read_text(chapter.reference)))
        files = {"student": in_process(program)}
        for name in (
            e.name for e in chapter.exercises if isinstance(nodes[e.name], ast.FunctionDef)
        ):
            real = getattr(program.module, name)
            results: dict[bytes, Any] = {}

            def recorded(*args: Any, _real: Any = real, _kept: Any = results, **kwargs: Any) -> Any:
                value = _real(*args, **kwargs)
                with suppress(wire.NotPlainError):
                    _kept[wire.encode(value)] = value
                return value

            setattr(program.module, name, recorded)
            for test in visible[name]:
                given = {
                    n: fixture(n, chapter.folder, test.name, PUBLIC, files) for n in test.fixtures
                }
                test.function(**given)
            setattr(program.module, name, real)
            for data in list(results)[:6]:
                code = f"from robocourse.runner import wire\ndef {name}(*args, **kwargs):\n"
                code += f"    return wire.decode({data!r}, tensors=True)"
                yield Answer(name, " ".join(repr(results[data]).split())[:60], code)
