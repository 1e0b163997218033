"""How many clusters there are: as many as are parted from each other by gaps.

k-means will slice any cloud, and scores of its fit prefer some number of slices even for a
continuum. So the rows are cut into more parts than they may need, and two parts merge unless the
density between them drops, as in ISO-SPLIT (Magland and Barnett, 2015).
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr
from sklearn.cluster import KMeans

from sklchaos._core.series import Floats, Indices
from sklchaos.clustering._chains import are_one_chain
from sklchaos.clustering._embedding import directions

PARTS_TRIED = (2, 3, 4, 6, 9, 14, 21, 32)
LEAST_ROWS = 4
# The p-value of a gap must be below the first, and below the second over the number of rows, since
# more rows offer more places for one.
LEVEL, CHANCE = 0.015, 0.5
# A gap has at most this share of the density on either side.
DEPTH = 0.5
# The gaps that are tried begin so many of their clusters' deviations from the centres.
REACHES = (1.0, 1.5, 2.0, 3.0)


class Partition(NamedTuple):
    """A row belongs to the cluster of its nearest centre. A cluster may have several."""

    centres: Floats
    clusters: Indices

    def labels(self, points: Floats) -> Indices:
        nearness = points @ self.centres.T - np.vecdot(self.centres, self.centres) / 2
        return self.clusters[nearness.argmax(axis=1)]

    def by_size(self, points: Floats) -> "Partition":
        """Without the clusters that have no points, and numbered from the largest down."""
        sizes = np.bincount(self.labels(points), minlength=self.clusters.max() + 1)
        used, ranks = sizes[self.clusters] > 0, np.argsort(np.argsort(-sizes, kind="stable"))
        return Partition(self.centres[used], ranks[self.clusters[used]])


def count_distinct(points: Floats) -> int:
    return len(np.unique(points.round(5) + 0, axis=0))


def k_means(points: Floats, count: int, n_starts: int, seed: int) -> Partition:
    centres = KMeans(count, n_init=n_starts, random_state=seed).fit(points).cluster_centers_
    return Partition(centres, np.arange(count))


def natural_partition(points: Floats, seed: int) -> Partition:
    """The most clusters that gaps part. The centres are those of the points' directions.

    Gaps are sought among the points themselves: the directions of any long cloud form two lumps.
    """
    units = directions(points)
    best, most = Partition(units.mean(axis=0, keepdims=True), np.zeros(1, np.intp)), 1
    limit = min(len(points) // LEAST_ROWS, count_distinct(units))
    for count in (count for count in PARTS_TRIED if count <= limit):
        parts = k_means(units, count, 3, seed)
        clusters = _merge_gapless(points, parts.labels(units), count)
        if clusters.max() + 1 > most:
            best, most = parts._replace(clusters=clusters), clusters.max() + 1
    return best


def _merge_gapless(points: Floats, labels: Indices, count: int) -> Indices:
    """The cluster of each part, after merging those with no gap between them, the nearest first."""

    @cache
    def rows(parts: tuple[int, ...]) -> Floats:
        return points[np.isin(labels, parts)]

    @cache
    def distance(pair: tuple[tuple[int, ...], ...]) -> float:
        return float(np.linalg.norm(rows(pair[0]).mean(axis=0) - rows(pair[1]).mean(axis=0)))

    is_parted = cache(lambda pair: has_gap(rows(pair[0]), rows(pair[1]), len(labels)))
    clusters: list[tuple[int, ...]] = [(part,) for part in np.unique(labels).tolist()]
    while pair := next(
        (p for p in sorted(combinations(clusters, 2), key=distance) if not is_parted(p)), None
    ):
        clusters = [*(cluster for cluster in clusters if cluster not in pair), pair[0] + pair[1]]
    numbers = np.zeros(count, np.intp)
    for number, parts in enumerate(clusters):
        numbers[list(parts)] = number
    return numbers


def all_parted(points: Floats, labels: Indices) -> bool:
    clusters = [points[labels == label] for label in np.unique(labels)]
    return all(has_gap(*pair, len(labels)) for pair in combinations(clusters, 2))


def has_gap(first: Floats, second: Floats, n_rows: int) -> bool:
    """Whether two sets of rows, out of ``n_rows``, are clusters and not slices of one."""
    if min(len(first), len(second)) < LEAST_ROWS:
        return False
    return _density_drops(first, second, n_rows) and not are_one_chain(first, second)


def _density_drops(first: Floats, second: Floats, n_rows: int) -> bool:
    """Whether the density drops on the line from one set of rows to the other.

    If it has one peak, it is nowhere lower between two places than at both. So the rows in the gap
    are counted against those around each centre.
    """
    sides = _places(first, second), -_places(second, first)
    places = np.concatenate(sides)
    (high, low), spreads = map(np.median, sides), np.array([_deviation(side) for side in sides])
    spreads += 1e-6 * abs(high - low)
    peaks = np.sum(np.abs(places[:, None] - [high, low]) <= spreads, axis=0)
    for reach in REACHES:
        start, stop = low + reach * spreads[1], high - reach * spreads[0]
        if stop > start:
            inside, widths = (
                np.sum((start < places) & (places < stop)),
                (stop - start) / spreads / 2,
            )
            chances = bdtr(inside, inside + peaks, widths / (1 + widths))
            if (
                chances.max() < min(LEVEL, CHANCE / n_rows)
                and (inside <= DEPTH * peaks * widths).all()
            ):
                return True
    return False


def _places(own: Floats, other: Floats) -> Floats:
    """Where ``own`` rows lie from the middle towards their centre, each left out of that centre.

    With many dimensions and few rows, a row would otherwise draw the line towards itself.
    """
    centres, opposite = (own.sum(axis=0) - own) / (len(own) - 1), other.mean(axis=0)
    lines = centres - opposite
    lengths = np.linalg.norm(lines, axis=1)
    return np.vecdot(own - (centres + opposite) / 2, lines) / np.where(lengths, lengths, 1)


def _deviation(places: Floats) -> float:
    """The half-width that holds two thirds of the places, which outliers do not stretch."""
    return float(np.quantile(np.abs(places - np.median(places)), 2 / 3, method="higher"))
