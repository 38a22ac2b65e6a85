"""For each LMS: from a download and roster in its layout to a file that meets its import rules."""

import csv
import io
import zipfile

import pytest
from support import robocourse
from support.files import FILE, RIGHT, STUB, grade, shown, with_body, write_tree, write_zip

PARTLY = with_body("q_backup", "return q")  # 13 of the exercises' 14 points


@pytest.fixture
def run(course, tmp_path):
    """Grades a download, and gives the records and a way to export."""

    def go(files, roster, name="download.zip"):
        write = write_zip if name.endswith(".zip") else write_tree
        write_tree(tmp_path, {"roster.csv": roster})
        options = "--roster", tmp_path / "roster.csv", "--functions-only", "--jobs", 1
        return grade(course, write(tmp_path / name, files), tmp_path / "out", *options)

    return go


def exported(tmp_path, system, *options):
    target = tmp_path / "import.csv"
    robocourse("grades", "export", tmp_path / "out", "--format", system, "--out", target, *options)
    return list(csv.reader(io.StringIO(target.read_text("utf-8"))))


def feedback_names(tmp_path):
    robocourse("grades", "export", tmp_path / "out", "--format", "feedback")
    return sorted(zipfile.ZipFile(tmp_path / "out/ch03_bellman-feedback.zip").namelist())


def test_canvas(run, tmp_path):
    records = run(
        {
            f"quillada_48213_9917345_{FILE}": RIGHT,
            "núñezzoë_LATE_48377_9918002_ch03_bellman-2.py": PARTLY,
            "stranger_2_b_48999_9918007_hw_1_2_x.py": RIGHT,
            "teamone_48500_9918009_hw.py": PARTLY,
        },
        "Student,ID,SIS User ID,SIS Login ID,Section,Group,HW 3 (7731),Final Score\n"
        ",,,,,,Manual Posting,\n"
        "    Points Possible,,,,,,28.00,(read only)\n"
        '"Quill, Ada",48213,007123,aquill,S1,,,\n'
        '"Núñez, Zoë",48377,007124,znunez,S1,,,\n'
        '"=cmd(), Evil",48400,007125,absent,S2,,,\n'
        '"One, Bo",48500,007126,bo,S2,Team One,,\n'
        '"Two, Cy",48501,007127,cy,S2,Team One,,\n'
        '"Student, Test",1,,abc123,S1,,,\n',
    )
    scores = {student: record["score"] for student, record in records.items()}
    assert scores == {"aquill": 14, "znunez": 13, "48999": 14, "absent": None, "bo": 13, "cy": 13}
    assert "marks this late" in records["znunez"]["notes"][0] and records["znunez"]["final"] == 13
    assert records["48999"]["notes"] == ["Not on the roster."]
    assert exported(tmp_path, "canvas", "--column", "HW 3")[:5] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW 3 (7731)"],
        ["    Points Possible", "", "", "", "", "28"],
        ["Quill, Ada", "48213", "007123", "aquill", "S1", "28"],
        ["Núñez, Zoë", "48377", "007124", "znunez", "S1", "26"],
        ["One, Bo", "48500", "007126", "bo", "S2", "26"],
    ]
    assert ["absent", "'=cmd(), Evil", ""] in exported(tmp_path, "csv")
    assert "quillada_48213_9917345_feedback.py" in feedback_names(tmp_path)

    write_tree(tmp_path, {"times.csv": "student,time\n48377,2027-03-07T01:00:00-08:00\n"})
    options = "--times", tmp_path / "times.csv", "--functions-only"
    late = grade(tmp_path / "course", tmp_path / "download.zip", tmp_path / "out", *options)[
        "znunez"
    ]
    assert (late["days_late"], late["final"]) == (2, 10.4)


def test_moodle(run, tmp_path):
    header = (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments"
    )
    run(
        {
            f"Ada Quill_90412_assignsubmission_file/{FILE}": RIGHT,
            f"Ada Quill_90413_assignsubmission_file_/{FILE}": RIGHT,
            "Participant_90414_assignsubmission_file_hw.py": PARTLY,
        },
        f"\ufeff{header}\n"
        'Participant 90412,Ada Quill,a@example.edu,Submitted,,100.00,Yes,"Friday, 5 March 2027, 11:58 PM",-,\n'  # noqa: E501
        'Participant 90413,Ada Quill,b@example.edu,Submitted,,100.00,Yes,"Saturday, 6 March 2027, 9:00 AM",-,\n'  # noqa: E501
        "Participant 90414,Cy Two,c@example.edu,Submitted,,100.00,Yes,-,-,\n",
    )
    rows = exported(tmp_path, "moodle")
    assert rows[0] == header.split(",")[:-1]  # an empty comment would erase one
    assert [(row[0], row[4], row[8]) for row in rows[1:]] == [
        ("Participant 90412", "100", "-"),
        ("Participant 90413", "90", "-"),
        ("Participant 90414", "92.86", "-"),
    ]
    assert exported(tmp_path, "csv")[1] == ["a@example.edu", "Ada Quill", "14"]
    assert feedback_names(tmp_path)[0] == "Ada Quill_90412_assignsubmission_file/feedback.html"


