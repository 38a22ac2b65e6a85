"""Three tiny chapters, and the files that students hand in for them."""

from datetime import datetime, timedelta

from support.files import write_tree

from .model import CHAPTERS, EXPERIMENT, FAR_OFF, ONE, TWO, WRITTEN, Work, exercises

DUE = {
    ONE: datetime(2020, 1, 10, 23, 59),
    TWO: datetime(2020, 4, 10, 23, 59),
    FAR_OFF: datetime(2199, 1, 10, 23, 59),
}
ITEMS = """title = "A generated chapter"

[[exercise]]
name = "{size}"
title = "The size of a number"
points = 2
minutes = 5
hints = ["One.", "Two.", "Three."]

[[exercise]]
name = "{double}"
title = "Twice a number"
points = 3
minutes = 5
hints = ["One.", "Two.", "Three."]

[[experiment]]
name = "{experiment}"
title = "A line"
points = 1
minutes = 5
needs = ["{double}"]
about = "It doubles three numbers."
predict = "Is it straight?"

[[written]]
name = "{written}"
title = "Why"
minutes = 5
question = "Why is it straight?"
"""
CODE = '''STUDENT_ID = ""


def {size}(x: float) -> float:
    """The size of x."""
    {size_body}


def {double}(x: float) -> float:
    """Twice x."""
    {double_body}


{written} = "{answer}"
'''
EXPERIMENTS = """def {experiment}(code):
    return dict(heights=[code.{double}(x) for x in (1.0, 2.0, 3.0)])
"""
FIGURES = """def {experiment}(figure, result):
    return "A line"
"""
TESTS = '''from robocourse.judge.compare import assert_close


def test_{size}__numbers(student):
    """It is the distance from 0."""
    for x in {numbers}:
        assert_close(student.{size}(x), abs(x))


def test_{double}__numbers(student):
    """It is twice as much."""
    assert_close(student.{double}(4.0), 8.0)


def test_{experiment}__heights(student):
    """The line rises by 2."""
    assert_close(student.experiment("{experiment}")["heights"], [2.0, 4.0, 6.0])
'''
SIZE = {"right": "return max(x, -x)", "sloppy": "return x", "wrong": "return x + 1"}
DOUBLE = {"right": "return x + x", "wrong": "return x + 1"}
UNWRITTEN = "raise NotImplementedError"


def filled(template, chapter, **more):
    size, double = exercises(chapter)
    return template.format(size=size, double=double, experiment=EXPERIMENT, written=WRITTEN, **more)


def code(chapter, size_body, double_body, answer):
    return filled(CODE, chapter, size_body=size_body, double_body=double_body, answer=answer)


def content(work):
    """The bytes of a model's `Work`."""
    if work.kind == "empty":
        return b""
    if work.kind == "pdf":
        return b"%PDF-1.4\n\xff\xfe\x00 a scan\n"
    if work.kind == "damaged":
        return b"PK\x03\x04 and then the upload broke off"
    if work.kind == "stub":
        return code(work.chapter, UNWRITTEN, UNWRITTEN, "").encode()
    return code(work.chapter, SIZE[work.size], DOUBLE[work.double], work.answer).encode()


def file_name(work):
    return {"pdf": "work.pdf", "damaged": "work.zip"}.get(work.kind, "work.py")


def write_chapter(folder, chapter):
    cut = "### BEGIN SOLUTION\n    {}\n    ### END SOLUTION".format
    reference = code(chapter, cut("return abs(x)"), cut("return 2 * x"), "It has one slope.")
    files = {
        f"assignments/{chapter}/chapter.toml": filled(ITEMS, chapter),
        f"assignments/{chapter}/{chapter}.py": code(chapter, UNWRITTEN, UNWRITTEN, ""),
        f"assignments/{chapter}/experiments.py": filled(EXPERIMENTS, chapter),
        f"assignments/{chapter}/figures.py": filled(FIGURES, chapter),
        f"assignments/{chapter}/test_visible.py": filled(TESTS, chapter, numbers=[1.0]),
        f"solutions/{chapter}/{chapter}.py": reference,
        f"assignments/{chapter}/diagnoses.json": "[]",
    }
    write_tree(folder, files)


def write_rules(folder, rules):
    """Writes course.toml and the hidden tests."""
    lines = ["format = 1", 'title = "Term"', 'timezone = "Asia/Tokyo"', "[late]"]
    for key in ("grace_minutes", "penalty_per_day", "max_days_late", "slip_days", "drop_lowest"):
        if getattr(rules, key) is not None:
            lines.append(f"{key} = {getattr(rules, key)}")
    lines += [f"extra_days.{student} = {days}" for student, days in rules.extra_days.items()]
    for chapter in CHAPTERS:
        lines += ["[[chapter]]", f'name = "{chapter}"', "release = 2020-01-01"]
        lines += [f"due = {DUE[chapter]}", f"weight = {rules.weights[chapter]}"]
        lines.append(f"points.{WRITTEN} = {rules.written_points[chapter]}")
        # Only the strict tests try a negative number, which the sloppy answer gets wrong.
        tests = filled(TESTS, chapter, numbers=[3.0, -3.0] if rules.strict(chapter) else [3.0])
        tests += f"# Edit {rules.test_edits[chapter]}\n"
        write_tree(folder, {f"solutions/{chapter}/test_hidden.py": tests})
    write_tree(folder, {"course.toml": "\n".join(lines)})


def moment(chapter, minutes):
    """The model's time as a date. Work for the chapter that is far off comes long before it."""
    return DUE[TWO if chapter == FAR_OFF else chapter] + timedelta(minutes=minutes)


def attempts(chapter):
    return [
        Work(chapter, answer="It doubles."),
        Work(chapter),
        Work(chapter, size="sloppy", answer="It doubles."),
        Work(chapter, size="sloppy", double="wrong"),
        Work(chapter, size="sloppy"),
        Work(chapter, size="wrong", answer="Its slope is 2."),
        Work(chapter, double="wrong", answer="Its slope is 2."),
    ]


def accidents(chapter):
    other = TWO if chapter == ONE else ONE
    return [Work(other), *(Work(chapter, kind) for kind in ("stub", "empty", "pdf", "damaged"))]
