"""Writes notebooks: a chapter's lab, and the cells that other notebooks share with it."""

import json
from typing import Any

from robocourse.model.chapter import Chapter, Experiment

Cell = dict[str, Any]
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def cell(kind: str, text: str, **metadata: Any) -> Cell:
    made: Cell = {"cell_type": kind, "metadata": metadata, "source": text.splitlines(True)}
    return made | {"execution_count": None, "outputs": []} if kind == "code" else made


def notebook_source(cells: list[Cell]) -> str:
    notebook = {
        "cells": [each | {"id": f"cell-{number}"} for number, each in enumerate(cells, 1)],
        "metadata": {"kernelspec": KERNEL, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def experiment_cells(chapter: Chapter) -> list[Cell]:
    def cells(each: Experiment, kind: str) -> list[Cell]:
        text = f"## {kind}: {each.title}\n\n{each.about.strip()}"
        predict = f"**Predict, before you try it.** {each.predict.strip()}"
        return [cell("markdown", f"{text}\n\n{predict}"), cell("code", f'lab.show("{each.name}")')]

    every = [(each, "Experiment") for each in chapter.experiments]
    every += [(each, "Lab" if chapter.is_core(each) else "Optional lab") for each in chapter.labs]
    shown = (cells(each, kind) for each, kind in every if each.name not in chapter.left_out)
    return [one for pair in shown for one in pair]


def lab_source(chapter: Chapter) -> str:
    intro = (
        f"# {chapter.title}\n\n"
        f"Choose **Run › Run All Cells**. Everything here runs on your `{chapter.name}.py`, "
        "and picks up your edits when you save that file."
    )
    setup = f'from robocourse.lab import Lab\n\nlab = Lab("{chapter.name}")'
    return notebook_source(
        [cell("markdown", intro), cell("code", setup), *experiment_cells(chapter)]
    )
