"""Reads the times that LMSs and people write. One that could mean two things is refused."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from robocourse.course.config import moment

NAMED_ZONE = re.compile(r"(.*\d) (UTC|GMT|\w+/[\w/+-]+)")
# Moodle, then Brightspace. Python reads English names here unless a program sets a locale.
WORDED = (
    "%A, %d %B %Y, %I:%M %p",
    "%A, %d %B %Y, %H:%M",
    "%A, %B %d, %Y, %I:%M %p",
    "%b %d, %Y %I:%M %p",
    "%d %B %Y %H:%M",
    "%d %B %Y",
)


def parse_time(text: str, zone: ZoneInfo, *, date_alone: bool = False) -> datetime:
    """In `zone` unless it names one. With `date_alone`, a date means 23:59. Raises ValueError."""
    text = " ".join(text.split())
    problem = f"{text!r} is not a time that can mean only one thing. Write 2027-03-05 23:59."
    try:
        if named := NAMED_ZONE.fullmatch(text):
            text, zone = named[1], ZoneInfo(named[2])
        for form in WORDED:
            try:
                found = datetime.strptime(text, form)
            except ValueError:
                continue
            text = found.isoformat() if "%M" in form else found.date().isoformat()
            break
        text = re.sub(r" (?=Z$|[+-]\d\d:?\d\d$)", "", text)
        text = re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", re.sub(r" (\d:)", r" 0\1", text))
        if not re.match(r"\d{4}-\d\d-\d\d", text) or (len(text) <= 10 and not date_alone):
            raise ValueError
        return moment(text, zone, end_of_day=True)
    except (ValueError, ZoneInfoNotFoundError):
        raise ValueError(problem) from None
