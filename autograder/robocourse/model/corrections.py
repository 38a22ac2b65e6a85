"""Brings an instructor's corrections of a stub into a file that a student has filled in."""

import difflib
import itertools
from dataclasses import dataclass
from pathlib import Path

from robocourse.files import back_up, read_text, write
from robocourse.model.chapter import Chapter


def version_name(chapter: str, number: int) -> str:
    return f".release/{chapter}/stub-{number}.txt"


def stub_versions(root: Path, chapter: str) -> list[str]:
    """The stub as it was first released, then after each correction."""
    paths = (root / version_name(chapter, number) for number in itertools.count(1))
    return [read_text(path) for path in itertools.takewhile(Path.is_file, paths)]


def _stamp(chapter: Chapter) -> Path:
    return chapter.root / ".release" / chapter.name / "merged"


def unmerged_versions(chapter: Chapter) -> list[str]:
    """The version that the student's file rests on, and all since. Empty if there are none."""
    merged = read_text(_stamp(chapter)).strip() if _stamp(chapter).is_file() else ""
    versions = stub_versions(chapter.root, chapter.name)[
        int(merged) - 1 if merged.isdigit() else 0 :
    ]
    return versions if len(versions) > 1 else []


@dataclass
class Update:
    backup: Path
    by_hand: list[str]  # corrections to lines that the student has changed too


def restore(chapter: Chapter) -> bool:
    """Puts the newest stub where a student has deleted their file. Says whether it did."""
    if chapter.stub.exists() or not (versions := stub_versions(chapter.root, chapter.name)):
        return False
    write(chapter.stub, versions[-1])
    write(_stamp(chapter), str(len(versions)))
    return True


def update(chapter: Chapter) -> Update | None:
    if not (versions := unmerged_versions(chapter)):
        return None
    lines = read_text(chapter.stub).split("\n")
    done = Update(back_up(chapter.stub, chapter.folder), [])
    for old, new in itertools.pairwise(versions):
        lines = merge(old.split("\n"), new.split("\n"), lines, done.by_hand)
    write(chapter.stub, "\n".join(lines))
    write(_stamp(chapter), str(len(stub_versions(chapter.root, chapter.name))))
    return done


def merge(old: list[str], new: list[str], mine: list[str], clashes: list[str]) -> list[str]:
    """Applies the changes from `old` to `new` wherever `mine` still has the old lines.

    Unlike git, it accepts a change right next to the student's, as a docstring is to a body.
    """
    kept = {
        block.a + offset: block.b + offset
        for block in difflib.SequenceMatcher(None, old, mine, autojunk=False).get_matching_blocks()
        for offset in range(block.size)
    }
    changes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    merged = list(mine)
    for kind, first, end, new_first, new_end in reversed(changes):
        if kind == "equal":
            continue
        lines = new[new_first:new_end]
        start = kept.get(first)
        if kind == "insert" and first - 1 in kept:
            start = kept[first - 1] + 1
        if start is not None and mine[start : start + end - first] == old[first:end]:
            if kind != "insert" or mine[start : start + len(lines)] != lines:
                merged[start : start + end - first] = lines
        elif "\n".join(lines) not in "\n".join(mine):
            clashes.append("\n".join(lines))
    return merged
