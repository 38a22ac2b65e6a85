"""`check` and `submit`: the visible tests on a student's own file."""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from robokit.chapters import ChapterCodeError
from typer import Argument, Exit, Option

from robocourse.cli.options import ChapterOrHere, File, Json
from robocourse.errors import InputError, printable

if TYPE_CHECKING:
    from robocourse.course.chapter import Chapter, Exercise
    from robocourse.judge.results import Result
    from robocourse.sandbox.launch import Unconfined


def check(
    chapter: Annotated[str | None, Argument(help="By default, the one you are in, or all.")] = None,
    exercise: Annotated[str | None, Argument(help="Check this exercise alone.")] = None,
    watch: Annotated[bool, Option("--watch", help="Check again each time you save.")] = False,
    as_json: Json = False,
    file: File = None,
) -> None:
    """Run the visible tests, and show the first thing to fix."""
    from robocourse.cli.place import chapter_and_item
    from robocourse.course.config import Course
    from robocourse.sandbox.launch import Unconfined

    course = Course.nearest()
    if chapter and not file and Path(chapter).is_file() and Path(chapter).stem in course.entries:
        chapter, file = Path(chapter).stem, Path(chapter)
    chapter, exercise = chapter_and_item(course, chapter, exercise)
    chapters = course.chapters([chapter] if chapter else None)
    if len(chapters) != 1 and (watch or file):
        raise InputError("Name one chapter, as in `robocourse check 3 --watch`.")
    with closing(Unconfined(reuse=True)) as launcher:
        if len(chapters) == 1:
            [found] = chapters
            only = found.find(exercise, found.exercises, "exercise") if exercise else None
            for result in _results(launcher, found, file, only, watch):
                _show(found, result, as_json, watch)
                results = [result]
        else:
            results = _check_all(launcher, chapters, as_json)
    raise Exit(0 if all(result.nothing_to_fix for result in results) else 1)


def submit(chapter: ChapterOrHere = None, file: File = None) -> None:
    """Check your saved file, and write the copy to upload."""
    from robocourse.cli.place import chapter_in
    from robocourse.course.chapter import ID_NAME
    from robocourse.course.config import Course
    from robocourse.files import write
    from robocourse.sandbox.launch import Unconfined

    found = chapter_in(Course.nearest(), chapter)
    with closing(Unconfined(reuse=True)) as launcher:
        _show(found, result := next(_results(launcher, found, file)))
    source = file or found.stub
    target = found.root / "hand-in" / f"{found.name}{source.suffix}"
    write(target, source.read_bytes())
    empty = [name for name, mark in result.items.items() if mark.status == "missing"]
    if empty := [ID_NAME] * (not result.student) + empty:
        print(f"\nStill empty: {', '.join(empty)}.")
    for name, mark in result.items.items():
        if mark.kind == "finding" and mark.status == "error":
            print(printable(f"{name} cannot be marked. {mark.message}"))
    print(f"\nNothing has been sent. Upload this file to your course's site:\n  {target}")


def _check_all(launcher: "Unconfined", chapters: list["Chapter"], as_json: bool) -> list["Result"]:
    """A line for each chapter, then the first unfinished one in full."""
    from robocourse.judge.results import Result
    from robocourse.report import progress

    results = []
    for chapter in chapters:
        try:
            results.append(next(_results(launcher, chapter)))
            line = progress.headline(results[-1])
        except (InputError, ChapterCodeError) as error:  # such as a missing torch
            results.append(Result.nothing("", chapter, chapter.items, str(error)))
            line = f"{chapter.name}: not checked. {error}"
        if not as_json:
            print(line, flush=True)
    unfinished = [(c, r) for c, r in zip(chapters, results, strict=True) if not r.nothing_to_fix]
    if as_json:
        print(json.dumps([result.record() for result in results]))
    elif unfinished:
        print()
        progress.show(*unfinished[0])
    return results


def _results(
    launcher: "Unconfined",
    chapter: "Chapter",
    file: Path | None = None,
    only: "Exercise | None" = None,
    watch: bool = False,
) -> Iterator["Result"]:
    """One for the file as it is, and with `watch` another for each save."""
    from robocourse.course.corrections import unmerged_versions
    from robocourse.course.extras import require_extras, require_torch_to_import

    if not (path := file or chapter.stub).is_file():
        blank = "" if file else " `robocourse update` brings back a blank one."
        raise InputError(f"{path} is missing. Put your work there, or name it with --file.{blank}")
    require_extras(chapter)
    launcher.prepare(chapter.folder)
    # Only now, so that the child imports while this process does.
    from robocourse.judge.check import Checker

    try:
        checker = Checker(chapter, launcher)
        for data in _saves(path) if watch else [path.read_bytes()]:
            result = checker.check(data, only)
            result.file = str(path)
            if unmerged_versions(chapter):
                result.notes.append("This stub has been corrected. Run `robocourse update`.")
            yield result
    except (InputError, ChapterCodeError):
        launcher.close()  # or its child would report this failure for the next chapter
        require_torch_to_import(chapter)  # only after a failure, as it is slow
        raise


def _saves(path: Path) -> Iterator[bytes]:
    import watchfiles

    yield (seen := path.read_bytes())
    # The folder, not the file: many editors save by replacing it. The timeout catches a save that
    # came before the watch began.
    folder = path.resolve().parent
    for _ in watchfiles.watch(
        folder, step=5, rust_timeout=500, yield_on_timeout=True, recursive=False
    ):
        with suppress(FileNotFoundError):
            if (data := path.read_bytes()) != seen:
                yield (seen := data)


def _show(chapter: "Chapter", result: "Result", as_json: bool = False, watch: bool = False) -> None:
    from robocourse.report import progress

    if as_json:
        print(json.dumps([result.record()]), flush=True)
    else:
        progress.show(chapter, result, watching=watch)
