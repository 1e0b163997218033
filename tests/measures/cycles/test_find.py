import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import butter, sosfilt
from sleepecg import detect_heartbeats, get_toy_ecg

from sklchaos import Recording
from sklchaos.datasets import LazySignal
from sklchaos.measures._cycles import _events, find_cycles
from tests.measures.cycles.waves import (
    DICROTIC,
    ECG,
    PULSE,
    QRS,
    VENTRICULAR,
    beat_times,
    bumps,
    knocks,
    matched,
    noises,
    phases,
)
from tests.signals import noise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BEATS = beat_times(100, 0.8)


def assert_found(cycles, true, kind, error, share=0.98):
    found, right, errors = matched(cycles.times[cycles.usable], true)
    assert (cycles.kind, found >= share, right >= share) == (kind, True, True), (found, right)
    assert errors.std() < error


@pytest.mark.parametrize(
    ("bpm", "rate"), [(25, 128), (75, 128), (200, 250), (350, 500), (450, 1000), (700, 1000)]
)
@pytest.mark.parametrize("exponent", [0.5, 1])
def test_hearts_of_any_rate(bpm, rate, exponent):
    times = beat_times(80, 60 / bpm)
    ecg = bumps(times, ECG, rate, (75 / bpm) ** exponent, noise=0.03)
    assert_found(find_cycles(-ecg, 1 / rate), times, "ecg", 0.5 / rate, share=1)


def test_a_real_ecg_agrees_with_sleepecg():
    ecg, rate = get_toy_ecg()
    found, right, _ = matched(find_cycles(ecg, 1 / rate).times, detect_heartbeats(ecg, rate) / rate)
    assert min(found, right) > 0.93


def bigeminy(count):
    normal = 1.6 * np.arange(1, count + 1)
    end = normal[-1] + 1.3
    return bumps(normal, ECG, 250, end=end) + bumps(normal + 0.55, VENTRICULAR, 250, end=end)


def test_ventricular_beats_are_usable_and_not_typical():
    cycles = find_cycles(bigeminy(30), 1 / 250, kind="ecg")
    assert cycles.usable.all()
    assert_array_equal(cycles.typical, np.tile([True, False], 30))


def test_two_spikes_a_cycle_are_not_guessed_at():
    with pytest.raises(ValueError, match='kind="ecg" or kind="any"'):
        find_cycles(bigeminy(30), 1 / 250)
    assert len(find_cycles(bigeminy(30), 1 / 250, kind="any")) == 30
    assert len(find_cycles(Recording(bigeminy(30), 1 / 250, "ECG II"))) == 60


@pytest.mark.parametrize(("bpm", "rate"), [(32, 64), (45, 25), (75, 128), (180, 100)])
@pytest.mark.parametrize("shape", [PULSE, DICROTIC])
def test_pulses_either_way_up_on_a_breathing_baseline(bpm, rate, shape):
    times = beat_times(100, 60 / bpm)
    wave = bumps(times, shape, rate, min(1.2, 75 / bpm) ** 0.8, noise=0.02)
    cycles = find_cycles(np.sin(1.5 * np.arange(len(wave)) / rate) - wave, 1 / rate)
    assert_found(cycles, times, "ppg", 0.4 / rate)


@pytest.mark.parametrize("times", [beat_times(150, 0.8, 0.22), np.cumsum(np.tile([0.55, 1.1], 60))])
def test_pulses_in_fibrillation_and_bigeminy(times):
    assert_found(find_cycles(bumps(times, PULSE, 64), 1 / 64), times, "ppg", 0.01, share=0.96)


@pytest.mark.parametrize(("arms", "steps"), [(1.0, 1.5), (4.0, 8.0)])
def test_the_steps_of_a_runner_are_no_usable_pulses(arms, steps):
    times = beat_times(200, 0.6, 0.01)
    wave = bumps(times, PULSE, 64, 0.8)
    t = np.arange(len(wave)) / 64
    swing = 2 * np.pi * 1.35 * t
    wave += (t > 50) * (
        arms * np.sin(swing) / 2 + steps * np.sin(2 * swing) + arms * np.sin(3 * swing) / 4
    )
    cycles = find_cycles(wave, 1 / 64, kind="ppg")
    assert cycles.typical[cycles.times < 45].all()
    assert not cycles.typical[cycles.times > 55].any()
    assert np.nanmin(cycles.intervals) > 0.42  # a step takes 0.37 s


