"""Graphs as whole adjacency matrices, and their measures from powers of the matrix."""

import numpy as np
from scipy import stats


def visibility(x, kind):
    adjacency = np.zeros((len(x), len(x)), bool)
    for a, b in zip(*np.triu_indices(len(x), 1), strict=True):
        between = np.arange(a + 1, b)
        if kind == "horizontal":
            clear = x[between] < min(x[a], x[b])
        else:  # multiplied out, so that whole numbers compare exactly
            clear = (x[between] - x[a]) * (b - a) < (x[b] - x[a]) * (between - a)
        adjacency[a, b] = adjacency[b, a] = clear.all()
    return adjacency


def measures(adjacency, allowed=None):
    a = adjacency.astype(float)
    degrees, closed = a.sum(axis=1), np.diag(a @ a @ a)
    triples = degrees * (degrees - 1) if allowed is None else np.diag(a @ allowed @ a)
    local = np.divide(closed, triples, out=np.zeros(len(a)), where=triples > 0)
    ends = degrees[np.argwhere(a)].T
    return {
        "degrees": degrees,
        "local_clustering": local,
        "mean_degree": degrees.mean(),
        "degree_entropy": stats.entropy(np.unique(degrees, return_counts=True)[1]),
        "transitivity": closed.sum() / triples.sum() if triples.any() else np.nan,
        "clustering": local.mean(),
        "assortativity": np.corrcoef(ends)[0, 1] if ends.size and np.ptp(ends) else np.nan,
    }
