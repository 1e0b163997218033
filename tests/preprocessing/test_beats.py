import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

from sklchaos import DelayEmbedding, Recording, Segmenter
from sklchaos.preprocessing import BandpassFilter, BeatSegmenter
from sklchaos.preprocessing._cut_beats import cut_beats
from tests.measures.cycles.waves import ECG, beat_times, bumps
from tests.signals import noise

RAMP = np.arange(2000.0).reshape(1, 2, 1000)


def simulated_ecg(rate):
    """Gaussian P, R and T waves at uneven intervals, with wander and noise; and the R times."""
    rng = np.random.default_rng(0)
    beats = np.cumsum(rng.uniform(0.6, 1.1, 25))
    t = np.arange(0, beats[-1] + 0.6, 1 / rate)
    waves = [(0.15, -0.17, 0.025), (1.0, 0.0, 0.012), (0.3, 0.27, 0.05)]
    ecg = sum(a * np.exp(-0.5 * ((t[:, None] - beats - at) / width) ** 2) for a, at, width in waves)
    return ecg.sum(axis=1) + np.sin(1.5 * t) + rng.normal(0, 0.02, len(t)), beats


@pytest.mark.parametrize("rate", [128, 360, 1000])
@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (-1e-12, 0), (200, 1e9)])
def test_every_beat_is_found_at_its_r_peak(rate, gain, offset):
    ecg, beats = simulated_ecg(rate)
    X = [np.stack([np.zeros_like(ecg), gain * ecg + offset])]
    peaks = BeatSegmenter(1 / rate, channel=1).fit(X).window_peaks(X)[0]
    assert_allclose(peaks / rate, beats, atol=0.01)


def test_given_peaks_and_whole_beats_only():
    segmenter, peaks = BeatSegmenter(0.01), [[24, 25, 500, 955, 956]]
    (beats,) = segmenter.fit_transform(RAMP, peaks=peaks)
    assert_array_equal(beats, [RAMP[0, :, start : start + 70] for start in (0, 475, 930)])
    assert segmenter.window_peaks(RAMP, peaks)[0].tolist() == [25, 500, 955]
    assert beats.shape[1:] == Segmenter(70).fit_transform(list(RAMP))[0].shape[1:]


def test_peak_to_peak_is_stretched():
    (beats,) = BeatSegmenter(0.01, window=4).fit_transform(RAMP, peaks=[[100, 200, 250]])
    assert_array_equal(beats[:, 0], [[100, 125, 150, 175], [200, 212.5, 225, 237.5]])


def test_in_a_pipeline():
    ecg, _ = simulated_ecg(100)
    output = make_pipeline(BeatSegmenter(0.01), DelayEmbedding(2, 5)).fit_transform([ecg, -ecg])
    assert [beats.shape for beats in output] == [(25, 2, 65)] * 2


@pytest.mark.parametrize(
    ("X", "peaks", "message"),
    [
        ([np.ones(1000)], None, "Recording 0 has no whole beat"),
        ([np.r_[np.ones(995), np.zeros(5)]], None, "Recording 0 has no whole beat"),
        ([np.arange(20.0)], None, "too short"),
        (RAMP, [100, 200], r"peaks=\[samples\]"),
        (RAMP, [[0.8, 1.6]], "must be sample numbers"),
        (RAMP, [[100, 1000]], "must be sample numbers"),
        (RAMP, [[200, 100]], "must rise"),
        (RAMP[None], None, "already cut"),
    ],
)
def test_wrong_input(X, peaks, message):
    with pytest.raises(ValueError, match=message):
        BeatSegmenter(0.01).fit_transform(X, peaks=peaks)


def ecg_of(intervals, ventricular=(), rate=250):
    """An ECG whose beats come after the given intervals, and the samples of their peaks."""
    beats = np.cumsum(intervals)
    t = np.arange(0, beats[-1] + 0.6, 1 / rate)
    normal = [(0.15, -0.17, 0.025), (1.0, 0.0, 0.012), (0.3, 0.25, 0.04)]
    wide = [(-1.2, 0.0, 0.03), (0.5, 0.25, 0.07)]
    ecg = 0.01 * noise(len(t))
    for index, beat in enumerate(beats):
        for height, lag, width in wide if index in ventricular else normal:
            ecg += height * np.exp(-0.5 * ((t - beat - lag) / width) ** 2)
    return ecg, np.rint(beats * rate).astype(int)


def detected(ecg):
    return BeatSegmenter(1 / 250).fit([ecg]).window_peaks([ecg])[0]


SPOILERS = {
    "flat": lambda x: np.zeros_like(x),
    "off scale": lambda x: np.full_like(x, -20),
    "loose lead": lambda x: 0.02 * noise(len(x)),
    "noise": lambda x: x + 3 * noise(len(x)),
}


@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize(("start", "stop"), [(0, 2500), (5000, 7500), (0, 11_000)])
@pytest.mark.parametrize("name", SPOILERS)
def test_a_bad_stretch_gives_no_beats_and_costs_none(name, start, stop, filtered):
    ecg, peaks = ecg_of(0.8 + 0.03 * noise(75))
    ecg[start:stop] = SPOILERS[name](ecg[start:stop])
    found = detected(BandpassFilter(1 / 250).fit_transform([ecg])[0] if filtered else ecg)
    assert not np.any((found > start + 250) & (found < stop - 250))
    found, peaks = (at[(at < start - 250) | (at > stop + 250)] for at in (found, peaks))
    assert_allclose(found, peaks, atol=2)


