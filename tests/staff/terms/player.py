"""Gives each command to both the tool and the model, and compares them afterwards."""

import os
import shutil
import tempfile
from collections import Counter
from copy import deepcopy
from pathlib import Path

from hypothesis import note

from . import course, tool, views
from .lms import Canvas, names_on_roster
from .model import CHAPTERS, Book, History, Rules, Run
from .stored import Stored
from .views import OUT

# Each command waits for the disk several times, so a folder in memory is much quicker.
SCRATCH = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
PLAYED, MATTERED = Counter(), Counter()  # by kind of step


class Player:
    def __init__(self):
        self.started_in, self.folder = Path.cwd(), Path(tempfile.mkdtemp(dir=SCRATCH))
        os.chdir(self.folder)
        self.history, self.book, self.rules = History(), Book(), Rules()
        self.canvas, self.stored = Canvas(), Stored()
        self.undoable, self.file_count = [], 0
        for chapter in CHAPTERS:
            course.write_chapter(self.folder, chapter)
        course.write_rules(self.folder, self.rules)

    def close(self):
        os.chdir(self.started_in)
        shutil.rmtree(self.folder)

    def new_path(self, name):
        self.file_count += 1
        return Path(f"{self.file_count}-{name}")

    def write(self, name, text):
        path = self.new_path(name)
        path.write_text(text, "utf-8")
        return path

    def count(self, kind, mattered=True):
        PLAYED[kind] += 1
        if mattered:
            MATTERED[kind] += 1

    def outlook(self):
        """All that the model says can be seen. A step matters if it changes this."""
        totals = [self.book.total(each, self.rules, True) for each in self.book.students()]
        return self.book.grades(self.rules), totals

    def roster(self, students):
        """Canvas's export as it is now: the option that gives it, and its effect on the model."""
        path = self.write("roster.csv", self.canvas.roster(students))
        effect = Book.add_roster, names_on_roster(students), self.canvas.held(students)
        return ["--roster", path], effect

    def run(self, *arguments):
        done = tool.run(*arguments)
        outcome = done.refusal or f"command {done.number}"
        note(f"    $ robocourse {' '.join(map(str, arguments))}  # {outcome}")
        return done

    def record(self, number, effects):
        self.history.add(number, effects)
        self.book = self.history.book()

    def command(self, kinds, arguments, effects, may_refuse=False):
        """Runs a command that should be accepted, and then again, which should change nothing."""
        before, roster = self.outlook(), self.book.roster
        done = self.run(*arguments)
        if done.refusal:
            assert may_refuse, f"refused: {done.refusal}"
            return False
        self.record(done.number, effects)
        if done.number:
            # The manual does not say whose later work is whose once a roster is taken back.
            if self.book.roster == roster:
                self.undoable.append(done.number)
        else:
            # The tool says that nothing changed, so no later undo can bring its effects out.
            assert self.outlook() == before, "the tool says that nothing changed"
            self.history.commands.pop()
            self.book = self.history.book()
        changed = self.outlook() != before
        for kind in kinds:
            self.count(kind, changed)
        self.repeat(arguments)
        return True

    def repeat(self, arguments):
        views.check_pages(self.book, self.rules)  # before any other command can refresh them
        before = views.log(), views.records()
        tool.run(*arguments)
        assert (views.log(), views.records()) == before, "running it again changed something"

    def refused(self, kind, *arguments):
        before = views.log()
        assert self.run(*arguments).refusal, "this should have been refused"
        assert views.log() == before
        self.count(kind)

    def grading(self, chapter, *options, never_lower=False, student=None):
        """The arguments of `grade`, and the effect of its run on the model."""
        arguments = ["grade", chapter, *options, "--out", OUT, "--jobs", 1]
        if never_lower:
            arguments.append("--never-lower")
        if student:
            arguments += ["--student", student]
        return arguments, Run(chapter, deepcopy(self.rules), never_lower, student)

    def regrade(self, kind, chapter, never_lower=False):
        arguments, effect = self.grading(chapter, never_lower=never_lower)
        self.command([kind], arguments, [effect])

    def check(self):
        self.check_views()
        self.stored.check()

    def check_views(self):
        book, rules = self.book, self.rules
        views.check_json(book, rules)
        views.check_table(book, rules)
        views.check_pages(book, rules)
        views.check_to_mark(book, rules)
        views.check_csv(book, rules, missing_as_zero=False)
        views.check_csv(book, rules, missing_as_zero=True)
        views.check_canvas(book, rules, self.canvas.trial(), missing_as_zero=True)
