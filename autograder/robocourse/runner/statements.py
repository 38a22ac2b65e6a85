"""Splits a file into top-level statements, so that one which does not parse spoils no other."""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass

from robocourse.model.submission import Block
from robocourse.runner.magics import code_under_magic

STARTS = re.compile(r"(?!(?:else|elif|except|finally)\b|<{7}|={7}|>{7})[^\s#)\]}]")
DEFINES = re.compile(r"^(?:def|class)\s+(\w+)|\A(\w+)\s*[:=]", re.MULTILINE)
LOOK_AHEAD = 60  # pieces that one statement may span, as a long docstring does
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    cell: int | None
    line: int
    node: ast.stmt | None  # None if it cannot be run
    problem: str = ""
    defines: str | None = None


def place(line: int, cell: int | None = None, file: str = "") -> str:
    """`file` is empty for the main file."""
    if file:
        return f"{file}, line {line}"
    return f"line {line}" if cell is None else f"cell {cell}, line {line}"


def statements_of(block: Block) -> list[Statement]:
    try:
        return list(_parsed(block.cell, block.text, 0))
    except PARSE_ERRORS:
        return list(_piece_by_piece(block.cell, block.text))


def _parsed(cell: int | None, text: str, offset: int) -> Iterator[Statement]:
    for node in ast.parse("\n" * offset + text).body:
        if (inner := code_under_magic(node)) is not None:
            yield from _parsed(cell, inner, node.lineno - 1)
        elif isinstance(node, ast.Import | ast.ImportFrom) and len(node.names) > 1:
            # One name that is missing must not take the others on its line with it.
            for name in node.names:
                single = copy.copy(node)
                single.names = [name]
                yield Statement(cell, node.lineno, single)
        else:
            yield Statement(cell, node.lineno, node, defines=getattr(node, "name", None))


def _piece_by_piece(cell: int | None, text: str) -> Iterator[Statement]:
    lines = text.split("\n")
    cuts = [0, *(i for i, line in enumerate(lines) if i and STARTS.match(line)), len(lines)]
    start = 0
    while start < len(cuts) - 1:
        offset, errors = cuts[start], []
        for stop in range(start + 1, min(start + LOOK_AHEAD, len(cuts))):
            try:
                yield from list(_parsed(cell, "\n".join(lines[offset : cuts[stop]]), offset))
                start = stop
                break
            except PARSE_ERRORS as error:
                errors.append(error)
        else:
            piece = "\n".join(lines[offset : cuts[start + 1]])
            # A decorator's own line is no fault: the definition below it gets the blame.
            if not piece.startswith("@"):
                yield from _unparsed(cell, piece, offset, errors[0])
            start += 1


def _unparsed(cell: int | None, piece: str, offset: int, error: Exception) -> Iterator[Statement]:
    line = getattr(error, "lineno", None) or offset + 1
    problem = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
    if marker := re.search(r"^(<{7}|={7}|>{7})", piece, re.MULTILINE):
        line = offset + piece.count("\n", 0, marker.start()) + 1
        problem = "it belongs to an unresolved git merge conflict"
        before, after = piece[: marker.start()], piece[marker.end() :].partition("\n")[2]
        # A conflict between two statements spoils neither. One inside a statement does.
        if not re.search(r"^[ \t]+\S", after, re.MULTILINE):
            yield from _piece_by_piece(cell, "\n" * offset + before)
            yield Statement(cell, line, None, problem)
            return
    named = DEFINES.search(piece)
    yield Statement(cell, line, None, problem, named and (named[1] or named[2]))
