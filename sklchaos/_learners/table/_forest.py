"""Extremely randomised trees, for classes and numbers alike.

scikit-learn draws a split's candidate columns one by one, and gathers each from scattered rows.
Here the columns are shuffled once, and the candidates are a run of neighbours. They then lie side
by side in memory, and one SIMD instruction tries many of them. A split minimises the variance of
the target's vectors, which for classes is the Gini impurity.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._problem import Table, Target

Nodes = NDArray[np.int32]

MAX_CANDIDATES = 256
# A node in which none of the candidates varies draws others this often, before it is a leaf.
ATTEMPTS = 4
N_DRAWS = 4096


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in flat arrays.

    A row goes to node ``child`` if it is at most the threshold, and else to the one after. In a
    leaf, ``~child`` is a row of ``vectors``.
    """

    roots: Indices
    columns: Nodes
    thresholds: Table
    children: Nodes
    vectors: Floats

    @classmethod
    def joined(cls, forests: list[Self]) -> Self:
        starts = np.cumsum([0, *(len(forest.columns) for forest in forests)])
        children = np.concatenate([forest.children for forest in forests])
        children += (children >= 0) * np.repeat(starts[:-1], np.diff(starts)).astype(np.int32)
        return cls(
            np.concatenate([f.roots + start for f, start in zip(forests, starts, strict=False)]),
            np.concatenate([forest.columns for forest in forests]),
            np.concatenate([forest.thresholds for forest in forests]),
            children,
            forests[0].vectors,
        )

    def scores(self, table: Table) -> Floats:
        return self._walk(table, self.vectors, np.zeros(0, np.intp), np.zeros((0, 0)))

    def spread(self, table: Table) -> Floats:
        """The standard deviation of the trees' votes."""
        squares = replace(self, vectors=self.vectors**2).scores(table)
        return np.sqrt(np.maximum(squares - self.scores(table) ** 2, 0))

    def confirmed_gains(self, seen: tuple[Table, Target], unseen: tuple[Table, Target]) -> Floats:
        """How far the splits on each column move unseen rows towards their targets.

        A tree's own importances reward any split, so a large family of columns collects a large
        share of them by chance. On unseen rows, chance splits gain nothing on average.
        """
        sums, arrived = (self._node_sums(*rows) for rows in (seen, unseen))
        means, gains = sums[:, :-1] / sums[:, -1:], np.zeros(seen[0].shape[1])
        splits = np.flatnonzero(self.children >= 0)
        for children in self.children[splits], self.children[splits] + 1:
            moved = np.vecdot(arrived[children, :-1], means[children] - means[splits])
            gains += np.bincount(self.columns[splits], moved, len(gains))
        return gains

    def _node_sums(self, table: Table, target: Target) -> Floats:
        """The sum of the vectors of the rows that pass each node, and last their count."""
        sums = np.zeros((len(self.columns), self.vectors.shape[1] + 1))
        self._walk(
            table, np.column_stack([self.vectors, [1] * len(self.vectors)]), target.codes, sums
        )
        return sums

    def _walk(self, table: Table, vectors: Floats, codes: Indices, sums: Floats) -> Floats:
        trees = self.roots, self.columns, self.thresholds, self.children
        return _walk(table, *trees, vectors, codes, sums) / len(self.roots)


