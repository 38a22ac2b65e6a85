"""Records the ladder: the calls that the hidden tests make on public seeds, and what they expect.

Only a result that a test compares as it is becomes a rung. A test that accepts any best action,
or that judges a distribution, leaves the student a freedom that one recorded result would not.
"""

import itertools
import json
import pickle
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from robocourse.judge import compare
from robocourse.judge.bench import Bench
from robocourse.judge.code import Send
from robocourse.judge.json_values import NotStorableError, to_json
from robocourse.judge.mismatch import Comparison, Listener, listening
from robocourse.judge.suite import PUBLIC, Test, fixture
from robocourse.model.chapter import Chapter
from robocourse.runner.messages import Call

Record = dict[str, Any]  # one rung, as it is stored
SEEDS = [PUBLIC, *(f"{PUBLIC} {number}" for number in range(2, 13))]
DECIDING_PER_TEST, RUNGS_PER_TEST, FEWEST_RUNGS = 4, 6, 20
LONGEST_DECIDING, LONGEST_OTHER = 4000, 1500  # characters of JSON
DIGITS = 9


def record_rungs(chapter: Chapter, hidden: Bench, exercise: str) -> list[Record]:
    """Each test gives some rungs that decide, and more that are only for diagnosis."""
    tests = [each for each in hidden.cases[exercise] if isinstance(each, Test)]
    per_test = max(RUNGS_PER_TEST, -(-FEWEST_RUNGS // len(tests)))
    found: dict[str, Record] = {}
    for test in tests:
        rungs = _rungs_of(chapter, hidden, test)
        new = (each for each in rungs if json.dumps(each["call"]) not in found)
        for rung in itertools.islice(new, per_test):
            found[json.dumps(rung["call"])] = rung
    return list(found.values())


def _rungs_of(chapter: Chapter, hidden: Bench, test: Test) -> Iterator[Record]:
    assert hidden.reference is not None
    for seed in SEEDS:
        recorder = _Recorder(hidden.reference)
        files: dict[str, Send] = {"student": recorder.send, "reference": recorder.send_to_reference}
        try:
            with listening(recorder), np.errstate(all="ignore"):
                test.function(
                    *(fixture(n, chapter.folder, test.name, seed, files) for n in test.fixtures)
                )
        except Exception:  # `validate` reports a test that the reference fails
            return
        longest = LONGEST_DECIDING if seed == PUBLIC else LONGEST_OTHER
        rungs = [each for each in recorder.records(chapter) if len(json.dumps(each)) <= longest]
        if not rungs:
            return
        # Those that decide are spread over the test's calls, from its first to its last.
        spread = np.linspace(0, len(rungs) - 1, min(len(rungs), DECIDING_PER_TEST)).round()
        deciding = [rungs[int(index)] for index in spread] if seed == PUBLIC else []
        yield from ({"decides": True} | each for each in deciding)
        yield from ({"decides": False} | each for each in rungs)


class _Recorder(Listener):
    """Stands in for the student, and notes which part of which result each comparison is about."""

    def __init__(self, reference: Send) -> None:
        self._reference, self._for_student = reference, False
        self._calls: list[Call] = []
        self._results: list[Any] = []  # kept, so that no id is used twice
        self._checks: list[list[list[Any]]] = []  # for each call
        self._parts: dict[int, tuple[int, list[Any]]] = {}  # by id: the call, and the path to it
        self._just_returned = False

    def send(self, request: bytes) -> bytes:
        self._for_student, self._request = True, request
        return self._reference(request)

    def send_to_reference(self, request: bytes) -> bytes:
        self._for_student = False
        return self._reference(request)

    def returned(self, result: Any) -> None:
        if self._for_student:
            self._calls.append(pickle.loads(self._request))
            self._results.append(result)
            self._checks.append([])
            self._index(result, [])
            self._just_returned = True

    def compared(
        self, how: Comparison, actual: Any, expected: Any, what: str, rtol: float, atol: float
    ) -> None:
        # Equal small integers are one object, so only the timing tells where one came from.
        is_the_last_result = self._just_returned and actual is self._results[-1]
        self._just_returned = False
        source = (len(self._calls) - 1, []) if is_the_last_result else self._parts.get(id(actual))
        if source and id(expected) not in self._parts:
            self._checks[source[0]].append([how.value, source[1], expected, what, rtol, atol])
        elif not source and isinstance(actual, tuple | list) and compare.has_parts(expected):
            for index, (part, right) in enumerate(zip(actual, expected, strict=False)):
                self.compared(how, part, right, compare.name_of_part(index, what), rtol, atol)

    def records(self, chapter: Chapter) -> Iterator[Record]:
        for call, checks in zip(self._calls, self._checks, strict=True):
            if checks and call.guarded:
                with suppress(NotStorableError):
                    given = to_json([call.target, list(call.args), call.kwargs], chapter.folder)
                    expected = to_json(checks, chapter.folder, DIGITS)
                    yield {"call": given, "seed": call.seed, "checks": expected}

    def _index(self, value: Any, path: list[Any]) -> None:
        if isinstance(value, np.ndarray | float | list | dict) or (type(value) is tuple and value):
            self._parts[id(value)] = len(self._calls) - 1, path
        if isinstance(value, dict):
            for key, part in value.items():
                self._index(part, [*path, key])
        elif isinstance(value, tuple):
            for index, part in enumerate(value):
                self._index(part, [*path, index])
