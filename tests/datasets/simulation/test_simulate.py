import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import solve_ivp

from sklchaos.datasets import System, catalogue, lyapunov_spectrum, simulate
from sklchaos.datasets._simulation import integrate
from sklchaos.measures import kaplan_yorke_dimension

CATALOGUE = catalogue()
FLOWS = [name for name, s in CATALOGUE.items() if s.kind == "flow" and not s.delayed]
MAPS = [name for name, s in CATALOGUE.items() if s.kind == "map"]
# Orbits stick to the edge of the chaotic sea, so these averages need this many samples.
STICKY = {
    "chirikov": 300_000, "chaotic_web": 200_000, "henon_area": 30_000, "gingerbreadman": 10_000,
    "lorenz_3d_map": 30_000, "labyrinth": 2500, "driven_pendulum": 2500, "nose_hoover": 25_000,
    "simplest_driven": 25_000, "sprott_a": 25_000, "henon_heiles": 25_000,
}  # fmt: skip


def evaluate(system, state, t=0.0):
    """The equations on plain numbers."""
    arguments = [np.array(state)] if len(system.variables) < len(state) else state
    return system.equations(*arguments, *[t] * system.driven)


@pytest.mark.parametrize("name", FLOWS)
def test_flows_agree_with_scipy(name):
    system = CATALOGUE[name]
    times = system.dt * np.arange(40)

    def rates(t, state):
        return evaluate(system, state, t)

    expected = solve_ivp(
        rates, times[[0, -1]], system.start, "DOP853", times, rtol=1e-11, atol=1e-12
    ).y
    assert_allclose(simulate(name, 40, transient=0), expected, atol=2e-5 * np.abs(expected).max())


@pytest.mark.parametrize("name", MAPS)
def test_maps_agree_with_plain_iteration_and_stay_alive(name):
    states = [CATALOGUE[name].start]
    for _ in range(3):
        states.append(np.atleast_1d(evaluate(CATALOGUE[name], states[-1])))
    assert_allclose(simulate(name, 4, transient=0), np.transpose(states), atol=1e-9)
    assert len(np.unique(simulate(name, 5000)[0, -1000:])) > 500


@pytest.mark.parametrize("name", CATALOGUE)
def test_reference_exponents(name):
    system = CATALOGUE[name]
    forty_lyapunov_times = int(40 / (system.exponent * system.dt))
    length = STICKY.get(name, min(max(forty_lyapunov_times, 1000), 10_000))
    largest = lyapunov_spectrum(name, length=length, n_exponents=1)[0]
    assert largest == pytest.approx(system.exponent, rel=0.25 if name in STICKY else 0.15)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("hyperjerk", [0.185, 0, -0.483, -0.702]),
        ("hyperchaotic_jerk", [0.132, 0.035, 0, -1.25]),
        ("folded_towel", [0.43, 0.38, -3.3]),
        ("generalized_henon", [0.225, 0.188, -2.716]),
    ],
)
def test_hyperchaotic_and_hyperjerk_spectra(name, published):
    assert_allclose(lyapunov_spectrum(name, length=3000), published, rtol=0.03, atol=0.006)


@pytest.mark.parametrize(
    "name", ["ikeda", "predator_prey", "ueda", "hadley", "hyperchaotic_jerk", "logistic_lattice"]
)
def test_listed_attractors_follow_from_the_spectrum(name):
    system, spectrum = CATALOGUE[name], lyapunov_spectrum(name, length=2000)
    dimension = kaplan_yorke_dimension([*spectrum, *[0] * system.driven])
    assert system.attractor_dimension == pytest.approx(dimension, rel=0.02)
    assert system.hyperchaotic == (spectrum[1] > 0.05 * spectrum[0])


def test_the_catalogue_can_be_searched():
    assert list(catalogue(exponent=(0.9, 0.91))) == ["lorenz"]
    assert list(catalogue(attractor_dimension=(5, None), kind="map")) == ["logistic_lattice"]
    assert list(catalogue(n_variables=(4, 4), hyperchaotic=False)) == ["henon_heiles", "hyperjerk"]
    for wrong in (0.9, (2, 1), (1, 2, 3), ("low", None)):
        with pytest.raises(ValueError, match="must be a range"):
            catalogue(exponent=wrong)


def test_spectra_match_published_values_and_the_contraction_rate():
    lorenz = lyapunov_spectrum("lorenz")
    assert_allclose(lorenz, [0.9056, 0, -14.5723], atol=0.015)
    assert lorenz.sum() == pytest.approx(-(10 + 1 + 8 / 3), abs=1e-3)
    assert lyapunov_spectrum("henon").sum() == pytest.approx(math.log(0.3))
    assert_allclose(lyapunov_spectrum("mackey_glass", length=3000)[:2], [0.0052, 0], atol=5e-4)


def test_the_spectrum_follows_the_parameters():
    cycle = lyapunov_spectrum("rossler", parameters={"c": 2.3}, length=3000)
    assert abs(cycle[0]) < 0.003
    assert cycle[1] < -0.02
    at_rest = lyapunov_spectrum("lorenz", parameters={"rho": 0}, length=1000)
    assert_allclose(at_rest, [-1, -8 / 3, -10], atol=1e-3)


