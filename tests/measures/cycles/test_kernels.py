import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from sklchaos.measures._cycles import _tracking as tracking
from sklchaos.measures._cycles import peaks
from sklchaos.measures._cycles._bands import fill_holes
from sklchaos.measures._cycles._waves import shapes_at, smooth
from tests.naive import cycles as naive

pytestmark = pytest.mark.parametrize("seed", range(4))


def test_peaks_are_scipys_prominent_ones(seed):
    x = gaussian_filter1d(np.random.default_rng(seed).normal(size=500), 2)
    assert_allclose(peaks(x, 0.4)[0], find_peaks(x, prominence=0.4)[0], atol=0.5)


def test_smoothing_is_scipys(seed):
    x = np.random.default_rng(seed).normal(size=(2, 100))
    assert_allclose(smooth(x, 2.5, 3), gaussian_filter1d(x, 2.5, mode="nearest")[:, ::3])


def test_the_best_path_is_the_best_of_all(seed):
    scores = np.random.default_rng(seed).random((5, 5))
    assert_array_equal(tracking.best_path(scores, 0.05, 0.3), naive.best_path(scores, 0.05, 0.3))


def test_the_chain_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    times, heights = np.cumsum(rng.exponential(0.7, 9)), rng.uniform(0.3, 1.2, 9)
    rules = tracking.PEAK_COST, tracking.SHORTEST, tracking.LONGEST
    assert_array_equal(
        tracking.chain_peaks(times, heights, np.ones(9), np.full(9, tracking.SUPPLE)),
        naive.chain_peaks(times, heights, 1, tracking.SUPPLE, *rules),
    )


def test_repetition_and_shapes(seed):
    z, offsets = np.random.default_rng(seed).normal(size=(2, 60)), np.linspace(-1, 1, 7)
    assert_allclose(
        tracking.repetition(z, 12, 60, 1)[0][0, 1:], naive.repetition(z, 12), atol=1e-12
    )
    shape = shapes_at(z, np.array([2.3]), np.array([4.4]), offsets)[0]
    assert_allclose(shape, naive.shape_at(z, 2.3, 4.4, offsets))


def test_holes_in_two_sines_are_filled_as_they_were(seed):
    whole = np.sin(np.arange(400) / 2) + 0.4 * np.sin(1.3 * np.arange(400))
    series = whole.copy()
    for start in np.random.default_rng(seed).integers(30, 370, 8):
        series[start : start + 5] = np.nan
    assert_allclose(fill_holes(series), whole, atol=0.05)
