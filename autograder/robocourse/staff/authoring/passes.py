"""Remembers which chapters have passed validation, so that `release` need not repeat it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import robokit

from robocourse.files import write
from robocourse.model.chapter import Chapter
from robocourse.model.course import PACKAGE
from robocourse.staff.authoring import bundle
from robocourse.staff.authoring.leaks import files_under

VALIDATING_CODE = (
    *(PACKAGE / name for name in ("model", "runner", "judge", "staff/grader", "staff/authoring")),
    Path(robokit.__path__[0]),
)


class PassRecord:
    """An empty file in the user's cache, named by a hash of all that validation depends on."""

    def __init__(self, chapter: Chapter) -> None:
        files = list(bundle.chapter_files(chapter).items())
        for folder in (chapter.solutions, *VALIDATING_CODE):
            for path in filter(Path.is_file, files_under(folder)):
                files.append((path.relative_to(folder).as_posix(), path.read_bytes()))
        hashes = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files)
        cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
        self._path = cache / "robocourse/passed" / hashlib.sha256(repr(hashes).encode()).hexdigest()

    def exists(self) -> bool:
        return os.path.isfile(self._path)

    def update(self, passed: bool) -> None:
        with suppress(OSError):  # a cache that cannot be written only costs time
            if passed:
                write(self._path, "")
            else:
                self._path.unlink()
