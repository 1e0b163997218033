"""Cheap summaries of many series at once: padded rows and their lengths in, a row for each out."""

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._entropy import complexity_of, pattern_shares, shannon_entropy
from sklchaos.measures._signal import moments_about

# The series are standardised. Differences below this are rounding residue, and count as ties.
RESOLUTION = 2.0**-22
MOMENTS = ("mean_size", "rms", "evenness", "skewness", "log_kurtosis", "positive", "negative")


@kernel
def moments(rows: Floats, lengths: Indices) -> Floats:
    """The ``MOMENTS`` of each row, about zero. Ratios are NaN if it is all rounding residue."""
    out = np.empty((len(rows), len(MOMENTS)))
    for r in range(len(rows)):
        n = lengths[r]
        size, square, cube, fourth = moments_about(rows[r, :n], 0.0)
        positive = negative = 0
        for i in range(n):
            positive += rows[r, i] > RESOLUTION
            negative += rows[r, i] < -RESOLUTION
        out[r, 0], out[r, 1] = size, np.sqrt(square)
        rms = out[r, 1] if positive + negative else np.nan
        out[r, 2], out[r, 3], out[r, 4] = size / rms, cube / rms**3, np.log(fourth / rms**4)
        out[r, 5], out[r, 6] = positive / n, negative / n
    return out


@kernel
def part_summary(rows: Floats, lengths: Indices, parts: int) -> Floats:
    """Mean, maximum, minimum and mean size of consecutive parts, as ``(4, rows, parts)``."""
    out = np.empty((4, len(rows), parts))
    for r in range(len(rows)):
        for p in range(parts):
            part = rows[r, p * lengths[r] // parts : (p + 1) * lengths[r] // parts]
            total, high, low, size = 0.0, -np.inf, np.inf, 0.0
            for value in part:
                total, size = total + value, size + abs(value)
                high, low = max(high, value), min(low, value)
            out[0, r, p], out[3, r, p] = total / len(part), size / len(part)
            out[1, r, p], out[2, r, p] = high, low
    return out


@kernel
def ordinal_summary(
    rows: Floats, lengths: Indices, dimension: int, delay: int, n_patterns: int
) -> Floats:
    """Pattern shares, then permutation entropy and statistical complexity."""
    out = np.empty((len(rows), n_patterns + 2))
    for r in range(len(rows)):
        rounded = np.empty(lengths[r])
        for i in range(len(rounded)):
            rounded[i] = np.rint(rows[r, i] / RESOLUTION)
        shares = pattern_shares(rounded, dimension, delay)
        for k in range(n_patterns):
            out[r, k] = shares[k]
        out[r, n_patterns] = shannon_entropy(shares) / np.log(n_patterns)
        out[r, n_patterns + 1] = complexity_of(shares)
    return out


@kernel
def transition_shares(rows: Floats, lengths: Indices, edges: Floats, delay: int) -> Floats:
    """How often a value in each bin is followed, ``delay`` later, by one in each bin."""
    n_bins = edges.shape[1] + 1
    out = np.zeros((len(rows), n_bins**2))
    for r in range(len(rows)):
        bins, pairs = np.zeros(lengths[r], np.uint32), lengths[r] - delay
        for edge in edges[r]:
            limit = edge + RESOLUTION * (1 + abs(edge))  # the edges have single precision
            for i in range(len(bins)):
                bins[i] += rows[r, i] > limit
        later = bins[delay:]
        for i in range(pairs):
            out[r, np.uint32(bins[i] * n_bins + later[i])] += 1 / pairs
    return out


@kernel(fastmath={"reassoc"})
def modulation_depths(rows: Floats, lengths: Indices, delay: int, octaves: int) -> Floats:
    """Mean absolute change over ``delay``, and again after each doubling of delay and smoothing."""
    out = np.empty((len(rows), octaves))
    for r in range(len(rows)):
        x, lag = rows[r, : lengths[r]], delay
        for octave in range(octaves):
            later, total = x[lag:], 0.0
            for i in range(len(later)):
                total += abs(later[i] - x[i])
            out[r, octave] = total / len(later)
            stride = 1 if lag == 1 else 2
            smoothed = np.empty((len(later) + stride - 1) // stride)
            for i in range(len(smoothed)):
                smoothed[i] = (x[np.uint64(i * stride)] + later[np.uint64(i * stride)]) / 2
            x, lag = smoothed, 2 * lag // stride
    return out


@kernel(fastmath={"reassoc", "contract"})
def autoregression(rows: Floats, lengths: Indices, delay: int, order: int) -> Floats:
    """Burg's linear predictor: its coefficients, then the share of variance left at each order."""
    out = np.zeros((len(rows), 2 * order))
    forward, backward, previous = np.empty(rows.shape[1]), np.empty(rows.shape[1]), np.empty(order)
    for r in range(len(rows)):
        mean, left, length = 0.0, 1.0, lengths[r]
        for i in range(length):
            mean += rows[r, i]
        for i in range(length):
            forward[i] = backward[i] = rows[r, i] - mean / length
        for k in range(order):
            ahead, cross, power = forward[(k + 1) * delay : length], 0.0, 0.0
            for i in range(len(ahead)):
                cross += ahead[i] * backward[i]
                power += ahead[i] ** 2 + backward[i] ** 2
            # The floor on the power stops higher orders from fitting rounding errors.
            reflection = 2 * cross / (power + len(ahead) * RESOLUTION)
            for i in range(len(ahead)):
                a, b = ahead[i], backward[i]
                ahead[i], backward[i] = a - reflection * b, b - reflection * a
            for j in range(k):
                previous[j] = out[r, j]
            for j in range(k):
                out[r, j] -= reflection * previous[k - 1 - j]
            left *= 1 - reflection**2
            out[r, k], out[r, order + k] = reflection, left
    return out
