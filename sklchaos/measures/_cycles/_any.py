"""The cycles of any rhythmic signal: matched to its own waveform, and timed at a landmark of it."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices
from sklchaos.measures._cycles._events import Detector, Events, excerpts
from sklchaos.measures._cycles._peaks import highest_near, peak_times, peaks
from sklchaos.measures._cycles._rhythm import (
    SAMPLES,
    Rhythm,
    Track,
    envelope,
    find_rhythm,
    follow_rhythm,
)
from sklchaos.measures._cycles._tracking import chain_peaks
from sklchaos.measures._cycles._waves import (
    Mask,
    between,
    likeness,
    running_median,
    shapes_at,
    smooth,
    without_drift,
)
from sklchaos.measures._signal import EXCERPT_LENGTH

# One cycle around its time, in periods, and the cycles on each side with which it is compared.
PHASES, NEIGHBORS = (np.arange(SAMPLES) - SAMPLES // 2) / SAMPLES, 5
# A cycle is usable if it is this like its neighbours, and its intervals are within this factor of
# the period. A lost or a false cycle gives a factor of two.
MIN_LIKENESS, MAX_STRAY = 0.4, 1.7
# What is smaller than this share of the cycles nearby is none.
MIN_SIZE = 0.2
# A landmark is sought at these widths of smoothing, in periods. The matches are too rough to show
# the sharpest, so a second one is sought from the first, within a shorter reach.
WIDTHS, REACHES = (1 / 10, 1 / 24, 1 / 64), (1 / 8, 1 / 24)
# It is chosen on so many cycles, at about so many samples each, and among so many channels.
TRIAL_CYCLES, FINE_SAMPLES, TRIAL_CHANNELS = 200, 128, 8
# A peak is out of step if it lies this many times further than usual from between its neighbours.
OUT_OF_STEP = 5.0
# It must look this alike in all of them. Any but the crest must be this many times more exact.
# Shapes that differ by less than the floor count as equally alike.
DISTINCT, BETTER, UNLIKE_FLOOR = 0.8, 2.0, 0.02


class Landmark(NamedTuple):
    """A peak of one channel, or of its slope or curvature."""

    channel: int
    in_envelope: bool
    width: float
    derivative: int
    sign: int
    # In periods: how long after the previous mark it is expected, and how far from there it may be.
    phase: float = 0.0
    reach: float = 0.0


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
    times = times[track.is_rhythmic[times.astype(np.intp)]][:TRIAL_CYCLES]
    if len(times) < 3:
        return None
    periods, times = track.periods[times.astype(np.intp)] * rhythm.step, times * rhythm.step
    landmarks = []
    for reach in REACHES:
        landmark, times = _best_landmark(piece, rhythm, times, periods, reach)
        landmarks.append(landmark)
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
    times, heights = peaks(
        strongest if np.mean(strongest**3) > -0.3 * strongest.std() ** 3 else -strongest
    )
    is_kept = track.is_rhythmic[times.astype(np.intp)] & (heights > 0)
    if is_kept.sum() < 3:
        return None
    times = _chain(track, times[is_kept], heights[is_kept] / np.quantile(heights[is_kept], 0.9))
    shapes = _cycles_at(track, times)
    times = _matches(track, shapes[np.argmax(likeness(shapes, NEIGHBORS))])
    shapes = _cycles_at(track, times[track.is_rhythmic[times.astype(np.intp)]])
    return shapes.mean(axis=0) if len(shapes) else None


def _matches(track: Track, template: Floats) -> Floats:
    unit = template / np.linalg.norm(template)
    return _chain(track, *peaks(_correlations(track.outline, track.periods, unit, PHASES)))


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


def _curve(x: Floats, rhythm: Rhythm, landmark: Landmark) -> tuple[Floats, int]:
    """The series whose peaks are the landmark, at every so many samples."""
    step = max(1, int(rhythm.period / FINE_SAMPLES))
    width, channel = max(0.7, landmark.width * rhythm.period), x[landmark.channel]
    if landmark.in_envelope:
        curve = envelope(channel, rhythm.period, width, step)
    else:
        curve = smooth(channel, width, step)
    for _ in range(landmark.derivative):
        curve = np.gradient(curve)
    return landmark.sign * curve, step


def _locate(curve: Floats, places: Floats, reach: Floats) -> tuple[Floats, Mask]:
    """The highest point near each place, and whether it is a peak."""

    def is_peak(at: Indices) -> Mask:
        before, after = curve[np.maximum(at - 1, 0)], curve[np.minimum(at + 1, len(curve) - 1)]
        return (curve[at] >= np.maximum(before, after)) & (at > 0) & (at < len(curve) - 1)

    at = highest_near(curve, places, np.maximum(reach, 1.5))
    # Where a nearby wave was higher for once, the peak is out of step and its rival in step.
    middles = np.r_[at[0], (at[:-2] + at[2:]) / 2, at[-1]]
    offsets, usual = np.abs(at - middles), np.abs(at - middles).mean() + 0.25
    rivals = highest_near(curve, middles, np.full(len(at), 2 * usual))
    floor = np.median(curve)
    is_mistaken = (
        (offsets > OUT_OF_STEP * usual)
        & (offsets == maximum_filter1d(offsets, 3))
        & is_peak(rivals)
        & (curve[rivals] - floor > (np.median(curve[at]) - floor) / 4)
    )
    at = np.where(is_mistaken, rivals, at)
    return peak_times(curve, at), is_peak(at)


def _highest_peaks(usual: Floats, phases: Floats) -> Iterator[tuple[int, float]]:
    """The sign and the phase of the main crests and troughs of one cycle."""
    for sign in (1, -1):
        wave = sign * usual
        at = np.flatnonzero(
            (wave >= np.roll(wave, 1)) & (wave >= np.roll(wave, -1)) & (wave >= wave.max() / 2)
        )
        yield from ((sign, phases[k]) for k in at[np.argsort(-wave[at], kind="stable")[:2]])


def _best_landmark(
    x: Floats, rhythm: Rhythm, times: Floats, periods: Floats, reach: float
) -> tuple[Landmark, Floats]:
    """The sharpest and steadiest one, and its times. Errors of timing scatter the intervals."""
    start = max(0, int(times[0] - rhythm.period))
    x, times = np.ascontiguousarray(x[:, start : int(times[-1] + rhythm.period)]), times - start
    cycle, around = np.linspace(-0.5, 0.5, 64, endpoint=False), np.linspace(-0.25, 0.25, 33)
    is_run = between(np.diff(times) < MAX_STRAY * periods[1:])[1:-1]
    trials = []
    channels = np.argsort(-without_drift(x, 2 * rhythm.period).var(axis=1), kind="stable")
    forms = (False, True)[: 1 + rhythm.in_envelope]
    for channel, in_envelope, width, derivative in product(
        channels[:TRIAL_CHANNELS], forms, WIDTHS, range(3)
    ):
        curve, step = _curve(x, rhythm, Landmark(channel, in_envelope, width, derivative, 1))
        usual = shapes_at(curve[None], times / step, periods / step, cycle).mean(axis=0)
        for sign, phase in _highest_peaks(usual, cycle):
            found, is_peak = _locate(
                sign * curve, (times + phase * periods) / step, reach * periods / step
            )
            shape = shapes_at(curve[None], found, periods / step, around).mean(axis=0)
            alike = np.linalg.norm(shape) * is_peak.mean()
            breadth = np.linalg.norm(shape) / (np.linalg.norm(np.diff(shape)) + 1e-12)
            scatter = (
                np.linalg.norm(np.diff(found, 2)[is_run]) * step / np.linalg.norm(periods) + 1e-3
            )
            error = scatter * breadth * np.cbrt(1 + UNLIKE_FLOOR - alike)
            error *= 1 if (derivative, sign) == (0, 1) else BETTER
            landmark = Landmark(channel, in_envelope, width, derivative, sign, phase, reach)
            trials.append(
                (
                    -min(alike, DISTINCT),
                    round(np.log(error + 1e-12), 6),
                    (landmark, start + found * step),
                )
            )
    return min(trials, key=lambda trial: trial[:2])[2]


def _find_any(x: Floats, rhythm: Rhythm, template: Floats, landmarks: list[Landmark]) -> Events:
    track = follow_rhythm(x, rhythm)
    matches = _matches(track, template)
    matches = matches[track.is_rhythmic[matches.astype(np.intp)]]
    if len(matches) < 3:
        return Events.none()
    sizes = np.sqrt(
        np.add.reduceat(
            np.sum(track.outline**2, axis=0),
            np.r_[0, (matches[1:] + matches[:-1]) / 2].astype(np.intp),
        )
        / np.gradient(matches)
    )
    # Where a rhythm begins or ends, its windows reach a few cycles into the quiet.
    matches = matches[
        sizes
        > MIN_SIZE * maximum_filter1d(running_median(sizes, 2 * NEIGHBORS + 1), 4 * NEIGHBORS + 1)
    ]
    if len(matches) < 3:
        return Events.none()
    is_alike = likeness(_cycles_at(track, matches), NEIGHBORS) > MIN_LIKENESS
    periods = track.periods[matches.astype(np.intp)] * rhythm.step
    times = matches * rhythm.step
    for landmark in landmarks:
        curve, step = _curve(x, rhythm, landmark)
        expected = times + landmark.phase * periods
        found, is_peak = _locate(curve, expected / step, landmark.reach * periods / step)
        times = np.where(is_peak, found * step, expected)
    # At either end the smoothing sees only one side of a landmark.
    edge = 2 * landmark.width * rhythm.period + 1
    is_kept = (times > edge) & (times < x.shape[1] - 1 - edge)
    is_kept[1:] &= times[1:] > np.maximum.accumulate(times)[:-1]
    times, periods = times[is_kept], periods[is_kept]
    if len(times) < 3:
        return Events.none()
    usable = is_alike[is_kept] & between(
        np.abs(np.log(np.diff(times) / periods[1:])) < np.log(MAX_STRAY)
    )
    return Events(times, usable, usable & is_peak[is_kept])
