"""Who is in the class, from any LMS's export or from a plain list."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from robocourse.errors import InputError
from robocourse.model.chapter import ID_NAME
from robocourse.model.flags import Flag, FlagKind
from robocourse.staff.intake.tables import Row, clean, read_table, squash

# The kinds of id, in the order in which one is picked to stand for the person.
KEY_COLUMNS = {
    "login": ("username", "sisloginid", "login", "loginid", "netid"),
    "number": ("studentid", "sisuserid", "orgdefinedid", "sid", "idnumber", "studentnumber"),
    "id": ("id", "identifier", "rosteridentifier", "userid"),
    "email": ("email", "emailaddress"),
    "github": ("githubusername", "github"),
    "lms": ("lmsuserid",),
}
NAME_COLUMNS = ("name", "fullname", "student", "studentname")
FIRST, LAST = ("firstname", "givenname"), ("lastname", "surname", "familyname")
GROUP_COLUMNS = ("group", "groupname", "team")
ID_COLUMNS = [name for names in KEY_COLUMNS.values() for name in names]
FOR_LIFE = {"lms", "number"}  # unlike a login or an email, which change with a name
CASELESS = ("email", "github")
PARTICIPANT = re.compile(r"\D+ (\d+)")


class Person(Struct):
    id: str
    name: str = ""
    keys: dict[str, str] = {}
    group: str = ""
    row: dict[str, str] = {}  # as the LMS wrote it, to be handed back in an import file

    def cell(self, name: str) -> str:
        """By the header's squashed name."""
        return next((cell for header, cell in self.row.items() if squash(header) == name), "")


class Roster:
    def __init__(self, people: Iterable[Person] = (), maxima: dict[str, str] | None = None) -> None:
        self.people = {person.id: person for person in people}
        self.maxima = maxima or {}  # Canvas's row of points possible

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[Person]]:
        index = defaultdict(list)
        for person in self.people.values():
            entries = {(kind, _fold(kind, key)) for kind, key in person.keys.items()}
            entries |= {("name", each) for each in _spellings(person.name)}
            for key in (*person.keys.values(), *_spellings(person.name)):
                entries.add(("near", squash(key).lstrip("0")))
            for entry in entries:
                if entry[1]:
                    index[entry].append(person)
        return index

    def having(self, kind: str, key: str) -> list[Person]:
        return self._index.get((kind, _fold(kind, clean(key))), [])

    def known_as(self, key: str) -> list[Person]:
        """Those with exactly this id of any kind, or failing that with this name."""
        if key in self.people:
            return [self.people[key]]
        found = {p.id: p for kind in KEY_COLUMNS for p in self.having(kind, key)}
        return list(found.values()) or self.having("name", key)

    def near(self, key: str) -> list[Person]:
        return self.having("near", squash(key).lstrip("0"))

    def following(self, earlier: "Roster", same: dict[str, str]) -> "Roster":
        """This roster, with each person under the id that their stored grades are filed by.

        `same` has the stored id of those who are already known to be the same person.
        """
        found = dict(same)
        for person in self.people.values():
            holder = earlier.people.get(person.id)
            if person.id in found or (holder and not _differ(person, holder)):
                continue
            if len(matches := earlier._same_as(person)) == 1:
                found[person.id] = matches.pop()
            elif holder:  # the login of someone who has left was given to a newcomer
                found[person.id] = (
                    f"{person.id} ({person.keys.get('number') or person.keys['lms']})"
                )
        claims = Counter(found.get(each, each) for each in self.people)
        kept = {new: old for new, old in found.items() if claims[old] == 1}
        people = (replace(each, id=kept.get(each.id, each.id)) for each in self.people.values())
        return Roster(people, self.maxima)

    def _same_as(self, person: Person) -> set[str]:
        """Those who share an id with this person, and differ in none that cannot change."""
        ids = {kind: key for kind, key in person.keys.items() if kind in KEY_COLUMNS}
        shared: dict[str, set[str]] = defaultdict(set)
        for kind, key in ids.items():
            for each in self.having(kind, key):
                shared[each.id].add(kind)
        found = set()
        for student, same in shared.items():
            different = (ids.keys() & self.people[student].keys) - same
            if not different or (same & FOR_LIFE and not different & FOR_LIFE):
                found.add(student)
        return found

    def resolve(self, key: str) -> Person:
        """The one person whom a TA means."""
        if len(found := self.known_as(key := clean(key))) == 1:
            return found[0]
        near = [person.id for person in found or self.near(key)]
        close = " or ".join(near or difflib.get_close_matches(key, self.people, cutoff=0.8))
        advice = f"Is it {close}?" if close else "`robocourse grades show` lists them."
        raise InputError(f"{key!r} is not one known student. {advice}")


