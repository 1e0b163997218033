"""The frequencies that a recording's filters have left alone, read from its spectrum."""

import numpy as np
from scipy import ndimage

from sklchaos._core.series import Floats

# The spectrum is read in so many steps an octave.
STEPS = 8
# It has met a filter where it falls by so many decades within half an octave, and stays down.
# A power law with the exponent -4 falls by less than half of that.
CLIFF = 1.3
# The median of few bins is uncertain, by up to this many decades over the root of their number.
SCATTER = 0.9
# The filter's bend begins so many steps before its cliff.
BEND = 1


def pass_band(frequencies: Floats, power: Floats) -> tuple[float, float]:
    """The edges inside any steep filter, or 0 and infinity. The bins may be of several spectra."""
    if not len(power):
        return 0.0, np.inf
    places = np.rint(STEPS * np.log2(frequencies)).astype(np.intp)
    first, (filled, counts) = places.min(), np.unique(places, return_counts=True)
    # A median passes over the line of the mains, and over its notch.
    logs = np.log10(np.maximum(power, np.finfo(float).tiny))
    levels = ndimage.median(logs, places - first, filled - first)
    steps = np.arange(first, filled[-1] + 1.0)
    heights, drops = (np.interp(steps, filled, v) for v in (levels, CLIFF + SCATTER / counts**0.5))
    lowest = -_before_cliff(-steps[::-1], heights[::-1], drops[::-1])
    highest = _before_cliff(steps, heights, drops)
    return 2 ** (lowest / STEPS), 2 ** (highest / STEPS)


def _before_cliff(steps: Floats, heights: Floats, drops: Floats) -> float:
    """The last step that the first cliff leaves alone. A peak's flank has no octave before it."""
    beyond = np.maximum.accumulate(heights[::-1])[::-1]
    for k in range(STEPS, len(steps) - 1):
        after = beyond[min(k + STEPS // 2, len(steps) - 1)]
        if heights[k - STEPS : k + 1].min() - after > drops[k]:
            return float(steps[k] - BEND)
    return np.inf
