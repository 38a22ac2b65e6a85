"""From a download and a roster to one piece of work for each student."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from robocourse.course.chapter import ID_NAME, Chapter
from robocourse.errors import InputError
from robocourse.staff.gradebook.gradebook import NOT_GRADED, Attempt
from robocourse.staff.intake.archive import Entry, RefusedError, entries_of
from robocourse.staff.intake.choosing import Choice, Chooser
from robocourse.staff.intake.layouts import Download, HandIn, Sender, recognise
from robocourse.staff.intake.roster import Person, Roster
from robocourse.staff.intake.tables import clean
from robocourse.staff.intake.times import parse_time

ZONELESS = ("Blackboard", "Brightspace", "Moodle")
# A download of these names students by a number that no student would write in their file.
OPAQUE = ("Canvas", "Moodle", "Brightspace", "one file")


@dataclass
class Work:
    student: str
    attempt: Attempt  # as far as the download tells: it has no digest or tests yet
    data: bytes | None  # None if nothing could be opened


@dataclass(slots=True)
class Claim:
    hand_in: HandIn
    sender: Sender
    team: list[Person]
    flag: str = ""


class Intake:
    def __init__(
        self, path: Path, chapter: Chapter, roster: Roster, zone: ZoneInfo, student: str | None
    ) -> None:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        self._roster, self._zone, self._chooser = roster, zone, Chooser(chapter)
        is_zip = path.is_file() and path.suffix.lower() == ".zip"
        if student or not (path.is_dir() or is_zip):
            self.download = _one_student(path, chapter, student, roster)
        else:
            self.download = recognise(path.resolve().name, entries_of(path), is_zip, roster, zone)
        if not self.download.hand_ins:
            raise InputError(f"{path} holds no work. Give a file, a download or a class's folder.")
        self.claims = self._match()

    def remarks(self, untimed: int) -> Iterator[str]:
        """What the TA should know. `untimed` counts those with no time here or in the gradebook."""
        system = self.download.system
        if system != "one file" and untimed:
            yield (
                f"{untimed} of {len(self.claims)} hand-ins have no time, so they are not counted "
                "late. To supply times, pass --times with a CSV of student,time."
            )
        if system in ZONELESS and any(self._time(c) for each in self.claims.values() for c in each):
            yield f"{system} writes times without a zone. They are read as {self._zone.key}."
        if strays := self.download.strays:
            yield f"{len(strays)} files belong to no student, such as {strays[0]}."

    def works(self) -> Iterator[Work]:
        for student, claims in sorted(self.claims.items()):
            yield self._work(student, claims)

    def _match(self) -> dict[str, list[Claim]]:
        claims: dict[str, list[Claim]] = defaultdict(list)
        senders = {s.label: s for hand_in in self.download.hand_ins for s in hand_in.senders}
        namesakes = Counter(sender.keys.get("name") for sender in senders.values())
        for hand_in in self.download.hand_ins:
            found = [(sender, *self._people(sender, namesakes)) for sender in hand_in.senders]
            team = [person for _, people, _ in found for person in people]
            for sender, people, flag in found:
                for person in people:
                    claims[person.id].append(Claim(hand_in, sender, team))
                if not people:
                    taken = sender.label in self._roster.people
                    label = sender.label + " (unmatched)" * taken
                    claims[label].append(Claim(hand_in, sender, [], flag))
        return claims

    def _people(self, sender: Sender, namesakes: Counter[str | None]) -> tuple[list[Person], str]:
        roster = self._roster
        if not roster.people:
            return [], ""
        found = [] if sender.keys else roster.known_as(sender.label)
        for kind, key in sender.keys.items():
            if kind == "name" and namesakes[key] > 1:
                continue
            # A plain roster may hold any of these ids in its "id" column.
            plain = roster.having("id", key) if kind in ("lms", "number", "email") else []
            if found := roster.having(kind, key) or plain:
                break
        members = roster.group(sender.name or sender.label)
        if members and (not found or self.download.system in ("Canvas", "Moodle")):
            return members, ""
        if len(found) == 1:
            return found, ""
        near = found or [p for key in (sender.label, sender.name) for p in roster.near(key)]
        if not near:
            return [], "Not on the roster."
        return [], f"Not matched to the roster. It may be {' or '.join(p.id for p in near[:5])}."

    def _time(self, claim: Claim) -> datetime | None:
        if self.download.system == "Moodle" and claim.team:
            stamp = claim.team[0].row.get("Last modified (submission)", "")
            if claim.team[0].keys.get("participant"):
                with suppress(ValueError):
                    return parse_time(stamp, self._zone)
        return claim.hand_in.time

    def _work(self, student: str, claims: list[Claim]) -> Work:
        """Of several attempts, the latest that holds this chapter's file counts, whole."""
        claims.sort(key=lambda claim: -(time.timestamp() if (time := self._time(claim)) else 0))
        chosen: tuple[Claim, Choice | None] | None = None
        refusal = ""
        for claim in claims:
            try:
                choice = self._chooser.choose(claim.hand_in.entries)
            except RefusedError as error:
                chosen, refusal = (claim, None), f"{NOT_GRADED}: {error}. Ask for the file again."
                break
            if chosen is None or (choice and (choice.defined or not chosen[1])):
                chosen = claim, choice
            if choice and choice.defined:
                break
        assert chosen is not None
        claim, choice = chosen
        hand_in = claim.hand_in
        attempt = Attempt(claim.sender.label, name=claim.sender.name, time=self._time(claim))
        attempt.marked_late, attempt.return_as = hand_in.marked_late, hand_in.return_as
        attempt.own_ids = [key for person in claim.team for key in person.keys.values()]
        if not claim.team and self.download.system not in OPAQUE:
            attempt.own_ids = [k for s in hand_in.senders for k in (s.label, *s.keys.values())]
        attempt.file = choice.path if choice else ""
        problem = choice.flag if choice else refusal or f"{NOT_GRADED}: no file was handed in."
        attempt.flags = [flag for flag in (claim.flag, problem) if flag]
        if (count := len(claims)) > 1 and self.download.system != "nbgrader":
            if all(self._time(each) for each in claims):
                attempt.notes.append(f"Of {count} attempts, the latest with this chapter counts.")
            else:
                attempt.flags.append(
                    f"{count} hand-ins, not all with times: graded {attempt.file}."
                )
        return Work(student, attempt, choice.data if choice else None)


def _one_student(path: Path, chapter: Chapter, student: str | None, roster: Roster) -> Download:
    if path.is_dir():
        entries = entries_of(path)
    else:
        entries = [Entry((path.name,), path.stat().st_size, path.read_bytes)]
    sender = Sender(clean(student or _owner_of(path, chapter, roster)))
    return Download("one file", [HandIn([sender], entries)], [])


def _owner_of(path: Path, chapter: Chapter, roster: Roster) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        written = re.search(ID_NAME + r"""\s*=\s*\\?["']([^"'\\\n]+)""", file.read(1 << 20))
    if path.stem.startswith(chapter.name):
        # Every student's file has this name, so it says nothing about whose it is.
        return written[1] if written else path.resolve().parent.name
    if written and roster.known_as(written[1]) and not roster.known_as(path.stem):
        raise InputError(
            f"Nobody on the roster is called {path.stem}, and the file's {ID_NAME} is "
            f"{written[1]!r}. Say whose it is with --student."
        )
    return path.stem
