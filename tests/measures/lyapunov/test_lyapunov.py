"""The largest Lyapunov exponent and the spectrum."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter, square

from sklchaos.datasets import add_noise, resonant_ar, simulate
from sklchaos.measures import kaplan_yorke_dimension, largest_lyapunov, lyapunov_spectrum
from sklchaos.measures._lyapunov._divergence import Track, _nearest_pass, follow_pairs, smooth_track
from sklchaos.measures._lyapunov._largest import METHODS
from sklchaos.measures._lyapunov._scaling_region import mean_curve
from sklchaos.measures._state_space import stretching
from tests.naive import state_space as naive
from tests.signals import logistic, lorenz, noise, seeds

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("method", METHODS)
LORENZ = 0.906
TIME = np.arange(3000)
NOT_CHAOS = {
    "white": noise(3000),
    "walk": noise(3000).cumsum(),
    "AR(2)": lfilter([1], [1, -1.9, 0.98], noise(3000)),
    "sine": np.sin(TIME / 5),
    "noisy sine": np.sin(TIME / 5) + 0.1 * noise(3000),
    "torus": np.sin(TIME / 5) + np.sin(TIME / np.sqrt(61)),
    "tiled": np.tile(noise(20), 50),
    "period 4": logistic(3.5),
    "ties": np.round(noise(3000)),
    "flat": np.full(500, 0.1),
    "ramp": np.arange(500.0),
    "spike": np.arange(500) == 250,
}


@given(seeds, st.integers(1, 3), st.integers(1, 3), st.integers(1, 9), st.sampled_from([1, 5]))
def test_pairs_match_twin(seed, dimension, delay, theiler, k):
    z = noise((1, 120), seed)
    pairs = follow_pairs(Track(z, z), dimension, delay, theiler, np.arange(5), k, 1000)
    expected = naive.mean_squares(z[0], dimension, delay, theiler, 4, k)
    assert_allclose(pairs.squares, expected, atol=1e-11)


@given(seeds)
def test_nearest_pass_matches_twin(seed):
    values, velocity = noise((2, 1, 30), seed)
    states, tangents = naive.embed(values[0], 3, 2), naive.embed(velocity[0], 3, 2)
    candidates = np.arange(5, 15)
    gaps = [
        naive.gap_across_path(states[0], states[j], (tangents[0] + tangents[j]) / 2, 1.5)
        for j in candidates
    ]
    found = _nearest_pass(values, velocity, 3, 2, 1.5, np.array([0]), candidates[None])
    assert found.item() == candidates[np.argmin(gaps)]


def test_sliding_removes_the_offset_along_a_cycle():
    z, lags = np.sin(TIME[None, :300] / 3), np.arange(40)
    track = smooth_track(z, 2.0, 2, 1, 3.0)
    across, plain = (
        follow_pairs(t, 3, 3, 20, lags, 1, 100).squares
        for t in (track, track._replace(max_slide=0.0))
    )
    assert np.nanmean(across) < 1e-3 * np.nanmean(plain)


@given(seeds, st.integers(2, 9))
def test_mean_curve_matches_twin(seed, rows):
    logs = noise((rows, 10), seed)
    logs[np.arange(10) >= 10 - np.arange(rows)[:, None]] = np.nan
    assert_allclose(mean_curve(logs), naive.mean_curve(logs))


@given(seeds, st.integers(1, 2), st.integers(1, 2), st.integers(1, 3))
def test_stretching_matches_twin(seed, channels, dimension, stride):
    size = channels * dimension
    jacobians = noise((20, channels, size), seed)
    expected = naive.stretching(jacobians[::stride], size)
    assert_allclose(stretching(jacobians, stride, size)[::stride], expected, atol=1e-6)


def test_a_given_range_gives_rosensteins_slope():
    x = lorenz()[::50]
    settings = {"dimension": 3, "delay": 2, "theiler": 10, "fit_range": (2, 12)}
    result = largest_lyapunov(x, 0.1, method="rosenstein", n_references=1000, **settings)
    curve = 0.5 * np.log(naive.mean_squares(x / x.std(), 3, 2, 10, 12, 1)).mean(axis=0)
    assert_allclose(result.divergence, curve, atol=1e-5)
    assert result.exponent == pytest.approx(np.polyfit(0.1 * np.arange(11), curve[2:], 1)[0], 1e-4)


@every_method
def test_logistic_map_gives_ln_2(method):
    result = largest_lyapunov(logistic(4), method=method)
    assert float(result) == pytest.approx(np.log(2), rel=0.05)
    assert result.interval[0] < np.log(2) < result.interval[1]
    assert (result.delay, result.reason) == (1, None)


@pytest.mark.parametrize("step", [1, 5, 15])
def test_lorenz_at_any_sampling_rate(step):
    result = largest_lyapunov(lorenz()[::step], 0.002 * step)
    assert result.exponent == pytest.approx(LORENZ, rel=0.2)
    assert result.interval[0] < LORENZ < result.interval[1]


@pytest.mark.parametrize(
    ("system", "dt", "published"), [("henon", 1, 0.419), ("rossler", 0.3, 0.0714)]
)
@pytest.mark.parametrize(("level", "tolerance"), [(0, 0.15), (0.02, 0.3)])
def test_published_exponents(system, dt, published, level, tolerance):
    x = simulate(system, 4000, dt=dt, random_state=0)[0]
    x = add_noise(x, level, random_state=0) if level else x
    assert largest_lyapunov(x, dt).exponent == pytest.approx(published, rel=tolerance)


def test_channels_form_one_state():
    state = simulate("lorenz", 4000, dt=0.04, random_state=0)
    assert largest_lyapunov(state, 0.04).exponent == pytest.approx(LORENZ, rel=0.15)


def test_jacobians_suit_a_short_map():
    result = largest_lyapunov(logistic(4, 100), method="jacobian")
    assert result.exponent == pytest.approx(np.log(2), rel=0.1)


def test_jacobians_see_through_noise():
    x = add_noise(logistic(4, 4000), 0.02, random_state=0)
    assert largest_lyapunov(x, method="jacobian").exponent == pytest.approx(np.log(2), rel=0.25)


@pytest.mark.parametrize("method", ["auto", "kantz"])
@pytest.mark.parametrize("name", NOT_CHAOS)
def test_no_chaos_no_exponent(name, method):
    result = largest_lyapunov(NOT_CHAOS[name], method=method)
    assert np.isnan([result.exponent, *result.interval]).all()
    assert result.reason


def test_the_edges_of_a_square_wave_give_no_exponent():
    waves = (square(TIME / (2 + seed / 7)) + 0.003 * noise(3000, seed) for seed in range(15))
    assert all(largest_lyapunov(x).reason for x in waves)


def test_a_narrow_resonance_gets_no_exponent_but_its_damping():
    for seed in range(15):
        result = largest_lyapunov(resonant_ar(4000, 2.5 + seed / 3, 0.998, random_state=seed))
        assert result.reason or result.exponent == pytest.approx(np.log(0.998), abs=0.002)


def test_exact_repeats_have_slope_zero_over_a_given_range():
    assert largest_lyapunov(NOT_CHAOS["tiled"], fit_range=(0, 5)).exponent == pytest.approx(0)


@pytest.mark.parametrize("method", ["auto", "rosenstein"])
def test_offset_scale_and_storage_change_nothing(method):
    x = np.round(1000 * lorenz()[::25])
    x.flags.writeable = False
    expected = largest_lyapunov(x, method=method).exponent
    assert expected > 0
    for variant in (-x, x + 1e9, x * 1e-12, x.astype(np.int16), np.column_stack([x, x])[:, 0]):
        assert largest_lyapunov(variant, method=method).exponent == pytest.approx(expected, 1e-4)


def test_dt_sets_only_the_unit():
    slow, fast = (largest_lyapunov(logistic(4), dt) for dt in (1, 0.1))
    assert_allclose([fast.exponent, *fast.interval], 10 * np.r_[slow.exponent, slow.interval])
    assert_array_equal(fast.lags, slow.lags)


@given(seeds, st.integers(31, 150), st.integers(0, 2), st.sampled_from(METHODS))
def test_a_short_series_gives_an_exponent_or_a_reason(seed, length, smoothness, method):
    x = lfilter([1], np.poly([0.9] * smoothness) * np.ones(1), noise(length, seed))
    result = largest_lyapunov(x, method=method)
    assert np.isfinite(result.exponent) == (result.reason is None)


def test_memory_is_far_below_a_distance_matrix():
    x = lorenz()
    largest_lyapunov(x[::25])
    tracemalloc.start()
    largest_lyapunov(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * x.nbytes


@pytest.mark.parametrize(
    ("x", "settings", "message"),
    [
        (noise(10), {"dimension": 4, "delay": 5}, "45 are needed for dimension=4, delay=5"),
        ([1.0, np.nan] * 50, {}, "NaN"),
        (noise(100), {"method": "wolf"}, "method must be"),
        (noise(100), {"dt": 0}, "dt must be"),
        (noise(100), {"fit_range": 5}, "fit_range must be"),
        (noise(100), {"fit_range": (5, 5)}, "end of fit_range"),
        (noise(100), {"fit_range": (0, 5), "method": "jacobian"}, "fits no curve"),
        (noise(100), {"dimension": 21, "method": "jacobian"}, "limit is 20"),
        (noise(30_000), {"fit_range": (0, 20_000)}, "Lower n_references"),
    ],
)
def test_bad_input(x, settings, message):
    with pytest.raises(ValueError, match=message):
        largest_lyapunov(x, **settings)


def test_spectrum_of_the_henon_map():
    spectrum = lyapunov_spectrum(simulate("henon", 3000)[0])
    assert_allclose(spectrum.exponents, [0.419, -1.623], atol=0.03)
    assert spectrum.exponents.sum() == pytest.approx(np.log(0.3), abs=0.02)
    assert spectrum.kaplan_yorke_dimension == pytest.approx(1.258, abs=0.02)


def test_spectrum_of_a_flow_has_a_zero():
    spectrum = lyapunov_spectrum(simulate("lorenz", 4000, dt=0.04, random_state=0), 0.04)
    assert_allclose(spectrum.exponents[:2], [LORENZ, 0], atol=0.15)
    assert spectrum.kaplan_yorke_dimension == pytest.approx(2.062, abs=0.05)


@pytest.mark.parametrize("level", [0, 0.01])
def test_a_contraction_too_fast_to_see_has_a_wide_interval(level):
    """The exponents of Rössler's flow are from Sprott (2003)."""
    x = simulate("rossler", 4000, dt=0.25, noise=level, random_state=0)
    spectrum = lyapunov_spectrum(x, 0.25)
    low, high = spectrum.intervals.T
    assert np.all((low < [0.0714, 0, -5.3943]) & (high > [0.0714, 0, -5.3943]))
    assert high[2] < 0 < low[0]
    assert spectrum.kaplan_yorke_interval[0] < 2.0132 < spectrum.kaplan_yorke_interval[1]


@pytest.mark.parametrize("name", ["white", "sine", "tiled", "flat"])
def test_no_chaos_no_spectrum(name):
    spectrum = lyapunov_spectrum(NOT_CHAOS[name])
    assert np.isnan([*spectrum.exponents, spectrum.kaplan_yorke_dimension]).all()


@pytest.mark.parametrize(
    ("exponents", "expected"), [([-4, 1, 0], 2.25), ([-1, -2], 0), ([2, -1], 2), ([0, -1], 1)]
)
def test_kaplan_yorke_by_hand(exponents, expected):
    assert kaplan_yorke_dimension(exponents) == expected
