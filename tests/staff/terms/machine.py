"""The steps of a term. Hypothesis picks their order, and a seed for the details of each."""

from copy import deepcopy
from dataclasses import replace

from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from . import course, tool, views
from .lms import (
    GROUP,
    MEMBERS,
    STUDENTS,
    SYSTEMS,
    Download,
    Upload,
    Uploads,
    csv_rows,
    csv_text,
    names_on_roster,
    times_sheet,
)
from .model import (
    DAY,
    EXAM,
    EXCUSED,
    FAR_OFF,
    NEAR_MISSES,
    NOT_YET,
    ONE,
    SECTIONS,
    TWO,
    WRITTEN,
    Book,
    Decision,
    HandIn,
    Time,
    exercises,
)
from .player import Player
from .stored import DATABASE
from .views import OUT

RANDOM = st.randoms(use_true_random=True)
POLICIES = {
    "grace_minutes": [0, 15],
    "penalty_per_day": [0, 0.1, 0.4],
    "max_days_late": [None, 0, 1],
    "slip_days": [0, 1, 3],
    "drop_lowest": [0, 1],
    "extra_days": [{}, {"ada": 1}, {"bo": 2, "cy": 1}],
}


class Term(Player, RuleBasedStateMachine):
    def __init__(self, systems=SYSTEMS):
        RuleBasedStateMachine.__init__(self)
        Player.__init__(self)
        self.systems, self.uploads, self.downloads, self.sheets = systems, Uploads(), [], []

    def teardown(self):
        self.close()

    @initialize(rng=RANDOM)
    def first_week(self, rng):
        self.system = rng.choice(self.systems)
        self.count("terms")
        self.count(f"a term in {self.system}")
        for key, values in POLICIES.items():
            setattr(self.rules, key, rng.choice(values))
        course.write_rules(self.folder, self.rules)
        for student in SECTIONS["A"][:2]:
            self.upload(rng, ONE, student, rng.choice(course.attempts(ONE)))
        download = Download(self.system, ONE, self.uploads.of(ONE, STUDENTS))
        roster = SECTIONS["A"]
        if self.system == "moodle":  # its worksheet takes the place of --roster from now on
            download.system, roster = "folders", STUDENTS
        self.downloads.append(download)
        self.take(["download"], download, roster=roster)

    @invariant()
    def every_view_agrees(self):
        self.count("steps")
        self.check()

    def pick(self, rng):
        """A student and a chapter, more often one with work."""
        pairs = [(s, c) for s in self.book.students() for c in self.book.chapters()]
        with_work = [pair for pair in pairs if self.book.counted(*pair)[0]]
        return rng.choice(pairs + with_work * 2)

    # Downloads.

    def upload(self, rng, chapter, student, work):
        alias = ""
        if self.system == "folders" and chapter == TWO and student in MEMBERS:
            student, alias = MEMBERS[0], GROUP
        if self.system == "folders" and student == "bo" and rng.random() < 0.6:
            alias = "Bo"
        self.uploads.add(chapter, student, work, rng.randrange(8), alias)

    def new_download(self, rng):
        chapter = rng.choice([ONE, ONE, TWO, TWO, FAR_OFF])
        students = rng.choice([STUDENTS, STUDENTS, *SECTIONS.values()])
        for student in rng.sample(students, rng.choice([1, 2, 3])):
            works = course.attempts(chapter) * 2 + course.accidents(chapter)
            self.upload(rng, chapter, student, rng.choice(works))
        download = Download(self.system, chapter, self.uploads.of(chapter, students))
        self.downloads.append(download)
        return download, students

    def prepare(self, download, roster=(), times=(), never_lower=False):
        """The arguments of `grade` for a download, and their effects on the model."""
        note(f"    {download}, roster {roster}, times {times}")
        chapter, options, effects = download.chapter, [download.write(self.new_path("class"))], []
        if download.system == "moodle":
            options += ["--roster", self.write("worksheet.csv", download.worksheet())]
            times = [replace(each, from_worksheet=True) for each in download.times()]
            effects = [(Book.add_section, STUDENTS)]
        else:
            if roster:
                option, effect = self.roster(roster)
                options, effects = options + option, [effect]
            if times:
                options += ["--times", self.write("times.csv", times_sheet(chapter, times))]
        arguments, run = self.grading(chapter, *options, never_lower=never_lower)
        return arguments, [*effects, (Book.receive, chapter, [*download.hand_ins(), *times]), run]

    def take(self, kinds, download, **options):
        works = [each.work for each in download.uploads]
        if not works:
            return
        others = sum(work.chapter != download.chapter for work in works)
        arguments, effects = self.prepare(download, **options)
        if others >= 2 and others > len(works) / 2:
            self.refused("a download of other code", *arguments)
            return
        if self.command(kinds, arguments, effects):
            self.stored.handed_in |= {course.content(w) for w in works if w.kind != "damaged"}

    def times_for(self, rng, download):
        """For a system that gives no times: none, this download's, or last week's."""
        if self.system not in ("folders", "canvas"):
            return [], []
        earlier = [each for each in self.downloads if each.chapter == download.chapter]
        source = rng.choice([None, download, download, earlier[0], rng.choice(earlier)])
        if source is None:
            return [], []
        known = {*self.book.names, *(each.name for each in download.hand_ins())}
        times = [each for each in source.times() if each.name in known]
        return ["fresh times" if source is download else "last week's times"], times

    @rule(rng=RANDOM)
    def download(self, rng):
        download, students = self.new_download(rng)
        kinds, times = self.times_for(rng, download)
        roster = rng.choice([(), students])
        for each in download.uploads:
            if each.alias == GROUP:
                kinds.append("a group's hand-in")
            if not each.work.answers(download.chapter):
                kinds.append("a damaged or wrong file")
            if self.book.counted(each.student, download.chapter)[0] not in (None, each.work):
                kinds.append("a resubmission")
        if self.system != "moodle" and not set(roster) <= self.book.roster:
            kinds.append("the second section's roster")
        self.take({"download", *kinds}, download, roster=roster, times=times)

    @rule(rng=RANDOM)
    def a_busy_week(self, rng):
        """Leaves one download ungraded, which may turn up after a newer one."""
        self.new_download(rng)
        self.download(rng)

    @rule(rng=RANDOM)
    def an_old_download(self, rng):
        download = rng.choice(self.downloads)
        _, times = self.times_for(rng, download)
        self.take(["an old download"], download, times=times)

    @rule(rng=RANDOM)
    def another_chapters_download(self, rng):
        uploads = [Upload(each, rng.choice(course.attempts(ONE)), 0, 1) for each in SECTIONS["A"]]
        self.take([], Download(self.system, rng.choice([TWO, FAR_OFF]), uploads))

    @rule(rng=RANDOM)
    def a_tas_file(self, rng):
        student, chapter = self.pick(rng)
        # An unmatched hand-in's own file would also match it, which the model leaves to `match`.
        unmatched = [e.work for e in self.book.hand_ins(chapter) if e.name not in self.book.names]
        if not (works := [each for each in course.attempts(chapter) if each not in unmatched]):
            return
        work = rng.choice(works)
        note(f"    {work}")
        path = self.write("fixed.py", course.content(work).decode())
        arguments, run = self.grading(chapter, path, student=student)
        received = Book.receive, chapter, [HandIn(student, work, from_ta=True)]
        self.command(["a TA's file"], arguments, [received, run])
        self.stored.handed_in.add(course.content(work))

    # Runs that do not finish.

    def interrupted(self, download, arguments, effects, rng):
        """No export may show half of a run. Running the command again finishes it."""
        chapter, before = download.chapter, self.outlook()
        export = "grades", "export", OUT, "--format", "csv", "--chapter", chapter
        if rng.random() < 0.3:
            self.run(*self.grading(chapter)[0])
            self.record(None, [self.grading(chapter)[1]])
        exportable = not self.run(*export, "--missing-as-zero").refusal
        if exportable:
            try:
                views.check_json(self.book, self.rules)
            except AssertionError:  # then all of the run must be there
                self.record(None, effects)
                views.check_json(self.book, self.rules)
        self.stored.check()
        assert not self.run(*arguments).refusal
        self.record(None, effects)
        self.repeat(arguments)
        return not exportable and self.outlook() != before

    def plain_download(self, rng):
        download, students = self.new_download(rng)
        uploads = [each for each in download.uploads if each.work.chapter == download.chapter]
        return replace(download, uploads=uploads), students

    @rule(rng=RANDOM)
    def a_kill(self, rng):
        download, students = self.plain_download(rng)
        if download.uploads:
            arguments, effects = self.prepare(download, roster=students)
            survives = rng.randrange(rng.choice([8, 30]))
            note(f"    killed after {survives} writes")
            tool.run_and_kill(arguments, survives)
            self.count("a kill", self.interrupted(download, arguments, effects, rng))

    @precondition(lambda self: self.system in ("folders", "canvas"))
    @rule(rng=RANDOM)
    def times_with_an_unknown_id(self, rng):
        download, _ = self.plain_download(rng)
        if download.uploads:
            mistyped, _ = self.prepare(download, times=[*download.times(), Time("nobody", 0)])
            assert "nobody" in self.run(*mistyped).refusal
            export = "grades", "export", OUT, "--format", "csv", "--chapter", download.chapter
            assert self.run(*export).refusal
            arguments, effects = self.prepare(download, times=download.times())
            assert not self.run(*arguments).refusal
            self.record(None, effects)
            self.count("times with an unknown id")

    # Decisions.

    def override(self, kind, student, chapter, item, typed, value, about=None):
        arguments = ["grades", "set", OUT, chapter, student, typed, "--reason", "agreed"]
        if item != "final":
            arguments += ["--item", item]
        effect = Book.decide, Decision(student, chapter, item, value, about)
        excused = self.book.decided(student, chapter, "final") == EXCUSED
        if excused and item == "final" and value not in (None, EXCUSED):
            self.refused("a grade in place of an excuse", *arguments)
            return
        unseen = student != "everyone" and self.book.grade(student, chapter, self.rules).marks == {}
        may_refuse = typed == "auto" or (item != "final" and unseen)
        self.command([kind], arguments, [effect], may_refuse)

    def items(self, chapter):
        return [item for item, points in self.rules.points(chapter).items() if points]

    @rule(rng=RANDOM)
    def override_an_item(self, rng):
        student, chapter = self.pick(rng)
        item = rng.choice([*self.items(chapter), exercises(chapter)[1]])
        about = self.book.answer(student, chapter) if item == WRITTEN else None
        value = rng.choice([0, 0.5, self.rules.points(chapter)[item]])
        if not self.book.grade(student, chapter, self.rules).stale:
            self.override("an item's override", student, chapter, item, value, value, about)

    @rule(rng=RANDOM)
    def credit_everyone(self, rng):
        chapter = rng.choice(self.book.chapters())
        item = rng.choice(self.items(chapter))
        self.override("credit for everyone", "everyone", chapter, item, "full", "full")

    @rule(rng=RANDOM)
    def set_a_final_grade_or_excuse(self, rng):
        if rng.random() < 0.5:
            self.override("an excuse", *self.pick(rng), "final", "excused", EXCUSED)
        else:
            value = rng.choice([0, 2.5, 6])
            self.override("a final grade", *self.pick(rng), "final", value, value)

    def overrides(self):
        return [
            each
            for each in self.book.decisions
            if each.subject in ("final", *self.rules.points(ONE), *self.rules.points(TWO))
            and each.chapter in self.book.chapters()
            and each.name in ("everyone", *self.book.students())
            and each.about in (None, self.book.answer(each.name, each.chapter))
        ]

    @precondition(lambda self: self.overrides())
    @rule(rng=RANDOM)
    def back_to_auto(self, rng):
        each = rng.choice(self.overrides())
        self.override("auto", each.name, each.chapter, each.subject, "auto", None, each.about)

    @rule(rng=RANDOM)
    def extend(self, rng):
        late = [pair for pair, each in self.book.grades(self.rules).items() if each.days_late]
        student, chapter = rng.choice([*late, self.pick(rng)])
        choices = {"1d": DAY, "3d": 3 * DAY, "2199-06-01 12:00": NOT_YET, "auto": None}
        typed = rng.choice(list(choices))
        effect = Book.decide, Decision(student, chapter, "deadline", choices[typed])
        arguments = "grades", "extend", OUT, chapter, student, typed
        self.command(["an extension"], arguments, [effect], may_refuse=typed == "auto")

    @rule(rng=RANDOM)
    def add_the_exam(self, rng):
        weight, students = rng.choice([1, 3]), self.book.students()
        scores = {student: rng.choice([None, 0, 35, 35, 50]) for student in students}
        sheet = self.write("exam.csv", csv_text([("student", "score"), *scores.items()]))
        note(f"    {scores}")
        effects = [(Book.set_exam, 50, weight)]
        for student, score in scores.items():
            if score is not None:
                effects.append((Book.apply_row, Decision(student, EXAM, "final", score), ""))
        options = "--out-of", 50, "--weight", weight, "--from", sheet
        self.command(["an outside column"], ["grades", "column", OUT, EXAM, *options], effects)

    def to_match(self):
        meant = {**names_on_roster(STUDENTS), **{name: (s,) for name, s in NEAR_MISSES.items()}}
        listed = self.book.roster & set(self.book.students())
        return [(name, meant[name]) for name in self.book.unmatched() if set(meant[name]) <= listed]

    @precondition(lambda self: self.to_match())
    @rule(rng=RANDOM)
    def match(self, rng):
        name, students = rng.choice(self.to_match())
        arguments = "grades", "match", OUT, name, *students
        self.command(["match"], arguments, [(Book.match, name, students)])

    @precondition(lambda self: len(self.book.removed) < 2)
    @rule(rng=RANDOM)
    def remove(self, rng):
        names = [each for each in self.book.students() if each != "ada"]
        student = rng.choice(names)
        self.command(["remove"], ["grades", "remove", OUT, student], [(Book.remove, student)])

    @precondition(lambda self: self.undoable)
    @rule(rng=RANDOM)
    def undo(self, rng):
        in_force = [each for each in self.undoable if self.history.in_force(each)]
        number, before = rng.choice([*in_force, *in_force[-1:] * 3]), self.outlook()
        kind = "undoing an undo" if number in self.history.undos else "undo"
        done = self.run("grades", "undo", OUT, number)
        assert not done.refusal, done.refusal
        self.history.undos[done.number] = number
        self.undoable.append(done.number)
        self.book = self.history.book()
        self.count(kind, self.outlook() != before)
        self.repeat(["grades", "undo", OUT, number])

    # Sheets.

    def waiting(self):
        paths = [OUT / chapter / "to-mark.csv" for chapter in self.book.chapters()]
        return [path for path in paths if path.exists() and csv_rows(path)]

    @precondition(lambda self: self.waiting())
    @rule(rng=RANDOM)
    def mark_written_answers(self, rng):
        """Types into to-mark.csv, and applies it now or keeps a copy for later."""
        path = rng.choice(self.waiting())
        chapter, rows = path.parent.name, csv_rows(path)
        for row in rows:
            if not row["score"] and rng.random() < 0.8:
                row["score"], row["comment"] = rng.choice(["0", "1", "1.5"]), f"On {rng.random()}"
                self.stored.typed.add((chapter, row["answer id"], row["score"], row["comment"]))
        text = csv_text([list(rows[0]), *(row.values() for row in rows)])
        path.write_text(text, "utf-8")
        self.sheets.append((chapter, self.write("marks.csv", text)))
        when = rng.choice(["now", "now", "after a download", "later"])
        if when == "now":
            self.apply_sheet("to-mark.csv", chapter, path)
        elif when == "after a download":
            self.download(rng)
            self.apply_sheet("an old sheet", *self.sheets[-1])

    def apply_sheet(self, kind, chapter, path):
        rows = [row for row in csv_rows(path) if row["score"]]
        note(f"    {rows}")
        effects = []
        for row in rows:
            mark = Decision(row["student"], chapter, WRITTEN, float(row["score"]), row["answer"])
            effects.append((Book.apply_row, mark, row["comment"]))
        # A row may be about someone, or some work, that has since been taken out.
        owners = [student for row in rows for student in self.book.owners(row["student"])]
        gone = not all(self.book.ever_wrote(r["student"], chapter, r["answer"]) for r in rows)
        gone = gone or not set(owners) <= set(self.book.students())
        # A score that was given out of other points has to be looked at again.
        gone = gone or any(float(r["out of"]) != self.rules.written_points[chapter] for r in rows)
        arguments = "grades", "set", OUT, chapter, "--from", path
        if self.command([kind], arguments, effects, may_refuse=gone or not rows):
            self.stored.typed -= {(chapter, r["answer id"], r["score"], r["comment"]) for r in rows}

    @precondition(lambda self: self.sheets)
    @rule(rng=RANDOM)
    def an_old_sheet(self, rng):
        """It is applied, one of its marks is changed on appeal, and it is applied again."""
        chapter, path = rng.choice(self.sheets)
        self.apply_sheet("an old sheet", chapter, path)
        for row in csv_rows(path)[:1]:
            student = row["student"]
            if student in self.book.students() and self.book.answer(student, chapter):
                answer = self.book.answer(student, chapter)
                self.override("an appeal", student, chapter, WRITTEN, 2, 2, answer)
                self.apply_sheet("an old sheet", chapter, path)

    # The course.

    @rule(rng=RANDOM)
    def change_the_policy(self, rng):
        before = self.outlook()
        for key in rng.sample(list(POLICIES), 3):
            setattr(self.rules, key, rng.choice(POLICIES[key]))
        self.rules.weights[TWO] = rng.choice([1, 2])
        note(f"    {self.rules}")
        course.write_rules(self.folder, self.rules)
        self.count("a new policy", self.outlook() != before)

    @rule(rng=RANDOM)
    def edit_the_tests(self, rng):
        chapter = rng.choice(self.book.chapters())
        if chapter == ONE and rng.random() < 0.2:
            self.rules.written_points[ONE] = 4
        else:
            self.rules.test_edits[chapter] += 1
        note(f"    {self.rules}")
        course.write_rules(self.folder, self.rules)
        self.check()
        choice = rng.choice(["plain", "plain", "never lower", "never lower", "later"])
        if choice == "plain":
            self.regrade("a regrade", chapter)
        elif choice == "never lower":
            self.regrade("a regrade", chapter, never_lower=True)
            kept = any(each.subject.startswith("floor") for each in self.book.decisions)
            self.count("--never-lower", kept)

    # Canvas, and the disk.

    @rule(rng=RANDOM)
    def export_to_canvas(self, rng):
        """First a teacher may type into Canvas, and the TA may download its gradebook."""
        students, options = sorted(self.book.roster), []
        for _ in range(rng.randrange(3)):
            cell = rng.choice(students), rng.choice(self.book.chapters())
            self.canvas.cells[cell] = rng.choice([7.25, EXCUSED])
            self.count("a grade typed into Canvas")
        before, column = self.canvas.trial(), rng.choice([None, *self.book.columns()[:2]])
        missing_as_zero = rng.random() < 0.5
        effects, book = [], deepcopy(self.book)
        if rng.random() < 0.5:
            options, (add_roster, *roster) = self.roster(students)
            add_roster(book, *roster)
            effects = [(add_roster, *roster)]
        note(f"    export {column} {options}, zeros: {missing_as_zero}, over {before.cells}")
        if views.check_canvas(book, self.rules, self.canvas, missing_as_zero, column, *options):
            self.record(None, effects)
        assert set(before.cells) <= set(self.canvas.cells), "Canvas lost a grade"
        kind = "an import with zeros" if missing_as_zero else "an import"
        self.count(kind, self.canvas.cells != before.cells)

    @rule(rng=RANDOM)
    def damage_and_restore(self, rng):
        whole, log = DATABASE.read_bytes(), views.log()
        # Bytes that the database does not use can be flipped harmlessly, so aim at a row.
        rows = sorted(row[-1][:40] for _, row in self.stored.rows)
        at = whole.find(rng.choice(rows)) + rng.randrange(20)
        flipped = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        DATABASE.write_bytes(rng.choice([b"", whole[: len(whole) // 2], flipped, flipped]))
        shown = self.run("grades", "show", OUT, "--json")
        if not shown.refusal:  # the damage is where nothing looks
            self.check_views()
            DATABASE.write_bytes(whole)
            return
        assert "restore" in shown.refusal
        assert not self.run("grades", "restore", OUT).refusal
        assert views.log() == log
        self.count("damage and restore")
