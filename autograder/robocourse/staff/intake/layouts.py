"""Recognises each LMS's download by its file names, and splits it into hand-ins."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from robocourse.errors import InputError
from robocourse.staff.intake.archive import Entry, RefusedError
from robocourse.staff.intake.hand_in import Sender, System
from robocourse.staff.intake.roster import Roster
from robocourse.staff.intake.times import parse_time

# A name may hold digits and underscores, and so may a file's: the ids are the first long pair.
CANVAS = re.compile(
    r"(?P<name>.*?)_(?:(?P<late>LATE|late)_)?(?P<id>\d{3,})_(?P<file>\d{3,}_|(text|link)\.html)"
)
CANVAS_SHORT_IDS = re.compile(CANVAS.pattern.replace("{3,}", "+").replace(".*?", r"\D+?"))
CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>\w{5})_(?P<file>\d+_)")
# Moodle's default group has no id.
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)")
BLACKBOARD = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>_.*|\.txt)")
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-(?P<assignment>\d+) - (?P<name>.+?) - "
    r"(?P<time>.*?\d{4}(?:-\d\d-\d\d)?,? .*?)(?: - .*)?$"
)
# A folder's name has no colon, so 13:05 is written 1305, 13_05 or 105 PM.
BARE_CLOCK = re.compile(r"(?<= )(\d{1,2})[_.h]?(\d\d)(?=( ?[AaPp]\.?[Mm]\.?)?$)")
CODE = (".py", ".ipynb", ".zip")


@dataclass(slots=True)
class Upload:
    """One attempt in a download, before its files are opened."""

    senders: list[Sender]
    entries: list[Entry] = field(default_factory=list)
    time: datetime | None = None
    marked_late: bool = False
    return_as: str = ""  # where the LMS expects the feedback


@dataclass
class Download:
    system: System
    uploads: list[Upload]
    strays: list[str]  # files that belong to nobody
    assignment: str = ""  # the LMS's title or number for it, if the download says

    @property
    def senders(self) -> list[Sender]:
        return [sender for upload in self.uploads for sender in upload.senders]


@dataclass
class Context:
    folder: str  # the name of the folder that directly holds the entries
    depth: int  # how many parts of each path lie above them
    roster: Roster
    zone: ZoneInfo


def recognise(
    name: str, entries: list[Entry], is_zip: bool, roster: Roster, zone: ZoneInfo
) -> Download:
    contexts = [Context(name, 0, roster, zone)]
    while len({entry.parts[: (depth := len(contexts))] for entry in entries}) == 1:
        if any(len(entry.parts) <= depth for entry in entries):
            break
        contexts.append(Context(entries[0].parts[depth - 1], depth, roster, zone))
    for context in contexts:
        for layout in (_gradescope, _moodle, _blackboard, _brightspace, _canvas):
            download = layout(entries, context)
            if download.uploads and len(download.strays) <= len(entries) / 2:
                return download
    # A zip of a class often wraps it in one folder. So does a lone student's work.
    wrappers = [c for c in contexts[1:] if is_zip or re.search("submi(tted|ssions)$", c.folder)]
    classes = [c for c in wrappers if len({e.parts[c.depth] for e in entries}) > 1]
    classes += [c for c in wrappers if c.folder == "submitted"]
    return _folders(entries, classes[0] if classes else contexts[0])


def _grouped(
    system: System,
    entries: list[Entry],
    context: Context,
    read: Callable[[str], tuple[str, Upload] | None],
) -> Download:
    """`read` gives, for a top-level name, a key that its hand-in's files share, and the hand-in."""
    found: dict[str, Upload] = {}
    strays = []
    for entry in entries:
        if made := read(entry.parts[context.depth]):
            found.setdefault(*made).entries.append(entry)
        elif entry.parts[-1] not in ("index.html", "submission_metadata.yml"):
            strays.append(entry.path)
    return Download(system, list(found.values()), strays)


def _canvas(entries: list[Entry], context: Context) -> Download:
    loose = {entry.parts[-1] for entry in entries if len(entry.parts) == context.depth + 1}

    def read(name: str) -> tuple[str, Upload] | None:
        if name not in loose or not (found := canvas_name(name)):
            return None
        sender = Sender(found["id"], {"lms": found["id"]}, found["name"])
        return found["id"], Upload([sender], marked_late=bool(found["late"]))

    return _grouped(System.CANVAS, entries, context, read)


def canvas_name(name: str) -> re.Match[str] | None:
    return CANVAS_ANONYMOUS.match(name) or CANVAS.match(name) or CANVAS_SHORT_IDS.match(name)


def canvas_attachment(path: str) -> tuple[str, int]:
    """The name and id of the uploaded file that `path` is, or lies in. Ids grow with time."""
    for name in path.split("/"):
        if (found := canvas_name(name)) and found["file"].endswith("_"):
            return name, int(found["file"].removesuffix("_"))
    return "", 0


def _moodle(entries: list[Entry], context: Context) -> Download:
    def read(name: str) -> tuple[str, Upload] | None:
        if not (found := MOODLE.match(name)):
            return None
        folder = found[0].rpartition("_")[0]
        return folder, Upload([moodle_sender(found)], return_as=f"{folder}_file/feedback.html")

    return _grouped(System.MOODLE, entries, context, read)


def moodle_sender(found: re.Match[str]) -> Sender:
    who, number = found["name"], found["id"]
    if number is None:
        return Sender(who, {"name": who}, who)
    return Sender(f"{who} ({number})", {"participant": number, "name": who}, who)


