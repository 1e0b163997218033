"""A slow, obvious twin of the local projection."""

import numpy as np


def project_locally(x, noise, dimension, n_neighbors, passes):
    """Every window in turn, with all its components."""
    cleaned, taper = x, np.hanning(dimension + 2)[1:-1]
    for done in range(passes):
        windows = np.array([cleaned[t : t + dimension] for t in range(len(x) - dimension + 1)])
        total, weight = np.zeros(len(x)), np.zeros(len(x))
        for t, window in enumerate(windows):
            near = windows[np.argsort(np.linalg.norm(windows - window, axis=1))[:n_neighbors]]
            variances, axes = np.linalg.eigh(np.cov(near.T))
            if done:
                kept = variances / (variances + noise**2)
            else:
                edge = 0.8 * noise**2 * (1 + np.sqrt(dimension / n_neighbors)) ** 2
                kept = 1 - edge / np.maximum(variances, edge)
            offset = x[t : t + dimension] - near.mean(axis=0)
            total[t : t + dimension] += taper * (near.mean(axis=0) + axes * kept @ axes.T @ offset)
            weight[t : t + dimension] += taper
        cleaned = total / weight
    return cleaned
