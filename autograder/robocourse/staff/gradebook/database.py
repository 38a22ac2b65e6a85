"""The SQLite file under the ledger: two tables of numbered rows, which only ever grow."""

import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec

VERSION = 2
# The file may be sound, though it is locked, closed to this user or on a full disk.
MACHINE_ERRORS = tuple(
    f"SQLITE_{name}" for name in ("BUSY", "CANTOPEN", "FULL", "IOERR", "PERM", "READONLY")
)
Table = Literal["transactions", "outcomes"]
TABLES: tuple[Table, ...] = ("transactions", "outcomes")


class DamagedError(Exception):
    """The file is not as robocourse left it."""


@contextmanager
def detecting_damage() -> Iterator[None]:
    """Turns the many ways in which SQLite meets a damaged file into DamagedError."""
    try:
        yield
    except (sqlite3.DatabaseError, UnicodeDecodeError, zlib.error, msgspec.DecodeError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(MACHINE_ERRORS):
            raise
        raise DamagedError(str(error)) from None


class Database:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise DamagedError("it is missing")
        if not path.stat().st_size:
            raise DamagedError("it is empty")
        self.connection = sqlite3.connect(path, timeout=120, isolation_level=None)

    @staticmethod
    def create(path: Path) -> None:
        """The file appears whole, so an empty one is always a damaged one."""
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            draft = Path(folder, path.name)
            with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                connection.execute("BEGIN")
                create_tables(connection)
                connection.execute("COMMIT")
            with suppress(FileExistsError):  # another command has just made it
                os.link(draft, path)

    def close(self) -> None:
        self.connection.close()

    @property
    def version(self) -> int:
        return self.connection.execute("PRAGMA user_version").fetchone()[0]

    @contextmanager
    def locked(self, mode: Literal["DEFERRED", "IMMEDIATE"]) -> Iterator[None]:
        """All or nothing. DEFERRED is for reading, and IMMEDIATE keeps other writers out."""
        self.connection.execute(f"BEGIN {mode}")
        with self.connection:
            yield

    def verify(self) -> None:
        """Raises DamagedError unless the file's structure and every row are sound."""
        if (verdict := self.connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise DamagedError(verdict.splitlines()[-1])
        # SQLite's own count of each table's rows shows whether the last ones have gone.
        added = dict(self.connection.execute("SELECT name, seq FROM sqlite_sequence"))
        for table in TABLES:
            if sum(1 for _ in self.rows(table)) != added.get(table, 0):
                raise DamagedError(f"some of its {table} are missing")

    def rows(self, table: Table, after: int = 0) -> Iterator[bytes]:
        query = f"SELECT id, checksum, CAST(data AS BLOB) FROM {table} WHERE id > ? ORDER BY id"
        for expected, row in enumerate(self.connection.execute(query, [after]), after + 1):
            yield _checked(table, expected, row)

    def row(self, table: Table, number: int) -> bytes:
        query = f"SELECT id, checksum, CAST(data AS BLOB) FROM {table} WHERE id = ?"
        return _checked(table, number, self.connection.execute(query, [number]).fetchone())

    def append(self, table: Table, data: bytes) -> int:
        """Returns the new row's number."""
        query = f"INSERT INTO {table} (checksum, data) VALUES (?, ?)"
        number = self.connection.execute(query, [zlib.crc32(data), data]).lastrowid
        assert number is not None
        return number

    def copy_to(self, path: Path) -> None:
        draft = path.with_name(f".{os.getpid()}.draft")
        path.parent.mkdir(exist_ok=True)
        try:
            with closing(sqlite3.connect(draft)) as copy:
                self.connection.backup(copy)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def create_tables(connection: sqlite3.Connection) -> None:
    for table in TABLES:
        columns = (
            "id INTEGER PRIMARY KEY AUTOINCREMENT, checksum INTEGER NOT NULL, data BLOB NOT NULL"
        )
        connection.execute(f"CREATE TABLE {table} ({columns})")
    connection.execute(f"PRAGMA user_version = {VERSION}")


def _checked(table: Table, number: int, row: tuple[int, int, bytes] | None) -> bytes:
    if row is None or row[2] is None or row[:2] != (number, zlib.crc32(row[2])):
        raise DamagedError(f"row {number} of its {table} has changed")
    return row[2]
