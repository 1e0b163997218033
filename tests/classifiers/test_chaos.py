import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from scipy.stats import zscore
from sklearn import config_context
from sklearn.metrics import recall_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklchaos import ChaosClassifier, ChaosFeatures, Recording, measures
from sklchaos._learners import bank_estimator, bank_table
from sklchaos._learners.explanation._search import Evidence, PendingEvidence


def small(**options):
    return ChaosClassifier(**{"n_estimators": 25} | options)


def correlated(counts, memories=(0.0, 0.8), length=100, seed=0):
    """First-order autoregressions whose coefficient depends on the class."""
    rng, y = np.random.default_rng(seed), np.repeat(np.arange(len(counts)), counts)
    return np.array([lfilter([1], [1, -memories[c]], rng.normal(size=length)) for c in y]), y


def test_noisy_chaos_is_told_from_noise_of_the_same_spectrum_and_values():
    rng = np.random.default_rng(0)
    orbits = [rng.uniform(0.1, 0.9, 60)]
    for _ in range(199):
        orbits.append(3.99 * orbits[-1] * (1 - orbits[-1]))
    X, y = np.transpose(orbits) + rng.normal(0, 0.1, (60, 200)), np.arange(60) % 2
    X[y == 1] = [measures.surrogates(x, 1, random_state=rng)[0] for x in X[y == 1]]
    assert small().fit(X[:20], y[:20]).score(X[20:], y[20:]) == 1


def test_probabilities_are_calibrated_where_the_classes_overlap():
    model = small().fit(*correlated([100, 100], (0.0, 0.2)))
    X, y = correlated([500, 500], (0.0, 0.2), seed=1)
    probabilities = model.predict_proba(X)
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == y
    assert_allclose(probabilities.sum(axis=1), 1)
    assert 0.75 < right.mean() < 0.87  # the best possible is about 0.84
    for half in confidence < np.median(confidence), confidence >= np.median(confidence):
        assert confidence[half].mean() == pytest.approx(right[half].mean(), abs=0.07)


def test_random_labels_give_no_confidence():
    model = small().fit(*correlated([50, 50], (0, 0)))
    assert model.predict_proba(correlated([200], seed=1)[0]).max(axis=1).mean() < 0.62


def test_class_weights_raise_the_recall_of_a_rare_class():
    train, (X, y) = correlated([300, 15], (0, 0.25)), correlated([200, 200], (0, 0.25), seed=1)
    plain, auto, balanced = (
        recall_score(y, small(class_weight=weight).fit(*train).predict(X), average=None)
        for weight in (None, "auto", "balanced")
    )
    assert plain[1] < auto[1] < balanced[1]
    assert min(auto.mean(), balanced.mean()) > 0.75


@pytest.mark.parametrize("counts", [(1, 1), (2, 2), (1, 20), (3, 30)])
def test_tiny_classes_are_learned(counts):
    model = small().fit(*correlated(counts, (-0.8, 0.9), length=300))
    assert model.score(*correlated([20, 20], (-0.8, 0.9), length=300, seed=1)) > 0.95


@pytest.mark.filterwarnings("error")
def test_many_classes_of_two_recordings():
    rng, y = np.random.default_rng(0), np.tile(np.arange(20), 3)
    X = np.sin(np.outer(0.1 + y / 8, np.arange(200))) + rng.normal(0, 0.5, (60, 200))
    assert small().fit(X[:40], y[:40]).score(X[40:], y[40:]) == 1


def test_a_recording_of_weight_zero_is_left_out():
    X, y = correlated([8, 8, 4], (0, 0.8, -0.8))
    weighted = small().fit(X, y, sample_weight=y < 2).predict_proba(X)
    assert_allclose(weighted[:, :2], small().fit(X[:16], y[:16]).predict_proba(X))
    assert not weighted[:, 2].any()


def test_unequal_lengths_and_text_labels():
    X, y = correlated([30, 30], length=400)
    lengths = np.random.default_rng(0).integers(30, 400, 60)
    X, y = [x[:n] for x, n in zip(X, lengths, strict=True)], np.array(["white", "red"])[y]
    assert small().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.95


def test_a_prediction_depends_on_neither_the_batch_nor_the_workers():
    X, y = correlated([10, 10], (0, 0.2))
    model, new = small().fit(X, y), correlated([4], seed=1)[0]
    together = model.predict_proba(new)
    assert_allclose([model.predict_proba([x])[0] for x in new], together, atol=1e-9)
    assert_array_equal(small(n_jobs=2).fit(X, y).predict_proba(new), together)
    assert not np.allclose(small(random_state=1).fit(X, y).predict_proba(new), together)


