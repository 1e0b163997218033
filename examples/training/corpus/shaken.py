"""Systems with noise in their dynamics, stable and chaotic, and angles that wrap.

The truth is the exact exponent along the recorded path: a twin gets the same shocks, and its gap
is measured and reset at every sample.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from sklchaos._core.series import Floats
from sklchaos.datasets._simulation import log_uniform

BURN_IN, GAP, SUBSTEPS = 200, 1e-7, 3
# The share of the runs in which each shock resembles the one before, as the weather does.
COLORED_SHARE = 0.25
# Exponents per sample of a map, and per cycle of a flow, that are clearly on one side of zero.
# A flow's limit cycle keeps an exponent of about zero under noise.
CHAOTIC, STABLE = {"map": 0.04, "flow": 0.1}, {"map": -0.02, "flow": 0.01}


class Shaken(NamedTuple):
    """``rule(*state, shock, *parameters)`` is a map; with a ``cycle`` time, a flow's rates."""

    rule: Callable[..., Any]
    start: tuple[float, ...]
    shocks: tuple[float, float]  # the range of their standard deviation
    ranges: tuple[tuple[float, float], ...]
    cycle: float | None = None
    neutral: float = 0.0  # added to STABLE, for a map whose invariant circle has an exponent of 0
    observe: Callable[[Floats], Floats] = np.positive
    clocks: int = 0  # the last variables, which count time, and in which the twin does not differ
    near_zero: bool = False  # whether runs between STABLE and CHAOTIC are kept too

    def __call__(self, rng: Generator, lengths: Any) -> list[tuple[Floats, str, float]]:
        """A series, its label and its exponent per sample, for up to each of ``lengths``."""
        count, steps = 6 * len(lengths), max(lengths) + BURN_IN
        parameters = [rng.uniform(*each, count) for each in self.ranges]
        memories = rng.uniform(0, 0.85, count) * (rng.random(count) < COLORED_SHARE)
        shocks = np.array([lfilter([1], [1, -each], rng.normal(size=steps)) for each in memories]).T
        shocks *= log_uniform(rng, *self.shocks, count) / shocks.std(axis=0)
        sampling = rng.uniform(10, 30, count) if self.cycle else np.ones(count)
        state = np.multiply.outer(self.start, np.ones((2, count)))
        state[: len(state) - self.clocks, 1] += GAP
        first_gap = state[:, 1] - state[:, 0]
        x, growth = np.empty((2, count, steps))
        with np.errstate(all="ignore"):
            for t, shock in enumerate(shocks):
                state = self._advance(state, shock, parameters, sampling)
                gap = state[:, 1] - state[:, 0]
                size = np.sqrt(np.sum(gap * gap, axis=0)) / GAP
                state[:, 1] = state[:, 0] + np.where(size > 0, gap / size, first_gap)
                x[:, t], growth[:, t] = self.observe(state[0, 0]), np.log(size + 1e-9)
        kind = "flow" if self.cycle else "map"
        found: dict[str, list[Any]] = {"chaotic": [], "stochastic": []}
        for run in np.flatnonzero(np.abs(x).max(axis=1) < 1e3):
            part = run, slice(BURN_IN, BURN_IN + lengths[run % len(lengths)])
            exponent = growth[part].mean()
            rate = exponent * sampling[run]
            is_clear = not STABLE[kind] + self.neutral < rate < CHAOTIC[kind]
            if (is_clear or self.near_zero) and x[part][-50:].std() > 1e-4:
                label = "chaotic" if rate > CHAOTIC[kind] / 4 else "stochastic"
                found[label].append((x[part], label, exponent))
        return [each for series in found.values() for each in series[: len(lengths) // 2]]

    def _advance(self, state: Floats, shock: Floats, parameters: Any, sampling: Floats) -> Floats:
        if not self.cycle:
            return np.array(self.rule(*state, shock, *parameters))
        h = self.cycle / sampling / SUBSTEPS
        force = shock / np.sqrt(SUBSTEPS * h)
        for _ in range(SUBSTEPS):
            middle = state + h / 2 * np.array(self.rule(*state, force, *parameters))
            state = state + h * np.array(self.rule(*middle, force, *parameters))
        return state


def season(share: Floats) -> Floats:
    """The radians a step of a season that takes 3 to 150 steps."""
    return 2 * np.pi / np.round(3 * 50**share)


def ramp(phase: Floats) -> Floats:
    """A season that rises from -1 to 1, and drops back at once."""
    return phase / np.pi % 2 - 1


exp, sin, tanh = np.exp, np.sin, np.tanh
# fmt: off
SHAKEN = {
    "ricker": Shaken(
        lambda x, e, r: [x * exp(r * (1 - x) + e)], (0.5,), (0.02, 0.3), ((1.7, 3.3),)),
    "lagged_ricker": Shaken(
        lambda x, y, e, r, b: [x * exp(r * (1 - x - b * y) + e), x],
        (0.5, 0.5), (0.02, 0.2), ((1.8, 3.6), (0.0, 0.3))),
    "logistic": Shaken(
        lambda x, e, r: [np.abs(r * x * (1 - x) + e)], (0.3,), (0.002, 0.03), ((2.9, 3.92),)),
    "henon": Shaken(
        lambda x, y, e, a, b: [1 - a * x * x + b * y + e, x],
        (0.1, 0.1), (0.005, 0.08), ((0.3, 1.5), (-0.1, 0.3))),
    "gauss": Shaken(
        lambda x, e, a, b: [exp(-a * x * x) + b + e], (0.1,), (0.01, 0.15), ((4, 9), (-0.8, 0.0))),
    "neuron": Shaken(
        lambda x, y, z, e, a, b, c: [a * sin(x) + b * tanh(y) + c * z + e, x, y],
        (0.3, 0.2, 0.1), (0.03, 0.5), ((1.8, 3.6), (-1, 1), (-0.3, 0.3))),
    "kinked": Shaken(
        lambda x, y, e, a, b, c: [np.minimum(a * x, -b * x) + c * y + 1 + e, x],
        (0.1, 0.1), (1e-5, 0.03), ((0.4, 1.6), (0.9, 2.2), (-0.3, 0.3))),
    "circle": Shaken(
        lambda x, e, w, k: [x + w - k * sin(x) + e], (0.5,), (0.02, 0.4), ((0.5, 3), (0, 2.6)),
        neutral=0.023, observe=lambda x: x % (2 * np.pi)),
    "sine_of_circle": Shaken(
        lambda x, e, w, k: [x + w - k * sin(x) + e], (0.5,), (0.02, 0.4), ((0.5, 3), (0, 2.6)),
        neutral=0.023, observe=sin),
    "sine_of_rotation": Shaken(
        lambda x, e, w, k: [x + w - k * sin(x) + e], (0.5,), (0.02, 0.5), ((0.5, 3.1), (0, 1)),
        neutral=0.023, observe=lambda x: sin(x + 0.8)),
    "uneven_rotation": Shaken(
        lambda x, e, w, k, p: [x + w - k * (sin(x + p) + 0.3 * sin(2 * x)) + e],
        (0.5,), (0.02, 0.5), ((0.5, 3.1), (0, 1.6), (0, 6.3)),
        neutral=0.023, observe=lambda x: exp(0.6 * sin(x))),
    "delayed_logistic": Shaken(
        lambda x, y, e, r: [r * x * np.abs(1 - y) * exp(e), x],
        (0.5, 0.4), (0.002, 0.02), ((1.9, 2.27),), neutral=0.023),
    "seasonal_ricker": Shaken(
        lambda x, t, e, r, a, p: [x * exp(r * (1 + a * sin(t)) * (1 - x) + e), t + season(p)],
        (0.5, 0), (0.004, 0.2), ((1.8, 3.1), (0.03, 0.35), (0, 1)), clocks=1),
    "seasonal_henon": Shaken(
        lambda x, y, t, e, r, b, a, p: [r - x * x + b * y + a * sin(t) + e, x, t + season(p)],
        (0.1, 0.1, 0), (0.003, 0.08), ((0.6, 1.6), (-0.1, 0.2), (0.02, 0.3), (0, 1)), clocks=1),
    "ramped_ricker": Shaken(
        lambda x, t, e, r, a, p: [x * exp(r * (1 - x) + a * ramp(t) + e), t + season(p)],
        (0.5, 0.01), (0.01, 0.3), ((1.8, 3.1), (0.1, 0.7), (0, 1)), clocks=1),
    "switched_logistic": Shaken(
        lambda x, t, e, r, a, p, d: [
            np.abs((r - a * (sin(t) > d)) * x * (1 - x) + e), t + season(p)],
        (0.3, 0.01), (0.002, 0.03), ((3.1, 3.9), (0.05, 0.6), (0, 1), (-0.7, 0.7)), clocks=1),
    "twice_seasonal_gauss": Shaken(
        lambda x, t, e, g, b, a, p, q: [
            exp(-g * x * x) + b + a * (sin(t) + sin(q * t)) + e, t + season(p)],
        (0.1, 0), (0.003, 0.1), ((4, 9), (-0.8, -0.1), (0.02, 0.15), (0, 1), (0.1, 0.9)), clocks=1),
    "driven_sine": Shaken(
        lambda x, t, e, r, a, w: [r * sin(x) + a * sin(t) + e, t + w],
        (0.3, 0), (1e-5, 0.05), ((2.2, 3.4), (0.05, 0.9), (0.3, 3)), clocks=1),
    "modulated_neuron": Shaken(
        lambda x, t, e, g, b, a, w: [g * (1 + a * sin(t)) * tanh(x) - b * tanh(x / 2) + e, t + w],
        (0.3, 0), (1e-5, 0.1), ((6, 14), (6, 14), (0.03, 0.4), (0.3, 3)), clocks=1),
    "rossler": Shaken(
        lambda x, y, z, e, a, c: [e - y - z, x + a * y, 0.2 + z * (x - c)],
        (4, 0, 0), (0.01, 0.3), ((0.12, 0.28), (2.2, 6)), cycle=6),
    "lorenz": Shaken(
        lambda x, y, z, e, r: [10 * (y - x), x * (r - z) - y + e, x * y - 8 / 3 * z],
        (5, 5, 15), (0.2, 4), ((8, 38),), cycle=0.75),
    "duffing": Shaken(
        lambda x, v, t, e, f, d: [v, x - x**3 - d * v + f * sin(t) + e, 1 + 0 * t],
        (1, 0, 0), (0.005, 0.08), ((0.1, 0.6), (0.2, 0.5)), cycle=6.3),
    "van_der_pol": Shaken(
        lambda x, v, t, e, m, f, w: [v, m * (1 - x * x) * v - x**3 + f * sin(t) + e, w + 0 * t],
        (1, 0, 0), (0.005, 0.2), ((0.1, 0.5), (0.5, 12), (1.5, 4.2)), cycle=3),
    "shimizu": Shaken(
        lambda x, v, z, e, a, b: [v, x * (1 - z) - a * v + e, x * x - b * z],
        (0.5, 0.1, 0.5), (0.001, 0.05), ((0.6, 1.4), (0.2, 0.7)), cycle=9),
    "quadratic_jerk": Shaken(
        lambda x, v, w, e, a: [v, w, x * x - x - 1.1 * v - a * w + e],
        (0.2, 0, 0), (0.0005, 0.01), ((0.44, 0.6),), cycle=6),
    # Those from here on are left out of training.
    "hassell": Shaken(
        lambda x, e, r, b: [exp(r + e) * x / (1 + x) ** b],
        (0.5,), (0.02, 0.3), ((2.5, 6), (4, 12))),
    "maynard_smith": Shaken(
        lambda x, e, r, b: [r * exp(e) * x / (1 + x**b)], (0.5,), (0.02, 0.25), ((2, 6), (3, 9))),
    "blowfly": Shaken(
        lambda x, y, e, r, s: [s * x + exp(r + e - y) * y, x],
        (1, 2), (0.02, 0.25), ((2, 4.5), (0.05, 0.4))),
    "host_parasitoid": Shaken(
        lambda x, y, e, r, c: [x * exp(r * (1 - x) - y + e), c * x * (1 - exp(-y)) + 1e-3],
        (0.5, 0.5), (0.01, 0.15), ((1.8, 3.3), (1, 4))),
    "cubic": Shaken(
        lambda x, y, e, a, b: [a * x * exp(-x * x) + b * y + e, x],
        (0.3, 0.2), (0.02, 0.25), ((2.5, 7), (-0.3, 0.3))),
    "seasonal_hassell": Shaken(
        lambda x, t, e, r, b, a, p: [exp(r + a * sin(t) + e) * x / (1 + x) ** b, t + season(p)],
        (0.5, 0), (0.01, 0.2), ((2.5, 5), (4, 12), (0.1, 1), (0, 1)), clocks=1),
    "jerk": Shaken(
        lambda x, v, w, e, a: [v, w, 2 * tanh(2 * x) - 1.2 * x - v - a * w + e],
        (0.5, 0, 0), (0.005, 0.1), ((0.4, 1.1),), cycle=6.5),
    "brusselator": Shaken(
        lambda x, y, t, e, f, w: [
            0.4 - 2.2 * x + x * x * y + f * sin(t), 1.2 * x - x * x * y + e, w + 0 * t],
        (0.4, 3, 0), (0.001, 0.02), ((0.04, 0.12), (0.75, 0.95)), cycle=12),
}
# fmt: on
HELD_OUT_SHAKEN = tuple(SHAKEN)[list(SHAKEN).index("hassell") :]


def wrapped_angle(rng: Generator, length: int) -> Floats:
    """A direction that drifts and wanders at random, modulo a full turn."""
    turns = lfilter([1], [1, -rng.uniform(0, 0.97)], rng.normal(size=length))
    drift = rng.choice([0, rng.uniform(0.05, 0.6)])
    return np.cumsum(log_uniform(rng, 0.05, 0.5) * turns / turns.std() + drift) % (2 * np.pi)
