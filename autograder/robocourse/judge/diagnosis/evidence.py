"""What a diagnosis is made from, and what it is."""

from dataclasses import dataclass
from typing import Any

from robocourse.judge.examples import Parameters, inputs_of
from robocourse.judge.ladder import Rung
from robocourse.judge.trial import Failure, Trial


@dataclass(frozen=True)
class Diagnosis:
    name: str | None  # None for a fact about the failures that does not name their cause
    says: str


@dataclass(frozen=True)
class Observation:
    """One rung of the ladder, and how the code did on it."""

    inputs: dict[str, Any]
    failure: Failure | None


def observations_in(trial: Trial, parameters: Parameters) -> list[Observation]:
    """Where some values are wrong, a rung with a mere slip counts as passed."""
    counted = {id(each) for each in trial.serious or trial.failures}
    outcomes = [(each.case, each if id(each) in counted else None) for each in trial.failures]
    outcomes += [(case, None) for case in trial.passed]
    return [
        Observation(inputs_of(case.call, parameters)[1], failure)
        for case, failure in outcomes
        if isinstance(case, Rung)
    ]
