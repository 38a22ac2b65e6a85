"""`to-mark.csv`: the written answers that wait for a person."""

from pathlib import Path

from robocourse.errors import InputError
from robocourse.files import write
from robocourse.staff.gradebook import sheets
from robocourse.staff.gradebook.facts import answer_id
from robocourse.staff.gradebook.standing import Standing, State
from robocourse.staff.intake.tables import Row, read_table, squash, table_text

FILE_NAME, SPARE_NAME = "to-mark.csv", "to-mark-new.csv"
HEADER = ["student", "item", "score", "comment", "out of", "answer", "answer id"]
Cells = dict[str, object]  # by header


def waiting_answers(standing: Standing) -> list[Cells]:
    if standing.state is not State.PENDING or not standing.result:
        return []
    rows = [
        [standing.student, name, "", "", mark.max_score, mark.answer, answer_id(mark.answer)]
        for name, mark in standing.result.items.items()
        if mark.kind == "written" and mark.status == "pending" and mark.answer and mark.max_score
    ]
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def update_sheet(folder: Path, waiting: list[Cells]) -> Path | None:
    """Lists what waits now, and keeps every row in which a TA has typed. Returns the file."""
    path = folder / FILE_NAME
    if not path.exists():
        return _write(path, HEADER, waiting) if waiting else None
    try:
        old = read_table(path, ["student", "item", "score", "comment"])
    except InputError:  # it may hold marks, so it is left as it is
        return _write(folder / SPARE_NAME, HEADER, waiting)
    typed = [row for row in old if _has_typing(row)]
    taken = {_key(row) for row in typed}
    fresh = [row for row in waiting if _key_of(row) not in taken]
    listed = {(_key(row), row.get("outof")) for row in old if not _has_typing(row)}
    if listed == {(_key_of(row), f"{row['out of']:g}") for row in fresh}:
        return path
    ours = {squash(name): name for name in HEADER}
    kept: list[Cells] = [
        {ours.get(squash(name), name): cell for name, cell in row.cells.items()} for row in typed
    ]
    header = list(dict.fromkeys([*HEADER, *(name for row in kept for name in row)]))
    return _write(path, header, kept + fresh)


def _has_typing(row: Row) -> bool:
    written_by_us = ("student", "item", "outof", sheets.ANSWER, sheets.ANSWER_ID)
    return any(cell for name, cell in row.cells.items() if squash(name) not in written_by_us)


def _key(row: Row) -> tuple[object, ...]:
    answer = row.get(sheets.ANSWER_ID) or answer_id(row.get(sheets.ANSWER))
    return row.get("student"), row.get("item"), answer


def _key_of(cells: Cells) -> tuple[object, ...]:
    return cells["student"], cells["item"], cells["answer id"]


def _write(path: Path, header: list[str], rows: list[Cells]) -> Path:
    lines = [[row.get(name, "") for name in header] for row in rows]
    write(path, "\ufeff" + table_text([header, *lines]))  # the mark tells Excel that this is UTF-8
    return path
