"""When the warm parent cannot start, the message names the cause and does not blame the kernel."""

import os
from contextlib import closing

import pytest
from robocourse.errors import InputError
from robocourse.staff.sandbox.confined import ConfinedRunner
from support import chapter
from support.files import write_tree


def refusal(folder):
    with (
        closing(ConfinedRunner(folder, [], trains=True)) as runner,
        pytest.raises(InputError) as error,
    ):
        runner.start()
    message = str(error.value)
    assert "Linux" not in message and "--unconfined" not in message
    return message


@pytest.mark.parametrize(
    ("library", "source", "cause"),
    [
        ("numpy", "raise ImportError('no libblas')", "ImportError: no libblas"),
        ("torch", "raise OSError('no libgomp')", "OSError: no libgomp"),
        ("pyseccomp", "import absent", "No module named 'absent'"),
        ("torch", "import os; os.kill(os.getpid(), 4)", "signal 4 (Illegal instruction)"),
        ("torch", "import os; os._exit(3)", "exited with status 3"),
    ],
)
def test_a_broken_library_is_named(tmp_path, monkeypatch, library, source, cause):
    monkeypatch.syspath_prepend(write_tree(tmp_path, {f"{library}.py": source}))
    assert cause in refusal(chapter("5" if library == "torch" else "3").folder)


def test_a_python_that_lacks_what_torch_needs_is_named(tmp_path, monkeypatch):
    """Python 3.11.0rc1 imports torch, and then fails in the optimizer's first step."""
    files = {"sitecustomize.py": "import sys; del sys.get_int_max_str_digits"}
    monkeypatch.syspath_prepend(write_tree(tmp_path, files))
    assert "has no attribute 'get_int_max_str_digits'" in refusal(chapter("5").folder)


def test_no_child_can_write_to_the_log_of_the_start():
    with closing(ConfinedRunner(chapter("3").folder, [], trains=False)) as runner:
        child = runner.start()
        assert os.readlink(f"/proc/{child._pid}/fd/2") == os.devnull
        child.stop()
