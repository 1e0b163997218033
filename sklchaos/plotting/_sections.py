"""The picture of a Poincaré section or of a return map."""

from typing import Any

import numpy as np

from sklchaos.measures import SectionResult
from sklchaos.plotting._base import BLUE, GREY, Display, add_note, label_axes

MAX_POINTS = 50_000
# The axes span at least this share of the series' range, so that the rounding of a cycle's single
# point is not magnified into a pattern.
MIN_SPAN = 0.05


class SectionDisplay(Display):
    """The first two coordinates of a section, or its only one against its next value.

    Parameters
    ----------
    section : SectionResult
        From :func:`~sklchaos.measures.poincare_section` or :func:`~sklchaos.measures.return_map`.
        Its first 50,000 points are drawn.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.measures import return_map
    >>> from sklchaos.plotting import SectionDisplay
    >>> SectionDisplay(return_map(simulate("lorenz", 5000)[2])).plot().ax_.get_ylabel()
    'Maximum n + 1'
    """

    _figure_size = (4.5, 4.2)

    def __init__(self, section: SectionResult) -> None:
        self.section = section

    def _draw(self, ax: Any) -> None:
        points, labels = self.section.points[:2, :MAX_POINTS], self.section.labels[:2]
        if len(points) == 1:
            points = np.array([points[0, :-1], points[0, 1:]])
            labels = (f"{labels[0]} at crossing k", f"{labels[0]} at crossing k + 1")
        label_axes(ax, *labels)
        if self.section.reason:
            add_note(ax, self.section.reason)
            return
        ax.plot(*points, ".", color=BLUE, ms=np.clip(120 / np.sqrt(points.shape[1]), 1, 6), mew=0)
        halves = MIN_SPAN / 2 * np.resize(self.section.ranges, 2)
        for values, half, set_limits in zip(
            points, halves, (ax.set_xlim, ax.set_ylim), strict=True
        ):
            if np.ptp(values) < half:
                set_limits(values.mean() - half, values.mean() + half)
        # A return map meets the diagonal where a cycle repeats itself.
        if np.isin(points[1], points[0]).mean() > 0.5:
            ax.axline((points[0, 0],) * 2, slope=1, color=GREY, linewidth=0.8, zorder=0)
