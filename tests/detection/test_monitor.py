import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from sklchaos import (
    ChaosAnomalyDetector,
    ChaosClassifier,
    ChaosFeatures,
    Recording,
    SegmentClassifier,
    Segmenter,
    classify_along,
)
from sklchaos.detection import Monitor
from sklchaos.preprocessing import AmplitudeScaler
from tests.signals import noise

pytestmark = pytest.mark.filterwarnings("error")
LEVELS = np.repeat([[0.0], [1.0]], 10, axis=1)
SWITCH = KNeighborsClassifier(1).fit(LEVELS, ["off", "on"])
MEAN = LinearRegression().fit(np.r_[np.eye(10), np.zeros((1, 10))], [0.1] * 10 + [0])


def fed(monitor, x, seed=0, count=25, wrap=lambda chunk: chunk):
    """Feed chunks of random sizes, some empty, and pickle the monitor after each."""
    edges = np.sort(np.random.default_rng(seed).integers(len(x.T), size=count))
    tables = []
    for start, stop in zip([0, *edges], [*edges, len(x.T)], strict=True):
        tables.append(monitor.update(wrap(x[..., start:stop])))
        monitor = pickle.loads(pickle.dumps(monitor))
    return pd.concat(tables)


def tones(sizes, seed=0):
    return np.array(sizes)[:, None] * np.sin(0.6 * np.arange(100)) + noise((len(sizes), 100), seed)


@cache
def of_tones():
    return ChaosClassifier(n_estimators=20, preset="fast", random_state=0).fit(
        tones([0, 3] * 15), ["rest", "tremor"] * 15
    )


@pytest.mark.parametrize(("seed", "step"), [(0, None), (1, 3), (2, 25)])
def test_a_regressor_gives_each_windows_mean_however_the_chunks_fall(seed, step):
    x = noise(207)
    x[90] = np.nan
    rows, starts = fed(Monitor(MEAN, step=step, dt=0.5), x, seed), np.arange(0, 198, step or 10)
    assert_allclose(rows["prediction"], [x[start : start + 10].mean() for start in starts])
    assert_allclose(rows[["start", "end"]], 0.5 * (starts[:, None] + [0, 10]))
    assert rows.index.tolist() == list(range(len(starts)))


def test_a_classifier_gives_the_timeline_and_says_unknown():
    x = tones([0, 0, 3, 3, 0, 0], 1)
    x[3], x[4, 7] = 0, np.nan
    rows, timeline = (
        fed(Monitor(of_tones()), x.ravel(), count=6),
        classify_along(of_tones(), x.ravel(), 100),
    )
    assert rows["label"].fillna("gap").tolist() == [
        "rest",
        "rest",
        "tremor",
        "unknown",
        "gap",
        "rest",
    ]
    assert_frame_equal(rows.iloc[:, :3].infer_objects(), timeline.epochs)
    assert_allclose(rows[["rest", "tremor"]], timeline.probabilities)
    assert timeline.episodes["label"].tolist() == ["rest", "tremor", "unknown", "rest"]


def test_a_window_whose_measures_a_pipeline_would_refuse_is_unknown():
    model = make_pipeline(ChaosFeatures(families=["prediction"]), KNeighborsClassifier(1))
    monitor = Monitor(model.fit(tones([0, 3] * 4), ["rest", "tremor"] * 4))
    with pytest.warns(UserWarning, match="undefined"):
        rows = [monitor.update(x) for x in (np.r_[np.zeros(100), tones([3], 1)[0]], np.zeros(100))]
    assert pd.concat(rows)["label"].tolist() == ["unknown", "tremor", "unknown"]


def test_a_segment_classifier_keeps_its_windows_and_says_unknown():
    X = tones([0] * 15 + [3] * 15).reshape(6, -1)
    model = SegmentClassifier(of_tones(), Segmenter(100, 50)).fit(X, list("aaabbb"))
    x = np.r_[tones([0, 3, 3], 1).ravel(), np.zeros(300)]
    rows = fed(Monitor(model), x, count=4)
    assert_allclose(rows[["a", "b"]][:5], model.predict_windows([x[:300]])[0])
    assert rows["label"].iloc[-1] == "unknown"
    assert classify_along(model, x, 300).epochs["label"].tolist() == ["b", "unknown"]


def test_a_detector_gives_its_scores_with_the_cycle_before_each_window():
    def load(length, seed):
        return 3 * (np.arange(length) % 150 < 60) + 0.1 * noise((2, length), seed)

    def described(x):
        return Recording(x, 0.1, ["a", "b"])

    detector = ChaosAnomalyDetector(window=50, preset="fast").fit([described(load(3000, 0))])
    x = load(900, 1)
    x[:, 450:510], x[0, 700] = x[:, 360:420], np.nan
    rows = fed(Monitor(detector), x[::-1], count=9, wrap=lambda x: Recording(x, 0.1, ["b", "a"]))
    assert_frame_equal(rows, detector.score_windows([described(x)]).drop(columns="recording"))
    assert rows.loc[9, "anomaly"]


