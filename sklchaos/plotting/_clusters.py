"""A map of recordings and their clusters."""

from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklchaos.plotting._base import COLORS, Display, add_legend, label_axes

MARKERS = "os^Dv"
MAX_LEGEND = 20


class ClusterDisplay(Display):
    """A dot for each recording at its first two coordinates, and each cluster's number.

    :meth:`sklchaos.ChaosClusterer.plot` makes it. Clusters that overlap here may lie apart in the
    other coordinates.

    Parameters
    ----------
    coordinates : array of shape (recordings, coordinates)
        As ``transform`` gives them.
    labels : array of shape (recordings,)
        The clusters.
    color_by : array of shape (recordings,), optional
        Other labels to colour by, such as a diagnosis or the subjects.

    Examples
    --------
    >>> from sklchaos.plotting import ClusterDisplay
    >>> len(ClusterDisplay([[0, 0], [0, 1], [5, 5]], [0, 0, 1]).plot().ax_.collections)
    2
    """

    def __init__(
        self, coordinates: ArrayLike, labels: ArrayLike, color_by: ArrayLike | None = None
    ) -> None:
        self.coordinates, self.labels, self.color_by = coordinates, labels, color_by

    def _draw(self, ax: Any) -> None:
        points = pd.DataFrame(np.asarray(self.coordinates)).reindex(columns=[0, 1], fill_value=0)
        labels = np.asarray(self.labels)
        colors = labels if self.color_by is None else np.asarray(self.color_by)
        if not labels.shape == colors.shape == (len(points),):
            raise ValueError(f"The labels need one entry for each of the {len(points)} recordings.")
        kinds, styles = points.groupby(colors, dropna=False), cycle(product(MARKERS, COLORS))
        dots = {
            f"cluster {kind}" if self.color_by is None else str(kind): ax.scatter(
                own[0], own[1], 14, color, marker=marker, alpha=0.7, linewidths=0
            )
            for (kind, own), (marker, color) in zip(kinds, styles, strict=False)
            if own[0].notna().any()
        }
        for label, centre in points.groupby(labels).median().dropna().iterrows():
            ax.annotate(str(label), tuple(centre), ha="center", va="center", weight="bold")
        if len(dots) <= MAX_LEGEND:
            add_legend(ax, list(dots.values()), list(dots))
        ax.set_aspect("equal", "datalim")
        label_axes(ax, "coordinate 1", "coordinate 2")
