"""How the error of rehearsed forecasts grows with the lead, and how it is carried beyond them."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import isotonic_regression

from sklchaos._core.series import Floats
from sklchaos.forecasting._terms import settles
from sklchaos.measures._signal import (
    autocorrelation,
    decay_lag,
    orthonormal,
    unexplained,
)

# Leads within this factor of each other are pooled, which steadies the estimates.
POOLED_LEADS = 1.2
SMALLEST_ERROR = 1e-12
# A series of at most the first number of correlation times has not shown how it moves, and one of
# the second has. A cycle lasts about five.
FEW_TIMES, ENOUGH_TIMES = 12, 24
# A decay must leave less than this share of the error of a slope. No part of a cycle does.
PLAIN_DECAY = 0.35
# It may swing if it lasts this many correlation times, which is about two cycles.
SWINGING_TIMES = 8


def error_curve(errors: Floats, statistic: Callable[[Floats], float], horizon: int) -> Floats:
    """A ``statistic`` of ``(origins, leads)`` errors at leads 1 to ``horizon``. It never falls.

    Beyond the leads that were rehearsed it goes on growing as over their last half, and
    exponentially, as the errors of chaos do.
    """
    tested = errors.shape[1]
    count = int(np.log(tested) / np.log(POOLED_LEADS)) + 2
    edges = np.unique(np.geomspace(1, tested + 1, count).round().astype(int))
    pooled = [statistic(part) for part in np.split(errors, edges[1:-1] - 1, axis=1)]
    logs = np.log(np.maximum(isotonic_regression(pooled).x, SMALLEST_ERROR))
    middles, leads = (edges[:-1] + edges[1:] - 1) / 2, np.arange(1, horizon + 1)
    rate = (logs[-1] - np.interp(middles[-1] / 2, middles, logs)) / (middles[-1] / 2)
    curve = np.interp(leads, middles, logs) + rate * np.maximum(leads - middles[-1], 0)
    return np.exp(np.minimum(curve, -np.log(SMALLEST_ERROR)))


def memory_of(z: Floats) -> int:
    """The correlation time of a standardised channel: 1 if it is flat, and at most its length."""
    return (decay_lag(autocorrelation(z)) or len(z)) if z.any() else 1


def is_slow(length: int, memory: int) -> bool:
    """Whether a series holds only a few cycles."""
    return memory > 1 and length < ENOUGH_TIMES * memory


def least_half_widths(x: Floats, memory: int, horizon: int, coverage: float) -> Floats:
    """A floor under the intervals of a slow series.

    Any model fits so little motion well, and its errors there say nothing of the motion to come.
    The floor is the error of carrying on at the mean slope, phased in over its ``memory``, or that
    of approaching a level if the series plainly does.
    """
    doubt = np.interp(len(x) / memory, [FEW_TIMES, ENOUGH_TIMES], [1, 0])
    tested = np.unique(np.geomspace(1, len(x) // 2).astype(int))
    slope = (x[-1] - x[0]) / (len(x) - 1)
    straight = [np.quantile(np.abs(x[k:] - x[:-k] - k * slope), coverage) for k in tested]
    # In a decay, each sample is a straight function of any earlier one, and of two if it swings.
    back = memory if settles(x) and len(x) >= SWINGING_TIMES * memory else 0
    states = np.array([np.ones(len(x) - back), x[back:], x[: len(x) - back]])[: 2 + bool(back)]
    misses = (unexplained(x[back + k :], orthonormal(states[:, :-k])) for k in tested)
    decaying = [np.quantile(np.abs(each), coverage) for each in misses]
    errors = decaying if max(decaying) < PLAIN_DECAY * max(straight) else straight
    leads = np.arange(1, horizon + 1)
    # Beyond the tested leads the error grows as that of a random walk.
    curve = np.interp(leads, tested, np.maximum.accumulate(errors))
    curve *= np.sqrt(np.maximum(leads / tested[-1], 1))
    return doubt * np.minimum(leads / memory, 1) * curve


def leads_below(curve: Floats, level: float) -> int:
    """How many leads pass before a rising ``curve`` reaches ``level``."""
    return int(np.searchsorted(curve, level))
