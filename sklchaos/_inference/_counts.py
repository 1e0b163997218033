"""What unequal numbers of rows do to a test of skewed values, and how to allow for that.

A mean has the same expectation whatever its number of rows, but a mean of many holds the long tail,
and a mean of few usually misses it. The side of a contrast with fewer rows then seems both
different and precise. The means of many rows show which tail it should have had. What it lacks of
that tail's variance is added to the error, in the direction that the tail would have moved it.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._inference._contrasts import Contrast
from sklchaos._inference._regression import VALUES_AT_ONCE, Estimates, Model, models_of


class Rows(NamedTuple):
    """What the cells of a table are the means of."""

    values: Floats  # NaN where unknown
    cells: Indices
    variables: Floats  # the conditions and covariates, whose effects are no noise


def with_missed_tails(contrast: Contrast, found: Estimates, table: Floats, rows: Rows) -> Estimates:
    """Widen what was ``found`` in ``table`` where one side of the contrast has fewer rows."""
    scores, missed = contrast.scores(table), np.zeros(table.shape[1])
    averages_cells = not contrast.is_within and contrast.weights.nnz > len(scores)
    if len(rows.cells) == len(table) and not averages_cells:
        return found
    for model, columns in models_of(contrast, scores):
        weights = contrast.weights[np.flatnonzero(model.present)]
        for some in slices(len(columns), VALUES_AT_ONCE // len(rows.cells)):
            own = columns[some]
            # A column without a test has no error, and stays NaN throughout.
            residuals = model.residuals(scores[np.ix_(model.present, own)]) / found.error[own]
            scaled = rows._replace(values=rows.values[:, own] / found.error[own])
            missed[own] = _missed(model, weights, residuals, scaled)
    return found._replace(missed=missed)


def _missed(model: Model, weights: csr_array, residuals: Floats, rows: Rows) -> Floats:
    """The variance that the coefficient lacks. It is positive if the coefficient is then low."""
    # A score is one mean of all of a subject's rows, or a change between the means of its cells.
    cells = weights.tocoo()
    mean_of_cell = np.full(weights.shape[1], -1)
    mean_of_cell[cells.col] = cells.row if cells.data.min() >= 0 else np.arange(cells.nnz)
    weights = weights @ _members(mean_of_cell).T
    loads = model.basis[:, -1] @ weights / model.x_size
    # A subject's residual is shared among its means as least squares would share it.
    residuals = weights.T @ (residuals / weights.power(2).sum(axis=1)[:, None])
    counts, beyond = _tails_of_rows(rows, mean_of_cell[rows.cells], residuals)
    # Averaging removes this share of a row's tail.
    removed = loads**2 @ (1 - 1 / counts)
    tail = loads**2 @ beyond / np.where(removed > 0, removed, np.inf)
    up, down = (loads**2 * (sign * loads > 0) for sign in (1, -1))
    up_less_down = up / up.sum() - down / down.sum()
    # The gap is positive where the side that counts upwards has fewer rows, and 0 where they match.
    gap = up_less_down @ (1 / counts)
    # That side should have so much more tail than the other. What it already shows is not added.
    expected, shown = tail * gap, up_less_down @ _tail(residuals)
    lacking = np.clip(expected - shown, np.minimum(expected, 0), np.maximum(expected, 0))
    return lacking * np.where(gap > 0, up.sum(), down.sum())


def _tails_of_rows(rows: Rows, mean_of_row: Indices, residuals: Floats) -> tuple[Floats, Floats]:
    """For each mean: its number of rows, and how much more tail they have than its residual."""
    members = _members(mean_of_row)
    (within, counts), (variables, _) = (_centred(x, members) for x in (rows.values, rows.variables))
    within -= variables @ (np.linalg.pinv(variables) @ within)
    own = members.T @ residuals
    beyond = np.where(np.isfinite(rows.values), _tail(own + within) - _tail(own), 0)
    return counts, members @ beyond / counts


def _centred(values: Floats, members: csr_array) -> tuple[Floats, Floats]:
    """Known members less their mean, with 0 for other rows, and how many each mean has."""
    is_known = np.isfinite(values) & (members.sum(axis=0) > 0)[:, None]
    counts = np.maximum(members @ is_known, 1)
    means = members @ np.where(is_known, values, 0) / counts
    return np.where(is_known, values - members.T @ means, 0), counts


def _members(labels: Indices) -> csr_array:
    """The matrix that sums the items of each label. Those labelled -1 are in no sum."""
    items = np.flatnonzero(labels >= 0)
    return csr_array((np.ones(len(items)), (labels[items], items)), (labels.max() + 1, len(labels)))


def _tail(residuals: Floats) -> Floats:
    """Its mean is the variance above the mean less that below, which is 0 without skew."""
    return residuals * np.abs(residuals)
