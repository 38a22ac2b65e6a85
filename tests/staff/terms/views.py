"""Reads each view of the gradebook, and compares it with the model."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

from pytest import approx

from .lms import Canvas, csv_rows
from .model import EXCUSED, TOTAL, WRITTEN
from .tool import output_of, run

OUT = Path("grades")


def same(got, wanted):
    if isinstance(wanted, int | float) and isinstance(got, int | float):
        return got == approx(wanted, abs=0.011)
    return got == wanted


def require(view, where, got, wanted):
    assert same(got, wanted), f"{view}, {where}: the tool has {got!r}, and the model {wanted!r}"


def number(text):
    if text == EXCUSED:
        return text
    return float(text) if text.strip(" –") else None


def records():
    listed = json.loads(output_of("grades", "show", OUT, "--json"))
    return {(each["student"], each["chapter"]): each for each in listed}


def log():
    return output_of("grades", "log", OUT)


def check_json(book, rules):
    shown, grades = records(), book.grades(rules)
    require("JSON", "rows", sorted(shown), sorted(grades))
    for where, grade in grades.items():
        record = shown[where]
        if grade.stale:
            if grade.state in ("graded", "pending"):
                require("JSON", (where, "current"), record["current"], False)
            continue
        require("JSON", where, record["state"], grade.state)
        marks = {name: item["score"] for name, item in record["items"].items()}
        if grade.state in ("graded", "pending"):
            if not rules.written_points[where[1]]:
                marks[WRITTEN] = 0
            require("JSON", where, marks, grade.marks)
            require("JSON", (where, "days late"), record["days_late"], grade.days_late)
            require("JSON", (where, "current"), record["current"], True)
        require("JSON", where, record["final"], grade.final)
        require("JSON", (where, "out of"), record["max_score"], grade.out_of)


def check_table(book, rules):
    header, *lines = output_of("grades", "show", OUT).split("\n\n")[0].splitlines()
    starts = [found.start() for found in re.finditer(r"Total %|\S+", header)]
    edges = list(zip(starts, [*starts[1:], None], strict=True))
    rows = [[line[start:end].strip() for start, end in edges] for line in lines]
    require("table", "rows", sorted(row[0] for row in rows), book.students())
    for student, _, *cells, total in rows:
        grades = [book.grade(student, column, rules) for column in book.columns()]
        for cell, grade in zip(cells, grades, strict=True):
            if grade.stale:
                assert "?" in cell or grade.state in ("excused", "set by hand"), (student, cell)
            elif grade.final is None:
                require("table", student, cell[: len(grade.state)], grade.state)
            else:
                require("table", student, number(cell.split("/")[0]), grade.final)
        if not any(grade.stale for grade in grades):
            require("table", (student, TOTAL), number(total), book.total(student, rules))


def check_pages(book, rules):
    for chapter in book.chapters():
        report = (OUT / chapter / "report.html").read_text("utf-8")
        grades = {student: book.grade(student, chapter, rules) for student in book.students()}
        listed = {}
        for row in re.findall(r"<tr.*?</tr>", report.split("<h2>Students</h2>")[1], re.DOTALL)[1:]:
            cells = re.findall(r"<td.*?>(.*?)</td>", row, re.DOTALL)
            student, _, state, final = (re.sub("<.*?>", "", cell) for cell in cells)
            listed[student] = state, final, re.search(r'href="(.*?)"', row)
        # A name that is on no roster need only be listed where it has work.
        needed = {s for s in grades if s in book.roster or book.counted(s, chapter)[0]}
        assert needed <= set(listed) <= set(grades), f"{chapter}'s report lists {sorted(listed)}"
        for student, (state, final, link) in listed.items():
            grade, where = grades[student], (student, chapter)
            if grade.stale:
                continue
            require("report", where, state[: len(grade.state)], grade.state)
            require("report", where, number(final), grade.final)
            assert link or grade.state == "no work", f"{where} has no page"
            if link:
                check_feedback(OUT / chapter / unquote(link[1]), grade)
        if not any(grade.stale for grade in grades.values()):
            check_mean(report, grades.values())


def check_feedback(page, grade):
    score = re.search(r'class="score">([^<]*)', page.read_text("utf-8"))[1]
    if grade.final is None:
        require("feedback", page, score.strip().lower(), grade.state)
    else:
        require("feedback", page, number(score.split("/")[0]), grade.final)


def check_mean(report, grades):
    percents = [100 * each.final / each.out_of for each in grades if each.final is not None]
    mean = re.search(r"mean (\d+)%", report)
    if percents:
        assert int(mean[1]) == approx(sum(percents) / len(percents), abs=0.51)
    else:
        assert not mean


def must_refuse(book, rules, columns):
    """Whether an export of these columns must be refused. None if the manual allows both."""
    grades = [grade for (_, column), grade in book.grades(rules).items() if column in columns]
    if any(grade.stale and grade.state in ("graded", "pending") for grade in grades):
        return True
    if not set(rules.extra_days) <= set(book.students()) or any(each.stale for each in grades):
        return None
    return False


def export(book, rules, system, missing_as_zero, column=None, *options):
    """The files to import, or None if the export was rightly refused."""
    options = [*options, "--missing-as-zero"] if missing_as_zero else [*options]
    if column:
        options += ["--chapter", column]
    done = run("grades", "export", OUT, "--format", system, *options)
    if done.refusal.startswith("There is no grade to export"):
        return []
    refuses = must_refuse(book, rules, [column] if column else book.columns())
    if refuses is not None:
        require(system, f"refusal {done.refusal!r}", bool(done.refusal), refuses)
    if done.refusal:
        return None
    return [Path(each) for each in re.findall(r"Import file: +(.*)", done.output)]


def exported_columns(book):
    return [*book.columns(), TOTAL] if len(book.columns()) > 1 else book.columns()


def check_csv(book, rules, missing_as_zero):
    paths = export(book, rules, "csv", missing_as_zero)
    if not paths:
        return
    rows = {row["student"]: row for row in csv_rows(paths[0])}
    require("csv", "rows", sorted(rows), book.students())
    for student, row in rows.items():
        for column in exported_columns(book):
            cell = number(row["Term total" if column == TOTAL else column])
            wanted = book.exported(student, column, rules, missing_as_zero)
            require("csv", (student, column, missing_as_zero), cell, wanted)


def canvas_after_import(book, rules, canvas, missing_as_zero, columns):
    """What Canvas must hold: each grade that is known, and otherwise what it had."""
    cells = dict(canvas.cells)
    for student in book.roster & set(book.students()):
        for column in columns:
            value = book.exported(student, column, rules, missing_as_zero)
            if value is None:
                continue
            if column != TOTAL and value != EXCUSED:
                grade = book.grade(student, column, rules)
                cell = student, column
                its_own = book.held[cell] == EXCUSED and cell not in canvas.our_excuses
                if its_own and grade.state != "set by hand":
                    continue
                value = value * Canvas.POINTS[column] / grade.out_of
            cells[student, column] = value
    return cells


def check_canvas(book, rules, canvas, missing_as_zero, column=None, *options):
    """Exports, and imports the files into `canvas`. Was there anything to import?"""
    columns = [column] if column else exported_columns(book)
    wanted = canvas_after_import(book, rules, canvas, missing_as_zero, columns)
    paths = export(book, rules, "canvas", missing_as_zero, column, *options)
    if paths is None:
        return False
    for path in paths:
        canvas.take(path)
    for cell, grade in book.grades(rules).items():
        if grade.state == "excused" and cell[1] in columns:
            canvas.our_excuses.add(cell)
    for cell in sorted({*wanted, *canvas.cells}):
        require("Canvas", (cell, missing_as_zero), canvas.cells.get(cell), wanted.get(cell))
    return bool(paths)


def check_to_mark(book, rules):
    """Each answer that waits has a row."""
    for (student, chapter), grade in book.grades(rules).items():
        if grade.state == "pending" and grade.marks[WRITTEN] is None and not grade.stale:
            rows = csv_rows(OUT / chapter / "to-mark.csv")
            listed = [row["answer"] for row in rows if student in book.owners(row["student"])]
            assert book.answer(student, chapter) in listed, f"to-mark.csv lacks {student}"
