"""Series longer than those the model was trained on: thinned, scanned, and judged in pieces."""

import math

import numpy as np

from sklchaos._core.series import Floats, standardize
from sklchaos._core.windows import covering_starts
from sklchaos.diagnosis._features import PIECE_LENGTH, feature_vector, remove_drift
from sklchaos.diagnosis._model import CLASSES, shipped_model
from sklchaos.diagnosis._spectral import PowerSpectrum
from sklchaos.diagnosis._statistics import log_amplitude, mean, stretches

MAX_PIECES = 8
# A series is oversampled while its fastest motion is below this frequency.
OVERSAMPLED = 1 / 40
# Pieces differ if their ranges, or the frequencies of a regular signal, do by these factors.
GROWTH_FACTOR, SIZE_FACTOR, PITCH_FACTOR = 1.5, 3.0, 1.3
# They also differ if two kinds are each this likely in some piece, or a change is on average.
SURE, OFTEN_CHANGING = 0.9, 0.35
# The scan summarises every stretch of this many samples, this many stretches at a time.
STRETCH, STRETCHES_AT_ONCE = 1024, 256
# A stretch this many robust standard deviations from the others is shown to the model, and one
# this far needs no second opinion.
UNUSUAL, FOREIGN = 8, 25
# The least such deviation, so that an exactly periodic series is not held to its rounding.
MIN_SCATTER = 0.02
TRANSIENT, CHANGING = CLASSES.index("transient"), CLASSES.index("changing")
CHANGE = np.eye(len(CLASSES))[CHANGING]


def thin(x: Floats) -> tuple[Floats, int]:
    """Average pairs of samples while the series is long and oversampled; also give the factor."""
    factor = 1
    while len(x) > PIECE_LENGTH:
        parts = cut(x, 8 * PIECE_LENGTH, 3)
        spectra = (PowerSpectrum(remove_drift(standardize(part))[0]) for part in parts)
        if any(spectrum.fastest() > OVERSAMPLED for spectrum in spectra):
            break
        x, factor = x[:-1:2] / 2 + x[1::2] / 2, 2 * factor
    return x, factor


def cut(x: Floats, longest: int = PIECE_LENGTH, most: int = MAX_PIECES) -> list[Floats]:
    """Equal pieces that cover ``x``, or ``most`` of them spread from end to end."""
    count = math.ceil(len(x) / longest)
    length = len(x) // count
    starts = covering_starts(len(x), length, min(count, most))
    return [x[start : start + length] for start in starts]


def combine(probabilities: Floats, pieces: list[Floats], x: Floats) -> Floats:
    """Average the pieces' probabilities, unless they differ or miss a stretch that does."""
    if len(pieces) == 1:
        return probabilities[0]
    spreads = np.ptp(np.percentile(pieces, [1, 99], axis=1), axis=0)
    if spreads.max() > GROWTH_FACTOR * spreads.min():
        largest = spreads.argmax()
        if probabilities[largest, TRANSIENT] > 0.5 and largest in (0, len(pieces) - 1):
            return probabilities[largest]
        # Skipping samples scrambles the motion, but keeps its envelope.
        whole = _probabilities(x[:: math.ceil(len(x) / PIECE_LENGTH) | 1])
        if whole[TRANSIENT] + whole[CHANGING] > 0.5:
            return whole

    _, regular, stochastic = kinds = _kinds(probabilities)
    pitches = np.diff(standardize(np.array(pieces))).std(axis=1)
    differ = (
        np.sum(kinds.max(axis=1) > SURE) > 1
        or probabilities[:, CHANGING].mean() > OFTEN_CHANGING
        or (spreads.max() > SIZE_FACTOR * spreads.min() and stochastic.min() < 0.5)
        or (pitches.max() > PITCH_FACTOR * pitches.min() and regular.mean() > 0.5)
        or _has_foreign_stretch(x, kinds.mean(axis=1))
    )
    return CHANGE if differ else probabilities.mean(axis=0)


def _has_foreign_stretch(x: Floats, kinds: Floats) -> bool:
    scores = scan(x)
    worst = int(scores.argmax())
    if not UNUSUAL < scores[worst] <= FOREIGN:
        return bool(scores[worst] > FOREIGN)
    stretch = _probabilities(x[worst * STRETCH :][:STRETCH])
    found = _kinds(stretch[None])[:, 0]
    return bool(max(stretch[CHANGING], np.delete(found, kinds.argmax()).max()) > SURE)


def scan(x: Floats) -> Floats:
    """How unlike the others each ``STRETCH`` of the whole series is, in robust standard deviations.

    The last stretch ends with the series, and overlaps the one before.
    """
    low, width = x.min(), np.ptp(x)
    rows = stretches(x[: len(x) // STRETCH * STRETCH], len(x) // STRETCH)
    chunks = [*np.array_split(rows, -(-len(rows) // STRETCHES_AT_ONCE)), x[None, -STRETCH:]]
    table = np.hstack([_summaries((chunk - low) / width) for chunk in chunks])
    first, median, third = np.percentile(table, [25, 50, 75], axis=1, keepdims=True)
    scatter = np.maximum((third - first) / 1.349, MIN_SCATTER)  # as for a Gaussian
    return np.max(np.abs(table - median) / scatter, axis=0)


def _summaries(rows: Floats) -> Floats:
    """Each row's size, its roughness at two scales, and two moments that linear noise lacks."""
    spread = rows.std(axis=1)
    z = (rows - mean(rows)[:, None]) / (spread[:, None] + 1e-12)
    roughness = [log_amplitude(mean(np.abs(z[:, lag:] - z[:, :-lag]))) for lag in (1, 6)]
    bounded = z.clip(-2, 2)  # so that one large value does not decide
    before, after = bounded[:, :-1], bounded[:, 1:]
    moments = mean(before * before * after), mean(before * after * after)
    return np.array([np.log(spread + 1e-12), *roughness, *moments])


def _probabilities(x: Floats) -> Floats:
    return shipped_model()(feature_vector(x)[None]).probabilities[0]


def _kinds(probabilities: Floats) -> Floats:
    """The probabilities of chaos, regular motion and noise, as rows."""
    chaotic, periodic, quasiperiodic, stochastic = probabilities.T[:4]
    return np.array([chaotic, periodic + quasiperiodic, stochastic])
