"""The diagonal recurrence profile: how often two series are in the same state, lag by lag."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_integer, check_length
from sklchaos._core.jit import kernel
from sklchaos._core.pairs import same_moments
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._recurrence._bit_rows import recurrences_at_lag
from sklchaos.measures._recurrence._plots import Plot, plot_of
from sklchaos.measures._recurrence._settings import PlotOptions
from sklchaos.measures._state_space import blocks

# The default profile spans this share of the shorter series to either side.
DEFAULT_REACH = 0.25


@dataclass(frozen=True, eq=False)
class DiagonalProfileResult:
    """The result of :func:`diagonal_profile`.

    Attributes
    ----------
    peak_lag : float
        The lag with the highest rate, or of several the nearest to 0. It is positive if ``y``
        follows ``x``, and NaN if all lags have the same rate.
    peak_rate : float
        The highest rate.
    radius : float
        The radius used.
    lags : ndarray of int
        From ``-max_lag`` to ``max_lag``, in samples.
    rates : ndarray
        For each lag, the share of the times ``t`` at which ``x[t]`` recurs in ``y[t + lag]``.

    Examples
    --------
    >>> from sklchaos.measures import diagonal_profile
    >>> diagonal_profile(list("abcab"), list("cabca"), max_lag=1).rates
    array([0., 0., 1.])
    """

    peak_lag: float
    peak_rate: float
    radius: float
    lags: Indices = field(repr=False)
    rates: Floats = field(repr=False)


def diagonal_profile(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    max_lag: int | None = None,
    dimension: int | str = "auto",
    delay: int | str = "auto",
    radius: float | None = None,
    recurrence_rate: float = 0.05,
    metric: str = "euclidean",
    normalize: bool = True,
    dither: bool | str = "auto",
) -> DiagonalProfileResult:
    """Return the recurrence rate of each diagonal of the cross recurrence plot [Marwan2007]_.

    A peak shows by how much one series follows the other, such as a listener's gaze the speaker's.
    The level that chance gives is the ``rr`` of :func:`cross_rqa`. Time grows with the length
    times ``max_lag``.

    Parameters
    ----------
    x, y : array-like of shape (time,) or (channels, time)
        Numbers or categories that start at the same moment. Without ``y``, the profile is that of
        the recurrence plot of ``x``, whose peaks lie at its periods.
    max_lag : int, optional
        The largest lag in samples. By default a quarter of the shorter series.
    dimension, delay, radius, recurrence_rate, metric, normalize, dither
        As in :func:`cross_rqa`, with one radius or rate. The rate is that of the whole plot.

    Returns
    -------
    DiagonalProfileResult
        The rates and their peak. All are NaN for a flat series of numbers.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import diagonal_profile
    >>> speaker = np.random.default_rng(0).choice(["face", "cup", "door"], 500)
    >>> profile = diagonal_profile(speaker, np.roll(speaker, 4), max_lag=10)
    >>> profile.peak_lag, profile.peak_rate
    (4.0, 1.0)
    """
    options = PlotOptions(dimension, delay, radius, recurrence_rate, metric, normalize, dither)
    x, y = (x, y) if y is None else same_moments(x, y)
    plot = plot_of(x, y, options.single("diagonal_profile"), partial(_checked_reach, max_lag))
    reach = _checked_reach(max_lag, plot)
    lags = np.arange(-reach, reach + 1)
    if plot.flat:
        return DiagonalProfileResult(np.nan, np.nan, np.nan, lags, np.full(len(lags), np.nan))
    rates = np.empty(len(lags))
    for block in blocks(len(lags), plot.rows.size):
        _fill_rates(*plot.points(), plot.cutoffs[0], lags[block], rates[block])
    highest = lags[rates == rates.max()]
    peak = highest[np.argmin(np.abs(highest))] if np.ptp(rates) else np.nan
    return DiagonalProfileResult(float(peak), float(rates.max()), float(plot.radii[0]), lags, rates)


@kernel
def _fill_rates(
    rows: Floats,
    n_rows: int,
    columns: Floats,
    n_columns: int,
    metric: int,
    cutoff: float,
    lags: Indices,
    rates: Floats,
) -> None:
    for k, lag in enumerate(lags):
        if lag >= 0:
            first, second, pairs = rows, columns, min(n_rows, n_columns - lag)
        else:
            first, second, pairs = columns, rows, min(n_columns, n_rows + lag)
        rates[k] = recurrences_at_lag(first, second, abs(lag), pairs, metric, cutoff) / pairs


def _checked_reach(max_lag: int | None, plot: Plot) -> int:
    points, span = min(plot.n_rows, plot.n_columns), plot.settings.span
    max_lag = int(DEFAULT_REACH * points) if max_lag is None else max_lag
    max_lag = check_integer("max_lag", max_lag, minimum=0)
    check_length(points + span, max_lag + span + 1, f"max_lag={max_lag}")
    plot.check_work(2 * max_lag + 1)
    return max_lag
