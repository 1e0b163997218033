"""How far a row of features lies from normal ones, and how often a normal row lies that far."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats

# Deviations count linearly up to about this many standard deviations, and then by their logarithm,
# so that one heavy-tailed column cannot decide.
LINEAR_RANGE = 2.0
# The deviation of a measure that is undefined, as in a flat window, or that never varied before.
MAX_DEVIATION = 100.0
# A column that varies by less than this share of its size varies by rounding alone.
MIN_SPREAD = 1e-6
# No spread is less than this many resolutions, so that rounding deviates by next to nothing.
ROUNDING_MARGIN = 10
# Measures of slow scales rest on few cycles and repeat each other, so they weigh less.
SCALE_POWER = 0.25
# Added to the rows' Gram matrix, as a share of its mean diagonal. From 0.1 to 1 did equally well.
RIDGE = 0.5
# In ranking families no column counts for more, or one that is nearly constant would decide.
STRAYING = 5.0
# The share of the largest held-out distances that gives the slope of their tail.
TAIL_SHARE, MIN_TAIL_ROWS, MIN_TAIL_SLOPE = 0.1, 5, 0.01
# Columns are taken about this many values at a time, which stay in the cache.
PART_VALUES = 2**17


class NormalModel:
    """A Mahalanobis distance with a shrunk covariance, computed through the rows' Gram matrix.

    What normal rows differ in counts little, and what is new counts fully.
    """

    def __init__(
        self, table: Floats, scales: Floats, resolutions: Floats, rows: Any = slice(None)
    ) -> None:
        """Learn from some ``rows`` of a table, a few columns at a time, since it may be large."""
        self.weights = np.maximum(scales, 1) ** -SCALE_POWER
        count, width = len(table[rows, :1]), len(scales)
        self.center, self.spread = np.empty(width), np.empty(width)
        self.often_undefined = np.empty(width, bool)
        self.basis, gram = np.empty((count, width), np.float32), np.zeros((count, count))
        for columns in self._columns():
            is_known = np.isfinite(part := table[rows, columns])
            known, counts = np.where(is_known, part, 0), is_known.sum(axis=0)
            least = MIN_SPREAD * np.abs(known).max(axis=0) + np.sqrt(np.finfo(float).tiny)
            least += ROUNDING_MARGIN * resolutions[columns]
            self.center[columns] = known.sum(axis=0) / np.where(counts, counts, np.nan)
            known = np.where(is_known, known - self.center[columns], 0)
            squares = np.einsum("ij,ij->j", known, known)
            self.spread[columns] = np.maximum(np.sqrt(squares / counts.clip(1)), least)
            self.often_undefined[columns] = counts < count - 1
            self.basis[:, columns] = weighted = self._weighted(part, columns)
            gram += weighted @ weighted.T
        ridge = RIDGE * np.trace(gram) / count + MIN_SPREAD
        whitening = np.linalg.inv(np.linalg.cholesky(gram + ridge * np.eye(count)))
        for columns in self._columns():
            self.basis[:, columns] = whitening @ self.basis[:, columns]

    def deviations(self, table: Floats, columns: slice = slice(None)) -> Floats:
        """Each value's distance from the mean, in standard deviations."""
        deviations = (table - self.center[columns]) / self.spread[columns]
        undefined = np.where(self.often_undefined[columns], 0, MAX_DEVIATION)
        return np.where(
            np.isnan(deviations), undefined, deviations.clip(-MAX_DEVIATION, MAX_DEVIATION)
        )

    def distances(self, table: Floats) -> Floats:
        squares, known = np.zeros(len(table)), np.zeros((len(table), len(self.basis)))
        for columns in self._columns():
            rows = self._weighted(table[:, columns], columns)
            squares += np.vecdot(rows, rows)
            known += rows @ self.basis[:, columns].astype(np.float64).T
        return np.sqrt(np.maximum(squares - np.vecdot(known, known), MIN_SPREAD))

    def _columns(self) -> Iterator[slice]:
        return slices(len(self.weights), PART_VALUES // len(self.basis))

    def _weighted(self, part: Floats, columns: slice) -> Floats:
        return self.weights[columns] * _compress(self.deviations(part, columns))

    def findings(
        self, row: Floats, values: Floats, usual: Floats, columns: pd.DataFrame
    ) -> pd.DataFrame:
        """Rank each family and channel by its mean squared deviation, and give its worst column.

        ``row`` has been adjusted for covariates, and ``values`` and ``usual`` have not.
        """
        deviations = self.deviations(row)
        table = columns.assign(value=values, usual=usual, deviation=deviations)
        sizes, families = pd.Series(np.abs(deviations)), [table["family"], table["channel"]]
        means = sizes.clip(upper=STRAYING).pow(2).groupby(families).mean()
        order = means.sort_values(ascending=False, kind="stable").index
        worst = table.loc[sizes.groupby(families).idxmax()[order]]
        return worst[["family", "channel", "column", "value", "usual", "deviation"]]


def _compress(deviations: Floats) -> Floats:
    return LINEAR_RANGE * np.arcsinh(deviations / LINEAR_RANGE)


def log_p_values(distances: Floats, held_out: Floats) -> Floats:
    """The decimal logarithm of the share of normal rows that lie as far, by their rank.

    Beyond the farthest of the ``held_out`` distances, the tail is continued as a power law.
    """
    held_out = np.sort(held_out)
    knots, n_closer = np.unique(held_out, return_index=True)
    # Tied rows all get the share of the first. An untied farthest row gets 1 / (n + 1).
    shares = np.log10((len(held_out) - n_closer) / (len(held_out) + 1))
    tail = np.log10(held_out[-max(MIN_TAIL_ROWS, int(TAIL_SHARE * len(held_out))) - 1 :])
    slope = max(np.mean(tail[1:] - tail[0]) * np.log(10), MIN_TAIL_SLOPE)  # Hill's estimator
    beyond = np.log10(np.maximum(distances / knots[-1], 1)) / slope
    return np.interp(distances, np.r_[0, knots], np.r_[0, shares]) - beyond
