"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close
from robocourse.judge.testing import assert_same, assert_same_probe
from robokit.probes import gradients

SCHEMES = ("autoregressive", "parallel", "iterative", "cached")
LARGE_SCORES_ATOL = 2e-3  # float32 holds a score near 1,000 to about 1e-4


def values(rng, *shape):
    return rng.normal(0, 2, shape).round(1)


def whole(rng, low, high):
    return int(rng.integers(low, high + 1))


def field(rng):
    return rng.uniform(0.5, 2, 3).round(1).tolist()


def setting(rng):
    """A chunk size, a dimension and a number of steps that all differ, and the four costs."""
    ranges = {"encode": (10, 30), "model": (31, 60), "slot": (1, 3), "expert": (4, 9)}
    costs = {name: whole(rng, *limits) / 1000 for name, limits in ranges.items()}
    return whole(rng, 2, 5), whole(rng, 6, 9), whole(rng, 10, 20), costs


def assert_same_mask(actual, expected):
    assert_close(actual, expected, "the mask")
    assert np.asarray(actual).dtype == bool, "A mask should hold booleans."


def chunks(rng, *shape):
    """No error is zero, where the absolute value has no slope."""
    target = values(rng, *shape)
    errors = rng.choice([-1, 1], shape) * rng.uniform(1.2, 4, shape).round(1)
    errors.flat[0] = -2.5
    return {"predicted": target + errors, "target": target}


def attention_inputs(rng, batch, heads, new, cached, size):
    given = {name: values(rng, batch, heads, new, size) for name in "qkv"}
    return given | {f"prefix_{name}": values(rng, batch, heads, cached, size) for name in "kv"}


def in_float32(given):
    return {name: each.astype(np.float32) for name, each in given.items()}


def assert_same_attention(student, reference, given, wrt, atol):
    call = gradients, "cached_attention", wrt
    assert_close(*(each.probe(*call, **given) for each in (student, reference)), atol=atol)


def odd_costs(rng):
    """Costs that are not whole milliseconds, with their keys in another order."""
    return {name: whole(rng, 101, 999) / 1e7 for name in ("slot", "expert", "model", "encode")}


def test_causal_mask__short(student, reference, rng):
    """Each token sees itself and the tokens before it."""
    length = whole(rng, 3, 6)
    assert_same_mask(student.causal_mask(length), reference.causal_mask(length))


def test_causal_mask__any_length(student, reference, rng):
    """It works for one token and for many."""
    for length in (1, 2, whole(rng, 7, 12), whole(rng, 20, 40)):
        assert_same_mask(student.causal_mask(length), reference.causal_mask(length))


def test_bidirectional_mask__long_prefix(student, reference, rng):
    """The prefix is causal, and each slot sees every token."""
    given = whole(rng, 4, 6), whole(rng, 2, 3)
    assert_same_mask(student.bidirectional_mask(*given), reference.bidirectional_mask(*given))


def test_bidirectional_mask__any_counts(student, reference, rng):
    """It works with more slots than prefix tokens, and with only one of either."""
    for given in [(2, whole(rng, 3, 9)), (1, whole(rng, 2, 9)), (whole(rng, 2, 9), 1)]:
        assert_same_mask(student.bidirectional_mask(*given), reference.bidirectional_mask(*given))


def test_bidirectional_mask__equal_counts(student, reference, rng):
    """It works with as many slots as prefix tokens, down to one of each."""
    for count in (1, whole(rng, 3, 5)):
        given = count, count
        assert_same_mask(student.bidirectional_mask(*given), reference.bidirectional_mask(*given))


def test_block_mask__three_blocks(student, reference, rng):
    """A token sees all of its own block and of every earlier one."""
    sizes = [whole(rng, 2, 3), 1, whole(rng, 4, 5)]
    assert_same_mask(student.block_mask(sizes), reference.block_mask(sizes))


