"""The global model, and its fit through noise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sklchaos._core.series import standardize
from sklchaos.datasets import simulate
from sklchaos.measures._state_space import (
    GlobalModel,
    choose_basis,
    fit_dynamics,
    fit_global_model,
    fit_through_noise,
)
from sklchaos.measures._state_space._dynamics import banded_factor, spread_back, substitute
from sklchaos.measures._state_space._global_model import farthest_points
from tests.naive import state_space as naive
from tests.signals import logistic, noise, seeds

pytestmark = pytest.mark.filterwarnings("error")


@given(seeds, st.integers(1, 4), st.integers(1, 3))
def test_values_and_jacobians_are_those_of_the_terms(seed, size, outputs):
    states = noise((30, size), seed)
    basis = choose_basis(states, 7, 0.8 ** np.arange(size))
    weights = noise((8 + size, outputs), seed + 1)
    values, jacobians, remoteness = GlobalModel(basis, weights, 0.0)(states)
    assert_allclose(values, basis(states) @ weights, atol=1e-9)
    for i, nudge in enumerate(1e-5 * np.eye(size)):
        slopes = (basis(states + nudge) - basis(states - nudge)) @ weights / 2e-5
        assert_allclose(jacobians[..., i], slopes, atol=1e-5)
    gaps = (states * basis.scale)[..., None] - basis.centres
    assert_allclose(remoteness, np.linalg.norm(gaps, axis=1).min(axis=1), atol=1e-6)


@given(seeds, st.integers(1, 3))
def test_farthest_points_match_twin(seed, size):
    points = noise((size, 40), seed)
    assert_array_equal(farthest_points(points, 9), naive.farthest_points(points.T, 9))


@given(seeds, st.integers(1, 4), st.integers(1, 3), st.floats(0.02, 1))
def test_the_banded_algebra_is_the_dense_one(seed, dimension, stride, share):
    band, residuals = noise((20, dimension + 1), seed), noise((20, 2), seed + 1)
    dense, profile = naive.from_band(band, stride), np.linspace(0.5, 1.5, 20)
    covariance = (1 - share) * dense @ dense.T + share * np.diag(profile)
    factor, whitened = banded_factor(band, share, profile, stride), residuals.copy()
    substitute(factor, whitened, stride)
    assert_allclose(whitened, np.linalg.solve(np.linalg.cholesky(covariance), residuals), atol=1e-9)
    assert_allclose(
        spread_back(factor, band, whitened[:, 0].copy(), stride),
        dense.T @ np.linalg.solve(covariance, residuals[:, 0]),
        atol=1e-8,
    )


def test_any_inputs_can_be_fitted_to_any_outputs():
    states, new = np.random.default_rng(0).uniform(-1.5, 1.5, (2, 1500, 2))
    basis = choose_basis(states, 100)

    def rule(x):
        return np.c_[np.sin(x[:, 0]) * x[:, 1], x[:, 0] ** 2]

    model = fit_global_model(basis, basis(states), rule(states) + 0.05 * noise((1500, 2)))
    assert np.abs(model(new).values - rule(new)).mean() < 0.015
    assert model.error == pytest.approx(0.05 * (2 / np.pi) ** 0.5, rel=0.1)


def test_the_jacobians_are_those_of_the_map():
    x = logistic(4)
    model, states = fit_dynamics(standardize(x[None]), 1)[:2]
    assert_allclose(model(states).jacobians[:, 0, 0], 4 - 8 * x[:-1], atol=0.01)


def test_a_free_run_follows_the_series():
    z = standardize(simulate("henon", 2000))
    model, states = fit_dynamics(z, 1)[:2]
    assert_allclose(model.run(states[100:101], 10).values[:, 0], z.T[101:111], atol=0.01)


def test_measurement_noise_is_measured_and_no_longer_flattens_the_map():
    x = logistic(3.9, 3000)
    z = standardize(x[None]) + 0.1 * noise(3000)
    plain = fit_dynamics(z, 1)
    refined = fit_through_noise(plain, z)
    assert refined.measurement_noise == pytest.approx(0.1, rel=0.15)
    assert refined.shocks < 0.05
    slopes = [fit.model(fit.states).jacobians.ravel() for fit in (plain, refined)]
    errors = np.log(np.abs(slopes)).mean(axis=1) - np.log(np.abs(3.9 * (1 - 2 * x))).mean()
    assert abs(errors[1]) < 0.5 * -errors[0]


def test_shocks_are_told_from_measurement_noise():
    x = [0.1]
    for shock in 0.03 * noise(2000):
        x.append(1 - 1.5 * x[-1] ** 2 + shock)
    z = standardize(np.array([x]))
    fit = fit_through_noise(fit_dynamics(z, 1), z)
    assert fit.shocks == pytest.approx(0.03 / np.std(x), rel=0.1)
    assert fit.measurement_noise < 0.01
