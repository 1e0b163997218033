"""What is marked bad is never measured, and what is on disk gives what it would in memory."""

import pickle
from dataclasses import replace

import mne
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import sklchaos as sc
from sklchaos import DescriptionWarning, Recording, measures
from sklchaos.datasets import LazySignal
from tests.test_descriptions import Sizes

pytestmark = pytest.mark.filterwarnings("ignore::sklchaos.features.UndefinedMeasureWarning")

NAMES, y = ["Fz", "Cz", "Pz"], np.arange(6) % 2
SIGNALS = np.random.default_rng(0).normal(size=(6, 3, 1000)) * (1 + y)[:, None, None]


def marks(*spans):
    return pd.DataFrame(
        [(*span, "BAD_blink") for span in spans], columns=["onset", "duration", "label"]
    )


def spoilt(artefact):
    """Each recording has an artefact from 3 to 4 seconds, and the first also a bad channel."""
    signals = SIGNALS.copy()
    signals[:, :, 300:400] += artefact
    signals[0, 1] *= artefact
    return [
        Recording(x, 0.01, NAMES, annotations=marks((3, 1)), bad_channels=["Cz"] * (row == 0))
        for row, x in enumerate(signals)
    ]


class OnDisk(LazySignal):
    longest_read = 0

    def __init__(self, values):
        self.values, self.shape = values, values.shape

    def read(self, start, stop):
        OnDisk.longest_read = max(OnDisk.longest_read, stop - start)
        return self.values[:, start:stop].copy()


def lazy(recordings):
    return [replace(r, signal=OnDisk(r.signal)) for r in recordings]


MODELS = {
    "features": Sizes(),
    "entropy": sc.EntropyFeatures(measures="sample"),
    "rqa": sc.RQAFeatures(channels="separate"),
    "bank": sc.ChaosFeatures("fast"),
    "coupling": sc.CouplingFeatures(measures="phase_synchrony"),
    "filter": make_pipeline(sc.BandpassFilter(low=1, high=20), Sizes()),
    "resampler": make_pipeline(sc.Resampler(new_dt=0.016), Sizes()),
    "scaler": make_pipeline(sc.AmplitudeScaler("minmax"), Sizes()),
    "embedding": make_pipeline(sc.DelayEmbedding(), Sizes()),
    "windows": make_pipeline(
        sc.Segmenter(100, 70), sc.DelayEmbedding(2, 3), sc.AmplitudeScaler(), Sizes()
    ),
    "noise": make_pipeline(sc.NoiseReducer(3, n_neighbors=5, noise=0.1), Sizes()),
    "classifier": sc.ChaosClassifier("fast", n_estimators=10),
    "segments": sc.SegmentClassifier(
        sc.ChaosClassifier("fast", n_estimators=10), sc.Segmenter(200)
    ),
}


def answers(name, X):
    model = clone(MODELS[name]).fit(X, y)
    return model.predict_proba(X) if hasattr(model, "predict_proba") else model.transform(X)


@pytest.mark.parametrize("name", MODELS)
def test_what_is_marked_changes_no_answer(name):
    expected = answers(name, spoilt(0))
    assert np.isfinite(expected[1:]).mean() > 0.9
    assert_array_equal(answers(name, spoilt(1e6)), expected)
    assert_array_equal(answers(name, spoilt(np.nan)), expected)
    assert_allclose(answers(name, lazy(spoilt(1e6))), expected)


@given(st.integers(150, 700), st.integers(1, 150))
def test_clean_stretches_are_averaged_by_their_length(start, length):
    x = SIGNALS[0, 0]
    marked = Recording(x, 0.01, annotations=marks((start / 100, length / 100)))
    parts = x[:start], x[start + length :]
    expected = np.average([part.std() for part in parts], weights=[len(part) for part in parts])
    assert Sizes().fit_transform([marked])[0, 0] == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore:The lengths")
@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(sc.EntropyFeatures(measures="permutation"), KNeighborsClassifier()),
        sc.ChaosClassifier("fast", n_estimators=20),
    ],
)
def test_marks_that_differ_between_classes_are_no_evidence(model):
    labels, many = np.arange(60) % 2, marks(*((onset, 0.05) for onset in np.arange(1, 10)))
    noise = np.random.default_rng(0).normal(size=(60, 1000))
    X = [Recording(x, 0.01, annotations=many if row % 2 else None) for row, x in enumerate(noise)]
    assert sc.compare(model, X, labels, cv=2, verbose=False).summary()["accuracy"].iloc[0] < 0.7


def test_telling_bad_channels_and_misplaced_marks_are_announced():
    X = [Recording(SIGNALS[0], 0.01, NAMES, bad_channels=["Cz"] * (row % 2)) for row in range(20)]
    with pytest.warns(UserWarning, match=r"\['Cz'\] are marked bad goes with the labels"):
        Sizes().fit(X, np.arange(20) % 2)
    with pytest.warns(UserWarning, match="long after the recording ends"):
        Sizes().fit([replace(X[0], annotations=marks((3000, 1000)))])


def test_a_sliver_between_two_marks_does_not_count():
    marked = Recording(SIGNALS[0, 0], 0.01, annotations=marks((8, 0.5), (8.6, 5)))
    assert Sizes().fit_transform([marked])[0, 0] == pytest.approx(SIGNALS[0, 0, :800].std())


