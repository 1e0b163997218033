import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from sklchaos import Recording
from sklchaos.datasets import add_noise, catalogue, simulate
from sklchaos.measures import poincare_section, return_map
from sklchaos.plotting import SectionDisplay
from sklchaos.preprocessing import reduce_noise
from tests.signals import noise


def rossler_events(event, direction):
    """The times and states of an event, as SciPy's integrator finds them."""
    event.direction = direction
    equations = catalogue()["rossler"].equations
    options = {"events": event, "rtol": 1e-11, "atol": 1e-11}
    found = solve_ivp(lambda _, s: equations(*s), (0, 59.9), (-9, 0, 0), "DOP853", **options)
    return found.t_events[0], found.y_events[0].T


@pytest.fixture(scope="module")
def rossler():
    return simulate("rossler", 600, dt=0.1, start=(-9, 0, 0))


@pytest.mark.parametrize(("direction", "sign"), [("up", 1), ("down", -1)])
def test_crossings_are_those_of_an_integrator(rossler, direction, sign):
    times, states = rossler_events(lambda _, s: s[1] - 0.5, sign)
    recording = Recording(rossler, 0.1, ["x", "y", "z"])
    section = poincare_section(recording, channel=1, level=0.5, direction=direction)
    assert section.labels == ("x", "z")
    assert_allclose(section.times, times, atol=1e-4)
    assert_allclose(section.points, states[[0, 2]], rtol=1e-3)


def test_peaks_are_those_of_an_integrator(rossler):
    times, (_, peaks, _) = rossler_events(lambda _, s: s[0] + 0.2 * s[1], -1)
    assert_allclose(return_map(rossler[1], lag=2).points, [peaks[:-2], peaks[2:]], rtol=2e-3)
    assert_allclose(return_map(-rossler[1], of="minima").points[0], -peaks[:-1], rtol=2e-3)
    intervals = return_map(pd.Series(rossler[1]), of="intervals", dt=0.1)
    assert_allclose(intervals.points[1], np.diff(times)[1:], atol=0.02)


def test_one_channel_is_embedded():
    section = poincare_section(np.sin(np.arange(500) / 5), level=0, delay=4)
    assert_allclose(section.points.T - np.sin([0.8, 1.6]), 0, atol=1e-4)


def test_noise_makes_no_crossings_and_no_peaks():
    x = -np.cos(2 * np.pi * np.arange(5000) / 200) + 0.07 * noise(5000)
    assert len(poincare_section(x, delay=10).times) == 25
    assert len(return_map(x).times) == 24


@pytest.mark.filterwarnings("ignore:No criterion")
@pytest.mark.parametrize("function", [poincare_section, return_map])
def test_what_has_no_cycles_has_no_points_and_says_why(function):
    buried = np.sin(np.arange(1000) / 5) + 0.3 * noise(1000)
    for x, reason in [
        (noise(1000), "noise"),
        (buried, "reduce_noise"),
        (np.full(100, 0.1), "Too few cycles"),
        (simulate("henon", 1000)[0], "fewer than 5 samples"),
    ]:
        section = function(x)
        assert section.points.shape == (2, 0)
        assert reason in section.reason
    assert SectionDisplay(section).plot().ax_.texts


def test_the_display_draws_the_points_and_does_not_magnify_rounding(rossler):
    section = poincare_section(rossler[:2])
    drawn = SectionDisplay(section).plot().ax_.lines[0].get_xydata().T
    assert_allclose(drawn, [section.points[0, :-1], section.points[0, 1:]])
    assert (
        np.ptp(SectionDisplay(return_map(np.sin(np.arange(500) / 5))).plot().ax_.get_xlim()) > 0.09
    )


@pytest.mark.parametrize(
    "clean", [reduce_noise, lambda x: gaussian_filter1d(x, 1.5)], ids=["projection", "filter"]
)
def test_the_ripples_that_cleaning_leaves_are_no_peaks(clean):
    x = simulate("lorenz", 6000, random_state=0)[0]
    true, found = return_map(x), return_map(clean(add_noise(x, 0.1, random_state=0)))
    assert_allclose(found.times, true.times, atol=10)  # they are 46 samples apart


def test_a_series_without_noise_keeps_its_smallest_peaks():
    x = simulate("chua", 3000, random_state=0)[0]
    assert len(return_map(x).times) >= len(find_peaks(x, prominence=1e-4)[0]) - 2
