"""What the displays of measures share: the axes, the colours and the labels."""

import textwrap
from collections.abc import Sequence
from typing import Any, Self

from sklchaos._core.optional import require

# The Okabe-Ito colours, which stay apart in the common kinds of colour blindness.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, ORANGE, GREY = COLORS[0], COLORS[1], "0.35"


class Display:
    """Base of the displays that draw on one pair of axes. A subclass defines ``_draw``."""

    _figure_size = (5.5, 4.0)

    def plot(self, ax: Any = None) -> Self:
        """Draw, and keep the axes as ``ax_`` and their figure as ``figure_``.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.
        """
        if ax is None:
            ax = _new_figure(self._figure_size).add_subplot(projection=self._projection())
        self._draw(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _projection(self) -> str | None:
        return None

    def _draw(self, ax: Any) -> None:
        raise NotImplementedError


class PanelDisplay:
    """Base of the displays that fill a figure. A subclass's ``_draw`` returns its axes by name."""

    _figure_size = (9.0, 4.0)

    def plot(self, figure: Any = None) -> Self:
        """Draw, and keep the figure as ``figure_`` and its axes as ``axes_``.

        Parameters
        ----------
        figure : matplotlib Figure or SubFigure, optional
            An empty figure to draw in. The default is a new one.
        """
        self.figure_ = _new_figure(self._figure_size) if figure is None else figure
        self.axes_ = self._draw(self.figure_)
        return self

    def _draw(self, figure: Any) -> dict[str, Any]:
        raise NotImplementedError


def _new_figure(size: tuple[float, float]) -> Any:
    return require("matplotlib.pyplot", "plot").figure(figsize=size, layout="constrained")


def time_unit(dt: float, unit: str | None) -> str:
    """The name of the unit of time, if the user gave none."""
    return unit or ("samples" if dt == 1 else "time units")


def label_axes(ax: Any, x: str, y: str) -> None:
    """Label both axes. Labels hold users' names and units, so a ``$`` in them is no formula."""
    ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)


def add_legend(ax: Any, handles: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
    """Add a legend whose labels are plain text."""
    legend = ax.legend(handles, [""] * len(handles), fontsize="small", **options)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)


def add_note(ax: Any, note: str) -> None:
    """Write why there is no fit into the lower right corner, which a rising curve leaves free."""
    box = {"facecolor": "white", "edgecolor": "0.8", "alpha": 0.9}
    text = textwrap.fill(note, 42)
    ax.text(0.97, 0.04, text, transform=ax.transAxes, ha="right", size="small", bbox=box)
