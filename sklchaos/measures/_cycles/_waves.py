"""Smoothing a wave, and comparing its cycles with each other."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d

from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats

Mask = NDArray[np.bool_]
# In a standardised wave, a smaller sum of squares is the rounding residue of a flat stretch.
FLAT = 1e-20
# Even in fibrillation an interval is usually this near, in its logarithm, to one of the three
# before it. Those of random spikes are not. It is judged over so many.
MAX_DISORDER, DISORDER_INTERVALS = 0.19, 61


def smooth(x: Floats, width: float, step: int = 1) -> Floats:
    """Every ``step``-th sample along the last axis, under a Gaussian of ``width`` samples."""
    if x.ndim > 1:
        return np.array([smooth(channel, width, step) for channel in x])
    reach = int(4 * width + 0.5)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    padded = np.concatenate([np.full(reach, x[0]), x, np.full(reach, x[-1])])
    return _weighted_sums(padded, bell / bell.sum(), step)


@kernel(fastmath={"reassoc", "contract"})
def _weighted_sums(x: Floats, weights: Floats, step: int) -> Floats:
    sums = np.empty((len(x) - len(weights)) // step + 1)
    for i in range(len(sums)):
        part, total = x[i * step : i * step + len(weights)], 0.0
        for k in range(len(weights)):
            total += weights[k] * part[k]
        sums[i] = total
    return sums


def without_drift(x: Floats, length: float) -> Floats:
    """``x`` less its mean under a triangle that reaches ``length`` samples to each side."""
    size = int(length) | 1
    return x - uniform_filter1d(uniform_filter1d(x, size), size)


def running_median(values: Floats, size: int) -> Floats:
    return median_filter(values, min(size, len(values) | 1), mode="mirror")


@kernel
def shapes_at(x: Floats, times: Floats, scales: Floats, offsets: Floats) -> Floats:
    """``(channels, time)`` at ``time + scale * offsets``, as one row of length 1 for each time.

    Each channel has mean 0 in it, so the product of two rows is their correlation.
    """
    count, last = len(offsets), x.shape[1] - 1
    shapes = np.empty((len(times), len(x) * count))
    for row in range(len(times)):
        size = 0.0
        for channel in range(len(x)):
            wave, shape, mean = x[channel], shapes[row, channel * count :], 0.0
            for k in range(count):
                place = min(max(times[row] + scales[row] * offsets[k], 0.0), last)
                i = min(int(place), last - 1)
                shape[k] = wave[i] + (place - i) * (wave[i + 1] - wave[i])
                mean += shape[k]
            for k in range(count):
                shape[k] -= mean / count
                size += shape[k] ** 2
        gain = size**-0.5 if size > FLAT else 0.0
        for k in range(shapes.shape[1]):
            shapes[row, k] *= gain
    return shapes


def likeness(shapes: Floats, neighbors: int) -> Floats:
    """The correlation of each shape with the mean of so many others on each side."""
    size = 2 * neighbors + 1
    others = size * uniform_filter1d(shapes, size, axis=0, mode="constant") - shapes
    lengths = np.sqrt(np.einsum("ij,ij->i", others, others))
    return np.einsum("ij,ij->i", shapes, others) / np.maximum(lengths, 1e-9)


def in_long_runs(mask: Mask, least: int) -> Mask:
    """``mask`` without its runs of fewer than ``least``."""
    starts, stops = runs_of(mask).T
    kept = mask.copy()
    kept[mask] = np.repeat(stops - starts >= least, stops - starts)
    return kept


def between(is_sound: Mask) -> Mask:
    """For each event, whether the intervals on both of its sides are sound."""
    return np.r_[True, is_sound] & np.r_[is_sound, True]


def is_orderly(times: Floats) -> Mask:
    """For each event, whether those around it could be the beats of a heart."""
    if len(times) < DISORDER_INTERVALS / 4:  # two ectopic beats would decide
        return np.ones(len(times), bool)
    logs = np.log(np.diff(times))
    changes = np.min([np.abs(logs - np.roll(logs, lag)) for lag in (1, 2, 3)], axis=0)
    if len(times) < DISORDER_INTERVALS:
        return np.full(len(times), np.median(changes) < MAX_DISORDER)
    return running_median(np.r_[changes[0], changes], DISORDER_INTERVALS) < MAX_DISORDER


def are_in_order(times: Floats) -> Mask:
    """Which times are later than all before them. NaN is not."""
    return times > np.fmax.accumulate(np.r_[-np.inf, times])[:-1]
