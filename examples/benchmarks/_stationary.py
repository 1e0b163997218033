"""Series without a change. Each is made from a random generator and a length."""

import numpy as np
from scipy.signal import lfilter

from sklchaos.datasets import colored_noise, simulate


def run(random, system, length, dt=None, **parameters):
    options = {"dt": dt, "parameters": parameters, "noise": 0.02, "random_state": random}
    return simulate(system, length, **options)[0]


def autoregression(random, coefficient, length):
    return lfilter([1], [1, -coefficient], random.normal(size=length + 500))[500:]


def sines(random, length):
    waves = np.sin(np.outer(random.uniform(0.05, 1, random.integers(1, 3)), np.arange(length)))
    return waves.sum(axis=0) + random.uniform(0, 0.3) * random.normal(size=length)


def drift(random, length):
    """A ring-down, wear, growth, a sweep of frequency or a slow swell."""
    u, noise, size = np.linspace(0, 1, length), random.normal(size=length), random.uniform(1, 5)
    phase = random.uniform(0.1, 0.6) * np.arange(length)
    return [
        np.exp(-size * u) * np.sin(phase) + random.uniform(0.01, 0.1) * noise,
        (1 + size * u) * noise,
        np.exp(size * u) * (1 + random.uniform(0.02, 0.3) * noise),
        np.sin(phase * (1 + size * u / 5)) + 0.1 * noise,
        size * np.sin(random.uniform(3, 12) * u) + noise,
    ][random.integers(5)]


STATIONARY = {
    "Chaotic maps": lambda r, n: run(r, str(r.choice(["logistic", "henon"])), n),
    "Chaotic flows, 30 samples a cycle": lambda r, n: run(
        r, str(r.choice(["lorenz", "rossler"])), n
    ),
    "White to brown noise": lambda r, n: np.ravel(
        colored_noise(n, r.uniform(0, 2), random_state=r)
    ),
    "Autoregressions": lambda r, n: autoregression(r, r.uniform(-0.5, 0.98), n),
    "One or two noisy sines": sines,
    "Smooth drifts": drift,
}
