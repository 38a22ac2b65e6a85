"""Late policy and the course total. Both are worked out afresh whenever grades are shown."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from robocourse.model.course import LatePolicy


def days_late(time: datetime, due: datetime, policy: LatePolicy, zone: ZoneInfo) -> int:
    """Days begun, by the course's own clocks. All of the deadline's minute is in time."""
    end = due.timestamp() + 60 * policy.grace_minutes + (60 if not due.second else 1)
    if time.timestamp() < end:
        return 0
    # Within one zone Python subtracts clock readings, so a day with a clock change is one day.
    over = time.astimezone(zone) - datetime.fromtimestamp(end, zone)
    return max(1, math.floor(over / timedelta(days=1)) + 1)


def deadline(
    due: datetime | None, extension: datetime | None, extra_days: float, zone: ZoneInfo
) -> datetime | None:
    """The later of a student's standing accommodation and their extension."""
    usual = due and due.astimezone(zone) + timedelta(days=extra_days)
    return max(filter(None, (usual, extension)), key=datetime.timestamp, default=None)


def penalty(days: int, policy: LatePolicy) -> float:
    """The share of the score that is lost for this many days, once slip days are taken off."""
    if policy.max_days_late is not None and days > policy.max_days_late:
        return 1
    return min(1, policy.penalty_per_day * days)


def days_that_earn(policy: LatePolicy) -> int | None:
    """How many days late work can be and still earn something. None if there is no limit."""
    limits = []
    if policy.max_days_late is not None:
        limits.append(policy.max_days_late)
    if policy.penalty_per_day:
        limits.append(math.ceil(round(1 / policy.penalty_per_day, 9)) - 1)
    return min(limits, default=None)


@dataclass(frozen=True)
class Part:
    """One column's share of a total. `fraction` is None for work that was never handed in."""

    weight: float
    fraction: float | None
    droppable: bool = True


def course_total(parts: list[Part], policy: LatePolicy) -> float | None:
    """A percentage, or None if it depends on missing work that nobody has decided about."""
    kept = [part for part in parts if part.weight]
    droppable = [part for part in kept if part.droppable]
    droppable.sort(key=lambda part: (-1 if part.fraction is None else part.fraction, -part.weight))
    for part in droppable[:-1][: policy.drop_lowest]:
        kept.remove(part)
    if not kept or any(part.fraction is None for part in kept):
        return None
    earned = sum(part.weight * (part.fraction or 0) for part in kept)
    return round(100 * earned / sum(part.weight for part in kept), 2)
