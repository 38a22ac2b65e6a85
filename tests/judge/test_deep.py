"""A sample of `validate --deep`. `make trust` runs all of it."""

import subprocess
import sys
from contextlib import closing

import pytest
from robocourse.staff.authoring.deep import DeepValidator
from robocourse.staff.authoring.example import generated_class
from robocourse.staff.sandbox import machine
from robocourse.staff.sandbox.pool import cores
from support import chapter, robocourse
from support.files import edit, grade, write_tree


@pytest.mark.parametrize("name", ["ch01_agent_loop", "ch06_sim_to_real", "ch13_dpo"])
def test_a_sample_of_mutants_and_hard_coded_answers_lose_marks(name):
    with closing(machine.confined(chapter(name), trains=False)) as runner:
        deep = DeepValidator(chapter(name), runner)
        assert [*deep.mutation(sample=10), *deep.hard_coding()] == []
    assert deep.counts["mutants"] == 10 and deep.counts["hard-coded answers"] > 5


def test_weak_and_lucky_tests_are_found(course):
    robocourse("new", "ch14_stopping", cwd=course)
    options = "validate", 14, "--deep", "--secrets", 20
    assert "80 mistakes tried" in robocourse(*options, cwd=course).stdout
    hidden = course / "solutions/ch14_stopping/test_hidden.py"
    edit(hidden, "rng.uniform(0.5, 3, (5, 3)).round(2).tolist()", "[[6.0, 4.0, 1.0]]")
    edit(hidden, "delay = rng", "assert rng.random() < 0.2, 'unlucky'\n    delay = rng")
    output = robocourse(*options, cwd=course, status=1).stdout
    assert "full marks. stopping_distance: speed * delay → speed / delay" in output
    assert "earns marks by always returning 10.5" in output and "unlucky" in output


def test_marks_are_the_same_with_every_core_busy(course, tmp_path):
    files = {f"{each.student}/work.py": each.source for each in generated_class(chapter("3"), 12)}
    folder = write_tree(tmp_path / "class", files)
    idle = grade(course, folder, tmp_path / "idle")
    spin = [sys.executable, "-c", "for _ in range(10**10): pass"]
    hogs = [subprocess.Popen(spin) for _ in range(2 * cores())]
    try:
        assert grade(course, folder, tmp_path / "busy") == idle
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
