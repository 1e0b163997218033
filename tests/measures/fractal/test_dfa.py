import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklchaos import FractalFeatures
from sklchaos.datasets import colored_noise
from sklchaos.measures import dfa, multifractal_dfa, rescaled_range
from tests.naive import fractal as naive

NOISE = np.random.default_rng(0).normal(size=100_000)


def binomial_cascade(weight, levels):
    heavy = np.bitwise_count(np.arange(2**levels))
    return weight**heavy * (1 - weight) ** (levels - heavy)


@given(st.integers(64, 200), st.integers(1, 5))
def test_matches_the_naive_twin(length, degree):
    x, scales, q = 5 + 3 * NOISE[:length], [12, 16, 31], [-3, 0, 0.5, 2]
    variances = [naive.segment_variances(x, size, degree) for size in scales]
    expected = [[naive.fluctuation(v, moment) for v in variances] for moment in q]
    result = multifractal_dfa(x, q=q, scales=scales, degree=degree)
    np.testing.assert_allclose(result.fluctuations, expected)
    np.testing.assert_allclose(result.hurst, np.polyfit(np.log(scales), np.log(expected).T, 1)[0])
    np.testing.assert_allclose(dfa(x, scales=scales, degree=degree).fluctuations, expected[-1])


def test_white_noise_has_the_closed_form_curve():
    scales = np.array([4, 10, 30, 100])
    expected = np.sqrt((scales**2 - 4) / (15 * scales))
    np.testing.assert_allclose(dfa(NOISE, scales=scales).fluctuations, expected, rtol=0.02)


@pytest.mark.parametrize("beta", [0, 1, 2])
def test_alpha_follows_the_spectral_slope(beta):
    spectrum = np.fft.rfft(NOISE.reshape(20, -1))
    series = np.fft.irfft(spectrum * np.arange(spectrum.shape[1]).clip(1) ** (-beta / 2))
    assert np.mean([float(dfa(x)) for x in series]) == pytest.approx((beta + 1) / 2, abs=0.04)


def test_default_scales_run_from_ten_to_a_quarter():
    assert dfa(NOISE[:4000]).scales[[0, -1]].tolist() == [10, 1000]


# At 0.999 the values span 42 orders of magnitude, and one running sum would lose the small ones.
@pytest.mark.parametrize("a", [0.75, 0.999])
def test_a_binomial_cascade_has_the_closed_form_spectrum(a):
    q, b = np.array([-4, -2, -1, 1, 2, 4]), 1 - a
    result = multifractal_dfa(binomial_cascade(a, 14), q=q, scales=2 ** np.arange(7, 12))
    singularities = -(a**q * np.log2(a) + b**q * np.log2(b)) / (a**q + b**q)
    hurst = (1 - np.log2(a**q + b**q)) / q
    # Segments of finite size shift all exponents alike.
    np.testing.assert_allclose(np.diff(result.hurst), np.diff(hurst), atol=1e-6)
    assert result.width == pytest.approx(np.ptp(singularities))
    np.testing.assert_allclose(result.spectrum, q * (singularities - hurst) + 1, atol=1e-6)
    if a == 0.75:
        np.testing.assert_allclose(result.hurst, hurst, atol=0.06)


def test_a_flat_stretch_does_not_ruin_negative_moments():
    x = NOISE[:4000].copy()
    x[1000:1400] = 0.1
    hurst = multifractal_dfa(x, q=[-2, 2], scales=[20, 40, 100, 200]).hurst
    np.testing.assert_allclose(hurst, 0.5, atol=0.1)


def test_a_trend_that_is_removed_exactly_leaves_no_exponent():
    assert np.isnan(dfa(np.linspace(0.1, 7, 1000), degree=2).alpha)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scales": [16]}, "two different sizes"),
        ({"scales": [2, 16]}, "at least 3"),
        ({"scales": [16, 500]}, "500 are needed"),
        ({"q": [np.nan]}, "q must be"),
        ({"degree": 0}, "degree must be"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        multifractal_dfa(NOISE[:200], **settings)


def test_a_bent_curve_shows_in_the_result():
    assert dfa(NOISE).half_slopes == pytest.approx((0.5, 0.5), abs=0.07)
    rhythm = dfa(np.sin(np.arange(20_000) / 40))
    assert rhythm.half_slopes == pytest.approx((2, 0), abs=0.2)
    assert f"{rhythm.half_slopes[1]:.2f} at large" in repr(rhythm)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("measure", [dfa, multifractal_dfa, rescaled_range])
def test_a_slope_that_is_no_exponent_draws_a_warning(measure):
    rhythm = np.sin(np.arange(2000) / 10) + 0.2 * NOISE[:2000]
    with pytest.warns(UserWarning, match="No one power law"):
        measure(rhythm)
    with pytest.warns(UserWarning, match="mostly chance"):
        measure(NOISE[:100])
    measure(rhythm, scales=[10, 30, 100, 300])
    for seed, length in enumerate([200, 1000, 5000] * 4):
        measure(colored_noise(length, beta=seed % 4 * 0.6, random_state=seed))


@pytest.mark.filterwarnings("error")
def test_the_columns_describe_a_rhythm_without_a_warning():
    rhythm = np.sin(np.arange(2000) / 10) + 0.2 * NOISE[:2000]
    FractalFeatures(measures=["dfa", "multifractal", "rescaled_range"]).fit_transform([rhythm])
