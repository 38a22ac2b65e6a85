"""Worked examples that you can follow by hand. `pytest -k dpo_loss` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_gradient
from robokit.probes import gradients

REF, REWARDS = np.array([0.5, 0.3, 0.2]), np.array([0, 0.5, 1])


def value_and_gradient(student, name, **given):
    """The gradient is for the first argument."""
    first = next(iter(given))
    arrays = {k: np.array(v) if isinstance(v, list) else v for k, v in given.items()}
    got = student.probe(gradients, name, [first], **arrays)
    return got["value"], got[f"gradient for {first}"]


def dpo(student, rows, beta):
    names = "logp_chosen", "logp_rejected", "ref_logp_chosen", "ref_logp_rejected"
    columns = dict(zip(names, np.array(rows, float).T.tolist(), strict=True))
    return value_and_gradient(student, "dpo_loss", **columns, beta=beta)


def assert_loss(got, loss, gradient):
    assert_close(got[0], loss, "the loss")
    assert_gradient(got[1], gradient)


def assert_gaps(got, gaps):
    assert np.shape(got) == (len(gaps) + 1,), "There should be one reward for each option."
    assert_close(np.diff(got), gaps, "the rise from each reward to the next")


def test_kl_objective__handout_example(student):
    """The reference scores 0.35, and the optimal policy 0.514."""
    assert_close(student.kl_objective(REF, REF, REWARDS, 0.5), 0.35)
    assert_close(
        student.kl_objective(np.array([0.179, 0.2919, 0.5291]), REF, REWARDS, 0.5), 0.513611
    )


def test_kl_objective__always_the_best(student):
    """Always taking the best option earns 1, and pays 0.5 ln 5."""
    assert_close(student.kl_objective(np.array([0.0, 0, 1]), REF, REWARDS, 0.5), 0.195281)


def test_kl_objective__an_option_that_neither_takes(student):
    """Where both probabilities are 0, nothing is added."""
    neither = np.array([0.5, 0.5, 0])
    assert_close(student.kl_objective(neither, neither, REWARDS, 0.5), 0.25)


def test_optimal_policy__handout_example(student):
    """The weights are 0.5, 0.3 e and 0.2 e squared, over their sum."""
    assert_close(student.optimal_policy(REF, REWARDS, 0.5), [0.179, 0.2919, 0.5291], atol=1e-4)


def test_optimal_policy__even_odds(student):
    """A lead of beta ln 3 turns even odds into three to one."""
    got = student.optimal_policy(np.array([0.5, 0.5]), np.array([0, 2 * np.log(3)]), 2.0)
    assert_close(got, [0.25, 0.75])


def test_optimal_policy__tiny_beta(student):
    """With almost no penalty, the best option takes everything."""
    assert_close(student.optimal_policy(REF, REWARDS, 0.001), [0, 0, 1])


def test_implicit_reward__handout_example(student):
    """The optimal policy gives back the gaps between the rewards."""
    logp = np.log([0.179000, 0.291944, 0.529056])
    assert_gaps(student.implicit_reward(logp, np.log(REF), 0.5), [0.5, 0.5])


def test_implicit_reward__at_the_reference(student):
    """A policy that has not moved rates all options alike."""
    assert_gaps(student.implicit_reward(np.log(REF), np.log(REF), 2.0), [0, 0])


def test_sequence_log_prob__two_tokens_and_padding(student):
    """Tokens of probability 3/4 and 1/2 make a response of probability 3/8."""
    logits = np.log([[[1, 3], [2, 2], [9, 1]]])
    given = {"logits": logits, "tokens": [[1, 0, 1]], "mask": [[True, True, False]]}
    assert_close(value_and_gradient(student, "sequence_log_prob", **given)[0], [np.log(3 / 8)])


def test_sequence_log_prob__a_large_logit(student):
    """A token that trails by 1,000 has the log-probability -1,000."""
    given = {"logits": [[[1000.0, 0]]], "tokens": [[1]], "mask": [[True]]}
    value, gradient = value_and_gradient(student, "sequence_log_prob", **given)
    assert_close(value, [-1000])
    assert_gradient(gradient, [[[-1, 1]]], "the gradient for logits")


def test_dpo_loss__handout_example(student):
    """The implicit rewards are 0.1 and -0.05, so the loss is -ln sigmoid(0.15)."""
    assert_loss(dpo(student, [[-1, -3, -2, -2.5]], 0.1), 0.620957, [-0.046257])


def test_dpo_loss__at_the_reference(student):
    """Training starts at a loss of ln 2, with a gradient that raises the chosen responses."""
    got = dpo(student, [[-1, -3, -1, -3], [-4, -2, -4, -2]], 0.4)
    assert_loss(got, np.log(2), [-0.1, -0.1])


def test_dpo_loss__huge_gap(student):
    """Being wrong by 1,000 costs 1,000, and still has a gradient."""
    assert_loss(dpo(student, [[-2001, -1, -1, -1]], 0.5), 1000, [-0.5])


def test_fpl_loss__two_axes_of_three(student):
    """The first wins with a lead of 1, and loses with a lead of 2. The third axis has no label."""
    first = [[[0.25, 0.75], [2, 0], [3, 3]]]
    given = {"prefixes_1": first, "prefixes_2": np.zeros((1, 3, 2)), "mu": [[1.0, 0, 0]]}
    got = value_and_gradient(student, "fpl_loss", **given, labelled=[[True, True, False]])
    assert_close(got[0], (0.313262 + 2.126928) / 2)


def test_fpl_loss__a_tie(student):
    """A tie pulls the leader's scores down."""
    given = {"prefixes_1": [[[1.0]]], "prefixes_2": [[[0.0]]], "mu": [[0.5]], "labelled": [[True]]}
    got = value_and_gradient(student, "fpl_loss", **given)
    assert_loss(got, 0.813262, [[[0.231059]]])


