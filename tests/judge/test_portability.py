"""`check` warns of what works on the student's machine and not on the grader's."""

import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from robocourse.judge import newer_python
from robocourse.judge.portability import warnings_about
from robocourse.model.grader_setup import GraderSetup
from robocourse.model.submission import Source
from support import chapter, robocourse
from support.files import RIGHT

SNIPPETS = [
    'f"{d["a"]}"',
    "f'{\"\\n\".join(x)}'",
    'f"{x # why\n}"',
    'f"{f"{x}"}"',
    "type Point = tuple[float, float]",
    "def first[T](x: list[T]) -> T: return x[0]",
    "f\"{d['a']:>{width}}\\n\"",
    "f'''{d[\"a\"]} {d['b']}\n'''",
    'f"it\'s {f\'{x}\'} \\"quoted\\""',
    'f"{x!r:#x} # not a comment"',
]
COMPILES = """import json, sys
def compiles(text):
    try:
        return bool(compile(text, "", "exec"))
    except SyntaxError:
        return False
"""


def test_packages_and_functions_that_the_grader_lacks_are_named():
    text = (
        "import numpy, pandas as pd\ndef f():\n    import torch, itertools\n    itertools.batched"
    )
    found = "\n".join(warnings_about(Source.of_text(text), chapter("3")))
    assert "line 1. The grader does not have the package pandas" in found
    assert "package torch" in found and "line 4. The grader has Python 3.11, which has no" in found
    promised = replace(chapter("5"), grader=GraderSetup("3.12", {"pandas": "pandas"}))
    assert warnings_about(Source.of_text(text), promised) == []


def test_check_warns_in_place_of_saying_that_all_is_well(course, tmp_path):
    (path := tmp_path / "work.py").write_text("import sklearn\n" + RIGHT, "utf-8")
    output = robocourse("check", 3, "--file", path, cwd=course).stdout
    assert "does not have the package sklearn" in output and "Nothing left to fix" not in output


@pytest.mark.skipif(not shutil.which("micromamba"), reason="It installs two Pythons.")
def test_a_newer_python_knows_exactly_which_syntax_3_11_refuses(tmp_path):
    def answer(version, expression):
        home = tmp_path / version
        create = [
            "micromamba",
            "create",
            "-qy",
            "-p",
            home,
            "-c",
            "conda-forge",
            f"python={version}",
        ]
        subprocess.run(create, check=True, capture_output=True)
        code = f"{COMPILES}\nexec(open({newer_python.__file__!r}).read())\n"
        code += f"print(json.dumps([{expression} for text in {SNIPPETS!r}]))"
        return json.loads(subprocess.check_output([home / "bin/python", "-I", "-c", code]))

    refused = answer("3.11", "not compiles(text)")
    assert answer("3.13", "bool(list(newer_syntax(text, (3, 11))))") == refused
    assert sum(refused) == 6
