"""What one run needs, against Gradescope's defaults of 768 MB and five minutes of CPU."""

import json
import subprocess
import sys
import time
import zipfile
from contextlib import suppress

import psutil
from support import chapter, robocourse
from support.files import write_tree


def footprint(folder):
    """one run on the reference; memory is the processes' proportional set sizes together"""
    yield "Chapter", "Peak memory", "Time"
    for found in map(chapter, ("3", "5", "11")):
        root = folder / found.name
        robocourse("export", "gradescope", found.name, "--out", root)
        zipfile.ZipFile(next(root.glob("*.zip"))).extractall(root / "source")
        write_tree(root, {"submission/work.py": found.reference.read_bytes()})
        command = sys.executable, "-m", "robocourse.staff.interop.gradescope_run"
        start, peak = time.perf_counter(), 0
        with subprocess.Popen([*command, root / "source/course", root]) as run:
            while run.poll() is None:
                with suppress(psutil.Error):
                    family = [judge := psutil.Process(run.pid), *judge.children(recursive=True)]
                    peak = max(peak, sum(each.memory_full_info().pss for each in family))
                time.sleep(0.02)
        tests = json.loads((root / "results/results.json").read_text())["tests"]
        assert sum(test.get("score", 0) for test in tests) == 20
        yield found.name, f"{peak >> 20} MB", f"{time.perf_counter() - start:.1f} s"
