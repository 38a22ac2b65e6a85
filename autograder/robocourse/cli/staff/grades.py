"""`grades`: what a TA does with a gradebook after grading."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from robocourse.cli.options import ChapterName, Json, Unconfined
from robocourse.errors import InputError, printable

if TYPE_CHECKING:
    from robocourse.staff.operations import Gradebook, Receipt

app = typer.Typer(help="Show, change and export the grades in DIR.", no_args_is_help=True)
Folder = Annotated[Path, Argument(metavar="DIR", help="The --out folder of `grade`.")]
Student = Annotated[str | None, Argument(help="Any id that the roster has for them.")]
Reason = Annotated[str, Option(help="Why. It is kept, with your name and the time.")]
Sheet = Annotated[Path | None, Option("--from", metavar="CSV", help="Many at once, all or none.")]
OneChapter = Annotated[str | None, Option(help="This chapter alone.")]
Command = Annotated[int | None, Argument(min=1, help="A command's number, as `log` lists it.")]


def _opened(folder: Path) -> "AbstractContextManager[Gradebook]":
    from robocourse.cli.place import course_for_gradebook
    from robocourse.report.terminal import counting
    from robocourse.staff.operations import opened

    return opened(folder, course_for_gradebook, counting)


def _change(folder: Path, operation: "Callable[[Gradebook], Receipt]") -> None:
    from robocourse.cli.staff.shown import print_outcome

    with _opened(folder) as book:
        print_outcome(operation(book), folder)


@app.command()
def show(
    folder: Folder,
    chapter: OneChapter = None,
    student: Annotated[str | None, Option(help="This student, with their history.")] = None,
    as_json: Json = False,
) -> None:
    """Show grades, with overrides and the late policy applied."""
    from robocourse.cli.staff import shown

    with _opened(folder) as book:
        book.refresh_pages_if_allowed()
        standings = book.standings(chapter, [student] if student else [])
        if as_json:
            shown.print_records(each for row in standings for each in row)
            return
        shown.print_term(book.term, standings, in_full=bool(student))
        if student:
            print()
            shown.print_events(book.history_of(student, chapter))


@app.command("set")
def set_score(
    folder: Folder,
    chapter: ChapterName,
    student: Student = None,
    score: Annotated[str | None, Argument(help="A number, full, excused, or auto to undo.")] = None,
    item: Annotated[str, Option(help="One item. Without it, the final grade is set.")] = "",
    reason: Reason = "",
    sheet: Sheet = None,
) -> None:
    """Override a mark. With `everyone` as the student, give one item full credit."""
    if sheet and not student:
        _change(folder, lambda book: book.set_scores(chapter, sheet, item, reason))
    elif student and score and not sheet:
        _change(folder, lambda book: book.set_score(chapter, student, score, item, reason))
    else:
        raise InputError("Give either STUDENT and SCORE, or --from with a CSV file.")


@app.command()
def extend(
    folder: Folder,
    chapter: ChapterName,
    student: Student = None,
    until: Annotated[str | None, Argument(help="2027-03-08 17:00, 3d, or auto to undo.")] = None,
    reason: Reason = "",
    sheet: Sheet = None,
) -> None:
    """Move one student's deadline. Any penalty follows at once, with no regrade."""
    if sheet and not student:
        _change(folder, lambda book: book.extend_many(chapter, sheet, reason))
    elif student and until and not sheet:
        _change(folder, lambda book: book.extend(chapter, student, until, reason))
    else:
        raise InputError("Give either STUDENT and UNTIL, or --from with a CSV file.")


@app.command()
def match(
    folder: Folder,
    label: Annotated[str, Argument(help="The name under which the unmatched work is listed.")],
    students: Annotated[list[str], Argument(help="Its owner, or each member of its group.")],
    chapter: OneChapter = None,
) -> None:
    """Say whose an unmatched hand-in is."""
    _change(folder, lambda book: book.match(label, students, chapter))


