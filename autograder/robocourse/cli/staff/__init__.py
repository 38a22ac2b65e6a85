"""The staff's commands. No release holds this folder."""

from collections.abc import Callable

from robocourse.cli.staff import author, demo, grade, instructor

COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Anyone": [demo.demo],
    "Instructors": [instructor.init, instructor.release, instructor.export],
    "Authors": [author.new, author.build, author.validate],
    "TAs": [grade.grade],
}
