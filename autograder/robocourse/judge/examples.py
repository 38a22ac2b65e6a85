"""A failing call in the student's own terms: their function, and its parameters by name."""

import ast
import inspect
from typing import Any

from robokit import probes
from robokit.experiment import final

from robocourse.judge.display import show
from robocourse.judge.suite import Test
from robocourse.judge.trial import Failure
from robocourse.model.results import Example
from robocourse.runner.messages import Call

Parameters = dict[str, list[str]]  # the names of each function's parameters


def parameters_in(source: str) -> Parameters:
    try:
        nodes = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        return {}
    return {n.name: [a.arg for a in n.args.args] for n in nodes if isinstance(n, ast.FunctionDef)}


def inputs_of(call: Call, parameters: Parameters) -> tuple[str, dict[str, Any]]:
    """A heading for the call, and its inputs by name."""
    if call.target is final:
        return "Run with these settings", call.args[1]
    if isinstance(call.target, str):
        heading, names = f"Call to {call.target}", parameters.get(call.target, [])
    else:
        heading = (inspect.getdoc(call.target) or "").partition("\n")[0].rstrip(".")
        names = list(inspect.signature(call.target).parameters)[1:]
    names = [*names, *(f"argument {i + 1}" for i in range(len(names), len(call.args)))]
    given = dict(zip(names, call.args, strict=False)) | call.kwargs
    if call.target is probes.gradients:
        del given["wrt"]
        heading = f"Call to {given.pop('name')}, with each array as a tensor"
    elif call.target is probes.twice:
        del given["target"]
    elif call.target is probes.samples:
        heading = f"{given.pop('count'):,} calls to {given.pop('name')}"
    return heading, given


def example_of(failure: Failure, parameters: Parameters) -> Example:
    example = Example(failure.problem, printed=failure.printed)
    if isinstance(failure.case, Test):
        example.test = failure.case.sentence
    if (mismatch := failure.mismatch) and mismatch.actual is not None:
        example.actual = show(mismatch.actual)
        if mismatch.expected is not None:
            example.expected = show(mismatch.expected)
    if failure.call:
        example.call, given = inputs_of(failure.call, parameters)
        example.inputs = {name: show(value) for name, value in given.items()}
    return example
