"""Reads spreadsheets as people save them, and writes ones in which text stays text."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from robocourse.errors import InputError

MAX_BYTES = 50 << 20
HEADER_WITHIN = 20  # rows
# A sum under a list. "sum" and "mean" in lower case could be logins.
SUMMARY = re.compile(
    r"((?i:(grand |sub|class )?(totals?|average)( students)?)|Sum|Mean|Median|Count)"
    r"(\W[\W\d]*(students\W*)?)?"
)


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip().strip("\ufeff\u200b")


def squash(text: str) -> str:
    """Letters and digits alone, with no case or accents: for headers, and to spot near matches."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


@dataclass
class Row:
    place: str
    cells: dict[str, str]  # by the header as it is written
    headers: dict[str, str]  # squashed → as written

    def get(self, *names: str) -> str:
        """The first of these columns that has something in it."""
        found = (self.cells[self.headers[name]] for name in names if name in self.headers)
        return next(filter(None, found), "")

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}")


def read_table(path: Path, known: Collection[str]) -> list[Row]:
    """The rows under the header, which is the line that holds the most `known` squashed names."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB. Is it the right file?")
    data = path.read_bytes()
    try:
        # Blackboard's ".xls" is UTF-16 text.
        text = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig")
        candidates = [_lines(text, delimiter) for delimiter in ",;\t|"]
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    best, lines, at = 0, candidates[0], 0
    for candidate in candidates:
        for index, (_, cells) in enumerate(candidate[:HEADER_WITHIN]):
            if (hits := len({squash(cell) for cell in cells} & set(known))) > best:
                best, lines, at = hits, candidate, index
    if not best:
        raise InputError(f"{path} has no header row with a column such as {next(iter(known))}.")
    header = lines[at][1]
    headers = {squash(name): name for name in header if name}
    for name in known:
        if sum(squash(each) == name for each in header) > 1:
            raise InputError(f"{path} has two columns called {headers[name]}. Remove one.")
    rows = []
    for number, cells in lines[at + 1 :]:
        place = f"{path}, line {number}"
        if any(cells[len(header) :]):
            raise InputError(f"{place} has more cells than the header. Put quotes round commas.")
        if cells != header and not _is_summary(cells):
            padded = cells + [""] * len(header)
            rows.append(Row(place, dict(zip(header, padded, strict=False)), headers))
    return rows


def _is_summary(cells: list[str]) -> bool:
    """Whether the row has a word such as Total, and otherwise only numbers."""
    return bool(SUMMARY.fullmatch(" ".join(filter(None, cells))[:200]))


def _lines(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [_unguard(clean(cell)) for cell in cells]) for cells in reader)
    return [(number, cells) for number, cells in rows if any(cells)]


def _unguard(cell: str) -> str:
    """Undoes what spreadsheets, and `table_text`, add to keep a cell as text."""
    return re.sub(r"""^'(?=[=+\-@\d])|^="(.*)"$""", lambda found: found[1] or "", cell)


def table_text(rows: Iterable[Sequence[object]], quote_all: bool = False) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([_guard(cell) for cell in row] for row in rows)
    return stream.getvalue()


def _guard(cell: object) -> str:
    if isinstance(cell, str):
        # A lone dash is no formula, and is how Moodle writes "never".
        return f"'{cell}" if re.match(r"\s*([=+@]|-.)", cell, re.DOTALL) else cell
    return "" if cell is None else f"{cell:g}"
