"""The radius that gives a recurrence rate, without storing or sorting all distances."""

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.bits import lowest_bit, popcount
from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats
from sklchaos.measures._recurrence._bit_rows import (
    Words,
    cutoff_of,
    distance_between,
    fill_bits,
    paired_distances,
)
from sklchaos.measures._state_space import EUCLIDEAN

# Distances this close, relative to their size or to the data's range, are tied. A radius never
# parts them, or rounding errors would decide which pairs of a quantised signal recur.
TIE_RELATIVE, TIE_ABSOLUTE = 1e-5, 1e-12
ONE = np.uint64(1)


@kernel
def shuffled(state: Floats, points: int, count: int) -> Floats:
    """``count`` points that run through the state again and again, in one fixed random order."""
    order = np.empty(points, np.uint32)
    seed = np.uint64(points)
    for i in range(points):
        seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j = ((seed >> np.uint64(32)) * np.uint64(i + 1)) >> np.uint64(32)
        order[i] = order[j]
        order[j] = i
    out = np.empty((len(state), count))
    for k in range(len(state)):
        for i in range(count):
            out[k, i] = state[k, order[i]] if i < points else out[k, i - points]
    return out


@kernel(inline="always")
def sample_distances(
    rows: Floats, n_rows: int, columns: Floats, n_columns: int, metric: int, partners: int
) -> Floats:
    """Stored distances from every row point to ``partners`` different column points."""
    second = shuffled(columns, n_columns, n_rows + partners)
    first = second if rows is columns else shuffled(rows, n_rows, n_rows)
    sample = np.empty(partners * n_rows)
    for p in range(partners):
        paired_distances(first, second, p + 1, metric, sample[p * n_rows : (p + 1) * n_rows])
    return sample


