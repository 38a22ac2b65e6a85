"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_integers
from robocourse.judge.testing import assert_same, tenths

LIMIT = {"atol": 2e-4}  # sweeps that stop at a change of 1e-6 are within 2e-5 at gamma = 0.95


def world(rng, states, actions, low=-4, high=4):
    """Probabilities in tenths and whole rewards, so that a failing example is easy to read."""
    p = rng.multinomial(10, rng.dirichlet(np.full(states, 0.7), (states, actions))) / 10
    return p, rng.integers(low, high + 1, p.shape).astype(float)


def values(rng, *shape):
    return tenths(rng, -9, 9, *shape)


def discount(rng, low=0.4, high=0.7):
    return round(rng.uniform(low, high), 2)


def maze(rng, states=6):
    """A hidden path to a prize. Leaving it ends the episode, and pays more at first."""
    p, r = np.zeros((2, states + 1, 3, states + 1))
    order = [*rng.permutation(states), states]
    p[:, :, -1] = 1
    r[:-1, :, -1] = rng.uniform(1, 2, (states, 3)).round(1)
    for state, ahead in zip(order, order[1:], strict=False):
        action = rng.integers(3)
        p[state, action], r[state, action] = np.eye(states + 1)[ahead], -0.2
    r[order[-2], action] = rng.integers(20, 30)
    return p, r


def now_or_later(rng):
    """In state 0 one action pays now. The other pays more a step later, but not enough more."""
    p, r = np.zeros((2, 3, 2, 3))
    now, later = rng.permutation(2)
    p[0, now, 2] = p[0, later, 1] = p[1:, :, 2] = 1
    r[0, now, 2], r[1, :, 2] = rng.integers(8, 10), 10
    return p, r, discount(rng)


def close_call(rng):
    """As `now_or_later`, but waiting wins by 5e-5, and only if the next choice is right too."""
    p, r = np.zeros((2, 3, 2, 3))
    now, later = rng.permutation(2)
    p[0, now, 2] = p[0, later, 1] = p[1:, :, 2] = 1
    r[0, now, 2], r[1, rng.integers(2), 2], r[2, rng.integers(2), 2] = 1.99995, 4, -1
    return p, r, 0.5


def loops(rng, scales, actions=2):
    """No state is ever left, so sweeps in place give the same values. A scale of 0 is terminal."""
    p = np.eye(len(scales))[:, None].repeat(actions, axis=1)
    return p, p * rng.permutation(range(5, 10))[:actions, None] * np.reshape(scales, (-1, 1, 1))


def unequal_paces(rng):
    """Worlds in which the last, the first, the summed or the mean change is small too soon."""
    for scales, actions in [([1, 0], 2), ([0, 1, -1], 1), ([0, 0, 0, -1, 0, 0, 0, 0], 1)]:
        yield *loops(rng, scales, actions), 0.01


def unequal_scales(rng):
    """Worlds in which a relative test of the change, or a fixed tol, stops too soon."""
    yield *loops(rng, [1000]), 0.005
    yield *loops(rng, [1e-8], actions=1), 1e-10


def settled(tol):
    """At gamma = 0.5, both ends of a sweep that changes less than tol are within 2 tol."""
    return {"atol": 2.5 * tol, "rtol": 0}


def is_clear(q):
    """Whether every state has one best action, by a margin that no rounding could undo."""
    return (np.diff(np.sort(q))[:, -1:] > 0.05).all()


def clear_choice(rng, states, actions, gamma, whole=False):
    while True:
        (p, r), v = world(rng, states, actions), values(rng, states)
        v = v.astype(int) if whole else v
        if is_clear((p * (r + gamma * v)).sum(axis=2)):
            return p, r, v, gamma


def favouring(rng, states, actions, best):
    """A world in which one action pays so much more that it is the best in every state."""
    p, r = world(rng, states, actions, -1, 1)
    r[:, best] += 6
    return p, r


