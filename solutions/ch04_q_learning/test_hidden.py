"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_frequencies, assert_integers
from robocourse.judge.testing import assert_draws_from_rng, assert_same, tenths
from robokit.probes import samples


def rates(rng):
    return round(rng.uniform(0.1, 0.4), 2), round(rng.uniform(0.6, 0.9), 2)


def values(rng, *shape):
    """All different, and none near 0."""
    pool = np.concatenate([np.arange(-90, -10), np.arange(11, 91)]) / 10
    return rng.choice(pool, shape, replace=False)


def steps(rng, terminated):
    """Tables, each with a step in it. The last has only negative values, and NumPy scalars."""
    for states, actions, shift in [(2, 3, 0), (3, 4, 0), (4, 4, 0), (5, 2, 0), (3, 5, -10)]:
        q, (s, s_next) = values(rng, states, actions) + shift, rng.permutation(states)[:2].tolist()
        a, a_next = (int(each) for each in rng.permutation(np.argsort(q[s_next])[:2]))
        step = s, a, float(rng.integers(-5, 6)), s_next, a_next, terminated
        yield q.round(1), *(np.array(each)[()] if shift else each for each in step)


def unusual_steps(rng):
    """Arguments of sarsa_update: two steps that stay in their state, and two at extreme rates."""
    for s, s_next, terminated, r, (alpha, gamma) in [
        (0, 0, False, 0.0, rates(rng)),
        (1, 1, True, round(rng.uniform(11, 19), 1), rates(rng)),
        (1, 0, False, round(rng.uniform(-900, -100), 1), (1, 0)),
        (0, 1, False, round(rng.uniform(0.1, 0.9), 1), (0.01, 1.0)),
    ]:
        q = values(rng, 2, 6)
        q[s_next, 5] = 20  # The best next action is the last, and the one that is taken is 0.
        yield q, s, int(rng.integers(1, 5)), r, s_next, 0, terminated, alpha, gamma


def test_step_size__later_updates(student, reference, rng):
    """The step shrinks with t, and more slowly for a larger c."""
    for _ in range(4):
        given = int(rng.integers(2, 30)), float(rng.integers(2, 60))
        assert_close(student.step_size(*given), reference.step_size(*given))


def test_step_size__special_cases(student, reference, rng):
    """The first step is 1 for any c, and c = 1 gives 1 / t."""
    for given in [(1, round(rng.uniform(2, 9), 1)), (int(rng.integers(2, 30)), 1.0)]:
        assert_close(student.step_size(*given), reference.step_size(*given))


def test_step_size__any_c_and_late_updates(student, reference, rng):
    """c may be a fraction or an integer, and the step goes on shrinking for ever."""
    t = int(rng.integers(2, 9))
    for given in [
        (t, round(rng.uniform(1.1, 1.9), 1)),
        (np.int64(t), int(rng.integers(2, 9))),
        (t * 10**6, 2.5),
    ]:
        assert_same(student, reference, "step_size", *given, atol=0)


def test_running_mean__plain_mean(student, rng):
    """With c = 1 the estimates are the means so far, also for integer samples."""
    for given in (rng.integers(1, 20, 4), values(rng, 30)):
        means = np.cumsum(given) / np.arange(1, len(given) + 1)
        assert_close(student.running_mean(given, 1.0), means)


def test_running_mean__slower_decay(student, reference, rng):
    """A larger c gives recent samples more weight."""
    for length in (3, 12):
        given = values(rng, length), float(rng.integers(2, 9))
        assert_close(student.running_mean(*given), reference.running_mean(*given))


def test_running_mean__any_samples(student, reference, rng):
    """c may be a fraction or be left out. There may be one sample, and a sample may be 0."""
    whole = rng.integers(1, 9, 5) * [0, 1, 0, -1, 1]
    for given in [
        (values(rng, 1), 3.0),
        (whole + 1, 2),
        (whole, round(rng.uniform(1.1, 1.9), 1)),
        (values(rng, 3),),
    ]:
        assert_same(student, reference, "running_mean", *given)


