"""Nonlinear systems driven by noise, which would be at rest or on a cycle without it.

Each function returns ``count`` series of ``n`` samples as columns. Flows take ``STEPS`` samples
to a cycle, and are thinned afterwards.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from sklchaos._core.series import Floats
from sklchaos.datasets._simulation import log_uniform

STEPS = 24
BURN_IN = 300


def _iterate(rule: Callable[..., Any], noise: Floats, start: Any = 0.1) -> Floats:
    """``x[n] = rule(x[n-1], x[n-2], noise[n], noise[n-1])``."""
    x = np.zeros_like(noise) + start
    for i in range(2, len(x)):
        x[i] = rule(x[i - 1], x[i - 2], noise[i], noise[i - 1])
    return x[BURN_IN:]


def _noise(rng: Generator, n: int, count: int) -> Floats:
    shape = (n + BURN_IN, count)
    return np.where(rng.random(count) < 0.7, rng.normal(size=shape), rng.uniform(-1.7, 1.7, shape))


def _kicks(rng: Generator, n: int, count: int, rate: Any) -> Floats:
    return rng.uniform(-1, 1, (n + BURN_IN, count)) * (rng.random((n + BURN_IN, count)) < rate)


def threshold_ar(rng: Generator, n: int, count: int) -> Floats:
    (a, b), (c, d) = rng.uniform(-0.9, 0.9, (2, count)), rng.normal(size=(2, count))
    return _iterate(
        lambda x, _, e, __: np.where(x < 0, a * x + c, b * x + d) + e, _noise(rng, n, count)
    )


def bilinear(rng: Generator, n: int, count: int) -> Floats:
    a, b, c = rng.uniform(-0.55, 0.55, (3, count))
    return _iterate(lambda x, y, e, f: a * x + (b * x + c * y) * f + e, _noise(rng, n, count))


def contracting_map(rng: Generator, n: int, count: int) -> Floats:
    """A random nonlinear autoregression whose slopes sum to less than 1, so that it contracts."""
    share, (p, q) = rng.random(count), rng.uniform(0, 6.3, (2, count))
    a, b = rng.choice([-1, 1], (2, count)) * [share, 1 - share] * rng.uniform(0.7, 1, count)
    noise = _noise(rng, n, count) * log_uniform(rng, 0.3, 1.5, count)
    return _iterate(lambda x, y, e, _: a * np.cos(x + p) + b * np.abs(y + q / 3 - 1) + e, noise)


def exponential_ar(rng: Generator, n: int, count: int) -> Floats:
    """An oscillator whose damping depends on its amplitude."""
    turn, bend = 2 * np.cos(rng.uniform(0.3, 2.8, count)), rng.uniform(-0.6, 0.6, count)
    r, noise = (
        rng.uniform(0.6, 0.95, count),
        _noise(rng, n, count) * log_uniform(rng, 0.2, 1, count),
    )
    return _iterate(
        lambda x, y, e, _: (r * turn + bend * np.exp(-x * x)) * x - r * r * y + e, noise
    )


def kicked_map(rng: Generator, n: int, count: int) -> Floats:
    """A humped map at a fixed point or in period 2, under steady noise or rare kicks."""
    r, odd = rng.uniform(0.2, 1, count), rng.random(count) < 0.5
    kicks = _kicks(rng, n, count, log_uniform(rng, 0.004, 0.2, count)) * rng.uniform(
        0.5, 2.5, count
    )
    noise = np.where(
        rng.random(count) < 0.7, kicks, _noise(rng, n, count) * rng.uniform(0.15, 0.5, count)
    )

    def rule(x: Floats, _: Floats, e: Floats, __: Floats) -> Floats:
        return np.where(odd, (1.5 + 2 * r) * x * np.exp(-x * x), 1.8 * r * np.exp(-x * x)) + e

    return _iterate(rule, noise, 0.5)


def population(rng: Generator, n: int, count: int) -> Floats:
    """Ricker growth below its first bifurcation, in a fluctuating environment."""
    r, lagged = rng.uniform(0.3, 1.85, count), rng.choice([0, 0.4], count)
    noise = _noise(rng, n, count) * log_uniform(rng, 0.05, 0.5, count)

    def rule(x: Floats, y: Floats, e: Floats, _: Floats) -> Floats:
        return x * np.exp(r * (1 - (1 - lagged) * x - lagged * y) + e)

    return _iterate(rule, noise, 1)


def random_maps(rng: Generator, n: int, count: int) -> Floats:
    """At each step a coin picks one of two contractions, or a shock replaces a decaying value."""
    slopes, curve = rng.uniform(-0.95, 0.95, (2, count)), rng.random(count)
    odds, largest = rng.uniform(-1.3, 0, count), rng.random(count) < 0.35

    def rule(x: Floats, _: Floats, e: Floats, __: Floats) -> Floats:
        picked = np.where(e < odds, slopes[0] * x + 1, slopes[1] * (x + curve * (np.sin(x) - x)))
        return np.where(largest, np.maximum(np.abs(slopes[0]) * x, np.exp(e)), picked)

    return _iterate(rule, _noise(rng, n, count))


def kicked_sine_map(rng: Generator, n: int, count: int) -> Floats:
    return _iterate(lambda x, _, e, __: 2.4 * np.sin(x) + e, 2 * _kicks(rng, n, count, 0.01))


def _integrate(
    force: Callable[[Floats, Floats], Floats], noise: Floats, h: Any = 6.28 / STEPS
) -> Floats:
    """``x'' = force(x, x') + noise``, by the semi-implicit Euler rule; returns x or its speed."""
    x, v = np.full((2, noise.shape[1]), 0.5)
    out, kicks = np.empty((2, *noise.shape)), noise * np.sqrt(h)
    for i in range(len(noise)):
        v = v + h * force(x, v) + kicks[i]
        x = x + h * v
        out[0, i], out[1, i] = x, v
    return np.where(np.arange(len(x)) % 4 > 0, out[0], out[1])[BURN_IN:]


def potential_well(rng: Generator, n: int, count: int) -> Floats:
    """A damped particle in one or two wells."""
    damping, linear, tilt = (
        log_uniform(rng, 0.08, 2.5, count),
        rng.uniform(-1, 1, count),
        rng.normal(0, 0.1, count),
    )
    noise = _noise(rng, n, count) * np.sqrt(2 * damping * log_uniform(rng, 0.06, 0.5, count))
    return _integrate(lambda x, v: tilt - x * (linear + x * x) - damping * v, noise)


def stiff_spring(rng: Generator, n: int, count: int) -> Floats:
    """A lightly damped, lopsided spring under steady noise or rare blows."""
    damping, skew = log_uniform(rng, 0.03, 0.5, count), rng.uniform(0, 1, count)
    blows = 4 * _kicks(rng, n, count, log_uniform(rng, 0.01, 0.08, count))
    steady = _noise(rng, n, count) * np.sqrt(damping * log_uniform(rng, 0.05, 0.5, count))
    noise = np.where(rng.random(count) < 0.5, blows, steady)
    return _integrate(lambda x, v: -x * (1 + skew * x * (1 + x / 2)) - damping * v, noise)


def excitable(rng: Generator, n: int, count: int) -> Floats:
    """A van der Pol oscillator biased to rest, which noise makes fire."""
    mu, bias = rng.uniform(0.5, 1.5, count), rng.uniform(1.02, 1.2, count)
    noise = _noise(rng, n, count) * rng.uniform(0.15, 0.5, count)
    return _integrate(lambda x, v: mu * (1 - x * x) * v - x + bias, noise, 0.15)


def _limit_cycle(rng: Generator, n: int, count: int, low: float, high: float) -> Floats:
    mu, stiff = (
        log_uniform(rng, 0.15, 1.5, count),
        rng.uniform(0, 0.2, count) * (rng.random(count) < 0.5),
    )
    noise = _noise(rng, n, count) * log_uniform(rng, low, high, count)
    return _integrate(lambda x, v: mu * (1 - x * x) * v - x * (1 + stiff * x * x), noise, 0.2)


def shaken_cycle(rng: Generator, n: int, count: int) -> Floats:
    return _limit_cycle(rng, n, count, 0.4, 1.1)


def jittered_cycle(rng: Generator, n: int, count: int) -> Floats:
    return _limit_cycle(rng, n, count, 0.01, 0.22)


def jittered_rotor(rng: Generator, n: int, count: int) -> Floats:
    """A nearly circular cycle whose pitch follows its amplitude."""
    mu, stiff = log_uniform(rng, 0.05, 1, count), rng.uniform(0, 0.6, count)
    noise = _noise(rng, n, count) * np.sqrt(mu) * log_uniform(rng, 0.01, 0.15, count)
    return _integrate(lambda x, v: mu * (1 - x * x - v * v) * v - x * (1 + stiff * x * x), noise)


def jittered_map(rng: Generator, n: int, count: int) -> Floats:
    """The logistic map in period 2 or 4, under weak noise."""
    r, noise = (
        rng.uniform(3.15, 3.52, count),
        _noise(rng, n, count) * log_uniform(rng, 3e-4, 0.008, count),
    )
    return _iterate(lambda x, _, e, __: r * x * (1 - x) + e, noise, 0.5)


def jittered_henon(rng: Generator, n: int, count: int) -> Floats:
    """The Hénon map in period 2 or 4, under weak noise."""
    a, noise = (
        rng.uniform(0.45, 0.98, count),
        _noise(rng, n, count) * log_uniform(rng, 5e-4, 0.02, count),
    )
    return _iterate(lambda x, y, e, _: 1 - a * x * x + 0.3 * y + e, noise)


def jittered_rossler(rng: Generator, n: int, count: int) -> Floats:
    """The Rössler system in period 1 or 2, under weak noise, by the midpoint rule."""
    c, h, state = rng.uniform(2, 3.6, count), 6 / STEPS, np.outer([4, 0, 0], np.ones(count))
    kicks = _noise(rng, n, count) * log_uniform(rng, 0.002, 0.04, count)

    def rates(x: Floats, y: Floats, z: Floats) -> Floats:
        return np.array([-y - z, x + 0.2 * y, 0.2 + z * (x - c)])

    out, observed = np.empty(kicks.shape), (np.arange(count) % 3, np.arange(count))
    for i, kick in enumerate(kicks):
        state += h * rates(*state + h / 2 * rates(*state))
        state[0] += kick
        out[i] = state[observed]
    return out[BURN_IN:]


MAPS = (
    threshold_ar,
    bilinear,
    contracting_map,
    exponential_ar,
    kicked_map,
    population,
    random_maps,
    kicked_sine_map,
    jittered_map,
    jittered_henon,
)
FLOWS = (
    potential_well,
    stiff_spring,
    excitable,
    shaken_cycle,
    jittered_cycle,
    jittered_rotor,
    jittered_rossler,
)
# Noise only jitters these, so they count as periodic.
CYCLES = (jittered_map, jittered_henon, jittered_cycle, jittered_rotor, jittered_rossler)
