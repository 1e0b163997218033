"""The four pictures behind a diagnosis."""

from typing import Any

import numpy as np

from sklchaos.measures._signal import excerpt
from sklchaos.plotting._base import BLUE, PanelDisplay, label_axes, time_unit
from sklchaos.plotting._divergence import DivergenceDisplay
from sklchaos.plotting._state_space import AttractorDisplay, RecurrenceDisplay

# The recurrence plot spans this many delays, beyond which its lines blur.
RECURRENCE_DELAYS = 200
DELAYS_PER_EVENT = 12


class DiagnosisDisplay(PanelDisplay):
    """The series, its attractor, its recurrence plot and its divergence curve, under the verdict.

    Parameters
    ----------
    diagnosis : Diagnosis
        From :func:`~sklchaos.diagnose`.
    unit : str, optional
        The unit of its ``dt``.

    Attributes
    ----------
    axes_ : dict of str to matplotlib Axes
        ``"series"``, ``"attractor"``, ``"recurrence"`` and ``"divergence"``. A constant or very
        short series has only the first.

    Examples
    --------
    >>> from sklchaos import diagnose
    >>> from sklchaos.datasets import simulate
    >>> display = diagnose(simulate("henon", 1000)[0]).plot()
    >>> list(display.axes_)
    ['series', 'attractor', 'recurrence', 'divergence']
    """

    _figure_size = (11.0, 6.0)

    def __init__(self, diagnosis: Any, *, unit: str | None = None) -> None:
        self.diagnosis, self.unit = diagnosis, unit

    def _draw(self, figure: Any) -> dict[str, Any]:
        z, dt, fit = self.diagnosis.series, self.diagnosis.dt, self.diagnosis.lyapunov
        panels = [["series"] * 3, ["attractor", "recurrence", "divergence"]][: 2 if fit else 1]
        axes = figure.subplot_mosaic(panels, height_ratios=[1, 2][: len(panels)])
        figure.suptitle(self.diagnosis.headline)

        unit = time_unit(dt, self.unit)
        axes["series"].plot(dt * np.arange(len(z)), z, color=BLUE, linewidth=0.5)
        axes["series"].margins(x=0)
        label_axes(axes["series"], f"Time ({unit})", "Standardised value")
        if fit:
            # The delay of a sequence of events is a whole interval, too long for the waveform.
            delay = max(1, fit.delay // DELAYS_PER_EVENT) if fit.sequence else fit.delay
            AttractorDisplay.from_series(z, delay=delay, ax=axes["attractor"])
            part = excerpt(z, RECURRENCE_DELAYS * delay)
            # A picture compares with no other, so the nearest rate will do.
            options = {"dimension": fit.dimension, "delay": delay, "dither": False}
            RecurrenceDisplay.from_series(
                part, dt=dt, unit=unit, size=2000, ax=axes["recurrence"], **options
            )
            DivergenceDisplay(fit, unit=self.unit).plot(axes["divergence"])
        return axes
