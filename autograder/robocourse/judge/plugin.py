"""Gives plain `pytest` the judge's fixtures, in one process, so that a debugger works."""

from pathlib import Path
from typing import Any

import pytest


def _fixture(request: pytest.FixtureRequest, name: str) -> Any:
    from robocourse.judge.code import in_process
    from robocourse.judge.suite import PUBLIC, fixture
    from robocourse.runner.loader import load_here

    here = request.path.parent
    files = {}
    if name in ("student", "reference"):
        loaded = request.config.stash.setdefault(_PROGRAMS, {})
        if here not in loaded:
            loaded[here] = load_here(here / f"{here.name}.py")
        for skipped in loaded[here].skipped:
            print(skipped.text)
        files[name] = in_process(loaded[here])
    folder = here.parents[1] / "assignments" / here.name
    return fixture(name, folder, request.node.name, PUBLIC, files)


_PROGRAMS = pytest.StashKey[dict[Path, Any]]()


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """The chapter's file in the test's own folder."""
    return _fixture(request, "student")


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Any:
    return _fixture(request, "reference")


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    return _fixture(request, "rng")


@pytest.fixture
def experiments(request: pytest.FixtureRequest) -> Any:
    return _fixture(request, "experiments")


@pytest.fixture
def probes(request: pytest.FixtureRequest) -> Any:
    return _fixture(request, "probes")
