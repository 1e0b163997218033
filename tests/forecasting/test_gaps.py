import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicSpline
from scipy.signal import lfilter

from sklchaos import Recording
from sklchaos.datasets import simulate
from sklchaos.forecasting import GapFiller, _gaps, fill_gaps
from tests.signals import noise


def without(x, *gaps):
    broken = np.array(x, dtype=float)
    for gap in gaps:
        broken[..., gap] = np.nan
    return broken


def error(filled, broken, x):
    """Of the filled samples, in standard deviations."""
    return np.sqrt(np.mean((filled - x)[np.isnan(broken)] ** 2)) / x.std()


@pytest.mark.parametrize(
    ("system", "length", "limit"),
    [("rossler", 30, 0.002), ("lorenz", 30, 0.02), ("logistic", 12, 0.02)],
)
def test_chaos_is_filled_and_known_samples_are_kept(system, length, limit):
    x = simulate(system, 3000)[0]
    broken = without(x, *(slice(start, start + length) for start in (700, 1500, 2200)))
    before = broken.copy()
    filled = fill_gaps(broken)
    assert error(filled, broken, x) < limit
    assert_array_equal(filled[~np.isnan(broken)], x[~np.isnan(broken)])
    assert_array_equal(broken, before)


def test_gaps_at_the_ends_are_filled_from_one_side():
    x = simulate("rossler", 2000)[0]
    broken = without(x, slice(15), slice(-15, None))
    assert error(fill_gaps(broken), broken, x) < 0.03


def test_scattered_gaps_are_filled_better_than_by_a_spline():
    x = simulate("henon", 2000)[0]
    missing = np.random.default_rng(0).random(2000) < 0.15
    broken, times = without(x, missing), np.arange(2000)
    spline = CubicSpline(times[~missing], x[~missing])(times)
    assert error(fill_gaps(broken), broken, x) < 0.2 * error(spline, broken, x)


def test_noise_gets_its_optimal_fill():
    x = lfilter([1], [1, -0.9], noise(3000))
    filled = fill_gaps(without(x, slice(100, None, 100)))
    assert_allclose(filled[100::100], 0.9 / 1.81 * (x[99:-1:100] + x[101::100]), atol=0.1)


def test_other_channels_carry_a_fill_beyond_the_horizon():
    x = simulate("lorenz", 3000)
    broken = x.copy()
    broken[2, 700:1000] = np.nan
    assert error(fill_gaps(broken), broken, x) < 0.02


def test_a_gap_that_cannot_be_inferred_is_refused_unless_asked_for():
    x = simulate("logistic", 2000)[0]
    broken = without(x, slice(900, 1100))
    with pytest.raises(ValueError, match=r"200 samples at index 900.*max_gap=200"):
        fill_gaps(broken)
    with pytest.raises(ValueError, match="the limit is 199"):
        fill_gaps(broken, max_gap=199)
    filled = fill_gaps(broken, max_gap=200)
    assert_allclose(filled[900:908], x[900:908], atol=0.01)
    assert 0 <= filled[950:1050].min() <= filled[950:1050].max() <= 1
    with pytest.raises(ValueError, match="no fill can be tested"):
        fill_gaps(without(x, slice(100, 1900)))


def test_a_long_gap_in_a_regular_series_is_filled():
    x = np.sin(np.arange(2000) / 5) + np.sin(np.arange(2000) / 2.2)
    assert_allclose(fill_gaps(without(x, slice(800, 1200))), x, atol=1e-3)


def test_a_long_recording_is_filled_in_stretches(monkeypatch):
    monkeypatch.setattr(_gaps._fill, "STRETCH", 1000)
    monkeypatch.setattr(_gaps._fill, "MARGIN", 500)
    x = 1e6 + simulate("rossler", 4000)[0]
    broken = without(x, slice(995, 1005), slice(1010, 1020), slice(3000, 3010))
    filled = fill_gaps(broken)
    assert error(filled, broken, x) < 0.01
    assert_array_equal(fill_gaps(broken, n_jobs=2), filled)