def test_td_update__ordinary_steps(student, reference, rng):
    """The value moves towards the reward plus the discounted next value."""
    for q, s, _, r, s_next, _, terminated in steps(rng, False):
        given = q[:, 0], s, r, s_next, terminated, *rates(rng)
        assert_close(student.td_update(*given), reference.td_update(*given))


def test_td_update__last_steps(student, reference, rng):
    """After termination, the next state's entry in the table plays no part."""
    for q, s, _, r, s_next, _, terminated in steps(rng, True):
        given = q[:, 0], s, r, s_next, terminated, *rates(rng)
        assert_close(student.td_update(*given), reference.td_update(*given))


def test_td_update__unusual_steps(student, reference, rng):
    """A step may stay in its state, and the rates may be as extreme as 0 and 1."""
    for q, s, a, r, s_next, _, *rest in unusual_steps(rng):
        assert_same(student, reference, "td_update", q[:, a], s, r, s_next, *rest)


def test_sarsa_update__ordinary_steps(student, reference, rng):
    """The target uses the next action, whether or not it is the best."""
    for step in steps(rng, False):
        given = *step, *rates(rng)
        assert_close(student.sarsa_update(*given), reference.sarsa_update(*given))


def test_sarsa_update__last_steps(student, reference, rng):
    """After termination, the next state's row in the table plays no part."""
    for step in steps(rng, True):
        given = *step, *rates(rng)
        assert_close(student.sarsa_update(*given), reference.sarsa_update(*given))


def test_sarsa_update__unusual_steps(student, reference, rng):
    """A step may stay in its state, and the rates may be as extreme as 0 and 1."""
    for given in unusual_steps(rng):
        assert_same(student, reference, "sarsa_update", *given)


def test_q_update__ordinary_steps(student, reference, rng):
    """The target uses the best next action's value, which may be negative."""
    for step in steps(rng, False):
        given = *step[:5], step[6], *rates(rng)
        assert_close(student.q_update(*given), reference.q_update(*given))


def test_q_update__last_steps(student, reference, rng):
    """After termination, the next state's row in the table plays no part."""
    for step in steps(rng, True):
        given = *step[:5], step[6], *rates(rng)
        assert_close(student.q_update(*given), reference.q_update(*given))


def test_q_update__unusual_steps(student, reference, rng):
    """A step may stay in its state, and the rates may be as extreme as 0 and 1."""
    for given in unusual_steps(rng):
        assert_same(student, reference, "q_update", *given[:5], *given[6:])


def assert_shares(student, rng, q_values, epsilon, count):
    given = {"q_values": q_values, "epsilon": epsilon, "rng": rng}
    shares = epsilon / len(q_values) + (1 - epsilon) * (q_values == q_values.max())
    draws = student.probe(samples, "epsilon_greedy", count, **given)
    assert_frequencies(draws, shares, "action")
    assert_integers(draws, "the action")


def test_epsilon_greedy__no_exploration(student, rng):
    """At epsilon 0 a best action is always taken, also among negative values and ties."""
    for actions, shift in [(3, 0), (4, -10), (6, 0), (9, -10)]:
        assert_shares(student, rng, (values(rng, actions) + shift).round(1), 0.0, 20)
    tied = rng.permutation([3.0, 3.0, 2.0, -1.0])
    action = student.epsilon_greedy(tied, 0.0, rng)
    assert action in np.flatnonzero(tied == 3), "With a tie, the action should be one of the best."


def test_epsilon_greedy__shares(student, rng):
    """Each action gets epsilon / A, and the best gets 1 - epsilon besides."""
    for actions, epsilon in [(3, round(rng.uniform(0.65, 0.8), 2)), (5, 0.2)]:
        assert_shares(student, rng, values(rng, actions), epsilon, 2500)


