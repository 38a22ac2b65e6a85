"""The judge's line to one child. It keeps the time limit, and ends a child that breaks a rule."""

import signal
import time

import msgspec

from robocourse.runner import wire
from robocourse.runner.channel import Channel
from robocourse.runner.interface import Child
from robocourse.runner.messages import Alert, Cause, Reply, decode_message

TICK = 0.05
MAX_ALERTS, MAX_TEXT = 30, 2500


class CallError(Exception):
    """A call gave no value."""

    def __init__(self, cause: Cause, text: str, owner: str = "") -> None:
        super().__init__(text)
        self.cause, self.text, self.owner = cause, text[:MAX_TEXT], owner[:100]


class Connection:
    def __init__(self, child: Child, alerts: list[str]) -> None:
        """What the child tries and may not do is added to `alerts`."""
        self.child, self._alerts = child, alerts
        self._stopped_at: float | None = None
        child.link.settimeout(TICK)
        self._channel = Channel(child.link, wire.MAX_BYTES, self._watch)
        self.allow(0)

    @property
    def alive(self) -> bool:
        return self._stopped_at is None

    def clock(self) -> float:
        """Seconds charged to the child in its whole life."""
        return self.child.spent() if self._stopped_at is None else self._stopped_at

    def allow(self, seconds: float) -> None:
        """Starts a new time limit."""
        self._seconds, self._began = seconds, self.clock()
        now = time.monotonic()
        # The backstop is for a child stuck in the kernel, so no busy machine comes near it.
        self._next_look, self._backstop = now + TICK, now + 60 + 30 * seconds

    def spent(self) -> float:
        """Seconds used of the current limit."""
        return self.clock() - self._began

    def send(self, data: bytes) -> None:
        try:
            self._channel.send(data)
        except OSError:
            raise self.stop(Cause.CRASH) from None

    def receive(self) -> Reply:
        while True:
            self._watch()
            try:
                reply = decode_message(self._channel.receive())
            except (EOFError, OSError):
                raise self.stop(Cause.CRASH) from None
            except (ValueError, RecursionError, msgspec.MsgspecError):
                raise self.garbled() from None
            if not isinstance(reply, Alert):
                return reply
            self._alert(reply.text)

    def garbled(self) -> CallError:
        """Ends a child that has said something out of turn."""
        self._alert("write to the grader's own connection")
        return self.stop(Cause.CRASH, "The code interfered with its connection to the grader.")

    def stop(self, cause: Cause, text: str = "") -> CallError:
        """Ends the child, and returns the error to raise."""
        self._stopped_at = self.child.spent()
        status = self.child.stop()
        if status < 0:
            name = signal.strsignal(-status) or f"signal {-status}"
            return CallError(cause, text or f"The code crashed Python ({name}).")
        return CallError(cause, text or f"The code made Python exit, with status {status}.")

    def _watch(self) -> None:
        if (now := time.monotonic()) < self._next_look:
            return
        self._next_look = now + TICK * 0.9
        if excess := self.child.inspect():
            self._alert(f"use more than its share: it {excess}")
            raise self.stop(Cause.CRASH, f"The code {excess}.")
        if self.spent() > self._seconds or now > self._backstop:
            limit = f"The code was still running after its {self._seconds:g} s."
            raise self.stop(Cause.TIMEOUT, f"{limit} Is there a loop that never ends?")

    def _alert(self, action: str) -> None:
        if action[:200] not in self._alerts and len(self._alerts) < MAX_ALERTS:
            self._alerts.append(action[:200])