def test_block_mask__any_number_of_blocks(student, reference, rng):
    """It works for one block and for many."""
    for count in (1, 2, 6):
        sizes = rng.integers(2, 6, count).tolist()
        assert_same_mask(student.block_mask(sizes), reference.block_mask(sizes))


def test_block_mask__equal_and_single_tokens(student, reference, rng):
    """Blocks of equal size stay apart, and a block may hold a single token."""
    size = whole(rng, 2, 3)
    for sizes in ([size, size], [size, 1, 4, size], [1] * whole(rng, 3, 5), [1]):
        assert_same_mask(student.block_mask(sizes), reference.block_mask(sizes))


def test_l1_chunk_loss__no_padding(student, reference, rng):
    """The loss is the mean absolute error, and its gradient reaches the prediction."""
    given = chunks(rng, 2, 3, 2) | {"valid": np.ones((2, 3), bool)}
    assert_same_probe(student, reference, gradients, "l1_chunk_loss", ["predicted"], **given)


def test_l1_chunk_loss__unequal_padding(student, reference, rng):
    """Every valid number in the batch counts equally, and padding not at all."""
    given = chunks(rng, 3, 4, 2) | {"valid": np.arange(4) < rng.permutation([1, 2, 4])[:, None]}
    assert_same_probe(student, reference, gradients, "l1_chunk_loss", ["predicted"], **given)


def test_l1_chunk_loss__exact_and_small_errors(student, reference, rng):
    """An exact prediction still counts in the mean, and a small error counts as it is."""
    for scale in (0.1, 1e-5):
        target, errors = values(rng, 2, 3, 4), rng.integers(-5, 6, (2, 3, 4))
        target[0, 1], errors[0, 0], errors[1, 0, 0] = 0, 0, 3
        given = {"predicted": (target + errors) * scale, "target": target * scale}
        given["valid"] = np.arange(3) < np.c_[[3, 2]]
        call = gradients, "l1_chunk_loss", []
        found = (each.probe(*call, **given) for each in (student, reference))
        assert_close(*found, atol=1e-5 * scale)


def test_l1_chunk_loss__any_shape(student, reference, rng):
    """A chunk may be all padding, of any values, and the sizes may be equal or 1."""
    for shape, lengths in [((3, 3, 3), [2, 0, 3]), ((1, 4, 1), [1]), ((2, 1, 3), [1, 1])]:
        given, valid = in_float32(chunks(rng, *shape)), np.arange(shape[1]) < np.c_[lengths]
        given["target"][~valid] = 1e6
        call = gradients, "l1_chunk_loss", ["predicted"]
        assert_same_probe(student, reference, *call, **given, valid=valid)


def test_film__square_shapes(student, reference, rng):
    """Gamma and beta go with the example and the channel, even when all axes are equally long."""
    given = {"gamma": values(rng, 2, 2), "beta": values(rng, 2, 2)}
    assert_same_probe(
        student, reference, gradients, "film", [], features=values(rng, 2, 2, 2, 2), **given
    )


def test_film__gradients(student, reference, rng):
    """Any shape works, and gradients reach the features, gamma and beta."""
    given = {"features": values(rng, 2, 3, 4, 5)}
    given |= {"gamma": values(rng, 2, 3), "beta": values(rng, 2, 3)}
    assert_same_probe(student, reference, gradients, "film", list(given), **given)


def test_film__sizes_of_one(student, reference, rng):
    """Any of B, C, H and W may be 1, and float32 works too."""
    for shape in [(1, 3, 2, 4), (3, 1, 4, 2), (2, 3, 1, 1)]:
        given = {"gamma": values(rng, *shape[:2]), "beta": values(rng, *shape[:2])}
        given = in_float32(given | {"features": values(rng, *shape)})
        assert_same_probe(student, reference, gradients, "film", [], **given)


def test_film__any_gamma(student, reference, rng):
    """A gamma of 0 keeps a map, -1 silences it and less flips it, and each has its gradient."""
    given = {"features": values(rng, 1, 4, 1, 2), "beta": values(rng, 1, 4)}
    given["gamma"] = rng.permutation([0.0, -1, -3, 20])[None]
    assert_same_probe(student, reference, gradients, "film", list(given), **given)


