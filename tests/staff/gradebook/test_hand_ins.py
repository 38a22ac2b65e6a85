"""Which hand-in counts, whose it is and when it came, whatever is mistyped or run again."""

import re
import shutil
import zipfile

import pytest
from support import chapter, robocourse
from support.desk import PARTLY, again, canvas_roster, folders
from support.files import COPIED, FILE, RIGHT, STUB, as_notebook, edit, write_tree

OTHER = chapter("4").reference.read_text("utf-8")


def blackboard(day, **sources):
    return {f"HW_{who}_attempt_2027-03-{day:02}-10-00-00_hw.py": s for who, s in sources.items()}


def test_another_chapters_download_changes_nothing(desk):
    roster = desk.file("roster.csv", "username\nada\nbo\ncy\n")
    right = desk.file("3.zip", blackboard(5, ada=RIGHT, bo=PARTLY))
    desk.grade(right, "--roster", roster)
    wrong = desk.file("4.zip", blackboard(12, ada=OTHER, bo=OTHER, cy=OTHER))
    assert "Check the chapter's number" in desk.grade(wrong, status=2)
    assert "Nothing changed" in desk.grade(right)
    assert desk.finals() == {"ada": 14, "bo": 13, "cy": None}


@pytest.mark.parametrize(
    "useless", [OTHER, "", "%PDF-1.7", '{"cells": [', RIGHT.encode("utf-16")], ids=range(5)
)
def test_what_cannot_be_graded_never_replaces_what_can(desk, useless):
    roster = desk.file("roster.csv", "username\nada\nbo\n")
    desk.grade(desk.file("late.zip", blackboard(12, bo=useless)), "--roster", roster)
    desk.grade(desk.file("first.zip", blackboard(5, ada=PARTLY, bo=PARTLY)))
    assert "ada: kept the stored" in desk.grade(desk.file("later.zip", blackboard(9, ada=useless)))
    records = desk.records()
    assert [(each["final"], each["days_late"]) for each in records.values()] == [(13, 0)] * 2
    assert records["ada"]["flags"] == ["passed_over"]


def test_an_old_download_does_not_undo_a_resubmission(desk):
    first = desk.file("first", folders(ada=PARTLY))
    desk.grade(first)
    assert "Moved: ada 13/14 → 14/14" in desk.grade(desk.file("second", folders(ada=RIGHT)))
    assert "Nothing changed" in desk.grade(first) and desk.finals() == {"ada": 14}


def test_canvas_numbers_tell_an_older_download_that_was_never_graded(desk):
    desk.grade(desk.file("new.zip", {"ada_1001_55002_hw.py": RIGHT}))
    assert "is older" in desk.grade(desk.file("old.zip", {"ada_1001_55001_hw.py": PARTLY}))
    assert desk.finals() == {"1001": 14}


def test_a_tas_file_stands_until_the_student_hands_in_something_new(desk):
    download = desk.file("class", folders(ada=PARTLY, bo=PARTLY))
    desk.grade(download)
    desk.grade(desk.file("fixed.py", RIGHT), "--student", "ada")
    assert "ada: kept fixed.py, which a TA chose" in desk.grade(download, "--never-lower")
    write_tree(download, folders(bo=RIGHT))
    desk.grade(download)
    assert desk.finals() == {"ada": 14, "bo": 14}
    write_tree(download, folders(ada=again(PARTLY)))
    assert "replaces fixed.py" in desk.grade(download)
    assert desk.finals() == {"ada": 13, "bo": 14}


@pytest.fixture
def late_on_canvas(desk):
    """ada's hand-in is two days late. Gives the arguments that supply its time."""
    times = "--times", desk.file("times.csv", "student,time\nada,7 Mar 2027 10:00\n")
    roster = "--roster", desk.file("roster.csv", canvas_roster(("ada", 1001, "")))
    desk.grade(desk.file("1.zip", {"ada_LATE_1001_55001_hw.py": PARTLY}), *roster, *times)
    assert desk.finals() == {"ada": 10.4}
    return times


def test_a_tas_file_keeps_the_lateness_and_the_name_in_canvas(desk, late_on_canvas):
    desk.grade(desk.file("fixed.py", RIGHT), "--student", "ada")
    assert (desk.records()["ada"]["days_late"], desk.finals()) == (2, {"ada": 11.2})
    desk.grades("export", "--format", "feedback")
    names = zipfile.ZipFile(desk.out / "ch03_bellman-feedback.zip").namelist()
    assert names == ["ada_LATE_1001_55001_feedback.py"]