@app.command()
def remove(folder: Folder, student: str, reason: Reason = "") -> None:
    """Take a student out of every table, page and export. Their work is kept."""
    _change(folder, lambda book: book.remove(student, reason))


@app.command()
def column(
    folder: Folder,
    name: Annotated[str, Argument(help="Such as midterm.")],
    out_of: Annotated[float | None, Option(help="Its points.")] = None,
    weight: Annotated[float | None, Option(help="Its share of the total. At first, 1.")] = None,
    sheet: Sheet = None,
) -> None:
    """Add or change a column of marks from elsewhere, such as an exam."""
    _change(folder, lambda book: book.set_column(name, out_of, weight, sheet))


@app.command()
def log(folder: Folder, command: Command = None) -> None:
    """List the commands that changed the gradebook, or show what one of them changed."""
    from robocourse.cli.staff import shown

    with _opened(folder) as book:
        book.refresh_pages_if_allowed()
        if command is None:
            shown.print_events(book.commands(), with_chapters=False)
            return
        events, changes = book.what_changed(command)
        shown.print_events(events)
        print()
        shown.print_changes(changes)


@app.command()
def undo(folder: Folder, command: Command = None) -> None:
    """Take back one command, by default the last. Later commands stay in force."""
    _change(folder, lambda book: book.undo(command))


@app.command()
def restore(folder: Folder) -> None:
    """Replace a damaged gradebook with its last automatic backup."""
    from robocourse.staff.operations import restore as restore_backup

    backup, damaged = restore_backup(folder)
    print(f"Restored {backup}. `robocourse grades log {folder}` shows the commands that it holds.")
    if damaged:
        print(f"The damaged file is kept as {damaged}.")


@app.command()
def export(
    folder: Folder,
    system: Annotated[
        str, Option("--format", help="canvas, moodle, blackboard, brightspace, csv or feedback.")
    ],
    chapter: Annotated[str | None, Option(help="A chapter, or total. By default, all.")] = None,
    column: Annotated[str | None, Option(help="The assignment's name in the LMS.")] = None,
    missing_as_zero: Annotated[
        bool, Option("--missing-as-zero", help="Give 0 where no work came by the deadline.")
    ] = False,
    roster: Annotated[
        Path | None, Option(metavar="CSV", help="The LMS's gradebook, downloaded just now.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="By default, a file in DIR.")] = None,
) -> None:
    """Write the file that the LMS imports, or a zip of the feedback."""
    from robocourse.cli.staff.shown import print_export

    system = system.lower()
    with _opened(folder) as book:
        if system == "feedback":
            for path, count in book.export_feedback(chapter, out).items():
                print(f"Packed the feedback on {count} of the hand-ins in {path}")
        else:
            made, paths = book.export(system, chapter, column, missing_as_zero, roster, out)
            print_export(made, system, paths)


@app.command()
def replay(
    folder: Folder, chapter: ChapterName, student: str, item: str, unconfined: Unconfined = False
) -> None:
    """Run one student's failing tests again, on the secret inputs that gave the mark."""
    from robocourse.report.progress import example_text

    with _opened(folder) as book:
        failures, same_grader = book.replay(chapter, student, item, unconfined)
    if not same_grader:
        print("The tests, the secret or robocourse have changed since this was graded.")
    for test, example in failures.items():
        print(printable(f"{test} fails.\n{example_text(example)}\n"))
    print("These inputs are secret: do not pass them on." if failures else "Every test passes.")


@app.command()
def similar(folder: Folder, chapter: ChapterName) -> None:
    """List pairs of files that are worth a look side by side. No mark changes."""
    from robocourse.report.terminal import table

    with _opened(folder) as book:
        pairs, copies, page = book.similar(chapter)
    rows = [(*pair.students, f"{pair.share:.0%}") for pair in pairs]
    header = "Student", "Student", "Unusual code shared"
    print(table(header, rows) if rows else "No pair stands out.")
    if copies:
        print(printable(f"The same code as the public reference: {', '.join(copies)}"))
    print(f"Side by side: {page}")
