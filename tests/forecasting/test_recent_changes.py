"""A change that the end of a series already shows, and horizons that rehearsals bear out."""

import re
import warnings

import numpy as np
import pytest
from scipy.signal import lfilter

from sklchaos import ChaosForecaster
from sklchaos.datasets import simulate
from tests.signals import noise

T, SEEDS = np.arange(170), range(6)
CHANGED = {
    "late turn": ("a turn", lambda e: np.cumsum(np.where(T < 138, 0.4, -0.4)) + e),
    "early turn": ("a turn", lambda e: np.cumsum(np.where(T < 125, -0.3, 0.3)) + e),
    "halt": ("a turn", lambda e: np.minimum(T, 135) / 2 + e),
    "shift": ("a shift", lambda e: 3 * np.sin(np.pi * T / 6) + 8 * (T > 142) + e),
    "outlier": ("an outlier", lambda e: lfilter([1], [1, -0.8], e / 2) + 15 * (T == 149)),
    "louder": ("more noise", lambda e: np.where(T < 130, 1, 5) * e),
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
def test_a_change_at_the_end_is_named_and_followed(kind, as_history):
    (reading, make), covered, named, misses = CHANGED[kind], [], [], []
    for x in (make(noise(170, seed)) for seed in SEEDS):
        forecaster = ChaosForecaster().fit(x[: 120 if as_history else 150])
        history = x[:150] if as_history else None
        with pytest.warns(UserWarning) as caught:
            lower, upper = forecaster.predict_interval(20, history)
            misses.append(forecaster.predict(20, history) - make(0 * x)[150:])
        named.append(
            any(re.search(f"takes that for [^.]*{reading}", str(each.message)) for each in caught)
        )
        covered.append((lower <= x[150:]) & (x[150:] <= upper))
    assert np.mean(covered) > 0.85
    assert sum(named) >= len(SEEDS) - 1
    assert np.abs(misses).mean() < 1.2


@pytest.mark.parametrize("kind", STEADY)
def test_a_steady_series_has_no_break(kind):
    with warnings.catch_warnings(action="error"):
        for seed in SEEDS:
            ChaosForecaster().fit(STEADY[kind](noise(170, seed))[:150]).predict(5)


def test_a_random_walk_whose_start_looks_like_a_trend_has_no_break():
    x = noise(200, 9020).cumsum()
    with warnings.catch_warnings(action="error"):
        ChaosForecaster().fit(x).predict(20)


def test_an_outlier_at_the_end_of_chaos_is_allowed_for():
    x = simulate("henon", 330)[0]
    with pytest.warns(UserWarning, match="an outlier"):
        lower, upper = ChaosForecaster().fit(np.append(x[:299], 20)).predict_interval(30)
    assert np.mean((lower <= x[300:]) & (x[300:] <= upper)) > 0.8


def test_growth_after_a_flat_start_is_followed():
    x = np.maximum(T - 135, 0) * (5 + noise(170) / 5)
    with pytest.warns(UserWarning, match="a turn") as caught:
        assert np.abs(ChaosForecaster().fit(x[:150]).predict(10) - x[150:160]).mean() < 8
    assert len(caught) == 1


def test_a_shift_during_a_late_gap_is_allowed_for():
    x = 0.3 * T + 15 * (T >= 140) + noise(170)
    past = np.where((T >= 120) & (T < 149), np.nan, x)[:150]
    with pytest.warns(UserWarning, match="break with"):
        lower, upper = ChaosForecaster().fit(past).predict_interval(20)
    assert np.mean((lower <= x[150:]) & (x[150:] <= upper)) > 0.85


def test_a_shift_in_the_last_sample_is_allowed_for():
    for seed in SEEDS:
        with pytest.warns(UserWarning, match="break with"):
            lower, upper = ChaosForecaster().fit(np.append(noise(150, seed), 6)).predict_interval(9)
        assert lower.max() < 0 < 6 < upper.min()


def test_hindsight_gives_a_random_walk_no_long_horizon():
    for seed in 9014, 9015:
        assert ChaosForecaster().fit(noise(200, seed).cumsum()).horizon_ < 100


def test_skewed_noise_has_no_long_horizon():
    for seed in 9001, 9004, 9010, 9016:
        x = np.exp(lfilter([1], [1, -0.6], noise(200, seed)))
        assert ChaosForecaster().fit(x).horizon_ < 10


def test_independent_counts_have_no_horizon():
    for seed in range(8, 14):
        counts = np.random.default_rng(seed).poisson(0.3, 100)
        assert ChaosForecaster().fit(counts).horizon_ <= 1


def test_a_decay_found_by_chance_does_not_lengthen_the_horizon():
    x = lfilter([1], [1, -0.9], noise(400, 3))[200:]
    assert 1 < ChaosForecaster().fit(x).horizon_ < 50
