"""Everyone on any roster, and which of them a download's sender is."""

import difflib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from robocourse.staff.intake.hand_in import Sender, System
from robocourse.staff.intake.roster import Person, Roster
from robocourse.staff.intake.tables import squash


class ClassList:
    """A new roster adds people and updates them. It drops nobody, as it may be one section's."""

    def __init__(self, rosters: list[tuple[str, Roster]]) -> None:
        """Each roster comes with the chapter that it was given for, oldest first."""
        self._rosters = rosters

    @cached_property
    def everyone(self) -> Roster:
        people: dict[str, Person] = {}
        for _, roster in self._rosters:
            for new in roster.people.values():
                known = people.get(new.id) or people.setdefault(new.id, Person(new.id))
                known.name = new.name or known.name
                known.keys.update(new.keys)
        for person in people.values():
            person.keys.pop("participant", None)  # Moodle's numbers hold for one assignment
        return Roster(people.values())

    def with_known_ids(self, new: Roster) -> Roster:
        """A new roster, with each person under the id that their stored grades are filed by."""
        participants = {
            (person.keys["participant"], person.name): person.id
            for _, roster in self._rosters
            for person in roster.people.values()
            if "participant" in person.keys
        }
        numbered = {(p.keys.get("participant", ""), p.name): p.id for p in new.people.values()}
        same = {numbered[key]: participants[key] for key in numbered.keys() & participants.keys()}
        return new.following(self.everyone, same)

    def newest_first(self, chapter: str | None = None) -> list[Roster]:
        """The rosters that were given for one chapter, or all of them."""
        return [roster for name, roster in self._rosters[::-1] if chapter in (None, name)]

    def worksheet(self, chapter: str) -> Roster:
        """Those who are on a Moodle grading worksheet of this chapter, with their newest rows."""
        rosters = self.newest_first(chapter)[::-1]
        return Roster(
            p for each in rosters for p in each.people.values() if "participant" in p.keys
        )

    def groups(self, chapter: str) -> dict[str, list[list[str]]]:
        """The members of each group, by its squashed name. Two sections may use the same name."""
        groups, placed = defaultdict(list), set[str]()
        for roster in self.newest_first(chapter) + self.newest_first():
            here = defaultdict(list)
            for person in roster.people.values():
                here[squash(person.group)].append(person.id)
            for name, members in here.items():
                if name and placed.isdisjoint(members):
                    groups[name].append(members)
            placed |= roster.people.keys()
        return groups

    def candidates(self, sender: Sender) -> list[str]:
        """Those whom a sender that was not matched might be."""
        everyone = self.everyone
        near = {p.id: p for key in (sender.label, sender.name) for p in everyone.near(key)}
        if near or sender.keys:
            return list(near)
        return difflib.get_close_matches(sender.label, everyone.people, cutoff=0.8)


class Matcher:
    """Finds the students behind one chapter's senders. It never guesses."""

    def __init__(
        self,
        class_list: ClassList,
        chapter: str,
        senders: Iterable[Sender],
        given: Roster | None,
        earlier: dict[str, list[str]],
    ) -> None:
        """`given` is the roster that came with the download. It settles a tie between sections.

        `earlier` has the students behind the labels of earlier downloads.
        """
        self._earlier_labels = {each[0]: label for label, each in earlier.items() if len(each) == 1}
        self._everyone, self._given = class_list.everyone, given or Roster()
        self._worksheet, self._groups = class_list.worksheet(chapter), class_list.groups(chapter)
        self._labels_by_name = defaultdict(set)
        for sender in senders:
            self._labels_by_name[sender.keys.get("name")].add(sender.label)

    def students(self, sender: Sender, system: System) -> list[str]:
        """One student, a group's members, or nobody."""
        found = [person.id for person in self._individuals(sender)]
        name = (sender.name or sender.label).replace("amp;", "")  # what Moodle leaves of an &
        groups = self._groups.get(squash(name), [])
        if system is System.CANVAS and found:  # a group's file carries one member's id
            groups = [members for members in groups if found[0] in members]
        elif found and system is not System.MOODLE:
            groups = []
        options = groups or [[student] for student in found]
        if len(options) > 1:
            options = [members for members in options if members[0] in self._given.people]
        return options[0] if len(options) == 1 else []

    def _individuals(self, sender: Sender) -> list[Person]:
        if not sender.keys:
            return self._everyone.known_as(sender.label)
        for kind, key in sender.keys.items():
            if kind == "participant":
                found = [p for p in self._worksheet.having(kind, key) if _may_be(p, sender)]
            elif kind == "name":
                has_namesake = len(self._labels_by_name[key]) > 1
                found = [] if has_namesake else self._everyone.having(kind, key)
                found = [each for each in found if not self._has_another_number(each, sender)]
            else:
                # A plain roster may hold any of the other ids in its "id" column.
                found = self._everyone.having(kind, key) or self._everyone.having("id", key)
            if found:
                return found
        return []

    def _has_another_number(self, person: Person, sender: Sender) -> bool:
        """Then the sender is their namesake."""
        if (listed := self._worksheet.people.get(person.id)) and "participant" in sender.keys:
            return listed.keys["participant"] != sender.keys["participant"]
        label = self._earlier_labels.get(person.id, sender.label)
        return label != sender.label and label.startswith(sender.name)


def _may_be(person: Person, sender: Sender) -> bool:
    """Moodle numbers groups and participants separately, so a number alone proves nothing."""
    return sender.name == "Participant" or squash(person.name) in squash(sender.name)
