"""Proves on this machine, before any submission runs, that a child is confined."""

from pathlib import Path

from robocourse.sandbox import wire
from robocourse.sandbox.calls import Call
from robocourse.sandbox.launch import Launcher
from robocourse.sandbox.session import CallError, Session
from robocourse.sandbox.source import Block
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


def prove_confinement(launcher: Launcher, files: list[Path]) -> None:
    session = Session(launcher, [Block(None, PROBE)])
    try:
        session.begin(30, [])
        request = wire.pack(Call("attempt", ([str(path) for path in files],), {}, 0, False))
        readable = wire.decode(session.call(request))
    except CallError as error:
        raise NoSandboxError(f"confined code cannot import libraries ({error})") from None
    finally:
        session.close()
    if readable:
        advice = "without Landlock, close it to other users with chmod go-rwx"
        raise NoSandboxError(f"confined code can still read {readable[0]} ({advice})")