def test_fpl_loss__huge_gaps_in_a_batch(student):
    """The first always leads by 1,000, and loses on two of the three labelled entries."""
    given = {"prefixes_1": np.full((2, 2, 1), 400.0), "prefixes_2": np.full((2, 2, 1), -600.0)}
    labels = {"mu": [[0.0, 1], [0, 0]], "labelled": [[True, True], [True, False]]}
    got = value_and_gradient(student, "fpl_loss", **given, **labels)
    assert_loss(got, 2000 / 3, np.array([[[1], [0]], [[1], [0]]]) / 3)


def test_standardise_scores__two_axes(student):
    """The dataset's means are 2 and 30, and its standard deviations 2 and 10."""
    got = student.standardise_scores(np.array([[3, 50], [2, 25]]), np.array([[0, 20], [4, 40]]))
    assert_close(got, [[0.5, 2], [0, -0.5]])


def test_standardise_scores__no_spread(student):
    """An axis with no spread is only shifted, but one with a spread of 0.5 is scaled."""
    got = student.standardise_scores(np.array([[7.0, 2]]), np.array([[5.0, 0], [5, 1]]))
    assert_close(got, [[2, 3]])


def test_conditioned_policy__the_missing_corner(student):
    """Three corners of a square settle the fourth."""
    inputs, actions = np.array([[-1, 1], [-1, -1], [1, -1]]), np.array([[0, 1], [0, 0], [1, 0]])
    assert_close(student.conditioned_policy(inputs, actions, np.array([[1, 1]])), [[1, 1]])


def test_conditioned_policy__one_score(student):
    """With the handout's single score, the best behaviour is right but slow."""
    inputs, actions = np.array([[0.25], [0], [1]]), np.array([[0, 1], [0, 0], [1, 0]])
    assert_close(student.conditioned_policy(inputs, actions, np.ones((1, 1))), [[25 / 26, 2 / 13]])