def test_a_time_belongs_to_one_hand_in(desk, late_on_canvas):
    newer = desk.file("2.zip", {"ada_LATE_1001_55002_hw.py": RIGHT})
    assert "that of an earlier hand-in" in desk.grade(newer, *late_on_canvas)
    record = desk.records()["ada"]
    assert (record["days_late"], record["flags"]) == (0, ["lateness_unknown"])
    desk.grade(newer, "--times", desk.file("new.csv", "student,time\nada,2027-03-09 10:00\n"))
    assert "Nothing changed" in desk.grade(newer, *late_on_canvas)
    assert desk.finals() == {"ada": 8.4}


def test_two_sections_both_stay_and_their_teams_are_not_confused(desk):
    sections = {"a": ("ada", "bo", RIGHT), "b": ("cy", "di", PARTLY)}
    for name, (first, second, source) in sections.items():
        rows = f"Student,ID,SIS Login ID,Section,Group\n{first},{ord(name)}01,{first},1,Team 1\n"
        roster = desk.file(f"{name}.csv", f"{rows}{second},{ord(name)}02,{second},1,Team 1\n")
        download = desk.file(f"{name}.zip", {f"team1_{ord(name)}01_55001_hw.py": source})
        desk.grade(download, "--roster", roster)
    assert "Nothing changed" in desk.grade(desk.here / "a.zip")
    assert desk.finals() == {"ada": 14, "bo": 14, "cy": 13, "di": 13}
    assert [row[3] for row in desk.exported("canvas")[2:]] == ["ada", "bo", "cy", "di"]


@pytest.mark.parametrize("size", [40 << 20, 0], ids=["too large", "too much code"])
def test_work_past_a_limit_is_not_graded_and_never_0(past_due, size):
    padding = " " * size
    notebook = as_notebook(RIGHT, "" if size else "x = 1\n" * 200_000) + padding
    past_due.grade(past_due.file("class", {"ada/hw.ipynb": notebook, f"bo/{FILE}": RIGHT}))
    assert past_due.records()["ada"]["state"] == "not graded"
    assert past_due.exported("csv", "--missing-as-zero")[1] == ["ada", "", ""]
    assert "Not graded" in past_due.page("feedback/ada.html")


def test_the_untouched_stub_and_a_copy_of_the_reference_are_flagged(desk):
    files = folders(blank=STUB, copied=COPIED, own=RIGHT) | {"cells/hw.ipynb": as_notebook(COPIED)}
    desk.grade(desk.file("class", files))
    assert {student: record["flags"] for student, record in desk.records().items()} == {
        "blank": ["untouched"],
        "cells": ["copied_reference"],
        "copied": ["copied_reference"],
        "own": [],
    }


def test_released_answers_in_a_clone_are_never_the_students_work(past_due):
    desk, release = past_due, past_due.here / "release"
    desk.grade(desk.file("first.py", RIGHT), "--student", "early")
    options = "--solutions", "--gradebook", desk.out, "--out", release
    robocourse("release", 3, *options, cwd=desk.course)
    for student in ("idle", "busy"):
        shutil.copytree(release, desk.here / "clones" / student)
    write_tree(desk.here / "clones/busy/assignments/ch03_bellman", {FILE: PARTLY})
    write_tree(desk.here / "clones", {f"own-folder/answers/{FILE}": RIGHT})
    desk.grade(desk.here / "clones")
    assert desk.finals() == {"busy": 13, "early": 14, "idle": 0, "own-folder": 14}
    assert desk.records()["busy"]["flags"] == []


def test_an_unmatched_hand_in_can_be_matched_and_stays_matched(desk):
    download = desk.file("class", folders(Bob=PARTLY, ada=RIGHT))
    desk.grade(download, "--roster", desk.file("roster.csv", "id\nada\nbob\n"))
    desk.set("Bob", "0.5", "--item", "q_backup")
    assert "These are not matched: Bob" in desk.grades("match", "Bobby", "bob", status=2)
    desk.grades("match", "Bob", "bob")
    assert "Nothing changed" in desk.grades("match", "Bob", "bob")
    assert desk.finals() == {"ada": 14, "bob": 13.5}
    desk.grade(write_tree(download, folders(Bob=again(PARTLY))))
    assert desk.finals() == {"ada": 14, "bob": 13.5}


