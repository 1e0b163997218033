"""Stochastic families. Each function makes one series of ``n`` samples.

``cycle`` is the typical time scale in samples, for the processes that have one.
"""

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from examples.training.corpus.draws import shocks, smooth_noise
from sklchaos import datasets
from sklchaos._core.series import Floats, standardize
from sklchaos.datasets._simulation import log_uniform
from sklchaos.datasets._simulation._signals import sensor


def independent(rng: Generator, n: int, cycle: float) -> Floats:
    return shocks(rng, n, gaussian=0.3)


def colored(rng: Generator, n: int, cycle: float) -> Floats:
    return datasets.colored_noise(n, rng.uniform(-2, 3.2), random_state=rng)


def fractional(rng: Generator, n: int, cycle: float) -> Floats:
    x = datasets.fractional_gaussian_noise(n, rng.uniform(0.05, 0.95), random_state=rng)
    return x.cumsum() if rng.random() < 0.6 else x


def random_walk(rng: Generator, n: int, cycle: float) -> Floats:
    return datasets.random_walk(n, rng.choice([0, 0.03]), random_state=rng)


def resonate(rng: Generator, drive: Floats, n: int, cycle: float) -> Floats:
    """A damped oscillator that forgets its phase at least ten times within the series."""
    radius = np.exp(-1 / min(n / 10, cycle * log_uniform(rng, 0.2, 40)))
    return signal.lfilter([1], [1, -2 * radius * np.cos(2 * np.pi / cycle), radius**2], drive)[-n:]


def resonant(rng: Generator, n: int, cycle: float) -> Floats:
    return resonate(rng, shocks(rng, 2 * n), n, cycle)


def multiresonant(rng: Generator, n: int, cycle: float) -> Floats:
    drive, periods = shocks(rng, 2 * n), cycle * log_uniform(rng, 0.7, 3, rng.integers(2, 5))
    return np.sum(
        [standardize(resonate(rng, drive, n, period)) * rng.uniform(0.3, 1) for period in periods],
        axis=0,
    )


def filtered(rng: Generator, n: int, cycle: float) -> Floats:
    high = min(0.95, 2.5 / cycle)
    low = high * (1 - max(log_uniform(rng, 0.08, 0.95), min(0.9, 20 / (n * high))))
    band, kind = ([low, high], "band") if rng.random() < 0.55 else (high, "low")
    design = signal.butter(rng.integers(1, 7), band, kind, output="sos")
    return signal.sosfilt(design, shocks(rng, 2 * n))[n:]


def random_spectrum(rng: Generator, n: int, cycle: float) -> Floats:
    """Gaussian noise with a bumpy spectrum that falls exponentially, as that of chaos does."""
    f = np.fft.rfftfreq(2 * n) * cycle
    bumps = np.interp(f, np.arange(40) * rng.uniform(0.1, 0.5), rng.normal(size=40))
    gain = np.exp(rng.uniform(0, 1.5) * bumps - f * log_uniform(rng, 0.2, 3))
    return np.fft.irfft(gain * np.fft.rfft(rng.normal(size=2 * n)))[:n]


def short_filter(rng: Generator, n: int, cycle: float) -> Floats:
    x = np.convolve(shocks(rng, 2 * n, gaussian=0.3), rng.normal(size=rng.integers(1, 5)))
    return signal.lfilter([1], [1, -rng.choice([-1, 1, 1]) * (1 - log_uniform(rng, 0.005, 1))], x)[
        -n:
    ]


def arma_sensor(rng: Generator, n: int, cycle: float) -> Floats:
    ar = -np.poly(rng.uniform(-0.9, 0.95, rng.integers(1, 4)))[1:]
    return sensor(rng, datasets.arma(n, list(ar), list(rng.normal(size=2) / 2), random_state=rng))


def garch(rng: Generator, n: int, cycle: float) -> Floats:
    alpha = rng.uniform(0.05, 0.3)
    return datasets.garch(n, alpha, rng.uniform(0.85, 0.99) - alpha, random_state=rng)


