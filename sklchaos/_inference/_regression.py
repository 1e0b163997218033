"""Least squares with an error that does not assume equal spread.

The variance is the HC2 sandwich. Each group's part of it has Bell and McCaffrey's degrees of
freedom, and Satterthwaite's rule joins them. For two groups without covariates that is exactly
Welch's test, and for pairs the paired t-test, unless the values are clearly skewed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._inference._contrasts import FEWEST_SUBJECTS, Contrast, Mask
from sklchaos._inference._skew import bend_of, skew_of, straightened

# Below this share of its size, what is left of a column is rounding residue.
RESIDUE = 1e-9
VALUES_AT_ONCE = 2**19
# A sample shows only part of its population's excess kurtosis. With this factor on it, intervals
# cover t-distributed and exponential data, and those of normal data are 2% wider.
UNSEEN_TAILS = 12
# Skewed values have heavy tails even where the sample shows none: an excess kurtosis of about so
# many times their squared L-skewness.
TAILS_OF_SKEW = 300


class Model(NamedTuple):
    """What the regression of any column on one design needs."""

    present: Mask  # the contrast's subjects that have a value
    basis: Floats  # orthonormal; the last column is what the nuisance leaves of x
    x_size: float  # the length of that remainder
    shares: Floats  # of each squared residual in the variance of the last coordinate
    strata: Indices
    freedoms: Floats  # of each stratum's part of the variance

    def residuals(self, scores: Floats) -> Floats:
        return scores - self.basis @ (self.basis.T @ scores)

    def null_residuals(self, scores: Floats) -> Floats:
        return scores - self.basis[:, :-1] @ (self.basis[:, :-1].T @ scores)


class Estimates(NamedTuple):
    """An entry for each column. All but the counts are NaN where there is no test."""

    n: Floats
    n_second: Floats  # of the subjects, those in the second group
    coefficient: Floats
    error: Floats
    freedom: Floats
    spread: Floats  # of the residuals, in units of the coefficient
    spread_error: Floats  # of its logarithm
    bend: Floats  # of the law of t: see _skew
    missed: Floats  # variance to add above (+) or below (-), in squared errors: see _counts

    @property
    def t(self) -> Floats:
        return self.coefficient / self.error

    @property
    def cautious_t(self) -> Floats:
        """With the error on the side of the coefficient that faces 0."""
        return self.t / np.sqrt(1 + np.maximum(-np.sign(self.t) * self.missed, 0))

    @property
    def p_value(self) -> Floats:
        return 2 * stdtr(self.freedom, -straightened(self.cautious_t, self.bend))

    @property
    def margins(self) -> Floats:
        """How far the coefficient's 95% interval reaches below it, and above it."""
        quantile = stdtrit(self.freedom, 0.975)
        bends = np.maximum([-self.bend, self.bend], 0)
        errors = self.error * np.sqrt(1 + np.maximum([-self.missed, self.missed], 0))
        return errors * quantile * (1 + quantile * bends)