def grow_forest(
    table: Table,
    target: Target,
    weights: Floats,
    pool: Indices,
    n_trees: int,
    max_rows: int,
    random: np.random.Generator,
) -> tuple[Forest, Floats]:
    """Grow trees on the columns in ``pool``, which may repeat. Also return each column's gain.

    Each tree draws its own ``max_rows``, or in proportion more if it has few candidates to try.
    """
    width = min(MAX_CANDIDATES, -(-len(pool) // 2))
    # A small pool is shuffled several times over, so that a column has varied neighbours.
    rounds = -(-4 * MAX_CANDIDATES // len(pool))
    pool = np.concatenate([random.permutation(pool) for _ in range(rounds)])
    pool = np.r_[pool, pool[:width]].astype(np.int32)
    shuffled, gains, trees = table.take(pool, axis=1), np.zeros(len(pool)), []

    slots = np.abs(target.vectors).argmax(axis=1)[target.codes]
    amounts = target.vectors[target.codes, slots].astype(np.float32)
    rows, weights32 = np.argsort(target.codes, kind="stable"), weights.astype(np.float32)
    for _ in range(n_trees):
        draws = random.random(N_DRAWS + width, np.float32)
        arguments = slots, amounts, weights32, width, draws, gains
        own = rows[random.permutation(len(rows)) < max_rows * MAX_CANDIDATES // width]
        columns, thresholds, children = _grow(shuffled, own, target.codes, *arguments)
        trees.append(Forest(np.zeros(1, int), pool[columns], thresholds, children, target.vectors))
    return Forest.joined(trees), np.bincount(pool, gains, table.shape[1]).astype(float)


@kernel(fastmath={"nnan", "nsz", "contract"})
def _grow(
    table: Table,
    rows: Indices,
    codes: Indices,
    slots: Indices,
    amounts: Table,
    weights: Table,
    width: int,
    draws: Table,
    gains: Floats,
) -> tuple[Nodes, Table, Nodes]:
    """Grow one tree to pure leaves. ``rows`` are sorted by code, and stay so within each node."""
    size = 2 * len(rows)
    columns, children = np.empty(size, np.int32), np.empty(size, np.int32)
    begins, ends = np.empty(size, np.int32), np.empty(size, np.int32)
    thresholds, moved = np.empty(size, np.float32), np.empty(size, np.int32)
    high, cut = np.empty(width, np.float32), np.empty(width, np.float32)
    left_weight, left_sum = np.empty(width, np.float32), np.empty(width, np.float32)
    left_squares, right_squares = np.empty(width, np.float32), np.empty(width, np.float32)
    zero, tiny = np.float32(0), np.float32(1e-12)
    begins[0], ends[0], n_nodes, node, turn = 0, len(rows), 1, 0, 0
    while node < n_nodes:
        begin, end, best, gain, first = begins[node], ends[node], -1, zero, 0
        for _ in range(ATTEMPTS if codes[rows[begin]] != codes[rows[end - 1]] else 0):
            turn = (turn + 2) % (N_DRAWS - 1)
            first = int(draws[turn] * (table.shape[1] - width))
            positions = draws[int(draws[turn + 1] * N_DRAWS) :]
            for j in range(width):
                cut[j], high[j] = 1e30, -1e30
                left_weight[j] = left_sum[j] = left_squares[j] = right_squares[j] = 0
            for i in range(begin, end):
                x = table[rows[i], first:]
                for j in range(width):
                    cut[j], high[j] = min(cut[j], x[j]), max(high[j], x[j])
            for j in range(width):
                cut[j] += positions[j] * (high[j] - cut[j])

            # Numbers are taken from the node's median, or single precision would lose their gaps.
            is_number = slots[rows[begin]] == slots[rows[end - 1]]
            origin = amounts[rows[(begin + end) // 2]] if is_number else zero
            weight = total = squares = zero
            for i in range(begin, end):
                row = rows[i]
                x, own, amount = table[row, first:], weights[row], amounts[row] - origin
                weight, total = weight + own, total + own * amount
                for j in range(width):
                    share = own if x[j] <= cut[j] else zero
                    left_weight[j] += share
                    left_sum[j] += share * amount
                if i == end - 1 or slots[rows[i + 1]] != slots[row]:
                    for j in range(width):
                        left_squares[j] += left_sum[j] * left_sum[j]
                        right_squares[j] += (total - left_sum[j]) * (total - left_sum[j])
                        left_sum[j] = 0
                    squares, total = squares + total * total, zero
            for j in range(width):
                left = left_squares[j] / (left_weight[j] + tiny)
                right = right_squares[j] / (weight - left_weight[j] + tiny)
                left_sum[j] = left + right if cut[j] < high[j] else np.float32(-1)
            gain = np.float32(-1)
            for j in range(width):
                if left_sum[j] > gain:
                    best, gain = j, left_sum[j]
            if best >= 0:
                gain -= squares / weight
                break

        if best < 0:
            # Rows that cannot be told apart: one of them, drawn by weight, is the leaf.
            turn, remaining = (turn + 1) % (N_DRAWS - 1), zero
            for i in range(begin, end):
                remaining += weights[rows[i]]
            remaining *= draws[turn]
            while begin < end - 1 and remaining >= weights[rows[begin]]:
                remaining, begin = remaining - weights[rows[begin]], begin + 1
            columns[node], thresholds[node], children[node] = 0, 0, ~codes[rows[begin]]
        else:
            column, middle, n_moved = first + best, begin, 0
            for i in range(begin, end):
                row = rows[i]
                goes_left = table[row, column] <= cut[best]
                rows[middle], moved[n_moved] = row, row
                middle, n_moved = middle + goes_left, n_moved + (not goes_left)
            for i in range(n_moved):
                rows[middle + i] = moved[i]
            columns[node], thresholds[node], children[node] = column, cut[best], n_nodes
            begins[n_nodes], ends[n_nodes] = begin, middle
            begins[n_nodes + 1], ends[n_nodes + 1] = middle, end
            gains[column] += max(gain, zero)
            n_nodes += 2
        node += 1
    return columns[:n_nodes], thresholds[:n_nodes], children[:n_nodes]


@kernel
def _walk(
    table: Table,
    roots: Indices,
    columns: Nodes,
    thresholds: Table,
    children: Nodes,
    vectors: Floats,
    codes: Indices,
    sums: Floats,
) -> Floats:
    """Sum the leaves that each row reaches. With ``codes``, add its vector to the nodes passed."""
    votes = np.zeros((len(table), vectors.shape[1]))
    for i in range(len(table)):  # a wide row stays in the cache while it meets all the trees
        for root in roots:
            node = root
            while True:
                for k in range(sums.shape[1]):
                    sums[node, k] += vectors[codes[i], k]
                if children[node] < 0:
                    break
                node = children[node] + (table[i, columns[node]] > thresholds[node])
            for k in range(vectors.shape[1]):
                votes[i, k] += vectors[~children[node], k]
    return votes
