"""The divergence curve behind a Lyapunov exponent."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.series import one_recording
from sklchaos.measures import LyapunovResult, largest_lyapunov
from sklchaos.plotting._base import (
    BLUE,
    ORANGE,
    Display,
    add_legend,
    add_note,
    label_axes,
    time_unit,
)


class DivergenceDisplay(Display):
    """The mean log distance of neighbours over time, with the fitted range and the exponent.

    Where there is no exponent, the reason is written on the plot.

    Parameters
    ----------
    result : LyapunovResult
        From :func:`~sklchaos.measures.largest_lyapunov`.
    unit : str, optional
        The unit of its ``dt``.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.plotting import DivergenceDisplay
    >>> display = DivergenceDisplay.from_series(simulate("henon", 2000)[0])
    >>> round(display.result.exponent, 1)
    0.4
    """

    def __init__(self, result: LyapunovResult, *, unit: str | None = None) -> None:
        self.result, self.unit = result, unit

    @classmethod
    def from_series(
        cls,
        x: ArrayLike,
        *,
        dt: float | None = None,
        unit: str | None = None,
        ax: Any = None,
        **options: Any,
    ) -> Self:
        """Estimate the exponent and draw its curve.

        Parameters
        ----------
        x : array-like of shape (time,) or (channels, time)
            The series.
        dt : float, optional
            The sampling interval: by default a Recording's, or 1.
        unit : str, optional
            The unit of ``dt``.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to :func:`~sklchaos.measures.largest_lyapunov`.
        """
        if unit is None and dt is None and one_recording(x).dt:
            unit = "s"
        return cls(largest_lyapunov(x, dt, **options), unit=unit).plot(ax)

    def _draw(self, ax: Any) -> None:
        result, unit = self.result, time_unit(self.result.dt, self.unit)
        start, stop = result.fit_range
        # The horizon is generous, and would squeeze the climb into a corner.
        embedding_window = result.dimension * result.delay
        reach = 15 * embedding_window if np.isnan(stop) else 6 * stop
        shown = slice(np.searchsorted(result.lags, reach) + 1)
        lags, curve = result.lags[shown], result.divergence[shown]
        ax.plot(lags * result.dt, curve, color=BLUE, marker="o", markersize=2.5)
        label_axes(ax, f"Time ({unit})", "Mean log distance (nats)")
        # The ripples of a flat curve must not be stretched into a climb.
        low, high = ax.get_ylim()
        ax.set_ylim(min(low, high - 2), high + 0.1)
        if result.reason:
            add_note(ax, f"No exponent. {result.reason}")
            return
        handles, labels = [], []
        if np.isnan(stop):  # The exponent is the fitted model's alone.
            start, stop = 0, embedding_window
        else:
            span = start * result.dt, stop * result.dt
            handles, labels = [ax.axvspan(*span, color=ORANGE, alpha=0.15, lw=0)], ["Fitted range"]
        at = np.linspace(start, stop, 16)
        level = np.interp(at, lags, curve).mean()
        ends = np.array([start, stop + (stop - start) / 2])
        line = level + result.exponent * result.dt * (ends - at.mean())
        handles += ax.plot(ends * result.dt, line, "--", color=ORANGE)
        per = unit.removesuffix("s") if self.unit is None else unit
        interval = "95%: {:.3g} to {:.3g}".format(*result.interval)
        labels.append(f"λ = {result.exponent:.3g} nats / {per}\n({interval})")
        add_legend(ax, handles, labels, loc="lower right")
