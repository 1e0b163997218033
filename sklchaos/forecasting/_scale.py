"""The range of a series: the way to standardised values and back, and the bounds that it keeps."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.series import Floats, is_flat

MAX_CHANNELS = 64
# A series has shown a bound when it has come back to it this often.
VISITS = 3
# A positive series is near zero within this share of its standard deviation.
NEAR_ZERO = 0.5
# A bound this many ranges from all other values may be a code, such as -999.
FAR_OFF = 5
# So many samples of a longer series show its spread, and whether it holds counts.
ENOUGH_SAMPLES = 1_000_000


class Scale(NamedTuple):
    """Each channel's mean and standard deviation, as columns. A flat channel has the latter 0."""

    mean: Floats
    deviation: Floats

    def apply(self, x: Floats) -> Floats:
        return (x - self.mean) / np.where(self.deviation > 0, self.deviation, np.inf)

    def undo(self, values: Floats) -> Floats:
        return self.mean + self.deviation * values


def scale_of(x: Floats) -> Scale:
    """The scale of the samples of ``(channels, time)`` that are not NaN."""
    if len(x) > MAX_CHANNELS:
        raise ValueError(
            f"Got {len(x)} channels, and the limit is {MAX_CHANNELS}: states of more have no near "
            "analogues. Pass groups of related channels, or their leading principal components."
        )
    low, high = np.nanmin(x, axis=1, keepdims=True), np.nanmax(x, axis=1, keepdims=True)
    width = np.where(is_flat(np.hstack([low, high]))[:, None], 0.0, high - low)
    # Going through the unit interval keeps huge offsets and extreme scales out of the squares.
    unit = Scale(low, width).apply(x)
    mean, deviation = np.nanmean(unit, axis=1)[:, None], np.nanstd(unit, axis=1)[:, None]
    return Scale(low + width * mean, width * deviation)


def check_bounds(bounds: Any, series: Floats) -> Floats:
    """The lowest and highest possible values, as ``(2, channels, 1)``. A gap is NaN."""
    if isinstance(bounds, str) and bounds == "auto":
        return np.transpose([_shown_by(x[~np.isnan(x)]) for x in series])[..., None]
    try:
        stated = (None, None) if bounds is None else bounds
        sides = [np.broadcast_to(np.array(side, np.float64), len(series)) for side in stated]
        low, high = np.where(np.isnan(sides), [[-np.inf], [np.inf]], sides)
    except (TypeError, ValueError):
        sides, low, high = [], np.zeros(1), np.zeros(1)
    if len(sides) != 2 or not np.all(low < high):
        raise ValueError(
            'bounds must be "auto", None or (low, high) with low below high. Each is a number, '
            f"None, or a list with one for each channel. Got {bounds!r}."
        )
    if (outside := (series < low[:, None]) | (series > high[:, None])).any():
        raise ValueError(
            f"The series holds {series[outside][0]:g}, which is outside bounds={bounds!r}. Widen "
            "the bounds, or set such samples to NaN."
        )
    return np.array([low, high])[..., None]


def _shown_by(x: Floats) -> tuple[float, float]:
    if not len(x):
        return -np.inf, np.inf
    low = x.min() if _rests_on(x, np.min, np.greater) else -np.inf
    high = x.max() if _rests_on(x, np.max, np.less) else np.inf
    for bound in (low, high):
        if 0 < abs(bound) < np.inf and _is_far_off(bound, x):
            warnings.warn(
                f"The series holds {bound:g} several times, far from all its other values. If that "
                "stands for a missing value, replace it with NaN.",
                stacklevel=2,
            )
    if low < 0 <= x.min():
        some, top = x[:: len(x) // ENOUGH_SAMPLES + 1], x.max() or 1
        near_zero = x < NEAR_ZERO * np.std(some / top) * top
        low = 0.0 if np.all(some == np.rint(some)) or len(runs_of(near_zero)) >= VISITS else low
    return low, high


def _is_far_off(bound: float, x: Floats) -> bool:
    low, high = x.min(where=x != bound, initial=np.inf), x.max(where=x != bound, initial=-np.inf)
    return min(abs(low - bound), abs(high - bound)) > FAR_OFF * (high - low)


def _rests_on(x: Floats, extreme: Any, is_within: Any) -> bool:
    """Whether samples pile up on an extreme. The tail of rounded values thins out instead."""
    value = extreme(x)
    if len(runs_of(x == value)) < VISITS:
        return False
    # A long recording is not sorted, which would copy it.
    counts = [np.count_nonzero(x == value)]
    while len(counts) < 4 and (rest := is_within(x, value)).any():
        value = extreme(x, where=rest, initial=x[rest.argmax()])
        counts.append(np.count_nonzero(x == value))
    return bool(counts[0] > max(counts[1:]) * (len(counts) - 2))
