"""Worked examples that you can follow by hand. `pytest -k block_mask` runs one exercise's."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_gradient
from robokit.probes import gradients

COSTS = {"encode": 0.02, "model": 0.03, "slot": 0.001, "expert": 0.002}


def assert_mask(mask, rows):
    assert_close(mask, [[int(digit) for digit in row] for row in rows.split()], "the mask")
    assert np.asarray(mask).dtype == bool, "A mask should hold booleans."


def test_causal_mask__three_tokens(student):
    """Row i shows what token i sees: itself and the tokens before it."""
    assert_mask(student.causal_mask(3), "100 110 111")


def test_causal_mask__one_token(student):
    """A token on its own sees itself."""
    assert_mask(student.causal_mask(1), "1")


def test_bidirectional_mask__handout_example(student):
    """The two slots see everything, and the prefix does not see them."""
    assert_mask(student.bidirectional_mask(3, 2), "10000 11000 11100 11111 11111")


def test_bidirectional_mask__short_prefix(student):
    """The first slot sees the last."""
    assert_mask(student.bidirectional_mask(1, 3), "1000 1111 1111 1111")


def test_block_mask__handout_example(student):
    """Attention is full within a block, and causal between blocks."""
    assert_mask(student.block_mask([2, 1, 2]), "11000 11000 11100 11111 11111")


def test_block_mask__one_block(student):
    """In a single block, every token sees every other."""
    assert_mask(student.block_mask([2]), "11 11")


def test_l1_chunk_loss__no_padding(student):
    """Errors of 1, -3, 2 and -4 average 2.5, and each pulls equally hard."""
    given = {"predicted": np.array([[[1.0, -3], [3, -3]]]), "valid": np.ones((1, 2), bool)}
    target = np.array([[[0.0, 0], [1, 1]]])
    found = student.probe(gradients, "l1_chunk_loss", ["predicted"], target=target, **given)
    assert_close(found["value"], 2.5, "the loss")
    assert_gradient(found["gradient for predicted"], [[[0.25, -0.25]] * 2], "the gradient")


def test_l1_chunk_loss__padding(student):
    """The padded step counts in neither the sum nor the number of terms."""
    given = {"predicted": np.array([[[1.0, -3], [9, 9]]]), "valid": np.array([[True, False]])}
    found = student.probe(gradients, "l1_chunk_loss", [], target=np.zeros((1, 2, 2)), **given)
    assert_close(found["value"], 2, "the loss")


def test_l1_chunk_loss__a_batch(student):
    """One chunk's errors are 2 and 4, and the other's is 6. All three count equally."""
    given = {"predicted": np.array([[[3.0], [5]], [[-5], [9]]]), "target": np.ones((2, 2, 1))}
    valid = np.array([[True, True], [True, False]])
    found = student.probe(gradients, "l1_chunk_loss", [], valid=valid, **given)
    assert_close(found["value"], 4, "the loss")


def test_film__one_map_off_and_one_doubled(student):
    """A gamma of -1 silences a map, and a gamma of 1 doubles it."""
    given = {"gamma": np.array([[-1.0, 1]]), "beta": np.array([[0.0, 10]])}
    features = np.array([[[[1.0, 2]], [[3, 4]]]])
    found = student.probe(gradients, "film", [], features=features, **given)
    assert_close(found["value"], [[[[0, 0]], [[16, 18]]]])


def test_film__each_example_has_its_own(student):
    """Zeros change nothing, and each example in the batch has its own gamma and beta."""
    given = {"gamma": np.array([[0.0], [2]]), "beta": np.array([[0.0], [1]])}
    found = student.probe(gradients, "film", [], features=np.full((2, 1, 1, 1), 5.0), **given)
    assert_close(found["value"], [[[[5]]], [[[16]]]])


def test_flow_matching_loss__handout_example(student, probes):
    """A quarter of the way from -1 to 3 is 0. The field says 1 there, but the truth is 4."""
    given = np.array([[[3.0]]]), np.array([[[-1.0]]]), np.array([0.25])
    found = student.probe(probes.flow_loss, [1, 0, 1], *given)
    assert_close(found, {"loss": 9, "gradient for a, b and c": [0, -1.5, -6]})


def test_flow_matching_loss__a_time_for_each_chunk(student, probes):
    """With v = x, the chunk at tau = 0 has errors of 1 and 3, and that at tau = 1 has none."""
    given = np.array([[[1.0, 3]], [[6, 8]]]), np.zeros((2, 1, 2)), np.array([0.0, 1])
    assert_close(student.probe(probes.flow_loss, [1, 0, 0], *given)["loss"], 2.5, "the loss")


def test_euler_integrate__handout_example(student, probes):
    """With v = x, each of two steps multiplies by 1.5."""
    found = student.probe(probes.integrate, [1, 0, 0], np.array([[[4.0]]]), 2)
    assert_close(found, {"chunks": [[[9]]], "calls of velocity": 2})


def test_euler_integrate__ten_steps(student, probes):
    """With v = 1 + tau, ten steps add a tenth of 1 + 1.1 + ... + 1.9."""
    found = student.probe(probes.integrate, [0, 1, 1], np.zeros((2, 1, 1)), 10)
    assert_close(found, {"chunks": [[[1.45]], [[1.45]]], "calls of velocity": 10})


def test_euler_integrate__an_awkward_step_size(student, probes):
    """A computer's 49 steps of 1/49 do not make exactly 1, but there must still be 49."""
    found = student.probe(probes.integrate, [0, 0, 1], np.zeros((1, 1, 1)), 49)
    assert_close(found, {"chunks": [[[1]]], "calls of velocity": 49})


