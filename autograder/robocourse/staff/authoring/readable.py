"""Gets at the text in a file, through archives, encodings and markup."""

import bz2
import codecs
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

# Formats are known by their first bytes, since a file can have any name.
DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    rb"\x1f\x8b\x08": gzip.decompress,
    rb"BZh\d1AY": bz2.decompress,
    rb"\xfd7zXZ": lzma.decompress,
}
OTHER_ARCHIVES = (b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd", b"\x04\x22\x4d\x18")  # zstd, lz4
# zipfile raises RuntimeError for a password, or for a method that it does not know.
UNPACKING_ERRORS = (
    *(OSError, EOFError, ValueError, RuntimeError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)


class ClosedArchiveError(Exception):
    """The archive is damaged, has a password, or is in a format that Python cannot open."""


def unpacked(name: str, data: bytes) -> list[tuple[str, bytes]] | None:
    """The name and content of each file in an archive. None if this is not an archive."""
    if data.startswith(OTHER_ARCHIVES):
        raise ClosedArchiveError
    try:
        for start, decompress in DECOMPRESSORS.items():
            if re.match(start, data):
                return [(name, decompress(data))]
        if data[257:262] == b"ustar" and b"\0" in data[:257]:
            with tarfile.open(fileobj=io.BytesIO(data)) as tar:
                files = ((each.name, tar.extractfile(each)) for each in tar if each.isfile())
                return [(f"{name}/{inner}", file.read()) for inner, file in files if file]
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return [(f"{name}/{e.filename}", archive.read(e)) for e in archive.infolist()]
    except UNPACKING_ERRORS as error:
        raise ClosedArchiveError from error
    return None


def decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    # Without a byte order mark, UTF-16 and UTF-32 store ASCII with zero bytes in between.
    return data.replace(b"\0", b"").decode("utf-8-sig", "replace")


def readings(name: str, data: bytes) -> list[str]:
    """The file's text. If it has markup, also what a browser would show."""
    text = decoded(data)
    if name.endswith((".ipynb", ".json")):
        with suppress(ValueError):
            text = "".join(strings_in(json.loads(text)))
    if not re.search(r"</[\w:]+>|<br\b|&#?\w+;", text):
        return [text]
    lines = re.sub(r"(?i)<br\b[^<>]*>|</(div|li|tr|p|\w+:p)>", "\n", text)
    shown = html.unescape(re.sub(r"<[^<>]*>", "", lines))
    without_line_numbers = re.sub(r"(?m)^[^\S\n]*\d+", "", shown)
    return [text, shown, without_line_numbers]


def strings_in(value: Any) -> Iterator[str]:
    """Every string among the values of parsed JSON or TOML."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)
