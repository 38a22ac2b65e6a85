"""Only the files that a chapter declares or needs go out, and the others are listed."""

import base64
import io
import re
import subprocess
import zipfile

import pytest
from robocourse.errors import InputError
from robocourse.model.course import Course
from robocourse.staff.authoring import bundle
from robocourse.staff.authoring.contents import released_paths, remarks_on_files
from robocourse.staff.authoring.leaks import Secrets, files_under
from robocourse.staff.authoring.release import release
from support import ROOT, chapter, robocourse
from support.files import FILE, RIGHT, edit, write_tree

FOLDER = "assignments/ch03_bellman"
STRAYS = {
    "stray-grades.csv": "id,score\nada,3\n",
    "stray-rubric.md": (chapter("3").solutions / "rubric.md").read_text("utf-8"),
    "stray.html": "<pre>" + RIGHT.replace("return", "<b>return</b>") + "</pre>",
    "stray.py": RIGHT.encode("utf-16"),
    "images/stray.png": b"\x89PNG",
}


def declare(course, patterns):
    edit(course / FOLDER / "chapter.toml", "title =", f"files = {patterns!r}\ntitle =")


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


def extra_files(course):
    """What goes out besides the files of the stock chapter."""
    stock = set(bundle.chapter_files(chapter("3")))
    released = set(bundle.chapter_files(Course.load(course).chapter("3")))
    return {name.removeprefix(f"{FOLDER}/") for name in released - stock}


