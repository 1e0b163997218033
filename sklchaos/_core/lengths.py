"""Keeping the length of a recording from giving its label away.

Nearly every measure depends on the length, through its bias or its variance, so a model can read
the length from the table. Only measuring equally many samples removes that.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtrc

from sklchaos._core.batch import Batch
from sklchaos._core.series import Indices
from sklchaos._core.windows import some_windows

# Lengths are cut where the first p-value is reached, until the second is.
TELLING, HARMLESS = 0.01, 0.1
# Few bins find a shift between classes, and many find lengths that are peculiar to one class.
BINS = (2, 4, 16)
N_CANDIDATES = 20
# Below this share of the shortest training recording, measures are too far off for a model's
# answer to mean anything.
LEAST_SHARE_OF_TRAINING = 1 / 8


class Limits(NamedTuple):
    """The most windows and samples that are measured. None stands for all."""

    windows: int | None = None
    samples: int | None = None

    @classmethod
    def harmless(cls, recordings: Batch, strata: Indices) -> Self:
        """The widest limits that hide the ``strata``. Marked spans do not count as length."""
        counts = recordings.longest_clean().shapes[:, ::2].T
        most = ((harmless_length(each, strata), each.max()) for each in counts)
        return cls(*(limit if limit < longest else None for limit, longest in most))

    def cut(self, recordings: Batch) -> Batch:
        """The middle of each recording. No sample is copied."""
        if self.windows is None and self.samples is None:
            return recordings
        items = [
            some_windows(item, *map(_middle, item.shape[::2], self))
            for item in (recordings.longest_clean() if self.samples else recordings)
        ]
        return Batch(items, recordings.rank, recordings.with_context(spans=None).context)


def _middle(count: int, most: int | None) -> slice:
    start = 0 if most is None else max(0, (count - most) // 2)
    return slice(start, start + (most or count))


def tells_apart(is_marked: np.ndarray, strata: Indices) -> bool:
    """Whether a mark, such as that of a bad channel, goes with the ``strata``."""
    return _p_value(is_marked.astype(np.intp), strata) <= TELLING


def least_length(shortest_in_fit: int) -> tuple[int, str]:
    """The fewest samples that a trained model answers for, and the reason in a few words."""
    needed = int(LEAST_SHARE_OF_TRAINING * shortest_in_fit)
    return needed, f"a model that was trained on {shortest_in_fit:,} or more"


def harmless_length(lengths: Indices, strata: Indices) -> int:
    """The most samples that can be kept without their number telling the ``strata`` apart."""
    longest = int(lengths.max())
    if longest == lengths.min() or _p_value(lengths, strata) > TELLING:
        return longest
    candidates = np.quantile(lengths, np.linspace(1, 0, N_CANDIDATES + 1), method="lower")
    return next(int(c) for c in candidates if _p_value(np.minimum(lengths, c), strata) > HARMLESS)


def strata_of(y: np.ndarray, n_bins: int = 5) -> Indices:
    """Number the classes. Numbers with few rows to a value are a quantity, and go into bins."""
    values, strata = np.unique(y, return_inverse=True)
    is_quantity = y.dtype.kind in "fiu" and len(values) > max(n_bins, len(y) / 4)
    return _bins(y, n_bins) if is_quantity else strata


def _bins(values: np.ndarray, count: int) -> Indices:
    """Number about equally full bins. A value that fills one has a bin to itself."""
    edges = np.quantile(values, np.arange(1, count) / count, method="lower")
    return np.unique(np.searchsorted(edges, values), return_inverse=True)[1]


def _p_value(lengths: Indices, strata: Indices) -> float:
    """The least of Pearson's tests of independence between the strata and binned lengths."""
    strata, least = np.unique(strata, return_inverse=True)[1], 1.0
    for bins in (_bins(sign * lengths, count) for count in BINS for sign in (1, -1)):
        counts = np.zeros((bins.max() + 1, strata.max() + 1))
        np.add.at(counts, (bins, strata), 1)
        if freedom := (counts.shape[0] - 1) * (counts.shape[1] - 1):
            expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(lengths)
            least = min(least, chdtrc(freedom, np.sum((counts - expected) ** 2 / expected)))
    return least
