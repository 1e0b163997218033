"""Families of equations whose every coefficient is drawn at random."""

from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np
from numpy import sin, tanh
from numpy.random import Generator

from examples.training.corpus.dynamics import Equations
from examples.training.corpus.systems import ranged
from sklchaos.datasets._simulation import Draws
from sklchaos.datasets._simulation._system import System


def polynomial_map(n: int, degree: int, rows: int) -> Equations:
    """The last ``rows`` variables follow random polynomials, and the others are their past."""
    powers = [p for d in range(degree + 1) for p in combinations_with_replacement(range(n), d)]

    def equations(s: Any, c: Any = 0) -> Any:
        s = np.array(s, ndmin=1)
        terms = np.array([np.prod(s[list(p)]) if p else 1 for p in powers])
        return [*s[rows:], *(c.reshape(rows, -1) @ terms)]

    def draw(rng: Generator, count: int) -> Draws:
        shape = (count, rows * len(powers))
        c = 0.8 * rng.normal(size=shape) * (rng.random(shape) < 0.7)
        return 0.2 * rng.normal(size=(count, n)), {"c": c}

    return Equations(System(equations, [0] * n, kind="map"), draw, tries=100)


def convection(n: int, tries: int) -> Equations:
    """Forced, damped modes that trade energy in triads, as truncated fluid equations do."""
    triads = list(combinations(range(n), 3))

    def equations(s: Any, coupling: Any = 0, linear: Any = 0, force: Any = 0) -> Any:
        rates = linear.reshape(n, n) @ s + force
        for (i, j, k), (a, b) in zip(triads, coupling.reshape(-1, 2), strict=True):
            rates[[i, j, k]] += [a * s[j] * s[k], b * s[i] * s[k], -(a + b) * s[i] * s[j]]
        return rates

    def draw(rng: Generator, count: int) -> Draws:
        linear = 0.4 * rng.normal(size=(count, n, n)) * (rng.random((count, n, n)) < 0.5)
        linear[:, range(n), range(n)] = -rng.uniform(0.05, 0.6, (count, n))
        return rng.normal(size=(count, n)), {
            "coupling": rng.normal(size=(count, 2 * len(triads))),
            "linear": linear.reshape(count, -1),
            "force": rng.normal(size=(count, n)),
        }

    return Equations(System(equations, [0] * n, dt=0.25), draw, tries=tries)


def network(
    n: int, activation: Any, gains: tuple[float, float], dt: float | None, tries: int
) -> Equations:
    """A random recurrent network, in continuous or discrete time."""

    def equations(s: Any, weights: Any = 0, bias: Any = 0) -> Any:
        drive = weights.reshape(n, n) @ activation(s) + bias
        return drive - s if dt else drive

    def draw(rng: Generator, count: int) -> Draws:
        weights = rng.normal(size=(count, n * n)) * rng.uniform(*gains, (count, 1)) / n**0.5
        bias = 0.5 * rng.normal(size=(count, n)) * (rng.random((count, 1)) < 0.7)
        return rng.normal(size=(count, n)), {"weights": weights, "bias": bias}

    system = System(equations, [0] * n, kind="flow" if dt else "map", dt=dt or 1)
    return Equations(system, draw, tries=tries)


RANDOM_EQUATIONS = {
    "convection": convection(4, tries=2),
    "jerk": ranged(
        lambda x, y, z, a=(0.2, 0.8), b=(0.6, 1.4), c=(0.1, 0.6), wave=(1, 4), phase=(-2, 2): (
            y, z, wave * sin(x + phase) - a * z - b * y - c * x,
        ),
        [0, 0, 0], 0.4, tries=2,
    ),
    "forced_oscillator": ranged(
        lambda x, y, t, a=(-0.3, 0.3), b=(0, 0.3), k=(-1.5, 0.5), force=(0.3, 2), w=(0.5, 1.6): (
            y, force * sin(w * t) - x * (k + x * (0.5 + x)) + (a - b * x**2) * y,
        ),
        [0, 0], 0.3, drives=1, tries=3,
    ),
    "quadratic_map+2": polynomial_map(2, 2, rows=2),
    "quadratic_map+3": polynomial_map(3, 2, rows=1),
    "quadratic_map+4": polynomial_map(4, 2, rows=1),
    "cubic_map": polynomial_map(2, 3, rows=1),
    "quintic_map": polynomial_map(1, 5, rows=1),
    "sine_network_flow": network(5, sin, (3, 7), 0.15, tries=2),
    "sine_network_map": network(2, sin, (1, 3), None, tries=4),
    "tanh_network_map": network(5, tanh, (1.5, 5), None, tries=4),
    "kinked_network_map": network(3, abs, (0.8, 1.6), None, tries=10),
}  # fmt: skip
