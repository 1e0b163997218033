"""Whether bare values are a sampled wave, which must not pass for the intervals between beats."""

import re

import numpy as np
from scipy.ndimage import median_filter

from sklchaos._core.series import Floats, Indices

# Channel names that state the kind of a wave, unless they also speak of its intervals.
NAMES = {"ecg": r"(?i)ecg|ekg|^mlii$", "ppg": r"(?i)ppg|pleth|bvp"}
INTERVAL_NAME = r"(?i)r-?r|nn|ibi|ppi|interval|period"
# Fewer values tell nothing.
MIN_VALUES = 100
# Noise, hum and rounding hide a wave's form, which means of so many samples bring back.
# So many of them are looked at.
SCALES, EXCERPT = (1, 2, 4, 8, 16, 32), 2048
# Over four rows a smooth wave changes four times as much, in the square, as over two. The
# intervals of over 100 hearts stayed below three.
MAX_SMOOTHNESS = 3.3
# Where the usual step is this many times the smallest, no more than this share of them repeat.
FINE_STEPS, MAX_REPEATS = 8, 0.25
# Each beat brings noise of its own, and interpolation does not. In one real series of 1,000, the
# top band, in cycles a row, has less than this share of the usual power of the middle band.
TOP_BAND, MIDDLE_BAND, HOLLOW_TOP = 0.41, (0.1, 0.3), 0.04
# Less than this share of the strongest power in the middle band has only leaked from a pure tone.
LEAKAGE, WELCH_VALUES = 1e-2, 64
# In an ECG of so many samples, this share of the steps makes that share of their squares, and each
# has a neighbour of the last share of its size. None of 7,000 real series of intervals did.
SHORTEST_ECG, LARGE_STEPS, SPIKY_SHARE, FLANK_SHARE = 1000, 0.05, 0.5, 0.6
# A beat lasts so many values at one of the scales. Its flank has this share of the steepest slope
# in a usual block.
BEAT_VALUES, BLOCK, STEEP, MIN_BEATS = (11, 100), 50, 0.55, 6
# A pattern of up to so many values that repeats exactly is made up. No heart is so even.
CLOCKWORK = 100
# This share of the variance of a beat is a form that recurs, and that swaying cannot make.
MIN_FORM = 0.1
# What tells beats from chance, and its weight: the share of the rest that recurs too, the
# logarithms of their length and steepness, their disorder, and one over the root of their number.
WEIGHTS, MAX_STEEPNESS = (1.0, 0.3, 0.2, -1.0, -0.5), 10.0
# About one real series of intervals in 400 has more evidence than this. The best of many has more
# by chance, so the limit rises with the logarithm of their number.
MIN_EVIDENCE, CHANCE = 1.6, 0.08


def names_wave(name: str) -> bool:
    return any(re.search(p, name) for p in NAMES.values()) and not re.search(INTERVAL_NAME, name)


def is_resampled(values: Floats, among: int = 1) -> bool:
    """Whether one ``among`` so many series is too smooth to have a row for each beat."""
    if len(values) <= MIN_VALUES:
        return False
    return _glides(values) or _repeats(values) or _lacks_top(values[:EXCERPT], among)


