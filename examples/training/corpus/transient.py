"""Signals that decay, grow or change, in closed form. ``cycle`` is the period in samples."""

import numpy as np
from numpy.random import Generator

from sklchaos._core.series import Floats, standardize
from sklchaos.datasets._simulation import log_uniform
from sklchaos.datasets._simulation._signals import (
    chirp,
    modes,
    random_envelope,
    random_phase,
    random_wave,
    relaxation,
    ringing,
    waveform,
)


def spiral(rng: Generator, n: int, cycle: float) -> Floats:
    """The radial solution near a Hopf bifurcation: out to a cycle, or in to rest."""
    t = np.linspace(0, 1, n)
    radius = (1 + np.exp(rng.uniform(3, 10) * (rng.uniform(0.45, 1) - t))) ** -0.5
    radius = radius[:: rng.choice([1, -1])]
    bend = rng.uniform(-0.3, 0.5) * 2 * np.pi / cycle * np.cumsum(radius**2)
    x = radius * np.sin(random_phase(rng, n, cycle) + bend)
    return x + rng.uniform(-0.5, 0.5) * x**2 + rng.uniform(-0.2, 0.5) * x**3


def fading_waveform(rng: Generator, n: int, cycle: float) -> Floats:
    return random_envelope(rng, n) * standardize(waveform(rng, n, cycle))


def approach(rng: Generator, n: int, cycle: float) -> Floats:
    """Growth or decay by a rate law: Gompertz, Hill, stretched exponential or logarithmic."""
    t, power = np.linspace(0, log_uniform(rng, 1, 60), n), rng.uniform(0.5, 3)
    laws = np.exp(-5 * np.exp(-t)), 1 / (1 + t**power), np.exp(-(t**power)), np.log1p(t), t
    return laws[rng.integers(len(laws))][:: rng.choice([1, 1, -1])]


def steps(rng: Generator, n: int, cycle: float) -> Floats:
    """One or two sudden changes of level, or of an oscillation's pitch."""
    stage = np.searchsorted(np.sort(rng.uniform(0.2, 0.8, rng.integers(1, 3))) * n, np.arange(n))
    if rng.random() < 0.4:
        return np.array([0, 1, rng.normal()])[stage] + rng.choice([0, 0.2]) * np.sin(
            random_phase(rng, n, cycle)
        )
    speed = np.array([1, rng.uniform(0.2, 0.75), rng.uniform(0.2, 1)])[stage]
    return random_wave(rng, 2 * np.pi / cycle * np.cumsum(speed[:: rng.choice([-1, 1])]))


TRANSIENT = (ringing, modes, spiral, fading_waveform, relaxation, approach)
CHANGING = (chirp, steps)
