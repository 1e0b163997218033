"""A fitted model brings new input to its channels, rate and units by every road, or refuses."""

import pickle
from dataclasses import replace
from functools import cache

import mne
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from sklchaos import (
    AmplitudeScaler,
    BandpassFilter,
    ChaosDatasetLoader,
    DescriptionWarning,
    OrdinalClassifier,
    Recording,
    Resampler,
    SegmentClassifier,
    Segmenter,
    WindowFeatures,
    compare,
    read_recording,
)
from sklchaos.sktime import SktimeClassifier, SktimeTransformer

pytestmark = pytest.mark.filterwarnings("error::sklchaos.DescriptionWarning")

y = np.arange(24) % 2
NAMES = ["Fz", "Cz"]


class Sizes(WindowFeatures):
    """Two columns that the wrong channel, rate or unit would each change."""

    def _columns(self):
        return ["size", "slope"]

    def _length_needed(self):
        return 2, "a slope"

    def _measure(self, window):
        return [window.std(), np.diff(window).std()]


def record(rate=100, unit="uV", order=(0, 1), seconds=4):
    """The same two tones a subject, of which Fz is the faster in class 1."""
    t, rng = np.arange(round(seconds * rate)) / rate, np.random.default_rng(0)
    gain = {"uV": 1, "mV": 1e-3, "V": 1e-6}[unit]
    recordings = []
    for row, label in enumerate(y):
        hertz = np.array([[3, 9], [9, 3]])[label] + rng.uniform(0, 1, 2)
        signal = gain * 50 * np.sin(2 * np.pi * np.outer(hertz, t))
        names = [NAMES[c] for c in order]
        recordings.append(Recording(signal[list(order)], 1 / rate, names, units=unit, group=row))
    return recordings


def frames(recordings, library=pd):
    return [
        library.DataFrame(dict(zip(r.channel_names, r.signal, strict=True))) for r in recordings
    ]


def epochs(recordings):
    first = recordings[0]
    info = mne.create_info([*first.channel_names, "STI"], 1 / first.dt, ["eeg", "eeg", "stim"])
    signals = [np.vstack([r.signal, np.ones(r.signal.shape[1])]) for r in recordings]
    return mne.EpochsArray(np.array(signals), info, verbose=False)


def plain():
    return make_pipeline(Sizes(), StandardScaler(), LogisticRegression())


ROADS = {
    "pipeline": plain,
    "steps": lambda: make_pipeline(BandpassFilter(low=1, high=20), Segmenter(100), plain()),
    "union": lambda: make_pipeline(make_union(Sizes(), Sizes()), plain()[1:]),
    "search": lambda: GridSearchCV(plain(), {"logisticregression__C": [1, 2]}, cv=2),
    "segments": lambda: SegmentClassifier(plain(), Segmenter(100)),
    "ordinal": lambda: OrdinalClassifier(make_pipeline(Sizes(), StandardScaler(), Ridge())),
    "sktime": lambda: SktimeClassifier(plain()),
}


@cache
def fitted(road):
    return pickle.loads(pickle.dumps(ROADS[road]().fit(record(), y)))


@pytest.mark.parametrize("road", ROADS)
def test_order_rate_and_unit_are_converted(road):
    expected = fitted(road).predict_proba(record())
    assert_array_equal(expected.argmax(axis=1), y)
    other = record(256, "V", (1, 0))
    mixed = [
        new if row % 3 else old for row, (new, old) in enumerate(zip(other, record(), strict=True))
    ]
    for X in (other, mixed, epochs(other)):
        assert_allclose(fitted(road).predict_proba(X), expected, atol=0.01)


SPOILT = {
    "no channel 'Cz'": {"channel_names": ["Fz", "Pz"]},
    "cannot be converted": {"units": "mmHg"},
    "rate too low": {"dt": 1 / 20},
    "does not state its dt": {"dt": None},
    "does not state its units": {"units": None},
    "does not state its channel_names": {"channel_names": None},
}


@pytest.mark.parametrize("road", ROADS)
def test_what_cannot_be_converted_is_refused(road):
    for message, change in SPOILT.items():
        with pytest.raises(ValueError, match=message):
            fitted(road).predict([replace(r, **change) for r in record()[:2]])


