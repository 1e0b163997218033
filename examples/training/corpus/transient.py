"""Signals that decay, grow or change, in closed form. ``cycle`` is the period in samples."""

import numpy as np
from numpy.random import Generator

from examples.training.corpus.regular import other_cycle, random_phase, random_wave, waveform
from sklchaos._core.series import Floats, standardize
from sklchaos.datasets._simulation import log_uniform


def _envelope(rng: Generator, n: int) -> Floats:
    t = np.linspace(0, 1, n)
    decay = (
        np.exp(-log_uniform(rng, 0.9, rng.choice([20, 20, 300])) * t)
        if rng.random() < 0.8
        else 1 / (1 + log_uniform(rng, 3, 30) * t)
    )
    return decay if rng.random() < 0.65 else decay[::-1]


def ringing(rng: Generator, n: int, cycle: float) -> Floats:
    """One or two modes that decay or grow; the pitch may follow the amplitude."""
    envelope = _envelope(rng, n)
    bend = rng.choice([0, 0, 0.3]) * 2 * np.pi / cycle * np.cumsum(envelope**2)
    x = envelope * np.sin(random_phase(rng, n, cycle) + bend)
    if rng.random() < 0.3:
        x += (
            rng.random()
            * envelope ** rng.uniform(0.5, 3)
            * np.sin(random_phase(rng, n, other_cycle(rng, cycle)))
        )
    return x + rng.choice([0, 0, 1]) * (
        rng.normal() * envelope ** rng.uniform(1, 5) + rng.normal() * x * x
    )


def modes(rng: Generator, n: int, cycle: float) -> Floats:
    """The free response of a stable linear system of order 3 to 9."""
    count, t = rng.integers(2, 6), np.arange(n)
    rates = log_uniform(rng, 1.5, 40) * log_uniform(rng, 1, 4, count) / n
    turns = 2j * np.pi / cycle * log_uniform(rng, 0.2, 1, count) * (np.arange(count) != 1)
    weights = rng.normal(size=count) + 1j * rng.normal(size=count)
    return (weights @ np.exp(np.outer(turns - rates, t))).real[:: rng.choice([1, 1, 1, -1])]


def spiral(rng: Generator, n: int, cycle: float) -> Floats:
    """The radial solution near a Hopf bifurcation: out to a cycle, or in to rest."""
    t = np.linspace(0, 1, n)
    radius = (1 + np.exp(rng.uniform(3, 10) * (rng.uniform(0.45, 1) - t))) ** -0.5
    radius = radius[:: rng.choice([1, -1])]
    bend = rng.uniform(-0.3, 0.5) * 2 * np.pi / cycle * np.cumsum(radius**2)
    x = radius * np.sin(random_phase(rng, n, cycle) + bend)
    return x + rng.uniform(-0.5, 0.5) * x**2 + rng.uniform(-0.2, 0.5) * x**3


def fading_waveform(rng: Generator, n: int, cycle: float) -> Floats:
    return _envelope(rng, n) * standardize(waveform(rng, n, cycle))


def relaxation(rng: Generator, n: int, cycle: float) -> Floats:
    """Exponentials, powers and a sigmoid, without oscillation."""
    t, kind = np.linspace(0, 1, n), rng.random()
    if kind < 0.7:
        envelope = _envelope(rng, n)
        return envelope + rng.choice([0, 1]) * rng.normal() * envelope ** rng.uniform(1.5, 6)
    return (
        t ** rng.choice([0.5, 1, 2, 3])
        if kind < 0.85
        else np.tanh(rng.uniform(2, 12) * (t - rng.uniform(0.1, 0.7)))
    )


def approach(rng: Generator, n: int, cycle: float) -> Floats:
    """Growth or decay by a rate law: Gompertz, Hill, stretched exponential or logarithmic."""
    t, power = np.linspace(0, log_uniform(rng, 1, 60), n), rng.uniform(0.5, 3)
    laws = np.exp(-5 * np.exp(-t)), 1 / (1 + t**power), np.exp(-(t**power)), np.log1p(t), t
    return laws[rng.integers(len(laws))][:: rng.choice([1, 1, -1])]


def chirp(rng: Generator, n: int, cycle: float) -> Floats:
    speed = np.linspace(1, log_uniform(rng, 0.1, 0.7), n)[:: rng.choice([-1, 1])]
    return random_wave(rng, 2 * np.pi / cycle * np.cumsum(speed))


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
