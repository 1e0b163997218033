import numpy as np
import pytest
from scipy import signal

from sklchaos import BandpassFilter, Recording, SpectralFeatures
from sklchaos.features import UndefinedMeasureWarning

TIME = np.arange(12_800) / 128
NOISE = np.random.default_rng(0).normal(size=len(TIME))


def measured(x, dt=1 / 128, **options):
    features = SpectralFeatures(**options).set_output(transform="pandas")
    return features.fit_transform([Recording(x, dt)]).iloc[0]


def power_law(exponent):
    spectrum = np.fft.rfft(NOISE)
    return np.fft.irfft(spectrum * np.maximum(np.arange(len(spectrum)), 50) ** (exponent / 2))


def test_band_powers_are_integrals_of_the_spectrum_of_scipy():
    x = power_law(-1)
    f, density = signal.welch(x, 128, nperseg=512, detrend="linear")
    for band, (low, high) in {"delta": (1, 4), "alpha": (8, 13), "gamma": (30, 45)}.items():
        inside = (f >= low) & (f <= high)
        assert measured(x)[f"{band}_power"] == pytest.approx(
            np.trapezoid(density[inside], f[inside])
        )


def test_all_frequencies_together_hold_the_variance():
    row = measured(3 * NOISE, bands=[(0, 1.3), (1.3, 64)])
    assert row.filter(regex=r"\d_power").sum() == pytest.approx(9, rel=0.02)
    assert row.filter(like="relative").sum() == pytest.approx(1)


@pytest.mark.parametrize("exponent", [0, -1, -2])
@pytest.mark.parametrize("frequency", [5.6, 10.1])
def test_a_rhythm_and_its_background_are_told_apart(exponent, frequency):
    x = power_law(exponent)
    row = measured(x + 0.3 * x.std() * np.sin(2 * np.pi * frequency * TIME))
    assert row["peak_frequency"] == pytest.approx(frequency, abs=0.05)
    assert row["spectral_slope"] == pytest.approx(exponent, abs=0.06)


@pytest.mark.parametrize("exponent", [0, -1, -2])
@pytest.mark.parametrize("band", [(0.5, 40), (1, 30), (4, 40)])
@pytest.mark.parametrize("pieces", [1, 50])
def test_a_filter_does_not_bend_the_slope(exponent, band, pieces):
    x = BandpassFilter(1 / 128, *band).fit_transform([power_law(exponent)])[0]
    slopes = SpectralFeatures(measures="slope", dt=1 / 128).fit_transform(x.reshape(pieces, -1))
    assert slopes.mean() == pytest.approx(exponent, abs=0.2)


def test_a_filter_that_few_recordings_have_had_makes_no_difference_between_them():
    X = power_law(-1).reshape(4, -1)
    X[:1] = BandpassFilter(1 / 128, 0.5, 30).fit_transform(X[:1])
    assert np.ptp(SpectralFeatures(measures="slope", dt=1 / 128).fit_transform(X)) < 0.25


@pytest.mark.parametrize("exponent", [0, -2, -4])
def test_a_steep_background_or_a_tall_peak_is_no_filter(exponent):
    x = power_law(exponent)
    X = (x + x.std() * np.sin(2 * np.pi * 10 * TIME)).reshape(10, -1)
    assert SpectralFeatures(dt=1 / 128).fit(X).slope_range_ == (1, 45)


def test_a_narrow_filter_leaves_a_peak_and_no_slope():
    x = BandpassFilter(1 / 128, 8, 12).fit_transform([NOISE + np.sin(2 * np.pi * 10 * TIME)])[0]
    with pytest.warns(UndefinedMeasureWarning):
        row = measured(x)
    assert np.isnan(row["spectral_slope"])
    assert row["peak_frequency"] == pytest.approx(10, abs=0.05)


def test_the_peak_is_the_strongest_rhythm_and_not_the_sharpest():
    x = power_law(-3)
    waves = np.sin(2 * np.pi * 6 * TIME) + 0.4 * np.sin(2 * np.pi * 40 * TIME)
    assert measured(x / x.std() + waves)["peak_frequency"] == pytest.approx(6, abs=0.05)


def test_only_absolute_powers_follow_the_scale():
    plain, scaled = measured(NOISE, decibels=True), measured(1e-6 * NOISE + 1, decibels=True)
    np.testing.assert_allclose(scaled, plain - 120 * plain.index.str.endswith("db"), atol=1e-6)


def test_automatic_bands_suit_the_rate():
    assert "gamma_power" not in measured(NOISE, 1 / 64)
    assert measured(NOISE, 1e-4).index[6] == "band2500to5000_power"
    assert measured(NOISE, None).index[6] == "band0.25to0.5_power"


def test_one_short_recording_changes_no_bands():
    recordings = [Recording(x, 1 / 128) for x in (NOISE, NOISE, NOISE[:64])]
    with pytest.raises(ValueError, match="Recording 2 is too short"):
        SpectralFeatures().fit(recordings)
    assert list(SpectralFeatures().fit(recordings[2:]).bands_) == [
        "theta",
        "alpha",
        "beta",
        "gamma",
    ]


@pytest.mark.parametrize(
    "rate, seconds, frequency, bands",
    [
        (25_600, 2, 25, "auto"),
        (12_000, 1, 15, "auto"),
        (100, 30, 1.1, "auto"),
        (250, 1, 2, "auto"),
        (12_000, 4, 30, {"shaft": (28, 32), "high": (2000, 5000)}),
        (128, 60, 10, [(8, 9), (9, 11), (11, 13)]),
    ],
)
def test_a_slow_sine_or_one_in_a_narrow_band_keeps_its_frequency(rate, seconds, frequency, bands):
    t = np.arange(rate * seconds) / rate
    x = 2 * np.sin(2 * np.pi * frequency * t) + 0.1 * np.random.default_rng(0).normal(size=len(t))
    row = measured(x, 1 / rate, bands=bands)
    assert row["peak_frequency"] == pytest.approx(frequency, rel=0.06, abs=0.25 / seconds)
    if frequency > 2:
        assert row.filter(regex="(?<!relative)_power").max() == pytest.approx(2, rel=0.05)


def test_power_above_the_bands_of_eeg_is_pointed_out():
    with pytest.warns(UserWarning, match='bands="octaves"'):
        measured(np.sin(0.5 * np.arange(4000)), 1 / 2000)


def test_a_drift_is_no_slow_rhythm():
    np.testing.assert_allclose(measured(NOISE + 100 * TIME), measured(NOISE), rtol=1e-6)


def test_a_flat_series_has_no_spectrum():
    with pytest.warns(UndefinedMeasureWarning):
        assert measured(np.full(1000, 0.1)).isna().all()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"bands": {"high": (60, 80)}}, "up to 64 only"),
        ({"bands": "eeg", "dt": None}, "Give dt"),
        ({"bands": (8, 13)}, "pairs of a lower and an upper edge"),
        ({"bands": [(0.001, 1)]}, "too short"),
    ],
)
def test_bands_that_cannot_be_measured_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        measured(NOISE, **options)
