"""Model neurons that noise makes fire. Without it they rest, or fire regularly.

Each function returns ``count`` series of ``n`` samples as columns, at some 30 to 100 samples
between spikes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from sklchaos._core.series import Floats
from sklchaos.datasets._simulation import log_uniform

BURN_IN = 300


def _euler(
    rng: Generator,
    step: Callable[..., Any],
    start: tuple[float, ...],
    n: int,
    count: int,
    every: int,
) -> Floats:
    """The first variable after every few calls of ``step(*state, noise)``."""
    state, out = [np.full(count, value) for value in start], np.empty((n + BURN_IN, count))
    for sample in out:
        for noise in rng.normal(size=(every, count)):
            state = step(*state, noise)
        sample[:] = state[0]
    return out[BURN_IN:]


def fitzhugh_nagumo(rng: Generator, n: int, count: int) -> Floats:
    """The noise enters the fast variable or the slow one."""
    slowness, rest = log_uniform(rng, 0.02, 0.2, count), rng.uniform(1.0, 1.12, count)
    strength, in_fast, h = log_uniform(rng, 0.1, 0.35, count), rng.random(count) < 0.5, 0.2
    fast, slow = h**0.5 * strength * [in_fast, ~in_fast * 0.7 * slowness**0.5]

    def step(v: Floats, w: Floats, noise: Floats) -> Any:
        v = v + h * (v - v * v * v / 3 - w) + fast * noise
        return v, w + h * slowness * (v + rest) + slow * noise

    return _euler(rng, step, (-1.0, -0.6), n, count, every=4)


def theta_neuron(rng: Generator, n: int, count: int) -> Floats:
    """A phase near a saddle-node bifurcation, under white or coloured input."""
    bias, strength = rng.uniform(-0.15, 0.15, count), rng.uniform(0.25, 0.7, count)
    memory, h = rng.choice([0, 0.9], count) * rng.random(count), 0.1

    def step(phase: Floats, drive: Floats, noise: Floats) -> Any:
        drive, cosine = memory * drive + (1 - memory) * noise, np.cos(phase)
        push = h * bias + h**0.5 * strength * drive
        return phase + h * (1 - cosine) + (1 + cosine) * push, drive

    phase = _euler(rng, step, (0.0, 0.0), n, count, every=2)
    return np.where(rng.random(count) < 0.5, np.exp(-2 * np.cos(phase)), np.sin(phase))


def adapting_neuron(rng: Generator, n: int, count: int) -> Floats:
    """Izhikevich's quadratic neuron with a reset, from regular spiking to bursting."""
    rate, reset, jump = (rng.uniform(*r, count) for r in ((0.02, 0.1), (-65, -50), (2, 8)))
    current, strength, h = rng.uniform(2, 5, count), rng.uniform(1.5, 4, count), 0.5

    def step(v: Floats, u: Floats, noise: Floats) -> Any:
        fired = v >= 30
        v, u = np.where(fired, reset, v), u + fired * jump
        v = v + h * ((0.04 * v + 5) * v + 140 - u + current) + h**0.5 * strength * noise
        return np.minimum(v, 30), u + h * rate * (0.2 * v - u)

    return _euler(rng, step, (-65.0, -13.0), n, count, every=1)


def morris_lecar(rng: Generator, n: int, count: int) -> Floats:
    """The barnacle's muscle fibre, just below the current at which it fires by itself."""
    current, strength, h = rng.uniform(80, 88, count), rng.uniform(0.6, 2, count), 0.7

    def step(v: Floats, w: Floats, noise: Floats) -> Any:
        calcium = 2.2 * (1 + np.tanh((v + 1.2) / 18)) * (v - 120)
        change = (current - calcium - 8 * w * (v + 84) - 2 * (v + 60)) / 20
        opening = 0.04 * np.cosh((v - 2) / 60) * ((1 + np.tanh((v - 2) / 30)) / 2 - w)
        return v + h * change + h**0.5 * strength * noise, w + h * opening

    return _euler(rng, step, (-30.0, 0.1), n, count, every=3)


def sodium_potassium(rng: Generator, n: int, count: int) -> Floats:
    """A membrane with a persistent sodium current and a potassium current, below its threshold."""
    current, strength, h = rng.uniform(2.5, 4.4, count), rng.uniform(1.5, 4, count), 0.025

    def step(v: Floats, gate: Floats, noise: Floats) -> Any:
        sodium = 20 * (v - 60) / (1 + np.exp((-20 - v) / 15))
        change = current - 8 * (v + 80) - sodium - 10 * gate * (v + 90)
        opening = 1 / (1 + np.exp((-25 - v) / 5)) - gate
        return v + h * change + h**0.5 * strength * noise, gate + h * opening

    return _euler(rng, step, (-62.0, 0.0), n, count, every=6)


def rulkov_at_rest(rng: Generator, n: int, count: int) -> Floats:
    """Rulkov's map neuron, too weak to be chaotic and just below its threshold."""
    shape, strength = rng.uniform(1.9, 2.3, count), rng.uniform(0.02, 0.08, count)
    rest = -(np.sqrt(shape / 2) ** 0.5) - rng.uniform(0, 0.1, count)

    def step(v: Floats, slow: Floats, noise: Floats) -> Any:
        return shape / (1 + v * v) + slow + strength * noise, slow - 0.01 * (v - rest)

    return _euler(rng, step, (-1.0, -2.0), n, count, every=1)


NEURONS = (
    fitzhugh_nagumo, theta_neuron, adapting_neuron, morris_lecar, sodium_potassium, rulkov_at_rest,
)  # fmt: skip
