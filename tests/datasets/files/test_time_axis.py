import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklchaos.datasets import read_recording

NOISE = np.random.default_rng(0).normal(size=400)
COUNT = np.arange(400)


def write(folder, first, name, second=NOISE):
    path = folder / "trial.csv"
    pd.DataFrame({name: first, "x": second}).to_csv(path, index=False, header=name is not None)
    return path


@pytest.mark.parametrize(
    ("name", "times", "dt"),
    [
        (None, COUNT / 100, 0.01),
        (None, np.round(COUNT / 360, 3), 1 / 360),
        ("Tiempo", 5 + COUNT / 4, 0.25),
        ("Time (ms)", COUNT * 4, 0.004),
        ("time_us", COUNT * 500, 0.0005),
        ("Time (µs)", COUNT * 4, 4e-6),
        ("Zeit [msec]", COUNT * 4, 0.004),
        ("t/ms", COUNT / 2, 0.0005),
        ("timeMillis", COUNT * 4, 0.004),
        ("TimeMS", COUNT * 4, 0.004),
        ("Time in minutes", COUNT / 2, 30),
        ("time (hrs)", COUNT, 3600),
        ("seconds_elapsed", COUNT, 1),
        ("day", COUNT, 86400),
        ("millis", COUNT * 10 + 77, 0.01),
        ("Time (hh:mm:ss.ms)", [f"00:00:{i / 100:06.3f}" for i in COUNT], 0.01),
        ("Time (mm:ss)", [f"{i // 60:02}:{i % 60:02}" for i in COUNT], 1),
        ("Time (hh:mm)", [f"{8 + i // 60:02}:{i % 60:02}" for i in COUNT], 60),
        ("time", [f"10:00:{i // 100:02}:{i % 100 * 10}" for i in COUNT], 0.01),
        ("time", pd.to_timedelta(COUNT * 20, "ms"), 0.02),
        ("timestamp", 1_700_000_000_000 + COUNT * 8, 0.008),
        ("foo", 1_700_000_000_000_000_000 + COUNT * 5_000_000, 0.005),
        # Clocks that are coarser than the sampling, or nearly so.
        ("timestamp", 1_700_000_000 + (COUNT + 17) // 25, 0.04),
        ("time", np.floor(COUNT / 100 * 64 + 0.3) / 64, 0.01),
        ("time", np.floor(COUNT / 50 * 64) / 64, 0.02),
        ("time", np.floor(COUNT / 60 * 64) / 64, 1 / 60),
        ("time", np.round(COUNT / 800, 3), 1 / 800),
        ("timestamp", 1.7e9 + COUNT / 50 + NOISE / 1000, 0.02),
        ("time", np.round(COUNT / 256, 2), 1 / 256),
        ("date", pd.date_range("2024-02-28", periods=400, freq="90min"), 5400),
        ("date", pd.date_range("2024-02-28", periods=400).strftime("%Y%m%d"), 86400),
        ("time", pd.date_range("2024", periods=400, freq="s").strftime("%Y%m%d%H%M%S"), 1),
        ("Elapsed time", [f"{i // 120}:{i / 2 % 60:06.3f}" for i in COUNT], 0.5),
    ],
)
def test_time_sets_dt_and_is_no_signal(tmp_path, name, times, dt):
    recording = read_recording(write(tmp_path, times, name))
    assert_array_equal(recording.signal, [NOISE])
    assert recording.dt == pytest.approx(dt, rel=1e-3)


@pytest.mark.parametrize(
    "signal",
    [
        -np.exp(-COUNT / 100),
        np.round(-np.exp(-COUNT / 1000), 4),
        np.round(-0.8 * np.exp(-COUNT / 4000), 5),
        np.tanh(COUNT / 200 - 1),
        COUNT + 5 * np.sin(COUNT / 10),
    ],
)
def test_a_rising_signal_is_no_clock(tmp_path, signal):
    recording = read_recording(write(tmp_path, signal, None))
    assert_array_equal(recording.signal, [signal, NOISE])
    assert recording.dt is None


def test_event_times_are_kept_apart(tmp_path):
    strides = 1.1 + 0.1 * NOISE + COUNT / 400
    path = write(tmp_path, strides.cumsum(), None, strides)
    with pytest.warns(UserWarning, match="uneven, so the rows are kept as a series of events"):
        recording = read_recording(path)
    assert_array_equal(recording.signal, [strides])
    assert_array_equal(recording.times, strides.cumsum())
    events, wave = read_recording(path, dt=1), read_recording(path, dt=0.5)
    assert_array_equal(events.times, recording.times)
    assert (events.dt, wave.dt, wave.times) == (1, 0.5, None)


def test_uneven_samples_are_put_on_a_grid(tmp_path):
    times = np.cumsum(np.random.default_rng(0).uniform(0.005, 0.015, 400))
    recording = read_recording(write(tmp_path, times, "t", np.sin(5 * times)), resample_to=0.02)
    grid = times[0] + 0.02 * np.arange(recording.signal.shape[1])
    assert_allclose(recording.signal[0, :-5], np.sin(5 * grid[:-5]), atol=0.005)


def test_a_wristbands_start_and_rate_are_no_samples(tmp_path):
    (tmp_path / "EDA.csv").write_text("1495437325.000000\n4.000000\n0.5\n0.25\n")
    recording = read_recording(tmp_path / "EDA.csv")
    assert (recording.signal.tolist(), recording.dt) == ([[0.5, 0.25]], 0.25)


def test_rate_in_a_comment(tmp_path):
    path = tmp_path / "pulse.txt"
    path.write_text("# Sampling Rate (Hz):= 500.00\n# Labels:= PPG\n5.0\n3.0\n")
    assert read_recording(path).dt == 0.002


@pytest.mark.parametrize("name", [None, "", "'sample #'", "Unnamed: 0", "Frame", "time", "Messung"])
def test_row_numbers_are_no_rate(tmp_path, name):
    path = write(tmp_path, COUNT + 1, name)
    recording = read_recording(path)
    assert_array_equal(recording.signal, [NOISE])
    assert recording.dt is None
    with pytest.raises(ValueError, match="no rate to resample from"):
        read_recording(path, resample_to=0.004)


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("time", COUNT * 4),
        ("timer", COUNT * 8.547),
        ("Time (?s)", COUNT / 4),
        ("Time (10 ms)", COUNT / 4),
        ("time", 45000 + COUNT / 1440),
        ("time", 1749 + COUNT / 12),
        ("timestamp", 1_500_000_000_000 + COUNT * 20_000_000),
    ],
)
def test_a_step_of_doubtful_unit_is_no_rate(tmp_path, name, times):
    path = write(tmp_path, times, name)
    with pytest.warns(UserWarning, match="time_unit="):
        assert read_recording(path).dt is None
    assert read_recording(path, time_unit="ms").dt == pytest.approx(np.ptp(times) / 399e3)