@pytest.mark.parametrize(
    "function",
    [
        np.sin, np.cos, np.tan, np.exp, np.log, np.sqrt, np.tanh, np.sinh, np.cosh, np.arctan,
        np.square, lambda x: abs(-x), lambda x: 1 / x, lambda x: x**2.5, lambda x: 2**x,
        lambda x: x**-2, lambda x: 3 * x % 1, lambda x: np.maximum(x, 2 * x),
        lambda x: np.minimum(x, 1), lambda x: np.where(x >= 0, x**3, np.sqrt(-x + 0.6)),
        lambda x: np.where(x > 1, np.log(x - 1), np.sign(x) * x),
    ],
)  # fmt: skip
@pytest.mark.filterwarnings("ignore:invalid value")
def test_each_operation_and_its_derivative(function):
    value = float(function(0.5))
    slope = (function(0.5 + 1e-6) - function(0.5 - 1e-6)) / 2e-6
    assert simulate(System(lambda x: function(x), 0.5, kind="map"), 2, transient=0)[
        0, 1
    ] == pytest.approx(value)
    attracted = System(lambda x: 0.5 + (function(x) - value) / 20, 0.5, kind="map")
    assert lyapunov_spectrum(attracted, length=100)[0] == pytest.approx(math.log(abs(slope) / 20))


def test_a_run_that_grows_ever_stiffer_is_given_up_early():
    """With this beta the run would take 1,270 samples to need 100,000 steps for one."""
    lorenz = catalogue()["lorenz"]
    beta = {"beta": np.array([-1.0])}
    run = integrate(lorenz, np.array([lorenz.start]), 1000, dt=lorenz.dt, parameters=beta)[0]
    assert np.isnan(run[..., -1]).all()
    assert simulate(lambda x: x, 50, start=1, dt=1)[0, -1] == pytest.approx(math.exp(49), rel=1e-6)


def test_a_delay_equation_follows_the_method_of_steps():
    x = simulate(lambda x, x_tau, tau=1: -x_tau, 13, start=1, dt=0.25)[0]
    t = 0.25 * np.arange(13)
    exact = 1 - t + (t - 1).clip(0) ** 2 / 2 - (t - 2).clip(0) ** 3 / 6
    assert_allclose(x, exact, atol=2e-5)


def test_equations_may_take_a_vector_as_in_scipy():
    rotation = np.array([[0, 1], [-1, 0]])

    def rates(t, state, gain=0.0):
        return rotation @ state + gain * np.sin(state) * np.cos(t)

    times = 0.1 * np.arange(50)
    expected = solve_ivp(rates, (0, 5), (1, 0), t_eval=times, args=(2,), rtol=1e-11, atol=1e-12).y
    found = simulate(rates, 50, start=(1, 0), dt=0.1, parameters={"gain": 2})
    assert_allclose(found, expected, atol=1e-6)


@given(st.floats(0.1, 20), st.floats(0.01, 3), st.integers(-12, 12))
def test_accuracy_depends_on_neither_sampling_nor_units(omega, dt, power):
    unit = 10.0**power
    x = simulate(lambda x, v: (omega * v, -omega * x), 20, start=(unit, 0), dt=dt)[0]
    assert_allclose(x / unit, np.cos(omega * dt * np.arange(20)), atol=1e-5)


def test_a_map_can_be_sampled_every_few_iterations():
    every = simulate("henon", 300, transient=0)
    assert_array_equal(simulate("henon", 100, dt=3, transient=0), every[:, ::3])


def test_runs_are_seeded_decorrelated_and_the_same_for_any_n_jobs():
    options = {"n_runs": 140, "noise": 0.1, "random_state": 0}
    runs = simulate("rossler", 50, **options)
    assert runs.shape == (140, 3, 50)
    assert runs[:, 0, 0].std() > 1
    assert_array_equal(runs, simulate("rossler", 50, n_jobs=2, **options))
    assert not np.allclose(*(simulate("lorenz", 50, random_state=seed) for seed in (0, 1)))


def test_parameters_may_differ_by_run():
    rates = np.array([1.5, 2.0, 2.5])
    runs = simulate("logistic", 1, parameters={"r": rates}, n_runs=3)
    assert_allclose(runs.ravel(), 1 - 1 / rates)


def test_named_systems_pickle():
    assert pickle.loads(pickle.dumps(CATALOGUE)) == CATALOGUE


OWN = {"start": 1, "dt": 0.1}


@pytest.mark.parametrize(
    ("system", "options", "message"),
    [
        ("Lorentz", {}, "Did you mean 'lorenz'"),
        ("lorenz", {"parameters": {"roh": 1}}, "Did you mean 'rho'"),
        ("lorenz", {"parameters": {"rho": [1, 2]}}, "one for each"),
        ("lorenz", {"start": (1, 2)}, "3 value"),
        ("lorenz", {"start": (1, 2, np.nan)}, "finite"),
        ("lorenz", {"length": 10**9}, "limit"),
        ("henon", {"dt": 0.1}, "iterations"),
        ("logistic", {"parameters": {"r": 5}}, "diverged"),
        (lambda x: x**2, OWN, "diverged"),
        (lambda x: -1 / x, OWN, "diverged"),
        (lambda x: -x, {}, "need start and dt"),
        (lambda x: math.sin(x), OWN, "NumPy's functions"),
        (lambda x: x if x < 0 else -x, OWN, "np.where"),
        (lambda x: np.arccos(x), OWN, "cannot use numpy.arccos"),
        (lambda x: (x, x), OWN, "return 2 value"),
        (lambda x, rate: -rate * x, OWN, "default value"),
        (lambda x, x_tau: -x_tau, OWN, "named tau"),
    ],
)
def test_bad_requests_are_explained(system, options, message):
    with pytest.raises(ValueError, match=message):
        simulate(system, **options)


def test_exponents_of_a_flow_with_a_jump_are_refused():
    with pytest.raises(ValueError, match="tanh"):
        lyapunov_spectrum(lambda x, v: (v, -np.sign(x)), start=(1, 0), dt=0.1)
