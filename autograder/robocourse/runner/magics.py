"""Turns what IPython runs into plain Python, with IPython's own transformer."""

import ast
import re
import warnings
from functools import lru_cache

from robocourse.model.submission import Block, Source

# A line that may be a magic, a shell command, a request for help or a pasted prompt.
SPECIAL = re.compile(r"^[ \t]*(?:[\w, ]+=[ \t]*)?[%!?]|^[\w.]+\?+[ \t]*$|^>>> ", re.MULTILINE)
INDENTED = re.compile(r"\s*?^[ \t]+\S", re.MULTILINE)
# These run or keep the Python that they are given. Every other magic is skipped.
RUNS_ITS_CELL = re.compile(r"\A(\s*)%%(?:time|timeit|capture|prun|writefile|file)\b.*")
RUNS_ITS_LINE = re.compile(
    r"^([ \t]*)%(?:time|timeit|prun)\b(?:[ \t]+-[nr][ \t]*\d+|[ \t]+-\w+)*[ \t]*", re.MULTILINE
)
# The transformer reads the whole text again for each magic, and this runs outside the sandbox.
# Past this product of the two sizes, the loader just skips each line that is not Python.
MOST_WORK = 2_000_000


def as_python(source: Source) -> Source:
    """Line numbers are kept. Each magic becomes a call of a method of `get_ipython()`."""
    blocks = [Block(block.cell, _cell_as_python(block.text)) for block in source.blocks]
    return Source(blocks, source.modules)


def magic_in(node: ast.stmt) -> str | None:
    """The magic or shell command that this statement was, as it was typed."""
    match node:
        case ast.Expr(
            value=ast.Call(
                func=ast.Attribute(value=ast.Call(func=ast.Name(id="get_ipython")), attr=method),
                args=[ast.Constant(value=str(name)), *rest],
            )
        ):
            prefix = {"run_line_magic": "%", "run_cell_magic": "%%"}.get(method, "!")
            line = rest[0].value if rest and isinstance(rest[0], ast.Constant) else ""
            return f"{prefix}{name} {line!s}".strip()
    return None


def code_under_magic(node: ast.stmt) -> str | None:
    """For a notebook that was exported as a script: the Python inside `%%time` and the like."""
    magic = magic_in(node)
    if magic is None:
        return None
    if RUNS_ITS_LINE.match(magic):
        return RUNS_ITS_LINE.sub("", magic)
    match node:
        case ast.Expr(value=ast.Call(args=[_, _, ast.Constant(value=str(cell))])):
            return cell if RUNS_ITS_CELL.match(magic) else None
    return None


class QuietShell:
    """What `get_ipython()` gives a submission. Its magics and commands do nothing."""

    def run_line_magic(self, *args: object) -> None:
        pass

    run_cell_magic = system = run_line_magic

    def getoutput(self, command: str) -> list[str]:
        return []


def _cell_as_python(text: str) -> str:
    special = len(SPECIAL.findall(text))
    if (special or INDENTED.match(text)) and special * len(text) <= MOST_WORK:
        return _transformed(text)
    return text


@lru_cache(maxsize=64)
def _transformed(text: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    transformer = TransformerManager()
    plain = RUNS_ITS_LINE.sub(r"\1", RUNS_ITS_CELL.sub(r"\1", text))
    try:
        with warnings.catch_warnings(action="ignore"):
            cell = transformer.transform_cell(plain)
    except (SyntaxError, RuntimeError, ValueError, IndexError, MemoryError):
        return plain  # IPython could not run it either. The loader names the line at fault.
    # The transformer drops the blank lines at the top.
    blank_lines = plain[: len(plain) - len(plain.lstrip())].count("\n")
    return "\n" * blank_lines + cell
