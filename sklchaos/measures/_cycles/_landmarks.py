"""The point of a waveform at which its cycles can be timed most exactly."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._cycles._peaks import highest_near, peak_times
from sklchaos.measures._cycles._rhythm import (
    Rhythm,
    envelope,
)
from sklchaos.measures._cycles._waves import (
    Mask,
    between,
    running_median,
    shapes_at,
    smooth,
    without_drift,
)

# A landmark is sought at these widths of smoothing, in periods. The matches are too rough to show
# the sharpest, so a second one is sought from the first, within a shorter reach.
WIDTHS, REACHES = (1 / 10, 1 / 24, 1 / 64), (1 / 8, 1 / 24)
# It is chosen on so many cycles, at about so many samples each, and among so many channels.
TRIAL_CYCLES, FINE_SAMPLES, TRIAL_CHANNELS = 200, 128, 8
# A longer interval, in periods, spans a pause and says nothing of the timing.
ONE_CYCLE = 1.7
# What swings by less than this share of so many cycles nearby is no cycle.
MIN_SIZE, NEARBY = 0.2, 11
# A peak is out of step if it lies this many times further than usual from between its neighbours.
OUT_OF_STEP = 5.0
# A landmark must look this alike in all cycles. Any but the crest must be this many times more
# exact. Shapes that differ by less than the floor count as equally alike.
DISTINCT, BETTER, UNLIKE_FLOOR = 0.8, 2.0, 0.02
# Intervals that scatter by less than this share count as equally steady.
SCATTER_FLOOR = 1e-3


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


def choose_landmarks(x: Floats, rhythm: Rhythm, times: Floats, periods: Floats) -> list[Landmark]:
    """The steps that lead from the rough ``times`` of cycles to exact ones. All are in samples."""
    landmarks, times, periods = [], times[:TRIAL_CYCLES], periods[:TRIAL_CYCLES]
    for reach in REACHES:
        landmark, times = _best_landmark(x, rhythm, times, periods, reach)
        landmarks.append(landmark)
    return landmarks


def time_cycles(
    x: Floats, rhythm: Rhythm, landmarks: list[Landmark], times: Floats, periods: Floats
) -> tuple[Floats, Mask]:
    """The exact times, and which cycles show the landmark. Those that are none are NaN."""
    curve, step = _curve(x, rhythm, landmarks[0]._replace(width=WIDTHS[1], derivative=0))
    is_large = _are_large(curve, times / step, periods / step)
    for landmark in landmarks:
        curve, step = _curve(x, rhythm, landmark)
        expected = times + landmark.phase * periods
        found, is_peak = _locate(curve, expected / step, landmark.reach * periods / step)
        times = np.where(is_peak, found * step, expected)
    edge = 2 * landmark.width * rhythm.period + 1  # there the smoothing sees only one side
    return np.where(
        is_large & (times > edge) & (times < x.shape[1] - 1 - edge), times, np.nan
    ), is_peak


def _are_large(curve: Floats, times: Floats, periods: Floats) -> Mask:
    """Where a rhythm begins or ends, its windows reach a few cycles into the quiet."""
    top, bottom = (curve[highest_near(sign * curve, times, periods / 3)] for sign in (1, -1))
    nearby = maximum_filter1d(running_median(top - bottom, NEARBY), 2 * NEARBY)
    return top - bottom > MIN_SIZE * nearby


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
    middles = np.concatenate([at[:1], (at[:-2] + at[2:]) / 2, at[-1:]])
    offsets, usual = np.abs(at - middles), np.abs(at - middles).mean() + 0.25
    if offsets.max() <= OUT_OF_STEP * usual:
        return peak_times(curve, at), is_peak(at)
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
    is_run = between(np.diff(times) < ONE_CYCLE * periods[1:])[1:-1]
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
            scatter = np.linalg.norm(np.diff(found, 2)[is_run]) * step / np.linalg.norm(periods)
            error = (scatter + SCATTER_FLOOR) * breadth * np.cbrt(1 + UNLIKE_FLOOR - alike)
            error *= 1 if (derivative, sign) == (0, 1) else BETTER
            landmark = Landmark(channel, in_envelope, width, derivative, sign, phase, reach)
            # Rounding lets the first of equally good ones win, at any offset and scale.
            rank = -min(alike, DISTINCT), round(np.log(error + 1e-12), 6)
            trials.append((rank, landmark, start + found * step))
    return min(trials, key=lambda trial: trial[0])[1:]
