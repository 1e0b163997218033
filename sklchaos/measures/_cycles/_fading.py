"""Whether waves are only noise that a narrow filter or a resonance has passed.

Such noise repeats from one wave to the next, as a rhythm does. But it is Gaussian: its waves have
no form of their own, and in any band their size fades and swells by Rayleigh's law. A rhythm that
drives itself keeps its size, or has a form, or comes in bouts.
"""

from collections.abc import Iterator
from enum import Enum
from typing import Any

import numpy as np

from sklchaos._core.series import Floats
from sklchaos._core.windows import equal_parts
from sklchaos.measures._cycles._events import Events, read
from sklchaos.measures._cycles._rhythm import MIN_CYCLES

# A signal is judged in parts of so many cycles.
PART_CYCLES = 400
# In octaves: the width of the narrow band, and how far the wide one reaches below the rhythm.
NARROW, BELOW = 0.35, 1.3
# With fewer independent sizes than this, noise cannot be told from two tones that beat.
MIN_SIZES = 8
# The mean logarithm of noise's power is within this of Rayleigh's, and within the second over the
# root of the number of sizes. Its third moment, which shows a form, is below a share of that.
MAX_DEPARTURE, SCATTER, SKEW_SHARE = 0.25, 2.0, 0.4
# Few waves of noise stray further by chance, though seldom by the first number of times those
# limits, plus the second over their count. Waves of one size, whose departure is Euler's constant,
# stray by more than the third.
DOUBTFUL, DOUBT_OF_FEW, STEADY = 1.8, 4.0, 2.2


class Likeness(Enum):
    """How much waves look like filtered noise."""

    NONE, POSSIBLE, PLAIN = range(3)


def likeness_to_noise(signal: Any, events: Events) -> Likeness:
    """Whether every channel looks like Gaussian noise wherever it has usable cycles."""
    if len(events.times) < MIN_CYCLES:
        return Likeness.NONE
    times, period = events.times[events.usable], float(np.median(np.diff(events.times)))
    parts = equal_parts(signal.shape[1], round(PART_CYCLES * period))
    parts = parts[np.diff(np.searchsorted(times, parts))[:, 0] > 0]
    # The more parts there are, the further one of them strays by chance.
    scatter = SCATTER * (1 + 0.15 * np.log(len(parts) * len(signal)))
    likeness = Likeness.PLAIN
    for x in (x for part in parts for x in read(signal, *part)[0]):
        for straying, sizes in _strayings(x, period, scatter):
            if straying > min(STEADY, DOUBTFUL + DOUBT_OF_FEW * period / len(x)):
                return Likeness.NONE
            if straying > 1 or sizes < MIN_SIZES:
                likeness = Likeness.POSSIBLE
    return likeness


def _strayings(x: Floats, period: float, scatter: float) -> Iterator[tuple[float, float]]:
    """For each band: how far it is from Gaussian, over the limit, and its independent sizes."""
    spectrum = np.fft.rfft(x - np.linspace(x[0], x[-1], len(x)))
    octaves = np.log2(np.maximum(np.arange(len(spectrum)), 0.01) * period / len(x))
    for gain in np.exp(-0.5 * (octaves / NARROW) ** 2), 1 + np.tanh(3 * (octaves + BELOW)):
        powers = np.abs(gain * spectrum) ** 2
        if not powers.any():
            yield np.inf, 0
            return
        sizes = 2 * powers.sum() ** 2 / np.sum(powers**2)
        analytic = np.fft.ifft(gain * spectrum, len(x))[round(period) : -round(period)]
        analytic /= np.sqrt(np.mean(np.abs(analytic) ** 2))
        power = np.abs(analytic) ** 2
        departure = abs(np.mean(np.log(power + 1e-30)) + np.euler_gamma)
        skew, limit = abs(np.mean(power * analytic)), min(MAX_DEPARTURE, scatter / np.sqrt(sizes))
        yield max(departure, skew / SKEW_SHARE) / limit, sizes
