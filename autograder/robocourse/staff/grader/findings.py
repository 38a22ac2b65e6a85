"""Marks a finding against what the reference gives at that student's own settings."""

from typing import Any

import numpy as np
from robokit.chapters import import_from

from robocourse.errors import InputError
from robocourse.judge.answers import not_a_number, number_in
from robocourse.judge.code import FileProxy, Send
from robocourse.model.chapter import Chapter, Finding
from robocourse.model.results import Mark


class Findings:
    def __init__(self, chapter: Chapter, reference: Send) -> None:
        self._chapter, self._reference = chapter, reference
        self._truths: dict[str, Any] = {}

    def truth(self, finding: Finding, student_id: str) -> Any:
        settings = finding.settings_for(student_id)
        if (key := f"{finding.name}{settings}") not in self._truths:
            answers = import_from(self._chapter.solutions, "findings")
            if not hasattr(answers, name := finding.name.lower()):
                raise InputError(f"{answers.__file__} must define {name}.")
            reference = FileProxy(self._reference, self._chapter.folder, 0)
            truth = getattr(answers, name)(reference, **settings)
            self._truths[key] = truth.item() if isinstance(truth, np.generic) else truth
        return self._truths[key]

    def mark(self, finding: Finding, student_id: str, value: Any) -> Mark:
        if agrees(value, truth := self.truth(finding, student_id), finding.tolerance):
            return Mark.of(finding, "passed")
        if not isinstance(truth, str) and number_in(value) is None:
            return not_a_number(finding, value)
        # The right value stays unsaid: the student may hand in again.
        question = finding.question_for(student_id)
        return Mark.of(
            finding, "failed", f"The lab gives another answer. You were asked: {question}"
        )


def agrees(value: Any, truth: Any, tolerance: float) -> bool:
    if isinstance(truth, str):
        return isinstance(value, str) and value.strip().casefold() == truth.casefold()
    number = number_in(value)
    return number is not None and abs(number - truth) <= tolerance + 1e-9
