"""``is_flat`` and ``standardize`` for kernels, whose whole work can take less time than NumPy's."""

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, is_rounding


@kernel(inline="always")
def range_of(x: Floats) -> tuple[float, float]:
    low = high = x[0]
    for i in range(len(x)):
        low, high = min(low, x[i]), max(high, x[i])
    return low, high


@kernel
def standard_scale(x: Floats, low: float, high: float) -> tuple[float, float]:
    """``gain`` and ``mean`` for which ``(x - low) * gain - mean`` is standardised, or all 0."""
    if is_rounding(low, high):
        return 0.0, 0.0
    gain, mean, squares = 1 / (high - low), 0.0, 0.0
    for i in range(len(x)):
        mean += (x[i] - low) * gain
    mean /= len(x)
    for i in range(len(x)):
        squares += ((x[i] - low) * gain - mean) ** 2
    deviation = np.sqrt(squares / len(x))
    return gain / deviation, mean / deviation


@kernel
def flat_rows(rows: Floats) -> NDArray[np.bool_]:
    """``is_flat`` of each row. It stops at the first sample that differs, usually the second."""
    flat = np.empty(len(rows), np.bool_)
    for r in range(len(rows)):
        low = high = rows[r, 0]
        for i in range(rows.shape[1]):
            low, high = min(low, rows[r, i]), max(high, rows[r, i])
            flat[r] = is_rounding(low, high)
            if not flat[r]:
                break
    return flat