def modulated(rng: Generator, n: int, cycle: float) -> Floats:
    """Noise whose strength wanders or swings."""
    slow = min(n / 15, cycle * log_uniform(rng, 1, 10))
    swing = (
        np.sin(2 * np.pi * np.arange(n) / slow)
        if rng.random() < 0.4
        else smooth_noise(rng, n, slow)
    )
    carrier = rng.choice(np.array([independent, resonant, filtered, short_filter]))(rng, n, cycle)
    return standardize(carrier) * np.exp(rng.uniform(0.2, 0.9) * swing)


def product(rng: Generator, n: int, cycle: float) -> Floats:
    """A quadratic filter of Gaussian noise, which no static sensor explains."""
    x = standardize(rng.choice(np.array([resonant, filtered]))(rng, 2 * n, cycle))
    other = (
        np.roll(x, rng.integers(0, int(cycle) + 1))
        if rng.random() < 0.7
        else smooth_noise(rng, 2 * n, cycle)
    )
    return (x * (rng.uniform(0, 2) + other))[n:]


def volterra(rng: Generator, n: int, cycle: float) -> Floats:
    """A random quadratic function of the last few shocks."""
    order = int(rng.integers(2, 5))
    lagged = np.lib.stride_tricks.sliding_window_view(
        standardize(shocks(rng, n + order - 1, 0.4)), order
    )
    square = rng.normal(size=(order, order)) * (rng.random((order, order)) < 0.4)
    return lagged @ rng.normal(size=order) + np.sum(lagged @ square * lagged, axis=1) * rng.uniform(
        0.2, 1
    )


def freitas(rng: Generator, n: int, cycle: float) -> Floats:
    v = rng.random(n + 1)
    return 3 * v[1:] + 4 * v[:-1] * (1 - v[1:])


def cascade(rng: Generator, n: int, cycle: float) -> Floats:
    x, spread = np.ones(1), rng.uniform(0.05, 0.35)
    while len(x) < n:
        x = x.repeat(2) * rng.lognormal(0, spread, 2 * len(x))
    return x[:n] * (rng.normal(size=n) if rng.random() < 0.5 else 1)


def high_order(rng: Generator, n: int, cycle: float) -> Floats:
    """A linear filter with random poles, or with an echo many samples back."""
    if rng.random() < 0.35:
        echo = np.r_[1, np.zeros(int(min(cycle, 40))), rng.choice([-1, 1]) * rng.uniform(0.4, 0.9)]
        denominator = np.convolve(echo, [1, -rng.uniform(0, 0.9)])
    else:
        count = rng.integers(1, 5)
        poles = (1 - log_uniform(rng, 0.02, 0.6, count)) * np.exp(1j * rng.uniform(0, 3.14, count))
        denominator = np.poly(np.r_[poles, poles.conj()]).real
    return signal.lfilter([1], denominator, shocks(rng, 2 * n))[n:]


def smoothed(rng: Generator, n: int, cycle: float) -> Floats:
    """Noise after the usual processing: a running mean, median or maximum, or interpolation."""
    width, kind = max(2, int(cycle / 3)), rng.integers(7)
    x = rng.choice(np.array([independent, short_filter]))(rng, n + 4 * width, cycle)
    if kind < 3:
        times = np.arange(n) / (width + rng.choice([0, 0.37]))
        return ndimage.map_coordinates(x, [times], order=(0, 1, 3)[kind])
    running = (
        ndimage.uniform_filter1d, ndimage.gaussian_filter1d, ndimage.median_filter,
        ndimage.maximum_filter1d,
    )  # fmt: skip
    return running[kind - 3](x, width / 2 if kind == 4 else width)[2 * width : -2 * width]


def seasonal(rng: Generator, n: int, cycle: float) -> Floats:
    """Noise with a weak season or hum."""
    x = rng.choice(np.array([colored, short_filter, filtered]))(rng, n, cycle)
    turns = np.arange(n) / log_uniform(rng, 3, n / 8) + rng.random()
    return standardize(x) + rng.uniform(0.1, 0.8) * np.sin(2 * np.pi * turns)


PROCESSES = (
    independent, colored, fractional, random_walk, resonant, multiresonant, filtered,
    random_spectrum, short_filter, arma_sensor, garch, modulated, product, volterra, freitas,
    cascade, high_order, smoothed, seasonal,
)  # fmt: skip
