"""Plays a term with the last release whose gradebook was version 1, and packs it as term-1.tar.xz.

The archive stands for courses that exist, so make it again only to add a history. With commit
d95dcb1 unpacked in OLD:

    PYTHONPATH=OLD/autograder:OLD/shared python tests/staff/stored/make_term_1.py

It holds course/, gradebooks/, downloads/ and said/, which is what that release printed and
exported. Every student is generated. To keep it small, the handouts' figures are thumbnails.
"""

import csv
import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import chdir, closing, contextmanager
from functools import cache
from pathlib import Path

from PIL import Image
from robocourse.classroom.example import LABEL  # only the old release has this module
from robocourse.course import answers
from robocourse.course.config import Course
from robocourse.course.notebooks import cell, notebook_source
from robocourse.course.stubs import with_constants
from robocourse.judge.code import in_process, load_here, remembering
from robocourse.judge.findings import Findings

ARCHIVE = Path(__file__).resolve().with_name("term-1.tar.xz")
SECRET = "this is the secret of a test, and of no real course"
TOOL = [sys.executable, "-m", "robocourse"]
DOWNLOADS, SAID = Path("../downloads"), Path("../said")
NAMES = {1: "ch01_agent_loop", 2: "ch02_mdp", 3: "ch03_bellman"}
# The chapters are due on 22 and 29 January and 5 February 2026, at 23:59.
SETTINGS = {
    "2027-": "2026-",
    "penalty_per_day = 0 ": "penalty_per_day = 0.1 ",
    "slip_days = 0": "slip_days = 1",
    "drop_lowest = 0": "drop_lowest = 1\nextra_days = { gen03 = 2 }",
    '"ch01_agent_loop"': '"ch01_agent_loop"\nweight = 0.5\nleave_out = ["FOLLOWER_MEAN"]',
    '"ch03_bellman"': '"ch03_bellman"\nweight = 2\npoints = { WHY_ARROWS_SETTLE = 2 }',
}
Files = Mapping[str, str | bytes]


def login(number: int) -> str:
    return f"gen{number:02}"


def name(number: int) -> str:
    return f"Generated Student{number:02}"


@cache
def findings(chapter: int) -> Findings:
    found = Course.load(Path.cwd()).chapter(str(chapter))
    return Findings(found, remembering(in_process(load_here(found.reference))))


def work(chapter: int, student: int, wrong: str = "", version: int = 1, **values: object) -> str:
    """A right answer, but for the first catalogued mistake in `wrong` and the `values` given."""
    found = Course.load(Path.cwd()).chapter(str(chapter))
    constants: dict[str, object] = {"STUDENT_ID": login(student)}
    for finding in found.findings:
        constants[finding.name] = round(findings(chapter).truth(finding, login(student)), 4)
    for item in found.items:
        if item.kind == "written":
            constants[item.name] = f"A generated answer of {login(student)}."
    mistakes = [each for each in answers.mistakes(found) if each.exercise == wrong]
    source = answers.with_answers(found.reference.read_text("utf-8"), mistakes[:1])
    source = re.sub(r".*###.*\n", "", with_constants(source, constants | values))
    return f"{LABEL}{source}# Version {version}.\n"


def unwritten(exercise: str, source: str) -> str:
    code = f"def {exercise}(*arguments, **options):\n    raise NotImplementedError"
    return answers.with_answers(source, [answers.Answer(exercise, "", code)])


def notebook(source: str) -> str:
    return notebook_source([cell("code", source)])


def zip_bytes(files: Files) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def saved(path: str, content: str | bytes) -> Path:
    (target := DOWNLOADS / path).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        content = content.encode()
    target.write_bytes(content)
    return target


def zipped(path: str, files: Files) -> Path:
    return saved(path, zip_bytes(files))


def folder(path: str, files: Files) -> Path:
    for inner, content in files.items():
        saved(f"{path}/{inner}", content)
    return DOWNLOADS / path


def table(path: str, header: str, rows: Iterable[Iterable[object]]) -> Path:
    csv.writer(text := io.StringIO()).writerows([header.split(","), *rows])
    return saved(path, text.getvalue())


def times(path: str, given: dict[int, str]) -> Path:
    return table(path, "student,time", [[login(n), f"2026-{time}"] for n, time in given.items()])


def environment(user: str) -> dict[str, str]:
    kept = {key: value for key, value in os.environ.items() if key != "ROBOCOURSE_SECRET"}
    return kept | {"LOGNAME": user, "PYTHONDONTWRITEBYTECODE": "1"}


