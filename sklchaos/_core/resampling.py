"""Change of sampling interval, shared by the file readers and the pipeline step."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

# The largest change of rate, up or down. It also bounds the length of the filter.
MAX_FACTOR = 10_000


def resampling_ratio(dt: float, new_dt: float) -> Fraction:
    """New samples per old sample, as a fraction that is off by one part in 10,000 at most."""
    ratio = dt / new_dt
    if not 1 / MAX_FACTOR <= ratio <= MAX_FACTOR:
        raise ValueError(
            f"Going from dt={dt:g} to {new_dt:g} changes the rate more than {MAX_FACTOR:,} times. "
            "Give both as the time between samples, in one unit: 250 Hz is 1 / 250."
        )
    fraction = Fraction(min(ratio, 1 / ratio)).limit_denominator(MAX_FACTOR)
    return fraction if ratio <= 1 else 1 / fraction


def resampled_length(length: int, dt: float, new_dt: float) -> int:
    return length if length == 1 else math.ceil(length * resampling_ratio(dt, new_dt))


def resample(
    x: NDArray[np.float64], dt: float, new_dt: float, crossings: int = 10
) -> NDArray[np.float64]:
    """Resample along the last axis without aliasing. The first sample keeps its time.

    The filter is a windowed sinc with ``crossings`` zeros on each side: more make it steeper.
    """
    from scipy.signal import resample_poly

    ratio = resampling_ratio(dt, new_dt)
    if ratio == 1 or x.shape[-1] == 1:
        return x.copy()
    up, down = ratio.numerator, ratio.denominator
    taps = _low_pass(max(up, down), crossings)
    # The filter's gain differs a little between its phases, which would turn an offset into a
    # ripple. The median is exact for a flat series, so that stays flat.
    level = np.nanmedian(x, axis=-1, keepdims=True)
    return level + resample_poly(x - level, up, down, axis=-1, window=taps, padtype="antireflect")


@lru_cache(maxsize=8)
def _low_pass(factor: int, crossings: int) -> NDArray[np.float64]:
    """SciPy's own design, which takes longer to make than a short recording takes to filter."""
    from scipy.signal import firwin

    return firwin(2 * crossings * factor + 1, 1 / factor, window=("kaiser", 5.0))