def test_blackboard(run, tmp_path):
    column = "HW_3 [Total Pts: 7 Score] |553201"
    roster = f'"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"{column}"\n'
    roster += '"Quill"\t"Ada"\t"ada_b_2"\t"007123"\t""\n"Li"\t"Bo"\t"ada_c"\t"2"\t""\n'
    records = run(
        {
            f"HW_3_ada_b_2_attempt_2027-03-05-10-00-00_{FILE}": RIGHT,
            f"HW_3_ada_b_2_attempt_2027-03-05-23-58-07_{FILE}": PARTLY,
            "HW_3_ada_b_2_attempt_2027-03-05-23-58-07.txt": "Name: Ada Quill (ada_b_2)\n",
            f"HW_3_ada_c_attempt_2027-03-06-00-30-00_{FILE}": RIGHT,
        },
        roster.encode("utf-16"),
    )
    assert "Of 2 attempts, the latest" in records["ada_b_2"]["notes"][0]
    refused = robocourse("grades", "export", tmp_path / "out", "--format", "blackboard", status=2)
    assert "--column" in refused.stderr
    rows = exported(tmp_path, "blackboard", "--column", "HW_3")
    assert rows == [["Username", column], ["ada_b_2", "6.5"], ["ada_c", "6.3"]]
    assert (tmp_path / "import.csv").read_text().startswith('"Username","HW_3')


def test_brightspace(run, tmp_path):
    records = run(
        {
            "index.html": "<p>comments</p>",
            f"31877-204551 - Ada Quill - Mar 5, 2027 1158 PM/{FILE}": RIGHT,
            f"31877-204551 - Ada Quill - Mar 5, 2027 915 AM/{FILE}": STUB,
            f"31878-204551 - Bo Li - Mar 5, 2027 9:15 AM/{FILE}": RIGHT,
        },
        "OrgDefinedId,Username,Last Name,First Name,"
        "Chapter 3 Points Grade <Numeric MaxPoints:14>,End-of-Line Indicator\n"
        "#007123,#aquill,Quill,Ada,,#\n#2,#bo1,Li,Bo,,#\n#3,#bo2,Li,Bo,,#\n",
    )
    assert "It may be bo1 or bo2" in records["Bo Li (31878)"]["notes"][0]
    assert exported(tmp_path, "brightspace") == [
        ["OrgDefinedId", "Username", "Chapter 3 Points Grade", "End-of-Line Indicator"],
        ["#007123", "#aquill", "14", "#"],
    ]


def test_gradescope(run, tmp_path):
    metadata = """submission_31:
  :submitters:
  - :name: Ada Quill
    :sid: 007123
    :email: other@example.edu
  - :name: Bo Li
    :email: BO@example.edu
  :created_at: 2027-03-06 04:00:07.120000000 Z
  :history:
  - :submitters: []
    :created_at: 2027-03-09 07:58:07.120000000 Z
"""
    top = "assignment_55_export"
    files = {f"{top}/submission_metadata.yml": metadata, f"{top}/submission_31/{FILE}": PARTLY}
    run(files, "Name,SID,Email\nAda Quill,007123,ada@example.edu\nBo Li,9,bo@example.edu\n")
    assert exported(tmp_path, "csv")[1:] == [["007123", "Ada Quill", "13"], ["9", "Bo Li", "13"]]


@pytest.mark.parametrize("folder", ["hw-3-submissions", "clones"])
def test_git_clones(run, folder):
    files = {}
    for login, source in {"Ada-Q": RIGHT, "ada-x": PARTLY}.items():
        files[f"hw-3-{login}/.git/config"] = ""
        files[f"hw-3-{login}/assignments/ch03_bellman/{FILE}"] = source
    roster = '"identifier","github_username","github_id","name"\n'
    roster += '"s1","ada-q","1",""\n"s2","ada-x","2",""\n'
    assert {who: r["score"] for who, r in run(files, roster, folder).items()} == {
        "s1": 14,
        "s2": 13,
    }


def test_nbgrader(run, tmp_path):
    files = {
        f"aquill/hw3/{FILE}": RIGHT,
        "aquill/hw3/timestamp.txt": "2027-03-07 09:00:00.120000 UTC",
        "aquill/hw4/other.py": "x = 1",
        "aquill/hw4/timestamp.txt": "2027-04-01 09:00:00 UTC",
    }
    run(files, "id,first_name,last_name\naquill,Ada,Quill\n", "submitted")
    assert shown(tmp_path / "out")["aquill"]["days_late"] == 2
