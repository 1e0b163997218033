"""RQA of plots of any size, in bands of rows: linear memory, all cores, and a prompt Ctrl-C."""

from functools import partial
from itertools import pairwise

import numpy as np
from joblib import effective_n_jobs
from tqdm.auto import tqdm

from sklchaos._core.jit import kernel
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats
from sklchaos.measures._recurrence._bit_rows import distance_between, room_for_screening, words_for
from sklchaos.measures._recurrence._dither import missed_rates, warn_of_missed_rates
from sklchaos.measures._recurrence._lines import (
    BLACK,
    DIAGONAL,
    Histograms,
    Tracks,
    join_band,
    new_tally,
    scan_strips,
)
from sklchaos.measures._recurrence._plots import Plot
from sklchaos.measures._recurrence._rqa_measures import N_MEASURES, quantify
from sklchaos.measures._recurrence._rqa_windows import AUTO_THEILER, MAX_WINDOW_POINTS, rqa_windows
from sklchaos.measures._recurrence._settings import LineSettings, PlotSettings
from sklchaos.measures._signal import dithered

# Cells times coordinates in one band: about half a second.
_BAND_WORK = 2**32


def rqa_batch(
    windows: Floats,
    plot: PlotSettings,
    lines: LineSettings,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Floats:
    """Measures of ``(windows, channels, time)``, as ``(windows, thresholds, measures)``."""
    points = plot.points_of(windows.shape[2])
    if points > MAX_WINDOW_POINTS:
        return np.array([rqa_in_bands(Plot(plot, x), lines, n_jobs, verbose) for x in windows])
    coordinates = windows.shape[1] * plot.dimension
    rough = None if plot.by_rate else room_for_screening(coordinates, plot.metric, plot.thresholds)
    settings = (*plot[:-1], *lines, rough)
    if plot.dither is True:
        table = rqa_windows(np.array([dithered(x) for x in windows]), *settings)
        if plot.by_rate:
            warn_of_missed_rates(table[..., 0], plot.thresholds, points)
        return table
    table = rqa_windows(windows, *settings)
    if plot.dither and len(missed := missed_rates(table[..., 0], plot.thresholds, points)):
        table[missed] = rqa_batch(windows[missed], plot._replace(dither=True), lines)
    return table


def theiler_windows(plot: Plot, lines: LineSettings) -> list[int]:
    if lines.theiler == AUTO_THEILER:
        return plot.tangential_bands()
    return [lines.theiler] * len(plot.radii)


def rqa_in_bands(
    plot: Plot, lines: LineSettings, n_jobs: int | None = None, verbose: bool = False
) -> Floats:
    """Measures of one plot, as ``(radii, measures)``."""
    out = np.full((len(plot.radii), N_MEASURES), np.nan)
    if plot.flat:
        return out
    lags, bands = theiler_windows(plot, lines), _bands(plot, effective_n_jobs(n_jobs))
    shape = (plot.n_columns, plot.symmetric)
    totals = [new_tally(plot.n_rows, *shape) for _ in lags]
    scanned = parallel_map(partial(_scan_band, plot, lags), bands, n_jobs)
    for first, stop in tqdm(bands, desc="RQA", unit="band") if verbose else bands:
        for (tracks, histograms), (band, counts) in zip(totals, next(scanned), strict=True):
            histograms += counts
            join_band(tracks, histograms, band, 64 * first, 64 * stop, *shape, lines.drop_border)
    next(scanned, None)  # lets joblib release its workers
    if lines.drop_border and not plot.symmetric:
        for (_, histograms), lag, cutoff in zip(totals, lags, plot.cutoffs, strict=True):
            _drop_left_border(*plot.points(), cutoff, lag, histograms[DIAGONAL + BLACK])
    for total, lag, radius, row in zip(totals, lags, plot.radii, out, strict=True):
        quantify(*total, *shape, lag, lines.shortest, radius, row)
    return out


def _bands(plot: Plot, workers: int) -> list[tuple[int, int]]:
    """Ranges of strips that hold equal numbers of cells."""
    work = plot.n_rows * plot.n_columns * (plot.coordinates + len(plot.radii))
    done = np.linspace(0, 1, workers * (work // (_BAND_WORK * workers) + 1) + 1)
    edges = words_for(plot.n_rows) * (1 - np.sqrt(1 - done) if plot.symmetric else done)
    return list(pairwise(sorted(set(map(round, edges.tolist())))))


def _scan_band(
    plot: Plot, lags: list[int], band: tuple[int, int]
) -> list[tuple[Tracks, Histograms]]:
    tallies = [new_tally(plot.n_rows, plot.n_columns, plot.symmetric) for _ in lags]
    for strip, bits in plot.strips(*band, upper=plot.symmetric):
        for of_radius, lag, tally in zip(bits, lags, tallies, strict=True):
            scan_strips(of_radius, strip, 64 * band[0], plot.symmetric, lag, *tally)
    return tallies


@kernel
def _drop_left_border(
    rows: Floats,
    n_rows: int,
    columns: Floats,
    n_columns: int,
    metric: int,
    cutoff: float,
    theiler: int,
    counts: Histograms,
) -> None:
    """Take off the diagonal lines that start in the first column. ``join_band`` does the rest."""
    for top in range(max(theiler, 1), n_rows):
        length, room = 0, min(n_rows - top, n_columns)
        while (
            length < room and distance_between(rows, top + length, columns, length, metric) < cutoff
        ):
            length += 1
        counts[length] -= 0 < length < room
