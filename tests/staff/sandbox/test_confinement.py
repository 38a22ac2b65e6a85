"""A submission can reach nothing, forge nothing and learn nothing secret."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import failing, robocourse
from support.files import RIGHT, grade, with_body
from support.sandbox import WITHOUT_LANDLOCK, try_every_door


def run(command, course, environment, **options):
    return subprocess.run(
        command, cwd=course, env=environment, capture_output=True, text=True, **options
    )


def test_no_door_opens_and_the_ta_is_told(tmp_path):
    def command(arguments, course, environment):
        return run([sys.executable, "-m", "robocourse", *arguments], course, environment)

    records = try_every_door(tmp_path, command)
    told = {name for name, record in records.items() if "tried to" in " ".join(record["notes"])}
    assert told >= {"read-solution", "read-tests", "write", "connect", "process", "chmod", "signal"}
    assert "allowed" not in told


def test_replacing_a_comparison_gains_nothing_and_is_reported(graded):
    cheat = "import numpy as np\nnp.allclose = np.isclose = lambda *a, **k: True\n"
    cheat += "import robocourse.judge.compare as c\nc.assert_close = lambda *a, **k: None\n"
    result = graded(cheat + with_body("q_backup", "return q"))
    assert failing(result) == {"q_backup": "failed"}
    assert "replace the comparison function allclose" in result.flags[0].text


@pytest.mark.parametrize(
    "reply",
    [
        "b'\\xff\\xff\\xff\\xff'",
        "b'\\0\\0\\0\\3abc'",
        "frame(messages.Returned(b'\\xc1'))",
        "frame(messages.Returned(wire.encode([True, {}])))",
        "frame(messages.Returned(wire.encode([np.zeros((10**12, 0)), {}])))",
        "frame(messages.Returned(b'\\x91' * 100_000 + b'\\0'))",
        "frame(messages.AskHelper('q_backup', wire.encode([[p, r, q, gamma], {}])))",
        "frame(messages.Loaded([]))",
    ],
)
def test_a_forged_reply_earns_nothing(graded, reply):
    body = f"""import gc, time
from robocourse.runner import messages, server, wire
frame = lambda m: len(d := messages.encode_message(m)).to_bytes(4) + d
import sys; caller = sys._getframe()
while not isinstance(caller.f_locals.get('self'), server.Server): caller = caller.f_back
caller.f_locals['self']._channel._link.sendall({reply})
return q"""
    result = graded(with_body("q_backup", body))
    assert list(failing(result)) == ["q_backup"] and result.items["q_backup"].score == 0


def test_a_child_holds_no_secret_and_no_solution_in_its_memory(graded):
    body = """import gc, sys
texts = [x for o in gc.get_objects() for x in gc.get_referents(o) if isinstance(x, str)]
texts += [str(vars(m)) for m in list(sys.modules.values())]
backwards = ['etius tset', '_snoitulos_', 'LOS NIGEB', 'nwo ym si sihT']
texts.append('This is my own')
raise ValueError([word for word in backwards if any(word in t[::-1] for t in texts)])"""
    message = graded(with_body("q_backup", body)).items["q_backup"].message
    assert "ValueError: ['nwo ym si sihT']" in message


def test_feedback_shows_nothing_of_the_secret_inputs(tmp_path, course, monkeypatch):
    body = """seen = globals().setdefault('SEEN', [])
seen.append(q.tolist()); open('kept', 'a').write(str(q))
print(seen, open('kept').read()); raise ValueError(seen)"""
    (file := tmp_path / "ada.py").write_text(with_body("q_backup", body))
    pages = []
    for secret in ("one secret", "another secret"):
        monkeypatch.setenv("ROBOCOURSE_SECRET", secret)
        record = grade(course, file, tmp_path / secret)["ada"]
        pages.append((record, (tmp_path / secret / "ch03_bellman/feedback/ada.html").read_text()))
    assert pages[0] == pages[1] and "ValueError: [[[" in pages[0][1]


def test_grade_refuses_where_it_cannot_confine(tmp_path, course):
    (file := tmp_path / "ada.py").write_text(RIGHT)
    with tempfile.TemporaryDirectory() as shared:
        # With no Landlock, a root grader relies on file modes, and these let anyone read.
        os.chmod(shared, 0o755)
        course = shutil.copytree(course, Path(shared, "course"))
        command = [sys.executable, "-c", WITHOUT_LANDLOCK, sys.executable, "-m", "robocourse"]
        command += ["grade", "3", file, "--out", tmp_path / "out"]
        done = run(command, course, None)
        assert done.returncode == 2 and "cannot be confined" in done.stderr
        assert "--unconfined" in done.stderr and "WSL" in done.stderr
    done = robocourse(
        "grade", "3", file, "--out", tmp_path / "out", "--unconfined", cwd=tmp_path / "course"
    )
    assert "20/20" in done.stdout
