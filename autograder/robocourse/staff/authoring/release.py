"""Writes and adds to the repository that students clone, so that a pull never conflicts."""

import hashlib
import json
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from robocourse.course.chapter import Chapter
from robocourse.course.config import Course
from robocourse.course.corrections import stub_versions, version_name
from robocourse.errors import InputError
from robocourse.files import folder_holding, write
from robocourse.staff.authoring import bundle
from robocourse.staff.authoring.leaks import files_under
from robocourse.staff.authoring.stubs import stub_was_edited

MANIFEST = ".release/manifest.json"


class Manifest(Struct):
    chapters: list[str] = []
    solved: list[str] = []  # chapters whose reference has been released
    digests: dict[str, str] = {}  # each file as the last release wrote it


@dataclass
class Released:
    chapters: list[str]
    written: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def release(course: Course, names: list[str], out: Path, solutions: bool = False) -> Released:
    """Nothing is written unless all of it, and all that `out` has ever held, is free of leaks."""
    if course.root.is_relative_to(out.resolve()) or (out / "solutions").exists():
        raise InputError(f"{out} holds a course's solutions. Release to a folder of its own.")
    manifest = Manifest()
    if (out / MANIFEST).is_file():
        manifest = msgspec.json.decode((out / MANIFEST).read_bytes(), type=Manifest)
    if dropped := set(manifest.chapters) - set(course.entries):
        raise InputError(f"{out} has {min(dropped)}, which course.toml no longer lists.")
    manifest.chapters = [name for name in course.entries if name in names + manifest.chapters]
    manifest.solved = sorted({*manifest.solved, *(names if solutions else [])})
    chapters = course.chapters(manifest.chapters)

    files = bundle.student_files(course, chapters)
    for chapter in chapters:
        _freeze(chapter, files, manifest, out)
        if chapter.name in manifest.solved:
            files[f"answers/{chapter.stub.name}"] = chapter.reference.read_bytes()
    done = Released(manifest.chapters, remarks=[*_slips(course, chapters)])
    _check_for_leaks(course, files, manifest, out, done)
    _write(files, manifest, out, done)
    _commit(out, done, f"Release {', '.join(names)}")
    return done


def require_private(folder: Path) -> None:
    """For a command that writes solutions, the secret or grades there."""
    if released := folder_holding(MANIFEST, folder):
        raise InputError(f"{released} is what students get. Choose a folder outside it.")


def _slips(course: Course, chapters: list[Chapter]) -> Iterator[str]:
    """What does not stop this release, but that the instructor would not expect."""
    for chapter in filter(stub_was_edited, chapters):
        yield f"Your edit of {chapter.stub} is not released. Make it in {chapter.reference}."
    for name in course.entries:
        try:
            course.chapter(name)
        except InputError as error:
            yield f"Before you release {name}: {error}"


def _freeze(chapter: Chapter, files: bundle.Files, manifest: Manifest, out: Path) -> None:
    """Students edit the stub and the notebook, so a correction goes beside them."""
    stub = f"assignments/{chapter.name}/{chapter.stub.name}"
    versions = [text.encode() for text in stub_versions(out, chapter.name)]
    versions += [files[stub]] * (versions[-1:] != [files[stub]])
    files |= {version_name(chapter.name, n): text for n, text in enumerate(versions, 1)}
    for name in (stub, f"assignments/{chapter.name}/lab.ipynb"):
        if manifest.digests.get(name, _digest(files[name])) != _digest(files[name]):
            stem, _, suffix = name.rpartition(".")
            files[f"{stem}.corrected.{suffix}"] = files.pop(name)


def _check_for_leaks(
    course: Course, files: bundle.Files, manifest: Manifest, out: Path, done: Released
) -> None:
    secrets = bundle.secrets_of(course)
    allowed = {f"answers/{name}.py" for name in manifest.solved}
    stubs = {f"assignments/{name}/{name}.py" for name in manifest.chapters}
    leaks = [x for n, data in files.items() if n not in allowed for x in secrets.leaks_in(n, data)]
    for path in files_under(out) if out.is_dir() else []:
        name, data = path.relative_to(out).as_posix(), path.read_bytes()
        if name in allowed or data == files.get(name):
            continue
        found = list(secrets.leaks_in(name, data))
        if found and name in stubs:
            done.remarks.append(f"{name} has answers in it. Do not commit it or hand it out.")
        else:
            leaks += [f"In {out}, {leak}" for leak in found]
    if (out / ".git").exists():
        leaks += secrets.leaks_in_history(out, allowed)
    bundle.refuse_leaks(leaks)


def _write(files: bundle.Files, manifest: Manifest, out: Path, done: Released) -> None:
    frozen = {f"assignments/{c}/{f}" for c in manifest.chapters for f in (f"{c}.py", "lab.ipynb")}
    for name in sorted(files.keys() | (manifest.digests.keys() - frozen)):
        path, new = out / name, files.get(name)
        now = _digest(path.read_bytes()) if path.is_file() else None
        if new is not None and now == _digest(new):
            done.written += [name] * (manifest.digests.get(name) != now)  # after an interruption
            manifest.digests[name] = now
        elif now not in (None, manifest.digests.get(name)):
            done.remarks.append(f"Kept {name}, which someone has edited.")
        elif new is None:
            path.unlink(missing_ok=True)
            del manifest.digests[name]
            done.written.append(name)
        else:
            write(path, new)
            manifest.digests[name] = _digest(new)
            done.written.append(name)
    write(out / MANIFEST, json.dumps(msgspec.to_builtins(manifest), indent=1, sort_keys=True))


def _commit(out: Path, done: Released, message: str) -> None:
    """Only what this release wrote, so that nobody's stray edit goes out with it."""
    if not done.written:
        return
    if not shutil.which("git"):
        done.remarks.append("git is not installed, so nothing was committed.")
        return

    def git(*arguments: str, paths: str = "") -> "subprocess.CompletedProcess[str]":
        command = ["git", "--literal-pathspecs", "-C", str(out), *arguments]
        return subprocess.run(command, input=paths, capture_output=True, encoding="utf-8")

    if not (out / ".git").exists():
        git("init", "--initial-branch=main")
    known = git("config", "user.email").stdout.strip()
    author = [] if known else ["-c", "user.name=robocourse", "-c", "user.email=robocourse@invalid"]
    paths = "\n".join([*done.written, MANIFEST])
    for step in (["add", "--force"], [*author, "commit", "-m", message]):
        if (result := git(*step, "--pathspec-from-file=-", paths=paths)).returncode:
            done.remarks.append(f"Written, but git did not commit it: {result.stderr.strip()}")
            return


def _digest(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:20]
