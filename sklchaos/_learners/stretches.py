"""Bringing recordings to the lengths that a model learns from, so that length is no evidence."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.lengths import harmless_length
from sklchaos._core.series import Floats, Indices
from sklchaos._core.windows import covering_starts, some_windows
from sklchaos.features._bank import SAMPLES_PER_SCALE

# The training recordings count as short below this percentile, which an outlier does not move.
SHORT_PERCENTILE = 10
UNLIMITED = 2**62


@dataclass(frozen=True)
class Extent:
    """The most, and the usual least, windows and samples that a model has learnt from."""

    most: tuple[int, int]
    usual: tuple[int, int]
    least_samples: int
    # Whether stretches are cut from the clean parts, whose lengths would give the labels away.
    avoids_marks: bool = False

    @classmethod
    def fit(cls, recordings: Batch, strata: Indices, least_share: float) -> Self:
        """Input below ``least_share`` of the short training recordings will be refused."""
        sizes, clean = recordings.shapes[:, ::2], recordings.longest_clean().shapes[:, ::2]
        avoids_marks = recordings.context.marked is not None and not recordings.windowed
        avoids_marks = avoids_marks and harmless_length(clean[:, 1], strata) < clean[:, 1].max()
        sizes = clean if avoids_marks else sizes
        windows, samples = (harmless_length(size, strata) for size in sizes.T)
        short = np.percentile(np.minimum(sizes, (windows, samples)), SHORT_PERCENTILE, axis=0)
        least = max(min(int(least_share * short[1]), int(sizes[:, 1].min())), SAMPLES_PER_SCALE)
        return cls((windows, samples), (int(short[0]), int(short[1])), least, bool(avoids_marks))

    @classmethod
    def unlimited(cls) -> Self:
        return cls((UNLIMITED, UNLIMITED), (1, 1), SAMPLES_PER_SCALE)

    def trust(self, recordings: Batch) -> Floats:
        """Each recording's share of the samples that a short training recording had, at most 1."""
        return np.minimum(recordings.shapes[:, ::2] / self.usual, 1).prod(axis=1)

    def cut(self, recordings: Batch, limit: int = UNLIMITED) -> tuple[Batch, Indices]:
        """Cover each recording with stretches, ``limit`` at most on an axis. Also say whose."""
        recordings = recordings.longest_clean() if self.avoids_marks else recordings
        if (recordings.shapes[:, ::2] <= self.most).all():
            return recordings, np.arange(len(recordings))
        items, owners = [], []
        for row, item in enumerate(recordings):
            axes = zip(item.shape[::2], self.most, strict=True)
            for windows, samples in product(*(_cover(*axis, limit) for axis in axes)):
                items.append(some_windows(item, windows, samples))
                owners.append(row)
        rows = np.array(owners)
        return Batch(items, recordings.rank, recordings.context.take(rows)), rows


def _cover(length: int, most: int, limit: int) -> list[slice]:
    count = min(-(-length // most), limit)
    return [slice(start, start + most) for start in covering_starts(length, most, count)]
