import os
import shutil
import signal
from contextlib import ExitStack, closing
from functools import cache

import pytest

# As the command sets them. They count only if set before NumPy and torch are imported.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ.setdefault("ROBOCOURSE_SECRET", "the secret of the test suite")

QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        assert not os.environ.get("CI"), "CI must install Chromium."
        pytest.skip("Install Chromium, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def jupyter(tmp_path_factory):
    from support.jupyter import serving

    with serving(tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture
def open_lab(browser, jupyter):
    """`open_lab("3")` opens a chapter's lab on the reference, or on the source given."""
    from support.jupyter import LabPage

    opened = []

    def open_one(name, source=None):
        page = browser.new_page(viewport={"width": 1250, "height": 1400})
        opened.append(LabPage(page, *jupyter, name, source))
        return opened[-1]

    yield open_one
    for lab in opened:
        lab.close()


@pytest.fixture
def course(tmp_path):
    """An instructor's copy of chapter 3, due 2027-03-05 23:59 in Los Angeles, at 10% a day."""
    from support.files import scratch_course

    return scratch_course(tmp_path / "course", "3")


@pytest.fixture(scope="session")
def judges():
    """`judges("3")` gives that chapter's grader, in the real sandbox, and its checker."""
    from robocourse.judge.check import Checker
    from robocourse.runner.spawned import SpawnedRunner
    from robocourse.staff.grader.grader import Grader
    from robocourse.staff.sandbox import machine
    from support import chapter

    with ExitStack() as stack:

        @cache
        def make(name):
            found, secret = chapter(name), os.environ["ROBOCOURSE_SECRET"]
            confined = stack.enter_context(closing(machine.confined(found)))
            spawned = stack.enter_context(closing(SpawnedRunner(reuse=True).prepare(found.folder)))
            grader = stack.enter_context(closing(Grader(found, confined, secret, pictures=False)))
            machine.prove(confined, found)
            return grader, Checker(found, spawned)

        yield make


@pytest.fixture
def graded(judges):
    return lambda source, name="3": judges(name)[0].grade(as_submission(source))


@pytest.fixture(params=["grade", "check"])
def judged(request, judges, graded):
    """Runs a test once through `grade` and once through `check`, which must agree."""
    if request.param == "grade":
        return graded
    return lambda source, name="3": judges(name)[1].check(as_submission(source))


def as_submission(source):
    """`source` is text or bytes, or a dict of files that has the main one first."""
    from robocourse.model.submission import Submission

    if not isinstance(source, dict):
        return Submission(source if isinstance(source, bytes) else source.encode())
    files = {name: text.encode() for name, text in source.items()}
    return Submission.gather(next(iter(files.values())), files.get)


def pytest_configure():
    # A background job starts with Ctrl-C ignored, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
