"""What the grades must be, by docs/grades.md. It uses none of robocourse.

A `Book` is what the commands so far have said. `Rules` is what the course's folder says now.
Times are minutes after the chapter's due time.
"""

import math
from dataclasses import dataclass, field, replace

CHAPTERS = ONE, TWO, FAR_OFF = "ch01_one", "ch02_two", "ch03_far_off"  # in order of due date
EXPERIMENT, WRITTEN, EXAM, TOTAL = "line", "WHY", "midterm", "total"
EXCUSED = "EX"
DAY = 24 * 60
NOT_YET = 10**8  # a deadline that has not come
SECTIONS = {"A": ("ada", "bo", "cy"), "B": ("di", "ed", "fay")}
NEAR_MISSES = {"Bo": "bo"}  # a name that is on no roster, and whose work it could be


def exercises(chapter):
    return f"size_{chapter[3]}", f"double_{chapter[3]}"


@dataclass(frozen=True)
class Work:
    """A file, described by what it gets right."""

    chapter: str
    kind: str = "code"  # or stub, empty, pdf, damaged
    size: str = "right"  # or sloppy, wrong
    double: str = "right"  # or wrong
    answer: str = ""

    def answers(self, chapter):
        return self.kind == "code" and self.chapter == chapter


@dataclass
class Rules:
    grace_minutes: int = 0
    penalty_per_day: float = 0.1
    max_days_late: int | None = None
    slip_days: int = 0
    drop_lowest: int = 0
    extra_days: dict = field(default_factory=dict)
    weights: dict = field(default_factory=lambda: {ONE: 1, TWO: 2, FAR_OFF: 1})
    written_points: dict = field(default_factory=lambda: {ONE: 2, TWO: 0, FAR_OFF: 2})
    test_edits: dict = field(default_factory=lambda: dict.fromkeys(CHAPTERS, 0))

    def strict(self, chapter):
        """Each edit turns the hidden tests from lenient to strict, or back."""
        return self.test_edits[chapter] % 2 == 1

    def version(self, chapter):
        return self.test_edits[chapter], self.written_points[chapter]

    def points(self, chapter):
        size, double = exercises(chapter)
        return {size: 2, double: 3, EXPERIMENT: 1, WRITTEN: self.written_points[chapter]}

    def graders_marks(self, chapter, work):
        size, double = exercises(chapter)
        marks = dict.fromkeys(self.points(chapter), 0)
        if not work.answers(chapter):
            return marks
        if work.size == "right" or (work.size == "sloppy" and not self.strict(chapter)):
            marks[size] = 2
        if work.double == "right":
            marks[double], marks[EXPERIMENT] = 3, 1
        if work.answer and self.written_points[chapter]:
            marks[WRITTEN] = None
        return marks


@dataclass(frozen=True)
class HandIn:
    name: str  # as the download gives it
    work: Work
    time: int | None = None
    number: int | None = None
    from_ta: bool = False

    def older_than(self, other, times):
        for own, others in ((self.number, other.number), (times[self], times[other])):
            if own is not None and others is not None:
                return own < others
        return False


@dataclass(frozen=True)
class Time:
    """A row of --times, or of Moodle's worksheet."""

    name: str
    time: int
    from_worksheet: bool = False


@dataclass(frozen=True)
class Decision:
    """The latest one about a subject holds. A value of None goes back to the automatic grade."""

    name: str
    chapter: str
    subject: str  # an item, "final", "deadline", or an item's "floor" after --never-lower
    value: float | str | None
    about: str | Work | None = None  # the answer that was read, or the file that has the floor


@dataclass(frozen=True)
class Run:
    """A run of the grader, on the class or on one student."""

    chapter: str
    rules: Rules
    never_lower: bool
    student: str | None


@dataclass
class Grade:
    state: str
    out_of: float
    final: float | None = None
    marks: dict = field(default_factory=dict)
    days_late: int = 0
    stale: bool = False


