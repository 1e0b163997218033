"""Bringing recordings to one scale."""

from dataclasses import replace
from typing import Any

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice
from sklchaos._core.descriptions.description import Description
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.series import Floats, standardize


@with_constructor
class AmplitudeScaler(SeriesTransformer):
    """Scale each channel of each recording, or of each window, by its own statistics.

    scikit-learn's scalers work down the columns, which here would mix recordings at one instant.
    A flat channel becomes zeros.

    Parameters
    ----------
    method : {"standard", "robust", "minmax"}, default="standard"
        Mean 0 and standard deviation 1; median 0 and a span of 1 from the 1st to the 99th
        percentile, which ignores rare artefacts but counts R peaks; or the range 0 to 1.

    Examples
    --------
    >>> from sklchaos.preprocessing import AmplitudeScaler
    >>> AmplitudeScaler("minmax").fit_transform([[1, 2, 3], [500, 300, 100]])
    array([[0. , 0.5, 1. ],
           [1. , 0.5, 0. ]])
    """

    method: str = "standard"

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_choice("method", self.method, ["standard", "robust", "minmax"])

    def _describe_output(self, description: Description) -> Description:
        return replace(description, units=None)

    def _transform_marked(self, windows: Floats) -> Floats:
        scaled = np.full(windows.shape, np.nan)
        for row in np.ndindex(windows.shape[:-1]):
            if (known := np.isfinite(windows[row])).any():
                scaled[row][known] = self._transform_recording(windows[row][known])
        return scaled

    def _transform_recording(self, windows: Floats) -> Floats:
        scaled = standardize(windows)
        if self.method == "standard":
            return scaled
        extent = np.ptp(scaled, axis=-1, keepdims=True)
        if self.method == "minmax":
            centre, span = scaled.min(axis=-1, keepdims=True), extent
        else:
            low, centre, high = np.percentile(scaled, [1, 50, 99], axis=-1, keepdims=True)
            span = np.where(high > low, high - low, extent)
        return (scaled - centre) / np.where(span > 0, span, 1.0)
