"""Recurrence quantification of one series: whole, or over a sliding window."""

from functools import partial
from typing import TypedDict, Unpack, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice, check_integer, check_length
from sklchaos._core.parallel import parallel_map, slices
from sklchaos._core.series import Floats, dt_of
from sklchaos._core.windows import cut_windows, window_starts
from sklchaos.measures._recurrence._categories import read_series
from sklchaos.measures._recurrence._dither import warn_of_rest
from sklchaos.measures._recurrence._rqa_bands import rqa_batch
from sklchaos.measures._recurrence._rqa_measures import RQA_MEASURES, RQAResult
from sklchaos.measures._recurrence._rqa_pyrqa import rqa_with_pyrqa
from sklchaos.measures._recurrence._settings import (
    PlotOptions,
    Threshold,
    Thresholds,
    column_names,
    line_settings,
)

BACKENDS = ["numba", "pyrqa"]
_VALUES_AT_A_TIME = 2**16
# About half an hour on one core.
MAX_SLIDING_CELLS = 10**13


class RQAKeywords(TypedDict, total=False):
    """The parameters that do not decide between one result and a list, for type checkers."""

    dimension: int | str
    delay: int | str
    metric: str
    theiler: int | str
    normalize: bool
    dither: bool | str
    min_diagonal: int
    min_vertical: int
    min_white: int
    border_lines: str
    n_jobs: int | None


class _SingleSeriesKeywords(RQAKeywords, total=False):
    backend: str
    verbose: bool


