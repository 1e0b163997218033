"""The main job, end to end."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline, make_union

from sklchaos import ChaosDatasetLoader, DelayEmbedding, EntropyFeatures, RQAFeatures, Segmenter

pytestmark = pytest.mark.filterwarnings("ignore::sklchaos.features.UndefinedMeasureWarning")


@pytest.fixture(scope="module")
def data():
    systems = ["CHA_2", "CHA_4", "OSC_1", "QPS_1"]
    return ChaosDatasetLoader("chaos15", systems=systems, n_runs=6, random_state=0).load()


def main_pipeline(classifier=None):
    classifier = classifier or RandomForestClassifier(20, random_state=0)
    return make_pipeline(Segmenter(200), DelayEmbedding(3, 5), RQAFeatures(), classifier)


FORMS = {
    "equal": lambda X: X,
    "unequal": lambda X: [x[: 600 + 7 * i] for i, x in enumerate(X)],
    "multivariate": lambda X: np.stack([X, np.gradient(X, axis=1)], axis=1),
    "unequal frames": lambda X: [
        pd.DataFrame({"x": x, "v": np.gradient(x)})[: 600 + 7 * i] for i, x in enumerate(X)
    ],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("embed", [DelayEmbedding(3, 5), "passthrough"], ids=["given", "learnt"])
def test_every_form_of_input_is_classified(data, form, embed):
    model = main_pipeline().set_params(delayembedding=embed)
    X, folds = FORMS[form](data.X), StratifiedGroupKFold(2)
    assert cross_val_score(model, X, data.y, groups=data.runs, cv=folds).mean() > 0.9


def test_grid_search_in_two_processes(data):
    grid, folds = {"segmenter__window": [100, 200]}, StratifiedGroupKFold(2)
    search = GridSearchCV(main_pipeline(), grid, cv=folds, n_jobs=2, error_score="raise")
    assert search.fit(data.X, data.y, groups=data.runs).best_score_ > 0.9


def test_xgboost(data):
    from xgboost import XGBClassifier

    model = main_pipeline(XGBClassifier(n_estimators=10, n_jobs=1)).fit(data.X[::2], data.y[::2])
    assert model.score(data.X[1::2], data.y[1::2]) > 0.85


def test_a_union_gives_a_named_table(data):
    union = make_union(RQAFeatures(), EntropyFeatures(pooling=["mean", "std"]))
    steps = make_pipeline(Segmenter(200), DelayEmbedding(2, 5), union)
    table = clone(steps).set_output(transform="pandas").fit_transform(data.X[:4])
    np.testing.assert_array_equal(table, steps.fit_transform(data.X[:4]))
    assert list(table) == list(steps.get_feature_names_out())
    assert table.columns[1] == "rqafeatures__det"


def test_real_appliances():
    from sktime.datasets import load_acsf1

    train, test = (load_acsf1(split, return_type="numpy3D") for split in ("train", "test"))
    # Chance is 0.1. MiniRocket, which also sees the shapes, scores about 0.9.
    features = make_union(RQAFeatures(pooling=["mean", "std"]), EntropyFeatures())
    model = make_pipeline(Segmenter(200), features, RandomForestClassifier(50, random_state=0))
    assert model.fit(*train).score(*test) > 0.8
