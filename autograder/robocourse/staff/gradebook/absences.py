"""Tells a student who handed in nothing from one whose work we may just not have found."""

import re
from collections import defaultdict
from functools import cached_property

from robocourse.staff.intake.class_list import ClassList
from robocourse.staff.intake.hand_in import HandIn, System
from robocourse.staff.intake.tables import squash

GROUP_WORDS = re.compile("team|group|grp|pair")
NAMED = 3  # hand-ins for one student


class Absences:
    def __init__(
        self, class_list: ClassList, enrolled: set[str], hand_ins: dict[str, HandIn]
    ) -> None:
        """`hand_ins` has one chapter's, by the student or label that each is filed under."""
        self._class_list, self._hand_ins = class_list, hand_ins
        self._absent = enrolled - hand_ins.keys()
        people = class_list.everyone.people
        # Each sender who is on no roster, with the students whom they might be.
        self.unmatched = {
            label: class_list.candidates(hand_in.sender)
            for label, hand_in in sorted(hand_ins.items())
            if people and label not in people
        }
        # Canvas's export has no groups, and its download names only one member of each.
        renamed = {
            student: hand_in.sender.name
            for student, hand_in in hand_ins.items()
            if student in people
            and not hand_in.team
            and under_another_name(hand_in, people[student].name)
        }
        # Each group would leave at least one member with no work.
        could_be_groups = len(self._absent) >= len(renamed)
        self.unlisted_groups = [
            student
            for student, name in renamed.items()
            if could_be_groups or GROUP_WORDS.search(name)
        ]
        self.may_have_sent = self._may_have_sent()

    @cached_property
    def in_an_absent_section(self) -> set[str]:
        """Those in whose section nobody has work. Its download has probably not been graded."""
        found, placed = set(), set[str]()
        for roster in self._class_list.newest_first():
            sections = defaultdict(set)
            for person in roster.people.values():
                sections[person.cell("section")].add(person.id)
            for members in sections.values():
                if len(members) > 1 and members.isdisjoint(self._hand_ins):
                    found |= members - placed
            placed |= roster.people.keys()
        return found

    def _may_have_sent(self) -> dict[str, list[str]]:
        """For each student with no work, a few of the hand-ins that could be theirs."""
        people = self._class_list.everyone.people
        found: dict[str, list[str]] = defaultdict(list)
        # If a sender's Canvas id is known and differs from a student's, they are two people.
        without_id = {each for each in self._absent if "lms" not in people[each].keys}
        owners = dict.fromkeys(self.unlisted_groups, self._absent)
        for label, candidates in self.unmatched.items():
            anyone = without_id if "lms" in self._hand_ins[label].sender.keys else self._absent
            owners[label] = self._absent.intersection(candidates) or anyone
        for label, students in owners.items():
            for student in students:
                if len(found[student]) < NAMED:
                    found[student].append(label)
        return dict(found)


def under_another_name(hand_in: HandIn, name: str) -> bool:
    """Whether a file from Canvas has a name that is not this student's, as a group's file has."""
    words = [squash(word) for word in name.split()]
    sender = squash(hand_in.sender.name)
    is_theirs = any(len(word) > 2 and word in sender for word in words) or sender in squash(name)
    return hand_in.system is System.CANVAS and bool(words) and not is_theirs