def test_gain_counts_only_with_amplitude():
    X, y = correlated([30, 30], (0, 0))
    louder = X * (1 + y[:, None])
    model = small().fit(louder[::2], y[::2])
    assert model.score(louder[1::2], y[1::2]) == 1
    assert model.importances()["amplitude"] > 0.9
    blind = small(amplitude=False).fit(louder, y)
    assert_allclose(blind.predict_proba(1e-6 * X + 3), blind.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("unit", [1.0, 1e-13])
def test_the_precision_that_recordings_were_standardised_in_is_no_evidence(unit):
    rows, y = np.random.default_rng(0).normal(size=(300, 100)), np.arange(300) % 2
    X = unit * np.where(y[:, None], zscore(rows.astype(np.float32), axis=1), zscore(rows, axis=1))
    model = small(families=["amplitude"])
    assert model.fit(X[:100], y[:100]).score(X[100:], y[100:]) < 0.6
    X += 1e-4 * unit * y[:, None]
    assert model.fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.95


def test_importances_point_to_the_channel_and_the_scale():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = rng.normal(size=(60, 2, 512))
    X[y == 1, 1] += 0.6 * np.sin(2 * np.pi * np.arange(512) / 36 + rng.uniform(0, 7, (30, 1)))
    model = small(amplitude=False).fit(X, y)
    assert model.importances("channel")["ch1"] > 0.9
    assert model.importances("scale")[[8, 16]].sum() > 0.6
    assert model.importances(["family", "scale"]).sum() == pytest.approx(1)
    by_column = model.importances("column")[model.features_.get_feature_names_out()]
    assert_allclose(by_column, model.feature_importances_)


def test_classes_that_differ_only_in_coupling():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = rng.normal(size=(60, 2, 100))
    X[y == 1, 1] = 0.7 * X[y == 1, 0] + np.sqrt(0.51) * X[y == 1, 1]
    model = small().fit(X[:30], y[:30])
    assert model.score(X[30:], y[30:]) == 1
    assert model.importances().index[0] == "coupling"


def test_a_search_computes_each_row_once(tmp_path, monkeypatch):
    sizes, measure = [], ChaosFeatures._measure_batch

    def counting(self, windows):
        sizes.append(len(windows))
        return measure(self, windows)

    monkeypatch.setattr(ChaosFeatures, "_measure_batch", counting)
    search = GridSearchCV(small(n_estimators=5, memory=tmp_path), {"random_state": [0, 1]}, cv=5)
    assert search.fit(*correlated([10, 10])).best_score_ > 0.9
    assert sum(sizes) == 20


@pytest.mark.parametrize(
    ("options", "weights", "message"),
    [
        ({"n_estimators": 10**9}, None, "n_estimators"),
        ({"class_weight": "equal"}, None, "class_weight"),
        ({}, [1, 2], "sample_weight has shape"),
        ({}, [1, -1, 1, 1], "negative"),
    ],
)
def test_refusals(options, weights, message):
    with pytest.raises(ValueError, match=message):
        small(**options).fit(*correlated([2, 2]), sample_weight=weights)


@pytest.mark.parametrize("lengths", [(190, 200), (100, 200)])
def test_length_is_no_evidence(lengths):
    rng, y = np.random.default_rng(0), np.arange(260) % 2
    X = [rng.normal(size=lengths[k]) for k in y]
    assert small().fit(X[:60], y[:60]).score(X[60:], y[60:]) < 0.6


def test_the_number_of_windows_is_no_evidence():
    rng, y = np.random.default_rng(0), np.arange(260) % 2
    X = [rng.normal(size=(2 + 4 * k, 1, 40)) for k in y]
    assert small().fit(X[:60], y[:60]).score(X[60:], y[60:]) < 0.6


def test_dynamics_are_still_learned_where_the_lengths_differ_by_class():
    X, y = correlated([40, 40], length=300)
    model = small().fit([x[: 100 + 200 * k] for x, k in zip(X[::2], y[::2], strict=True)], y[::2])
    swapped = [x[: 300 - 200 * k] for x, k in zip(X[1::2], y[1::2], strict=True)]
    assert model.score(swapped, y[1::2]) == 1


def test_short_input_gets_unsure_answers_and_far_shorter_none():
    X, y = correlated([20, 20], length=400)
    model = small().fit(X[:, None], y)
    confidence = [model.predict_proba(X[:, None, :n]).max(axis=1).mean() for n in (60, 200, 400)]
    assert confidence == sorted(confidence)
    assert confidence[0] < 0.75
    batch = [X[0], X[1, :20], X[-1]]
    with pytest.raises(ValueError, match="Recording 1 is too short"):
        model.predict(batch)
    model.set_params(too_short="nan")
    assert_array_equal(model.predict(batch), [0, np.nan, 1])
    assert_array_equal(np.isnan(model.predict_proba(batch)).all(axis=1), [False, True, False])


def test_the_order_of_the_rows_changes_nothing():
    (X, y), new = correlated([30, 30], (0, 0.2)), correlated([9], seed=1)[0]
    order = np.random.default_rng(0).permutation(60)
    expected = small().fit(X, y).predict_proba(new)
    assert_allclose(small().fit(X[order], y[order]).predict_proba(new), expected, atol=1e-6)


def subjects(count, each, seed):
    """Each subject has a resonance of its own, and a label that means nothing."""
    rng = np.random.default_rng(seed)
    poles = zip(rng.uniform(0.2, 2.5, count), rng.uniform(0.7, 0.97, count), strict=True)
    X = [
        lfilter([1], [1, -2 * r * np.cos(w), r * r], rng.normal(size=(each, 100))) for w, r in poles
    ]
    groups = np.repeat(np.arange(count), each)
    return np.vstack(X), groups % 2, groups


def test_confidence_holds_for_new_subjects_however_the_groups_arrive():
    (X, y, groups), new = subjects(20, 10, seed=0), subjects(100, 1, seed=1)[0]
    expected = small().fit(X, y, groups=groups).predict_proba(new)
    assert (
        expected.max(axis=1).mean()
        < 0.62
        < 0.72
        < small().fit(X, y).predict_proba(new).max(1).mean()
    )
    recordings = [Recording(x, group=f"s{g}") for x, g in zip(X, groups, strict=True)]
    assert_allclose(small().fit(recordings, y).predict_proba(new), expected, atol=1e-5)
    with config_context(enable_metadata_routing=True):
        assert_allclose(
            make_pipeline(small()).fit(X, y, groups=groups).predict_proba(new), expected
        )


def test_groups_that_cannot_be_held_out_give_a_warning():
    X, y = correlated([10, 10])
    with pytest.warns(UserWarning, match="none can be held out"):
        assert small().fit(X, y, groups=y).score(*correlated([10, 10], seed=1)) == 1


def test_two_covariates_that_matter_only_together_are_not_drowned():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 500))
    y = a * b > 0
    X = [
        Recording(rng.normal(size=100), covariates={"a": p, "b": q})
        for p, q in zip(a, b, strict=True)
    ]
    model = small(n_estimators=100).fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.9
    assert model.importances().index[0] == "covariates"