def attend(student, **rows):
    tensors = {name: np.array(each, float)[None, None] for name, each in rows.items()}
    return student.probe(gradients, "cached_attention", [], **tensors)["value"]


def test_cached_attention__equal_scores(student):
    """With equal scores, each new token gets the mean of all the values, cached and new."""
    found = attend(
        student, q=[[0], [0]], k=[[1], [2]], v=[[3], [9]], prefix_k=[[5]], prefix_v=[[0]]
    )
    assert_close(found, [[[[4], [4]]]])


def test_cached_attention__scaled_scores(student):
    """With E = 4, dot products of 2 ln 3 and 0 give weights of 3/4 and 1/4."""
    new = {"q": [[2 * np.log(3), 0, 0, 0]], "k": [[0, 1, 0, 0]], "v": [[0, 8, 0, 0]]}
    found = attend(student, prefix_k=[[1, 0, 0, 0]], prefix_v=[[8, 0, 0, 0]], **new)
    assert_close(found, [[[[6, 2, 0, 0]]]])


def test_cached_attention__large_scores(student):
    """Scores of 1,000 and 1,000 - ln 3 give the same weights, and must not overflow."""
    found = attend(
        student, q=[[1]], k=[[1000 - np.log(3)]], v=[[0]], prefix_k=[[1000]], prefix_v=[[8]]
    )
    assert_close(found, [[[[6]]]], atol=2e-3)


def test_latency__tokens_and_parallel(student):
    """The handout's chunk of 20 numbers takes 20 passes, or one."""
    found = [student.latency(scheme, 4, 5, 10, COSTS) for scheme in ("autoregressive", "parallel")]
    assert_close(found, [0.64, 0.07])


def test_latency__ten_steps(student):
    """Ten steps repeat the large model, or only the expert."""
    found = [student.latency(scheme, 4, 5, 10, COSTS) for scheme in ("iterative", "cached")]
    assert_close(found, [0.52, 0.07])


def test_throughput__tokens(student):
    """Four actions in 0.64 seconds."""
    assert_close(student.throughput("autoregressive", 4, 5, 10, COSTS), 6.25)


def test_throughput__cached(student):
    """Fourteen actions in 0.07 seconds."""
    assert_close(student.throughput("cached", 14, 5, 10, COSTS), 200)
