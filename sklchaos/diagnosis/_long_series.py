"""Series longer than those the model was trained on: thinned, scanned, and judged in pieces."""

import math

import numpy as np

from sklchaos._core.series import Floats, standardize
from sklchaos._core.windows import covering_starts
from sklchaos.diagnosis._features import PIECE_LENGTH, feature_vector, remove_drift
from sklchaos.diagnosis._model import CLASSES, SURE, Opinion, shipped_model
from sklchaos.diagnosis._spectral import PowerSpectrum
from sklchaos.diagnosis._statistics import FINEST, log_amplitude, mean, stretches
from sklchaos.measures._signal import EXCERPT_LENGTH

MAX_PIECES = 8
# A series is oversampled while its fastest motion is below this frequency.
OVERSAMPLED = 1 / 40
# If the ranges or the pitches of the pieces differ by this factor, the whole series gets a look.
UNEQUAL = 1.3
# The scan summarises every stretch of this many samples.
STRETCH = 1024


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


def ask_model(x: Floats) -> Opinion:
    """The model's opinion of a series that is thinned and long enough."""
    pieces = np.array(cut(x))
    each = shipped_model()(np.array([feature_vector(piece) for piece in pieces]))
    shares = each.probabilities
    shares = _combine(shares, pieces, x) if len(pieces) > 1 else shares[0]
    return Opinion(shares, np.array(np.median(each.noise)), each.novelty.min())


def _combine(probabilities: Floats, pieces: Floats, x: Floats) -> Floats:
    """Average the pieces' probabilities, unless they differ or miss a stretch that does."""
    changed = np.equal(CLASSES, "changing").astype(float)
    ranges = np.ptp(np.percentile(pieces, [1, 99], axis=1), axis=0)
    pitches = np.diff(standardize(pieces)).std(axis=1)
    if any(each.max() > UNEQUAL * each.min() for each in (ranges, pitches)):
        # Skipping samples scrambles the motion, but keeps its envelope and its changes.
        whole = _probabilities(x[:: math.ceil(len(x) / PIECE_LENGTH) | 1])
        if (likeliest := CLASSES[whole.argmax()]) in ("transient", "changing"):
            return whole if likeliest == "transient" else changed
    seen = np.vstack([probabilities, _probabilities(_strangest(x))])
    chaotic, periodic, quasiperiodic, stochastic, _, changing = seen.T[: CLASSES.index("brief")]
    kinds = sum(kind.max() > SURE for kind in (chaotic, periodic + quasiperiodic, stochastic))
    if kinds > 1 or changing.max() > SURE:
        return changed
    return probabilities.mean(axis=0)


def _strangest(x: Floats) -> Floats:
    """The ``STRETCH`` that is most unlike the others. The last one overlaps the one before."""
    low, width = x.min(), np.ptp(x)
    rows = stretches(x[: len(x) // STRETCH * STRETCH], len(x) // STRETCH)
    chunks = [*np.array_split(rows, math.ceil(len(x) / EXCERPT_LENGTH)), x[None, -STRETCH:]]
    table = np.hstack([_summaries((chunk - low) / width) for chunk in chunks])
    first, median, third = np.percentile(table, [25, 50, 75], axis=1, keepdims=True)
    scores = np.max(np.abs(table - median) / (third - first + FINEST), axis=0)
    return x[: (scores.argmax() + 1) * STRETCH][-STRETCH:]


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
