"""The Hurst exponent by rescaled range."""

from collections.abc import Sequence
from math import lgamma

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.jit import kernel
from sklchaos._core.series import FLAT_SPREAD, Floats, as_series
from sklchaos.measures._fractal._fluctuations import in_safe_units
from sklchaos.measures._fractal._straightness import warn_unless_power_law
from sklchaos.measures._signal import segment_sizes, slope


def rescaled_range(
    x: ArrayLike, *, scales: Sequence[int] | None = None, corrected: bool = True
) -> float:
    """Hurst exponent from the growth of the rescaled range, R/S [Hurst1951]_.

    In each segment, R is the range of the running sum of deviations from the mean, and S is the
    standard deviation. The estimate levels off near 1, so use :func:`dfa` on series that wander.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series; at least 64 samples with the default scales.
    scales : sequence of int, optional
        The segment sizes. By default 16, evenly spaced in the log, from 10 to ``time / 4``, with
        the warnings of :func:`dfa`.
    corrected : bool, default=True
        Whether to measure the growth against that expected of white noise [Anis1976]_. Without
        this, white noise gives about 0.56 at 1,000 samples.

    Returns
    -------
    float
        0.5 for white noise, more for a persistent series. NaN if the series is flat.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import rescaled_range
    >>> round(rescaled_range(np.random.default_rng(0).normal(size=20000)), 1)
    0.5
    """
    series = as_series(x)
    sizes = segment_sizes(scales, len(series), smallest=3)
    series = in_safe_units(series[None])[0][0]
    ratios = np.array([_mean_ratio(series, size) for size in sizes])
    if corrected:
        ratios *= [np.sqrt(size) / _white_noise_ratio(size) for size in sizes]
    if scales is None:
        warn_unless_power_law(sizes, ratios)
    return slope(np.log(sizes), np.log(ratios))


@kernel
def _mean_ratio(x: Floats, size: int) -> float:
    """Mean R/S of the segments that are not flat."""
    total, count = 0.0, 0
    for start in range(0, len(x) - size + 1, size):
        segment = x[start : start + size]
        level, mean = segment[0], 0.0
        for value in segment:
            mean += (value - level) / size
        profile = low = high = squares = 0.0
        for value in segment:
            deviation = value - level - mean
            profile += deviation
            low, high = min(low, profile), max(high, profile)
            squares += deviation**2
        spread = np.sqrt(squares / size)
        if spread > FLAT_SPREAD * abs(level):
            total += (high - low) / spread
            count += 1
    return total / count


@kernel
def _white_noise_ratio(size: int) -> float:
    """Expected R/S of ``size`` independent normal samples."""
    total = 0.0
    for i in range(1, size):
        total += np.sqrt((size - i) / i)
    return total * np.exp(lgamma((size - 1) / 2) - lgamma(size / 2)) / np.sqrt(np.pi)