def run(*arguments: object, user: str = "generated-ta-1") -> str:
    command = [*TOOL, *map(str, arguments)]
    done = subprocess.run(command, env=environment(user), capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{arguments}\n{done.stdout}{done.stderr}")
    return done.stdout


@contextmanager
def lenient_findings() -> Iterator[None]:
    """Chapter 2 takes any number for a finding, until its instructor mends that."""
    path = Path("assignments", NAMES[2], "chapter.toml")
    text = path.read_text("utf-8")
    path.write_text(re.sub(r"tolerance = .*", "tolerance = 10000", text), "utf-8")
    yield
    path.write_text(text, "utf-8")


class Book:
    def __init__(self, title: str) -> None:
        self.title, self.out = title, Path("../gradebooks", title)
        self.commands: dict[int, list[list[str]]] = defaultdict(list)

    def grade(self, chapter: int, *arguments: object) -> None:
        run(*self._grading(chapter, *arguments))

    def grade_until_killed(self, chapter: int, *arguments: object) -> None:
        before, command = self._attempts(), [*TOOL, *self._grading(chapter, *arguments)]
        with subprocess.Popen(command, env=environment("generated-ta-1")) as process:
            while self._attempts() == before:
                assert process.poll() is None
            process.kill()
        assert self._attempts() == before + 8

    def set(
        self, chapter: int, student: int | str, score: object, why: str, item: str = ""
    ) -> None:
        if isinstance(student, int):
            student = login(student)
        arguments = self.out, chapter, student, score, "--item", item, "--reason", why
        run("grades", "set", *arguments, user="generated-ta-2")

    def extend(self, chapter: int, student: int, until: str, why: str) -> None:
        arguments = self.out, chapter, login(student), until, "--reason", why
        run("grades", "extend", *arguments, user="generated-instructor")

    def apply(self, verb: str, chapter: int, sheet: Path) -> None:
        run("grades", verb, self.out, chapter, "--from", sheet, user="generated-ta-3")

    def fill_in(self, marks: dict[int, float]) -> Path:
        """Writes marks into chapter 3's to-mark.csv, as a TA would."""
        path = self.out / NAMES[3] / "to-mark.csv"
        rows = list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))
        for number, score in marks.items():
            [row] = [row for row in rows if row[0] == login(number)]
            row[2:4] = str(score), f"Comment for {login(number)}"
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(rows)
        return path

    def record(self, *exports: str) -> None:
        """Keeps what the release says of this gradebook. Each export is given by its options."""
        (said := SAID / self.title).mkdir(parents=True)
        (said / "records.json").write_text(run("grades", "show", self.out, "--json"), "utf-8")
        (said / "table.txt").write_text(run("grades", "show", self.out), "utf-8")
        exported = {}
        for options in exports:
            target = said / "export.csv"
            run("grades", "export", self.out, *options.split(), "--out", target)
            exported[options] = target.read_text("utf-8")
            target.unlink()
        (said / "exports.json").write_text(json.dumps(exported, indent=1), "utf-8")
        (said / "commands.json").write_text(json.dumps(self.commands, indent=1), "utf-8")

    def _grading(self, chapter: int, *arguments: object) -> list[str]:
        words = [str(each) for each in ("grade", chapter, *arguments, "--out", self.out)]
        self.commands[chapter].append([*words, "--jobs", "1"])
        return self.commands[chapter][-1]

    def _attempts(self) -> int:
        with closing(sqlite3.connect(self.out / "gradebook.sqlite")) as db:
            return db.execute("SELECT count(*) FROM attempts").fetchone()[0]


def canvas_roster(path: str, students: Iterable[int], section: str = "A") -> Path:
    header = "Student,ID,SIS User ID,SIS Login ID,Section,ch01 (11),ch02 (12),ch03 (13)"
    rows = [[name(n), 1000 + n, f"S{n:03}", login(n), section, "", "", ""] for n in students]
    return table(path, header, [["    Points Possible", "", "", "", "", 18, 100, 22], *rows])


def canvas_file(
    chapter: int, student: int, upload: int = 1, late: str = "", end: str = "py"
) -> str:
    number = 10000 * chapter + 100 * upload + student
    return f"generatedstudent_{late}{1000 + student}_{number}_{NAMES[chapter]}.{end}"


