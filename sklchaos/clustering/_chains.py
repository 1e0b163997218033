"""Whether two sets of rows are stretches of one curve.

Recordings that differ in one number, such as a frequency, lie on a curve. The bank's measures do
not move evenly along it, and its shadow on a line is thin where it bends, so it seems to have gaps.
Real kinds that touch, such as those of EEG, are clouds: no order of their rows says who is alike.
"""

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from sklchaos._core.series import Floats

# A curve is traced through so many rows of each set, in so many principal components. Further ones
# are mostly noise. A row is joined to its nearest tenth of them.
MAX_ROWS, N_COMPONENTS, NEAR = 60, 3, 0.1
# Rows lie on a curve if it leaves at most a share of their variance. Noise leaves more, but rows
# that follow each other are then hardly further apart than nearest ones. So the share falls as the
# ratio of those two distances rises.
DETOURS, OFF_CURVE = (1.18, 1.34), (0.6, 0.17)
# Along it, the centres are at most so many times the sum of the deviations apart. The two parts of
# an even spread have the root of 3. Among few rows, a chance break adds to that.
SEPARATION = 2.5
# A row links to so many nearest neighbours. Two sets touch if the links between them are the first
# share of the smaller's own, and are mingled if they are the second.
N_LINKS, TOUCHING, MINGLED = 5, 0.02, 0.27
# Chance leaves breaks in a curve, of up to so many of its usual steps.
CHANCE_STEPS = 14
# A set is long if one direction holds this share of its variance. It is joined to another if it has
# this share as many links to that as either has across its own middle.
ELONGATION, JOINED = 0.25, 0.2
# In a thin set a row's nearest neighbour is within this share of the usual distance. A break in it
# is chance up to so many times the distance of a row's last link.
THIN, BREAK = 0.46, 2.0


def are_one_chain(first: Floats, second: Floats) -> bool:
    smaller = min(len(first), len(second))
    count = min(N_LINKS, smaller - 1)
    links = _links(first, second, count)
    return _meet_at_their_ends(first, second, count, links) or _continue_one_curve(
        first, second, links / (N_LINKS * smaller)
    )


def _meet_at_their_ends(first: Floats, second: Floats, count: int, links: int) -> bool:
    """For rows that are too few to trace a curve that winds through many dimensions."""
    halves, elongations = [], []
    for rows in first, second:
        left, sizes, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
        halves.append(np.array_split(rows[np.argsort(left[:, 0])], 2))
        elongations.append(sizes[0] ** 2 / (sizes @ sizes or 1))
    if max(elongations) < ELONGATION:
        return False
    if links > JOINED * min(_links(a, b, count) for a, b in halves):
        return True
    return _is_short_break(first, second, count, elongations)


def _continue_one_curve(first: Floats, second: Floats, linked: float) -> bool:
    sets = [rows[:: -(-len(rows) // MAX_ROWS)] for rows in (first, second)]
    rows, cut = np.vstack(sets), [len(sets[0])]
    left, sizes, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    leading = (left * sizes)[:, :N_COMPONENTS]
    places = _places_along(leading)
    (low, n_low), (high, n_high) = sorted(
        zip(np.split(places, cut), (len(first), len(second)), strict=True),
        key=lambda side: side[0].mean(),
    )
    separation = SEPARATION + CHANCE_STEPS / len(rows)
    if high.mean() - low.mean() >= separation * (low.std() + high.std()):
        return False
    if linked > MINGLED:
        return True
    order, distances = places.argsort(), cdist(rows, rows)
    step, nearest = distances[order[1:], order[:-1]], np.sort(distances)[:, 1]
    allowed = np.interp(np.median(step) / (np.median(nearest) or 1), DETOURS, OFF_CURVE)
    within = sum(len(side) * side.var(axis=0).sum() for side in np.split(leading, cut))
    if _left_by_curve(leading[order]) >= allowed * within:
        return False
    spacing = np.sqrt(12) * max(low.std() / n_low, high.std() / n_high)
    return linked > TOUCHING or bool(high.min() - low.max() < CHANCE_STEPS * spacing)


def _places_along(rows: Floats) -> Floats:
    """Isomap's first coordinate, on a graph that a spanning tree keeps in one piece."""
    distances = cdist(rows, rows) + 1e-7  # the graph takes 0 for no edge
    is_near = distances <= np.sort(distances)[:, [max(int(NEAR * len(rows)), 3)]]
    edges = distances * (is_near | (minimum_spanning_tree(distances).toarray() > 0))
    squares = shortest_path(edges, "FW", directed=False) ** 2
    squares -= squares.mean(axis=0)
    return np.linalg.eigh(squares - squares.mean(axis=1, keepdims=True))[1][:, 0]


def _left_by_curve(ordered: Floats) -> float:
    """The sum of squares that a polynomial leaves, with what it fits by chance put back."""
    n_rows = len(ordered)
    terms = legvander(np.linspace(-1, 1, n_rows), min(5, n_rows // 5))
    return float(np.linalg.lstsq(terms, ordered)[1].sum() * n_rows / (n_rows - terms.shape[1]))


def _is_short_break(first: Floats, second: Floats, count: int, elongations: list[float]) -> bool:
    """Whether a set is thin, the other thin or long, and within reach of ``count`` neighbours."""
    thin, reach = [], 0.0
    for rows in first, second:
        distances = np.sort(euclidean_distances(rows))[:, 1:]
        thin.append(np.median(distances[:, 0]) < THIN * np.median(distances))
        reach = max(reach, float(np.median(distances[:, count - 1])))
    are_curves = any(thin) and np.all(thin | (np.array(elongations) >= ELONGATION))
    return bool(are_curves and euclidean_distances(first, second).min() < BREAK * reach)


def _links(first: Floats, second: Floats, count: int) -> int:
    """How many of all rows' ``count`` nearest neighbours are in the other set."""
    search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(np.vstack([first, second]))
    is_first = search.kneighbors(return_distance=False) < len(first)
    return int(np.sum(is_first != (np.arange(len(is_first)) < len(first))[:, None]))
