import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sktime.benchmarking.forecasting import ForecastingBenchmark
from sktime.forecasting.naive import NaiveForecaster
from sktime.performance_metrics.forecasting import MeanAbsoluteError
from sktime.split import ExpandingWindowSplitter
from sktime.utils.estimator_checks import check_estimator

from sklchaos.datasets import simulate
from sklchaos.forecasting import ChaosForecaster
from sklchaos.sktime import SktimeForecaster

pytestmark = pytest.mark.filterwarnings("ignore")


def test_sktime_checks():
    check_estimator(SktimeForecaster(), raise_exceptions=True, verbose=False)


def test_it_gives_the_forecasters_own_numbers_after_an_update():
    x = simulate("henon", 500)
    y = pd.DataFrame(x.T, pd.period_range("2020-01-01", periods=500, freq="D"), ["b", "a"])
    adapter = SktimeForecaster().fit(y[:400]).update(y[400:450], update_params=False)
    own = ChaosForecaster().fit(x[:, :400])
    forecast = adapter.predict(fh=[1, 4])
    assert list(forecast.index) == [y.index[450], y.index[453]]
    assert_allclose(forecast.T, own.predict(4, x[:, :450])[:, [0, 3]])
    bounds = adapter.predict_interval(fh=[1, 4], coverage=[0.5, 0.8])
    _, upper = own.predict_interval(4, x[:, :450], coverage=0.8)
    assert_allclose(bounds["a", 0.8, "upper"], upper[1, [0, 3]])
    assert_allclose(adapter.predict_quantiles(fh=[1, 4], alpha=0.5), forecast)


def test_it_runs_in_the_forecasting_benchmark(tmp_path):
    benchmark = ForecastingBenchmark()
    benchmark.add_estimator(SktimeForecaster())
    benchmark.add_estimator(NaiveForecaster())
    splitter = ExpandingWindowSplitter(np.arange(1, 6), initial_window=400, step_length=100)
    y = pd.Series(simulate("logistic", 600)[0])
    benchmark.add_task(lambda: y, splitter, [MeanAbsoluteError()])
    errors = benchmark.run(str(tmp_path / "results.csv"))["MeanAbsoluteError_mean"]
    assert errors[0] < 0.01 * errors[1]


def test_x_holds_the_inputs_and_absent_times_are_gaps():
    X = pd.DataFrame({"u": np.random.default_rng(0).normal(size=160)})
    y = (2 * X["u"] + X["u"].shift(1, fill_value=0)).rename("y")
    seen = X.index[:150].drop([40, 90])
    adapter = SktimeForecaster().fit(y[seen], X=X.loc[seen])
    assert_allclose(adapter.predict(fh=range(1, 11), X=X[150:]), y[150:], atol=0.05)
    with pytest.raises(ValueError, match="fitted with X"):
        adapter.predict(fh=[1])