def canvas() -> None:
    """Three chapters. gen09 hands in nothing, gen08 a damaged zip, and 1099 is on no roster."""
    book, roster = Book("canvas"), canvas_roster("canvas/roster.csv", range(1, 11))

    files = {canvas_file(1, n): work(1, n) for n in (1, 2, 3, 4, 5, 7, 8, 10)}
    files[canvas_file(1, 6)] = work(1, 6, "evaluate")
    first = zipped("canvas/1.zip", files)
    book.grade(1, first)
    book.set(1, "1006", 0.5, "Set before the roster came", "evaluate")
    late = times("canvas/times-1.csv", {1: "01-23 00:10", 2: "01-23 09:00", 3: "01-25 12:00"})
    book.grade(1, first, "--roster", roster, "--times", late)
    book.set(1, 7, "excused", "Joined late")
    book.set(1, 4, 5, "Meant for another student")
    book.set(1, 4, "auto", "Taken back")

    files = {canvas_file(2, n): work(2, n) for n in (1, 2, 3, 7, 10, 99)}
    files[canvas_file(2, 4)] = work(2, 4, FAR_ADVANTAGE=99)
    files[canvas_file(2, 5, end="ipynb")] = notebook(work(2, 5, "markov_state"))
    files[canvas_file(2, 6)] = work(2, 6, "tie_discount")
    files[canvas_file(2, 8, end="zip")] = zip_bytes({f"{NAMES[2]}.py": work(2, 8)})[:900]
    late = times("canvas/times-2.csv", {2: "01-31 09:00", 7: "02-02 09:00", 10: "02-01 09:00"})
    with lenient_findings():
        book.grade(2, zipped("canvas/2.zip", files), "--times", late)
    book.grade(2, DOWNLOADS / "canvas/2.zip", "--times", late, "--never-lower")
    book.set(2, "everyone", "full", "The handout was unclear", "markov_state")
    book.set(2, "everyone", "full", "The wrong item", "GOAL_CHANCE")
    book.set(2, "everyone", "auto", "Taken back", "GOAL_CHANCE")
    book.set(2, 10, 17, "Agreed with the instructor")
    book.set(2, 1, "excused", "Ill")
    book.set(2, 1, "auto", "Handed in after all")
    book.extend(2, 7, "2d", "Travel")
    book.extend(2, 2, "5d", "Meant for another student")
    book.extend(2, 2, "auto", "Taken back")

    files = {canvas_file(3, n): work(3, n) for n in (1, 2, 3, 4, 5, 8, 10)}
    files[canvas_file(3, 6)] = work(3, 6, "greedy_policy")
    files[canvas_file(3, 7)] = work(3, 7, START_VALUE=None)
    book.grade(3, zipped("canvas/3.zip", files))
    book.set(3, 6, 0.5, "Nearly", "greedy_policy")
    book.apply("set", 3, book.fill_in({1: 2, 2: 1, 3: 1.5, 6: 2, 7: 0.5}))
    book.set(3, 2, 2, "Appeal upheld", "WHY_ARROWS_SETTLE")
    del files[canvas_file(3, 7)]
    files[canvas_file(3, 7, 2, "LATE_")] = work(3, 7, version=2)
    late = times("canvas/times-3.csv", {3: "02-09 08:00", 7: "02-08 08:00", 1: "02-07 08:00"})
    book.grade(3, zipped("canvas/3-again.zip", files), "--roster", roster, "--times", late)
    rows = [[login(1), "2026-02-06 17:00", "Conference"], [login(9), "3d", "Ill"]]
    book.apply("extend", 3, table("canvas/extensions.csv", "student,due,reason", rows))
    rows = [[login(10), 15, "Oral exam"]]
    book.apply("set", 3, table("canvas/finals.csv", "student,score,comment", rows))
    book.fill_in({4: 1.5, 5: 0})  # not applied, and gen08's row is still empty
    book.record(
        "--format csv",
        "--format canvas",
        "--format canvas --chapter 2",
        "--format canvas --chapter total",
        "--format csv --chapter 1 --missing-as-zero",
    )


def moodle_worksheet(path: str, first: int, stamps: dict[int, str], groups: str = "") -> Path:
    header = (
        "Identifier,Full name,Email address,Username,Status,Group,Grade,Maximum Grade,"
        "Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments"
    )
    rows = []
    for n, stamp in stamps.items():
        who = [f"Participant {first + n}", name(n), f"{login(n)}@example.invalid", login(n)]
        group = ""
        if groups:
            group = f"Team {groups[n - 1]}"
        rows.append([*who, "Submitted", group, "", "100.00", "Yes", stamp, "-", ""])
    return table(path, header, rows)


