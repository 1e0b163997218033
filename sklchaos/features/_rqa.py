"""Recurrence quantification as a table of features."""

from dataclasses import KW_ONLY
from typing import Any

from numpy.typing import ArrayLike

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos.features._recurrence import RecurrenceFeatures
from sklchaos.measures._recurrence import (
    BACKENDS,
    RQA_MEASURES,
    LineSettings,
    PlotSettings,
    Threshold,
    as_codes,
    column_names,
    line_settings,
    plot_settings,
    rqa_batch,
    rqa_with_pyrqa,
)


@with_constructor
class RQAFeatures(RecurrenceFeatures):
    """The measures of :func:`~sklchaos.measures.rqa`, pooled over each recording's windows.

    The columns are the fields of :class:`~sklchaos.measures.RQAResult`. With a list of radii or
    rates they repeat for each, as in ``det_radius0.5`` or ``det_rate0.05``. The recordings may
    be sequences of words, or of codes with ``metric="categorical"``.

    Parameters
    ----------
    dimension, delay : int or "auto", default="auto"
        The embedding. ``"auto"`` learns one pair in ``fit`` for a single channel, and takes several
        joint channels, such as the output of :class:`~sklchaos.DelayEmbedding`, as they are.
    radius, recurrence_rate, metric, theiler, normalize, dither
        As in :func:`~sklchaos.measures.rqa`. By default each window is normalised and its radius
        is tuned to a recurrence rate of 5%. The column ``rr`` holds the rate reached.
    min_diagonal, min_vertical, min_white, border_lines, backend
        As in :func:`~sklchaos.measures.rqa`.
    channels : {"joint", "separate"}, default="joint"
        Whether the channels form one state, or are each measured on their own.
    pooling, too_short, n_jobs, memory, verbose
        As for every feature transformer: see :ref:`feature-options`.

    Attributes
    ----------
    dimension_, delay_ : int
        The embedding in use.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import RQAFeatures
    >>> X = [np.sin(np.arange(500) / 9), np.random.default_rng(0).normal(size=300)]
    >>> table = RQAFeatures(2, 5).set_output(transform="pandas").fit_transform(X)
    >>> table["det"].round(1).tolist()
    [1.0, 0.1]
    """

    dimension: int | str = "auto"
    delay: int | str = "auto"
    _: KW_ONLY
    radius: Threshold | None = None
    recurrence_rate: Threshold = 0.05
    metric: str = "euclidean"
    theiler: int | str = "auto"
    normalize: bool = True
    dither: bool | str = "auto"
    min_diagonal: int = 2
    min_vertical: int = 2
    min_white: int = 2
    border_lines: str = "keep"
    backend: str = "numba"
    channels: str = "joint"
    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_choice("backend", self.backend, BACKENDS)
        super()._learn(recordings, y)

    def _settings(self) -> tuple[PlotSettings, LineSettings]:
        shortest = (self.min_diagonal, self.min_vertical, self.min_white)
        lines = line_settings(self.theiler, *shortest, self.border_lines)
        return plot_settings(**self._options()._asdict()), lines

    def _columns(self) -> list[str]:
        return column_names(RQA_MEASURES, self._settings()[0], self._options().several)

    def _length_needed(self) -> tuple[int, str]:
        return self._settings()[0].length_needed()

    def _measure_batch(self, windows: Floats) -> ArrayLike:
        plot, lines = self._settings()
        if self._options().metric == "categorical":
            windows = as_codes(windows)
        if self.backend == "pyrqa":
            return [rqa_with_pyrqa(window, plot, lines) for window in windows]
        return rqa_batch(windows, plot, lines, self.n_jobs, self.verbose)