def test_epsilon_greedy__all_exploration(student, rng):
    """At epsilon 1, all actions are equally likely. Every random choice comes from rng."""
    assert_shares(student, rng, values(rng, 4), 1, 2000)
    given = {"q_values": np.array([1.0, 3.0, 3.0]), "epsilon": 0.5, "rng": rng}
    assert_draws_from_rng(student, samples, name="epsilon_greedy", count=100, **given)


def test_epsilon_greedy__narrow_wins(student, rng):
    """The best action may win by little, be the first or the last, or be the only one."""
    for q_values in [
        np.sort(values(rng, 7)) / 1000,
        np.sort(values(rng, 3) - 10)[::-1].round(1),
        rng.permutation([0, -1, -2, -9]),
        values(rng, 1),
    ]:
        assert_close(student.epsilon_greedy(q_values, 0.0, rng), q_values.argmax())


def test_optimistic_values__one_state(student, reference, rng):
    """An action is optimistic until it has been tried n_e times, and no longer."""
    for n_e in (2, int(rng.integers(3, 9))):
        given = values(rng, 4), rng.permutation([0, n_e - 1, n_e, n_e + 1]), 12.5, n_e
        assert_close(student.optimistic_values(*given), reference.optimistic_values(*given))


def test_optimistic_values__whole_table(student, reference, rng):
    """Each pair has its own count. r_plus replaces an estimate exactly, even a larger one."""
    given = rng.integers(4, 9, (2, 3)), rng.permutation(6).reshape(2, 3), 2.5, 3
    assert_close(student.optimistic_values(*given), reference.optimistic_values(*given))


def test_optimistic_values__extremes(student, reference, rng):
    """n_e may be 0 or 1, r_plus may be 0 or negative, and a table may have one row."""
    for shape, r_plus, n_e in [((3,), 9.5, 0), ((1, 4), 0, 1), ((3, 2), -1.5, 5)]:
        n = rng.permutation(np.prod(shape)).reshape(shape)
        assert_same(student, reference, "optimistic_values", values(rng, *shape), n, r_plus, n_e)


def assert_episode(student, reference, probes, *given):
    got, want = (each.probe(probes.episode, *given) for each in (student, reference))
    assert_close(got["q"], want["q"], "the new table")
    assert_close(got["total"], want["total"], "the total reward")


def assert_learns(student, reference, rng, probes, method, ending):
    for states, length in [(2, 3), (3, 14)]:
        ranks = [0, *rng.integers(1, 3, length).tolist()]
        # The rewards are large enough for an update to change which action is best.
        tables = values(rng, states, 3), rng.integers(-99, -50, (states, 3))
        given = *tables, ranks, ending, method, *rates(rng)
        assert_episode(student, reference, probes, *given)


def test_learn_episode__q_learning(student, reference, rng, probes):
    """Q-learning updates after every step, and acts on the updated table."""
    assert_learns(student, reference, rng, probes, "q-learning", "terminated")


def test_learn_episode__sarsa(student, reference, rng, probes):
    """SARSA takes the action that it put in its target."""
    assert_learns(student, reference, rng, probes, "sarsa", "terminated")


def test_learn_episode__time_limits(student, reference, rng, probes):
    """A time limit ends the episode, but its last update still bootstraps."""
    for method in ("q-learning", "sarsa"):
        assert_learns(student, reference, rng, probes, method, "truncated")


def test_learn_episode__unusual_episodes(student, reference, rng, probes):
    """An episode may start anywhere, stay in one state, and terminate just at its time limit."""
    for method, states, ranks, ending, start in [
        ("q-learning", 3, [4, 1], "both", 2),
        ("sarsa", 2, [1, 5, 0], "both", 1),
        ("sarsa", 1, [0, 0, 0, 0, 1], "truncated", 0),
    ]:
        tables = values(rng, states, 6), tenths(rng, -99, -50, states, 6)
        given = *tables, ranks, ending, method, *rates(rng), start
        assert_episode(student, reference, probes, *given)