def test_holes_in_a_time_index_are_gaps_also_between_chunks():
    x = pd.Series(np.repeat([0.0, 1.0], 30), pd.date_range("2024-01-01", periods=60, freq="2s"))
    x, monitor = x.drop(x.index[21:35]), Monitor(SWITCH)
    rows = pd.concat(monitor.update(x.iloc[row : row + 1]) for row in range(len(x)))
    assert rows["label"].fillna("").tolist() == ["off", "off", "", "", "on", "on"]
    assert_frame_equal(rows, Monitor(SWITCH).update(x))
    assert rows["end"].iloc[-1] == 120
    with pytest.raises(ValueError, match="once and in order"):
        monitor.update(x.iloc[-2:])


def test_events_are_counted_and_timed_in_seconds():
    x, monitor = np.repeat([0.4, 0.9], 20), Monitor(SWITCH)
    times = x.cumsum()
    rows = pd.concat(
        monitor.update(Recording(x[k : k + 8], times=times[k : k + 8])) for k in range(0, 40, 8)
    )
    assert_allclose(rows[["start", "end"]], times.reshape(4, 10)[:, [0, -1]])
    timeline = classify_along(SWITCH, Recording(x, times=times), window=10)
    assert_frame_equal(rows.iloc[:, :3].infer_objects(), timeline.epochs)
    with pytest.raises(ValueError, match="one clock"):
        monitor.update(Recording(x, times=times))


def test_a_bad_span_outlasts_its_chunk_and_a_long_pause_of_events_is_a_gap():
    bad = pd.DataFrame({"onset": [0.5], "duration": [2.5], "label": ["bad"]})
    monitor = Monitor(SWITCH)
    monitor.update(Recording(np.zeros(10), 0.1, annotations=bad))
    assert monitor.update(Recording(np.zeros(30), 0.1))["label"].isna().tolist() == [1, 1, 0]
    times = np.r_[0:15, 3000:3015]
    rows = Monitor(SWITCH).update(Recording(np.ones(30), times=times))
    assert rows["label"].isna().tolist() == [0, 1, 0]


def test_a_regressor_of_a_transformed_target_gets_the_units():
    inner = make_pipeline(ChaosFeatures(families=["amplitude"]), KNeighborsRegressor(1))
    X = [Recording(size * noise(60), 0.1, units="mV") for size in (1, 5)]
    model = TransformedTargetRegressor(inner, func=np.log, inverse_func=np.exp).fit(X, [1, 5])
    rows = Monitor(model).update(Recording(1000 * noise(60), 0.1, units="uV"))
    assert rows["prediction"].item() == pytest.approx(1)


def test_a_buffer_that_is_filled_again_is_not_misread():
    monitor, buffer = Monitor(MEAN), np.zeros(5)
    monitor.update(buffer)
    buffer[:] = 1
    assert monitor.update(buffer)["prediction"].item() == pytest.approx(0.5)


@pytest.mark.parametrize("channels", [1, 5])
def test_changes_are_reported_soon_and_alike_for_any_chunks(channels):
    x = noise((channels, 5000))
    x[-1] *= np.repeat([1, 4, 1], [1500, 1700, 1800])
    x[:, 700:760] = np.nan
    rows = Monitor().update(x)
    assert_allclose(rows["point"], [1500, 3200], atol=20)
    assert (rows["end"] - rows["start"]).between(96, 600).all()
    assert set(rows["channel"]) == {f"ch{channels - 1}"}
    monitor = Monitor()
    monitor.update(x[:, :100])
    assert_frame_equal(fed(monitor, x[:, 100:]), rows)


def test_a_drift_is_no_change_and_memory_stays_constant():
    monitor, sizes = Monitor(window=768), []
    for k in range(12):
        assert monitor.update(noise((4, 700), k) * np.linspace(1 + k / 4, 1.25 + k / 4, 700)).empty
        sizes.append(len(pickle.dumps(monitor)))
    assert max(sizes) < 8 * 4 * 768 + 5000


def test_a_step_that_needs_the_future_is_refused():
    inner, X = KNeighborsClassifier(1), noise((2, 400))
    for model in (
        make_pipeline(AmplitudeScaler(), SegmentClassifier(inner, Segmenter(20))),
        SegmentClassifier(inner, make_pipeline(AmplitudeScaler(), Segmenter(20))),
        make_pipeline(AmplitudeScaler(), ChaosAnomalyDetector(0.2, preset="fast")),
    ):
        with pytest.raises(ValueError, match=r"AmplitudeScaler.*future"):
            Monitor(model.fit(X, [0, 1]))


@pytest.mark.parametrize(
    ("chunks", "message"),
    [
        ([noise((2, 30)), noise((30, 2))], "transpose"),
        ([Recording(noise(9), 0.1), Recording(noise(9), 0.2)], "alike"),
        ([Recording(noise(9), units="mV"), Recording(noise(9), units="uV")], "alike"),
    ],
)
def test_chunks_must_be_alike(chunks, message):
    monitor = Monitor()
    monitor.update(chunks[0])
    with pytest.raises(ValueError, match=message):
        monitor.update(chunks[1])
