"""Nearest neighbours outside a Theiler window, from a k-d tree.

SciPy's tree cannot skip points by their time: it has to fetch ``k + 2 * theiler`` neighbours and
drop most of them. This one skips them in its leaves. It is a complete binary tree in arrays: node
``i`` has the children ``2 i`` and ``2 i + 1`` and owns a run of the points, sorted by halving.
"""

from collections.abc import Iterator

import numpy as np

from sklchaos._core.bits import lowest_bit
from sklchaos._core.jit import kernel
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._state_space._lanes import LANES, below, squared_euclidean, store

Tree = tuple[Floats, Indices, Indices, Floats]

LEAF_SIZE = LANES
# Neighbours are sought among this many samples at most, which bounds the tree's memory.
MAX_SEARCH_LENGTH = 2**22
# Coordinate differences per kernel call at worst, so that Ctrl-C is heard between calls.
BLOCK_WORK = 500_000_000
# Distances below this many standard deviations are copies of one state, up to rounding.
SAME_STATE = 1e-6


def nearest_neighbors(
    points: Floats,
    k: int = 1,
    theiler: int = 1,
    queries: Indices | None = None,
    min_distance: float = 0.0,
) -> tuple[Indices, Floats]:
    """Find the ``k`` Euclidean neighbours of each query among ``points``, ``(coordinates, time)``.

    ``queries`` are indices of points (default: all). Point ``j`` is no neighbour of ``i`` when
    ``abs(i - j) < theiler`` or their distance is below ``min_distance``. Returns indices and
    distances, both ``(queries, k)`` and nearest first; -1 and infinity where there are too few.
    """
    points = np.require(points, np.float64, ["C", "W"])
    count = points.shape[1]
    queries = np.arange(count) if queries is None else np.require(queries, np.intp, ["C", "W"])
    tree = build_tree(points)
    indices = np.full((len(queries), k), -1, dtype=np.intp)
    squares = np.full((len(queries), k), np.inf)
    for block in blocks(len(queries), points.size):
        origins = queries[block]
        search_tree(points, tree, origins, theiler, min_distance**2, indices[block], squares[block])
    return indices, np.sqrt(squares)


def blocks(count: int, work_each: int) -> Iterator[slice]:
    """Cut ``count`` items into runs that a kernel finishes in well under a second."""
    return slices(count, BLOCK_WORK // max(1, work_each))


@kernel
def build_tree(points: Floats) -> Tree:
    """Return the sorted points, their times, and each node's run and bounding box."""
    dimension, count = points.shape
    first_leaf = 1
    while first_leaf * LEAF_SIZE < count:
        first_leaf *= 2
    # A leaf is always read in full, so the last one is padded.
    times = np.arange(count + LEAF_SIZE)
    runs = np.empty((2 * first_leaf, 2), np.intp)
    boxes = np.empty((2 * first_leaf, 2, dimension))
    runs[1, 0], runs[1, 1] = 0, count
    for node in range(1, 2 * first_leaf):
        start, stop = runs[node, 0], runs[node, 1]
        widest, width = 0, 0.0
        for axis in range(dimension):
            low, high = np.inf, -np.inf
            for i in range(start, stop):
                low, high = min(low, points[axis, times[i]]), max(high, points[axis, times[i]])
            boxes[node, 0, axis], boxes[node, 1, axis] = low, high
            if high - low > width:
                widest, width = axis, high - low
        if node < first_leaf:
            middle = (start + stop) // 2
            _partition(points[widest], times, start, stop - 1, middle)
            runs[2 * node, 0], runs[2 * node, 1] = start, middle
            runs[2 * node + 1, 0], runs[2 * node + 1, 1] = middle, stop
    ordered = np.zeros((dimension, count + LEAF_SIZE))
    for axis in range(dimension):
        for i in range(count):
            ordered[axis, i] = points[axis, times[i]]
    return ordered, times, runs, boxes


@kernel(inline="always")
def _partition(values: Floats, order: Indices, left: int, right: int, middle: int) -> None:
    """Quickselect: rearrange ``order`` so that no value before ``middle`` exceeds one after it."""
    while left < right:
        pivot = values[order[middle]]
        i, j = left, right
        while i <= j:
            while values[order[i]] < pivot:
                i += 1
            while values[order[j]] > pivot:
                j -= 1
            if i <= j:
                order[i], order[j] = order[j], order[i]
                i, j = i + 1, j - 1
        if j < middle:
            left = i
        if middle < i:
            right = j


@kernel
def search_tree(
    points: Floats,
    tree: Tree,
    queries: Indices,
    theiler: int,
    min_square: float,
    indices: Indices,
    squares: Floats,
) -> None:
    """Fill ``indices`` and ``squares``, visiting nearer boxes first and skipping hopeless ones."""
    ordered, times, runs, boxes = tree
    dimension, last, first_leaf = len(points), indices.shape[1] - 1, len(runs) // 2
    pending, pending_gap = np.empty(64, np.intp), np.empty(64)
    origin, leaf = np.empty(dimension), np.empty(LEAF_SIZE)
    for row, query in enumerate(queries):
        for axis in range(dimension):
            origin[axis] = points[axis, query]
        pending[0], pending_gap[0], top, worst = 1, 0.0, 1, np.inf
        while top:
            top -= 1
            node = pending[top]
            if pending_gap[top] >= worst:
                continue
            if node < first_leaf:
                left, right = _gaps(boxes, np.uintp(2 * node), origin)
                nearer = 2 * node + (right < left)
                pending[top], pending_gap[top] = nearer ^ 1, max(left, right)
                pending[top + 1], pending_gap[top + 1] = nearer, min(left, right)
                top += 2
                continue
            start, size = runs[node, 0], runs[node, 1] - runs[node, 0]
            lanes = squared_euclidean(points, query, ordered, start)
            nearer_points = below(lanes, worst) & np.uint64((1 << size) - 1)
            if not nearer_points:
                continue
            recent = np.uint64(0)
            for r in range(LEAF_SIZE):
                recent |= np.uint64(abs(times[np.uintp(start + r)] - query) < theiler) << np.uint64(
                    r
                )
            nearer_points &= ~recent
            store(lanes, leaf, 0)
            while nearer_points:
                i = np.uintp(lowest_bit(nearer_points))
                nearer_points &= nearer_points - np.uint64(1)
                square, time = leaf[i], times[np.uintp(start) + i]
                if min_square <= square < worst:
                    slot = last
                    while slot and squares[row, slot - 1] > square:
                        squares[row, slot] = squares[row, slot - 1]
                        indices[row, slot] = indices[row, slot - 1]
                        slot -= 1
                    squares[row, slot], indices[row, slot] = square, time
                    worst = squares[row, last]


@kernel(inline="always")
def _gaps(boxes: Floats, node: np.uintp, origin: Floats) -> tuple[float, float]:
    """Squared distances from ``origin`` to the boxes of ``node`` and of its sibling."""
    left, right, sibling = 0.0, 0.0, node + np.uintp(1)
    for axis in range(len(origin)):
        value = origin[axis]
        left += (value - min(max(value, boxes[node, 0, axis]), boxes[node, 1, axis])) ** 2
        right += (value - min(max(value, boxes[sibling, 0, axis]), boxes[sibling, 1, axis])) ** 2
    return left, right
