import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline
from sklearn.pipeline import make_pipeline

from sklchaos import HRVFeatures, Recording, Segmenter, find_cycles
from sklchaos._core.inputs import check_batch
from sklchaos.features import UndefinedMeasureWarning
from sklchaos.measures import sample_entropy
from sklchaos.preprocessing import IntervalCleaner, cut_beats
from tests.measures.cycles.waves import ECG, PULSE, VENTRICULAR, bumps
from tests.signals import noise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:sklchaos")
beat = np.arange(400)
INTERVALS = 0.85 + 0.04 * np.sin(0.53 * beat) + 0.015 * np.sin(1.33 * beat) + 0.003 * noise(400)
TIMES = INTERVALS.cumsum()
COLUMNS = ["mean_nn", "sdnn", "rmssd", "lf", "hf"]


def indices(x, columns=COLUMNS, **options):
    features = HRVFeatures(measures=["time", "frequency", "faults"], **options)
    return features.set_output(transform="pandas").fit_transform([x]).iloc[0][columns]


TRUE = indices(INTERVALS)
WAVE = Recording(bumps(TIMES, ECG, 128), 1 / 128, group="anna")
SOURCES = {
    "ecg": lambda: WAVE,
    "pulse wave": lambda: Recording(700 + 60 * bumps(TIMES, PULSE, 32, noise=0.003), 1 / 32),
    "timed wave": lambda: pd.Series(
        WAVE.signal[0], pd.timedelta_range(0, None, WAVE.signal.shape[1], "7812500ns")
    ),
    "cycles": lambda: find_cycles(WAVE),
    "beats": lambda: cut_beats(WAVE),
    "events": lambda: Recording(1000 * INTERVALS, times=TIMES, units="ms"),
    "timed intervals": lambda: pd.Series(INTERVALS, pd.to_timedelta(TIMES, unit="s")),
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_source_gives_the_same(name):
    assert_allclose(indices(SOURCES[name]()), TRUE, rtol=0.05)


@pytest.mark.parametrize("fitted", [1000 * INTERVALS, Recording(1e6 * INTERVALS, units="us")])
@pytest.mark.parametrize("unit", ["auto", "ms"])
def test_a_model_of_intervals_takes_a_wave(fitted, unit):
    features = HRVFeatures(measures="time", unit="auto" if hasattr(fitted, "units") else unit)
    assert_allclose(features.fit([fitted]).transform([WAVE])[0, :3], TRUE[:3], rtol=0.02)


def test_waves_of_different_kinds_keep_their_subjects():
    pulse = Recording(bumps(TIMES, PULSE, 32), 1 / 32, "BVP", group="ben")
    table = HRVFeatures(measures="time").set_output(transform="pandas").fit_transform([WAVE, pulse])
    assert table.index.get_level_values("subject").tolist() == ["anna", "ben"]
    assert_allclose(table["sdnn"], TRUE["sdnn"], rtol=0.02)


@pytest.mark.parametrize("clock", ["ends", "starts", "whole seconds"])
def test_beats_that_a_list_leaves_out_are_holes(clock):
    kept = beat % 40 >= 4
    times = {"ends": TIMES, "starts": TIMES - INTERVALS, "whole seconds": TIMES.round()}[clock]
    found = indices(Recording(INTERVALS[kept], times=times[kept]), [*COLUMNS, "artifact_share"])
    steps = 1000 * np.diff(INTERVALS)[kept[1:] & kept[:-1]]
    assert found["rmssd"] == pytest.approx(np.sqrt(np.mean(steps**2)))
    assert found["artifact_share"] == pytest.approx(36 / 396, abs=0.01)
    assert_allclose(found[["lf", "hf"]], TRUE[["lf", "hf"]], rtol=0.25 if " " in clock else 0.03)


def test_a_cleaner_keeps_the_holes_for_the_next_step():
    spoiled = np.where(beat % 50 == 7, np.nan, INTERVALS)
    (cleaned,) = IntervalCleaner("remove").fit_transform([Recording(spoiled, times=TIMES)])
    assert_allclose(indices(cleaned), indices(spoiled))


def test_too_many_holes_leave_the_spectrum_undefined():
    with pytest.warns(UndefinedMeasureWarning, match="missing or ectopic"):
        found = indices(np.where(beat % 12 < 4, np.nan, INTERVALS))
    assert found.isna().tolist() == [False] * 3 + [True] * 2


def test_ectopic_beats_that_come_on_time_are_left_out_by_shape_or_label():
    is_ectopic = beat % 25 == 12
    times, end = TIMES - 0.035 * is_ectopic, TIMES[-1] + 1
    assert indices(np.diff(times))["rmssd"] > 1.2 * TRUE["rmssd"]
    odd = bumps(times[~is_ectopic], ECG, 128, end=end) + bumps(
        times[is_ectopic], VENTRICULAR, 128, end=end
    )
    alike = Recording(bumps(times, ECG, 128), 1 / 128)
    labelled = cut_beats(alike)[~is_ectopic], find_cycles(alike).without(times[is_ectopic])
    for x in Recording(odd, 1 / 128), *labelled:
        assert_allclose(indices(x), TRUE, rtol=0.05)
        assert indices(x, "ectopic_share") == pytest.approx(32 / 399)
    for x in labelled:
        assert_allclose(indices(x, clean=False), TRUE, rtol=0.05)
    every = indices(Recording(odd, 1 / 128), "rmssd", clean=False)
    assert every == pytest.approx(indices(np.diff(times), "rmssd", clean=False), rel=0.05)


def test_beats_that_noise_has_bent_are_artefacts_and_not_ectopic():
    is_bent = np.random.default_rng(0).random(400) < 0.1
    glitches = bumps(TIMES[is_bent], [(0.5, 0.06, 0.01)], 128, noise=0, end=TIMES[-1] + 1)
    wave = Recording(bumps(TIMES, ECG, 128, end=TIMES[-1] + 1) + glitches, 1 / 128)
    ectopic, artefacts = indices(wave, ["ectopic_share", "artifact_share"])
    assert ectopic < 0.03 and artefacts > 0.1


@pytest.mark.parametrize("apart", [0.04, 0.06, 0.08])
def test_a_complex_with_two_equal_crests_is_timed_at_one_of_them(apart):
    notched = [(1, 0, 0.012), (1, apart, 0.012), (-0.3, 0.28, 0.045)]
    wave = Recording(bumps(TIMES, notched, 250, noise=0.03), 1 / 250)
    assert find_cycles(wave).typical.mean() > 0.95
    assert_allclose(indices(wave), TRUE, rtol=0.05)


def test_indices_of_a_remnant_come_with_a_warning():
    with pytest.warns(UndefinedMeasureWarning, match="only what remains"):
        HRVFeatures(measures="time").fit_transform([np.where(beat < 100, INTERVALS, np.nan)])


@pytest.mark.parametrize("scatter", [0.12, 0.2, 0.3])
def test_fibrillation_is_not_cleaned_into_a_sinus_rhythm(scatter):
    intervals = 0.7 * np.exp(scatter * noise(300))
    with pytest.warns(UndefinedMeasureWarning, match="atrial fibrillation"):
        assert indices(intervals).isna().all()
    rmssd = 1000 * np.sqrt(np.mean(np.diff(intervals) ** 2))
    assert indices(intervals, "rmssd", clean=False) == pytest.approx(rmssd)


def test_deep_breathing_is_no_arrhythmia():
    intervals = 1 + 0.2 * np.sin(beat / 1.1)
    assert indices(intervals, "sdnn") == pytest.approx(1000 * intervals.std(ddof=1))


RESAMPLED = CubicSpline(TIMES, 1000 * INTERVALS)(grid := np.arange(TIMES[0], TIMES[-1], 0.25))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (Recording(RESAMPLED, 0.25), "not one for each beat"),
        (Recording(RESAMPLED[::4], 1.0), "not one for each beat"),
        (Recording(RESAMPLED, times=grid), "not one for each beat"),
        (Recording(RESAMPLED[::4], times=grid[::4]), "not one for each beat"),
        (Recording(INTERVALS, times=1000 * TIMES), "times in seconds"),
        (Recording(INTERVALS, times=TIMES / 60), "times in seconds"),
        (Recording(INTERVALS[beat % 9 > 0], times=TIMES[beat % 9 > 0] // 1), "too coarse"),
        ([WAVE, WAVE], "with a mask"),
        (RESAMPLED, "too smooth"),
        (np.interp(grid, TIMES, 0.8 + 0.02 * noise(400)), "too smooth"),
        (INTERVALS[np.searchsorted(TIMES, grid[::2])], "too smooth"),
        (700 + 60 * bumps(TIMES, PULSE, 128), "too smooth"),
        (find_cycles(np.sin(np.arange(2000) / 5)), "timed in samples"),
    ],
)
def test_what_is_not_one_value_a_beat_is_refused(x, message):
    with pytest.raises(ValueError, match=message):
        indices(x)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_wave_without_beats_gives_nan_and_says_so():
    with pytest.warns(UserWarning, match="No heartbeats"):
        assert indices(Recording(noise(8000), 1 / 128)).isna().all()


@pytest.mark.parametrize(
    ("x", "window"),
    [(WAVE, 85 * 128), (Recording(INTERVALS), 100), (Recording(INTERVALS, times=TIMES), 100)],
)
def test_windows_are_timed_in_seconds(x, window):
    segmenter, features = make_pipeline(Segmenter(window), HRVFeatures(measures="time")).fit([x])
    table = features.transform_windows(segmenter.transform([x]))
    assert_allclose(table["end"], [85, 170, 255, 340], atol=0.5)
    assert_allclose(table["rmssd"], TRUE["rmssd"], rtol=0.06)


def test_the_settings_of_the_entropy():
    features = HRVFeatures(measures="entropy", dimension=1, radius=0.35, scales=[3], dither=False)
    table = features.set_output(transform="pandas").fit_transform([INTERVALS])
    assert table.columns.tolist() == ["sample_entropy", "multiscale_entropy_3"]
    expected = sample_entropy(INTERVALS, dimension=1, radius=0.35, dither=False)
    assert table["sample_entropy"].item() == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("early", [0.15, 0.2, 0.35])
def test_trigeminy_is_no_normal_variability(early):
    intervals = 0.8 * np.tile([1, 1 - early, 1 + early], 100) + 0.01 * noise(300)
    with pytest.warns(UndefinedMeasureWarning, match="too irregular"):
        assert indices(intervals).isna().all()


@pytest.mark.parametrize("breathing", [2.5, 3.9])
def test_a_mouse_needs_its_own_bands(breathing):
    intervals = 0.1 + 0.003 * np.sin(0.2 * np.pi * breathing * np.arange(2000))
    with pytest.warns(UndefinedMeasureWarning, match="Give bands"):
        assert indices(intervals, ["lf", "hf"]).isna().all()
    low, high = indices(intervals, ["lf", "hf"], bands=[(0.05, 1.5), (1.5, 5)])
    assert low < 0.01
    assert 2.5 < high < 4.6  # half the squared amplitude is 4.5, less what the spline smooths


def test_an_inner_step_converts_what_its_owner_has_checked():
    features = HRVFeatures(measures="time").fit(check_batch([WAVE]))
    assert_allclose(features.transform(features._check([WAVE], False))[0, :3], TRUE[:3], rtol=0.02)
    assert_allclose(features.transform(check_batch([WAVE]))[0, :3], TRUE[:3], rtol=0.02)


def test_windows_after_skipped_ones_have_no_time():
    X = [Recording(INTERVALS), Recording(np.where(beat == 150, np.nan, INTERVALS))]
    windows = Segmenter(100, gaps="skip").fit_transform(X)
    table = HRVFeatures(measures="time").fit(windows).transform_windows(windows)
    assert_allclose(table["end"], [85, 170, 255, 340, 85, np.nan, np.nan], atol=0.5)


def test_a_bad_span_among_intervals_is_in_seconds():
    marks = pd.DataFrame({"onset": [100.0], "duration": [20.0], "label": ["bad"]})
    expected = indices(np.where((TIMES >= 100) & (TIMES <= 120), np.nan, INTERVALS))
    assert_allclose(indices(Recording(INTERVALS, annotations=marks)), expected)
