"""Turns a gradebook of version 1 into facts.

Version 1 counted whatever it had graded last. The facts are chosen so that the same work counts
now, unless it had replaced a TA's file, or holds no work and had replaced some.
"""

import itertools
import re
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from robocourse.model.chapter import Chapter
from robocourse.model.course import Course
from robocourse.model.flags import Flag, FlagKind
from robocourse.model.results import ChapterResult
from robocourse.model.submission import Submission
from robocourse.staff.gradebook import facts
from robocourse.staff.gradebook.attempts import Attempts, attempts_in, stood_for
from robocourse.staff.gradebook.facts import AnyFact, Transaction
from robocourse.staff.gradebook.records import Dossier, Recorded
from robocourse.staff.gradebook.store import FileStore
from robocourse.staff.intake import layouts
from robocourse.staff.intake.choosing import Chooser
from robocourse.staff.intake.hand_in import Content, HandIn, Sender, System
from robocourse.staff.intake.roster import Person
from robocourse.staff.intake.tables import SUMMARY
from robocourse.staff.versions import tests_version

TABLES = ("settings", "blobs", "results", "attempts", "changes", "rosters")
# Version 1 stored a flag as a sentence. Those about the roster are now worked out on reading.
FLAG_KINDS = {
    "Not graded": FlagKind.NOT_GRADED,
    "Nothing could be graded": FlagKind.NOTHING_TO_GRADE,
    "The grader itself failed": FlagKind.GRADER_FAILED,
    "The code tried": FlagKind.FORBIDDEN_ACTION,
    r"Different edited files|\d+ hand-ins": FlagKind.SEVERAL_VERSIONS,
}


class Attempt(Struct):
    """One student's file under one version of the tests."""

    origin: str
    digest: str = ""
    tests: str = ""
    name: str = ""
    file: str = ""
    time: datetime | None = None
    marked_late: bool = False
    return_as: str = ""
    own_ids: list[str] = []
    notes: list[str] = []
    flags: list[str] = []
    floors: dict[str, float] = {}


class Change(Struct):
    chapter: str
    student: str
    kind: Literal["score", "excused", "due", "time", "alias"]
    value: float | str | None
    who: str
    at: datetime
    item: str = ""
    reason: str = ""
    digest: str = ""

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(str(self.value))


class StoredRoster(Struct):
    people: list[Person]
    maxima: dict[str, str]


def course_root(connection: sqlite3.Connection) -> Path | None:
    found = dict(connection.execute("SELECT name, value FROM settings")).get("course")
    return Path(found) if found else None


def drop_tables(connection: sqlite3.Connection) -> None:
    for table in TABLES:
        connection.execute(f"DROP TABLE {table}")


