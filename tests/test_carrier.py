"""What is known of a recording reaches the far end of every step, under every wrapper."""

import copy
import pickle
import warnings
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sleepecg import get_toy_ecg

import sklchaos as sc
from sklchaos import DescriptionWarning, Recording, features, forecasting, preprocessing, segment
from sklchaos._core.estimators import SeriesTransformer
from sklchaos.datasets import RecordingList
from tests.test_descriptions import Sizes

pytestmark = pytest.mark.filterwarnings("ignore::sklchaos.LeakageWarning")

y = np.arange(8) % 2
t = np.arange(700) / 100
NOTES = pd.DataFrame({"onset": 0.4 + 0.8 * np.arange(9), "duration": 0.0, "label": "beat"})


def record(row):
    rng = np.random.default_rng(row)
    beats = np.exp(-((((t + row / 10) % 0.8 - 0.4) / 0.02) ** 2))
    signal = beats + rng.normal(0, 0.01, (2, len(t)))
    known = {"group": f"s{row // 2}", "file": f"{row}.edf", "covariates": {"row": row}}
    return Recording(signal, 0.01, ["I", "II"], units="mV", annotations=NOTES, **known)


X = RecordingList(map(record, range(len(y))))
RR = 0.8 + 1e-4 * np.sin(np.arange(700))
INTERVALS = RecordingList(
    replace(r, signal=RR, channel_names="rr", units="s", times=0.8 * np.arange(700))
    for r in X
)  # fmt: skip
WHOLE = {"dt": 0.01, "channel_names": ["I", "II"], "units": ["mV", "mV"]}
# Each step, and what it changes.
STEPS = {
    "AmplitudeScaler": (sc.AmplitudeScaler(), {"units": None}),
    "BandpassFilter": (sc.BandpassFilter(), {}),
    "BeatSegmenter": (sc.BeatSegmenter(), {}),
    "CycleNormalizer": (preprocessing.CycleNormalizer(20, events="beat"), {"dt": 1 / 20}),
    "DelayEmbedding": (
        sc.DelayEmbedding(2, 1),
        {"channel_names": ["I_lag0", "I_lag1", "II_lag0", "II_lag1"], "units": ["mV"] * 4},
    ),
    "GapFiller": (sc.GapFiller(), {}),
    "IntervalCleaner": (
        preprocessing.IntervalCleaner(),
        {"channel_names": ["rr"], "units": ["s"], "dt": None},
    ),
    "NoiseReducer": (sc.NoiseReducer(3, n_neighbors=5, noise=0.05), {}),
    "PolarityCorrector": (sc.PolarityCorrector(), {}),
    "RecurrencePlot": (
        sc.RecurrencePlot(2),
        {"dt": None, "channel_names": ["ch0", "ch1"], "units": None},
    ),
    "Resampler": (sc.Resampler(new_dt=0.02), {"dt": 0.02}),
    "Segmenter": (sc.Segmenter(100, 50), {}),
}


class FarEnd(ClassifierMixin, BaseEstimator):
    """Fails unless each recording that reaches it says all that it should."""

    def __init__(self, expected=None):
        self.expected = expected

    def fit(self, X, y):
        self.predict_proba(X)
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        rows = np.array([int(recording.covariates["row"]) for recording in X])
        for row, recording in zip(rows, X, strict=True):
            assert (recording.group, recording.file) == (f"s{row // 2}", f"{row}.edf")
            is_in_cycles, notes = recording.dt == 1 / 20, recording.annotations
            assert np.allclose(notes["onset"], np.arange(8) if is_in_cycles else NOTES["onset"])
            assert set(notes["label"]) == {"beat"}
            assert {name: getattr(recording, name) for name in self.expected} == self.expected
            if recording.signal.ndim == 3:
                assert len(recording.spans.starts) == len(recording.signal)
        return np.eye(2)[rows % 2]

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


