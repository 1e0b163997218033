import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from sklchaos._core.series import standardize
from sklchaos.datasets import simulate
from sklchaos.forecasting._error_growth import error_curve
from sklchaos.forecasting._linear import fit_linear
from sklchaos.forecasting._local import LocalModel, Setting
from tests.naive.forecasting import local_forecast
from tests.signals import noise


@pytest.mark.parametrize(
    ("channels", "setting"),
    [
        (1, Setting(12, 1, 2, 3.0, 30, 1e-4)),
        (1, Setting(1, 1, 1, 1.0, 10, 1e-2)),
        (3, Setting(4, 3, 2, 1.0, 20, 1e-3)),
    ],
)
def test_the_local_model_matches_its_naive_twin(channels, setting):
    x = standardize(simulate("rossler", 2600, noise=0.01, random_state=0)[:channels])
    values, history = x[:, :2400], x[:, 2500:]
    found = LocalModel(values, setting).forecast(history, 11)
    assert_allclose(found, local_forecast(values, history, 11, setting), atol=1e-5)


@pytest.mark.parametrize("stride", [1, 3])
def test_a_rehearsal_never_sees_what_it_forecasts(stride):
    values, setting = noise(1000)[None], Setting(3, stride, 2, 1.0, 150, 1.0)
    changed = values.copy()
    changed[:, 500:502] *= -1
    first, second = (
        LocalModel(x, setting).rehearse(x, np.array([500]), 20) for x in (values, changed)
    )
    assert_allclose(first, second)


@pytest.fixture(scope="module")
def resonance():
    x = standardize(lfilter([1], [1, -1.5, 0.8], noise(3000)))
    return x, fit_linear(x)[0]


def test_the_linear_model_finds_the_order_and_the_coefficients(resonance):
    assert_allclose(resonance[1].polynomial, [1, -1.5, 0.8], atol=0.03)


def test_linear_forecasts_and_fills_match_the_kalman_filter(resonance):
    arima = pytest.importorskip("statsmodels.tsa.arima.model").ARIMA
    x, model = resonance
    x, missing = x[:300], np.isin(np.arange(300), [*range(100, 112), 114, 299])
    mean = model.constant / model.polynomial.sum()
    parameters = [mean, *-model.polynomial[1:], np.mean(model.shocks**2)]
    expected = arima(x, order=(2, 0, 0)).smooth(parameters).get_forecast(20)
    assert_allclose(model.forecast(x[None], 20)[0], expected.predicted_mean, atol=1e-8)
    assert_allclose(model.spread(20), expected.se_mean)
    smoothed = arima(np.where(missing, np.nan, x), order=(2, 0, 0)).smooth(parameters)
    filled = model.interpolate(np.where(missing, 0, x), missing)
    assert_allclose(filled, smoothed.smoothed_state[0] + mean, atol=1e-6)


def test_error_curves_continue_exponential_growth():
    errors = np.tile(1e-6 * np.exp(0.05 * np.arange(1, 101)), (5, 1))
    expected = 1e-6 * np.exp(0.05 * np.arange(1, 201))
    assert_allclose(error_curve(errors, np.mean, 200), expected, rtol=0.1)
