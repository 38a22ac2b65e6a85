import shutil

import pytest
from robocourse.errors import InputError
from robocourse.model.course import Course
from support import ROOT, robocourse
from support.files import edit


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (
            "penalty_per_day",
            "penalty_a_day",
            "penalty_a_day is not a key. Did you mean penalty_per",
        ),
        ("release =", "slip_days = 1\nrelease =", "chapter number 1: .* under another heading"),
        ("0.1", "10", "penalty_per_day: Expected a number <= 1"),
        ("0.1", "10%", "0.1 for 10%"),
        ("0.1", "0,1", "with a point"),
        ("23:59:00", "17:00", "add :00"),
        ("2027-03-05 23:59:00", "03/05/2027", "like 2027-03-05"),
        ('"Test course"', "“Test course”", "straight quotes"),
        ("[late]", "[late]\nextra_days = { a@example.edu = 2 }", "quotes round an email"),
        ("2027-03-05 23:59:00", "2027-02-30 23:59:00", "due = 2027-02-30"),
        ("2027-03-05 23:59:00", '"03/05/2027"', "due = '03/05/2027'"),
        ("2027-03-05", "2019-03-05", "due is earlier than release"),
        ("Los_Angeles", "Los Angeles", "timezone"),
        ("format = 1", "format = 2", "Upgrade"),
        ("release =", 'leave_out = ["qbackup"]\nrelease =', "Did you mean q_backup"),
    ],
)
def test_a_wrong_key_or_date_is_named(course, old, new, named):
    edit(course / "course.toml", old, new)
    with pytest.raises(InputError, match=named):
        Course.load(course).chapter("3")


@pytest.mark.parametrize("due", ["2027-03-05", '"2027-03-05 23:59"', "2027-03-06T07:59:00Z"])
def test_a_deadline_always_has_a_zone(course, due):
    edit(course / "course.toml", "2027-03-05 23:59:00", due)
    loaded = Course.load(course)
    assert (
        str(loaded.entries["ch03_bellman"].due.astimezone(loaded.zone))
        == "2027-03-05 23:59:00-08:00"
    )


def test_leaving_an_exercise_out_drops_what_could_not_be_earned_without_it(course):
    edit(course / "course.toml", "release =", 'leave_out = ["q_backup"]\nrelease =')
    left_out = Course.load(course).chapter("3").left_out
    assert left_out == {"q_backup", "planning", "START_VALUE", "DETOUR_COST"}


def test_format_1_opens_whole(course):
    shutil.copy(ROOT / "tests/staff/stored/course-1.toml", course / "course.toml")
    loaded = Course.load(course)
    assert loaded.late.extra_days == {"bo": 2} and loaded.entries["ch03_bellman"].weight == 2
    assert sum(item.points for item in loaded.chapter("ch03").items) == 19


def test_each_init_has_its_own_secret_which_git_ignores(tmp_path):
    for name in "ab":
        robocourse("init", tmp_path / name)
    secrets = {(tmp_path / name / ".course-secret").read_text() for name in "ab"}
    assert len(secrets) == 2 and ".course-secret" in (tmp_path / "a/.gitignore").read_text()
    assert Course.load(tmp_path / "a").entries == Course.load(ROOT).entries
    assert "not empty" in robocourse("init", tmp_path / "a", status=2).stderr
