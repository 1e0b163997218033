"""Pictures of scaling: fluctuations, the multifractal spectrum and the correlation sum."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.optional import require
from sklchaos._core.series import Floats
from sklchaos.measures import (
    CorrelationDimensionResult,
    DFAResult,
    MultifractalResult,
    correlation_dimension,
    dfa,
    multifractal_dfa,
)
from sklchaos.plotting._base import BLUE, GREY, ORANGE, Display, add_legend, add_note, label_axes


class FluctuationDisplay(Display):
    """Detrended fluctuations against the scale, with the fitted power laws.

    Parameters
    ----------
    result : DFAResult or MultifractalResult
        From :func:`~sklchaos.measures.dfa`, or from :func:`~sklchaos.measures.multifractal_dfa`
        for one line per moment.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.plotting import FluctuationDisplay
    >>> noise = np.random.default_rng(0).normal(size=5000)
    >>> round(FluctuationDisplay.from_series(noise).result.alpha, 1)
    0.5
    """

    def __init__(self, result: DFAResult | MultifractalResult) -> None:
        self.result = result

    @classmethod
    def from_series(cls, x: ArrayLike, *, ax: Any = None, **options: Any) -> Self:
        """Run detrended fluctuation analysis and draw it.

        Parameters
        ----------
        x : array-like of shape (time,)
            The series.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to :func:`~sklchaos.measures.dfa`.
        """
        return cls(dfa(x, **options)).plot(ax)

    def _draw(self, ax: Any) -> None:
        result = self.result
        scales = result.scales.astype(np.float64)
        ax.set(xscale="log", yscale="log")
        label_axes(ax, "Scale (samples)", "Fluctuation (units of the series)")
        if not np.any(result.fluctuations > 0):
            add_note(ax, "The series has no fluctuations.")
        elif isinstance(result, DFAResult):
            ax.plot(scales, result.fluctuations, "o", color=BLUE, markersize=4)
            line = _power_law(ax, scales, result.fluctuations, result.alpha, ORANGE)
            add_legend(ax, [line], [f"α = {result.alpha:.2f}"])
        else:
            shades = require("matplotlib.cm", "plot").ScalarMappable(cmap="viridis")
            colors = shades.to_rgba(result.q)
            for values, slope, color in zip(result.fluctuations, result.hurst, colors, strict=True):
                ax.plot(scales, values, "o", color=color, markersize=3)
                _power_law(ax, scales, values, slope, color)
            ax.figure.colorbar(shades, ax=ax, label="Moment q")


class MultifractalDisplay(Display):
    """The singularity spectrum: narrow for a monofractal series, a wide arch for a multifractal.

    Parameters
    ----------
    result : MultifractalResult
        From :func:`~sklchaos.measures.multifractal_dfa`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.plotting import MultifractalDisplay
    >>> noise = np.random.default_rng(0).normal(size=5000)
    >>> MultifractalDisplay.from_series(noise).result.width < 0.3
    True
    """

    def __init__(self, result: MultifractalResult) -> None:
        self.result = result

    @classmethod
    def from_series(cls, x: ArrayLike, *, ax: Any = None, **options: Any) -> Self:
        """Run multifractal detrended fluctuation analysis and draw its spectrum.

        Parameters
        ----------
        x : array-like of shape (time,)
            The series.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to :func:`~sklchaos.measures.multifractal_dfa`.
        """
        return cls(multifractal_dfa(x, **options)).plot(ax)

    def _draw(self, ax: Any) -> None:
        result = self.result
        label_axes(ax, "Singularity strength α", "Dimension f(α)")
        (line,) = ax.plot(result.singularities, result.spectrum, color=GREY, linewidth=1, zorder=1)
        dots = ax.scatter(result.singularities, result.spectrum, c=result.q, cmap="viridis")
        ax.figure.colorbar(dots, ax=ax, label="Moment q")
        # A fixed least width keeps a monofractal's narrow spectrum looking narrow.
        low, high = ax.get_xlim()
        margin = max(0.0, 1 - (high - low)) / 2
        ax.set_xlim(low - margin, high + margin)
        bottom, top = ax.get_ylim()
        ax.set_ylim(min(0, bottom), max(1.05, top))
        add_legend(ax, [line], [f"Width {result.width:.2f}"], loc="lower center")


class CorrelationSumDisplay(Display):
    """The correlation sum against the radius, with the fitted range and the dimension.

    Parameters
    ----------
    result : CorrelationDimensionResult
        From :func:`~sklchaos.measures.correlation_dimension`.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.plotting import CorrelationSumDisplay
    >>> round(CorrelationSumDisplay.from_series(simulate("henon", 2000)[0]).result.value, 1)
    1.2
    """

    def __init__(self, result: CorrelationDimensionResult) -> None:
        self.result = result

    @classmethod
    def from_series(cls, x: ArrayLike, *, ax: Any = None, **options: Any) -> Self:
        """Estimate the correlation dimension and draw its sum.

        Parameters
        ----------
        x : array-like of shape (time,) or (channels, time)
            The series.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to :func:`~sklchaos.measures.correlation_dimension`.
        """
        return cls(correlation_dimension(x, **options)).plot(ax)

    def _draw(self, ax: Any) -> None:
        result = self.result
        filled = result.correlation_sum > 0
        radii, sums = result.radii[filled], result.correlation_sum[filled]
        ax.set(xscale="log", yscale="log")
        ax.plot(radii, sums, "o", color=BLUE, markersize=3)
        label_axes(ax, "Radius (standard deviations)", "Share of closer pairs")
        if result.reason:
            add_note(ax, f"No dimension. {result.reason}")
            return
        low, high = result.fit_range
        fitted = (radii >= low) & (radii <= high)
        band = ax.axvspan(low, high, color=ORANGE, alpha=0.15, lw=0)
        line = _power_law(ax, radii[fitted], sums[fitted], result.value, ORANGE)
        add_legend(ax, [band, line], ["Fitted range", f"D = {result.value:.2f}"], loc="lower right")


def _power_law(ax: Any, x: Floats, y: Floats, exponent: float, color: Any) -> Any:
    """Draw the power law with this exponent through the middle of the points."""
    residuals = np.log(y[y > 0]) - exponent * np.log(x[y > 0])
    factor = np.exp(residuals.mean()) if len(residuals) else np.nan
    return ax.plot(x, factor * x**exponent, "--", color=color)[0]
