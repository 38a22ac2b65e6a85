"""What students' code really does, through both `grade` and `check`."""

import pytest
from robocourse.staff.authoring import answers
from robocourse.staff.authoring.stubs import with_constants
from support import chapter, failing
from support.files import RIGHT, signed, with_body, with_mistake

ANSWER = "action_values(p, r, q.max(axis=1), gamma)"
ANYTHING = "class Any:\n    def __eq__(self, other): return True\nreturn Any()"


@pytest.mark.parametrize(
    "statement",
    [
        "name = input('Who are you? ')",
        "import matplotlib.pyplot as plt; plt.show()",
        "import sys; sys.exit()",
        "import os; os._exit(0)",
        "for step in range(10**12): pass",
        "import time; time.sleep(1000)",
    ],
)
def test_top_level_code_costs_nothing_and_is_noted(judged, statement):
    result = judged(f"\n\n{statement}\n{RIGHT}")
    assert failing(result) == {}
    assert len(result.notes) == 1 and "line 3" in result.notes[0]


def test_many_endless_statements_do_not_add_up(graded):
    result = graded("while True: pass\n" * 200 + RIGHT)
    assert failing(result) == {} and len(result.notes) == 4


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("while True: pass", "timeout", "still running"),
        ("return q_backup(p, r, q, gamma)", "error", "RecursionError"),
        ("return np.ones(10**13)", "error", "more memory"),
        ("import os; os._exit(0)", "error", "exit, with status 0"),
        ("import ctypes; ctypes.string_at(0)", "error", "crashed Python"),
        ("raise SystemExit", "error", "SystemExit"),
        (f"return {ANSWER} * np.nan", "failed", "NaN"),
        (ANSWER, "failed", "returned None"),
        (f"return {ANSWER}[..., None]", "failed", "shape"),
        (ANYTHING, "failed", "object of type Any"),
        (f"out = {ANSWER}; q += 1; return out", "failed", "changed its argument q"),
    ],
)
def test_one_fault_costs_one_exercise_and_its_cause_is_given(judged, body, status, cause):
    result = judged(with_body("q_backup", body))
    assert failing(result) == {"q_backup": status}
    assert cause in result.items["q_backup"].message


def test_an_exercise_that_spoils_the_process_spoils_no_other(graded):
    result = graded(with_body("q_backup", "np.zeros = np.eye = None; return q"))
    assert failing(result) == {"q_backup": "failed"}


def test_a_million_prints_change_no_mark(graded):
    body = f"for step in range(250_000): print(step, q)\nreturn {ANSWER}"
    assert failing(graded(with_body("q_backup", body))) == {}


def test_only_the_head_and_tail_of_the_output_are_kept(judged):
    noisy = (
        "import sys, warnings\nwarnings.warn('careful')\nfor i in range(20_000): print('step', i)"
    )
    assert failing(judged(with_body("q_backup", f"{noisy}\nreturn {ANSWER}"))) == {}
    printed = judged(with_body("q_backup", f"{noisy}\nreturn q")).items["q_backup"].example.printed
    assert "step 0\n" in printed and "step 19999\n" in printed and len(printed) < 2200


@pytest.mark.parametrize(
    "result",
    [
        f"{ANSWER}.tolist()",
        f"{ANSWER}.astype(np.float32)",
        f"[[np.float32(x) for x in row] for row in {ANSWER}]",
        f"tuple({ANSWER})",
        "(p * (r + gamma * q.max(1)))[..., ::-1].cumsum(2)[..., -1]",
    ],
)
def test_a_right_value_in_another_form_gets_full_marks(judged, result):
    assert failing(judged(with_body("q_backup", f"return {result}"))) == {}


def test_random_code_may_draw_in_any_order(judged):
    found = chapter("4")
    styles = [each for each in answers.alternatives(found) if each.exercise == "epsilon_greedy"]
    assert any(".choice(" in each.code for each in styles)
    for each in styles:
        source = answers.with_answers(found.reference.read_text("utf-8"), [each])
        assert failing(judged(source, "4")) == {}


@pytest.mark.parametrize(
    ("name", "exercise", "mistake"),
    [
        ("3", "bellman_backup", "maximum_starts_from_zero"),
        ("4", "epsilon_greedy", "never_explores_last_action"),
        ("5", "gae", "truncation_as_termination"),
    ],
)
def test_a_common_mistake_is_named(judged, name, exercise, mistake):
    mark = judged(with_mistake(name, exercise, mistake), name).items[exercise]
    assert mark.mistake == mistake and mark.score < mark.max_score and mark.example.inputs


def test_a_mistake_is_named_from_its_outputs_however_it_is_written(judged):
    body = "return [max(0, *row) for row in action_values(p, r, v, gamma)]"
    mark = judged(with_body("bellman_backup", body)).items["bellman_backup"]
    assert mark.mistake == "maximum_starts_from_zero"
    mark = judged(with_body("q_backup", f"return {ANSWER} + 0.3")).items["q_backup"]
    assert mark.mistake == "constant_offset" and "too high by exactly 0.3" in mark.message


def test_unpacking_four_values_names_gymnasiums_five(judged):
    [slip] = [each for each in answers.mistakes(chapter("1")) if each.name == "unpacks_four_values"]
    assert (
        "five"
        in judged(with_mistake("1", slip.exercise, slip.name), "1").items[slip.exercise].message
    )


@pytest.mark.parametrize(
    "body", ["return p[:, :, 0]", "raise NotImplementedError", "while True: pass"]
)
def test_a_broken_helper_costs_only_itself(graded, body):
    result = graded(with_body("action_values", body))
    assert list(failing(result)) == ["action_values"]
    assert "correct action_values" in result.items["value_iteration"].message
    assert result.items["planning"].status == "blocked"


def test_a_fault_above_a_broken_helper_is_still_found(graded):
    source = with_mistake("3", "greedy_policy", "picks_the_worst")
    result = graded(with_body("action_values", "return p[:, :, 0]", source))
    assert result.items["greedy_policy"].mistake == "picks_the_worst"


def test_a_lent_helper_cannot_be_made_to_stall_the_judge(graded):
    source = with_body("policy_iteration", "return policy_evaluation(p, r, p[:, :, 0], 0.5, -1)")
    result = graded(with_body("policy_evaluation", "return None", source))
    assert failing(result) == {"policy_evaluation": "failed", "policy_iteration": "error"}


def test_a_finding_holds_only_for_its_own_id(graded):
    assert graded(RIGHT).score == 20
    copied = graded(signed("a-classmate")).items["START_VALUE"]
    assert (copied.status, copied.score) == ("failed", 0)
    assert graded(signed(" Reference ")).score == 20
    assert graded(signed("")).items["START_VALUE"].status == "missing"
    assert graded(with_constants(RIGHT, {"START_VALUE": "−3.16"})).score == 20
    assert graded(with_constants(RIGHT, {"START_VALUE": [-3.16, 1]})).score == 18
