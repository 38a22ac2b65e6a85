from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from robocourse.course.config import LatePolicy
from robocourse.staff.gradebook.late import Part, course_total, days_late, deadline
from robocourse.staff.intake.times import parse_time

ZONE = ZoneInfo("America/Los_Angeles")
DUE = datetime(2027, 3, 13, 23, 59, tzinfo=ZONE)  # the clocks go forward in the night after


@pytest.mark.parametrize(
    ("stamp", "grace", "days"),
    [
        ("2027-03-14 04:00 UTC", 0, 0),
        ("2027-03-13 23:59:59", 0, 0),
        ("2027-03-14 00:00", 0, 1),
        ("2027-03-14 00:14", 15, 0),
        ("2027-03-14 00:15", 15, 1),
        ("2027-03-14 23:59", 0, 1),
        ("2027-03-15 00:00", 0, 2),
        ("2027-03-14 9:00:00 +0100", 0, 1),
    ],
)
def test_days_late(stamp, grace, days):
    assert days_late(parse_time(stamp, ZONE), DUE, LatePolicy(grace_minutes=grace), ZONE) == days


@pytest.mark.parametrize(
    "text", ["03/04/2027 10:00", "2027-03-04", "2027-03-04 10:00 PST", "45123"]
)
def test_a_time_that_could_mean_two_things_is_refused(text):
    with pytest.raises(ValueError, match="2027-03-05 23:59"):
        parse_time(text, ZONE)


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(-9999, 99999), st.integers(0, 9999), st.integers(0, 120), st.integers(0, 9))
def test_being_earlier_or_given_more_time_never_costs(minutes, sooner, grace, extra):
    time = DUE.astimezone(ZoneInfo("UTC")) + timedelta(minutes=minutes)
    strict = days_late(time, DUE, LatePolicy(), ZONE)
    later = deadline(DUE, DUE - timedelta(3), extra, ZONE)
    lenient = LatePolicy(grace_minutes=grace)
    assert days_late(time - timedelta(minutes=sooner), later, lenient, ZONE) <= strict
    assert (strict == 0) == (minutes <= 0)


def test_the_total_weighs_drops_and_never_guesses():
    parts = [Part(1, 0.5), Part(3, 1.0), Part(1, None), Part(0, 0.0)]
    assert course_total(parts, LatePolicy(), missing_as_zero=False) is None
    assert course_total(parts, LatePolicy(), missing_as_zero=True) == 70
    assert course_total(parts, LatePolicy(drop_lowest=1), missing_as_zero=False) == 87.5
    assert course_total(parts, LatePolicy(drop_lowest=9), missing_as_zero=False) == 100