def test_a_function_measures_the_longest_clean_stretch_or_refuses():
    marked = Recording(SIGNALS[0, 0], 0.01, annotations=marks((3, 1)))
    with pytest.warns(DescriptionWarning, match="samples 400 to 1,000"):
        assert measures.sample_entropy(marked) == measures.sample_entropy(SIGNALS[0, 0, 400:])
    for call in measures.recurrence_matrix, measures.surrogates, sc.RecurrencePlot().fit:
        with pytest.raises(ValueError, match="marked bad"):
            call(marked)
    assert not sc.fill_gaps(marked, max_gap=100).is_marked
    assert not sc.GapFiller(100).fit_transform([marked])[0].is_marked
    assert not replace(marked, annotations=marks((3, 1)).assign(label="badminton")).is_marked


def test_a_mark_is_understood_or_refused():
    plain, table = Recording(SIGNALS[0], 0.01, NAMES), marks((3, 1))
    for spelt in (
        table.rename(columns={"label": "description"}),
        table.rename(columns=str.title),
        table.assign(onset=pd.to_timedelta([3], unit="s")),
    ):
        assert replace(plain, annotations=spelt).bad_spans.tolist() == [[300, 400]]
    assert replace(plain, bad_channels="FZ").bad_channels == ("Fz",)
    for change in (
        {"annotations": mne.Annotations([3], [1], ["BAD"])},
        {"annotations": table.rename(columns={"label": "type"})},
        {"annotations": table.assign(duration=np.nan)},
        {"annotations": table, "dt": None},
        {"bad_channels": "EEG Fz"},
        {"times": -np.arange(1000)},
    ):
        with pytest.raises(ValueError, match=r"annotations|marked bad|bad_channels|never fall"):
            Sizes().fit([replace(plain, **change)])


def raw(row, bads=()):
    info = mne.create_info(NAMES, 100, "eeg")
    info["bads"] = list(bads)
    return mne.io.RawArray(SIGNALS[row], info, first_samp=5000, verbose=False)


def test_subjects_with_different_bad_channels_make_one_table():
    features = Sizes().set_output(transform="pandas")
    table = features.fit_transform([raw(0, ["Fz"]), raw(1, ["Pz"]), raw(2)])
    expected = features.fit_transform([raw(0), raw(1), raw(2)])
    expected.iloc[0, :2] = expected.iloc[1, 4:] = np.nan
    pd.testing.assert_frame_equal(table, expected)
    pairs = sc.CouplingFeatures(measures="phase_synchrony").fit_transform([raw(0, ["Fz"]), raw(1)])
    assert np.isnan(pairs).tolist() == [[True, True, False], [False] * 3]


def test_mne_marks_count_from_the_first_sample():
    marked = raw(0).set_annotations(mne.Annotations([3], [1], ["bad movement"]))
    marked.crop(1)
    assert sc.Segmenter(100).fit_transform(marked)[0].spans.starts.tolist() == [
        0, 100, *range(300, 900, 100)
    ]  # fmt: skip
    epochs = mne.make_fixed_length_epochs(marked, 4, reject_by_annotation=False, verbose=False)
    windows = sc.Segmenter(100).fit_transform(epochs)
    assert [list(r.spans.starts) for r in windows] == [[0, 100, 300], [0, 100, 200, 300]]


def test_samples_on_disk_are_read_a_piece_at_a_time():
    x = np.random.default_rng(0).normal(size=(2, 1_000_000))
    steps = make_pipeline(sc.Segmenter(200, 150), sc.DelayEmbedding(2, 1), Sizes())
    steps.fit([Recording(x[::-1, :500], 0.01, ["b", "a"], units="uV")])
    given = Recording(x, 0.01, ["a", "b"], units="mV", annotations=marks((50, 5)))
    OnDisk.longest_read = 0
    assert_allclose(
        steps.transform(lazy([replace(given, annotations=None)])),
        steps.transform([replace(given, annotations=None)]),
    )
    assert OnDisk.longest_read < 100_000


def test_a_step_on_disk_keeps_the_settings_that_it_had():
    X = [Recording(x, 0.01) for x in SIGNALS]
    step = sc.BandpassFilter(low=1, high=20)
    expected, output = step.fit_transform(X).to_numpy(), step.fit_transform(lazy(X))
    step.set_params(high=5).fit(X)
    assert_allclose(pickle.loads(pickle.dumps(output)).to_numpy(), expected)


def test_a_gap_on_disk_is_refused_when_it_is_read():
    X = lazy([Recording(x, file=f"{row}.edf") for row, x in enumerate(SIGNALS.copy())])
    X[4].signal.values[1, 77] = np.nan
    for model in Sizes(), make_pipeline(sc.AmplitudeScaler(), sc.Segmenter(100), Sizes()):
        with pytest.raises(ValueError, match=r"Recording 4 \(4.edf\) contains NaN"):
            make_pipeline(model, LogisticRegression()).fit(X, y)


def test_mapped_samples_are_not_copied(tmp_path):
    np.save(tmp_path / "x.npy", SIGNALS)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    windows = sc.Segmenter(200, 20).fit_transform([Recording(x) for x in mapped])
    assert all(np.shares_memory(recording.signal, mapped) for recording in windows)
