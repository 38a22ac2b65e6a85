"""One bug costs one exercise, and lending gives nothing away."""

from robocourse.model.flags import FlagKind
from support import failing
from support.files import RIGHT, with_body

ON_Q = """q = np.zeros(p.shape[:2])
while True:
    new_q = {backup}(p, r, q, gamma)
    if np.abs(new_q.max(axis=1) - q.max(axis=1)).max() < tol:
        return greedy_policy(p, r, new_q.max(axis=1), gamma), new_q.max(axis=1)
    q = new_q"""
WRONG_BACKUP = "return action_values(p, r, q.min(axis=1), gamma)"


def test_a_helper_that_the_chapter_does_not_list_is_lent_even_under_another_name(graded):
    for backup in ("q_backup", "alias", "through"):
        source = with_body("value_iteration", ON_Q.format(backup=backup))
        source += "\nalias = q_backup\ndef through(*given): return q_backup(*given)\n"
        result = graded(with_body("q_backup", WRONG_BACKUP, source))
        assert list(failing(result)) == ["q_backup"]
        assert "correct q_backup" in result.items["value_iteration"].message


def test_a_helper_from_later_in_the_chapter_is_lent(graded):
    body = "return q_backup(p, r, np.tile(np.asarray(v)[:, None], p.shape[1]), gamma).max(axis=1)"
    source = with_body("q_backup", "return q", with_body("bellman_backup", body))
    assert list(failing(graded(source))) == ["q_backup"]


def test_an_exercise_is_not_earned_by_calling_a_blank_that_holds_its_answer(graded):
    source = with_body("policy_iteration", "return value_iteration(p, r, gamma, tol)")
    result = graded(with_body("value_iteration", "return 0", source))
    assert result.items["policy_iteration"].score == 0
    body = "return q_backup(p, r, np.tile(np.asarray(v)[:, None], p.shape[1]), gamma)"
    result = graded(with_body("q_backup", "return q", with_body("action_values", body)))
    assert result.items["action_values"].score == 0
    source = with_body("value_iteration", ON_Q.format(backup="q_backup"))
    result = graded(with_body("q_backup", "raise NotImplementedError", source))
    assert result.items["value_iteration"].score == 0


def test_a_run_that_is_too_slow_with_a_lent_helper_is_tried_with_the_students_own(graded):
    slip = "out = (p * (r + gamma * v)).sum(axis=2); r += 0.0; r[0, 0, 0] += 1e-12; return out"
    body = "q = action_values(p, r.copy(), q.max(axis=1), gamma)\n"
    body += "while action_values.__name__ != 'action_values': pass\nreturn q"
    result = graded(with_body("q_backup", body, with_body("action_values", slip)))
    assert result.items["q_backup"].status == "passed"


def test_actions_as_floats_cost_that_exercise_and_not_its_caller(graded):
    floats = "return action_values(p, r, v, gamma).argmax(axis=1).astype(float)"
    result = graded(with_body("greedy_policy", floats))
    assert failing(result) == {"greedy_policy": "failed"}
    assert result.items["greedy_policy"].mistake is not None


def test_a_helper_that_passes_and_still_crashes_its_caller_costs_nothing_and_is_flagged(graded):
    source = with_body("action_values", "return (p * (r + gamma * v)).sum(axis=2).tolist()")
    result = graded(source)
    assert failing(result) == {} and result.score == 20
    assert {flag.kind for flag in result.flags} == {FlagKind.FAULTY_TEST}


def test_check_points_to_a_helper_only_if_the_code_calls_it(judges):
    from robocourse.model.submission import Source

    source = with_body("action_values", "raise NotImplementedError")
    own = with_body("bellman_backup", "return (p * (r + gamma * v)).sum(2).mean(1)", source)
    mark = judges("3")[1].check(Source.of_text(own)).items["bellman_backup"]
    assert mark.mistake == "averages_the_actions"
    wrong = with_body("action_values", "return p[:, :, 0]", RIGHT)
    mark = judges("3")[1].check(Source.of_text(wrong)).items["bellman_backup"]
    assert mark.mistake is None and "calls action_values" in mark.message
