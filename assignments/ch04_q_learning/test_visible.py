"""Worked examples that you can follow by hand. `pytest -k sarsa` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_frequencies, assert_integers
from robocourse.judge.testing import assert_draws_from_rng
from robokit.probes import samples

Q = np.array([[2.0, 0.0, 1.0], [3.0, 8.0, -4.0], [-6.0, -9.0, -2.0]])  # the handout's
RATES = {"alpha": 0.25, "gamma": 0.5}


def test_step_size__plain_mean(student):
    """With c = 1 the steps are 1, 1/2, 1/3 and so on."""
    for t in (4, 2, 1):
        assert_close(student.step_size(t, 1.0), 1 / t)


def test_step_size__slower_decay(student):
    """With c = 10 the first step is still 1, and the eleventh is a half."""
    assert_close(student.step_size(11, 10.0), 0.5)
    assert_close(student.step_size(1, 10.0), 1)


def test_running_mean__plain_mean(student):
    """With c = 1, each estimate is the mean of the samples so far."""
    assert_close(student.running_mean(np.array([4, 1, 7]), 1.0), [4, 2.5, 4])


def test_running_mean__recent_samples_count_more(student):
    """With c = 2 the steps are 1, 2/3 and 1/2."""
    assert_close(student.running_mean(np.array([4.0, 1.0, 7.0]), 2.0), [4, 2, 4.5])


def test_td_update__one_step(student):
    """The value 2 moves a quarter of the way to the target 1 + 0.5 * 8."""
    assert_close(student.td_update(np.array([2.0, 8.0]), 0, 1.0, 1, False, **RATES), 2.75)


def test_td_update__last_step(student):
    """After termination, the target is the reward alone."""
    assert_close(student.td_update(np.array([2.0, 8.0]), 0, 1.0, 1, True, **RATES), 1.75)


def test_sarsa_update__handout_example(student):
    """The target uses the action that will be taken, even a bad one."""
    assert_close(student.sarsa_update(Q, 0, 0, 1.0, 1, 2, False, **RATES), 1.25)


def test_sarsa_update__last_step(student):
    """After termination, the target is the reward alone."""
    assert_close(student.sarsa_update(Q, 0, 0, 1.0, 1, 2, True, **RATES), 1.75)


def test_q_update__handout_example(student):
    """The target uses the best next action, even if its value is negative."""
    assert_close(student.q_update(Q, 0, 0, 1.0, 1, False, **RATES), 2.75)
    assert_close(student.q_update(Q, 0, 0, 1.0, 2, False, **RATES), 1.5)


def test_q_update__last_step(student):
    """After termination, the target is the reward alone."""
    assert_close(student.q_update(Q, 0, 0, 1.0, 1, True, **RATES), 1.75)


def test_epsilon_greedy__no_exploration(student, rng):
    """At epsilon 0, the best action is always taken."""
    for q_values, best in zip(Q[::-1], [2, 1, 0], strict=True):
        assert_close(student.epsilon_greedy(q_values, 0.0, rng), best)


def test_epsilon_greedy__shares(student, rng):
    """At epsilon 0.6 each of three actions gets 0.2, and the best gets the other 0.4 as well."""
    draws = student.probe(samples, "epsilon_greedy", 4000, q_values=Q[1], epsilon=0.6, rng=rng)
    assert_frequencies(draws, [0.2, 0.6, 0.2], "action")


def test_epsilon_greedy__all_exploration(student, rng):
    """At epsilon 1, each of six actions comes up a sixth of the time, as an integer."""
    given = {"q_values": Q[:2].ravel(), "epsilon": 1.0, "rng": rng}
    draws = student.probe(samples, "epsilon_greedy", 1500, **given)
    assert_frequencies(draws, [1 / 6] * 6, "action")
    assert_integers(draws, "the action")


def test_epsilon_greedy__ties(student, rng):
    """Either of two best actions will do, and every random choice comes from rng."""
    given = {"q_values": np.array([1.0, 3.0, 3.0]), "rng": rng}
    action = student.epsilon_greedy(given["q_values"], 0.0, rng)
    assert np.ndim(action) == 0 and action in (1, 2), "The action should be 1 or 2."
    assert_draws_from_rng(student, samples, name="epsilon_greedy", count=100, epsilon=0.5, **given)


def test_optimistic_values__one_state(student):
    """Only actions tried fewer than n_e times get r_plus."""
    assert_close(student.optimistic_values(Q[1], np.array([2, 3, 4]), 9.5, 3), [9.5, 8, -4])


def test_optimistic_values__whole_table(student):
    """It works on a table too, and integer estimates do not round r_plus."""
    u, n = np.array([[1, 2], [3, 4]]), np.array([[0, 5], [5, 0]])
    assert_close(student.optimistic_values(u, n, 6.5, 1), [[6.5, 2], [3, 6.5]])


def two_states():
    """A table q, and the rewards for each state and action."""
    return np.array([[2.0, 1.0], [4.0, 8.0]]), np.array([[-6.0, 3.0], [2.0, -2.0]])


def test_learn_episode__q_learning(student, probes):
    """Every step updates the table, the last included, and later choices see the updates."""
    got = student.probe(
        probes.episode, *two_states(), [0, 1, 0, 0], "terminated", "q-learning", 0.5, 0.5
    )
    assert_close(got, {"actions": [0, 0, 1], "q": [[0, 2], [3.25, 8]], "total": -1})


def test_learn_episode__sarsa_out_of_time(student, probes):
    """SARSA takes the action in its target, and still bootstraps at a time limit."""
    got = student.probe(probes.episode, *two_states(), [0, 1, 0], "truncated", "sarsa", 0.5, 0.5)
    assert_close(got, {"actions": [0, 0], "q": [[-1, 1], [3.25, 8]], "total": -4})


def test_learn_episode__a_whole_step_size(student, probes):
    """With alpha = 1 and gamma = 0, the entry becomes the reward, by either method."""
    q, rewards = two_states()
    for method in ("sarsa", "q-learning"):
        got = student.probe(probes.episode, q, rewards, [0, 0], "truncated", method, 1.0, 0.0)
        assert_close(got["q"][0, 0], rewards[0, 0], "q[0, 0]")


def test_estimate_model__handout_example(student):
    """Probabilities are shares of a pair's tries, and rewards are means for each transition."""
    counts = np.array([[[1, 3], [2, 0]], [[5, 5], [1, 4]]])
    p, r = student.estimate_model(counts, np.array([[[-1.0, 6], [4, 0]], [[5, 0], [3, -8]]]))
    assert_close(p, [[[0.25, 0.75], [1, 0]], [[0.5, 0.5], [0.2, 0.8]]], "p")
    assert_close(r, [[[-1, 2], [2, 0]], [[1, 0], [3, -2]]], "r")


