"""Families of ChaosFeatures for classes that differ in a shape, wherever or where it occurs."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices
from sklchaos.features._bank._multiscale import Block, Multiscale, sums_up_to

Singles = NDArray[np.float32]

# Shapes have this many values, one scale apart. The counts are multiples of the SIMD width.
WIDTH, N_FREE, N_PLACED = 11, 112, 48
# Added to a window's standard deviation, so that a quiet stretch is not magnified into a shape.
QUIET = 0.05
MAX_OUTLINE_PARTS = 256


def shapes(series: Multiscale) -> Iterator[Block]:
    """How near the series comes to each of a fixed set of smooth curves: a shapelet transform.

    Curves cut from the training recordings were no more accurate, and would need to be fitted.
    """
    free, placed = dictionary()
    for scale, lag, smoothed, _ in series.levels(spare_octaves=1):
        rows = smoothed.values.astype(np.float32), smoothed.lengths
        yield Block("distance{}", range(1, N_FREE + 1), scale, _nearest(*rows, lag, free, True))
        distances = _nearest(*rows, lag, placed, False)
        yield Block("placed_distance{}", range(1, N_PLACED + 1), scale, distances)


def outline(series: Multiscale) -> Iterator[Block]:
    """The standardised series itself, as the means of equal parts. A part may split a sample."""
    parts, values = min(8 * series.max_scale, MAX_OUTLINE_PARTS), series.sample.values
    lengths = series.sample.lengths[:, None]
    # Sample i spans the time from i to i + 1, so it ends one later than a bin of that number.
    sums = sums_up_to(values, values.cumsum(axis=1), np.arange(parts + 1) * lengths / parts - 1)
    yield Block(f"part{{}}of{parts}", range(1, parts + 1), 0, np.diff(sums) * parts / lengths)


@cache
def dictionary() -> tuple[Singles, Singles]:
    """The standardised curves, and those with a level and a size. Each is a column."""
    # NumPy has frozen this generator's stream, so a column keeps its definition.
    random, count, waves = np.random.RandomState(0), N_FREE + N_PLACED, np.arange(1, WIDTH)
    heights = random.normal(size=(count, WIDTH - 1)) * waves ** -random.uniform(
        0.5, 2.5, (count, 1)
    )
    curves = (heights @ np.cos(np.outer(waves, np.arange(WIDTH) + 0.5) * np.pi / WIDTH)).T
    free, placed = np.hsplit(curves / curves.std(axis=0), [N_FREE])
    placed = placed * random.uniform(0, 1.3, N_PLACED) + random.normal(size=N_PLACED)
    return free.astype(np.float32, order="C"), placed.astype(np.float32, order="C")


@kernel(fastmath={"contract", "nnan", "nsz"})
def _nearest(
    rows: Singles, lengths: Indices, delay: int, curves: Singles, standardized: bool
) -> Floats:
    """The least root mean square distance of each curve from the delay vectors of each row."""
    out = np.empty((len(rows), curves.shape[1]))
    window, least = np.empty(WIDTH, np.float32), np.empty(curves.shape[1], np.float32)
    for r in range(len(rows)):
        for c in range(len(least)):
            least[c] = 1e30
        for i in range(lengths[r] - (WIDTH - 1) * delay):
            for j in range(WIDTH):
                window[j] = rows[r, np.uint64(i + j * delay)]
            if standardized:
                mean = squares = np.float32(0)
                for j in range(WIDTH):
                    mean += window[j] * np.float32(1 / WIDTH)
                for j in range(WIDTH):
                    window[j] -= mean
                    squares += window[j] * window[j]
                factor = np.float32(1) / (np.sqrt(squares / np.float32(WIDTH)) + np.float32(QUIET))
                for j in range(WIDTH):
                    window[j] *= factor
            for c in range(len(least)):
                total = np.float32(0)
                for j in range(WIDTH):
                    gap = curves[j, c] - window[j]
                    total += gap * gap
                least[c] = min(least[c], total)
        for c in range(len(least)):
            out[r, c] = np.sqrt(least[c] / WIDTH)
    return out
