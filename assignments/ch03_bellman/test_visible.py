"""Worked examples that you can follow by hand. `pytest -k greedy_policy` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close


def dock():
    """The handout's world. States: 0 hall, 1 ramp, 2 dock (terminal). Actions: 0 creep, 1 dash."""
    p = np.array([[[0.5, 0.5, 0], [0.6, 0, 0.4]], [[0, 0, 1], [0.6, 0, 0.4]], [[0, 0, 1]] * 2])
    r = np.array([[[-1.0, -1, 0], [-6, 0, 3]], [[0, 0, 4], [-6, 0, 15]], [[0, 0, 0]] * 2])
    return p, r


def corridor(length, pay):
    """Action 0 stops, at a cost of 1. Action 1 walks on at the same cost, or into the prize."""
    p, r = np.zeros((2, length + 1, 2, length + 1))
    p[:, 0, -1] = p[-1, 1, -1] = 1
    p[range(length), 1, range(1, length + 1)] = 1
    r[:-1] = -1
    r[-2, 1] = pay
    return p, r


def toll_road():
    """One state, which costs 1 or 2 a step for ever."""
    return np.ones((1, 2, 1)), np.array([[[-2.0], [-1.0]]])


def eight_now_or_ten_later():
    """In state 0, action 0 pays 8 and ends. Action 1 leads to state 1, which pays 10."""
    p, r = np.zeros((2, 3, 2, 3))
    p[0, 0, 2] = p[0, 1, 1] = p[1:, :, 2] = 1
    r[0, 0, 2], r[1, :, 2] = 8, 10
    return p, r


def test_action_values__handout_example(student):
    """Each action's value averages reward plus discounted next value over its successors."""
    q = student.action_values(*dock(), np.array([2.0, 4.0, 0.0]), 0.5)
    assert_close(q, [[0.5, -1.8], [4.0, 3.0], [0, 0]])


def test_action_values__integer_values(student):
    """Integer values still give fractional action values."""
    assert_close(student.action_values(*toll_road(), np.array([3]), 0.5), [[-0.5, 0.5]])


def test_bellman_backup__handout_example(student):
    """Each state takes the value of its best action, computed from the old values."""
    assert_close(student.bellman_backup(*dock(), np.array([2.0, 4.0, 0.0]), 0.5), [0.5, 4, 0])


def test_bellman_backup__uses_only_old_values(student):
    """A value that changes in this sweep does not affect another until the next sweep."""
    assert_close(student.bellman_backup(*dock(), np.array([10, 0, 0]), 0.5), [1.5, 5.4, 0])


def test_bellman_backup__all_actions_bad(student):
    """The best of several negative action values is negative."""
    assert_close(student.bellman_backup(*toll_road(), np.array([-4.0]), 0.5), [-3])


def test_q_backup__handout_example(student):
    """The next state counts with the value of its best action."""
    q = np.array([[2.0, -7.0], [1.0, 4.0], [0.0, 0.0]])
    assert_close(student.q_backup(*dock(), q, 0.5), [[0.5, -1.8], [4.0, 3.0], [0, 0]])


def test_policy_evaluation__mixed_policy(student):
    """The values satisfy the Bellman equation of the given policy."""
    policy = np.array([[1.0, 0.0], [0.25, 0.75], [0.5, 0.5]])
    v = student.policy_evaluation(*dock(), policy, 0.5)
    assert_close(v, [-16 / 37, 100 / 37, 0], atol=1e-4)


def test_policy_evaluation__falling_values(student):
    """Paying 1.25 a step for ever is worth -1.25 / (1 - gamma)."""
    v = student.policy_evaluation(*toll_road(), np.array([[0.25, 0.75]]), 0.5)
    assert_close(v, [-2.5], atol=1e-4)


def test_greedy_policy__weighs_reward_and_value(student):
    """The greedy action has the largest action value, over all its successors."""
    for v, hall_and_ramp in [([4.0, -12.0, 0.0], [1, 0]), ([6.0, -4.0, 0.0], [0, 1])]:
        assert_close(student.greedy_policy(*dock(), np.array(v), 0.5)[:2], hall_and_ramp)


def test_greedy_policy__every_successor_counts(student):
    """An unlikely outcome counts, by its probability."""
    assert_close(student.greedy_policy(*dock(), np.array([40.0, 0.0, 0.0]), 0.5)[:2], [1, 1])


def test_greedy_policy__the_future_is_discounted(student):
    """At gamma = 0.5, 8 now beats a next state that is worth 10."""
    actions = student.greedy_policy(*eight_now_or_ten_later(), np.array([0.0, 10, 0]), 0.5)
    assert_close(actions[:1], [0])


def test_greedy_policy__takes_the_prize(student):
    """With all values equal, the reward alone decides."""
    assert_close(student.greedy_policy(*toll_road(), np.array([5.0]), 0.9), [1])


def test_policy_iteration__long_corridor(student):
    """A prize at the end of a corridor is worth the walk, which takes several rounds to see."""
    actions, v = student.policy_iteration(*corridor(5, pay=10), 0.9)
    assert_close(v, [3.122, 4.58, 6.2, 8, 10, 0], "v", atol=1e-4)
    assert_close(actions[:5], [1, 1, 1, 1, 1], "actions")


def test_policy_iteration__falling_values(student):
    """The cheaper toll, paid for ever, is worth -1 / (1 - gamma)."""
    assert_close(student.policy_iteration(*toll_road(), 0.5), ([1], [-2]), atol=1e-4)


def test_policy_iteration__either_action_can_win(student):
    """At gamma = 0.5, 8 now beats 10 later. With its actions swapped, the corridor needs 0s."""
    actions, v = student.policy_iteration(*eight_now_or_ten_later(), 0.5)
    assert_close((actions[0], v), (0, np.array([8, 10, 0])), atol=1e-4)
    p, r = corridor(5, pay=10)
    assert_close(student.policy_iteration(p[:, ::-1], r[:, ::-1], 0.9)[0][:5], [0] * 5, "actions")


def test_value_iteration__long_corridor(student):
    """The prize's value spreads back along the corridor."""
    actions, v = student.value_iteration(*corridor(5, pay=10), 0.9)
    assert_close(v, [3.122, 4.58, 6.2, 8, 10, 0], "v", atol=1e-4)
    assert_close(actions[:5], [1, 1, 1, 1, 1], "actions")


def test_value_iteration__falling_values(student):
    """The cheaper toll, paid for ever, is worth -1 / (1 - gamma)."""
    assert_close(student.value_iteration(*toll_road(), 0.5), ([1], [-2]), atol=1e-4)


def test_value_iteration__with_and_without_a_discount(student):
    """At gamma = 0.5, 8 now beats 10 later. At gamma = 1 it does not, and the end stays at 0."""
    for gamma, best, start in [(0.5, 0, 8), (1.0, 1, 10)]:
        actions, v = student.value_iteration(*eight_now_or_ten_later(), gamma)
        assert_close((actions[0], v), (best, np.array([start, 10, 0])), atol=1e-4)
