"""Overrides, extensions, regrades, and runs that are killed, doubled or starved of disk."""

import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from robocourse.staff.authoring.example import write_class
from support import chapter, robocourse
from support.files import (
    FILE,
    POLICY,
    RIGHT,
    STRICT_TEST,
    edit,
    grade,
    scratch_course,
    shown,
    signed,
    with_body,
    write_tree,
)

PARTLY = with_body("q_backup", "return q")
QUICK = "--functions-only", "--jobs", 1


@pytest.fixture
def small(course, tmp_path):
    """ada has 14 of 14 and is two days late. bo has 13. cy handed in nothing."""
    write_tree(tmp_path / "class", {f"ada/{FILE}": RIGHT, f"bo/{FILE}": PARTLY})
    times = "student;time\nada;2027-03-07 12:00\nbo;2027-03-06T04:00:00Z\n"
    write_tree(tmp_path, {"roster.csv": "id\nada\nbo\ncy\n", "times.csv": times})
    options = "--roster", tmp_path / "roster.csv", "--times", tmp_path / "times.csv"
    grade(course, tmp_path / "class", tmp_path / "out", *options, *QUICK)
    return tmp_path / "out"


def finals(out):
    return {student: record["final"] for student, record in shown(out).items()}


def regrade(out, *options):
    folder = out.parent
    arguments = "grade", 3, folder / "class", "--out", out, *QUICK, *options
    return robocourse(*arguments, cwd=folder / "course").stdout


def test_an_extension_or_a_new_policy_needs_no_regrade(small, course):
    assert finals(small) == {"ada": 11.2, "bo": 13, "cy": None}
    robocourse("grades", "extend", small, 3, "ada", "2027-03-07", "--reason", "ill")
    assert finals(small)["ada"] == 14
    robocourse("grades", "extend", small, 3, "ada", "auto")
    edit(course / "course.toml", "[late]", "[late]\nslip_days = 1")
    assert finals(small)["ada"] == 12.6
    edit(course / "course.toml", "[late]", "[late]\nextra_days.ada = 1")
    assert finals(small)["ada"] == 14


def test_a_misspelt_accommodation_never_reaches_an_export(small, course):
    edit(course / "course.toml", "[late]", "[late]\nextra_days.adda = 2")
    assert "extra_days to 'adda'" in shown(small)["ada"]["notes"][-1]
    assert shown(small)["bo"]["notes"] == []
    assert "'adda'" in robocourse("grades", "export", small, "--format", "csv", status=2).stderr
    edit(course / "course.toml", "adda", "ada")
    robocourse("grades", "export", small, "--format", "csv")
    assert "ada,,14" in (small / "grades-csv.csv").read_text()


def test_a_student_keeps_their_grades_when_a_new_roster_adds_usernames(small, tmp_path):
    robocourse("grades", "set", small, 3, "bo", "9", "--reason", "agreed")
    write_tree(tmp_path, {"new.csv": "id,username\nada,aq1\nbo,bl2\ncy,ct3\ndi,dn4\n"})
    regrade(small, "--roster", tmp_path / "new.csv")
    assert finals(small) == {"ada": 11.2, "bo": 9, "cy": None, "dn4": None}
    assert list(shown(small, "--student", "bl2")) == ["bo"]


def test_an_override_outlives_a_regrade_and_is_flagged_when_the_file_changes(small):
    robocourse("grades", "set", small, 3, "bo", "0,5", "--item", "q_backup", "--reason", "close")
    assert "0 graded, 2 unchanged" in regrade(small) and finals(small)["bo"] == 13.5
    write_tree(small.parent / "class", {f"bo/{FILE}": PARTLY + "# again\n"})
    assert "1 graded, 1 unchanged" in regrade(small)
    record = shown(small)["bo"]
    assert record["final"] == 13.5 and any("The file has changed" in n for n in record["notes"])
    history = robocourse("grades", "show", small, "--student", "bo").stdout
    assert history.count("handed in bo/") == 2 and "q_backup = 0.5: close" in history