def test_learn_episode__a_long_episode(student, reference, rng, probes):
    """Only the environment ends an episode, however long it is."""
    tables = values(rng, 2, 1), rng.integers(1, 9, (2, 1)) / 4
    given = *tables, [0] * 1003, "terminated", "q-learning", *rates(rng)
    assert_episode(student, reference, probes, *given)


def test_estimate_model__everything_seen(student, reference, rng):
    """Probabilities are shares of a pair's tries, and rewards are each transition's mean."""
    for shape in [(2, 3, 2), (4, 4, 4)]:
        given = rng.integers(1, 9, shape), rng.integers(-20, 20, shape)
        assert_close(student.estimate_model(*given), reference.estimate_model(*given))


def test_estimate_model__gaps(student, reference, rng):
    """Only an untried pair leads back to its state by default, and an unseen transition pays 0."""
    counts = rng.integers(0, 4, (3, 2, 3))
    counts[1, rng.integers(2)] = counts[2] = 0
    counts[0, 0] = 0, *rng.permutation(2)  # tried just once
    given = counts, counts * rng.integers(-5, 6, counts.shape).astype(float)
    assert_close(student.estimate_model(*given), reference.estimate_model(*given))


def test_estimate_model__any_size(student, reference, rng):
    """A state may have tried some of its actions very often, and others never."""
    for tries in ([[0, 1, 0]], [[1000, 0, 1, 0, 1], [0, 1, 0, 1, 1]]):
        states, actions = np.shape(tries)
        counts = rng.integers(1, 4, (states, actions, states)) * np.array(tries)[:, :, None]
        given = counts, (counts * tenths(rng, -5, -1, *counts.shape)).round(1)
        assert_same(student, reference, "estimate_model", *given)


def linear_steps(rng, terminated):
    for actions, size in [(3, 2), (4, 4), (2, 5), (6, 6)]:
        step = values(rng, size), values(rng, size), float(rng.integers(-5, 6))
        flag = np.bool_(terminated) if size == 6 else terminated
        yield *step, values(rng, actions, size), flag, *rates(rng)


def test_linear_q_update__ordinary_steps(student, reference, rng):
    """The weights move along the features, by the error against the best next action."""
    for given in linear_steps(rng, False):
        assert_close(student.linear_q_update(*given), reference.linear_q_update(*given), atol=1e-4)


def test_linear_q_update__last_steps(student, reference, rng):
    """After termination, the next features play no part."""
    for given in linear_steps(rng, True):
        assert_close(student.linear_q_update(*given), reference.linear_q_update(*given), atol=1e-4)


def test_linear_q_update__unusual_steps(student, reference, rng):
    """All next actions may be costly, there may be one action or one feature, and gamma 0 or 1."""
    for actions, size, gamma in [(5, 3, 1), (1, 2, 0.5), (3, 1, 0.5), (2, 3, 0.0)]:
        w, features = tenths(rng, -3, -1, size), tenths(rng, 1, 3, size)
        features[2:] = 0
        after = tenths(rng, 1, 3, actions, size)
        after[-1] = 0.5
        given = w, features, round(rng.uniform(10, 20), 1), after, False, rates(rng)[0], gamma
        assert_same(student, reference, "linear_q_update", *given, atol=1e-4)


def test_cliff__without_exploration(student, rng):
    """With full steps and no exploration, both methods find the 13-move path and its value."""
    gamma = round(rng.uniform(0.9, 0.99), 3)
    got = student.experiment("cliff", epsilon=0.0, alpha=1.0, gamma=gamma, runs=1, episodes=80)
    for method, learned in got["methods"].items():
        assert_close(learned["rewards"][-1], -13, f"the last reward of {method}")
        assert_close(learned["start_value"], -(1 - gamma**13) / (1 - gamma), "the start's value")
