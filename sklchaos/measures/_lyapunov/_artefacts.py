"""Jumps that are no part of the dynamics: stray samples, and an angle that wraps."""

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.series import Floats

# The range leaves out this share of the samples at each end, and at least three.
TAIL_SHARE, MIN_TAIL = 0.005, 3
# A glitch lies beyond the range by this share of its width.
MARGIN = 0.5
# More runs than this, with more than this share of the samples, are the signal's own spikes.
MAX_RUNS, MAX_SHARE = 7, 0.001


def find_glitches(x: Floats) -> NDArray[np.bool_]:
    """Which samples of one series are glitches."""
    tail = max(MIN_TAIL, int(TAIL_SHARE * len(x)))
    low, high = np.sort(x)[[tail, -1 - tail]]
    margin = MARGIN * (high - low)
    stray = (x < low - margin) | (x > high + margin)
    runs = np.count_nonzero(stray[1:] > stray[:-1])
    is_rare = runs <= MAX_RUNS or np.count_nonzero(stray) <= MAX_SHARE * len(x)
    return stray & (is_rare and high > low)


def bridge(x: Floats, glitches: NDArray[np.bool_]) -> Floats:
    """``x`` with straight lines across its glitches."""
    if not glitches.any():
        return x
    kept = np.flatnonzero(~glitches)
    return np.interp(np.arange(len(x)), kept, x[kept])


def without_wraps(x: Floats) -> Floats:
    """The cosine of ``x`` if it is an angle, which leaves its range at one end for the other.

    Such a series fills its range and moves by small steps, but for some across nearly all of it.
    """
    width = np.ptp(x)
    steps = np.abs(np.diff(x))
    small, middling, across = np.bincount(
        np.digitize(steps, [width / 3, 2 * width / 3]), minlength=3
    )
    if across <= 3 * middling or small < 2 * across or np.diff(np.sort(x)).max() > width / 10:
        return x
    return np.cos(2 * np.pi * (x - x.min()) / width + 1)
