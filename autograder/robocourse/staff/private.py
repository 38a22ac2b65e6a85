"""Keeps grades and secrets out of git, out of a release, and from other users of the machine."""

import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from robocourse.errors import InputError
from robocourse.files import folder_holding, replacing, write

MANIFEST = ".release/manifest.json"  # every release has one
OWNER_ONLY, OWNER_AND_GROUP = 0o600, 0o660  # the TAs of a course may share a group


def require_private(folder: Path) -> None:
    """For a command that writes solutions, the secret or grades there."""
    if released := folder_holding(MANIFEST, folder):
        raise InputError(f"{released} is what students get. Choose a folder outside it.")


def write_private(path: Path, content: str | bytes, mode: int = OWNER_AND_GROUP) -> None:
    keep_from_git(path.parent, [path.name])
    write(path, content, mode)


def replacing_private(path: Path) -> AbstractContextManager[IO[bytes]]:
    keep_from_git(path.parent, [path.name])
    return replacing(path, OWNER_AND_GROUP)


def keep_from_git(folder: Path, names: list[str]) -> None:
    """Lists these files or folders in the `.gitignore` beside them, wherever that is."""
    path = folder / ".gitignore"
    if path.exists():
        lines = path.read_bytes().splitlines()
    else:
        lines = [b"# Grades and secrets, listed by robocourse.", b"/.gitignore"]
    patterns = [("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name)).encode() for name in names]
    if missing := [pattern for pattern in patterns if pattern not in lines]:
        write(path, b"\n".join([*lines, *missing, b""]))
