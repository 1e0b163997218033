"""Removing baseline wander and noise."""

from dataclasses import KW_ONLY
from typing import Any

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer, check_positive
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.series import Floats
from sklchaos.measures._signal import bandpass

# A recording need not hold the frequencies of which the filter leaves less than this share.
NEGLIGIBLE_GAIN = 1e-3


@with_constructor
class BandpassFilter(SeriesTransformer):
    """Remove baseline wander below ``low``, noise above ``high``, and mains hum.

    A Butterworth filter runs forwards and backwards, so no peak moves, and a wave at a cutoff keeps
    half its amplitude. The default band suits ECG. Smoothing lengthens the lines of a recurrence
    plot, so give all the recordings that you compare the same filter.

    Parameters
    ----------
    dt : float, optional
        Time between samples. With seconds, the frequencies are in Hz. Recordings state their own.
    low : float or None, default=0.5
        Slower waves are removed. None keeps the baseline.
    high : float or None, default=40.0
        Faster waves are removed. None keeps them.
    notch : float, optional
        One more frequency to remove, such as 50 or 60.
    order : int, default=4
        Order of each cutoff, per pass.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.preprocessing import BandpassFilter
    >>> t = np.arange(5000) / 250
    >>> wave, wander = np.sin(2 * np.pi * 5 * t), 3 + np.sin(2 * np.pi * 0.1 * t)
    >>> clean = BandpassFilter(dt=1 / 250).fit_transform([wave + wander])[0]
    >>> bool(np.abs(clean - wave)[1000:-1000].max() < 0.01)
    True
    """

    dt: float | None = None
    low: float | None = 0.5
    high: float | None = 40.0
    _: KW_ONLY
    notch: float | None = None
    order: int = 4

    def _learn(self, recordings: Batch, y: Any) -> None:
        nyquist = 0.5 / self._dt()
        check_integer("order", self.order, maximum=20)
        given = {name: getattr(self, name) for name in ("low", "high", "notch")}
        if all(frequency is None for frequency in given.values()):
            raise ValueError("low, high and notch are all None, so there is nothing to remove.")
        for name, frequency in given.items():
            if frequency is not None and check_positive(name, frequency) >= nyquist:
                raise ValueError(
                    f"{name}={frequency:g} must be below half the sampling rate, which is "
                    f"{nyquist:g} for dt={self._dt():g}. Lower it or pass {name}=None. dt is the "
                    "time between samples: 250 Hz is 1 / 250."
                )
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError(f"low={self.low:g} must be below high={self.high:g}.")

    def _coarsest_dt(self) -> float | None:
        if self.high is None:
            return None
        # Two passes leave (high / f) ** (2 * order) of a wave of frequency f.
        order = check_integer("order", self.order, maximum=20)
        return 0.5 / (check_positive("high", self.high) * NEGLIGIBLE_GAIN ** (-0.5 / order))

    def _transform_recording(self, windows: Floats) -> Floats:
        return bandpass(windows, self._dt(), self.low, self.high, self.notch, self.order)
