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


def angle_channels(x: Floats) -> int:
    """0 if ``x`` is no angle that wraps, or else how many of its cosine and sine it takes.

    An angle fills its range. Its successive values, or the successors of like values, are either
    close or at opposite ends of that range. If it moves by small steps, the course of the cosine
    shows on which half of the circle it is.
    """
    width, order = np.ptp(x), np.argsort(x[:-1], kind="stable")
    if not width or np.diff(x[order]).max() > width / 8:
        return 0
    steps, gaps = (
        np.histogram(np.abs(np.diff(each)), np.array([0, edge, 1 - edge, 1]) * width)[0]
        for each, edge in ((x, 1 / 3), (x[order + 1], 1 / 4))
    )
    if steps[2] > 3 * steps[1] and steps[0] > 5 * steps[2]:
        return 1
    return 2 if gaps[2] > 2 * gaps[1] else 0


def on_a_circle(x: Floats, channels: int) -> Floats:
    """``x`` as ``(channels, time)`` without its wraps, given its ``angle_channels``."""
    if not channels:
        return x[None]
    # The offset keeps the fold of the cosine off the symmetry of a pendulum.
    angle = 2 * np.pi * (x - x.min()) / np.ptp(x) + 1
    return np.cos(angle - np.pi / 2 * np.arange(channels)[:, None])
