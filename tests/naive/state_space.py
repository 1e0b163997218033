"""Neighbours, their divergence and the correlation sum, from whole matrices of distances."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import rel_entr


def embed(x, dimension, delay):
    """One row for each state."""
    return np.array(
        [x[i : i + dimension * delay : delay] for i in range(len(x) - (dimension - 1) * delay)]
    )


def distances(states, theiler):
    """Infinite within the Theiler window."""
    times = np.arange(len(states))
    return np.where(abs(times[:, None] - times) < theiler, np.inf, cdist(states, states))


def false_neighbors(z, dimension, delay, theiler):
    states = embed(z, dimension + 1, delay)
    matrix = distances(states[:, :-1], theiler)
    after = np.linalg.norm(states - states[matrix.argmin(axis=1)], axis=1)
    return np.mean((after > 10 * matrix.min(axis=1)) | (after > 2))


def mean_squares(x, dimension, delay, theiler, horizon, n_neighbors):
    """The mean squared gap per coordinate between each state's future and its neighbours'."""
    states = embed(x, dimension, delay)
    nearest = distances(states[:-horizon], theiler).argsort(axis=1)[:, :n_neighbors]
    return np.array(
        [
            [np.mean((states[i + lag] - states[js + lag]) ** 2) for lag in range(horizon + 1)]
            for i, js in enumerate(nearest)
        ]
    )


def gap_across_path(a, b, tangent, max_slide):
    """The least squared distance from ``a`` to the segment through ``b`` along ``tangent``."""
    slides = np.linspace(-max_slide, max_slide, 20_001)[:, None]
    return np.sum((a - b - slides * tangent) ** 2, axis=1).min()


def mean_curve(logs):
    return np.cumsum(np.nanmean(np.diff(logs, prepend=0), axis=0))


def stretching(jacobians, count):
    """The log stretches along one orbit, from the rows that give the newest coordinates."""
    new, size = jacobians.shape[1:]
    frame, logs = 1 / (1 + np.arange(size)[:, None] + np.arange(count)), []
    for rows in jacobians:
        frame, triangle = np.linalg.qr(np.vstack([np.eye(size)[new:], rows]) @ frame)
        logs.append(np.log(abs(np.diag(triangle))))
    return np.array(logs)


def farthest_points(points, count):
    chosen = [0]
    while len(chosen) < count:
        gaps = np.linalg.norm(points[:, None] - points[chosen], axis=2)
        chosen.append(gaps.min(axis=1).argmax())
    return chosen


def from_band(band, stride):
    rows, width = band.shape
    dense = np.zeros((rows, rows + (width - 1) * stride))
    for t in range(rows):
        dense[t, t + stride * np.arange(width)] = band[t]
    return dense


def close_pairs(states, theiler, radii):
    matrix = distances(states, theiler)
    return [np.sum(matrix < radius) // 2 for radius in radii]


def straightest(x, y, variances, handicaps, shortest):
    def score(run):
        part = slice(*run)
        residuals = y[part] - np.polyval(np.polyfit(x[part], y[part], 1), x[part])
        scatter = np.sqrt(np.mean(residuals**2 + variances[part]) + 1e-5)
        return scatter / (np.ptp(y[part]) * np.sqrt(np.ptp(x[part]))) * handicaps[run[1] - 1]

    runs = [(a, b) for a in range(len(x)) for b in range(a + shortest, len(x) + 1)]
    return min(runs, key=score)


def analogue_distances(states, theiler, stretches):
    """From each state to the closest one of each stretch of time, in rising order."""
    matrix, stretch = distances(states, theiler), np.arange(len(states)) * stretches // len(states)
    return np.sort([matrix[:, stretch == s].min(axis=1) for s in np.unique(stretch)], axis=0).T


def mutual_information(z, pairs, delay, bins):
    """With triangular bins between the 0.5th and the 99.5th percentile."""
    centres = np.linspace(*np.percentile(z[:pairs], [0.5, 99.5]), bins)
    shares = np.array([np.interp(z, centres, peak) for peak in np.eye(bins)])
    joint = shares[:, :pairs] @ shares[:, delay : delay + pairs].T / pairs
    return rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum()
