"""A TA at work: a course, a gradebook, and the real commands on them."""

import csv
import io
import json
import re

from support import robocourse
from support.files import FILE, RIGHT, edit, with_body, write_tree, write_zip

PARTLY = with_body("q_backup", "return q")  # 13 of the exercises' 14 points
CANVAS_HEADER = "Student,ID,SIS User ID,SIS Login ID,Section,Homework 3 (771)\n"


def canvas_roster(*rows, header=CANVAS_HEADER, points="14"):
    """Each row is a login, a Canvas id, and then the grades that Canvas holds."""
    lines = [
        f"{login.title()},{number},,{login},A,{','.join(held)}" for login, number, *held in rows
    ]
    return "\n".join([f"{header}    Points Possible,,,,,{points}", *lines, ""])


def folders(**sources):
    return {f"{student}/{FILE}": source for student, source in sources.items()}


def again(source=RIGHT, number=2):
    """The same answers in a new file."""
    return f"{source}# version {number}\n"


class Desk:
    def __init__(self, course):
        self.course, self.here = course, course.parent
        self.out = self.here / "out"

    def file(self, name, content):
        """A dict of files becomes a zip or a folder."""
        if not isinstance(content, dict):
            return write_tree(self.here, {name: content}) / name
        return (write_zip if name.endswith(".zip") else write_tree)(self.here / name, content)

    def grade(self, *arguments, chapter=3, full=False, status=0):
        options = ["--jobs", 1] if full else ["--jobs", 1, "--functions-only"]
        command = "grade", chapter, *arguments, "--out", self.out, *options
        done = robocourse(*command, cwd=self.course, status=status)
        return done.stdout + done.stderr

    def grades(self, verb, *arguments, status=0):
        done = robocourse("grades", verb, self.out, *arguments, cwd=self.course, status=status)
        return done.stdout + done.stderr

    def set(self, *arguments, reason="agreed", status=0):
        return self.grades("set", 3, *arguments, "--reason", reason, status=status)

    def records(self):
        found = json.loads(self.grades("show", "--json", "--chapter", 3))
        return {record["student"]: record for record in found}

    def finals(self):
        return {student: record["final"] for student, record in self.records().items()}

    def exported(self, system, *options):
        self.grades("export", "--format", system, "--out", self.here / "import.csv", *options)
        return rows_of(self.here / "import.csv")

    def page(self, name):
        """The words on a page of chapter 3."""
        html = (self.out / "ch03_bellman" / name).read_text("utf-8").partition("<body>")[2]
        return " ".join(re.sub(r"<[^>]*>", " ", html).split())

    def change_course(self, old, new):
        edit(self.course / "course.toml", old, new)


def rows_of(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))