def test_flow_matching_loss__one_chunk(student, reference, probes, rng):
    """The field is asked about the mixed point, and compared with actions minus noise."""
    tau = rng.uniform(0.1, 0.4, 1).round(2)
    given = probes.flow_loss, field(rng), values(rng, 1, 3, 2), values(rng, 1, 3, 2), tau
    assert_close(student.probe(*given), reference.probe(*given))


def test_flow_matching_loss__a_time_for_each_chunk(student, reference, probes, rng):
    """Each chunk in the batch is mixed at its own tau, whatever the shape."""
    for shape in [(3, 3, 3), (4, 2, 5)]:
        tau = rng.permutation([0.0, 0.3, 0.85, 1.0])[: shape[0]]
        given = probes.flow_loss, field(rng), values(rng, *shape), values(rng, *shape), tau
        assert_close(student.probe(*given), reference.probe(*given))


def test_flow_matching_loss__ends_of_the_line(student, reference, probes, rng):
    """At tau = 0 the point is the noise, at tau = 1 the actions, and the target is the same."""
    for shape, tau in [((1, 1, 1), [0.0]), ((2, 1, 3), [1.0, 1.0])]:
        given = field(rng), values(rng, *shape), values(rng, *shape), np.array(tau)
        assert_same_probe(student, reference, probes.flow_loss, *given)


def test_flow_matching_loss__float32(student, reference, probes, rng):
    """Float32 works too, with one number in each action."""
    arrays = values(rng, 2, 3, 1), values(rng, 2, 3, 1), rng.permutation([0.2, 0.7])
    given = probes.flow_loss, field(rng), *(each.astype(np.float32) for each in arrays)
    assert_close(student.probe(*given), reference.probe(*given), rtol=1e-4, atol=1e-4)


def test_euler_integrate__few_steps(student, reference, probes, rng):
    """Each step moves by 1 / steps times the velocity at its start."""
    for steps in (2, 1, 4):
        given = probes.integrate, field(rng), values(rng, 2, 1, 3), steps
        assert_close(student.probe(*given), reference.probe(*given))


def test_euler_integrate__exactly_that_many_steps(student, reference, probes, rng):
    """Rounding in the step size never adds a step or drops one."""
    for steps in (10, np.int64(7), 49):
        given = probes.integrate, field(rng), values(rng, 3, 4, 2), steps
        assert_close(student.probe(*given), reference.probe(*given), rtol=1e-4, atol=1e-4)


def test_euler_integrate__dtype_of_tau(student, reference, probes, rng):
    """Tau has the dtype of the noise, whether that is float64 or float32."""
    for dtype, shape in [(np.float64, (1, 2, 3)), (np.float32, (2, 3, 1))]:
        given = probes.integrate_and_note_tau, field(rng), values(rng, *shape).astype(dtype), 3
        assert_close(student.probe(*given), reference.probe(*given), atol=1e-4)


def test_euler_integrate__gradients(student, reference, probes, rng):
    """Gradients flow back through every step, to the noise and to the field's parameters."""
    for shape, steps in [((1, 1, 2), 2), ((2, 3, 1), 5)]:
        given = probes.integrate_with_gradients, field(rng), values(rng, *shape), steps
        assert_close(student.probe(*given), reference.probe(*given), atol=1e-4)


def test_cached_attention__values_and_gradients(student, reference, rng):
    """New tokens attend to the cache and to each other, and gradients reach all five inputs."""
    for sizes in [(1, 1, 2, 3, 4), (1, 2, 3, 1, 2), (2, 3, 4, 5, 6)]:
        given = attention_inputs(rng, *sizes)
        given["q"] = given["q"] / 4
        assert_same_attention(student, reference, given, list(given), atol=1e-4)


