"""Signs of a faulty sensor that few measures show: stuck samples, hum, and lost crosstalk."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, is_rounding, standardize
from sklchaos.features._bank import mean_of_defined
from sklchaos.measures._signal import periodogram

# So many samples at an extreme, or repeats, are no sign of a fault, however short the recording.
BY_CHANCE = 3
# A line is held against the median of its band of frequencies, and of the band below, so that the
# slope of a spectrum is none. A band has this many frequencies at least.
MAX_BANDS, LEAST_BAND = 32, 12
# The strongest frequency of white noise stands about so high. Power under that share is rounding.
USUAL_LINE, LEAST_POWER = 10, 1e-6
# The changes of unrelated channels seldom share more than this many samples' worth.
CHANCE_SHARED = 4


class Condition(NamedTuple):
    """A row for each recording."""

    # (recordings, channels, 6), from 0 to 1, and NaN for a channel that is marked bad:
    # - the shares of samples that equal the one before, that are at an extreme, and that are
    #   matched by one at the other extreme. A signal that rests at its floor has much of the
    #   second, but only clipping gives the third. A flat channel has all three at 1;
    # - the height of the sharpest line;
    # - how much of its changes another channel repeats, as a bridged one does, and how little, as
    #   in one that has come loose.
    symptoms: Floats
    clean: Floats  # the share of the time that is not marked bad

    def count_flat(self) -> int:
        return int(np.sum(~(self.symptoms[..., 0] < 1)))


def condition_of(recordings: Batch) -> Condition:
    sums = np.zeros((len(recordings), recordings.n_channels, 7))
    for first, values in recordings.pieces():
        rows = np.require(values, np.float64, ["C", "W", "A"]).reshape(-1, values.shape[3])
        stuck, known = np.hsplit(_counts(rows), [3])
        if (gaps := np.isnan(rows)).any():
            rows = np.where(gaps, np.nan_to_num(mean_of_defined(rows, axis=1))[:, None], rows)
        standard = standardize(rows)
        shares = [_line_heights(standard), *_crosstalk(standard.reshape(-1, *values.shape[2:]))]
        counts = np.hstack([stuck, known * np.column_stack(shares), known])
        sums[first : first + len(values)] += counts.reshape(*values.shape[:3], 7).sum(axis=1)
    known = sums[..., -1:]
    clean = known.max(axis=(1, 2)) / recordings.shapes[:, ::2].prod(axis=1)
    return Condition(sums[..., :-1] / np.where(known, known, np.nan), clean)


def _line_heights(rows: Floats) -> Floats:
    """How far each row's sharpest line stands above the spectrum around it, from 0 to 1."""
    n_frequencies = rows.shape[1] // 2 + 1
    width = max(n_frequencies // MAX_BANDS, LEAST_BAND)
    if (n_bands := n_frequencies // width) < 2:
        return np.zeros(len(rows))
    power = periodogram(rows, np.hanning(rows.shape[1]))
    bands = np.sort(power[:, -n_bands * width :].reshape(len(rows), n_bands, width))
    floors = bands[..., width // 2] + LEAST_POWER * rows.shape[1]
    heights = (bands[:, 1:, -1] / np.maximum(floors[:, 1:], floors[:, :-1])).max(axis=1)
    return heights / (heights + USUAL_LINE)


def _crosstalk(windows: Floats) -> tuple[Floats, Floats]:
    """The largest share of each channel's changes that another explains, and what is left."""
    steps = np.diff(windows)
    products = steps @ steps.mT
    own = np.arange(windows.shape[1])
    powers = products[:, own, own] + LEAST_POWER
    products[:, own, own] = 0
    shared = (products**2 / powers[:, None]).max(axis=2).ravel() / powers.ravel()
    # Unrelated channels share a little by chance, and sharing less than that is no sign.
    return shared, 1 - np.maximum(shared, min(CHANCE_SHARED / windows.shape[2], 1))


@kernel
def _counts(rows: Floats) -> Floats:
    """Each row's counts of the three kinds of stuck samples, and of those that are not NaN."""
    counts = np.empty((len(rows), 4))
    for r in range(len(rows)):
        x, low, high, known = rows[r], np.inf, -np.inf, 0
        for value in x:
            if not np.isnan(value):
                low, high, known = min(low, value), max(high, value), known + 1
        counts[r, 0] = counts[r, 1] = counts[r, 2] = counts[r, 3] = known
        if known and not is_rounding(low, high):
            repeats = lowest = highest = -BY_CHANCE
            for i in range(len(x)):
                repeats += i > 0 and x[i] == x[i - 1]
                lowest, highest = lowest + (x[i] == low), highest + (x[i] == high)
            counts[r, 0], counts[r, 1] = max(repeats, 0), max(lowest + highest, 0)
            counts[r, 2] = max(2 * min(lowest, highest), 0)
    return counts
