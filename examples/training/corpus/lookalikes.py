"""Equations whose series mislead: chaos that looks like noise, and order that looks like chaos."""

from typing import Any

import numpy as np
from numpy import cos, exp, pi, roll, sin, tanh

from examples.training.corpus.dynamics import Equations
from examples.training.corpus.systems import ranged

FORCED_SHARES = {"chaotic": 0.25, "periodic": 0.08, "quasiperiodic": 0.07, "strange": 0.6}


def forced(equations: Any, start: Any, dt: float | None = None) -> Equations:
    """A system under quasi-periodic forcing, which gives strange non-chaotic attractors."""
    return ranged(equations, start, dt, drives=2 if dt else 1, shares=FORCED_SHARES, tries=4)


def large(equations: Any, start: Any, dt: float | None = None, spread: float = 0.5) -> Equations:
    """A system whose chaos has too many degrees of freedom to be shown from one series."""
    return ranged(equations, start, dt, spread, shares={"high-dimensional": 1.0}, tries=1)


def _bend(s: Any) -> Any:
    """The second difference around a ring."""
    return roll(s, 1) + roll(s, -1) - 2 * s


def _lorenz96(s: Any, force: Any = (6, 14)) -> Any:
    return (roll(s, -1) - roll(s, 2)) * roll(s, 1) - s + force


def _kuramoto_sivashinsky(s: Any, spacing: Any = (1.0, 1.3)) -> Any:
    bend = _bend(s) / spacing**2
    advection = (roll(s, -1) + s + roll(s, 1)) * (roll(s, -1) - roll(s, 1)) / (6 * spacing)
    return -advection - bend - _bend(bend) / spacing**2


def _ginzburg_landau(s: Any, b: Any = (0.5, 2), c: Any = (-2.5, -1.3), k: Any = (0.3, 0.8)) -> Any:
    u, v = s.reshape(2, -1)
    size, du, dv = u * u + v * v, k * _bend(u), k * _bend(v)
    return [*(u + du - b * dv - size * (u - c * v)), *(v + dv + b * du - size * (v + c * u))]


def _spring_ring(s: Any, stiff: Any = (0.5, 3), pinned: Any = (0.1, 1)) -> Any:
    x, v = s.reshape(2, -1)
    stretch = roll(x, -1) - x
    tension = stretch + stiff * stretch**3
    return [*v, *(tension - roll(tension, 1) - pinned * x)]


def _sine_ring(s: Any, damping: Any = (0.05, 0.15), back: Any = (0, 0.5)) -> Any:
    return sin(roll(s, 1)) - back * sin(roll(s, 3)) - damping * s


