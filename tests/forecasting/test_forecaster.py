import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter, welch
from scipy.stats import ks_2samp
from sklearn.exceptions import NotFittedError

from sklchaos import Recording
from sklchaos.datasets import simulate
from sklchaos.forecasting import ChaosForecaster
from sklchaos.measures import largest_lyapunov
from tests.signals import logistic, noise

SERIES = {
    "rossler": lambda: simulate("rossler", 12_000)[0],
    "noisy rossler": lambda: simulate("rossler", 12_000, noise=0.02, random_state=0)[0],
    "henon": lambda: simulate("henon", 12_000)[0],
    "noisy logistic": lambda: simulate("logistic", 12_000, noise=0.02, random_state=0)[0],
    "white": lambda: noise(12_000),
    "resonance": lambda: lfilter([1], [1, -1.5, 0.8], noise(12_000)),
    "walk": lambda: noise(12_000).cumsum(),
}
STARTS = np.arange(2000, 11_900, 75)


@cache
def fitted(name):
    x = SERIES[name]()
    return x, ChaosForecaster().fit(x[:2000])


@pytest.mark.parametrize(
    ("name", "steps"), [("rossler", 250), ("noisy rossler", 120), ("henon", 18)]
)
def test_chaos_is_forecast_for_several_lyapunov_times(name, steps):
    x, forecaster = fitted(name)
    errors = [forecaster.predict(steps, x[:at]) - x[at : at + steps] for at in STARTS[:30]]
    assert np.median(np.abs(errors).max(axis=1)) < 0.4 * x.std()
    assert forecaster.method_ != "linear"
    assert steps < forecaster.horizon_


@pytest.mark.parametrize("name", ["white", "resonance", "walk"])
def test_noise_gets_the_linear_model(name):
    assert fitted(name)[1].method_ == "linear"


def test_noise_gets_its_optimal_forecast():
    x, white = fitted("white")
    assert white.horizon_ == 0
    assert_allclose(white.predict(5), x[:2000].mean(), atol=0.01)
    x, walk = fitted("walk")
    assert_allclose(walk.predict(300), x[1999])
    assert np.diff(walk.predict_interval(100), axis=0)[0, -1] == pytest.approx(32.9, rel=0.08)


@pytest.mark.parametrize("name", SERIES)
def test_intervals_cover_as_they_claim_and_never_narrow(name):
    x, forecaster = fitted(name)
    lower, upper = np.swapaxes([forecaster.predict_interval(30, x[:at]) for at in STARTS], 0, 1)
    truth = x[STARTS[:, None] + np.arange(30)]
    # One series gives a rough share. The benchmark measures it over many.
    assert 0.82 < np.mean((lower <= truth) & (truth <= upper)) < 0.98
    assert (np.diff(upper - lower) > -1e-9).all()


@pytest.mark.parametrize(
    ("x", "changed"),
    [
        (lfilter([1], [1, -0.7], noise(600)), lfilter([2], [1, -0.7], noise(600, 1))),
        (logistic(3.9, 600), logistic(3.8, 600)),
    ],
    ids=["more noise", "another parameter"],
)
def test_intervals_widen_for_a_history_that_the_model_fits_less_well(x, changed):
    forecaster, starts = ChaosForecaster().fit(x), np.arange(300, 590, 15)
    lower, upper = np.swapaxes([forecaster.predict_interval(4, changed[:s]) for s in starts], 0, 1)
    truth = changed[starts[:, None] + np.arange(4)]
    assert np.mean((lower <= truth) & (truth <= upper)) > 0.75
    assert np.mean((upper - lower)[:, 0]) < 3 * changed.std()


def settling(time_constant, length):
    return 20 + 60 * np.exp(-np.arange(length) / time_constant)


@pytest.mark.parametrize(
    ("fitted", "changed", "size"),
    [
        (np.zeros(200), np.repeat([0, 3], [200, 60]), 1),
        (np.zeros(200), np.zeros(260), np.repeat([1, 4], [200, 60])),
        (settling(30, 120), settling(60, 90), 0.5),
    ],
    ids=["a recent shift", "recent noise", "a slower decay"],
)
def test_intervals_allow_for_what_only_the_history_shows(fitted, changed, size):
    inside = []
    for seed in range(4):
        forecaster = ChaosForecaster().fit(fitted + np.min(size) * noise(len(fitted), seed))
        history, truth = np.split(changed + size * noise(len(changed), seed + 9), [-30])
        lower, upper = forecaster.predict_interval(30, history)
        inside.append((lower <= truth) & (truth <= upper))
    assert np.mean(inside) > 0.8


def covered(x, known):
    lower, upper = ChaosForecaster().fit(x[:known]).predict_interval(len(x) - known)
    return np.mean((lower <= x[known:]) & (x[known:] <= upper))


def test_intervals_cover_when_the_series_holds_only_a_cycle_or_two():
    runs = simulate("lorenz", 600, dt=0.004, n_runs=10, random_state=100)[:, 0]
    assert np.mean([covered(x, 300) for x in runs]) > 0.8


def test_intervals_cover_a_trend_that_the_forecast_no_longer_follows():
    assert covered(np.arange(1000) / 10 + 0.1 * noise(1000), 200) > 0.9


def test_beyond_its_horizon_a_forecast_is_the_mean():
    x, forecaster = fitted("henon")
    assert forecaster.horizon_ < 100
    assert_allclose(forecaster.predict(10_000)[300:], x.mean(), atol=0.05)


