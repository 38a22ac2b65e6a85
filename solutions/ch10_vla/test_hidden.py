"""Every test draws its inputs from `rng`, which the course secret seeds."""

import numpy as np
from robocourse.judge.compare import assert_close, assert_integers
from robocourse.judge.testing import assert_same, assert_same_probe
from robokit.probes import gradients


def bounds(rng, dims):
    """Each dimension's range is its own, and none is centred on zero."""
    low = -rng.choice(np.arange(1, 40), dims, replace=False) / 10
    return low, low + rng.choice(np.arange(81, 200), dims, replace=False) / 10


def inside(rng, shape, low, high, bins):
    """Actions that are clear of every bin's edges, where rounding could go either way."""
    place = rng.integers(bins, size=shape) + rng.uniform(0.1, 0.9, shape)
    return (low + place * (high - low) / bins).round(4)


def assert_exactly(actual, expected):
    assert_close(actual, expected, rtol=0)
    assert_integers(actual)


def labelled(rng, prompts, length, vocabulary):
    labels = rng.integers(vocabulary, size=(len(prompts), length))
    labels[np.arange(length) < np.array(prompts)[:, None]] = -100
    return rng.normal(0, 2, (*labels.shape, vocabulary)).round(1), labels


def assert_same_loss(student, reference, logits, labels, wrt=("logits",), atol=1e-5):
    given = gradients, "action_token_loss", list(wrt)
    found = (each.probe(*given, logits=logits, labels=labels) for each in (student, reference))
    assert_close(*found, atol=atol)


def rankings(rng, rows, vocabulary):
    """Logits without ties."""
    return rng.permuted(np.tile(np.arange(float(vocabulary)), (rows, 1)), axis=1)


def assert_same_ids(student, reference, *given):
    assert_exactly(student.probe(*given), reference.probe(*given))


def assert_same_layer(student, reference, probes, rng, batch, rank, alpha, has_bias):
    shapes = (4, 5), (4,), (rank, 5), (4, rank), (*batch, 5)
    weight, bias, a, b, x = (rng.integers(-3, 4, shape) for shape in shapes)
    given = probes.adapted, weight, bias if has_bias else None, a, b, alpha, x
    assert_close(student.probe(*given), reference.probe(*given), atol=1e-3)


def test_tokenize__own_bounds_and_any_bin_count(student, reference, rng):
    """Each dimension is cut into `bins` equal bins within its own bounds, for any leading shape."""
    for shape, bins in [((3,), 10), ((6, 2), 7), ((2, 4, 3), 256), ((9, 4), 1000)]:
        low, high = bounds(rng, shape[-1])
        given = inside(rng, shape, low, high, bins), low, high, bins
        assert_exactly(student.tokenize(*given), reference.tokenize(*given))


def test_tokenize__bounds_and_beyond(student, rng):
    """Low and all below it get token 0. High and all above it get the last token."""
    for bins in (int(rng.integers(5, 30)), 256):
        low, high = rng.integers(-9, 0, 3), rng.integers(1, 9, 3)
        actions = np.stack([low, high, low - rng.integers(5, 9, 3), high + rng.integers(5, 9, 3)])
        expected = np.tile([[0], [bins - 1]], (2, 3))
        assert_exactly(student.tokenize(actions, low, high, bins), expected)
    # These are too large for any integer type, so they must be clipped while they are floats.
    assert_exactly(student.tokenize(np.array([1e20, -1e20, 1e20]), low, high, 10), [9, 0, 9])


def test_tokenize__default_bins_and_any_scale(student, reference, rng):
    """There are 256 bins unless it is told, and a range may be tiny or huge."""
    for scale in (1, 1e-9, 1e6):
        low, high = bounds(rng, 7)
        given = [each * scale for each in (inside(rng, (2, 7), low, high, 256), low, high)]
        assert_exactly(student.tokenize(*given), reference.tokenize(*given))


def test_tokenize__on_an_edge(student, rng):
    """An action that is exactly on an edge belongs to the bin above it."""
    # Every edge is a whole number or a simple fraction, so no arithmetic has to round.
    for bins, width in [(8, 2), (16, 0.25)]:
        low, tokens = rng.integers(-9, 0, 2), rng.integers(1, bins, (3, 2))
        assert_exactly(
            student.tokenize(low + tokens * width, low, low + bins * width, bins), tokens
        )


