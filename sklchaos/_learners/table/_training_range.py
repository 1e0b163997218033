"""How far rows lie beyond those that a number was learnt from. Trees and kernels cannot tell."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._problem import Problem, Table

# The columns of most gain. Fewer found less of what lies beyond; the rows bound the time.
MAX_COLUMNS, MAX_ROWS = 100, 1000
# The scaler compresses large values, so a trend shows about half of the true distance.
TREND_GAIN = 2.0


@dataclass
class TrainingRange:
    """Two signs of extrapolation: a row passes the end of the target's trend, or is far from all.

    The first finds a target beyond its range. The second finds dynamics of another kind.
    """

    columns: Indices
    factors: Floats
    anchors: Table
    widest_gap: float  # from an anchor to the nearest one of another group
    trend: Floats  # the first direction of partial least squares, along which the rows span 1
    middle: float

    @classmethod
    def fit(cls, problem: Problem, gains: Floats) -> Self:
        columns = np.argsort(-gains, kind="stable")[:MAX_COLUMNS]
        factors = np.sqrt(np.maximum(gains[columns], 0))
        points = problem.table[:, columns] * factors
        y = problem.target.vectors[problem.target.codes, 0]
        trend = (y - y.mean()) @ points
        trend /= np.ptp(points @ trend) or np.inf
        places = points @ trend
        rows = problem.thinned(problem.canonical_rows(), MAX_ROWS, np.random.default_rng(0))
        anchors, groups = points[rows], problem.groups[rows]
        gaps = cdist(anchors, anchors)
        gaps[groups[:, None] == groups] = np.inf
        widest, middle = gaps.min(axis=1).max() or np.inf, (places.min() + places.max()) / 2
        return cls(columns, factors, anchors.astype(np.float32), widest, trend, middle)

    def excess(self, table: Table) -> Floats:
        """About how many times the range of the targets each row lies beyond it. Usually 0."""
        points = table[:, self.columns] * self.factors
        parts = slices(len(points), MAX_ROWS)
        gaps = np.concatenate([cdist(points[part], self.anchors).min(axis=1) for part in parts])
        past_the_end = np.abs(points @ self.trend - self.middle) - 0.5
        return TREND_GAIN * np.maximum(past_the_end, 0) + np.maximum(gaps / self.widest_gap - 1, 0)
