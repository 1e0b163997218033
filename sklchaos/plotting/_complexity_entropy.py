"""The complexity-entropy plane."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.descriptions.recording import Recording
from sklchaos.measures import (
    complexity_bounds,
    permutation_entropy,
    statistical_complexity,
)
from sklchaos.plotting._base import COLORS, GREY, Display, add_legend, label_axes

MARKERS = "os^Dv"


class ComplexityEntropyDisplay(Display):
    """Series as points of permutation entropy and statistical complexity, within their bounds.

    White noise lies at the lower right, order at the lower left, and chaos near the upper bound.

    Parameters
    ----------
    entropy, complexity : array-like of shape (series,)
        From :func:`~sklchaos.measures.permutation_entropy` and
        :func:`~sklchaos.measures.statistical_complexity`, with the same settings.
    dimension : int
        The samples in their patterns, which sets the bounds.
    labels : array-like of shape (series,), optional
        A name or a class for each series. Those of one label share a colour.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.plotting import ComplexityEntropyDisplay
    >>> X = [simulate("logistic", 3000)[0], np.random.default_rng(0).normal(size=3000)]
    >>> plane = ComplexityEntropyDisplay.from_series(X, labels=["chaos", "noise"], dimension=5)
    >>> plane.complexity.round(1)
    array([0.4, 0. ])
    """

    def __init__(
        self,
        entropy: ArrayLike,
        complexity: ArrayLike,
        *,
        dimension: int,
        labels: Sequence[Any] | None = None,
    ) -> None:
        self.entropy, self.complexity = np.ravel(entropy), np.ravel(complexity)
        self.dimension, self.labels = dimension, labels
        counts = [len(v) for v in (self.entropy, self.complexity, labels) if v is not None]
        if len(set(counts)) > 1:
            raise ValueError(f"Each series needs one entropy, complexity and label, got {counts}.")

    @classmethod
    def from_series(
        cls,
        X: Iterable[Any],
        *,
        labels: Sequence[Any] | None = None,
        dimension: int = 4,
        delay: int = 1,
        ties: str = "estimate",
        ax: Any = None,
    ) -> Self:
        """Compute the point of each series and draw them.

        Parameters
        ----------
        X : array-like of shape (time,), or a sequence of such series
            The series, of any lengths. The columns of a DataFrame are series, and label them.
        labels : array-like of shape (series,), optional
            A name or a class for each.
        dimension, delay, ties
            As in :func:`~sklchaos.measures.statistical_complexity`.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        """
        if hasattr(X, "columns"):
            labels, X = list(X.columns) if labels is None else labels, np.asarray(X).T
        series: list[Any] = [X] if isinstance(X, Recording) else list(X)
        series = [series] if series and np.isscalar(series[0]) else series
        settings: dict[str, Any] = {"dimension": dimension, "delay": delay, "ties": ties}
        entropy = [permutation_entropy(x, **settings) for x in series]
        complexity = [statistical_complexity(x, **settings) for x in series]
        return cls(entropy, complexity, dimension=dimension, labels=labels).plot(ax)

    def _draw(self, ax: Any) -> None:
        grid = np.linspace(0, 1, 500)
        for bound in complexity_bounds(grid, dimension=self.dimension):
            ax.plot(grid, bound, color=GREY, linewidth=1)
        labels = np.array(self.entropy.size * [""] if self.labels is None else self.labels, str)
        names, handles = list(dict.fromkeys(labels)), []
        for k, name in enumerate(names):
            points = self.entropy[labels == name], self.complexity[labels == name]
            style = {"color": COLORS[k % len(COLORS)], "marker": MARKERS[k % len(MARKERS)]}
            handles.append(ax.scatter(*points, s=20, alpha=0.8, clip_on=False, zorder=3, **style))
        if self.labels is not None:
            add_legend(ax, handles, names, loc="upper left")
        ax.set(xlim=(0, 1), ylim=(0, None))
        label_axes(ax, "Permutation entropy", "Statistical complexity")
