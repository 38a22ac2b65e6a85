"""What a test gets as `student` and `reference`: a file's functions, wherever they run."""

import hashlib
import math
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from robokit.chapters import import_from
from robokit.experiment import final

from robocourse.judge.compare import is_gradient
from robocourse.judge.mismatch import Mismatch, Slip, SlipKind, listener
from robocourse.runner import wire
from robocourse.runner.calls import BadResultError, perform
from robocourse.runner.loader import Program
from robocourse.runner.messages import Call

Send = Callable[[bytes], bytes]
REMEMBERED_BYTES = 64 << 20


class NotANumberError(BadResultError):
    """The result holds a NaN."""


class FileProxy:
    """`code.f(x)` calls the file's `f` on a copy of `x`. Tensors come back as arrays."""

    def __init__(self, send: Send, folder: Path, seed: int, guarded: bool = True) -> None:
        self._send, self._folder, self._seed, self._guarded = send, folder, seed, guarded

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **kwargs: self._call(name, args, kwargs, self._guarded)

    def probe(self, probe: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Run `probe(file, *args, **kwargs)` beside the file, and bring back its result."""
        __tracebackhide__ = True
        return self._call(probe, args, kwargs, self._guarded)

    def experiment(self, name: str, /, **settings: Any) -> Any:
        """The last frame of one of the chapter's experiments."""
        __tracebackhide__ = True
        function = getattr(import_from(self._folder, "experiments"), name)
        return self._call(final, (function, settings), {}, guarded=False)

    def _call(
        self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any], guarded: bool
    ) -> Any:
        __tracebackhide__ = True
        self._seed = (self._seed + 1) % (1 << 32)
        request = wire.pack(Call(target, args, kwargs, self._seed, guarded))
        return result_in(self._send(request), guarded)


def result_in(reply: bytes, guarded: bool = True) -> Any:
    """What a call returned. Raises or reports what no exercise may do."""
    __tracebackhide__ = True
    try:
        result, changed = wire.decode(reply)
        changes = [(str(name)[:80], str(argument)[:80]) for name, argument in changed.items()]
    except (ValueError, TypeError, AttributeError):
        raise BadResultError("The result could not be read.") from None
    if guarded and _has_nan(result):
        raise NotANumberError("The result contains NaN. Look for 0/0, inf - inf or log(0).")
    for name, argument in changes[:1]:
        mismatch = Mismatch(f"the function {name}", f"changed its argument {argument}", None, None)
        listener().slipped(Slip(SlipKind.CHANGED_ARGUMENT, mismatch))
    listener().returned(result)
    return result


def in_process(program: Program) -> Send:
    def send(request: bytes) -> bytes:
        __tracebackhide__ = True
        return perform(program, pickle.loads(request))

    return send


def remembering(send: Send) -> Send:
    """The same inputs come round for every student, so the reference works once per class."""
    kept: dict[bytes, bytes] = {}
    size = 0

    def cached(request: bytes) -> bytes:
        nonlocal size
        key = hashlib.sha256(request).digest()
        if (reply := kept.pop(key, None)) is None:
            reply = send(request)
            size += len(reply) + 200
            while size > REMEMBERED_BYTES and kept:
                size -= len(kept.pop(next(iter(kept)))) + 200
        kept[key] = reply
        return reply

    return cached


def _has_nan(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind == "f" and bool(np.isnan(value).any())
    if isinstance(value, dict):
        value = [each for key, each in value.items() if not is_gradient(key)]
    if isinstance(value, list | tuple):
        return any(_has_nan(each) for each in value if type(each) is not int)
    return isinstance(value, float) and math.isnan(value)
