"""Whole messages over a socket, with a size limit and a way to give up."""

import contextlib
import socket
from collections.abc import Callable

HEADER = 4


class Channel:
    """`on_wait` is called whenever the socket's timeout passes, and raises to give up."""

    def __init__(
        self,
        link: socket.socket,
        limit: int = 1 << 31,
        on_wait: Callable[[], None] = lambda: None,
    ) -> None:
        self._link, self._limit, self._on_wait = link, limit, on_wait
        self._buffer = bytearray()

    def send(self, data: bytes) -> None:
        rest = memoryview(len(data).to_bytes(HEADER) + data)
        while rest:
            with contextlib.suppress(TimeoutError):
                rest = rest[self._link.send(rest) :]
            if rest:
                self._on_wait()

    def receive(self) -> bytes:
        """Raises EOFError if the other end has gone, and ValueError past the size limit."""
        while True:
            if len(self._buffer) >= HEADER:
                end = HEADER + int.from_bytes(self._buffer[:HEADER])
                if end > self._limit:
                    raise ValueError("oversized message")
                if len(self._buffer) >= end:
                    data = bytes(self._buffer[HEADER:end])
                    del self._buffer[:end]
                    return data
                self._on_wait()
            try:
                if not (more := self._link.recv(1 << 16)):
                    raise EOFError
                self._buffer += more
            except TimeoutError:
                self._on_wait()
