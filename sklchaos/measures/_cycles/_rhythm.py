"""Whether a signal has a rhythm, and its period: from five samples to a fifth of its length.

The signal is halved in rate again and again, and each level is searched for periods of one octave.
So is the envelope of what the halving took out, which shows the knocks of a ringing machine.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from sklchaos._core.series import Floats
from sklchaos.measures._cycles._tracking import best_path, repetition
from sklchaos.measures._cycles._waves import Mask, smooth, without_drift

MIN_PERIOD, MIN_CYCLES = 4, 4
# Each level tries these lags, in windows of four hops.
LAGS, HOP = range(7, 18), 32
# Noise of any colour repeats by less than the first, plus the second over the root of the cycles.
NOISE_REPETITION, NOISE_SCATTER = 0.42, 0.8
# Knocks hold the same power as their ringing does, and their envelope shows only part of it.
# It counts for more if it repeats by this share of its square, so that it falls nearly to rest.
ENVELOPE_WEIGHT, DEEP = 20.0, 0.6
# Samples a period at which a rhythm is followed, and the cycles in a window.
SAMPLES, WINDOW_CYCLES = 24, 6
# What is slower than about so many periods is drift.
DRIFT_PERIODS = 2
# A multiple of the period is the true one, as a stride is for steps, if what does not repeat after
# it is so many times less. Less than the floor is not told apart.
MULTIPLES, FLOOR = {1 / 3: 0.75, 1 / 2: 0.8, 1: 1.0, 2: 2.0, 3: 5.0, 4: 6.0}, 0.04
# The period is followed in steps of an octave over this, and pays for its moves.
OCTAVE, STEP_COST, JUMP_COST = 24, 0.02, 2.0
# A period that is given is kept to within half an octave, and its cycles keep to it more stiffly:
# of two steps that are alike, either could begin a stride.
NEAR, STIFFNESS = (0.5, 0.5), (1.2, 3.0)


class Rhythm(NamedTuple):
    period: float  # in samples
    in_envelope: bool
    power: float = 0.0
    # How many octaves the period may shorten and lengthen along the recording.
    octaves: tuple[float, float] = (2.1, 2.1)

    @property
    def step(self) -> int:
        return max(1, int(self.period / SAMPLES))


class Track(NamedTuple):
    """A rhythm along a recording, at every ``Rhythm.step``-th sample."""

    outline: Floats  # the smoothed channels, or their envelopes
    periods: Floats
    is_rhythmic: Mask
    stiffness: float


def find_rhythm(x: Floats, period: float | None = None) -> Rhythm | None:
    """The strongest rhythm of ``(channels, time)``, or the one near ``period``."""
    if period:
        near = [Rhythm(period, in_envelope, octaves=NEAR) for in_envelope in (False, True)]
        powers = [_power(x, rhythm) for rhythm in near]
        return near[np.argmax(powers)]._replace(power=max(powers)) if max(powers) > 0 else None
    best = max(_candidates(x), key=lambda rhythm: rhythm.power, default=None)
    return best and _true_multiple(x, best)


def _candidates(x: Floats) -> Iterator[Rhythm]:
    energy, step = np.zeros_like(x), 1
    while x.shape[1] >= MIN_CYCLES * LAGS[0]:
        lowest = MIN_PERIOD if step == 1 else LAGS[0]
        smoothed = smooth(x, 1.0)
        for in_envelope in (False, True)[: 1 + (step > 1)]:
            level = np.sqrt(smooth(energy, 1.0)) if in_envelope else (x + smoothed) / 2
            period, power = _strongest_lag(without_drift(level, 2 * LAGS[-1]), lowest)
            if power > 0:
                is_deep = in_envelope and power > DEEP * np.median(level) ** 2 * len(x)
                yield Rhythm(step * period, in_envelope, power * ENVELOPE_WEIGHT**is_deep)
        energy = smooth(energy + (x - smoothed) ** 2, 1.0, 2)
        x, step = np.ascontiguousarray(smoothed[:, ::2]), 2 * step


def _strongest_lag(z: Floats, lowest: int) -> tuple[float, float]:
    """The usual period of the rhythmic windows, and the power that repeats in them."""
    repeats, top = repetition(z, LAGS.stop + 1, HOP, 4)
    inner = repeats[:, lowest:-1]
    is_peak = (inner >= repeats[:, lowest - 1 : -2]) & (inner >= repeats[:, lowest + 1 :])
    lags = lowest + np.argmax(inner * is_peak, axis=1)
    rows = np.arange(len(lags))
    best = repeats[rows, lags] * is_peak.any(axis=1)
    is_rhythmic = _beyond_noise(best, z.shape[1] / np.median(lags), 12)
    if not is_rhythmic.any():
        return 0.0, 0.0
    # A median, since the windows around an artefact hold far more power than the rhythm does.
    power = np.median((best * top[rows, lags])[is_rhythmic]) * is_rhythmic.mean()
    return float(np.median(lags[is_rhythmic])), float(power)


def _beyond_noise(repeats: Floats, cycles: float, frames: int) -> Mask:
    """Which frames lie in a stretch that repeats better than noise does. All hold ``cycles``."""
    is_rhythmic = np.zeros(len(repeats), bool)
    for size in {min(size, len(repeats)) for size in (frames, 8 * frames)}:
        # The more stretches there are, the higher the best of them comes by chance.
        scatter = NOISE_SCATTER * (1 + 0.15 * np.log(len(repeats) / size))
        limit = NOISE_REPETITION + scatter / np.sqrt(cycles * size / len(repeats))
        is_rhythmic |= (
            repeats.mean() if size == len(repeats) else uniform_filter1d(repeats, size)
        ) > limit
    return is_rhythmic & (repeats > NOISE_REPETITION)


def envelope(x: Floats, period: float, width: float, step: int) -> Floats:
    """The size of the waves that are much faster than the period, smoothed over ``width``."""
    power, ends = without_drift(x, max(3, period / 4)) ** 2, int(width) + 1
    # Smoothing prolongs the end samples, and a single one could pass for a knock.
    power[..., 0], power[..., -1] = power[..., :ends].mean(-1), power[..., -ends:].mean(-1)
    return np.sqrt(smooth(power, width, step))


def _outline(x: Floats, rhythm: Rhythm) -> Floats:
    period, step = rhythm.period, rhythm.step
    if rhythm.in_envelope:
        return without_drift(envelope(x, period, period / 12, step), DRIFT_PERIODS * period / step)
    return without_drift(smooth(x, max(0.5, period / 32), step), DRIFT_PERIODS * period / step)


def _follow(z: Floats, rhythm: Rhythm, reach: float) -> tuple[Floats, Floats, Floats, int]:
    """``repetition`` up to ``reach`` periods, the period of each frame, and the frames' hop."""
    period = rhythm.period / rhythm.step
    hop, (shorter, longer) = max(8, round(period)), rhythm.octaves
    repeats, top = repetition(z, int(max(reach, 2**longer) * period) + 3, hop, WINDOW_CYCLES)
    octaves = np.arange(-shorter * OCTAVE, longer * OCTAVE + 1) / OCTAVE
    octaves = octaves[period * 2**octaves >= MIN_PERIOD - 0.5]
    lags = period * 2**octaves
    scores = _at_lags(repeats, lags[None])
    if shorter > 1:
        # Whatever repeats does so after two or three periods too.
        parts = np.maximum(*(_at_lags(repeats, lags[None] / k) for k in (2, 3)))
        needed = np.where(octaves > 0.5, MULTIPLES[3], 1 / MULTIPLES[1 / 2])
        scores -= (
            0.3 * (1 + FLOOR - parts < needed * (1 + FLOOR - scores)) * (parts > NOISE_REPETITION)
        )
    return repeats, top, lags[best_path(scores, STEP_COST, JUMP_COST)], hop


