"""Accuracy of the Lyapunov exponent on systems that played no part in its design or training.

Run: python examples/benchmarks/lyapunov_fresh.py [--save]
"""

import zlib

import numpy as np
from _harness import report
from lyapunov_accuracy import LENGTH, estimates, summary
from numpy import cos, exp, sin, tanh

from examples.training.corpus.published import as_systems, chaotic_runs

SEED, COUNT = 11, 5
# fmt: off
FLOWS = {
    "chen_lee": (
        lambda x, y, z, a=5, b=10, c=3.8: (
            a * x - y * z, x * z - b * y, x * y / 3 - c * z), (1, 1, 1), 0.02),
    "qi": (
        lambda x, y, z, a=35, b=2.667, c=80: (
            a * (y - x) + y * z, c * x - y - x * z, x * y - b * z), (3, -4, 20), 0.004),
    "lorenz_stenflo": (
        lambda x, y, z, w, a=2, b=0.7, c=26, d=1.5: (
            a * (y - x) + d * w, x * (c - z) - y, x * y - b * z, -x - a * w),
        (1, 1, 20, 0), 0.05),
    "tigan": (
        lambda x, y, z, a=2.1, b=0.6, c=27.9: (
            a * (y - x), c * x - a * x * z, x * y - b * z), (0.1, -0.3, 10), 0.04),
    "hopfield": (
        lambda x, y, z, a=2, b=1.9, c=4.75: (
            a * tanh(x) - 1.2 * tanh(y) - x, b * tanh(x) + 1.71 * tanh(y) + 1.15 * tanh(z) - y,
            1.1 * tanh(z) - c * tanh(x) - z), (0.1, 0.1, 0.1), 0.15),
    "competition": (
        lambda x, y, z, w, a=0.72, b=1.53, c=1.27: (
            x * (1 - x - 1.09 * y - 1.52 * z), a * y * (1 - y - 0.44 * z - 1.36 * w),
            b * z * (1 - 2.33 * x - z - 0.47 * w),
            c * w * (1 - 1.21 * x - 0.51 * y - 0.35 * z - w)), (0.3, 0.46, 0.13, 0.36), 1),
    "zhou_chen": (
        lambda x, y, z, a=2.97, b=3, c=8.78: (
            a * x + 0.15 * y + y * z, y * z - b * y - x * z, -c * z - x * y), (3, 1, 1), 0.02),
    "hyper_lorenz": (
        lambda x, y, z, w, a=10, b=2.667, c=28, d=1: (
            a * (y - x) + w, c * x - y - x * z, x * y - b * z, -y * z - d * w),
        (1, 1, 20, 0), 0.02),
    "coullet": (
        lambda x, y, z, a=0.8, b=1.1, c=0.45: (
            y, z, a * x - b * y - c * z - x**3), (0.1, 0.4, 0.3), 0.15),
    "cubic_chua": (
        lambda x, y, z, a=10, b=16, c=0.143: (
            a * (y - x**3 + c * x), x - y + z, -b * y), (0.1, 0.05, 0), 0.05),
    "rabinovich": (
        lambda x, y, z, h=6.75, a=4: (
            h * y - a * x + y * z, h * x - y - x * z, x * y - z), (1, 1, 1), 0.04),
    "cai": (
        lambda x, y, z, a=20, b=14, c=10.6, h=2.8: (
            a * (y - x), b * x + c * y - x * z, x * x - h * z), (4, -3, 4), 0.015),
    "driven_toda": (
        lambda x, y, t, f=4.5, w=1.2, c=0.1: (y, 1 - exp(x) - c * y + f * sin(w * t)), (0, 0), 0.1),
}
MAPS = {
    "svensson": (
        lambda x, y, a=1.4, b=1.56, c=1.4, d=1.2: (
            d * sin(a * x) - sin(b * y), c * cos(a * x) + cos(b * y)), (0.1, 0.1)),
    "flour_beetles": (
        lambda x, y, z, b=6.6, c=0.35: (
            b * z * exp(-0.012 * (x + z)), 0.8 * x, y * exp(-c * z) + 0.04 * z), (25, 20, 10)),
    "kaneko": (
        lambda x, y, a=0.3, d=1.8: (a * x + (1 - a) * (1 - d * y * y), x), (0.1, 0.2)),
    "rulkov": (
        lambda x, y, a=4.3, m=0.01: (a / (1 + x * x) + y, y - m * (x + 1)), (0.1, -2.9)),
    "impacts": (
        lambda x, y, a=1.5, b=0.2: (1 - a * abs(x) ** 1.5 + b * y, x), (0.1, 0.1)),
    "two_neurons": (
        lambda x, y, a=-20, b=6, c=-6: (
            a / (1 + exp(-x)) + b / (1 + exp(-y)) - 2, c / (1 + exp(-x)) + 3), (0.1, 0.1)),
}
# fmt: on


def fresh_series():
    """Yield chaotic series as ``lyapunov_accuracy`` does, at randomly moved parameters."""
    for name, system in as_systems(FLOWS, MAPS).items():
        rng = np.random.default_rng([SEED, zlib.crc32(name.encode())])
        drawn = chaotic_runs(system, rng, np.full(COUNT, LENGTH))
        yield from ((system.kind, 0, exponent, x) for x, _, exponent in drawn)


if __name__ == "__main__":
    series = list(fresh_series())
    rows = [
        {"Noise": f"{noise:.0%}", "Series": len(series)} | summary(estimates(series, "auto", noise))
        for noise in (0, 0.02, 0.05, 0.1)
    ]
    report("lyapunov_fresh", rows, blind=True)
