"""The beats of an ECG from any heart, and which of them have the usual shape.

A mouse's ECG is much like a human's played eight times faster. So the detector, whose constants are
a human's, is tried at ever faster paces, until it finds narrow, like beats with quiet between them.
"""

from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._cycles._events import Detector, Events, excerpts
from sklchaos.measures._cycles._peaks import highest_near, peak_times, turning_points
from sklchaos.measures._cycles._polarity import MIN_ECG_RATE
from sklchaos.measures._cycles._r_peaks import MIN_DETECTION_SECONDS, ONE_INTERVAL, find_r_peaks
from sklchaos.measures._cycles._waves import between, is_orderly, running_median, shapes_at

# Each pace is tried, and a faster one must find this many times more typical beats than a slower
# one finds at all.
PACES, MORE_BEATS = (1.0, 2.0, 4.0, 8.0), 1.25
# A slower one is tried unless this share of the beats is typical, and holds for long intervals.
SLOW_PACE, MOSTLY_TYPICAL, SLOW_INTERVAL = 0.4, 0.85, 1.35
# In seconds: a human's interval, and the rise of a narrow and of a wide complex.
HUMAN_INTERVAL, NARROW_RISE, WIDE_RISE = 0.75, 0.03, 0.04
# A pace within this factor of 1 is a human's.
HUMAN_PACE = 1.5
# In seconds at the pace: an excerpt, the intervals that fit a pace, and the outline of a complex.
EXCERPT_SECONDS, FITTING_INTERVALS, OUTLINE = 30, (0.25, 2.6), np.linspace(-0.12, 0.12, 25)
ENOUGH_EXCERPTS = 3
# Beats are alike if they correlate this well. Each is compared with so many on either side.
ALIKE, NEIGHBORS = 0.88, 4
# In a clean ECG, a typical beat differs from the usual one by at most so many times the median.
MISFIT_FACTOR, MIN_MISFIT = 8.0, 0.03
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
    """What a pace finds in an excerpt. Durations are in samples."""

    count: int  # of usable beats
    period: float
    rise: float  # the swing of the usual complex over its steepest slope
    coverage: float
    typical: float
    pace: float


def ecg_detector(signal: Any, dt: float, is_known: bool) -> Detector | None:
    """The search that suits this ECG. Unless it is known to be one, it must look like one."""
    fastest = 1 / (MIN_ECG_RATE * dt)
    paces = sorted({min(pace, fastest) for pace in PACES})
    trials = (
        _best_pace(piece, dt, paces, is_known) for piece in excerpts(signal, EXCERPT_SECONDS / dt)
    )
    if not (fitting := list(islice(filter(None, trials), ENOUGH_EXCERPTS))):
        return Detector("ecg", partial(_find_beats, dt=dt), 1 / dt) if is_known else None
    usual = _Trial(*np.median(fitting, axis=0))
    # A human heart that races or crawls keeps the width of its complexes. So both must agree.
    by_rate, rise = HUMAN_INTERVAL / (usual.period * dt), usual.rise * dt
    pace = float(np.median([by_rate, 1, (WIDE_RISE if by_rate > 1 else NARROW_RISE) / rise]))
    pace = 1.0 if 1 / HUMAN_PACE < pace < HUMAN_PACE else pace
    pace = min(max(pace, usual.pace) if usual.pace > 1 else pace, fastest)
    find = partial(_find_beats, dt=dt * pace)
    return Detector("ecg", find, usual.period, usual.coverage, usual.typical, pace)


def _best_pace(x: Floats, dt: float, paces: list[float], is_known: bool) -> _Trial | None:
    best = None
    for pace in paces:
        trial = _try(x, dt, pace, is_known)
        if trial and (best is None or trial.count * trial.typical > MORE_BEATS * best.count):
            best = trial
    if best is None or best.typical < MOSTLY_TYPICAL:  # the T waves of a slow heart may be beats
        slow = _try(x, dt, SLOW_PACE, is_known)
        # In bigeminy that pace may find only the ventricular beats, which are wider.
        is_wider = slow and best and slow.rise > HUMAN_PACE * best.rise
        if slow and not is_wider and slow.period * dt > SLOW_INTERVAL:
            return slow
    return best


def _try(x: Floats, dt: float, pace: float, is_known: bool) -> _Trial | None:
    dt *= pace
    if x.shape[1] * dt < MIN_DETECTION_SECONDS:
        return None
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
    spike = beat - running_median(
        beat, int(min(SPIKE_SECONDS * min(1, 1.5 * pace) / dt, SPIKE_PERIODS * period)) | 1
    )
    spike = spike[reach // 2 : -reach // 2]
    is_ecg = (
        FITTING_INTERVALS[0] < period * dt < FITTING_INTERVALS[1]
        and (is_known or np.abs(spike).max() > MIN_SHARPNESS * np.ptp(beat))
        and (is_known or len(turning_points(spike, np.ptp(spike) / 4)[0]) <= MAX_TURNS)
    )
    coverage = events.covered / (events.times[-1] - events.times[0])
    if not is_ecg:
        return None
    central = beat[reach // 2 : -reach // 2]
    rise = step * np.ptp(central) / np.abs(np.diff(central)).max()
    share = len(times) / events.usable.sum()
    return _Trial(events.usable.sum(), period * step, rise, coverage, share, pace)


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
        misfit = 1 - shapes_at(qrs[None], moved, scales[run], OUTLINE) @ template
        times[run] = np.where(misfit < 1 - ALIKE, moved, times[run])
        allowed = MISFIT_FACTOR * np.median(misfit[late - run[0]])
        typical[run] = misfit < np.clip(allowed, MIN_MISFIT, 1 - ALIKE)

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