def estimate(contrast: Contrast, table: Floats, resolutions: Floats | float = 0.0) -> Estimates:
    """Regress each column of ``table``, which has a row for each cell, on the subjects it has.

    A column whose residuals are within its entry in ``resolutions`` gets no test.
    """
    least = np.broadcast_to(resolutions, table.shape[1])
    blocks = slices(max(table.shape[1], 1), VALUES_AT_ONCE // len(table))
    return Estimates(
        *np.hstack([_estimate(contrast, table[:, some], least[some]) for some in blocks])
    )


def _estimate(contrast: Contrast, table: Floats, resolutions: Floats) -> Floats:
    scores = contrast.scores(table)
    out = np.full((len(Estimates._fields), scores.shape[1]), np.nan)
    out[:2] = [np.isfinite(own).sum(axis=0) for own in (scores, scores[contrast.strata == 1])]
    for model, columns in models_of(contrast, scores):
        values = scores[np.ix_(model.present, columns)]
        size = np.abs(values).max(axis=0)
        size[size == 0] = 1
        with np.errstate(divide="ignore", invalid="ignore"):
            coefficient, error, freedom, spread, *shape = _fit(contrast, model, values / size)
        fitted = np.array([coefficient * size, error * size, freedom, spread * size, *shape])
        varies = error * model.x_size > RESIDUE + resolutions[columns] / size
        out[2:, columns] = np.where(varies, fitted, np.nan)
    return out


def is_testable(contrast: Contrast) -> bool:
    """Whether there are enough subjects, and the covariates leave something of the question."""
    return _model(contrast, np.ones(len(contrast.x), bool)) is not None


def models_of(contrast: Contrast, scores: Floats) -> Iterator[tuple[Model, Indices]]:
    """A model for each set of columns that lack the same subjects, if those left allow a test."""
    is_known = np.isfinite(scores)
    kinds = np.zeros(scores.shape[1], np.intp)
    if not is_known.all():
        kinds = np.unique(np.packbits(is_known, axis=0), axis=1, return_inverse=True)[1].ravel()
    for kind in np.unique(kinds):
        columns = np.flatnonzero(kinds == kind)
        if model := _model(contrast, is_known[:, columns[0]]):
            yield model, columns


def _model(contrast: Contrast, present: Mask) -> Model | None:
    x, strata = contrast.x[present], contrast.strata[present]
    n_strata = 1 if contrast.is_within or contrast.is_slope else 2
    if np.bincount(strata, minlength=n_strata).min() < FEWEST_SUBJECTS:
        return None
    vectors, sizes, _ = np.linalg.svd(contrast.nuisance[present], full_matrices=False)
    nuisance = vectors[:, sizes > RESIDUE]
    rest = x - nuisance @ (nuisance.T @ x)
    if (size := float(np.linalg.norm(rest))) <= RESIDUE * np.linalg.norm(x):
        return None
    basis = np.column_stack([nuisance, rest / size])
    leverage = np.sum(basis**2, axis=1)
    # A subject that is fitted exactly, as the only one of its site is, shows nothing of the noise.
    is_exact = leverage > 1 - RESIDUE
    if np.any(np.abs(basis[is_exact, -1]) > RESIDUE**0.5):
        return None
    shares = basis[:, -1] ** 2 / np.where(is_exact, np.inf, 1 - leverage)
    freedoms = np.ones(2)
    for stratum in range(n_strata):
        own = shares * (strata == stratum)
        squares = own**2 @ (1 - 2 * leverage) + np.sum((basis.T @ (own[:, None] * basis)) ** 2)
        freedoms[stratum] = (own @ (1 - leverage)) ** 2 / squares
    return Model(present, basis, size, shares, strata, freedoms)


def _fit(contrast: Contrast, model: Model, scores: Floats) -> tuple[Floats, ...]:
    residuals, (n, rank) = model.residuals(scores), model.basis.shape
    squares, skew = residuals**2, skew_of(residuals, model.strata)
    parts = (model.shares * (model.strata == np.arange(2)[:, None])) @ squares
    variance = parts.sum(axis=0)
    freedom = variance**2 / (1 / model.freedoms @ parts**2)
    spread = np.sqrt(squares.sum(axis=0) / (n - rank))
    log_variance = _scatter(squares, n - rank, skew)
    if contrast.is_within:
        spread /= model.x_size / np.sqrt(n)
    elif contrast.is_slope:
        spread /= model.x_size / np.sqrt(n - rank)
        log_variance += _scatter(model.basis[:, -1:] ** 2, n - rank, np.zeros(1))
    coefficient, error = model.basis[:, -1] @ scores, np.sqrt(variance)
    bend = bend_of(model.basis[:, -1], residuals, model.strata, skew)
    coefficient, error = coefficient / model.x_size, error / model.x_size
    return coefficient, error, freedom, spread, np.sqrt(log_variance), bend, np.zeros_like(bend)


def _scatter(squares: Floats, freedom: int, skew: Floats) -> Floats:
    """The variance of a log standard deviation. Heavy tails raise it above that of normal data."""
    excess = np.maximum(squares.var(axis=0) / squares.mean(axis=0) ** 2 - 2, 0)
    return (2 + np.maximum(UNSEEN_TAILS * excess, TAILS_OF_SKEW * skew**2)) / (4 * freedom)
