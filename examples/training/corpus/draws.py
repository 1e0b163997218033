"""Random ingredients that the families share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from sklchaos._core.series import Floats, standardize


def shocks(rng: Generator, n: int, gaussian: float = 0.7) -> Floats:
    """Independent values: Gaussian with that probability, or else of another distribution."""
    if rng.random() < gaussian:
        return rng.normal(size=n)
    others: tuple[Callable[[], Any], ...] = (
        lambda: rng.uniform(-1.7, 1.7, n),
        lambda: rng.uniform(-1.7, 1.7, n),
        lambda: rng.exponential(size=n) - 1,
        lambda: rng.standard_t(rng.uniform(1.5, 6), n),
        lambda: rng.beta(rng.uniform(0.3, 3), rng.uniform(0.3, 3), n) - 0.5,
        lambda: rng.integers(0, rng.integers(2, 7), n) - 1.0,
        lambda: rng.normal(size=n) * (rng.random(n) < rng.uniform(0.05, 0.3)),
    )
    return others[rng.integers(len(others))]()


def smooth_noise(rng: Generator, n: int, period: float, order: int = 2) -> Floats:
    """Standardised Gaussian noise with little power at periods under ``period`` samples."""
    gain = 1 / np.sqrt(1 + (np.fft.rfftfreq(2 * n) * period) ** (2 * order))
    return standardize(np.fft.irfft(gain * np.fft.rfft(rng.normal(size=2 * n)))[:n])