def test_estimate_model__nothing_seen(student):
    """Before any experience, every action leads back to its state and pays 0."""
    p, r = student.estimate_model(np.zeros((2, 1, 2), int), np.zeros((2, 1, 2)))
    assert_close((p, r), ([[[1, 0]], [[0, 1]]], np.zeros((2, 1, 2))))


def test_estimate_model__one_try(student):
    """One try is enough for a model, and a mean reward need not be whole."""
    counts, sums = np.array([[[0, 1]], [[2, 0]]]), np.array([[[0, 0.5]], [[3, 0]]])
    p, r = student.estimate_model(counts, sums)
    assert_close(p, [[[0, 1]], [[1, 0]]], "p")
    assert_close(r, [[[0, 0.5]], [[1.5, 0]]], "r")


def linear_step():
    return np.array([1.0, 2.0]), np.array([2.0, 0.5]), 3.0, np.array([[4.0, 0.0], [0.0, 1.0]])


def test_linear_q_update__handout_example(student):
    """Each weight moves by alpha times the TD error times its own feature."""
    assert_close(student.linear_q_update(*linear_step(), False, **RATES), [2, 2.25])


def test_linear_q_update__last_step(student):
    """After termination the target is the reward, 3, which is just what these weights predict."""
    assert_close(student.linear_q_update(*linear_step(), True, **RATES), [1, 2])


def test_linear_q_update__three_actions(student):
    """Each row is an action. These are worth 1, 2 and 3, so the TD error is 0 + 1.5 - 1."""
    w, taken, after = np.array([1.0, 2]), np.array([1.0, 0]), np.array([[1.0, 0], [0, 1], [1, 1]])
    assert_close(student.linear_q_update(w, taken, 0.0, after, False, **RATES), [1.125, 2])
