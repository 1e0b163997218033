"""Views of many channels as a whole, which no label has shaped.

A few subjects cannot say which of 100,000 columns matter: some will part them by chance. A kernel
on all the columns selects nothing, and so adds up the many weak ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._kernel_ridge import LARGEST_VALUE, KernelRidge
from sklchaos._learners.table._problem import Problem, Table, View

# A view of all rows holds about this many values, which bounds the time and a stored model's size.
SKETCH_VALUES, LEAST_WIDTH = 2**22, 2048
# The prior share of the covariances is the square of the channels that there are to a subject,
# within these bounds: the more there are, the more often other columns part the classes by chance.
LEAST_SHARE, MOST_SHARE = 0.1, 10.0
BROAD_SHARE = 0.3


@dataclass
class Sketch:
    """Adds up weighted columns with random signs, which keeps the distances between rows."""

    first: int
    factors: Table  # of the columns from the first on
    width: int

    @classmethod
    def of(cls, weights: Floats, width: int) -> Self:
        first = int(np.argmax(weights > 0))
        signs = np.random.default_rng(0).choice([-1, 1], len(weights) - first)
        factors = (signs * np.sqrt(weights[first:])).astype(np.float32)
        return cls(first, factors, min(width, len(factors)))

    def __call__(self, table: Table) -> Table:
        sums, used = np.zeros((len(table), self.width), np.float32), table[:, self.first :]
        for some in slices(len(self.factors), self.width):
            sums[:, : some.stop - some.start] += used[:, some] * self.factors[some]
        return sums


@dataclass
class SketchedKernel:
    sketch: Callable[[Table], Table]
    kernel: KernelRidge

    def scores(self, table: Table) -> Floats:
        return self.kernel.scores(self.sketch(table))


def channel_views(problem: Problem, table: Table, sizes: Floats, bands: Indices) -> dict[str, View]:
    """The covariances alone, and they with the channels' own measures and those of the pairs.

    ``table`` is the problem's, followed by the standardised covariances. ``sizes`` are their
    deviations before that: distances between logarithms need their own units back.
    """
    n_own, n_channels = problem.table.shape[1], problem.channels.max() + 1
    totals = np.bincount(bands, sizes**2)[bands]
    covariances = np.r_[np.zeros(n_own), sizes**2 / np.where(totals, totals, 1)]
    channels, pairs = np.zeros((2, len(covariances)))
    channels[:n_own], pairs[:n_own] = problem.channels >= 0, problem.channels < 0
    pairs[problem.covariates] = 0
    broad = np.sum([part / (part.sum() or 1) for part in (covariances, channels, pairs)], axis=0)

    def view(weights: Floats, share: float) -> View:
        sketch = Sketch.of(weights, max(SKETCH_VALUES // len(table), LEAST_WIDTH))
        points = sketch(table)
        gain = np.float32(LARGEST_VALUE / (np.abs(points).max() or 1))
        sketch.factors *= gain
        return View(sketch, points * gain, share)

    crowding = n_channels / len(np.unique(problem.groups))
    share = float(np.clip(crowding**2, LEAST_SHARE, MOST_SHARE))
    return {"covariances": view(covariances, share), "broad": view(broad, BROAD_SHARE)}
