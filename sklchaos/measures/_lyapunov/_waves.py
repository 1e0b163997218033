"""The cycles or events of a series: when they come, how large they are, and how alike.

In an ECG, a spike train or a tone of wandering pitch, one waveform comes over and over. Whatever
dynamics there are lie in the sequences of its intervals and sizes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from sklchaos._core.series import Floats
from sklchaos.measures._cycles import turning_points
from sklchaos.measures._lyapunov._order import order_gain
from sklchaos.measures._signal import moments_about, percentiles, standardize_on_grid

MIN_CYCLES = 8
# A peak is a cycle's own if it swings by this share of what the large peaks do.
MAIN_PEAKS = 0.5
# A peak below this share of a near one, such as a T wave or ringing, belongs to its waveform.
# "Near" is a share of the usual interval.
ECHO_HEIGHT, ECHO_REACH = 0.75, 0.55
# Beyond this skewness a series rests between pulses.
PULSE_SKEWNESS = 0.8
# Events are alike if they correlate this well with their median.
SAME_SHAPE = 0.75
# Waves that are no pulses must also match it within this share of its standard deviation.
SAME_PEAK = 0.18
# Pulses that are fewer samples apart may be the bursts of a map, whose rule is in every sample.
MIN_PAUSE = 12
# Scatter below this share of the mean interval or swing may come from the sampling alone.
MIN_SCATTER = 0.003


class Order(NamedTuple):
    """The sequence that shows the most order, and its ``order_gain``."""

    gain: float
    sequence: str


@dataclass(frozen=True, eq=False)
class Waves:
    """The main peaks of a series. Times are in samples, and heights in standard deviations."""

    times: Floats
    heights: Floats
    depths: Floats  # of the troughs between them
    is_pulsed: bool  # the series rests between its peaks
    likeness: float  # the median correlation of a peak's surroundings with the median waveform
    mismatch: float  # their median difference from it, over its standard deviation

    @property
    def interval(self) -> float:
        return float(np.diff(self.times).mean())

    @property
    def swing(self) -> float:
        return float(self.heights.mean() - self.depths.mean())

    @property
    def is_train(self) -> bool:
        """Whether the series is one waveform over and over, so that only the events can vary."""
        return self.likeness > SAME_SHAPE and (self.is_pulsed or self.mismatch < SAME_PEAK)

    @property
    def sequences(self) -> dict[str, Floats]:
        """The intervals, heights and depths, as far as they vary."""
        found = {
            "intervals": (np.diff(self.times), self.interval),
            "heights": (self.heights, self.swing),
            "depths": (self.depths, self.swing),
        }
        return {name: s for name, (s, unit) in found.items() if s.std() > MIN_SCATTER * unit}

    @property
    def is_ordered(self) -> bool:
        """Whether one of the sequences follows a rule that a shuffle would destroy."""
        return self.order.gain > 0

    @cached_property
    def order(self) -> Order:
        orders = (Order(order_gain(values), name) for name, values in self.sequences.items())
        return max(orders, default=Order(-np.inf, ""))


def find_train(z: Floats) -> Waves | None:
    """The events of a standardised series, if it is one waveform over and over."""
    waves = find_waves(z)
    return waves if waves and waves.is_train else None


def find_waves(z: Floats) -> Waves | None:
    """The cycles of a standardised series, whichever way up it is; None if it has too few."""
    times = _peaks(z if (z * z) @ z >= 0 else -z)[0]
    if len(times) < 3:
        return None
    level = z - uniform_filter1d(z, 2 * int(_usual_interval(times)) + 1)
    _, variance, third, _ = moments_about(level, level.mean())
    is_pulsed = abs(third) > PULSE_SKEWNESS * variance**1.5
    sign = 1 if third >= 0 else -1
    cycles = _upright_cycles(sign * z, sign * level, len(times), bool(is_pulsed))
    if is_pulsed and not (cycles and cycles.is_train):
        # A few large events of the other sign, such as ectopic beats, can decide the skewness.
        flipped = _upright_cycles(-sign * z, -sign * level, len(times), True)
        return flipped if flipped and flipped.is_train else cycles
    return cycles


def _upright_cycles(z: Floats, level: Floats, count: int, is_pulsed: bool) -> Waves | None:
    """``level`` is ``z`` less its baseline, and ``count`` roughly the number of peaks."""
    # Smoothing over a quarter of a peak's width takes off noise, and keeps the peak.
    width = np.sum(level > percentiles(level, 99.5) / 2) / count
    smooth = gaussian_filter1d(z, max(width / 4, 0.1))
    times, heights, depths = _peaks(smooth)
    if len(times) >= MIN_CYCLES:
        times, heights, depths = _without_echoes(times, heights, depths, np.median(smooth))
    if len(times) < MIN_CYCLES:
        return None
    return Waves(times, heights, depths, is_pulsed, *_compare_waveforms(smooth, times))


def _peaks(z: Floats) -> tuple[Floats, Floats, Floats]:
    """Times and heights of the main peaks, and the troughs between them."""
    swings = np.abs(np.diff(turning_points(z, np.ptp(percentiles(z, [0.2, 99.8])) / 3)[1]))
    times, values = turning_points(z, MAIN_PEAKS * percentiles(swings, 75).item())
    return times[2::2], values[2::2], values[3:-1:2]


def _usual_interval(times: Floats) -> float:
    """The median interval, weighted by length, so that quick ringing does not count."""
    intervals = np.sort(np.diff(times))
    return float(intervals[np.searchsorted(np.cumsum(intervals), intervals.sum() / 2)])


def _without_echoes(
    times: Floats, heights: Floats, depths: Floats, baseline: float
) -> tuple[Floats, Floats, Floats]:
    reach, sizes = ECHO_REACH * _usual_interval(times), heights - baseline
    is_echo = np.zeros(len(times), dtype=bool)
    for k in range(1, MIN_CYCLES):
        near = times[k:] - times[:-k] < reach
        is_echo[k:] |= near & (sizes[k:] < ECHO_HEIGHT * sizes[:-k])
        is_echo[:-k] |= near & (sizes[:-k] < ECHO_HEIGHT * sizes[k:])
    kept = np.flatnonzero(~is_echo)
    if len(kept) < MIN_CYCLES:
        return times, heights, depths
    return times[kept], heights[kept], np.minimum.reduceat(depths[: kept[-1]], kept[:-1])


def _compare_waveforms(z: Floats, times: Floats) -> tuple[float, float]:
    """The ``likeness`` and ``mismatch`` of ``Waves``."""
    intervals, steps = np.diff(times), np.linspace(-1, 1, 49)
    reach = 0.4 * percentiles(intervals, 25).item()  # short of the next peak
    shapes = np.interp(times[:-1, None] + reach * steps, np.arange(len(z)), z)
    shapes -= shapes.mean(axis=1, keepdims=True)  # a baseline may wander
    usual = np.median(shapes, axis=0)
    errors = np.sqrt(np.mean((shapes - usual) ** 2, axis=1)) / (usual.std() + 1e-12)
    correlations = standardize_on_grid(shapes) @ standardize_on_grid(usual) / len(steps)
    return float(np.median(correlations)), float(np.median(errors))
