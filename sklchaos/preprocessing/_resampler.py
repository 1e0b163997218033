"""Bringing recordings to one sampling rate."""

from dataclasses import replace
from typing import Any

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_positive
from sklchaos._core.descriptions.description import Description
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.resampling import resample, resampled_length, resampling_ratio
from sklchaos._core.series import Floats

# Upsampling that would return more values than this, 8 GiB of them, is refused.
MAX_VALUES = 2**30


@with_constructor
class Resampler(SeriesTransformer):
    """Change the sampling interval, with a polyphase filter against aliasing.

    Line lengths, delays and entropies all count samples, so they compare only at one rate. The
    first sample keeps its time. As the first step of a pipeline, it lets a model take
    Recordings of any rate down to the new one.

    Parameters
    ----------
    dt : float, optional
        Time between the input's samples: 360 Hz is ``1 / 360``. Recordings state their own.
    new_dt : float
        Time between the output's samples. The ratio of the two is met to one part in 10,000.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.preprocessing import Resampler
    >>> Resampler(dt=1 / 360, new_dt=1 / 250).fit_transform(np.zeros((4, 720))).shape
    (4, 500)
    """

    dt: float | None = None
    new_dt: float | None = None

    def _learn(self, recordings: Batch, y: Any) -> None:
        resampling_ratio(self._dt(), self._new_dt())

    def _new_dt(self) -> float:
        return check_positive("new_dt", self.new_dt)

    def _coarsest_dt(self) -> float:
        return self._new_dt()

    def _length_out(self, length: int) -> int:
        return resampled_length(length, self._dt(), self._new_dt())

    def _describe_output(self, description: Description) -> Description:
        return replace(description, dt=description.dt and self._new_dt())

    def _transform(self, recordings: Batch) -> Any:
        recordings.require_length(2, "resampling")
        growth = self._dt() / self._new_dt()
        values = recordings.shapes.prod(axis=1).sum() * growth
        if growth > 1 and values > MAX_VALUES:
            raise ValueError(
                f"new_dt={self.new_dt:g} would give {values:,.0f} values, and the limit is "
                f"{MAX_VALUES:,}. Use a larger new_dt, or fewer recordings at a time."
            )
        return super()._transform(recordings)

    def _transform_recording(self, windows: Floats) -> Floats:
        return resample(windows, self._dt(), self._new_dt())
