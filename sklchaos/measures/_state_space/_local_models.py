"""Models fitted to the neighbours of a state: their mean, and a ridge regression."""

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices

# The local linear forecast's ridge, as a share of the neighbours' variance along an average axis.
RIDGE = 0.1


def local_forecasts(targets: Floats, neighbors: Indices, weights: Floats | None = None) -> Floats:
    """Weighted sums of ``targets`` ``(rows, points)`` over each query's ``neighbors``.

    ``neighbors`` and ``weights`` are ``(queries, k)``, and the result is ``(rows, queries)``. The
    default weights give the neighbours' mean.
    """
    if weights is None:
        weights = np.full(neighbors.shape, 1 / neighbors.shape[1])
    out = np.empty((len(targets), len(neighbors)))
    _weighted_sums(targets, neighbors, weights, out)
    return out


def local_linear_weights(points: Floats, queries: Indices, neighbors: Indices) -> Floats:
    """Weights of the neighbours, whose weighted futures are a ridge regression's forecast."""
    k, dimension = neighbors.shape[1], len(points)
    weights = np.empty(neighbors.shape)
    scratch = np.empty((dimension, k)), np.empty((dimension, dimension + 1))
    _fit_weights(np.ascontiguousarray(points), queries, neighbors, weights, *scratch)
    return weights


@kernel(fastmath={"reassoc"})
def _fit_weights(
    points: Floats,
    queries: Indices,
    neighbors: Indices,
    weights: Floats,
    centred: Floats,
    system: Floats,
) -> None:
    dimension, k = centred.shape
    for q in range(len(queries)):
        trace = 1e-12
        for a in range(dimension):
            mean = 0.0
            for j in range(k):
                centred[a, j] = points[a, np.uintp(neighbors[q, j])]
                mean += centred[a, j]
            mean /= k
            for j in range(k):
                centred[a, j] -= mean
            system[a, dimension] = points[a, queries[q]] - mean
            for b in range(a + 1):
                product = 0.0
                for j in range(k):
                    product += centred[a, j] * centred[b, j]
                system[b, a] = product
            trace += system[a, a]
        for a in range(dimension):
            system[a, a] += RIDGE * trace / dimension
        # Gaussian elimination on the upper triangle; a positive definite matrix needs no pivots.
        for a in range(dimension):
            for b in range(a + 1, dimension):
                factor = system[a, b] / system[a, a]
                for c in range(b, dimension + 1):
                    system[b, c] -= factor * system[a, c]
        for j in range(k):
            weights[q, j] = 1 / k
        for a in range(dimension - 1, -1, -1):
            solution = system[a, dimension] / system[a, a]
            for b in range(a):
                system[b, dimension] -= system[b, a] * solution
            for j in range(k):
                weights[q, j] += solution * centred[a, j]


@kernel(fastmath={"reassoc"})
def _weighted_sums(values: Floats, neighbors: Indices, weights: Floats, out: Floats) -> None:
    for row in range(len(values)):
        for q in range(len(neighbors)):
            total = 0.0
            for j in range(neighbors.shape[1]):
                total += weights[q, j] * values[row, np.uintp(neighbors[q, j])]
            out[row, q] = total