@dataclass
class Book:
    roster: set = field(default_factory=set)
    names: dict = field(default_factory=dict)  # a name in a download: the students that it means
    held: dict = field(default_factory=dict)  # (student, column): what their roster showed
    sections: dict = field(default_factory=dict)  # student: their section on their latest roster
    removed: set = field(default_factory=set)
    arrivals: dict = field(default_factory=dict)  # chapter: each command's hand-ins and times
    graded_with: dict = field(default_factory=dict)  # (chapter, work): the rules at that time
    decisions: list = field(default_factory=list)
    applied_rows: list = field(default_factory=list)
    exam: tuple | None = None  # its points and weight

    # What commands do.

    def add_roster(self, names, held):
        for name, students in names.items():
            self.names[name] = students
            self.roster.update(students)
        self.held.update(held)
        for section in SECTIONS.values():
            if set(section) <= set(names):
                self.add_section(section)

    def add_section(self, students):
        self.sections.update(dict.fromkeys(students, students))

    def match(self, name, students):
        self.names[name] = students

    def remove(self, name):
        self.removed.add(name)

    def set_exam(self, out_of, weight):
        self.exam = out_of, weight

    def decide(self, decision):
        self.decisions.append(decision)

    def apply_row(self, decision, comment):
        for student in self.owners(decision.name):
            row = replace(decision, name=student), comment
            earlier = [
                (replace(each, name=owner), said)
                for each, said in self.applied_rows
                for owner in self.owners(each.name)
            ]
            if row not in earlier:
                self.applied_rows.append(row)
                self.decide(row[0])

    def receive(self, chapter, arrivals):
        self.arrivals.setdefault(chapter, []).append(arrivals)

    # Who is in the class.

    def owners(self, name):
        return self.names.get(name, (name,))

    def students(self):
        names = {each.name for chapter in CHAPTERS for each in self.hand_ins(chapter)}
        listed = self.roster | {student for name in names for student in self.owners(name)}
        return sorted(listed - self.removed)

    def unmatched(self):
        return [student for student in self.students() if student not in self.roster]

    def chapters(self):
        """Those for which someone in the class has work."""
        students = set(self.students())
        return [
            chapter
            for chapter in CHAPTERS
            if any(students & set(self.owners(e.name)) for e in self.hand_ins(chapter))
        ]

    def columns(self):
        return [*self.chapters(), EXAM] if self.exam else self.chapters()

    # Which hand-in counts.

    def hand_ins(self, chapter):
        arrivals = [each for command in self.arrivals.get(chapter, []) for each in command]
        return [each for each in arrivals if isinstance(each, HandIn)]

    def timeline(self, student, chapter):
        """The student's hand-ins in the order in which they first came, and each one's time."""
        order, times, given = [], {}, set()
        for command in self.arrivals.get(chapter, []):
            own = [each for each in command if student in self.owners(each.name)]
            row = next((each for each in own if isinstance(each, Time)), None)
            arrived = None
            for each in (replace(e, name=student) for e in own if isinstance(e, HandIn)):
                if each.from_ta:
                    order.append(each)
                    continue
                if each in times and row and comes_back(each, row, order, times, chapter):
                    each = replace(each, time=row.time)
                if each not in times:
                    order.append(arrived := each)
                    times[each] = each.time
            if row and times and row.time not in given:
                newest = list(times)[-1]
                if takes_time(newest, row, times, is_new=newest == arrived):
                    times[newest] = row.time
                    given.add(row.time)
        return order, times

    def counted(self, student, chapter):
        """The file that counts, and its time."""
        order, times = self.timeline(student, chapter)
        tas_file, own = choose(order, times, chapter)
        return tas_file or (own and own.work), times.get(own)

    def answer(self, student, chapter):
        work, _ = self.counted(student, chapter)
        return work.answer if work and work.answers(chapter) else ""

    def ever_wrote(self, name, chapter, answer):
        hand_ins = self.hand_ins(chapter)
        own = [each for each in hand_ins if set(self.owners(name)) <= set(self.owners(each.name))]
        return any(each.work.answers(chapter) and each.work.answer == answer for each in own)

    # From marks to a grade.

    def decided(self, student, chapter, subject, about=None):
        for each in reversed(self.decisions):
            same = (each.chapter, each.subject, each.about) == (chapter, subject, about)
            if same and student in self.owners(each.name):
                return each.value
        return None

    def by_hand(self, student, chapter, item, rules):
        about = self.answer(student, chapter) if item == WRITTEN else None
        own = self.decided(student, chapter, item, about)
        if own is None and self.decided("everyone", chapter, item):
            return rules.points(chapter)[item]
        return own

    def marks(self, student, chapter, work, rules):
        marks = rules.graders_marks(chapter, work)
        _, double = exercises(chapter)
        waited = work.kind == "stub" or (work.answers(chapter) and work.double == "wrong")
        if waited and self.by_hand(student, chapter, double, rules) == 3:
            marks[EXPERIMENT] = None
        for item in marks:
            if floor := self.decided(student, chapter, f"floor of {item}", work):
                marks[item] = max(marks[item], floor)
            if (by_hand := self.by_hand(student, chapter, item, rules)) is not None:
                marks[item] = by_hand
        return marks

    def deadline(self, student, chapter, rules):
        if chapter == FAR_OFF:
            return NOT_YET
        extension = self.decided(student, chapter, "deadline") or 0
        return max(extension, rules.extra_days.get(student, 0) * DAY)

    def days_late(self, student, chapter, rules):
        _, time = self.counted(student, chapter)
        if time is None or self.decided(student, chapter, "final") == EXCUSED:
            return 0
        minutes = time - self.deadline(student, chapter, rules) - rules.grace_minutes
        return max(0, math.ceil(minutes / DAY))

    def share_kept(self, student, chapter, rules):
        earlier = CHAPTERS[: CHAPTERS.index(chapter)]
        spent = sum(self.days_late(student, each, rules) for each in earlier)
        slip_days = max(0, rules.slip_days - spent)
        days = max(0, self.days_late(student, chapter, rules) - slip_days)
        if rules.max_days_late is not None and days > rules.max_days_late:
            return 0
        return max(0, 1 - days * rules.penalty_per_day)

    def grade(self, student, column, rules):
        if column == EXAM:
            grade = Grade("no work", self.exam[0])
        else:
            grade = self.automatic_grade(student, column, rules)
        final = self.decided(student, column, "final")
        if final == EXCUSED:
            return replace(grade, state="excused", final=None)
        if final is not None:
            return replace(grade, state="set by hand", final=final)
        return grade

    def automatic_grade(self, student, chapter, rules):
        out_of = sum(rules.points(chapter).values())
        work, _ = self.counted(student, chapter)
        if work is None:
            return Grade("no work", out_of)
        if work.kind == "damaged":
            return Grade("not graded", out_of)
        marks = self.marks(student, chapter, work, rules)
        days, then = self.days_late(student, chapter, rules), self.graded_with.get((chapter, work))
        stale = then is None or then.version(chapter) != rules.version(chapter)
        if None in marks.values():
            return Grade("pending", out_of, None, marks, days, stale)
        final = sum(marks.values()) * self.share_kept(student, chapter, rules)
        return Grade("graded", out_of, round(final, 2), marks, days, stale)

    def grades(self, rules):
        return {
            (student, column): self.grade(student, column, rules)
            for student in self.students()
            for column in self.columns()
        }

    # Totals and exports.

    def counts_as_zero(self, student, column, rules):
        if (
            column == EXAM
            or student not in self.roster
            or self.deadline(student, column, rules) == NOT_YET
        ):
            return False
        with_work = {each for each in self.students() if self.counted(each, column)[0]}
        missing = self.roster & set(self.students()) - with_work
        if student in missing and not with_work & self.roster & set(self.sections[student]):
            return False
        for name in with_work - self.roster:
            if name.isdigit():  # a Canvas id, which is not theirs
                continue
            near = NEAR_MISSES.get(name)
            if student in missing and (near == student or near not in missing):
                return False
        return self.held.get((student, column), "") in ("", "0.00")

    def exported(self, student, column, rules, missing_as_zero):
        """A number, EXCUSED, or None if the grade is not known."""
        if column == TOTAL:
            return self.total(student, rules, missing_as_zero)
        grade = self.grade(student, column, rules)
        if grade.state == "excused":
            return EXCUSED
        if grade.state == "no work" and missing_as_zero:
            return 0 if self.counts_as_zero(student, column, rules) else None
        return grade.final

    def total(self, student, rules, missing_as_zero=False):
        missing = -1  # lower than any percentage, so it is dropped first
        chapters, outside = [], []
        for column in self.columns():
            grade = self.grade(student, column, rules)
            if grade.state in ("pending", "not graded"):
                return None
            value = self.exported(student, column, rules, missing_as_zero)
            if value == EXCUSED:
                continue
            percent = missing if value is None else 100 * value / grade.out_of
            if column == EXAM:
                outside.append((percent, self.exam[1]))
            else:
                chapters.append((percent, rules.weights[column]))
        chapters.sort(key=lambda each: (each[0], -each[1]))
        dropped = min(rules.drop_lowest, max(0, len(chapters) - 1))
        kept = chapters[dropped:] + outside
        if not kept or any(percent == missing for percent, _ in kept):
            return None
        return sum(percent * weight for percent, weight in kept) / sum(w for _, w in kept)


