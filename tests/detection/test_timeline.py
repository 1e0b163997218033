import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from sklchaos import ChaosFeatures, Recording, SegmentClassifier, Segmenter
from sklchaos.detection import classify_along, find_anomalies, find_changes
from sklchaos.plotting._timeline import EpisodeDisplay, TimelineDisplay
from tests.signals import noise

pytestmark = pytest.mark.filterwarnings("error")
LEVELS = np.repeat([[0.0], [1.0]], 10, axis=1)
SWITCH = KNeighborsClassifier(1).fit(LEVELS, ["off", "on"])


def spans(timeline):
    return timeline.episodes[["label", "start", "end"]].to_numpy().tolist()


def test_smoothing_takes_out_a_brief_episode():
    x = np.repeat([0, 1, 0, 1], [30, 10, 30, 45])
    assert spans(classify_along(SWITCH, x, 10)) == [
        ["off", 0, 30], ["on", 30, 40], ["off", 40, 70], ["on", 70, 110],
    ]  # fmt: skip
    smooth = classify_along(SWITCH, x, 10, smoothing=3)
    assert spans(smooth) == [["off", 0, 70], ["on", 70, 110]]
    assert_allclose(smooth.probabilities.loc[35], [2 / 3, 1 / 3])
    assert_allclose(smooth.episodes["probability"], [17 / 21, 11 / 12])


def test_overlap_places_a_change_within_an_epoch():
    timeline = classify_along(SWITCH, np.repeat([0, 1], [34, 26]), 1, dt=0.1, overlap=0.9)
    assert_allclose(timeline.episodes[["start", "end"]], [[0, 3.4], [3.4, 6]], atol=0.051)
    assert timeline.unit == "s"


def test_a_gap_has_no_label_and_ends_an_episode():
    x = np.repeat([1, np.nan, 1, 0], [25, 2, 13, 30])
    timeline = classify_along(SWITCH, x, 10, smoothing=3)
    assert timeline.epochs["label"].isna().tolist() == [0, 0, 1, 0, 0, 0, 0]
    assert timeline.probabilities.loc[25].isna().all()
    assert timeline.probabilities.loc[35, "on"] == 0.5
    assert spans(timeline)[0] == ["on", 0, 20]
    assert spans(timeline)[1][1] == 30


def test_a_model_without_probabilities_and_with_numbers_for_labels():
    timeline = classify_along(RidgeClassifier().fit(LEVELS, [3, 7]), np.repeat([0, 1], 20), 10)
    assert spans(timeline) == [[3, 0, 20], [7, 20, 40]]
    assert timeline.epochs["label"].dtype.kind == "i"


def test_a_recording_is_brought_to_the_models_channels_rate_and_units():
    def tone(hertz, seconds, rate):
        t = np.arange(seconds * rate) / rate
        return np.array([np.sin(2 * np.pi * hertz * t), np.sin(2 * np.pi * 9 * t)])

    X = [Recording(tone(f, 2, 50), 1 / 50, ["a", "b"], units="mV") for f in (3, 6)]
    model = make_pipeline(ChaosFeatures(families=["prediction"]), KNeighborsClassifier(1))
    model.fit(X, ["slow", "fast"])
    signal = 1000 * np.hstack([tone(3, 6, 100), tone(6, 4, 100)])[::-1]
    timeline = classify_along(model, Recording(signal, 1 / 100, ["b", "a"], units="uV"), 2)
    assert spans(timeline) == [["slow", 0, 6], ["fast", 6, 10]]


def test_epochs_of_events_are_in_seconds():
    def beats(*intervals):
        values = np.concatenate([np.full(round(s / each), each) for each, s in intervals])
        return Recording(values + 0.01 * noise(len(values)), times=values.cumsum())

    model = make_pipeline(
        ChaosFeatures(families=["amplitude"], max_scale=1), KNeighborsClassifier(1)
    )
    model.fit([beats((1, 30)), beats((0.5, 30))], ["slow", "fast"])
    timeline = classify_along(model, beats((1, 90), (0.5, 62)), 30)
    assert spans(timeline) == [["slow", 1, 91], ["fast", 91, 151]]
    assert timeline.unit == "s"