FORCED = {
    "pinched_map": forced(
        lambda x, t, gain=(2.05, 5), lift=(-0.15, 0.15), omega=(0.5, 5.8): (
            gain * tanh(x) * (cos(omega * t) + lift)
        ),
        [0.5],
    ),
    "pinched_sine_map": forced(
        lambda x, t, gain=(1, 3.5), lift=(0, 1), push=(0, 0.1), omega=(0.5, 5.8): (
            gain * (cos(omega * t) + lift) * sin(x) + push * sin(omega * t)
        ),
        [0.5],
    ),
    "wrinkled_logistic": forced(
        lambda x, t, a=(0.7, 1.4), force=(0.1, 0.6), omega=(2.2, 4.1): (
            a - x * x + force * cos(omega * t)
        ),
        [0.2],
    ),
    "forced_circle_map": forced(
        lambda x, t, turn=(0, 1), k=(0.7, 1.5), force=(0.3, 1.3), omega=(2.2, 4.1): (
            (x + turn + k * sin(2 * pi * x) / (2 * pi) + force * cos(omega * t)) % 1
        ),
        [0.2],
    ),
    "forced_ricker": forced(
        lambda x, t, r=(1.8, 2.9), force=(0.2, 1.2), omega=(2.2, 4.1): (
            x * exp(r * (1 - x) + force * cos(omega * t))
        ),
        [1.0],
    ),
    "forced_henon": forced(
        lambda x, y, t, a=(0.6, 1.2), b=(0.05, 0.3), force=(0.1, 0.5), omega=(2.2, 4.1): (
            a - x * x + b * y + force * cos(omega * t), x,
        ),
        [0.1, 0.1],
    ),
    "swelling_logistic": forced(
        lambda x, t, a=(2.9, 3.75), depth=(0.1, 1), omega=(2.2, 4.1): (
            (a + depth * (4 - a) * cos(omega * t)) * x * (1 - x)
        ),
        [0.4],
    ),
    "forced_cubic": forced(
        lambda x, t, a=(1.2, 2.3), lift=(-0.2, 0.2), force=(0.1, 0.8), omega=(0.8, 5.5): (
            lift - a * x + x**3 + force * cos(omega * t)
        ),
        [0.2],
    ),
    "forced_plane_map": forced(
        lambda x, y, t, a=(0.5, 1.5), b=(-0.4, 0.4), c=(-0.3, 0.3), force=(0, 0.5), swell=(0, 0.4),
        omega=(0.8, 5.5): (
            1 - (a + swell * sin(omega * t)) * x * x + (b + c * x) * y + force * cos(omega * t), x,
        ),
        [0.1, 0.1],
    ),
    "forced_sine_network": forced(
        lambda x, y, t, a=(1.5, 3), b=(-0.5, 0.5), c=(0, 3), force=(0.2, 1.5), omega=(0.8, 5.5): (
            a * sin(x + c) + b * y + force * cos(omega * t), tanh(x),
        ),
        [0.1, 0.1],
    ),
    "forced_gauss_map": forced(
        lambda x, t, sharp=(4, 7), lift=(-0.7, -0.3), force=(0.03, 0.3), omega=(2.2, 4.1): (
            exp(-sharp * x * x) + lift + force * cos(omega * t)
        ),
        [0.1],
    ),
    "forced_neuron_map": forced(
        lambda x, t, k=(0.3, 0.7), gain=(4, 12), bias=(0.1, 0.5), force=(0.05, 0.4),
        omega=(2.2, 4.1): k * x - (1 + tanh(gain * x)) / 2 + bias + force * cos(omega * t),
        [0.1],
    ),
    "forced_pendulum": forced(
        lambda x, y, t, h=(0.3, 1), a=(0.6, 2), b=(0.3, 1.2), omega=(0.55, 0.75): (
            y, -h * y - 0.1 * x - sin(x) + a * cos(t) + b * cos(omega * t),
        ),
        [1, 0], 0.4,
    ),
    "forced_spring": forced(
        lambda x, y, t, h=(0.2, 1), k=(-1, 0.5), a=(0.3, 2), b=(0.2, 1.5), omega=(0.35, 1.7): (
            y, -h * y - k * x - x**3 + a * cos(t) + b * cos(omega * t),
        ),
        [1, 0], 0.3,
    ),
    "forced_van_der_pol": forced(
        lambda x, y, t, mu=(0.3, 2), k=(0, 1), a=(0.5, 3), b=(0.3, 2), omega=(0.35, 1.7): (
            y, mu * (1 - x * x) * y - x * (1 - k + k * x * x) + a * cos(t) + b * cos(omega * t),
        ),
        [1, 0], 0.3,
    ),
    "forced_ripples": forced(
        lambda x, y, t, h=(0.3, 1.5), k=(0.1, 0.6), depth=(0.5, 2), a=(0.5, 3), b=(0.3, 2),
        omega=(0.35, 1.7): (
            y, -h * y - k * x + depth * tanh(2 * sin(2 * x + k)) + a * cos(t) + b * cos(omega * t),
        ),
        [1, 0], 0.3,
    ),
    "forced_neural_pair": forced(
        lambda x, y, t, gain=(1.5, 4), loop=(0.5, 3), a=(0.5, 2), b=(0.3, 1.5), omega=(0.35, 1.7): (
            gain * tanh(x) - loop * tanh(y) - x + a * cos(t), tanh(x) - y + b * cos(omega * t),
        ),
        [1, 0], 0.3,
    ),
    "forced_diode_circuit": forced(
        lambda x, y, t, h=(0.2, 0.7), slope=(1.2, 2.2), a=(0.2, 1), b=(0.1, 0.7),
        omega=(0.55, 0.75): (
            y,
            slope * (abs(x + 1) - abs(x - 1)) / 2 - x - h * y + a * cos(t) + b * cos(omega * t),
        ),
        [1, 0], 0.4,
    ),
    "forced_wells": forced(
        lambda x, y, t, h=(0.3, 1), a=(0.3, 1.5), b=(0.2, 1), omega=(0.55, 0.75): (
            y, -h * y + (1 + a * cos(t) + b * cos(omega * t)) * x - x**3,
        ),
        [1, 0], 0.4,
    ),
}  # fmt: skip

LARGE = {
    "lorenz96+12": large(_lorenz96, np.ones(12), 0.05),
    "lorenz96+30": large(_lorenz96, np.ones(30), 0.05),
    "kuramoto_sivashinsky+24": large(_kuramoto_sivashinsky, np.zeros(24), 1.0, 0.2),
    "kuramoto_sivashinsky+40": large(_kuramoto_sivashinsky, np.zeros(40), 1.0, 0.2),
    "ginzburg_landau": large(_ginzburg_landau, np.zeros(20), 0.3),
    "spring_ring": large(_spring_ring, np.zeros(14), 0.2, 0.8),
    "sine_ring": large(_sine_ring, np.zeros(13), 1.0, 2),
    "mackey_glass+long": large(
        lambda x, x_tau, tau=(70, 200): 0.2 * x_tau / (1 + abs(x_tau) ** 10) - 0.1 * x,
        [1.0], 5, 0.1,
    ),
    "ikeda_delay+long": large(
        lambda x, x_tau, tau=(4, 10), mu=(4, 8): mu * sin(x_tau) - x, [1.0], 0.25, 0.1
    ),
}  # fmt: skip
