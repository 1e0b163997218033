"""Which columns are channels, and tables that hold several channels or recordings row by row."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sklchaos.datasets import load_files, read_recording

pytestmark = pytest.mark.filterwarnings("error")

COUNT = np.arange(300)
X, Y = np.random.default_rng(0).normal(size=(2, 300))
WIDE = pd.DataFrame({"time": COUNT / 100, "left": X, "right": Y})
LONG = WIDE.melt("time", var_name="sensor")


@pytest.fixture
def read(tmp_path):
    def read(frame, header=True, **options):
        frame.to_csv(tmp_path / "a.csv", index=False, header=header)
        return read_recording(tmp_path / "a.csv", **options)

    return read


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("label", 1),
        ("Class", COUNT % 3),
        ("sleep_stage", COUNT // 100),
        ("activityID", COUNT // 100),
        ("y", COUNT // 150),
        ("target", 27.5),
        ("Subject ID", 7),
        ("trial", COUNT // 100),
        ("Trigger", (COUNT % 50 == 0) * 8),
        ("counter", COUNT % 100),
        ("nSeq", COUNT % 16),
        ("Zähler", (COUNT + 99) % 256),
        ("packet_id", COUNT + 4000),
        ("device clock", 50_000 + 10 * COUNT),
        ("received", 1.7e9 + COUNT / 100),
        ("wall", [f"12:00:{i // 100:02}" for i in COUNT]),
        ("date", "2024-03-14"),
        ("fs", 100),
    ],
)
@pytest.mark.parametrize("place", [0, 3])
def test_labels_counters_and_clocks_are_no_channels(read, name, values, place):
    frame = WIDE.copy()
    frame.insert(place, name, values)
    recording = read(frame)
    assert_array_equal(recording.signal, [X, Y])
    assert (recording.dt, recording.channel_names) == (0.01, ["left", "right"])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("T", 20 + COUNT / 1000),
        ("temperature", np.round(20 + COUNT / 200, 1)),
        ("T1", 20 + COUNT / 1000),
        ("T_oil", np.round(20 + COUNT / 20)),
        ("HR", 60 + COUNT // 3),
        ("contact time", 2 - np.exp(-COUNT / 99)),
        ("cases", COUNT // 7),
        ("distance", np.abs(X).cumsum()),
        ("steps", (X > 0).cumsum()),
        ("count", np.rint(50 + 9 * X)),
        ("activity", np.rint(np.abs(90 * X))),
        ("target", X),
        ("signal", np.rint(X)),
        ("sensor", np.rint(3 * X)),
        ("stride time", 1 + X / 10),
        ("hr", np.rint(70 + X)),
        ("dead", 0 * X),
    ],
)
def test_slow_and_whole_signals_stay_channels(read, name, values):
    assert_array_equal(read(WIDE.assign(**{name: values})).signal, [X, Y, values])


def test_a_column_that_was_set_aside_can_be_asked_for(read):
    recording = read(WIDE.assign(label=COUNT // 100), channels=["label", "RIGHT"])
    assert_array_equal(recording.signal, [COUNT // 100, Y])


def test_a_wrapping_counter_shows_lost_rows(read):
    frame = pd.DataFrame({"Sample Index": COUNT % 128, "x": X}).drop([127, 128])
    assert_array_equal(read(frame).signal[0], np.where(np.isin(COUNT, [127, 128]), np.nan, X))


def test_names_and_units(read):
    headers = ["time", "EEG [µV]", "swing (s)", "swing (%)", "EMG (L)", "ecg_mV", "T in °C"]
    frame = pd.DataFrame(np.c_[COUNT / 100, np.tile(X, (6, 1)).T], columns=headers)
    recording = read(frame)
    assert recording.channel_names == ["EEG", "swing (s)", "swing (%)", "EMG (L)", "ecg_mV", "T"]
    assert recording.units == ["µV", "s", "%", None, "mV", "°C"]
    assert_array_equal(read(frame, channels="EEG [µV]", units="mV").signal, [X * 0.001])


@pytest.mark.parametrize(
    "frame",
    [
        LONG,
        LONG.sort_values("time", kind="stable"),
        LONG.rename(columns={"sensor": "where"}).sort_values("time", kind="stable"),
        LONG[["sensor", "value", "time"]].assign(unit="mV"),
    ],
)
def test_a_long_table_is_widened(read, frame):
    recording = read(frame)
    assert_array_equal(recording.signal, [X, Y])
    assert (recording.dt, recording.channel_names) == (0.01, ["left", "right"])


def test_long_tables_with_gaps_numbers_and_coarse_or_no_times(read):
    assert_array_equal(read(LONG.drop(305)).signal, [X, np.where(COUNT == 5, np.nan, Y)])
    numbered = LONG.assign(sensor=LONG.index // 300).sort_values("time", kind="stable")
    assert_array_equal(read(numbered).signal, [X, Y])
    assert_array_equal(read(numbered.drop(columns="time")).signal, [X, Y])
    coarse = read(LONG.assign(time=np.tile(COUNT // 10 / 10, 2)))
    assert_array_equal(coarse.signal, [X, Y])
    assert coarse.dt == 0.01


def test_doubtful_long_tables_are_refused(read):
    turns = LONG.assign(sensor=LONG.index // 300).sort_values("time", kind="stable")
    turns = turns.rename(columns={"sensor": "which"})
    with pytest.raises(ValueError, match="channel_column='which'"):
        read(turns)
    assert_array_equal(read(turns, channel_column="which").signal, [X, Y])
    with pytest.raises(ValueError, match="time_column=0"):
        read(turns, header=False)
    shifted = LONG.assign(time=LONG["time"] + 0.005 * (LONG.index >= 300)).sort_values("time")
    with pytest.raises(ValueError, match=r"not sampled at the same times.*left, right"):
        read(shifted)
    assert_array_equal(read(shifted, channels="right").signal, [Y])


def test_channels_in_rows(read):
    rows = pd.DataFrame([["left", *X], ["right", *Y]])
    assert read(rows, header=False).channel_names == ["left", "right"]
    nearly_square = pd.DataFrame(X.reshape(10, 30))
    with pytest.raises(ValueError, match="time_axis=1"):
        read(nearly_square, header=False)
    assert_array_equal(read(nearly_square, header=False, time_axis=1).signal, nearly_square)


def test_a_table_of_many_recordings(read):
    frame = pd.DataFrame(
        {
            "Patient": np.repeat(["ann", "bob"], 150),
            "trial": COUNT // 50 % 3,
            "class": np.repeat(["rest", "walk", "rest"] * 2, 50),
            "t (ms)": COUNT % 50 * 4,
            "x": X,
        }
    )
    with pytest.raises(ValueError, match=r"data set of 6 series.*ChaosDatasetLoader"):
        read(frame)
    for rows in frame, frame.sort_values("t (ms)", kind="stable"):
        data = load_files(rows)
        assert_array_equal(data.X, X.reshape(6, 50))
        assert (data.y.tolist(), data.dt) == (["rest", "walk", "rest"] * 2, 0.004)
        assert data.groups.tolist() == ["ann"] * 3 + ["bob"] * 3


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (WIDE.assign(cond=COUNT // 100), "'cond' .* may be a label"),
        (WIDE.assign(where=["hip", "knee"] * 150), "take turns .* channel_column='where'"),
        (WIDE.assign(**{"time.1": COUNT / 50, "slow": X}), "hold different times"),
        (pd.DataFrame({"file": ["a.csv", "b.csv"], "age": [31.5, 40]}), "table of labels"),
    ],
)
def test_doubtful_columns_are_refused(read, frame, message):
    with pytest.raises(ValueError, match=message):
        read(frame)


def test_a_unit_in_full_width_brackets(read):
    recording = read(pd.DataFrame({"time（ms）": 4 * COUNT, "電圧（mV）": X}))
    assert (recording.channel_names, recording.units, recording.dt) == (["電圧"], ["mV"], 0.004)


def test_the_fields_of_a_date_are_no_channels(read):
    frame = WIDE.drop(columns="time").assign(year=2024, month=COUNT // 30 + 1, day=COUNT % 30 + 1)
    assert read(frame).channel_names == ["left", "right"]


def test_a_date_and_a_time_of_day_make_one_clock(read):
    moments = pd.date_range("2024-03-14", periods=300, freq="8h")
    assert read(pd.DataFrame({"date": moments.date, "time": moments.time, "x": X})).dt == 8 * 3600


def test_a_column_of_rates_gives_dt(read):
    assert read(pd.DataFrame({"x": X, "fs": 250})).dt == 0.004


@pytest.mark.parametrize("has_date", [True, False])
def test_a_workbooks_times_with_and_without_a_fraction(tmp_path, has_date):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["time", "x"])
    for moment, x in zip(pd.date_range("2024", periods=300, freq="500ms"), X, strict=True):
        book.active.append([moment.to_pydatetime() if has_date else moment.time(), x])
    book.save(tmp_path / "a.xlsx")
    assert read_recording(tmp_path / "a.xlsx").dt == 0.5