STRIDES = beat_times(80, 1.1, 0.02)
PHASE = phases(STRIDES, 100)
BREATHS, KNOCKS = beat_times(80, 4, 0.2), beat_times(60, 0.08, 0.05)
SPEEDING = np.cumsum(np.geomspace(0.8, 0.25, 150))
GEARS = np.cumsum(np.repeat([0.5, 0.3, 0.7], [60, 90, 50]))
RHYTHMS = {
    "few samples": (np.cos(phases(STRIDES, 5)), STRIDES, 5, 0.03),
    "many samples": (np.cos(phases(STRIDES[:60], 2000)), STRIDES[:60], 2000, 0.01),
    "breaths": (np.cos(phases(BREATHS, 25)), BREATHS, 25, 0.15),
    "strides of two steps": (0.35 * np.sin(PHASE) + np.sin(2 * PHASE + 1), STRIDES, 100, 0.02),
    "one axis tells them": (np.array([np.cos(2 * PHASE), np.sin(PHASE)]), STRIDES, 100, 0.02),
    "square": (np.sign(np.sin(PHASE)), STRIDES, 100, 0.02),
    "knocks": (knocks(KNOCKS, 8000, 800, 0.02), KNOCKS, 8000, 0.0003),
    "speeding up": (np.cos(phases(SPEEDING, 100)), SPEEDING, 100, 0.01),
    "changing gear": (np.cos(phases(GEARS, 100)), GEARS, 100, 0.01),
    "a bout": (np.r_[np.cos(PHASE), np.zeros(20_000)], STRIDES, 100, 0.02),
}


@pytest.mark.parametrize("name", RHYTHMS)
def test_any_rhythm(name):
    x, times, rate, error = RHYTHMS[name]
    x = x + 0.08 * noise(x.size).reshape(x.shape)
    assert_found(find_cycles(x, 1 / rate, kind="any"), times, "any", error, share=0.96)


def test_a_sharp_event_is_timed_rather_than_the_crest():
    x = bumps(STRIDES, [(0.4, 0, 0.015)], 100, end=len(PHASE) / 100) - np.cos(PHASE)
    cycles = find_cycles(x, 0.01, kind="any")
    assert_found(cycles, STRIDES, "any", 0.002, share=0.97)


def test_period_chooses_among_rhythms():
    x = np.sin(2 * PHASE) + 3 * np.sin(np.arange(len(PHASE)) / 90)
    for period, expected in (None, 5.65), (0.5, 0.55):
        assert np.nanmedian(find_cycles(x, 0.01, period=period).intervals) == pytest.approx(
            expected, rel=0.03
        )
    assert len(find_cycles(np.sin(2 * PHASE), 0.01, period=1.0)) == pytest.approx(80, abs=1)


@pytest.mark.parametrize("length", [500, 3000, 12_000])
@pytest.mark.parametrize("kind", ["auto", "ecg", "ppg"])
def test_noise_has_no_cycles(length, kind):
    for name, x in [
        *noises(length, 7),
        ("flat", np.ones(length)),
        ("gap", np.full(length, np.nan)),
    ]:
        if name == "random spikes" and length == 500:
            continue  # five spikes could be any rhythm
        cycles = find_cycles(x, 0.01, kind=kind)
        assert (len(cycles), len(cycles.intervals), len(cycles.table)) == (0, 0, 0), name
        assert "noise" in repr(cycles)


SIGNALS = {"ecg": bumps(BEATS, ECG, 128), "ppg": bumps(BEATS, PULSE, 128)}
SIGNALS["any"] = np.cos(phases(BEATS, 128))
every_kind = pytest.mark.parametrize("kind", SIGNALS)


@every_kind
def test_gaps_bad_spans_and_holes_of_an_index_are_alike(kind):
    x, dt = SIGNALS[kind], 1 / 128
    gappy = np.where((np.arange(len(x)) >= 2560) & (np.arange(len(x)) < 3200), np.nan, x)
    cycles = find_cycles(gappy, dt, kind=kind)
    assert not np.any((cycles.times > 20) & (cycles.times < 25))
    assert np.nanmax(cycles.intervals) < 0.9
    assert cycles.usable.sum() > 85
    marks = pd.DataFrame({"onset": [20.0], "duration": [5.0], "label": ["BAD_motion"]})
    timed = pd.Series(gappy, pd.to_timedelta(np.arange(len(x)) * dt, unit="s")).dropna()
    for same in Recording(x, dt, annotations=marks), timed:
        assert_allclose(find_cycles(same, kind=kind).intervals, cycles.intervals)


