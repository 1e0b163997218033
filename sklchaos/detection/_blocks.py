"""Long stretches that differ too little for any one window to lack a match.

In noise, a small shift of level, size or colour shows only in a sum over many samples. Where a
linear rule leaves white noise, the sums of its errors have a known distribution. So a few blocks
count if they are far beyond it, and the rest of the series is within it.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from sklchaos._core.series import Floats
from sklchaos.detection._discords import MIN_WINDOWS, THRESHOLD, Sighting
from sklchaos.detection._innovations import (
    LINEAR,
    PAST,
    SURPRISE,
    Rows,
    forecast_errors,
    rows_and_form,
)
from sklchaos.detection._views import running_sums

# The forms in which the mean, the size and the correlation of the errors are reported.
FORMS = ("level", "texture", "texture")
# A block is compared with this many times its length on each side.
SHORTEST_BLOCK, FLANK = 64, 2
# The rest is white once at most so many blocks, and this share of the samples, are taken out.
MAX_BLOCKS, MAX_SHARE = 8, 0.25
# In standard errors. White noise of a million samples seldom has such a block.
CLEAR = 6.0
# Noise of this share of the errors' size breaks their ties, which counts have.
TIE_BREAK = 0.1


def weak_blocks(z: Floats, n_normal: int) -> Iterator[Sighting]:
    """The first ``n_normal`` samples are the normal part. Starts count from its end."""
    z, is_rest, blocks = z.copy(), np.ones(len(z), bool), list[tuple[int, int, int]]()
    z[:n_normal][-1:] = np.nan  # The normal part is not the past of what follows it.
    while len(blocks) <= MAX_BLOCKS and (rows := Rows.of(z, is_rest, 1)):
        terms = _terms(rows)
        deviate, kind, first, last = _strongest(terms[:, rows.rest])
        if deviate < SURPRISE:
            break
        start, stop = rows.rest[first], rows.rest[last - 1] + 1
        is_rest[start:stop] = False
        blocks.append((kind, start, stop))
        if stop <= n_normal or is_rest.mean() < 1 - MAX_SHARE:
            return
    else:
        return
    if not blocks or rows_and_form(rows)[1] != LINEAR:  # A linear rule fails on rare orbits.
        return
    for kind, start, stop in blocks:
        if (deviate := _contrast(terms[kind], rows, start, stop)) > CLEAR:
            span = max(start - n_normal, 0), stop - n_normal
            yield THRESHOLD * np.sqrt(deviate / CLEAR), *span, SHORTEST_BLOCK, FORMS[kind]


def _contrast(term: Floats, rows: Rows, start: int, stop: int) -> float:
    """The normal deviate of a block against what lies before and after it.

    The ends of a drift differ from its middle too, but have no other side. A brief burst, as
    chaos has, is left to the search of windows.
    """
    own = term[rows.known[(rows.known >= start) & (rows.known < stop)]]
    rest, place = term[rows.rest], np.searchsorted(rows.rest, start)
    before, after = rest[:place][-FLANK * len(own) :], rest[place:][: FLANK * len(own)]
    if len(own) < SHORTEST_BLOCK or min(len(before), len(after)) < len(own) / FLANK:
        return 0.0
    beside = np.r_[before, after]
    # The errors of a noisy cycle are not quite white, so their sums scatter more.
    batches = rest[: len(rest) // SHORTEST_BLOCK * SHORTEST_BLOCK].reshape(-1, SHORTEST_BLOCK)
    variance = max(1.0, SHORTEST_BLOCK * batches.mean(axis=1).var())
    return abs(own.mean() - beside.mean()) / np.sqrt(variance * (1 / len(own) + 1 / len(beside)))


def _terms(rows: Rows) -> Floats:
    """Three series that are white, of mean 0 and variance 1, where the rule holds.

    They are made from the ranks of the errors, so that heavy tails change nothing.
    """
    errors = forecast_errors(rows.windows(), rows.rest, LINEAR)[rows.known]
    errors += np.random.default_rng(0).normal(0, TIE_BREAK * errors.std(), len(errors))
    shares = np.empty(len(errors))
    shares[errors.argsort()] = (np.arange(len(errors)) + 0.5) / len(errors)
    normal, terms = ndtri(shares), np.zeros((len(FORMS), len(rows.windows())))
    terms[:, rows.known] = normal, np.abs(normal), normal * np.roll(normal, 1)
    usual = terms[:, rows.rest]
    return (terms - usual.mean(axis=1, keepdims=True)) / usual.std(axis=1, keepdims=True)


def _strongest(terms: Floats) -> tuple[float, int, int, int]:
    """The normal deviate, row, start and stop of the block whose sum is furthest from 0."""
    sums, length = running_sums(terms), terms.shape[1]
    best, window = (0.0, 0, 0, 0), SHORTEST_BLOCK
    while window <= length // MIN_WINDOWS:
        step = window // 8
        deviates = np.abs(sums[:, window::step] - sums[:, :-window:step]) / np.sqrt(window)
        row, place = map(int, np.unravel_index(deviates.argmax(), deviates.shape))
        best = max(best, (deviates[row, place], row, step * place, step * place + window))
        window *= 2
    deviate, row, start, stop = best
    if deviate >= SURPRISE:  # Each edge in turn moves to where the deviate is largest.
        places = np.arange(length + 1)
        for _ in range(2):
            some = places[: stop - PAST + 1]
            start = some[np.argmax((sums[row, stop] - sums[row, some]) ** 2 / (stop - some))]
            some = places[start + PAST :]
            stop = some[np.argmax((sums[row, some] - sums[row, start]) ** 2 / (some - start))]
    return deviate, row, start, stop
