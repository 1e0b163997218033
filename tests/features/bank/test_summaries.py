"""The kernels of ChaosFeatures against their naive twins."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sklchaos.features._bank import _summaries, _words
from sklchaos.measures import permutation_entropy, statistical_complexity
from tests.naive import bank as naive


@st.composite
def rows(draw, rounded=(False, True)):
    """Two series: noise or random walks, some of them full of ties."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    values = rng.normal(size=(2, draw(st.integers(70, 200))))
    values += draw(st.sampled_from([0, 0.3])) * values.cumsum(axis=1)
    return values.round() if draw(st.sampled_from(rounded)) else values


def padded(X):
    """Rows with values after their ends, which must not be read, and their lengths."""
    return np.pad(X, [(0, 0), (0, 9)], constant_values=77.0), np.full(len(X), X.shape[1])


DELAYS = st.sampled_from([1, 2, 4])


@given(rows())
def test_moments(X):
    assert_allclose(_summaries.moments(*padded(X)), [naive.moments(x) for x in X], atol=1e-12)


def test_rounding_residue_has_no_shape():
    residue = 1e-15 * np.random.default_rng(0).normal(size=(1, 50))
    assert_allclose(_summaries.moments(*padded(residue))[0, 2:], [np.nan, np.nan, np.nan, 0, 0])


@given(rows(), st.integers(1, 32))
def test_part_summary(X, parts):
    expected = np.stack([naive.part_summary(x, parts) for x in X], axis=1)
    assert_allclose(_summaries.part_summary(*padded(X), parts), expected, atol=1e-12)


@given(rows(), DELAYS)
def test_ordinal_summary(X, delay):
    for x, row in zip(X, _summaries.ordinal_summary(*padded(X), 4, delay, 24), strict=True):
        entropy = permutation_entropy(x, dimension=4, delay=delay, ties="first")
        complexity = statistical_complexity(x, dimension=4, delay=delay, ties="first")
        assert_allclose(row, [*naive.pattern_shares(x, delay), entropy, complexity], atol=1e-12)


@given(rows(), DELAYS)
def test_transition_shares(X, delay):
    edges = np.array([[-1.0, 0.0, 1.0], [-0.5, 0.0, 0.0]])
    expected = [naive.transition_shares(x, e, delay) for x, e in zip(X, edges, strict=True)]
    assert_allclose(_summaries.transition_shares(*padded(X), edges, delay), expected, atol=1e-12)


@given(rows(), DELAYS)
def test_modulation_depths(X, delay):
    expected = [naive.modulation_depths(x, delay, 4) for x in X]
    assert_allclose(_summaries.modulation_depths(*padded(X), delay, 4), expected, atol=1e-12)


@given(rows(), DELAYS)
def test_autoregression(X, delay):
    expected = [naive.autoregression(x, delay, 7) for x in X]
    assert_allclose(_summaries.autoregression(*padded(X), delay, 7), expected, atol=1e-5)


@given(rows(rounded=[False]), DELAYS)
def test_words(X, delay):
    expected, found = (
        np.array([naive.shape_words(x, delay) for x in X]),
        _words.shape_words(*padded(X), delay),
    )
    assert_allclose(_words.sign_words(*padded(X), delay), expected[:, :32], atol=1e-12)
    assert_allclose(found[:, :64], expected[:, :64], atol=1e-12)
    # The kernel counts coordinates within a thousandth of each other as tied.
    assert_allclose(found[:, 64:], expected[:, 64:], atol=2.01 / (X.shape[1] - 7 * delay))
