"""A chapter as one file for students to download: a zip or a Colab notebook."""

from pathlib import Path
from typing import Literal

from robocourse.errors import InputError
from robocourse.model.chapter import Chapter
from robocourse.model.course import Course
from robocourse.staff.authoring import bundle
from robocourse.staff.interop.colab import colab_notebook, torch_notebooks

Download = Literal["zip", "colab"]


def downloads(course: Course, chapters: list[Chapter], form: Download, out: Path) -> bundle.Files:
    """The files to write in `out`, one for each chapter."""
    secrets, made = bundle.secrets_of(course), {}
    for chapter in chapters:
        files = bundle.student_files(course, [chapter], secrets)
        if form == "zip":
            files |= torch_notebooks(course, [chapter], secrets)
            in_folder = {f"{chapter.name}/{name}": data for name, data in files.items()}
            made[f"{chapter.name}.zip"] = bundle.zipped(in_folder)
        else:
            target = out / f"{chapter.name}.ipynb"
            made[target.name] = colab_notebook(chapter, files).encode()
            if target.exists() and target.read_bytes() != made[target.name]:
                raise InputError(f"{target} exists, and may hold someone's work. Move it first.")
    return made
