"""The cycles of any rhythmic signal: matched to its own waveform, and timed at a landmark of it."""

from functools import partial
from typing import Any

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats
from sklchaos.measures._cycles._events import Detector, Events, excerpts
from sklchaos.measures._cycles._landmarks import Landmark, choose_landmarks, time_cycles
from sklchaos.measures._cycles._peaks import peaks
from sklchaos.measures._cycles._rhythm import (
    SAMPLES,
    Rhythm,
    Track,
    find_rhythm,
    follow_rhythm,
)
from sklchaos.measures._cycles._tracking import chain_peaks
from sklchaos.measures._cycles._waves import (
    are_in_order,
    between,
    likeness,
    running_median,
    shapes_at,
)
from sklchaos.measures._signal import EXCERPT_LENGTH

# One cycle around its time, in periods, and the cycles on each side with which it is compared.
PHASES, NEIGHBORS = (np.arange(SAMPLES) - SAMPLES // 2) / SAMPLES, 5
# A cycle is usable if it is this like its neighbours, and its intervals are within this factor of
# the period. A lost or a false cycle gives a factor of two.
MIN_LIKENESS, MAX_STRAY = 0.4, 1.7
# A typical cycle falls short of the likeness of those around it by less than this.
MAX_SHORTFALL = 0.25


def rhythm_detector(signal: Any, period: float | None) -> Detector | None:
    """The search that suits the strongest rhythm of a signal, or the one near ``period``."""
    length = max(EXCERPT_LENGTH // len(signal), 40 * (period or 0))
    trials = [(find_rhythm(piece, period), piece) for piece in excerpts(signal, length)]
    found = sorted(((r, piece) for r, piece in trials if r), key=lambda trial: trial[0].period)
    if not found:
        return None
    rhythm, piece = found[len(found) // 2]
    track = follow_rhythm(piece, rhythm)
    template = _template(track)
    if template is None:
        return None
    times = _matches(track, template)
    if len(times) < 3:
        return None
    periods = track.periods[times.astype(np.intp)]
    landmarks = choose_landmarks(piece, rhythm, times * rhythm.step, periods * rhythm.step)
    find = partial(_find_any, rhythm=rhythm, template=template, landmarks=landmarks)
    return Detector("any", find, rhythm.period, find(piece).covered / piece.shape[1])


def _cycles_at(track: Track, times: Floats) -> Floats:
    return shapes_at(track.outline, times, track.periods[times.astype(np.intp)], PHASES)


def _chain(track: Track, times: Floats, heights: Floats) -> Floats:
    periods = track.periods[times.astype(np.intp)]
    return times[chain_peaks(times, heights, periods, np.full(len(times), track.stiffness))]


def _template(track: Track) -> Floats | None:
    """The usual cycle. It starts from a single one, since a mean could mix two phases."""
    strongest = track.outline[np.argmax(track.outline.var(axis=1))]
    times, heights = peaks(strongest)
    is_kept = track.is_rhythmic[times.astype(np.intp)] & (heights > 0)
    if is_kept.sum() < 3:
        return None
    times = _chain(track, times[is_kept], heights[is_kept] / np.quantile(heights[is_kept], 0.9))
    shapes = _cycles_at(track, times)
    shapes = _cycles_at(track, _matches(track, shapes[np.argmax(likeness(shapes, NEIGHBORS))]))
    return shapes.mean(axis=0) if len(shapes) else None


def _matches(track: Track, template: Floats) -> Floats:
    """Where the rhythmic stretches look most like the template."""
    unit = template / np.linalg.norm(template)
    times = _chain(track, *peaks(_correlations(track.outline, track.periods, unit, PHASES)))
    return times[track.is_rhythmic[times.astype(np.intp)]]


@kernel
def _correlations(z: Floats, periods: Floats, template: Floats, phases: Floats) -> Floats:
    """At each sample, the correlation of the template with one period around it."""
    correlations = np.empty(z.shape[1])
    for start in range(0, z.shape[1], 256):
        times = np.arange(start, min(start + 256, z.shape[1])).astype(np.float64)
        shapes = shapes_at(z, times, periods[start:], phases)
        for row in range(len(times)):
            total = 0.0
            for k in range(len(template)):
                total += shapes[row, k] * template[k]
            correlations[start + row] = total
    return correlations


def _find_any(x: Floats, rhythm: Rhythm, template: Floats, landmarks: list[Landmark]) -> Events:
    track = follow_rhythm(x, rhythm)
    matches = _matches(track, template)
    if len(matches) < 3:
        return Events.none()
    alike = likeness(_cycles_at(track, matches), NEIGHBORS)
    is_typical = alike > running_median(alike, 2 * NEIGHBORS + 1) - MAX_SHORTFALL
    periods = track.periods[matches.astype(np.intp)] * rhythm.step
    times, is_peak = time_cycles(x, rhythm, landmarks, matches * rhythm.step, periods)
    if (kept := are_in_order(times)).sum() < 3:
        return Events.none()
    stray = np.abs(np.log(np.diff(times[kept]) / periods[kept][1:]))
    usable = (alike[kept] > MIN_LIKENESS) & between(stray < np.log(MAX_STRAY))
    return Events(times[kept], usable, usable & (is_peak & is_typical)[kept])
