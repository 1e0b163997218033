"""A series with its changes of dynamics, or with its anomalies."""

from typing import Any

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.plotting._base import BLUE, COLORS, GREY, ORANGE, PanelDisplay, label_axes

# A longer series is drawn as the extremes of this many stretches, which looks the same.
MAX_STRETCHES = 20_000
MAX_CHANNELS_DRAWN = 8
# Standard deviations between stacked channels.
SPACING = 6
TINY = np.finfo(float).tiny


class ChangeDisplay(PanelDisplay):
    """A series with a line at each change and a shade for each state, above the evidence.

    Parameters
    ----------
    changes : Changes
        From :func:`~sklchaos.find_changes`. Of several channels the first eight are drawn, each
        standardised.
    unit : str, optional
        The unit of its ``dt``.

    Attributes
    ----------
    axes_ : dict of str to matplotlib Axes
        ``"series"`` and ``"scores"``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import find_changes
    >>> x = np.random.default_rng(0).normal(size=600) * np.repeat([1, 3], 300)
    >>> list(find_changes(x).plot().axes_)
    ['series', 'scores']
    """

    def __init__(self, changes: Any, *, unit: str | None = None) -> None:
        self.changes, self.unit = changes, unit

    def _draw(self, figure: Any) -> dict[str, Any]:
        changes = self.changes
        axes = _draw_series(figure, changes._series, self.unit)
        series, scores = axes.values()
        scores.plot(*_outline(changes.scores, changes._series), color=BLUE)
        scores.axhline(1, color=GREY, linestyle="--", linewidth=1)
        scores.set_ylim(bottom=0)
        for start, end, state in (
            changes.table.itertuples(index=False) if len(changes.points) else ()
        ):
            series.axvspan(start, end, color=COLORS[state % len(COLORS)], alpha=0.15, linewidth=0)
        for ax in series, scores:
            ax.vlines(changes.times, 0, 1, color=ORANGE, transform=ax.get_xaxis_transform())
        return axes


class AnomalyDisplay(PanelDisplay):
    """A series with its anomalies shaded, above the score of each of its strangest stretches.

    Parameters
    ----------
    anomalies : Anomalies
        From :func:`~sklchaos.find_anomalies`. Of several channels the first eight are drawn, each
        standardised.
    unit : str, optional
        The unit of its times.

    Attributes
    ----------
    axes_ : dict of str to matplotlib Axes
        ``"series"`` and ``"scores"``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import find_anomalies
    >>> list(find_anomalies(np.random.default_rng(0).normal(size=600)).plot().axes_)
    ['series', 'scores']
    """

    def __init__(self, anomalies: Any, *, unit: str | None = None) -> None:
        self.anomalies, self.unit = anomalies, unit

    def _draw(self, figure: Any) -> dict[str, Any]:
        axes = _draw_series(figure, self.anomalies._series, self.unit)
        series, scores = axes.values()
        for row in self.anomalies.table.itertuples():
            # The edge keeps a stretch in sight that is narrower than a pixel.
            color = ORANGE if row.anomaly else GREY
            scores.bar(
                row.start, row.score, row.end - row.start, align="edge", color=color, ec=color
            )
            if row.anomaly:
                series.axvspan(row.start, row.end, color=ORANGE, alpha=0.3)
        return axes


def _draw_series(figure: Any, series: Any, unit: str | None) -> dict[str, Any]:
    """Draw the channels above an empty pair of axes for scores."""
    axes = figure.subplot_mosaic([["series"], ["scores"]], height_ratios=[2, 1], sharex=True)
    signal = series.signal[:MAX_CHANNELS_DRAWN]
    if len(signal) > 1:
        known, levels = np.ma.masked_invalid(signal), -SPACING * np.arange(len(signal))
        known -= known.mean(axis=1, keepdims=True)
        signal = (known / (known.std(axis=1, keepdims=True) + TINY)).filled(np.nan) + levels[
            :, None
        ]
        axes["series"].set_yticks(levels, series.channel_names[: len(signal)], parse_math=False)
    for channel in signal:
        axes["series"].plot(*_outline(channel, series), color=BLUE, linewidth=0.5)
    label_axes(axes["series"], "", "Value" if len(signal) == 1 else "Channel")
    label_axes(axes["scores"], f"Time ({unit or series.unit})", "Score")
    for ax in axes.values():
        ax.margins(x=0)
    return axes


def _outline(values: Floats, series: Any) -> tuple[Floats, Floats]:
    starts = np.arange(0, len(values), -(-len(values) // MAX_STRETCHES))
    extremes = [extreme.reduceat(values, starts) for extreme in (np.fmin, np.fmax)]
    return np.repeat(series.times_of(starts), 2), np.column_stack(extremes).ravel()
