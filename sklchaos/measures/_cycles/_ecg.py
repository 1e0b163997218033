"""The beats of an ECG from any heart, and which of them have the usual shape.

A mouse's ECG is much like a human's played eight times faster. So the detector, whose constants are
a human's, is tried at several paces on a few excerpts, and run at the one that suits the heart.
"""

from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.measures._cycles._complexes import (
    OUTLINE,
    find_complexes,
    judge_complexes,
    r_peaks_alone,
)
from sklchaos.measures._cycles._events import Detector, excerpts
from sklchaos.measures._cycles._peaks import turning_points
from sklchaos.measures._cycles._polarity import MIN_ECG_RATE
from sklchaos.measures._cycles._r_peaks import (
    MIN_DETECTION_SECONDS,
)
from sklchaos.measures._cycles._waves import running_median, shapes_at

# Each pace is tried, and a faster one must find this many times more typical beats than a slower
# one finds at all.
PACES, MORE_BEATS = (1.0, 2.0, 4.0, 8.0), 1.25
# A slower one is tried unless this share of the beats is typical, and holds for long intervals.
SLOW_PACE, MOSTLY_TYPICAL, SLOW_INTERVAL = 0.4, 0.85, 1.35
# In seconds: a human's interval, and the rise of a narrow and of a wide complex.
HUMAN_INTERVAL, NARROW_RISE, WIDE_RISE = 0.75, 0.03, 0.04
# A pace within this factor of 1 is a human's.
HUMAN_PACE = 1.5
# In seconds at the pace: the intervals that fit it.
FITTING_INTERVALS = (0.25, 2.6)
# The pace is the median over so many excerpts of so many seconds.
ENOUGH_EXCERPTS, EXCERPT_SECONDS = 3, 30
# A running median of this many seconds or periods, whichever is less, takes this share off a QRS
# complex. It leaves a pulse or a step as it is. And a complex turns less often than a knock rings.
SPIKE_SECONDS, SPIKE_PERIODS, MIN_SHARPNESS, MAX_TURNS = 0.15, 0.2, 0.33, 5


class _Trial(NamedTuple):
    """What a pace finds in an excerpt. Durations are in samples."""

    usable: float  # the number of such beats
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
        return Detector("ecg", partial(find_complexes, dt=dt), 1 / dt) if is_known else None
    usual = _Trial(*np.median(np.array(fitting), axis=0))
    # A human heart that races or crawls keeps the width of its complexes. So both must agree.
    by_rate, rise = HUMAN_INTERVAL / (usual.period * dt), usual.rise * dt
    pace = float(np.median([by_rate, 1, (WIDE_RISE if by_rate > 1 else NARROW_RISE) / rise]))
    pace = 1.0 if 1 / HUMAN_PACE < pace < HUMAN_PACE else pace
    pace = min(max(pace, usual.pace) if usual.pace > 1 else pace, fastest)
    find = partial(find_complexes, dt=dt * pace)
    return Detector("ecg", find, usual.period, usual.coverage, usual.typical, pace)


def _best_pace(x: Floats, dt: float, paces: list[float], is_known: bool) -> _Trial | None:
    best = None
    for pace in paces:
        trial = _try(x, dt, pace, is_known)
        if trial and (best is None or trial.usable * trial.typical > MORE_BEATS * best.usable):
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
    at, qrs = r_peaks_alone(x[0], dt)
    if len(at) < 3:
        return None
    events, period = judge_complexes(qrs, at, dt), float(np.median(np.diff(at)))
    if events.covered < len(qrs) / 2 - period or not events.typical.any():
        return None
    times, reach = events.times[events.typical], round(min(2 * OUTLINE[-1] / dt, 0.45 * period))
    beat = shapes_at(x, times, np.ones(len(times)), np.arange(-reach, reach + 1.0)).mean(axis=0)
    # At a slow pace the whole span would take the crest off a pulse too.
    span = min(SPIKE_SECONDS * min(1, HUMAN_PACE * pace) / dt, SPIKE_PERIODS * period)
    spike = (beat - running_median(beat, int(span) | 1))[reach // 2 : -reach // 2]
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