@pytest.mark.parametrize(
    "x",
    [
        np.exp(np.arange(300) / 30),
        np.arange(300) * np.sin(np.arange(300) / 3),
        np.arange(300.0) ** 2,
        np.where(np.arange(300) == 298, 9.0, 0.0),
        noise(8),
    ],
)
@pytest.mark.filterwarnings("ignore:From lead")
def test_forecasts_never_diverge(x):
    forecaster = ChaosForecaster().fit(x)
    assert np.abs(forecaster.predict(20_000) - x.mean()).max() <= 2 * np.ptp(x)
    assert np.isfinite(forecaster.predict_interval(2000)).all()


@pytest.mark.parametrize(
    "shape", [lambda t: 0 * t + 0.1, lambda t: 3 - t / 7, lambda t: np.sin(t / 5) + np.sin(t / 2.2)]
)
def test_regular_series_are_continued_exactly(shape):
    x = shape(np.arange(700))
    assert_allclose(ChaosForecaster().fit(x[:500]).predict(200), x[500:], atol=1e-4)


@pytest.mark.parametrize("name", ["rossler", "henon", "noisy logistic", "resonance"])
def test_samples_have_the_distribution_and_the_spectrum(name):
    x, forecaster = fitted(name)
    new = forecaster.sample(4000, random_state=0)
    assert ks_2samp(new, x).statistic < 0.06
    spectra = np.cumsum(welch(np.array([new, x[:4000]]), nperseg=128)[1], axis=1) / 128 / x.var()
    assert np.abs(spectra[0] - spectra[1]).max() < 0.1
    assert np.isin(new.round(9), x.round(9)).mean() < 0.1


def test_samples_have_the_exponent_and_lie_on_the_attractor():
    forecaster = fitted("henon")[1]
    x = forecaster.sample(3000, random_state=1)
    assert float(largest_lyapunov(x)) == pytest.approx(0.419, rel=0.1)
    assert np.median(np.abs(x[2:] - (1 - 1.4 * x[1:-1] ** 2 + 0.3 * x[:-2]))) < 1e-3
    assert_array_equal(x, forecaster.sample(3000, random_state=1))
    assert not np.allclose(x, forecaster.sample(3000, random_state=2))


def test_scale_offset_jobs_and_pickling_change_nothing():
    x, forecaster = fitted("henon")
    expected = forecaster.predict(8)
    for scale, offset in ((1e-200, 0), (1e200, 0), (1, 1e6)):
        moved = ChaosForecaster().fit(scale * x[:2000] + offset).predict(8)
        assert_allclose((moved - offset) / scale, expected, atol=1e-3)
    assert_array_equal(ChaosForecaster(n_jobs=2).fit(x[:2000]).predict(8), expected)
    assert_array_equal(pickle.loads(pickle.dumps(forecaster)).predict(8), expected)
    assert_array_equal(forecaster.predict(8, x[:2000]), expected)


def test_a_history_is_brought_to_the_channels_units_and_rate_of_fit():
    fine = simulate("rossler", 6000, dt=0.1)[:2]
    x = fine[:, ::2]
    forecaster = ChaosForecaster().fit(Recording(x[:, :1500], 0.2, ["x", "y"], units="V"))
    expected = forecaster.predict(30, Recording(x[:, :2500], 0.2, ["x", "y"], units="V"))
    assert_allclose(expected, x[:, 2500:2530], atol=0.05)
    for first in (0, 1):  # the last sample keeps its time, wherever the history begins
        other = Recording(1000 * fine[::-1, first:4999], 0.1, ["y", "x"], units="mV")
        assert_allclose(forecaster.predict(30, other), expected, atol=0.05)
    with pytest.raises(ValueError, match="too low"):
        forecaster.predict(5, Recording(x[:, ::2], 0.4, ["x", "y"], units="V"))


def test_the_columns_of_a_frame_are_matched_by_name():
    frame = pd.DataFrame(simulate("henon", 600).T, columns=["a", "b"])
    forecaster = ChaosForecaster().fit(frame[:500])
    assert_allclose(forecaster.predict(5, frame[["b", "a"]][:590]), frame[590:595].T, atol=0.01)


def test_a_short_history_gets_a_model_that_needs_no_more():
    x = simulate("rossler", 900)[0]
    forecaster = ChaosForecaster().fit(x[:800])
    assert forecaster.window_ > 6
    assert_allclose(forecaster.predict(10, x[844:850]), x[850:860], atol=0.1)


@pytest.mark.parametrize("name", ["rossler", "resonance"])
def test_a_history_from_another_system_is_pointed_out(name):
    x, forecaster = fitted(name)
    with pytest.warns(UserWarning, match="unlike anything"):
        forecaster.predict(5, x[:3000] + 30 * x.std())


def test_bad_input_is_refused():
    x, forecaster = fitted("henon")
    for call, message in [
        (lambda: ChaosForecaster().fit([1.0, 2, 3]), "too short"),
        (lambda: ChaosForecaster().fit(np.r_[x[:99], np.inf]), "infinity"),
        (lambda: ChaosForecaster().fit(x[:300].reshape(100, 3)), "Transpose"),
        (lambda: ChaosForecaster().fit(x.reshape(100, 120)), "limit is 64"),
        (lambda: ChaosForecaster().fit(x, 50), "horizon goes to predict"),
        (lambda: forecaster.predict(0), "horizon must be"),
        (lambda: forecaster.sample(10**12), "n must be"),
        (lambda: forecaster.predict(5, x.reshape(2, -1)), "2 channel"),
        (lambda: forecaster.predict_interval(5, coverage=90), "between 0 and 1"),
        (lambda: forecaster.predict_interval(5, coverage=0.999), "cannot vouch"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(NotFittedError):
        ChaosForecaster().predict(5)


def test_progress_is_shown_on_request(capsys):
    ChaosForecaster(verbose=True).fit(np.sin(np.arange(200) / 3))
    assert "Rehearsing" in capsys.readouterr().err
