import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline
from scipy.signal import lfilter

from sklchaos import Recording
from sklchaos.features import UndefinedMeasureWarning
from sklchaos.features._hrv import HRVFeatures
from sklchaos.measures._cycles import is_wave
from tests.measures.cycles.waves import DICROTIC, ECG, beat_times, bumps
from tests.signals import noise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:sklchaos")
SINUS = 800 + 25 * lfilter([1], [1, -0.8], noise(1000))


def indices(intervals, **options):
    return HRVFeatures(**options).set_output(transform="pandas").fit_transform([intervals]).iloc[0]


@pytest.mark.filterwarnings("ignore")
def test_against_neurokit():
    neurokit = pytest.importorskip("neurokit2")
    given = {"RRI": SINUS, "RRI_Time": SINUS.cumsum() / 1000}
    ours, time = indices(SINUS, clean=False), neurokit.hrv_time(given).iloc[0]
    names = ["HRV_MeanNN", "HRV_SDNN", "HRV_RMSSD", "HRV_pNN50"]
    assert_allclose(ours[["mean_nn", "sdnn", "rmssd", "pnn50"]], time[names])
    nonlinear = neurokit.hrv_nonlinear({key: part[:200] for key, part in given.items()}).iloc[0]
    assert_allclose(
        indices(SINUS[:200], clean=False, measures=["poincare", "entropy"])[
            ["sd1", "sd2", "sd1_sd2", "sample_entropy"]
        ],
        nonlinear[["HRV_SD1", "HRV_SD2", "HRV_SD1SD2", "HRV_SampEn"]],
    )
    for name, scales in ("dfa_alpha1", np.arange(4, 17)), ("dfa_alpha2", np.arange(16, 65)):
        alpha, _ = neurokit.fractal_dfa(SINUS, scale=scales, overlap=False)
        assert ours[name] == pytest.approx(alpha, abs=0.03)


def test_closed_forms_of_white_noise():
    ours = indices(800 + 20 * noise(6000), clean=False)
    assert_allclose(ours[["sdnn", "rmssd", "sd1", "sd2"]], [20, 20 * np.sqrt(2), 20, 20], rtol=0.03)
    assert ours["sample_entropy"] == pytest.approx(2.185, abs=0.05)
    assert ours["dfa_alpha2"] == pytest.approx(0.5, abs=0.06)


def test_a_sine_has_half_its_squared_amplitude_in_its_band():
    times = [0.0]
    while (t := times[-1]) < 600:
        times.append(t + 0.7 + 0.04 * np.sin(2 * np.pi * 0.1 * t) + 0.02 * np.sin(np.pi * t / 2))
    assert_allclose(indices(np.diff(times), measures="frequency"), [800, 200, 4], rtol=0.06)


def test_faults_hardly_move_the_indices():
    spoiled = SINUS.copy()
    spoiled[[100, 101, 400, 401]] *= [0.6, 1.4, 0.6, 1.4]
    spoiled[[250, 700, 800]] = 1600, 3.6e6, np.nan
    clean, true = indices(spoiled), indices(SINUS)
    assert_allclose(clean.iloc[:-2].drop("rqa_lmax"), true.iloc[:-2].drop("rqa_lmax"), rtol=0.08)
    assert_allclose(clean.iloc[-2:] - true.iloc[-2:], [0.004, 0.003])
    assert indices(spoiled, measures="entropy", clean=False)["sample_entropy"] < 0.05


def test_no_difference_is_taken_across_a_gap():
    intervals = np.r_[np.full(50, 800), np.nan, np.full(50, 860)]
    assert indices(intervals, measures="time")["rmssd"] == 0


def test_units():
    expected = indices(SINUS)
    assert_allclose(indices(SINUS / 1000), expected)
    assert_allclose(indices(Recording(SINUS * 1000, units="us")), expected)
    assert indices(SINUS / 8, measures="time", unit="ms")["sdnn"] == pytest.approx(
        expected["sdnn"] / 8
    )
    with pytest.raises(ValueError, match="milliseconds, samples or beats a minute"):
        indices(SINUS / 8)
    with pytest.raises(ValueError, match="not a unit of time"):
        indices(Recording(SINUS, units="mV"))
    with pytest.raises(ValueError, match="not unit='s'"):
        indices(Recording(SINUS, units="ms"), unit="s")


@pytest.mark.parametrize(
    ("intervals", "defined"),
    [(SINUS[:25], "sdnn"), (SINUS[:100], "hf"), (np.full(300, 0.8), "rmssd")],
)
def test_what_is_undefined_is_nan(intervals, defined):
    with pytest.warns(UndefinedMeasureWarning):
        ours = indices(intervals)
    assert np.isfinite(ours[defined])
    assert ours[["lf", "dfa_alpha2"]].isna().all()


@pytest.mark.parametrize("start", [0, 1.7e9])
def test_a_step_of_exactly_50_ms_does_not_count_in_any_form(start):
    samples = np.tile([290, 308, 291, 310, 292], 20)  # at 360 Hz, 18 samples are 50 ms
    times = start + np.r_[0, samples.cumsum()] / 360
    for intervals in np.diff(times), np.diff(times.round(6)), np.float32(samples / 0.36):
        assert indices(intervals, clean=False, measures="time")["pnn50"] == 20