class Migration:
    def __init__(
        self,
        connection: sqlite3.Connection,
        course: Course,
        files: FileStore,
        add_result: Callable[[ChapterResult], int],
    ) -> None:
        self._db, self._course = connection, course
        self._files, self._add_result = files, add_result
        self._commands = itertools.count(1)
        self._dossiers: dict[tuple[str, str], Dossier] = defaultdict(Dossier)
        self._results: dict[tuple[str, str, str], facts.Graded] = {}
        self._answers: dict[tuple[str, str, str], str] = {}  # by chapter, work and written item
        self._last_changes: dict[tuple[str, str, str], Change] = {}
        self._last_times: dict[tuple[str, str], Change] = {}  # by chapter and student
        self._enrolled: set[str] = set()

    def transactions(self) -> Iterator[Transaction]:
        for (packed,) in self._db.execute("SELECT zlib FROM blobs"):
            self._files.add(zlib.decompress(packed))
        settings = dict(self._db.execute("SELECT name, value FROM settings"))
        course = facts.CourseSet(root=str(self._course.root), secret=settings.get("secret", ""))
        yield self._upgrade([course, *self._rosters()])
        query = "SELECT chapter FROM attempts GROUP BY chapter ORDER BY min(id)"
        for (chapter,) in self._db.execute(query).fetchall():
            yield from self._chapter(chapter)
        rows = self._db.execute("SELECT json FROM changes ORDER BY id").fetchall()
        changes = [msgspec.json.decode(data, type=Change) for (data,) in rows]
        yield from self._decisions([each for each in changes if each.kind != "alias"])
        # A match moves all that is filed under its label so far, so these come last.
        yield from self._aliases([each for each in changes if each.kind == "alias"])
        if duplicates := list(self._duplicates(changes)):
            yield self._upgrade(duplicates)

    def _upgrade(self, made: list[AnyFact]) -> Transaction:
        now = datetime.now(UTC).replace(microsecond=0)
        return Transaction(next(self._commands), "upgrade the gradebook", "robocourse", now, made)

    def _rosters(self) -> Iterator[AnyFact]:
        for chapter, data in self._db.execute("SELECT chapter, json FROM rosters ORDER BY id"):
            old = msgspec.json.decode(data, type=StoredRoster)
            people = [each for each in old.people if not _is_a_row_of_totals(each)]
            self._enrolled |= {each.id for each in people}
            yield facts.RosterGiven(chapter=chapter, people=people, maxima=old.maxima)

    def _chapter(self, name: str) -> Iterator[Transaction]:
        query = "SELECT student, json, who, at FROM attempts WHERE chapter = ? ORDER BY id"
        rows = [
            (student, msgspec.json.decode(data, type=Attempt), who, at)
            for student, data, who, at in self._db.execute(query, [name])
        ]
        chapter = self._course.chapter(name) if name in self._course.entries else None
        chooser = Chooser(chapter) if chapter else None
        # Version 1's digest of the tests also covered the tool, so it cannot be checked now.
        # The newest one is taken to stand for the tests that the course has today.
        newest = next((row[1].tests for row in reversed(rows) if row[1].tests), "").split("/")[0]
        today = {newest: tests_version(chapter)} if chapter else {}
        command = next(self._commands)
        for (who, at), group in itertools.groupby(rows, key=lambda row: row[2:]):
            made = Transaction(command, f"grade {name}", who, datetime.fromisoformat(at), [])
            for student, attempt, _, _ in group:
                made.facts += self._arrival(name, student, attempt, chooser, made)
                made.facts += self._result(name, attempt, chapter, today)
                if attempt.floors:
                    kept = facts.MarksKept(
                        chapter=name, student=student, work=attempt.digest, scores=attempt.floors
                    )
                    made.facts.append(kept)
            if made.facts:
                yield made

    def _arrival(
        self, chapter: str, student: str, old: Attempt, chooser: Chooser | None, made: Transaction
    ) -> Iterator[AnyFact]:
        dossier = self._dossiers[chapter, student]
        earlier = attempts_in(dossier)
        last = dossier.arrivals[-1].fact if dossier.arrivals else None
        hand_in = self._hand_in(old, chooser)
        if last and _was_chosen_by_hand(old, hand_in, last):
            hand_in.system, hand_in.time = System.BY_HAND, None
            hand_in.stands_for = stood_for(hand_in, earlier)
        hand_in = _made_to_count(hand_in.identified(), earlier)
        if hand_in != last:
            dossier.arrivals.append(Recorded(hand_in, len(dossier.arrivals), made))
            yield facts.HandInSeen(chapter=chapter, student=student, hand_in=hand_in)
            yield facts.DownloadRead(chapter=chapter, name="", hand_ins={student: [hand_in.id]})
        if old.time and hand_in.system is System.MOODLE:
            yield facts.TimeGiven(
                chapter=chapter, student=student, hand_in=hand_in.id, value=old.time
            )

    def _hand_in(self, old: Attempt, chooser: Chooser | None) -> HandIn:
        hand_in = HandIn(
            system=System.FOLDERS,
            sender=Sender(old.origin, name=old.name),
            content=Content.WORK if old.digest else Content.UNREADABLE,
            time=old.time,
            marked_late=old.marked_late,
            return_as=old.return_as,
            own_ids=old.own_ids,
            flags=_typed(old.flags),
        )
        if old.digest:
            hand_in.files = {old.file: old.digest}
        if old.digest and chooser:
            found = chooser.inspect(old.file, Submission(self._files.read(old.digest)))
            hand_in.content = found.content
            hand_in.flags += found.flags
        if counted := re.match(r"Of (\d+) attempts", "".join(old.notes)):
            hand_in.attempts = int(counted[1])
        if moodle := layouts.MOODLE.match(old.return_as):
            hand_in.system, hand_in.sender = System.MOODLE, layouts.moodle_sender(moodle)
            hand_in.time = None  # it came from the worksheet
        elif layouts.BRIGHTSPACE.match(old.return_as):
            hand_in.system, hand_in.sender.keys = System.BRIGHTSPACE, {"name": old.name}
        elif layouts.canvas_name(old.return_as):
            hand_in.system, hand_in.sender.keys = System.CANVAS, {"lms": old.origin}
            hand_in.return_as, hand_in.number = layouts.canvas_attachment(old.file or old.return_as)
        elif layouts.BLACKBOARD.search(old.file):
            hand_in.system = System.BLACKBOARD
        return hand_in

    def _result(
        self, name: str, old: Attempt, chapter: Chapter | None, today: dict[str, str]
    ) -> Iterator[AnyFact]:
        key = name, old.digest, old.tests
        query = "SELECT json FROM results WHERE chapter = ? AND digest = ? AND tests = ?"
        if key not in self._results and (row := self._db.execute(query, key).fetchone()):
            stored: dict[str, Any] = msgspec.json.decode(row[0])
            flags = _typed(stored.pop("flags", []))
            result = replace(msgspec.convert(stored, ChapterResult), flags=flags)
            for item, mark in result.items.items():
                if mark.kind == "written":
                    self._answers[name, old.digest, item] = facts.answer_id(mark.answer)
                for picture in ("picture", "reference_picture"):
                    if found := getattr(mark, picture):
                        png = self._files.read(found.png.decode())
                        setattr(mark, picture, replace(found, png=png))
            version, *notes = old.tests.split("/")
            exercises_only = "exercises" in notes
            same_points = chapter is not None and _has_points_of(result, chapter, exercises_only)
            self._results[key] = facts.Graded(
                chapter=name,
                work=old.digest,
                tests=today.get(version, version) if same_points else version,
                grader=version,
                result=self._add_result(result),
                exercises_only=exercises_only,
                complete=result.complete,
            )
        if key in self._results:
            yield self._results[key]

    def _decisions(self, changes: list[Change]) -> Iterator[Transaction]:
        self._last_times = {(c.chapter, c.student): c for c in changes if c.kind == "time"}
        for (who, at, chapter), group in itertools.groupby(
            changes, key=lambda each: (each.who, each.at, each.chapter)
        ):
            if made := [fact for each in group for fact in self._decision(each)]:
                yield Transaction(next(self._commands), f"decide {chapter}", who, at, made)

    def _aliases(self, aliases: list[Change]) -> Iterator[Transaction]:
        """Each of a group has their own attempt, and the label's overrides went to the last."""
        last = {(each.chapter, each.student): each for each in aliases}
        if not last:
            return
        command = next(self._commands)
        for old in last.values():
            match = facts.Matched(chapter=old.chapter, label=old.student, students=[str(old.value)])
            yield Transaction(command, "match to the roster", old.who, old.at, [match])

    def _duplicates(self, changes: list[Change]) -> Iterator[AnyFact]:
        """Once a roster had replaced a student's own, their work was filed under its label."""
        # What a TA decided about a duplicate may not be meant for the student: a TA must match it.
        decided = {(each.chapter, each.student) for each in changes if each.kind != "time"}
        owners, labels = defaultdict(list), []
        for (chapter, student), dossier in self._dossiers.items():
            senders = {each.fact.sender.label for each in dossier.arrivals if each.fact.sender.keys}
            if student in self._enrolled:
                for label in senders:
                    owners[chapter, label].append(student)
            elif (chapter, student) not in decided:
                labels.append((chapter, student))
        for chapter, label in labels:
            if students := owners[chapter, label]:
                yield facts.Matched(chapter=chapter, label=label, students=students)

    def _decision(self, old: Change) -> Iterator[AnyFact]:
        about: dict[str, Any] = {"chapter": old.chapter, "student": old.student}
        if old.kind == "due":
            due = old.time if old.value else None
            yield facts.Extension(**about, value=due, reason=old.reason)
        elif old.kind == "time":
            yield from self._time_given(old)
        elif old.student == facts.EVERYONE:
            credit: Literal["full"] | None = None if old.value is None else "full"
            yield facts.ClassCredit(**about, item=old.item, value=credit, reason=old.reason)
        elif old.item:
            yield facts.ItemMark(
                **about,
                item=old.item,
                value=None if old.value is None else float(old.value),
                reason=old.reason,
                work=old.digest,
                answer=self._answer_read(old),
            )
        else:
            yield self._final_grade(old)

    def _time_given(self, old: Change) -> Iterator[AnyFact]:
        """Version 1 tied a time to a file's bytes, and heeded only a student's last time."""
        attempts = attempts_in(self._dossiers[old.chapter, old.student])
        holding = [each.id for each in attempts.every.values() if each.work == old.digest]
        if not holding or not attempts.counting:
            return
        counting, last = attempts.counting, self._last_times[old.chapter, old.student]
        counting_time = last.time if last.digest == counting.work else counting.time
        if old.digest == last.digest == counting.work:
            hand_in = counting.id
        elif counting_time and old.time > counting_time and old.digest != counting.work:
            # It would make a replaced file the newer one, so it is kept under no hand-in's id.
            hand_in = f"{holding[0]}-replaced"
        else:
            hand_in = holding[0]
        yield facts.TimeGiven(
            chapter=old.chapter,
            student=old.student,
            hand_in=hand_in,
            value=old.time,
            sheet=old.reason,
        )

    def _answer_read(self, old: Change) -> str:
        """A mark that is taken back is the last one given, whichever file is there by then."""
        key = old.chapter, old.student, old.item
        if old.value is not None:
            self._last_changes[key] = old
        marked = self._last_changes.get(key, old)
        return self._answers.get((old.chapter, marked.digest, old.item), "")

    def _final_grade(self, old: Change) -> facts.FinalGrade:
        """Version 1 kept an excuse and a grade side by side, and the excuse came first."""
        self._last_changes[old.chapter, old.student, old.kind] = old
        excuse, grade = (
            self._last_changes.get((old.chapter, old.student, kind))
            for kind in ("excused", "score")
        )
        final = facts.FinalGrade(chapter=old.chapter, student=old.student, value=None)
        if excuse and excuse.value:
            return replace(final, value=facts.EXCUSED, reason=excuse.reason)
        if grade and grade.value is not None:
            return replace(final, value=float(grade.value), reason=grade.reason, work=grade.digest)
        return replace(final, reason=old.reason)


