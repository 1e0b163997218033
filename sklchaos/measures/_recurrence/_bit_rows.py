"""The recurrence matrix as bits, straight from the trajectory: no distance is ever stored.

A *state* is ``(coordinates, points)``, padded with infinity to whole words so that the padding
never recurs. The matrix is cut into *strips* of 64 rows and these into 64 x 64 *tiles*:
bit ``c`` of ``bits[strip, tile, r]`` is the cell ``(64 strip + r, 64 tile + c)``.

Euclidean distances stay squared, and are compared with the radius's *cutoff*. With one radius they
are first taken in float32, which is twice as fast. A tile in which that leaves a cell in doubt is
filled again in float64, so the bits are the same.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.jit import kernel
from sklchaos._core.scales import range_of, standard_scale
from sklchaos._core.series import Floats, is_rounding
from sklchaos.measures._state_space import (
    CHEBYSHEV,
    EUCLIDEAN,
    LANES,
    MANHATTAN,
    below,
    chebyshev,
    load,
    manhattan,
    roughly_below,
    squared_euclidean,
    store,
)

Words = NDArray[np.uint64]
Singles = NDArray[np.float32]

# Codes of categories, at Manhattan distances. Unlike numbers, they need not vary to be measured.
CATEGORICAL = MANHATTAN + 1
# Where float32 may err by this share of the radius, most tiles would be in doubt.
MAX_DOUBT = 1e-4


@kernel(inline="always")
def words_for(count: int) -> int:
    return (count + 63) // 64


@kernel
def new_state(coordinates: int, points: int) -> Floats:
    """Room for a state whose rows begin on cache lines: unaligned loads take half as long again."""
    size = coordinates * 64 * words_for(points)
    room = np.empty(size + 8)
    skip = -np.int64(room.ctypes.data) % 64 // 8
    return room[skip : skip + size].reshape(coordinates, 64 * words_for(points))


@kernel
def embed_state(x: Floats, dimension: int, delay: int, normalize: bool, state: Floats) -> float:
    """Fill ``state`` from ``(channels, time)``, and return its widest range: 0 if ``x`` is flat.

    This is ``delay_vectors(standardize(x))``, compiled because NumPy's calls would take longer
    than the whole analysis of a short window.
    """
    channels, length = x.shape
    points = length - (dimension - 1) * delay
    extent = 0.0
    for channel in range(channels):
        low, high = range_of(x[channel])
        origin, gain, mean = 0.0, 1.0, 0.0
        if normalize:
            origin, (gain, mean) = low, standard_scale(x[channel], low, high)
        if not is_rounding(low, high):
            extent = max(extent, (high - low) * gain)
        for k in range(dimension):
            source, target = x[channel, k * delay :], state[channel * dimension + k]
            for t in range(points):
                target[t] = (source[t] - origin) * gain - mean
            for t in range(points, len(target)):
                target[t] = np.inf
    return extent


@kernel
def cutoff_of(radius: float, metric: int) -> float:
    """The value that a stored distance is below exactly when the true one is below ``radius``."""
    if metric != EUCLIDEAN:
        return radius
    cutoff = radius * radius
    while cutoff > 0 and np.sqrt(np.nextafter(cutoff, 0.0)) >= radius:
        cutoff = np.nextafter(cutoff, 0.0)
    return np.nextafter(cutoff, np.inf) if np.sqrt(cutoff) < radius else cutoff


@kernel(inline="always")
def accumulate(total: float, difference: float, metric: int) -> float:
    """Add one coordinate to a stored distance, rounding exactly as ``fill_bits`` does."""
    if metric == EUCLIDEAN:
        return total + difference * difference
    return max(total, abs(difference)) if metric == CHEBYSHEV else total + abs(difference)


@kernel(inline="always")
def distance_between(rows: Floats, i: int, columns: Floats, j: int, metric: int) -> float:
    """The stored distance of one cell."""
    total = 0.0
    for k in range(len(rows)):
        total = accumulate(total, columns[k, j] - rows[k, i], metric)
    return total


def room_for_screening(coordinates: int, metric: int, radii: Floats) -> Singles | None:
    """A strip's rows and a tile's columns in float32, if the distances can be screened."""
    if metric != EUCLIDEAN or len(radii) > 1 or not 1e-100 < radii[0] < 1e100:
        return None
    return new_state(coordinates, 64).view(np.float32).reshape(2, coordinates, 64)


@kernel
def fill_bits(
    rows: Floats,
    n_rows: int,
    columns: Floats,
    n_columns: int,
    metric: int,
    cutoffs: Floats,
    first_strip: int,
    upper: bool,
    bits: Words,
    rough: Singles | None,
) -> None:
    """Fill ``bits[cutoff, strip - first_strip, tile, row]``, computing each distance once.

    With ``upper``, the tiles left of the main diagonal are left as they are. ``rough`` is from
    ``room_for_screening``. Where it is None, Numba does not even compile the screening.
    """
    kept = new_state(1, 64 * LANES if len(cutoffs) > 2 else 0)[0]
    for s in range(bits.shape[1]):
        top = 64 * (first_strip + s)
        count, doubt = min(64, n_rows - top), np.inf
        if rough is not None:
            gain = 1 / np.sqrt(cutoffs[0])
            doubt = _doubt(rows, top, count, gain)
            _in_radii(rows, top, rows, top, gain, rough[0])
        for tile in range(first_strip + s if upper else 0, bits.shape[2]):
            if rough is not None and doubt < MAX_DOUBT:
                _in_radii(columns, 64 * tile, rows, top, gain, rough[1])
                if _screen(rough[0], count, rough[1], doubt, bits[0, s, tile]):
                    continue
            for c in range(len(cutoffs)):
                for r in range(64):
                    bits[c, s, tile, r] = 0
            for left in range(64 * tile, min(64 * tile + 64, n_columns), LANES):
                # A loop for each metric, so that the distances never leave their registers.
                if metric == EUCLIDEAN:
                    _fill_block(
                        squared_euclidean, rows, top, n_rows, columns, left, cutoffs, bits, s, kept
                    )
                elif metric == CHEBYSHEV:
                    _fill_block(chebyshev, rows, top, n_rows, columns, left, cutoffs, bits, s, kept)
                else:
                    _fill_block(manhattan, rows, top, n_rows, columns, left, cutoffs, bits, s, kept)


@kernel(inline="always")
def _in_radii(state: Floats, first: int, rows: Floats, top: int, gain: float, out: Singles) -> None:
    """64 points from the ``first`` on, as seen from the row ``top`` and in units of the radius."""
    for k in range(len(state)):
        origin = rows[k, top]
        for i in range(64):
            out[k, i] = (state[k, np.uint64(first + i)] - origin) * gain


@kernel(inline="always")
def _doubt(rows: Floats, top: int, count: int, gain: float) -> float:
    """The most that float32 can err in a distance of about one radius from a row of a strip."""
    farthest = 0.0
    for k in range(len(rows)):
        for i in range(count):
            farthest = max(farthest, abs(rows[k, np.uint64(top + i)] - rows[k, top]))
    return 2.0**-23 * (np.sqrt(len(rows)) * (farthest * gain + 2) + len(rows) + 2)


@kernel(inline="always")
def _screen(rows: Singles, count: int, columns: Singles, doubt: float, tile: Words) -> bool:
    """Mark the cells that surely recur, and say whether all others surely do not."""
    low, high, doubtful = np.float32((1 - doubt) ** 2), np.float32((1 + doubt) ** 2), np.uint64(0)
    for r in range(count):
        sure, possible = roughly_below(rows, r, columns, 0, low, high)
        tile[r] = sure
        doubtful |= sure ^ possible
    for r in range(count, 64):
        tile[r] = 0
    return not doubtful


@kernel(inline="always")
def _fill_block(
    distances: Any,
    rows: Floats,
    top: int,
    n_rows: int,
    columns: Floats,
    left: int,
    cutoffs: Floats,
    bits: Words,
    s: int,
    kept: Floats,
) -> None:
    """Compare a strip's rows with ``LANES`` columns, which stay in the nearest cache."""
    tile, shift, first = np.uint64(left // 64), np.uint64(left % 64), cutoffs[0]
    for r in range(min(64, n_rows - top)):
        lanes = distances(rows, top + r, columns, left)
        bits[0, s, tile, r] |= below(lanes, first) << shift
        if len(cutoffs) > 1:  # two is common enough to be spared a loop: a fixed rate uses two
            bits[1, s, tile, r] |= below(lanes, cutoffs[1]) << shift
            if len(cutoffs) > 2:
                store(lanes, kept, LANES * r)
    # One matrix at a time: writing to many in turn would drive them out of the cache.
    for c in range(2, len(cutoffs)):
        cutoff = cutoffs[c]
        for r in range(min(64, n_rows - top)):
            bits[c, s, tile, r] |= below(load(kept, LANES * r), cutoff) << shift


@kernel
def paired_distances(first: Floats, second: Floats, lag: int, metric: int, out: Floats) -> None:
    """Stored distances from each point ``i`` of ``first`` to point ``i + lag`` of ``second``."""
    for i in range(len(out)):
        out[i] = 0.0
    for k in range(len(first)):
        here, there = first[k], second[k, lag:]
        for i in range(len(out)):
            out[i] = accumulate(out[i], there[i] - here[i], metric)


@kernel(inline="always")
def recurrences_at_lag(
    first: Floats, second: Floats, lag: int, pairs: int, metric: int, cutoff: float
) -> int:
    """How many of the first ``pairs`` of ``paired_distances`` are below ``cutoff``."""
    distances, near = np.empty(pairs), 0
    paired_distances(first, second, lag, metric, distances)
    for i in range(pairs):
        near += distances[i] < cutoff
    return near


@kernel
def tangential_band(state: Floats, points: int, metric: int, cutoff: float) -> int:
    """The first lag at which most points have left their own neighbourhood.

    A band that does not end within a quarter of the series comes from repeated values, not from
    slow motion, and gives 1.
    """
    for lag in range(1, points // 4 + 1):
        if 2 * recurrences_at_lag(state, state, lag, points - lag, metric, cutoff) <= points - lag:
            return lag
    return 1