def test_a_large_table_is_measured_in_parts(monkeypatch):
    monkeypatch.setattr(bank_table, "PART_VALUES", 1)
    X, y = correlated([300, 300], length=30)
    model = small().fit(X, y)
    assert model.score(*correlated([100, 100], length=30, seed=1)) > 0.93
    assert_allclose(model.predict_proba(X)[::50], model.predict_proba(X[::50]), atol=1e-9)


def test_of_many_rows_a_sample_is_measured_and_the_classes_keep_their_shares(monkeypatch):
    monkeypatch.setattr(bank_estimator, "MAX_ROWS", 120)
    model = small(class_weight=None).fit(*correlated([900, 100], (0, 0), length=30))
    assert len(model._ensemble.members["trees"].columns) < 25 * 2 * 120
    new = correlated([100], length=30, seed=1)[0]
    assert model.predict_proba(new)[:, 0].mean() == pytest.approx(0.9, abs=0.05)


def test_too_many_classes_are_refused_before_anything_is_measured(monkeypatch):
    monkeypatch.delattr(ChaosFeatures, "_learn")
    with pytest.raises(ValueError, match=r"3,000 classes.*use ChaosRegressor"):
        small().fit(np.random.default_rng(0).normal(size=(3000, 50)), np.arange(3000))


def test_findings_wait_until_they_are_asked_for_or_stored():
    X, y = correlated([20, 20])
    asked, stored = small().fit(X, y), pickle.loads(pickle.dumps(small().fit(X, y)))
    assert isinstance(asked._evidence, PendingEvidence)
    assert isinstance(stored._evidence, Evidence)
    assert len(asked.explain().findings)
    assert str(asked.explain()) == str(stored.explain())


def test_two_channels_that_are_coupled_are_found_among_many():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    X = rng.normal(size=(80, 32, 64))
    X[y == 1, 20] = 0.6 * X[y == 1, 3] + 0.8 * X[y == 1, 20]
    model = small().fit(X[:40], y[:40])
    assert model.score(X[40:], y[40:]) > 0.9
    assert model.explain().findings["channel"][0] == "ch3 and ch20"