def choose(order, times, chapter):
    """A TA's file if one counts, and the hand-in that counts or that the TA's file stands for."""
    newest = best = tas_file = stands_for = None
    earlier = []
    for each in order:
        if each.from_ta:
            same = [old for old in earlier if old.work == each.work]
            current = stands_for if tas_file else best
            tas_file, stands_for = each.work, current
            if same and current not in same:  # the TA has picked an earlier attempt
                stands_for = same[-1]
            elif not same and newest and newest.work.kind == "damaged":  # or has mended this one
                stands_for = newest
            best, newest = stands_for, None
            continue
        is_older = best and each.older_than(best, times)
        if not is_older:
            newest = each
        if tas_file:
            is_new_content = each.work == tas_file or each.work not in [e.work for e in earlier]
            if each.work.answers(chapter) and not is_older and is_new_content:
                tas_file, best = None, each
        elif best is None or replaces(each, best, chapter, times):
            if is_older and best.work.kind == "damaged":
                newest = best
            best = each
        earlier.append(each)
    return tas_file, best


def comes_back(hand_in, row, order, times, chapter):
    """An earlier file is a new hand-in if it comes with a time later than all the others."""
    if hand_in.time is not None or hand_in.number is not None:
        return False
    _, current = choose(order, times, chapter)
    is_latest = all(time is not None and time < row.time for time in times.values())
    return is_latest and current is not None and current.work != hand_in.work