@every_kind
def test_offset_and_scale_change_nothing(kind):
    cycles, moved = (find_cycles(x, 1 / 128) for x in (SIGNALS[kind], 1e-9 * (SIGNALS[kind] + 1e3)))
    assert cycles.kind == moved.kind == kind
    assert_allclose(moved.intervals, cycles.intervals, atol=1e-6)


@every_kind
def test_a_long_signal_is_read_in_pieces_that_join(kind, monkeypatch):
    class Watched(LazySignal):
        shape, longest = (1, len(x := np.tile(SIGNALS[kind][:10_240], 9))), 0

        def read(self, start, stop):
            self.longest = max(self.longest, stop - start)
            return self.x[None, start:stop]

    whole, signal = find_cycles(Watched.x, 1 / 128, kind=kind), Watched()
    monkeypatch.setattr(_events, "BLOCK_SAMPLES", 5000)
    monkeypatch.setattr(_events, "BLOCK_CYCLES", 100)
    monkeypatch.setattr("sklchaos.measures._cycles._any.EXCERPT_LENGTH", 8000)
    pieces = find_cycles(Recording(signal, 1 / 128), kind=kind)
    assert signal.longest < signal.shape[1] / 2
    assert len(pieces) == pytest.approx(len(whole), abs=kind == "any")
    assert min(matched(pieces.times, whole.times)[:2]) > 0.995


def test_the_channel_is_chosen_by_its_name():
    x = np.array([noise(len(SIGNALS["ecg"])), SIGNALS["ppg"], SIGNALS["ecg"]])
    recording = Recording(x, 1 / 128, ["Fz", "Pleth", "EKG"])
    kinds = [find_cycles(recording, **o).kind for o in ({}, {"kind": "ppg"}, {"channel": "Pleth"})]
    assert kinds == ["ecg", "ppg", "ppg"]
    assert not len(find_cycles(recording, channel=0))


def test_the_result():
    cycles = find_cycles(Recording(SIGNALS["ecg"], 1 / 128, group="anna", file="a.edf"))
    cycles = pickle.loads(pickle.dumps(cycles)).without(BEATS[[10, 20]])
    assert "100 cycles of kind 'ecg': 100% usable, 98% typical" in repr(cycles)
    assert_array_equal(np.flatnonzero(~cycles.table["typical"]), [9, 10, 19, 20])
    events = cycles.to_recording()
    assert (events.group, events.file, events.units) == ("anna", "a.edf", ["s"])
    assert_allclose(events.times, np.delete(BEATS[1:], [9, 10, 19, 20]), atol=0.002)
    typical, other, _ = cycles.plot(end=12).ax_.lines[1:]
    assert_allclose(other.get_xdata(), BEATS[10], atol=0.002)
    assert len(typical.get_xdata()) == np.sum(BEATS < 12) - 1
    for wrong, message in (cycles.usable, "not a mask"), (128 * BEATS, "near no cycle"):
        with pytest.raises(ValueError, match=message):
            cycles.without(wrong)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (PHASE, {"kind": "ecg"}, "needs dt"),
        (PHASE, {"kind": "ecg", "dt": 250}, "too coarse"),
        (PHASE, {"kind": "ppg", "dt": 0.25}, "too coarse"),
        (PHASE, {"kind": "pulse"}, "kind must be"),
        (PHASE, {"period": 1.1}, "Give it in samples"),
        (PHASE, {"kind": "ppg", "dt": 0.01, "period": 1}, "leave it out"),
        (PHASE[:20], {}, "too short"),
        (Recording(np.diff(BEATS), times=BEATS[1:]), {}, "series of events"),
    ],
)
def test_refusals(x, options, message):
    with pytest.raises(ValueError, match=message):
        find_cycles(x, **options)


def test_ten_seconds_with_ectopic_beats():
    times = np.cumsum([0.5, 0.53, 1.36, 0.54, 1.29, 0.94, 0.86, 0.89, 0.91, 0.89])
    assert_found(find_cycles(bumps(times, ECG, 250), 1 / 250), times, "ecg", 0.001, share=1)


