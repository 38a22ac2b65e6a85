"""Seeded properties of the wire format and the loader."""

import contextlib
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from robocourse.model.submission import Source, UnreadableError, blocks_of
from robocourse.runner import wire
from robocourse.runner.loader import load_here
from robocourse.runner.statements import statements_of
from robokit.chapters import import_from
from support import chapter

quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)
kinds = st.sampled_from(["?", "i1", "u2", "i8", "f2", "f4", "f8"])
leaves = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text()
leaves |= arrays.arrays(kinds, arrays.array_shapes(min_dims=0, min_side=0))
values = st.recursive(
    leaves, lambda v: st.lists(v) | st.tuples(v, v) | st.dictionaries(st.text(), v), max_leaves=8
)


@quick
@given(values)
def test_plain_data_comes_back_as_it_was(value):
    for back in (wire.decode(wire.encode(value)), pickle.loads(wire.pack(value))):
        assert repr(back) == repr(value)


@quick
@given(values, st.integers(0), st.binary(min_size=1, max_size=4))
def test_damaged_data_gives_plain_data_or_a_value_error(value, position, noise):
    data = wire.encode(value)
    at = position % len(data)
    try:
        result = wire.decode(data[:at] + noise + data[at + len(noise) :])
    except ValueError as error:
        assert str(error)
    else:
        assert not isinstance(result, np.ndarray) or result.dtype.kind in "biuf"


def test_a_generator_goes_in_fresh_each_time():
    rng = np.random.default_rng(5)
    first, second = (pickle.loads(wire.pack(rng)) for _ in range(2))
    assert first.random() != second.random() and first.bit_generator.seed_seq.entropy != 5


def test_code_from_solutions_travels_by_name_alone():
    helper = import_from(chapter("3").solutions, "test_hidden").maze
    assert len(wire.pack(helper)) < 80
    with pytest.raises((pickle.PicklingError, AttributeError)):
        wire.pack(lambda: helper)


@quick
@given(st.binary() | st.text("def (:)\n\"' x=1%!{@\t\\").map(str.encode))
def test_any_bytes_split_into_statements_or_are_called_unreadable(data):
    with contextlib.suppress(UnreadableError):
        for block in blocks_of(data):
            assert all(each.node or each.problem for each in statements_of(block))


@quick
@given(st.text("abc ()[]{}:=,.'+1\\", min_size=1))
def test_nonsense_in_one_function_never_reaches_its_neighbours(nonsense):
    source = f"def a():\n    return 1\n\ndef b():\n    {nonsense}\n\n"
    source += 'def c():\n    """Doc."""\n    return 3\n'
    module = load_here(Source.of_text(source), "file").module
    assert (module.a(), module.c()) == (1, 3)