@pytest.mark.parametrize("interval", [0.3, 2.0])
def test_fast_and_slow_hearts(interval):
    ecg, peaks = ecg_of([0.5] + [interval] * 40)
    assert_allclose(detected(ecg), peaks, atol=2)


def test_weak_and_ventricular_beats_and_a_pause():
    ecg, peaks = ecg_of([0.8] * 30 + [4.0] + [0.8] * 60, ventricular=range(5, 25, 2))
    ecg[peaks[60] + 100 :] /= 20
    found = detected(ecg)
    assert_allclose(found[:60], peaks[:60], atol=2)
    assert_allclose(found[-28:], peaks[-28:], atol=2)


def test_a_recording_states_its_own_rate():
    ecg, peaks = ecg_of([0.8] * 9)
    X = [Recording(ecg, 1 / 250)]
    assert_allclose(BeatSegmenter().fit(X).window_peaks(X)[0], peaks, atol=1)
    with pytest.raises(ValueError, match="needs the time between samples"):
        BeatSegmenter().fit([ecg])


def covariates(beats):
    return pd.DataFrame([beat.covariates for beat in beats])


INTERVALS = [0.8] * 20 + [0.5, 1.1] + [0.8] * 20 + [0.5, 1.1] + [0.8] * 20


def test_beats_carry_their_context():
    ecg, peaks = ecg_of(INTERVALS, ventricular=[42])
    beats = cut_beats(Recording(ecg, 1 / 250, "II", units="mV", group=7, covariates={"age": 60}))
    assert_allclose(beats.times, peaks / 250, atol=0.005)
    first = beats[0]
    assert (first.channel_names, first.units, first.group, first.dt) == (["II"], ["mV"], 7, 0.004)
    assert_array_equal(first.signal[0], ecg[beats.peaks[0] - 62 : beats.peaks[0] + 112])
    table = covariates(beats)
    assert (table["age"] == 60).all()
    assert_allclose(np.exp(table.loc[[20, 42], "rr_before"]), 0.5 / 0.8, rtol=0.01)
    assert_allclose(np.exp(table.loc[[20, 42], "rr_after"]), 1.1 / 0.8, rtol=0.01)
    assert np.isnan([table.loc[0, "rr_before"], table["rr_after"].iloc[-1]]).all()
    assert table["qrs_correlation"].drop(42).min() > 0.95
    assert table.loc[42, "qrs_correlation"] < -0.5
    assert table["qrs_width"].idxmax() == table["qrs_excess"].idxmax() == 42


def test_context_ignores_gain_polarity_and_rate():
    def context(rate, gain):
        ecg, peaks = ecg_of(INTERVALS, ventricular=[42], rate=rate)
        return covariates(cut_beats(gain * ecg + 5 * gain, dt=1 / rate, peaks=peaks))

    assert_allclose(context(250, -1e-6), context(250, 1), atol=1e-6)
    columns = ["rr_before", "qrs_distance", "qrs_size", "qrs_width", "t_correlation"]
    assert_allclose(context(1000, 1).loc[42, columns], context(250, 1).loc[42, columns], atol=0.05)


def test_beats_in_a_gap_are_left_out():
    ecg, peaks = ecg_of([0.8] * 30)
    ecg[peaks[10] + 20 : peaks[14] + 100] = np.nan
    beats = cut_beats(ecg, dt=1 / 250)
    assert_allclose(beats.peaks, np.delete(peaks, range(10, 15)), atol=1)
    assert covariates(beats)["qrs_correlation"].min() > 0.95


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs dt"),
        ({"dt": 250}, "too coarse"),
        ({"dt": 0.004, "channel": "V5"}, "channel must be"),
        ({"dt": 0.004, "peaks": [1.5]}, "sample numbers"),
        ({"dt": 0.004}, "no whole beat"),
    ],
)
def test_cut_beats_refuses(options, message):
    with pytest.raises(ValueError, match=message):
        cut_beats(np.zeros(1000), **options)


def test_a_bad_channel_costs_no_beats():
    ecg, peaks = ecg_of([0.8] * 12)
    recording = Recording(np.array([ecg, ecg]), 1 / 250, ["I", "II"], bad_channels="II")
    assert_allclose(cut_beats(recording).peaks, peaks, atol=1)
    assert_allclose(BeatSegmenter().fit([recording]).window_peaks([recording])[0], peaks, atol=1)


@pytest.mark.parametrize(("bpm", "seconds"), [(75, 0.7), (160, 0.7), (340, 0.175), (620, 0.0875)])
def test_the_default_window_suits_the_animal(bpm, seconds):
    times = beat_times(60, 60 / bpm)
    ecg = Recording(bumps(times, ECG, 1600, 75 / bpm), 1 / 1600)
    beats, given = cut_beats(ecg), cut_beats(ecg, peaks=np.rint(times * 1600))
    windows = BeatSegmenter().fit_transform([ecg])
    assert (
        beats.shape[-1] == given.shape[-1] == windows[0].signal.shape[-1] == round(1600 * seconds)
    )
    assert cut_beats(ecg, before=0.01, after=0.02).shape[-1] == 48