def test_credit_for_everyone_excuses_and_whole_grades(small):
    robocourse(
        "grades", "set", small, 3, "everyone", "full", "--item", "q_backup", "--reason", "typo"
    )
    robocourse("grades", "set", small, 3, "cy", "excused", "--reason", "joined late")
    robocourse("grades", "set", small, 3, "ada", "12", "--reason", "agreed")
    robocourse("grades", "export", small, "--format", "csv")
    rows = (small / "grades-csv.csv").read_text().splitlines()
    assert rows == ["student,name,ch03_bellman", "ada,,12", "bo,,14", "cy,,EX"]
    assert shown(small)["cy"]["notes"] == ["Excused: joined late"]
    assert "set to 12: agreed" in (small / "ch03_bellman/feedback/ada.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("Bo", "1", "--reason", "x"), "Is it bo?"),
        (("bo", "15", "--reason", "x"), "more than the 14"),
        (("bo", "nan", "--reason", "x"), "not a score"),
        (("bo", "1"), "Give a reason"),
        (("bo", "1", "--item", "qbackup", "--reason", "x"), "Did you mean q_backup?"),
    ],
)
def test_a_bad_override_is_refused(small, arguments, cause):
    assert cause in robocourse("grades", "set", small, 3, *arguments, status=2).stderr


def test_a_sheet_is_applied_whole_or_not_at_all(small, tmp_path):
    good = "Student;Item;Score;Comment\nbo;q_backup;0,5;close\nada;q_backup;;\n"
    write_tree(tmp_path, {"bad.csv": good + "nobody;;1;x\n", "good.csv": good})
    refused = robocourse("grades", "set", small, 3, "--from", tmp_path / "bad.csv", status=2)
    assert "line 4" in refused.stderr and finals(small)["bo"] == 13
    robocourse("grades", "set", small, 3, "--from", tmp_path / "good.csv")
    write_tree(tmp_path, {"more.csv": "student,days\nada,2\n"})
    robocourse("grades", "extend", small, 3, "--from", tmp_path / "more.csv")
    assert finals(small) == {"ada": 14, "bo": 13.5, "cy": None}


def test_a_written_answer_with_points_is_pending_until_it_is_marked(course, tmp_path):
    edit(course / "course.toml", "release =", "points.WHY_ARROWS_SETTLE = 2\nrelease =")
    folder, out = write_tree(tmp_path / "class", {f"reference/{FILE}": RIGHT}), tmp_path / "out"
    record = grade(course, folder, out)["reference"]
    assert (record["items"]["WHY_ARROWS_SETTLE"]["score"], record["final"]) == (None, None)
    edit(sheet := out / "ch03_bellman/to-mark.csv", "SETTLE,,", "SETTLE,1.5,Say why.")
    robocourse("grades", "set", out, 3, "--from", sheet)
    assert finals(out) == {"reference": 21.5}


@pytest.mark.parametrize(("options", "final"), [((), 13.67), (("--never-lower",), 14)])
def test_a_regrade_lists_who_moved_and_can_refuse_to_lower(small, course, options, final):
    with (course / "solutions/ch03_bellman/test_hidden.py").open("a") as tests:
        tests.write(STRICT_TEST)
    shutil.rmtree(small.parent / "class/ada")  # the gradebook has her file
    output = regrade(small, *options)
    assert shown(small)["ada"]["score"] == final
    assert ("Moved: ada 11.2/14 (2 d late) → 10.94/14" in output) == (
        not options
    ) and "Moved: bo" not in output


def test_a_ta_can_replay_a_failing_test(small):
    output = robocourse("grades", "replay", small, 3, "bo", "q_backup").stdout
    assert "test_q_backup__costs fails" in output and "expected" in output and "gamma = " in output


def test_a_borrowed_id_is_flagged(course, tmp_path):
    files = {f"ada/{FILE}": signed("ADA"), f"bo/{FILE}": signed("ada")}
    records = grade(course, write_tree(tmp_path / "class", files), tmp_path / "out", "--jobs", 1)
    assert records["ada"]["notes"] == [] and "not their own" in records["bo"]["notes"][0]
    robocourse("grades", "set", tmp_path / "out", 3, "bo", "10", "--reason", "agreed")
    assert "not their own" in shown(tmp_path / "out")["bo"]["notes"][-1]


def test_work_graded_before_the_roster_came_keeps_its_override(course, tmp_path):
    folder, out = write_tree(tmp_path / "class", {"a_48213_9917_hw.py": PARTLY}), tmp_path / "out"
    grade(course, folder, out, *QUICK)
    robocourse("grades", "set", out, 3, "48213", "7", "--reason", "x")
    write_tree(tmp_path, {"r.csv": "Student,ID,SIS Login ID,Section\nAda,48213,ada,1\n"})
    grade(course, folder, out, "--roster", tmp_path / "r.csv", *QUICK)
    assert finals(out) == {"ada": 7}