def assert_best(actions, q, atol):
    """Any best action will do."""
    assert np.shape(actions) == (len(q),), f"There should be {len(q)} actions, one for each state."
    assert np.isin(actions, range(q.shape[1])).all(), "Each action should be an action's number."
    taken = q[np.arange(len(q)), np.asarray(actions, int)]
    assert_close(taken, q.max(axis=1), "the value of the chosen actions", atol=atol)
    assert_integers(actions, "the array of actions")


def assert_solves(solve, reference, p, r, gamma):
    actions, v = solve(p, r, gamma, 1e-6)
    best = reference.value_iteration(p, r, gamma)[1]
    assert_close(v, best, "v", **LIMIT)
    assert_best(actions, reference.action_values(p, r, best, gamma), **LIMIT)


def assert_solves_uniquely(solve, reference, p, r, gamma):
    actions, v = solve(p, r, gamma, 1e-6)
    best_actions, best = reference.value_iteration(p, r, gamma)
    assert_close(v, best, "v", **LIMIT)
    assert_close(actions, best_actions, "the array of actions")
    assert_integers(actions, "the array of actions")


def assert_settles(solve, p, r, tol):
    """In a world of `loops` at gamma = 0.5, a state is worth twice its best reward."""
    _, v = solve(p, r, 0.5, tol)
    assert_close(v, 2 * r.sum(axis=2).max(axis=1), "v", **settled(tol))


def test_action_values__random_worlds(student, reference, rng):
    """Each entry is the expected reward plus the discounted expected next value."""
    for states, actions in [(3, 2), (4, 4), (5, 3)]:
        given = *world(rng, states, actions), values(rng, states), discount(rng)
        assert_close(student.action_values(*given), reference.action_values(*given))


def test_action_values__integers_and_extreme_discounts(student, reference, rng):
    """Integer values do not round the result, and gamma may be 0 or 1."""
    for gamma in (discount(rng), 0.0, 1):
        given = *world(rng, 4, 3), rng.integers(1, 9, 4), gamma
        assert_close(student.action_values(*given), reference.action_values(*given))


def test_action_values__any_size_and_rare_outcomes(student, reference, rng):
    """There may be one state, one action or many, and an unlikely outcome still counts."""
    given = *world(rng, 1, 6, 1, 9), values(rng, 1), discount(rng)
    assert_same(student, reference, "action_values", *given)
    p = np.array([[[0.9999, 0.0001]], [[0, 1]]])
    r = rng.integers(1, 9, p.shape) * [1, -10_000]
    assert_same(student, reference, "action_values", p, r, values(rng, 2), discount(rng))


def test_bellman_backup__random_worlds(student, reference, rng):
    """Each state gets its best action's value, computed from the old values alone."""
    for states, actions in [(3, 2), (4, 4), (6, 3)]:
        given = *world(rng, states, actions), values(rng, states), discount(rng)
        assert_close(student.bellman_backup(*given), reference.bellman_backup(*given))


def test_bellman_backup__costs_and_integers(student, reference, rng):
    """Values can be negative, and integer values do not round the result."""
    for low, high in [(-9, -2), (-900, -200), (-90_000, -20_000)]:
        given = *world(rng, 4, 2, low, high), rng.integers(low, high, 4), discount(rng)
        assert_close(student.bellman_backup(*given), reference.bellman_backup(*given))


def test_bellman_backup__any_number_of_actions(student, reference, rng):
    """The best action may be the first, the last of many or the only one, at any gamma."""
    for states, actions, best, gamma in [(2, 6, 5, 0.1), (1, 5, 4, 1.0), (2, 3, 0, 0)]:
        given = *favouring(rng, states, actions, best), values(rng, states), gamma
        assert_same(student, reference, "bellman_backup", *given)
    given = *world(rng, 3, 1), values(rng, 3), discount(rng)
    assert_same(student, reference, "bellman_backup", *given)


