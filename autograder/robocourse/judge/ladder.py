"""The ladder: public inputs, each with what the reference gave. `build` records it.

With it `check` can compare, and both commands can diagnose, without the reference's code.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from robocourse.errors import InputError
from robocourse.files import read_text
from robocourse.judge import compare
from robocourse.judge.code import Send, result_in
from robocourse.judge.json_values import from_json
from robocourse.judge.mismatch import Comparison, Mismatch
from robocourse.runner import wire
from robocourse.runner.messages import Call

FILE_NAME = "ladder.json"
FORMAT = 1


@dataclass(frozen=True, eq=False)
class Rung:
    """One call and its right result. Both are decoded only when they are needed."""

    name: str
    folder: Path
    record: dict[str, Any]

    @property
    def decides(self) -> bool:
        """Whether every answer is run on it. The others only help to explain a failure."""
        return self.record["decides"]

    @cached_property
    def call(self) -> Call:
        target, args, kwargs = from_json(self.record["call"], self.folder)
        return Call(target, tuple(args), kwargs, self.record["seed"], True)

    @cached_property
    def request(self) -> bytes:
        return wire.pack(self.call)

    @cached_property
    def _checks(self) -> list[list[Any]]:
        return from_json(self.record["checks"], self.folder)

    def run(self, send: Send) -> None:
        result = result_in(send(self.request))
        for how, path, expected, what, rtol, atol in self._checks:
            actual = _part_of(result, path)
            match Comparison(how):
                case Comparison.VALUES:
                    compare.assert_close(actual, expected, what, rtol=rtol, atol=atol)
                case Comparison.GRADIENT:
                    compare.assert_gradient(actual, expected, what, rtol=rtol, atol=atol)
                case Comparison.INTEGERS:
                    compare.assert_integers(actual, what)


Ladder = dict[str, list[Rung]]  # by exercise


def ladder_of(records: dict[str, list[dict[str, Any]]], folder: Path) -> Ladder:
    return {
        exercise: [Rung(f"{exercise}/{number}", folder, each) for number, each in enumerate(rungs)]
        for exercise, rungs in records.items()
    }


def read_ladder(folder: Path) -> Ladder:
    """It is empty for a chapter that has no such file."""
    path = folder / FILE_NAME
    if not path.exists():
        return {}
    try:
        stored = json.loads(read_text(path))
        if stored["format"] == FORMAT:
            return ladder_of(stored["rungs"], folder)
    except (ValueError, KeyError, TypeError, AttributeError):
        advice = "Restore it, or as the author run `robocourse build`."
        raise InputError(f"{path} is damaged. {advice}") from None
    raise InputError(f"{path} is from a newer robocourse. Upgrade robocourse to read it.")


def ladder_text(ladder: Ladder) -> str:
    """One line for each rung."""
    exercises = [
        f'"{exercise}":[\n'
        + ",\n".join(json.dumps(each.record, separators=(",", ":")) for each in rungs)
        + "\n]"
        for exercise, rungs in ladder.items()
    ]
    return f'{{"format":{FORMAT},"rungs":{{\n' + ",\n".join(exercises) + "\n}}\n"


def _part_of(result: Any, path: list[Any]) -> Any:
    part, what = result, compare.RESULT
    for key in path:
        try:
            part = part[key]
        except (KeyError, IndexError, TypeError):
            wanted = f"a dict with the key {key!r}"
            if isinstance(key, int):
                wanted = f"a tuple of {max(key + 1, 2)} items or more"
            raise Mismatch(what, f"should be {wanted}", part, None) from None
        what = compare.name_of_part(key, what) if isinstance(key, int) else f"the entry {key!r}"
    return part