WRAPPERS = {
    "search": lambda model, n_jobs: GridSearchCV(model, {}, cv=2, n_jobs=n_jobs),
    "vote": lambda model, n_jobs: VotingClassifier([("a", model), ("b", model)], n_jobs=n_jobs),
    "stack": lambda model, n_jobs: StackingClassifier([("a", model)], cv=2, n_jobs=n_jobs),
    "calibration": lambda model, n_jobs: CalibratedClassifierCV(model, cv=2, n_jobs=n_jobs),
    "one against the rest": lambda model, n_jobs: OneVsRestClassifier(model, n_jobs=n_jobs),
}  # fmt: skip


def test_every_public_step_is_tried():
    public = (
        getattr(m, name) for m in (preprocessing, forecasting, features) for name in m.__all__
    )
    steps = {c.__name__ for c in public if isinstance(c, type) and issubclass(c, SeriesTransformer)}
    assert steps == set(STEPS)


@pytest.mark.xdist_group("workers")
@pytest.mark.filterwarnings("error::sklchaos.DescriptionWarning")
@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("name", STEPS)
def test_the_description_is_whole_at_the_far_end(name, n_jobs, tmp_path):
    step, changes = STEPS[name]
    given = INTERVALS if name == "IntervalCleaner" else X
    end = FarEnd(WHOLE | changes)
    models = [make_pipeline(step, wrap(end, n_jobs)) for wrap in WRAPPERS.values()]
    models += [wrap(make_pipeline(step, end), n_jobs) for wrap in WRAPPERS.values()]
    models += [make_pipeline(step, end, memory=str(tmp_path))] * 2
    for model in models:
        assert_array_equal(clone(model).fit(given, y).predict(given), y)
    output = clone(step).fit_transform(given)
    assert_array_equal(cross_val_predict(end, output, y, cv=2, n_jobs=n_jobs), y)


@pytest.mark.parametrize("name", sorted(STEPS.keys() - {"IntervalCleaner"}))
def test_arrays_give_arrays_with_the_same_samples(name):
    step = preprocessing.CycleNormalizer(20) if name == "CycleNormalizer" else clone(STEPS[name][0])
    described = step.fit_transform(X)
    bare = (step.set_params(dt=0.01) if hasattr(step, "dt") else step).fit_transform(X.to_numpy())
    for recording, array in zip(described, bare, strict=True):
        assert type(array) is np.ndarray
        assert_array_equal(recording.signal, array)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_table_names_its_channels_subjects_and_files(n_jobs):
    union = make_union(Sizes(), sc.CouplingFeatures(measures="phase_synchrony"), n_jobs=n_jobs)
    steps = make_pipeline(sc.BandpassFilter(), union, StandardScaler())
    table = steps.set_output(transform="pandas").fit_transform(X)
    assert [name.partition("__")[2] for name in table] == [
        "I_size", "I_slope", "II_size", "II_slope", "I_II_phase_synchrony"
    ]  # fmt: skip
    assert table.index.names == ["subject", "file", "row"]
    assert table.index[3] == ("s1", "3.edf", 3)
    windows = sc.Segmenter(350).fit_transform(X)
    along = Sizes().fit(windows).transform_windows(windows)
    assert along.loc["s1", "end"].tolist() == [3.5, 7, 3.5, 7]


def test_the_list_is_indexed_like_its_array():
    array = np.array([recording.signal for recording in X])
    assert (X.shape, X.ndim) == (array.shape, 3)
    keys = np.s_[:, 0], np.s_[2, 1, 5:9], np.s_[..., ::7], np.s_[[1, 3], :, 4], np.s_[1:3, None]
    with warnings.catch_warnings(action="ignore", category=DescriptionWarning):
        for key in keys:
            assert_array_equal(X[key], array[key], strict=True)
    for rows in X[y == 1], X[y == 1, ...], X[1::2, :], X[[1, 3]] + X[5::2]:
        assert type(rows) is RecordingList
        assert [recording.file for recording in rows] == ["1.edf", "3.edf", "5.edf", "7.edf"]


