"""From the bank's thousands of columns to a few coordinates in which like recordings lie close.

Principal components follow whatever varies most, which is often noise or a phase. So columns with
two peaks are stressed, the noise is taken off each component, and the directions in which nearest
neighbours differ are shrunk, as in locality preserving projections (He and Niyogi, 2003).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats
from sklchaos._learners.table import Table

# The last of so many components, or of half as many as there are rows, shows the noise.
MAX_COMPONENTS = 64
# With few rows, a cluster may be smaller than a neighbourhood.
MAX_NEIGHBOURS, ROWS_PER_NEIGHBOUR = 5, 8
# Neighbours count as differing in every direction by this share of the noise besides.
RIDGE = 0.5
# The components' deviations are raised to these powers, so that the first does not decide alone:
# in the search for neighbours, and in the coordinates.
SEARCH_CONTRAST, CONTRAST = 0.6, 0.75
# An even spread keeps this share of its variance when it is cut in two. Two peaks keep less.
EVEN_SPREAD = 0.25
MOST_STRESS = 4
# Each side of a cut has at least this share of the rows. Columns with more ties are counts.
LEAST_SIDE, MOST_TIES = 0.1, 0.2
BATCH_COLUMNS = 512


@dataclass
class Embedding:
    mean: Table
    axes: Table  # (columns, coordinates)

    @classmethod
    def fit(cls, table: Table) -> Self:
        n_rows, mean = len(table), table.mean(axis=0, dtype=np.float64).astype(np.float32)
        centred = table - mean
        stress = [_stress(centred[:, some]) for some in slices(len(mean), BATCH_COLUMNS)]
        weights = np.concatenate(stress)
        centred *= weights.astype(np.float32)
        count = min(max(n_rows // 2, 2), MAX_COMPONENTS, *table.shape)
        left, sizes, axes = randomized_svd(centred, count, n_iter=3, random_state=0)
        variances = sizes.astype(np.float64) ** 2
        noise = max(variances[-1], 1e-6 * variances[0])
        if not (kept := variances > noise).any():
            return cls(mean, (axes[:1] * weights).T.astype(np.float32))
        left, signals = left[:, kept].astype(np.float64), np.sqrt(variances[kept] - noise)

        n_neighbours = int(np.clip(n_rows // ROWS_PER_NEIGHBOUR, 1, MAX_NEIGHBOURS))
        search = NearestNeighbors(n_neighbors=n_neighbours, algorithm="brute")
        search.fit(directions(left * signals**SEARCH_CONTRAST))
        components = left * signals
        steps = components[:, None] - components[search.kneighbors(return_distance=False)]
        steps = steps.reshape(-1, len(signals))
        local, principal = np.linalg.eigh(steps.T @ steps / (2 * n_neighbours))
        whitening = principal / np.sqrt(local + RIDGE * noise)
        _, spreads, turn = np.linalg.svd(components @ whitening, full_matrices=False)
        mixing = whitening @ turn.T * spreads ** (CONTRAST - 1)
        shrunk = weights[:, None] * axes[kept].T * (signals / sizes[kept])
        return cls(mean, (shrunk @ mixing).astype(np.float32))

    def project(self, table: Table) -> Floats:
        """In double precision, so that a row's answer does not depend on the others."""
        return (table - self.mean).astype(np.float64) @ self.axes.astype(np.float64)


def directions(points: Floats) -> Floats:
    """Rows of unit length. How a recording differs from the mean says more than how much."""
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.where(lengths, lengths, 1)


def _stress(centred: Table) -> Floats:
    """A factor for each column that measures it by the spread within its peaks, if it has two."""
    ordered, n_rows = np.sort(centred.T), len(centred)
    least = max(int(LEAST_SIDE * n_rows), 3)
    counts = np.arange(least, n_rows - least + 1)
    between = ordered.cumsum(axis=1)[:, counts - 1] ** 2 / (counts * (n_rows - counts))
    within = 1 - between.max(axis=1, initial=0) / (ordered.var(axis=1) + 1e-9)
    factors = np.sqrt(EVEN_SPREAD / np.clip(within, EVEN_SPREAD / MOST_STRESS**2, EVEN_SPREAD))
    return np.where(np.sum(np.diff(ordered) == 0, axis=1) > MOST_TIES * (n_rows - 1), 1, factors)
