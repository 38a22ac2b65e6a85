"""A chapter's tests, collected once. They are pytest tests, but the judge calls them directly."""

import hmac
import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from robokit.chapters import import_from

from robocourse.errors import InputError
from robocourse.judge.code import FileProxy, Send

PUBLIC = "public"  # stands in for the secret wherever a student will see the inputs
MODULES = ("experiments", "probes")
FIXTURES = ("student", "reference", "rng", *MODULES)


@dataclass(frozen=True)
class Test:
    name: str
    function: Callable[..., None]
    fixtures: tuple[str, ...]
    sentence: str  # what it expects, in words that give nothing away


@dataclass(frozen=True, eq=False)
class ChapterSecret:
    """The seeds that the course's secret gives one chapter's tests. An export has only these."""

    seeds: dict[str, tuple[int, int]]  # by test


Secret = str | ChapterSecret


def collect(folder: Path, file: str) -> dict[str, list[Test]]:
    """The tests of each item. `test_q_update__stops_at_the_end` belongs to `q_update`."""
    path = folder / f"{file}.py"
    if not path.is_file():
        raise InputError(f"{path} is missing.")
    found = defaultdict(list)
    for name, function in vars(import_from(folder, file)).items():
        if name.startswith("test_") and inspect.isfunction(function):
            fixtures = tuple(inspect.signature(function).parameters)
            if hasattr(function, "pytestmark") or not set(fixtures) <= set(FIXTURES):
                allowed = ", ".join(FIXTURES)
                raise InputError(f"{path}: {name} may have no marks, and only take {allowed}.")
            sentence = " ".join((function.__doc__ or "").split())
            item = name.removeprefix("test_").partition("__")[0]
            found[item].append(Test(name, function, fixtures, sentence))
    return dict(found)


@cache
def seeds(secret: Secret, chapter: str, test: str) -> tuple[int, int]:
    """One seed for the test's inputs, and an unrelated one that the child may see."""
    if isinstance(secret, ChapterSecret):
        return secret.seeds[test]
    digest = hmac.digest(secret.encode(), f"{chapter}/{test}".encode(), "sha256")
    return int.from_bytes(digest[:24]), int.from_bytes(digest[24:28])


def fixture(name: str, folder: Path, test: str, secret: Secret, files: dict[str, Send]) -> Any:
    """One argument of a test. `files` says how to reach `student` and `reference`."""
    inputs, visible = seeds(secret, folder.name, test)
    if name == "rng":
        return np.random.default_rng(inputs)
    if name in ("student", "reference"):
        return FileProxy(files[name], folder, visible)
    return import_from(folder, name)
