"""The catalogue of wrong and alternative answers, each as a change to the reference."""

import ast
import copy
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from msgspec import Struct, field

from robocourse.errors import InputError
from robocourse.files import read_text
from robocourse.model.chapter import Chapter
from robocourse.staff.authoring.stubs import Definition, definitions, line_span, parse
from robocourse.toml import read_toml


class Edit(Struct, forbid_unknown_fields=True):
    exercise: str
    name: str
    find: str
    replace: str
    says: str


class Edits(Struct, forbid_unknown_fields=True):
    edits: list[Edit] = field(name="mistake", default_factory=list)


@dataclass(frozen=True)
class Answer:
    """One exercise written some other way than the reference has it."""

    exercise: str
    name: str
    code: str
    says: str = ""


def with_answers(source: str, answers: Iterable[Answer]) -> str:
    """`source` with some exercises replaced. The last answer to an exercise counts."""
    chosen = {answer.exercise: answer.code for answer in answers}
    lines = source.split("\n")
    for name, span in reversed(_spans(source).items()):
        if name in chosen:
            lines[span] = [chosen[name]]
    return "\n".join(lines)


@lru_cache(maxsize=4)
def _spans(source: str) -> dict[str, slice]:
    return {name: line_span(node) for name, node in definitions(ast.parse(source)).items()}


def answers_in(source: str, chapter: Chapter, name: str) -> list[Answer]:
    """Each exercise as `source` has it."""
    lines, found = source.split("\n"), definitions(parse(source, chapter.reference))
    return [
        Answer(each.name, name, "\n".join(lines[line_span(found[each.name])]))
        for each in chapter.exercises
    ]


def mistakes(chapter: Chapter) -> list[Answer]:
    path = chapter.solutions / "mistakes.toml"
    right = {a.exercise: a.code for a in answers_in(read_text(chapter.reference), chapter, "")}
    found: dict[tuple[str, str], Answer] = {}
    for edit in read_toml(path, Edits).edits:
        code = right[chapter.find(edit.exercise, chapter.exercises, "exercise", path).name]
        place = f"{path}, {edit.exercise}/{edit.name}"
        if (count := code.count(edit.find)) != 1:
            raise InputError(f"{place}: `find` occurs {count} times in the reference, not once.")
        if (edit.exercise, edit.name) in found:
            raise InputError(f"{place}: this name is used twice.")
        code = code.replace(edit.find, edit.replace)
        parse(code, place)
        found[edit.exercise, edit.name] = Answer(edit.exercise, edit.name, code, edit.says.strip())
    return list(found.values())


def alternatives(chapter: Chapter) -> list[Answer]:
    return styles_in(chapter.solutions / "alternatives.py", chapter)


def styles_in(path: Path, chapter: Chapter) -> list[Answer]:
    """Each `exercise__style` in the file, with the imports and helpers that it uses."""
    source = read_text(path)
    lines, tree = source.split("\n"), parse(source, path)
    styles = {name: node for name, node in definitions(tree).items() if "__" in name}
    # Relative imports only stand in for names that the reference defines itself.
    shared = [n for n in tree.body if n not in styles.values() and not getattr(n, "level", 0)]
    found = []
    for name, node in styles.items():
        exercise, _, style = name.partition("__")
        chapter.find(exercise, chapter.exercises, "exercise", path)
        code = "\n\n".join("\n".join(lines[line_span(n)]) for n in _used_by(node, shared))
        found.append(Answer(exercise, style, code.replace(name, exercise)))
    return found


def _used_by(node: ast.stmt, earlier: list[ast.stmt]) -> list[ast.stmt]:
    kept = [node]
    for candidate in reversed(earlier):
        used = {n.id for each in kept for n in ast.walk(each) if isinstance(n, ast.Name)}
        if used & _bound_by(candidate):
            kept.insert(0, candidate)
    return kept


def _bound_by(node: ast.stmt) -> set[str]:
    if isinstance(node, Definition):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {each.asname or each.name.split(".")[0] for each in node.names}
    names = (n for n in ast.walk(node) if isinstance(n, ast.Name))
    return {n.id for n in names if isinstance(n.ctx, ast.Store)}


def cheap_answers(chapter: Chapter) -> list[Answer]:
    """Answers that take no thought: a constant, or an argument handed back."""
    nodes = definitions(parse(read_text(chapter.reference), chapter.reference))
    found = []
    for exercise in chapter.exercises:
        node = copy.deepcopy(nodes[exercise.name])
        arguments = [a.arg for a in node.args.args] if isinstance(node, ast.FunctionDef) else []
        functions = [node] if isinstance(node, ast.FunctionDef) else node.body
        for value in ("0", "1", *arguments):
            for function in functions:
                if isinstance(function, ast.FunctionDef):
                    result = "None" if function.name == "__init__" else value
                    function.body = ast.parse(f"return {result}").body
            found.append(Answer(exercise.name, f"return {value}", ast.unparse(node)))
    return found