def _typed(flags: list[str]) -> list[Flag]:
    kinds = FLAG_KINDS.items()
    return [Flag(kind, text) for text in flags for start, kind in kinds if re.match(start, text)]


def _is_a_row_of_totals(person: Person) -> bool:
    return bool(SUMMARY.fullmatch(" ".join(filter(None, person.row.values()))))


def _has_points_of(result: ChapterResult, chapter: Chapter, exercises_only: bool) -> bool:
    items = [item for item in chapter.items if item.kind == "exercise" or not exercises_only]
    stored = {name: mark.max_score for name, mark in result.items.items()}
    return stored == {item.name: item.points for item in items}


def _made_to_count(new: HandIn, earlier: Attempts) -> HandIn:
    """Version 1 let an older hand-in, or one that it had seen, replace the one that counted."""
    old = earlier.counting
    if old is None or old.by_hand:
        return new
    seen = new.id in earlier.every
    older = 0 < new.number < old.number or bool(new.time and old.time and new.time < old.time)
    if new.work == old.work and (seen or older):
        return replace(new, id=old.id, number=old.number)
    if seen:
        return replace(new, id=f"{new.id}-{len(earlier.every)}", number=0)
    if older:
        return replace(new, number=0)
    return new


def _was_chosen_by_hand(old: Attempt, new: HandIn, last: HandIn) -> bool:
    """Version 1 did not say so, but such a file has nothing that a download would have given it."""
    if new.system is not System.FOLDERS or (new.time and new.work != last.work) or not old.file:
        return False
    path = PurePosixPath(old.file)
    if old.origin in path.parent.parts:
        return False
    if last.system not in (System.FOLDERS, System.BY_HAND):
        return True
    # Among folders, a student's own file may also be in a zip, or be named after them.
    return len(path.parts) == 1 and path.stem != old.origin
