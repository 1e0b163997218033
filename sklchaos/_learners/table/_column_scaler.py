"""Bringing feature columns to one scale, whatever their units, outliers and gaps."""

import numpy as np

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._problem import Table
from sklchaos.measures._signal import percentiles

# A column that varies by less than this share of its size holds only rounding residue.
CONSTANT = 1e-9
# The 10th and 90th percentiles of a normal distribution are this many deviations apart.
NORMAL_SPREAD = 2.56
# The compression sets in at about this many deviations. Sooner, it bends straight relations.
KNEE = 3
MAX_DEVIATIONS = 5
BATCH_VALUES = 2**16


class ColumnScaler:
    """Centres on the median, compresses the tails with arcsinh, and standardises. NaN becomes 0.

    A column that varies by no more than its entry in ``resolutions`` counts as constant.
    """

    def __init__(self, table: Floats, resolutions: Floats) -> None:
        batches = slices(table.shape[1], max(BATCH_VALUES // len(table), 16))
        learnt = [_learn(table[:, batch], resolutions[batch]) for batch in batches]
        self.median, self.spread, self.deviation = np.hstack(learnt)

    def transform(self, table: Floats, clip: bool = True) -> Table:
        scaled = np.empty(table.shape, np.float32)
        for rows in slices(len(table), BATCH_VALUES // table.shape[1]):
            scaled[rows] = _compress(table[rows], self.median, self.spread) / self.deviation
        return clip_outliers(scaled) if clip else scaled

    def sizes(self) -> Floats:
        """What one unit of each scaled column is in its own units, near its median."""
        return np.where(np.isfinite(self.spread), self.spread, 0) * self.deviation

    def restore(self, scaled: Table, columns: int | Indices) -> Floats:
        """These columns in their own units. Outliers stay at the bound where they were clipped."""
        spread = np.nan_to_num(self.spread[columns], posinf=0)
        return self.median[columns] + spread * np.sinh(scaled * self.deviation[columns])

    def moved(self, scaled: Table, columns: Indices, others: Indices) -> Table:
        """What the values of these columns would be, had they stood in the ``others``."""
        compressed = _compress(
            self.restore(scaled, columns), self.median[others], self.spread[others]
        )
        return (compressed / self.deviation[others]).astype(np.float32)


def clip_outliers(scaled: Table) -> Table:
    """Bound a scaled table, in place."""
    return np.clip(scaled, -MAX_DEVIATIONS, MAX_DEVIATIONS, out=scaled)


def _learn(columns: Floats, resolutions: Floats) -> Floats:
    marks = percentiles(columns.T, [0, 10, 50, 90, 100], nearest=True)
    least, low, median, high, most = np.nan_to_num(marks.T)
    residue = CONSTANT * np.maximum(np.abs(least), np.abs(most)) + resolutions
    # Where nearly all rows agree, the few others set the scale.
    spread = np.where(high - low > residue, high - low, most - least) * KNEE / NORMAL_SPREAD
    spread[most - least <= residue] = np.inf
    deviation = _compress(columns, median, spread).std(axis=0)
    return np.array([median, spread, np.where(deviation, deviation, 1)])


def _compress(columns: Floats, median: Floats, spread: Floats) -> Floats:
    return np.arcsinh(np.where(np.isnan(columns), 0, columns - median) / spread)
