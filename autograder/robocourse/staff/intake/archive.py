"""Lists a folder or a zip without unpacking it. Nothing is written, and no link is followed."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from robocourse.errors import InputError
from robocourse.staff.intake.tables import clean

MAX_ENTRIES = 1_000_000  # in a download
MAX_STUDENT_ENTRIES, MAX_STUDENT_BYTES, MAX_NESTING = 20_000, 500 << 20, 4
CLUTTER = {"__MACOSX", ".ipynb_checkpoints", "__pycache__", ".DS_Store", "Thumbs.db"}
CLUTTER |= {".git", ".venv", "venv", "site-packages", "node_modules"}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class RefusedError(Exception):
    """One student's work cannot be opened safely."""


@dataclass(frozen=True, slots=True)
class Entry:
    parts: tuple[str, ...]
    size: int = 0
    opener: Callable[[], bytes] = bytes
    danger: str = ""

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def read(self) -> bytes:
        if self.danger or self.size > MAX_STUDENT_BYTES:
            raise RefusedError(f"{self.path} {self.danger or 'is too large'}")
        try:
            return self.opener()
        except DAMAGE as error:
            raise RefusedError(f"{self.path} cannot be read ({error})") from None


def entries_of(path: Path) -> list[Entry]:
    if path.is_dir():
        return sorted(_folder(str(path), ()), key=lambda entry: entry.parts)
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise InputError(f"{path} is damaged or incomplete. Download it again.") from None
    if len(archive.filelist) > MAX_ENTRIES:
        raise InputError(f"{path} holds more than {MAX_ENTRIES:,} files.")
    return sorted(_zip(archive, ()), key=lambda entry: entry.parts)


def unpacked(entries: Iterable[Entry]) -> Iterator[Entry]:
    """One student's files, with zips opened. Sizes are checked before anything is read."""
    count = size = 0

    def visit(level: Iterable[Entry], depth: int) -> Iterator[Entry]:
        nonlocal count, size
        for entry in (level := list(level)):
            count, size = count + 1, size + entry.size
            if entry.danger:
                raise RefusedError(f"{entry.path} {entry.danger}")
        if count > MAX_STUDENT_ENTRIES or size > MAX_STUDENT_BYTES:
            limits = f"{MAX_STUDENT_BYTES >> 20} MB or {MAX_STUDENT_ENTRIES:,} files"
            raise RefusedError(f"it unpacks to more than {limits}")
        for entry in level:
            if not entry.path.lower().endswith(".zip"):
                yield entry
            elif depth == MAX_NESTING:
                raise RefusedError(f"zips are nested more than {MAX_NESTING} deep")
            else:
                try:
                    inner = zipfile.ZipFile(io.BytesIO(entry.read()))
                except DAMAGE:
                    raise RefusedError(f"{entry.path} is a damaged zip") from None
                yield from visit(_zip(inner, entry.parts), depth + 1)

    return visit(entries, 0)


def _is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith("._")


def _folder(folder: str, parts: tuple[str, ...]) -> Iterator[Entry]:
    try:
        children = list(os.scandir(folder))
    except OSError as error:
        yield Entry((*parts, ""), danger=f"cannot be read ({error.strerror})")
        return
    if parts and not children:
        yield Entry((*parts, ""))  # so that a student with an empty folder is still listed
    for child in children:
        here = (*parts, clean(child.name.encode(errors="replace").decode()))
        if child.name == ".git" and parts:
            yield Entry(here)  # the mark of a clone
        elif _is_clutter(child.name):
            continue
        elif child.is_dir(follow_symlinks=False) and len(parts) < 100:
            yield from _folder(child.path, here)
        elif child.is_file(follow_symlinks=False):
            yield Entry(here, child.stat().st_size, partial(_read_file, child.path))
        else:
            yield Entry(here, danger="is a link or a special file")


def _read_file(path: str) -> bytes:
    return Path(path).read_bytes()


def _zip(archive: zipfile.ZipFile, above: tuple[str, ...]) -> Iterator[Entry]:
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS and Canvas write UTF-8 names without saying so
            name = name.encode("cp437", "replace").decode(errors="replace")
        parts = tuple(clean(part) for part in re.split(r"[/\\]", name) if part not in ("", "."))
        danger = ""
        if ".." in parts or name.startswith(("/", "\\")):
            danger = "points outside its archive"
        elif any(map(_is_clutter, parts)) or info.is_dir() or not parts:
            continue
        elif stat.S_ISLNK(info.external_attr >> 16):
            danger = "is a link"
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            danger = "is compressed in a way whose size cannot be limited"
        yield Entry(above + parts, info.file_size, partial(_read_member, archive, info), danger)


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as member:
        return member.read(info.file_size + 1)  # a bound, since the stated size may be a lie
