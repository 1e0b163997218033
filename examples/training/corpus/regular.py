"""Regular signals in closed form. ``cycle`` is the period in samples."""

import numpy as np
from numpy.random import Generator

from examples.training.corpus.draws import smooth_noise
from sklchaos._core.series import Floats, standardize
from sklchaos.datasets._simulation import log_uniform


def random_phase(rng: Generator, n: int, cycle: float) -> Floats:
    return 2 * np.pi * (np.arange(n) / cycle + rng.random())


def random_wave(rng: Generator, phase: Floats) -> Floats:
    """A random periodic function: a sine, harmonics, pulses, or a shape with corners."""
    kind, turn = rng.random(), phase / (2 * np.pi) % 1
    if kind < 0.25:
        return np.sin(phase)
    if kind < 0.65:
        orders = np.arange(1, rng.integers(3, 8))
        amplitudes = rng.normal(size=len(orders)) * orders ** -rng.uniform(0.5, 2)
        return amplitudes @ np.sin(orders[:, None] * phase + rng.uniform(0, 7, (len(orders), 1)))
    if kind < 0.85:
        height, place, sharp = (
            rng.normal(size=3),
            rng.uniform(0, 7, (3, 1)),
            log_uniform(rng, 2, 150, (3, 1)),
        )
        return height @ np.exp(sharp * (np.cos(phase - place) - 1))
    corner = rng.choice([0.5, 0.999, rng.uniform(0.1, 0.9)])
    return (
        np.interp(turn, (0, corner, 1), (0, 1, 0))
        if kind < 0.94
        else (turn < rng.uniform(0.2, 0.6)).astype(float)
    )


def waveform(rng: Generator, n: int, cycle: float) -> Floats:
    return random_wave(rng, random_phase(rng, n, round(cycle) if rng.random() < 0.25 else cycle))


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


def chord(rng: Generator, n: int, cycle: float) -> Floats:
    """Tones in small whole ratios, perhaps without their fundamental."""
    orders = rng.choice(np.arange(1, 10), (rng.integers(2, 4), 1), replace=False)
    phases = orders * random_phase(rng, n, cycle * orders.max()) + rng.uniform(0, 7, orders.shape)
    return log_uniform(rng, 0.25, 1, len(orders)) @ np.sin(phases)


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


def other_cycle(rng: Generator, cycle: float) -> float:
    """A longer period, in an irrational ratio that is often a famous one."""
    famous = [2**0.5, 3**0.5, 5**0.5, (1 + 5**0.5) / 2, np.e, np.pi]
    return cycle * (rng.choice(famous) if rng.random() < 0.3 else 1 + log_uniform(rng, 0.04, 5))


def tones(rng: Generator, n: int, cycle: float) -> Floats:
    cycles = [cycle, *(other_cycle(rng, cycle) for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 5])))]
    return np.sum(
        [log_uniform(rng, 0.2, 1) * np.sin(random_phase(rng, n, each)) for each in cycles], axis=0
    )


def two_waveforms(rng: Generator, n: int, cycle: float) -> Floats:
    a, b = (
        standardize(random_wave(rng, random_phase(rng, n, each)))
        for each in (cycle, other_cycle(rng, cycle))
    )
    return a + rng.uniform(0.3, 1.5) * b + rng.choice([0, 0.5]) * a * b


def torus(rng: Generator, n: int, cycle: float) -> Floats:
    """A random smooth function on a torus, or one phase modulated by the other."""
    a, b = (
        random_phase(rng, n, cycle),
        random_phase(rng, n, other_cycle(rng, cycle) * rng.choice([1, 2])),
    )
    if rng.random() < 0.4:
        return np.sin(a + rng.uniform(0, 3) * np.sin(b)) * (1 + rng.uniform(0.2, 1) * np.cos(b))
    j, k = np.c_[[1, 0], [0, 1], rng.integers(-2, 3, (2, 5))][..., None]
    weights = rng.uniform(0.4, 1, 7) / (1 + j * j + k * k).ravel()
    return weights @ np.sin(j * a + k * b + rng.uniform(0, 7, (7, 1)))


def multiplets(rng: Generator, n: int, cycle: float) -> Floats:
    """Many lines, in clusters around sums of a few frequencies."""
    slow = log_uniform(rng, 0.02, 0.3, 2) / cycle
    count = rng.integers(4, 14)
    rates = rng.choice([0.5, 1, 1, 2], count) / cycle + rng.integers(-2, 3, (count, 2)) @ slow
    weights = np.arange(1, count + 1) ** -rng.uniform(0.5, 1.5)
    return weights @ np.sin(2 * np.pi * (np.outer(rates, np.arange(n)) + rng.random((count, 1))))


def modulated_waveform(rng: Generator, n: int, cycle: float) -> Floats:
    slow = np.sin(random_phase(rng, n, other_cycle(rng, cycle) * rng.choice([1, 2, 3])))
    x = random_wave(rng, random_phase(rng, n, cycle) + rng.choice([0, 1.5]) * rng.random() * slow)
    return x * (1 + rng.uniform(0.25, 1) * slow) + rng.choice([0, 0.5]) * x.std() * slow


PERIODIC = (waveform, pattern, jittered_waveform, chord, beats)
QUASIPERIODIC = (tones, two_waveforms, torus, multiplets, modulated_waveform)
