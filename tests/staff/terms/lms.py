"""A generated class, what it uploads, the downloads of each LMS, and a mock of Canvas's grades."""

import csv
import io
import re
from dataclasses import dataclass

from support.files import write_tree, write_zip

from .course import content, file_name, moment
from .model import DAY, EXAM, EXCUSED, FAR_OFF, ONE, SECTIONS, TOTAL, TWO, HandIn, Time, Work

SYSTEMS = "folders", "canvas", "blackboard", "brightspace", "moodle"
STUDENTS = SECTIONS["A"] + SECTIONS["B"]
GROUP, MEMBERS = "owls", ("ed", "fay")
SURNAMES = dict(zip(STUDENTS, "Quill Marsh Okoro Lindt Varga Tanaka".split(), strict=True))
# The times of one student's uploads climb this ladder, whose rungs lie on the policy's edges.
LADDER = [-DAY, -1, 0, 1, 15, 16, DAY, DAY + 1, DAY + 16, 2 * DAY + 60, 3 * DAY + 60]


def canvas_id(student):
    return str(101 + STUDENTS.index(student))


def full_name(student):
    return f"{student.title()} {SURNAMES[student]}"


def brightspace_name(student):
    return f"{full_name(student)} (7{canvas_id(student)})"


def names_on_roster(students):
    """Each name that a download may use, and the students that it means."""
    names = {name: (s,) for s in students for name in (s, canvas_id(s), brightspace_name(s))}
    if set(MEMBERS) <= set(students):
        names[GROUP] = MEMBERS
    return names


def csv_text(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def csv_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


@dataclass(frozen=True)
class Upload:
    student: str
    work: Work
    time: int
    number: int
    alias: str = ""  # the group's name, or a misspelling, which only a folder can have


class Uploads:
    """The latest upload of each student to each chapter."""

    def __init__(self):
        self.latest, self.count = {}, 0

    def add(self, chapter, student, work, rungs, alias):
        before = self.latest.get((chapter, student))
        later = [time for time in LADDER if not before or time > before.time]
        time = later[rungs] if rungs < len(later) else max(LADDER[-1], before.time) + DAY
        self.count += 1
        self.latest[chapter, student] = Upload(student, work, time, 5000 + self.count, alias)

    def of(self, chapter, students):
        return [self.latest[chapter, s] for s in students if (chapter, s) in self.latest]


@dataclass
class Download:
    system: str
    chapter: str
    uploads: list

    def write(self, path):
        files = {self.entry(each): content(each.work) for each in self.uploads}
        if self.system == "folders":
            return write_tree(path, files)
        return write_zip(path.with_suffix(".zip"), files)

    def entry(self, upload):
        student, file = upload.student, file_name(upload.work)
        at, name = moment(self.chapter, upload.time), full_name(student)
        if self.system == "canvas":
            late = "_LATE" if upload.time > 0 and self.chapter != FAR_OFF else ""
            sortable = SURNAMES[student].lower() + student
            return f"{sortable}{late}_{canvas_id(student)}_{upload.number}_{file}"
        if self.system == "blackboard":
            return f"HW_{student}_attempt_{at:%Y-%m-%d-%H-%M-%S}_{file}"
        if self.system == "brightspace":
            return f"7{canvas_id(student)}-2045 - {name} - {at:%b %-d, %Y %-I%M %p}/{file}"
        if self.system == "moodle":
            return f"{name}_9{canvas_id(student)}_assignsubmission_file/{file}"
        return f"{upload.alias or student}/{file}"

    def hand_ins(self):
        return [self.hand_in(each) for each in self.uploads]

    def hand_in(self, upload):
        if self.system == "canvas":
            return HandIn(canvas_id(upload.student), upload.work, number=upload.number)
        if self.system == "blackboard":
            return HandIn(upload.student, upload.work, upload.time)
        if self.system == "brightspace":
            return HandIn(brightspace_name(upload.student), upload.work, upload.time)
        return HandIn(upload.alias or upload.student, upload.work)

    def times(self):
        return [Time(self.hand_in(each).name, each.time) for each in self.uploads]

    def worksheet(self):
        header = "Identifier,Full name,Email address,Status,Grade,Maximum grade"
        rows = [[*header.split(","), "Last modified (submission)", "Last modified (grade)"]]
        times = {each.student: moment(self.chapter, each.time) for each in self.uploads}
        for s in STUDENTS:
            who = f"Participant 9{canvas_id(s)}", full_name(s), f"{s}@example.edu"
            time = f"{times[s]:%A, %-d %B %Y, %-I:%M %p}" if s in times else "-"
            rows.append([*who, "Submitted" if s in times else "No submission", "", 8, time, "-"])
        return csv_text(rows)


def times_sheet(chapter, times):
    rows = [(each.name, f"{moment(chapter, each.time):%Y-%m-%d %H:%M}") for each in times]
    return csv_text([("student", "time"), *rows])


class Canvas:
    """Its gradebook. An empty cell in an import erases a grade, and an absent row is untouched."""

    POINTS = {ONE: 8, TWO: 12, FAR_OFF: 8, EXAM: 50}
    HEADERS = {column: f"{column} ({70 + n})" for n, column in enumerate(POINTS)}
    IDENTITY = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]

    def __init__(self):
        self.cells = {}  # (student, column): a number or EXCUSED
        self.our_excuses = set()  # the cells for which an export has ever said EX

    def trial(self):
        """A copy to import into, for an export that the TA makes and then does not import."""
        other = Canvas()
        other.cells, other.our_excuses = dict(self.cells), self.our_excuses
        return other

    def held(self, students):
        return {(s, c): self.text(s, c) for s in students for c in self.POINTS}

    def text(self, student, column):
        value = self.cells.get((student, column), "")
        return value if isinstance(value, str) else f"{value:.2f}"

    def roster(self, students):
        """Its export, to which a TA has added emails and groups."""
        rows = [[*self.IDENTITY, "Email", "Group", *self.HEADERS.values()]]
        rows.append(["    Points Possible", *[""] * 6, *self.POINTS.values()])
        for s in students:
            section, group = "A" if s in SECTIONS["A"] else "B", GROUP if s in MEMBERS else ""
            who = f"{SURNAMES[s]}, {s.title()}", canvas_id(s), "", s, section, f"{s}@example.edu"
            rows.append([*who, group, *(self.text(s, column) for column in self.POINTS)])
        return csv_text(rows)

    def take(self, path):
        students = {canvas_id(student): student for student in STUDENTS}
        columns = {header: column for column, header in self.HEADERS.items()}
        columns["Term total"] = TOTAL  # an unknown title makes a new assignment
        for row in csv_rows(path):
            assert list(row)[:5] == self.IDENTITY
            if row["Student"].strip() == "Points Possible":
                continue
            for header in list(row)[5:]:
                cell, text = (students[row["ID"]], columns[header]), row[header]
                if not text:
                    self.cells.pop(cell, None)
                    continue
                assert re.fullmatch(r"EX|[\d.]+", text)
                self.cells[cell] = EXCUSED if text == "EX" else float(text)
