"""Reading what people typed, and writing so that an interruption tears nothing."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from robocourse.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from None


def folder_holding(name: str, start: Path) -> Path | None:
    """The nearest folder with that file, from `start` upwards."""
    folders = start.resolve(), *start.resolve().parents
    return next((folder for folder in folders if (folder / name).is_file()), None)


def write(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Text is UTF-8 with LF on every system."""
    with replacing(path, mode) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A file to write to, which replaces `path` whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.draft")
    try:
        with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
            yield file
        draft.replace(path)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)  # nobody asked for the draft
        raise


def back_up(path: Path, folder: Path) -> Path:
    """A copy in `folder`, under a name that is still free."""
    names = (folder / f"{path.stem}.{number}.backup" for number in itertools.count(1))
    write(copy := next(name for name in names if not name.exists()), path.read_bytes())
    return copy
