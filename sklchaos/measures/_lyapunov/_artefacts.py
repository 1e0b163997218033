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


def on_a_circle(x: Floats) -> Floats:
    """``x`` as one channel, or as a cosine and a sine if it is an angle that wraps.

    An angle fills its range, and the successors of like values are alike or at its opposite ends.
    """
    width, order = np.ptp(x), np.argsort(x[:-1], kind="stable")
    gaps = np.abs(np.diff(x[order + 1]))
    _, middling, across = np.histogram(gaps, np.array([0, 0.25, 0.75, 1]) * width)[0]
    if across <= 2 * middling or not width or np.diff(x[order]).max() > width / 8:
        return x[None]
    angle = 2 * np.pi * (x - x.min()) / width
    return np.array([np.cos(angle), np.sin(angle)])