def test_q_backup__random_worlds(student, reference, rng):
    """Each entry looks one step ahead, to the best action of each next state."""
    for states, actions in [(3, 2), (4, 4), (5, 3)]:
        given = *world(rng, states, actions), values(rng, states, actions), discount(rng)
        assert_close(student.q_backup(*given), reference.q_backup(*given))
    given = *world(rng, 2, 6), values(rng, 2, 6) + 20 * np.eye(6)[5], 1
    assert_same(student, reference, "q_backup", *given)


def test_q_backup__costs(student, reference, rng):
    """The best next action can have a negative value, or be the only one, and gamma may be 0."""
    for states, actions, gamma in [(4, 3, discount(rng)), (3, 1, discount(rng)), (1, 2, 0.0)]:
        given = *world(rng, states, actions, -9, -2), values(rng, states, actions) - 10, gamma
        assert_same(student, reference, "q_backup", *given)


def test_policy_evaluation__mixed_policies(student, reference, rng):
    """The values are those of the given policy, which may mix its actions."""
    for states, actions in [(3, 2), (4, 4)]:
        policy = rng.multinomial(10, rng.dirichlet(np.ones(actions), states)) / 10
        given = *world(rng, states, actions), policy, discount(rng)
        v = student.policy_evaluation(*given, 1e-6)
        assert_close(v, reference.policy_evaluation(*given), **LIMIT)
    given = *favouring(rng, 2, 6, 5), np.eye(6, dtype=int)[[5, rng.integers(5)]], 0.0
    assert_same(student, reference, "policy_evaluation", *given)


def test_policy_evaluation__slow_and_falling(student, reference, rng):
    """Sweeps go on until every value has settled, also when values fall and gamma is high."""
    p, r = world(rng, 4, 2, -5, -1)
    p[0], r[0] = np.eye(4)[0], 0  # a terminal state, which settles at once and is never entered
    p[1:, :, 1], p[1:, :, 0] = p[1:, :, :2].sum(axis=2), 0
    given = p, r, np.eye(2)[rng.integers(2, size=4)], discount(rng, 0.93, 0.95)
    v = student.policy_evaluation(*given, 1e-6)
    assert_close(v, reference.policy_evaluation(*given), **LIMIT)


def assert_evaluates(student, p, r, tol):
    policy = np.full(p.shape[:2], 1 / p.shape[1])
    v = student.policy_evaluation(p, r, policy, 0.5, tol)
    assert_close(v, 2 * r.sum(axis=2).mean(axis=1), **settled(tol))


def test_policy_evaluation__every_state_settles(student, rng):
    """It is the largest absolute change that must fall below tol, in whichever state that is."""
    for given in unequal_paces(rng):
        assert_evaluates(student, *given)


def test_policy_evaluation__large_and_small_values(student, rng):
    """The change is compared with the given tol itself, whatever the size of the values."""
    for given in unequal_scales(rng):
        assert_evaluates(student, *given)


def test_greedy_policy__random_worlds(student, reference, rng):
    """Each state's action has the largest action value."""
    for states, actions in [(3, 2), (12, 5), (60, 6)]:
        given = *world(rng, states, actions), values(rng, states), discount(rng)
        assert_best(student.greedy_policy(*given), reference.action_values(*given), 1e-5)


def test_greedy_policy__costs_and_ties(student, reference, rng):
    """A best action is chosen when all actions are costly, and when two tie."""
    p, r = world(rng, 30, 4, -30, -20)
    p[:, 3], r[:, 3] = p[:, 2], r[:, 2]
    given = p, r, values(rng, 30), discount(rng)
    assert_best(student.greedy_policy(*given), reference.action_values(*given), 1e-5)


