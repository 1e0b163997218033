import fnmatch
import re
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

from sklchaos import ChaosFeatures, Segmenter, measures
from sklchaos._core.lengths import harmless_length
from sklchaos.features import UndefinedMeasureWarning
from sklchaos.features._bank import _shapes
from sklchaos.features._bank._families import FAMILIES, MAX_STRETCH, Bank

TIME = np.arange(4096)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def row(x, *arguments, **options):
    features = ChaosFeatures(*arguments, **options).set_output(transform="pandas")
    return features.fit_transform(x[None]).iloc[0]


def test_white_noise_has_its_closed_forms_at_every_scale():
    found = row(5 + 3 * noise(60_000), max_scale=16)
    assert found["amplitude_mean"] == pytest.approx(5, abs=0.05)
    assert found["amplitude_log_std"] == pytest.approx(np.log(3), abs=0.01)
    assert found["distribution_p90"] == pytest.approx(1.2816, abs=0.02)
    assert found["distribution_log_kurtosis"] == pytest.approx(np.log(3), abs=0.02)
    assert_allclose(found.filter(regex="ordinal_delayed_pattern"), 1 / 24, atol=0.004)
    assert_allclose(found.filter(regex="symbols_delayed_signs"), 1 / 32, atol=0.004)
    assert_allclose(found.filter(like="spectrum_log_power_band"), -np.log(32), atol=0.15)
    for scale in 1, 2, 4, 8, 16:
        step = np.log(np.sqrt(2 / scale))
        assert found[f"increments_diff1_log_rms_scale{scale}"] == pytest.approx(step, abs=0.03)
        in_units = found[f"amplitude_diff1_log_rms_scale{scale}"]
        assert in_units == pytest.approx(step + np.log(3), abs=0.03)
    assert found["recurrence_rr_scale1"] == pytest.approx(0.1, abs=0.001)


def test_an_autoregression_gives_back_its_coefficients():
    found = row(lfilter([1], [1, -0.9, 0.5], noise(60_000)), max_scale=4)
    coefficients = found.filter(regex=r"prediction_coefficient\d_scale1")
    assert_allclose(coefficients, [0.9, -0.5, 0, 0, 0, 0, 0], atol=0.02)
    assert found["spectrum_autocorrelation_lag1"] == pytest.approx(0.9 / 1.5, abs=0.01)


def test_a_modulated_tone_shows_its_carrier_and_its_envelope():
    found = row((1 + 0.9 * np.sin(2 * np.pi * TIME / 200)) * np.sin(2 * np.pi * TIME / 7.3))
    assert np.exp(found["spectrum_log_peak_period"]) == pytest.approx(7.3, rel=0.01)
    assert np.exp(found["envelope_log_peak_period"]) == pytest.approx(200, rel=0.03)
    assert found.filter(like="spectrum_log_power_period").idxmax().endswith("period6.3")


