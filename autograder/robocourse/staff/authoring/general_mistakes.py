"""Mistakes that any exercise invites, made from its reference. They are only for diagnosis.

Each describes results and not code, as another bug may well give the same results.
"""

import ast
import copy
import itertools
from collections.abc import Iterator

from robocourse.files import read_text
from robocourse.model.chapter import Chapter
from robocourse.staff.authoring.answers import Answer
from robocourse.staff.authoring.mutants import replaced
from robocourse.staff.authoring.stubs import definitions, parse

SAME = "Your results are exactly what a right answer gives"
# For a parameter of each type: values that make it play no part, in code and in words.
NEUTRAL = {
    "bool": [("False", "False"), ("True", "True")],
    "int": [("0", "0"), ("1", "1")],
    "float": [("1.0", "1"), ("0.0", "0")],
    "np.ndarray": [("np.zeros_like({})", "all 0 or False"), ("np.ones_like({})", "all 1 or True")],
    "Tensor": [
        ("{0}.new_zeros({0}.shape)", "all 0 or False"),
        ("{0}.new_ones({0}.shape)", "all 1 or True"),
    ],
}
OPPOSITE = {
    "sum": ("mean", "mean_for_sum", "a mean stands in place of a sum"),
    "mean": ("sum", "sum_for_mean", "a sum stands in place of a mean"),
    "max": ("min", "min_for_max", "a minimum stands in place of a maximum"),
    "min": ("max", "max_for_min", "a maximum stands in place of a minimum"),
    "argmax": ("argmin", "min_for_max", "a minimum stands in place of a maximum"),
    "argmin": ("argmax", "max_for_min", "a maximum stands in place of a minimum"),
}


def general_mistakes(chapter: Chapter) -> Iterator[Answer]:
    nodes = definitions(parse(read_text(chapter.reference), chapter.reference))
    for exercise in chapter.exercises:
        if isinstance(function := nodes[exercise.name], ast.FunctionDef):
            yield from _wrong_reductions(function)
            yield from _wrong_arguments(function)


def _wrong_arguments(function: ast.FunctionDef) -> Iterator[Answer]:
    def beginning_with(line: str, name: str, says: str) -> Answer:
        changed = copy.copy(function)
        changed.body = [*ast.parse(line).body, *function.body]
        return Answer(function.name, name, ast.unparse(changed), says)

    kinds = {
        each.arg: ast.unparse(each.annotation).removeprefix("torch.")
        for each in function.args.args
        if each.annotation
    }
    for name, kind in kinds.items():
        for code, words in NEUTRAL.get(kind, []):
            says = (
                f"{SAME} when {name} is {words}, whatever it really is. Check how you use {name}."
            )
            yield beginning_with(f"{name} = {code.format(name)}", f"ignores_{name}", says)
        if kind == "bool":
            says = f"{SAME} for the opposite value of {name}."
            yield beginning_with(f"{name} = not {name}", f"inverts_{name}", says)
        if kind == "int":
            for step, words in (("+ 1", "1 more"), ("- 1", "1 less")):
                says = f"{SAME} when {name} is {words} than it really is."
                yield beginning_with(f"{name} = {name} {step}", f"{name}_off_by_one", says)
        if kind == "float":
            for code, name_of in (
                ("1 - {}", "complement"),
                ("1 / {}", "reciprocal"),
                ("{} ** 2", "square"),
                ("-{}", "negative"),
            ):
                says = f"{SAME} with {code.format(name)} in place of {name}."
                yield beginning_with(f"{name} = {code.format(name)}", f"{name_of}_of_{name}", says)
    for first, second in itertools.permutations(kinds, 2):
        if kinds[first] == kinds[second] and kinds[first] in NEUTRAL:
            if first < second:
                line, says = (
                    f"{first}, {second} = {second}, {first}",
                    f"{SAME} when {first} and {second} are swapped.",
                )
                yield beginning_with(line, f"swaps_{first}_and_{second}", says)
            says = f"{SAME} with {second} in place of {first}."
            yield beginning_with(f"{first} = {second}", f"uses_{second}_for_{first}", says)


def _wrong_reductions(function: ast.FunctionDef) -> Iterator[Answer]:
    def with_change(old: ast.AST, new: ast.AST, name: str, words: str) -> Answer:
        code = ast.unparse(replaced(function, old, new))
        return Answer(function.name, name, code, f"Your results are what one gets when {words}.")

    for node in ast.walk(function):
        match node:
            case ast.Attribute(attr=name) if name in OPPOSITE:
                other, label, words = OPPOSITE[name]
                yield with_change(node, ast.Attribute(node.value, other, ast.Load()), label, words)
            case ast.keyword(arg="axis" | "dim"):
                for axis in (0, 1, -1, None):
                    words = "one step works along the wrong axis"
                    if axis is None:
                        words = "one step works on the whole array, and not along one axis"
                    yield with_change(node.value, ast.Constant(axis), "wrong_axis", words)
