"""The curves of cross mapping, in both directions."""

from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice
from sklchaos.measures import CrossMappingResult, cross_mapping
from sklchaos.plotting._base import BLUE, GREY, ORANGE, Display, add_legend, label_axes


class CrossMappingDisplay(Display):
    """The skill of cross mapping in each direction, against the library's size or the lag.

    Parameters
    ----------
    forth, back : CrossMappingResult
        From ``cross_mapping(x, y)`` and ``cross_mapping(y, x)``.
    curve : {"convergence", "lag"}, default="convergence"
        A true cause is estimated ever better as the library grows, and best at a lag near 0 or
        above it.
    names : (str, str), default=("x", "y")
        What the legend calls the two series.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.plotting import CrossMappingDisplay
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> CrossMappingDisplay.from_series(x, np.roll(x, 1) + noise).forth.p_value < 0.05
    True
    """

    def __init__(
        self,
        forth: CrossMappingResult,
        back: CrossMappingResult,
        *,
        curve: str = "convergence",
        names: Sequence[str] = ("x", "y"),
    ) -> None:
        check_choice("curve", curve, ["convergence", "lag"])
        self.forth, self.back, self.curve, self.names = forth, back, curve, names

    @classmethod
    def from_series(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        *,
        curve: str = "convergence",
        names: Sequence[str] = ("x", "y"),
        ax: Any = None,
        **options: Any,
    ) -> Self:
        """Cross map in both directions and draw the curves.

        Parameters
        ----------
        x, y : array-like of shape (time,)
            Two series of the same moments.
        curve, names
            As for the class.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            For :func:`~sklchaos.measures.cross_mapping`.
        """
        results = cross_mapping(x, y, **options), cross_mapping(y, x, **options)
        return cls(*results, curve=curve, names=names).plot(ax)

    def _draw(self, ax: Any) -> None:
        by_lag, lines, labels = self.curve == "lag", [], []
        directions = (self.forth, self.names, BLUE), (self.back, self.names[::-1], ORANGE)
        for result, (cause, effect), color in directions:
            by_size = result.library_sizes, result.skill_by_size
            points = (result.lags, result.skill_by_lag) if by_lag else by_size
            lines += ax.plot(*points, color=color, marker="o", markersize=4)
            labels.append(f"{cause} drives {effect}: p = {result.p_value:.2g}")
        if by_lag:
            ax.axvline(0, color=GREY, linewidth=0.8)
        else:
            ax.set_xscale("log")
        ax.set_ylim(top=1.02)
        add_legend(ax, lines, labels)
        across = "Lag from the cause to the state (samples)" if by_lag else "States in the library"
        label_axes(ax, across, "Skill (correlation)")