def test_slip_days_and_the_total_span_chapters(tmp_path):
    course = scratch_course(tmp_path / "course", "2", "3", policy=POLICY + "slip_days = 3\n")
    edit(course / "course.toml", "due = 2027-03-05", "weight = 3\ndue = 2027-03-04")
    write_tree(tmp_path, {"times.csv": "student,time\nada,2027-03-07 12:00\n"})
    for name in ("2", "3"):
        options = "--student", "ada", "--times", tmp_path / "times.csv", *QUICK
        grade(course, chapter(name).reference, tmp_path / "out", *options, name=name)
    robocourse("grades", "export", tmp_path / "out", "--format", "csv")
    assert (tmp_path / "out/grades-csv.csv").read_text().splitlines()[1].endswith(",11.2,95")
    page = tmp_path / "out/ch03_bellman/feedback/ada.html"
    assert "20% off" in page.read_text()
    robocourse("grades", "extend", tmp_path / "out", 2, "ada", "3d")
    assert "2 covered by slip days: no penalty" in page.read_text()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A class of 60, a command that grades it into a folder, and the marks of one clean run."""
    folder = tmp_path_factory.mktemp("large")
    course = scratch_course(folder / "course", "3")
    write_class(chapter("3"), 60, folder / "class")

    def start(out, *options, **more):
        arguments = "grade", "3", folder / "class", "--out", out, "--functions-only", *options
        command = [sys.executable, "-m", "robocourse", *arguments]
        return subprocess.Popen(command, cwd=course, stdout=subprocess.DEVNULL, **more)

    assert start(folder / "clean").wait() == 0
    return start, contents(folder / "clean")


def contents(out):
    """Every record, which also says that no run is unfinished."""
    records = shown(out)
    assert len(records) == 60 and all(each["current"] for each in records.values())
    return records


def recorded(out):
    try:
        with closing(sqlite3.connect(f"file:{out}/gradebook.sqlite?mode=rw", uri=True)) as db:
            return db.execute("SELECT count(*) FROM outcomes").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def wait_for_progress(process, out, count):
    while process.poll() is None and recorded(out) < count:
        time.sleep(0.01)


@pytest.mark.xdist_group("large")
def test_kills_and_a_double_run_end_like_one_clean_run(large, tmp_path):
    start, clean = large
    rng = random.Random(0)
    for count in (0, 5, 15, 25):
        wait_for_progress(process := start(tmp_path), tmp_path, count)
        time.sleep(rng.uniform(0, 0.05))
        process.kill()
        process.wait()
    assert 25 <= recorded(tmp_path) < 60
    assert [process.wait() for process in [start(tmp_path), start(tmp_path)]] == [0, 0]
    assert contents(tmp_path) == clean


@pytest.mark.xdist_group("large")
@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing_running(large, tmp_path, end):
    wait_for_progress(process := large[0](tmp_path), tmp_path, 3)
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(end)
    assert process.wait() != 0 and len(family) >= 2
    left = psutil.wait_procs(family, timeout=20)[1]
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.xdist_group("large")
def test_a_full_disk_tears_nothing(large, tmp_path):
    start, clean = large

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (80_000, 80_000))

    process = start(tmp_path, preexec_fn=limit, stderr=subprocess.PIPE, text=True)
    assert process.communicate()[1].startswith("Error: ") and process.returncode == 2
    assert 0 < recorded(tmp_path) < 60 and start(tmp_path).wait() == 0
    assert contents(tmp_path) == clean


@pytest.mark.xdist_group("large")
@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_gives_the_same_marks_even_if_a_worker_dies(large, tmp_path, kill):
    from distributed import LocalCluster

    start, clean = large
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += "--nthreads 1 --no-nanny --no-dashboard --host 127.0.0.1".split()
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            process = start(tmp_path, "--scheduler", cluster.scheduler_address)
            if kill:
                wait_for_progress(process, tmp_path, 10)
                workers[0].kill()
                assert recorded(tmp_path) < 60
            assert process.wait() == 0
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert contents(tmp_path) == clean
