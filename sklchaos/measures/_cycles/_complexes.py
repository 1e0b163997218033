"""The QRS complexes of an ECG at a human pace: when they come, and which can be trusted."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._cycles._events import Events
from sklchaos.measures._cycles._peaks import highest_near, peak_times
from sklchaos.measures._cycles._r_peaks import (
    ONE_INTERVAL,
    WAVE_REACH,
    find_r_peaks,
)
from sklchaos.measures._cycles._waves import between, is_orderly, running_median, shapes_at

# In seconds from the peak: where complexes are compared.
OUTLINE = np.linspace(-0.12, 0.12, 25)
# In seconds: the crests of one complex are sought so far around its peak, and to either side.
CREST_REACH = 0.03
# Beats are alike if they correlate this well. Each is compared with so many on either side.
ALIKE, NEIGHBORS = 0.88, 4
# In a clean ECG, a typical beat differs from the usual one by at most so many times the median.
MISFIT_FACTOR, MIN_MISFIT = 8.0, 0.03
# The usual complex is taken anew for each run of about so many beats, since posture changes it.
BEATS_PER_TEMPLATE = 300
# In the QRS band, beats are this many times as large as what lies between them.
MIN_CONTRAST = 5.0
# Two peaks are a pair if the intervals beside them are this many times longer.
PAIR_RATIO = 1.3
# An interval of over so many usual ones may be a loss of signal.
LONGEST_PAUSE = 3.0


def find_complexes(x: Floats, dt: float) -> Events:
    at, qrs = r_peaks_alone(x[0], dt)
    if len(at) < 3:
        return Events(peak_times(qrs, at), at < 0, at < 0)
    return judge_complexes(qrs, at, dt)


def r_peaks_alone(x: Floats, dt: float) -> tuple[Indices, Floats]:
    """The R peaks, without the T waves or pacing spikes that are as large and come with each."""
    at, qrs = find_r_peaks(x, dt)
    if len(at) < 2 * NEIGHBORS:
        return at, qrs
    intervals = np.diff(at)
    beside = np.minimum(np.r_[intervals[1], intervals[:-1]], np.r_[intervals[1:], intervals[-2]])
    is_pair = (intervals * dt < WAVE_REACH) & (intervals * PAIR_RATIO < beside)
    firsts = np.flatnonzero(is_pair & (uniform_filter1d(1.0 * is_pair, 4 * NEIGHBORS) > 1 / 3))
    if not len(firsts):
        return at, qrs
    sizes = np.abs(qrs[at])
    is_first_larger = running_median(sizes[firsts] - sizes[firsts + 1], 8 * NEIGHBORS + 1) > 0
    return np.delete(at, firsts + is_first_larger), qrs


def judge_complexes(qrs: Floats, at: Indices, dt: float) -> Events:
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
        first, last = max(0, at[run[0]] - round(1 / dt)), at[run[-1]] + round(1 / dt)
        moved, misfit = _aligned(qrs[first:last], times[run] - first, template, dt)
        times[run] = np.where(misfit < 1 - ALIKE, moved + first, times[run])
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


def _aligned(qrs: Floats, times: Floats, template: Floats, dt: float) -> tuple[Floats, Floats]:
    """The crest near each time at which the complex fits the template best, and its misfit.

    A complex with two crests, or a crest and a trough, may have been timed at the wrong one.
    """
    upright, scales = np.sign(template[len(OUTLINE) // 2]) * qrs, np.full(len(times), 1 / dt)
    crests = np.array(
        [
            peak_times(
                qrs, highest_near(upright, times + side * CREST_REACH / dt, CREST_REACH * scales)
            )
            for side in (0, -2, 2)
        ]
    )
    misfits = np.array([1 - shapes_at(qrs[None], at, scales, OUTLINE) @ template for at in crests])
    best = misfits.argmin(axis=0), np.arange(len(times))
    return crests[best], misfits[best]


def _contrast(qrs: Floats, at: Indices) -> Floats:
    """The height of each complex, over the root mean square in the middle of the next interval."""
    quarters = np.maximum(np.diff(at) // 4, 1)
    edges = np.column_stack([at[:-1] + quarters, at[1:] - quarters])
    sums = np.add.reduceat(qrs * qrs, edges.ravel())[::2]
    quiet = np.sqrt(sums / np.maximum(edges[:, 1] - edges[:, 0], 1))
    return np.abs(qrs[at]) / (np.r_[quiet, quiet[-1]] + 1e-12)
