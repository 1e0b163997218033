"""Windows of one channel as short vectors, in three forms that show different anomalies.

``"level"``
    The values, averaged down to 16. It shows spikes, steps and wrong sizes. In a series that
    wanders, as a trend does, no level recurs, so each window is taken about its own mean.
``"shape"``
    The same, standardised. It shows a wrong waveform on a wandering baseline.
``"texture"``
    The logarithm of the mean step at each time scale. It shows noise that comes or goes, and
    motion that is too fast or too slow, where no two windows match in their values.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct

from sklchaos._core.series import Floats, Indices, standardize
from sklchaos.measures._signal import EXCERPT_LENGTH, autocorrelation

FORMS = ("level", "shape", "texture")
# A longer window is averaged down to this many values.
MAX_VALUES = 16
# The search takes coordinates in fours.
AXES_AT_ONCE = 4
# A spread or a step counts as no less than this share of the usual one, so that the noise in a
# calm stretch is not blown up.
LEAST_SPREAD, LEAST_STEP = 0.1, 0.05
# Standardised values that differ by less than this are equal but for rounding in float32.
ROUNDING = 1e-5
# A series wanders if the slowest cosines of so many block means have this many times the power of
# the slow ones. A random walk has some 300 times, and a passing offset has about 5.
BLOCKS, SLOWEST, SLOW, DOMINANCE = 64, slice(1, 3), slice(5, 25), 25
# Their size, carried on over the whole length, is its drift. That counts from this many standard
# deviations on. Its levels then reach so many drifts and standard deviations from the mean.
LEAST_DRIFT, DRIFTS, SPREADS = 0.3, 4, 2
# The smallest step that a series takes this often is the step of its grid.
GRID_STEPS = 8


def running_sums(values: Floats) -> Floats:
    """The sum before each place along the last axis, and then the total."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums


def averaged_windows(sums: Floats, starts: Indices, window: int) -> NDArray[np.float32]:
    """``(..., windows, values)``, from the running sums of the samples."""
    count = min(MAX_VALUES, window)
    edges = np.arange(count + 1) * window // count
    return (np.diff(sums[..., starts[:, None] + edges]) / np.diff(edges)).astype(np.float32)


def wandering_range(channel: Floats, n_normal: int) -> tuple[float, float]:
    """The levels that the normal part, or else the whole, may wander to. Most series have none."""
    normal = channel[: n_normal or None]
    normal = normal[np.isfinite(normal)]
    blocks = normal[: len(normal) // BLOCKS * BLOCKS].reshape(BLOCKS, -1)
    powers = dct(blocks.mean(axis=1), norm="ortho") ** 2 / BLOCKS
    drift = np.sqrt(powers[SLOWEST].sum()) * np.isfinite(channel).sum() / len(normal)
    is_slow = powers[SLOWEST].mean() > DOMINANCE * np.median(powers[SLOW])
    if not is_slow or drift < LEAST_DRIFT * normal.std() + ROUNDING:
        return 0.0, 0.0
    reach = DRIFTS * drift + SPREADS * normal.std()
    return normal.mean() - reach, normal.mean() + reach


def chance_step(values: Floats) -> float:
    """How far chance moves one sample of a series on a grid: for counts, by one.

    It is less where the samples foretell each other, and next to 0 for a square wave.
    """
    steps = np.abs(np.diff(values))
    if len(steps := steps[steps > ROUNDING]) < GRID_STEPS:
        return 0.0
    correlation = autocorrelation(standardize(values[np.isfinite(values)][:EXCERPT_LENGTH]))
    step = np.partition(steps, GRID_STEPS - 1)[GRID_STEPS - 1]
    return float(step * np.sqrt(max(0, 1 - correlation[1:].max())))


class Views:
    """The windows of one standardised channel, which may have gaps.

    Levels within the range that is ``free`` all count as one.
    """

    def __init__(self, channel: Floats, free: tuple[float, float] = (0, 0)) -> None:
        self.free = free
        is_gap = ~np.isfinite(channel)
        self.sums, self.gaps = running_sums(np.where(is_gap, 0, channel)), running_sums(is_gap)
        self._steps: dict[int, Floats] = {}

    def whole(self, starts: Indices, window: int) -> Indices:
        """Those of the ``starts`` whose windows have no gap."""
        return starts[self.gaps[starts + window] == self.gaps[starts]]

    def states(self, starts: Indices, window: int, form: str) -> NDArray[np.float32]:
        """A row for each window."""
        if form == "texture":
            return self._textures(starts, window)
        states = averaged_windows(self.sums, starts, window)
        if form == "level":
            states -= states.mean(axis=1, keepdims=True).clip(*self.free)
        else:
            states -= states.mean(axis=1, keepdims=True)
            variances = np.einsum("ij,ij->i", states, states)[:, None] / states.shape[1]
            states /= np.sqrt(variances + LEAST_SPREAD**2 * np.median(variances) + ROUNDING**2)
        return states

    def spreads(self, starts: Indices, window: int) -> Floats:
        """The standard deviation of each window."""
        sums = (own[starts + window] - own[starts] for own in (self.sums, self._square_sums))
        mean, square = (total / window for total in sums)
        return np.sqrt(np.maximum(square - mean**2, 0))

    @cached_property
    def _square_sums(self) -> Floats:
        return running_sums(np.diff(self.sums) ** 2)

    def _textures(self, starts: Indices, window: int) -> NDArray[np.float32]:
        # The scale 0 stands for the second differences, which stress the highest frequencies.
        scales = [0, *(2**k for k in range(window.bit_length() - 2))][-MAX_VALUES:]
        columns = np.zeros((-(-len(scales) // AXES_AT_ONCE) * AXES_AT_ONCE, len(starts)))
        for column, scale in zip(columns, scales, strict=False):
            sums, count = self._step_sums(scale), window - (2 * scale - 1 if scale else 2)
            steps = (sums[starts + count] - sums[starts]) / count
            column[:] = np.log(steps + LEAST_STEP * steps.mean() + ROUNDING)
        return columns.T.astype(np.float32, order="C")

    def _step_sums(self, scale: int) -> Floats:
        """Running sums of the absolute steps between successive means of ``scale`` samples."""
        if scale not in self._steps:
            sums, k = self.sums, scale
            steps = (sums[2 * k :] - 2 * sums[k:-k] + sums[: -2 * k]) / k if k else np.diff(sums, 3)
            self._steps[scale] = running_sums(np.abs(steps))
        return self._steps[scale]
