"""Floors on fixed samples of families that the weights were not fitted to."""

import zlib
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.signal import lfilter

from examples.training.corpus.dynamics import RECORDED
from examples.training.corpus.lookalikes import FORCED
from examples.training.corpus.observation import clean_series
from examples.training.corpus.shaken import HELD_OUT_SHAKEN, SHAKEN, wrapped_angle
from sklchaos import diagnose
from sklchaos.datasets import add_noise, catalogue, simulate
from sklchaos.datasets._simulation import log_uniform
from sklchaos.diagnosis._verdict import judge
from sklchaos.measures import largest_lyapunov
from sklchaos.measures._lyapunov import angle_channels, estimate_exponent, make_plan, prepare_series
from tests.signals import logistic, noise

pytestmark = pytest.mark.filterwarnings("error")


def ricker(length, seed, rate=2.4):
    """A cycle of period 2 under shocks, and the exact exponent along its path."""
    x = [0.5]
    for shock in 0.15 * noise(length + 100, seed):
        x.append(x[-1] * np.exp(rate * (1 - x[-1]) + shock))
    x = np.array(x[-length:])
    return x, np.log(np.abs((1 - rate * x[:-1]) * x[1:] / x[:-1])).mean()


@cache
def shaken_maps(label):
    """The truth, the verdict and the estimate, for five series of each family."""
    rng = np.random.default_rng(0)
    families = [SHAKEN[name] for name in HELD_OUT_SHAKEN if not SHAKEN[name].cycle]
    drawn = [each for family in families for each in family(rng, [500] * 10) if each[1] == label]
    judged = [(truth, *judge(x)) for x, _, truth in drawn]
    return [(truth, verdict.label, evidence.estimate) for truth, verdict, evidence in judged]


def test_stable_maps_under_shocks_are_not_chaotic():
    rows = shaken_maps("stochastic")
    assert sum(label == "chaotic" for _, label, _ in rows) <= 1
    assert not any(estimate.exponent > 0 for *_, estimate in rows)
    assert np.mean([estimate.exponent < 0 for *_, estimate in rows]) > 0.5


def test_chaotic_maps_under_shocks_are_recognised():
    rows = shaken_maps("chaotic")
    assert np.mean([label == "chaotic" for _, label, _ in rows]) >= 0.85
    unseasonal = rows[:-5]
    errors = [abs(estimate.exponent / truth - 1) for truth, _, estimate in unseasonal]
    assert np.median(np.nan_to_num(errors, nan=1)) < 0.15


def test_intervals_cover_the_exponent_along_the_path():
    rows = [row for row in shaken_maps("stochastic") + shaken_maps("chaotic") if not row[2].reason]
    assert np.mean([each.interval[0] < truth < each.interval[1] for truth, _, each in rows]) >= 0.85


@pytest.mark.parametrize("seed", range(4))
def test_shocks_that_grow_with_a_population_are_no_measurement_noise(seed):
    x, truth = ricker(1000, seed)
    result = largest_lyapunov(x)
    assert result.exponent == pytest.approx(truth, abs=0.09)
    assert result.dynamic_noise == pytest.approx(0.3, abs=0.05)


def seasonal_ricker(rate, shock, swing=0.0, period=12, memory=0.0, length=800):
    """The series and its exact exponent, under a season or shocks that last."""
    rates = rate * (1 + swing * np.sin(2 * np.pi * np.arange(length + 100) / period))
    shocks = lfilter([(1 - memory**2) ** 0.5], [1, -memory], shock * noise(length + 100))
    x = [0.6]
    for each, kick in zip(rates, shocks, strict=True):
        x.append(x[-1] * np.exp(each * (1 - x[-1]) + kick))
    x = np.array(x[100:])
    return x, np.log(np.abs((1 - rates[100:] * x[:-1]) * x[1:] / x[:-1])).mean()


