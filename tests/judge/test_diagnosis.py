"""General faults are recognised from results alone, in the same words by both commands."""

from contextlib import closing
from types import SimpleNamespace

import pytest
from robocourse.judge.check import Checker
from robocourse.model.course import Course
from robocourse.model.submission import Source
from robocourse.report.progress import mark_text
from robocourse.staff.authoring import answers
from robocourse.staff.authoring.answers import Answer
from robocourse.staff.grader.grader import Grader
from robocourse.staff.sandbox import machine
from support import chapter, robocourse
from support.files import edit, scratch_course, with_body, with_mistake

REFERENCE = '''
def spread(x: np.ndarray, scale: float, stop: bool) -> np.ndarray:
    """The log of the mean of exp(x) in each row, times the scale. Half of that, if it stops."""
    ### BEGIN SOLUTION
    top = x.max(axis=1)
    value = scale * (top + np.log(np.exp(x - top[:, None]).mean(axis=1)))
    return value / 2 if stop else value
    ### END SOLUTION
'''
HIDDEN = '''
def test_spread__ordinary(student, reference, rng):
    """It is right."""
    for rows, columns, stop in [(2, 3, False), (4, 2, True), (3, 5, True), (5, 4, False)]:
        given = rng.uniform(-2, 2, (rows, columns)).round(1), round(rng.uniform(2, 3), 2), stop
        assert_close(student.spread(*given), reference.spread(*given))

def test_spread__large(student, reference, rng):
    """It is stable."""
    given = rng.uniform(800, 900, (2, 3)).round(), round(rng.uniform(2, 3), 2), False
    assert_close(student.spread(*given), reference.spread(*given))
'''
VISIBLE = '''
def test_spread__zeros(student):
    """Zeros give 0, on any scale."""
    import numpy as np
    assert_close(student.spread(np.zeros((1, 1)), 7.0, False), [0])
'''
OUTLINE = '\n[[exercise]]\nname = "spread"\ntitle = "Spread"\npoints = 3\nminutes = 5\n'


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """An exercise that has no catalogue of mistakes."""
    root, name = scratch_course(tmp_path_factory.mktemp("course"), "3"), "ch14_stopping"
    robocourse("new", name, cwd=root)
    for path, text in [
        (f"solutions/{name}/{name}.py", "\nimport numpy as np\n" + REFERENCE),
        (f"solutions/{name}/test_hidden.py", HIDDEN),
        (f"assignments/{name}/test_visible.py", VISIBLE),
        (f"assignments/{name}/chapter.toml", OUTLINE),
    ]:
        with (root / path).open("a") as file:
            file.write(text)
    robocourse("build", 14, cwd=root)
    found = Course.load(root).chapter("14")
    with closing(machine.confined(found)) as runner:
        grader = Grader(found, runner, "a secret", functions_only=True, pictures=False)
        yield SimpleNamespace(chapter=found, grader=grader, checker=Checker(found, runner))


def marks_for(made, body):
    code = REFERENCE.replace("def spread", "def right") + f"def spread(x, scale, stop):\n    {body}"
    code = code.replace("RIGHT", "right(x, scale, stop)")
    text = answers.with_answers(made.chapter.reference.read_text(), [Answer("spread", "", code)])
    source = Source.of_text(text)
    return made.grader.grade(source).items["spread"], made.checker.check(source).items["spread"]


@pytest.mark.parametrize(
    ("body", "names", "words"),
    [
        ("return -RIGHT", {"wrong_sign", "negative_of_scale"}, ""),
        ("return 0.3 * RIGHT", {"constant_factor"}, "0.3 times"),
        ("return RIGHT + 1", {"off_by_one"}, "too high by exactly 1"),
        ("return RIGHT * x.shape[1]", {"sum_for_mean"}, "x.shape[1] times"),
        ("return RIGHT / len(x)", {"mean_for_sum"}, "divided by x.shape[0]"),
        ("return np.append(0, RIGHT[:-1])", {"shifted_by_one"}, "one place too late"),
        ("return RIGHT[:-1]", {"one_too_few"}, "last entry is missing"),
        ("return right(x.T, scale, stop)", {"wrong_axis"}, "axis"),
        ("return RIGHT[:, None] + 0 * RIGHT", {"broadcast"}, "(n, n)"),
        ("return RIGHT[:, None]", {"right_values_wrong_shape"}, "another shape"),
        ("return right(x, 1.0, stop)", {"ignores_scale"}, "when scale is 1"),
        ("return RIGHT + 0 * np.log(np.exp(x).sum())", {"unstable_at_large_inputs"}, "large"),
        ("return RIGHT + stop * np.sin(x[:, 0] + 0.05)", {"wrong_in_one_case"}, "stop is True"),
        ("out = RIGHT; x += 1; return out", {"changes_its_argument"}, "its argument x"),
        ("RIGHT", {"returns_none"}, "return statement"),
    ],
)
def test_a_general_fault_is_named(made, body, names, words):
    graded, checked = marks_for(made, body)
    assert graded.mistake in names and words in graded.message
    assert (checked.mistake, checked.message) == (graded.mistake, graded.message)


def test_a_fault_that_follows_no_rule_gets_an_example_and_no_guess(made):
    for mark in marks_for(made, "return RIGHT + np.sin(7 * x[:, 0]) ** 2 + 0.1"):
        assert mark.mistake is None and list(mark.example.inputs) == ["x", "scale", "stop"]
        assert "Expected:" not in mark.message


