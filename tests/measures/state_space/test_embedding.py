"""The neighbour tree, and the choice of delay, dimension and Theiler window."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from scipy.spatial import KDTree

from sklchaos.datasets import simulate
from sklchaos.measures import (
    EmbeddingWarning,
    choose_delay,
    choose_dimension,
    choose_embedding,
    choose_theiler,
    delay_curve,
    dimension_curve,
)
from sklchaos.measures._signal import autocorrelation, spread_indices, turning_time, typical_period
from sklchaos.measures._state_space._neighbors import nearest_neighbors
from tests.naive import state_space as naive
from tests.signals import logistic, lorenz, noise, seeds

pytestmark = pytest.mark.filterwarnings("error")


def red_noise(length):
    return lfilter([1], [1, -0.9], noise(length))


@given(seeds, st.integers(1, 300), st.integers(1, 4), st.integers(1, 5), st.integers(0, 40))
def test_tree_matches_twin_despite_ties(seed, count, dimension, k, theiler):
    states = noise((count, dimension), seed).round(1)
    matrix = np.pad(naive.distances(states, theiler), ((0, 0), (0, k)), constant_values=np.inf)
    indices, distances = nearest_neighbors(states.T, k, theiler)
    assert_allclose(distances, np.sort(matrix)[:, :k])
    assert_allclose(distances, np.take_along_axis(matrix, indices, axis=1))


def test_tree_agrees_with_scipy():
    states, queries = noise((3000, 3)), np.arange(0, 3000, 7)
    _, expected = KDTree(states).query(states[queries], 5)
    assert_array_equal(nearest_neighbors(states.T, 4, 1, queries)[0], expected[:, 1:])


def test_copies_of_a_state_can_be_skipped():
    _, distances = nearest_neighbors(np.tile([[0.0, 1.0, 3.0]], 40), min_distance=1e-6)
    assert_array_equal(distances[:, 0], np.tile([1, 1, 2], 40))


@given(st.integers(1, 5000), st.integers(1, 300))
def test_spread_indices_are_distinct_and_in_range(count, limit):
    indices = spread_indices(count, limit)
    assert len(indices) == min(count, limit)
    assert (np.diff([-1, *indices, count]) > 0).all()


@given(seeds, st.integers(20, 200))
def test_autocorrelation_matches_numpy(seed, length):
    z = noise(length, seed)
    ours = autocorrelation(z)
    assert_allclose(
        ours, np.correlate(z, z, "full")[length - 1 :][: len(ours)] / (z @ z), atol=1e-9
    )


@pytest.mark.parametrize("period", [12, 40, 200])
def test_time_scales_of_a_sine(period):
    x = np.sin(2 * np.pi * np.arange(50 * period) / (period + 0.01))
    assert turning_time(autocorrelation(x)) == pytest.approx(period / 8, rel=0.03)
    assert typical_period(autocorrelation(x)) == period
    assert choose_delay(x) == pytest.approx(period / 4, rel=0.1)


def test_red_noise_follows_its_closed_forms():
    x = red_noise(20_000)
    curve = delay_curve(x)
    lags = curve.candidates[3:12]
    # Sharing values between bins blurs them, which costs a little information.
    assert_allclose(curve.values[3:12], -0.5 * np.log(1 - 0.9 ** (2 * lags)), atol=0.04)
    assert choose_theiler(x) == pytest.approx(3 * (1 - 1 / np.log(0.9)), rel=0.2)


def test_measurement_noise_does_not_move_the_autocorrelations_delay():
    x = np.sin(np.arange(5000) / 10)
    for observed in (x, x + 0.3 * noise(5000)):
        delay = choose_delay(observed, method="autocorrelation")
        assert delay == pytest.approx(10 * np.arccos(1 / np.e), abs=1.1)


def test_false_neighbors_match_twin():
    x = simulate("ikeda", 400)[0]
    z, theiler = (x - x.mean()) / x.std(), choose_theiler(x)
    expected = [naive.false_neighbors(z, dimension, 2, theiler) for dimension in (1, 2, 3, 4)]
    assert_allclose(dimension_curve(x, delay=2, max_dimension=4).values, expected)


@pytest.mark.parametrize("method", ["false_neighbors", "cao"])
def test_published_dimensions(method):
    assert choose_dimension(simulate("henon", 2000)[0], method=method) == 2
    assert choose_dimension(lorenz()[::5], method=method) == 3


@pytest.mark.parametrize("step", [1, 5, 15])
def test_choices_follow_the_sampling(step):
    x, dt = lorenz()[::step], 0.002 * step
    assert choose_delay(x) * dt == pytest.approx(0.17, abs=0.025)
    assert choose_theiler(x) * dt == pytest.approx(choose_theiler(lorenz()) * 0.002, rel=0.2)


def test_a_map_gets_delay_one():
    assert choose_embedding(logistic(4)) == (1, 1)
    assert choose_theiler(logistic(4)) == 1


def test_noise_never_unfolds():
    with pytest.warns(EmbeddingWarning, match="dimension") as caught:
        assert choose_embedding(noise(1000)).delay == 1
    assert len(caught) == 1


@pytest.mark.parametrize("x", [np.sin(np.arange(176) / 90), np.full(176, 0.1)])
def test_a_slow_or_flat_signal_gets_a_valid_pair_and_a_warning(x):
    with pytest.warns(EmbeddingWarning):
        dimension, delay = choose_embedding(x)
    assert (dimension - 1) * delay <= 88
    assert len(dimension_curve(x, delay=20, max_dimension=100).candidates) <= 4


@given(seeds, st.integers(2, 80), st.sampled_from(["auto", 1, 2]))
def test_any_short_series_gets_a_pair_that_fits(seed, length, dimension):
    with warnings.catch_warnings(action="ignore", category=EmbeddingWarning):
        pair = choose_embedding(noise(length, seed).cumsum().round(), dimension)
    assert (pair.dimension - 1) * pair.delay < length


def test_offset_scale_and_dtype_change_nothing():
    x = np.round(500 * lorenz()[::25])
    expected = dimension_curve(x, max_dimension=4).values
    for variant in (x + 1e9, x * 1e-12, x.astype(np.int16), np.column_stack([x, x])[:, 0]):
        assert_allclose(dimension_curve(variant, max_dimension=4).values, expected)


def test_bad_input():
    with pytest.raises(ValueError, match=r"has 10 sample.* 16 are needed"):
        choose_embedding(noise(10), 4, 5)
    with pytest.raises(ValueError, match="NaN"):
        choose_delay([1.0, np.nan] * 50)
    with pytest.raises(ValueError, match="method must be"):
        choose_dimension(noise(100), method="fnn")


@pytest.mark.parametrize("step", [0.2, 0.35, 0.5, 1])
def test_coarse_rounding_does_not_lower_the_dimension(step):
    flows = [simulate(name, 2000, random_state=0)[0] for name in ("henon", "rossler")]
    for x in noise(2000), np.sin(np.arange(2000) / 20.3), *flows:
        rounded = np.round(x / x.std() / step)
        fine, coarse, flipped = (dimension_curve(z).choice for z in (x, rounded, 7 - 3 * rounded))
        assert fine <= coarse == flipped
