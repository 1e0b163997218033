"""The picture of why one recording got its answer."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklchaos.plotting._base import GREY, ORANGE, Display, label_axes


class ReasonsDisplay(Display):
    """Channels one above the other, shaded where an answer rests on them.

    :meth:`sklchaos.Reasons.plot` makes it.

    Parameters
    ----------
    channels : mapping
        The samples of each channel, by its name.
    profile : DataFrame
        The ``effect`` of each stretch of a ``channel`` from ``start`` to ``end``. An effect of 1
        gives the full shade.
    moments : DataFrame, optional
        Stretches to put a frame around, in the same form.
    dt : float, optional
        Seconds between samples. Without it, times are in samples.
    title : str, default=""
        The answer.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklchaos.plotting import ReasonsDisplay
    >>> profile = pd.DataFrame({"channel": ["x"], "start": [1], "end": [3], "effect": [0.8]})
    >>> ReasonsDisplay({"x": [0, 0, 5, 0, 0]}, profile).plot().ax_.get_xlabel()
    'time (samples)'
    """

    _figure_size = (8.0, 3.6)

    def __init__(
        self,
        channels: Mapping[str, ArrayLike],
        profile: pd.DataFrame,
        moments: pd.DataFrame | None = None,
        dt: float | None = None,
        title: str = "",
    ) -> None:
        self.channels, self.profile, self.moments = channels, profile, moments
        self.dt, self.title = dt, title

    def _draw(self, ax: Any) -> None:
        places = {name: -place for place, name in enumerate(self.channels)}
        for name, values in self.channels.items():
            series = pd.Series(np.asarray(values, np.float64))
            scaled = (series - series.min()) / (series.max() - series.min() or 1) - 0.5
            times = np.arange(len(series)) * (self.dt or 1)
            ax.plot(times, places[name] + 0.8 * scaled, color=GREY, linewidth=0.7)

        def box(row: Any, **style: Any) -> None:
            ax.broken_barh(
                [(row.start, row.end - row.start)], (places[row.channel] - 0.45, 0.9), **style
            )

        for row in self.profile.itertuples():
            box(row, facecolor=ORANGE, linewidth=0, alpha=float(np.clip(row.effect, 0, 1)) / 2)
        for row in () if self.moments is None else self.moments.itertuples():
            box(row, facecolor="none", edgecolor=ORANGE, linewidth=1.5)
        ax.set_yticks(list(places.values()), list(places), parse_math=False)
        ax.set_title(textwrap.fill(self.title, 100), size="small", parse_math=False)
        ax.margins(x=0)
        label_axes(ax, f"time ({'s' if self.dt else 'samples'})", "")