@kernel
def order_statistic(values: Floats, rank: int) -> float:
    """``sorted(values)[rank]`` by quickselect, with no branch that depends on a value."""
    source, kept, count = values, np.empty(len(values)), len(values)
    while True:
        a, b, c = source[count // 4], source[count // 2], source[3 * count // 4]
        pivot = min(a, b, c) if 4 * rank < count else max(min(a, b), min(max(a, b), c))
        less = equal = 0
        for i in range(count):
            less += source[i] < pivot
            equal += source[i] == pivot
        if less <= rank < less + equal:
            return pivot
        side = 1.0 if rank < less else -1.0
        rank -= 0 if rank < less else less + equal
        size = np.uint64(0)
        for i in range(count):
            value = source[i]
            kept[size] = value
            size += np.uint64(side * value < side * pivot)
        source, count = kept, int(np.int64(size))


@kernel(inline="always")
def _lower_part(sample: Floats, rank: int) -> Floats:
    """A random sample without most of its values above ``rank``, to spare two searches a pass."""
    head = sample[:64]
    pivot = order_statistic(head, min(len(head) * rank // len(sample) + 6, len(head) - 1))
    kept, size = np.empty(len(sample)), np.uint64(0)
    for value in sample:
        kept[size] = value
        size += np.uint64(value <= pivot)
    return kept[:size] if size > rank else sample


@kernel
def tie_bounds(stored: float, extent: float, metric: int) -> tuple[float, float]:
    """The radii just below and just above the distances that tie with a stored one."""
    distance = np.sqrt(stored) if metric == EUCLIDEAN else stored
    tolerance = TIE_RELATIVE * distance + TIE_ABSOLUTE * extent
    return max(distance - tolerance, 0.0), distance + tolerance


@kernel(inline="always")
def nearest_radius(distances: Floats, wanted: float, extent: float, metric: int) -> float:
    """The radius that has the number of ``distances`` below it nearest to ``wanted``."""
    rank = min(max(int(np.ceil(wanted)), 1), len(distances)) - 1
    smaller, larger = tie_bounds(order_statistic(distances, rank), extent, metric)
    low, high = cutoff_of(smaller, metric), cutoff_of(larger, metric)
    fewer = more = 0
    for i in range(len(distances)):
        fewer += distances[i] < low
        more += distances[i] < high
    return smaller if smaller > 0 and wanted - fewer < more - wanted else larger


@kernel(inline="always")
def share_of_pairs(rate: float, points: int) -> float:
    """The share of distinct pairs that must recur, given that the main diagonal always does."""
    return max(rate * points - 1, 0.0) / (points - 1)


@kernel(inline="always")
def fill_bits_at_rate(
    state: Floats, points: int, extent: float, metric: int, rate: float, bits: Words
) -> float:
    """Fill ``bits[0]`` with the upper tiles at the nearest reachable rate, and return the radius.

    A sample brackets the radius, and one pass marks the cells below either end of the bracket, in
    ``bits[0]`` and ``bits[1]``. Only the few cells between the two are then ranked.
    """
    pairs, share = points * (points - 1) // 2, share_of_pairs(rate, points)
    partners = min(int(points ** (1 / 3)) + 1, points - 1)
    sample = sample_distances(state, points, state, points, metric, partners)
    margin = 3 * np.sqrt(len(sample) * share * (1 - share)) + 1
    bracket = np.empty(2)
    while True:
        low, high = int(share * len(sample) - margin), int(share * len(sample) + margin)
        bracket[0], bracket[1] = 0.0, np.inf
        lower = _lower_part(sample, high)
        if low > 0:
            radius = tie_bounds(order_statistic(lower, low), extent, metric)[0]
            bracket[0] = cutoff_of(radius, metric)
        if high < len(sample):
            radius = tie_bounds(order_statistic(lower, high), extent, metric)[1]
            bracket[1] = cutoff_of(radius, metric)
        fill_bits(
            state, points, state, points, metric, bracket, np.int64(0), points > 0, bits, None
        )
        sure, cells, distances = _undecided(state, metric, bits)
        wanted = share * pairs - sure
        if len(distances) and 0 <= wanted <= len(distances):
            radius = nearest_radius(distances, wanted, extent, metric)
            cutoff = cutoff_of(radius, metric)
            if bracket[0] <= cutoff <= bracket[1]:
                break
        margin *= 3
    for k in range(len(distances)):
        i, j = cells[k] >> 16, cells[k] & 0xFFFF
        near = np.uint64(distances[k] < cutoff)
        bits[0, i >> 6, j >> 6, i & 63] |= near << np.uint64(j & 63)
        bits[0, j >> 6, i >> 6, j & 63] |= near << np.uint64(i & 63)
    for i in range(points):
        bits[0, i >> 6, i >> 6, i & 63] |= ONE << np.uint64(i & 63)
    return radius


@kernel
def _undecided(state: Floats, metric: int, bits: Words) -> tuple[int, NDArray[np.uint32], Floats]:
    """Above the main diagonal: how many cells are below the bracket, and which lie within it."""
    tiles = bits.shape[1]
    words = np.empty(32 * tiles * (tiles + 1), np.uint64)
    origins = np.empty(len(words), np.uint32)
    sure = count = 0
    live = np.uint64(0)
    for strip in range(tiles):
        for tile in range(strip, tiles):
            for r in range(64):
                above = ~ONE << np.uint64(r) if tile == strip else ~np.uint64(0)
                inner = bits[0, strip, tile, r] & above
                between = (bits[1, strip, tile, r] & above) ^ inner
                sure += popcount(inner)
                count += popcount(between)
                words[live], origins[live] = between, (64 * strip + r) << 16 | 64 * tile
                live += np.uint64(between != 0)
    cells, distances = np.empty(count, np.uint32), np.empty(count)
    found = np.uint64(0)
    while live:
        waiting, live = live, np.uint64(0)
        for w in range(waiting):
            word, origin = words[w], origins[w]
            cells[found] = origin + lowest_bit(word)
            found += ONE
            word &= word - ONE
            words[live], origins[live] = word, origin
            live += np.uint64(word != 0)
    for c in range(count):
        i, j = np.uint64(cells[c] >> 16), np.uint64(cells[c] & 0xFFFF)
        distances[c] = distance_between(state, i, state, j, metric)
    return sure, cells, distances
