"""Worked examples that you can follow by hand. `pytest -k detokenize` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_gradient, assert_integers
from robokit.probes import gradients

LOW, HIGH = np.array([-2, 0]), np.array([2, 10])  # the handout's robot: centimetres, and a gripper


def test_tokenize__handout_example(student):
    """With 8 bins, each dimension is cut within its own bounds."""
    tokens = student.tokenize(np.array([[0.9, 3.0], [-1.45, 9.0]]), LOW, HIGH, 8)
    assert_close(tokens, [[5, 2], [1, 7]])
    assert_integers(tokens)


def test_tokenize__bounds_and_beyond(student):
    """Both bounds, and values outside them, land in the first or the last of the 256 bins."""
    tokens = student.tokenize(np.array([[-2, 10], [-7, 12]]), LOW, HIGH)
    assert_close(tokens, [[0, 255], [0, 255]])


def test_detokenize__handout_example(student):
    """A token stands for the centre of its bin."""
    assert_close(student.detokenize(np.array([5, 2]), LOW, HIGH, 8), [0.75, 3.125])


def test_detokenize__first_and_last(student):
    """The outermost of 256 centres lie half a bin inside the bounds."""
    actions = student.detokenize(np.array([[0, 255]]), LOW, HIGH)
    assert_close(actions, [[-2 + 2 / 256, 10 - 5 / 256]])


def test_to_text__handout_example(student):
    """The flag comes first, as a digit."""
    assert_close(student.to_text(False, np.array([5, 2])), "0 5 2")


def test_to_text__last_step(student):
    """A 7-D action makes eight numbers."""
    text = student.to_text(True, np.array([128, 91, 241, 5, 101, 127, 0]))
    assert_close(text, "1 128 91 241 5 101 127 0")


def test_from_text__handout_example(student):
    """The first number is the flag, and the rest are tokens."""
    found = student.from_text("0 5 2")
    assert_close(found, (False, np.array([5, 2])))
    assert_integers(found[1], "the array of tokens")


def test_from_text__extra_whitespace(student):
    """Extra whitespace changes nothing."""
    assert_close(student.from_text(" 1  128 91 241\n"), (True, np.array([128, 91, 241])))


def test_to_ids__handout_example(student):
    """Ids count backwards from the end of the vocabulary."""
    assert_close(student.to_ids(np.array([5, 2]), 100), [94, 97])


def test_to_ids__llama(student):
    """Token 0 gets the last id, and the shape is kept."""
    assert_close(student.to_ids(np.array([[0, 255]]), 32000), [[31999, 31744]])


def test_from_ids__handout_example(student):
    """Action ids give their tokens back."""
    assert_close(student.from_ids(np.array([94, 97]), 100, 8), [5, 2])


def test_from_ids__ordinary_words(student):
    """With 8 bins, ids below 92 are words, and the nearest token is 7."""
    assert_close(student.from_ids(np.array([[99, 92, 91, 3]]), 100, 8), [[0, 7, 7, 7]])


def test_action_token_loss__handout_example(student):
    """The two action labels were given 1/2 and 1/8, each by the position before it."""
    eighths = np.array([[[3.0, 3, 2], [1, 3, 4], [5, 1, 2], [1, 6, 1]]])
    labels = np.array([[-100, -100, 2, 1]])
    found = student.probe(
        gradients, "action_token_loss", ["logits"], logits=np.log(eighths), labels=labels
    )
    assert_close(found["value"], np.log(4), "the loss")
    sixteenths = np.array([[[0, 0, 0], [1, 3, -4], [5, -7, 2], [0, 0, 0]]])
    assert_gradient(found["gradient for logits"], sixteenths / 16, "the gradient")


def test_action_token_loss__unequal_prompts(student):
    """One sequence's labels get 1/2 and 1/2, and the other's 1/16. All three count equally."""
    logits = np.tile(np.log([8, 1, 7]), (2, 3, 1))
    labels = np.array([[-100, 0, 0], [-100, -100, 1]])
    found = student.probe(gradients, "action_token_loss", [], logits=logits, labels=labels)
    assert_close(found["value"], np.log(4), "the loss")


def test_action_token_loss__huge_logits(student):
    """Being sure and wrong costs a lot, but not infinitely much."""
    logits, labels = np.array([[[1000.0, 0], [0, 0]]]), np.array([[-100, 1]])
    found = student.probe(gradients, "action_token_loss", [], logits=logits, labels=labels)
    assert_close(found["value"], 1000, "the loss")


def test_greedy_decode__each_id_is_fed_back(student, probes):
    """The ids so far add up to 1, then 4, then 6, which picks rows 1, 0 and 2."""
    table = np.array([[0.0, 0, 5, 1], [0, 0, 1, 5], [0, 0, 5, 1], [0, 0, 1, 5]])
    assert_close(student.probe(probes.decode, table, np.array([[0, 1]]), 3, 2), [[3, 2, 2]])


def test_greedy_decode__words_are_not_allowed(student, probes):
    """A word scores highest, but only the last two ids are actions."""
    table = np.array([[9.0, 0, -1, -2], [0, 9, -2, -1]])
    assert_close(student.probe(probes.decode, table, np.array([[0], [1]]), 2, 2), [[2, 2], [3, 2]])


def test_LoRALinear__starts_as_the_base(student, probes):
    """At first b is zero, and only a and b are trainable."""
    want = {"self.base is the given layer": True, "trainable parameters": "a, b"}
    assert_close(student.probe(probes.fresh_adapter, 6, 4, 2), want | {"b is all zeros": True})


def test_LoRALinear__the_spread_of_a(student, probes):
    """With 400 inputs, the mean of a is near 0 and its standard deviation near 1/20."""
    want = {"mean of a is near 0": True, "spread of a": "about right"}
    assert_close(student.probe(probes.start_of_a, 400, 4, 2), want)


def test_LoRALinear__adds_the_scaled_update(student, probes):
    """The base gives (2, 3), b a x is (3, -4), and alpha / rank is 3."""
    a, b = np.array([[1, 1], [0, 1]]), np.array([[1, 0], [0, -2]])
    found = student.probe(probes.adapted, np.eye(2), np.ones(2), a, b, 6.0, np.array([[1, 2]]))
    assert_close(found["output"], [[11, -9]], "the output")
    assert_gradient(found["gradient for x"], [[4, -2]], "the gradient for x")


def test_LoRALinear__no_bias(student, probes):
    """The base gives (1, 2), b a x is (3, -4), and alpha / rank is 1/2."""
    a, b = np.array([[1, 1], [0, 1]]), np.array([[1, 0], [0, -2]])
    found = student.probe(probes.adapted, np.eye(2), None, a, b, 1.0, np.array([[[1, 2]]]))
    assert_close(found["output"], [[[2.5, 0]]], "the output")