@pytest.mark.parametrize("library", [pd, pl])
def test_columns_are_matched_by_name(library):
    model = plain().fit(frames(record(), library), y)
    assert model.score(frames(record(order=(1, 0)), library), y) == 1


@pytest.mark.parametrize("inner", [plain(), LogisticRegression()], ids=["series", "table"])
def test_columns_are_matched_by_name_through_sktime(inner):
    model = SktimeClassifier(inner).fit(frames(record()), y)
    swapped = frames(record(order=(1, 0)))
    for X in (swapped, pd.concat(swapped, keys=range(len(y)))):
        assert_array_equal(model.predict_proba(X), model.predict_proba(frames(record())))


def test_sktime_series_keep_their_names_when_reordered():
    step = SktimeTransformer(AmplitudeScaler()).fit(frames(record()))
    output = step.transform(frames(record(order=(1, 0))))
    assert_allclose(output[0]["Fz"], step.transform(frames(record()))[0]["Fz"])


def test_headers_and_time_indexes_describe_a_frame():
    def described(rate, unit):
        return [
            frame.add_suffix(f" ({unit})").set_axis(pd.to_timedelta(frame.index / rate, "s"))
            for frame in frames(record(rate, unit))
        ]

    features = Sizes().fit(described(100, "uV"))
    assert_allclose(
        features.transform(described(250, "mV")), features.transform(record()), rtol=0.01
    )


def test_a_table_is_matched_by_its_columns():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 6))).add_prefix("t")
    features = Sizes().fit(table)
    assert_array_equal(features.transform(table.sample(frac=1, axis=1)), features.transform(table))


def test_extra_channels_case_and_raw_containers():
    features, (first, *_) = Sizes().fit(record()), record(unit="V")
    info = mne.create_info(["EOG", "FZ", "CZ"], 100, "eeg")
    raw = mne.io.RawArray(np.vstack([np.ones(400), first.signal]), info, verbose=False)
    for X in (raw, [raw], first):
        assert_allclose(features.transform(X), features.transform(record()[:1]))
    raw.info["bads"] = ["CZ"]
    with pytest.warns(UserWarning, match="bad channel"):
        assert np.isnan(features.transform(raw)).tolist() == [[False, False, True, True]]


def test_scikit_learn_splits_epochs():
    assert cross_val_score(plain(), epochs(record(unit="V")), y, cv=2).mean() == 1


@given(st.sampled_from([100, 128, 173.61, 250]), st.sampled_from([256, 360, 500, 1000]))
def test_mixed_rates_go_to_the_lowest(low, high):
    X = [record(high, "mV", (1, 0))[0], record(low)[0]]
    features = Sizes().fit(X)
    assert features.description_.dt == 1 / low
    assert_allclose(*features.transform(X), rtol=0.01)


def test_a_converted_rate_leaves_no_mark_on_the_spectrum():
    noise = np.random.default_rng(0).normal(size=200_000)
    step = Segmenter(1000).fit([Recording(noise, 1 / 100)])
    power = (np.abs(np.fft.rfft(step.transform([Recording(noise, 1 / 200)]))) ** 2).mean((0, 1, 2))
    assert power[440:480].mean() == pytest.approx(power[1:200].mean(), rel=0.05)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"dt": 1.0}, "sampled at 1 Hz, and others at 100"),
        *((c, m) for m, c in SPOILT.items() if "low" not in m),
    ],
)
def test_training_recordings_must_agree(change, message):
    first, second, *_ = record()
    with pytest.raises(ValueError, match=message):
        Sizes().fit([first, replace(second, **change)])