def test_lines_break_at_bad_spans_and_events_are_drawn_in_seconds():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    model = SegmentClassifier(SWITCH, Segmenter(10)).fit(
        [Recording(x, 1.0) for x in LEVELS], ["off", "on"]
    )
    bad = pd.DataFrame({"onset": [30.0], "duration": [20.0], "label": ["bad"]})
    ax = TimelineDisplay.from_estimator(model, Recording(np.ones(80), 1.0, annotations=bad)).ax_
    assert np.isnan(ax.lines[0].get_ydata()).tolist() == [0, 0, 0, 1, 0, 0, 0]
    events = Recording(noise(200), times=0.5 * np.arange(200))
    ax = TimelineDisplay.from_rqa(events, 100, 100, dimension=2, delay=1).ax_
    assert (ax.get_xlabel(), ax.lines[0].get_xdata().tolist()) == ("Time (s)", [24.75, 74.75])
    pyplot.close("all")


def test_changes_and_anomalies_are_drawn_where_they_are():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    x = noise((2, 1500))
    x[0, 900:], x[1, 100:110], x[1, 400] = x[0, 900:] + 9, np.nan, 30
    for find, edges in (find_changes, [0, 90, 90, 150]), (find_anomalies, [40, 40]):
        shades = find(x, dt=0.1).plot().axes_["series"].patches[: len(edges) // 2]
        assert_allclose(np.ravel([s.get_bbox().intervalx for s in shades]), edges, atol=0.5)
    pyplot.close("all")


def test_the_display_has_a_bar_for_each_episode():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    episodes = pd.DataFrame({"label": list("aba"), "start": [0, 2, 5], "end": [2, 5, 9]})
    ax = EpisodeDisplay(episodes).plot().ax_
    edges = [[list(p.get_extents().intervalx) for p in bars.get_paths()] for bars in ax.collections]
    assert edges == [[[0, 2], [5, 9]], [[2, 5]]]
    pyplot.close(ax.figure)


@pytest.mark.parametrize(
    ("model", "x", "options", "message"),
    [
        (SWITCH, noise(9), {}, "too short"),
        (SWITCH, noise(50), {"dt": 100}, "under two samples"),
        (SWITCH, noise(50), {"smoothing": 2}, "odd"),
        (SWITCH, noise(50), {"overlap": 1}, "overlap"),
        (SWITCH, np.full(50, np.nan), {}, "Every epoch"),
        (LinearRegression().fit(LEVELS, [0, 1]), noise(50), {}, "no classifier"),
    ],
)
def test_refusals(model, x, options, message):
    with pytest.raises(ValueError, match=message):
        classify_along(model, x, 10, **options)


def test_a_batch_that_is_all_gap_is_skipped(monkeypatch):
    monkeypatch.setattr("sklchaos.detection._timeline.BATCH_VALUES", 20)
    x = np.repeat([0, np.nan, 1], [15, 30, 25])
    assert spans(classify_along(SWITCH, x, 10)) == [["off", 0, 10], ["on", 50, 70]]


@pytest.mark.filterwarnings("ignore")
def test_models_of_sktime():
    forests = pytest.importorskip("sktime.classification.interval_based")
    from sktime.regression.dummy import DummyRegressor

    X, y = noise((8, 1, 50)) + np.tile([0, 5], 4)[:, None, None], np.tile(["low", "high"], 4)
    x = Recording(noise(250, 1) + np.repeat([0, 5], [100, 150]), dt=0.1)
    model = forests.TimeSeriesForestClassifier(n_estimators=3, random_state=0).fit(X, y)
    assert spans(classify_along(model, x, 5)) == [["low", 0, 10], ["high", 10, 25]]
    with pytest.raises(ValueError, match=r"rows of 50 samples.*epoch=5"):
        classify_along(model, x, 3)
    with pytest.raises(ValueError, match="no classifier"):
        classify_along(DummyRegressor().fit(X, np.arange(8.0)), x, 5)


def test_an_epoch_is_by_default_as_long_as_the_rows_in_training():
    timeline = classify_along(SWITCH, np.repeat([0, 1], [30, 10]), dt=0.5)
    assert timeline.epochs["end"].tolist() == [5, 10, 15, 20]
