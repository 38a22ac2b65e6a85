"""Drives the real nbgrader and otter-grader on an exported chapter."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

from robocourse.staff.interop import notebook

TOOLS = Path(sys.executable).parent


def tool(*command, cwd, succeeds=True, **variables):
    """nbgrader starts other programs by name, so the environment's own come first."""
    environment = os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"} | variables
    done = subprocess.run(
        [*map(str, command)], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout if succeeds else done.stdout + done.stderr


def filled_in(path, chapter, source):
    """The notebook at `path` as a student would hand it in, with the answers in `source`."""
    answers = {name: text for name, text in notebook.split(source, chapter) if name}
    document = json.loads(path.read_text("utf-8"))
    for cell in document["cells"]:
        if cell["cell_type"] == "code" and not (text := "".join(cell["source"])).startswith("#@"):
            names = [name for name, _ in notebook.split(text, chapter) if name]
            if names:
                cell["source"] = answers[names[0]]
    return json.dumps(document)


def nbgrader_scores(folder):
    tool("nbgrader", "export", cwd=folder)
    with open(folder / "grades.csv", newline="") as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
