"""RQA of many short windows in one compiled call. Each window's bits are held whole."""

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats
from sklchaos.measures._recurrence._bit_rows import (
    CATEGORICAL,
    Singles,
    cutoff_of,
    embed_state,
    fill_bits,
    new_state,
    tangential_band,
    words_for,
)
from sklchaos.measures._recurrence._lines import join_band, new_tally, scan_strips
from sklchaos.measures._recurrence._radius import fill_bits_at_rate
from sklchaos.measures._recurrence._rqa_measures import N_MEASURES, quantify

# Up to this many points the bits take 2 MB a radius, and a rate is met exactly.
MAX_WINDOW_POINTS = 4096
AUTO_THEILER = -1
# Radii that share one pass over the distances. The bits of more would not stay in the cache.
_RADII_AT_A_TIME = 16


@kernel
def rqa_windows(
    windows: Floats,
    dimension: int,
    delay: int,
    normalize: bool,
    metric: int,
    thresholds: Floats,
    by_rate: bool,
    theiler: int,
    shortest: tuple[int, int, int],
    drop_border: bool,
    rough: Singles | None,
) -> Floats:
    """Measures of ``(windows, channels, time)``, as ``(windows, thresholds, measures)``."""
    points = windows.shape[2] - (dimension - 1) * delay
    tiles = words_for(points)
    state = new_state(windows.shape[1] * dimension, points)
    bits = np.empty(
        (2 if by_rate else min(len(thresholds), _RADII_AT_A_TIME), tiles, tiles, 64), np.uint64
    )
    out, cutoffs = np.empty((len(windows), len(thresholds), N_MEASURES)), np.empty(len(thresholds))
    for t in range(len(thresholds)):
        cutoffs[t] = cutoff_of(thresholds[t], metric)
    # Numba would compile each callee a second time for the constants 0 and True.
    top, symmetric = np.int64(0), points > 0
    for w in range(len(windows)):
        extent = embed_state(windows[w], dimension, delay, normalize, state)
        if extent == 0 and metric != CATEGORICAL:
            out[w] = np.nan
            continue
        for t in range(len(thresholds)):
            radius, lag, held = thresholds[t], theiler, 0 if by_rate else t % _RADII_AT_A_TIME
            if by_rate:
                radius = fill_bits_at_rate(state, points, extent, metric, thresholds[t], bits)
            elif held == 0:
                group = cutoffs[t : t + _RADII_AT_A_TIME]
                fill_bits(state, points, state, points, metric, group, top, symmetric, bits, rough)
            if theiler == AUTO_THEILER:
                lag = tangential_band(state, points, metric, cutoff_of(radius, metric))
            band, histograms = new_tally(points, points, symmetric)
            tracks = band.copy()
            scan_strips(bits[held], top, top, symmetric, lag, band, histograms)
            join_band(tracks, histograms, band, top, points, points, symmetric, drop_border)
            quantify(tracks, histograms, points, symmetric, lag, shortest, radius, out[w, t])
    return out
