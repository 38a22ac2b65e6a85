"""Runs a chapter's experiments on the student's current code, for the lab and for `run`."""

import ast
import gc
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from robokit.chapters import import_from
from robokit.experiment import (
    Choice,
    Result,
    Settings,
    Slider,
    Text,
    controls_of,
    defaults_of,
    frames,
)

from robocourse.errors import InputError
from robocourse.judge.answers import Answers
from robocourse.model.chapter import ID_NAME, Chapter, Experiment
from robocourse.model.submission import Block, Source, Submission, UnreadableError
from robocourse.runner import wire
from robocourse.runner.calls import Guarded, explain
from robocourse.runner.loader import Program, load_here
from robocourse.runner.magics import as_python
from robocourse.runner.messages import Cause
from robocourse.runner.statements import statements_of

Reader = Callable[[], Source]
TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
TRUTHS |= {"false": False, "no": False, "off": False, "0": False}


class NotReadyError(Exception):
    """The student's code stopped the experiment. The message says where."""


def file_reader(path: Path) -> Reader:
    def read() -> Source:
        try:
            return Submission.read(path).source()
        except (OSError, UnreadableError) as error:
            raise NotReadyError(f"Cannot read {path.name}. {error}") from None

    return read


class Workbench:
    def __init__(
        self,
        chapter: Chapter,
        read: Reader,
        program_for: Callable[[Source], Program] | None = None,
    ) -> None:
        self._program_for = program_for or (lambda source: load_here(source, chapter.stub.name))
        self.chapter, self.read = chapter, read
        self._source: Source | None = None
        self._has_drawn = False
        self._program: Program
        self._code: Guarded
        self._unwritten: set[str]

    def find(self, name: str) -> tuple[Experiment, Callable[..., Any]]:
        every = self.chapter.experiments + self.chapter.labs
        experiment = self.chapter.find(name, every, "experiment")
        try:
            return experiment, getattr(import_from(self.chapter.folder, "experiments"), name)
        finally:
            if torch := sys.modules.get("torch"):
                torch.set_num_threads(1)  # faster for networks this small, and as the grader runs

    def require(self, name: str) -> None:
        """Raises unless all that the experiment needs has been attempted."""
        self._reload()
        if waiting := [each for each in self.find(name)[0].needs if each in self._unwritten]:
            raise _waiting_for(waiting)

    def run(self, name: str, settings: Settings) -> Iterator[Result]:
        """Each frame, as the plain data that the grader would get."""
        self.require(name)
        function = self.find(name)[1]
        try:
            for frame in frames(self._code, function, settings):
                yield wire.decode(wire.encode(frame))
        except (Exception, SystemExit) as error:
            raised = explain(self._program, error)
            if raised.cause is Cause.STUB:
                raise _waiting_for([raised.owner]) from None
            raise NotReadyError(f"{raised.text} `robocourse check` may say why.") from error

    def stopped(self, error: BaseException) -> str:
        """Where the student's code was, in case it is in a loop that never ends."""
        where, owner = self._program.origin(error) if self._source else ("", "")
        return f"Stopped in {owner} ({where})." if where else "Stopped."

    def draw(self, name: str, frame: Result) -> Any:
        from robokit.style import draw

        if not self._has_drawn:
            self._has_drawn = True
            gc.freeze()  # searching the libraries for garbage would hold up every few pictures
        try:
            return draw(self.chapter.painter(self.find(name)[0]), frame)
        except Exception as error:
            advice = "Run `robocourse check`: a result probably has the wrong shape."
            raise NotReadyError(f"The outcome cannot be drawn ({error}). {advice}") from error

    def questions(self, name: str) -> list[str]:
        """This student's findings for one experiment."""
        self._reload()
        student_id = Answers(vars(self._program.module)).student_id
        return [
            f"{each.question_for(student_id)} Put your answer in {each.name}."
            if student_id
            else f"Set {ID_NAME} in your file to see your question for {each.name}."
            for each in self.chapter.findings
            if each.experiment == name and each.name not in self.chapter.left_out
        ]

    def _reload(self) -> None:
        if (source := self.read()) != self._source:
            self._program = self._program_for(source)
            self._source, self._code = source, Guarded(self._program, guarded=False)
            self._unwritten = _unwritten(as_python(source).blocks)


def _unwritten(blocks: list[Block]) -> set[str]:
    """The functions and classes whose last definition is still a stub."""
    last = {s.defines: s.node for block in blocks for s in statements_of(block) if s.node}
    return {name for name, node in last.items() if name and _is_stub(node)}


def _is_stub(node: ast.stmt) -> bool:
    if isinstance(node, ast.ClassDef):
        methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
        return bool(methods) and all(map(_is_stub, methods))
    if not isinstance(node, ast.FunctionDef):
        return False
    *before, last = node.body
    return isinstance(last, ast.Raise) and all(isinstance(line, ast.Expr) for line in before)


def _waiting_for(names: list[str]) -> NotReadyError:
    them = "those" if len(names) > 1 else "that"
    return NotReadyError(f"Waiting for {', '.join(names)}. Write {them}, then save.")


def parse_settings(function: Callable[..., Any], pairs: list[str]) -> Settings:
    """`NAME=VALUE` as typed on a command line, checked against the controls."""
    defaults, controls, chosen = defaults_of(function), controls_of(function), {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if name in defaults and not equals:
            raise InputError(f"{name} needs a value, as in --set {name}={defaults[name]}")
        if name not in defaults:
            known = ", ".join(f"{key}={value}" for key, value in defaults.items())
            raise InputError(f"{pair!r} is not a setting. These are, with their defaults: {known}")
        kind, control = type(defaults[name]), controls.get(name)
        try:
            value = TRUTHS[text.lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
            raise InputError(f"{name} must be {wanted}, not {text!r}.") from None
        if isinstance(control, Slider) and not control.low <= value <= control.high:
            raise InputError(f"{name} must be from {control.low:g} to {control.high:g}.")
        if isinstance(control, Choice) and value not in control.options:
            raise InputError(f"{name} must be one of: {', '.join(map(str, control.options))}.")
        if isinstance(control, Text) and not re.fullmatch(control.pattern, text, re.IGNORECASE):
            raise InputError(f"{name} cannot be {text!r}. Write it like {control.example!r}.")
        chosen[name] = value
    return chosen
