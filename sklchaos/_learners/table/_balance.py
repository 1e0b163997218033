"""Which channels are far weaker than the others imply, as an electrode with a poor contact is.

Such a channel is usual on its own wherever some class is quiet. Neighbouring sensors wax and wane
together, though, so each one's size is regressed on those of all the others.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._problem import N_FOLDS, Table

# Added to the sizes' variances, which are 1, since there may be fewer rows than channels.
RIDGE = 0.05
# The limit is this many times what the worst channel stays below in this share of held-out rows.
MARGIN, USUAL = 1.2, 0.95


@dataclass
class Balance:
    columns: Indices  # the logarithmic size of each channel
    mean: Floats
    weights: Floats  # turn sizes into each channel's shortfall, in units of its limit

    @classmethod
    def fit(cls, sizes: Table, columns: Indices, folds: Indices) -> Self:
        """``sizes`` are those columns of some rows, which ``folds`` must part in two or more."""
        held_out = np.empty(sizes.shape)
        for unseen in (folds == fold for fold in range(N_FOLDS)):
            mean, weights = _regress(sizes[~unseen])
            held_out[unseen] = (sizes[unseen] - mean) @ weights
        spreads = np.sqrt(np.mean(held_out**2, axis=0) + RIDGE**2)
        limit = MARGIN * max(np.quantile(np.abs(held_out / spreads).max(axis=1), USUAL), 1)
        mean, weights = _regress(sizes)
        return cls(columns, mean, weights / (limit * spreads))

    def is_weak(self, table: Table) -> NDArray[np.bool_]:
        return (table[:, self.columns] - self.mean) @ self.weights > 1


def _regress(sizes: Table) -> tuple[Floats, Floats]:
    """A column of the inverse covariance, over its diagonal entry, gives a residual."""
    precision = np.linalg.inv(np.cov(sizes.T, bias=True) + RIDGE * np.eye(sizes.shape[1]))
    return sizes.mean(axis=0, dtype=np.float64), -precision / precision.diagonal()