@pytest.mark.parametrize(
    "settings",
    [
        (2.3, 0.01, 0.25, 100),
        (2.1, 0.05, 0.3, 24),
        (2.0, 0.05, 0.4, 4),
        (2.9, 0.05, 0.1, 12),
        (2.3, 0.15, 0, 12, 0.7),
    ],
)
def test_a_season_and_shocks_that_last_are_no_part_of_the_exponent(settings):
    x, truth = seasonal_ricker(*settings)
    verdict, evidence = judge(x)
    assert evidence.estimate.exponent == pytest.approx(truth, rel=0.4, abs=0.05)
    assert evidence.estimate.interval[0] < truth < evidence.estimate.interval[1]
    assert (verdict.label == "chaotic") == (truth > 0)


@pytest.mark.parametrize(("first", "last"), [(2.2, 2.9), (3.1, 2.3), (2.0, 2.6)])
def test_a_drifting_rule_has_the_exponent_of_its_path(first, last):
    rates, x = np.linspace(first, last, 1500), [0.6]
    for rate, shock in zip(rates, 0.01 * noise(1500), strict=True):
        x.append(x[-1] * np.exp(rate * (1 - x[-1]) + shock))
    x = np.array(x)
    truth = np.log(np.abs((1 - rates * x[:-1]) * x[1:] / x[:-1])).mean()
    result = largest_lyapunov(x)
    assert result.reason or result.interval[0] < truth < result.interval[1]


@pytest.mark.parametrize("seed", range(3))
def test_a_slow_change_of_the_surroundings_is_not_the_exponent(seed):
    """The system's own is -0.3, and a model that tracks the change has about -0.03."""
    x = [0.7]
    for kick in 0.3 * np.sin(2 * np.pi * np.arange(800) / 365) + 0.04 * noise(800, seed):
        x.append(x[-1] * np.exp(2.3 * (1 - x[-1]) + kick))
    verdict, evidence = judge(np.array(x))
    assert verdict.label != "chaotic"
    assert not evidence.estimate.exponent > -0.15


def test_strange_attractors_of_other_families_get_no_positive_exponent():
    rng = np.random.default_rng([2, zlib.crc32(b"forced_gauss_map")])
    drawn = clean_series("forced_gauss_map", rng, np.full(30, 4000), log_uniform(rng, 8, 100, 30))
    series = [x for x, label in drawn if label == "strange"][::4]
    assert len(series) >= 4
    assert not any(largest_lyapunov(x).exponent > 0 for x in series)


def test_a_drive_that_past_samples_could_replace_adds_no_exponent():
    """Three past samples forecast this neuron as well as one and the phase of its drive do."""
    rng = np.random.default_rng([2, zlib.crc32(b"forced_neuron_map")])
    chaos = replace(FORCED["forced_neuron_map"], shares={"chaotic": 1.0})
    drawn = chaos.with_exponents(
        rng, np.full(8, 4000), log_uniform(rng, 10, 50, 8), RECORDED["map"]
    )
    ratios = np.array([largest_lyapunov(x).exponent / truth for x, _, truth in drawn])
    assert np.nanmax(ratios) < 2
    assert np.isnan(ratios).mean() < 0.3


@pytest.mark.parametrize(("turn", "count"), [(0.414214, 400), (0.381966, 200)])
def test_pulses_whose_intervals_rotate_are_not_chaotic(turn, count):
    times = np.cumsum(35 + 20 * (np.arange(count) * turn % 1))
    x = np.exp(-((np.arange(times[-1]) - times[:, None]) ** 2) / 12).sum(axis=0)
    verdict, evidence = judge(x + 0.005 * noise(len(x)))
    assert verdict.label != "chaotic"
    assert evidence.estimate.reason


