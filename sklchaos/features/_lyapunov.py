"""Lyapunov exponents and the shape of the divergence curve as a table of features."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice, check_positive, integer_or_auto
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats, agreed_dt, embedding_span, standardize
from sklchaos._core.storage.stored import CHANGED_SINCE_2
from sklchaos.features._base import WindowFeatures
from sklchaos.measures._lyapunov import (
    METHODS,
    MIN_PAIRS,
    MIN_STATES,
    divergence_slopes,
    largest_lyapunov,
)
from sklchaos.measures._signal import autocorrelation, excerpt, spread_indices, typical_period
from sklchaos.preprocessing import learn_state_embedding

CHANGED_SINCE_2["LyapunovFeatures"] = lambda state: (
    state["method"] and "the largest Lyapunov exponent"
)


@with_constructor
class LyapunovFeatures(WindowFeatures):
    """The largest Lyapunov exponent, and slopes of the divergence curve that are always defined.

    ``exponent`` is :func:`~sklchaos.measures.largest_lyapunov` with its settings chosen for each
    window, and is NaN where there is no scaling region. The other columns describe Rosenstein's
    curve under one embedding for all recordings, and are NaN for a constant window only:

    - ``short_term``, ``long_term``: its slopes over these ranges, as in gait research
      [Dingwell2000]_;
    - ``slope_0.25``, ...: its slope from 0 to each of the ``horizons``;
    - ``start``, ``rise``: its first value, and how far it climbs, in nats;
    - ``fit_quality``: the share of its variance that a line explains, from its start to 80% of its
      rise. It is near 1 for chaos.

    Slopes are in nats per second for Recordings, and otherwise per unit of ``dt``. For nats per
    stride from an array, set ``dt=1 / period``.

    Parameters
    ----------
    dimension, delay : int or "auto", default="auto"
        The embedding of the curve. ``"auto"`` learns one pair in ``fit`` for a single channel, and
        takes several joint channels as they are.
    dt : float, optional
        Time between samples. Recordings state their own; otherwise it is 1.
    period : int or "auto", default="auto"
        The samples in a cycle, such as a stride. It is the unit of the three ranges below, and the
        Theiler window. ``"auto"`` learns it from the autocorrelation, and shortens it until the
        longest range fits into two fifths of the shortest window.
    short_term, long_term : (float, float), default=(0, 1) and (4, 10)
        The ranges of the two gait exponents, in periods.
    horizons : sequence of float, default=(0.25, 0.5, 2, 4)
        The ends of the other slopes, in periods.
    method : {"auto", "transverse", "rosenstein", "kantz", "jacobian"} or None, default="auto"
        The method of ``exponent``. None leaves that column out, for a table without NaN that is
        many times faster.
    channels : {"joint", "separate"}, default="joint"
        Whether the channels form one state, or are each measured on their own.
    pooling, too_short, n_jobs, memory, verbose
        As for every feature transformer: see :ref:`feature-options`.

    Attributes
    ----------
    dimension_, delay_, period_ : int
        The embedding and the period in use.

    Examples
    --------
    >>> from sklchaos import LyapunovFeatures
    >>> from sklchaos.datasets import simulate
    >>> X = [simulate(name, 2000)[0] for name in ("logistic", "henon")]
    >>> table = LyapunovFeatures().set_output(transform="pandas").fit_transform(X)
    >>> table["exponent"].round(1).tolist()
    [0.7, 0.4]
    """

    dimension: int | str = "auto"
    delay: int | str = "auto"
    _: KW_ONLY
    dt: float | None = None
    period: int | str = "auto"
    short_term: tuple[float, float] = (0, 1)
    long_term: tuple[float, float] = (4, 10)
    horizons: Sequence[float] = (0.25, 0.5, 2, 4)
    method: str | None = "auto"
    channels: str = "joint"
    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    _prefer = "processes"

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_choice("method", self.method, (*METHODS, None))
        self._step = agreed_dt(self.dt, self.description_.dt) or 1.0
        longest = max(stop for _, stop in self._ranges())
        period = integer_or_auto("period", self.period)
        self.dimension_, self.delay_ = learn_state_embedding(
            recordings, self.dimension, self.delay, self.channels
        )
        if period is None:
            examples = (excerpt(recordings[i][0]) for i in spread_indices(len(recordings), 24))
            periods = [
                typical_period(autocorrelation(standardize(x.astype(np.float64)))) for x in examples
            ]
            room = 0.4 * recordings.shapes[:, 2].min() / max(1, longest)
            period = max(1, int(min(np.median(periods), room)))
        self.period_ = period

    def _ranges(self) -> list[tuple[float, float]]:
        """The checked ranges of all slopes, in periods."""
        for name, pair in (("short_term", self.short_term), ("long_term", self.long_term)):
            if np.shape(pair) != (2,) or not 0 <= pair[0] < pair[1] < np.inf:
                raise ValueError(f"{name} must be (first, last) in periods, got {pair!r}.")
        return [self.short_term, self.long_term, *((0, end) for end in self._horizons())]

    def _horizons(self) -> list[float]:
        ends = np.ravel(self.horizons).tolist()
        return list(dict.fromkeys(check_positive("Each of horizons", end) for end in ends))

    def _lag_ranges(self) -> list[tuple[int, int]]:
        lags = [(round(a * self.period_), round(b * self.period_)) for a, b in self._ranges()]
        return [(start, max(start + 1, stop)) for start, stop in lags]

    def _columns(self) -> list[str]:
        slopes = [f"slope_{end:g}" for end in self._horizons()]
        names = ["short_term", "long_term", *slopes, "start", "rise", "fit_quality"]
        return ["exponent", *names] if self.method else names

    def _length_needed(self) -> tuple[int, str]:
        reach = max(stop for _, stop in self._lag_ranges())
        span = embedding_span(self.dimension_, self.delay_)
        needed = max(span + reach + self.period_ + MIN_PAIRS, MIN_STATES + 1 if self.method else 0)
        settings = f"dimension={self.dimension_}, delay={self.delay_}, period={self.period_}"
        return needed, f"{settings} and slopes over {reach} samples"

    def _measure(self, window: Floats) -> ArrayLike:
        slopes, shape = divergence_slopes(
            window, self.dimension_, self.delay_, self.period_, self._lag_ranges()
        )
        row = [*(slopes / self._step), *shape]
        if self.method:
            row.insert(0, largest_lyapunov(window, self._step, method=self.method).exponent)
        return row
