"""Populations under shocks and a season that is no sine: a switch, a ramp, two rhythms, a drift."""

import numpy as np
from numpy import exp

from examples.training.corpus.shaken import Shaken, season
from sklchaos._core.series import Floats


def uneven(t: Floats, kind: Floats) -> Floats:
    """From -1 to 1 at the phase ``t``. ``kind``, from 0 to 1, picks the shape and its duty."""
    share = t / (2 * np.pi) % 1
    shapes = [np.sign(0.15 + kind - share), 2 * share - 1]
    return np.select([kind < 0.45, kind < 0.85], shapes, (np.sin(t) + np.sin(0.2746 * t)) / 2)


def _seasonal(growth, *ranges: tuple[float, float]) -> Shaken:
    """The season and the shock add to the log of ``growth(x, *parameters)``."""

    def rule(x, t, shock, swing, pace, kind, *parameters):
        push = exp(swing * uneven(t, kind) + shock)
        return [x * growth(x, *parameters) * push, t + season(pace)]

    seasons = (0.1, 0.7), (0.2, 1), (0, 1)
    return Shaken(rule, (0.5, 0.01), (0.004, 0.2), (*seasons, *ranges), clocks=1)


SEASONS = {
    "uneven_ricker": _seasonal(lambda x, r: exp(r * (1 - x)), (1.9, 3.2)),
    "uneven_theta": _seasonal(lambda x, r, k: exp(r / k * (1 - x**k)), (1.9, 3.2), (0.5, 1.5)),
    "uneven_hassell": _seasonal(lambda x, r, b: exp(r) / (1 + x) ** b, (2.2, 5), (4, 14)),
    # Those from here on are left out of training.
    "uneven_maynard_smith": _seasonal(lambda x, r, b: r / (1 + x**b), (2, 6), (3, 9)),
    "uneven_pennycuick": _seasonal(lambda x, r, b: r / (1 + exp(b * (x - 1))), (2, 5), (3, 8)),
}
HELD_OUT_SEASONS = ("uneven_maynard_smith", "uneven_pennycuick")


def _drifting(rule, start: tuple[float, ...], shock: float, low: float, high: float) -> Shaken:
    """The parameter of ``rule(*state, shock, parameter)`` swings once in thousands of steps."""

    def drifting(*values):
        *state, t, shock, first, second, pace, phase = values
        parameter = first + (second - first) * (1 + np.sin(t + phase)) / 2
        return [*rule(*state, shock, parameter), t + pace]

    ranges = (low, high), (low, high), (0.0007, 0.005), (0, 2 * np.pi)
    return Shaken(drifting, (*start, 0), (shock / 30, shock), ranges, clocks=1)


DRIFTS = {
    "drifting_ricker": _drifting(
        lambda x, e, r: [x * exp(r * (1 - x) + e)], (0.5,), 0.15, 1.9, 3.4
    ),
    "drifting_logistic": _drifting(
        lambda x, e, r: [np.abs(r * x * (1 - x) + e)], (0.3,), 0.02, 3.1, 3.95
    ),
    "drifting_henon": _drifting(
        lambda x, y, e, a: [1 - a * x * x + 0.2 * y + e, x], (0.1, 0.1), 0.04, 0.7, 1.55
    ),
    "drifting_sine": _drifting(lambda x, e, r: [r * np.sin(x) + e], (0.3,), 0.15, 2.2, 3.1),
}