def _blackboard(entries: list[Entry], context: Context) -> Download:
    named = [(BLACKBOARD.fullmatch(entry.parts[context.depth]), entry) for entry in entries]
    logins = _without_common_start({m["who"] for m, _ in named if m}, "_", context.roster)
    for found, entry in named:
        if found and found["rest"] == ".txt":
            with suppress(RefusedError):
                receipt = re.match(r".*\((.+)\)", entry.read().decode(errors="replace"))
                if receipt and found["who"].endswith(f"_{receipt[1]}"):
                    logins[found["who"]] = receipt[1]

    def read(name: str) -> tuple[str, Upload] | None:
        if not (found := BLACKBOARD.fullmatch(name)):
            return None
        login, time = logins[found["who"]], None
        with suppress(ValueError):
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S").replace(
                tzinfo=context.zone
            )
        return f"{login}/{found['time']}", Upload([Sender(login)], time=time)

    download = _grouped(System.BLACKBOARD, entries, context, read)
    titles = Counter(who.removesuffix(login).removesuffix("_") for who, login in logins.items())
    download.assignment = max(titles, key=titles.__getitem__, default="")
    return download


def _brightspace(entries: list[Entry], context: Context) -> Download:
    def read(name: str) -> tuple[str, Upload] | None:
        if not (found := BRIGHTSPACE.match(name)):
            return None
        who, time = found["name"], None
        with suppress(ValueError):
            time = parse_time(BARE_CLOCK.sub(r"\1:\2", found["time"]), context.zone)
        sender = Sender(f"{who} ({found['id']})", {"name": who}, who)
        folder = name[: found.end("time")]
        return folder, Upload([sender], time=time, return_as=f"{folder}/feedback.html")

    download = _grouped(System.BRIGHTSPACE, entries, context, read)
    found = [BRIGHTSPACE.match(each.entries[0].parts[context.depth]) for each in download.uploads]
    # Some sites put another number there, which differs from one hand-in to the next.
    if len(numbers := {each["assignment"] for each in found if each}) == 1 and len(found) > 1:
        [download.assignment] = numbers
    return download


def _gradescope(entries: list[Entry], context: Context) -> Download:
    listing = [e for e in entries if e.parts[context.depth :] == ("submission_metadata.yml",)]
    if not listing:
        return Download(System.GRADESCOPE, [], [])
    import yaml

    try:
        # This loader leaves every value as text, so an id such as 007123 is not read as octal.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        uploads = {
            folder: Upload(
                [_submitter(each) for each in about[":submitters"]] or [Sender(folder)],
                time=parse_time(about[":created_at"], ZoneInfo("UTC")),
            )
            for folder, about in yaml.load(listing[0].read(), loader).items()
        }
    except (yaml.YAMLError, RefusedError, KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{listing[0].path} is not as Gradescope writes it: {error}") from None
    download = _grouped(
        System.GRADESCOPE, entries, context, lambda n: (n, uploads[n]) if n in uploads else None
    )
    download.uploads = list(uploads.values())
    if numbered := re.match(r"assignment_(\d+)_export", context.folder):
        download.assignment = numbered[1]
    return download


def _submitter(about: dict[str, str]) -> Sender:
    keys = {"email": about.get(":email", ""), "number": about.get(":sid", "")}
    keys = {kind: key for kind, key in keys.items() if key}
    name = about.get(":name", "")
    return Sender(keys.get("number") or keys.get("email") or name, keys, name)


def _folders(entries: list[Entry], context: Context) -> Download:
    depth = context.depth
    nbgrader = context.folder == "submitted"
    clones = {e.parts[depth] for e in entries if e.parts[depth + 1 :] == (".git",)}
    tops = {entry.parts[depth] for entry in entries if len(entry.parts) > depth + 1}
    if context.folder.endswith("-submissions") and not nbgrader:
        slug = context.folder.removesuffix("submissions")
        logins = {top: top.removeprefix(slug) for top in tops}
    else:
        logins = _without_common_start(clones, "-", context.roster) if context.roster.people else {}

    groups: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    strays = []
    for entry in entries:
        top = entry.parts[depth]
        if top in tops:
            # nbgrader keeps a folder for each assignment inside the student's.
            assignment = entry.parts[depth + 1 : -1][:1] if nbgrader else ()
            groups[logins.get(top, top), *assignment].append(entry)
        elif top.lower().endswith(CODE) and not top.startswith("."):
            groups[(PurePosixPath(top).stem,)].append(entry)
        elif entry.danger and "." not in top:
            groups[(top,)].append(entry)
        else:
            strays.append(entry.path)
    uploads = [
        Upload([Sender(key[0])], files, _nbgrader_time(files) if nbgrader else None)
        for key, files in groups.items()
    ]
    if nbgrader:
        return Download(System.NBGRADER, uploads, strays)
    return Download(System.CLONES if clones else System.FOLDERS, uploads, strays)


def _nbgrader_time(entries: list[Entry]) -> datetime | None:
    stamps = [entry for entry in entries if entry.parts[-1] == "timestamp.txt"]
    with suppress(ValueError, RefusedError):
        text = min(stamps, key=lambda entry: len(entry.parts)).read().decode("utf-8-sig")
        return parse_time(text, ZoneInfo("UTC")).astimezone(UTC)
    return None


def _without_common_start(names: Iterable[str], joint: str, roster: Roster) -> dict[str, str]:
    """`hw1-ada-q` is an assignment and a login, and both may hold the joint: the roster decides."""
    names = list(names)
    common = os.path.commonprefix(names)
    cuts = [index + 1 for index, letter in enumerate(common) if letter == joint] or [0]

    def matches(cut: int) -> int:
        return sum(bool(roster.known_as(name[cut:])) for name in names)

    cut = max([*cuts, 0], key=matches)
    return {name: name[cut:] for name in names}
