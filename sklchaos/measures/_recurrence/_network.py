"""Recurrence networks: the recurrence matrix, less a band about its diagonal, as a graph.

The triangles on an edge are the bits that its two rows share. The graph does not depend on the
order of the states, so they are sorted along one axis: each row's bits then lie in a narrow range.
Two blocks of rows are held at a time, which keeps memory linear.

Two states within the Theiler window are never joined, so they are no open triangle either.
Counting them as one would make a line look like a plane.
"""

import math
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from sklchaos._core.bits import lowest_bit, popcount
from sklchaos._core.jit import kernel
from sklchaos._core.series import Indices
from sklchaos.measures._recurrence._bit_rows import CATEGORICAL, Words, words_for
from sklchaos.measures._recurrence._dither import warn_of_rest
from sklchaos.measures._recurrence._graph_measures import (
    GraphMeasures,
    graph_measures,
    undefined_graph,
)
from sklchaos.measures._recurrence._plots import Plot, plot_of
from sklchaos.measures._recurrence._rqa_windows import AUTO_THEILER
from sklchaos.measures._recurrence._settings import PlotOptions, line_settings
from sklchaos.measures._state_space import blocks

# Time grows with the cube of the length: this many states take about a minute at a rate of 5%.
MAX_NODES = 100_000
_WORDS_IN_A_BLOCK = 2**21
# The tangential band is the usual time from the middle of a neighbourhood to its edge. A pass right
# through it takes two, and a slow one twice that.
_BANDS_IN_A_PASS = 4
# In each dimension, two neighbours of a state are each other's with this chance (maximum norm).
_TRANSITIVITY_OF_A_LINE = 3 / 4
# With this share of the samples on one value, the dimension can be a fifth too low.
_MAX_RESTING_SHARE = 0.09


@dataclass(frozen=True, eq=False)
class RecurrenceNetworkResult(GraphMeasures):
    """The result of :func:`recurrence_network`. A measure that is undefined is NaN.

    Attributes
    ----------
    mean_degree, degree_entropy : float
        The mean number of a node's neighbours, and the entropy of that number in nats.
    transitivity : float
        The share of the pairs of neighbours of any node that are neighbours themselves.
    clustering : float
        The mean of ``local_clustering``.
    assortativity : float
        The correlation between the degrees at the two ends of an edge.
    degrees : ndarray of int
        The number of neighbours of each state, in the order of time.
    local_clustering : ndarray
        The transitivity of each state's own neighbours; 0 if it has fewer than two.
    transitivity_dimension : float
        ``log(transitivity) / log(3 / 4)``. With the Chebyshev metric it estimates the dimension of
        the set that the states fill.
    rr, radius : float
        The recurrence rate that was reached and the radius used, as in :class:`RQAResult`. The rate
        includes the Theiler window.

    Examples
    --------
    >>> from sklchaos.measures import recurrence_network
    >>> recurrence_network([0, 3, 1, 2], dimension=1, radius=2.5, normalize=False).degrees
    array([2, 2, 3, 3])
    """

    transitivity_dimension: float
    rr: float
    radius: float


