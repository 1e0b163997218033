"""Changes of level and of spread that are no part of a series' dynamics.

Each gives a few samples most of the weight, so two series that change at about the same time would
seem coupled.
"""

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.series import Floats, Indices, standardize
from sklchaos.measures._signal import orthonormal, spectral_lines, unexplained, waves

# A log is taken if, over so many parts of a series, the size of its changes varies by this factor
# and follows its level to within this share.
N_PARTS, UNEVEN, MISFIT = 6, 4.0, 0.3
# A series with more shifts than this switches as a part of its dynamics.
MAX_SHIFTS = 3
# A shift must gain this many times the log of the length, in twice the log likelihood.
SHIFT_COST = 3.0
# It is sought beside so many seasons, which are read from so many samples.
MAX_LINES, LINE_SAMPLES = 6, 5_000
# The noise around a shift is an autoregression with one of these coefficients.
MEMORIES = np.array([-0.5, 0, 0.3, 0.5, 0.7, 0.85, 0.95, 1])


def steadied(x: Floats, known: NDArray[np.bool_]) -> Floats:
    """A standardised series with an even spread, and without its few shifts of level."""
    x = _even_spread(x, known)
    rest, times = x.copy(), np.flatnonzero(known)[1:]
    # In the changes of a series a shift is one spike, which passes for no line.
    lines = lines_at(times[:LINE_SAMPLES], np.diff(x[known])[:LINE_SAMPLES])
    trend = np.vander(np.linspace(-1, 1, len(times)), 3).T
    clock = orthonormal(np.vstack([trend, waves(lines[:MAX_LINES], times)]))
    for count in range(MAX_SHIFTS + 1):
        time, size = _likeliest_shift(rest[known], clock)
        if not size:
            return standardize(rest) if count else x
        rest[times[time] :] -= size
    return x


def lines_at(times: Indices, x: Floats) -> Floats:
    """The spectral lines of samples that were taken at some rising ``times``."""
    step = np.gcd.reduce(np.diff(times))
    series = np.full((times[-1] - times[0]) // step + 1, np.nan)
    series[(times - times[0]) // step] = x
    return spectral_lines(series)[0] / step


def _likeliest_shift(x: Floats, basis: Floats) -> tuple[int, float]:
    """Its place in ``x[1:]``, and its size: 0 if noise and the clock's ``basis`` do about as well.

    Filtered by a memory ``m``, a unit step is 1 at its time and ``1 - m`` from then on. So running
    sums give the least squares of all times at once.
    """
    count, fade = len(x) - 1, 1 - MEMORIES[:, None]
    shocks = unexplained(x[1:] - MEMORIES[:, None] * x[:-1], basis)

    def with_steps(rows: Floats) -> Floats:
        return rows + fade * (rows.sum(axis=-1, keepdims=True) - rows.cumsum(axis=-1))

    norms = 1 + fade**2 * np.arange(count)[::-1] - sum(with_steps(row) ** 2 for row in basis)
    sizes, before = with_steps(shocks) / norms.clip(1e-6), np.vecdot(shocks, shocks) + 1e-12
    after = before[:, None] - sizes**2 * norms
    best = np.unravel_index(after.argmin(), after.shape)
    is_clear = before.min() > after[best] * count ** (SHIFT_COST / count)
    return int(best[1]), float(sizes[best]) * is_clear


def _even_spread(x: Floats, known: NDArray[np.bool_]) -> Floats:
    """A series whose changes grow with its level over time, on the log scale that evens them."""
    parts = np.array_split(x[known], N_PARTS)
    levels, spreads = np.transpose([(part.mean(), np.abs(np.diff(part)).mean()) for part in parts])
    if not 0 < UNEVEN * spreads.min() < spreads.max() or np.ptp(levels) < 1:
        return x
    slope, offset = np.polyfit(levels, spreads, 1, w=1 / spreads)
    if np.abs((offset + slope * levels) / spreads - 1).mean() > MISFIT:
        return x
    return standardize(np.log(np.maximum(offset + slope * x, spreads.min() / UNEVEN)))
