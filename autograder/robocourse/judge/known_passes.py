"""Spares the judge a test that it has already seen pass on the very same replies.

A test depends only on its seed and on what the student's code returns. So the calls that it made
for one student can be put straight to the next, until a reply differs.
"""

import hashlib
from collections import deque
from dataclasses import dataclass, field

from robocourse.judge.code import Send
from robocourse.runner.connection import CallError

MAX_BYTES = 1 << 20  # of requests kept for each test


@dataclass(slots=True)
class Step:
    request: bytes | None = None  # None where the test has passed
    after: dict[bytes, "Step"] = field(default_factory=dict)  # by the digest of the reply


class KnownPasses:
    """Every known way through one test under one secret."""

    def __init__(self) -> None:
        self._first: Step | None = None
        self._size = 0

    def follow(self, send: Send) -> "Conversation | None":
        """None if the code passes. Otherwise the test must run, on what is returned."""
        talk, step = Conversation(send), self._first
        while step and step.request is not None:
            step = step.after.get(talk.ask_ahead(step.request))
        return None if step else talk

    def add(self, talk: "Conversation | None") -> None:
        """Remembers a conversation on which the test has passed."""
        if talk is None or not talk.exchanges or talk.raised:
            return
        self._size += sum(len(request) for request, _ in talk.exchanges)
        if self._size <= MAX_BYTES:
            step = self._first = self._first or Step()
            for request, reply in talk.exchanges:
                step.request = request
                step = step.after.setdefault(_digest(reply), Step())


class Conversation:
    """A test's line to the student's code. Calls that were made ahead are not made twice."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._ahead: deque[tuple[bytes, bytes | CallError]] = deque()
        self.exchanges: list[tuple[bytes, bytes]] = []  # each request, and its reply
        self.last_request: bytes | None = None
        self.raised = False

    def ask_ahead(self, request: bytes) -> bytes:
        self._ahead.append((request, reply := self._ask(request)))
        return _digest(reply) if isinstance(reply, bytes) else b""

    def __call__(self, request: bytes) -> bytes:
        self.last_request = request
        asked, reply = self._ahead.popleft() if self._ahead else (None, b"")
        if asked != request:
            reply = self._ask(request)
        if isinstance(reply, CallError):
            self.raised = True
            raise reply
        self.exchanges.append((request, reply))
        return reply

    def _ask(self, request: bytes) -> bytes | CallError:
        try:
            return self._send(request)
        except CallError as error:
            return error


def _digest(reply: bytes) -> bytes:
    return hashlib.sha256(reply).digest()
