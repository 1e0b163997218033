"""Recurrence plots of any size, which give their bits a few strips at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sklchaos._core.bits import popcount
from sklchaos._core.jit import kernel
from sklchaos._core.pairs import same_moments
from sklchaos._core.series import Floats
from sklchaos.measures._recurrence._bit_rows import (
    CATEGORICAL,
    Words,
    cutoff_of,
    embed_state,
    fill_bits,
    new_state,
    room_for_screening,
    tangential_band,
    words_for,
)
from sklchaos.measures._recurrence._categories import check_not_codes, read_pair, read_series
from sklchaos.measures._recurrence._dither import missed_rates, warn_of_missed_rates
from sklchaos.measures._recurrence._radius import (
    fill_bits_at_rate,
    nearest_radius,
    sample_distances,
    share_of_pairs,
)
from sklchaos.measures._recurrence._rqa_windows import MAX_WINDOW_POINTS
from sklchaos.measures._recurrence._settings import CATEGORY_RADIUS, PlotOptions, PlotSettings
from sklchaos.measures._signal import dithered

# Cells times coordinates: two million points in three dimensions, about a quarter of an hour.
MAX_WORK = 3 * 2_000_000**2
# A larger plot takes its radius from a sample of pairs: a rate of 0.05 is met within 0.001.
_SAMPLED_PAIRS = 2**19
_WORDS_AT_A_TIME = 2**16

SizeCheck = Callable[["Plot"], object]


def plot_of(x: Any, y: Any, options: PlotOptions, check_size: SizeCheck | None = None) -> "Plot":
    """The plot of a user's ``x``, or its cross plot with ``y``."""
    if y is None:
        x, metric = read_series(x, options.metric, whole=True)
        return Plot(options.resolve(x, metric), x, check_size=check_size)
    x, y, metric = read_pair(*same_moments(x, y, if_any=True), options.metric)
    if len(x) != len(y):
        raise ValueError(f"x has {len(x)} channel(s) and y {len(y)}. Give both the same ones.")
    if options.normalize and metric != "categorical":
        check_not_codes(x, y, None if options.radius is None else np.ravel(options.radius))
    settings = options.resolve(x, metric, min(x.shape[1], y.shape[1]))
    return Plot(settings, x, y, check_size=check_size)


def joint_plot_of(
    x: Any, y: Any, options: PlotOptions, check_size: SizeCheck | None = None
) -> "Plot":
    """The joint plot of a user's ``x`` and ``y``. One may hold categories and the other numbers."""
    (x, of_x), (y, of_y) = (read_series(z, options.metric, whole=True) for z in same_moments(x, y))

    def settings(values: Floats, metric: str) -> PlotSettings:
        if of_x == of_y or metric != "categorical":
            return options.resolve(values, metric)
        # The radii or rates are those of the numbers, and the categories have one plot for each.
        equality = options._replace(radius=CATEGORY_RADIUS).resolve(values, metric)
        count = np.size(options.recurrence_rate if options.radius is None else options.radius)
        return equality._replace(thresholds=equality.thresholds.repeat(count))

    return JointPlot(settings(x, of_x), x, settings(y, of_y), y, check_size)