def moodle() -> None:
    """Chapter 1 alone, with a resubmission, and chapter 2 in groups."""
    book = Book("moodle")

    def path(who: str, number: int, chapter: int) -> str:
        return f"{who}_{number}_assignsubmission_file/{NAMES[chapter]}.py"

    early, late = "Thursday, 22 January 2026, 9:00 PM", "Sunday, 25 January 2026, 9:00 AM"
    stamps = {1: early, 2: early, 3: late, 4: late, 5: "-"}
    files = {path(name(n), 500 + n, 1): work(1, n) for n in (1, 3, 4)}
    files[path(name(2), 502, 1)] = work(1, 2, "evaluate")
    sheet = moodle_worksheet("moodle/1.csv", 500, stamps)
    book.grade(1, zipped("moodle/1.zip", files), "--roster", sheet)
    files[path(name(2), 502, 1)] = work(1, 2, version=2)
    sheet = moodle_worksheet("moodle/1-again.csv", 500, stamps | {2: late})
    book.grade(1, zipped("moodle/1-again.zip", files), "--roster", sheet)

    early, late = "Thursday, 29 January 2026, 9:00 PM", "Saturday, 31 January 2026, 9:00 AM"
    stamps = {1: early, 2: early, 3: late, 4: late, 5: late}
    files = {path("Team A", 71, 2): work(2, 1, "markov_state"), path("Team B", 72, 2): work(2, 4)}
    sheet = moodle_worksheet("moodle/2.csv", 600, stamps, groups="AABBB")
    book.grade(2, zipped("moodle/2.zip", files), "--roster", sheet)
    book.set(2, 2, 1, "Explained it in person", "markov_state")
    book.set(2, 5, "excused", "A private reason")
    book.record("--format csv", "--format moodle --chapter 1", "--format moodle --chapter 2")


def blackboard_roster() -> Path:
    header = "Last Name,First Name,Username,Student ID,ch02 [Total Pts: 20 Score] |412"
    rows = [[*name(n).split()[::-1], login(n), f"S{n:03}", ""] for n in range(1, 5)]
    return table("blackboard/roster.csv", header, rows)


def blackboard_files(chapter: int, student: int, time: str, source: str) -> Files:
    start = f"Homework {chapter}_{login(student)}_attempt_2026-{time}-00-00"
    receipt = f"Name: {name(student)} ({login(student)})\n"
    return {f"{start}.txt": receipt, f"{start}_{NAMES[chapter]}.py": source}


def blackboard() -> None:
    """Several attempts in one download, and a late one in the next."""
    book = Book("blackboard")
    files = {
        **blackboard_files(2, 1, "01-27-10", work(2, 1, "markov_state")),
        **blackboard_files(2, 1, "01-28-10", work(2, 1, version=2)),
        **blackboard_files(2, 2, "01-28-10", work(2, 2, "induced_chain")),
        **blackboard_files(2, 3, "02-03-10", work(2, 3)),
    }
    book.grade(2, zipped("blackboard/2.zip", files), "--roster", blackboard_roster())
    book.set(2, 2, 1.5, "Only a transpose", "induced_chain")
    files |= blackboard_files(2, 2, "02-01-10", work(2, 2, version=2))
    book.grade(2, zipped("blackboard/2-again.zip", files))
    book.record("--format csv", "--format blackboard", "--format blackboard --missing-as-zero")


def brightspace() -> None:
    """The work is graded before the roster comes, and one name is not on it."""
    book = Book("brightspace")
    stamps = {1: "Jan 29, 2026 905 PM", 2: "Feb 1, 2026 1130 AM", 3: "Jan 31, 2026 100 PM"}
    stamps[9] = stamps[1]
    files = {
        f"{300 + n}-77 - {name(n)} - {stamp}/{NAMES[2]}.py": work(2, n)
        for n, stamp in stamps.items()
    }
    download = zipped("brightspace/2.zip", files)
    book.grade(2, download)
    header = (
        "OrgDefinedId,Username,Last Name,First Name,ch02 Points Grade <Numeric MaxPoints:10>,"
        "End-of-Line Indicator"
    )
    rows = [[f"#S{n:03}", f"#{login(n)}", *name(n).split()[::-1], "", "#"] for n in range(1, 5)]
    book.grade(2, download, "--roster", table("brightspace/roster.csv", header, rows))
    book.extend(2, 2, "2026-01-30", "Ill")
    book.record("--format csv", "--format brightspace")


