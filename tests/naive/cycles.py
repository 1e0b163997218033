"""Slow and obvious twins of the kernels that find cycles, and the recipe for gait stability."""

from itertools import combinations, pairwise, product

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.distance import cdist


def best_path(scores, step_cost, jump_cost):
    def total(path):
        moves = sum(min(step_cost * (a - b) ** 2, jump_cost) for a, b in pairwise(path))
        return sum(row[k] for row, k in zip(scores, path, strict=True)) - moves

    return max(product(range(scores.shape[1]), repeat=len(scores)), key=total)


def chain_peaks(times, heights, period, stiffness, peak_cost, shortest, longest):
    def total(chain):
        ratios = np.diff(times[list(chain)]) / period
        if np.any(ratios < shortest):
            return -np.inf
        costs = stiffness * np.log(np.minimum(ratios, longest)) ** 2
        return np.sum(np.minimum(heights[list(chain)], 1) - peak_cost) - costs.sum()

    everyone = range(len(times))
    return max((c for n in everyone for c in combinations(everyone, n + 1)), key=total)


def repetition(z, lags):
    differences = np.array(
        [np.mean(np.sum((z[:, k:] - z[:, : z.shape[1] - k]) ** 2, axis=0)) for k in range(1, lags)]
    )
    return 1 - differences / np.maximum.accumulate(differences)


def shape_at(x, time, scale, offsets):
    rows = [np.interp(time + scale * offsets, np.arange(len(c)), c) for c in x]
    shape = np.concatenate([row - row.mean() for row in rows])
    return shape / np.linalg.norm(shape)


def short_term_exponent(axes, strikes, dimension=5, delay=10):
    """Rosenstein's slope over half a stride, with all strides stretched to a mean of 100 samples.

    Every state is paired with its nearest neighbour that is over half a stride away.
    """
    times = np.linspace(strikes[0], strikes[-1], 100 * (len(strikes) - 1), endpoint=False)
    walk = CubicSpline(np.arange(axes.shape[1]), axes, axis=1)(times)
    walk /= walk.std(axis=1, keepdims=True)
    count = len(times) - (dimension - 1) * delay
    states = np.vstack([walk[:, k * delay : k * delay + count] for k in range(dimension)]).T
    logs = np.full((count, 51), np.nan)
    for i in range(count):
        distances = cdist(states[i : i + 1], states)[0]
        distances[max(0, i - 50) : i + 51] = np.inf
        j = distances.argmin()
        steps = min(51, count - max(i, j))
        logs[i, :steps] = np.log(np.linalg.norm(states[i:][:steps] - states[j:][:steps], axis=1))
    return np.polyfit(np.arange(51) / 100, np.nanmean(logs, axis=0), 1)[0]
