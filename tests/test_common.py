"""scikit-learn's estimator checks, and our own rules, on everything that is public."""

import importlib
import inspect
import re

import numpy as np
import pytest
from numpydoc.docscrape import NumpyDocString
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

import sklchaos
from sklchaos import WindowFeatures
from sklchaos._core.batch import Batch

pytestmark = pytest.mark.filterwarnings("ignore")

PACKAGES = [
    "datasets", "preprocessing", "features", "classifiers", "regressors", "forecasting",
    "detection", "diagnosis", "evaluation", "measures", "plotting", "clustering", "statistics",
]  # fmt: skip
# By full name, since measures and datasets each have a lyapunov_spectrum.
PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (importlib.import_module(f"sklchaos.{name}") for name in PACKAGES)
    for name in package.__all__
}
ESTIMATORS = {
    value.__name__: value
    for value in PUBLIC.values()
    if inspect.isclass(value) and issubclass(value, BaseEstimator) and value is not WindowFeatures
}

QUICK_TRAINING = {"epochs": 5, "learning_rate": 0.05}
# Settings small enough for the checks' series of a few samples. Others run with their defaults.
SETTINGS = {
    "BandpassFilter": {"dt": 0.01},
    "BeatSegmenter": {"dt": 0.01},
    "BoxCountingFeatures": {"scales": (1, 2)},
    "ChaosAnomalyDetector": {"false_alarm_rate": 0.3, "preset": "fast"},
    "ChaosClassifier": {"n_estimators": 20},
    "ChaosRegressor": {"n_estimators": 20},
    "CNN2DClassifier": {"filters": (8,), **QUICK_TRAINING},
    "CNNClassifier": {"filters": (8,), **QUICK_TRAINING},
    "CouplingFeatures": {"measures": "phase_synchrony"},
    "DelayEmbedding": {"dimension": 1, "delay": 1},
    "EntropyFeatures": {"measures": "permutation", "pattern_dimension": 2, "delay": 1},
    "HRVFeatures": {"unit": "ms"},
    "LSTMClassifier": {"units": 8, **QUICK_TRAINING},
    "MLPClassifier": {"hidden": (8,), **QUICK_TRAINING},
    "MicrostateFeatures": {"size": 2, "recurrence_rate": 0.5},
    "NoiseReducer": {"dimension": 3, "n_neighbors": 8, "noise": 0.1},
    "OrdinalClassifier": {"estimator": DecisionTreeRegressor(random_state=0), "order": "sorted"},
    "PolarityCorrector": {"dt": 0.01},
    "RecurrenceNetworkFeatures": {"dimension": 1, "delay": 1},
    "RecurrencePlot": {"size": 4, "dimension": 1, "delay": 1},
    "Resampler": {"dt": 1, "new_dt": 0.5},
    "SegmentClassifier": {"estimator": LogisticRegression(), "segmenter": sklchaos.Segmenter(2)},
    "SegmentRegressor": {
        "estimator": DecisionTreeRegressor(random_state=0),
        "segmenter": sklchaos.Segmenter(2),
    },
    "Segmenter": {"window": 2},
    "SingularSpectrumFeatures": {"dimension": 2},
    "TSFreshFeatures": {"measures": {"maximum": None}},
}
# These measures need longer series than the checks give. A check may fail for that reason alone,
# and must pass once the series are lengthened.
NEED_LONG_SERIES = {
    "BeatSegmenter": 400,
    "ChaosAnomalyDetector": 32,
    "ChaosClassifier": 16,
    "ChaosClusterer": 16,
    "ChaosFeatures": 16,
    "ChaosRegressor": 16,
    "CouplingFeatures": 64,
    "CycleNormalizer": 800,
    "FractalFeatures": 128,
    "HRVFeatures": 32,
    "IntervalCleaner": 8,
    "LyapunovFeatures": 128,
    "NoiseReducer": 64,
    "NonlinearityFeatures": 64,
    "SingularSpectrumFeatures": 16,
    "SpectralFeatures": 64,
    "VisibilityFeatures": 16,
}

EXPECTED_FAILURES = {
    # As for scikit-learn's own forests: random draws of rows tell a weight from a repeated row.
    "ChaosClassifier": {"check_sample_weight_equivalence_on_dense_data"},
    "ChaosRegressor": {"check_sample_weight_equivalence_on_dense_data"},
    # These take the output for an array. Recordings differ in their beats, so it is a list.
    "BeatSegmenter": {
        "check_transformer_data_not_an_array",
        "check_transformer_general",
        "check_transformer_preserve_dtypes",
    },
}
# Its output is a list too, and uneven once the pickle check has put gaps in.
EXPECTED_FAILURES["IntervalCleaner"] = EXPECTED_FAILURES["BeatSegmenter"] | {
    "check_estimators_pickle"
}

# The gaps of the pickle check leave no cycle whole.
EXPECTED_FAILURES["CycleNormalizer"] = {"check_estimators_pickle"}


class Lengthened:
    """Mixes each short series into a fixed long one that has beats."""

    def _check(self, X, *args, **kwargs):
        if isinstance(X, Batch):
            return super()._check(X, *args, **kwargs)
        short = super()._check(X, *args, **kwargs).items
        t = np.arange(NEED_LONG_SERIES[type(self).__name__.removeprefix("Long")])
        carrier = np.exp(-((t % 80 - 40) ** 2) / 4) + 0.01 * np.sin(t**2)
        # Beats, cycles and regular intervals are found only if the carrier stays in sight.
        needs_carrier = re.search("Beat|Cycle|HRV|Interval", type(self).__name__)
        long = carrier + (0.01 if needs_carrier else 1) * np.tanh(short[..., t % short.shape[-1]])
        if "Coupling" in type(self).__name__:
            return Batch(np.concatenate([long, np.roll(long, 5, axis=-1)], axis=2), rank=3)
        # Intervals are positive.
        return Batch(long + ("Interval" in type(self).__name__), rank=2)


# At module level, where pickle finds them.
globals().update(
    {f"Long{n}": type(f"Long{n}", (Lengthened, ESTIMATORS[n]), {}) for n in NEED_LONG_SERIES}
)


def failures(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 15
    return {
        result["check_name"]: f"{result['exception']!r} {result['exception'].__context__!r}"
        for result in results
        if result["status"] == "failed"
    }


# DiagnosisClassifier comes trained and cannot learn the checks' labels, and ChaosForecaster takes
# one recording and no table. Their own tests run the checks that apply.
@pytest.mark.parametrize(
    "name", sorted(ESTIMATORS.keys() - {"DiagnosisClassifier", "ChaosForecaster"})
)
def test_estimator_checks(name):
    settings = SETTINGS.get(name, {})
    failed, expected = failures(ESTIMATORS[name](**settings)), EXPECTED_FAILURES.get(name, set())
    if name in NEED_LONG_SERIES:
        assert failed
        lacking = "too short|has 1 channel|no normal interval"
        assert {check for check, why in failed.items() if not re.search(lacking, why)} <= expected
        failed = failures(globals()[f"Long{name}"](**settings))
    assert failed.keys() == expected, failed


@pytest.mark.parametrize("name", PUBLIC)
def test_docstring_has_an_example_and_matches_the_signature(name):
    value = PUBLIC[name]
    sections = NumpyDocString(inspect.getdoc(value))
    assert any(">>>" in line for line in sections["Examples"])
    if inspect.isfunction(value) or value in ESTIMATORS.values():
        named = [n.strip(" *\\") for entry in sections["Parameters"] for n in entry.name.split(",")]
        assert sorted(named) == sorted(inspect.signature(value).parameters)
