"""Random terms. `make terms SEED=7 TERMS=200` plays more. NO_SHRINK=1 reports a failure at once."""

import os

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from . import tool
from .lms import SYSTEMS
from .machine import Term
from .player import MATTERED, PLAYED

KINDS = [
    *(f"a term in {system}" for system in SYSTEMS),
    *("download", "a resubmission", "a damaged or wrong file", "a download of other code"),
    *("an old download", "the second section's roster", "a group's hand-in", "match"),
    *("a TA's file", "fresh times", "last week's times", "times with an unknown id"),
    *("an item's override", "credit for everyone", "a final grade", "an excuse", "auto"),
    *("to-mark.csv", "an old sheet", "an appeal", "an extension", "an outside column"),
    *("remove", "undo", "undoing an undo", "a new policy", "a regrade", "--never-lower"),
    *("a kill", "damage and restore", "an import", "an import with zeros"),
    "a grade typed into Canvas",
]


@pytest.fixture(autouse=True)
def quick_grader(monkeypatch):
    monkeypatch.setattr(tool.pool, "_grade", tool.remembered_grade)
    PLAYED.clear()
    MATTERED.clear()
    yield
    for kind in sorted(PLAYED):
        print(f"{kind:32}{PLAYED[kind]:6} played{MATTERED[kind]:6} mattered")


def play(terms, chosen_seed, systems=SYSTEMS, shrink=False):
    options = settings(
        max_examples=terms,
        stateful_step_count=30,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(chosen_seed)(lambda: Term(systems)), settings=options)


def never_mattered():
    return [kind for kind in KINDS if not MATTERED[kind]]


def test_a_few_terms():
    for chosen_seed, system in enumerate(SYSTEMS):
        play(4, chosen_seed, [system])
    # An edit of the steps, or a new Hypothesis, changes the terms. More are played if need be,
    # with folders, which allow every kind of step.
    for chosen_seed in range(10, 40):
        if never_mattered():
            play(4, chosen_seed, ["folders"])
    assert not never_mattered()


@pytest.mark.full
def test_many_terms():
    play(
        int(os.environ.get("TERMS") or 200),
        int(os.environ.get("SEED") or 1),
        shrink=not os.environ.get("NO_SHRINK"),
    )