def test_the_course_finds_a_burst():
    found = row(noise(4096) * np.where(TIME // 512 == 5, 3, 1))
    assert found.filter(regex="activity_part.of8_scale1$").idxmax().endswith("part6of8_scale1")


def test_columns_agree_with_the_public_measures():
    x = noise(130).cumsum()
    found, rqa = (
        row(x, "thorough"),
        measures.rqa(x, dimension=3, delay=1, recurrence_rate=0.1, theiler=1),
    )
    assert found["recurrence_det_scale1"] == pytest.approx(rqa.det)
    assert found["recurrence_lam_scale1"] == pytest.approx(rqa.lam)
    assert found["entropy_lempel_ziv_scale1"] == measures.lempel_ziv_complexity(x)
    approximate = measures.approximate_entropy(x)
    assert found["entropy_approximate_radius0.2_scale1"] == pytest.approx(approximate)
    smoothed = np.convolve(x, np.ones(4), "valid")
    entropy = measures.permutation_entropy(smoothed, dimension=4, delay=4)
    assert found["ordinal_entropy_scale4"] == pytest.approx(entropy)


def test_fluctuations_of_white_noise_grow_as_the_square_root():
    found = row(noise(20_000), families=["fractal"], max_scale=128)
    rise = found["fractal_log_fluctuation_scale64"] - found["fractal_log_fluctuation_scale4"]
    assert rise / np.log(16) == pytest.approx(0.5, abs=0.04)


def test_coupling_tells_which_channel_leads():
    x = noise(3001)
    found = row(np.array([x[1:], x[:-1], -x[1:]]), families=["coupling"])
    assert found["coupling_ch0_ch2_correlation"] == pytest.approx(-1)
    assert found["coupling_ch0_ch2_envelope_correlation_scale1"] == pytest.approx(1)
    assert found["coupling_ch0_ch1_lead_scale1"] == pytest.approx(1, abs=0.1)


def test_each_channel_is_measured_as_if_alone():
    X = noise(2, 3, 100)
    features = ChaosFeatures().fit(X)
    table, channel = features.transform(X), features.describe_columns()["channel"]
    for c in range(3):
        assert_array_equal(table[:, channel == f"ch{c}"], ChaosFeatures().fit_transform(X[:, c]))


def test_columns_grow_linearly_with_the_channels():
    def width(n_channels):
        return len(
            ChaosFeatures(max_scale=1).fit(noise(1, n_channels, 300)).get_feature_names_out()
        )

    assert width(260) == 2 * width(130)


SIGNALS = {
    "walk": noise(300).cumsum(),
    "ties": noise(300).round(),
    "spikes": (noise(300) > 2).astype(float),
    "cycle": np.tile([0.0, 1, 3, 2, 7], 60),
}


@pytest.mark.filterwarnings("ignore::sklchaos.features.UndefinedMeasureWarning")
@pytest.mark.parametrize("name", SIGNALS)
@pytest.mark.parametrize(("gain", "offset"), [(1e-12, 0), (1e150, 0), (0.37, -11.3), (1, 1e6)])
def test_gain_and_offset_change_nothing_without_amplitude(name, gain, offset):
    x = SIGNALS[name]
    plain, moved = (row(v, families="all", amplitude=False) for v in (x, gain * x + offset))
    differs = ~np.isclose(plain, moved, atol=1e-4, equal_nan=True)
    assert list(plain.index[differs]) == []


@given(st.integers(6, 400), st.integers(0, 2**32))
def test_any_length_gives_finite_values_and_whole_distributions(length, seed):
    found = row(noise(length, seed=seed), families="all")
    assert np.isfinite(found).all()
    assert found.index.is_unique
    assert found.filter(regex=r"ordinal_pattern\d+_scale1$").sum() == pytest.approx(1)
    assert found.filter(regex="_then_.*_scale1$").sum() == pytest.approx(1)


def test_a_row_depends_on_neither_the_batch_nor_the_workers():
    X = noise(7, 2, 333).cumsum(axis=2) * np.logspace(-3, 3, 7)[:, None, None]
    features = ChaosFeatures(families="all").fit(X)
    alone = np.vstack([features.transform(x[None]) for x in X])
    assert_array_equal(features.transform(X), alone)
    assert_array_equal(features.set_params(n_jobs=2).transform(X[::-1]), alone[::-1])


@given(st.integers(0, 2**32), st.integers(1, 2), st.sampled_from([8, 64]))
@settings(max_examples=12)
def test_unequal_lengths_give_what_each_gives_alone(seed, channels, max_scale):
    rng = np.random.default_rng(seed)
    X = [rng.normal(size=(channels, n)).cumsum(axis=1) for n in rng.integers(6, 800, 12)]
    X[0][:], X[1][:, ::2], X[2] = 3, 0, X[2].round()
    features = ChaosFeatures(families=FAMILIES, max_scale=max_scale).fit(X)
    with warnings.catch_warnings(action="ignore", category=UndefinedMeasureWarning):
        alone = np.vstack([features.transform([x]) for x in X])
        assert_array_equal(features.transform(X), alone)


def test_the_shortest_recording_sets_the_scales():
    X = [noise(30), noise(5000), noise(211)]
    features = ChaosFeatures().fit(X)
    assert features.max_scale_ == 4
    assert np.isfinite(features.transform(X)).all()


@pytest.mark.parametrize("length", [6, 30, 100])
def test_a_short_recording_lacks_only_the_slow_scales(length):
    x = noise(length)
    with pytest.warns(UndefinedMeasureWarning):
        wide = row(x, max_scale=128)
    # The number of equal bands follows the largest scale, so their names differ.
    own = row(x).filter(regex="^(?!.*_band)")
    assert_array_equal(wide[own.index], own)
    assert wide.filter(like="_scale32").isna().all()


def test_a_flat_series_has_a_level_and_no_dynamics():
    with pytest.warns(UndefinedMeasureWarning):
        found = row(np.full(100, 0.1)).dropna()
    assert found.index.str.match("amplitude_(mean|p)").all()
    assert_allclose(found, 0.1)


def test_millions_of_samples_are_measured_in_stretches_of_bounded_memory(monkeypatch):
    X, lengths, measure = noise(1, 2_000_000), [], Bank._measure_padded

    def recording(self, windows, sizes):
        lengths.append(windows.shape[2])
        return measure(self, windows, sizes)

    features = ChaosFeatures().set_output(transform="pandas").fit(X)
    monkeypatch.setattr(Bank, "_measure_padded", recording)
    tracemalloc.start()
    table = features.transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(lengths) == X.size
    assert max(lengths) <= MAX_STRETCH
    assert peak < 300 * MAX_STRETCH + 2**21
    assert np.isfinite(table).all(axis=None)
    assert table["increments_diff1_log_rms_scale2"][0] == pytest.approx(0, abs=0.003)


def test_presets_nest_and_share_their_values():
    fast, default, thorough = (
        row(noise(200), preset) for preset in ("fast", "default", "thorough")
    )
    assert len(fast) < len(default) < len(thorough)
    assert_array_equal(thorough[default.index], default)
    assert_array_equal(default[fast.index], fast)


def test_shape_distances_equal_those_to_every_window():
    x = noise(60).cumsum()
    found, (free, placed) = row(x, families=["shapes"]), _shapes.dictionary()
    smoothed = np.convolve((x - x.mean()) / x.std(), [0.5, 0.5], "valid")
    windows = np.lib.stride_tricks.sliding_window_view(smoothed, 21)[:, ::2, None]
    standard = (windows - windows.mean(1, keepdims=True)) / (windows.std(1, keepdims=True) + 0.05)
    for name, vectors, curves in (
        ("shapes_dist", standard, free),
        ("shapes_placed", windows, placed),
    ):
        expected = np.sqrt(((vectors - curves) ** 2).mean(axis=1)).min(axis=0)
        assert_allclose(found.filter(regex=f"{name}.*scale2"), expected, rtol=1e-4)


def test_the_outline_holds_the_means_of_equal_parts():
    x = noise(50)
    expected = np.repeat((x - x.mean()) / x.std(), 64).reshape(64, 50).mean(axis=1)
    assert_allclose(row(x, families=["outline"]), expected, atol=1e-12)


def test_a_fitted_bank_keeps_to_its_own_columns():
    X = noise(3, 2, 60)
    features = ChaosFeatures().set_output(transform="pandas").fit(X)
    whole = features.transform(X)
    features.columns_ = ("spectrum_entropy", "amplitude_mean", "coupling_ch0_ch1_correlation")
    kept = features.transform(X)
    assert kept.shape == (3, 5)
    assert kept.equals(whole[kept.columns])
    features.columns_ = ("spectrum_of_the_future",)
    with pytest.raises(ValueError, match="no column 'spectrum_of_the_future'"):
        features.transform(X)


@pytest.mark.parametrize("lengths", [(190, 200), (100, 200)])
def test_a_stock_forest_cannot_read_the_length(lengths):
    y = np.arange(260) % 2
    X = [noise(lengths[k], seed=seed) for seed, k in enumerate(y)]
    model = make_pipeline(ChaosFeatures("fast"), RandomForestClassifier(30, random_state=0))
    with pytest.warns(UserWarning, match=f"only the middle {lengths[0]} samples"):
        model.fit(X[:60], y[:60])
    assert model.score(X[60:], y[60:]) < 0.6


@pytest.mark.parametrize("gaps", ["raise", "skip"])
def test_a_stock_forest_cannot_read_the_number_of_windows(gaps, monkeypatch):
    monkeypatch.setattr("sklchaos._core.windows.MAX_COPY_BYTES", 0)  # skipping then makes lazy ones
    y = np.arange(120) % 2
    X = [noise((120, 1200)[label], seed=k) for k, label in enumerate(y)]
    features = ChaosFeatures("fast")
    model = make_pipeline(Segmenter(60, gaps=gaps), features, RandomForestClassifier(50))
    with pytest.warns(UserWarning, match="only the middle 2 windows"):
        model.set_params(randomforestclassifier__random_state=0).fit(X[:60], y[:60])
    assert model.score(X[60:], y[60:]) < 0.68
    windows = model[0].transform(X[1:2])
    assert_array_equal(features.transform(windows), features.transform([windows[0][9:11]]))
    assert len(features.transform_windows(windows)) == 20


def test_lengths_are_cut_only_where_they_tell_the_labels_apart():
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    innocent = rng.integers(300, 900, (50, 100))
    assert np.mean([harmless_length(each, y) == each.max() for each in innocent]) >= 0.9
    assert harmless_length(innocent[0] + 300 * y, y) < 620
    # The same mean length, and lengths that interleave
    assert harmless_length(np.where(y, 750, rng.choice([500, 1000], 100)), y) == 500
    assert harmless_length(rng.choice([500, 700, 900], 100) + 10 * y, y) == 500


def test_pooled_columns_are_described():
    features = ChaosFeatures(pooling=["mean", "q90"]).fit(noise(2, 3, 2, 60))
    columns = features.describe_columns()
    assert list(columns.index) == list(features.get_feature_names_out())
    assert list(columns.loc["ch1_ordinal_entropy_scale4_q90"]) == ["ordinal", 4, "ch1"]


@pytest.mark.parametrize(
    ("options", "shape", "message"),
    [
        ({"preset": "best"}, (1, 50), "preset"),
        ({"families": ["wavelets"]}, (1, 50), "families"),
        ({"families": ["coupling"]}, (1, 50), "give no column"),
        ({"amplitude": "no"}, (1, 50), "amplitude"),
        ({"max_scale": 10**9}, (1, 50), "max_scale"),
        ({}, (1, 5), "too short"),
        ({}, (1, 2000, 2000), "at most 1,024 channels"),
        ({}, (2_000_000, 100), "exceed the limit of 8 GB"),
    ],
)
def test_refusals(options, shape, message):
    with pytest.raises(ValueError, match=message):
        ChaosFeatures(**options).fit(np.broadcast_to(np.arange(shape[-1], dtype=np.int8), shape))


def test_the_guide_explains_every_column_and_no_other():
    guide = (Path(__file__).parents[2] / "docs/guide/chaos_features.rst").read_text()
    columns = ChaosFeatures(families="all").fit(noise(1, 2, 200)).describe_columns()
    for family in FAMILIES:
        names = columns.index[columns["family"] == family]
        stems = {re.sub(rf"^(ch\d_)?{family}_|_scale\d+$", "", name) for name in names}
        section = re.search(rf"^``{family}``\n(.*?)\n\n(?=\S)", guide, re.DOTALL | re.MULTILINE)[1]
        cells = " ".join(re.findall(r"\* - (.*)", section))
        patterns = [re.sub(r"\{\w+\}", "*", p) for p in re.findall("``(.*?)``", cells)]
        matches = [set(fnmatch.filter(stems, pattern)) for pattern in patterns]
        assert all(matches), family
        assert set().union(*matches) == stems
