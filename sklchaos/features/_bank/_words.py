"""Symbolic dynamics of delay vectors, in cosine coordinates.

Coordinate k of a vector of eight samples is its product with a cosine of k half-waves: the first
is a slope, the second a curvature, and so on. Unlike ranks, these average out noise. One bit from
each of the first five makes a word, and the share of each word describes the local shapes.
"""

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices
from sklchaos.features._bank._summaries import RESOLUTION

DIMENSION, LETTERS = 8, 5
N_WORDS, N_COORDINATES = 2**LETTERS, DIMENSION - 1
COSINES = np.cos(np.outer(np.arange(1, DIMENSION), np.arange(DIMENSION) + 0.5) * np.pi / DIMENSION)
# A coordinate is large above this share of its mean size: near the median, for most signals.
LARGE = 0.7


@kernel
def sign_words(rows: Floats, lengths: Indices, delay: int) -> Floats:
    """Shares of the words that say which coordinates are positive."""
    out = np.zeros((len(rows), N_WORDS))
    for r in range(len(rows)):
        coordinates = np.empty((LETTERS, lengths[r] - (DIMENSION - 1) * delay))
        _project(rows[r], delay, coordinates)
        _count_words(coordinates, RESOLUTION, out[r])
    return out


@kernel
def shape_words(rows: Floats, lengths: Indices, delay: int) -> Floats:
    """Shares of the sign words, of the size words, and of each coordinate and sign dominating.

    A size word says which coordinates are large. Sizes are relative to each coordinate's mean.
    """
    out = np.zeros((len(rows), 2 * N_WORDS + 2 * N_COORDINATES))
    for r in range(len(rows)):
        points = lengths[r] - (DIMENSION - 1) * delay
        coordinates = np.empty((N_COORDINATES, points))
        _project(rows[r], delay, coordinates)
        _count_words(coordinates, RESOLUTION, out[r])
        largest, winners = np.zeros(points), np.zeros(points, np.uint64)
        for k in range(N_COORDINATES):
            row = coordinates[k]
            per_mean = 1 / (_mean_size(row) + RESOLUTION)
            for i in range(points):
                size = abs(row[i]) * per_mean
                wins = size > largest[i] + 1e-3  # a tie goes to the slower coordinate
                winner = np.uint64(2 * k + (row[i] > 0))
                winners[i], largest[i] = winner if wins else winners[i], max(size, largest[i])
                row[i] = size
        _count_words(coordinates, LARGE, out[r, N_WORDS:])
        dominant = out[r, 2 * N_WORDS :]
        for winner in winners:
            dominant[winner] += 1 / points
    return out


@kernel(fastmath={"contract"})
def _project(x: Floats, delay: int, coordinates: Floats) -> None:
    for k in range(len(coordinates)):
        for i in range(coordinates.shape[1]):
            total = 0.0
            for j in range(DIMENSION):
                total += COSINES[k, j] * x[np.uint64(i + j * delay)]
            coordinates[k, i] = total


@kernel
def _count_words(coordinates: Floats, threshold: float, shares: Floats) -> None:
    words = np.empty(coordinates.shape[1], np.uint64)
    for i in range(len(words)):
        code = 0
        for k in range(LETTERS):
            code = 2 * code + (coordinates[k, i] > threshold)
        words[i] = code
    for word in words:
        shares[word] += 1 / len(words)


@kernel(fastmath={"reassoc"})
def _mean_size(x: Floats) -> float:
    total = 0.0
    for i in range(len(x)):
        total += abs(x[i])
    return total / len(x)