@pytest.mark.filterwarnings("ignore:The time steps")
def test_series_of_events_are_never_resampled(tmp_path):
    for name, pace in {"a/slow.csv": 0.9, "b/fast.csv": 0.6}.items():
        intervals = pace * np.random.default_rng(0).uniform(0.7, 1.3, 200)
        (tmp_path / name).parent.mkdir()
        table = pd.DataFrame({"time (s)": intervals.cumsum(), "rr": intervals})
        table.to_csv(tmp_path / name, index=False)
    data = ChaosDatasetLoader(tmp_path).load()
    assert_array_equal(Sizes().fit_transform(data.recordings), Sizes().fit_transform(data.X))
    apart = [read_recording(path) for path in sorted(tmp_path.rglob("*.csv"))]
    assert_array_equal(Sizes().fit_transform(apart), Sizes().fit_transform(data.X))


def test_what_cannot_be_checked_is_pointed_out():
    bare = np.array([r.signal for r in record()])
    with pytest.warns(DescriptionWarning, match="100 Hz"):
        Sizes().fit(record()).transform(bare)
    with pytest.warns(DescriptionWarning, match="256 Hz"):
        Sizes().fit(bare).transform(record(256))
    for other in (record(256), record(unit="mV"), record(order=(1, 0))):
        with pytest.warns(DescriptionWarning), pytest.raises(ValueError, match="did not state"):
            Sizes().fit(bare).transform([record()[0], other[0]])


def test_steps_take_their_rate_from_the_description():
    steps = make_pipeline(Resampler(new_dt=1 / 50), BandpassFilter(low=1, high=12))
    given = make_pipeline(Resampler(1 / 100, 1 / 50), BandpassFilter(1 / 50, 1, 12))
    output = steps.fit_transform(record())
    assert [recording.dt for recording in output] == [1 / 50] * len(y)
    assert_array_equal(output, given.fit_transform(np.array([r.signal for r in record()])))
    assert_allclose(steps.transform(record(64))[..., 20:-20], output[..., 20:-20], atol=1)
    with pytest.raises(ValueError, match=r"dt=0\.002 was given, but the recordings state dt=0\.01"):
        BandpassFilter(1 / 500).fit(record())


def test_a_step_that_was_given_dt_converts_to_it():
    step = BandpassFilter(1 / 100, 1, 20).fit(np.zeros((2, 1, 400)))
    assert step.transform([Recording(np.zeros(800), 1 / 200)]).shape == (1, 400)


def test_a_filter_accepts_any_rate_that_holds_its_band():
    step = BandpassFilter(low=1, high=20).fit(record(500))
    assert_allclose(
        step.transform(record(125))[..., 99:-99], step.transform(record(500))[..., 99:-99], atol=1
    )


def test_recordings_of_one_channel_stand_in_for_a_table():
    X = [Recording(r.signal[0], r.dt) for r in record()]
    assert make_pipeline(AmplitudeScaler(), LogisticRegression()).fit(X, y).score(X, y) == 1
    model = make_pipeline(AmplitudeScaler(), plain()).fit(X, y)
    assert model.score([Recording(r.signal[0], r.dt) for r in record(seconds=7)], y) == 1


def test_compare_gives_every_library_one_rate_and_unit():
    X = [(record(200, "mV") if label else record())[row] for row, label in enumerate(y)]
    rounded = FunctionTransformer(lambda X: np.round(np.std(X, axis=2), -1))
    foreign = make_pipeline(rounded, LogisticRegression())
    assert compare(foreign, X, y, cv=2, verbose=False).summary()["accuracy"].max() == 0.5


@pytest.mark.parametrize("road", ROADS)
def test_compare_hands_on_descriptions(road):
    X = [
        new if row % 3 else old
        for row, (new, old) in enumerate(zip(record(256, "V", (1, 0)), record(), strict=True))
    ]
    assert compare(ROADS[road](), X, y, cv=2, verbose=False).summary()["accuracy"].iloc[0] == 1


@pytest.mark.parametrize("step", [AmplitudeScaler(), BandpassFilter(0.01), Segmenter(2), Sizes()])
def test_time_on_the_wrong_axis(step):
    X = np.random.default_rng(0).normal(size=(4, 128, 8))
    for wrong in (X, X[..., :1], list(X)):
        with pytest.raises(ValueError, match="transpose"):
            step.fit(wrong)
    with pytest.raises(ValueError, match="transpose"):
        step.fit(X.swapaxes(1, 2)).transform(X)
    step.fit([Recording(x) for x in X])