def is_wave(values: Floats, among: int = 1) -> bool:
    """Whether one ``among`` so many series is an ECG, a pulse wave, or resampled intervals."""
    if len(values) <= MIN_VALUES:
        return False
    if is_resampled(values, among) or has_flanks(values):
        return True
    # This takes out an early or a missed beat, and leaves the waves of an ECG.
    calm = median_filter(values[: EXCERPT * SCALES[-1]], 3)
    for scale in (scale for scale in SCALES if len(calm) >= scale * MIN_VALUES):
        count = min(len(calm) // scale, EXCERPT)
        samples = calm[: count * scale]
        means = samples.reshape(count, scale).mean(axis=1)
        # A breath of about as many beats as a mean leaves a slow alias, which is faint.
        if means.var() < samples.var() / 2:
            break
        if scale > 2 and count > SHORTEST_ECG / 2 and _glides(means):
            return True
        sharp = means if scale > 1 else values[:count]
        slopes = sharp[2:] - sharp[:-2]
        evidence = max(_evidence_of_beats(means[1:-1], s * slopes, scale) for s in (1, -1))
        if evidence > MIN_EVIDENCE + CHANCE * np.log(among):
            return True
    return False


def _evidence_of_beats(x: Floats, slopes: Floats, scale: int) -> float:
    """How surely the steep rises are beats: in order, each with the same waves around it."""
    from scipy.signal import find_peaks

    steepest = np.median(slopes[: len(x) // BLOCK * BLOCK].reshape(-1, BLOCK).max(axis=1))
    at: Indices = find_peaks(slopes, height=STEEP * steepest, distance=BEAT_VALUES[0] - 1)[0]
    if len(at) < MIN_BEATS:
        return 0.0
    length = round(np.median(np.diff(at)))
    starts = at[(at >= length // 2) & (at <= len(x) - length + length // 2)] - length // 2
    if not BEAT_VALUES[0] < length <= BEAT_VALUES[1] or len(starts) < 2:
        return 0.0
    straying = np.ptp(at - np.linspace(at[0], at[-1], len(at)))
    if length * scale <= CLOCKWORK and straying <= 2:
        return 0.0
    form, rest = _recurring_form(x[starts[:, None] + np.arange(length)])
    if form < MIN_FORM:
        return 0.0
    height = np.median(slopes[at])
    steepness = height / max(np.median(np.abs(slopes)), height / MAX_STEEPNESS)
    disorder = np.median(np.abs(np.diff(np.log(np.diff(at)))))
    signs = form / rest, np.log(length), np.log(steepness), disorder, len(starts) ** -0.5
    return float(np.dot(WEIGHTS, signs))


def _recurring_form(beats: Floats) -> tuple[float, float]:
    """The shares of the variance beside the strongest harmonics: what recurs, and all of it."""
    harmonics, count = np.fft.rfft(beats - beats[:, :1])[:, 1:], len(beats)
    harmonics /= np.linalg.norm(harmonics, axis=1, keepdims=True) + 1e-12
    powers = np.mean(np.abs(harmonics) ** 2, axis=0)
    shared = (count * np.abs(harmonics.mean(axis=0)) ** 2 - powers) / (count - 1)
    order = np.argsort(-shared)
    # Intervals sway with the breath and the blood pressure. In a pulse, the second is an overtone.
    rest = order[1 if order[:2].tolist() == [0, 1] else 2 :]
    return shared[rest].sum(), powers[rest].sum()


def _glides(values: Floats) -> bool:
    near, far = (np.mean((values[lag:] - values[:-lag]) ** 2) for lag in (2, 4))
    return bool(far > MAX_SMOOTHNESS * near > 0)


def _lacks_top(values: Floats, among: int) -> bool:
    from scipy.signal import welch

    rates, powers = welch(values, nperseg=WELCH_VALUES, average="median")
    middle = powers[(rates > MIDDLE_BAND[0]) & (rates < MIDDLE_BAND[1])]
    top, usual = powers[:-1][rates[:-1] >= TOP_BAND].mean(), np.median(middle)
    # The lowest of many is lower by chance.
    return bool(top < HOLLOW_TOP / among**0.25 * usual and usual > LEAKAGE * middle.max())


def _repeats(values: Floats) -> bool:
    """Whether the values are held, or lie on straight lines, as interpolation leaves them."""
    steps = np.diff(values)
    if not len(sizes := np.abs(steps[steps != 0])):
        return False
    # On a coarse clock, true intervals often repeat, and so do their steps.
    is_fine = np.median(sizes) > FINE_STEPS * sizes.min()
    repeats = max(np.mean(steps == 0), np.mean(np.abs(np.diff(steps)) < 1e-6 * np.median(sizes)))
    return bool(is_fine and repeats > MAX_REPEATS)


def has_flanks(values: Floats) -> bool:
    """Whether a few large steps make most of the change and come in runs, as on R waves.

    The large steps of intervals are those of early or missed beats, which turn back at once.
    """
    steps = np.diff(values)
    large = 1 + np.flatnonzero(np.abs(steps[1:-1]) > np.quantile(np.abs(steps), 1 - LARGE_STEPS))
    # An ECG has many spikes, so the few steps of one gap or artefact must not decide.
    squares = np.minimum(steps**2, np.quantile(steps**2, 1 - LARGE_STEPS / 2))
    if len(values) < SHORTEST_ECG or squares[large].sum() <= SPIKY_SHARE * squares.sum():
        return False
    beside = np.maximum(steps[large - 1] / steps[large], steps[large + 1] / steps[large])
    return bool(np.median(beside) > FLANK_SHARE)
