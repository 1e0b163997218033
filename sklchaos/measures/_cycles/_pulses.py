"""The pulses of a pulse wave, timed at the steepest point of each upstroke.

At rest, upstrokes stand out and look alike, and are taken as they come, in any rhythm. In motion
they do not. The heart rate is then followed as a ridge of the spectrogram, the upstrokes that keep
to it are taken, and they are usable only while that ridge is not the rhythm of the motion.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.series import Floats
from sklchaos.measures._cycles._events import Detector, Events, excerpts
from sklchaos.measures._cycles._peaks import highest_near, peak_times, peaks
from sklchaos.measures._cycles._ridge import follow_rate
from sklchaos.measures._cycles._tracking import SUPPLE, chain_peaks
from sklchaos.measures._cycles._waves import (
    Mask,
    between,
    in_long_runs,
    is_orderly,
    likeness,
    running_median,
    shapes_at,
    smooth,
    without_drift,
)

# In Hz: the least rate that shows an upstroke, and the one at which the work is done.
MIN_PULSE_RATE, WORKING_RATE = 15, 32
# In seconds: the smoothing, the longest interval, and an excerpt.
SMOOTHING, LONGEST_INTERVAL, EXCERPT_SECONDS = 0.03, 2.4, 300
# Pulses are compared over this part of a period around the upstroke, with so many on each side.
OUTLINE, NEIGHBORS = np.linspace(-0.3, 0.5, 16), 4
SPAN = 2 * NEIGHBORS + 1
# Upstrokes stand out if they are this alike, and this far from a sine.
PULSE_LIKENESS, CLEAR_SKEWNESS = 0.9, 0.4
# They are clear if they are more alike still: by the second figure if they have grown this much,
# as they do in motion.
CLEAR_LIKENESS, CLEAR_GROWTH = (0.95, 0.985), 1.7
CYCLE = np.linspace(-0.3, 0.7, 24, endpoint=False)
# A rise this steep for the steepest nearby is a pulse, unless it is a dicrotic wave: that comes
# within so many seconds of a pulse, and is below this share of it.
WEAK_PULSE, DICROTIC_DELAY, DICROTIC_SHARE = 0.35, 0.46, 0.75
# These were set on wrist recordings of runners. In motion, upstrokes keep stiffly to the ridge. One
# is usable if its intervals are within this logarithm of the ridge's, if the pulses around are this
# alike, and if the wave has grown by less than this factor.
STIFF, MAX_STRAY, MIN_LIKENESS, MAX_GROWTH = 3.0, 0.35, 0.7, 5.0
# At rest any rhythm will do, but an interval of nearly twice the period has lost a pulse.
MAX_CLEAR_STRAY = np.log(1.9)
# A sine's steepest rise is 1.4 times its root mean square over these seconds, and a pulse's more.
SIZE_SECONDS, CREST_FACTOR = 1.5, 1.8
# A pulse this like its neighbours, in a run this alike, is timed to a few milliseconds. That is
# done after so many seconds of further smoothing.
TYPICAL, TYPICAL_RUN, TIMING_SMOOTHING = 0.93, (0.965, 0.99), 0.04
# Rises that look like pulses vouch for a ridge that is within this share of their own period.
AGREEMENT = 0.1
# Fewer usable pulses in a row come by chance.
MIN_RUN = 6


class _Upstrokes(NamedTuple):
    """The peaks of the slope, in working samples, and what the rises that stand out say of them."""

    times: Floats
    heights: Floats  # as shares of the steepest nearby
    periods: Floats
    is_pulse: Mask  # alike, and shaped as pulses are
    is_calm: Mask  # and not grown
    is_clear: Mask
    longest_run: int  # of pulses
    skewness: float  # summed over them, the most alike counting most: it tells which way is up


def pulse_detector(signal: Any, dt: float, is_known: bool) -> Detector | None:
    """The search that suits this wave. Unless it is known to be one, it must show clear pulses."""
    trials = []
    for piece in excerpts(signal, EXCERPT_SECONDS / dt):
        slope, step = _slope(piece[0], dt)
        for sign in (1, -1):  # raw light falls with each pulse
            found = _upstrokes(sign * slope, step * dt)
            is_clear = found.longest_run >= min(
                2 * MIN_RUN, 0.6 * len(slope) / found.periods.mean()
            )
            trials.append((is_clear, found.skewness, sign, piece))
    if not trials:
        return None
    is_clear, _, sign, piece = max(trials, key=lambda trial: trial[:2])
    if not (is_clear or is_known):
        return None
    find = partial(_find_pulses, dt=dt, sign=sign)
    events = find(piece)
    period = np.median(np.diff(events.times)) if events.covered else 1 / dt
    return Detector("ppg", find, period, events.covered / piece.shape[1])


def _slope(x: Floats, dt: float) -> tuple[Floats, int]:
    step = max(1, int(1 / (WORKING_RATE * dt)))
    slope = np.gradient(smooth(x, SMOOTHING / dt, step))
    return without_drift(slope, LONGEST_INTERVAL / (step * dt)), step


def _upstrokes(slope: Floats, dt: float) -> _Upstrokes:
    times, heights = peaks(slope)
    times, heights = times[heights > 1e-9], heights[heights > 1e-9]
    # The steepest rise of every second, so that each stretch of three holds an upstroke.
    seconds = (times * dt).astype(np.intp)
    tops = np.zeros(int(len(slope) * dt) + 1)
    np.maximum.at(tops, seconds, heights)
    nearby = running_median(maximum_filter1d(tops, 3), 5)[seconds]
    heights = heights / np.maximum(nearby, heights / 3)
    chosen = _stand_out(times * dt, heights)
    main = times[chosen]
    heights = np.where(np.isin(np.arange(len(times)), chosen, kind="table"), 1.0, heights)
    if len(main) < 3:
        none = np.zeros(len(times), bool)
        return _Upstrokes(
            times, heights, np.full(len(times) or 1, 1 / dt), none, none, none, 0, -np.inf
        )
    # Means of two intervals hold where long and short ones alternate.
    periods = running_median(np.gradient(main), SPAN)
    shapes = shapes_at(slope[None], main, np.minimum(periods, 1 / dt), OUTLINE)
    # A pulse rises faster than it falls, or is narrower than the trough after it.
    waves = np.cumsum(shapes_at(slope[None], main, periods, CYCLE), axis=1)
    waves -= waves.mean(axis=1, keepdims=True)
    skewness = np.maximum(_skewness(shapes), _skewness(waves))
    alike, skewness = (running_median(v, SPAN) for v in (likeness(shapes, NEIGHBORS), skewness))
    is_pulse = (skewness > CLEAR_SKEWNESS) & (periods * dt < LONGEST_INTERVAL) & is_orderly(main)
    is_pulse = in_long_runs(is_pulse & (alike > PULSE_LIKENESS), min(MIN_RUN, len(main)))
    sizes = running_median(slope[main.astype(np.intp)], SPAN)
    is_small = sizes < CLEAR_GROWTH * np.quantile(sizes[is_pulse] if is_pulse.any() else sizes, 0.1)
    is_clear = is_pulse & (alike > np.where(is_small, *CLEAR_LIKENESS))
    is_clear = in_long_runs(is_clear, min(MIN_RUN, len(main)))
    starts, stops = runs_of(is_pulse).T
    return _Upstrokes(
        times,
        heights,
        np.interp(times, main, periods),
        np.interp(times, main, is_pulse) == 1,
        np.interp(times, main, is_pulse & is_small) == 1,
        np.interp(times, main, is_clear) == 1,
        (stops - starts).max(initial=0),
        (skewness * is_pulse * alike**8).sum() if is_pulse.any() else skewness.mean(),
    )


def _stand_out(seconds: Floats, heights: Floats) -> NDArray[np.intp]:
    """The numbers of the steep rises, but for dicrotic waves."""
    steep = np.flatnonzero(heights > WEAK_PULSE)
    is_soon = np.diff(seconds[steep], prepend=-np.inf) < DICROTIC_DELAY
    is_lower = heights[steep] < DICROTIC_SHARE * np.roll(heights[steep], 1)
    return steep[~(is_soon & is_lower)]


def _skewness(shapes: Floats) -> Floats:
    squares = shapes * shapes
    return (
        np.einsum("ij,ij->i", squares, shapes)
        * shapes.shape[1] ** 0.5
        / (squares.sum(axis=1) ** 1.5 + 1e-12)
    )


def _find_pulses(x: Floats, dt: float, sign: int) -> Events:
    slope, step = _slope(x[0], dt)
    slope, dt = sign * slope, step * dt
    rises = _upstrokes(slope, dt)
    if len(rises.times) < 3:
        return Events.none()
    size = np.sqrt(np.abs(uniform_filter1d(slope * slope, round(SIZE_SECONDS / dt)))) + 1e-12
    ridge_periods, is_heart = follow_rate(
        slope / size, dt, rises.times, rises.periods, rises.is_clear
    )
    agrees = np.isclose(rises.periods, ridge_periods, rtol=AGREEMENT)
    is_heart |= rises.is_calm | (rises.is_pulse & agrees)
    periods = np.where(rises.is_clear, rises.periods, ridge_periods)
    at = rises.times.astype(np.intp)
    heights = np.where(rises.is_clear, rises.heights, slope[at] / size[at] / CREST_FACTOR)
    chosen = chain_peaks(rises.times, heights, periods, np.where(rises.is_clear, SUPPLE, STIFF))
    if len(chosen) < 3:
        return Events.none()
    times, periods, is_clear = rises.times[chosen], periods[chosen], rises.is_clear[chosen]
    alike = likeness(shapes_at(slope[None], times, np.minimum(periods, 1 / dt), OUTLINE), NEIGHBORS)
    stray = np.abs(np.log(np.diff(times) / periods[1:]))
    sizes = size[at[chosen]]
    usual_size = np.median(sizes[is_clear]) if is_clear.any() else np.quantile(sizes, 0.1)
    in_motion = (
        is_heart[chosen]
        & between(stray < MAX_STRAY)
        & (uniform_filter1d(alike, SPAN) > MIN_LIKENESS)
        & (running_median(sizes, SPAN) < MAX_GROWTH * usual_size)
    )
    at_rest = is_clear & (alike > MIN_LIKENESS) & between(stray < MAX_CLEAR_STRAY)
    usable = at_rest | (in_long_runs(in_motion | at_rest, MIN_RUN) & ~is_clear)
    needed = np.where(rises.is_calm[chosen], *TYPICAL_RUN)
    is_exact = (alike > TYPICAL) & (running_median(alike, SPAN) > needed)
    calm = smooth(slope, TIMING_SMOOTHING / dt)
    at = highest_near(calm, times, np.full(len(times), 2 * TIMING_SMOOTHING / dt))
    return Events(peak_times(calm, at) * step, usable, usable & is_exact)
