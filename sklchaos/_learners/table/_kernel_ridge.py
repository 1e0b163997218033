"""Ridge regression with a Gaussian kernel on weighted columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._problem import Table

# The weightiest columns, so many at most, bound the time and the size of a stored model.
MAX_COLUMNS = 3000
BATCH_ROWS = 1024
# Fewer rows than this understate how far new ones will lie, so the kernel widens.
FEW_ROWS = 16
# Standardised values fit in 16 bits as multiples of this, which halves a stored model.
STEP, LARGEST_VALUE = 2.0**-12, 7.9
# From this ridge on, the rounding of single precision, which is twice as fast, changes no score.
STIFF_RIDGE = 0.01


@dataclass
class KernelRidge:
    """Scores ``intercept + sum of coefficients * exp(-|factors * (row - anchor)|^2 / 2)``."""

    columns: Indices
    factors: Floats
    anchors: NDArray[Any]  # in units of the step
    step: float
    coefficients: Floats
    intercept: Floats

    def scores(self, table: Table) -> Floats:
        similarities = (
            _gaussian(table[rows].take(self.columns, axis=1) * self.factors, *self._points)
            for rows in slices(len(table), BATCH_ROWS)
        )
        return np.vstack([s @ self.coefficients for s in similarities]) + self.intercept

    @cached_property
    def _points(self) -> tuple[Floats, Floats]:
        """The scaled anchors and half their squared norms. They are large, so are not stored."""
        points = self.anchors * (self.step * self.factors)
        return points, np.vecdot(points, points) / 2

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def fit_kernel_ridge(
    table: Table,
    targets: Floats,
    weights: Floats,
    relevance: Floats,
    sharpness: float,
    ridges: Sequence[float],
    max_columns: int = MAX_COLUMNS,
) -> KernelRidge:
    """Fit once for each ridge, with the outputs side by side.

    ``relevance`` weights the columns. At the mean distance the kernel is ``exp(-sharpness)``.
    """
    columns = np.sort(np.argsort(-relevance, kind="stable")[:max_columns])
    columns = columns[relevance[columns] > 0]
    anchors = np.rint(table.take(columns, axis=1) / np.float32(STEP)).astype(np.int16)
    variances = anchors.var(axis=0, dtype=np.float32) * STEP**2
    sharpness *= min(len(table) / FEW_ROWS, 1)
    factors = np.sqrt(sharpness * relevance[columns] / (relevance[columns] @ variances or 1))
    precision = np.float32 if min(ridges) >= STIFF_RIDGE * weights.max() else np.float64
    points = anchors * (STEP * factors).astype(precision)
    gram = _gaussian(points, points, np.vecdot(points, points) / 2).astype(np.float64, copy=False)
    gram += 1  # the kernel of the intercept
    diagonal, solutions = gram.diagonal().copy(), []
    for ridge in ridges:
        np.fill_diagonal(gram, diagonal + ridge / weights)
        factor = cho_factor(gram.T, lower=True, check_finite=False)
        solutions.append(cho_solve(factor, targets, check_finite=False))
    coefficients = np.hstack(solutions)
    return KernelRidge(columns, factors, anchors, STEP, coefficients, coefficients.sum(axis=0))


def _gaussian(given: Floats, points: Floats, halves: Floats) -> Floats:
    exponent = given @ points.T
    exponent -= halves
    exponent -= np.vecdot(given, given)[:, None] / 2
    return np.exp(exponent, out=exponent)