def test_grading_an_unmatched_file_as_a_students_matches_it(desk):
    download = desk.file("class", folders(Bob=PARTLY, ada=RIGHT))
    desk.grade(download, "--roster", desk.file("roster.csv", "id\nada\nbob\n"))
    desk.grade(download / "Bob" / FILE, "--student", "bob")
    assert desk.finals() == {"ada": 14, "bob": 13}


def test_a_file_that_a_test_reads_is_part_of_the_tests_and_prose_is_not(desk):
    solutions = desk.course / "solutions/ch03_bellman"
    write_tree(solutions, {"cases.csv": "1,2\n"})
    desk.grade(desk.file("class", folders(ada=RIGHT)))
    edit(desk.course / "assignments/ch03_bellman/README.md", "\n", "\nA new sentence.\n")
    edit(desk.course / "assignments/ch03_bellman/chapter.toml", "minutes = ", "minutes = 1")
    write_tree(solutions, {"rubric.md": "Be kind."})
    assert desk.records()["ada"]["current"]
    write_tree(solutions, {"cases.csv": "1,3\n"})
    assert not desk.records()["ada"]["current"] and "1 graded" in desk.grade()


def test_the_untouched_stub_does_not_replace_work(desk):
    desk.grade(desk.file("first", folders(ada=PARTLY)))
    desk.grade(desk.file("second", folders(ada=STUB)))
    assert (desk.finals(), desk.records()["ada"]["flags"]) == ({"ada": 13}, ["passed_over"])


def test_next_weeks_assignment_is_refused_though_it_holds_this_chapter_too(desk):
    roster = desk.file("roster.csv", "username\nada\nbo\n")
    desk.grade(desk.file("3.zip", blackboard(5, ada=RIGHT, bo=PARTLY)), "--roster", roster)
    files = {f"Next {name}": text for name, text in blackboard(7, ada=RIGHT, bo=RIGHT).items()}
    assert "'Next HW'" in desk.grade(later := desk.file("4.zip", files), status=2)
    assert desk.finals() == {"ada": 14, "bo": 13}
    desk.grade(later, "--other-assignment")
    assert desk.finals() == {"ada": 11.2, "bo": 11.2}


def test_going_back_to_an_earlier_file_counts_with_a_later_time_and_is_flagged_without(desk):
    for hour, source in enumerate([RIGHT, PARTLY, RIGHT], 10):
        times = desk.file("times.csv", f"student,time\nada,2027-03-01 {hour}:00\n")
        download = desk.file("class", folders(ada=source, bo=source, cy=again(RIGHT, hour)))
        desk.grade(download, "--times", times)
    assert "Nothing changed" in desk.grade(download, "--times", times)
    records = desk.records()
    assert (records["ada"]["final"], records["ada"]["flags"]) == (14, [])
    assert (records["bo"]["final"], records["bo"]["flags"]) == (13, ["other_version"])


def test_the_same_file_uploaded_again_late_is_flagged(desk):
    for day in (5, 7):
        desk.grade(desk.file("class.zip", blackboard(day, ada=RIGHT, bo=again(RIGHT, day))))
    assert [each["flags"] for each in desk.records().values()] == [["lateness_unknown"], []]


def test_a_gradebook_that_is_copied_with_its_course_follows_the_copy(desk):
    desk.out = desk.course / "grades"
    times = desk.file("times.csv", "student,time\nada,2027-03-07 12:00\n")
    desk.grade(desk.file("class", folders(ada=RIGHT)), "--times", times)
    desk.course = shutil.copytree(desk.course, desk.here / "copy")
    desk.out = desk.course / "grades"
    desk.change_course("penalty_per_day = 0.1", "penalty_per_day = 0")
    assert desk.finals() == {"ada": 14}


def test_times_that_finish_a_run_outlast_the_undoing_of_an_earlier_command(desk):
    times = desk.file("times.csv", "student,time\nada,2027-03-06 12:00\n")
    first = desk.grade(desk.file("one", folders(ada=RIGHT)), "--times", times)
    download = desk.file("two", folders(ada=RIGHT, bo=again()))
    desk.grade(download, "--times", desk.file("bad.csv", "student,time\nnobody,noon\n"), status=2)
    desk.grade(download, "--times", times)
    desk.grades("undo", re.search(r"This was command (\d+)", first)[1])
    assert desk.records()["ada"]["days_late"] == 1
