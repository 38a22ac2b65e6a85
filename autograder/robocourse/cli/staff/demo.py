"""`demo`: the whole path, from a release to a grade import, on a generated class."""

import contextlib
import shutil
from pathlib import Path
from typing import Annotated

from typer import Option

from robocourse.errors import InputError

CLASS_SIZE = 30
MARK = ".robocourse-demo"


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")] = Path("demo"),
    chapter: Annotated[str, Option(help="The chapter to show.")] = "3",
    unconfined: Annotated[
        bool, Option("--unconfined", help="For systems with no sandbox.")
    ] = False,
) -> None:
    """Release a chapter, generate a class, grade it, and say where to look."""
    from robocourse.cli.staff import grade, grades, instructor
    from robocourse.files import write
    from robocourse.model.course import Course
    from robocourse.staff.authoring.example import write_class
    from robocourse.staff.authoring.scaffold import init_course

    out = out.resolve()
    if out.exists() and any(out.iterdir()) and not (out / MARK).exists():
        raise InputError(f"{out} holds other files. Choose another folder with --out.")
    # The student's copy stays, since someone may have started on its exercises.
    for name in ("course", "class", "grades"):
        shutil.rmtree(out / name, ignore_errors=True)
    try:
        init_course(out / "course")
    finally:  # a refused demo leaves nothing, and an interrupted one can be run again
        if out.exists():
            write(out / MARK, "`robocourse demo` replaces course, class and grades here.\n")
    with contextlib.chdir(out / "course"):
        found = Course.nearest().chapter(chapter)
        print("1. Releasing a chapter.")
        instructor.release(out / "student", [found.name])
        print(f"\n2. Generating {CLASS_SIZE} submissions from the mistakes and alternatives.")
        roster = write_class(found, CLASS_SIZE, out / "class")
        print("\n3. Grading them.\n")
        grade.grade(found.name, out / "grades", out / "class", roster, unconfined=unconfined)
        grades.export(out / "grades", "canvas")
    print(f"To try it as a student, follow {out / 'student' / 'README.md'}")
