"""Simple measures of windows, and their ranks averaged by block."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices, standardize
from sklchaos.detection._regimes._windows import (
    BLOCKS,
    MAX_PER_BLOCK,
    MAX_VALUES,
    WindowSampler,
    draw_centres,
    window_lengths,
)

NAMES = (
    "mean", "standard deviation", "step size",
    "roughness", "step roughness", "skewness", "step skewness", "step kurtosis",
)  # fmt: skip
# These are in the unit of the signal. The others describe a shape.
SIZE_MEASURES = NAMES[:3]
# The longest window, as a share of the stretch: two blocks. A short stretch gets the window of
# the shapes too, if it holds enough of them.
MAX_WINDOW_SHARE, MIN_WINDOWS = 2 / BLOCKS, 16
# Windows that overlap more than this many deep add time and no evidence.
OVERLAP = 4
# How much a correlation varies is judged over this many parts of the series.
COUPLING_PARTS = 12


class Measure(NamedTuple):
    name: str
    channels: tuple[int, ...]
    window: int

    @property
    def is_level(self) -> bool:
        return self.name in ("mean", "level", "slope")

    @property
    def aspect(self) -> tuple[str, tuple[int, ...]]:
        """What it tells of its channels. Several measures tell the same."""
        is_size = self.name in SIZE_MEASURES
        return "level" if self.is_level else "size" if is_size else self.name, self.channels


class Measured(NamedTuple):
    """All measures at one window length, in stretches of one length."""

    measures: list[Measure]
    centres: Indices  # from the start of a stretch
    values: Floats  # (stretches, measures, centres), of the standardised channels

    def block_ranks(self) -> Floats:
        """``(stretches, measures, BLOCKS)``. Ranks run from 0 to 1, so artefacts do not count."""
        # The dither leaves no ties, so SciPy's slower stable sort is not needed.
        order = np.argsort(self.values.reshape(-1, len(self.centres)))
        return _block_ranks(order).reshape(*self.values.shape[:2], BLOCKS)


def coupling_order(signals: list[Floats]) -> Indices:
    """An order in which channels whose correlation varies most in time are next to each other.

    Only such neighbours are measured together, which keeps the time linear in the channels.
    """
    if len(signals) < 3:
        return np.arange(len(signals))
    at = draw_centres(0, len(signals[0]) - 1)
    steps = np.array([signal[at + 1] - signal[at] for signal in signals])
    parts = standardize(steps.reshape(len(signals), COUPLING_PARTS, -1)).swapaxes(0, 1)
    swings = squareform((parts @ parts.mT).std(axis=0), checks=False)
    order = leaves_list(linkage(swings.max() - swings, "single", optimal_ordering=True))
    return order if order[0] < order[-1] else order[::-1]


def measure_stretches(
    sampler: WindowSampler, starts: Indices, length: int, most: int = MAX_PER_BLOCK
) -> Iterator[Measured]:
    """Yield the measures at each window length that suits, of at ``most`` so many a block."""
    longest = max(MAX_WINDOW_SHARE * length, min(MAX_VALUES, length / MIN_WINDOWS))
    for window in [1, *window_lengths(longest)]:
        per_block = min(most, -(-OVERLAP * length // (BLOCKS * window)))
        yield measure_at(sampler, starts, length, draw_centres(0, length, per_block), window)


def measure_at(
    sampler: WindowSampler, starts: Indices, length: int, centres: Indices, window: int
) -> Measured:
    """Windows at an end are moved into their stretch."""
    measures, n_names = _measures_of(sampler.n_channels, window)
    values = np.empty((len(starts), len(measures), len(centres)))
    firsts = np.clip(centres - window // 2, 0, length - window)
    _measure(sampler.sums, starts, firsts, window, n_names, values)
    return Measured(measures, centres, values)


@cache
def _measures_of(n_channels: int, window: int) -> tuple[list[Measure], int]:
    """The rows that the kernel fills, and how many of them each channel has to itself."""
    names = NAMES if window >= MAX_VALUES else NAMES[: min(window, 2)]
    measures = [Measure(name, (c,), window) for c in range(n_channels) for name in names]
    if window >= MAX_VALUES:
        measures += [Measure("correlation", (c, c + 1), window) for c in range(n_channels - 1)]
    return measures, len(names)


@kernel
def _measure(
    sums: Floats, starts: Indices, firsts: Indices, window: int, n_names: int, out: Floats
) -> None:
    """The windows of a block's worth of centres lie side by side, so that the loops vectorise."""
    count, width = min(window, MAX_VALUES), max(1, window // MAX_VALUES)
    x, before = np.empty((count, BLOCKS)), np.empty((count, BLOCKS))
    totals, spread_before = np.empty((8, BLOCKS)), np.empty(BLOCKS)
    mean, squares, cubes, steps2, steps3, steps4, bends, products = totals
    for stretch, start in enumerate(starts):
        for lane in range(0, len(firsts), BLOCKS):
            for channel, running in enumerate(sums):
                totals[:] = 0
                for k in range(BLOCKS):
                    first = start + firsts[lane + k]
                    for i in range(count):
                        x[i, k] = running[first + (i + 1) * width] - running[first + i * width]
                    mean[k] = (running[first + window] - running[first]) / window
                for i in range(count):
                    for k in range(BLOCKS):
                        x[i, k] = value = x[i, k] / width - mean[k]
                        squares[k] += value * value
                rows = out[stretch, channel * n_names : (channel + 1) * n_names]
                for k in range(BLOCKS):
                    rows[0, lane + k] = mean[k]
                    if n_names > 1:
                        rows[1, lane + k] = np.sqrt(squares[k] / count)
                if n_names < len(NAMES):
                    continue
                for i in range(count):
                    for k in range(BLOCKS):
                        cubes[k] += x[i, k] ** 3
                        products[k] += x[i, k] * before[i, k]
                for i in range(1, count):
                    for k in range(BLOCKS):
                        step = x[i, k] - x[i - 1, k]
                        steps2[k] += step**2
                        steps3[k] += step**3
                        steps4[k] += step**4
                for i in range(2, count):
                    for k in range(BLOCKS):
                        bends[k] += (x[i, k] - 2 * x[i - 1, k] + x[i - 2, k]) ** 2
                for k in range(BLOCKS):
                    spread, size = rows[1, lane + k], np.sqrt(steps2[k] / (count - 1))
                    rows[2, lane + k] = size
                    rows[3, lane + k] = size / spread
                    rows[4, lane + k] = np.sqrt(bends[k] / (count - 2)) / size
                    rows[5, lane + k] = cubes[k] / (count * spread**3)
                    rows[6, lane + k] = steps3[k] / ((count - 1) * size**3)
                    rows[7, lane + k] = steps4[k] / ((count - 1) * size**4)
                    if channel:
                        pair = len(sums) * n_names + channel - 1
                        scale = count * spread * spread_before[k]
                        out[stretch, pair, lane + k] = products[k] / scale
                    spread_before[k] = spread
                x, before = before, x


@kernel
def _block_ranks(order: Indices) -> Floats:
    count = order.shape[1]
    blocks = np.arange(count) // (count // BLOCKS)
    sums = np.zeros((len(order), BLOCKS))
    for row in range(len(order)):
        for rank in range(count):
            sums[row, blocks[order[row, rank]]] += rank
    return sums * (BLOCKS / (count * (count - 1)))
