"""The same calls on a cluster of worker processes on this machine's loopback."""

import os

import joblib
import numpy as np
import pytest
from dask.distributed import Client, get_task_stream
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from sklchaos import (
    ChaosAnomalyDetector,
    ChaosDatasetLoader,
    ChaosFeatures,
    ChaosForecaster,
    ChaosRegressor,
    GapFiller,
    RQAFeatures,
    Segmenter,
    compare,
)
from sklchaos.datasets import add_noise
from sklchaos.preprocessing import NoiseReducer

LOADER = ChaosDatasetLoader("chaos15", systems=["CHA_2", "OSC_1"], n_runs=6, random_state=0)


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as c:
        yield c


def features():
    return make_pipeline(Segmenter(200), RQAFeatures(3, 5)).fit_transform(WAVES)


def simulation():
    return LOADER.load().X


def comparison():
    model = make_pipeline(RQAFeatures(3, 5), DecisionTreeClassifier(random_state=0))
    result = compare({"rqa": model}, (WAVES, np.arange(20) % 2), cv=2, verbose=False)
    return result.confusion_counts().to_numpy()


def on_unequal_lengths():
    return ChaosFeatures().fit_transform([x[: 400 + 7 * k] for k, x in enumerate(WAVES)])


def regression():
    return ChaosRegressor(n_estimators=10).fit(WAVES, WAVES.std(axis=1)).predict(WAVES).round(6)


def anomalies():
    return ChaosAnomalyDetector().fit(WAVES).score_samples(WAVES[:, ::-1]).round(6)


def forecast():
    return ChaosForecaster().fit(WAVES[0, :300]).predict(20)


def cleaning():
    X = add_noise(WAVES[:2, :200], 0.1, random_state=0)
    X[:, 90:93] = np.nan
    return make_pipeline(GapFiller(), NoiseReducer()).fit_transform(X)


WAVES = np.sin(np.random.default_rng(0).normal(0, 0.3, (20, 600)).cumsum(axis=1))


WORK = [features, simulation, comparison, on_unequal_lengths, regression, anomalies, forecast]


@pytest.mark.parametrize("work", [*WORK, cleaning])
def test_the_workers_do_the_work_and_get_the_same_result(client, work):
    expected = work()
    with joblib.parallel_config(backend="dask"), get_task_stream(client) as tasks:
        result = work()
    np.testing.assert_array_equal(result, expected)
    assert any(task["status"] == "OK" for task in tasks.data)


def test_the_result_survives_a_killed_worker(client, tmp_path):
    here, marker = os.getpid(), tmp_path / "killed"

    class KillsOneWorker(RQAFeatures):
        def _measure_batch(self, windows):
            assert os.getpid() != here
            if not marker.exists():
                marker.touch()
                os._exit(1)
            return super()._measure_batch(windows)

    with joblib.parallel_config(backend="dask"):
        result = make_pipeline(Segmenter(200), KillsOneWorker(3, 5)).fit_transform(WAVES)
    assert marker.exists()
    np.testing.assert_array_equal(result, features())