def test_greedy_policy__clear_choices(student, reference, rng):
    """Where one action is the best, its number is returned as an integer, also for small gaps."""
    p, r, v, gamma = clear_choice(rng, 5, 3, 0.5)
    for given in [
        clear_choice(rng, 6, 3, discount(rng, 0.2, 0.4)),
        clear_choice(rng, 5, 4, discount(rng), whole=True),
        (*favouring(rng, 2, 6, 5), values(rng, 2), 0),
        (p, r / 1000, v / 1000, gamma),
    ]:
        actions = student.greedy_policy(*given)
        assert_close(actions, reference.greedy_policy(*given))
        assert_integers(actions, "the array of actions")


def test_policy_iteration__distant_prize(student, reference, rng):
    """It goes on improving until the policy is optimal, however many rounds that takes."""
    assert_solves(student.policy_iteration, reference, *maze(rng), discount(rng, 0.8, 0.9))
    assert_solves(student.policy_iteration, reference, *now_or_later(rng))


def test_policy_iteration__costs_and_ties(student, reference, rng):
    """It returns an optimal policy and its values, and ends although actions tie."""
    p, r = world(rng, 4, 2, -9, -1)
    tied = np.tile(p, (1, 2, 1)), np.tile(r, (1, 2, 1))
    assert_solves(student.policy_iteration, reference, *tied, discount(rng))


def test_policy_iteration__one_action_is_best(student, reference, rng):
    """The values are the final policy's, also if the first or the last action is always best."""
    for actions, best in [(2, 0), (5, 4)]:
        given = *favouring(rng, 2, actions, best), discount(rng, 0.1, 0.2)
        assert_solves_uniquely(student.policy_iteration, reference, *given)


def test_policy_iteration__fine_margins(student, reference, rng):
    """An action that is better by more than 1e-6 is taken, and the values are within tol."""
    assert_solves_uniquely(student.policy_iteration, reference, *close_call(rng))
    assert_settles(student.policy_iteration, *loops(rng, [1e-8], actions=1), 1e-10)


def test_value_iteration__distant_prize(student, reference, rng):
    """It returns the optimal values, and actions that are greedy for them, also at gamma = 1."""
    assert_solves(student.value_iteration, reference, *maze(rng), discount(rng, 0.8, 0.9))
    assert_solves(student.value_iteration, reference, *now_or_later(rng))
    # Without a discount a terminal state keeps its first value, so the start from zeros shows.
    assert_solves(student.value_iteration, reference, *maze(rng, 3), 1)


def test_value_iteration__slow_and_falling(student, reference, rng):
    """Sweeps go on until the values settle, also when they fall and gamma is high."""
    p, r = world(rng, 4, 3, -5, -1)
    assert_solves(student.value_iteration, reference, p, r, discount(rng, 0.93, 0.95))


def test_value_iteration__every_state_settles(student, rng):
    """It is the largest absolute change that must fall below tol, in whichever state that is."""
    for given in unequal_paces(rng):
        assert_settles(student.value_iteration, *given)


def test_value_iteration__any_scale_and_size(student, reference, rng):
    """The change is compared with the given tol itself. Gamma may be 0, and actions many."""
    for given in unequal_scales(rng):
        assert_settles(student.value_iteration, *given)
    assert_solves_uniquely(student.value_iteration, reference, *favouring(rng, 2, 6, 5), 0.0)


def test_planning__on_an_edited_map(student, reference, rng):
    """On a changed map, your functions give the same values as the reference's."""
    edits = f"wall {rng.integers(4)} {rng.integers(8)}, pit {rng.integers(4)} {rng.integers(8)}"
    settings = {"gamma": discount(rng, 0.7, 0.8), "slip": discount(rng, 0.1, 0.3), "edits": edits}
    for run in (
        {"method": "value iteration on q", "steps": int(rng.integers(5, 12))},
        {"method": "value iteration", "finish": True},
        {"method": "policy iteration", "finish": True},
    ):
        got, want = (
            each.experiment("planning", **settings, **run) for each in (student, reference)
        )
        assert_close(got["values"], want["values"], "the values", **LIMIT)
