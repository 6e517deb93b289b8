import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accumulators.elements import encode, encode_all, to_primes, to_scalars
from tests import oracles

KINDS = [st.binary(max_size=200), st.text(), st.integers(), st.integers(min_value=0)]


@given(st.one_of(*map(st.lists, KINDS), st.lists(st.one_of(KINDS))))
def test_encodings_primes_and_scalars_follow_their_definitions(xs):
    assert encode_all(xs) == [encode(x) for x in xs] == [oracles.encode(x) for x in xs]
    assert to_primes(xs) == [oracles.prime(x) for x in xs]
    assert to_scalars(xs) == [oracles.scalar(x) for x in xs]


def test_integers_take_their_shortest_signed_form():
    assert [encode(x).hex() for x in (0, -128, 128, 127, -129)] == [
        "0100",
        "0180",
        "010080",
        "017f",
        "01ff7f",
    ]


@pytest.mark.parametrize("xs", [[5, -1, 2**40], ["a", "é"], [b"a", b"bc"]])
@pytest.mark.parametrize(
    "wrap", [np.array, pd.Series, pd.Index, pd.Categorical, iter, lambda xs: list(np.array(xs))]
)
def test_arrays_series_and_generators(xs, wrap):
    assert encode_all(wrap(xs)) == [oracles.encode(x) for x in xs]


@pytest.mark.parametrize(
    "x", [True, np.True_, 1.0, np.float64(1), None, (1,), [b"a"], pd.NA, np.array([1, 2])]
)
def test_other_types_are_refused(x):
    with pytest.raises(TypeError):
        encode_all([1, x])


@pytest.mark.parametrize(
    "xs",
    [
        "abc",
        b"abc",
        5,
        pd.DataFrame({"a": [1]}),
        np.eye(2, dtype=int),
        np.array([True]),
        np.array(["2020-01-01"], dtype="datetime64[ns]"),
        pd.Series([1, None]),
        pd.Series(["a", None]),
    ],
)
def test_collections_that_would_be_misread_are_refused(xs):
    with pytest.raises(TypeError):
        encode_all(xs)
