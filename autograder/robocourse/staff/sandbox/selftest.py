"""Proves on this machine, before any submission runs, that a child is confined."""

from pathlib import Path

from robocourse.judge.code import FileProxy
from robocourse.model.chapter import Chapter
from robocourse.model.submission import Source
from robocourse.runner.connection import CallError
from robocourse.runner.interface import Runner
from robocourse.runner.session import Session
from robocourse.staff.sandbox.confined import NoSandboxError

PROBE = """
def attempt(paths):
    import colorsys, numpy.polynomial  # neither is loaded yet, as a student's imports may not be
    return [path for path in paths if opens(path)]

def opens(path):
    try:
        open(path, "rb").close()
    except OSError:
        return False
    return True
"""


def prove_confinement(runner: Runner, chapter: Chapter, files: list[Path]) -> None:
    session = Session(runner, Source.of_text(PROBE), chapter)
    try:
        session.begin(30)
        readable = FileProxy(session.call, chapter.folder, 0).attempt([*map(str, files)])
    except CallError as error:
        raise NoSandboxError(f"confined code cannot import libraries ({error})") from None
    finally:
        session.close()
    if readable:
        advice = "without Landlock, close it to other users with chmod go-rwx"
        raise NoSandboxError(f"confined code can still read {readable[0]} ({advice})")
