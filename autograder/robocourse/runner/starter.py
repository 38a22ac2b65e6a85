"""Loads a submission into a new child. If a statement hangs, another child loads it without."""

from collections.abc import Sequence

from robocourse.model.submission import Source
from robocourse.runner import wire
from robocourse.runner.analysis import IMPORT_SECONDS
from robocourse.runner.connection import CallError, Connection
from robocourse.runner.interface import Runner
from robocourse.runner.magics import as_python
from robocourse.runner.messages import Cause, Load, Loaded, Running, SkipKind, Skipped

PARSE_SECONDS, LOAD_SECONDS = 5, 30
SLOW_STATEMENTS = 3  # after this many, only what the exercises and answers need is run
MAX_RESTARTS = 12
MAX_NOTES, MAX_NOTE_LENGTH = 30, 400
HASTE = "After those, only the statements that your exercises and answers need were run."


class Starter:
    def __init__(
        self, runner: Runner, source: Source, exercises: Sequence[str], answers: Sequence[str]
    ) -> None:
        self._runner, self._source = runner, as_python(source)
        self._exercises, self._answers = list(exercises), list(answers)
        self._stuck: dict[str, Skipped] = {}  # by the statement's key
        self._error: CallError | None = None
        self._running: Running | None = None
        self.alerts: list[str] = []
        self.skipped: list[Skipped] = []
        self.calls: dict[str, list[str]] = {}

    def start(self) -> Connection:
        """A child that has loaded the file. Raises CallError if none can."""
        budget: float = LOAD_SECONDS
        while self._error is None:
            connection = Connection(self._runner.start(), self.alerts)
            began = connection.clock()
            try:
                self._load(connection, deadline=began + budget)
                return connection
            except CallError as error:
                budget -= connection.clock() - began
                self._learn_from(error, may_retry=budget > 0)
        raise self._error

    def _load(self, connection: Connection, deadline: float) -> None:
        needed_only, self._running = len(self._stuck) >= SLOW_STATEMENTS, None
        skip = frozenset(self._stuck)
        connection.allow(PARSE_SECONDS)
        connection.send(
            wire.pack(Load(self._source, self._exercises, self._answers, skip, needed_only))
        )
        while isinstance(reply := connection.receive(), Running):
            self._running = reply
            if (left := deadline - connection.clock()) < 0:
                raise connection.stop(Cause.TIMEOUT, "The file takes too long to load.")
            connection.allow(min(left, IMPORT_SECONDS, reply.seconds))
        if not isinstance(reply, Loaded):
            raise connection.garbled()
        skipped = [*self._stuck.values(), *reply.skipped][:MAX_NOTES]
        self.skipped = [Skipped(each.kind, each.text[:MAX_NOTE_LENGTH]) for each in skipped]
        if needed_only:
            self.skipped.append(Skipped(SkipKind.HARMLESS, HASTE))
        self.calls = {
            name: [other for other in self._exercises if other in reply.calls.get(name, ())]
            for name in self._exercises
        }

    def _learn_from(self, error: CallError, may_retry: bool) -> None:
        running = self._running
        # A child that names a statement which it was told to skip is lying.
        knows_where = running is not None and running.key not in self._stuck
        if running and knows_where and may_retry and len(self._stuck) < MAX_RESTARTS:
            why = "runs too long" if error.cause is Cause.TIMEOUT else "ends the program"
            text = f"Skipped {running.place[:80]}: it {why}."
            self._stuck[running.key] = Skipped(SkipKind.FAILED, text)
        else:
            self._error = CallError(error.cause, f"The file did not load. {error}")
            self.skipped = [Skipped(SkipKind.UNLOADABLE, self._error.text)]
