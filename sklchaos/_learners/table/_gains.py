"""Which channels are far weaker than the rest of a recording implies, as with a poor contact.

Such a channel is usual on its own wherever some class is quiet. But a loud signal has another shape
than a quiet one, and neighbouring sensors wax and wane together. So the logarithmic sizes are
regressed on the measures of shape, and the residuals are searched for the set of channels whose
common shortfall is least likely. Two weak neighbours would vouch for each other if taken in turn.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._column_scaler import ColumnScaler
from sklchaos._learners.table._problem import Table, cell_means

# The ridge of the regression, in units of the shapes' variance.
RIDGE = 0.1
# This share of the mean variance is added to each, since there may be fewer rows than channels.
SHRINKAGE = 0.02
# The limit lies so many times further above what this share of held-out rows stay below than that
# lies above their median. With so few groups, it lies the usual further still.
MARGIN, USUAL, FEW_GROUPS = 1.0, 0.95, 3
# However alike the training rows are, a gain begins to count at the first factor, and is no fault
# below the second.
NOTABLE_GAIN, FAULTY_GAIN = 1.5, 3.0
# Classes count as one unless their sizes place this share of the rows rightly. Where they overlap,
# some class would excuse any weak channel.
DISTINCT = 0.9
BATCH_VALUES = 2**20


class Shortfall(NamedTuple):
    """A row's least likely set of channels."""

    score: Floats
    shift: Floats  # by how much their logarithmic sizes are off
    channels: NDArray[np.bool_]


class Classes(NamedTuple):
    """The sizes that each class has, and how they vary together within one."""

    means: Floats  # (classes, channels)
    precision: Floats

    @classmethod
    def of(cls, sizes: Floats, strata: Indices) -> Self:
        codes = np.unique(strata, return_inverse=True)[1]
        means = cell_means(sizes.astype(np.float32), codes).astype(np.float64)
        return cls(means, _precisions((sizes - means[codes])[None])[0])

    def nearest(self, sizes: Floats) -> Indices:
        pulls = self.means @ self.precision
        return (sizes @ pulls.T - np.vecdot(pulls, self.means) / 2).argmax(axis=1)

    def rest(self, sizes: Floats) -> Floats:
        return sizes - self.means[self.nearest(sizes)]


@dataclass
class Gains:
    """There are two views of the sizes. The second holds them against the nearest class and
    ignores the shapes, since a loose channel has both the size and the shape of a quiet one."""

    columns: Indices  # the logarithmic size of each channel
    scaler: ColumnScaler
    shapes: Indices  # columns that no gain changes
    weights: Table  # (shapes, channels)
    offsets: Floats  # of each channel in that regression
    classes: Classes
    precisions: Floats  # (views, channels, channels)
    usual: float = 0.0
    margin: float = 1.0

    @classmethod
    def fit(
        cls,
        table: Table,
        columns: Indices,
        shapes: Indices,
        scaler: ColumnScaler,
        strata: Indices,
        folds: Indices,
        n_groups: int,
    ) -> Self:
        """``folds`` must part the rows in two or more."""
        sizes, known = scaler.restore(table[:, columns], columns), table[:, shapes]
        centre, mean = known.mean(axis=0), sizes.mean(axis=0)
        centred, width = known - centre, max(len(shapes), 1)
        inverse = np.linalg.inv((centred @ centred.T) / width + RIDGE * np.eye(len(table)))
        duals, residuals = inverse @ (sizes - mean), np.empty((2, *sizes.shape))
        kinds = np.unique(strata, return_inverse=True)[1]
        kinds *= np.mean(Classes.of(sizes, kinds).nearest(sizes) == kinds) >= DISTINCT
        parts = [folds == fold for fold in np.unique(folds)]
        for unseen in parts:
            residuals[0, unseen] = np.linalg.solve(inverse[np.ix_(unseen, unseen)], duals[unseen])
            residuals[1, unseen] = Classes.of(sizes[~unseen], kinds[~unseen]).rest(sizes[unseen])
        scores = np.empty(len(table))
        for unseen in parts:
            scores[unseen] = _search(residuals[:, unseen], _precisions(residuals[:, ~unseen])).score
        # Every class counts alike, or a rare loud one would be strange.
        shares = 1 / np.bincount(strata)[strata]
        median, usual = np.quantile(scores, [0.5, USUAL], weights=shares, method="inverted_cdf")
        margin = max(MARGIN * (usual - median) + usual * (FEW_GROUPS / n_groups) ** 2, 1e-9)
        weights = centred.T @ duals.astype(np.float32) / width
        views = weights, mean - centre @ weights, Classes.of(sizes, kinds), _precisions(residuals)
        return cls(columns, scaler, shapes, *views, usual, margin)

    def excess(self, table: Table, is_missing: NDArray[np.bool_], trust: Floats) -> Floats:
        """``(rows, channels)``: 0 for a usual gain, and over 1 for a faulty one."""
        sizes = self.scaler.restore(table[:, self.columns], self.columns)
        residuals = np.array([sizes - self.offsets, self.classes.rest(sizes)])
        residuals[0] -= table[:, self.shapes].astype(np.float64) @ self.weights
        score, shift, channels = _search(residuals * ~is_missing, self.precisions)
        unusual = (score * np.sqrt(trust) - self.usual) / self.margin
        large = (shift - np.log(NOTABLE_GAIN)) / np.log(FAULTY_GAIN / NOTABLE_GAIN)
        return np.minimum(unusual, large).clip(0)[:, None] * (channels & ~is_missing)


