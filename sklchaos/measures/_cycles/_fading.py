"""Whether waves are only noise that a narrow filter or a resonance has passed.

Such noise repeats from one wave to the next, as a rhythm does. But it is Gaussian: its waves have
no form of their own, and in any band their size fades and swells by Rayleigh's law. A rhythm that
drives itself keeps its size, or has a form, or comes in bouts.
"""

from typing import Any

import numpy as np

from sklchaos._core.series import Floats
from sklchaos._core.windows import equal_parts
from sklchaos.measures._cycles._events import Events, read

# A signal is judged in parts of so many cycles.
PART_CYCLES = 400
# In octaves: the width of the narrow band, and how far the wide one reaches below the rhythm.
NARROW, BELOW = 0.35, 1.3
# With fewer independent sizes than this, noise cannot be told from two tones that beat.
MIN_SIZES = 8
# The mean logarithm of noise's power is within this of Rayleigh's, and within the second over the
# root of the number of sizes. Its third moment, which shows a form, is below a share of that.
MAX_DEPARTURE, SCATTER, SKEW_SHARE = 0.25, 2.0, 0.4


def is_filtered_noise(signal: Any, events: Events) -> bool:
    """Whether every channel looks like Gaussian noise wherever it has usable cycles."""
    if len(events.times) < MIN_SIZES:
        return False
    times, period = events.times[events.usable], float(np.median(np.diff(events.times)))
    parts = equal_parts(signal.shape[1], round(PART_CYCLES * period))
    parts = parts[np.diff(np.searchsorted(times, parts))[:, 0] > 0]
    # The more parts there are, the further one of them strays by chance.
    scatter = SCATTER * (1 + 0.15 * np.log(len(parts) * len(signal)))
    return all(_is_gaussian(x, period, scatter) for part in parts for x in read(signal, *part)[0])


def _is_gaussian(x: Floats, period: float, scatter: float) -> bool:
    spectrum = np.fft.rfft(x - np.linspace(x[0], x[-1], len(x)))
    octaves = np.log2(np.maximum(np.arange(len(spectrum)), 0.01) * period / len(x))
    for gain in np.exp(-0.5 * (octaves / NARROW) ** 2), 1 + np.tanh(3 * (octaves + BELOW)):
        powers = np.abs(gain * spectrum) ** 2
        if not powers.any():
            return False
        sizes = 2 * powers.sum() ** 2 / np.sum(powers**2)
        analytic = np.fft.ifft(gain * spectrum, len(x))[round(period) : -round(period)]
        analytic /= np.sqrt(np.mean(np.abs(analytic) ** 2))
        power = np.abs(analytic) ** 2
        departure = abs(np.mean(np.log(power + 1e-30)) + np.euler_gamma)
        skew, limit = abs(np.mean(power * analytic)), min(MAX_DEPARTURE, scatter / np.sqrt(sizes))
        if sizes < MIN_SIZES or departure > limit or skew > SKEW_SHARE * limit:
            return False
    return True
