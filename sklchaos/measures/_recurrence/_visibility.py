"""Visibility graphs: samples are joined if none between them blocks the view.

Looking back from a sample, the visible ones rise in elevation. Two that follow each other in that
list also see each other, so the next one is found by bisection in the list of the last. The time
is then about that of writing the edges down, where a scan of all pairs would be quadratic.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklchaos._core.checks import check_choice, check_length
from sklchaos._core.jit import kernel
from sklchaos._core.series import FLAT_SPREAD, Floats, Indices, as_series
from sklchaos.measures._recurrence._graph_measures import (
    GraphMeasures,
    graph_measures,
    undefined_graph,
)
from sklchaos.measures._signal import GRID
from sklchaos.measures._state_space import blocks

Nodes = NDArray[np.int32]

VISIBILITY_KINDS = ("natural", "horizontal")
MIN_VISIBILITY_LENGTH = 3
# About a gigabyte in all, and a minute's search for triangles.
MAX_EDGES, MAX_PATHS = 50_000_000, 50_000_000_000


@dataclass(frozen=True, eq=False)
class VisibilityGraphResult(GraphMeasures):
    """The result of :func:`visibility_graph`. A measure that is undefined is NaN.

    Attributes
    ----------
    mean_degree, degree_entropy, transitivity, clustering, assortativity : float
        As in :class:`RecurrenceNetworkResult`.
    degrees, local_clustering : ndarray of shape (time,)
        Likewise, for each sample.
    edges : ndarray of shape (edges, 2)
        The indices of the earlier and the later sample. ``networkx.Graph(edges.tolist())`` takes
        them.

    Examples
    --------
    >>> from sklchaos.measures import visibility_graph
    >>> visibility_graph([3, 1, 2, 0]).edges.tolist()
    [[0, 1], [1, 2], [0, 2], [2, 3]]
    """

    edges: Nodes = field(repr=False)


def visibility_graph(x: ArrayLike, *, kind: str = "natural") -> VisibilityGraphResult:
    """Measure the graph that joins the samples which see each other over those between them.

    It needs no embedding and no radius. See :doc:`/guide/graphs`.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series, of at least 3 samples. Its graph may have 50 million edges.
    kind : {"natural", "horizontal"}, default="natural"
        All samples between the two must lie below the straight line through them [Lacasa2008]_,
        or below both of them [Luque2009]_. One that touches the line blocks the view.

    Returns
    -------
    VisibilityGraphResult
        The measures and the edges. All are NaN for a flat series.

    Examples
    --------
    Independent samples have four horizontal neighbours on average, whatever their distribution:

    >>> import numpy as np
    >>> from sklchaos.measures import visibility_graph
    >>> noise = np.random.default_rng(0).exponential(size=5000)
    >>> round(visibility_graph(noise, kind="horizontal").mean_degree, 1)
    4.0
    """
    series = as_series(x, whole=True)
    check_choice("kind", kind, VISIBILITY_KINDS)
    check_length(len(series), MIN_VISIBILITY_LENGTH, "a visibility graph")
    low, high = series.min(), series.max()
    residue = FLAT_SPREAD * max(-low, high)
    if high - low <= residue:
        return VisibilityGraphResult(**undefined_graph(), edges=np.empty((0, 2), np.int32))
    # Heights that differ by rounding errors alone are level, as in a quantised series.
    margin = max(residue, GRID * (high - low))
    starts, seen = _look_back(series, kind == "horizontal", margin, MAX_EDGES)
    back = np.diff(starts)
    if len(seen) > MAX_EDGES or np.bincount(seen, minlength=len(back)) @ back > MAX_PATHS:
        raise ValueError(
            f"The visibility graph of these {len(series):,} samples is past the limit of "
            f"{MAX_EDGES:,} edges or {MAX_PATHS:.0e} paths of two. Smooth series have the most. "
            "Downsample, or cut the series into windows with Segmenter."
        )
    degrees = back + np.bincount(seen, minlength=len(back))
    triangles, marks = np.zeros(len(back), np.intp), np.full(len(back), -1, np.int32)
    products = sum(
        _count_triangles(starts, seen, degrees, *part.indices(len(back))[:2], marks, triangles)
        for part in blocks(len(back), int(back.max()) ** 2)
    )
    edges = np.column_stack([seen, np.repeat(np.arange(len(back), dtype=np.int32), back)])
    return VisibilityGraphResult(**graph_measures(degrees, triangles, products), edges=edges)


@kernel
def _look_back(x: Floats, horizontal: bool, margin: float, limit: int) -> tuple[Indices, Nodes]:
    """Sample ``i`` sees ``seen[starts[i] : starts[i + 1]]``, nearest first, up to a limit."""
    starts, seen = (
        np.zeros(len(x) + 1, np.intp),
        np.empty(min(4 * len(x), limit + len(x)), np.int32),
    )
    count = 0
    for i in range(1, len(x)):
        if count + i > len(seen):
            larger = np.empty(min(2 * len(seen), limit + len(x)), np.int32)
            for e in range(count):
                larger[e] = seen[e]
            seen = larger
        if horizontal:
            count = _list_horizontal(x, margin, i, starts, seen)
        else:
            count = _list_natural(x, margin, i, starts, seen)
        starts[i + 1] = count
        if count > limit:
            break
    return starts, seen[:count]


@kernel(inline="always")
def _list_natural(x: Floats, margin: float, i: int, starts: Indices, seen: Nodes) -> int:
    """Write what sample ``i`` sees from ``starts[i]`` on, and return where that list ends."""
    j, count = i - 1, starts[i]
    while j >= 0:
        seen[count] = j
        count += 1
        low, high, beyond = starts[j], starts[j + 1], -1
        while low < high:
            middle = (low + high) >> 1
            k = seen[middle]
            clears = (x[k] - x[j]) * (i - j) + (x[i] - x[j]) * (j - k) > margin * (i - k)
            low, high, beyond = (low, middle, k) if clears else (middle + 1, high, beyond)
        j = beyond
    return count


@kernel(inline="always")
def _list_horizontal(x: Floats, margin: float, i: int, starts: Indices, seen: Nodes) -> int:
    """Likewise. The last that a sample sees is the nearest of at least its height, if any is."""
    j, count, level = i - 1, starts[i], -np.inf
    while x[j] >= level - margin:
        if x[j] > level + margin:
            seen[count], level = j, x[j]
            count += 1
        if j == 0 or x[j] >= x[i] - margin:
            break
        j = seen[starts[j + 1] - 1]
    return count


@kernel
def _count_triangles(
    starts: Indices,
    seen: Nodes,
    degrees: Indices,
    first: int,
    stop: int,
    marks: Nodes,
    triangles: Indices,
) -> float:
    """Count the triangles that end in ``first:stop``, and sum the edges' products of degrees."""
    products = 0.0
    for i in range(first, stop):
        for e in range(starts[i], starts[i + 1]):
            marks[np.uintp(seen[e])] = i
        for e in range(starts[i], starts[i + 1]):
            j, closed = seen[e], 0
            for f in range(np.uintp(starts[j]), np.uintp(starts[j + 1])):
                k = np.uintp(seen[f])
                closes = marks[k] == i
                triangles[k] += closes
                closed += closes
            triangles[i] += closed
            triangles[j] += closed
            products += degrees[i] * degrees[j]
    return products
