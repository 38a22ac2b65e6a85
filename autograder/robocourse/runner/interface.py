"""What the judge needs from whatever runs a student's code.

`SpawnedRunner` works on any system, and `ConfinedRunner` is the staff's sandbox.
"""

import socket
from typing import Protocol


class Child(Protocol):
    link: socket.socket

    def spent(self) -> float:
        """Seconds charged to the child so far."""

    def inspect(self) -> str | None:
        """Called every so often. Says what the child overuses, if anything."""

    def stop(self) -> int:
        """End the child. Its exit status, or minus the signal that it died of."""


class Runner(Protocol):
    def start(self) -> Child: ...

    def release(self, child: Child) -> None:
        """Take back a child that is still healthy."""

    def close(self) -> None: ...
