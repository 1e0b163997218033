"""Windows of one channel as short vectors, in three forms that show different anomalies.

``"level"``
    The values, averaged down to 16. It shows spikes, steps and wrong sizes.
``"shape"``
    The same, standardised. It shows a wrong waveform on a wandering baseline.
``"texture"``
    The logarithm of the mean step at each time scale. It shows noise that comes or goes, and
    motion that is too fast or too slow, where no two windows match in their values.
"""

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.series import Floats, Indices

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


class Views:
    """The windows of one standardised channel, which may have gaps."""

    def __init__(self, channel: Floats) -> None:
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
        if form == "shape":
            states -= states.mean(axis=1, keepdims=True)
            variances = np.einsum("ij,ij->i", states, states)[:, None] / states.shape[1]
            states /= np.sqrt(variances + LEAST_SPREAD**2 * np.median(variances) + ROUNDING**2)
        return states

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
