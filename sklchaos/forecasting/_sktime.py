"""The forecaster as one of sktime's. Only ``sklchaos.sktime`` imports this file."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sktime.forecasting.base import BaseForecaster

from sklchaos._core.descriptions.time_index import on_grid
from sklchaos._core.series import Floats
from sklchaos.forecasting._forecaster import ChaosForecaster


class SktimeForecaster(BaseForecaster):
    """:class:`~sklchaos.ChaosForecaster` as an sktime forecaster.

    It forecasts all columns together, with intervals and quantiles. After
    ``update(y, update_params=False)`` it continues the new samples with the model that it has.

    Parameters
    ----------
    n_jobs : int, optional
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
        "capability:multivariate": True,
        "capability:exogenous": False,
        "capability:insample": False,
        "capability:pred_int": True,
        "capability:pred_int:insample": False,
        "capability:update": True,
        "requires-fh-in-fit": False,
    }

    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs
        super().__init__()

    def _fit(self, y: pd.DataFrame, X: Any = None, fh: Any = None) -> "SktimeForecaster":
        _refuse_holes(y)
        self._history = y
        self.forecaster_ = ChaosForecaster(n_jobs=self.n_jobs).fit(self._samples())
        return self

    def _update(
        self, y: pd.DataFrame, X: Any = None, update_params: bool = True
    ) -> "SktimeForecaster":
        history = y.combine_first(self._history)[self._history.columns]
        _refuse_holes(history)
        self._history = history
        return self._fit(self._history) if update_params else self

    def _predict(self, fh: Any, X: Any = None) -> pd.DataFrame:
        leads = self._leads(fh)
        forecast = self.forecaster_.predict(leads.max(), self._samples(self.cutoff))
        values = np.atleast_2d(forecast)[:, leads - 1].T
        return pd.DataFrame(values, fh.to_absolute_index(self.cutoff), self._history.columns)

    def _predict_interval(self, fh: Any, X: Any, coverage: list[float]) -> pd.DataFrame:
        leads, history = self._leads(fh), self._samples(self.cutoff)
        bounds = np.array([self._bounds(leads.max(), history, share) for share in coverage])
        # From (coverages, sides, channels, leads) to sktime's order of columns.
        values = bounds[..., leads - 1].transpose(3, 2, 0, 1).reshape(len(leads), -1)
        columns = self._get_columns(method="predict_interval", coverage=coverage)
        return pd.DataFrame(values, fh.to_absolute_index(self.cutoff), columns)

    def _bounds(self, horizon: int, history: Any, coverage: float) -> list[Floats]:
        if coverage == 0:  # how sktime asks for the median
            return [np.atleast_2d(self.forecaster_.predict(horizon, history))] * 2
        bounds = self.forecaster_.predict_interval(horizon, history, coverage=coverage)
        return [np.atleast_2d(bound) for bound in bounds]

    def _leads(self, fh: Any) -> Any:
        return np.asarray(fh.to_relative(self.cutoff), dtype=int)

    def _samples(self, cutoff: Any = None) -> pd.DataFrame:
        """The history up to ``cutoff``. sktime has matched its columns and its rate."""
        history = self._history
        if cutoff is not None:
            history = history[history.index <= cutoff[0]]
        return pd.DataFrame(history.to_numpy(np.float64))

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return settings for sktime's own checks."""
        return [{}, {"n_jobs": 1}]


def _refuse_holes(y: pd.DataFrame) -> None:
    """sktime counts the steps of an integer index as time, so its holes are gaps too."""
    if y.index.dtype.kind in "iu":
        has_holes = len(np.unique(np.diff(y.index))) > 1
    else:
        has_holes = len(on_grid(y).values) > len(y)
    if has_holes:
        raise ValueError(
            "The index of y has holes, or the new samples do not follow the known ones directly. "
            "Pass the samples in between, filled with fill_gaps if need be, or fit again."
        )
