"""Sets up where a chapter's submissions will run, confined unless told otherwise."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from robocourse.course.chapter import Chapter
from robocourse.course.config import PACKAGE
from robocourse.sandbox.launch import Launcher, Unconfined
from robocourse.staff.sandbox.confined import Confined, NoSandboxError
from robocourse.staff.sandbox.selftest import prove_confinement
from robocourse.staff.secret import secret_path


def prove(launcher: Launcher, chapter: Chapter, private: Sequence[Path] = ()) -> None:
    """Raises if a child can read the answers, the secret or a file in any of `private`."""
    files = [chapter.reference, chapter.solutions / "test_hidden.py", secret_path(chapter.root)]
    files.append(PACKAGE / "stock" / chapter.reference.relative_to(chapter.root))
    for path in private:
        files += islice(filter(Path.is_file, path.rglob("*")), 1) if path.is_dir() else [path]
    prove_confinement(launcher, [path.resolve() for path in files])


def confined(chapter: Chapter, private: Sequence[Path] = (), trains: bool = True) -> Confined:
    """The warm parent starts importing at once. Prove it before it runs a submission."""
    protected = [chapter.solutions.parent, secret_path(chapter.root), *private]
    return Confined(chapter.folder, protected, trains)


@contextmanager
def author_launcher(chapter: Chapter) -> Iterator[Launcher]:
    """For the author's own code: the real sandbox where there is one, as students will meet it."""
    launcher: Launcher | None = None
    try:
        launcher = confined(chapter)
        prove(launcher, chapter)
    except NoSandboxError:
        if launcher:
            launcher.close()
        launcher = Unconfined(reuse=True).prepare(chapter.folder)
    with closing(launcher):
        yield launcher
