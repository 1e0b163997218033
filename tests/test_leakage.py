"""With random labels and 90% overlap, every documented way to cross-validate scores at chance.

Each patient has a waveform of their own, so a model that has seen any of it knows the label.
"""

import io
import pickle
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import accuracy_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sktime.benchmarking.classification import ClassificationBenchmark

from sklchaos import (
    EntropyFeatures,
    LeakageWarning,
    Recording,
    SegmentClassifier,
    Segmenter,
    compare,
    segment,
)
from sklchaos.evaluation._inputs import as_task
from sklchaos.sktime import SktimeClassifier, grouped_folds

N_PATIENTS, WINDOW, STEP = 100, 100, 10
rng = np.random.default_rng(0)
PATIENTS = np.arange(N_PATIENTS).repeat(2)
X = np.tile(rng.normal(size=(N_PATIENTS, 20)), 10)[PATIENTS]
X += 0.01 * rng.normal(size=X.shape)
y = rng.permutation(np.arange(N_PATIENTS) % 2)[PATIENTS]

FEATURES = EntropyFeatures(measures="patterns", pattern_dimension=4, delay=1)
PLAIN = make_pipeline(FEATURES, KNeighborsClassifier(1))
POOLING = make_pipeline(Segmenter(WINDOW, STEP), FEATURES, KNeighborsClassifier(1))
VOTING = SegmentClassifier(PLAIN, Segmenter(WINDOW, STEP))
SHUFFLED, GROUPED = StratifiedKFold(5, shuffle=True, random_state=0), StratifiedGroupKFold(3)
# Three standard errors of guessing once per patient.
CHANCE = pytest.approx(0.5, abs=1.5 / np.sqrt(N_PATIENTS))


def with_cross_val_score(model, X, y, groups):
    return cross_val_score(model, X, y, groups=groups, cv=GROUPED).mean()


def with_a_search(model, X, y, groups):
    (name,) = (name for name in model.get_params() if name.endswith("n_neighbors"))
    search = GridSearchCV(model, {name: [1, 2]}, cv=GROUPED, refit=False)
    return search.fit(X, y, groups=groups).best_score_


def with_compare(model, X, y, groups):
    return compare(model, X, y, groups, cv=3).summary()["accuracy"].iloc[0]


def with_sktime(model, X, y, groups):
    benchmark = ClassificationBenchmark()
    benchmark.add_estimator(SktimeClassifier(model))
    benchmark.add_task((X[:, None], y), grouped_folds(y, groups, n_splits=3), [accuracy_score])
    return benchmark.run()["accuracy_score_mean"].item()


@pytest.mark.parametrize("model", [POOLING, VOTING], ids=["pooling", "voting"])
def test_one_recording_per_patient_needs_no_groups(model):
    assert cross_val_score(model, X[::2], y[::2], cv=SHUFFLED).mean() == CHANCE
    assert with_compare(model, X[::2], y[::2], None) == CHANCE


@pytest.mark.parametrize("model", [POOLING, VOTING], ids=["pooling", "voting"])
@pytest.mark.parametrize("score", [with_cross_val_score, with_a_search, with_compare, with_sktime])
def test_patients_as_groups(score, model):
    assert score(model, X, y, PATIENTS) == CHANCE


@pytest.mark.parametrize("score", [with_cross_val_score, with_compare])
def test_windows_as_rows_with_their_groups(score):
    assert score(PLAIN, *segment(X[::2], y[::2], window=WINDOW, step=STEP)) == CHANCE
    assert score(PLAIN, *segment(X, y, groups=PATIENTS, window=WINDOW, step=STEP)) == CHANCE


def test_shuffled_windows_would_leak_and_compare_refuses_them():
    windows, labels, groups = segment(X[::2], y[::2], window=WINDOW, step=STEP)
    assert cross_val_score(PLAIN, windows, labels, cv=SHUFFLED).mean() > 0.95
    with pytest.raises(ValueError, match="trains and tests on group"):
        compare(PLAIN, windows, labels, groups, cv=KFold(shuffle=True, random_state=0))


def test_ignoring_the_patients_would_leak():
    assert cross_val_score(POOLING, X, y, cv=SHUFFLED).mean() > 0.8


RECORDINGS = [
    Recording(x, group=f"p{patient}", file=f"{row}.csv")
    for row, (x, patient) in enumerate(zip(X, PATIENTS, strict=True))
]


def accuracy(*data, **options):
    model = KNeighborsClassifier(1)
    return compare(model, *data, verbose=False, **options).summary()["accuracy"].iloc[0]


def test_a_feature_table_keeps_its_subjects():
    table = clone(FEATURES).set_output(transform="pandas").fit_transform(RECORDINGS)
    assert accuracy(table.to_numpy(), y) > 0.7
    assert accuracy(table, y) == CHANCE
    with pytest.raises(ValueError, match="set_index"):
        accuracy(table.reset_index(), y)
    with pytest.raises(ValueError, match='groups="file"'):
        accuracy(table.droplevel("subject"), y)