def _differ(one: Person, other: Person) -> bool:
    """Whether they have other names, and differ in every id that cannot change."""
    kinds = FOR_LIFE & one.keys.keys() & other.keys.keys()
    same_name = not _spellings(one.name).isdisjoint(_spellings(other.name))
    return bool(kinds) and not same_name and all(one.keys[k] != other.keys[k] for k in kinds)


def id_flags(claimed: str, own_ids: Iterable[str]) -> list[Flag]:
    """A flag if a file's STUDENT_ID is none of its sender's ids. An email's first part will do."""
    own = {form.casefold() for each in own_ids for form in (each, each.partition("@")[0]) if form}
    if not clean(claimed) or not own or clean(claimed).casefold() in own:
        return []
    return [Flag(FlagKind.OTHER_ID, f"The file's {ID_NAME} is {claimed!r}, not their own.")]


def read_roster(path: Path) -> Roster:
    known = [*ID_COLUMNS, *NAME_COLUMNS, *FIRST, *LAST, *GROUP_COLUMNS]
    people: dict[str, Person] = {}
    maxima = None
    for row in read_table(path, known):
        name = row.get(*NAME_COLUMNS) or f"{row.get(*FIRST)} {row.get(*LAST)}".strip()
        if squash(name) == "pointspossible":
            maxima = row.cells
            continue
        # A plain list may have these two columns too, but not what only Canvas writes.
        canvas = {"id", "section"} <= row.headers.keys()
        canvas &= "sisloginid" in row.headers or maxima is not None
        if canvas and (not (name or row.get("id")) or name in ("Student, Test", "Test Student")):
            continue
        person = _person(row, name, canvas)
        if people.setdefault(person.id, person) != person:
            raise row.error(f"{person.id} is listed twice, with different details.")
    if not people:
        raise InputError(f"{path} lists no students.")
    return Roster(people.values(), maxima)


def _person(row: Row, name: str, canvas: bool) -> Person:
    keys = {kind: row.get(*columns).removeprefix("#") for kind, columns in KEY_COLUMNS.items()}
    # A data frame writes 48213 as 48213.0 once any cell in its column is empty.
    keys = {kind: re.sub(r"^(\d+)\.0$", r"\1", key) for kind, key in keys.items()}
    if canvas:
        keys["lms"], keys["id"] = keys["id"], ""
    # Moodle numbers its participants anew for each assignment, so that number is nobody's id.
    if "status" in row.headers and (participant := PARTICIPANT.fullmatch(row.get("identifier"))):
        keys["participant"], keys["id"] = participant[1], ""
    if not (keys := {kind: key for kind, key in keys.items() if key}):
        if not row.headers.keys() & set(ID_COLUMNS) and row.get("student"):
            return Person(name, name, {"id": name}, row.get(*GROUP_COLUMNS), row.cells)
        raise row.error("no id, username or email is given. Add one, or delete the row.")
    for key in keys.values():
        if re.fullmatch(r"\d[.,]\d+E\+\d+", key):
            raise row.error(f"a spreadsheet has turned an id into {key}. Export the roster again.")
    return Person(next(iter(keys.values())), name, keys, row.get(*GROUP_COLUMNS), row.cells)


def _fold(kind: str, key: str) -> str:
    return key.casefold() if kind in CASELESS else key


def _spellings(name: str) -> set[str]:
    last, comma, first = name.partition(", ")
    return {name, f"{first} {last}"} if comma else {name}
