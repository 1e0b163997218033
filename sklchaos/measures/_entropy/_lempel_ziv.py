"""Lempel-Ziv complexity, in linear time.

A phrase ends when it is longer than the longest suffix that has occurred before. A suffix
automaton gives that length after each symbol, where a plain search takes quadratic time.
"""

from math import log2

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklchaos._core.checks import check_length
from sklchaos._core.jit import kernel
from sklchaos._core.scales import flat_rows
from sklchaos._core.series import Floats, Indices, as_series

# The automaton takes 32 bytes a sample.
MAX_LENGTH = 50_000_000
BLOCK = 1_000_000
# Columns of a state, after its two transitions: its longest string, and its suffix link.
LENGTH, LINK = 2, 3
NONE, ROOT = 0, 1


def lempel_ziv_complexity(x: ArrayLike, *, normalize: bool = True) -> float:
    """Number of new phrases in the series, coded as above its median or not [Lempel1976]_.

    If the median is also the maximum, the code is "at the median or not".

    Parameters
    ----------
    x : array-like of shape (time,)
        The series, of at most 50,000,000 samples.
    normalize : bool, default=True
        Whether to divide by ``time / log2(time)``, the count that coin tosses approach.

    Returns
    -------
    float
        Near 0 for a periodic series and near 1 for white noise, or the count without
        ``normalize``. NaN if the series is flat.

    Examples
    --------
    The phrases are 0, 001, 10, 100, 1000 and 101:

    >>> from sklchaos.measures import lempel_ziv_complexity
    >>> lempel_ziv_complexity([0, 0, 0, 1, 1, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 1], normalize=False)
    6.0
    """
    return float(lempel_ziv_complexities(as_series(x)[None], normalize)[0])


def lempel_ziv_complexities(rows: Floats, normalize: bool = True) -> Floats:
    """The Lempel-Ziv complexity of each row."""
    n_rows, length = rows.shape
    check_length(length, 2, "Lempel-Ziv complexity")
    if length > MAX_LENGTH:
        raise ValueError(
            f"Lempel-Ziv complexity takes at most {MAX_LENGTH:,} samples, got {length:,}. "
            "Cut the series into windows with Segmenter."
        )
    # The lower median splits the samples as the median does, and involves no rounding.
    medians = np.partition(rows, (length - 1) // 2)[:, (length - 1) // 2, None]
    symbols = rows > medians
    if not (mixed := symbols.any(axis=1)).all():
        symbols[~mixed] = rows[~mixed] == medians[~mixed]
    states, progress = (
        np.zeros((n_rows, 2 * length + 2, 4), np.int32),
        np.empty((n_rows, 4), np.intp),
    )
    progress[:] = ROOT, ROOT + 1, 0, 0
    for start in range(0, length, BLOCK):
        phrases = _parse(symbols.view(np.uint8), start, start + BLOCK, states, progress)
    phrases[flat_rows(rows)] = np.nan
    return phrases * (log2(length) / length) if normalize else phrases


@kernel
def _parse(
    symbols: NDArray[np.uint8],
    start: int,
    stop: int,
    automata: NDArray[np.int32],
    progress: Indices,
) -> Floats:
    """Extend each row's automaton by a run of its symbols. Return the phrases begun so far."""
    begun = np.empty(len(symbols))
    for r in range(len(symbols)):
        states, saved = automata[r], progress[r]
        last, free, phrases, phrase_length = saved[0], saved[1], saved[2], saved[3]
        for symbol in symbols[r, start:stop]:
            state, last, free = last, free, free + 1
            states[last, LENGTH] = states[state, LENGTH] + 1
            while state != NONE and states[state, symbol] == NONE:
                states[state, symbol] = last
                state = states[state, LINK]
            link = ROOT if state == NONE else states[state, symbol]
            if state != NONE and states[link, LENGTH] != states[state, LENGTH] + 1:
                split, link, free = link, free, free + 1
                for column in range(4):
                    states[link, column] = states[split, column]
                states[link, LENGTH] = states[state, LENGTH] + 1
                states[split, LINK] = link
                while state != NONE and states[state, symbol] == split:
                    states[state, symbol] = link
                    state = states[state, LINK]
            states[last, LINK] = link

            phrase_length += 1
            if phrase_length > states[link, LENGTH]:
                phrases, phrase_length = phrases + 1, 0
        saved[0], saved[1], saved[2], saved[3] = last, free, phrases, phrase_length
        begun[r] = phrases + (phrase_length > 0)
    return begun