@overload
def rqa(
    x: ArrayLike,
    *,
    radius: float | None = ...,
    recurrence_rate: float = ...,
    **options: Unpack[_SingleSeriesKeywords],
) -> RQAResult: ...
@overload
def rqa(
    x: ArrayLike, *, radius: Thresholds, **options: Unpack[_SingleSeriesKeywords]
) -> list[RQAResult]: ...
@overload
def rqa(
    x: ArrayLike, *, recurrence_rate: Thresholds, **options: Unpack[_SingleSeriesKeywords]
) -> list[RQAResult]: ...
def rqa(
    x: ArrayLike,
    *,
    dimension: int | str = "auto",
    delay: int | str = "auto",
    radius: Threshold | None = None,
    recurrence_rate: Threshold = 0.05,
    metric: str = "euclidean",
    theiler: int | str = "auto",
    normalize: bool = True,
    dither: bool | str = "auto",
    min_diagonal: int = 2,
    min_vertical: int = 2,
    min_white: int = 2,
    border_lines: str = "keep",
    backend: str = "numba",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> RQAResult | list[RQAResult]:
    """Quantify the recurrence plot of a series [Marwan2007]_.

    Two states recur if their distance is less than the radius. The conventions are PyRQA's; see
    :doc:`/guide/rqa`. Time grows with the square of the length, and memory with the length.

    Parameters
    ----------
    x : array-like of shape (time,) or (channels, time)
        The series. Several channels together are the state. Words and pandas categoricals are
        read as categories.
    dimension, delay : int or "auto", default="auto"
        The embedding. ``"auto"`` uses :func:`choose_embedding` for one channel, and leaves several
        channels or categories as they are.
    radius : float or list of float, optional
        A fixed radius, which overrides ``recurrence_rate``. Several radii share one pass.
    recurrence_rate : float or list of float, default=0.05
        The rate to which the radius is tuned. The result's ``rr`` is the one reached. If ties
        keep that a tenth off in spite of ``dither``, there is a warning.
    metric : {"euclidean", "chebyshev", "manhattan", "categorical"}, default="euclidean"
        The distance between states. With ``"categorical"`` the values are codes, and only equal
        states recur: no radius is tuned and nothing is scaled.
    theiler : int or "auto", default="auto"
        Diagonals with ``abs(i - j) < theiler`` hold no diagonal lines. ``"auto"`` leaves out the
        band in which slow motion makes most points recur. PyRQA's default is 1.
    normalize : bool, default=True
        Scale each channel to standard deviation 1, which is then the unit of ``radius``.
    dither : bool or "auto", default="auto"
        Spread quantised values over their step with fixed random noise, which breaks the ties
        between their distances. ``"auto"`` does so if ties would miss ``recurrence_rate`` by more
        than a tenth of it.
    min_diagonal, min_vertical, min_white : int, default=2
        The shortest diagonal, vertical and white vertical line.
    border_lines : {"keep", "drop"}, default="keep"
        Whether diagonal lines that touch the border count. They inflate ``entr`` of a periodic
        signal.
    backend : {"numba", "pyrqa"}, default="numba"
        ``"pyrqa"`` counts the lines with PyRQA, on an OpenCL device.
    n_jobs : int, optional
        Cores for a series of more than 4,096 points.
    verbose : bool, default=False
        Show progress for such a series.

    Returns
    -------
    RQAResult, or a list with one for each radius or rate of a list
        The measures. All are NaN for a flat series of numbers.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import rqa
    >>> sine = rqa(np.sin(np.arange(1000) / 3))
    >>> noise = rqa(np.random.default_rng(0).normal(size=1000), dimension=1)
    >>> round(sine.rr, 3), round(sine.det, 1), round(noise.det, 1)
    (0.05, 1.0, 0.1)
    >>> rqa("the cat saw the cat run".split()).lmax  # the longest phrase that returns
    2.0
    """
    check_choice("backend", backend, BACKENDS)
    options = PlotOptions(dimension, delay, radius, recurrence_rate, metric, normalize, dither)
    lines = line_settings(theiler, min_diagonal, min_vertical, min_white, border_lines)
    channels, metric = read_series(x, metric)
    plot = options.resolve(channels, metric)
    if plot.by_rate and plot.dither:
        # From this share on, the pairs of resting samples alone can use up the rate.
        warn_of_rest(channels, plot.thresholds.min() ** 0.5)
    if backend == "pyrqa":
        table = rqa_with_pyrqa(channels, plot, lines)
    else:
        table = rqa_batch(channels[None], plot, lines, n_jobs, verbose)[0]
    return as_results(table, options)


def as_results(table: Floats, options: PlotOptions) -> RQAResult | list[RQAResult]:
    """One result for one threshold, and a list for a list."""
    results = [RQAResult(*row) for row in table.tolist()]
    return results if options.several else results[0]


def sliding_rqa(
    x: ArrayLike,
    window: int,
    step: int | None = None,
    *,
    dt: float | None = None,
    dimension: int | str = "auto",
    delay: int | str = "auto",
    radius: Threshold | None = None,
    recurrence_rate: Threshold = 0.05,
    metric: str = "euclidean",
    theiler: int | str = "auto",
    normalize: bool = True,
    dither: bool | str = "auto",
    min_diagonal: int = 2,
    min_vertical: int = 2,
    min_white: int = 2,
    border_lines: str = "keep",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Follow the RQA measures over time, to see where the dynamics change.

    Each row is :func:`rqa` of one window. All windows share one embedding.

    Parameters
    ----------
    x : array-like of shape (time,) or (channels, time)
        The series.
    window : int
        Samples in a window.
    step : int, optional
        Samples from one window's start to the next. By default ``window``.
    dt : float, optional
        Time between samples. By default that of a :class:`~sklchaos.Recording`, or else 1.
    dimension, delay, radius, recurrence_rate, metric, theiler, normalize, dither
        As in :func:`rqa`.
    min_diagonal, min_vertical, min_white, border_lines
        As in :func:`rqa`.
    n_jobs : int, optional
        Cores to use.

    Returns
    -------
    pandas.DataFrame
        A column for each field of :class:`RQAResult`. The index is the time of a window's centre.
        With a list of radii or rates the columns repeat, as in ``det_radius0.5``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import sliding_rqa
    >>> x = np.append(np.sin(np.arange(400) / 3), np.random.default_rng(0).normal(size=400))
    >>> (sliding_rqa(x, 200, dimension=2, delay=5)["det"] > 0.5).tolist()
    [True, True, False, False]
    """
    dt, window = dt_of(x, dt), check_integer("window", window)
    step = check_integer("step", window if step is None else step)
    options = PlotOptions(dimension, delay, radius, recurrence_rate, metric, normalize, dither)
    lines = line_settings(theiler, min_diagonal, min_vertical, min_white, border_lines)
    channels, metric = read_series(x, metric, whole=True)
    check_length(channels.shape[1], window, f"window={window}")
    plot = options.resolve(channels, metric, shortest=window)
    check_length(window, *plot.length_needed(), subject="The window")
    windows = cut_windows(channels, window_starts(channels.shape[1], window, step), window)
    if len(windows) * window**2 * len(plot.thresholds) > MAX_SLIDING_CELLS:
        raise ValueError(
            f"{len(windows):,} windows of {window:,} samples are past the limit of "
            f"{MAX_SLIDING_CELLS:.0e} recurrence cells in all. Use a larger step."
        )
    parts = slices(len(windows), _VALUES_AT_A_TIME // windows[0].size)
    pieces = (windows[part].copy() for part in parts)
    tables = parallel_map(partial(rqa_batch, plot=plot, lines=lines), pieces, n_jobs)
    time = pd.Index((np.arange(len(windows)) * step + (window - 1) / 2) * dt, name="time")
    values = np.concatenate(list(tables)).reshape(len(windows), -1)
    return pd.DataFrame(values, time, column_names(RQA_MEASURES, plot, options.several))
