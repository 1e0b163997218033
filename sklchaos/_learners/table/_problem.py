"""What the table models learn from, and how its rows are split and thinned."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sklchaos._core.series import Floats, Indices

Table = NDArray[np.float32]

N_FOLDS = 5


class Target(NamedTuple):
    """Row ``i`` should score ``vectors[codes[i]]``: the indicator of a class, or one number.

    A vector has at most one entry that is not zero. Rows of one stratum have like targets.
    """

    codes: Indices
    vectors: Floats
    strata: Indices

    @classmethod
    def of_classes(cls, numbers: Indices) -> Self:
        return cls(numbers, np.eye(numbers.max() + 1), numbers)

    @classmethod
    def of_numbers(cls, y: Floats) -> Self:
        values, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        n_strata = int(np.ceil(min(2 * np.sqrt(len(y)), len(values) / 6, 100)))
        bins = (counts.cumsum() - counts) * max(n_strata, min(len(values), 5)) // len(y)
        return cls(codes, values[:, None], np.unique(bins, return_inverse=True)[1][codes])

    @property
    def is_number(self) -> bool:
        return self.vectors.shape[1] == 1

    def take(self, rows: Indices) -> "Target":
        return Target(self.codes[rows], self.vectors, self.strata[rows])


class View(NamedTuple):
    """Another description of the rows, for a kernel of its own."""

    project: Callable[[Table], Table]
    points: Table  # the projection of the training rows
    share: float  # of the vote, before any row has been held out


@dataclass(frozen=True)
class Problem:
    """A standardised table with no NaN, and what is known of its rows and columns."""

    table: Table
    target: Target
    weights: Floats
    groups: Indices  # rows of one group are never on both sides of a split
    channels: Indices  # of each column, or -1 if it has none of its own
    outline: Indices  # the columns that are the series itself
    covariates: Indices
    # With several channels, the measure that each of the first columns holds of a channel or pair.
    measures: Indices | None = None
    totals: Floats | None = None  # of the strata's weights, if the table holds only a sample
    views: dict[str, View] = field(default_factory=dict)

    def canonical_rows(self) -> Indices:
        """All rows, in an order that their content sets. Random draws then ignore the input's."""
        direction = np.cos(np.arange(self.table.shape[1], dtype=np.float32) ** 2)
        return np.lexsort(np.array([self.target.codes, self.table @ direction]))

    def folds(self, rows: Indices, random: np.random.Generator) -> Indices:
        """Deal whole groups to the folds in turn, by their stratum and then by their size."""
        groups, strata = _by_appearance(self.groups[rows]), self.target.strata[rows]
        # A mixed group stands for the stratum of which it holds the largest share.
        shares = csr_array((1 / np.bincount(strata)[strata], (groups, strata)))
        ties = random.permutation(shares.shape[0])
        order = np.lexsort([ties, -shares.max(axis=1).toarray().round(9), shares.argmax(axis=1)])
        return (np.argsort(order) % N_FOLDS)[groups]

    def stratum_weights(self) -> Floats:
        """The weight of each stratum in training, with any rows that were never measured."""
        measured = np.bincount(self.target.strata, self.weights).astype(float)
        return measured if self.totals is None else self.totals

    def unthinned_weights(self, rows: Indices) -> Floats:
        """Weights by which thinned ``rows`` stand for their whole strata."""
        strata, weights = self.target.strata[rows], self.weights[rows]
        return weights * self.stratum_weights()[strata] / np.bincount(strata, weights)[strata]

    def independent_cases(self, rows: Indices) -> float:
        """The rows of one group and stratum say more than one row, and less than as many groups."""
        cells = self.groups[rows] * (self.target.strata.max() + 1) + self.target.strata[rows]
        return float(np.sqrt(np.unique(cells, return_counts=True)[1]).sum())

    def thinned(self, rows: Indices, limit: int, random: np.random.Generator) -> Indices:
        return thinned(rows, self.target.strata, self.groups, limit, random)


def thinned(
    rows: Indices, strata: Indices, groups: Indices, limit: int, random: np.random.Generator
) -> Indices:
    """At most ``limit`` of the rows. Small strata, and small groups in them, stay whole."""
    if len(rows) <= limit:
        return rows
    rows = random.permutation(rows)
    strata = strata[rows]
    turn = _occurrence(groups[rows] * (strata.max() + 1) + strata)
    order = np.argsort(turn, kind="stable")
    return rows[order][np.argsort(_occurrence(strata[order]), kind="stable")[:limit]]


def cell_means(table: Table, cells: Indices) -> Table:
    """The mean of the rows of each cell 0, 1, 2 and so on."""
    shares = (1 / np.bincount(cells)[cells]).astype(table.dtype)
    return csr_array((shares, (cells, np.arange(len(cells))))) @ table


def _by_appearance(labels: Indices) -> Indices:
    _, first, numbers = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[numbers]


def _occurrence(labels: Indices) -> Indices:
    """How many earlier entries have the same label."""
    order = np.argsort(labels, kind="stable")
    return (np.arange(len(labels)) - np.searchsorted(labels[order], labels[order]))[order.argsort()]
