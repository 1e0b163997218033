"""The parts of the search for changes, one window and one cell at a time."""

import numpy as np


def window(x, centre, length, start, stop):
    first = min(max(centre - length // 2, start), stop - length)
    return x[first : first + length].reshape(min(length, 16), -1).mean(axis=1)


def closest_in_each_block(own, others, n_blocks):
    """Squared distances. Column ``j`` of ``others`` is in block ``j % n_blocks``."""
    return np.array(
        [
            [((others[:, b::n_blocks].T - state) ** 2).sum(axis=1).min() for b in range(n_blocks)]
            for state in own.T
        ]
    )


def contrast(plot, allowed, first, middle, last):
    """The weighted sum of a symmetric plot's cells, over its deviation if they were independent."""
    left, right = slice(first, middle), slice(middle, last)
    weights = np.zeros(plot.shape)
    for rows, columns, sign in (
        (left, left, 1),
        (right, right, 1),
        (left, right, -1),
        (right, left, -1),
    ):
        weights[rows, columns] = sign * allowed[rows, columns] / allowed[rows, columns].sum()
    return (weights * plot).sum() / np.linalg.norm(np.triu(weights + weights.T))


def nearest(states, places, parts, theiler, rank):
    """Each state's distance to its closest match in the part that has the rank-th closest."""
    distances = np.linalg.norm(states[:, None] - states, axis=2)
    distances[np.abs(places[:, None] - places) < theiler] = np.inf
    return np.sort([distances[:, parts == part].min(axis=1) for part in set(parts)], axis=0)[
        rank - 1
    ]


def measures(values):
    """The measures of one window, in the order of their names."""
    steps, spread = np.diff(values), values.std()
    size = np.sqrt(np.mean(steps**2))
    return [
        values.mean(),
        spread,
        size,
        size / spread,
        np.sqrt(np.mean(np.diff(steps) ** 2)) / size,
        np.mean((values - values.mean()) ** 3) / spread**3,
        np.mean(steps**3) / size**3,
        np.mean(steps**4) / size**4,
    ]