def test_the_form_of_the_input_is_kept():
    x = np.sin(np.outer([0.2, 0.3], np.arange(40)))
    broken = without(x, 20)
    frame = pd.DataFrame(broken.T, 5 + np.arange(40), ["a", "b"])
    expected = pd.DataFrame(x.T, frame.index, frame.columns)
    pd.testing.assert_frame_equal(fill_gaps(frame), expected, atol=1e-3)
    pd.testing.assert_series_equal(fill_gaps(frame["b"]), expected["b"], atol=1e-3)
    assert fill_gaps(Recording(broken, 0.5, units="mV")).units == ["mV", "mV"]
    assert fill_gaps(broken[0, :, None]).shape == (40, 1)
    assert_allclose(fill_gaps(np.ma.masked_invalid(broken[0])), x[0], atol=1e-3)


@settings(max_examples=20, deadline=None)
@given(st.integers(2, 70), st.floats(0, 0.9), st.integers(0, 1000), st.sampled_from([1, 0]))
def test_any_pattern_of_gaps_gets_a_bounded_fill(length, share, seed, amplitude):
    rng = np.random.default_rng(seed)
    x = amplitude * rng.normal(size=(2, length)).cumsum(axis=1)
    missing = rng.random(x.shape) < share
    missing[:, rng.integers(length)] = False
    filled = fill_gaps(np.where(missing, np.nan, x), max_gap=length)
    assert np.abs(filled).max() <= 3 * np.abs(x).max()
    assert_array_equal(filled[~missing], x[~missing])


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="infinity"):
        fill_gaps([1, np.inf, np.nan, 2])
    with pytest.raises(ValueError, match="Channel 1 holds nothing"):
        fill_gaps([np.arange(9), np.full(9, np.nan)])
    with pytest.raises(ValueError, match="max_gap"):
        GapFiller(max_gap=0).fit(np.ones((2, 9)))


def test_the_step_fills_each_recording_alone_and_names_one_that_it_refuses():
    X = [without(np.sin(np.arange(n) / 4), slice(20, 25)) for n in (60, 80)]
    for filled, broken in zip(GapFiller().fit_transform(X), X, strict=True):
        assert_array_equal(filled, fill_gaps(broken))
    with pytest.raises(ValueError, match="Recording 2: The gap of 50"):
        GapFiller().fit_transform([*X, without(noise(400), slice(100, 150))])


@pytest.mark.parametrize(
    ("period", "years", "width", "seen"),
    [(12, 20, 1, [7]), (12, 20, 1, [3, 15]), (52.18, 10, 3, [2, 6]), (365.25, 8, 15, range(7))],
)
def test_a_seasonal_peak_comes_from_the_years_that_saw_it(period, years, width, seen):
    cycle, place = np.divmod(np.arange(int(period * years)), period)
    x = 2 + 30 * np.exp(-(((place - period / 2) / width) ** 2)) + 0.5 * noise(len(place))
    missing = (np.abs(place - period / 2) < 1.9 * width) & ~np.isin(cycle, seen)
    assert np.abs(fill_gaps(without(x, missing)) - x)[missing].mean() < 2


@pytest.mark.parametrize(
    "with_trend",
    [lambda x, t: x + 30 * t, lambda x, t: x * np.exp(1.5 * t), lambda x, t: 4 * x / (1 + 3 * t)],
    ids=["rising", "growing", "shrinking"],
)
@pytest.mark.parametrize("seen", [range(4), range(0, 12, 2)], ids=["early", "alternate"])
def test_a_seasonal_peak_follows_the_trend_of_the_years_that_missed_it(with_trend, seen):
    cycle, place = np.divmod(np.arange(240), 20)
    x = with_trend(10 + 12 * np.exp(-((place - 8) ** 2) / 3), np.arange(240) / 240)
    missing = (np.abs(place - 8) < 3) & ~np.isin(cycle, seen)
    for seed in range(2):
        filled = fill_gaps(without(x + 0.3 * noise(240, seed), missing))
        assert np.abs(filled / x - 1)[missing].mean() < 0.08


