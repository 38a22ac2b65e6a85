"""An export never erases, zeroes or leaks what it should not, by each importer's own rules."""

import io
import json
import signal
import subprocess
import sys
import time
import zipfile
from datetime import UTC, datetime, timedelta

import nbformat
import pytest
from support import chapter, robocourse
from support.desk import CANVAS_HEADER, PARTLY, Desk, again, canvas_roster, folders, rows_of
from support.files import FILE, RIGHT, as_notebook, edit, scratch_course, with_body, write_zip

WORKSHEET = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
)


def imported_into_canvas(held, *files):
    """Canvas writes every cell of every row, so an empty one erases a grade."""
    for header, _, *rows in map(rows_of, files):
        for row in rows:
            held = held | {
                (row[3], name): cell for name, cell in zip(header[5:], row[5:], strict=True)
            }
    return held


def test_canvas_keeps_what_the_gradebook_does_not_know(past_due):
    desk, column = past_due, "Homework 3 (771)"
    people = ("ada", 1, "9.00"), ("bo", 2, "EX"), ("cy", 3, "12.00"), ("di", 4, ""), ("ed", 5, "EX")
    roster = desk.file("roster.csv", canvas_roster(*people))
    desk.grade(desk.file("class", folders(ada=RIGHT, ed=RIGHT)), "--roster", roster)
    held = {(login, column): grade for login, _, grade in people}
    export = "export", "--format", "canvas", "--column", "Homework 3"
    said = desk.grades(*export)
    assert "0 new, 1 changed" in said and f"ada      {column}  9.00        14" in said
    assert "excused there, but not here): ed" in said
    after = held | {("ada", column): "14"}
    assert imported_into_canvas(held, desk.out / "grades-canvas.csv") == after
    assert "the LMS has a grade or a hand-in): bo, cy" in desk.grades(*export, "--missing-as-zero")
    after["di", column] = "0"
    assert imported_into_canvas(held, desk.out / "grades-canvas.csv") == after
    assert [row[2] for row in desk.exported("csv", "--missing-as-zero")[2:5]] == ["", "", "0"]
    desk.grades("extend", 3, "di", "2999-01-01")
    assert "clear it in Canvas by hand: di (0)" in desk.grades("export", "--format", "canvas")
    assert rows_of(desk.out / "grades-canvas.csv")[0][5] == column


def test_several_columns_are_split_so_that_no_cell_is_empty(tmp_path):
    desk = Desk(scratch_course(tmp_path / "course", "2", "3"))
    header = CANVAS_HEADER.replace("Homework 3 (771)", "ch02 (1),ch03 (2)")

    def roster(held):
        rows = ("ada", 1, "", ""), ("bo", 2, held, "")
        return desk.file("roster.csv", canvas_roster(*rows, header=header, points="10,14"))

    second = {"ada/hw.py": chapter("2").reference.read_text("utf-8")}
    desk.grade(desk.file("2", second), "--roster", roster(""), chapter=2)
    desk.grade(desk.file("3", folders(ada=RIGHT, bo=PARTLY)))
    held = {("bo", "ch02 (1)"): "7"}  # typed into Canvas after the roster was downloaded
    after = held | {("ada", "ch02 (1)"): "10", ("ada", "ch03 (2)"): "14", ("bo", "ch03 (2)"): "13"}
    after["ada", "Test course total"] = "100"
    assert "Import them all" in desk.grades("export", "--format", "canvas")
    assert imported_into_canvas(held, *desk.out.glob("grades-canvas*.csv")) == after
    desk.grades("export", "--format", "canvas", "--roster", roster("7"))
    assert imported_into_canvas(held, *desk.out.glob("grades-canvas*.csv")) == after
    assert rows_of(desk.out / "grades-canvas.part-2.csv")[2][5:] == ["7", "13"]
    slip = "export", "--format", "canvas", "--chapter", 3, "--column", "ch02"
    assert "already got the grades of ch02_mdp" in desk.grades(*slip, status=2)
    desk.grades("set", 2, "bo", "excused", "--reason", "Ill.")
    desk.grades("export", "--format", "canvas")
    assert [path.name for path in desk.out.glob("grades-canvas*")] == ["grades-canvas.csv"]


@pytest.mark.parametrize("system", ["moodle", "blackboard", "brightspace"])
def test_no_other_import_has_an_empty_grade(desk, system):
    roster = "Username,Email,ch03 [Total Pts: 14 Score] |5\n"
    roster += "".join(f"{who},{who}@example.edu,\n" for who in ("ada", "bo", "cy"))
    download = desk.file("class", folders(ada=RIGHT, bo=RIGHT))
    desk.grade(download, "--roster", desk.file("roster.csv", roster))
    desk.set("bo", "excused")
    [_, row] = desk.exported(system)
    assert "14" in row and any("ada" in cell for cell in row)


