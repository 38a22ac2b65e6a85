"""Keeps the handout's table of tasks in step with `chapter.toml`."""

import re

from robocourse.errors import InputError
from robocourse.files import read_text
from robocourse.model.chapter import Chapter, Item

OPEN, CLOSE = "<!-- tasks -->", "<!-- /tasks -->"


def handout_source(chapter: Chapter) -> str:
    path = chapter.folder / "README.md"
    text = read_text(path)
    if OPEN not in text or CLOSE not in text:
        raise InputError(f"{path} needs the lines {OPEN} and {CLOSE}, for its table of tasks.")
    table = f"{OPEN}\n{task_table(chapter)}\n{CLOSE}"
    return re.sub(f"{OPEN}.*{CLOSE}", lambda _: table, text, flags=re.DOTALL)


def task_table(chapter: Chapter) -> str:
    def row(item: Item, kind: str) -> str:
        track = "core" if chapter.is_core(item) else "optional"
        cells = f"`{item.name}`", item.title, kind, track, f"{item.points:g}", str(item.minutes)
        return f"| {' | '.join(cells)} |"

    core = [item for item in [*chapter.items, *chapter.labs] if chapter.is_core(item)]
    points, minutes = sum(item.points for item in core), sum(item.minutes for item in core)
    labs = [lab for lab in chapter.labs if lab.name not in chapter.left_out]
    return "\n".join(
        [
            "| Name | Task | Kind | Track | Points | Minutes |",
            "|---|---|---|---|--:|--:|",
            *(row(item, item.kind) for item in chapter.items),
            *(row(lab, "lab") for lab in labs),
            f"| | **All core tasks** | | | **{points:g}** | **{minutes}** |",
        ]
    )