class Plot:
    """The recurrence plot of ``x``, or its cross recurrence plot with ``y``, for each radius.

    It is ``flat`` if its measures are undefined. ``seed`` is that of the dither. A caller with
    a limit of its own passes ``check_size``, which sees the plot's shape before any work is done.
    """

    def __init__(
        self,
        settings: PlotSettings,
        x: Floats,
        y: Floats | None = None,
        *,
        seed: int = 0,
        check_size: SizeCheck | None = None,
    ) -> None:
        self.settings, self.metric, self.symmetric = settings, settings.metric, y is None
        series = [x] if y is None else [x, y]
        self.n_rows, self.n_columns = (
            settings.points_of(x.shape[1]),
            settings.points_of(series[-1].shape[1]),
        )
        self.coordinates = len(x) * settings.dimension
        if check_size:
            check_size(self)
        else:
            self.check_work(self.n_columns)
        if settings.dither is True or not self._place(series):
            # The two series get different noise, which would otherwise pass for synchrony.
            self._place([dithered(values, seed + k) for k, values in enumerate(series)])
            if settings.by_rate and not self.flat:
                warn_of_missed_rates(self._reached, settings.thresholds, self.n_rows)
        self.cutoffs = np.array([cutoff_of(radius, self.metric) for radius in self.radii])

    def check_work(self, columns: int) -> None:
        """Refuse to read so many cells of each row if that would take hours."""
        thresholds = len(self.settings.thresholds)
        if self.n_rows * columns * max(3, self.coordinates + thresholds - 1) > MAX_WORK:
            raise ValueError(
                f"A recurrence plot of {self.n_rows:,} by {columns:,} points in {self.coordinates} "
                f"dimension(s), with {thresholds} radius value(s), is past the limit: the work of "
                "2,000,000 points in 3 dimensions. Use Segmenter or sliding_rqa, or downsample."
            )

    def _place(self, series: list[Floats]) -> bool:
        """Embed the series and find the radii. Return False if dither should be tried."""
        settings = self.settings
        states, extents = zip(*(_state(values, settings) for values in series), strict=True)
        self.rows, self.columns, self.radii = states[0], states[-1], settings.thresholds
        # A constant cannot be normalised, but has a distance from a partner that varies.
        spread = min(extents) if settings.normalize else max(extents)
        self.flat = spread == 0 and self.metric != CATEGORICAL
        if not settings.by_rate:
            return True
        self.radii, reached = np.array(list(self._at_rates(max(extents) or 1.0))).T.copy()
        self._reached = reached[None]
        return not (
            settings.dither and missed_rates(self._reached, settings.thresholds, self.n_rows)
        )

    def strips(self, first: int, stop: int, upper: bool) -> Iterator[tuple[int, Words]]:
        """Yield a strip's number and ``bits[radius, strip, tile, row]`` from that strip on."""
        count = max(1, _WORDS_AT_A_TIME // (self.n_columns * len(self.radii)))
        for strip in range(first, stop, count):
            yield strip, self.bits(strip, min(count, stop - strip), upper)

    def bits(self, strip: int, count: int, upper: bool) -> Words:
        bits = np.empty((len(self.radii), count, words_for(self.n_columns), 64), np.uint64)
        rough = room_for_screening(self.coordinates, self.metric, self.radii)
        fill_bits(*self.points(), self.cutoffs, strip, upper, bits, rough)
        return bits

    def tangential_bands(self) -> list[int]:
        return [tangential_band(self.rows, self.n_rows, self.metric, c) for c in self.cutoffs]

    def points(self) -> tuple[Any, ...]:
        """The states and the metric, in the order that the kernels take them."""
        return self.rows, self.n_rows, self.columns, self.n_columns, self.metric

    def _at_rates(self, extent: float) -> Iterator[tuple[float, float]]:
        """Yield the radius for each rate, and the rate that it reaches."""
        points, rates = self.n_rows, self.settings.thresholds
        if self.symmetric and points <= MAX_WINDOW_POINTS:
            bits = np.empty((2, words_for(points), words_for(points), 64), np.uint64)
            for rate in rates:
                radius = fill_bits_at_rate(self.rows, points, extent, self.metric, rate, bits)
                yield radius, _count_symmetric(bits[0]) / points**2
            return
        sample = sample_distances(*self.points(), min(self.n_columns, _SAMPLED_PAIRS // points + 1))
        diagonal = 1 / points if self.symmetric else 0.0
        for rate in rates:
            share = share_of_pairs(rate, points) if self.symmetric else rate
            radius = nearest_radius(sample, share * len(sample), extent, self.metric)
            yield (
                radius,
                diagonal + (1 - diagonal) * np.mean(sample < cutoff_of(radius, self.metric)),
            )


class JointPlot(Plot):
    """The cells at which ``x`` and ``y`` both recur. Each has its own embedding and radius."""

    def __init__(
        self,
        of_x: PlotSettings,
        x: Floats,
        of_y: PlotSettings,
        y: Floats,
        check_size: SizeCheck | None,
    ) -> None:
        if x.shape[1] != y.shape[1]:
            raise ValueError(
                f"x has {x.shape[1]} samples and y {y.shape[1]}. Joint recurrence compares the "
                "same moments: cut both to their common time, or use cross recurrence."
            )
        points = min(of_x.points_of(x.shape[1]), of_y.points_of(y.shape[1]))
        super().__init__(
            of_x, np.ascontiguousarray(x[:, : points + of_x.span]), check_size=check_size
        )
        self.other = Plot(of_y, np.ascontiguousarray(y[:, : points + of_y.span]), seed=1)
        # At a fixed radius in its own units, a constant simply recurs everywhere.
        plots = (self, self.other)
        needs_spread = any(p.flat and (p.settings.normalize or p.settings.by_rate) for p in plots)
        self._varying = [p for p in plots if not p.flat]
        self.flat = needs_spread or not self._varying

    def bits(self, strip: int, count: int, upper: bool) -> Words:
        return super().bits(strip, count, upper) & self.other.bits(strip, count, upper)

    def tangential_bands(self) -> list[int]:
        return np.min([Plot.tangential_bands(p) for p in self._varying], axis=0).tolist()


def _state(x: Floats, settings: PlotSettings) -> tuple[Floats, float]:
    state = new_state(len(x) * settings.dimension, x.shape[1] - settings.span)
    return state, embed_state(x, settings.dimension, settings.delay, settings.normalize, state)


@kernel
def _count_symmetric(bits: Words) -> int:
    """The set bits of a symmetric matrix, from its upper tiles."""
    count = 0
    for strip in range(len(bits)):
        for tile in range(strip, len(bits)):
            for r in range(64):
                count += popcount(bits[strip, tile, r]) * (1 if tile == strip else 2)
    return count
