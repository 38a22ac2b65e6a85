"""The ledger's facts sorted for look-up, without those that were undone."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from robocourse.staff.gradebook import facts
from robocourse.staff.gradebook.facts import AnyDecision, AnyFact, Transaction, subject_of
from robocourse.staff.intake.hand_in import HandIn
from robocourse.staff.intake.roster import Roster

T = TypeVar("T", covariant=True)
D = TypeVar("D", bound=AnyDecision)


class Recorded(NamedTuple, Generic[T]):
    fact: T
    position: int  # in the ledger
    transaction: Transaction


@dataclass
class Dossier:
    """All that concerns one student in one chapter, oldest first."""

    arrivals: list[Recorded[HandIn]] = field(default_factory=list)
    decisions: list[Recorded[AnyDecision]] = field(default_factory=list)
    kept: list[Recorded[facts.MarksKept]] = field(default_factory=list)

    def decided(self, kind: type[D], about: str = "", answer: str = "") -> Recorded[D] | None:
        """The decision in force on one subject. `about` is an item's name or a hand-in's id."""
        for each in reversed(self.decisions):
            if isinstance(each.fact, kind) and subject_of(each.fact) == (kind, about, answer):
                if each.fact.value is None:
                    return None
                return Recorded(each.fact, each.position, each.transaction)
        return None

    def joined(self, other: "Dossier") -> "Dossier":
        def merged(first: list[Recorded[T]], second: list[Recorded[T]]) -> list[Recorded[T]]:
            return sorted(first + second, key=lambda each: each.position)

        return Dossier(
            merged(self.arrivals, other.arrivals),
            merged(self.decisions, other.decisions),
            merged(self.kept, other.kept),
        )


class Records:
    def __init__(self, transactions: list[Transaction]) -> None:
        self.undone = undone_commands(transactions)
        self.rosters: list[tuple[str, Roster]] = []
        self.downloads: list[facts.DownloadRead] = []
        self.hand_ins: dict[tuple[str, str, str], HandIn] = {}  # by chapter, student and id
        self.dossiers: dict[str, dict[str, Dossier]] = defaultdict(dict)  # by chapter and student
        self.results: dict[tuple[str, str], list[Recorded[facts.Graded]]] = defaultdict(list)
        self.open_runs: dict[int, facts.RunBegan] = {}  # by command
        self.matches: list[Recorded[facts.Matched]] = []
        self.removed: dict[str, int] = {}  # the command that removed each student
        self.columns: dict[str, facts.OutsideColumn] = {}
        self.exports: list[Recorded[facts.Exported]] = []
        self.solutions_released: dict[str, datetime] = {}
        position = 0
        for transaction in transactions:
            in_force = transaction.command not in self.undone
            for fact in transaction.facts:
                position += 1
                # An undone command's result is still true, and a later one may have reused it.
                if in_force or isinstance(fact, (*facts.PERMANENT, facts.Graded)):
                    self._add(fact, position, transaction)

    def dossier(self, chapter: str, student: str) -> Dossier:
        return self.dossiers[chapter].get(student) or Dossier()

    def _open_dossier(self, chapter: str, student: str) -> Dossier:
        if (dossier := self.dossiers[chapter].get(student)) is None:
            dossier = self.dossiers[chapter][student] = Dossier()
        return dossier

    def _add(self, fact: AnyFact, position: int, transaction: Transaction) -> None:
        match fact:
            case facts.HandInSeen():
                self.hand_ins[fact.chapter, fact.student, fact.hand_in.id] = fact.hand_in
            case facts.Graded():
                self.results[fact.chapter, fact.work].append(Recorded(fact, position, transaction))
            case facts.Decision():
                dossier = self._open_dossier(fact.chapter, fact.student)
                dossier.decisions.append(Recorded(fact, position, transaction))
            case facts.MarksKept():
                dossier = self._open_dossier(fact.chapter, fact.student)
                dossier.kept.append(Recorded(fact, position, transaction))
            case facts.DownloadRead():
                self.downloads.append(fact)
                for student, ids in fact.hand_ins.items():
                    arrivals = self._open_dossier(fact.chapter, student).arrivals
                    for each in ids:
                        hand_in = self.hand_ins[fact.chapter, student, each]
                        arrivals.append(Recorded(hand_in, position, transaction))
            case facts.Withdrawn():
                dossier = self._open_dossier(fact.chapter, fact.student)
                dossier.arrivals = [a for a in dossier.arrivals if a.fact.id != fact.hand_in]
            case facts.RosterGiven():
                self.rosters.append((fact.chapter, Roster(fact.people, fact.maxima)))
            case facts.RunBegan():
                self.open_runs[transaction.command] = fact
            case facts.RunEnded():
                for command in fact.commands:
                    self.open_runs.pop(command, None)
            case facts.Matched():
                self.matches.append(Recorded(fact, position, transaction))
                dossiers = self.dossiers[fact.chapter]
                moved = dossiers.pop(fact.label, Dossier())
                for student in fact.students:
                    dossiers[student] = self.dossier(fact.chapter, student).joined(moved)
            case facts.Removed():
                self.removed[fact.student] = transaction.command
            case facts.OutsideColumn():
                self.columns[fact.name] = fact
            case facts.Exported():
                self.exports.append(Recorded(fact, position, transaction))
            case facts.SolutionsReleased():
                self.solutions_released.setdefault(fact.chapter, transaction.at)


def undone_commands(transactions: list[Transaction]) -> dict[int, int]:
    """Each command that is undone, with the one that undid it. An undo can itself be undone."""
    undone: dict[int, int] = {}
    for transaction in reversed(transactions):
        first = transaction.facts[0]
        if isinstance(first, facts.Undone) and transaction.command not in undone:
            undone[first.command] = transaction.command
    return undone
