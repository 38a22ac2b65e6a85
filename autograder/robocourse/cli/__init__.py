"""The `robocourse` command. Commands import what they need late, so that each starts quickly."""

import atexit
import codecs
import gc
import io
import os
import sys

from robocourse.errors import InputError, message_of, spelt_out
from robocourse.threads import ONE_THREAD


def main() -> None:
    os.environ.update(ONE_THREAD)
    # Importing torch makes a great many objects that all stay. Searching them for garbage,
    # as they come and again at exit, would be much of the time that `check` takes.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    codecs.register_error("spelt out", spelt_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelt out")

    import sqlite3

    from robokit.chapters import ChapterCodeError

    from robocourse.cli.app import app

    try:
        app(prog_name="robocourse")
    except (InputError, ChapterCodeError, OSError, sqlite3.Error) as error:
        print(f"Error: {message_of(error)}", file=sys.stderr)
        sys.exit(2)
