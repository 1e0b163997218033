"""Chaotic systems from the literature, beyond the catalogue. Many burst, or hide a variable."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy import cos, exp, sin
from numpy.random import Generator

from sklchaos._core.series import Floats
from sklchaos.datasets import System
from sklchaos.datasets._simulation import log_uniform, varied

# The true exponent is that of an orbit of this many samples, of which a series is a short part.
ORBIT_LENGTH = 120_000
# Each entry has the equations, a start and, for a flow, a sampling interval.
# fmt: off
FLOWS = {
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
    "aizawa": (
        lambda x, y, z, a=0.95, b=0.7, c=0.6, d=3.5: (
            (z - b) * x - d * y, d * x + (z - b) * y,
            c + a * z - z**3 / 3 - (x * x + y * y) * (1 + z / 4) + 0.1 * z * x**3),
        (0.1, 0.1, 0), 0.05),
    "bouali": (
        lambda x, y, z, a=0.3, b=0.05: (
            x * (4 - y) + a * z, y * (x * x - 1), x * (z - 1.5) - b * z), (1, 1, 0), 0.08),
    "yu_wang": (
        lambda x, y, z, a=10, b=40, c=2.5: (
            a * (y - x), b * x - 2 * x * z, exp(x * y) - c * z), (2.2, 2.3, 28), 0.012),
    "vallis": (
        lambda x, y, z, b=102, c=3: (b * y - c * x, x * z - y, 1 - x * y - z), (1, 0.1, 0.1), 0.04),
    "three_scrolls": (
        lambda x, y, z, a=40, c=1.833, k=55, f=20: (
            a * (y - x) + 0.16 * x * z, k * x + f * y - x * z, c * z + x * y - 0.65 * x * x),
        (1, 1, 1), 0.003),
    "pehlivan_wei": (
        lambda x, y, z, a=2, b=2: (
            y - y * z, y + y * z - a * x, b - x * y - y * y), (0.1, 1, 0.2), 0.08),
    "cubic_laser": (
        lambda x, y, z, a=10, c=5, h=5: (
            a * (y - x) + y * z * z, c * x - x * z * z, 6 * x * x - h * z), (1, 1, 1), 0.02),
    "spin_generator": (
        lambda x, y, z, a=0.15, b=0.75, k=10.5: (
            y - b * x, -x - b * y * (1 - k * z), b * (a * (1 - z) - k * y * y)),
        (0.1, 0.1, 0.2), 0.2),
    "anishchenko": (
        lambda x, y, z, m=1.2, g=0.5: (
            m * x + y - x * z, -x, g * (x * (x + abs(x)) / 2 - z)), (1, 0.5, 0.5), 0.12),
    "rossler_prototype": (
        lambda x, y, z, a=0.5, b=0.5: (
            -y - z, x, a * (y - y * y) - b * z), (0.4, -0.4, -0.7), 0.15),
    "liu_chen": (
        lambda x, y, z, a=0.4, b=12, c=5: (
            a * x - y * z, x * z - b * y, x * y - c * z), (1, 1, 1), 0.05),
    "li": (
        lambda x, y, z, a=5, b=16: (a * (y - x), x * z - y, b - x * y - z), (1, 1, 1), 0.03),
    "driven_fitzhugh": (
        lambda x, y, t, f=0.6, w=1.0, c=0.1: (
            x - x**3 / 3 - y + f * sin(w * t), c * (x + 0.7 - 0.8 * y)), (0.5, 0), 0.2),
    "parametric_duffing": (
        lambda x, y, t, f=1.0, w=2, c=0.2: (
            y, x - x**3 - c * y + f * x * sin(w * t)), (1, 0.1), 0.12),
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
    "ushiki": (
        lambda x, y, a=3.7, b=0.1, c=0.15: ((a - x - b * y) * x, (a - c * x - y) * y), (1, 1.2)),
    "kopel": (
        lambda x, y, m=3.9, r=0.8: (
            (1 - r) * x + r * m * y * (1 - y), (1 - r) * y + r * m * x * (1 - x)), (0.3, 0.5)),
    "sine_henon": (
        lambda x, y, a=4, b=0.3: (1 - a * sin(x) + b * y, x), (0.1, 0.1)),
    "stefanski": (
        lambda x, y, z, a=1.3, b=0.2: (
            1 + z - a * y * y, 1 + b * y - a * x * x, b * x), (0.1, 0.2, 0.1)),
    "maynard_smith": (
        lambda x, y, a=4, b=6, c=0.1: (a * x / (1 + abs(x) ** b) + c * y, x), (0.5, 0.6)),
    "two_patches": (
        lambda x, y, r=3, m=0.05: (
            x * exp(r * (1 - x)) + m * (y - x) * exp(-x), y * exp(r * (1 - y)) + m * x * exp(-y)),
        (0.5, 0.8)),
}
# fmt: on


def as_systems(flows: dict[str, Any], maps: dict[str, Any]) -> dict[str, System]:
    systems = {name: System(rule, start, dt=dt) for name, (rule, start, dt) in flows.items()}
    return systems | {name: System(*entry, kind="map") for name, entry in maps.items()}


def chaotic_runs(
    system: System, rng: Generator, lengths: Any
) -> Iterator[tuple[Floats, str, float]]:
    """Up to one series for each length, at moved parameters, with its exponent per sample."""
    family = replace(varied(system), shares={"chaotic": 1.0})
    samplings = log_uniform(rng, 10, 50, len(lengths))
    with np.errstate(all="ignore"):
        yield from family.with_exponents(rng, lengths, samplings, ORBIT_LENGTH)


PUBLISHED = as_systems(FLOWS, MAPS)