@pytest.mark.parametrize("speed", [1 / 4, 2, 6])
def test_a_real_ecg_played_slower_or_faster_keeps_its_beats(speed):
    ecg, rate = get_toy_ecg()
    played = find_cycles(ecg[: 30 * rate], 1 / (speed * rate), kind="ecg")
    found, right, _ = matched(speed * played.times, find_cycles(ecg[: 30 * rate], 1 / rate).times)
    assert min(found, right) > 0.97


@pytest.mark.parametrize("wave", [(1.5, 0.25, 0.04), (0.9, -0.21, 0.006)], ids=["T wave", "spike"])
def test_a_wave_as_large_as_the_complex_is_no_beat(wave):
    assert_found(find_cycles(bumps(BEATS, [*QRS, wave], 250), 1 / 250), BEATS, "ecg", 0.002)


@pytest.mark.parametrize("factor", [2, 3])
def test_the_rate_may_jump(factor):
    times = np.cumsum(np.repeat([5, 5 / factor], [30, 30 * factor]))
    x = np.cos(phases(times, 25))
    cycles = find_cycles(x + 0.1 * noise(len(x)), 0.04)
    slow, fast = (cycles.intervals[part[1:]] for part in (cycles.times < 142, cycles.times > 170))
    assert_allclose(slow, np.full(len(slow), 5), rtol=0.05)
    assert_allclose(fast, np.full(len(fast), 5 / factor), rtol=0.08)
    assert (len(slow), len(fast)) == pytest.approx((27, 26 * factor), abs=1)


@pytest.mark.parametrize("band", [(0.7, 3), (1, 1.5), (8, 12)])
@pytest.mark.parametrize("kind", ["auto", "ppg"])
def test_noise_in_a_narrow_band_has_no_cycles(band, kind):
    sections = butter(4, band, "bandpass", fs=50, output="sos")
    for seed in range(3):
        x = sosfilt(sections, noise(8000, seed))[500:]
        assert "noise" in repr(find_cycles(x, 0.02, kind=kind))


def test_waves_that_look_like_noise_are_timed_if_their_period_is_given():
    x = sosfilt(butter(4, (9, 11), "bandpass", fs=100, output="sos"), noise(6000))
    assert "give their period" in repr(find_cycles(x, 0.01))
    assert np.nanmedian(find_cycles(x, 0.01, period=0.1).intervals) == pytest.approx(0.1, rel=0.03)


def test_a_rhythm_whose_size_varies_is_no_noise():
    phase = phases(BREATHS, 10)
    size = np.abs(np.interp(phase, 20 * np.arange(30), noise(30) + 1j * noise(30, 1)))
    shaped = size * (np.cos(phase) + 0.6 * np.cos(2 * phase))
    two_tones = np.sin(np.arange(3000) / 5) + np.sin(np.arange(3000) / 5.6)
    for x in shaped, two_tones, np.cos(phase) + 0.6 * noise(len(phase)):
        assert len(find_cycles(x)) > 60


def test_a_few_waves_of_noise_draw_a_warning_and_a_few_of_a_rhythm_do_not(recwarn):
    warnings.simplefilter("always")
    sections, t = butter(4, (9, 11), "bandpass", fs=100, output="sos"), np.arange(250)
    for seed in range(10):
        assert len(find_cycles(np.sin(t * 0.6) + 0.3 * noise(250, seed), 0.01))
    assert not recwarn
    timed = sum(
        len(find_cycles(sosfilt(sections, noise(750, k))[500:], 0.01)) > 0 for k in range(10)
    )
    assert len([w for w in recwarn if "filtered noise" in str(w.message)]) >= max(timed - 1, 4)


@pytest.mark.parametrize("length", [700, 1000])
def test_a_dozen_waves_of_noise_are_seldom_timed_without_a_warning(length):
    sections, silent = butter(2, (1, 1.4), "bandpass", fs=100, output="sos"), 0
    for seed in range(30):
        with warnings.catch_warnings(record=True, action="always") as caught:
            cycles = find_cycles(sosfilt(sections, noise(1000 + length, seed))[1000:])
        silent += len(cycles) > 0 and not caught
    assert silent <= 4


def test_an_uneven_ecg_without_a_rate_asks_for_one():
    even, uneven = (bumps(beat_times(60, 0.8, scatter), ECG, 250) for scatter in (0.03, 0.4))
    with pytest.warns(UserWarning, match="only with dt"):
        find_cycles(uneven)
    with warnings.catch_warnings(action="error"):
        find_cycles(even), find_cycles(uneven, 1 / 250), find_cycles(uneven, kind="any")