@pytest.mark.parametrize(("turn", "pull"), [(0.3, 0.9), (0.3, 0), (0.4, 0.5), (0.6, 0.95)])
def test_the_sine_of_a_noisy_rotation_is_not_chaotic(turn, pull):
    for seed in range(3):
        x = [0.1]
        for each in 0.03 * noise(800, seed):
            x.append(x[-1] + turn - pull / (2 * np.pi) * np.sin(2 * np.pi * x[-1]) + each)
        verdict, evidence = judge(np.sin(2 * np.pi * np.array(x)))
        assert verdict.label != "chaotic"
        assert not evidence.estimate.exponent > 0


@pytest.mark.parametrize("name", ["lorenz", "sprott_b", "lozi"])
def test_rounding_hardly_moves_the_exponent(name):
    """Another processor rounds the sums of the fit differently."""
    z = prepare_series(simulate(name, 2000, random_state=0)[0], None, None)
    plan = make_plan(z, None, None, transverse=True)
    exact, rounded = (estimate_exponent(z * k, plan).exponent for k in (1, 1 + 4e-16))
    assert rounded == pytest.approx(exact, rel=0.005)


def test_the_report_says_that_noise_drives_a_stable_system():
    report = diagnose(ricker(1000, 0)[0])
    assert report.label == "stochastic"
    assert "drives the system, and its rule damps" in " ".join(str(report).split())


@pytest.mark.parametrize("method", ["transverse", "rosenstein", "kantz"])
def test_the_slope_of_a_stable_system_is_no_exponent(method):
    assert all(largest_lyapunov(ricker(1000, k)[0], method=method).reason for k in range(3))


@pytest.mark.parametrize("level", [0.1, 0.2, 0.3, 0.5])
def test_measurement_noise_does_not_make_chaos_stable(level):
    for x in (logistic(3.7, 1000), simulate("henon", 1000)[0]):
        assert not largest_lyapunov(add_noise(x, level, random_state=0)).exponent < 0


@pytest.mark.parametrize(("level", "ceiling"), [(0, 0.07), (0.05, 0.08), (0.1, 0.12)])
def test_the_median_error_of_unseen_systems(level, ceiling):
    errors = []
    for name in ("lozi", "ikeda", "tinkerbell", "chen", "rucklidge", "sprott_b", "sprott_h"):
        system = catalogue()[name]
        dt = system.dt * (1 if system.kind == "map" else 3)
        x = simulate(name, 2000, dt=dt, noise=level, random_state=0)[0]
        errors.append(abs(largest_lyapunov(x, dt).exponent / system.exponent - 1))
    assert np.median(np.nan_to_num(errors, nan=1)) < ceiling


def test_random_angles_get_no_positive_exponent():
    rng = np.random.default_rng(0)
    assert not any(largest_lyapunov(wrapped_angle(rng, 1000)).exponent > 0 for _ in range(10))


@pytest.mark.parametrize(
    ("turn", "pull", "shock"), [(0.4, 0, 0.03), (0.3, 0.9, 0.03), (0.3, 0, 0.06)]
)
def test_a_noisy_rotation_by_large_steps_is_not_chaotic(turn, pull, shock):
    """With a pull below 1, the circle map is invertible and cannot be chaotic."""
    x = [0.1]
    for each in shock * noise(800):
        x.append((x[-1] + turn - pull / (2 * np.pi) * np.sin(2 * np.pi * x[-1]) + each) % 1)
    verdict, evidence = judge(np.array(x))
    assert verdict.label != "chaotic"
    assert not evidence.estimate.exponent > 0


def test_the_wraps_of_a_whirling_pendulum_are_not_taken_for_growth():
    angle = simulate("damped_pendulum", 4000, dt=0.6, random_state=0)[0] % (2 * np.pi)
    assert angle_channels(angle) == 1
    result = largest_lyapunov(angle, 0.6)
    assert result.reason or result.interval[0] < 0.1385 < result.interval[1]


@pytest.mark.parametrize(
    "x",
    [logistic(4), logistic(3.6), noise(500), np.sin(np.arange(500) / 3), np.arange(500) % 50 == 0],
)
def test_what_does_not_wrap_is_left_alone(x):
    x = x.astype(float)
    assert angle_channels(x) == 0
