"""Turning ECGs the same way up."""

from typing import Any

from sklchaos._core.batch import Batch
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.series import Floats
from sklchaos.measures._cycles import check_ecg_dt, polarity


@with_constructor
class PolarityCorrector(SeriesTransformer):
    """Invert each ECG channel whose QRS complexes point down.

    Every two seconds of the QRS band vote for their larger extreme, so that baseline wander, an
    artefact or a few ectopic beats do not decide. An ECG and its inverse give the same output. A
    lead whose complexes point down by nature, such as aVR, is turned up too.

    Parameters
    ----------
    dt : float, optional
        Seconds between samples. Recordings state their own.

    Examples
    --------
    >>> import numpy as np
    >>> from sleepecg import get_toy_ecg
    >>> from sklchaos.preprocessing import PolarityCorrector
    >>> ecg, rate = get_toy_ecg()
    >>> upright = PolarityCorrector(dt=1 / rate).fit_transform([-ecg])[0]
    >>> np.array_equal(upright, ecg)
    True
    """

    dt: float | None = None

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_ecg_dt(self._dt())

    def _transform_recording(self, windows: Floats) -> Floats:
        return windows * polarity(windows, self._dt())[:, None]
