"""Right code keeps its marks, whatever else is in the file."""

import re
import sys

import pytest
from robocourse.model.flags import FlagKind
from robocourse.staff.authoring import answers
from robocourse.staff.authoring.answers import Answer
from support import chapter, failing
from support.files import RIGHT, as_notebook, with_body

ANSWER = "action_values(p, r, q.max(axis=1), gamma)"
SLOW_PRINT = "print(sum(i for i in range(10**12)))\n"


def kinds(result):
    return [flag.kind for flag in result.flags]


def test_slow_statements_take_no_alias_table_or_finding_with_them(graded):
    body = "return TABLE['backup'](p, r, q.max(axis=1), gamma * ONE[0])"
    source = SLOW_PRINT * 3 + with_body("q_backup", body) + SLOW_PRINT
    source += "TABLE, ONE = {}, []\nTABLE['backup'] = action_values\nfor _ in [1]: ONE.append(1)\n"
    source += "v = sum(i for i in range(10**12))\n" * 20
    result = graded(source)
    assert (result.score, result.flags) == (20, [])


def test_slow_prints_leave_chapter_1_whole(graded):
    result = graded(SLOW_PRINT * 3 + chapter("1").reference.read_text("utf-8"), "1")
    assert result.score == result.max_score == 20


@pytest.mark.parametrize(
    "line",
    [
        "breakpoint()",
        "import pdb; pdb.set_trace()",
        "from tqdm import tqdm; list(tqdm(range(3)))",
        "from tqdm.auto import trange; list(trange(3))",
    ],
)
def test_a_debugger_or_a_progress_bar_costs_nothing(judged, line):
    result = judged(with_body("q_backup", f"{line}\nreturn {ANSWER}"))
    assert (failing(result), result.notes, result.flags, result.warnings) == ({}, [], [], [])


def test_a_missing_package_takes_no_other_name_on_its_line_and_both_people_are_told(judges, graded):
    source = RIGHT.replace("import numpy as np", "import absent_package as ap, numpy as np")
    result = graded(source)
    assert result.score == 20 and kinds(result) == [FlagKind.NOT_LOADED]
    assert "absent_package" in result.flags[0].text


def test_a_package_that_is_missing_inside_a_function_is_flagged(graded):
    result = graded(with_body("q_backup", f"import absent_package\nreturn {ANSWER}"))
    assert failing(result) == {"q_backup": "error"} and kinds(result) == [FlagKind.NOT_LOADED]


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="This Python can read it.")
def test_syntax_that_is_newer_than_the_graders_is_flagged(graded):
    result = graded(with_body("q_backup", f'print(f"{{ {{"a": 1}}["a"] }}")\nreturn {ANSWER}'))
    assert failing(result) == {"q_backup": "error"} and kinds(result) == [FlagKind.NOT_LOADED]


def cells():
    return re.split(r"\n\n\n(?=def )", RIGHT)


@pytest.mark.parametrize(
    "change",
    [
        lambda cell: "".join(f"  {line}\n" for line in cell.split("\n")),
        lambda cell: f"\n\n%%time\n{cell}",
        lambda cell: f"%%capture --no-stderr output\n{cell}",
        lambda cell: f"files = !ls\n{cell}\n%time x = 1\n%timeit -n 5 x + 1",
        lambda cell: cell.replace("\n    return", "\n    %time x = 1\n    !echo hi\n    return"),
    ],
    ids="indented timed captured shell inside".split(),
)
def test_cells_that_ipython_runs_get_full_marks(judged, change):
    assert failing(judged(as_notebook(*map(change, cells())))) == {}


def test_a_notebook_that_was_exported_as_a_script_gets_full_marks(judged):
    script = "\n".join(f"get_ipython().run_cell_magic('time', '', {c!r})" for c in cells())
    assert failing(judged(script)) == {}


def test_an_error_in_a_changed_cell_keeps_its_line(judged):
    cell = "\n%%time\n!ls\ndef q_backup(p, r, q, gamma):\n    return missing"
    assert "cell 2, line 5" in judged(as_notebook(RIGHT, cell)).items["q_backup"].message


def test_a_function_that_a_later_cell_replaces_with_a_value_is_kept_and_the_cell_named(judged):
    result = judged(as_notebook(RIGHT, "\nq_backup = np.zeros(3)"))
    assert (
        failing(result) == {} and "Cell 2, line 2 replaces the function q_backup" in result.notes[0]
    )


def test_a_merge_conflict_is_named(judged):
    conflict = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> main\n"
    notebook = as_notebook(RIGHT).replace(
        ' "nbformat"', "\n" + conflict.format(1, 2) + ' "nbformat"'
    )
    assert "git merge conflict at line" in judged(notebook).items["q_backup"].message
    line = f"    return {ANSWER}\n"
    result = judged(RIGHT.replace(line, conflict.format(line, line)))
    assert failing(result) == {"q_backup": "error"}
    assert "git merge conflict" in result.items["q_backup"].message
    result = judged(
        RIGHT.replace("def q_backup", conflict.format("A = 1", "A = 2") + "def q_backup")
    )
    assert failing(result) == {} and "git merge conflict" in result.notes[0]


def test_what_scikit_learn_reads_for_itself_accuses_no_one(graded):
    found = chapter("7")
    source = found.reference.read_text("utf-8")
    [own] = [a for a in answers.answers_in(source, found, "") if a.exercise == "knn_action"]
    code = f"""{own.code.replace("def knn_action", "def plain")}

def knn_action(*args, **kwargs):
    from sklearn.neighbors import NearestNeighbors
    for algorithm in ("brute", "kd_tree"):
        NearestNeighbors(n_neighbors=1, algorithm=algorithm).fit(np.eye(3)).kneighbors(np.eye(3))
    return plain(*args, **kwargs)
"""
    result = graded(answers.with_answers(source, [Answer("knn_action", "", code)]), "7")
    assert (failing(result), result.flags) == ({}, [])


def test_code_may_be_in_other_files(judged):
    start, end = RIGHT.index("def action_values"), RIGHT.index("def q_backup")
    files = {
        "main.py": RIGHT[:start] + "from my.backups import *\n" + RIGHT[end:],
        "my/backups.py": "import numpy as np, extra\ninput()\n" + RIGHT[start:end],
        "extra.py": "while True: pass",
        "unused.py": "raise SystemExit",
    }
    result = judged(files)
    assert (failing(result), result.warnings) == ({}, [])
    assert [note.split(":")[0] for note in result.notes] == [
        "Skipped extra.py, line 1",
        "Skipped my/backups.py, line 2",
    ]
    assert failing(judged(files["main.py"]))["action_values"] == "missing"


def test_a_helper_in_another_file_is_lent_there_too(graded):
    wrong = with_body("action_values", "return p[:, :, 0]")
    files = {"main.py": "from work import *", "work.py": wrong}
    assert list(failing(graded(files))) == ["action_values"]
