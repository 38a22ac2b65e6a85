"""The one file that a student uploads."""

import zipfile
from pathlib import Path

from robocourse.files import replacing, write
from robocourse.model.chapter import Chapter
from robocourse.model.submission import Submission


def write_upload(chapter: Chapter, main: Path) -> Path:
    """A copy of the main file, or a zip if that imports other files of the student's."""
    submission = Submission.read(main)
    single = chapter.root / "hand-in" / f"{chapter.name}{main.suffix}"
    archive = single.with_suffix(".zip")
    if submission.modules:
        with replacing(archive) as file, zipfile.ZipFile(file, "w") as zipped:
            for name, data in {single.name: submission.main, **submission.modules}.items():
                zipped.writestr(name, data, zipfile.ZIP_DEFLATED)
        target, outdated = archive, single
    else:
        write(single, submission.main)
        target, outdated = single, archive
    # An earlier copy in the other form could be uploaded by mistake.
    if outdated.resolve() != main.resolve():
        outdated.unlink(missing_ok=True)
    return target
