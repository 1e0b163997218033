import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sktime.classification.feature_based import SummaryClassifier
from sktime.transformations.series.exponent import ExponentTransformer
from sktime.transformations.series.summarize import SummaryTransformer
from xgboost import XGBClassifier

from sklchaos import CNNClassifier, Recording, SegmentClassifier, Segmenter


class FirstSample(ClassifierMixin, BaseEstimator):
    """Takes a window's first sample for the probability of the second class."""

    def fit(self, X, y, groups=None):
        self.classes_, self.y_, self.groups_, self.X_ = np.unique(y), y, groups, X
        return self

    def predict_proba(self, X):
        return np.c_[1 - X[:, 0], X[:, 0]]


def voter(segmenter=None, **options):
    model = SegmentClassifier(FirstSample(), segmenter or Segmenter(2), **options)
    return model.fit([np.zeros(4), np.ones(4)], ["a", "b"])


def windows_of(*probabilities):
    return [np.repeat(probabilities, 2)]


def test_soft_and_hard_votes_can_disagree():
    X = windows_of(0.4, 0.4, 1.0)
    assert_allclose(voter().predict_proba(X), [[0.4, 0.6]])
    assert_allclose(voter(voting="hard").predict_proba(X), [[2 / 3, 1 / 3]])
    assert [*voter().predict(X), *voter(voting="hard").predict(X)] == ["b", "a"]


def test_a_tied_hard_vote_goes_to_the_surer_side():
    X = windows_of(0.4, 0.9) + windows_of(0.1, 0.6)
    assert voter(voting="hard").predict(X).tolist() == ["b", "a"]


def test_windows_keep_their_times_across_a_gap():
    model = voter(Segmenter(2, gaps="skip"))
    first, second = model.predict_windows(windows_of(0.1, np.nan, 0.8) + windows_of(0.3), dt=10)
    assert first["b"].to_dict() == {5: 0.1, 45: 0.8}
    assert second["a"].to_dict() == {5: 0.7}


def test_a_dt_that_contradicts_the_fitted_rate_is_refused():
    X = [Recording(np.full((1, 4), level), 0.5) for level in (0.0, 1.0)]
    model = SegmentClassifier(DecisionTreeClassifier(), Segmenter(2)).fit(X, ["a", "b"])
    assert model.predict_windows(X, dt=0.5)[0].index.tolist() == [0.25, 1.25]
    with pytest.raises(ValueError, match=r"dt=2 was given, but the recordings state dt=0\.5"):
        model.predict_windows(X, dt=2)


def test_a_users_segmenter_can_give_times():
    class Pairs(FunctionTransformer):
        def window_starts(self, X):
            return [np.arange(0, x.shape[-1], 2) for x in X]

    model = voter(Pairs(lambda X: [x.reshape(-1, 1, 2) for x in X]))
    assert model.predict_windows(windows_of(0.1, 0.8))[0]["b"].to_dict() == {0.5: 0.1, 2.5: 0.8}


def test_a_segmenter_without_times_numbers_its_windows():
    model = voter(FunctionTransformer(lambda X: [x.reshape(-1, 1, 2) for x in X]))
    (table,) = model.predict_windows(windows_of(0.1, 0.8))
    assert (table.index.name, table["b"].to_dict()) == ("window", {0: 0.1, 1: 0.8})


def test_prediction_in_blocks_keeps_windows_with_their_recordings(monkeypatch):
    monkeypatch.setattr("sklchaos._learners.segments.PREDICTION_VALUES", 4)
    X = windows_of(0.1, 0.2, 0.3) + windows_of(0.9) + windows_of(0.5, 0.7)
    assert_allclose(voter().predict_proba(X)[:, 1], [0.2, 0.9, 0.6])


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(("equal_weight", "share"), [("recordings", 0.5), ("windows", 0.9)])
@pytest.mark.parametrize(
    "estimator", [DummyClassifier(), make_pipeline(StandardScaler(), DummyClassifier())]
)
def test_a_long_recording_outweighs_only_if_asked(estimator, equal_weight, share, routing):
    model = SegmentClassifier(estimator, Segmenter(2), equal_weight=equal_weight)
    with config_context(enable_metadata_routing=routing):
        model.fit([np.ones(18), np.ones(2)], [0, 1])
    assert model.predict_proba([np.ones(2)])[0, 0] == pytest.approx(share)


def test_without_sample_weight_windows_are_repeated_and_stay_in_their_group():
    model = SegmentClassifier(FirstSample(), Segmenter(2))
    inner = model.fit([np.arange(8), np.arange(4)], [0, 1]).estimator_
    assert inner.X_[:, 0].tolist() == [0, 2, 4, 6, 0, 0, 2, 2]
    assert inner.groups_.tolist() == inner.y_.tolist() == [0] * 4 + [1] * 4
    inner = model.fit([np.arange(2), np.arange(2)], [0, 1], groups=["p", "q"]).estimator_
    assert inner.groups_.tolist() == ["p", "q"]


@pytest.mark.parametrize(
    "estimator",
    [
        RidgeClassifier(),
        XGBClassifier(n_estimators=5),
        CNNClassifier((4,), epochs=10, learning_rate=0.05, random_state=0),
        SummaryClassifier(estimator=KNeighborsClassifier()),
        ExponentTransformer(2) * SummaryClassifier(estimator=KNeighborsClassifier()),
        SummaryTransformer() * KNeighborsClassifier(),
    ],
    ids=["no probabilities", "xgboost", "network", "sktime", "sktime pipeline", "mixed pipeline"],
)
def test_any_classifier_works_on_unequal_multichannel_recordings(estimator):
    rng = np.random.default_rng(0)
    y = ["low", "high"] * 3
    X = [rng.normal(5 * (i % 2), 1, (2, 40 + 5 * i)) for i in range(6)]
    model = SegmentClassifier(estimator, Segmenter(10)).fit(X[:4], y[:4])
    assert model.predict(X[4:]).tolist() == y[4:]


def test_overlapping_windows_with_random_labels_score_at_chance():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 200)).cumsum(axis=1), rng.permutation(100) % 2
    model = SegmentClassifier(KNeighborsClassifier(1), Segmenter(100, step=10))
    assert cross_val_score(model, X, y).mean() < 0.62


def test_a_search_reaches_the_window():
    X = np.sin(np.resize([0.2, 1.3], 8)[:, None] * np.arange(100))
    model = SegmentClassifier(KNeighborsClassifier(1), Segmenter())
    search = GridSearchCV(model, {"segmenter__window": [10, 20]}, cv=2).fit(X, [0, 1] * 4)
    assert search.best_score_ == 1


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="segmenter must return"):
        voter(FunctionTransformer())
    with pytest.raises(ValueError, match="voting"):
        voter(voting="most")
    with pytest.raises(ValueError, match="Recording 1 contains NaN"):
        voter().predict(windows_of(0.1) + windows_of(np.nan))
    with pytest.raises(ValueError, match="larger step"):
        SegmentClassifier(FirstSample(), Segmenter(1000, 1)).fit(np.ones((2, 200_000)), [0, 1])
