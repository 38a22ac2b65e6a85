"""The graph of which item rests on which. Marking, `leave_out` and the gradebook all use it."""

from collections.abc import Iterable, Mapping


class Dependencies:
    def __init__(self, direct: Mapping[str, Iterable[str]]) -> None:
        """`direct` has every item in the chapter's order, each with the items that it uses."""
        self._direct = {name: list(uses) for name, uses in direct.items()}

    def direct(self, name: str) -> list[str]:
        return self._direct[name]

    def below(self, name: str) -> list[str]:
        """All that `name` rests on, however indirectly, in the chapter's order."""
        reached = set(self.in_order([name])) - {name}
        return [each for each in self._direct if each in reached]

    def in_order(self, names: Iterable[str]) -> list[str]:
        """These items and all below them, each after the items that it rests on."""
        ordered: dict[str, None] = {}

        def visit(name: str) -> None:
            if name not in ordered:
                for used in self._direct[name]:
                    visit(used)
                ordered[name] = None

        for name in names:
            visit(name)
        return list(ordered)

    def extended(self, calls: Mapping[str, Iterable[str]]) -> "Dependencies":
        """With the calls that a student's code makes. One that would close a cycle is left out."""
        graph = Dependencies(self._direct)
        for caller, called in calls.items():
            for name in called:
                known = caller in graph._direct and name in graph._direct
                if not known or name in graph._direct[caller]:
                    continue
                if caller not in graph.in_order([name]):
                    graph._direct[caller].append(name)
        return graph