def test_missing_work_is_0_only_when_none_can_still_come(past_due):
    desk = past_due
    roster = desk.file("roster.csv", "id\nada\nbob\ncy\ndi\n")
    desk.grade(desk.file("class", folders(ada=RIGHT, Bob=RIGHT)), "--roster", roster)
    desk.grades("extend", 3, "cy", "2999-01-01")

    def grades():
        return {row[0]: row[2] for row in desk.exported("csv", "--missing-as-zero")[1:]}

    assert grades() == {"Bob": "14", "ada": "14", "bob": "", "cy": "", "di": "0"}
    desk.grade(desk.file("more", folders(nickname=RIGHT)))
    assert grades()["di"] == ""
    desk.grades("remove", "nickname")
    desk.grades("match", "Bob", "bob")
    desk.grades("extend", 3, "cy", "2d")
    assert grades() == {"ada": "14", "bob": "14", "cy": "0", "di": "0"}
    desk.change_course("2021-03-05", "2998-03-05")
    assert grades()["di"] == ""


@pytest.mark.parametrize(
    "rosters", [["a1,A\na2,A\n", "b1,A\nb2,A\n"], ["a1,A\na2,A\nb1,B\nb2,B\n"]]
)
def test_a_section_whose_download_is_not_graded_yet_gets_no_zeros(past_due, rosters):
    desk = past_due
    for rows in rosters:
        roster = desk.file("roster.csv", f"id,section\n{rows}")
        desk.grade(desk.file("a", folders(a1=RIGHT)), "--roster", roster)
    assert [row[2] for row in desk.exported("csv", "--missing-as-zero")[1:]] == ["14", "0", "", ""]
    desk.grade(desk.file("b", folders(b1=RIGHT)))
    assert desk.exported("csv", "--missing-as-zero")[-1][2] == "0"


def test_a_canvas_group_that_the_roster_does_not_list_is_not_zeroed_or_told_secrets(past_due):
    desk, roster = past_due, canvas_roster(("ada", 1001, ""), ("bob", 1002, ""))
    download = desk.file("class.zip", {"team1_1001_55001_hw.py": RIGHT})
    assert "seems to be a group" in desk.grade(download, "--roster", desk.file("r.csv", roster))
    desk.set("ada", "7", reason="PRIVATE")
    assert desk.exported("csv", "--missing-as-zero")[2] == ["bob", "Bob", ""]
    desk.grades("export", "--format", "feedback")
    text = zipfile.ZipFile(desk.out / "ch03_bellman-feedback.zip").read(
        "team1_1001_55001_feedback.py"
    )
    assert b"14 / 14" in text and b"PRIVATE" not in text


def test_a_killed_run_cannot_be_exported_until_it_is_finished(past_due):
    desk, names = past_due, [f"s{number:02}" for number in range(12)]
    sources = {name: again(RIGHT, number) for number, name in enumerate(names)}
    sources["s10"] = with_body("q_backup", "while True: pass")  # time enough to kill it
    times = desk.file("times.csv", "student,time\ns00,2021-03-07 12:00\n")
    command = [
        sys.executable,
        "-m",
        "robocourse",
        "grade",
        "3",
        desk.file("class", folders(**sources)),
    ]
    command += ["--out", desk.out, "--times", times, "--functions-only", "--jobs", "1"]
    process = subprocess.Popen(command, cwd=desk.course, stdout=subprocess.DEVNULL)
    ledger = desk.out / "gradebook.sqlite"
    while process.poll() is None and not (ledger.exists() and b"Graded" in ledger.read_bytes()):
        time.sleep(0.01)
    time.sleep(0.2)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    for system in ("csv", "feedback"):
        refusal = desk.grades("export", "--format", system, "--missing-as-zero", status=2)
        assert "has not finished" in refusal
    assert "11.2/14 (2 d late) ?" in desk.grades("show") and "not final" in desk.page("report.html")
    assert "4 graded, 8 unchanged" in desk.grade()
    assert [row[2] for row in desk.exported("csv")[1:]] == ["11.2", *["14"] * 9, "13", "14"]


