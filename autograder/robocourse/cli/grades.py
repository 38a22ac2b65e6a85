"""`grades`: what a TA does with a gradebook after grading."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from robocourse.cli.grade import print_records
from robocourse.cli.options import ChapterName, Json, Unconfined
from robocourse.errors import InputError, printable

if TYPE_CHECKING:
    from robocourse.staff.gradebook.gradebook import Change
    from robocourse.staff.gradebook.standing import Standings

app = typer.Typer(help="Show, change and export the grades in DIR.", no_args_is_help=True)
Folder = Annotated[Path, Argument(metavar="DIR", help="The --out folder of `grade`.")]
Student = Annotated[str | None, Argument(help="Any id that the roster has for them.")]
Reason = Annotated[str, Option(help="Why. It is kept, with your name and the time.")]
Sheet = Annotated[Path | None, Option("--from", metavar="CSV", help="Many at once, all or none.")]


@contextmanager
def _opened(folder: Path) -> Iterator["Standings"]:
    from robocourse.cli.place import course_for_gradebook
    from robocourse.staff.gradebook.gradebook import Gradebook
    from robocourse.staff.gradebook.standing import Standings

    with closing(Gradebook(folder)) as book:
        yield Standings(book, course_for_gradebook(book.course_root))


@app.command()
def show(
    folder: Folder,
    chapter: Annotated[str | None, Option(help="This chapter alone.")] = None,
    student: Annotated[str | None, Option(help="This student, with their history.")] = None,
    as_json: Json = False,
) -> None:
    """Show grades, with overrides and the late policy applied."""
    from robocourse.course.chapter import short_name
    from robocourse.report.terminal import table

    with _opened(folder) as standings:
        names = [standings.graded(chapter)] if chapter else list(standings.chapters)
        who = [standings.everyone.resolve(student).id] if student else standings.students()
        if as_json:
            return print_records(standings.of(each, name) for each in who for name in names)
        rows = []
        for each in who:
            found = [standings.of(each, name) for name in names]
            cells = [s.summary + s.lateness + " !" * bool(s.flags and s.attempt) for s in found]
            total = standings.total(found)
            rows.append([each, standings.name(each), *cells, "" if total is None else f"{total:g}"])
        print(table(["Student", "Name", *(short_name(name) for name in names), "Total %"], rows))
        if student:
            _show_history(standings, who[0], names)
        elif any(cell.endswith("!") for row in rows for cell in row[2:]):
            print("\n! needs a person: see the class report, or add --student.")


def _show_history(standings: "Standings", student: str, chapters: list[str]) -> None:
    from robocourse.report.terminal import table
    from robocourse.staff.gradebook.gradebook import EVERYONE

    for name in chapters:
        standing = standings.of(student, name)
        for line in standing.adjustments + standing.flags:
            print(printable(f"{name}: {line}"))
    events = [
        (at, who, name, f"graded {a.file} (file {a.digest[:8]}, tests {a.tests[:8]})")
        for name, a, who, at in standings.book.history(student)
    ]
    events += [
        (c.at, c.who, c.chapter, f"{c.item or c.kind} = {c.value}: {c.reason}")
        for c in standings.book.changes()
        if c.student in (student, EVERYONE)
    ]
    shown = sorted((event for event in events if event[2] in chapters), key=lambda e: e[0])
    print("", table(("When", "Who", "Chapter", "What"), shown), sep="\n")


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
    from robocourse.staff.gradebook.decisions import score_change, scores_from
    from robocourse.staff.gradebook.gradebook import EVERYONE

    with _opened(folder) as standings:
        if sheet and not student:
            return _apply(standings, scores_from(sheet, standings, chapter, item, reason))
        if sheet or student is None or score is None:
            raise InputError("Give either STUDENT and SCORE, or --from with a CSV file.")
        who = EVERYONE if student == "everyone" else student
        _apply(standings, [score_change(standings, chapter, who, item, score, reason)])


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
    from robocourse.staff.gradebook.decisions import due_change, dues_from

    with _opened(folder) as standings:
        if sheet and not student:
            return _apply(standings, dues_from(sheet, standings, chapter, reason))
        if sheet or student is None or until is None:
            raise InputError("Give either STUDENT and UNTIL, or --from with a CSV file.")
        _apply(standings, [due_change(standings, chapter, student, until, reason)])


def _apply(standings: "Standings", changes: list["Change"]) -> None:
    from robocourse.staff.gradebook.gradebook import EVERYONE
    from robocourse.staff.gradebook.standing import Standings
    from robocourse.staff.web.pages import write_pages

    with standings.book.writing():
        standings.book.add_changes(changes)
    after = Standings(standings.book, standings.course)
    changed = {(change.chapter, change.student) for change in changes}
    chapters, students = {pair[0] for pair in changed}, {pair[1] for pair in changed}
    # Slip days that one chapter frees go to another.
    spreads = after.course.late.slip_days and any(change.kind != "score" for change in changes)
    for chapter in (name for name in after.chapters if spreads or name in chapters):
        for each in write_pages(after, chapter, None if EVERYONE in students else students):
            if (chapter, each.student) in changed:
                print(printable(f"{each.student}, {chapter}: now {each.summary}"))
    print(f"Recorded {len(changes)} change{'s' * (len(changes) != 1)}.")


@app.command()
def export(
    folder: Folder,
    system: Annotated[
        str, Option("--format", help="canvas, moodle, blackboard, brightspace, csv or feedback.")
    ],
    chapter: Annotated[str | None, Option(help="A chapter, or total. By default, all.")] = None,
    column: Annotated[str | None, Option(help="The assignment's name in the LMS.")] = None,
    missing_as_zero: Annotated[
        bool, Option("--missing-as-zero", help="Give 0 where no work was handed in.")
    ] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="By default, a file in DIR.")] = None,
) -> None:
    """Write the file that the LMS imports, or a zip of the feedback pages."""
    from robocourse.files import write
    from robocourse.staff.interop import exports
    from robocourse.staff.web.pages import pack_feedback

    with _opened(folder) as standings:
        system = system.lower()
        which = chapter if chapter in (None, exports.TOTAL) else standings.graded(chapter or "")
        if system == "feedback":
            if out and not which and len(standings.chapters) > 1:
                raise InputError("--out names one zip, so choose its --chapter too.")
            for name in [standings.graded(which)] if which else standings.chapters:
                target = out or folder / f"{name}-feedback.zip"
                print(f"Packed {pack_feedback(standings, name, target)} pages in {target}")
            return
        made = exports.export(standings, system, which, column, missing_as_zero)
        write(target := out or folder / f"{which or 'grades'}-{system}.csv", made.text)
        print(*map(printable, made.remarks), f"Import file:    {target}", sep="\n")


@app.command()
def replay(
    folder: Folder, chapter: ChapterName, student: str, item: str, unconfined: Unconfined = False
) -> None:
    """Run one student's failing tests again, on the secret inputs that gave the mark."""
    from robocourse.report.progress import example_text
    from robocourse.sandbox.source import UnreadableError
    from robocourse.staff.sandbox import pool
    from robocourse.staff.secret import known_secret

    with _opened(folder) as standings:
        found = standings.chapters[standings.graded(chapter)]
        tested = found.find(item, found.tested, "exercise")
        attempt = standings.book.attempt(found.name, standings.everyone.resolve(student).id)
        if not attempt or not attempt.digest:
            raise InputError(f"{student} has no graded file for {found.name}.")
        secret = known_secret(found.root)
        version = pool.tests_version(found, secret)
        if not attempt.tests.startswith(version):
            print("The tests or the secret have changed since this was graded.")
        job = pool.Job(found.root, found.name, secret, version, False, unconfined, (folder,))
        with pool.grader_for(job) as grader:
            try:
                failures = grader.replay(standings.book.blob(attempt.digest), tested)
            except UnreadableError as error:
                raise InputError(str(error)) from None
    for test, example in failures.items():
        print(printable(f"{test} fails.\n{example_text(example)}\n"))
    print("These inputs are secret: do not pass them on." if failures else "Every test passes.")


@app.command()
def similar(folder: Folder, chapter: ChapterName) -> None:
    """List pairs of files that are worth a look side by side. No mark changes."""
    from robocourse.files import write
    from robocourse.report.terminal import table
    from robocourse.staff.gradebook.similarity import similar_pairs
    from robocourse.staff.web.html import render

    with _opened(folder) as standings:
        found = standings.chapters[standings.graded(chapter)]
        pairs = similar_pairs(standings, found)
    write(page := folder / found.name / "similar.html", render("similar.html", pairs=pairs))
    rows = [(*pair.students, f"{pair.share:.0%}") for pair in pairs]
    print(
        table(("Student", "Student", "Unusual code shared"), rows)
        if rows
        else "No pair stands out."
    )
    print(f"Side by side: {page}")
