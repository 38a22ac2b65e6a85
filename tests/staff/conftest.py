import pytest
from support.desk import Desk


@pytest.fixture
def desk(course):
    return Desk(course)


@pytest.fixture
def past_due(desk):
    """The same, with a deadline that has long passed."""
    desk.change_course("2027-03-05", "2021-03-05")
    return desk
