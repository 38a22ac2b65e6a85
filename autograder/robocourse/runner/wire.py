"""How values cross between the judge and a child. Pickles go in; only plain data comes out."""

import dataclasses
import io
import pickle
import sys
from collections import deque
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

MAX_BYTES = 8 << 20
ARRAY, TENSOR, TUPLE = 1, 2, 3
SCALARS = {int, float, bool, str, bytes, type(None)}
NUMBER_TYPES = {np.dtype(code).str: np.dtype(code) for code in "?bhiqlBHIQLefd"}

_pack_plain = msgspec.msgpack.Encoder().encode
_decode_array = msgspec.msgpack.Decoder(tuple[str, list[int], bytes]).decode


class NotPlainError(TypeError):
    """A value that is not made of numbers, text, arrays and containers."""


def encode(value: object) -> bytes:
    try:
        data = _pack_plain(_plain(value))
    except (RecursionError, OverflowError, UnicodeError):
        raise NotPlainError("a value that is too large or too deeply nested") from None
    if len(data) > MAX_BYTES - (64 << 10):
        raise NotPlainError(f"more than {MAX_BYTES >> 20} MB of data")
    return data


def decode(data: bytes | memoryview, *, tensors: bool = False) -> Any:
    """The value back. Tensors become arrays unless asked for. Raises ValueError if malformed."""
    try:
        return (_with_tensors if tensors else _without_tensors)(data)
    except (msgspec.MsgspecError, RecursionError, KeyError, TypeError) as error:
        raise ValueError("malformed data") from error


def _plain(value: Any) -> Any:
    if type(value) in SCALARS:
        return value
    if isinstance(value, np.ndarray):
        return _array(ARRAY, value)
    if isinstance(value, np.generic) and type(item := value.item()) in SCALARS:
        return item
    if isinstance(value, tuple):
        return Ext(TUPLE, _pack_plain([_plain(each) for each in value]))
    if isinstance(value, list | deque | range):
        return [each if type(each) in SCALARS else _plain(each) for each in value]
    if isinstance(value, dict):
        return {_key(key): _plain(each) for key, each in value.items()}
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return _array(TENSOR, value.numpy(force=True))
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    for base in (int, float, str):
        if isinstance(value, base):
            return base(value)
    raise NotPlainError(f"an object of type {type(value).__name__}")


def _key(key: Any) -> Any:
    return tuple(map(_key, key)) if isinstance(key, tuple) else _plain(key)


def _array(code: int, array: np.ndarray) -> Any:
    if array.dtype.str not in NUMBER_TYPES:
        return _plain(array.tolist())
    return Ext(code, _pack_plain((array.dtype.str, array.shape, array.tobytes())))


def _decoder(tensors: bool) -> Callable[[bytes | memoryview], Any]:
    def extension(code: int, data: memoryview) -> Any:
        if code == TUPLE:
            return tuple(decode(data, tensors=tensors))
        kind, shape, raw = _decode_array(data)
        # An empty array can claim any length, and a loop over it would never end.
        if not raw and np.prod([max(n, 1) for n in shape], dtype=object) > MAX_BYTES:
            raise ValueError("malformed data")
        array = np.frombuffer(raw, NUMBER_TYPES[kind]).reshape(shape).copy()
        return _tensor(array) if tensors and code == TENSOR else array

    return msgspec.msgpack.Decoder(ext_hook=extension).decode


_with_tensors, _without_tensors = _decoder(True), _decoder(False)


def _tensor(array: np.ndarray, requires_grad: bool = False) -> Any:
    import torch

    return torch.from_numpy(array).requires_grad_(requires_grad)


def _rebuild_array(kind: str, shape: tuple[int, ...], raw: bytearray) -> np.ndarray:
    return np.ndarray(shape, kind, raw)


def _reduce_array(array: np.ndarray) -> Any:
    if array.dtype.str not in NUMBER_TYPES:
        return array.__reduce__()
    return _rebuild_array, (array.dtype.str, array.shape, bytearray(array.tobytes()))


def _reduce_generator(rng: np.random.Generator) -> Any:
    # Pickled as it is, a Generator would show its seed and repeat itself on every call.
    return np.random.default_rng, (int(rng.integers(1 << 63)),)


def pack(request: object) -> bytes:
    """Pickle by name, never by value, so no code from `solutions/` can travel to a child."""
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream, protocol=5)
    table: dict[type, Any] = {np.ndarray: _reduce_array, np.random.Generator: _reduce_generator}
    if torch := sys.modules.get("torch"):
        table[torch.Tensor] = lambda t: (_tensor, (t.numpy(force=True), t.requires_grad))
    pickler.dispatch_table = table
    pickler.dump(request)
    return stream.getvalue()
