"""A TA can see and undo any command, and a damaged gradebook says so and comes back."""

import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from robocourse.errors import InputError
from robocourse.model.course import Course
from robocourse.model.results import ChapterResult, Mark
from robocourse.staff import operations
from robocourse.staff.gradebook.facts import Graded
from robocourse.staff.gradebook.ledger import Ledger
from support import robocourse
from support.desk import PARTLY, folders
from support.files import RIGHT


@pytest.fixture
def term(desk):
    """Command 1 graded ada and bo. Command 2 set bo's grade to 9."""
    desk.grade(desk.file("class", folders(ada=RIGHT, bo=PARTLY)))
    assert "bo       ch03_bellman  13/14   9/14" in desk.set("bo", "9")
    return desk


def test_a_command_can_be_seen_undone_and_brought_back(term):
    term.grade(term.file("slip", folders(ada=PARTLY, stranger=RIGHT)))
    term.set("bo", "excused")
    log = term.grades("log", 3)
    assert "ada       ch03_bellman  14/14       13/14" in log and "not listed  14/14" in log
    term.grades("undo", 3)
    assert "Nothing changed" in term.grades("undo", 3) + term.grades("undo")
    assert term.finals() == {"ada": 14, "bo": None}
    assert "[undone by 5]" in term.grades("log")
    term.grades("undo", 4)
    assert term.finals() == {"ada": 14, "bo": 9}
    term.grades("undo", 5)
    assert term.finals() == {"ada": 13, "bo": 9, "stranger": 14}
    assert "no command 99" in term.grades("undo", 99, status=2)


def test_undoing_a_download_keeps_all_that_a_later_one_also_held(term):
    given = "--roster", term.file("roster.csv", "id\nada\nbo\ncy\ndi\n")
    given += "--times", term.file("times.csv", "student,time\nada,2027-03-07 12:00\n")
    term.grade(term.here / "class", *given)
    term.grade(term.file("class", folders(cy=RIGHT)), *given)
    term.grades("undo", 1)
    term.grades("undo", 3)
    assert term.finals() == {"ada": 11.2, "bo": 9, "cy": 14, "di": None}


def test_a_removed_student_leaves_every_view_until_that_is_undone(term):
    term.grades("remove", "bo", "--reason", "Left the course.")
    assert "bo was removed by command 3" in term.grade(term.here / "class")
    assert term.finals() == {"ada": 14} and len(term.exported("csv")) == 2
    assert " bo " not in term.page("report.html")
    assert not (term.out / "ch03_bellman/feedback/bo.html").exists()
    assert "grades undo" in term.set("bo", "1", status=2)
    term.grades("undo", 3)
    assert term.finals() == {"ada": 14, "bo": 9} and "9 / 14" in term.page("feedback/bo.html")


@pytest.mark.parametrize("damage", ["emptied", "deleted", "cut", "one mark changed"])
def test_a_damaged_gradebook_says_so_and_its_backup_has_everything(term, damage):
    assert "not damaged" in term.grades("restore", status=2)
    data = (path := term.out / "gradebook.sqlite").read_bytes()
    assert b'"value":9.0' in data
    changed = data.replace(b'"value":9.0', b'"value":8.0')
    path.write_bytes({"cut": data[:5000], "one mark changed": changed}.get(damage, b""))
    if damage == "deleted":
        path.unlink()
    for refusal in (term.grades("show", status=2), term.grade(term.here / "class", status=2)):
        assert "is damaged" in refusal and f"grades restore {term.out}" in refusal
    term.grades("restore")
    assert term.finals() == {"ada": 14, "bo": 9}


def test_no_flipped_byte_changes_a_grade_in_silence(term):
    course, path = Course.load(term.course), term.out / "gradebook.sqlite"

    def read():
        with operations.opened(term.out, lambda _: course) as book:
            return [each.record() for row in book.standings() for each in row]

    expected, data, rng, refused = read(), path.read_bytes(), random.Random(0), 0
    used = [index for index, byte in enumerate(data) if byte]
    page_headers = [start + offset for start in range(0, len(data), 4096) for offset in range(16)]
    for index in [*range(120), *page_headers, *rng.sample(used, 300)]:
        flipped = bytearray(data)
        flipped[index] ^= rng.choice([1, 2, 16, 128, 255])
        path.write_bytes(flipped)
        try:
            assert read() == expected
        except InputError as error:
            assert "grades restore" in str(error)
            refused += 1
    assert refused > 300


def test_there_is_a_backup_of_the_state_before_each_command_and_only_ten_are_kept(term):
    shutil.rmtree(term.out / "backups")
    term.set("bo", "1")
    course = Course.load(term.course)
    assert len(backups := sorted(term.out.glob("backups/*.sqlite"))) == 2
    with closing(sqlite3.connect(backups[0])) as db:
        stored = b"".join(data for (data,) in db.execute("SELECT data FROM transactions"))
    assert b'"value":9.0' in stored and b'"value":1.0' not in stored
    with operations.opened(term.out, lambda _: course) as book:
        for score in range(12):
            book.set_score("3", "ada", str(score), "", "Again.")
    assert len(list(term.out.glob("backups/*.sqlite"))) == 10


def test_a_lost_file_is_put_back_by_the_download(term):
    shutil.rmtree(term.out / "files")
    assert "run `grade` on the download" in term.grades("replay", 3, "bo", "q_backup", status=2)
    term.grade(term.here / "class")
    assert "fails" in term.grades("replay", 3, "bo", "q_backup")


def test_a_mark_can_carry_measurements(term):
    course = Course.load(term.course)
    with operations.opened(term.out, lambda _: course) as book:
        work, tests = book.term.attempts("ch03_bellman", "ada").counting.work, book.term.files.tests
        version = tests("ch03_bellman")
    mark = Mark("exercise", "passed", 1.0, 1.0, metrics={"success_rate": 0.92})
    ledger = Ledger(term.out, lambda _: course)
    with closing(ledger), ledger.running("measure", "a test"), ledger.writing():
        row = ledger.add_result(ChapterResult("", "ch03_bellman", {"q_backup": mark}))
        graded = Graded(chapter="ch03_bellman", work=work, tests=version, grader="", result=row)
        ledger.record([graded])
    assert term.records()["ada"]["items"]["q_backup"]["metrics"] == {"success_rate": 0.92}
    assert "success rate 0.92" in term.page("feedback/ada.html")


@pytest.mark.parametrize("place", [".", "deep/er [1]"])
def test_git_stages_no_grade_and_no_secret_wherever_they_are_written(desk, place):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=desk.course, text=True)

    git("init", "-q")
    (desk.course / ".gitignore").write_text("__pycache__")
    git("add", "-A")
    before, desk.out = git("ls-files"), desk.course / place
    desk.grade(desk.file("class", folders(ada=RIGHT)))
    desk.grades("export", "--format", "csv", "--out", desk.course / "assignments" / "my marks.csv")
    desk.grades("export", "--format", "feedback")
    for platform in ("gradescope", "otter"):
        robocourse("export", platform, 3, "--out", desk.course / place / "x", cwd=desk.course)
    robocourse("export", "gradescope", 3, "--out", desk.out, cwd=desk.course)
    git("add", "-A")
    assert git("ls-files") == before
    robocourse("export", "nbgrader", 3, "--out", desk.out, cwd=desk.course)
    git("add", "-A")
    assert "private" not in git("ls-files")
    for name in ("ch03_bellman-autograder.zip", "private/ch03_bellman.zip", "x/ch03_bellman"):
        assert (desk.out / name).stat().st_mode & 0o077 == 0
