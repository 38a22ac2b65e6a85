"""From the bytes of a script or notebook to blocks of Python text."""

import json
import re
from dataclasses import dataclass

MAX_FILE_BYTES = 32 << 20  # a notebook keeps its pictures inside it
MAX_CODE_CHARACTERS = 1 << 20
SET_UP_MARK = "#@title Set up robocourse"  # starts the one cell that is never a student's work
# These run the Python that they are given. Every other magic is skipped.
TIMING = re.compile(r"^(\s*)%{1,2}(?:time|timeit|capture|prun)\b(?:\s+-[nr]\s*\d+|\s+-\w+)*\s*")
MAGIC = re.compile(r"^(\s*)(?:\w+\s*=\s*)?(?:!(?!=)|%[A-Za-z%])|^()(?:\?.*|[\w.]+\?\??\s*)$")


class UnreadableError(ValueError):
    """The file holds no Python. The message tells the student why."""


class NoCodeError(UnreadableError):
    """The file certainly holds no code, unlike one that is damaged or too large to read."""


@dataclass(frozen=True)
class Block:
    """A whole script, or one cell of a notebook."""

    cell: int | None
    text: str


def require_readable_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableError(f"The file is larger than {MAX_FILE_BYTES >> 20} MB.")


def blocks_of(data: bytes) -> list[Block]:
    require_readable_size(len(data))
    text = data.decode("utf-8-sig", errors="replace")
    if not text.strip():
        raise NoCodeError("The file is empty.")
    if text.startswith("%PDF"):
        raise NoCodeError("The file is a PDF, not Python. Hand in the .py file itself.")
    if "\0" in text or text.startswith("{\\rtf"):
        raise UnreadableError("The file is not Python saved as UTF-8 text. Save it again as that.")
    blocks = _cells(text) if text.lstrip().startswith("{") else [Block(None, text)]
    if sum(len(block.text) for block in blocks) > MAX_CODE_CHARACTERS:
        raise UnreadableError(f"The file has more than {MAX_CODE_CHARACTERS:,} characters of code.")
    return [Block(b.cell, b.text.replace("\r\n", "\n").replace("\r", "\n")) for b in blocks]


def defined_in(blocks: list[Block]) -> set[str]:
    """The top-level functions and classes of a file, found without running it."""
    pattern = re.compile(r"^(?:def|class)[ \t]+(\w+)", re.MULTILINE)
    return {name for block in blocks for name in pattern.findall(block.text)}


def _cells(text: str) -> list[Block]:
    try:
        return [
            Block(number, "".join(cell["source"]))
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "code" and not "".join(cell["source"]).startswith(SET_UP_MARK)
        ]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UnreadableError("The notebook is damaged. Open it, and save it again.") from None


def without_magics(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text as plain Python with its line numbers kept, and the lines that were dropped."""
    lines = text.split("\n")
    dropped: list[tuple[int, str]] = []
    depth = 0
    for index, line in enumerate(lines):
        # Inside brackets, % is arithmetic. A new top-level line ends any bracket left open.
        continued = depth > 0 and line.startswith((" ", "\t"))
        depth = depth * continued + sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if continued:
            continue
        cell_magic = line.startswith("%%")
        if timing := TIMING.match(line):
            lines[index] = "" if cell_magic else timing[1] + line[timing.end() :]
        elif cell_magic and not line.startswith(("%%writefile", "%%file")):
            return "\n".join(lines[:index]), [*dropped, (index + 1, line.strip())]
        elif magic := MAGIC.match(line):
            lines[index] = f"{magic[1] or ''}pass"
            dropped.append((index + 1, line.strip()))
    return "\n".join(lines), dropped
