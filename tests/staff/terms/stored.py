"""Checks that nothing stored is ever lost."""

import sqlite3
import zlib
from contextlib import closing

from .lms import csv_rows
from .views import OUT

DATABASE = OUT / "gradebook.sqlite"


def database_rows():
    with closing(sqlite3.connect(f"file:{DATABASE}?mode=ro", uri=True)) as database:
        own = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        tables = database.execute(own).fetchall()
        return {(t, row) for (t,) in tables for row in database.execute(f"SELECT * FROM {t}")}


class Stored:
    def __init__(self):
        self.rows, self.files = set(), set()
        self.handed_in = set()  # the bytes of each file in a download that was accepted
        self.typed = set()  # (chapter, answer id, score, comment), until the row is applied

    def check(self):
        rows = database_rows()
        files = {(p.name, zlib.decompress(p.read_bytes())) for p in (OUT / "files").glob("[!.]*")}
        assert self.rows <= rows, "gradebook.sqlite has lost or changed a row"
        assert self.files <= files, "files/ has lost or changed a file"
        assert not self.handed_in - {data for _, data in files}, "a hand-in was not kept"
        self.rows, self.files = rows, files
        for chapter, *typed in self.typed:
            sheet = csv_rows(OUT / chapter / "to-mark.csv")
            kept = [[row["answer id"], row["score"], row["comment"]] for row in sheet]
            assert typed in kept, f"{chapter}/to-mark.csv has lost {typed}"