def _precisions(residuals: Floats) -> Floats:
    covariances, n_channels = residuals.mT @ residuals / residuals.shape[1], residuals.shape[2]
    added = SHRINKAGE * np.trace(covariances, axis1=1, axis2=2) / n_channels + 1e-6
    return np.linalg.inv(covariances + added[:, None, None] * np.eye(n_channels))


def _search(residuals: Floats, precisions: Floats) -> Shortfall:
    """The worst of a weak set in each view, and of all channels being too loud for their shapes."""
    found = [
        _weakest_set(-own @ each, each) for own, each in zip(residuals, precisions, strict=True)
    ]
    total, variance = residuals[0] @ precisions[0].sum(axis=0), precisions[0].sum()
    every = np.ones(residuals[0].shape, bool)
    found.append(Shortfall(total / np.sqrt(variance), total / variance, every))
    worst = np.argmax([each.score for each in found], axis=0), np.arange(len(total))
    return Shortfall(*(np.array(field)[worst] for field in zip(*found, strict=True)))


def _weakest_set(pulls: Floats, precision: Floats) -> Shortfall:
    """A set's score is the sum of its ``pulls`` over the deviation of that sum.

    The set grows a channel at a time, from the stronger of the pair that scores highest.
    """
    (n_rows, n_channels), own = pulls.shape, precision.diagonal()
    rows, added = np.arange(n_rows), np.empty(n_rows, np.intp)
    of_pairs = np.sqrt(own[:, None] + own + 2 * precision)
    for some in slices(n_rows, BATCH_VALUES // n_channels**2):
        best = ((pulls[some, :, None] + pulls[some, None]) / of_pairs).max(axis=2)
        added[some] = (best + 1e-6 * pulls[some] / np.sqrt(own)).argmax(axis=1)
    turns, increase = np.full(pulls.shape, n_channels), np.tile(own, (n_rows, 1))
    totals, variances = np.zeros((2, n_channels + 1, n_rows))
    for turn in range(n_channels):
        totals[turn + 1] = totals[turn] + pulls[rows, added]
        variances[turn + 1] = variances[turn] + increase[rows, added]
        turns[rows, added], increase = turn, increase + 2 * precision[added]
        grown = (totals[turn + 1] + pulls.T) / np.sqrt(variances[turn + 1] + increase.T)
        added = np.where(turns < n_channels, -np.inf, grown.T).argmax(axis=1)
    size = 1 + (totals[1:] / np.sqrt(variances[1:])).argmax(axis=0)
    total, variance = totals[size, rows], variances[size, rows]
    return Shortfall(total / np.sqrt(variance), total / variance, turns < size[:, None])
