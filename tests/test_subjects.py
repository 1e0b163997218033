"""Subjects reach every inner split: from Recordings, from groups=, and by metadata routing."""

import numpy as np
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklchaos import (
    AmplitudeScaler,
    CNNClassifier,
    MLPClassifier,
    Recording,
    SegmentClassifier,
    Segmenter,
    TSFreshFeatures,
    compare,
)
from sklchaos.classifiers import _network
from sklchaos.sktime import SktimeClassifier
from tests.test_descriptions import Sizes

rng = np.random.default_rng(0)
GROUPS = rng.permutation(np.arange(20).repeat(6))
y = GROUPS % 2  # says nothing of the signal, which is each subject's own
X = np.tile(rng.normal(size=(20, 8)), 4)[GROUPS] + 0.01 * rng.normal(size=(120, 32))
RECORDINGS = [Recording(x, group=f"s{group}") for x, group in zip(X, GROUPS, strict=True)]

CNN = CNNClassifier((2,), epochs=1)
MODELS = {
    "network": CNN,
    "after steps": make_pipeline(AmplitudeScaler(), Segmenter(16), CNN),
    "after features": make_pipeline(
        Sizes().set_output(transform="pandas"), MLPClassifier((2,), epochs=1)
    ),
    "segments": SegmentClassifier(make_pipeline(AmplitudeScaler(), CNN), Segmenter(32)),
    "search": GridSearchCV(CNN, {"dropout": [0.1]}, cv=2),
    "stack": StackingClassifier([("cnn", CNN)], cv=2),
}


@pytest.fixture
def seen(monkeypatch):
    """For each validation split of a network, the rows that it saw for each group."""
    sizes, hold_out = [], _network.hold_out

    def spying(targets, groups, *rest):
        sizes.append(1 if groups is None else len(groups) / len(set(groups)))
        return hold_out(targets, groups, *rest)

    monkeypatch.setattr(_network, "hold_out", spying)
    return sizes


@pytest.mark.parametrize("name", MODELS)
def test_from_recordings(name, seen):
    sklearn.clone(MODELS[name]).fit(RECORDINGS, y)
    assert min(seen) > 2


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("routing", [False, True])
def test_from_compare(name, routing, seen):
    with sklearn.config_context(enable_metadata_routing=routing):
        assert compare(MODELS[name], X, y, GROUPS, cv=2, verbose=False).failures.empty
    assert min(seen) > 2


# scikit-learn's stack hands routed keywords to its final estimator too, which refuses them.
@pytest.mark.parametrize("name", sorted(MODELS.keys() - {"stack"}))
def test_by_metadata_routing(name, seen):
    with sklearn.config_context(enable_metadata_routing=True):
        options = {
            "cv": StratifiedGroupKFold(2),
            "params": {"groups": GROUPS},
            "error_score": "raise",
        }
        cross_validate(MODELS[name], X, y, **options)
    assert min(seen) > 2


def test_through_sktime_and_foreign_steps(seen):
    SktimeClassifier(CNN).fit(RECORDINGS, y)
    scaled = make_pipeline(Sizes(), StandardScaler(), MLPClassifier((2,), epochs=1))
    compare([scaled, SktimeClassifier(CNN)], RECORDINGS, y, cv=2, verbose=False)
    assert len(seen) == 5 and min(seen) > 2


def test_a_foreign_calibration_does_not_trust_a_leak():
    calibrated = CalibratedClassifierCV(KNeighborsClassifier(1))
    assert sklearn.clone(calibrated).fit(X, y).predict_proba(X).max(axis=1).mean() > 0.9
    model = SegmentClassifier(calibrated, Segmenter(8)).fit(RECORDINGS, y)
    assert model.predict_proba(RECORDINGS).max(axis=1).mean() < 0.75
    loss = compare(calibrated, X, y, GROUPS, scoring="neg_log_loss", verbose=False).summary()
    assert loss["neg_log_loss"].iloc[0] > -0.9


@pytest.mark.filterwarnings("ignore:No tsfresh feature is relevant")
def test_the_relevance_filter_counts_each_subject_once():
    def kept(X, **options):
        features = TSFreshFeatures(measures="minimal", fdr_level=0.05)
        return features.fit(X, y, **options).support_.sum()

    assert kept(X) > 1
    assert kept(RECORDINGS) == kept(X, groups=GROUPS) == 1


def test_a_missing_subject_is_refused():
    model = SegmentClassifier(LogisticRegression(), Segmenter(8))
    with pytest.raises(ValueError, match="Recording 1 has no group"):
        model.fit([RECORDINGS[0], Recording(X[1]), *RECORDINGS[2:]], y)
