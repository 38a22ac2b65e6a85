"""An autograder zip for Gradescope, which grades in this project's own sandbox."""

from robocourse.course.chapter import Chapter
from robocourse.course.config import Course
from robocourse.course.extras import uses_torch
from robocourse.staff.authoring import bundle

HEAD = """#!/usr/bin/env bash
set -euo pipefail
platform="${AUTOGRADER_ROOT:-/autograder}"
home="${ROBOCOURSE_HOME:-/opt/robocourse}"
"""
SETUP = """
# The platform needs its own python3, so this one goes beside it.
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y python3.11 python3.11-venv libseccomp2
/usr/bin/python3.11 -m venv "$home/venv"
cp -r "$platform/source/course" "$home/"
chmod -R a+rX "$home"
# Where there is no Landlock, submissions run as nobody, and these modes keep them out.
chmod -R go-rwx "$home/course/solutions" "$home/course/.course-secret" "$platform/source"
pip=("$home/venv/bin/pip" install --no-cache-dir -c "$home/course/constraints.txt")
"${pip[@]}" "$home/course"
"""
TORCH = """"${pip[@]}" torch==2.13.0+cpu ||
    "${pip[@]}" torch==2.13.0 --extra-index-url https://download.pytorch.org/whl/cpu
"""
RUN = """mkdir -p "$platform/results"
chmod go-rwx "$platform/source" "$platform/submission" "$platform/results"
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
exec "$home/venv/bin/python" -P -m robocourse.staff.interop.gradescope_run \\
    "$home/course" "$platform"
"""


def gradescope_files(course: Course, chapter: Chapter) -> bundle.Files:
    copy = bundle.student_files(course, [chapter]) | bundle.private_files(course, chapter)
    files = {f"course/{name}": data for name, data in copy.items()}
    files["setup.sh"] = (HEAD + SETUP + TORCH * uses_torch(chapter)).encode()
    files["run_autograder"] = (HEAD + RUN).encode()
    return {f"{chapter.name}-autograder.zip": bundle.zipped(files, ("setup.sh", "run_autograder"))}
