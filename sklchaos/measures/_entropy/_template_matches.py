"""Counts of matching templates, from which sample and approximate entropy follow.

The samples within ``radius`` of a value are one run of the sorted series. For a block of 1,024
templates, a table holds the bit sets of those whose k-th sample is among the lowest 0, 1, 2, ...
The XOR of two rows is the set that matches in coordinate k, and the AND over the coordinates is
the set that matches outright: 64 comparisons per machine word, and exact. A block holds templates
whose first samples are neighbours in rank, so most templates skip most blocks.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.bits import popcount
from sklchaos._core.jit import kernel
from sklchaos._core.scales import flat_rows
from sklchaos._core.series import Floats

Integers = NDArray[np.int64]

# The work grows with the square of the length: this many samples take about a minute.
MAX_LENGTH = 2_000_000
WORDS = 16
BLOCK = 64 * WORDS
OWN, LOW, HIGH = range(3)


class Matches(NamedTuple):
    """How many templates match each template, itself included. All are 0 for a flat series."""

    short: Integers  # templates of `dimension` samples
    long: Integers  # templates of one sample more
    pairs: Integers  # pairs of distinct templates that can be extended: short and long matches

    def sample_entropy(self) -> Any:
        return _log_ratios(self.pairs.reshape(-1, 2)).reshape(self.pairs.shape[:-1])[()]

    def approximate_entropy(self) -> Any:
        with np.errstate(divide="ignore", invalid="ignore"):
            short, long = (np.log(n / n.shape[-1]).mean(axis=-1) for n in (self.short, self.long))
            return short - long


def count_matches(
    x: Floats, dimension: int, delay: int, radius: float, normalize: bool = False
) -> Matches:
    """Count the matches under the maximum norm, for ``dimension`` and ``dimension + 1``.

    ``x`` is one series or has one in each row. With ``normalize``, the radius is in their standard
    deviations.
    """
    rows = x.reshape(-1, x.shape[-1])
    n_rows, length = rows.shape
    if length > MAX_LENGTH:
        raise ValueError(
            f"Sample and approximate entropy take at most {MAX_LENGTH:,} samples, got {length:,}. "
            "Cut the series into windows with Segmenter."
        )
    short = np.zeros((n_rows, length - (dimension - 1) * delay), np.int64)
    long = np.zeros((n_rows, length - dimension * delay), np.int64)
    pairs, orders = np.zeros((n_rows, 2), np.int64), rows.argsort()
    ranks, flat = _rank_rows(rows, orders, float(radius), bool(normalize)), flat_rows(rows)
    for start in range(0, length, BLOCK):
        _count_rows(orders, ranks, flat, int(dimension), int(delay), start, short, long, pairs)
    return Matches(short, long, pairs) if x.ndim > 1 else Matches(short[0], long[0], pairs[0])


@kernel
def _log_ratios(pairs: Integers) -> Floats:
    ratios = np.empty(len(pairs))
    for r in range(len(pairs)):
        ratios[r] = np.log(pairs[r, 0] / pairs[r, 1]) if pairs[r, 1] else np.nan
    return ratios


@kernel
def _rank_rows(
    rows: Floats, orders: Integers, radius: float, normalize: bool
) -> NDArray[np.uint32]:
    """For each sample: its rank, and the half-open range of the ranks that match it."""
    n_rows, length = rows.shape
    ranks, ordered = np.empty((n_rows, length, 3), np.uint32), np.empty(length)
    for r in range(n_rows):
        for rank in range(length):
            ordered[rank] = rows[r, orders[r, rank]]
        least, most = ordered[0], ordered[length - 1]
        reach = radius * _deviation(rows[r], least, most) if normalize and most > least else radius
        low = high = 0
        for rank in range(length):
            while ordered[rank] - ordered[low] > reach:
                low += 1
            while high < length and ordered[high] - ordered[rank] <= reach:
                high += 1
            i = orders[r, rank]
            ranks[r, i, OWN], ranks[r, i, LOW], ranks[r, i, HIGH] = rank, low, high
    return ranks


@kernel(inline="always")
def _deviation(x: Floats, least: float, most: float) -> float:
    """The standard deviation. The unit interval keeps offset and scale out of the squares."""
    mean = squares = 0.0
    for value in x:
        mean += (value - least) / (most - least)
    mean /= len(x)
    for value in x:
        squares += ((value - least) / (most - least) - mean) ** 2
    return (most - least) * np.sqrt(squares / len(x))


@kernel
def _count_rows(
    orders: Integers,
    ranks: NDArray[np.uint32],
    flat: NDArray[np.bool_],
    dimension: int,
    delay: int,
    start: int,
    short: Integers,
    long: Integers,
    pairs: Integers,
) -> None:
    """Add each row's matches with its block at rank ``start``."""
    length = orders.shape[1]
    table = np.empty((dimension + 1, min(BLOCK, length - start) + 1, WORDS), np.uint64)
    row_of_rank = np.empty((dimension + 1, length + 1), np.uint16)
    near = np.empty(length, np.int64)
    for r in range(len(orders)):
        if flat[r]:
            continue
        members = orders[r, start : start + BLOCK]
        for k in range(dimension + 1):
            _fill_table(members, ranks[r], k * delay, table[k], row_of_rank[k])
        # In order of time, the templates' ranks and counts stream through the cache.
        low, high, count = ranks[r, members[0], LOW], ranks[r, members[-1], HIGH], np.uint64(0)
        for i in range(short.shape[1]):
            near[count] = i
            count += np.uint64((low <= ranks[r, i, OWN]) & (ranks[r, i, OWN] < high))
        found = _count_block(near[:count], ranks[r], delay, table, row_of_rank, short[r], long[r])
        self_matches = 0 if start else long.shape[1]
        pairs[r, 0] += found[0] - self_matches
        pairs[r, 1] += found[1] - self_matches


