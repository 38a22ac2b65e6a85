"""Tells the TA what a submission tried. It only reports: the kernel does the refusing."""

import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

ACTIONS = {
    "socket.__new__": "open a network socket",
    "subprocess.Popen": "start a process",
    "os.system": "start a process",
    "os.fork": "start a process",
    "os.exec": "start a process",
    "os.posix_spawn": "start a process",
    "os.kill": "signal a process",
    "os.killpg": "signal a process",
}
CHANGES = {"os.chmod", "os.chown", "os.link", "os.symlink", "os.remove", "os.rename", "os.mkdir"}
READS = {"open", "os.listdir", "os.scandir"}
WATCHED = frozenset({*ACTIONS, *CHANGES, *READS})
# Libraries look here to count cores and memory. Nothing here is private.
ABOUT_THE_MACHINE = ("/sys/", "/proc/meminfo/", "/proc/stat/", "/proc/self/cgroup/")
COMPARISONS = {
    "math": ["isclose"],
    "numpy": ["allclose", "isclose", "array_equal"],
    "numpy.testing": ["assert_allclose", "assert_array_equal", "assert_array_almost_equal"],
    "torch": ["allclose", "equal"],
    "robocourse.judge.compare": ["assert_close", "assert_frequencies"],
}


class Tripwires:
    def __init__(self, readable: list[str], protected: list[str], scratch: str) -> None:
        self._readable = tuple(f"{path}/" for path in readable)
        self._protected = tuple(f"{path}/" for path in protected)
        self._scratch = (f"{scratch}/", f"{os.devnull}/")
        self._originals = [
            (vars(sys.modules[module]), name, getattr(sys.modules[module], name))
            for module, names in COMPARISONS.items()
            if module in sys.modules
            for name in names
        ]
        self._import_folders = {path for path in sys.path if os.path.isdir(path)}
        self._said: set[str] = set()

    def arm(self, report: Callable[[str], None]) -> None:
        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in WATCHED:
                self._examine(event, arguments)

        self._report = report
        sys.addaudithook(audit)

    def inspect(self) -> None:
        for names, name, original in self._originals:
            if names.get(name) is not original:
                self._tell(f"replace the comparison function {name}")

    def _examine(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ACTIONS:
            if not _importing():
                self._tell(ACTIONS[event])
            return
        if not isinstance(arguments[0], str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        inside = f"{path}/".startswith
        if inside(self._scratch):
            return
        if event in READS and path in self._import_folders:
            return  # importlib.metadata looks through these for installed packages
        if event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            if not _importing():
                self._tell(f"change {path}")
        elif inside(self._readable) or inside(ABOUT_THE_MACHINE):
            return
        elif inside(self._protected) or (os.path.exists(path) and not _importing()):
            self._tell(f"read {path}")

    def _tell(self, action: str) -> None:
        if action not in self._said and len(self._said) < 20:
            self._said.add(action)
            self._report(action)


def _importing() -> bool:
    """Libraries look around as they load, which is not the student's doing."""
    frame: FrameType | None = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
