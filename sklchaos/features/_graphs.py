"""Recurrence networks and visibility graphs as tables of features."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

from sklchaos._core.batch import Batch
from sklchaos._core.checks import select
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos.features._base import WindowFeatures
from sklchaos.features._recurrence import RecurrenceFeatures
from sklchaos.measures._recurrence import (
    GRAPH_MEASURES,
    MIN_VISIBILITY_LENGTH,
    VISIBILITY_KINDS,
    plot_settings,
    recurrence_network,
    visibility_graph,
)

# The mean degree is the recurrence rate times the length, so the rate stands in for it.
NETWORK_COLUMNS = (
    "transitivity",
    "transitivity_dimension",
    "clustering",
    "assortativity",
    "degree_entropy",
    "rr",
    "radius",
)


@with_constructor
class RecurrenceNetworkFeatures(RecurrenceFeatures):
    """The measures of :func:`~sklchaos.measures.recurrence_network`, pooled over windows.

    The columns are ``transitivity``, ``transitivity_dimension``, ``clustering``,
    ``assortativity``, ``degree_entropy``, ``rr`` and ``radius``.

    Parameters
    ----------
    dimension, delay : int or "auto", default="auto"
        The embedding, as in :class:`~sklchaos.RQAFeatures`.
    radius, recurrence_rate, metric, theiler, normalize, dither
        As in :func:`~sklchaos.measures.recurrence_network`.
    channels : {"joint", "separate"}, default="joint"
        Whether the channels form one state, or are each measured on their own.
    pooling, too_short, n_jobs, memory, verbose
        As for every feature transformer: see :ref:`feature-options`.

    Attributes
    ----------
    dimension_, delay_ : int
        The embedding in use.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import RecurrenceNetworkFeatures
    >>> X = [np.sin(np.arange(1000) / 3), np.random.default_rng(0).uniform(size=1000)]
    >>> table = RecurrenceNetworkFeatures(2, 5).set_output(transform="pandas").fit_transform(X)
    >>> table["transitivity_dimension"].round().tolist()
    [1.0, 2.0]
    """

    dimension: int | str = "auto"
    delay: int | str = "auto"
    _: KW_ONLY
    radius: float | None = None
    recurrence_rate: float = 0.05
    metric: str = "chebyshev"
    theiler: int | str = "auto"
    normalize: bool = True
    dither: bool | str = "auto"
    channels: str = "joint"
    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _columns(self) -> list[str]:
        return list(NETWORK_COLUMNS)

    def _length_needed(self) -> tuple[int, str]:
        options = self._options().single(type(self).__name__)
        return plot_settings(**options._asdict()).length_needed()

    def _measure(self, window: Floats) -> list[float]:
        result = recurrence_network(window, theiler=self.theiler, **self._options()._asdict())
        return [getattr(result, name) for name in NETWORK_COLUMNS]


@with_constructor
class VisibilityFeatures(WindowFeatures):
    """The measures of each channel's :func:`~sklchaos.measures.visibility_graph`.

    Each kind of graph has the columns ``mean_degree``, ``degree_entropy``, ``transitivity``,
    ``clustering`` and ``assortativity``, as in ``natural_mean_degree``.

    Parameters
    ----------
    kind : "all", "natural" or "horizontal", default="all"
        Which graphs to measure.
    pooling, too_short, n_jobs, memory, verbose
        As for every feature transformer: see :ref:`feature-options`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import VisibilityFeatures
    >>> noise = np.random.default_rng(0).normal(size=(2, 5000))
    >>> table = VisibilityFeatures().set_output(transform="pandas").fit_transform(noise)
    >>> table["horizontal_mean_degree"].round(1).tolist()
    [4.0, 4.0]
    """

    kind: str | Sequence[str] = "all"
    _: KW_ONLY
    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        self.kinds_ = select("kind", self.kind, VISIBILITY_KINDS)

    def _columns(self) -> list[str]:
        return [f"{kind}_{name}" for kind in self.kinds_ for name in GRAPH_MEASURES]

    def _length_needed(self) -> tuple[int, str]:
        return MIN_VISIBILITY_LENGTH, "a visibility graph"

    def _measure(self, window: Floats) -> list[float]:
        graphs = (visibility_graph(window[0], kind=kind) for kind in self.kinds_)
        return [getattr(graph, name) for graph in graphs for name in GRAPH_MEASURES]