def names_in(name, data):
    """The names of a file and of all that is packed in it."""
    yield name
    if name.endswith(".zip"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        for inner in archive.namelist():
            yield from names_in(inner, archive.read(inner))
    elif name.endswith(".ipynb"):
        for packed in re.findall(rb'b64decode\(\\"([^\\]+)', data):
            yield from names_in("packed.zip", base64.b64decode(packed))


@pytest.mark.parametrize("name", Course.load(ROOT).entries)
def test_a_stock_chapter_needs_all_its_files(name):
    found = chapter(name)
    assert set(released_paths(found)) == set(files_under(found.folder))


@pytest.mark.parametrize(
    "command",
    [
        "release 3",
        "release 3 --format zip",
        "release 3 --format colab",
        "export nbgrader 3",
        "export otter 3",
        "export gradescope 3",
    ],
)
def test_every_route_leaves_out_and_lists_strays_and_checks_the_rest(course, tmp_path, command):
    write_tree(course / FOLDER, STRAYS | {"data/arm.csv": "1,2"})
    declare(course, ["data/*.csv"])
    output = robocourse(*command.split(), "--out", out := tmp_path / "out", cwd=course).stdout
    assert set(re.findall(r"(?m)^    (\S+)$", output)) == set(STRAYS)
    names = [name for path in files_under(out) for name in names_in(str(path), path.read_bytes())]
    assert not [name for name in names if name.endswith(tuple(STRAYS))]
    assert [name for name in names if name.endswith(f"{FOLDER}/data/arm.csv")]

    append(course / FOLDER / "README.md", "[More](stray.html)")
    refused = robocourse(*command.split(), "--out", tmp_path / "no", cwd=course, status=2)
    assert "stray.html holds" in refused.stderr and not (tmp_path / "no").exists()


@pytest.mark.parametrize(
    ("source", "text", "needed"),
    [
        ("experiments.py", "from . import a", {"a.py": "from .b import x", "b.py": "import a"}),
        ("figures.py", "def late():\n    from .a import x", {"a.py": ""}),
        (
            "experiments.py",
            "from .kit.arm import x",
            {
                "kit/__init__.py": "from . import leg",
                "kit/leg.py": "Path(__file__).with_name('leg.xml')",
                "kit/leg.xml": "",
                "kit/arm.py": "from ..a import x",
                "a.py": "",
            },
        ),
        ("test_visible.py", "import_from(HERE, 'a')", {"a.py": "from . import b", "b.py": ""}),
        ("experiments.py", "importlib.import_module('.a', __package__)", {"a.py": ""}),
        ("experiments.py", "open(HERE / 'arm.csv')", {"arm.csv": ""}),
        ("experiments.py", "open(HERE / 'data' / 'arm.csv')", {"data/arm.csv": ""}),
        ("experiments.py", "open(f'{HERE}/data/arm.csv')", {"data/arm.csv": ""}),
        ("experiments.py", f"open('{FOLDER}/arm.csv')", {"arm.csv": ""}),
        (f"../../solutions/ch03_bellman/{FILE}", "DATA = 'arm.csv'", {"arm.csv": ""}),
        ("../../solutions/ch03_bellman/test_hidden.py", "open(P / 'arm.csv')", {"arm.csv": ""}),
        ("README.md", '![A](./images/a%20b.jpg "Title")', {"images/a b.jpg": ""}),
        ("README.md", "[A](<a b.txt>) [B](b(1).txt)", {"a b.txt": "", "b(1).txt": ""}),
        ("README.md", "[A][a]\n\n[a]: a.txt", {"a.txt": ""}),
        ("README.md", "[A](more/a.md#top)", {"more/a.md": "<img src='../b.gif'>", "b.gif": ""}),
        (
            "README.md",
            "[A](a.ipynb)",
            {
                "a.ipynb": '{"cells": [{"cell_type": "code", "source": "%time\\nimport b"}]}',
                "b.py": "",
            },
        ),
    ],
)
def test_what_the_chapter_refers_to_is_needed(course, source, text, needed):
    write_tree(course / FOLDER, STRAYS | {"old/arm.csv": "", "kit/unused.py": ""} | needed)
    append(course / FOLDER / source, text)
    assert extra_files(course) == set(needed)


def test_a_passing_mention_does_not_make_a_file_needed(course):
    write_tree(course / FOLDER, STRAYS | {"truth.csv": ""})
    append(course / FOLDER / "README.md", "<!-- [old](stray.html) --> [All](.) [Art](images)")
    append(course / FOLDER / "experiments.py", '# stray.py\n"""Not in stray-grades.csv."""')
    private = write_tree(course / "solutions/ch03_bellman", {"truth.csv": ""})
    append(private / "test_hidden.py", "open(HERE / 'truth.csv')")
    (course / FOLDER / ".#experiments.py").symlink_to("an editor's lock")
    assert extra_files(course) == set()


def test_declared_files_go_out_with_what_they_need(course):
    files = {"data/1.csv": "", "meshes/arm/a.stl": "", "tool.py": "from . import a", "a.py": ""}
    write_tree(course / FOLDER, STRAYS | files | {"data/notes.txt": "", "paper.pdf": "%PDF"})
    declare(course, ["data/*.csv", "meshes", "tool.py", "*.pdf"])
    assert extra_files(course) == {*files, "paper.pdf"}
    remarks = remarks_on_files(Course.load(course).chapter("3"))
    assert f"cannot read {FOLDER}/paper.pdf" in remarks[0]


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [
        ("*.csv", "matches no file"),
        ("../../solutions/*/rubric.md", "inside the chapter's folder"),
        ("/data/*", "inside the chapter's folder"),
        ("C:/data", "inside the chapter's folder"),
        ("", "inside the chapter's folder"),
        (".", "inside the chapter's folder"),
        ("**.py", "alone between slashes"),
    ],
)
def test_a_bad_pattern_is_refused(course, pattern, problem):
    declare(course, [pattern])
    with pytest.raises(InputError, match=f"chapter.toml: .*{problem}"):
        extra_files(course)


def test_the_next_release_removes_strays_that_an_earlier_one_committed(
    course, tmp_path, monkeypatch
):
    def git(*arguments):
        who = "-c", "user.name=test", "-c", "user.email=test@example.edu"
        return subprocess.check_output(["git", *who, *arguments], cwd=out, text=True)

    write_tree(course / FOLDER, STRAYS)
    release(Course.load(course), [], out := tmp_path / "out")
    with monkeypatch.context() as older_version:
        older_version.setattr(bundle, "released_paths", lambda c: list(files_under(c.folder)))
        older_version.setattr(Secrets, "leaks_in", lambda *_: iter([]))
        older_version.setattr("robocourse.staff.authoring.release.require_valid", lambda *_: [])
        release(Course.load(course), [], out)
    assert git("ls-files").count("stray") == len(STRAYS)
    git("rm", f"{FOLDER}/stray-grades.csv")
    git("commit", "-m", "Remove one by hand")

    output = robocourse("release", "--out", out, cwd=course).stdout
    assert "stray" not in git("ls-files") and git("status", "-s") == ""
    assert f"Removed {FOLDER}/stray.html" in output
    assert f"git history.\n    {FOLDER}/stray-rubric.md\n    {FOLDER}/stray.html\n" in output
    assert "0 files changed" in robocourse("release", "--out", out, cwd=course).stdout
