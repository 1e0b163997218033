"""The beats of an ECG from any heart, and which of them have the usual shape.

A mouse's ECG is much like a human's played eight times faster. So the detector, whose constants are
a human's, is tried at ever faster paces, until it finds narrow, like beats with quiet between them.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._cycles._events import Detector, Events, excerpts
from sklchaos.measures._cycles._peaks import highest_near, peak_times, turning_points
from sklchaos.measures._cycles._polarity import MIN_ECG_RATE
from sklchaos.measures._cycles._r_peaks import MIN_DETECTION_SECONDS, ONE_INTERVAL, find_r_peaks
from sklchaos.measures._cycles._waves import between, is_orderly, running_median, shapes_at

PACES = (1.0, 2.0, 4.0, 8.0)
# An animal's ECG is slowed until an interval lasts this many seconds.
HUMAN_INTERVAL = 0.6
# In seconds at the pace: an excerpt, the intervals that fit a pace, and the outline of a complex.
EXCERPT_SECONDS, FITTING_INTERVALS, OUTLINE = 30, (0.25, 2.6), np.linspace(-0.12, 0.12, 25)
# Beats are alike if they correlate this well. Each is compared with so many on either side.
ALIKE, NEIGHBORS = 0.88, 4
# The usual complex is taken anew for each run of about so many beats, since posture changes it.
BEATS_PER_TEMPLATE = 300
# A running median of this many seconds or periods, whichever is less, takes this share off a QRS
# complex. It leaves a pulse or a step as it is. And a complex turns less often than a knock rings.
SPIKE_SECONDS, SPIKE_PERIODS, MIN_SHARPNESS, MAX_TURNS = 0.15, 0.2, 0.33, 5
# In the QRS band, beats are this many times as large as what lies between them.
MIN_CONTRAST = 5.0
# An interval of over so many usual ones may be a loss of signal.
LONGEST_PAUSE = 3.0


class _Trial(NamedTuple):
    period: float
    coverage: float
    typical: float


def ecg_detector(signal: Any, dt: float, is_known: bool) -> Detector | None:
    """The search that suits this ECG. Unless it is known to be one, it must look like one."""
    fastest = 1 / (MIN_ECG_RATE * dt)
    for pace in dict.fromkeys(min(pace, fastest) for pace in PACES):
        if signal.shape[1] * dt * pace < MIN_DETECTION_SECONDS:
            continue
        trials = (_try(x, dt * pace) for x in excerpts(signal, EXCERPT_SECONDS / pace / dt))
        if fitting := [trial for trial in trials if trial]:
            period, coverage, typical = np.median(fitting, axis=0)
            if pace > 1:
                pace = min(max(pace, HUMAN_INTERVAL / (period * dt)), fastest)
            return Detector(
                "ecg", partial(_find_beats, dt=dt * pace), period, coverage, typical, pace
            )
    return Detector("ecg", partial(_find_beats, dt=dt), 1 / dt) if is_known else None


def _try(x: Floats, dt: float) -> _Trial | None:
    step = max(1, int(1 / (4 * MIN_ECG_RATE * dt)))
    x, dt = x[:, : x.shape[1] // step * step].reshape(1, -1, step).mean(axis=2), dt * step
    at, qrs = find_r_peaks(x[0], dt)
    if len(at) < 3:
        return None
    events, period = _judge(qrs, at, dt), float(np.median(np.diff(at)))
    if events.covered < len(qrs) / 2 - period or not events.typical.any():
        return None
    times, reach = events.times[events.typical], round(min(2 * OUTLINE[-1] / dt, 0.45 * period))
    beat = shapes_at(x, times, np.ones(len(times)), np.arange(-reach, reach + 1.0)).mean(axis=0)
    spike = beat - running_median(beat, int(min(SPIKE_SECONDS / dt, SPIKE_PERIODS * period)) | 1)
    spike = spike[reach // 2 : -reach // 2]
    is_ecg = (
        FITTING_INTERVALS[0] < period * dt < FITTING_INTERVALS[1]
        and np.abs(spike).max() > MIN_SHARPNESS * np.ptp(beat)
        and len(turning_points(spike, np.ptp(spike) / 4)[0]) <= MAX_TURNS
    )
    coverage = events.covered / (events.times[-1] - events.times[0])
    return _Trial(period * step, coverage, len(times) / events.usable.sum()) if is_ecg else None


def _find_beats(x: Floats, dt: float) -> Events:
    at, qrs = find_r_peaks(x[0], dt)
    if len(at) < 3:
        return Events(peak_times(qrs, at), at < 0, at < 0)
    return _judge(qrs, at, dt)


def _judge(qrs: Floats, at: Indices, dt: float) -> Events:
    """Time the complexes of an ECG's QRS band, and compare their shapes."""
    scales = np.full(len(at), 1 / dt)
    times = peak_times(qrs, at)
    shapes = shapes_at(qrs[None], times, scales, OUTLINE)
    # Ectopic beats differ from their neighbours, but most beats are like one of them.
    nearest = np.full(len(at), -1.0)
    for lag in range(1, min(NEIGHBORS + 1, len(at))):
        correlations = np.einsum("ij,ij->i", shapes[lag:], shapes[:-lag])
        nearest[lag:] = np.maximum(nearest[lag:], correlations)
        nearest[:-lag] = np.maximum(nearest[:-lag], correlations)

    intervals = np.diff(times)
    usual = running_median(intervals, 17)
    is_late = np.r_[True, intervals >= usual]
    typical = np.zeros(len(at), bool)
    for run in np.array_split(np.arange(len(at)), max(1, round(len(at) / BEATS_PER_TEMPLATE))):
        # Ectopic beats come early, so the others are the late ones even in bigeminy.
        late = run[is_late[run]] if is_late[run].any() else run
        template = np.median(shapes[late], axis=0)
        template /= np.linalg.norm(template) + 1e-12
        # A complex whose crest and trough are nearly as large may have been timed at the other.
        sign = np.sign(template[len(OUTLINE) // 2])
        first, last = max(0, at[run[0]] - round(1 / dt)), at[run[-1]] + round(1 / dt)
        moved = highest_near(sign * qrs[first:last], times[run] - first, 0.06 * scales[run])
        moved = peak_times(qrs, moved + first)
        typical[run] = shapes_at(qrs[None], moved, scales[run], OUTLINE) @ template > ALIKE
        times[run] = np.where(typical[run], moved, times[run])

    is_extra = np.r_[False, intervals[:-1] + intervals[1:] < ONE_INTERVAL * usual[1:], False]
    is_artefact = is_extra & ~typical & (nearest < ALIKE)
    is_heart = (
        (running_median(np.where(typical, 1, nearest), 2 * NEIGHBORS + 1) > ALIKE)
        & (running_median(_contrast(qrs, at), 2 * NEIGHBORS + 1) > MIN_CONTRAST)
        & is_orderly(times)
    )
    usable = is_heart & ~is_artefact & between(intervals < LONGEST_PAUSE * usual)
    return Events(times, usable, usable & typical)


def _contrast(qrs: Floats, at: Indices) -> Floats:
    """The height of each complex, over the root mean square in the middle of the next interval."""
    quarters = np.maximum(np.diff(at) // 4, 1)
    edges = np.column_stack([at[:-1] + quarters, at[1:] - quarters])
    sums = np.add.reduceat(qrs * qrs, edges.ravel())[::2]
    quiet = np.sqrt(sums / np.maximum(edges[:, 1] - edges[:, 0], 1))
    return np.abs(qrs[at]) / (np.r_[quiet, quiet[-1]] + 1e-12)
