"""`grade`: from a download to a gradebook, feedback pages and a class report."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from robocourse.cli.options import ChapterName, Json, Out, Unconfined
from robocourse.errors import InputError, printable

if TYPE_CHECKING:
    from robocourse.course.config import Course
    from robocourse.staff.gradebook.standing import Standing

SHOWN_ROWS = 60


def grade(
    chapter: ChapterName,
    path: Annotated[Path, Argument(help="A file, a folder per student, or an LMS download.")],
    out: Out,
    roster: Annotated[Path | None, Option(metavar="CSV", help="The LMS's class list.")] = None,
    times: Annotated[Path | None, Option(metavar="CSV", help="Columns: student, time.")] = None,
    student: Annotated[str | None, Option(help="Grade all of PATH as this one student.")] = None,
    functions_only: Annotated[
        bool, Option("--functions-only", help="Grade the exercises alone.")
    ] = False,
    never_lower: Annotated[
        bool, Option("--never-lower", help="In a regrade, keep any mark that would fall.")
    ] = False,
    new_secret: Annotated[
        bool, Option("--new-secret", help="The secret was changed on purpose: grade again.")
    ] = False,
    jobs: Annotated[int | None, Option(min=1, help="By default, one for each core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A dask cluster.")] = None,
    unconfined: Unconfined = False,
    as_json: Json = False,
) -> None:
    """Grade one file or a whole class. Run it again, and it grades only what changed."""
    from robocourse.course.extras import require_extras
    from robocourse.report.terminal import counted, counting
    from robocourse.staff.authoring.release import require_private
    from robocourse.staff.gradebook.decisions import times_from
    from robocourse.staff.gradebook.gradebook import Gradebook
    from robocourse.staff.gradebook.grading import Run
    from robocourse.staff.gradebook.standing import Standings
    from robocourse.staff.intake.intake import Intake
    from robocourse.staff.intake.roster import read_roster
    from robocourse.staff.sandbox import pool
    from robocourse.staff.sandbox.cluster import cluster_workers
    from robocourse.staff.secret import course_secret, fingerprint
    from robocourse.staff.web.pages import write_pages

    course = _course_of(out, new_secret)
    found = course.chapter(chapter)
    found.require_solutions()
    require_extras(found)
    require_private(out)
    if out.resolve().is_relative_to(path.resolve()):
        raise InputError(f"--out lies inside {path}, where it would pass for a student. Move it.")
    given = read_roster(roster) if roster else None
    secret = course_secret(course.root)
    with closing(Gradebook(out, create=True)) as book:
        people = book.roster(found.name)
        people = given.following(people) if given else people
        intake = Intake(path, found, people, course.zone, student)
        with book.writing():
            book.belongs_to(course.root, fingerprint(secret))
            if given:
                book.add_roster(found.name, people)
        version = pool.tests_version(found, secret)
        private = (book.path.resolve(), out.resolve(), path.resolve())
        job = pool.Job(
            course.root, found.name, secret, version, functions_only, unconfined, private
        )
        whole_class = intake.download.system != "one file"
        run = Run(book, job, people, never_lower)
        count = min(jobs or pool.cores(), len(intake.claims))
        workers = cluster_workers(scheduler) if scheduler else pool.local_workers(count)
        with workers as executor, counting("Grading", len(intake.claims)) as tick:
            window = 256 if scheduler else 3 * count
            run.grade(intake.works(), executor, window, tick)
            if whole_class:
                stored = Standings(book, course).students(found.name)
                run.grade(run.outdated(stored), executor, window, lambda: None)
        if times:
            with book.writing():
                book.add_changes(times_from(times, Standings(book, course), found.name))

        now = Standings(book, course)
        untimed = sum(
            now.deadlines.days_late(found.name, each, book.attempt(found.name, each)) is None
            for each in intake.claims
        )
        standings = (
            each
            for each in write_pages(now, found.name)
            if whole_class or each.student in intake.claims
        )
        if as_json:
            print_records(standings)
        else:
            _print_summary(counted("Writing pages", standings))
    lines = [f"\nRead as {intake.download.system}: {run.graded} graded, {run.reused} unchanged."]
    lines += intake.remarks(untimed)
    lines += [*run.remarks, *(f"Moved: {who} {old:g} → {new:g}" for who, old, new in run.moved)]
    lines += [f"Class report:   {out / found.name / 'report.html'}"]
    lines += [f"Feedback pages: {out / found.name / 'feedback'}"]
    print(printable("\n".join(lines)), file=sys.stderr if as_json else sys.stdout)


def _course_of(out: Path, new_secret: bool) -> "Course":
    """Grading with another course or secret than the gradebook's would move its marks."""
    from robocourse.cli.place import course_for_gradebook, staff_course
    from robocourse.staff.gradebook.gradebook import FILE_NAME, Gradebook
    from robocourse.staff.secret import fingerprint, known_secret, secret_path

    if not (out / FILE_NAME).is_file():
        return staff_course()
    with closing(Gradebook(out)) as book:
        course = course_for_gradebook(book.course_root, regrading=True)
        secret = known_secret(course.root)
        if new_secret or (secret and book.secret_fingerprint in ("", fingerprint(secret))):
            return course
    raise InputError(
        f"{out} was graded with another secret. Put the course's own in {secret_path(course.root)}."
        " If it was changed on purpose, pass --new-secret."
    )


def print_records(standings: "Iterator[Standing]") -> None:
    """One JSON list, a record at a time, so that a large class is never held whole."""
    print("[", end="")
    for index, standing in enumerate(standings):
        print("," * bool(index), json.dumps(standing.record()), sep="\n", end="")
    print("\n]")


def _print_summary(standings: "Iterator[Standing]") -> None:
    from robocourse.report.terminal import table

    rows, flagged, count = [], [], 0
    for count, each in enumerate(standings, 1):
        flagged += [(each.student, flag) for flag in each.flags]
        if count <= SHOWN_ROWS:
            marks = each.result.items if each.result else {}
            lost = [
                f"{name} ({mark.mistake or mark.status})"
                for name, mark in marks.items()
                if mark.max_score and mark.status not in ("passed", "blocked")
            ]
            more = f" and {len(lost) - 2} more" * (len(lost) > 2)
            rows.append((each.student, each.summary + each.lateness, ", ".join(lost[:2]) + more))
    print(table(("Student", "Score", "Lost marks on"), rows))
    if count > SHOWN_ROWS:
        print(f"and {count - SHOWN_ROWS} more: see the report, or `robocourse grades show`.")
    if flagged:
        print("", table(("Needs a person", ""), flagged), sep="\n")
