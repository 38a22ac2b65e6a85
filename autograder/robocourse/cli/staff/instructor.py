"""Commands for those who run the course: set it up, release it and export it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robocourse.cli.options import ChapterName, Out
from robocourse.errors import InputError


class Form(StrEnum):
    repository = "repository"
    zip = "zip"
    colab = "colab"


class Platform(StrEnum):
    nbgrader = "nbgrader"
    otter = "otter"
    gradescope = "gradescope"


def init(folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Make your own copy of the course, with a new secret."""
    from robocourse.staff.authoring.scaffold import init_course
    from robocourse.staff.secret import FILE_NAME

    init_course(folder)
    print(f"Set your title, time zone and dates in {folder / 'course.toml'}.")
    print(f"Give {folder / FILE_NAME} to your TAs, and to nobody else. Git ignores it.")


def release(
    out: Out,
    chapters: Annotated[
        list[str] | None, Argument(metavar="CHAPTER", help="By default, those now due out.")
    ] = None,
    form: Annotated[
        Form, Option("--format", help="A zip or notebook is per chapter.")
    ] = Form.repository,
    solutions: Annotated[
        bool, Option("--solutions", help="Add the named chapters' reference solutions.")
    ] = False,
    gradebook: Annotated[
        Path | None, Option(metavar="DIR", help="With --solutions: where extensions are kept.")
    ] = None,
) -> None:
    """Write what students get, validated and checked for leaks."""
    from robocourse.cli.place import staff_course
    from robocourse.report.terminal import working
    from robocourse.staff.authoring.release import release as release_chapters
    from robocourse.staff.operations import release_solutions

    course = staff_course()
    names = [*map(course.full_name, chapters or [])]
    with working("Releasing"):
        if not solutions:
            done = release_chapters(course, names, out, form=form.value)
        elif names and gradebook and form == Form.repository:
            done = release_solutions(course, names, out, gradebook)
        else:
            raise InputError("--solutions needs named chapters, a repository and --gradebook DIR.")
    if form == Form.repository:
        summary = [f"{out} has {', '.join(done.chapters)}. {len(done.written)} files changed."]
    else:
        summary = [f"Wrote {out / name}" for name in done.written]
    print(*done.remarks, *summary, sep="\n")


def export(platform: Platform, chapter: ChapterName, out: Out) -> None:
    """Write a chapter for nbgrader, otter-grader or Gradescope."""
    from robocourse.cli.place import staff_course
    from robocourse.staff.interop.platforms import export_chapter

    print(*export_chapter(staff_course(), chapter, platform.value, out), sep="\n")
