import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_regressor
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sktime.benchmarking.classification import ClassificationBenchmark
from sktime.classification.feature_based import SummaryClassifier
from sktime.datatypes import convert_to
from sktime.regression.dummy import DummyRegressor
from sktime.transformations.exponent import ExponentTransformer
from sktime.transformations.summarize import SummaryTransformer
from sktime.utils.estimator_checks import check_estimator
from xgboost import XGBClassifier

from sklchaos import (
    BandpassFilter,
    ChaosDatasetLoader,
    DelayEmbedding,
    EntropyFeatures,
    Recording,
    SegmentClassifier,
    Segmenter,
    compare,
)
from sklchaos.sktime import (
    FromSktime,
    SktimeClassifier,
    SktimeRegressor,
    SktimeTransformer,
    grouped_folds,
)

rng = np.random.default_rng(0)
y = np.array(["wave", "noise"] * 4)
X = np.array(
    [np.sin(0.3 * np.arange(80) + i) if i % 2 == 0 else rng.normal(size=80) for i in range(8)]
)
X = X[:, None]
RAGGED = [x[:, : 60 + i] for i, x in enumerate(X)]
FEATURES = EntropyFeatures(measures="permutation")
NEAREST = KNeighborsClassifier(1)


@pytest.mark.parametrize("adapter", [SktimeClassifier, SktimeRegressor, SktimeTransformer])
def test_sktimes_own_checks(adapter):
    outcomes = check_estimator(adapter, raise_exceptions=True, verbose=False)
    assert set(outcomes.values()) == {"PASSED"}


@pytest.mark.parametrize("form", ["numpy3D", "df-list", "pd-multiindex", "nested_univ"])
def test_every_panel_gives_the_same_features(form):
    two_channels = np.concatenate([X, X[::-1]], axis=1)
    table = SktimeTransformer(FEATURES).fit_transform(convert_to(two_channels, form))
    assert_allclose(table, FEATURES.fit_transform(two_channels))
    assert table.columns.tolist() == FEATURES.get_feature_names_out().tolist()


def test_rows_keep_their_names_and_order():
    frames = {name: pd.DataFrame(x.T) for name, x in zip("hgfedcba", RAGGED, strict=True)}
    table = SktimeTransformer(FEATURES).fit_transform(pd.concat(frames))
    assert table.index.tolist() == list("hgfedcba")
    assert_allclose(table, FEATURES.fit_transform(RAGGED))


def test_series_stay_series():
    embedding = DelayEmbedding(3, 2)
    assert_array_equal(SktimeTransformer(embedding).fit_transform(X), embedding.fit_transform(X))
    with pytest.raises(ValueError, match="no form for windows"):
        SktimeTransformer(Segmenter(10)).fit_transform(X)


@pytest.mark.parametrize(
    "pipeline",
    [
        SktimeTransformer(make_pipeline(Segmenter(40), FEATURES)) * NEAREST,
        SktimeTransformer(DelayEmbedding(2, 1)) * SummaryClassifier(estimator=NEAREST),
        (SktimeTransformer(FEATURES) + SummaryTransformer()) * NEAREST,
    ],
)
def test_sktime_pipelines(pipeline):
    assert_array_equal(pipeline.fit(X[:4], y[:4]).predict(X[4:]), y[4:])


def test_a_bare_transformer_in_an_sktime_pipeline_names_the_adapter():
    with pytest.raises(ValueError, match="SktimeTransformer"):
        (FEATURES * SummaryClassifier()).fit(X, y)


@pytest.mark.parametrize(
    "final", [RidgeClassifier(), XGBClassifier(n_estimators=3, min_child_weight=0)]
)
def test_text_labels_and_probabilities(final):
    frames = [pd.DataFrame(x.T) for x in RAGGED]
    model = SktimeClassifier(make_pipeline(FEATURES, final)).fit(frames, y)
    assert_array_equal(model.predict(frames), y)
    assert_array_equal(model.classes_[model.predict_proba(frames).argmax(axis=1)], y)


def test_sktimes_classifiers_work_in_ours():
    theirs = SummaryClassifier(estimator=NEAREST)
    models = {"whole": theirs, "windows": SegmentClassifier(theirs, Segmenter(40))}
    summary = compare(models, X, y, cv=2, scoring=["accuracy", "roc_auc"]).summary()
    assert summary["accuracy"].tolist() == summary["roc_auc"].tolist() == [1, 1, 0.5]


def test_compare_hands_sktime_unequal_lengths():
    model = SktimeTransformer(FEATURES) * NEAREST
    assert compare(model, RAGGED, y, cv=2).summary()["accuracy"].tolist() == [1, 0.5]


def test_a_loader_goes_into_the_benchmark_on_the_folds_of_compare():
    loader = ChaosDatasetLoader("sinusoids", step=20, random_state=0)
    benchmark = ClassificationBenchmark()
    benchmark.add_estimator(SktimeClassifier(NEAREST))
    benchmark.add_task(loader, grouped_folds(loader, n_splits=3), [accuracy_score])
    (row,) = benchmark.run().to_dict("records")
    assert "sinusoids" in row["validation_id"]
    scores = [row[f"accuracy_score_fold_{fold}_test"] for fold in range(3)]
    assert_allclose(scores, compare(NEAREST, loader, cv=3).scores["accuracy"][:3])


def test_folds_are_grouped_and_stratified():
    groups = np.arange(36) // 3
    labels = groups < 3
    for train, test in grouped_folds(labels, groups, n_splits=3).split():
        assert not set(groups[train]) & set(groups[test])
        assert labels[test].mean() == 0.25


RECORDINGS = [Recording(x, 0.01, "Fz", units="uV", group=row) for row, x in enumerate(X)]
IN_MILLIVOLTS = [Recording(x / 1000, 0.01, "Fz", units="mV") for x in X]
SUMMARY = SummaryClassifier(estimator=NEAREST)


@pytest.mark.parametrize(
    "model",
    [
        SktimeTransformer(FEATURES) * NEAREST,
        SktimeTransformer(BandpassFilter()) * SktimeTransformer(FEATURES) * NEAREST,
        SktimeTransformer(BandpassFilter()) * SUMMARY,
        make_pipeline(BandpassFilter(), FromSktime(SUMMARY)),
        make_pipeline(FromSktime(SummaryTransformer()), NEAREST),
        make_pipeline(FromSktime(ExponentTransformer(3)), BandpassFilter(), FEATURES, NEAREST),
        SktimeClassifier(make_pipeline(BandpassFilter(), FromSktime(SUMMARY))),
        GridSearchCV(FromSktime(SUMMARY), {"estimator__estimator__p": [1, 2]}, cv=2),
    ],
)
def test_recordings_go_both_ways(model):
    assert_array_equal(clone(model).fit(RECORDINGS, y).predict(IN_MILLIVOLTS), y)
    assert compare(model, RECORDINGS, y, cv=2, verbose=False).failures.empty


def test_an_adapter_gives_recordings_for_recordings():
    output = SktimeTransformer(BandpassFilter()).fit_transform(RECORDINGS)
    assert [(r.dt, r.group) for r in output] == [(0.01, row) for row in range(len(X))]


def test_sktimes_regressor_is_one_of_scikit_learns():
    model = FromSktime(DummyRegressor()).fit(RECORDINGS, np.arange(8.0))
    assert is_regressor(model) and not hasattr(model, "transform")
    assert model.score(IN_MILLIVOLTS, np.arange(8.0)) == 0
    with pytest.raises(ValueError, match="need no adapter"):
        FromSktime(NEAREST).fit(X, y)
