"""What happens to a signal on its way into a file, and leaves its label as it is."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from examples.training.corpus.draws import smooth_noise
from sklchaos._core.series import Floats, is_flat, standardize
from sklchaos.datasets import add_drift, quantize
from sklchaos.datasets._simulation import log_uniform
from sklchaos.datasets._simulation._signals import sensor

REGULAR = ("periodic", "quasiperiodic")


def record(rng: Generator, x: Floats, label: str) -> tuple[Floats, float]:
    """A recording of standardised ``x``, and its noise level."""
    steady = label not in ("transient", "changing", "brief")
    distortions = {
        _jitter: 0.25 if label in REGULAR else 0.05,
        _gain: 0.06,
        sensor: 0.14,
        _filter: 0.06,
        _settle: 0.08,
    }
    for distort, chance in distortions.items():
        if steady and rng.random() < chance:
            distorted = distort(rng, x)
            x = x if is_flat(distorted) else standardize(distorted)

    level = rng.choice(
        [0, log_uniform(rng, 0.003, 0.1), rng.uniform(0.05, 0.45)], p=[0.25, 0.2, 0.55]
    )
    if label != "changing" and rng.random() < (0.01 if label == "chaotic" else 0.04):
        level = rng.uniform(0.45, 1.1)
    x = x + level * _noise(rng, x)
    if rng.random() < 0.04:
        x = _glitches(rng, x)
    if label not in ("transient", "brief") and rng.random() < 0.16:
        cycles = log_uniform(rng, 0.2, 3)
        x = add_drift(x, log_uniform(rng, 0.05, 2), cycles=cycles, random_state=rng)
    if rng.random() < 0.2:
        x = quantize(x, int(rng.choice([4, 6, 8, 8, 8, 10])))
    return x, level


def spoil(rng: Generator, x: Floats) -> Floats:
    """One harsh treatment of a series, such as users give it before they measure it."""
    z = standardize(x)
    cutoff = np.clip(np.diff(z).std() * rng.uniform(0.7, 2.5), 0.02, 0.9)
    noisy = z + log_uniform(rng, 0.02, 0.2) * rng.normal(size=len(z))
    treatments = (
        lambda: _filter(rng, z),
        lambda: np.diff(np.log(x) if x.min() > 0 else x),
        lambda: (
            signal.filtfilt(*signal.butter(4, cutoff), noisy) if cutoff < 0.9 else _filter(rng, z)
        ),
        lambda: np.round(z / log_uniform(rng, 0.15, 0.7)),
    )
    return treatments[rng.integers(len(treatments))]()


def _jitter(rng: Generator, x: Floats) -> Floats:
    """A clock that wanders by up to 4% a cycle. Only a finely sampled series can be resampled."""
    n, cycle = len(x), 2 * np.pi / np.diff(x).std()
    if cycle < 7:
        return x
    memory = cycle * log_uniform(rng, 0.2, 10)
    speed = smooth_noise(rng, n, memory) * max(1, 2 * cycle / memory) ** 0.5
    times = np.cumsum(1 + log_uniform(rng, 0.002, 0.04) * speed) - 1
    return ndimage.map_coordinates(x, [times * min(1, (n - 1) / times[-1])], mode="nearest")


def _gain(rng: Generator, x: Floats) -> Floats:
    wander = smooth_noise(rng, len(x), len(x) * log_uniform(rng, 0.02, 1))
    return x * (1 + rng.uniform(0.01, 0.1) * wander)


def _filter(rng: Generator, x: Floats) -> Floats:
    """A lagging sensor, a short moving average, or differences."""
    filters = ([1], [1, -rng.uniform(0.2, 0.7)]), ([1, 1], [1]), ([1, -rng.uniform(0.5, 1)], [1])
    b, a = filters[rng.integers(len(filters))]
    return signal.lfilter(b, a, np.r_[x[:1].repeat(20), x])[20:]


def _settle(rng: Generator, x: Floats) -> Floats:
    """A start off the attractor, which is over within the first tenth."""
    fading = np.exp(-np.arange(len(x)) / log_uniform(rng, 1, len(x) / 35))
    turning = np.cos(rng.choice([0, 1]) * np.diff(x).std() * np.arange(len(x)))
    return x * (1 + rng.choice([-1, -1, 0, 1]) * fading) + 2 * rng.normal() * fading * turning


def _noise(rng: Generator, x: Floats) -> Floats:
    """Mostly white and Gaussian; or coloured, uniform, heavy-tailed, or growing with the signal."""
    n = len(x)
    kinds = (
        lambda: rng.normal(size=n),
        lambda: smooth_noise(rng, n, log_uniform(rng, 3, n / 15), order=1),
        lambda: smooth_noise(rng, n, rng.uniform(3, 10), order=4),
        lambda: rng.uniform(size=n),
        lambda: rng.standard_t(3, n),
        lambda: rng.normal(size=n) * (x - x.min()) ** rng.uniform(0.5, 1),
    )
    return standardize(kinds[rng.choice(len(kinds), p=[0.74, 0.1, 0.04, 0.05, 0.03, 0.04])]())


def _glitches(rng: Generator, x: Floats) -> Floats:
    hit = rng.integers(len(x), size=1 + int(len(x) * log_uniform(rng, 1e-4, 5e-3)))
    return x + np.bincount(hit, log_uniform(rng, 2, 10) * rng.normal(size=len(hit)), len(x))
