"""Reads the times that LMSs and people write. One that could mean two things is refused."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from robocourse.model.course import moment

NAMED_ZONE = re.compile(r"(.*\d(?: ?[AaPp][Mm])?) (UTC|GMT|\w+/[\w/+-]+)")
MONTH = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)


def parse_time(text: str, zone: ZoneInfo, *, date_alone: bool = False) -> datetime:
    """In `zone` unless it names one. With `date_alone`, a date means 23:59. Raises ValueError."""
    text = " ".join(text.split())
    problem = f"{text!r} is not a time that can mean only one thing. Write 2027-03-05 23:59."
    try:
        if named := NAMED_ZONE.fullmatch(text):
            text, zone = named[1], ZoneInfo(named[2])
        # dateutil would read UTC+3 as POSIX does, as three hours behind.
        text = re.sub(r"(UTC|GMT) ?(?=[+-]\d)", "", text)
        # Only these forms say which number is the month. 03/04/2027 does not.
        year_first = re.match(r"\d{4}[-/]\d\d?[-/]\d", text)
        if not year_first and not (MONTH.search(text) and re.search(r"\b\d{4}\b", text)):
            raise ValueError
        # What the text leaves out is taken from the default, so two defaults show what that is.
        one, other = (
            parser.parse(text, default=datetime(2000, 1, number, number), tzinfos=_offset_only)
            for number in (1, 2)
        )
        if one == other:
            return moment(one, zone, end_of_day=True)
        if one.date() == other.date() and date_alone:
            return moment(one.date(), zone, end_of_day=True)
        raise ValueError
    except (ValueError, OverflowError, ZoneInfoNotFoundError):
        raise ValueError(problem) from None


def _offset_only(name: str | None, offset: int | None) -> int | None:
    """A short name such as CST belongs to several zones."""
    if name not in (None, "UTC"):
        raise ValueError(name)
    return offset
