import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

from sklchaos import Recording, Segmenter
from sklchaos.preprocessing._intervals import IntervalCleaner
from tests.signals import noise

pytestmark = pytest.mark.filterwarnings("error")
beat = np.arange(600)
SINUS = 0.8 + 0.03 * np.sin(beat / 1.3) + 0.08 * np.sin(beat / 40) + 0.005 * noise(600)


def spoiled():
    """A missed beat, two in a row, an extra one, an ectopic one, a long gap and a NaN."""
    times = np.r_[0, SINUS.cumsum()]
    times[300] -= 0.25
    extra = times[200] + 0.3
    intervals = np.diff(np.sort(np.r_[np.delete(times, [50, 100, 101]), extra]))
    return np.insert(intervals, [400, 500], [7200, np.nan])


def test_each_fault_is_mended():
    (clean,) = IntervalCleaner().fit_transform([spoiled()])
    assert_allclose(clean, SINUS, atol=0.04)
    assert np.sum(~np.isclose(clean, SINUS)) == 2 + 3 + 2


def test_remove_keeps_true_intervals_only():
    (clean,) = IntervalCleaner("remove").fit_transform([spoiled()])
    assert_allclose(clean, np.delete(SINUS, [49, 50, 99, 100, 101, 299, 300]))


def test_it_reports_what_it_changed():
    X = [SINUS, spoiled()]
    cleaner = IntervalCleaner().fit(X)
    assert_allclose(cleaner.report(X), [[600, 0, 0, 0, 0, 0], [600, 2, 2, 2, 2, 8 / 600]])
    faults = cleaner.faults(X)
    assert faults["kind"].tolist() == np.repeat(["missed", "extra", "ectopic", "gap"], 2).tolist()
    assert_array_equal(faults["interval"], X[1][faults["position"]])
    assert (faults["recording"] == 1).all()


@pytest.mark.parametrize(
    "intervals",
    [
        1 + 0.2 * np.sin(beat / 1.1),
        np.interp(beat, [0, 200, 215, 400, 430, 600], [1, 1, 0.55, 0.5, 0.9, 1]),
        np.full(50, 0.8),
    ],
    ids=["deep breathing", "exercise", "paced"],
)
def test_a_normal_rhythm_is_left_alone(intervals):
    assert_array_equal(IntervalCleaner().fit_transform([intervals])[0], intervals)


def test_a_run_of_bigeminy_goes():
    intervals = SINUS.copy()
    intervals[200:240] *= np.tile([0.65, 1.35], 20)
    (clean,) = IntervalCleaner("remove").fit_transform([intervals])
    assert np.isin(clean, SINUS).all()
    assert len(clean) >= 555


def test_the_unit_does_not_matter_and_a_dt_does_not_resample():
    X = [Recording(1000 * spoiled(), dt) for dt in (0.8, 0.76)]
    for clean in IntervalCleaner().fit_transform(X):
        assert_allclose(clean.signal[0], 1000 * IntervalCleaner().fit_transform([spoiled()])[0])


def test_an_arrhythmia_is_not_cleaned_in_silence():
    with pytest.warns(UserWarning, match=r"recordings \[1\]"):
        IntervalCleaner().fit_transform([SINUS, np.tile([0.5, 1.1, 0.8], 100)])


def test_before_a_segmenter():
    (windows,) = make_pipeline(IntervalCleaner(), Segmenter(100)).fit_transform([spoiled()])
    assert windows.shape == (6, 1, 100)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([SINUS.cumsum()], {}, "np.diff"),
        ([noise(100)], {}, "Negative values"),
        ([SINUS[:4]], {}, "too short"),
        ([np.resize(SINUS, 2_000_001)], {}, "at most 2,000,000"),
        ([np.full(20, np.nan)], {}, "no normal interval"),
        ([np.stack([SINUS, SINUS])], {}, "one channel"),
        ([SINUS.reshape(6, 1, 100)], {}, "before the segmenter"),
        ([SINUS], {"tolerance": 20}, "tolerance"),
        ([SINUS], {"method": "drop"}, "method"),
    ],
)
def test_refusals(X, options, message):
    with pytest.raises(ValueError, match=message):
        IntervalCleaner(**options).fit_transform(X)
