"""Regular signals in closed form. ``cycle`` is the period in samples."""

import numpy as np
from numpy.random import Generator

from examples.training.corpus.draws import smooth_noise
from sklchaos._core.series import Floats, standardize
from sklchaos.datasets._simulation import log_uniform
from sklchaos.datasets._simulation._signals import (
    chord,
    modulated_waveform,
    other_cycle,
    random_phase,
    random_wave,
    tones,
    torus,
    waveform,
)


def pattern(rng: Generator, n: int, cycle: float) -> Floats:
    return np.resize(rng.normal(size=int(min(cycle, 64))), n)


def jittered_waveform(rng: Generator, n: int, cycle: float) -> Floats:
    """A clock whose period varies by up to 4% from cycle to cycle, and its amplitude a little."""
    memory = cycle * log_uniform(rng, 0.1, 8)
    wander = (
        smooth_noise(rng, n, memory)
        * log_uniform(rng, 0.002, 0.04)
        * max(1, 2 * cycle / max(memory, 2)) ** 0.5
    )
    x = random_wave(rng, random_phase(rng, n, cycle) + 2 * np.pi / cycle * np.cumsum(wander))
    return x * (
        1 + rng.choice([0, 0.02, 0.07]) * smooth_noise(rng, n, cycle * log_uniform(rng, 1, 10))
    )


def beats(rng: Generator, n: int, cycle: float, jitter: float | None = None) -> Floats:
    """One shape at the ticks of an imperfect clock. Unlike a waveform, it does not stretch."""
    cycle, jitter = max(cycle, 6), jitter or log_uniform(rng, 0.003, 0.06)
    count = int(2 * n / cycle) + 20
    wander = smooth_noise(rng, count, log_uniform(rng, 1, 20), order=1)
    wander += rng.choice([0, 1]) * np.sin(random_phase(rng, count, rng.uniform(3, 8)))
    ticks = np.cumsum(cycle * np.exp(jitter * standardize(wander)))
    t = np.arange(n) + ticks[1]
    beat = np.searchsorted(ticks, t, side="right") - 1
    heights = np.exp(rng.uniform(0, 1.5) * jitter * rng.normal(size=count))
    places, widths = rng.uniform(0.15, 0.7, (4, 1)), log_uniform(rng, 0.01, 0.15, (4, 1))
    bumps = np.exp(-((((t - ticks[beat]) / cycle - places) / (widths + 0.5 / cycle)) ** 2))
    return rng.normal(size=4) @ bumps * heights[beat]


def two_waveforms(rng: Generator, n: int, cycle: float) -> Floats:
    a, b = (
        standardize(random_wave(rng, random_phase(rng, n, each)))
        for each in (cycle, other_cycle(rng, cycle))
    )
    return a + rng.uniform(0.3, 1.5) * b + rng.choice([0, 0.5]) * a * b


def multiplets(rng: Generator, n: int, cycle: float) -> Floats:
    """Many lines, in clusters around sums of a few frequencies."""
    slow = log_uniform(rng, 0.02, 0.3, 2) / cycle
    count = rng.integers(4, 14)
    rates = rng.choice([0.5, 1, 1, 2], count) / cycle + rng.integers(-2, 3, (count, 2)) @ slow
    weights = np.arange(1, count + 1) ** -rng.uniform(0.5, 1.5)
    return weights @ np.sin(2 * np.pi * (np.outer(rates, np.arange(n)) + rng.random((count, 1))))


PERIODIC = (waveform, pattern, jittered_waveform, chord, beats)
QUASIPERIODIC = (tones, two_waveforms, torus, multiplets, modulated_waveform)
