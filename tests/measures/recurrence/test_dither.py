"""A fixed recurrence rate on coarsely quantised data."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from sklchaos import RQAFeatures
from sklchaos.measures import cross_rqa, joint_rqa, recurrence_matrix, recurrence_network, rqa
from tests.signals import noise

PLOT = {"dimension": 2, "delay": 1}


def intervals(length, spread=0.8, seed=0):
    """Correlated beat intervals, in ticks of the clock that times them."""
    return 100 + spread * lfilter([0.71], [1, -0.7], noise(length, seed))


@pytest.mark.parametrize("length", [300, 5000])
@pytest.mark.parametrize("spread", [0.6, 1, 2, 4])
def test_the_rate_is_met_at_any_coarseness(length, spread):
    x = np.round(intervals(length, spread)) / 128
    assert rqa(x, **PLOT).rr == pytest.approx(0.05, rel=0.1)
    assert recurrence_matrix(x, **PLOT).mean() == rqa(x, **PLOT).rr


def test_steps_that_were_rounded_or_interpolated_are_still_found():
    x = np.round(np.round(intervals(1000)) / 128, 3)
    x[10:-1:25] = (2 * x[9:-2:25] + x[11::25]) / 3
    assert rqa(x, dither=False, **PLOT).rr > 0.1
    assert rqa(x, **PLOT).rr == pytest.approx(0.05, rel=0.01)


def test_dither_comes_nearer_to_the_unrounded_series():
    x = intervals(2000)
    true, tied = rqa(x, **PLOT), rqa(np.round(x), dither=False, **PLOT)
    result = rqa(np.round(x), **PLOT)
    assert abs(result.det - true.det) < abs(tied.det - true.det) / 2


def test_the_radius_gives_the_same_plot_with_dither():
    x = np.round(intervals(500))
    result = rqa(x, **PLOT)
    assert rqa(x, radius=result.radius, dither=True, **PLOT) == result


@pytest.mark.parametrize(
    "x",
    [
        np.round(intervals(500, spread=100)),
        np.tile([0, 1, 2, 3, 1, 1, 0], 50),
        np.round(2 * np.sin(np.arange(900) / 40)),
        np.maximum(noise(500), 0),
    ],
    ids=["fine steps", "exact period", "staircase", "clipped"],
)
@pytest.mark.filterwarnings("ignore:No radius gives")
def test_other_series_are_left_alone(x):
    assert_array_equal(recurrence_matrix(x, **PLOT), recurrence_matrix(x, dither=False, **PLOT))


def test_dither_does_not_pass_for_coupling():
    x, y = (np.round(intervals(2000, 0.6, seed)) for seed in (1, 2))
    matrix = recurrence_matrix(x, y, dimension=1)
    assert cross_rqa(x, y, dimension=1).rr == pytest.approx(0.05, rel=0.1)
    assert matrix.diagonal().mean() == pytest.approx(0.05, abs=0.02)
    assert joint_rqa(x, y, dimension=1).rr == pytest.approx(0.05**2 + 1 / 2000, rel=0.1)


def test_a_window_is_dithered_whatever_else_is_in_the_batch():
    X = np.array([np.round(intervals(300)), intervals(300), np.round(intervals(300, seed=1))])
    expected = [list(vars(rqa(x, **PLOT)).values()) for x in X]
    assert_array_equal(RQAFeatures(**PLOT).fit_transform(X), expected)
    assert_allclose(RQAFeatures(**PLOT).fit_transform(7 - X / 128), expected)


@pytest.mark.parametrize("length", [600, 5000])
@pytest.mark.parametrize("measure", [rqa, recurrence_network, lambda x, **o: cross_rqa(x, x, **o)])
def test_a_rate_that_dither_cannot_reach_is_warned_of(measure, length):
    square, resting = np.arange(length) // 5 % 2, noise(length).clip(0.5)
    for x in square, resting:
        with pytest.warns(UserWarning, match="No radius gives recurrence_rate=0.05") as caught:
            reached = measure(x, dimension=1).rr
        assert reached > 0.4
        assert any(f"{reached:.2g}" in str(warning.message) for warning in caught)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        measure(square, dimension=1, dither=False)
        measure(square, dimension=1, radius=0.5)
        measure(np.round(noise(length)), dimension=1)
        assert np.isnan(measure(np.ones(length), dimension=1).rr)


def test_a_rail_that_uses_up_the_rate_draws_a_warning_though_the_rate_is_met():
    x = np.random.default_rng(0).normal(size=1000)
    with warnings.catch_warnings(action="error"):
        rqa(np.minimum(x, np.quantile(x, 0.9)), dimension=1)
    with pytest.warns(UserWarning, match="rests on one value for much"):
        clipped = rqa(np.minimum(x, np.quantile(x, 0.773)), dimension=1)
    assert clipped.rr == pytest.approx(0.05, rel=0.1) and clipped.radius < 1e-6
