"""A course and gradebooks that an earlier release made open whole, with the same grades.

make_term_1.py made the archive, and tells each generated student's history.
"""

import csv
import io
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tarfile
import time
import zipfile
import zlib
from base64 import b64encode
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import psutil
import pytest
from robocourse.model.course import Course
from robocourse.staff.gradebook import history
from robocourse.staff.gradebook.ledger import Ledger
from robocourse.staff.gradebook.term import CourseFiles, Term
from support import robocourse

STORED = Path(__file__).parent
CH2, CH3, WRITTEN = "ch02_mdp", "ch03_bellman", "WHY_ARROWS_SETTLE"
BOOKS = """canvas moodle blackboard brightspace folders detours early-group
    wrong-download mishaps sections killed""".split()
GONE = None
FULL_MARKS = {"returns_to_go": 3, "dynamics_table": 3} | dict.fromkeys(
    "discounted_return tie_discount induced_chain routes FAR_ADVANTAGE GOAL_CHANCE".split(), 2
)

# The only grades that may differ, as the earlier release had them wrong. Each has its cause, the
# right values of the record, and the right total. An item's name stands for its score.
DIFFERENCES = {
    "folders": {
        "gen07": (
            "a final grade was shown out of 20, and exported in a column out of 14",
            {"max_score": 14},
            64.29,
        ),
    },
    "wrong-download": {
        student: (
            "another chapter's download had replaced the work",
            {"score": score, "final": score, "days_late": 0}
            | {"file": f"Homework 2_{student}_attempt_2026-01-28-10-00-00_{CH2}.py"}
            | FULL_MARKS
            | {"markov_state": score - 18, "WHY_OFFSETS_MATTER": None},
            5 * score,
        )
        for student, score in {"gen01": 20, "gen02": 19, "gen03": 20}.items()
    },
    "mishaps": {
        "gen01": (
            "the class's download had reverted the TA's file",
            {"score": 21, "final": 21, "file": "fixed-1.py", "START_VALUE": 2},
            95.45,
        ),
        "gen02": ("the TA's file had lost the lateness", {"final": 16.8, "days_late": 3}, 76.36),
        "gen03": (
            "the class's credit had outranked an earlier mark of their own",
            {"score": 20, "final": 20, "q_backup": 0},
            90.91,
        ),
        "gen10": (
            "the class's credit had outranked a later mark of their own",
            {"score": 20, "final": 20, "q_backup": 0},
            90.91,
        ),
        "gen04": (
            "a changed answer had kept the old answer's mark",
            {"score": 20, "final": None, "state": "pending", WRITTEN: None},
            None,
        ),
        "gen05": (
            "the experiment had 0, though its exercise was credited",
            {"final": None, "state": "pending", "planning": None},
            None,
        ),
        "gen11": (
            "the experiment had 0, though its exercise was credited to everyone",
            {"final": None, "state": "pending", "planning": None},
            None,
        ),
        "gen06": (
            "a notebook over the limit had been given a number",
            {"score": None, "final": None, "state": "not graded", "file": "", "items": {}},
            None,
        ),
    },
    "sections": {
        "1001": ("the second roster had made a duplicate of gen01", GONE, GONE),
        "1002": ("the second roster had made a duplicate of gen02", GONE, GONE),
    },
    "killed": {"Total": ("the roster's last row had been taken for a student", GONE, GONE)},
}
# The cells of the exports that differ for the same causes, by the student's id.
EXPORTED = {
    "wrong-download": {"gen01": "20", "gen02": "19", "gen03": "20"},
    "mishaps": {"gen01": "21", "gen02": "16.8", "gen03": "20", "gen10": "20"}
    | dict.fromkeys(["gen04", "gen05", "gen06", "gen11"], ""),
    "sections": {"1001": "", "1002": ""},
}
# Runs a command that is killed as it calls one method for the nth time.
KILLED = """
import os, pkgutil, runpy, signal, sys

owner, method, count = pkgutil.resolve_name(sys.argv[1]), sys.argv[2], int(sys.argv[3])
real, calls = getattr(owner, method), []

def dying(*arguments):
    calls.append(None)
    if len(calls) == count:
        os.kill(os.getpid(), signal.SIGKILL)
    return real(*arguments)

setattr(owner, method, dying)
del sys.argv[1:4]
runpy.run_module("robocourse", run_name="__main__")
"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The archive, which no test changes."""
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(STORED / "term-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def old_course(stored, tmp_path, monkeypatch):
    """A copy of the course, with its own secret and its downloads beside it."""
    monkeypatch.delenv("ROBOCOURSE_SECRET")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shutil.copytree(stored / "downloads", tmp_path / "downloads")
    return shutil.copytree(stored / "course", tmp_path / "course")


@pytest.fixture
def book(title, stored, old_course):
    return Book(title, stored, old_course)


class Book:
    """A copy of one gradebook, still of version 1, and what the earlier release said of it."""

    def __init__(self, title, stored, course):
        self.title, self.course, self.said = title, course, stored / "said" / title
        self.original = stored / "gradebooks" / title
        self.out = shutil.copytree(self.original, course.parent / "gradebooks" / title)

    def grades(self, verb, *arguments, **options):
        return robocourse("grades", verb, self.out, *arguments, cwd=self.course, **options)

    def records(self):
        return grades_in(self.grades("show", "--json").stdout)

    def old(self, name):
        return (self.said / name).read_text("utf-8")

    def old_rows(self, query):
        with closing(sqlite3.connect(self.original / "gradebook.sqlite")) as db:
            return db.execute(query).fetchall()

    def right_records(self):
        records = grades_in(self.old("records.json"))
        for student, (_, right, _) in DIFFERENCES.get(self.title, {}).items():
            [key] = [key for key in records if key[0] == student]
            if right is GONE:
                del records[key]
                continue
            for name, value in right.items():
                if name in records[key]:
                    records[key][name] = value
                else:
                    records[key]["items"][name][0] = value
        return records

    @contextmanager
    def term(self):
        course = Course.load(self.course)
        with closing(Ledger(self.out, lambda _: course)) as ledger:
            yield Term(ledger, CourseFiles(course))


def grades_in(text):
    """The records that `--json` printed, without their wording."""
    kept = "score", "max_score", "final", "state", "days_late", "file"
    return {
        (record["student"], record["chapter"]): {name: record[name] for name in kept}
        | {"items": {name: [m["score"], m["max_score"]] for name, m in record["items"].items()}}
        for record in json.loads(text)
    }


def totals_in(table):
    header, *rows = table.split("\n\n")[0].splitlines()
    start = header.index("Total %")
    return {row.split("  ")[0]: float(row[start:]) if row[start:] else None for row in rows}


def cells_in(text):
    """Each grade in an import file, by student and column."""
    cells = {}
    for row in csv.DictReader(io.StringIO(text)):
        logins = [row[name] for name in ("student", "SIS Login ID", "Username") if name in row]
        for column, cell in row.items():
            if cell and re.match(r"ch\d\d|Grade$|.* total$", column):
                cells[logins[0].removeprefix("#"), column] = cell
    return cells


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


def assert_nothing_is_lost(book):
    assert dump(book.out / "backups/version-1.sqlite") == dump(book.original / "gradebook.sqlite")
    with book.term() as term:
        for digest, packed in book.old_rows("SELECT digest, zlib FROM blobs"):
            assert term.ledger.files.read(digest) == zlib.decompress(packed)
        assert_results_are_kept(book, term)
        assert_attempts_are_kept(book, term)
        assert_decisions_are_kept(book, term)


def assert_results_are_kept(book, term):
    for chapter, digest, data in book.old_rows("SELECT chapter, digest, json FROM results"):
        old = {name: (m["score"], "picture" in m) for name, m in json.loads(data)["items"].items()}
        kept = [
            term.ledger.result(each.fact.result) for each in term.records.results[chapter, digest]
        ]
        assert old in [
            {name: (m.score, bool(m.picture and term.ledger.png(m.picture))) for name, m in marks}
            for marks in (result.items.items() for result in kept)
        ]


def assert_attempts_are_kept(book, term):
    owners = {(m.chapter, m.label): m.students[0] for m, _, _ in term.records.matches}
    for chapter, student, data in book.old_rows("SELECT chapter, student, json FROM attempts"):
        dossier = term.records.dossier(chapter, owners.get((chapter, student), student))
        old = json.loads(data)
        kept = [(each.fact.file, each.fact.work) for each in dossier.arrivals]
        assert (old.get("file", ""), old.get("digest", "")) in kept


def assert_decisions_are_kept(book, term):
    """`grades log` lists each, with who made it, when and why."""
    events = [
        event
        for command in history.commands(term)
        for event in history.events_of_command(term, command.command)
    ]
    for (data,) in book.old_rows("SELECT json FROM changes"):
        old = json.loads(data)
        made = old["who"], datetime.fromisoformat(old["at"]), old["chapter"]
        words = old["student"].replace("*", "everyone"), old["item"], old["reason"]
        same = [each.what for each in events if (each.who, each.at, each.chapter) == made]
        assert any(all(word in what for word in words) for what in same), old


@pytest.mark.parametrize("title", BOOKS)
def test_every_record_and_total_is_the_same_and_nothing_is_lost(book, title):
    assert book.records() == book.right_records()

    totals = totals_in(book.old("table.txt"))
    for student, (_, right, total) in DIFFERENCES.get(title, {}).items():
        totals[student] = total
        if right is GONE:
            del totals[student]
    assert totals_in(book.grades("show").stdout) == totals
    assert_nothing_is_lost(book)


@pytest.mark.parametrize("title", [each for each in BOOKS if each != "killed"])
def test_exports_need_no_regrade_and_hold_the_same_grades(book, title, tmp_path):
    for number, (options, old) in enumerate(json.loads(book.old("exports.json")).items()):
        (folder := tmp_path / f"export-{number}").mkdir()
        book.grades("export", *options.split(), "--out", folder / "import.csv")
        cells = {}
        for path in folder.glob("*.csv"):
            cells |= cells_in(path.read_text("utf-8"))
        changed = EXPORTED.get(title, {})
        right = {key: changed.get(key[0], cell) for key, cell in cells_in(old).items()}
        if (title, options) == ("sections", "--format canvas"):  # the first section was left out
            right |= {("gen01", "ch02 (12)"): "95", ("gen02", "ch02 (12)"): "100"}
        if title == "canvas" and "--missing-as-zero" in options:
            right.pop(
                ("1099", "ch01_agent_loop"), None
            )  # unmatched in another chapter, and no student
        assert cells and cells == {key: cell for key, cell in right.items() if cell}, options


@pytest.mark.parametrize("title", [each for each in BOOKS if each != "killed"])
def test_grading_each_chapter_again_moves_no_grade(book):
    before = book.records()
    for commands in json.loads(book.old("commands.json")).values():
        # If the last command was for one student, the class's last one is run too.
        start = max(i for i, command in enumerate(commands) if "--student" not in command)
        for command in commands[start:]:
            robocourse(*command, cwd=book.course)
            assert book.records() == before, command


@pytest.mark.parametrize("title", ["killed"])
def test_a_regrade_that_was_killed_is_not_exported_until_it_is_finished(book):
    assert "robocourse grade ch02_mdp" in book.grades("export", "--format", "csv", status=2).stderr
    robocourse(*json.loads(book.old("commands.json"))["2"][-1], cwd=book.course)
    book.grades("export", "--format", "csv")
    assert list(cells_in((book.out / "grades-csv.csv").read_text("utf-8")).values()) == ["18"] * 16


@pytest.mark.parametrize("title", ["canvas"])
def test_a_new_page_has_the_old_pictures(book):
    blobs = [zlib.decompress(packed) for (packed,) in book.old_rows("SELECT zlib FROM blobs")]
    pictures = [b64encode(each).decode() for each in blobs if each.startswith(b"\x89PNG")]
    page = Path(CH3, "feedback/gen01.html")
    shown = [each for each in pictures if each in (book.original / page).read_text("utf-8")]
    (book.out / page).unlink()
    book.grades("set", 3, "gen01", 21, "--reason", "This writes the page again")
    assert shown and all(each in (book.out / page).read_text("utf-8") for each in shown)


@pytest.mark.parametrize("title", ["canvas"])
def test_a_half_filled_sheet_applies_and_does_not_undo_an_appeal(book):
    book.grades("set", 3, "gen03", 2, "--item", WRITTEN, "--reason", "An appeal after the upgrade")
    book.grades("set", 3, "--from", book.out / CH3 / "to-mark.csv")
    records = book.records()
    marks = {n: records[f"gen{n:02}", CH3]["items"][WRITTEN][0] for n in range(1, 9)}
    # gen02 appealed before the upgrade. The rows of gen04 and gen05 had not been applied.
    assert marks == {1: 2, 2: 2, 3: 2, 4: 1.5, 5: 0, 6: 2, 7: 0.5, 8: None}
    book.grades("set", 3, "--from", book.original / CH3 / "to-mark.csv")
    assert book.records() == records


@pytest.mark.parametrize("title", ["canvas"])
def test_an_old_sheet_of_grades_or_extensions_does_not_undo_a_later_decision(book):
    book.grades("set", 3, "gen10", 16, "--reason", "Appeal upheld")
    book.grades("extend", 3, "gen01", "auto")
    before = book.records()
    book.grades("set", 3, "--from", "../downloads/canvas/finals.csv")
    book.grades("extend", 3, "--from", "../downloads/canvas/extensions.csv")
    assert book.records() == before
    assert before["gen10", CH3]["final"] == 16 and before["gen01", CH3]["days_late"] == 2


@pytest.mark.parametrize("title", ["mishaps"])
def test_an_old_sheet_s_mark_does_not_land_on_a_changed_answer(book):
    done = book.grades("set", 3, "--from", book.out / CH3 / "to-mark.csv")
    assert f"gen09, {WRITTEN}: the student has changed this answer" in done.stdout
    assert book.records() == book.right_records()


@pytest.mark.parametrize("title", ["mishaps"])
def test_the_feedback_on_a_ta_s_file_goes_back_to_the_student_s_upload(book):
    book.grades("export", "--format", "feedback")
    with zipfile.ZipFile(book.out / f"{CH3}-feedback.zip") as archive:
        assert "generatedstudent_LATE_1002_30102_feedback.py" in archive.namelist()


@pytest.mark.parametrize("title", ["sections"])
def test_a_duplicate_that_a_ta_has_excused_is_not_merged_into_its_student(book):
    excuse = {"chapter": CH2, "student": "1001", "kind": "excused", "value": "yes"}
    excuse |= {"reason": "A duplicate", "who": "generated-ta-1", "at": "2026-02-01T10:00:00Z"}
    with closing(sqlite3.connect(book.out / "gradebook.sqlite")) as db, db:
        db.execute("INSERT INTO changes VALUES (NULL, ?)", [json.dumps(excuse).encode()])
    records = book.records()
    assert records["gen01", CH2]["final"] == 19 and records["1001", CH2]["state"] == "excused"


@pytest.mark.parametrize("title", ["canvas"])
@pytest.mark.parametrize(
    ("owner", "method", "count"),
    [
        ("store:FileStore", "add", 5),
        ("database:Database", "append", 30),
        ("version_1", "drop_tables", 1),
        ("backups:Backups", "ensure", 1),
    ],
)
def test_a_migration_that_is_killed_loses_nothing(book, owner, method, count):
    moment = f"robocourse.staff.gradebook.{owner}", method, str(count)
    command = [sys.executable, "-c", KILLED, *moment, "grades", "show", book.out]
    assert subprocess.run(command, cwd=book.course).returncode == -signal.SIGKILL
    assert book.records() == book.right_records()
    assert_nothing_is_lost(book)


@pytest.mark.parametrize("title", ["canvas"])
def test_two_migrations_at_once_make_one(book):
    path = book.out / "gradebook.sqlite"
    command = [sys.executable, "-m", "robocourse", "grades", "show", book.out, "--json"]
    # Both see version 1, and wait for this lock.
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        both = [subprocess.Popen(command, cwd=book.course, stdout=subprocess.PIPE) for _ in "ab"]
        for process in both:
            while str(path) not in [each.path for each in psutil.Process(process.pid).open_files()]:
                assert process.poll() is None
                time.sleep(0.05)
        time.sleep(0.1)
    for process in both:
        assert grades_in(process.communicate()[0]) == book.right_records()
        assert process.returncode == 0
    assert book.grades("log").stdout.count("upgrade the gradebook") == 1
    assert_nothing_is_lost(book)


@pytest.mark.parametrize("number", range(1, 14))
def test_the_old_course_s_own_chapter_gives_its_reference_full_marks(old_course, tmp_path, number):
    chapter = Course.load(old_course).chapter(str(number))
    assert chapter.reference.is_relative_to(old_course)
    options = "--student", "reference", "--out", tmp_path / "out", "--json"
    done = robocourse("grade", number, chapter.reference, *options, cwd=old_course)
    [record] = json.loads(done.stdout)
    marks = {name: m["score"] for name, m in record["items"].items() if m["kind"] != "written"}
    assert marks == {item.name: item.points for item in chapter.items if item.kind != "written"}


def test_an_old_chapter_is_released_and_passes_check(old_course, tmp_path):
    robocourse("release", 2, "--format", "zip", "--out", tmp_path, cwd=old_course)
    shutil.unpack_archive(tmp_path / f"{CH2}.zip", tmp_path)
    release = tmp_path / CH2
    # The student runs the tool that is in the release.
    own = os.pathsep.join(str(release / each) for each in ("autograder", "shared"))
    student = {"cwd": release, "env": os.environ | {"PYTHONPATH": own}}
    robocourse("check", 2, status=1, **student)
    shutil.copy(old_course / "solutions" / CH2 / f"{CH2}.py", release / "assignments" / CH2)
    assert "markov_state" in robocourse("check", 2, **student).stdout


def test_a_gradebook_of_version_1_opens_whole(tmp_path, course):
    (tmp_path / "out").mkdir()
    with closing(sqlite3.connect(tmp_path / "out/gradebook.sqlite")) as db:
        db.executescript((STORED / "gradebook-1.sql").read_text("utf-8"))
    shutil.copy(STORED / "course-1.toml", course / "course.toml")
    done = robocourse("grades", "show", tmp_path / "out", cwd=course)
    assert (
        "12.6/14 (1 d late)" in done.stdout
        and "13.5/14" in done.stdout
        and "excused" in done.stdout
    )
    with closing(sqlite3.connect(tmp_path / "out/gradebook.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "newer robocourse" in robocourse("grades", "show", tmp_path / "out", status=2).stderr
