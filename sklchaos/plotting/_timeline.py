"""Values of successive windows against time: RQA measures, probabilities and episodes."""

from collections.abc import Sequence
from itertools import cycle, product
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.series import dt_of
from sklchaos.measures import sliding_rqa
from sklchaos.measures._recurrence import RQA_MEASURES
from sklchaos.plotting._base import COLORS, Display, add_legend, label_axes, time_unit

# A step of over this many usual ones is a hole.
HOLE_STEPS = 1.9


class TimelineDisplay(Display):
    """One line for each column of a table whose index is time.

    Parameters
    ----------
    table : DataFrame
        Such as :func:`~sklchaos.measures.sliding_rqa` returns.
    label : str, default="Value"
        What the columns measure.
    unit : str, default="samples"
        The unit of the index.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.plotting import TimelineDisplay
    >>> TimelineDisplay.from_rqa(simulate("henon", 1000)[0], 200).table.shape
    (17, 2)
    """

    _figure_size = (8.0, 3.0)

    def __init__(self, table: pd.DataFrame, *, label: str = "Value", unit: str = "samples") -> None:
        self.table, self.label, self.unit = table, label, unit

    @classmethod
    def from_rqa(
        cls,
        x: ArrayLike,
        window: int,
        step: int | None = None,
        *,
        measures: str | Sequence[str] = ("det", "lam"),
        dt: float | None = None,
        unit: str | None = None,
        ax: Any = None,
        **options: Any,
    ) -> Self:
        """Draw RQA measures over a sliding window.

        Parameters
        ----------
        x : array-like of shape (time,) or (channels, time)
            The series.
        window : int
            Samples in a window.
        step : int, optional
            Samples from one window to the next. The default is a quarter of the window.
        measures : str or sequence of str, default=("det", "lam")
            Fields of :class:`~sklchaos.measures.RQAResult`. They share one axis, so draw those of
            unlike size apart.
        dt : float, optional
            The sampling interval. A Recording states its own; otherwise it is 1.
        unit : str, optional
            The unit of ``dt``.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to :func:`~sklchaos.measures.sliding_rqa`.
        """
        names = [measures] if isinstance(measures, str) else list(measures)
        for name in names:
            check_choice("Each of measures", name, RQA_MEASURES)
        step = max(1, window // 4) if step is None else step
        table = sliding_rqa(x, window, step, dt=dt, **options)[names]
        if (times := _event_times(x, dt)) is not None:
            centres = np.interp(table.index, np.arange(len(times)), times)
            table = table.set_axis(pd.Index(centres, name="time"))
        return cls(table, label="RQA measure", unit=_unit_of(x, dt, unit)).plot(ax)

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        x: ArrayLike,
        *,
        dt: float | None = None,
        unit: str | None = None,
        ax: Any = None,
    ) -> Self:
        """Draw the probability of each class, window by window.

        Parameters
        ----------
        estimator : SegmentClassifier
            A fitted :class:`~sklchaos.SegmentClassifier`.
        x : array-like of shape (time,) or (channels, time)
            One recording.
        dt : float, optional
            The sampling interval. A Recording states its own; otherwise it is 1.
        unit : str, optional
            The unit of ``dt``.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        """
        if not hasattr(estimator, "predict_windows"):
            raise TypeError(
                f"{type(estimator).__name__} does not classify single windows. Wrap the model in "
                "SegmentClassifier(model, Segmenter(window)) and fit that, or use classify_along."
            )
        step = dt_of(x, dt) if _event_times(x, dt) is None else None
        (table,) = estimator.predict_windows([x], step)
        display = cls(table, label="Probability", unit=_unit_of(x, dt, unit)).plot(ax)
        display.ax_.set_ylim(-0.03, 1.03)
        return display

    def _draw(self, ax: Any) -> None:
        styles = cycle(product(("-", "--", ":"), COLORS))
        table = _broken_at_holes(self.table)
        lines = [
            ax.plot(values.index, values.to_numpy(), linestyle=dashes, color=color)[0]
            for (_, values), (dashes, color) in zip(table.items(), styles, strict=False)
        ]
        names = [str(name) for name in self.table.columns]
        add_legend(ax, lines, names, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
        label_axes(ax, f"Time ({self.unit})", self.label)


def _event_times(x: Any, dt: float | None) -> Any:
    return x.times if isinstance(x, Recording) and dt is None else None


def _unit_of(x: Any, dt: float | None, unit: str | None) -> str:
    return time_unit(dt_of(x, dt), unit) if _event_times(x, dt) is None else unit or "s"


def _broken_at_holes(table: pd.DataFrame) -> pd.DataFrame:
    """Put a row of NaN where windows were left out, so that no line is drawn across."""
    if len(table) < 3 or table.index.dtype.kind not in "fiu":
        return table
    steps = np.diff(table.index)
    holes = np.flatnonzero(steps > HOLE_STEPS * np.median(steps))
    blanks = pd.DataFrame(np.nan, table.index[holes] + steps[holes] / 2, table.columns)
    return pd.concat([table, blanks]).sort_index() if len(holes) else table


class EpisodeDisplay(Display):
    """A bar for each episode, with a row for each label, like a hypnogram.

    Parameters
    ----------
    episodes : DataFrame
        With the columns ``label``, ``start`` and ``end``, as from :func:`~sklchaos.classify_along`.
    labels : sequence, optional
        The rows, from the top. By default the labels in the order in which they occur.
    unit : str, default="samples"
        The unit of the times.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklchaos.plotting import EpisodeDisplay
    >>> episodes = pd.DataFrame({"label": ["wake", "sleep"], "start": [0, 9], "end": [9, 60]})
    >>> EpisodeDisplay(episodes, unit="min").plot().ax_.get_xlabel()
    'Time (min)'
    """

    _figure_size = (8.0, 2.5)

    def __init__(
        self, episodes: pd.DataFrame, *, labels: Sequence[Any] | None = None, unit: str = "samples"
    ) -> None:
        self.episodes, self.labels, self.unit = episodes, labels, unit

    def _draw(self, ax: Any) -> None:
        labels = list(self.episodes["label"].unique() if self.labels is None else self.labels)
        for row, (label, color) in enumerate(zip(labels, cycle(COLORS))):
            own = self.episodes[self.episodes["label"] == label]
            bars = list(zip(own["start"], own["end"] - own["start"], strict=True))
            ax.broken_barh(bars, (row - 0.4, 0.8), color=color)
        ax.set_yticks(range(len(labels)), [str(label) for label in labels], parse_math=False)
        ax.set_ylim(len(labels) - 0.5, -0.5)
        label_axes(ax, f"Time ({self.unit})", "Class")
