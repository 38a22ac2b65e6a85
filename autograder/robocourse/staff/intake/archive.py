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
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}  # in a Python environment of any name
ENVIRONMENT_FOLDERS = {"bin", "Scripts", "lib", "Lib", "lib64", "include", "share", "etc"}
CODE = (".py", ".ipynb", ".py.txt")
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


Parts = tuple[str, ...]  # a path


class RefusedError(Exception):
    """One student's work cannot be opened safely."""


@dataclass(frozen=True, slots=True)
class Entry:
    parts: Parts
    size: int = 0
    opener: Callable[[], bytes] = bytes
    danger: str = ""
    is_link: bool = False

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
            # A link is never followed. It matters only if it stands where the work might.
            harmless = entry.is_link and not entry.path.lower().endswith((*CODE, ".zip"))
            if entry.danger and not harmless:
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


def beside(paths: Iterable[Parts], marks: set[str], names: set[str]) -> set[Parts]:
    """Where each of `names` would be, in every folder that holds one of `marks`."""
    folders = {
        parts[:depth] for parts in paths for depth, part in enumerate(parts) if part in marks
    }
    return {(*folder, name) for folder in folders for name in names}


def lies_in(parts: Parts, places: set[Parts]) -> bool:
    return bool(places) and any(parts[: depth + 1] in places for depth in range(len(parts)))


def _is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith("._")


def _folder(folder: str, parts: Parts) -> Iterator[Entry]:
    try:
        children = list(os.scandir(folder))
    except OSError as error:
        yield Entry((*parts, ""), danger=f"cannot be read ({error.strerror})")
        return
    if any(child.name in ENVIRONMENT_MARKS for child in children):
        children = [child for child in children if child.name not in ENVIRONMENT_FOLDERS]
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
            yield Entry(here, danger="is a link or a special file", is_link=True)


def _read_file(path: str) -> bytes:
    return Path(path).read_bytes()


def _zip(archive: zipfile.ZipFile, above: Parts) -> Iterator[Entry]:
    members = [(info, _parts_of(info)) for info in archive.infolist()]
    installed = beside((parts for _, parts in members), ENVIRONMENT_MARKS, ENVIRONMENT_FOLDERS)
    for info, parts in members:
        danger, is_link = "", False
        if ".." in parts or info.filename.startswith(("/", "\\")):
            danger = "points outside its archive"
        elif (
            any(map(_is_clutter, parts)) or info.is_dir() or not parts or lies_in(parts, installed)
        ):
            continue
        elif stat.S_ISLNK(info.external_attr >> 16):
            danger, is_link = "is a link", True
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            danger = "is compressed in a way whose size cannot be limited"
        opener = partial(_read_member, archive, info)
        yield Entry(above + parts, info.file_size, opener, danger, is_link)


def _parts_of(info: zipfile.ZipInfo) -> Parts:
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS and Canvas write UTF-8 names without saying so
        name = name.encode("cp437", "replace").decode(errors="replace")
    return tuple(clean(part) for part in re.split(r"[/\\]", name) if part not in ("", "."))


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as member:
        return member.read(info.file_size + 1)  # a bound, since the stated size may be a lie
