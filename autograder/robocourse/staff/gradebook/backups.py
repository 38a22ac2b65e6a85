"""Automatic copies of the ledger. The stored files never change, so they need none."""

from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from robocourse.staff.gradebook.database import Database

KEPT = 10
VERSION_1 = "version-1.sqlite"  # the file as it was before its migration, which is never deleted
STAMP = "%Y-%m-%dT%H-%M-%S.%fZ"


class Backups:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def newest_first(self) -> list[Path]:
        return sorted(self.folder.glob("*Z_*.sqlite"), reverse=True)

    def ensure(self, database: Database, state: str) -> None:
        """Makes a copy, unless the newest one already is of this `state` of the ledger."""
        earlier = self.newest_first()
        if earlier and earlier[0].stem.endswith(f"_{state}"):
            return
        database.copy_to(self.folder / f"{datetime.now(UTC):{STAMP}}_{state}.sqlite")
        for path in earlier[KEPT - 1 :]:
            path.unlink(missing_ok=True)

    def put_back(self, backup: Path, target: Path) -> Path | None:
        """Whatever `target` held is kept among the backups. Returns its new place."""
        kept = None
        if target.exists():
            kept = target.replace(self.folder / f"damaged-{datetime.now(UTC):{STAMP}}")
        # SQLite would apply the damaged file's journal to the good one.
        target.with_name(f"{target.name}-journal").unlink(missing_ok=True)
        with closing(Database(backup)) as database:
            database.copy_to(target)
        return kept
