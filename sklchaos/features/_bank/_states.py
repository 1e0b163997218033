"""Families of ChaosFeatures that describe delay vectors: their order, shapes and returns."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.scales import range_of
from sklchaos._core.series import Floats, Indices
from sklchaos.features._bank import _words
from sklchaos.features._bank._multiscale import (
    PERCENTS,
    Block,
    Multiscale,
    Sample,
    log_size,
    mean_of_defined,
    runs_of,
)
from sklchaos.features._bank._summaries import (
    RESOLUTION,
    autoregression,
    ordinal_summary,
    transition_shares,
)
from sklchaos.measures._entropy import count_matches, lempel_ziv_complexity
from sklchaos.measures._fractal import log_moments, segment_variances
from sklchaos.measures._recurrence import RQA_MEASURES, line_settings, plot_settings, rqa_batch
from sklchaos.measures._signal import round_to_grid

PATTERNS = [f"pattern{''.join(ranks)}" for ranks in permutations("0123")]
ORDINAL = [*PATTERNS, "entropy", "complexity"]

SIGNS = [f"signs_{''.join(word)}" for word in product("np", repeat=_words.LETTERS)]
SIZES = [f"sizes_{''.join(word)}" for word in product("sL", repeat=_words.LETTERS)]
DOMINANT = [f"dominant{k}{sign}" for k in range(1, _words.DIMENSION) for sign in "np"]
MOVES = [f"{a}_then_{b}" for a, b in product(("plunge", "fall", "rise", "leap"), repeat=2)]
MOVE_EDGES = np.searchsorted(PERCENTS, [20, 50, 80])

# Recurrence plots are quadratic, so they are drawn for windows of two machine words of points.
RQA_POINTS, RQA_DIMENSION, RQA_RATE = 128, 3, 0.1
RQA_THINNING = 8  # one window in so many
# These exist in every plot that has recurrences, whether or not it has lines.
RQA = ["rr", "det", "lmax", "lam", "vmax", "w", "wmax", "wentr", "radius"]
RQA_COLUMNS = [RQA_MEASURES.index(name) for name in RQA]

ORDERS = range(1, 8)
RADII = (0.2, 0.5)
MOMENTS = np.array([-3.0, -1.0, 0.0, 4.0, 2.0])


def ordinal(series: Multiscale) -> Iterator[Block]:
    """Ordinal patterns of four samples: smoothed, differenced, and merely delayed."""
    for scale, lag, smoothed, (steps, _, _) in series.levels():
        yield Block("{}", ORDINAL, scale, _patterns(smoothed, lag))
        yield Block("diff1_{}", ORDINAL, scale, _patterns(steps, lag))
    for delay in series.delays():
        yield Block("delayed_{}", ORDINAL, delay, _patterns(series.sample, delay))


def _patterns(sample: Sample, delay: int) -> Floats:
    return ordinal_summary(*sample.rows, 4, delay, len(PATTERNS))


def symbols(series: Multiscale) -> Iterator[Block]:
    """Words that spell the shape of eight samples, and which move follows which."""
    for scale, lag, _, (steps, _, _) in series.levels():
        edges = steps.percentiles.take(MOVE_EDGES, axis=1)
        yield Block("{}", MOVES, scale, transition_shares(*steps.rows, edges, lag))
    for scale, lag, smoothed, _ in series.levels(spare_octaves=1):
        yield Block("{}", SIGNS + SIZES + DOMINANT, scale, _words.shape_words(*smoothed.rows, lag))
    for delay in series.delays(spare_octaves=1):
        yield Block("delayed_{}", SIGNS, delay, _words.sign_words(*series.sample.rows, delay))


def prediction(series: Multiscale) -> Iterator[Block]:
    """How a linear model predicts each smoothed copy, and how well."""
    for scale, lag, smoothed, _ in series.levels(spare_octaves=1):
        model = autoregression(*smoothed.rows, lag, len(ORDERS))
        yield Block("coefficient{}", ORDERS, scale, model[:, : len(ORDERS)])
        yield Block("log_error_order{}", ORDERS, scale, log_size(np.sqrt(model[:, len(ORDERS) :])))


def recurrence(series: Multiscale) -> Iterator[Block]:
    """RQA at a fixed recurrence rate, averaged over windows spread along the series."""
    for scale, lag, smoothed, _ in series.levels(spare_octaves=2):
        delay = min(lag, 2)
        width = RQA_POINTS + (RQA_DIMENSION - 1) * delay
        windows, widths = _varying_windows(*smoothed.rows, lag // delay, width)
        settings = plot_settings(RQA_DIMENSION, delay, None, RQA_RATE), line_settings(delay)
        tables = [
            rqa_batch(windows[rows, :, :size].reshape(-1, 1, size).copy(), *settings)
            for size, rows in runs_of(widths)
        ]
        by_window = np.vstack(tables)[:, 0, RQA_COLUMNS].reshape(len(windows), -1, len(RQA))
        yield Block("{}", RQA, scale, mean_of_defined(by_window, axis=1))


@kernel
def _varying_windows(
    rows: Floats, lengths: Indices, stride: int, width: int
) -> tuple[Floats, Indices]:
    """A sample of each thinned row's windows that are not flat, and their width, if it is short.

    The result is ``(rows, windows, width)``, with zeros where a row has fewer windows than others.
    """
    most = -(-rows.shape[1] // (stride * (width - 1)))
    windows = np.zeros((len(rows), max(min(most, 2), most // RQA_THINNING), width))
    widths, starts = np.empty(len(rows), np.intp), np.empty(most, np.intp)
    for r in range(len(rows)):
        x = rows[r, : lengths[r] : stride]
        size = widths[r] = min(width, len(x))
        to_cover, varying = -(-(len(x) - 1) // (size - 1)), 0
        for k in range(to_cover):
            start = starts[varying] = k * (len(x) - size) // max(to_cover - 1, 1)
            low, high = range_of(x[start : start + size])
            varying += high - low >= RESOLUTION
        count = max(min(to_cover, 2), to_cover // RQA_THINNING)
        for k in range(count if varying else 0):
            start = starts[(2 * k + 1) * varying // (2 * count)]
            for i in range(size):
                windows[r, k, i] = x[start + i]
    return windows, widths


def entropy(series: Multiscale) -> Iterator[Block]:
    """Multiscale template entropies and Lempel-Ziv complexity."""
    labels = [f"{name}_radius{r}" for r in RADII for name in ("approximate", "persistence")]
    for scale, lag, smoothed, (steps, _, _) in series.levels(spare_octaves=2):
        table = []
        for x, step in zip(smoothed, steps, strict=True):
            x, step = (round_to_grid(v[::lag], RESOLUTION) for v in (x, step))
            row = [lempel_ziv_complexity(x), lempel_ziv_complexity(step)]
            for matches in (count_matches(x, 2, 1, radius) for radius in RADII):
                # exp(-sample entropy), counting self-matches so that it always exists
                persistence = matches.long.sum() / (matches.short.sum() or np.nan)
                row += [matches.approximate_entropy(), persistence]
            table.append(row)
        yield Block("{}", ["lempel_ziv", "diff1_lempel_ziv", *labels], scale, np.array(table))


def fractal(series: Multiscale) -> Iterator[Block]:
    """The curves of multifractal DFA, on segments of four times each scale."""
    for scale in (level.scale for level in series.levels(spare_octaves=1)):
        variances = (segment_variances(x, 4 * scale, 1) for x in series.sample)
        curves = np.array([log_moments(v, MOMENTS)[0] for v in variances])
        curves[:, :-1] -= curves[:, -1:]
        labels = [*(f"log_ratio_q{q:g}" for q in MOMENTS[:-1]), "log_fluctuation"]
        yield Block("{}", labels, scale, curves)
