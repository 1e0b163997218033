"""The picture of a model's findings."""

import textwrap
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from sklchaos._core.optional import require
from sklchaos._core.series import Floats
from sklchaos.plotting._base import BLUE, COLORS, add_note, label_axes

# So many letters of class names fit side by side under a panel.
LETTERS_ACROSS = 24


class ExplanationDisplay:
    """A panel for each finding, with a dot for each subject and a bar for each class's median.

    :meth:`sklchaos.Explanation.plot` and :meth:`sklchaos.Differences.plot_subjects` make it.

    Parameters
    ----------
    values : DataFrame
        A column for each finding, indexed by the target.
    titles : sequence of str
        What each column is.
    is_number : bool, default=False
        Whether the target is a number, and not a class.
    subjects : sequence, optional
        The subject of each row. A line joins the rows of one subject.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklchaos.plotting import ExplanationDisplay
    >>> values = pd.DataFrame({"std": [1.0, 1.2, 2.1, 2.4]}, ["calm", "calm", "tense", "tense"])
    >>> len(ExplanationDisplay(values, ["standard deviation"]).plot().ax_)
    1
    """

    def __init__(
        self,
        values: pd.DataFrame,
        titles: Sequence[str],
        is_number: bool = False,
        *,
        subjects: Sequence[Any] | None = None,
    ) -> None:
        self.values, self.titles, self.is_number = values, titles, is_number
        self.subjects = subjects

    def plot(self, ax: Any = None) -> Self:
        """Draw, and keep the list of axes as ``ax_`` and their figure as ``figure_``.

        Parameters
        ----------
        ax : sequence of matplotlib.axes.Axes, optional
            One for each finding. The default is a new figure.
        """
        count = max(len(self.titles), 1)
        if ax is None:
            pyplot, n_rows = require("matplotlib.pyplot", "plot"), -(-count // 5)
            n_columns = -(-count // n_rows)
            figure = pyplot.figure(figsize=(2.8 * n_columns, 3.4 * n_rows), layout="constrained")
            ax = [figure.add_subplot(n_rows, n_columns, k + 1) for k in range(count)]
        self.ax_ = list(np.ravel(ax))
        if len(self.ax_) < count:
            raise ValueError(f"{count} findings need as many axes, got {len(self.ax_)}.")
        self.figure_ = self.ax_[0].figure
        if not self.titles:
            add_note(self.ax_[0], "Nothing beats chance.")
        for panel, title, (_, values) in zip(
            self.ax_, self.titles, self.values.items(), strict=False
        ):
            panel.set_title(textwrap.fill(title, 34), size="small", parse_math=False)
            if self.is_number:
                places = values.index.to_numpy()
                panel.plot(places, values, ".", color=BLUE, alpha=0.6)
                label_axes(panel, str(values.index.name or "target"), "")
            else:
                places = _draw_classes(panel, values)
            if self.subjects is not None:
                _join_subjects(panel, places, values.to_numpy(), self.subjects)
        return self


def _draw_classes(ax: Any, values: pd.Series) -> Floats:
    """Return where each value was put along the axis of the classes."""
    codes, labels = pd.factorize(values.index, sort=True)
    places = codes + np.random.default_rng(0).uniform(-0.2, 0.2, len(values))
    for place in range(len(labels)):
        own = values[codes == place]
        ax.plot(places[codes == place], own, ".", color=COLORS[place % len(COLORS)], alpha=0.6)
        ax.hlines(own.median(), place - 0.3, place + 0.3, color="black")
    words = [str(label) for label in labels]
    is_crowded = len(words) * max(map(len, words)) > LETTERS_ACROSS
    ax.set_xticks(range(len(words)), words, parse_math=False, rotation=90 * is_crowded)
    return places


def _join_subjects(ax: Any, places: Floats, values: Floats, subjects: Sequence[Any]) -> None:
    points = pd.DataFrame({"x": places, "y": values, "subject": list(subjects)}).sort_values("x")
    for _, own in points[points.duplicated("subject", keep=False)].groupby("subject"):
        ax.plot(own["x"], own["y"], color="0.8", linewidth=0.6, zorder=1)
