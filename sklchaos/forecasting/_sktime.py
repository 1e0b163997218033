"""The forecaster as one of sktime's. Only ``sklchaos.sktime`` imports this file."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sktime.forecasting.base import BaseForecaster, ForecastingHorizon

from sklchaos._core.descriptions.time_index import on_grid
from sklchaos._core.series import Floats
from sklchaos.forecasting._forecaster import ChaosForecaster


class SktimeForecaster(BaseForecaster):
    """:class:`~sklchaos.ChaosForecaster` as an sktime forecaster.

    It forecasts all columns together, with intervals and quantiles. ``X`` holds the inputs.
    After ``update(y, update_params=False)`` it continues the new samples with its old model.

    Parameters
    ----------
    n_jobs, bounds
        As for :class:`~sklchaos.ChaosForecaster`.

    Attributes
    ----------
    forecaster_ : ChaosForecaster
        The fitted forecaster.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from sklchaos.sktime import SktimeForecaster
    >>> y = pd.Series(np.sin(np.arange(300) / 5))
    >>> SktimeForecaster().fit(y).predict(fh=[1, 10]).round(2).to_dict()
    {300: -0.3, 309: -0.86}
    """

    _tags: ClassVar = {
        "authors": "sklchaos developers",
        "maintainers": "sklchaos developers",
        "y_inner_mtype": "pd.DataFrame",
        "X_inner_mtype": "pd.DataFrame",
        "capability:multivariate": True,
        "capability:exogenous": True,
        "capability:categorical_in_X": False,
        "capability:missing_values": True,
        "capability:insample": False,
        "capability:pred_int": True,
        "capability:pred_int:insample": False,
        "capability:update": True,
        "requires-fh-in-fit": False,
    }

    def __init__(self, n_jobs: int | None = None, bounds: Any = "auto") -> None:
        self.bounds = bounds
        self.n_jobs = n_jobs
        super().__init__()

    def _fit(self, y: pd.DataFrame, X: Any = None, fh: Any = None) -> "SktimeForecaster":
        self._history, self._inputs = _without_holes(y), X
        self.forecaster_ = ChaosForecaster(bounds=self.bounds, n_jobs=self.n_jobs)
        self.forecaster_.fit(_bare(self._history), inputs=_bare(X, self._history.index))
        return self

    def _update(
        self, y: pd.DataFrame, X: Any = None, update_params: bool = True
    ) -> "SktimeForecaster":
        self._history = _without_holes(y.combine_first(self._history)[self._history.columns])
        self._inputs = self._with_known_inputs(X)
        return self._fit(self._history, self._inputs) if update_params else self

    def _predict(self, fh: Any, X: Any = None) -> pd.DataFrame:
        leads = self._leads(fh)
        forecast = self.forecaster_.predict(**self._request(leads.max(), X))
        values = np.atleast_2d(forecast)[:, leads - 1].T
        return pd.DataFrame(values, fh.to_absolute_index(self.cutoff), self._history.columns)

    def _predict_interval(self, fh: Any, X: Any, coverage: list[float]) -> pd.DataFrame:
        leads = self._leads(fh)
        request = self._request(leads.max(), X)
        bounds = np.array([self._bounds(request, share) for share in coverage])
        # From (coverages, sides, channels, leads) to sktime's order of columns.
        values = bounds[..., leads - 1].transpose(3, 2, 0, 1).reshape(len(leads), -1)
        columns = pd.MultiIndex.from_product([self._history.columns, coverage, ["lower", "upper"]])
        return pd.DataFrame(values, fh.to_absolute_index(self.cutoff), columns)

    def _bounds(self, request: dict[str, Any], coverage: float) -> list[Floats]:
        if coverage == 0:  # how sktime asks for the median
            return [np.atleast_2d(self.forecaster_.predict(**request))] * 2
        bounds = self.forecaster_.predict_interval(**request, coverage=coverage)
        return [np.atleast_2d(bound) for bound in bounds]

    def _leads(self, fh: Any) -> Any:
        return np.asarray(fh.to_relative(self.cutoff), dtype=int)

    def _request(self, horizon: int, X: Any) -> dict[str, Any]:
        """The arguments of a forecast from the cutoff. sktime has matched columns and rates."""
        history = self._history[self._history.index <= self.cutoff[0]]
        if X is None and self._inputs is not None and self._inputs.index[-1] <= self.cutoff[0]:
            raise ValueError("The forecaster was fitted with X. Pass its future values, or NaN.")
        coming = ForecastingHorizon(np.arange(1, horizon + 1), freq=self.cutoff)
        times = history.index.append(coming.to_absolute_index(self.cutoff))
        inputs = _bare(self._with_known_inputs(X), times)
        return {"horizon": horizon, "history": _bare(history), "inputs": inputs}

    def _with_known_inputs(self, X: Any) -> Any:
        if X is None or self._inputs is None:
            return self._inputs
        return X[self._inputs.columns].combine_first(self._inputs)[self._inputs.columns]

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return settings for sktime's own checks."""
        return [{}, {"bounds": None}]


def _bare(table: Any, times: Any = None) -> Any:
    """The numbers of a table, if there is one, at ``times``."""
    if table is None:
        return None
    return pd.DataFrame((table if times is None else table.reindex(times)).to_numpy(np.float64))


def _without_holes(y: pd.DataFrame) -> pd.DataFrame:
    """With a row of NaN at each absent time. sktime reads an integer index as time."""
    if y.index.dtype.kind in "iu":
        step = np.gcd.reduce(np.diff(y.index)) or 1
        return y.reindex(range(y.index[0], y.index[-1] + 1, step))
    return on_grid(y).values