def test_tokenize__integer_actions(student, reference, rng):
    """Integer actions are clipped and binned like any others, also when the bounds are not."""
    low = rng.integers(-9, 0, 3)
    # With a prime range, no whole number lies on an inner edge.
    for bins, offset in [(5, 0), (64, 0.35)]:
        actions = low + np.vstack([rng.integers(1, 11, (2, 3)), [-2, 14, 0]])
        given = actions, low + offset, low + offset + 11, bins
        assert_exactly(student.tokenize(*given), reference.tokenize(*given))


def test_detokenize__bin_centres(student, reference, rng):
    """Each token gives its bin's centre, within its own dimension's bounds."""
    for shape, bins in [((3,), 10), ((2, 4, 3), 7), ((5, 4), 1000)]:
        given = rng.integers(bins, size=shape), *bounds(rng, shape[-1]), bins
        assert_close(student.detokenize(*given), reference.detokenize(*given))


def test_detokenize__all_256_with_integer_bounds(student, reference, rng):
    """All 256 centres are right, the first and last too, and integer bounds round nothing."""
    given = np.tile(np.arange(256)[:, None], 2), rng.integers(-9, 0, 2), rng.integers(1, 9, 2)
    assert_close(student.detokenize(*given), reference.detokenize(*given))


def test_detokenize__integer_bounds_and_few_bins(student, reference, rng):
    """Integer bounds round nothing, and there may be a single bin or a single dimension."""
    for shape, bins in [((3, 2), 8), ((3,), 1), ((4, 1), 2)]:
        low = rng.integers(-9, 9, shape[-1])
        given = rng.integers(bins, size=shape), low, low + rng.choice([3, 5, 7], len(low)), bins
        assert_same(student, reference, "detokenize", *given)


def test_detokenize__tiny_and_huge_ranges(student, reference, rng):
    """The centres are right at any scale, for the first and last of 256 tokens too."""
    for scale in (1e-8, 1e4):
        low, high = bounds(rng, 3)
        given = rng.permutation([0, 255, rng.integers(1, 255)]), low * scale, high * scale
        assert_same(student, reference, "detokenize", *given, atol=1e-5 * scale)


def test_to_text__carrying_on(student, reference, rng):
    """A 0 comes first, then each token, with single spaces and no padding."""
    for dims in (2, 7):
        tokens = np.append(rng.integers(100, 256, dims - 1), rng.integers(10))
        assert_close(student.to_text(False, tokens), reference.to_text(False, tokens))


def test_to_text__terminating(student, reference, rng):
    """A 1 comes first, however many tokens follow."""
    for dims in (3, 30):
        tokens = rng.integers(2, 256, dims)
        assert_close(student.to_text(True, tokens), reference.to_text(True, tokens))


def test_to_text__any_tokens(student, reference, rng):
    """Tokens may be 0, repeated or above 255, there may be one, and the flag may be NumPy's."""
    large = rng.integers(1000, 2000)
    for terminate, tokens in [(np.True_, [0, large, large, 0]), (np.False_, [large])]:
        assert_same(student, reference, "to_text", terminate, np.array(tokens))


def test_from_text__both_flags(student, reference, rng):
    """The first number gives the flag, and the others an array of integers."""
    for terminate, dims in [(False, 2), (True, 7)]:
        tokens = rng.integers(10, 256, dims)
        found = student.from_text(reference.to_text(terminate, tokens))
        assert_close(found, (terminate, tokens))
        assert_exactly(found[1], tokens)


def test_from_text__extra_whitespace(student, reference, rng):
    """Whitespace may come before, between and after the numbers."""
    for terminate in (True, False):
        tokens = rng.integers(2, 256, 4)
        text = " " + reference.to_text(terminate, tokens).replace(" ", "  ") + "\n"
        assert_close(student.from_text(text), (terminate, tokens))


def test_from_text__tabs_and_new_lines(student, rng):
    """Tabs and new lines are whitespace too."""
    for terminate, start, gap in [(True, "\n", "\t"), (False, "\t", "\n"), (True, "", " \r\n ")]:
        tokens = rng.integers(2, 256, 3)
        text = start + gap.join(map(str, [int(terminate), *tokens])) + gap
        assert_close(student.from_text(text), (terminate, tokens))


def test_from_text__any_tokens(student, reference, rng):
    """Tokens may be 0, 1, repeated or above 255, and there may be one or many."""
    large = rng.integers(1000, 2000)
    for terminate, tokens in [
        (False, [0, 1, large, large, 0]),
        (True, [1]),
        (True, rng.integers(256, size=12)),
    ]:
        text = reference.to_text(terminate, np.array(tokens))
        assert_close(student.from_text(text), (terminate, np.array(tokens)))