def test_a_table_and_its_labels_meet_by_their_index():
    table = clone(FEATURES).set_output(transform="pandas").fit_transform(RECORDINGS)
    table = table.assign(answer=y).rename_axis(index={"subject": "participant"})
    labels, shuffled = table["answer"], table.sample(frac=1, random_state=0)
    assert accuracy(shuffled, labels) == accuracy(shuffled, labels.groupby(level=0).max()) == 1
    assert accuracy(table.drop(columns="answer"), labels) == CHANCE
    with pytest.raises(ValueError, match="different indexes"):
        accuracy(shuffled, labels.droplevel("row").sort_index())


def test_labels_by_subject_meet_their_recordings():
    table = clone(FEATURES).set_output(transform="pandas").fit_transform(RECORDINGS)
    by_subject = table.assign(answer=y)["answer"].groupby("subject").max()[::-1]
    np.testing.assert_array_equal(as_task((RECORDINGS, by_subject), False).y, y)
    with pytest.raises(ValueError, match="lacks some of the subjects"):
        as_task((RECORDINGS, by_subject.iloc[1:]), False)


def test_files_of_unknown_subjects_are_not_scored():
    unknown = [replace(recording, group=None) for recording in RECORDINGS]
    with pytest.raises(ValueError, match=r"0\.csv"):
        accuracy(unknown, y)
    assert accuracy(unknown, y, PATIENTS) == CHANCE


@pytest.mark.parametrize("groups", [None, np.arange(len(y)) // 4])
def test_copies_stay_on_one_side(groups):
    twice, labels = np.tile(X[::2], (2, 1)), np.tile(y[::2], 2)
    assert accuracy(twice, labels, groups) == CHANCE
    with pytest.raises(ValueError, match="Row 0 and row 100 are identical"):
        accuracy(twice, np.r_[y[::2], 1 - y[::2]], groups)


@pytest.mark.parametrize(
    "copy_of",
    [
        lambda r: replace(r, signal=r.signal / 1000, units="mV"),
        lambda r: replace(r, signal=r.signal.astype(np.float32)),
    ],
)
def test_copies_are_found_after_rounding(copy_of):
    originals = [Recording(x, units="uV") for x in X[::2]]
    result = compare(
        PLAIN, originals + list(map(copy_of, originals)), np.tile(y[::2], 2), verbose=False
    )
    assert result.summary()["accuracy"].iloc[0] == CHANCE


def test_rows_that_only_begin_alike_are_no_copies():
    padded = np.pad(X, ((0, 0), (50, 0)))
    assert accuracy(padded, np.arange(len(y)) % 2) < 0.5
    assert accuracy(np.tile(padded[::2], (2, 1)), np.tile(y[::2], 2)) == CHANCE


def test_windows_of_recordings_know_their_source():
    rows = segment([Recording(x) for x in X[::2]], y[::2], window=WINDOW, step=50)
    assert compare(PLAIN, rows.X, rows.y, verbose=False).summary()["accuracy"].iloc[0] == CHANCE


def test_a_table_that_was_saved_as_text():
    coded = [replace(r, group=r.group[1:].zfill(3), file=None) for r in RECORDINGS]
    table = clone(FEATURES).set_output(transform="pandas").fit_transform(coded)
    read = pd.read_csv(io.StringIO(table.to_csv()))
    with pytest.raises(ValueError, match=r"set_index\(\['row'\], append=True"):
        accuracy(read.set_index("subject"), y)
    assert accuracy(read.set_index(["subject", "row"], append=True), y) == CHANCE
    with pytest.raises(ValueError, match="may be one"):
        accuracy(pd.concat([read.set_index(["subject", "row"])[::2], table[1::2]]), y)


def test_given_folds_train_on_no_copy_of_what_they_test():
    with pytest.warns(UserWarning, match="left out of its training"):
        assert accuracy(np.tile(X[::2], (2, 1)), np.tile(y[::2], 2), cv=SHUFFLED) == CHANCE


def test_rows_that_are_equal_by_chance_are_no_copies():
    answers = np.random.default_rng(0).integers(2, size=(len(y), 6))
    assert [accuracy(answers, y), accuracy(np.ones_like(X), y)] == [CHANCE, CHANCE]


@pytest.mark.parametrize("model", [POOLING, VOTING], ids=["pooling", "voting"])
def test_a_score_on_training_subjects_is_announced(model):
    some, labels = RECORDINGS[:24], np.arange(24) // 2 % 2
    fitted = pickle.loads(stored := pickle.dumps(clone(model).fit(some[::2], labels[::2])))
    assert b"p11" not in stored
    for score in (
        lambda: fitted.score(some[1::2], labels[1::2]),
        lambda: cross_val_score(model, some, labels, cv=SHUFFLED, scoring="f1"),
        lambda: cross_val_predict(model, some, labels, cv=SHUFFLED),
    ):
        with pytest.warns(LeakageWarning):
            score()
    with warnings.catch_warnings(action="error", category=LeakageWarning):
        fitted.predict(some)
        fitted.score(RECORDINGS[24:30], y[24:30])
        cross_val_score(model, some, labels, groups=PATIENTS[:24], cv=GROUPED, error_score="raise")