def takes_time(hand_in, row, times, is_new):
    if row.time in times.values():
        return False
    if row.from_worksheet:
        return times[hand_in] is None
    others = [each for each in times if each != hand_in and times[each] is not None]
    if hand_in.number is not None:
        others = [each for each in others if each.number < hand_in.number]
    elif is_new:
        return True
    return all(times[each] <= row.time for each in others)


def replaces(new, old, chapter, times):
    """Work outranks a damaged file, which may hold work, and that outranks a file with none."""
    ranks = [(each.work.answers(chapter), each.work.kind == "damaged") for each in (new, old)]
    if ranks[0] != ranks[1]:
        return ranks[0] > ranks[1]
    return not new.older_than(old, times)


class History:
    """The commands so far. The book is what those that are still in force have said, in order."""

    def __init__(self):
        self.commands = []  # each is a number, and a list of (method of Book, *arguments)
        self.undos = {}  # the number of an undo: the number that it takes back
        self.graded_with = {}  # an undo leaves the grader's results

    def add(self, number, effects):
        facts = [each for each in effects if not isinstance(each, Run)]
        self.commands.append((number, facts))
        for each in effects:
            if isinstance(each, Run):
                facts += self.run_grader(each)

    def run_grader(self, run):
        """Grades the files that count, and returns the marks that --never-lower keeps."""
        book, chapter, kept = self.book(), run.chapter, []
        for student in [run.student] if run.student else book.students():
            work, _ = book.counted(student, chapter)
            self.graded_with[chapter, work] = run.rules
            then = book.graded_with.get((chapter, work))
            if work and then and run.never_lower:
                marks = run.rules.graders_marks(chapter, work)
                for item, old in then.graders_marks(chapter, work).items():
                    if old and old > marks[item]:
                        floor = Decision(student, chapter, f"floor of {item}", old, work)
                        kept.append((Book.decide, floor))
        return kept

    def in_force(self, number):
        return not any(self.in_force(undo) for undo, of in self.undos.items() if of == number)

    def book(self):
        book = Book(graded_with=dict(self.graded_with))
        for number, effects in self.commands:
            if self.in_force(number):
                for method, *arguments in effects:
                    method(book, *arguments)
        return book