def test_the_list_is_an_ordinary_value():
    rows = segment(
        [replace(X[0], signal=X[0].signal[0], channel_names="I", units="mV")], window=100
    ).X
    assert rows.shape == (7, 1, 100)
    assert np.shares_memory(rows[3].signal, X[0].signal)
    for twin in rows.copy(), copy.deepcopy(rows), pickle.loads(pickle.dumps(rows)):
        assert (type(twin), twin.shape, twin[6].group) == (RecordingList, rows.shape, "s0")
    assert joblib.hash(X) != joblib.hash(X[:-1] + [replace(X[-1], group="other")])  # noqa: RUF005


def test_what_an_array_cannot_show_is_refused_or_announced():
    for change in {"dt": 0.02}, {"units": "uV"}, {"channel_names": ["II", "I"]}:
        with pytest.raises(ValueError, match=r"Recording 1 \(1.edf\) differs"):
            RecordingList([X[0], replace(X[1], **change)]).to_numpy()
    ragged = RecordingList([X[0], replace(X[1], signal=X[1].signal[:, 1:])])
    assert not hasattr(ragged, "shape")
    with pytest.raises(ValueError, match="differ in length"):
        np.asarray(ragged)
    with pytest.raises(TypeError, match="to_numpy"):
        X * 2
    model = make_pipeline(
        sc.AmplitudeScaler(), FunctionTransformer(np.copy), Sizes(), LogisticRegression()
    )
    with pytest.warns(DescriptionWarning, match="covariates and subjects"):
        model.fit(X, y)
    with warnings.catch_warnings(action="error"):
        model.fit([Recording(r.signal, group=r.file) for r in X], y)


def test_a_step_fitted_on_arrays_hands_on_what_recordings_state():
    with pytest.warns(DescriptionWarning, match="did not state"):
        (output,) = sc.Segmenter(100).fit(X.to_numpy()).transform(X[:1])
    assert {name: getattr(output, name) for name in WHOLE} == WHOLE


def test_no_step_has_a_rate_of_its_own():
    slopes = sc.LyapunovFeatures(2, 1, period=10, method=None)
    per_sample = clone(slopes).fit_transform(X.to_numpy())[:, 0]
    np.testing.assert_allclose(clone(slopes).fit_transform(X)[:, 0], 100 * per_sample)
    with pytest.raises(ValueError, match="recordings state"):
        slopes.set_params(dt=1).fit(X)


@pytest.mark.parametrize("rate", [50, 80])
def test_a_slow_recording_is_refused_by_name(rate):
    mixed = X[:-1] + [replace(X[-1], dt=1 / rate)]  # noqa: RUF005
    with pytest.raises(ValueError, match=rf"Recording 7 \(7.edf\) is sampled at {rate} Hz"):
        Sizes().fit(mixed)
    model = make_pipeline(sc.Resampler(new_dt=1 / rate), Sizes(), LogisticRegression())
    assert sc.compare(model, mixed, y, cv=2, verbose=False).failures.empty


def test_events_and_waves_do_not_pass_for_each_other():
    wave = [replace(r, times=None) for r in INTERVALS]
    for fitted, given in (INTERVALS, wave), (wave, INTERVALS):
        with pytest.raises(ValueError, match="series of events"):
            Sizes().fit(fitted).transform(given)
    with pytest.raises(ValueError, match="needs a sampled wave"):
        sc.BandpassFilter(low=0.1, high=0.2).fit(INTERVALS)
    windows = sc.Segmenter(350).fit_transform(INTERVALS[:2])
    along = Sizes().fit(windows).transform_windows(windows)
    np.testing.assert_allclose(along[["start", "end"]], [[0, 279.2], [280, 559.2]] * 2)


def test_cut_beats_are_a_row_each_for_a_model_and_one_series_for_their_variability():
    ecg, rate = get_toy_ecg()
    beats = preprocessing.cut_beats(Recording(ecg[:30_000], 1 / rate))
    assert len(features.EntropyFeatures(measures="permutation").fit_transform(beats)) == len(beats)
    assert len(features.HRVFeatures(measures="time").fit_transform(beats)) == 1