def test_to_ids__any_vocabulary(student, reference, rng):
    """Ids count down from the last one in the vocabulary."""
    for shape in [(3,), (2, 4)]:
        given = rng.integers(1, 16, shape), int(rng.integers(40, 99))
        assert_exactly(student.to_ids(*given), reference.to_ids(*given))


def test_to_ids__first_and_last_token(student, rng):
    """Tokens 0 and 255 get the two ends of the last 256 ids."""
    size = int(rng.integers(1000, 5000))
    assert_exactly(student.to_ids(np.array([0, 255]), size), [size - 1, size - 256])


def test_to_ids__any_shape_and_size(student, reference, rng):
    """The shape is kept, a token may be above 255, and a vocabulary may be large."""
    for shape in [(1,), (2, 1, 3)]:
        given = rng.integers(256, 1000, shape), int(rng.integers(100_000, 300_000))
        assert_exactly(student.to_ids(*given), reference.to_ids(*given))


def test_from_ids__undoes_to_ids(student, reference, rng):
    """Every action id gives its token back."""
    for shape, bins in [((4,), 16), ((3, 7), 1000)]:
        tokens, size = rng.integers(1, bins, shape), int(rng.integers(2000, 5000))
        assert_exactly(student.from_ids(reference.to_ids(tokens, size), size, bins), tokens)


def test_from_ids__ordinary_words(student, rng):
    """An id below the action ids gives the last token."""
    for bins in (int(rng.integers(8, 30)), 256):
        size = int(rng.integers(500, 900))
        ids = np.array([size - 1, size - bins, size - bins - 1, rng.integers(100)])
        assert_exactly(student.from_ids(ids, size, bins), [0, bins - 1, bins - 1, bins - 1])


def test_from_ids__any_shape_and_size(student, reference, rng):
    """There are 256 bins unless it is told, and the vocabulary may be large or hold no words."""
    size = int(rng.integers(100_000, 300_000))
    ids = np.array([[[0, size - 300, size - 256]], [[size - 1, size - 255, size - 1]]])
    assert_exactly(student.from_ids(ids, size), reference.from_ids(ids, size))
    for given in [(rng.permutation(6), 6, 6), (rng.integers(20, size=1), 30, 5)]:
        assert_exactly(student.from_ids(*given), reference.from_ids(*given))


def test_action_token_loss__one_sequence(student, reference, rng):
    """The loss and its gradient come from the positions just before the action labels."""
    assert_same_loss(student, reference, *labelled(rng, [2], 5, 4))
    logits, labels = labelled(rng, [1], 2, 6)
    assert_same_loss(student, reference, logits.astype(np.float32), labels)


def test_action_token_loss__unequal_prompts(student, reference, rng):
    """Every scored label in the batch counts equally, and padding at the end is skipped."""
    logits, labels = labelled(rng, [1, 4, 2], 6, 5)
    labels[2, -1] = -100
    assert_same_loss(student, reference, logits, labels)


def test_action_token_loss__any_labels(student, reference, rng):
    """Id 0 is scored like any other, and IGNORE may fill a gap or a whole sequence."""
    logits, labels = labelled(rng, [1, 4, 3], 4, 2)
    labels[0] = -100, 0, -100, 1
    assert_same_loss(student, reference, logits, labels)
    # The softmax covers the whole vocabulary, also when that is more than 256 action ids.
    assert_same_loss(student, reference, *labelled(rng, [1], 2, 300), wrt=[])


def test_action_token_loss__huge_logits(student, reference, rng):
    """Logits near 1,000 or -1,000 do not overflow or vanish."""
    # Float32 holds numbers of this size to about 1e-4.
    for levels, wrt in [(1000, []), (np.c_[[1000, -1000, 1000, 0]], ["logits"])]:
        logits, labels = labelled(rng, [2, 1], 4, 3)
        assert_same_loss(student, reference, logits + levels, labels, wrt, atol=5e-4)


def test_action_token_loss__sure_and_wrong(student, reference, rng):
    """A label that trails far behind the best id costs that whole gap."""
    for gap, wrt in [(60, ["logits"]), (1000, []), (1000, ["logits"])]:
        logits, labels = labelled(rng, [1], 3, 4)
        logits[0, 0, labels[0, 1]] -= gap
        assert_same_loss(student, reference, logits, labels, wrt, atol=5e-4)


