"""Higuchi's fractal dimension."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_integer, check_length
from sklchaos._core.jit import kernel
from sklchaos._core.series import FLAT_SPREAD, Floats, as_series
from sklchaos.measures._signal import slope

MAX_DELAY = 10_000
# Mean steps below this share of the series' spread are the rounding residue of an exact repeat.
NO_STEP = 1e-10
# White noise exceeds 2 by less than this over the root of its length: four standard deviations.
CHANCE_EXCESS = 1.1
# The weights repeat after this many delays, so that whole vector registers are summed at a time.
_PERIODS = 32
# Loads bound the speed, so this many steps share the load of their weight.
_SHARING = 4


def higuchi_dimension(x: ArrayLike, *, max_delay: int = 10) -> float:
    """Fractal dimension of the graph of a series [Higuchi1988]_.

    The length of the curve through every k-th sample falls with k to the power of the dimension.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series, of at least ``2 * max_delay`` samples.
    max_delay : int, default=10
        The largest k, from 2 to 10,000.

    Returns
    -------
    float
        1 for a smooth curve, 1.5 for a random walk, 2 for white noise. NaN if the series is flat,
        or repeats exactly within ``max_delay`` samples.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import higuchi_dimension
    >>> round(higuchi_dimension(np.random.default_rng(0).normal(size=5000).cumsum()), 1)
    1.5
    """
    series = as_series(x)
    check_length(len(series), *higuchi_length_needed(max_delay))
    dimension: float = higuchi_dimensions(series[None], int(max_delay)).item()
    if dimension > 2 + CHANCE_EXCESS / len(series) ** 0.5:
        warnings.warn(
            f"No curve has a dimension of {dimension:.2f}. The series comes back to its values "
            f"within max_delay={max_delay} samples, as a rhythm does. Keep max_delay below a "
            "quarter of its period.",
            stacklevel=2,
        )
    return dimension


def higuchi_length_needed(max_delay: int) -> tuple[int, str]:
    """The fewest samples, and what sets that."""
    return 2 * check_integer("max_delay", max_delay, 2, MAX_DELAY), f"max_delay={max_delay}"


@kernel
def higuchi_dimensions(rows: Floats, max_delay: int) -> Floats:
    """The :func:`higuchi_dimension` of each row, for a ``max_delay`` that has been checked."""
    steps, log_delays = np.empty((len(rows), max_delay)), np.empty(max_delay)
    weights = np.empty(min(_PERIODS * max_delay, rows.shape[1]))
    for delay in range(1, max_delay + 1):
        # The mean is over the curves through every delay-th sample, and some have one step more.
        count, longer = divmod(rows.shape[1] - delay, delay)
        width = min(_PERIODS * delay, rows.shape[1] - delay)
        many, few, filled = 1 / (delay * (count + 1)), 1 / (delay * count), delay
        for first in range(delay):
            weights[first] = many if first < longer else few
        while filled < width:
            for i in range(min(filled, width - filled)):
                weights[np.uint64(filled + i)] = weights[i]
            filled *= 2
        for r in range(len(rows)):
            steps[r, delay - 1] = _weighted_steps(rows, r, delay, weights, width)
        log_delays[delay - 1] = np.log(delay)
    out, log_steps = np.empty(len(rows)), np.empty(max_delay)
    for r in range(len(rows)):
        moves, no_step = True, NO_STEP * _spread(rows[r])
        for k in range(max_delay):
            moves &= steps[r, k] >= no_step
            log_steps[k] = np.log(steps[r, k])
        # A curve's length is its mean step over the squared delay.
        out[r] = 2 - slope(log_delays, log_steps) if moves else np.nan
    return out


@kernel(fastmath={"reassoc", "contract"})
def _weighted_steps(rows: Floats, r: int, delay: int, weights: Floats, width: int) -> float:
    """The sum of a row's absolute steps over ``delay``, with ``width`` weights that repeat."""
    total, count = 0.0, rows.shape[1] - delay
    whole = count - count % (_SHARING * width)
    for start in range(0, whole, _SHARING * width):
        for i in range(width):
            steps = 0.0
            for k in range(_SHARING):
                steps += _step(rows, r, start + k * width + i, delay)
            total += weights[i] * steps
    for start in range(whole, count, width):
        for i in range(min(width, count - start)):
            total += weights[i] * _step(rows, r, start + i, delay)
    return total


@kernel
def _step(rows: Floats, r: int, time: int, delay: int) -> float:
    return abs(rows[r, np.uint64(time + delay)] - rows[r, np.uint64(time)])


@kernel(fastmath={"reassoc"})
def _spread(x: Floats) -> float:
    """The mean distance from the first sample; NaN if that is rounding residue."""
    total = 0.0
    for i in range(len(x)):
        total += abs(x[i] - x[0])
    return total / len(x) if total > FLAT_SPREAD * abs(x[0]) * len(x) else np.nan
