"""What a heartbeat cannot show alone: its timing, and how it differs from its recording's others.

No label is used, so the same numbers can be had for a new patient. All are ratios, so neither the
gain, the polarity nor the heart rate changes them. The guide's page on heartbeats lists them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.series import Floats, Indices, standardize

# Beats in the centred windows that give the local rhythm, the kind of rhythm, and the usual rate.
LOCAL_BEATS, RHYTHM_BEATS, PREVAILING_BEATS = 21, 61, 601
# In seconds. A pause or a gap counts as this long, or it would swamp the mean interval.
LONGEST_INTERVAL = 3.0
# Irregularity below this share of an interval is the jitter of the peaks.
MIN_IRREGULARITY = 0.005
# A beat that comes after less than this share of the local interval is not a usual one.
ON_TIME = 0.9
# Shapes are compared as means over this many seconds, which takes out mains hum and muscle noise.
STEP = 1 / 60
# In steps from the R peak: 0.25 s before it to 0.35 s after.
OFFSETS = np.arange(-15, 22)
WAVES = {"p": OFFSETS <= -4, "qrs": (OFFSETS >= -4) & (OFFSETS <= 6), "t": OFFSETS >= 6}
# The usual beat is taken anew for each run of about this many, since posture changes it.
BEATS_PER_TEMPLATE = 2500
# Keeps the logarithm of a distance finite where beats are identical.
MIN_DISTANCE = 1e-3


def beat_context(ecg: Floats, peaks: Indices, dt: float) -> pd.DataFrame:
    """One row of covariates for each of the rising ``peaks`` of a 1D ``ecg``.

    ``peaks`` must hold every beat, whatever its class, or the intervals are wrong. What is
    undefined is NaN, such as the interval before the first beat or the shape of a beat in a gap.
    """
    if len(peaks) == 0:
        return pd.DataFrame()
    timing = pd.DataFrame(dict(_timing(np.diff(peaks) * dt)))
    on_time = ~(timing["rr_before"] < np.log(ON_TIME)).to_numpy()
    beats = _outlines(np.asarray(ecg, np.float64), np.asarray(peaks), dt)
    runs = np.array_split(np.arange(len(beats)), max(1, round(len(beats) / BEATS_PER_TEMPLATE)))
    with np.errstate(divide="ignore", invalid="ignore"):
        shapes = [pd.DataFrame(dict(_shape(beats[run], on_time[run])), index=run) for run in runs]
    table = timing.join(pd.concat(shapes))
    return table.where(np.isfinite(table))


def _timing(seconds: Floats) -> Iterator[tuple[str, pd.Series]]:
    """Logarithms of ratios of intervals."""
    intervals = pd.Series(np.r_[np.nan, np.minimum(seconds, LONGEST_INTERVAL)])
    before = intervals.pipe(np.log)
    after = before.shift(-1)
    local = np.log(_around(intervals, LOCAL_BEATS).mean())
    prevailing = np.log(_around(intervals, PREVAILING_BEATS).mean())
    yield "rr_before", before - local
    yield "rr_after", after - local
    yield "rr_before_prevailing", before - prevailing
    yield "rr_after_prevailing", after - prevailing
    yield "rr_before_slow", before - _around(before, LOCAL_BEATS).quantile(0.9)
    yield "rr_before_previous", before.diff()
    yield "rr_after_before", after - before
    # In fibrillation every beat is early or late, and a short interval means nothing. Bigeminy and
    # trigeminy are regular: they repeat after two or three beats.
    changes = pd.concat([before.diff(lag).abs() for lag in (1, 2, 3)], axis=1).min(axis=1)
    irregularity = _around(changes, RHYTHM_BEATS).median() + MIN_IRREGULARITY
    yield "rr_irregularity", np.log(irregularity)
    yield "rr_surprise", np.arcsinh((before - prevailing) / irregularity)


def _around(values: pd.Series | Floats, beats: int) -> Any:
    return pd.Series(values).rolling(beats, center=True, min_periods=1)


def _outlines(ecg: Floats, peaks: Indices, dt: float) -> Floats:
    """``(beats, offsets)`` on one grid of times at any rate. NaN near an end or a gap."""
    edges = peaks[:, None] + 0.5 + (np.r_[OFFSETS, OFFSETS[-1] + 1] - 0.5) * STEP / dt
    known = np.isfinite(ecg)
    values = np.zeros(len(ecg))
    if known.any():
        values[known] = standardize(ecg[known])
    beats = np.diff(_integral(values, edges), axis=1)
    gaps = np.diff(_integral(~known, edges[:, [0, -1]]), axis=1)[:, 0]
    beats[(gaps > 0) | (edges[:, 0] < 0) | (edges[:, -1] > len(ecg))] = np.nan
    return beats


def _integral(values: NDArray[Any], places: Floats) -> Floats:
    samples = np.clip(places.astype(np.intp), 0, len(values) - 1)
    return np.cumsum(values)[samples] - (samples + 1 - places) * values[samples]


def _shape(beats: Floats, on_time: NDArray[np.bool_]) -> Iterator[tuple[str, Floats]]:
    whole = ~np.isnan(beats[:, 0])
    usual = whole & on_time if (whole & on_time).any() else whole
    if not usual.any():
        usual = ~whole  # every column is then NaN
    for name, part in WAVES.items():
        waves = beats[:, part] - beats[:, part].mean(axis=1, keepdims=True)
        template = np.median(waves[usual], axis=0)
        sizes, size = np.linalg.norm(waves, axis=1), np.linalg.norm(template)
        distance = np.log(np.linalg.norm(waves - template, axis=1) / size + MIN_DISTANCE)
        correlation = waves @ template / (sizes * size)
        yield f"{name}_correlation", correlation
        yield f"{name}_size", np.log(sizes / size)
        yield f"{name}_distance", distance
        if name == "p":
            # P waves are small, so noise and fibrillation set how far they stray.
            yield "p_excess", distance - _around(distance, RHYTHM_BEATS).quantile(0.25).to_numpy()
            yield "p_regularity", _around(correlation, RHYTHM_BEATS).median().to_numpy()
        else:
            yield f"{name}_excess", distance - np.median(distance[usual])
        if name == "qrs":
            width = np.log(sizes / np.linalg.norm(np.diff(waves), axis=1))
            yield "qrs_width", width - pd.Series(width[usual]).median()
            yield "qrs_distance_previous", np.r_[np.nan, distance[:-1]]
            yield "qrs_distance_next", np.r_[distance[1:], np.nan]