def folders() -> None:
    """Exercises only. gen04 hands in the stub, gen05 a PDF, and gen06's folder is misspelt."""
    book, file = Book("folders"), f"{NAMES[2]}.py"
    roster = table("folders/roster.csv", "id,name", [[login(n), name(n)] for n in range(1, 8)])
    files: dict[str, str | bytes] = {f"{login(n)}/{file}": work(2, n) for n in (1, 3)}
    files[f"gen02/{file}"] = work(2, 2, "tie_discount")
    files[f"gen04/{file}"] = Path("assignments", NAMES[2], file).read_text("utf-8")
    files["gen05/work.pdf"] = b"%PDF-1.4\n% generated\n"
    files[f"Gen06/{file}"] = work(2, 6)
    late = times("folders/times.csv", {1: "02-01 12:00", 2: "01-29 12:00"})
    options = "--roster", roster, "--times", late, "--functions-only"
    book.grade(2, folder("folders/2", files), *options)
    book.set(2, 7, 9, "Handed in on paper")
    book.set(2, 3, 1, "Used a library that was ruled out", "returns_to_go")
    book.record("--format csv")


def detours() -> None:
    """Work graded in an odd order. The release counted whatever it graded last."""
    book, roster = Book("detours"), canvas_roster("detours/roster.csv", range(1, 7))
    first = {canvas_file(2, n): work(2, n, "markov_state") for n in (1, 2, 4, 5)}
    second = {canvas_file(2, n, 2): work(2, n, version=2) for n in (1, 2, 4)}
    late = times("detours/times.csv", {2: "02-02 12:00", 4: "02-03 12:00", 5: "02-02 12:00"})
    files = {path: first[path] for path in (canvas_file(2, n) for n in (2, 4, 5))}
    book.grade(2, zipped("detours/a.zip", files), "--roster", roster, "--times", late)
    # gen04's second file is given an earlier time than the first.
    late = times("detours/times-again.csv", {2: "02-04 12:00", 4: "01-29 12:00"})
    book.grade(2, zipped("detours/b.zip", second), "--times", late)
    # gen05's second file comes in a folder of stragglers, with no time.
    book.grade(2, folder("detours/c", {f"{login(n)}/{NAMES[2]}.py": work(2, n) for n in (5, 6)}))
    # gen01's first upload is graded after the second, and gen02's comes back.
    files = {path: first[path] for path in (canvas_file(2, n) for n in (1, 2))}
    book.grade(2, zipped("detours/d.zip", files))

    # The same file is handed in twice, and the earlier download is graded last.
    for title, time in {"late": "01-26-10", "early": "01-21-10"}.items():
        book.grade(1, zipped(f"detours/{title}.zip", blackboard_files(1, 6, time, work(1, 6))))
    book.record("--format csv", "--format canvas")


def early_group() -> None:
    """A group's mark is set before the roster comes. The release gave it to the last member."""
    book = Book("early-group")
    files = {f"Team A_71_assignsubmission_file/{NAMES[2]}.py": work(2, 1, "markov_state")}
    book.grade(2, download := zipped("early-group/2.zip", files))
    book.set(2, "Team A (71)", 0, "Set before the roster came", "tie_discount")
    stamps = dict.fromkeys([1, 2, 3], "Thursday, 29 January 2026, 9:00 PM")
    book.grade(2, download, "--roster", moodle_worksheet("early-group/2.csv", 600, stamps, "AAA"))
    book.record("--format moodle")


def wrong_download() -> None:
    """Chapter 3's download is graded as chapter 2, and the right one is then refused as older."""
    book = Book("wrong-download")
    right, wrong = dict[str, str | bytes](), dict[str, str | bytes]()
    for n, mistake in {1: "", 2: "markov_state", 3: ""}.items():
        right |= blackboard_files(2, n, "01-28-10", work(2, n, mistake))
        wrong |= blackboard_files(3, n, "02-04-10", work(3, n))
    book.grade(2, zipped("wrong-download/2.zip", right), "--roster", blackboard_roster())
    book.grade(2, zipped("wrong-download/3.zip", wrong))
    book.grade(2, DOWNLOADS / "wrong-download/2.zip")
    book.record("--format csv")


