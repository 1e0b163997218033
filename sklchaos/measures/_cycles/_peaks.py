"""Peaks of a series, placed between its samples."""

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._signal import parabola_vertex

TINY = 1e-300


def turning_points(z: Floats, hysteresis: float) -> tuple[Floats, Floats]:
    """Times and values of peaks and troughs in turn. The first, a peak, may be the border.

    A turn counts once the series has gone back by ``hysteresis``.
    """
    times, values = np.empty((2, len(z)))
    count = _turning_points(z, hysteresis, times, values)
    return times[:count], values[:count]


def peaks(x: Floats, hysteresis: float = 0.0) -> tuple[Floats, Floats]:
    """Times and heights of the peaks from which ``x`` falls by ``hysteresis`` on both sides."""
    # The first trough may be the border, so that every peak has a rise before it.
    times, values = turning_points(np.negative(np.r_[x[:1], x, x[-1:]]), hysteresis)
    return times[1::2] - 1, -values[1::2]


def peak_times(x: Floats, at: Indices) -> Floats:
    """The fractional times of the peaks or troughs that lie at these samples."""
    before, after = x[np.maximum(at - 1, 0)], x[np.minimum(at + 1, len(x) - 1)]
    return at + parabola_vertex(before, x[at], after, TINY)[0]


@kernel
def _turning_points(z: Floats, hysteresis: float, times: Floats, values: Floats) -> int:
    count, best, sign = 0, 1, 1.0
    for i in range(2, len(z) - 1):
        if sign * (z[i] - z[best]) > 0:
            best = i
        elif sign * (z[best] - z[i]) > hysteresis:
            shift, values[count] = parabola_vertex(z[best - 1], z[best], z[best + 1], TINY)
            times[count] = best + shift
            count, best, sign = count + 1, i, -sign
    return count


@kernel
def highest_near(x: Floats, centres: Floats, reach: Floats) -> Indices:
    """For each centre, the sample within its ``reach`` at which ``x`` is highest."""
    at = np.empty(len(centres), np.intp)
    for k in range(len(centres)):
        first = min(max(0, int(centres[k] - reach[k] + 0.5)), len(x) - 1)
        at[k] = first
        for i in range(first, min(len(x), int(centres[k] + reach[k] + 1.5))):
            if x[i] > x[at[k]]:
                at[k] = i
    return at
