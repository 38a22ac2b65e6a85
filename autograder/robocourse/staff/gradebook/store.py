"""Submitted files and pictures, kept beside the ledger. Each is named by its digest."""

import os
import zlib
from pathlib import Path

from robocourse.errors import InputError
from robocourse.files import write
from robocourse.staff.intake.hand_in import digest_of


class FileStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._sound: set[str] = set()
        self._unsynced: list[Path] = []

    def add(self, data: bytes) -> str:
        """Returns its digest. A copy that was lost or damaged is written again."""
        digest = digest_of(data)
        if digest not in self._sound and self.find(digest) is None:
            write(self.folder / digest, zlib.compress(data, 1))
            self._unsynced.append(self.folder / digest)
        self._sound.add(digest)
        return digest

    def read(self, digest: str) -> bytes:
        if (data := self.find(digest)) is None:
            raise InputError(
                f"{self.folder / digest} is missing or damaged. Copy the whole gradebook folder, "
                "or run `grade` on the download again, which puts the file back."
            )
        return data

    def sync(self) -> None:
        """Waits until the new files are on the disk. Call it before a fact refers to them."""
        for path in self._unsynced:
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        self._unsynced.clear()

    def find(self, digest: str) -> bytes | None:
        """None if it is missing or damaged. zlib keeps a checksum."""
        try:
            data = zlib.decompress((self.folder / digest).read_bytes())
        except (FileNotFoundError, zlib.error):
            return None
        self._sound.add(digest)
        return data