def recurrence_network(
    x: ArrayLike,
    *,
    dimension: int | str = "auto",
    delay: int | str = "auto",
    radius: float | None = None,
    recurrence_rate: float = 0.05,
    metric: str = "chebyshev",
    theiler: int | str = "auto",
    normalize: bool = True,
    dither: bool | str = "auto",
    verbose: bool = False,
) -> RecurrenceNetworkResult:
    """Measure the graph that joins the states which recur [Donner2010]_.

    It describes the geometry of the attractor, whatever the order in which it was visited. See
    :doc:`/guide/graphs`.

    Parameters
    ----------
    x : array-like of shape (time,) or (channels, time)
        The series, of at most 100,000 states. Several channels together are the state.
    dimension, delay, radius, recurrence_rate
        As in :func:`rqa`, with one radius or rate.
    metric : {"chebyshev", "euclidean", "manhattan", "categorical"}, default="chebyshev"
        The distance between states. The transitivity dimension is defined for the default
        [Donner2011]_.
    theiler : int or "auto", default="auto"
        States with ``abs(i - j) < theiler`` are not joined, nor counted as a pair that could be.
        ``"auto"`` is the time that the series takes to pass through a neighbourhood. With 1, as in
        pyunicorn, all that recur are joined.
    normalize, dither
        As in :func:`rqa`.
    verbose : bool, default=False
        Show progress.

    Returns
    -------
    RecurrenceNetworkResult
        The measures. All are NaN for a flat series.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import recurrence_network
    >>> cycle = recurrence_network(np.sin(np.arange(2000) / 3))
    >>> round(cycle.transitivity_dimension, 1)
    1.0
    """
    options = PlotOptions(dimension, delay, radius, recurrence_rate, metric, normalize, dither)
    lag = line_settings(theiler).theiler
    plot = plot_of(x, None, options.single("recurrence_network"), _check_nodes)
    if plot.flat:
        undefined: dict[str, Any] = dict.fromkeys(
            ["transitivity_dimension", "rr", "radius"], np.nan
        )
        return RecurrenceNetworkResult(**undefined_graph(), **undefined)
    if plot.metric != CATEGORICAL:
        warn_of_rest(plot.rows[:, : plot.n_rows], _MAX_RESTING_SHARE)
    if lag == AUTO_THEILER:
        lag = 1 + _BANDS_IN_A_PASS * (plot.tangential_bands()[0] - 1)
    *counts, n_recurrences = _count_triangles(plot, lag, verbose)
    measures = graph_measures(*counts)
    transitivity = measures["transitivity"] or np.nan
    return RecurrenceNetworkResult(
        **measures,
        transitivity_dimension=abs(math.log(transitivity, _TRANSITIVITY_OF_A_LINE)),
        rr=n_recurrences / plot.n_rows**2,
        radius=float(plot.radii[0]),
    )


def _check_nodes(plot: Plot) -> None:
    if plot.n_rows > MAX_NODES:
        raise ValueError(
            f"A recurrence network of {plot.n_rows:,} states is past the limit of {MAX_NODES:,}. "
            "Use a part of the series, or cut it into windows with Segmenter."
        )


class _Block(NamedTuple):
    """Consecutive rows of bits from the row ``top`` on, with what ``_describe_rows`` finds."""

    top: int
    rows: Words
    degrees: Indices
    ranges: Indices


