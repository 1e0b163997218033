"""How many of a channel's samples are stuck, as those of a dead or saturated sensor are."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, is_rounding

# So many coincidences are no sign of a fault, however short the recording.
BY_CHANCE = 2


class Condition(NamedTuple):
    """A row for each recording."""

    # (recordings, channels, 2): the shares of samples at an extreme, and equal to the one before.
    # Both are 1 for a flat channel, and NaN for one that is marked bad.
    stuck: Floats
    clean: Floats  # the share of the time that is not marked bad

    def count_flat(self) -> int:
        return int(np.sum(~(self.stuck[..., 1] < 1)))


def condition_of(recordings: Batch) -> Condition:
    sums = np.zeros((len(recordings), recordings.n_channels, 3))
    for first, values in recordings.pieces():
        rows = np.require(values, np.float64, ["C", "W", "A"]).reshape(-1, values.shape[3])
        sums[first : first + len(values)] += _counts(rows).reshape(*values.shape[:3], 3).sum(axis=1)
    known = sums[..., 2:]
    clean = known.max(axis=(1, 2)) / recordings.shapes[:, ::2].prod(axis=1)
    return Condition(sums[..., :2] / np.where(known, known, np.nan), clean)


@kernel
def _counts(rows: Floats) -> Floats:
    """Each row's samples at an extreme, those that repeat, and those that are not NaN."""
    counts = np.empty((len(rows), 3))
    for r in range(len(rows)):
        x, low, high, known = rows[r], np.inf, -np.inf, 0
        for value in x:
            if not np.isnan(value):
                low, high, known = min(low, value), max(high, value), known + 1
        counts[r, 0] = counts[r, 1] = counts[r, 2] = known
        if known and not is_rounding(low, high):
            # Any series has one sample at each extreme.
            extremes, repeats = -2, 0
            for i in range(len(x)):
                extremes += x[i] == low or x[i] == high
                repeats += i > 0 and x[i] == x[i - 1]
            counts[r, 0], counts[r, 1] = max(extremes - BY_CHANCE, 0), max(repeats - BY_CHANCE, 0)
    return counts
