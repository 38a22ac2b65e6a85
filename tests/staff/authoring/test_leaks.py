"""The leak check reads each form that a released file can have, or refuses the file."""

import bz2
import gzip
import html
import io
import lzma
import tarfile

import pytest
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from robocourse.model.course import Course
from robocourse.staff.authoring.bundle import zipped
from robocourse.staff.authoring.leaks import Secrets
from support import chapter
from support.files import RIGHT, STUB

RUBRIC = (chapter("3").solutions / "rubric.md").read_text("utf-8")


def leaks(data, name="file"):
    return "\n".join(Secrets([chapter("3")]).leaks_in(name, data))


def tarred(data, mode="w"):
    stream, info = io.BytesIO(), tarfile.TarInfo("inner")
    info.size = len(data)
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        archive.addfile(info, io.BytesIO(data))
    return stream.getvalue()


def highlighted(text, **options):
    return highlight(text, PythonLexer(), HtmlFormatter(full=True, **options))


FORMS = {
    "html": lambda text: highlighted(text).encode(),
    "html with line numbers": lambda text: highlighted(text, linenos="inline").encode(),
    "html in utf-16": lambda text: highlighted(text).encode("utf-16"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "tar.gz": lambda text: tarred(text.encode(), "w:gz"),
    "zip in a tar": lambda text: tarred(zipped({"a": text.encode()})),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_solution_is_found_in_any_form_and_a_stub_is_not(form):
    assert "holds ch03_bellman's solution" in leaks(FORMS[form](RIGHT), "named-like-a.png")
    assert leaks(FORMS[form](STUB)) == ""


def test_a_rubric_is_found_as_text_or_as_a_page():
    last = " ".join(RUBRIC.split("\n- ")[-1].split())
    page = f"<ul><li>{html.escape(last).replace('error', '<em>error</em>')}</li></ul>"
    for data in (RUBRIC.encode(), RUBRIC.encode("utf-16"), page.encode()):
        assert "holds ch03_bellman's rubric" in leaks(data)


def test_a_rubric_may_repeat_the_question(course):
    found = Course.load(course).chapter("3")
    question = "Why do the arrows of the greedy policy settle long before the values do?"
    found.written[0].question = question
    (found.solutions / "rubric.md").write_text(f"{question}\n\n{RUBRIC}", "utf-8")
    assert not list(Secrets([found]).leaks_in("README.md", question.encode()))


def with_password(archive):
    flags = archive.index(b"PK\x01\x02") + 8
    return archive[:flags] + b"\x01" + archive[flags + 1 :]


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(RIGHT.encode())[:-20],
        zipped({"a": b"text"})[:-20],
        with_password(zipped({"a": b"text"})),
        tarred(b"7z\xbc\xaf\x27\x1c"),
    ],
    ids="short-gzip short-zip password 7z".split(),
)
def test_an_archive_that_cannot_be_opened_is_refused(data):
    assert "cannot open" in leaks(data)