def test_cached_attention__any_sizes(student, reference, rng):
    """Each example and each head stands alone, any size may be 1, and float32 works too."""
    for sizes in [(2, 3, 1, 2, 2), (3, 1, 2, 2, 1), (1, 2, 2, 4, 3)]:
        given = {name: (each / 2).round(1) for name, each in attention_inputs(rng, *sizes).items()}
        given = in_float32(given) if sizes[-1] == 1 else given
        assert_same_attention(student, reference, given, [], atol=1e-4)


def test_cached_attention__large_scores(student, reference, rng):
    """Scores near 1,000 do not overflow."""
    for sizes in [(1, 1, 2, 1, 4), (2, 2, 3, 2, 4)]:
        given = attention_inputs(rng, *sizes)
        for name in ("q", "k", "prefix_k"):
            given[name] = given[name] / 2
            given[name][..., 0] = 44
        assert_same_attention(student, reference, given, [], atol=LARGE_SCORES_ATOL)


def test_cached_attention__rows_far_apart(student, reference, rng):
    """One token's scores may be near 1,000 while another's are near -1,000."""
    given = attention_inputs(rng, 1, 1, 3, 2, 4)
    given["k"][..., 0] = given["prefix_k"][..., 0] = 44
    given["q"] = given["q"] / 4
    given["q"][..., 0] = 44, -44, 0
    assert_same_attention(student, reference, given, [], atol=LARGE_SCORES_ATOL)


def test_latency__tokens_and_parallel(student, reference, rng):
    """Autoregressive decoding takes a pass for every number, and parallel decoding one in all."""
    for scheme in SCHEMES[:2] * 2:
        given = scheme, *setting(rng)
        assert_close(student.latency(*given), reference.latency(*given))


def test_latency__iterative_and_cached(student, reference, rng):
    """Each step repeats the large model or, with a cache, only the expert."""
    for scheme in SCHEMES[2:] * 2:
        given = scheme, *setting(rng)
        assert_close(student.latency(*given), reference.latency(*given))


def test_latency__counts_of_one(student, reference, rng):
    """A chunk may be one action, an action one number, and there may be one step."""
    counts = np.array([(1, 1, 3), (1, 4, 2), (3, 1, 1), (2, 5, 1)])
    for scheme, sizes in zip(SCHEMES, counts, strict=True):
        assert_same(student, reference, "latency", scheme, *sizes, setting(rng)[3])


def test_latency__any_costs(student, reference, rng):
    """Costs are read by name, in any order, and the result is not rounded."""
    for scheme in SCHEMES:
        given = scheme, *setting(rng)[:3], odd_costs(rng)
        assert_same(student, reference, "latency", *given, atol=1e-10)


def test_throughput__every_scheme(student, reference, rng):
    """Throughput counts the actions in a chunk, per second of latency."""
    for scheme in SCHEMES:
        given = scheme, *setting(rng)
        assert_close(student.throughput(*given), reference.throughput(*given))


def test_throughput__short_and_long_chunks(student, reference, rng):
    """It holds for a single action and for a long chunk."""
    for chunk in (1, whole(rng, 30, 60)):
        given = "parallel", chunk, *setting(rng)[1:]
        assert_close(student.throughput(*given), reference.throughput(*given))


def test_throughput__slow_and_fast_models(student, reference, rng):
    """It is not rounded or capped, whether a chunk takes many seconds or a tiny part of one."""
    slow = {name: whole(rng, 1, 5) for name in ("encode", "model", "slot", "expert")}
    for scheme, costs in [("iterative", slow), ("cached", odd_costs(rng))]:
        given = scheme, *setting(rng)[:3], costs
        assert_same(student, reference, "throughput", *given, atol=1e-9)


def test_calculator__any_setting(student, reference, rng):
    """Your calculator agrees with the reference's, on a new setting and on the papers' rows."""
    settings = {"dims": whole(rng, 2, 20), "chunk": whole(rng, 2, 60), "steps": whole(rng, 2, 50)}
    got, want = (each.experiment("calculator", **settings) for each in (student, reference))
    for key in ("latency", "throughput", "fitted"):
        assert_close(got[key], want[key], f"the {key} values")
