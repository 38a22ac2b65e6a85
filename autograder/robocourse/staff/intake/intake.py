"""From a download, or one student's file, to hand-ins."""

import errno
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

from robocourse.errors import FILE_ADVICE, InputError
from robocourse.model.chapter import ID_NAME, Chapter
from robocourse.model.flags import Flag, FlagKind
from robocourse.staff.intake.archive import Entry, entries_of
from robocourse.staff.intake.choosing import Chooser, Pick
from robocourse.staff.intake.hand_in import Content, HandIn, Sender, System
from robocourse.staff.intake.layouts import Download, Upload, canvas_attachment, recognise
from robocourse.staff.intake.roster import Roster
from robocourse.staff.intake.tables import clean

ZONELESS = (System.BLACKBOARD, System.BRIGHTSPACE, System.MOODLE)
# These name a student by something that no student would write in their file.
OPAQUE = (System.CANVAS, System.MOODLE, System.BRIGHTSPACE, System.BY_HAND)


def open_download(
    path: Path, chapter: Chapter, roster: Roster, zone: ZoneInfo, student: str | None
) -> Download:
    """Lists what `path` holds. With `student`, all of it is that one student's."""
    if not path.exists():
        raise InputError(f"{path} {FILE_ADVICE[errno.ENOENT]}.")
    is_zip = path.is_file() and path.suffix.lower() == ".zip"
    if student or not (path.is_dir() or is_zip):
        return _one_student(path, clean(student or _owner_of(path, chapter, roster)))
    download = recognise(path.resolve().name, entries_of(path), is_zip, roster, zone)
    if not download.uploads:
        raise InputError(f"{path} holds no work. Give a file, a download or a class's folder.")
    return download


def read_uploads(
    download: Download,
    chapter: Chapter,
    students_of: Callable[[Sender], list[str]],
    keep: Callable[[bytes], str],
) -> Iterator[dict[str, HandIn]]:
    """For each upload, its hand-in for each student. `keep` stores a file and gives its digest."""
    chooser = Chooser(chapter)
    for upload in download.uploads:
        choice = chooser.choose(upload.entries)
        if download.system is System.NBGRADER and _is_another_assignment(upload, choice, chapter):
            yield {}
            continue
        team = {each: sender for sender in upload.senders for each in students_of(sender)}
        hand_ins = {}
        for student, sender in team.items():
            hand_ins[student] = hand_in = _hand_in(download.system, upload, sender, choice, keep)
            if len(team) > 1:
                hand_in.team = sorted(team)
        yield hand_ins


def by_student(uploads: list[dict[str, HandIn]]) -> dict[str, list[HandIn]]:
    """Each student's attempts, oldest first."""
    found = defaultdict(list)
    # Without times, the first in the download's order counts, so it must come last.
    for hand_ins in reversed(uploads):
        for student, hand_in in hand_ins.items():
            found[student].append(hand_in)
    for attempts in found.values():
        attempts.sort(key=lambda each: each.time.timestamp() if each.time else 0)
        for hand_in in attempts:
            hand_in.attempts = len(attempts)
            if hand_in.files and len(attempts) > 1 and not all(each.time for each in attempts):
                text = f"{len(attempts)} hand-ins, not all with times: graded {hand_in.file}."
                hand_in.flags.append(Flag(FlagKind.SEVERAL_VERSIONS, text))
    return dict(sorted(found.items()))


def require_this_chapter(hand_ins: dict[str, list[HandIn]], chapter: Chapter, path: Path) -> None:
    """A class does not hand in the wrong chapter together. A TA has mistyped."""
    by_sender = defaultdict(set)  # so that a group counts once
    for student, attempts in hand_ins.items():
        for each in attempts:
            by_sender[tuple(each.team) or (student,)].add(each.content)
    contents = by_sender.values()
    other = sum(Content.OTHER_CODE in each and Content.WORK not in each for each in contents)
    if not contents or (other > 1 and 2 * other > len(contents)):
        raise InputError(
            f"{path} does not hold work for {chapter.name}, but other code. "
            "Check the chapter's number and the download. Nothing was changed."
        )


def remarks_on(download: Download, zone: ZoneInfo, timed: bool) -> Iterator[str]:
    if download.system in ZONELESS and timed:
        yield f"{download.system} writes times without a zone. They are read as {zone.key}."
    if strays := download.strays:
        yield f"{len(strays)} files belong to no student, such as {strays[0]}."


def _hand_in(
    system: System, upload: Upload, sender: Sender, choice: Pick, keep: Callable[[bytes], str]
) -> HandIn:
    hand_in = HandIn(
        system=system,
        sender=sender,
        content=choice.content,
        files={path: keep(data) for path, data in choice.files.items()},
        other_files={path: keep(data) for path, data in choice.rivals.items()},
        time=upload.time,
        marked_late=upload.marked_late,
        return_as=upload.return_as,
        flags=list(choice.flags),
    )
    if system is System.CANVAS:
        hand_in.return_as, hand_in.number = canvas_attachment(choice.path or upload.entries[0].path)
    if system not in OPAQUE:
        hand_in.own_ids = [key for s in upload.senders for key in (s.label, *s.keys.values())]
    return hand_in.identified()


def _is_another_assignment(upload: Upload, choice: Pick, chapter: Chapter) -> bool:
    """nbgrader's `submitted` folder holds all of a term's assignments."""
    named_after_it = any(chapter.name in entry.path for entry in upload.entries)
    return choice.content in (Content.OTHER_CODE, Content.NO_CODE) and not named_after_it


def _one_student(path: Path, student: str) -> Download:
    if path.is_dir():
        entries = entries_of(path)
    else:
        entries = [Entry((path.name,), path.stat().st_size, path.read_bytes)]
    return Download(System.BY_HAND, [Upload([Sender(student)], entries)], [])


def _owner_of(path: Path, chapter: Chapter, roster: Roster) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        written = re.search(ID_NAME + r"""\s*=\s*\\?["']([^"'\\\n]+)""", file.read(1 << 20))
    if path.stem.startswith(chapter.name):
        # Every student's file has this name, so it says nothing about whose it is.
        return written[1] if written else path.resolve().parent.name
    if written and roster.known_as(written[1]) and not roster.known_as(path.stem):
        raise InputError(
            f"Nobody on the roster is called {path.stem}, and the file's {ID_NAME} is "
            f"{written[1]!r}. Say whose it is with --student."
        )
    return path.stem
