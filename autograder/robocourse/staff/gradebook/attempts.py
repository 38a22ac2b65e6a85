"""Which of a student's hand-ins counts, and when it was handed in."""

from dataclasses import dataclass
from datetime import datetime

from robocourse.staff.gradebook.facts import TimeGiven
from robocourse.staff.gradebook.records import Dossier
from robocourse.staff.intake.hand_in import Content, HandIn

# A hand-in never replaces one of a higher rank.
RANKS = {
    Content.WORK: 2,
    Content.UNREADABLE: 1,
    Content.UNTOUCHED: 0,
    Content.OTHER_CODE: 0,
    Content.NO_CODE: 0,
}


@dataclass
class Attempts:
    every: dict[str, HandIn]  # by id, in the order in which they first arrived
    counting: HandIn | None = None
    passed_over: HandIn | None = None  # a newer one that does not count, as it holds no work
    came_again: HandIn | None = None  # an earlier one that a newer download has, with no time

    @property
    def original(self) -> HandIn | None:
        """The hand-in that the LMS knows: the one that counts, or that a TA's file stands for."""
        return self.counting and self.every.get(self.counting.stands_for, self.counting)


def attempts_in(dossier: Dossier) -> Attempts:
    attempts = Attempts({})
    downloaded: set[str] = set()  # the work in the student's own hand-ins so far
    for new, _, _ in dossier.arrivals:
        seen, old = new.id in attempts.every, attempts.counting
        attempts.every[new.id] = new
        if old is None or (old.id == new.id and not new.by_hand):
            attempts.counting = new
        elif new.by_hand and RANKS[new.content] >= RANKS[old.content]:
            attempts.counting, attempts.passed_over = new, None
        elif not seen:
            _weigh(new, old, attempts, dossier, downloaded)
        elif not (old.by_hand or new.time or new.number) and new.attempts == 1:
            is_other_work = new.content is Content.WORK and new.work != old.work
            attempts.came_again = new if is_other_work else None
        if attempts.counting is new:
            attempts.came_again = None
        if not new.by_hand:
            downloaded.add(new.work)
    return attempts


def _weigh(
    new: HandIn, old: HandIn, attempts: Attempts, dossier: Dossier, downloaded: set[str]
) -> None:
    """Decides between the hand-in that counts and one that a download has just brought."""
    is_older = _is_older(new, old, attempts, dossier)
    if RANKS[new.content] > RANKS[old.content]:
        attempts.counting, attempts.passed_over = new, old if is_older else None
    elif is_older:
        return
    elif RANKS[new.content] < RANKS[old.content]:
        attempts.passed_over = new
    # What a TA has replaced stays replaced, by whichever route it comes again.
    elif not (old.by_hand and new.work in downloaded and new.work != old.work):
        attempts.counting, attempts.passed_over = new, None


def time_of(hand_in: HandIn, attempts: Attempts, dossier: Dossier) -> datetime | None:
    """A TA's file has the time of the hand-in that it stands for, unless it is given its own."""
    given = [dossier.decided(TimeGiven, each) for each in (hand_in.id, hand_in.stands_for)]
    if any(given):
        return max(filter(None, given), key=lambda each: each.position).fact.value
    return attempts.every.get(hand_in.stands_for, hand_in).time


def stood_for(new: HandIn, attempts: Attempts) -> str:
    """The id of the hand-in in whose place a TA puts `new`. Empty if the student has none."""
    own = [each for each in attempts.every.values() if not each.by_hand]
    # The TA may pick an earlier attempt, or another of the files that came with one.
    holding = [each for each in own if new.work in (each.work, *each.other_files.values())]
    original, passed_over = attempts.original, attempts.passed_over
    if holding and original not in holding:
        return holding[-1].id
    if not holding and passed_over and passed_over.content is Content.UNREADABLE:
        return passed_over.id
    return original.id if original else ""


def _is_older(new: HandIn, old: HandIn, attempts: Attempts, dossier: Dossier) -> bool:
    if new.number and (old_number := attempts.every.get(old.stands_for, old).number):
        return new.number < old_number
    new_time, old_time = (time_of(each, attempts, dossier) for each in (new, old))
    return bool(new_time and old_time and new_time < old_time)
