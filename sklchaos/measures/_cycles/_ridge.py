"""The heart rate of a pulse wave in motion, as a ridge of its spectrogram."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from sklchaos._core.series import Floats
from sklchaos._core.windows import cut_windows, window_starts
from sklchaos.measures._cycles._tracking import best_path
from sklchaos.measures._cycles._waves import (
    Mask,
)

# The spectrogram has frames of 8 s every 2 s, and five octaves from 15 beats a minute. The rate is
# sought in the middle three.
FRAME, HOP, LOWEST, OCTAVE = 8.0, 2.0, 0.25, 48
FIFTH, BESIDE = round(OCTAVE * np.log2(1.5)), (-OCTAVE // 6, OCTAVE // 6)
BANDWIDTHS = np.diff(2 ** (np.arange(3 * OCTAVE + 1) / OCTAVE)) / 7
# The rest were set on wrist recordings of runners. The ridge pays for its moves.
STEP_COST, JUMP_COST = 0.03, 10.0
# A pulse has a weaker second harmonic, which gains. The arms' swing has a stronger one, which pays.
HARMONIC_GAIN, HARMONIC_COST = 0.6, 0.5
# The heart's line has this many times the mean power of the band.
MIN_CONTRAST = 5.5
# Steps give a line at one and a half times their rate, since the arms swing once in two. It may
# stand out by this share of the ridge.
MAX_COMB = 0.07


def follow_rate(
    z: Floats, dt: float, times: Floats, periods: Floats, is_clear: Mask
) -> tuple[Floats, Mask]:
    """At each time, the period of the ridge, and whether that can be taken for the heart's.

    The ``periods`` are known where pulses are clear. All are in samples.
    """
    length, hop = round(FRAME / dt), round(HOP / dt)
    padded = np.pad(z.astype(np.float32), length // 2)[None]
    frames = cut_windows(padded, window_starts(padded.shape[1], length, hop), length)[:, 0]
    lines = np.abs((np.ascontiguousarray(frames) @ _waves(length, dt)).view(np.complex64))
    lines /= lines[:, OCTAVE:].max(axis=1, keepdims=True) + 1e-12
    root = np.sqrt(lines)
    own, double, half, fifth = (
        root[:, OCTAVE + shift : 4 * OCTAVE + shift] for shift in (0, OCTAVE, -OCTAVE, FIFTH)
    )
    scores = (
        own + HARMONIC_GAIN * np.minimum(double, own) - HARMONIC_COST * np.maximum(double - own, 0)
    )
    scores = (scores - np.minimum(own, (half + fifth) / 2)).astype(np.float64)
    places, rows = times / hop, np.arange(len(lines))
    # Where the pulses are clear, the ridge must pass through their rate.
    known = np.flatnonzero(np.interp(rows, places, is_clear) == 1)
    columns = OCTAVE * np.log2(1 / (np.interp(known, places, periods) * dt * 2 * LOWEST))
    scores[known] -= np.abs(np.arange(3 * OCTAVE) - columns[:, None]) > OCTAVE / 6
    ridge = OCTAVE + best_path(scores, STEP_COST, JUMP_COST)

    power = lines[:, OCTAVE : 4 * OCTAVE] ** 2 @ BANDWIDTHS
    contrast = uniform_filter1d(lines[rows, ridge] ** 2 / (power + 1e-12), 5)
    fifth = lines[rows, ridge + FIFTH] - sum(lines[rows, ridge + FIFTH + k] for k in BESIDE) / 2
    comb = uniform_filter1d(fifth / (lines[rows, ridge] + 1e-12), 7)
    # The flank of a slower rhythm, such as breathing, is no line of its own.
    is_line = uniform_filter1d(lines[rows, ridge] - lines[rows, ridge + BESIDE[0]], 5) > 0
    is_heart = is_line & (contrast > MIN_CONTRAST) & (comb < MAX_COMB)
    periods = 1 / (LOWEST * 2 ** (ridge / OCTAVE) * dt)
    return np.interp(places, rows, periods), np.interp(places, rows, is_heart) > 0.5


@lru_cache(maxsize=4)
def _waves(length: int, dt: float) -> NDArray[np.float32]:
    """Tapered cosines and sines, in alternate columns, at frequencies evenly spaced in octaves."""
    frequencies = LOWEST * 2 ** (np.arange(5 * OCTAVE) / OCTAVE)
    waves = np.exp(2j * np.pi * dt * np.outer(np.arange(length), frequencies))
    return (waves * np.hanning(length)[:, None]).astype(np.complex64).view(np.float32)