@kernel
def _count_block(
    near: Integers,
    ranks: NDArray[np.uint32],
    delay: int,
    table: NDArray[np.uint64],
    row_of_rank: NDArray[np.uint16],
    short: Integers,
    long: Integers,
) -> tuple[int, int]:
    """Add the matches of the templates ``near`` the block. Return its short and long pairs."""
    dimension = len(table) - 1
    last = table[dimension]
    extendable = last[row_of_rank[dimension, len(ranks)]]
    short_pairs = long_pairs = 0
    matching = np.empty(WORDS, np.uint64)
    for i in near:
        for w in range(WORDS):
            matching[w] = ~np.uint64(0)
        for k in range(dimension):
            low = row_of_rank[k, ranks[i + k * delay, LOW]]
            high = row_of_rank[k, ranks[i + k * delay, HIGH]]
            for w in range(WORDS):
                matching[w] &= table[k, low, w] ^ table[k, high, w]
        found = 0
        for w in range(WORDS):
            found += popcount(matching[w])
        short[i] += found
        if i < len(long):
            low = row_of_rank[dimension, ranks[i + dimension * delay, LOW]]
            high = row_of_rank[dimension, ranks[i + dimension * delay, HIGH]]
            found = 0
            for w in range(WORDS):
                short_pairs += popcount(matching[w] & extendable[w])
                found += popcount(matching[w] & (last[low, w] ^ last[high, w]))
            long[i] += found
            long_pairs += found
    return short_pairs, long_pairs


@kernel
def _fill_table(
    members: Integers,
    ranks: NDArray[np.uint32],
    offset: int,
    table: NDArray[np.uint64],
    row_of_rank: NDArray[np.uint16],
) -> None:
    """Make ``table[row_of_rank[r]]`` the members whose sample at ``offset`` ranks below ``r``."""
    row_of_rank.fill(0)
    table[0].fill(0)
    # Until the sweep overwrites it, row_of_rank says which member has each rank.
    for member, i in enumerate(members):
        if i + offset < len(ranks):
            row_of_rank[ranks[i + offset, OWN] + 1] = member + 1
    row = 0
    for rank in range(len(row_of_rank)):
        member = int(np.int64(row_of_rank[rank])) - 1
        if member >= 0:
            for w in range(WORDS):
                table[row + 1, w] = table[row, w]
            row += 1
            table[row, member >> 6] |= np.uint64(1) << np.uint64(member & 63)
        row_of_rank[rank] = row