def _at_lags(table: Floats, lags: Floats) -> Floats:
    """Each row at fractional lags, from a parabola through the three nearest."""
    nearest = np.clip(np.rint(lags).astype(np.intp), 1, table.shape[1] - 2)
    before, at, after = (np.take_along_axis(table, nearest + k, axis=1) for k in (-1, 0, 1))
    offset = np.clip(lags - nearest, -1, 1)
    return at + offset * (after - before) / 2 + offset**2 * ((after + before) / 2 - at)


def _true_multiple(x: Floats, rhythm: Rhythm) -> Rhythm:
    z, near = _outline(x, rhythm), rhythm._replace(octaves=NEAR)
    repeats, _, periods, _ = _follow(z, near, 1.5 * max(MULTIPLES))
    own = _at_lags(repeats, periods[:, None])[:, 0]
    good = own >= (np.quantile(own, 0.9) + NOISE_REPETITION) / 2
    good |= own == own.max()
    period = float(np.median(periods[good])) * rhythm.step

    def misfit(multiple: float) -> float:
        lags = multiple * periods[good, None] * np.linspace(0.97, 1.03, 5)
        return (1 + FLOOR - _at_lags(repeats[good], lags).max(axis=1).mean()) * MULTIPLES[multiple]

    fitting = [
        m for m in MULTIPLES if m == 1 or MIN_PERIOD <= m * period <= x.shape[1] / MIN_CYCLES
    ]
    return rhythm._replace(period=period * min(fitting, key=misfit))


def _power(x: Floats, rhythm: Rhythm) -> float:
    track = follow_rhythm(x, rhythm)
    if not track.is_rhythmic.any():
        return 0.0
    power = np.mean(track.outline**2 * track.is_rhythmic)
    return float(power)


def follow_rhythm(x: Floats, rhythm: Rhythm) -> Track:
    """The period at each moment, and whether the signal then repeats."""
    z = _outline(x, rhythm)
    repeats, _, periods, hop = _follow(z, rhythm, 1)
    own = _at_lags(repeats, periods[:, None])[:, 0]
    is_rhythmic = _beyond_noise(own, z.shape[1] / np.median(periods), 2 * WINDOW_CYCLES)
    frames, places = np.arange(len(periods)), np.arange(z.shape[1]) / hop - 0.5
    return Track(
        z,
        np.interp(places, frames, periods),
        np.interp(places, frames, is_rhythmic) > 0.5,
        STIFFNESS[rhythm.octaves == NEAR],
    )