def _count_triangles(plot: Plot, theiler: int, verbose: bool) -> tuple[Any, ...]:
    """The arguments of ``graph_measures``, and the plot's dots. It reorders the plot's states."""
    nodes, words = plot.n_rows, words_for(plot.n_rows)
    order = np.argsort(plot.rows[0, :nodes])
    plot.rows[:, :nodes] = plot.rows[:, order]
    in_time, banded, barred = np.argsort(order), np.zeros(nodes, np.intp), np.zeros(nodes, np.intp)
    size = 64 * max(1, _WORDS_IN_A_BLOCK // (64 * words))

    def block_at(top: int) -> _Block:
        count = min(size, nodes - top)
        bits = plot.bits(top // 64, words_for(count), upper=False)[0]
        rows = np.ascontiguousarray(bits.swapaxes(1, 2)).reshape(-1, words)[:count]
        if theiler > 1:
            own = slice(top, top + count)
            banded[own] = _clear_band(rows, order[own], in_time, theiler)
            barred[own] = _pairs_within(rows, order[own], order, theiler)
        return _Block(top, rows, *_describe_rows(rows))

    degrees, shared, products = np.empty(nodes, np.intp), np.zeros(nodes, np.intp), 0.0
    pairs = list(combinations_with_replacement(range(0, nodes, size), 2))
    for top, other in tqdm(pairs, desc="Network", unit="block") if verbose else pairs:
        if other == top:
            first = second = block_at(top)
            degrees[top : top + size] = first.degrees
        elif other < 64 * first.ranges[:, 1].max():
            second = block_at(other)
        else:
            continue
        for part in blocks(len(first.rows), second.rows.size):
            start, stop, _ = part.indices(len(first.rows))
            products += _share_neighbors(*first, *second, start, stop, shared)
    n_recurrences = int(nodes + degrees.sum() + banded.sum())
    # Each triangle at a node lies on two of its edges.
    return degrees[in_time], shared[in_time] // 2, products, barred[in_time], n_recurrences


@kernel
def _clear_band(rows: Words, times: Indices, nodes: Indices, theiler: int) -> Indices:
    """Clear each row's bits of the other times within ``theiler``, and say how many were set."""
    counts = np.zeros(len(rows), np.intp)
    for i, time in enumerate(times):
        for other in range(max(0, time - theiler + 1), min(len(nodes), time + theiler)):
            word, bit = nodes[other] >> 6, np.uint64(other != time) << np.uint64(nodes[other] & 63)
            counts[i] += popcount(rows[i, word] & bit)
            rows[i, word] &= ~bit
    return counts


@kernel
def _pairs_within(rows: Words, own_times: Indices, times: Indices, theiler: int) -> Indices:
    """How many pairs of each row's neighbours lie within ``theiler`` of each other."""
    counts, one = np.zeros(len(rows), np.intp), np.uint64(1)
    marks, passed = np.zeros(rows.shape[1], np.uint64), np.empty(len(times), np.intp)
    for i in range(len(rows)):
        # Marking the neighbours' times sorts them.
        for w in range(len(marks)):
            word = rows[i, w]
            while word:
                time = times[64 * w + lowest_bit(word)]
                marks[time >> 6] |= np.uint64(time != own_times[i]) << np.uint64(time & 63)
                word &= word - one
        first = last = 0
        for w in range(len(marks)):
            word, marks[w] = marks[w], 0
            while word:
                passed[last] = 64 * w + lowest_bit(word)
                while passed[first] <= passed[last] - theiler:
                    first += 1
                counts[i] += last - first
                last += 1
                word &= word - one
    return counts


@kernel
def _describe_rows(rows: Words) -> tuple[Indices, Indices]:
    """Each row's bits but for the diagonal, and the range of its words that are not zero."""
    degrees, ranges = np.full(len(rows), -1), np.empty((len(rows), 2), np.intp)
    for i in range(len(rows)):
        start, stop = rows.shape[1], 0
        for w in range(rows.shape[1]):
            degrees[i] += popcount(rows[i, w])
            start, stop = (min(start, w), w + 1) if rows[i, w] else (start, stop)
        ranges[i, 0], ranges[i, 1] = start, stop
    return degrees, ranges


@kernel
def _share_neighbors(
    top: int,
    rows: Words,
    degrees: Indices,
    ranges: Indices,
    other_top: int,
    other_rows: Words,
    other_degrees: Indices,
    other_ranges: Indices,
    start: int,
    stop: int,
    shared: Indices,
) -> float:
    """For each edge from the rows ``start:stop`` to a later row of the other block, add the common
    neighbours to both ends of ``shared``. Return the sum of the products of the ends' degrees.
    """
    products, one = 0.0, np.uint64(1)
    for i in range(start, stop):
        node = top + i
        for w in range(max(node, other_top) // 64, words_for(other_top + len(other_rows))):
            later = rows[i, w] & (~one << np.uint64(node % 64) if w == node // 64 else rows[i, w])
            while later:
                j = np.uintp(64 * w + lowest_bit(later) - other_top)
                later &= later - one
                common = -2  # both rows hold both ends
                low, high = (
                    max(ranges[i, 0], other_ranges[j, 0]),
                    min(ranges[i, 1], other_ranges[j, 1]),
                )
                for v in range(np.uintp(low), np.uintp(high)):
                    common += popcount(rows[i, v] & other_rows[j, v])
                shared[node] += common
                shared[np.uintp(other_top) + j] += common
                products += degrees[i] * other_degrees[j]
    return products
