"""Stochastic families made of events, cycles or jumps, which look the most deterministic."""

from itertools import accumulate

import numpy as np
from numpy.random import Generator
from scipy import signal

from examples.training.corpus.draws import shocks, smooth_noise
from examples.training.corpus.regular import beats
from examples.training.corpus.stochastic import resonate
from sklchaos._core.series import Floats
from sklchaos.datasets._simulation import log_uniform
from sklchaos.datasets._simulation._signals import random_wave


def pulses(rng: Generator, n: int, cycle: float) -> Floats:
    """Pulses of one shape at random times, from Poisson to loosely rhythmic."""
    gap, order = max(cycle, 4), log_uniform(rng, 1, 25)
    times = np.cumsum(rng.gamma(order, gap / order, int(4 * n / gap) + 20)).astype(int)
    heights = 1 + rng.choice([0, 0.2, 1]) * rng.normal(size=len(times))
    train = np.bincount(times, heights, minlength=2 * n)[: 2 * n]
    t = np.arange(1, 2 * gap) / (gap * log_uniform(rng, 0.05, 0.4))
    pulse = t ** rng.integers(0, 4) * np.exp(-t) * np.cos(rng.choice([0, 1, 2]) * t)
    return signal.fftconvolve(train, pulse)[n : 2 * n]


def switching(rng: Generator, n: int, cycle: float) -> Floats:
    """Jumps between a few levels at random times, perhaps with ringing."""
    levels = rng.normal(size=rng.integers(2, 5))
    x = levels[
        np.cumsum((rng.random(2 * n) < 1 / (cycle + 1)) * rng.integers(1, len(levels), 2 * n))
        % len(levels)
    ]
    if rng.random() < 0.6:
        x = resonate(
            rng,
            x + rng.uniform(0, 0.5) * rng.normal(size=2 * n),
            n,
            max(3, cycle * rng.uniform(0.1, 1)),
        )
    return x[-n:]


def irregular_beats(rng: Generator, n: int, cycle: float) -> Floats:
    return beats(rng, n, cycle, jitter=rng.uniform(0.13, 0.45))


def irregular_cycles(rng: Generator, n: int, cycle: float) -> Floats:
    """A waveform whose every cycle has a period and a height of its own."""
    count = int(3 * n / cycle) + 20
    periods, heights = (smooth_noise(rng, count, log_uniform(rng, 1, 8), 1) for _ in range(2))
    ticks = np.cumsum(cycle * np.exp(rng.uniform(0.12, 0.4) * periods))
    turns = np.interp(np.arange(n) + ticks[0], ticks, np.arange(count))
    sizes = np.exp(rng.choice([0, 0.5]) * rng.random() * (heights + rng.normal() * periods))
    return random_wave(rng, 2 * np.pi * turns) * np.interp(turns, np.arange(count), sizes)


def wandering_phase(rng: Generator, n: int, cycle: float) -> Floats:
    """A phase that diffuses by a radian or more in a cycle, seen as a wave or as an angle."""
    speed = smooth_noise(rng, n, cycle * log_uniform(rng, 0.02, 1), order=1)
    walk = np.cumsum(speed)
    lag = int(min(cycle, n / 4))
    walk *= log_uniform(rng, 0.8, 3) / np.std(walk[lag:] - walk[:-lag])
    phase = walk + rng.choice([0, 1, 1]) * 2 * np.pi * np.arange(n) / cycle
    return np.sin(phase) if rng.random() < 0.6 else phase % (2 * np.pi)


def integrate_and_fire(rng: Generator, n: int, cycle: float) -> Floats:
    """A level that rises until a random threshold resets it."""
    gaps = max(cycle, 4) * rng.gamma(order := log_uniform(rng, 1, 40), 1 / order, 2 * n) + 1
    t, resets = np.arange(n), np.cumsum(gaps) - gaps[0]
    age = (t - resets[np.searchsorted(resets, t, side="right") - 1]) / max(cycle, 4)
    rise = -np.expm1(-log_uniform(rng, 0.05, 4) * age)
    return rise + rng.choice([0, 0, 2]) * rise.max() * (age * max(cycle, 4) < 1 + cycle / 30)


def markov_chain(rng: Generator, n: int, cycle: float) -> Floats:
    """A few states with uneven transitions, each shown as a level or as a wavelet."""
    states, width = rng.integers(2, 9), rng.choice([1, max(1, int(cycle / 2))])
    odds = rng.dirichlet(np.full(states, log_uniform(rng, 0.4, 3)), states) + 0.15 / states
    following = (odds.cumsum(axis=1) / 1.15 < rng.random((n // width + 1, 1, 1))).sum(axis=2)
    path = list(
        accumulate(following.clip(max=states - 1).tolist(), lambda at, to: to[at], initial=0)
    )
    shape = (
        np.sin(np.pi * (np.arange(width) + 0.5) / width * rng.integers(1, 3)) if width > 2 else 1
    )
    levels = rng.permutation(states) + rng.uniform(0, 0.8, states)
    return np.outer(levels[path], shape * np.ones(width)).ravel()[:n]


def counts(rng: Generator, n: int, cycle: float) -> Floats:
    rate = np.exp(rng.uniform(0, 1.2) * smooth_noise(rng, n, cycle, order=1))
    return rng.poisson(log_uniform(rng, 0.05, 30) * rate).astype(float)


def flights(rng: Generator, n: int, cycle: float) -> Floats:
    """Wandering with heavy-tailed or correlated steps; free, exponentiated or reflected."""
    memory = rng.choice([0, 0.9]) * rng.random()
    x = np.cumsum(signal.lfilter([1], [1, -memory], rng.choice([-1, 1], n) * shocks(rng, n, 0.2)))
    if rng.random() < 0.5:
        return np.exp(log_uniform(rng, 0.05, 1.5) * (x - x.mean()) / x.std())
    return np.abs(x / (np.diff(x).std() * log_uniform(rng, 2, 20)) % 2 - 1)


EVENTS = (
    pulses, switching, irregular_beats, irregular_cycles, wandering_phase, integrate_and_fire,
    markov_chain, counts, flights,
)  # fmt: skip