def test_what_only_check_would_fail_loses_marks_and_the_tests_are_counted(made):
    graded, checked = marks_for(made, "return RIGHT + (scale == 7)")
    assert (graded.status, checked.status, graded.score) == ("failed", "failed", 2)
    assert "passed 2 of 3 tests" in mark_text(graded)
    assert (graded.record()["tests_passed"], graded.record()["tests_total"]) == (2, 3)


def test_what_only_a_hidden_test_would_fail_is_shown_by_check(made):
    graded, checked = marks_for(made, "return RIGHT + (x.shape == (3, 5))")
    assert (graded.status, checked.status, graded.score) == ("failed", "failed", 1.5)


def test_a_changed_argument_keeps_most_marks_only_beside_right_values(made):
    mark = marks_for(made, "out = RIGHT; x += 1; return out")[0]
    assert mark.score == 2.25 and "0 of 2 tests. A failed test whose values" in mark.tally
    assert marks_for(made, "x += 1; return RIGHT")[0].score == 0


def test_a_lone_missing_detach_keeps_most_marks(graded):
    mark = graded(with_mistake("5", "dqn_loss", "gradient_reaches_the_target"), "5").items[
        "dqn_loss"
    ]
    assert mark.max_score * 0.75 <= mark.score < mark.max_score


def test_a_right_value_with_no_gradient_is_named_in_the_students_terms(judged):
    source = chapter("13").reference.read_text("utf-8")
    source += "\n_right = dpo_loss\ndef dpo_loss(logp_chosen, *a, **k):\n"
    source += "    return _right(logp_chosen.detach(), *a, **k)"
    mark = judged(source, "13").items["dpo_loss"]
    text = mark_text(mark)
    assert mark.mistake and "gradient" in mark.message and "logp_chosen = " in text
    assert not [word for word in ("wrt", "'value'", "Part ", "name = ") if word in text]


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        ("loss = _right(c, r, *a); c += 1; return loss", "changes_its_argument"),
        ("return _right(c, r, *a) + (0 * c).abs().sqrt().sum()", "gradient_is_nan"),
    ],
)
def test_a_slip_with_tensors_keeps_most_marks(graded, body, mistake):
    source = chapter("13").reference.read_text("utf-8") + "\n_right = dpo_loss\n"
    source += (
        "def dpo_loss(logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta):\n"
    )
    source += (
        "    c, r, *a = logp_chosen, logp_rejected, ref_logp_chosen, ref_logp_rejected, beta\n"
    )
    mark = graded(f"{source}    {body}", "13").items["dpo_loss"]
    assert (mark.mistake, mark.score) == (mistake, 0.75 * mark.max_score)


def test_a_wrong_item_of_a_tuple_is_called_by_its_place(judged):
    body = "actions, v = policy_iteration(p, r, gamma, tol)\nreturn actions, v + np.sin(v) + 3"
    text = mark_text(judged(with_body("value_iteration", body)).items["value_iteration"])
    assert "part 2" not in text.lower() and "expected" in text


def test_an_endless_loop_is_given_no_cause(judged):
    mark = judged(with_body("value_iteration", "while True: pass")).items["value_iteration"]
    assert (mark.status, mark.mistake) == ("timeout", None)


def test_a_training_loop_whose_bugs_look_alike_is_valid(course):
    name = "ch14_stopping"
    robocourse("new", name, cwd=course)
    test = '''
def test_fit__{name}(student{rng}):
    """It ends near the target."""
    target = {target}
    assert abs(student.fit(target) - 2 * target) < 0.01, "It has not learned."
'''
    mistake = '\n[[mistake]]\nexercise = "fit"\nname = "m{0}"\nsays = "Slow."\n'
    mistake += 'find = "0.1"\nreplace = "{0}e-4"\n'
    for path, text in {
        f"solutions/{name}/{name}.py": 'def fit(target: float) -> float:\n    """Learn."""\n'
        "    ### BEGIN SOLUTION\n    w = 0.0\n    for _ in range(200):\n"
        "        w -= 0.1 * (w - 2 * target)\n    return w\n    ### END SOLUTION\n",
        f"solutions/{name}/test_hidden.py": test.format(
            name="any", rng=", rng", target="rng.uniform(2, 3)"
        ),
        f"assignments/{name}/test_visible.py": test.format(name="four", rng="", target="4.0"),
        f"solutions/{name}/mistakes.toml": "".join(map(mistake.format, range(1, 5))),
        f"solutions/{name}/alternatives.py": "def fit__exactly(t):\n    return t + t\n",
        f"assignments/{name}/chapter.toml": OUTLINE.replace("spread", "fit")
        + 'hints = ["a", "b", "c"]\n',
    }.items():
        with (course / path).open("a") as file:
            file.write(f"\n\n{text}")
    robocourse("build", 14, cwd=course)
    done = robocourse("validate", 14, cwd=course)
    assert f"{name}: valid" in done.stdout and "fit/m1 is not named" in done.stdout
    assert "checking mistakes" in done.stderr
    edit(course / f"solutions/{name}/mistakes.toml", '"1e-4"', '"0.2"')
    assert "fit/m1 gets full marks" in robocourse("validate", 14, cwd=course, status=1).stdout
