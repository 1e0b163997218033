"""Counts of ordinal patterns, for many series at once.

A pattern's index is its Lehmer code, which needs no sorting: digit ``a``, in the factorial number
system, counts the later samples that are below sample ``a``.
"""

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats

Codes = NDArray[np.uint32]

# This many codes stay in the fastest cache while their digits are added.
BLOCK = 2048


@kernel(inline="always")
def pattern_shares(x: Floats, dimension: int, delay: int) -> Floats:
    """The share of each pattern, where the earlier of two equal samples counts as the smaller."""
    return count_patterns(x.reshape(1, -1), dimension, delay, None)[0][0]


@kernel
def count_patterns(
    rows: Floats, dimension: int, delay: int, weights: Floats | None
) -> tuple[Floats, NDArray[np.bool_]]:
    """Each row's ``pattern_shares``, with a weight for each vector, and which rows have ties."""
    points = rows.shape[1] - (dimension - 1) * delay
    shares, has_ties = np.zeros((len(rows), factorial(dimension))), np.zeros(len(rows), np.bool_)
    codes = np.empty(points, np.uint32)
    for r in range(len(rows)):
        has_ties[r] = fill_codes(rows[r], dimension, delay, False, codes)
        for i in range(points):
            shares[r, codes[i]] += 1.0 if weights is None else weights[r, i]
        total = 0.0
        for pattern in range(shares.shape[1]):
            total += shares[r, pattern]
        for pattern in range(shares.shape[1]):
            shares[r, pattern] /= total
    return shares, has_ties


@kernel(inline="always")
def fill_codes(x: Floats, dimension: int, delay: int, equal_is_below: bool, codes: Codes) -> bool:
    """Write the code of each delay vector. Return whether any of them holds equal samples."""
    ties = 0
    codes.fill(0)
    for start in range(0, len(codes), BLOCK):
        size, first, place = np.uintp(min(BLOCK, len(codes) - start)), np.uintp(start), 1
        for a in range(dimension - 2, -1, -1):
            place *= dimension - 1 - a
            for b in range(a + 1, dimension):
                earlier, later = np.uintp(start + a * delay), np.uintp(start + b * delay)
                for i in range(size):
                    equal = x[later + i] == x[earlier + i]
                    below = (x[later + i] < x[earlier + i]) | (equal & equal_is_below)
                    codes[first + i] += place if below else 0
                    ties += equal
    return ties > 0


@kernel(inline="always")
def factorial(n: int) -> int:
    product = 1
    for factor in range(2, n + 1):
        product *= factor
    return product
