"""The runner that works on any system. It is for a student's own code, so it confines nothing."""

import multiprocessing
import os
import pickle
import signal
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

from robocourse.errors import InputError
from robocourse.runner.channel import Channel
from robocourse.runner.interface import Child

# Only the wall clock is portable, and it also counts whatever else a laptop is doing.
WALL_CLOCK_SLACK = 2


def exit_with_parent() -> None:
    """For a spawned process: however its parent ends, it must not stay behind."""

    def follow() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()


def serve_unconfined(link: socket.socket) -> None:
    """The whole life of a spawned child."""
    # Imported here, so that the parent can start this child before it imports NumPy itself.
    from robocourse.runner.server import Server

    exit_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends this one
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.environ["MPLBACKEND"] = "Agg"
    link.setblocking(True)
    Server(link).run()


class SpawnedChild:
    def __init__(self) -> None:
        self.link, theirs = socket.socketpair()
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(target=serve_unconfined, args=(theirs,))
        self._process.start()
        theirs.close()
        self._channel, self._importing = Channel(self.link), list[Path]()

    def preload(self, folder: Path) -> None:
        """Returns at once, so that the judge can do its own imports meanwhile."""
        self._importing.append(folder)
        with suppress(OSError):  # `wait` says so if the child has gone
            self._channel.send(pickle.dumps(folder))

    def wait(self) -> None:
        while self._importing:
            folder = self._importing.pop(0)
            try:
                problem = self._channel.receive().decode()
            except (EOFError, OSError):
                problem = f"Python crashed as it imported {folder}. Install the course again."
            if problem:
                self.stop()
                raise InputError(problem)

    def spent(self) -> float:
        return time.monotonic() / WALL_CLOCK_SLACK

    def inspect(self) -> None:
        return None

    def stop(self) -> int:
        self._process.kill()
        self._process.join()
        self.link.close()
        return self._process.exitcode or 0


class SpawnedRunner:
    """Plain processes, with no fork or signals. With `reuse`, a healthy child serves again."""

    def __init__(self, reuse: bool) -> None:
        self._reuse, self._idle = reuse, list[SpawnedChild]()

    def prepare(self, folder: Path) -> "SpawnedRunner":
        """Start on a chapter's imports. A child that served another chapter keeps its torch."""
        self._folder = folder
        self._idle = self._idle or [SpawnedChild()]
        self._idle[-1].preload(folder)
        return self

    def start(self) -> Child:
        if not self._idle:
            self.prepare(self._folder)
        (child := self._idle.pop()).wait()
        return child

    def release(self, child: Child) -> None:
        if self._reuse and isinstance(child, SpawnedChild):
            self._idle.append(child)
        else:
            child.stop()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()