def test_greedy_decode__follows_its_own_output(student, reference, probes, rng):
    """Each id is the best after the whole prompt and every id written so far."""
    for batch, count in [(1, 3), (5, 9)]:
        table = rng.permuted(np.tile(np.arange(9.0), (11, 1)), axis=1)
        table[:, :3] -= 10
        given = probes.decode, table, rng.integers(3, size=(batch, 4)), count, 6
        assert_exactly(student.probe(*given), reference.probe(*given))


def test_greedy_decode__only_action_ids(student, reference, probes, rng):
    """A word is never chosen, even when every action's logit is negative."""
    table = rng.permuted(np.tile(np.arange(8.0), (13, 1)), axis=1)
    table[:, 3:] -= 10
    given = probes.decode, table, rng.integers(3, size=(6, 2)), 4, 5
    assert_exactly(student.probe(*given), reference.probe(*given))


def test_greedy_decode__order_of_the_ids(student, reference, probes, rng):
    """New ids go after the old ones, and the prompt may hold action ids too."""
    for batch, length, count in [(3, 2, 5), (2, 6, 4)]:
        table, prompt = rankings(rng, 7, 8), rng.integers(8, size=(batch, length))
        given = probes.decode_in_order, table.astype(np.float32), prompt, count, 5
        assert_same_ids(student, reference, *given)


def test_greedy_decode__words_far_ahead(student, reference, probes, rng):
    """The best action id is found however far behind the words it is."""
    for words, actions in [(1000, 0), (0, -20_000)]:
        table = rankings(rng, 5, 7) + np.repeat([words, actions], [3, 4])
        given = probes.decode, table, np.arange(5)[:, None], 2, 4
        assert_same_ids(student, reference, *given)


def test_greedy_decode__smallest_sizes(student, reference, probes, rng):
    """It can write one id from a prompt of one, with one action id or with no words at all."""
    for batch, count, bins in [(1, 1, 3), (2, 3, 1), (3, 2, 6)]:
        given = probes.decode, rankings(rng, 5, 6), rng.integers(6, size=(batch, 1)), count, bins
        assert_same_ids(student, reference, *given)


def test_LoRALinear__starts_as_the_base(student, reference, probes, rng):
    """The base is kept and frozen, only a and b are trainable, and b starts at zero."""
    for rank, bias in [(4, True), (1, False)]:
        sizes = int(rng.integers(10, 20)), int(rng.integers(5, 9)), rank
        assert_same_probe(student, reference, probes.fresh_adapter, *sizes, bias)


def test_LoRALinear__the_start_of_a(student, reference, probes, rng):
    """The factor a is random, with mean 0 and a spread near 1 / sqrt(in_features)."""
    for inputs, outputs, rank in [(70, 6, 4), (16, 400, 20), (2000, 3, 2)]:
        sizes = inputs + int(rng.integers(5)), outputs, rank
        assert_same_probe(student, reference, probes.start_of_a, *sizes)


def test_LoRALinear__output_and_gradients(student, reference, probes, rng):
    """The layer adds (alpha / rank) b a x, with or without a bias, and gradients pass through."""
    for batch, rank, has_bias in [((2,), 2, True), ((2, 3), 3, False)]:
        alpha = rank * (int(rng.integers(2, 5)) + 0.5)
        assert_same_layer(student, reference, probes, rng, batch, rank, alpha, has_bias)


def test_LoRALinear__any_rank_and_batch(student, reference, probes, rng):
    """The rank may be 1 or above the layer's sizes, and x may be a single vector."""
    for batch, rank, alpha in [((), 1, 0.5), ((1,), 6, 4)]:
        assert_same_layer(student, reference, probes, rng, batch, rank, alpha, True)


def test_quantisation__with_a_spike(student, reference, experiments, rng):
    """With either kind of bounds, your functions decode the movement as the reference's do."""
    for method in experiments.BOUNDS:
        settings = {
            "dimension": str(rng.choice(experiments.DIMENSIONS)),
            "bins": int(rng.choice([32, 64, 256])),
            "spike": int(rng.integers(2, 20)),
            "time": int(rng.integers(100)),
        }
        got, want = (
            each.experiment("quantisation", bounds=method, **settings)
            for each in (student, reference)
        )
        assert_close(got["decoded"], want["decoded"], "the decoded movement", atol=1e-3)
        assert_close(got["ids"], want["ids"], "the row of ids", rtol=0)
        assert_close(got["text"], want["text"], "the string")
