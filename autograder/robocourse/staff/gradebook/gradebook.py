"""The gradebook: an SQLite file whose history only grows, each write whole or not at all."""

import getpass
import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from robocourse.errors import InputError
from robocourse.judge.results import Picture, Result
from robocourse.staff.intake.roster import Person, Roster

FILE_NAME = "gradebook.sqlite"
# The nth script takes a gradebook from version n to n + 1. Released ones are never edited.
MIGRATIONS = [
    """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE blobs (digest TEXT PRIMARY KEY, zlib BLOB NOT NULL);
    CREATE TABLE results (
        chapter TEXT, digest TEXT, tests TEXT, json BLOB NOT NULL,
        PRIMARY KEY (chapter, digest, tests));
    CREATE TABLE attempts (
        id INTEGER PRIMARY KEY, chapter TEXT, student TEXT, json BLOB NOT NULL, who TEXT, at TEXT);
    CREATE INDEX attempts_by_student ON attempts (chapter, student, id);
    CREATE TABLE changes (id INTEGER PRIMARY KEY, json BLOB NOT NULL);
    CREATE TABLE rosters (id INTEGER PRIMARY KEY, chapter TEXT, json BLOB NOT NULL)
    """
]
EVERYONE = "*"
NOT_GRADED = "Not graded"  # starts the flag of an attempt with no file


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


class Attempt(Struct, omit_defaults=True):
    """One student's file under one version of the tests."""

    origin: str  # who the download said it was
    digest: str = ""  # empty if there was no file to grade
    tests: str = ""
    name: str = ""
    file: str = ""
    time: datetime | None = None
    marked_late: bool = False
    return_as: str = ""
    own_ids: list[str] = []  # what its STUDENT_ID may be
    notes: list[str] = []
    flags: list[str] = []
    floors: dict[str, float] = {}  # marks that a regrade was told not to lower


class Change(Struct):
    """Something that a person decided. A value of None takes the earlier decision back."""

    chapter: str
    student: str
    kind: Literal["score", "excused", "due", "time", "alias"]
    value: float | str | None
    item: str = ""
    reason: str = ""
    digest: str = ""  # of the file that the person was looking at
    who: str = field(default_factory=_user)
    at: str = field(default_factory=_now)


Decisions = dict[tuple[str, str], Change]  # those that hold for one student, by kind and item


class StoredRoster(Struct):
    people: list[Person]
    maxima: dict[str, str]


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Gradebook:
    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder, self.path = folder, folder / FILE_NAME
        if create:
            folder.mkdir(parents=True, exist_ok=True, mode=0o770)
        elif not self.path.is_file():
            raise InputError(f"{folder} has no gradebook. Give the --out folder of `grade`.")
        self._db = sqlite3.connect(self.path, timeout=120, isolation_level=None)
        try:
            self._migrate()
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path} cannot be opened: {error}.") from None

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Takes the write lock first, so that what is read inside cannot change meanwhile."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def _migrate(self) -> None:
        if self._version() == len(MIGRATIONS):
            return
        with self.writing():
            if (version := self._version()) > len(MIGRATIONS):
                raise InputError(f"{self.path} is from a newer robocourse. Upgrade to open it.")
            for script in MIGRATIONS[version:]:
                for statement in script.split(";"):
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self) -> int:
        return self._db.execute("PRAGMA user_version").fetchone()[0]

    def _one(self, query: str, *values: object) -> bytes | None:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None

    @property
    def course_root(self) -> Path | None:
        found = self._one("SELECT value FROM settings WHERE name = 'course'")
        return Path(str(found)) if found else None

    @property
    def secret_fingerprint(self) -> str:
        return str(self._one("SELECT value FROM settings WHERE name = 'secret'") or "")

    def belongs_to(self, root: Path, secret_fingerprint: str) -> None:
        rows = [("course", str(root)), ("secret", secret_fingerprint)]
        self._db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)

    def add_blob(self, data: bytes) -> str:
        if not self._one("SELECT 1 FROM blobs WHERE digest = ?", digest := digest_of(data)):
            self._db.execute("INSERT INTO blobs VALUES (?, ?)", [digest, zlib.compress(data, 1)])
        return digest

    def blob(self, digest: str) -> bytes:
        return zlib.decompress(self._one("SELECT zlib FROM blobs WHERE digest = ?", digest) or b"")

    def add_result(self, digest: str, tests: str, result: Result) -> None:
        """Pictures are stored apart, once each, since most of a class has the same ones."""
        for mark in result.items.values():
            mark.picture, mark.reference_picture = (
                each and Picture(self.add_blob(each.png).encode(), each.alt)
                for each in (mark.picture, mark.reference_picture)
            )
        row = result.chapter, digest, tests, msgspec.json.encode(result)
        self._db.execute("INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?)", row)

    def result(self, chapter: str, digest: str, tests: str) -> Result | None:
        query = "SELECT json FROM results WHERE chapter = ? AND digest = ? AND tests = ?"
        found = self._one(query, chapter, digest, tests)
        return msgspec.json.decode(found, type=Result) if found else None

    def png(self, picture: Picture) -> bytes:
        """The image behind a stored result's picture."""
        return self.blob(picture.png.decode())

    def add_attempt(self, chapter: str, student: str, attempt: Attempt) -> None:
        row = chapter, student, msgspec.json.encode(attempt), _user(), _now()
        self._db.execute("INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def attempt(self, chapter: str, student: str) -> Attempt | None:
        """The one that counts."""
        query = "SELECT json FROM attempts WHERE chapter = ? AND student = ? ORDER BY id DESC"
        found = self._one(f"{query} LIMIT 1", chapter, student)
        return msgspec.json.decode(found, type=Attempt) if found else None

    def history(self, student: str) -> Iterator[tuple[str, Attempt, str, str]]:
        query = "SELECT chapter, json, who, at FROM attempts WHERE student = ? ORDER BY id"
        for chapter, data, who, at in self._db.execute(query, [student]).fetchall():
            yield chapter, msgspec.json.decode(data, type=Attempt), who, at

    def handed_in(self) -> list[tuple[str, str]]:
        """Every chapter and student with an attempt."""
        return self._db.execute("SELECT DISTINCT chapter, student FROM attempts").fetchall()

    def add_changes(self, changes: Iterable[Change]) -> None:
        rows = [[msgspec.json.encode(change)] for change in changes]
        self._db.executemany("INSERT INTO changes VALUES (NULL, ?)", rows)

    def changes(self) -> list[Change]:
        rows = self._db.execute("SELECT json FROM changes ORDER BY id").fetchall()
        return [msgspec.json.decode(data, type=Change) for (data,) in rows]

    def add_roster(self, chapter: str, roster: Roster) -> None:
        data = msgspec.json.encode(StoredRoster(list(roster.people.values()), roster.maxima))
        query = "SELECT json FROM rosters WHERE chapter = ? ORDER BY id DESC LIMIT 1"
        if data != self._one(query, chapter):
            self._db.execute("INSERT INTO rosters VALUES (NULL, ?, ?)", [chapter, data])

    def roster(self, chapter: str | None = None) -> Roster:
        """The chapter's own, or else the newest."""
        query = "SELECT chapter, json FROM rosters ORDER BY chapter IS ? DESC, id DESC LIMIT 1"
        if not (row := self._db.execute(query, [chapter]).fetchone()):
            return Roster()
        stored = msgspec.json.decode(row[1], type=StoredRoster)
        if row[0] != chapter:
            for person in stored.people:
                person.keys.pop("participant", None)  # Moodle's numbers hold for one assignment
        return Roster(stored.people, stored.maxima)
