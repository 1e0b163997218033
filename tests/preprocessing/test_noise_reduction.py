import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import uniform_filter1d

from sklchaos import Recording
from sklchaos._core.series import standardize
from sklchaos.datasets import colored_noise, simulate
from sklchaos.measures._state_space import noise_level, project_locally
from sklchaos.preprocessing import NoiseReducer, _noise_reduction, reduce_noise
from tests.naive import noise_reduction as naive
from tests.signals import noise


def clean_and_noisy(system, length, level=0.1):
    x = standardize(simulate(system, length)[0])
    return x, x + level * noise(length)


@pytest.mark.parametrize(("dimension", "n_neighbors"), [(5, 20), (7, 3)])
def test_the_projection_matches_its_naive_twin(dimension, n_neighbors):
    settings = clean_and_noisy("henon", 300)[1], 0.1, dimension, n_neighbors, 2
    assert_allclose(project_locally(*settings), naive.project_locally(*settings), atol=1e-9)


def test_long_windows_are_cleaned_as_well_as_with_all_their_components():
    x, noisy = clean_and_noisy("lorenz", 1200)
    exact = naive.project_locally(noisy, 0.1, 33, 30, passes=2)
    assert (project_locally(noisy, 0.1, 33, 30, 2) - x).std() < 1.06 * (exact - x).std()


def test_stretches_share_their_settings_only_where_they_are_alike(monkeypatch):
    monkeypatch.setattr(_noise_reduction, "STRETCH", 2000)
    monkeypatch.setattr(_noise_reduction, "MAX_DIMENSION", 40)
    chosen, choose = [], _noise_reduction.choose_projection
    monkeypatch.setattr(
        _noise_reduction, "choose_projection", lambda *a: chosen.append(choose(*a)) or chosen[-1]
    )
    x, noisy = np.hstack([clean_and_noisy(system, 4000) for system in ("rossler", "henon")])
    assert (reduce_noise(noisy) - x).reshape(4, -1).std(axis=1).max() < 0.05
    assert len(chosen) < 4


@pytest.mark.parametrize("system", ["henon", "lorenz"])
def test_it_halves_the_error_and_beats_the_filter_that_knows_the_true_spectrum(system):
    x, noisy = clean_and_noisy(system, 2000)
    power = uniform_filter1d(np.abs(np.fft.rfft(x)) ** 2 / len(x), 15)
    filtered = np.fft.irfft(np.fft.rfft(noisy) * power / (power + 0.01))
    assert (reduce_noise(noisy) - x).std() < min(0.045, 0.75 * (filtered - x).std())


@pytest.mark.parametrize("system", ["logistic", "rossler"])
@pytest.mark.parametrize("level", [0.01, 0.2])
def test_the_noise_level_is_found(system, level):
    assert noise_level(clean_and_noisy(system, 3000, level)[1]) == pytest.approx(level, rel=0.12)


@pytest.mark.parametrize("system", ["henon", "rossler"])
def test_a_clean_series_is_left_as_it_is(system):
    x = simulate(system, 1500)[0]
    assert_allclose(reduce_noise(x), x, atol=1e-3)


def test_stretches_join_without_a_seam_for_any_n_jobs(monkeypatch):
    monkeypatch.setattr(_noise_reduction, "STRETCH", 800)
    x, noisy = clean_and_noisy("rossler", 2100)
    settings = {"dimension": 33, "n_neighbors": 30, "noise": 0.1}
    cleaned = reduce_noise(noisy, **settings)
    assert (cleaned - x)[np.r_[690:710, 1390:1410]].std() < 0.05
    assert_array_equal(reduce_noise(noisy, n_jobs=2, **settings), cleaned)


def test_units_and_forms_are_kept_and_each_channel_is_cleaned_alone():
    x = clean_and_noisy("henon", 300)[1]
    cleaned, both = reduce_noise(x), np.array([x, 1e-9 * x + 1e-3])
    assert_allclose(reduce_noise(Recording(both, 0.1)).signal[0], cleaned)
    frame = reduce_noise(pd.DataFrame(both.T, columns=["a", "b"]))
    assert_allclose((frame["b"] - 1e-3) * 1e9, cleaned, atol=1e-6)
    assert_array_equal(NoiseReducer().fit_transform([x, x[:200]])[0], cleaned)
    assert_array_equal(reduce_noise(np.full(100, 0.1)), 0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dimension": 1}, "dimension must"),
        ({"n_neighbors": 10**6}, "n_neighbors must"),
        ({"noise": 10}, "between 0 and 1"),
        ({"n_neighbors": 500}, "too short"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        reduce_noise(noise(300), **options)


def test_a_quiet_regime_amid_loud_noise_is_kept_and_the_loud_one_cleaned():
    loud, quiet = clean_and_noisy("lorenz", 2000, 0.3), clean_and_noisy("henon", 1000, 0.01)
    x, noisy = np.hstack([loud, 0.3 * np.array(quiet), loud])
    errors = reduce_noise(noisy) - x
    assert errors[2000:3000].std() < 0.003
    assert errors[:2000].std() < 0.12


@pytest.mark.filterwarnings("error")
def test_a_random_signal_draws_a_warning_and_a_rule_or_a_floor_does_not():
    pink = colored_noise(4000, beta=1, random_state=0)
    with pytest.warns(UserWarning, match="follow no rule"):
        reduce_noise(pink, dimension=5, n_neighbors=15)
    reduce_noise(pink, dimension=5, n_neighbors=15, noise=0.1)
    for x in clean_and_noisy("henon", 2000, 0.2)[1], np.sin(np.arange(2000) / 3) + noise(2000) / 3:
        reduce_noise(x, dimension=5, n_neighbors=15)
