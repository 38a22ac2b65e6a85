"""`grade`: from a download to a gradebook, feedback pages and a class report."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from robocourse.cli.options import ChapterName, Json, Out, Unconfined
from robocourse.errors import printable


def grade(
    chapter: ChapterName,
    out: Out,
    path: Annotated[
        Path | None,
        Argument(help="A file, a folder per student, or an LMS download. By default, stored work."),
    ] = None,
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
    other_assignment: Annotated[
        bool,
        Option("--other-assignment", help="A second assignment in the LMS is for this chapter."),
    ] = False,
    jobs: Annotated[int | None, Option(min=1, help="By default, one for each core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A dask cluster.")] = None,
    unconfined: Unconfined = False,
    as_json: Json = False,
) -> None:
    """Grade one file or a whole class. Run it again, and it grades only what changed."""
    from robocourse.cli.place import course_for_gradebook
    from robocourse.cli.staff import shown
    from robocourse.report.terminal import counting
    from robocourse.staff.grade_command import GradeRequest
    from robocourse.staff.operations import opened_for_grading

    request = GradeRequest(
        chapter,
        path,
        roster=roster,
        times=times,
        student=student,
        functions_only=functions_only,
        never_lower=never_lower,
        new_secret=new_secret,
        other_assignment=other_assignment,
        jobs=jobs,
        scheduler=scheduler,
        unconfined=unconfined,
    )
    find_course = partial(course_for_gradebook, regrading=True)
    with opened_for_grading(out, request, find_course, counting) as book:
        run, outcome = book.grade(request)
        standings = book.standings_after(run)
        if as_json:
            shown.print_records(standings)
        else:
            shown.print_class(standings)
    source = f"Read as {run.system}" if run.system else "Stored work"
    lines = ["", f"{source}: {run.graded} graded, {run.unchanged} unchanged.", *run.remarks]
    lines += shown.moved(outcome, run.chapter)
    lines += [f"Class report:   {out / run.chapter / 'report.html'}"]
    lines += [f"Feedback pages: {out / run.chapter / 'feedback'}", shown.receipt(outcome, out)]
    print(printable("\n".join(lines)), file=sys.stderr if as_json else sys.stdout)
