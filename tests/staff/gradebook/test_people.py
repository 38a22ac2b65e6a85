"""Work stays with the right person through new names, namesakes and changed groups."""

import pytest
from support.desk import PARTLY, again, canvas_roster, folders
from support.files import FILE, RIGHT

WORKSHEET = "Identifier,Full name,Email address,Status,Grade,Last modified (grade)\n"


def moodle(number):
    download = {f"Wei Li_{number}_assignsubmission_file/{FILE}": {1: RIGHT, 2: PARTLY}[number]}
    return download, f"{WORKSHEET}Participant {number},Wei Li,w{number}@example.edu,New,,-\n"


def brightspace(number):
    download = {f"{number}-9 - Wei Li - Mar 1, 2027 915 AM/{FILE}": {1: RIGHT, 2: PARTLY}[number]}
    return download, f"Email,First Name,Last Name\nw{number}@example.edu,Wei,Li\n"


def test_a_new_login_with_the_same_canvas_id_is_the_same_student(desk):
    download = desk.file("class.zip", {"ada_1001_55001_hw.py": RIGHT})
    for login in ("ada", "astone"):
        desk.grade(download, "--roster", desk.file("r.csv", canvas_roster((login, 1001, ""))))
    assert desk.finals() == {"ada": 14}
    assert [row[1::2] for row in desk.exported("canvas")[2:]] == [["1001", "astone", "14"]]


def test_two_entries_of_one_person_can_be_joined_and_two_classmates_cannot(desk):
    download = desk.file("class", folders(old=PARTLY, bo=RIGHT))
    desk.grade(download, "--roster", desk.file("r.csv", "id\nold\nbo\n"))
    desk.set("old", "0.5", "--item", "q_backup")
    desk.grade("--roster", desk.file("r.csv", "id\nnew\nbo\n"))
    assert "old is a student" in desk.grades("match", "old", "bo", status=2)
    desk.grades("match", "old", "new")
    desk.grade(desk.file("class", folders(old=again(PARTLY))))
    assert desk.finals() == {"bo": 14, "new": 13.5}
    assert desk.records()["new"]["flags"] == ["outdated_decision"]


@pytest.mark.parametrize("section", [moodle, brightspace])
def test_a_namesake_in_another_section_replaces_nobodys_work(desk, section):
    (first, first_roster), (second, second_roster) = section(1), section(2)
    desk.grade(desk.file("1.zip", first), "--roster", desk.file("1.csv", first_roster))
    desk.grade(desk.file("2.zip", second))
    assert desk.finals() == {"Wei Li (2)": 13, "w1@example.edu": 14}
    desk.grade(desk.here / "2.zip", "--roster", desk.file("2.csv", second_roster))
    assert "Nothing changed" in desk.grade(desk.here / "1.zip")
    assert desk.finals() == {"w1@example.edu": 14, "w2@example.edu": 13}


def test_another_assignments_worksheet_is_refused(desk):
    download, wrong = desk.file("1.zip", moodle(1)[0]), desk.file("2.csv", moodle(2)[1])
    assert "other numbers" in desk.grade(download, "--roster", wrong, status=2)
    desk.grade(download, "--roster", desk.file("1.csv", moodle(1)[1]))
    assert "other numbers" in desk.grades(
        "export", "--format", "moodle", "--roster", wrong, status=2
    )


def test_a_wrong_match_is_pointed_out_and_can_be_corrected(desk):
    roster = desk.file("r.csv", "id,name\nw1,Wei Li\nw2,Wei Li\n")
    desk.grade(desk.file("all.zip", brightspace(1)[0] | brightspace(2)[0]), "--roster", roster)
    desk.grades("match", "Wei Li (1)", "w2")
    assert "w2 already had work" in desk.grades("match", "Wei Li (2)", "w2")
    assert "is filed under this one student" in desk.page("report.html")
    assert f"undo {desk.out} 2" in desk.grades("match", "Wei Li (1)", "w1", status=2)
    desk.grades("undo", 2)
    desk.grades("match", "Wei Li (1)", "w1")
    assert desk.finals() == {"w1": 14, "w2": 13}


def test_a_corrected_roster_moves_a_student_between_groups_and_back(desk):
    download = desk.file("class", folders(owls=RIGHT, foxes=PARTLY))
    times = desk.file("times.csv", "student,time\nOwls,2027-03-06 12:00\n")
    for group, grade in [("owls", 12.6), ("foxes", 13), ("", None), ("owls", 12.6)]:
        roster = desk.file("r.csv", f"id,group\na,owls\nb,owls\nc,foxes\nd,{group}\n")
        desk.grade(download, "--roster", roster, "--times", times)
        assert desk.finals() == {"a": 12.6, "b": 12.6, "c": 13, "d": grade}


def test_a_sheet_may_still_use_a_name_that_has_been_matched(desk):
    times = "--times", desk.file("times.csv", "student,time\nBo,2027-03-06 12:00\n")
    download = desk.file("class", folders(Bo=RIGHT))
    desk.grade(download, "--roster", desk.file("r.csv", "id\nbo\n"), *times)
    desk.grades("match", "Bo", "bo")
    desk.grade(download, *times)
    desk.set("--from", desk.file("marks.csv", "student,item,score\nBo,q_backup,0\n"))
    assert desk.finals() == {"bo": 11.7}


def test_undoing_a_roster_says_so_and_a_removed_students_download_does_no_harm(desk):
    download = desk.file("class", folders(ada=RIGHT))
    desk.grade(download, "--roster", desk.file("r.csv", "id\nada\nbo\n"))
    desk.grades("remove", "ada")
    assert "ada was removed" in desk.grade(download)
    assert "took back the roster" in desk.grades("undo", 1)


def test_a_new_email_in_moodle_is_the_same_student_and_a_reused_login_is_not(desk):
    download, worksheet = moodle(1)
    for text in (worksheet, worksheet.replace("w1@", "wei@")):
        desk.grade(desk.file("1.zip", download), "--roster", desk.file("1.csv", text))
    assert desk.finals() == {"w1@example.edu": 14}
    for row in ("bob,Bob Ray,11", "bob,Bob Day,12", "bob,Bob Day,12"):
        desk.grade("--roster", desk.file("r.csv", f"username,name,student id\n{row}\n"))
    assert list(desk.finals()) == ["bob", "bob (12)", "w1@example.edu"]


def test_a_roster_brings_all_that_was_filed_under_a_number_even_if_it_was_removed(desk):
    download = desk.file("class.zip", {"ada_1001_55001_hw.py": RIGHT})
    desk.grade(download)
    desk.grades("column", "exam", "--out-of", 50, "--from", desk.file("e.csv", "id,score\n1001,35"))
    desk.grades("remove", "1001")
    desk.grade(download, "--roster", desk.file("r.csv", canvas_roster(("ada", 1001, ""))))
    assert desk.exported("csv")[1:] == [["ada", "Ada", "14", "35", "85"]]


def test_a_time_for_a_group_that_has_handed_in_nothing_is_passed_over(desk):
    roster = desk.file("r.csv", "id,group\na,owls\nb,owls\nc,foxes\n")
    times = desk.file("t.csv", "student,time\nowls,2027-03-07 12:00\nc,2027-03-06 12:00\n")
    desk.grade(desk.file("class", folders(c=RIGHT)), "--roster", roster, "--times", times)
    assert desk.finals() == {"a": None, "b": None, "c": 12.6}
