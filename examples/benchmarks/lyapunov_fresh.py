"""Accuracy of the Lyapunov exponent on systems that played no part in its design or training.

Run: python examples/benchmarks/lyapunov_fresh.py [--save]
"""

import zlib
from dataclasses import replace

import numpy as np
from _harness import report
from lyapunov_accuracy import LENGTH, estimates, summary

from sklchaos.datasets import System
from sklchaos.datasets._simulation import log_uniform, varied

SEED, COUNT = 11, 5
sin, cos, exp = np.sin, np.cos, np.exp
# fmt: off
FLOWS = {  # the equations, a start and a sampling interval
    "lu": (
        lambda x, y, z, a=36, b=3, c=20: (a * (y - x), c * y - x * z, x * y - b * z),
        (1, 1, 20), 0.02),
    "dadras": (
        lambda x, y, z, a=3, b=2.7, c=1.7, d=2, e=9: (
            y - a * x + b * y * z, c * y - x * z + z, d * x * y - e * z),
        (1.1, 2.1, -2), 0.03),
    "arneodo": (
        lambda x, y, z, a=5.5, b=3.5: (y, z, a * x - b * y - z - x**3), (0.2, 0.1, 0), 0.1),
    "genesio_tesi": (
        lambda x, y, z, a=1.2, b=2.92, c=6: (y, z, x * x - c * x - b * y - a * z),
        (0.5, 0.2, 0.1), 0.1),
    "finance": (
        lambda x, y, z, a=0.9, b=0.2, c=1.2: (z + (y - a) * x, 1 - b * y - x * x, -x - c * z),
        (1, 2, 0.5), 0.2),
    "liu": (
        lambda x, y, z, a=10, b=40, c=2.5: (a * (y - x), b * x - x * z, 4 * x * x - c * z),
        (2.2, 2.4, 38), 0.02),
    "four_wing": (
        lambda x, y, z, a=0.2, b=0.4: (a * x + y * z, 0.01 * x - b * y - x * z, -z - x * y),
        (1.3, -0.2, 0.1), 0.4),
    "sakarya": (
        lambda x, y, z, a=0.4, b=0.3: (y - x + y * z, a * x * z - x - y, z - b * x * y),
        (1, -1, 1), 0.05),
}
MAPS = {
    "clifford": (
        lambda x, y, a=-1.4, b=1.6, c=1.0, d=0.7: (
            sin(a * y) + c * cos(a * x), sin(b * x) + d * cos(b * y)), (0.1, 0.1)),
    "de_jong": (
        lambda x, y, a=1.4, b=-2.3, c=2.4, d=-2.1: (
            sin(a * y) - cos(b * x), sin(c * x) - cos(d * y)), (0.1, 0.1)),
    "aihara": (
        lambda x, k=0.7, a=0.35, e=0.05: k * x + a - 0.5 - np.tanh(x / (2 * e)) / 2, 0.1),
    "two_ages": (
        lambda x, y, f=22, s=0.7: (f * (x + y) * exp(-0.1 * (x + y)), s * x), (5, 5)),
}
# fmt: on


def fresh_series():
    """Yield chaotic series as ``lyapunov_accuracy`` does, at randomly moved parameters."""
    systems = {name: System(rule, start, dt=dt) for name, (rule, start, dt) in FLOWS.items()}
    systems |= {name: System(rule, start, kind="map") for name, (rule, start) in MAPS.items()}
    for name, system in systems.items():
        rng = np.random.default_rng([SEED, zlib.crc32(name.encode())])
        family = replace(varied(system), shares={"chaotic": 1.0})
        wanted = np.full(COUNT, LENGTH), log_uniform(rng, 10, 50, COUNT)
        with np.errstate(all="ignore"):
            drawn = list(family.with_exponents(rng, *wanted, 24_000))
        print(f"{name}: {len(drawn)} series")
        yield from ((system.kind, 0, exponent, x) for x, _, exponent in drawn)


if __name__ == "__main__":
    series = list(fresh_series())
    rows = [
        {"Noise": f"{noise:.0%}", "Series": len(series)} | summary(estimates(series, "auto", noise))
        for noise in (0, 0.02, 0.05, 0.1)
    ]
    report("lyapunov_fresh", rows, blind=True)
