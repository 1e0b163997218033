"""The power of beat intervals in bands of frequency, where some beats are missing.

A spline across a hole overshoots, and closing the hole breaks the phase of every wave. Both move
power from the low band to the high one. So a hole keeps its length, and is filled with what an
autoregressive model of the rest expects there.
"""

import numpy as np
from scipy.linalg import solve_toeplitz, solveh_banded

from sklchaos._core.series import Floats
from sklchaos.measures._cycles._waves import Mask
from sklchaos.measures._signal import lagged_products

GRID_RATE, SEGMENT_SECONDS = 4, 256
# In seconds. A longer hole is shortened to this, since nothing can be expected further into it.
LONGEST_BRIDGE = 5.0
# The beats that the model looks back on, and how often it is fitted to what it has filled.
ORDER, ROUNDS = 16, 3


def with_holes(intervals: Floats, is_normal: Mask) -> Floats:
    """The normal intervals, in seconds, with a NaN for each beat that would fit between them."""
    at, usual = np.flatnonzero(is_normal), np.median(intervals[is_normal])
    lasted = np.cumsum(np.where(intervals > 0, intervals, usual))
    holes = np.minimum(lasted[at[1:] - 1] - lasted[at[:-1]], LONGEST_BRIDGE)
    missing = np.rint(2 * holes / (intervals[at[1:]] + intervals[at[:-1]])).astype(np.intp)
    places = np.r_[0, np.cumsum(1 + missing)]
    series = np.full(places[-1] + 1, np.nan)
    series[places] = intervals[at]
    return series


def band_powers(series: Floats, bands: list[tuple[float, float, float]]) -> list[float]:
    """Welch's power of a series ``with_holes``, in each band ``(low, high, seconds needed)``."""
    from scipy.interpolate import CubicSpline
    from scipy.signal import welch

    intervals = fill_holes(series)
    times = np.cumsum(intervals)
    seconds = times[-1] - times[0]
    if seconds < min(needed for *_, needed in bands):
        return [np.nan] * len(bands)
    # The grid is twice as dense as the beats or more, or the breathing of a fast heart would alias.
    rate = GRID_RATE * np.ceil(2 / (GRID_RATE * np.median(intervals)))
    even = CubicSpline(times, intervals)(np.arange(times[0], times[-1], 1 / rate))
    length = min(len(even), int(SEGMENT_SECONDS * rate))
    f, density = welch(even, rate, nperseg=length, detrend="linear")
    return [
        density[(f >= low) & (f < high)].sum() * f[1] if seconds >= needed else np.nan
        for low, high, needed in bands
    ]


def fill_holes(series: Floats) -> Floats:
    """Replace NaN by the values that make the model's errors of prediction least."""
    is_known = np.isfinite(series)
    holes, known = np.flatnonzero(~is_known), series[is_known]
    if not len(holes):
        return series
    given = np.where(is_known, series - known.mean(), 0)
    filled = given.copy()
    filled[holes] = np.interp(holes, np.flatnonzero(is_known), given[is_known])
    for _ in range(ROUNDS):
        products = lagged_products(filled, ORDER + 1)
        products[0] *= 1 + 1e-6  # keeps the equations of a pure sine solvable
        taps = np.r_[1, -solve_toeplitz(products[:-1], products[1:])]
        # The summed squared error is a quadratic form with these weights at each distance.
        weights = np.correlate(taps, taps, "full")
        by_distance = np.r_[weights[ORDER:], 0]
        bands = np.zeros((min(ORDER + 1, len(holes)), len(holes)))
        for k, band in enumerate(bands):
            distances = holes[k:] - holes[: len(holes) - k]
            band[: len(distances)] = by_distance[np.minimum(distances, ORDER + 1)]
        pull = np.convolve(given, weights)[holes + ORDER]
        filled[holes] = -solveh_banded(bands, pull, lower=True)
    return np.clip(filled + known.mean(), known.min(), known.max())