def mishaps() -> None:
    """One history for each student, in which the release stored a wrong grade."""
    book, item = Book("mishaps"), "WHY_ARROWS_SETTLE"
    roster = canvas_roster("mishaps/roster.csv", range(1, 12))
    files = {canvas_file(3, n): work(3, n) for n in (3, 4, 7, 8, 9, 10)}
    files[canvas_file(3, 1)] = work(3, 1, START_VALUE=None)
    files[canvas_file(3, 2, late="LATE_")] = work(3, 2, START_VALUE=None)
    files[canvas_file(3, 5)] = unwritten("value_iteration", work(3, 5))
    files[canvas_file(3, 6, end="ipynb")] = notebook(work(3, 6)) + " " * 40_000_000
    files[canvas_file(3, 11)] = unwritten("q_backup", work(3, 11))
    late = times("mishaps/times.csv", {2: "02-08 12:00", 8: "02-05 12:00"})
    options = "--roster", roster, "--times", late
    book.grade(3, zipped("mishaps/3.zip", files), *options)
    sheet = book.fill_in(dict.fromkeys([1, 2, 3, 4, 5, 7, 8, 10, 11], 1))
    book.apply("set", 3, sheet)
    # gen07's appeal is undone by the sheet.
    book.set(3, 7, 2, "Appeal upheld", item)
    book.apply("set", 3, sheet)
    # The TA's file for gen01 is reverted by the next download.
    book.grade(3, saved("mishaps/fixed-1.py", work(3, 1, version=2)), "--student", login(1))
    # gen04 changes an answer that was marked, and gen09 one that is about to be.
    for n in (4, 9):
        del files[canvas_file(3, n)]
        files[canvas_file(3, n, 2)] = work(3, n, **{item: "Another generated answer."})
    # gen08's late file takes the time of the one before it.
    del files[canvas_file(3, 8)]
    files[canvas_file(3, 8, 2, "LATE_")] = work(3, 8, version=2)
    book.grade(3, zipped("mishaps/3-again.zip", files), *options)
    book.fill_in({9: 2})
    # The TA's file for gen02 loses the lateness.
    book.grade(3, saved("mishaps/fixed-2.py", work(3, 2, version=2)), "--student", login(2))
    # The class's credit hides the marks of gen03 and gen10, in either order.
    book.set(3, 3, 0, "Copied", "q_backup")
    book.set(3, "everyone", "full", "The handout was unclear", "q_backup")
    book.set(3, 10, 0, "Copied", "q_backup")
    # The experiments of gen05 and gen11 wait for exercises that now have full marks.
    book.set(3, 5, "full", "Shown in person", "value_iteration")
    book.record("--format csv", "--format canvas")


def sections() -> None:
    """The second roster replaces the first, and a regrade then makes duplicates of its students."""
    book = Book("sections")
    for section, students in {"A": (1, 2), "B": (3, 4)}.items():
        roster = canvas_roster(f"sections/{section}.csv", students, section)
        files = {canvas_file(2, n): work(2, n) for n in students}
        book.grade(2, zipped(f"sections/{section}.zip", files), "--roster", roster)
    book.set(2, 1, 1, "Hard-coded a case", "markov_state")
    book.grade(2, DOWNLOADS / "sections/A.zip")
    book.record("--format csv", "--format canvas")


def killed() -> None:
    """A regrade is killed after 8 of 16 students, so the others keep a mark that they have lost.

    The roster's row of totals is taken for a student.
    """
    book = Book("killed")
    files = {f"{login(n)}/{NAMES[2]}.py": work(2, n, GOAL_CHANCE=-1) for n in range(1, 17)}
    download = folder("killed/2", files)
    rows = [[login(n), name(n)] for n in range(1, 17)]
    roster = table("killed/roster.csv", "id,name", [*rows, ["Total", ""]])
    with lenient_findings():
        book.grade(2, download, "--roster", roster)
    book.grade_until_killed(2, download)
    book.record("--format csv")


def pack(root: Path) -> None:
    for path in (root / "course").rglob("*.png"):
        with Image.open(path) as image:
            image.thumbnail((32, 32))
            image.save(path)
    for path in list(root.rglob("__pycache__")):
        shutil.rmtree(path)

    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
        for path in sorted(root.iterdir()):
            archive.add(path, path.name, filter=anonymous)


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        run("init", course := Path(root, "course"))
        (course / ".course-secret").write_text(SECRET + "\n", "utf-8")
        text = (course / "course.toml").read_text("utf-8")
        for old, new in SETTINGS.items():
            text = text.replace(old, new)
        (course / "course.toml").write_text(text, "utf-8")
        with chdir(course):
            for play in (canvas, moodle, blackboard, brightspace, folders, detours, early_group):
                play()
            for play in (wrong_download, mishaps, sections, killed):
                play()
        pack(Path(root))


if __name__ == "__main__":
    main()