def test_a_bad_sheet_of_times_or_an_edited_test_stops_the_export(desk):
    download = desk.file("class", folders(ada=RIGHT))
    desk.grade(download)
    bad = desk.file("times.csv", "student,time\nada,2027-03-07 12:00\nadda,2027-03-01 12:00\n")
    assert "line 3: 'adda'" in desk.grade(download, "--times", bad, status=2)
    assert "Run the same command again" in desk.grades("export", "--format", "csv", status=2)
    edit(bad, "adda,2027-03-01 12:00\n", "")
    desk.grade(download, "--times", bad)
    assert desk.exported("csv")[1][2] == "11.2"

    edit(desk.course / "solutions/ch03_bellman/test_hidden.py", "import numpy", "import os, numpy")
    advice = desk.grades("export", "--format", "csv", status=2).partition("Run: robocourse ")[2]
    assert "not final" in desk.page("feedback/ada.html")
    robocourse(*advice.split(), cwd=desk.here)
    assert desk.exported("csv")[1][2] == "11.2"


def test_a_second_moodle_import_applies_and_touches_no_comment(desk):
    rows = [
        f"Participant {n},{who},{who}@example.edu,Submitted,,,14,-,-,- ok"
        for n, who in enumerate("ab")
    ]
    download = {f"{who}_{n}_assignsubmission_file/{FILE}": PARTLY for n, who in enumerate("ab")}
    worksheet = desk.file("sheet.csv", WORKSHEET + "\n".join(rows))
    desk.grade(desk.file("class.zip", download), "--roster", worksheet)
    header, *first = desk.exported("moodle")
    imported_at = datetime.now(UTC)
    assert "Feedback comments" not in header and [row[8] for row in first] == ["-", "-"]
    desk.set("a@example.edu", "14")
    _, changed, same = desk.exported("moodle")
    # Moodle skips a row if it was graded more than a minute after the row's date.
    assert imported_at <= datetime.fromisoformat(changed[8]) + timedelta(seconds=60)
    assert (changed[5], same) == ("14", first[1])
    assert "a@example.edu (14 → 12)" in desk.set("a", "12") + desk.grades(
        "export", "--format", "moodle"
    )


def test_someone_who_has_handed_in_on_moodle_gets_no_0(past_due):
    desk, when = past_due, '"1 March 2021, 9:00 PM"'
    rows = [
        f"Participant {number},{who},{who}@example.edu,{status},,,14,{when},-,"
        for number, (who, status) in enumerate(
            {"a": "Submitted", "b": "Submitted", "c": "No submission"}.items()
        )
    ]
    download = desk.file("class.zip", {f"a_0_assignsubmission_file/{FILE}": RIGHT})
    said = desk.grade(download, "--roster", desk.file("sheet.csv", WORKSHEET + "\n".join(rows)))
    assert "Moodle has a hand-in that is in no download" in said
    assert [row[1::4][:2] for row in desk.exported("moodle", "--missing-as-zero")[1:]] == [
        ["a", "14"],
        ["c", "0"],
    ]


def test_moodles_groups_and_their_feedback_with_nothing_personal(desk):
    people = {"Ada": "Team 1: Arms", "Bo": "Team 1: Arms", "Cy": "Legs", "Di": "Default group"}
    rows = [
        f'Participant {n},{who},{who}@example.edu,Submitted,{group},,14,"7 March 2027, 9:00 PM",-,'
        for n, (who, group) in enumerate(people.items(), 11)
    ]
    places = "Team 1 Arms_13", "Legs_11", "Default group"
    sources = PARTLY, RIGHT, again(RIGHT)
    download = {
        f"{p}_assignsubmission_file/{FILE}": s for p, s in zip(places, sources, strict=True)
    }
    worksheet = desk.file("sheet.csv", WORKSHEET + "\n".join(rows))
    desk.grade(desk.file("class.zip", download), "--roster", worksheet)
    assert list(desk.finals().values()) == [10.4, 10.4, 11.2, 11.2]
    desk.set("Ada", "excused", reason="PRIVATE illness")
    desk.set("Bo", "0", "--item", "value_iteration", reason="PRIVATE misconduct")
    desk.grades("extend", 3, "Ada", "3d", "--reason", "PRIVATE family")
    for who in ("Ada", "Bo"):
        desk.set(who, "full", "--item", "q_backup", reason="Right after all.")
    desk.grades("export", "--format", "feedback")
    archive = zipfile.ZipFile(desk.out / "ch03_bellman-feedback.zip")
    assert set(archive.namelist()) == {f"{p}_assignsubmission_file/feedback.html" for p in places}
    page = archive.read("Team 1 Arms_13_assignsubmission_file/feedback.html").decode()
    assert "14 / 14" in page and "Right after all." in page
    for personal in ("PRIVATE", "xcused", "days late", "Ada", "Bo@", "extended"):
        assert personal not in page