def test_one_sample_of_a_season_that_is_always_missing_is_refused():
    time = np.arange(175)
    x = 5 * np.cos(np.pi * time / 6) + 0.3 * noise(175)
    with pytest.raises(ValueError, match="about 12 samples is never seen"):
        fill_gaps(without(x, time % 12 == 11))
    assert np.abs(fill_gaps(without(x, time % 11 == 5)) - x).max() < 1.5


def test_an_unseen_season_is_refused_at_a_period_between_samples():
    place = np.arange(250) % 12.37
    x = 30 * np.exp(-((place - 6) ** 2)) + 0.5 * noise(250)
    with pytest.raises(ValueError, match="too long to fill"):
        fill_gaps(without(x, np.abs(place - 6) < 1.5))


@pytest.mark.parametrize(
    ("step", "length", "is_missing"),
    [
        ("D", 1826, lambda dates: dates.month.isin([6, 7])),
        ("D", 140, lambda dates: dates.day_of_week > 4),
        ("h", 240, lambda dates: dates.hour.isin([2, 3])),
    ],
)
def test_dates_that_are_always_missing_are_refused_though_no_season_shows(step, length, is_missing):
    dates = pd.date_range("2001-01-03", periods=length, freq=step)
    x = pd.Series(lfilter([1], [1, -0.95], noise(length)), dates)
    for fill in fill_gaps, lambda series: GapFiller().fit_transform([series]):
        with pytest.raises(ValueError, match="never seen"):
            fill(x.mask(is_missing(dates)))
    assert fill_gaps(x.mask(noise(length, 1) > 1.5)).notna().all()


@pytest.mark.parametrize(("side", "sign"), [("highest", 1), ("lowest", -1)])
def test_gaps_beyond_the_range_of_a_sensor_draw_a_warning(side, sign):
    x = np.exp(lfilter([1], [1, -0.95], 0.3 * noise(1000)))
    is_beyond = x > np.quantile(x, 0.9)
    with pytest.warns(UserWarning, match=f"among its {side}"):
        fill_gaps(without(sign * x, is_beyond))
    with warnings.catch_warnings(action="error"):
        fill_gaps(without(sign * x, np.roll(is_beyond, 300)))


MONTHS = np.arange(240)
SALES = 100 + 0.3 * MONTHS + 10 * np.sin(np.pi * MONTHS / 6) + noise(240, 50)


@pytest.mark.parametrize(
    ("x", "gap"),
    [
        (100 * np.exp(-(((MONTHS - 120) / 15) ** 2)) + noise(240, 50) / 2, slice(108, 133)),
        (SALES + 30 * (MONTHS >= 147), slice(150, 158)),
    ],
    ids=["lone peak", "after a shift"],
)
def test_a_gap_in_unusual_surroundings_is_named(x, gap):
    with pytest.warns(UserWarning, match=f"at index {gap.start} of channel 0, the series behaves"):
        fill_gaps(without(x, gap))


@pytest.mark.parametrize("missing", [slice(150, 158), (MONTHS < 120) & (MONTHS % 3 > 0)])
def test_ordinary_gaps_in_a_trend_draw_no_warning(missing):
    with warnings.catch_warnings(action="error"):
        assert np.abs(fill_gaps(without(SALES, missing)) - SALES)[missing].mean() < 2


def test_a_gap_at_the_end_follows_a_late_turn():
    x = SALES - 2 * np.maximum(MONTHS - 220, 0)
    assert np.abs(fill_gaps(without(x, slice(232, None)), max_gap=8) - x).max() < 6
