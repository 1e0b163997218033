"""A change that the end of a series already shows, and horizons that rehearsals bear out."""

import warnings

import numpy as np
import pytest
from scipy.signal import lfilter

from sklchaos import ChaosForecaster
from tests.signals import noise

T, SEEDS = np.arange(170), range(6)
CHANGED = {
    "late turn": lambda e: np.cumsum(np.where(T < 140, 0.3, -0.3)) + e,
    "early turn": lambda e: np.cumsum(np.where(T < 125, -0.3, 0.3)) + e,
    "halt": lambda e: np.minimum(T, 135) / 2 + e,
    "louder": lambda e: np.where(T < 130, 1, 5) * e,
}
STEADY = {
    "trend": lambda e: 0.3 * T + e,
    "growth": lambda e: np.exp(T / 40 + e / 20),
    "season": lambda e: T / 10 + 3 * np.sin(np.pi * T / 6) + e,
    "memory": lambda e: lfilter([1], [1, -0.9], e),
    "bursts": lambda e: e * np.where(T % 47 < 9, 4, 1),
}


@pytest.mark.parametrize("as_history", [False, True])
@pytest.mark.parametrize("kind", CHANGED)
def test_a_change_at_the_end_is_named_and_allowed_for(kind, as_history):
    covered = []
    for x in (CHANGED[kind](noise(170, seed)) for seed in SEEDS):
        forecaster = ChaosForecaster().fit(x[: 120 if as_history else 150])
        with pytest.warns(UserWarning) as caught:
            lower, upper = forecaster.predict_interval(20, x[:150] if as_history else None)
        assert any("break with" in str(warning.message) for warning in caught)
        covered.append((lower <= x[150:]) & (x[150:] <= upper))
    assert np.mean(covered) > 0.85


@pytest.mark.parametrize("kind", STEADY)
def test_a_steady_series_has_no_break(kind):
    with warnings.catch_warnings(action="error"):
        for seed in SEEDS:
            ChaosForecaster().fit(STEADY[kind](noise(170, seed))[:150]).predict(5)


def test_independent_counts_have_no_horizon():
    for seed in range(8, 14):
        counts = np.random.default_rng(seed).poisson(0.3, 100)
        assert ChaosForecaster().fit(counts).horizon_ <= 1


def test_a_decay_found_by_chance_does_not_lengthen_the_horizon():
    x = lfilter([1], [1, -0.9], noise(400, 3))[200:]
    assert 1 < ChaosForecaster().fit(x).horizon_ < 50