@pytest.mark.parametrize("times", [COUNT / 100, np.round(COUNT / 360, 3), COUNT / 50 + NOISE / 1e3])
@pytest.mark.parametrize("lost", [[200], range(100, 160), [7, 90, 91, 250, 333], range(5, 390, 50)])
def test_lost_rows_become_gaps(tmp_path, times, lost):
    kept = ~np.isin(COUNT, lost)
    recording = read_recording(write(tmp_path, times[kept], "time (s)", NOISE[kept]))
    assert_array_equal(recording.signal[0], np.where(kept, NOISE, np.nan))
    assert recording.dt == pytest.approx(times[-1] / 399, rel=2e-3)


def test_a_pause_of_a_coarse_clock_is_a_gap(tmp_path):
    kept = (COUNT < 100) | (COUNT >= 200)
    recording = read_recording(write(tmp_path, (COUNT // 20)[kept], "time (s)", NOISE[kept]))
    assert_array_equal(recording.signal[0], np.where(kept, NOISE, np.nan))
    assert recording.dt == 0.05


@pytest.mark.parametrize(
    ("name", "ramp"),
    [
        ("temperature", 20 + COUNT / 1000),
        (None, np.round(20 + COUNT / 100, 1)),
        (None, np.random.default_rng(0).uniform(0.9, 1.1, 400).cumsum()),
        (None, COUNT % 100 / 100),
    ],
)
def test_a_ramp_that_may_be_a_clock_is_refused(tmp_path, name, ramp):
    path = write(tmp_path, ramp, name)
    with pytest.raises(ValueError, match="time_column=None for a signal"):
        read_recording(path)
    assert_array_equal(read_recording(path, time_column=None).signal, [ramp, NOISE])


@pytest.mark.parametrize(
    ("line", "dt"),
    [
        ("Sample rate: 1 kHz", 0.001),
        ("Sampling frequency;173,61 Hz", 1 / 173.61),
        ("% fs = 250", 0.004),
        ("Sample Interval,2.0e-05", 2e-5),
        ("Interval=\t4 ms", 0.004),
        ("Sample rate: 1,000 Hz", None),
        ("Sampling rate: 4 per minute", None),
        ("Sample interval: 4", None),
        ("Sampling period: 24 h", None),
        ("Range: FS=2", None),
        ("Video sampling rate: 30 Hz\nAnalog rate: 1000 Hz", None),
        ("Sampling rate: 1000 Hz, downsampled to 250 Hz", None),
        ("Sampling rate: 250 Hz\nLow pass: 40 Hz", 0.004),
    ],
)
def test_rate_in_a_title(tmp_path, line, dt):
    (tmp_path / "a.txt").write_text(f"{line}\n\nx\n5.0\n3.0\n4.0\n1.0\n")
    assert read_recording(tmp_path / "a.txt").dt == (dt and pytest.approx(dt))


@pytest.mark.parametrize(
    "beside",
    [
        {"time": COUNT / 2, "time_unit": "ms"},
        {"dt": 0.5, "tunits": "ms"},
        {"fs": 2, "fs_unit": "kHz"},
    ],
)
def test_a_unit_beside_the_times_or_the_rate(tmp_path, beside):
    np.savez(tmp_path / "a.npz", x=NOISE, **beside)
    assert read_recording(tmp_path / "a.npz").dt == 0.0005


def test_the_unit_of_time_in_a_title(tmp_path):
    path = write(tmp_path, COUNT / 2, "time")
    path.write_text("# Time unit: ms\n" + path.read_text())
    assert read_recording(path).dt == 0.0005


def test_a_point_may_group_the_thousands_of_a_rate(tmp_path):
    (tmp_path / "a.csv").write_text("Sampling rate: 1.000 Hz\n\nx;y\n5,5;1,5\n3,5;0,5\n4,5;2,5\n")
    assert read_recording(tmp_path / "a.csv").dt is None
