"""The linear model: a stable autoregression of one standardised channel."""

from typing import NamedTuple

import numpy as np
import scipy  # its signal module is slow to load, and loads on first use
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import sparse, stats
from scipy.sparse.linalg import spsolve

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._signal import orthonormal, spread_indices, unexplained

MIN_LENGTH = 8
MAX_ORDER, ROWS_PER_COEFFICIENT, MAX_ROWS = 64, 8, 20_000
# The fit assumes noise of at least this many standard deviations, which bounds its coefficients.
NOISE_FLOOR = 1e-6
# Dickey and Fuller's 1% point of n (1 - root): a real root nearer to 1 may be a random walk's.
UNIT_ROOT = 20.7
# A random walk's drift is kept if it is this many standard errors from zero.
SIGNIFICANT = 3.0
# Missing samples are solved for in groups of this many, so that memory stays bounded.
UNKNOWNS_AT_ONCE = 4096


class LinearModel(NamedTuple):
    """``sum(polynomial[k] * x[t - k]) = constant + shock[t]``, where ``polynomial[0]`` is 1."""

    polynomial: Floats
    constant: float
    shocks: Floats
    wanders: bool  # whether it is a model of differences, which has no mean to return to

    @property
    def order(self) -> int:
        return len(self.polynomial) - 1

    def forecast(self, pasts: Floats, horizon: int, shocks: Floats | float = 0.0) -> Floats:
        """Continue each row of ``pasts``."""
        drive = np.full((len(pasts), horizon), self.constant) + shocks
        if not self.order:
            return drive
        latest = pasts[:, : -self.order - 1 : -1]
        padded = np.concatenate([self.polynomial[1:], np.zeros(self.order - 1)])
        state = -latest @ sliding_window_view(padded, self.order)
        return scipy.signal.lfilter([1.0], self.polynomial, drive, zi=state)[0]

    def spread(self, horizon: int) -> Floats:
        """The root mean square error at each lead."""
        return np.sqrt(np.mean(self.shocks**2) * np.cumsum(self.response(horizon) ** 2))

    def half_widths(self, horizon: int, coverage: float) -> Floats:
        """The error that the share ``coverage`` of forecasts stays below, at each lead.

        One step ahead it is a quantile of the shocks. Later errors add up many shocks, and turn
        Gaussian as their excess kurtosis fades.
        """
        squares = self.response(horizon) ** 2
        kurtosis_left = np.cumsum(squares**2) / np.cumsum(squares) ** 2
        gaussian = stats.norm.ppf((1 + coverage) / 2) * np.sqrt(np.mean(self.shocks**2))
        observed = np.quantile(np.abs(self.shocks), coverage, method="weibull")
        widths = gaussian + (observed - gaussian) * kurtosis_left
        floor = NOISE_FLOOR * np.linalg.norm(self.polynomial)
        return np.maximum.accumulate(np.hypot(widths, floor) * np.sqrt(np.cumsum(squares)))

    def interpolate(self, x: Floats, missing: NDArray[np.bool_]) -> Floats:
        """Replace the ``missing`` samples by those that need the smallest shocks."""
        x, unknown, lags = x.copy(), np.flatnonzero(missing), np.arange(self.order + 1)
        # The first known samples have no past, so up to there the model runs backwards in time.
        turn = min(np.argmin(missing) + self.order, len(x) - self.order)
        # The groups overlap by half, so that each sample is last solved with its neighbours.
        for start in range(0, max(1, len(unknown) - UNKNOWNS_AT_ONCE // 2), UNKNOWNS_AT_ONCE // 2):
            group = unknown[start : start + UNKNOWNS_AT_ONCE]
            rows = np.unique(group[:, None] + np.concatenate([lags, -lags]))
            rows = rows[(rows >= 0) & (rows < len(x)), None]
            terms = np.where(rows < turn, rows + lags, rows - lags).clip(0, len(x) - 1)
            columns = np.searchsorted(group, terms).clip(max=len(group) - 1)
            row, lag = np.nonzero(group[columns] == terms)
            shape = (len(rows), len(group))
            design = sparse.csc_array((self.polynomial[lag], (row, columns[row, lag])), shape)
            normal = design.T @ design + NOISE_FLOOR**2 * sparse.eye_array(len(group))
            shocks = x[terms] @ self.polynomial - self.constant
            x[group] -= spsolve(normal.tocsc(), design.T @ shocks)
        return x

    def response(self, horizon: int) -> Floats:
        """What a shock of 1 adds at each lead."""
        return scipy.signal.lfilter([1.0], self.polynomial, scipy.signal.unit_impulse(horizon))


def fit_linear(
    x: Floats,
    max_order: int = MAX_ORDER,
    known: NDArray[np.bool_] | None = None,
    *,
    ages: Indices | None = None,
    terms: Floats | None = None,
    reach: int = 0,
    differenced: bool | None = None,
    generous: bool = False,
) -> tuple[LinearModel, Floats]:
    """Fit by least squares, with the order that has the best BIC, and weigh the rows of ``terms``.

    Samples that are not ``known`` are estimates, and are read only if the fit cannot do without.
    ``ages`` count the samples of a run before each, and a term reads back ``reach`` of them. A
    ``generous`` fit tries more lags, and keeps those that the AIC asks for. Unless told, the
    fit is ``differenced`` if the series may be a random walk.
    """
    known = np.ones(len(x), bool) if known is None else known
    ages = np.arange(len(x)) if ages is None else ages
    terms = np.empty((0, len(x))) if terms is None else terms
    count = int(np.sum(known & (ages >= 0)))
    order = max(1, min(max_order, MAX_ORDER, count // (ROWS_PER_COEFFICIENT - 3 * generous)))
    flags, is_whole = sliding_window_view(known, order + 1), ages[order:] >= max(order, reach)
    starts = np.flatnonzero(flags.all(axis=1) & is_whole)
    if len(starts) < ROWS_PER_COEFFICIENT / 2 * order:
        starts = np.flatnonzero(flags[:, -1] & is_whole)
    starts = starts[spread_indices(len(starts), MAX_ROWS)]
    rows, terms = sliding_window_view(x, order + 1)[starts, ::-1], terms[:, starts + order]
    centred = terms - terms.mean(axis=1, keepdims=True)
    free = unexplained(rows.T, orthonormal(centred)).T if len(terms) else rows
    wanders = bool(differenced)
    if not differenced:
        polynomial = _least_squares(free, generous)
    if differenced is None:
        roots = np.roots(polynomial)
        wanders = bool(np.any(roots.real[roots.imag == 0] > max(0.9, 1 - UNIT_ROOT / len(x))))
    if wanders:
        polynomial = _least_squares(-np.diff(free), generous)
    # Pull roots from outside onto the unit circle, or forecasts would grow without bound.
    largest = np.abs(np.roots(polynomial)).max(initial=1.0)
    polynomial = polynomial / largest ** np.arange(len(polynomial))
    if wanders:
        polynomial = np.convolve(polynomial, [1.0, -1.0])
    sums = rows[:, : len(polynomial)] @ polynomial
    weights = np.linalg.lstsq(centred.T, sums, rcond=1e-8)[0] if len(terms) else np.empty(0)
    # A drift is that of the series at the mean of the terms, whose own mean may be anything.
    no_drift = wanders and abs(sums.mean()) * np.sqrt(len(sums)) < SIGNIFICANT * np.std(
        sums - weights @ centred
    )
    constant = float((not no_drift) * sums.mean() - weights @ terms.mean(axis=1))
    # The fitted shocks are smaller than those to come, by Akaike's final prediction error.
    spent = len(polynomial) + len(terms)
    optimism = np.sqrt((len(sums) + spent) / max(1, len(sums) - spent))
    shocks = (sums - weights @ terms - constant) * optimism
    return LinearModel(polynomial, constant, shocks, wanders), weights


def _least_squares(rows: Floats, generous: bool) -> Floats:
    """Regress the first column on as many of the next ones as the BIC or the AIC asks for."""
    count, order = len(rows), rows.shape[1] - 1
    centred = np.roll(rows - rows.mean(axis=0), -1, axis=1)
    ridge = np.sqrt(count) * NOISE_FLOOR * np.eye(order + 1)
    triangle = np.asarray(np.linalg.qr(np.vstack([centred, ridge]), mode="r"))
    squares = np.cumsum(triangle[::-1, -1] ** 2)[::-1]
    price = 2 if generous else np.log(count)
    best = np.argmin(count * np.log(squares) + price * np.arange(order + 1))
    return np.concatenate([[1.0], -np.linalg.solve(triangle[:best, :best], triangle[:best, -1])])
