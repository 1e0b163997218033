"""Random signals in closed form, of ``n`` samples. ``cycle`` is the period in samples.

The model of ``diagnose`` learnt from these, so its training changes with them.
"""

import numpy as np
from numpy.random import Generator

from sklchaos._core.series import Floats, standardize
from sklchaos.datasets._simulation._random import log_uniform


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


def chord(rng: Generator, n: int, cycle: float) -> Floats:
    """Tones in small whole ratios, perhaps without their fundamental."""
    orders = rng.choice(np.arange(1, 10), (rng.integers(2, 4), 1), replace=False)
    phases = orders * random_phase(rng, n, cycle * orders.max()) + rng.uniform(0, 7, orders.shape)
    return log_uniform(rng, 0.25, 1, len(orders)) @ np.sin(phases)


def other_cycle(rng: Generator, cycle: float) -> float:
    """A longer period, in an irrational ratio that is often a famous one."""
    famous = [2**0.5, 3**0.5, 5**0.5, (1 + 5**0.5) / 2, np.e, np.pi]
    return cycle * (rng.choice(famous) if rng.random() < 0.3 else 1 + log_uniform(rng, 0.04, 5))


def tones(rng: Generator, n: int, cycle: float) -> Floats:
    cycles = [cycle, *(other_cycle(rng, cycle) for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 5])))]
    return np.sum(
        [log_uniform(rng, 0.2, 1) * np.sin(random_phase(rng, n, each)) for each in cycles], axis=0
    )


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


def modulated_waveform(rng: Generator, n: int, cycle: float) -> Floats:
    slow = np.sin(random_phase(rng, n, other_cycle(rng, cycle) * rng.choice([1, 2, 3])))
    x = random_wave(rng, random_phase(rng, n, cycle) + rng.choice([0, 1.5]) * rng.random() * slow)
    return x * (1 + rng.uniform(0.25, 1) * slow) + rng.choice([0, 0.5]) * x.std() * slow


def random_envelope(rng: Generator, n: int) -> Floats:
    t = np.linspace(0, 1, n)
    decay = (
        np.exp(-log_uniform(rng, 0.9, rng.choice([20, 20, 300])) * t)
        if rng.random() < 0.8
        else 1 / (1 + log_uniform(rng, 3, 30) * t)
    )
    return decay if rng.random() < 0.65 else decay[::-1]


def ringing(rng: Generator, n: int, cycle: float) -> Floats:
    """One or two modes that decay or grow; the pitch may follow the amplitude."""
    envelope = random_envelope(rng, n)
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


def relaxation(rng: Generator, n: int, cycle: float) -> Floats:
    """Exponentials, powers and a sigmoid, without oscillation."""
    t, kind = np.linspace(0, 1, n), rng.random()
    if kind < 0.7:
        envelope = random_envelope(rng, n)
        return envelope + rng.choice([0, 1]) * rng.normal() * envelope ** rng.uniform(1.5, 6)
    return (
        t ** rng.choice([0.5, 1, 2, 3])
        if kind < 0.85
        else np.tanh(rng.uniform(2, 12) * (t - rng.uniform(0.1, 0.7)))
    )


def chirp(rng: Generator, n: int, cycle: float) -> Floats:
    speed = np.linspace(1, log_uniform(rng, 0.1, 0.7), n)[:: rng.choice([-1, 1])]
    return random_wave(rng, 2 * np.pi / cycle * np.cumsum(speed))


def sensor(rng: Generator, x: Floats) -> Floats:
    """``x`` through a static nonlinearity, which need not be invertible."""
    z = standardize(x)
    curves = (
        lambda: np.tanh(rng.uniform(0.5, 2) * (z - rng.uniform(-0.7, 0.7))),
        lambda: np.exp(rng.uniform(0.3, 1) * z.clip(-8, 8)),
        lambda: z**3 + rng.choice([0, 1, 3]) * z,
        lambda: z * np.abs(z) ** rng.uniform(0, 1),
        lambda: np.sign(z) * np.abs(z) ** rng.uniform(0.4, 0.9),
        lambda: (z - rng.choice([0, 1, 2])) ** 2,
        lambda: z.clip(-rng.uniform(0.8, 2), rng.uniform(0.8, 2)),
    )
    return curves[rng.integers(len(curves))]()
