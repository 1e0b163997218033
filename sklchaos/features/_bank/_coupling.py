"""The family of ChaosFeatures that relates channels to each other."""

from collections.abc import Iterator

import numpy as np

from sklchaos._core.series import Floats, Indices
from sklchaos.features._bank._multiscale import Block, Multiscale
from sklchaos.features._bank._summaries import RESOLUTION

# Each channel meets this many others on either side, so the columns grow linearly with channels.
NEIGHBOURS = 64


def near_pairs(n_channels: int, neighbours: int) -> tuple[Indices, Indices]:
    """The pairs of channels that are at most ``neighbours`` apart, wrapping round."""
    a, b = np.triu_indices(n_channels, 1)
    near = np.minimum(b - a, n_channels - (b - a)) <= neighbours
    return a[near], b[near]


def coupling(series: Multiscale, n_channels: int) -> Iterator[Block]:
    """Correlations of pairs of channels, which the rows of ``series``, of one length, are."""
    a, b = near_pairs(n_channels, NEIGHBOURS)
    pairs = [f"ch{i}_ch{j}" for i, j in zip(a, b, strict=True)]

    def unit_vectors(rows: Floats) -> Floats:
        centred = rows - rows.mean(axis=1, keepdims=True)
        norms = np.linalg.norm(centred, axis=1, keepdims=True)
        centred /= np.where(norms > RESOLUTION * np.sqrt(rows.shape[1]), norms, np.nan)
        return centred.reshape(-1, n_channels, rows.shape[1])

    def correlations(vectors: Floats) -> Floats:
        return (vectors @ vectors.mT)[:, a, b]

    yield Block("{}_correlation", pairs, 0, correlations(unit_vectors(series.sample.values)))
    for scale, lag, _, (steps, _, _) in series.levels():
        moves, sizes = unit_vectors(steps.values), unit_vectors(np.abs(steps.values))
        lagged = moves[:, :, :-lag] @ moves[:, :, lag:].mT
        yield Block("{}_diff1_correlation", pairs, scale, correlations(moves))
        yield Block("{}_envelope_correlation", pairs, scale, correlations(sizes))
        yield Block("{}_lead", pairs, scale, lagged[:, a, b] - lagged[:, b, a])
