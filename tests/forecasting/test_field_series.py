"""Series as the field has them: driven, seasonal, growing, bounded, dated, broken and short."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from sklchaos import ChaosForecaster, Recording, fill_gaps
from sklchaos.datasets import simulate
from sklchaos.forecasting._global import GlobalForecaster, GlobalSetting
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._scale import check_bounds
from tests.signals import logistic, noise, seeds

TIME = np.arange(420)
U = lfilter([1], [1, -0.5], noise(420, seed=3))
DRIVEN = lfilter([0, 0, 1], [1, -0.6], U) + 0.1 * noise(420)
DAYS = pd.date_range("2024-01-01", periods=420)


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


@pytest.fixture(scope="module")
def driven():
    return ChaosForecaster().fit(pd.Series(DRIVEN, DAYS)[:300], inputs=pd.Series(U, DAYS))


def test_inputs_leave_only_the_noise_and_meet_by_their_dates(driven):
    forecast = driven.predict(100, inputs=pd.Series(U, DAYS)[::-1])
    assert forecast.index.equals(DAYS[300:400])
    assert rms(forecast - DRIVEN[300:400]) < 0.13
    assert_allclose(driven.predict(100, inputs=U[300:400]), forecast)
    later = driven.predict(20, pd.Series(DRIVEN, DAYS)[:400], inputs=pd.Series(U, DAYS))
    assert rms(later - DRIVEN[400:]) < 0.15
    assert rms(driven.sample(100, inputs=U[300:400], random_state=0) - DRIVEN[300:400]) < 0.22


def test_unknown_inputs_widen_the_intervals_once_they_act(driven):
    known, unknown = (
        np.diff(driven.predict_interval(20, inputs=u), axis=0)[0]
        for u in (U[300:320], np.full(20, np.nan))
    )
    assert_allclose(unknown[:2], known[:2], rtol=0.2)
    assert unknown[-5:].mean() == pytest.approx(2 * 1.645 * DRIVEN.std(), rel=0.3)


def test_inputs_are_never_ignored_or_guessed(driven):
    for call, message in [
        (lambda: ChaosForecaster().fit(U, DRIVEN), "inputs=u"),
        (lambda: ChaosForecaster().fit(DRIVEN, inputs=U[1:]), "420 samples"),
        (lambda: ChaosForecaster().fit(U[:10]).predict(3, inputs=U[:3]), "without inputs"),
        (lambda: driven.predict(5), "fitted with inputs"),
        (
            lambda: driven.predict(5, pd.Series(DRIVEN, DAYS)[:350], inputs=U[350:355]),
            "355 samples",
        ),
        (lambda: driven.predict(5, inputs=np.zeros((2, 5))), "2 input"),
        (lambda: driven.predict(200, inputs=pd.Series(U, DAYS)), "lacks 2025-02-24"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.warns(UserWarning, match="far beyond"):
        assert driven.predict(30, inputs=np.full(30, 20.0)).iloc[-1] == pytest.approx(50, rel=0.15)


def test_what_the_fit_could_not_know_is_pointed_out():
    with pytest.warns(UserWarning, match="far beyond"):
        ChaosForecaster().fit(U[:60], inputs=np.zeros(60)).predict(3, inputs=np.ones(3))
    with pytest.warns(UserWarning, match="ends with a jump"):
        ChaosForecaster().fit(U[:100]).predict(3, np.append(U[:10], 15))
    with pytest.warns(UserWarning, match="-999 several times"):
        fill_gaps(np.where(TIME % 100 == 7, -999, U))
    with pytest.warns(UserWarning, match="runs through 0"):
        ChaosForecaster().fit(np.round(124 - 2 * TIME[:60] + noise(60))).predict(20)
    years = pd.Series(U[:60], 1900 + TIME[:60])
    for uneven in (
        years.drop(1950),
        years[::-1],
        years.rename(float)[::-1],
        years.rename(str)[::-1],
    ):
        with pytest.raises(ValueError, match="does not rise evenly"):
            ChaosForecaster().fit(uneven)
        with pytest.raises(ValueError, match="does not rise evenly"):
            fill_gaps(uneven)
    with pytest.raises(ValueError, match="different indexes"):
        ChaosForecaster().fit(pd.Series(U)[3:], inputs=pd.Series(U)[:-3])


@pytest.mark.parametrize("times", [1900 + TIME[:70], 1900 + TIME[:70] / 12, 5 + 5 * TIME[:70]])
def test_years_date_the_forecast_and_pair_the_inputs(times):
    u = pd.Series(U[:70], times)
    forecast = ChaosForecaster().fit(3 * u.iloc[5:60], inputs=u).predict(4, inputs=u.iloc[50:])
    pd.testing.assert_series_equal(forecast, 3 * u.iloc[60:64], atol=1e-3, check_index_type=False)


def test_rounded_years_go_on_at_their_mean_step():
    years = 1900 + TIME[:180] / 12
    forecast = ChaosForecaster().fit(pd.Series(U[:60], years[:60].round(2))).predict(120)
    assert_allclose(forecast.index, years[60:], atol=0.02)


def scored(y, known, u=None):
    """The error of the forecast of the rest, the share that is covered, and the mean width."""
    before, after = (None, None) if u is None else (u[:known], u[known:])
    forecaster, truth = ChaosForecaster().fit(y[:known], inputs=before), y[known:]
    lower, upper = forecaster.predict_interval(len(truth), inputs=after)
    error = rms(forecaster.predict(len(truth), inputs=after) - truth)
    return error, np.mean((lower < truth) & (truth < upper)), np.mean(upper - lower)


@pytest.mark.parametrize(
    "u",
    [
        2.5 * ((TIME[:108] >= 88) & (TIME[:108] < 99)),
        np.interp(TIME[:108], [0, 96, 108], [0, 9.6, 3]) + 0.05 * noise(108, 9),
    ],
    ids=["a late treatment ends", "a rising load is cut"],
)
def test_an_input_is_not_taken_for_a_trend(u):
    y = 10 + 2 * np.sin(np.pi * TIME[:108] / 6) - 2 * u
    error, covered, _ = np.mean([scored(y + 0.3 * noise(108, s), 96, u) for s in range(3)], axis=0)
    assert error < 0.8 < covered


@pytest.mark.parametrize(("level", "widest"), [(0, 1), (20, 5)])
def test_a_decay_has_intervals_of_the_size_of_its_noise(level, widest):
    y = (level + 100 * np.exp(-TIME[:80] / 20)) * (1 + 0.01 * noise(80))
    _, covered, width = scored(y, 60)
    assert covered > 0.7
    assert width < widest


@pytest.mark.parametrize(
    ("clean", "largest", "widest"),
    [
        (20 + 80 * np.exp(-TIME[:70] / 20), 1.5, 8),
        (50 * np.exp(-TIME[:70] / 30) * np.cos(TIME[:70] / 2), 0.7, 3),
        (50 * np.exp(-TIME[:70] / 30) * np.cos(TIME[:70] / 2) + TIME[:70] / 4, 1.5, 15),
    ],
    ids=["plateau", "damped", "damped on a slope"],
)
def test_a_transient_is_followed_and_covered(clean, largest, widest):
    error, covered, width = np.transpose([scored(clean + noise(70, s) / 2, 40) for s in range(5)])
    assert error.mean() < largest
    assert covered.min() > 0.6
    assert width.max() < widest


def test_luck_in_the_rehearsals_does_not_narrow_the_intervals_of_a_short_series():
    covered, is_linear = np.empty(24), np.empty(24, bool)
    for seed in range(24):
        # One past with many futures shows the coverage of a single fit.
        shocks = noise(200 * 40, seed).reshape(200, 40)
        shocks[:, :36] = shocks[0, :36]
        y = 10 + TIME[:40] / 8 + lfilter([1], [1, -0.5], shocks)
        forecaster = ChaosForecaster().fit(y[0, :36])
        lower, upper = forecaster.predict_interval(4)
        covered[seed] = np.mean((lower < y[:, 36:]) & (y[:, 36:] < upper))
        is_linear[seed] = forecaster.method_ == "linear"
    assert 0.89 < covered[is_linear].mean() < 0.96
    assert 0.85 < covered[~is_linear].mean() < 0.96


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("clean", [TIME / 10, -TIME / 10, np.exp(TIME / 100)])
def test_a_forecast_that_is_held_back_from_a_trend_says_so(clean):
    forecaster = ChaosForecaster().fit(clean[:100] + 0.005 * noise(100))
    assert_allclose(forecaster.predict(40), clean[100:140], rtol=0.05)
    with pytest.warns(UserWarning, match="held back"):
        forecaster.predict(200)
    lower, upper = forecaster.predict_interval(200)
    assert np.mean((lower < clean[100:300]) & (clean[100:300] < upper)) > 0.9


def test_a_season_that_is_never_seen_is_not_guessed():
    wave, is_winter = 10 - 5 * np.cos(np.pi * TIME[:108] / 6), (TIME[:108] + 2) % 12 < 5
    x = np.where(is_winter, np.nan, wave + 0.3 * noise(108))
    with pytest.raises(ValueError, match="about 12 samples is never seen"):
        fill_gaps(x)
    with pytest.warns(UserWarning, match="same part of each cycle"):
        ChaosForecaster().fit(x)
    with pytest.raises(ValueError, match="no better than the mean"):
        fill_gaps(np.where(TIME[:240] % 12 < 3, np.nan, noise(240))[5:])
    # Regular gaps that do not keep step with the series hide nothing.
    other = np.sin(TIME[:240] / 2.7)
    assert_allclose(
        fill_gaps(np.where(TIME[:240] % 16 < 4, np.nan, other))[4:], other[4:], atol=0.1
    )


def test_a_fill_follows_a_partner_beyond_its_own_range():
    flood = U + 20 * (np.abs(TIME - 200) < 2)
    broken = np.array(
        [np.where(np.abs(TIME - 200) < 4, np.nan, flood), 2 * flood + 0.05 * noise(420)]
    )
    assert_allclose(fill_gaps(broken)[0], flood, atol=0.5)


def test_a_symmetric_system_learns_the_side_that_it_has_rarely_seen():
    x = simulate("lorenz", 1000)[0] + 7
    forecaster = ChaosForecaster().fit(x)
    assert_allclose(forecaster.predict(60, 14 - x), 14 - forecaster.predict(60), atol=0.02)


def test_growth_is_seen_in_ten_samples():
    x = 1.3 ** TIME[:12] * np.exp(0.01 * noise(12))
    assert_allclose(ChaosForecaster().fit(x[:10]).predict(2), x[10:], rtol=0.05)


@pytest.mark.parametrize("offset", [0, 1000])
def test_a_fall_that_speeds_up_is_covered(offset):
    x = offset - np.exp(TIME[:330] / 60) * (1 + 0.02 * noise(330))
    lower, upper = ChaosForecaster().fit(x[:300]).predict_interval(30)
    assert np.mean((lower < x[300:]) & (x[300:] < upper)) > 0.6


def test_a_driven_map_is_followed_through_its_input():
    u, x = np.random.default_rng(0).uniform(-0.2, 0.2, 310), np.full(310, 0.3)
    for t in range(1, 310):
        x[t] = (3.7 + u[t]) * x[t - 1] * (1 - x[t - 1])
    forecaster = ChaosForecaster().fit(x[:300], inputs=u[:300])
    assert_allclose(forecaster.predict(10, inputs=u[300:]), x[300:], atol=0.01)


def test_growing_seasons_are_continued_and_covered():
    clean = np.exp(TIME[:120] / 80) * (1 + 0.3 * np.sin(np.pi * TIME[:120] / 6))
    errors, covered = [], []
    for seed in range(6):
        x = clean * np.exp(0.03 * noise(120, seed))
        forecaster = ChaosForecaster().fit(x[:96])
        lower, upper = forecaster.predict_interval(24)
        errors.append(forecaster.predict(24) / clean[96:] - 1)
        covered.append((lower < x[96:]) & (x[96:] < upper))
    assert rms(errors) < 0.03
    assert 0.8 < np.mean(covered) < 0.99


def test_seasons_take_their_phase_from_the_history():
    clean = TIME / 100 + np.sin(2 * np.pi * TIME / 17.3)
    x = clean + 0.5 * noise(420)
    assert rms(ChaosForecaster().fit(x[:300]).predict(40, x[55:377]) - clean[377:417]) < 0.2


def test_chaos_on_a_trend_is_forecast_as_chaos():
    x = logistic(3.9, 420) + TIME / 200
    assert_allclose(ChaosForecaster().fit(x[:400]).predict(2), x[400:402], atol=0.12)


@pytest.mark.parametrize(("size", "memory"), [(0.2, 0.0), (0.02, 0.9), (0.1, 0.98)])
def test_a_generated_tide_keeps_its_size_and_its_lines(size, memory):
    tide = [1, 0.4, 0.3] @ np.sin(2 * np.pi * TIME / [[12.42], [23.9], [12.0]])
    x = 5 + tide + size * lfilter([1], [1, -memory], noise(420))
    forecaster = ChaosForecaster().fit(x)
    signals = np.array([x, *(forecaster.sample(420, random_state=seed) for seed in range(4))])
    assert_allclose(signals.std(axis=1), x.std(), rtol=0.2)
    powers = np.cumsum(np.abs(np.fft.rfft(signals, norm="forward")[:, 10:]) ** 2, axis=1)
    assert np.abs(powers - powers[0]).max() < 0.2 * powers[0, -1]


def test_intervals_and_samples_keep_a_seasonal_spread():
    size = 1.1 + np.sin(np.pi * TIME[:252] / 6)
    forecaster = ChaosForecaster().fit(size[:240] * noise(240))
    lower, upper = forecaster.predict_interval(12)
    assert_allclose((upper - lower) / 2 / 1.645, size[240:], atol=0.4)
    monthly = forecaster.sample(600, random_state=0).reshape(-1, 12).std(axis=0)
    assert monthly.min() < 0.4 < 1.7 < monthly.max()


def test_samples_of_skewed_noise_are_skewed():
    x = np.exp(lfilter([0.7], [1, -0.7], noise(240)))
    new = ChaosForecaster().fit(x).sample(2000, random_state=0)
    assert new.min() > 0
    assert np.median(new) == pytest.approx(np.median(x), rel=0.2)


def test_nothing_passes_a_floor_or_stated_bounds():
    x = np.maximum(np.sin(TIME / 4) + 0.3 * noise(420), 0) + 2.5
    for bounds, high in [("auto", np.inf), ((2.5, x.max()), x.max())]:
        forecaster = ChaosForecaster(bounds=bounds).fit(x[:200])
        results = [
            *forecaster.predict_interval(99, coverage=0.99),
            forecaster.sample(99, random_state=0),
        ]
        assert 2.5 == np.min(results) < np.max(results) <= high
    broken = np.where(TIME % 17 == 5, np.nan, x)
    assert fill_gaps(broken, bounds=None).min() < 2.5 == fill_gaps(broken).min()


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (noise(500), (-np.inf, np.inf)),
        (np.round(2 * noise(500)), (-np.inf, np.inf)),
        (20 + noise(500), (-np.inf, np.inf)),
        (np.linspace(5, 0.01, 500), (-np.inf, np.inf)),
        (np.round(20 + noise(500)), (0, np.inf)),
        (np.exp(noise(500)), (0, np.inf)),
        (noise(500).clip(-1, 1), (-1, 1)),
    ],
)
def test_bounds_are_those_that_the_data_show(x, expected):
    assert_array_equal(check_bounds("auto", x[None]).ravel(), expected)


@pytest.mark.parametrize("bounds", [(1, 0), 5, "none", (0, 1, 2), ([0, 0], 9), (0, None)])
def test_bounds_that_cannot_hold_are_refused(bounds):
    with pytest.raises(ValueError, match="bounds"):
        ChaosForecaster(bounds=bounds).fit(noise(50))


@pytest.mark.parametrize("frequency", ["D", "B", "MS", "ME", "15min"])
def test_absent_dates_are_gaps(frequency):
    times, x = pd.date_range("2020-01-01", periods=110, freq=frequency), np.sin(TIME[:110] / 2)
    table = pd.DataFrame({"level": x[:100]}, times[:100]).drop(times[[20, 21, 60, 97]])
    table.iloc[-1] = np.nan
    expected = pd.DataFrame({"level": x[100:]}, times[100:])
    pd.testing.assert_frame_equal(
        ChaosForecaster().fit(table).predict(10), expected, atol=0.02, check_freq=False
    )


def test_short_runs_train_one_model_and_are_not_joined():
    runs = simulate("henon", 17, n_runs=25, random_state=0)[:, 0]
    forecaster = ChaosForecaster().fit([Recording(run[:12], 1.0, "x") for run in runs])
    assert_allclose(forecaster.predict(5), runs[-1, 12:], atol=1e-6)


@pytest.mark.parametrize("length", [24, 40])
def test_a_short_map_is_forecast(length):
    x = logistic(3.9, 200) ** 2
    errors = [
        ChaosForecaster().fit(x[s : s + length]).predict(1) - x[s + length] for s in (0, 50, 99)
    ]
    assert rms(errors) < 0.15 * x.std()


def test_a_polynomial_flow_holds_for_fifteen_lyapunov_times():
    x = simulate("lorenz", 1830, dt=0.02)
    assert np.abs(ChaosForecaster().fit(x[:, :1000]).predict(830) - x[:, 1000:]).max() < 3


@given(seeds, st.integers(0, 3), st.integers(20, 60))
def test_a_global_rehearsal_never_sees_what_it_forecasts(seed, degree, origin):
    x, inputs = noise(80, seed)[None], noise(80, seed + 1)[None]
    runs = Runs(x, inputs, np.ones(80, bool), np.arange(80))
    setting = GlobalSetting(1, ridge=0.1, degree=degree)
    model = GlobalForecaster(runs, setting)
    rehearsed = model.rehearse(runs, np.array([origin]), 5)[0]
    # The twin is fitted anew without the hidden rows, on the same distances.
    hidden = np.isin(model.rows, origin + np.arange(6))
    terms = model.basis(np.column_stack([x[0, :-1], inputs[0, :-1], inputs[0, 1:]]))
    if not degree:
        kernel = terms + (0.1 + 1e-10) * np.eye(len(terms))
        weights = np.linalg.solve(kernel[~hidden][:, ~hidden], x[0, 1:][~hidden])
        expected = kernel[origin - 1, ~hidden] @ weights
    else:
        expected = terms[origin - 1] @ np.linalg.lstsq(terms[~hidden], x[0, 1:][~hidden])[0]
    assert rehearsed[0, 0] == pytest.approx(np.clip(expected, *model.bounds.ravel()), abs=1e-5)
