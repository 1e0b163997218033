"""Tests for chaos and nonlinearity, as features."""

from dataclasses import KW_ONLY
from typing import Any

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import MAX_DIMENSION, Floats
from sklchaos.features._base import WindowFeatures
from sklchaos.measures._nonlinearity import (
    MIN_ZERO_ONE_LENGTH,
    time_reversal_asymmetry,
    zero_one_test,
)
from sklchaos.measures._signal import standardize_on_grid
from sklchaos.measures._state_space import MIN_FORECAST_STATES, Forecaster

DELAYS_AHEAD = (1, 2, 4, 8)


@with_constructor
class NonlinearityFeatures(WindowFeatures):
    """The 0-1 test, nonlinear prediction errors and time reversal asymmetries of each channel.

    The columns are ``zero_one``, then ``prediction_error_k`` and ``time_reversal_k`` over ``k``
    = 1, 2, 4 and 8 delays. See :doc:`/guide/nonlinearity`.

    Parameters
    ----------
    dimension : int, default=3
        Embedding dimension of the forecasts.
    delay : int or "auto", default="auto"
        Delay in samples. ``"auto"`` follows each window's own autocorrelation, so that the
        columns depend little on the sampling rate.
    pooling, too_short, n_jobs, memory, verbose
        As for every feature transformer: see :ref:`feature-options`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.features import NonlinearityFeatures
    >>> X = [np.sin(np.arange(1000) / 3), np.random.default_rng(0).normal(size=1000)]
    >>> table = NonlinearityFeatures().set_output(transform="pandas").fit_transform(X)
    >>> table["prediction_error_1"].round(1).tolist()
    [0.0, 1.1]
    """

    dimension: int = 3
    delay: int | str = "auto"
    _: KW_ONLY
    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_integer("dimension", self.dimension, maximum=MAX_DIMENSION)
        if self.delay != "auto":
            check_integer("delay", self.delay)

    def _columns(self) -> list[str]:
        families = ("prediction_error", "time_reversal")
        return ["zero_one", *(f"{family}_{k}" for family in families for k in DELAYS_AHEAD)]

    def _length_needed(self) -> tuple[int, str]:
        delay = 1 if self.delay == "auto" else int(self.delay)
        needed = (self.dimension - 1 + DELAYS_AHEAD[-1]) * delay + MIN_FORECAST_STATES
        if needed < MIN_ZERO_ONE_LENGTH:
            return MIN_ZERO_ONE_LENGTH, "the 0-1 test"
        return needed, f"dimension={self.dimension}, delay={delay}"

    def _measure(self, window: Floats) -> list[float]:
        z = standardize_on_grid(window[0])
        forecaster = Forecaster.choose(z, self.dimension, self.delay, delays_ahead=DELAYS_AHEAD[-1])
        lags = [k * forecaster.delay for k in DELAYS_AHEAD]
        asymmetries = [time_reversal_asymmetry(z, delay=lag) for lag in lags]
        return [zero_one_test(z), *forecaster.errors(z, lags), *asymmetries]
