"""From the bank's thousands of columns to a few coordinates in which like recordings lie close.

Principal components follow whatever varies most, which is often a phase or a gain. Directions in
which a recording differs from its nearest neighbours are of that kind, so they are shrunk, as in
locality preserving projections (He and Niyogi, 2003).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd

from sklchaos._core.series import Floats
from sklchaos._learners.table import Table

MAX_COMPONENTS, MAX_NEIGHBOURS = 48, 5
# Few rows support few components, and their clusters may be smaller than a neighbourhood.
ROWS_PER_COMPONENT, ROWS_PER_NEIGHBOUR = 3, 8
# The share of the mean variance between neighbours that every direction is taken to have besides.
LEAST_VARIANCE = 0.02
# The coordinates' deviations are raised to this power, so that the first does not decide alone.
CONTRAST = 0.75


@dataclass
class Embedding:
    mean: Table
    axes: Table  # (columns, coordinates)

    @classmethod
    def fit(cls, table: Table) -> Self:
        n_rows, mean = len(table), table.mean(axis=0, dtype=np.float64).astype(np.float32)
        count = min(max(n_rows // ROWS_PER_COMPONENT, 2), MAX_COMPONENTS, *table.shape)
        left, sizes, axes = randomized_svd(table - mean, count, n_iter=3, random_state=0)
        left, sizes = left.astype(np.float64), sizes.astype(np.float64)
        components = left * sizes

        n_neighbours = int(np.clip(n_rows // ROWS_PER_NEIGHBOUR, 1, MAX_NEIGHBOURS))
        search = NearestNeighbors(n_neighbors=n_neighbours, algorithm="brute")
        neighbours = search.fit(directions(left * np.sqrt(sizes))).kneighbors(return_distance=False)
        steps = (components[:, None] - components[neighbours]).reshape(-1, count)
        variances, principal = np.linalg.eigh(steps.T @ steps)
        least = LEAST_VARIANCE * variances.mean() + 1e-9 * sizes[0] ** 2
        whitening = principal / np.sqrt(variances + (least or 1))

        _, spreads, turn = np.linalg.svd(components @ whitening, full_matrices=False)
        spreads = np.where(spreads > 1e-6 * spreads[0], spreads, np.inf)
        mixing = whitening @ turn.T * spreads ** (CONTRAST - 1)
        return cls(mean, (axes.T @ mixing).astype(np.float32))

    def project(self, table: Table) -> Floats:
        """In double precision, so that a row's answer does not depend on the others."""
        return (table - self.mean).astype(np.float64) @ self.axes.astype(np.float64)


def directions(points: Floats) -> Floats:
    """Rows of unit length. How a recording differs from the mean says more than how much."""
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.where(lengths, lengths, 1)
