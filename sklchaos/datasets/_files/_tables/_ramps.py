"""Telling clocks and counters from slow signals by their values alone."""

import numpy as np
from numpy.polynomial import Polynomial

from sklchaos._core.descriptions.grid import fit_grid
from sklchaos._core.series import Floats

# In fewer rows, a signal can look like a clock by chance.
MIN_ROWS = 12
# Seconds since 1970, from 2001 to 2039.
UNIX_TIME = (1e9, 2.2e9)


def rises(values: Floats) -> bool:
    """Whether the values never fall, and end above their start."""
    return len(values) > 1 and values[-1] > values[0] and bool((values[1:] >= values[:-1]).all())


def mostly_rises(values: Floats) -> bool:
    """Whether the values rise but for an occasional new start."""
    ups, downs = np.sum(values[1:] > values[:-1]), np.sum(values[1:] < values[:-1])
    return bool(ups > 9 * downs)


def is_whole(values: Floats) -> bool:
    """Whether all values are whole numbers or gaps."""
    return not (np.abs(values - np.rint(values)) > 0).any()


def may_be_ramp(values: Floats) -> bool:
    """A quick look at the first rows, which rules out nearly all signals."""
    head = values[:MIN_ROWS]
    return bool(np.count_nonzero(head[1:] < head[:-1]) <= 3)


def counter_period(values: Floats) -> float | None:
    """After how many rows a column that counts in ones starts again; infinite if it never does."""
    if len(values) < 2 or not is_whole(values):
        return None
    steps, period = np.diff(values), np.ptp(values) + 1
    if np.mean(steps % period == 1) < 0.9 or (period < 4 and steps.min() < 0):
        return None
    return float(period) if steps.min() < 0 else np.inf


def unix_unit(times: Floats, step: float) -> float | None:
    """The seconds in one unit of times since 1970, which their size gives away."""
    for seconds in (1.0, 1e-3, 1e-6, 1e-9):
        start, interval = times[0] * seconds, step * seconds
        # A fine clock that counts from a device's start can have that size too, in huge steps.
        is_plausible = interval <= 60 or abs(interval / 60 - np.rint(interval / 60)) < 0.02
        if UNIX_TIME[0] < start < UNIX_TIME[1] and is_plausible:
            return seconds
    return None


def sums_intervals(values: Floats, others: list[Floats]) -> bool:
    """Whether the values are the elapsed time of intervals, such as strides, in another column."""
    if len(values) < MIN_ROWS or not rises(values):
        return False
    steps = np.diff(values)
    return np.ptp(steps) > 0.01 * steps.mean() and any(
        np.mean(np.abs(other[1:] - steps) < 0.002 * steps) > 0.7 for other in others
    )


def clock_likeness(values: Floats) -> str | None:
    """``"sure"`` for a ramp that only a clock gives, ``"maybe"`` if a signal might, else None."""
    steps = np.diff(values)
    if len(values) < MIN_ROWS:
        is_exact = len(values) > 2 and steps[0] > 0 and np.ptp(steps) <= 1e-9 * steps[0]
        return "sure" if is_exact else None
    if not rises(values):
        restarts = mostly_rises(values) and np.mean(np.isclose(steps, steps[0], 1e-6, 0)) > 0.9
        return "maybe" if restarts and steps[0] > 0 else None
    grid = fit_grid(values)
    if unix_unit(values, grid.step):
        return "sure"
    is_even = grid.slots is not None and steps.all()
    rate = 1 / grid.step
    nearby = (float(f"{grid.step:.2g}"), 1 / float(f"{rate:.2g}"), 2 ** np.rint(np.log2(grid.step)))
    is_round = any(abs(near - grid.step) <= max(grid.error, 1e-7 * near) for near in nearby)
    starts_at_zero = abs(values[0]) <= 1.01 * grid.step
    if is_even and is_round and starts_at_zero:
        return "sure"
    if _is_smooth_curve(values):
        return None
    if is_even and (is_round or starts_at_zero):
        return "sure"
    low, high = np.percentile(steps, [25, 75])
    is_steady = grid.slots is not None or high - low < 0.6 * grid.step
    return "maybe" if is_steady and np.count_nonzero(steps) >= MIN_ROWS - 1 else None


def _is_smooth_curve(values: Floats) -> bool:
    """A clock strays from a straight line at random. A slow signal bends away from it."""
    rows = np.arange(len(values))
    line, curve = (np.std(values - Polynomial.fit(rows, values, order)(rows)) for order in (1, 5))
    if line <= 1e-9 * np.ptp(values):
        return False
    changes = np.diff(values, 2)
    return bool(curve < 0.2 * line or changes[1:] @ changes[:-1] > 0.3 * (changes @ changes))
