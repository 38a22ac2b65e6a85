"""A fault in the course never costs a student a mark."""

import json
import zipfile
from contextlib import closing

import pytest
from robocourse.model.course import Course
from robocourse.staff.authoring import bundle
from robocourse.staff.intake.archive import entries_of
from robocourse.staff.interop.exported_judge import ExportedJudge, NotGradedError
from support import robocourse
from support.desk import Desk, folders
from support.files import FILE, RIGHT, edit, with_body

HIDDEN = "solutions/ch03_bellman/test_hidden.py"
ANSWER = "action_values(p, r, q.max(axis=1), gamma)"
PICKY = '''

def test_q_backup__picky(student, reference, rng):
    """It has the right sum."""
    given = *world(rng, 3, 2), rng.uniform(1, 2, (3, 2)), 0.5
    assert_close(student.q_backup(*given).sum(), reference.q_backup(*given).sum())
'''


@pytest.fixture
def desk(course):
    return Desk(course)


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


@pytest.mark.parametrize("typo", ["asert_close(", "assert_close(1 + "])
def test_a_test_that_the_reference_fails_stops_the_run_and_is_named(desk, typo):
    append(desk.course / HIDDEN, PICKY.replace("assert_close(", typo))
    download = desk.file("class", folders(ada=RIGHT))
    output = desk.grade(download, status=2)
    assert "The reference itself fails test_q_backup__picky" in output and "line" in output
    assert desk.records()["ada"]["final"] is None
    edit(
        desk.course / HIDDEN,
        typo + "student.q_backup(*given).sum",
        "assert_close(student.q_backup(*given).sum",
    )
    desk.grade(download)
    assert desk.finals() == {"ada": 14}


def test_a_test_that_breaks_on_a_right_result_waits_for_a_ta_and_a_wrong_form_does_not(desk):
    append(desk.course / HIDDEN, PICKY)
    listed, scalar = (
        with_body("q_backup", f"return {ANSWER}.tolist()"),
        with_body("q_backup", "return 1.5"),
    )
    desk.grade(desk.file("class", folders(ada=listed, bo=scalar)))
    ada, bo = desk.records().values()
    assert (ada["state"], ada["items"]["q_backup"]["score"]) == ("pending", None)
    assert "faulty_test" in ada["flags"] and "test_q_backup__picky" in " ".join(ada["notes"])
    assert (bo["final"], bo["flags"]) == (13, [])
    desk.set("ada", "full", "--item", "q_backup")
    assert desk.finals()["ada"] == 14


def test_a_ladder_that_is_older_than_the_reference_stops_the_run(desk):
    edit(desk.course / "solutions/ch03_bellman" / FILE, f"return {ANSWER}", f"return 2 * {ANSWER}")
    visible = desk.course / "assignments/ch03_bellman/test_visible.py"
    visible.write_text(
        visible.read_text("utf-8").replace("student.q_backup(", "0.5 * student.q_backup("), "utf-8"
    )
    download = desk.file("class", folders(ada=with_body("q_backup", f"return 2 * {ANSWER}")))
    assert "Run `robocourse build ch03_bellman`" in desk.grade(download, status=2)


def test_a_left_out_helper_costs_nothing_whether_it_is_written_or_not(desk):
    append(desk.course / "course.toml", 'leave_out = ["greedy_policy"]\n')
    blank = with_body("greedy_policy", "raise NotImplementedError")
    desk.grade(desk.file("class", folders(ada=RIGHT, bo=blank)), full=True)
    assert [(r["score"], r["max_score"]) for r in desk.records().values()] == [(19, 19)] * 2
    done = robocourse("check", 3, "--file", desk.file("ada.py", RIGHT), "--json", cwd=desk.course)
    assert json.loads(done.stdout)[0]["items"]["planning"]["status"] == "pending"


def test_a_grader_that_lacks_what_the_course_promises_refuses(desk):
    download = desk.file("class", folders(ada=RIGHT))
    desk.change_course("[late]", '[grader]\npackages.absent = "absent-package"\n\n[late]')
    assert 'pip install "absent-package"' in desk.grade(download, status=2)
    desk.change_course('packages.absent = "absent-package"', 'python = "3.99"')
    assert "promises students Python 3.99" in desk.grade(download, status=2)


def test_several_files_go_from_submit_to_a_grade(desk):
    start, end = RIGHT.index("def action_values"), RIGHT.index("# Findings")
    main, helpers = RIGHT[:start] + "from helpers import *\n" + RIGHT[end:], RIGHT[:end]
    folder = desk.file(
        "work", {FILE: main, "helpers.py": helpers, "try.py": "from helpers import *"}
    )
    output = robocourse("submit", 3, "--file", folder / FILE, cwd=desk.course).stdout
    upload = desk.course / "hand-in/ch03_bellman.zip"
    assert str(upload) in output and zipfile.ZipFile(upload).namelist() == [FILE, "helpers.py"]
    files = {
        f"ada/{upload.name}": upload.read_bytes(),
        "bo/mine.py": main,
        "bo/helpers-1.py": helpers,
        "bo/try.py": "from mine import *\nprint(1)",
    }
    desk.grade(desk.file("class", files), full=True)
    assert [(r["final"], r["flags"]) for r in desk.records().values()] == [(20, ["other_id"])] * 2
    changed = files | {"bo/helpers-1.py": with_body("q_backup", "return q", helpers)}
    desk.grade(desk.file("class", changed), full=True)
    assert desk.records()["bo"]["items"]["q_backup"]["score"] == 0
    robocourse("submit", 3, "--file", desk.file("whole.py", RIGHT), cwd=desk.course)
    assert [path.name for path in upload.parent.iterdir()] == [FILE]


def test_hint_alone_is_for_the_next_exercise_to_fix(course):
    (course / "assignments/ch03_bellman" / FILE).write_text(
        with_body("q_backup", "return q"), "utf-8"
    )
    output = robocourse("hint", 3, cwd=course).stdout
    assert "q_backup" in output and "Hint 1 of 3" in output


def test_an_export_gives_no_mark_where_a_test_breaks_on_a_right_result(desk):
    append(desk.course / HIDDEN, PICKY)
    course = Course.load(desk.course)
    root = desk.file("export", bundle.private_course(course, course.chapter("3")))
    listed = desk.file("ada", {FILE: with_body("q_backup", f"return {ANSWER}.tolist()")})
    with closing(ExportedJudge(root)) as judge:
        assert judge.judge(entries_of(desk.file("bo", {FILE: RIGHT})), []).graded.score == 20
        with pytest.raises(NotGradedError, match="a test of q_backup"):
            judge.judge(entries_of(listed), [])
