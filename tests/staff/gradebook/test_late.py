from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from robocourse.model.course import LatePolicy
from robocourse.staff.gradebook.late import (
    Part,
    course_total,
    days_late,
    days_that_earn,
    deadline,
    penalty,
)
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
    "text",
    [
        "03/04/2027 10:00",
        "2027-03-04",
        "2027-03-04 10:00 PST",
        "45123",
        "5 Feb 10:00",
        "Feb 2027 10:00",
        "5 Feb 27 10:00",
        "2027-13-03 10:00",
    ],
)
def test_a_time_that_could_mean_two_things_is_refused(text):
    with pytest.raises(ValueError, match="2027-03-05 23:59"):
        parse_time(text, ZONE)


@pytest.mark.parametrize(
    "text",
    [
        "5 Feb 2027 22:10",
        "5 February, 2027 22:10",
        "Feb 5, 2027 10:10 PM",
        "February 5th, 2027 at 10:10pm",
        "Friday, 5 February 2027, 10:10 PM",
        "05-Feb-2027 22:10",
        "2027/2/5 22:10",
        "2027-02-05 10:10 PM",
        "2027-02-06T06:10:00Z",
        "Sat, 06 Feb 2027 06:10:00 GMT",
        "6 Feb 2027 9:10 UTC+3",
        "6 Feb 2027 7:10 AM Europe/Paris",
    ],
)
def test_a_time_is_read_however_it_is_written(text):
    assert parse_time(text, ZONE) == datetime(2027, 2, 5, 22, 10, tzinfo=ZONE)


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
    assert course_total(parts, LatePolicy()) is None
    assert course_total([*parts[:2], Part(1, 0.0)], LatePolicy()) == 70
    assert course_total(parts, LatePolicy(drop_lowest=1)) == 87.5
    assert course_total(parts, LatePolicy(drop_lowest=9)) == 100
    assert course_total([*parts, Part(1, 0.0, droppable=False)], LatePolicy(drop_lowest=1)) == 70


@pytest.mark.parametrize(
    ("policy", "days"),
    [
        (LatePolicy(), None),
        (LatePolicy(penalty_per_day=0.1), 9),
        (LatePolicy(penalty_per_day=0.3), 3),
        (LatePolicy(penalty_per_day=1), 0),
        (LatePolicy(max_days_late=0), 0),
        (LatePolicy(penalty_per_day=0.1, max_days_late=4), 4),
    ],
)
def test_the_last_day_that_earns_anything(policy, days):
    assert days_that_earn(policy) == days
    if days is not None:
        assert penalty(days, policy) < 1 == penalty(days + 1, policy)