def test_a_moodle_groups_number_is_not_taken_for_a_participants(desk):
    worksheet = desk.file("sheet.csv", WORKSHEET + "Participant 13,Cy,c@example.edu,New,,,14,-,-,")
    download = desk.file("class.zip", {f"Arms_13_assignsubmission_file/{FILE}": RIGHT})
    desk.grade(download, "--roster", worksheet)
    assert desk.finals() == {"Arms (13)": 14, "c@example.edu": None}


@pytest.mark.parametrize(
    "stamps",
    [
        ("3 March, 2027 1305", "5 March, 2027 2210", "9 March, 2027 0910"),
        ("Mar 3, 2027 105 PM", "Mar 5, 2027 1010 PM", "Mar 9, 2027 910 AM"),
        ("03 March 2027 13_05", "2027-03-05 2210", "9 Mar 2027 9.10 a.m."),
    ],
)
def test_brightspace_times_in_any_english_form(desk, stamps):
    work = zip(("1-9 - Ada", "1-9 - Ada", "2-9 - Bo"), stamps, (PARTLY, RIGHT, RIGHT), strict=True)
    desk.grade(desk.file("class.zip", {f"{who} - {at}/{FILE}": source for who, at, source in work}))
    assert desk.finals() == {"Ada (1)": 14, "Bo (2)": 8.4}


def test_canvas_feedback_has_the_type_of_the_upload_whose_name_it_gets(desk):
    uploads = {
        "a_101_501_hw.py": with_body("q_backup", "raise ValueError('x\\rimport os\\x0cy')"),
        "b_102_502_hw.ipynb": as_notebook(PARTLY),
        "c_103_503_all.zip": write_zip(io.BytesIO(), {FILE: PARTLY}).getvalue(),
        "d_104_504_notes.pdf": "%PDF",
        "d_104_505_hw.py.txt": PARTLY,
    }
    desk.grade(desk.file("class.zip", uploads), full=True)
    desk.grades("export", "--format", "feedback")
    archive = zipfile.ZipFile(desk.out / "ch03_bellman-feedback.zip")
    script = archive.read("a_101_501_feedback.py").decode()
    assert "17 / 20" in script and all(line.startswith("#") for line in script.splitlines())
    notebook = archive.read("b_102_502_feedback.ipynb").decode()
    nbformat.validate(nbformat.reads(notebook, as_version=4))
    assert "17 / 20" in notebook and "image/png" in json.dumps(notebook)
    page = zipfile.ZipFile(io.BytesIO(archive.read("c_103_503_feedback.zip"))).read("feedback.html")
    assert b"17 / 20" in page and b"17 / 20" in archive.read("d_104_505_feedback.txt")


def test_grades_are_not_exported_into_a_release_or_over_the_gradebook(desk):
    robocourse("release", 3, "--out", release := desk.here / "students", cwd=desk.course)
    desk.grade(desk.file("class", folders(ada=RIGHT)))
    before = sorted(release.rglob("*"))
    for system in ("csv", "feedback"):
        export = "export", "--format", system, "--out"
        assert "what students get" in desk.grades(*export, release / "new/x", status=2)
        assert "part of the gradebook" in desk.grades(
            *export, desk.out / "gradebook.sqlite", status=2
        )
    assert sorted(release.rglob("*")) == before


def test_solutions_wait_until_late_work_earns_nothing_and_a_later_extension_is_warned_of(desk):
    due = datetime.now(UTC) - timedelta(days=5)
    desk.change_course("2027-03-05 23:59:00", f"{due:%Y-%m-%d %H:%M:%S}Z")
    desk.grade(desk.file("class", folders(ada=RIGHT)))
    release = "release", 3, "--solutions", "--gradebook", desk.out, "--out", desk.here / "students"
    assert "and earn marks" in robocourse(*release, cwd=desk.course, status=2).stderr
    desk.change_course("penalty_per_day = 0.1", "penalty_per_day = 0")
    assert "max_days_late" in robocourse(*release, cwd=desk.course, status=2).stderr
    assert not (desk.here / "students").exists()
    desk.change_course("[late]", "[late]\nmax_days_late = 4")
    robocourse(*release, cwd=desk.course)
    assert "solutions of ch03_bellman are released" in desk.grades("extend", 3, "ada", "30d")
    times = desk.file("times.csv", f"student,time\nada,{due + timedelta(days=6):%Y-%m-%d %H:%M}")
    desk.grade("--times", times)
    assert desk.records()["ada"]["flags"] == ["after_solutions"]
