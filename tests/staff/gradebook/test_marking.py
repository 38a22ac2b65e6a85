"""People's marks: each stays with what it was about, and every view agrees on the outcome."""

import csv

import pytest
from robocourse.staff.authoring.stubs import with_constants
from support import chapter
from support.desk import PARTLY, Desk, again, canvas_roster, folders, rows_of
from support.files import RIGHT, STRICT_TEST, scratch_course, with_body

WRITTEN = "WHY_ARROWS_SETTLE"


def answering(text):
    return with_constants(RIGHT, {WRITTEN: text, "STUDENT_ID": "", "DETOUR_COST": None})


@pytest.fixture
def essays(desk):
    """ada and bo have 16 of 22, and each has a written answer that is worth 2."""
    desk.change_course("release =", f"points.{WRITTEN} = 2\nrelease =")
    desk.grade(desk.file("class", folders(ada=answering("One."), bo=answering("=Two"))), full=True)
    return desk


def filled_in(desk, name, scores, source=None):
    """A copy of to-mark.csv with a score for some of its answers."""
    rows = rows_of(source or desk.out / "ch03_bellman/to-mark.csv")
    for row in rows[1:]:
        if row[5] in scores:
            row[2:4] = scores[row[5]], "Read."
    with (desk.here / name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return desk.here / name


def test_a_sheet_that_could_turn_an_items_mark_into_a_final_grade_is_refused(essays):
    sheets = {
        f"student,question,score\nada,{WRITTEN},2\n": "'question'",
        "student,Q,score\nada,5,2\n": "'Q'",
        f"student,item,score\nada,{WRITTEN},2\nbo,,2\n": "line 3: the column 'item' is empty",
        f"student,item,mark,points\nada,{WRITTEN},1,2\n": "'mark' and 'points'",
        f"student,item,score,out of\nada,{WRITTEN},2,10\n": "out of 10",
    }
    for text, cause in sheets.items():
        assert cause in essays.set("--from", essays.file("marks.csv", text), status=2)
    assert essays.finals() == {"ada": None, "bo": None}
    essays.set("--from", essays.file("a.csv", "student,name,score\nada,Ada,2\n"))
    essays.set("--from", essays.file("b.csv", "student,item,score\nbo,final,3\n"))
    assert essays.finals() == {"ada": 2, "bo": 3}


def test_a_blank_score_beside_the_points_is_still_unmarked(essays):
    text = f"student,item,score,points\nada,{WRITTEN},,2\nbo,{WRITTEN},1,2\n"
    essays.set("--from", essays.file("marks.csv", text))
    assert essays.finals() == {"ada": None, "bo": 17}


def test_a_mark_belongs_to_the_answer_that_was_read(essays):
    desk, sheet = essays, essays.out / "ch03_bellman/to-mark.csv"
    old = filled_in(desk, "old.csv", {"One.": 2, "'=Two": 1})
    filled_in(desk, "out/ch03_bellman/to-mark.csv", {"'=Two": 1})
    later = folders(ada=answering("Changed."), bo=again(answering("=Two")), cy=answering("Late."))
    desk.grade(desk.file("class", later), full=True)
    assert [(row[0], row[2], row[5]) for row in rows_of(sheet)[1:]] == [
        ("bo", "1", "'=Two"),
        ("ada", "", "Changed."),
        ("cy", "", "Late."),
    ]
    assert "ada, WHY_ARROWS_SETTLE: the student has changed" in desk.set("--from", old)
    assert desk.finals() == {"ada": None, "bo": 17, "cy": None}
    desk.set("--from", filled_in(desk, "new.csv", {"Changed.": 0.5, "Late.": 2}))
    assert desk.finals() == {"ada": 16.5, "bo": 17, "cy": 18}
    desk.grade(desk.file("class", folders(cy=answering("Later still."))), full=True)
    assert desk.records()["cy"]["state"] == "pending"


def test_a_row_that_has_not_changed_changes_nothing(essays):
    sheet = filled_in(essays, "marks.csv", {"One.": 1})
    essays.set("--from", sheet)
    essays.set("ada", "2", "--item", WRITTEN, reason="Appeal upheld.")
    assert "Nothing changed" in essays.set("--from", sheet)
    essays.set("--from", filled_in(essays, "marks (1).csv", {"'=Two": 0}, source=sheet))
    assert essays.finals() == {"ada": 18, "bo": 16}
    essays.set("--from", essays.file("typo.csv", sheet.read_text().replace("Read.", "Read!")))
    assert essays.finals()["ada"] == 18
    first = sheet.read_bytes()
    essays.set("--from", filled_in(essays, "marks.csv", {"One.": 1.5}, source=sheet))
    assert "applied before" in essays.set("--from", essays.file("another ta/marks.csv", first))
    assert essays.finals()["ada"] == 17.5


def test_an_unmarked_answer_is_waiting_and_a_page_agrees_with_its_marks(essays):
    report = essays.page("report.html")
    assert f"Needs a person (2) 2 to mark {WRITTEN} is waiting to be marked. Who ada" in report
    assert f"{WRITTEN} 2 waiting to be marked" in report
    assert "Pending 16 of 22 points so far" in essays.page("feedback/ada.html")
    essays.set("ada", "1", "--item", WRITTEN)
    essays.set("ada", "0", "--item", "policy_iteration")
    essays.set("ada", "full", "--item", "DETOUR_COST")
    essays.grades("extend", 3, "ada", "3d", "--reason", "Ill.")
    page = essays.page("feedback/ada.html")
    for words in ("part marks 1 / 2", "failed 0 / 3", "passed 2 / 2", "2027-03-08 23:59 PST: Ill."):
        assert words in page
    assert "passed 0 /" not in page and "failed 2 / 2" not in page and "16 / 22" in page


def test_an_extension_of_no_days_does_not_clear_the_late_flag(desk):
    roster = desk.file("roster.csv", canvas_roster(("ada", 1001, "")))
    desk.grade(desk.file("1.zip", {"ada_LATE_1001_55001_hw.py": RIGHT}), "--roster", roster)
    desk.grades("extend", 3, "ada", "0d")
    assert desk.records()["ada"]["flags"] == ["lateness_unknown"]
    desk.grades("extend", 3, "ada", "2d")
    assert desk.records()["ada"]["flags"] == []


@pytest.mark.parametrize("order", [1, -1])
def test_one_students_override_outranks_the_classs(desk, order):
    desk.grade(desk.file("class", folders(ada=PARTLY, bo=PARTLY)))
    for who, score in [("everyone", "full"), ("ada", "0")][::order]:
        desk.set(who, score, "--item", "q_backup")
    assert desk.finals() == {"ada": 13, "bo": 14}


@pytest.mark.parametrize("who", ["ada", "everyone"])
def test_the_ta_is_asked_about_an_experiment_that_waited_for_a_credited_exercise(desk, who):
    desk.grade(desk.file("class", folders(ada=with_body("greedy_policy", "return v"))), full=True)
    assert desk.records()["ada"]["items"]["planning"]["status"] == "blocked"
    assert "--item planning" in desk.set(who, "full", "--item", "greedy_policy")
    assert desk.finals() == {"ada": None} and "planning was not run" in desk.page("report.html")
    desk.set(who, "full", "--item", "planning")
    assert desk.finals() == {"ada": 20}


def test_every_view_agrees_after_overrides_excuses_and_a_new_late_policy(desk):
    times = desk.file("times.csv", "student,time\nada,2027-03-07 12:00\n")
    desk.grade(desk.file("class", folders(ada=RIGHT, bo=PARTLY, cy=PARTLY)), "--times", times)
    desk.set("bo", "7")
    desk.set("cy", "excused", reason="Ill.")
    desk.change_course("penalty_per_day = 0.1", "penalty_per_day = 0.25")
    assert [row[2] for row in desk.exported("csv")[1:]] == ["7", "7", "EX"]
    assert "2 of 3 students have a final grade · mean 50%" in desk.page("report.html")
    assert "7 / 14" in desk.page("feedback/ada.html") and "7 / 14" in desk.page("feedback/bo.html")
    excused = desk.page("feedback/cy.html")
    assert "Excused cy" in excused and "/ 14" not in excused and "not final" not in excused
    desk.change_course("[late]", "[late]\nmax_days_late = 1")
    assert desk.finals() == {"ada": 0, "bo": 7, "cy": None}
    assert "0 / 14" in desk.page("feedback/ada.html")


def test_an_exam_counts_in_the_total_and_is_never_dropped(desk):
    desk.change_course("[late]", "[late]\ndrop_lowest = 1")
    desk.grade(desk.file("class", folders(ada=RIGHT, bo=RIGHT)))
    exam = desk.file("exam.csv", "Student;Midterm\nada;25\nbo;\n")
    assert "--out-of" in desk.grades("column", "midterm", "--from", exam, status=2)
    assert "could mean a chapter" in desk.grades("column", "ch03", "--out-of", 5, status=2)
    arguments = "midterm", "--out-of", 50, "--weight", 3, "--from", exam
    desk.grades("column", *arguments)
    assert "Nothing changed" in desk.grades("column", *arguments)
    assert desk.exported("csv", "--missing-as-zero") == [
        ["student", "name", "ch03_bellman", "midterm", "Test course total"],
        ["ada", "", "14", "25", "62.5"],
        ["bo", "", "14", "", ""],
    ]
    desk.grades("set", "Midterm", "bo", "excused")
    assert desk.exported("csv")[2][3:] == ["EX", "100"]


def test_never_lower_holds_when_the_tests_go_back_to_an_earlier_version(desk):
    tests = desk.course / "solutions/ch03_bellman/test_hidden.py"
    lenient = tests.read_text("utf-8")
    strict = lenient + STRICT_TEST
    download = desk.file("class", folders(ada=RIGHT))
    for text, options, final in [
        (strict, [], 13.67),
        (lenient, [], 14),
        (strict, ["--never-lower"], 14),
    ]:
        tests.write_text(text, "utf-8")
        desk.grade(download, *options)
        assert desk.finals() == {"ada": final}


def test_an_excuse_can_come_before_the_chapter_is_graded(tmp_path):
    desk = Desk(scratch_course(tmp_path / "course", "2", "3"))
    desk.grade(desk.file("2", {"ada/hw.py": chapter("2").reference.read_bytes()}), chapter=2)
    desk.set("ada", "excused")
    sheet = desk.file("due.csv", "student,assignment,due\nada,Homework 2,5d\n")
    assert "'assignment'" in desk.grades("extend", 3, "--from", sheet, status=2)
    desk.grade(desk.file("3", folders(ada=RIGHT)))
    assert desk.records()["ada"]["state"] == "excused"


def test_an_answer_can_be_marked_again_after_auto_beside_its_old_row(essays):
    header = "student,item,score,comment\n"
    old = f"ada,{WRITTEN},0,First look.\n"
    essays.set("--from", essays.file("first.csv", header + old))
    essays.set("ada", "auto", "--item", WRITTEN)
    assert essays.finals()["ada"] is None
    essays.set("--from", essays.file("second.csv", f"{header}{old}ada,{WRITTEN},0,Second look.\n"))
    assert essays.finals()["ada"] == 16