def test_runs_of_atrial_beats_over_a_slow_sinus_are_no_normal_rhythm():
    intervals = 730 + 15 * noise(400)
    intervals[::9] = np.random.default_rng(0).uniform(1700, 2000, 45)
    with pytest.warns(UserWarning) as said:
        assert np.isnan(indices(intervals, measures="time")["rmssd"])
    assert "atrial beats" in str(said[0].message)
    intervals[::9] = 1460  # beats that the detector missed
    assert indices(intervals, measures="time")["sdnn"] == pytest.approx(15, rel=0.15)


@pytest.mark.parametrize("baseline", [512, 1024, 2048])
def test_a_wave_in_counts_without_a_rate_does_not_pass_for_intervals(baseline):
    ecg = pytest.importorskip("sleepecg").get_toy_ecg()[0][:20_000]
    t = np.arange(20_000)
    even_beats_in_hum = 200 * np.exp(-(((t % 290 - 100) / 6) ** 2)) + 40 * np.sin(1.5 * t)
    in_hum, in_noise = 200 * ecg + 40 * np.sin(1.5 * t), 200 * ecg + 20 * noise(20_000)
    slow = 100 * ecg[::6]
    for wave in 100 * ecg, even_beats_in_hum, in_hum, in_noise, slow, 10 * np.sin(t / 100):
        with pytest.raises(ValueError, match=r"Recording\(signal, dt\)"):
            indices(np.round(wave + baseline))
    intervals = baseline * (1 + 0.01 * noise(2000))
    intervals[::50] *= 0.6
    intervals[1::50] *= 1.4
    assert indices(intervals, measures="time")["mean_nn"] == pytest.approx(baseline, rel=0.01)


def test_one_gap_does_not_make_smoothly_swaying_intervals_an_ecg():
    intervals = 800 + 40 * np.sin(np.arange(1500) * 0.8) + 3 * noise(1500)
    intervals[700] = 9600
    assert indices(intervals, measures="time")["mean_nn"] == pytest.approx(800, abs=1)


@pytest.mark.parametrize(
    ("waves", "scatter", "rate", "least"),
    [*((ECG[1:], 0.2, rate, 6) for rate in (64, 100, 250, 1000)), (DICROTIC, 0.05, 25, 3)],
)
def test_noisy_irregular_beats_are_known_for_a_wave(waves, scatter, rate, least):
    times = (beat_times(60, 0.8, scatter, seed) for seed in range(6))
    assert sum(is_wave(bumps(each, waves, rate, noise=0.1)) for each in times) >= least


@pytest.mark.parametrize("breathing", [0.2, 0.25, 0.3])
@pytest.mark.parametrize("mean", [0.6, 0.8, 1.0])
def test_intervals_that_are_made_of_sines_are_no_wave(mean, breathing):
    angles = 2 * np.pi * mean * np.arange(600)
    intervals = mean + 0.03 * np.sin(0.1 * angles) + 0.02 * np.sin(breathing * angles)
    found = indices(intervals + 0.002 * noise(600), measures="time")
    assert found["sdnn"] == pytest.approx(25.6, rel=0.02)


@pytest.mark.parametrize("units", [None, "ms"])
@pytest.mark.parametrize("rate", [2, 3])
def test_intervals_that_were_resampled_slowly_are_refused(rate, units):
    intervals = 900 + 20 * noise(400)
    times = np.cumsum(intervals) / 1000
    even = CubicSpline(times, intervals)(np.arange(times[0], times[-1], 1 / rate))
    with pytest.raises(ValueError, match="before any resampling"):
        indices(Recording(even, units=units))


def test_intervals_that_are_named_as_samples_are_refused():
    with pytest.raises(ValueError, match="Multiply samples by dt"):
        indices(Recording(400 + 10 * noise(300), channel_names="RR (samples)"))


def test_the_name_of_a_wave_asks_for_its_rate():
    values = 800 + 20 * noise(300)
    with pytest.raises(ValueError, match="named as a wave"):
        indices(Recording(values, channel_names="ECG II"))
    for name, units in ("ECG RR", None), ("ECG", "ms"):
        found = indices(Recording(values, channel_names=name, units=units), measures="time")
        assert found["mean_nn"] == pytest.approx(values.mean())


BEAT = np.arange(600)
CALM = 800 + 18 * np.sin(BEAT / 2) + 12 * np.sin(1.3 * BEAT) + 5 * noise(600)


@pytest.mark.parametrize(
    ("is_atrial", "share"),
    [
        (BEAT % 23 == 9, 0.9),
        (np.isin(BEAT % 41, [9, 11]), 0.88),
        (np.isin(BEAT % 60, range(28, 33)), 0.8),
        (np.abs(BEAT - 300) < 50, 0.7),
    ],
)
def test_atrial_beats_are_known_by_their_abrupt_start_and_end(is_atrial, share):
    found, true = (
        indices(CALM * np.where(is_atrial, s, 1), unit="ms")[["sdnn", "rmssd"]] for s in (share, 1)
    )
    assert found.tolist() == pytest.approx(true.tolist(), rel=0.06)


def test_frequent_atrial_beats_that_are_barely_early_give_no_indices():
    with pytest.warns(UserWarning) as said:
        assert np.isnan(indices(CALM * np.where(BEAT % 3 == 1, 0.9, 1))["rmssd"])
    assert "atrial beats" in str(said[0].message)


def test_the_beats_between_two_pauses_or_slow_spells_are_normal():
    intervals = CALM.copy()
    intervals[100:108] *= np.tile([0.7, 1.3], 4)
    intervals[200:202] *= [0.7, 1.3]
    intervals[[*range(400, 403), *range(450, 453)]] *= 1.2
    assert indices(intervals)["ectopic_share"] < 20 / 600
