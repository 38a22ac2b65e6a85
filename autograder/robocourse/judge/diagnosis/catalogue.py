"""Known mistakes. Code that gives the same wrong values on the same inputs gets the same advice."""

import hashlib
import math
import re
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from robocourse.errors import InputError
from robocourse.judge.compare import as_numbers
from robocourse.judge.display import show
from robocourse.judge.ladder import Rung
from robocourse.judge.mismatch import Mismatch
from robocourse.judge.trial import Case, Failure, Trial
from robocourse.runner.connection import CallError
from robocourse.runner.messages import Cause

FILE_NAME = "diagnoses.json"
TIMEOUT = "timeout"
SAMPLED = 12  # values that are kept of a test's wrong result
PLACE = re.compile(r" \(([^()]*, )?line \d+\)")


class Symptom(Struct, array_like=True):
    """How one case failed. It holds outputs, never code."""

    how: str
    values: list[float] = []
    atol: float = 0
    rtol: float = 0
    draws: int = 0


Symptoms = dict[str, Symptom]  # by case


class KnownMistake(Struct):
    exercise: str
    name: str
    says: str
    symptoms: Symptoms

    @property
    def is_endless(self) -> bool:
        return any(symptom.how == TIMEOUT for symptom in self.symptoms.values())


def symptoms_of(trial: Trial) -> Symptoms:
    return {_key(failure.case): _symptom(failure) for failure in trial.failures}


def signature_of(trial: Trial) -> str:
    """Equal for answers that are wrong in the same way."""
    coarse = [(k, s.how, [f"{v:.2e}" for v in s.values]) for k, s in symptoms_of(trial).items()]
    return _digest(repr(coarse))


def look_up(trial: Trial, known: list[KnownMistake]) -> KnownMistake | None:
    """The one nearest match. Two different mistakes that fit equally well name nothing."""
    found = matches(symptoms_of(trial), known)
    return found[0] if len({each.name for each in found}) == 1 else None


def matches(seen: Symptoms, known: list[KnownMistake]) -> list[KnownMistake]:
    """The nearest of the mistakes that fail the very same cases, with the same results."""
    if all(symptom.how == TIMEOUT for symptom in seen.values()):
        return []  # any endless loop looks like any other
    alike = [each for each in known if each.symptoms.keys() == seen.keys()]
    gaps = [max(_gap(seen[key], each.symptoms[key]) for key in seen) for each in alike]
    return [each for each, gap in zip(alike, gaps, strict=True) if gap == min(gaps) and gap <= 1]


def read_catalogue(folder: Path) -> list[KnownMistake]:
    try:
        return msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=list[KnownMistake])
    except (OSError, msgspec.MsgspecError):
        advice = "Restore it, or as the author run `robocourse build`."
        raise InputError(f"{folder / FILE_NAME} is missing or damaged. {advice}") from None


def catalogue_text(known: list[KnownMistake]) -> str:
    """One line for each mistake. Tolerances are left out, as each run brings its own."""
    lines = []
    for each in known:
        symptoms = {key: [s.how, s.values] for key, s in each.symptoms.items()}
        record = msgspec.structs.asdict(each) | {"symptoms": symptoms}
        lines.append(msgspec.json.encode(record).decode())
    return "[\n" + ",\n".join(lines) + "\n]\n"


def _gap(seen: Symptom, known: Symptom) -> float:
    """At most 1 if the two agree, within the tolerance of the comparison that failed."""
    if seen.how != known.how:
        return math.inf
    pairs = zip(seen.values, known.values, strict=False)
    return max((abs(a - b) / _tolerance(seen, b) for a, b in pairs), default=0)


def _tolerance(seen: Symptom, value: float) -> float:
    if seen.draws:  # three standard errors of the difference between two shares
        return 3 * math.sqrt(2 * abs(value * (1 - value)) / seen.draws) + 1e-9
    return seen.atol + max(seen.rtol, 1e-4) * abs(value) + 1e-9


def _key(case: Case) -> str:
    return case.name.rpartition("/")[2] if isinstance(case, Rung) else _digest(case.name)


def _symptom(failure: Failure) -> Symptom:
    if failure.cause is Cause.TIMEOUT:
        return Symptom(TIMEOUT)
    where = "@" + ",".join(map(str, failure.lines))
    if mismatch := failure.mismatch:
        symptom = _wrong_result(mismatch, isinstance(failure.case, Rung))
    elif isinstance(failure.error, CallError) or type(failure.error) is not AssertionError:
        symptom = Symptom(PLACE.sub("", failure.problem)[:90])
    else:
        symptom = Symptom("AssertionError")
    symptom.how += where
    if isinstance(failure.case, Rung):  # there are many, so each is kept short
        symptom.how = _digest(symptom.how)[:3]
    return symptom


def _wrong_result(mismatch: Mismatch, brief: bool) -> Symptom:
    if mismatch.actual is None:
        return Symptom(mismatch.sentence)
    if (numbers := as_numbers(mismatch.actual)) is None or not numbers.size:
        return Symptom(show(mismatch.actual, 60))
    flat = np.clip(np.nan_to_num(numbers.ravel()), -1e30, 1e30)
    if brief:
        # One number stands for them all. asinh keeps a huge entry from hiding the others.
        weights = 1 + np.arange(len(flat)) * math.sqrt(2) % 1
        total = float(f"{weights @ np.arcsinh(flat):.6g}")
        atol = 2 * (mismatch.atol + mismatch.rtol) * math.sqrt(len(flat))
        return Symptom(f"{mismatch.what}{numbers.shape}", [total], atol)
    if len(flat) > SAMPLED:
        picked = flat[np.linspace(0, len(flat) - 1, SAMPLED - 1).astype(int)]
        flat = np.append(picked, np.average(flat, weights=np.linspace(1, 2, len(flat))))
    values = [float(f"{value:.6g}") for value in flat]
    return Symptom(str(numbers.shape), values, mismatch.atol, mismatch.rtol, mismatch.draws)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
