"""Histograms of line lengths, from tiles of bits.

Every column and every diagonal of the matrix is a *track* of alternating white and black runs.
A tile is turned so that each word holds 64 cells of one track: transposed for columns, sheared and
then transposed for diagonals. A symmetric matrix needs its upper tiles only, since a column goes on
below the main diagonal as the row of the same number.

``word ^ (word << 1)`` marks where runs change. A word's first change ends a run that began earlier,
which the track remembers. The runs inside the word wait in a queue, from which each sweep takes one
run per word, so that no branch depends on the data.

A *band* of strips is scanned with no knowledge of the rows above it, and ``join_band`` mends the
runs that its edge cut. So bands can be scanned in parallel.
"""

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.bits import highest_bit, lowest_bit, popcount
from sklchaos._core.jit import kernel
from sklchaos.measures._recurrence._bit_rows import Words, words_for
from sklchaos.measures._state_space import transpose

Tracks = NDArray[np.int32]
Histograms = NDArray[np.int64]

# Rows of the tracks array: the row at which the track ends, its first colour in the band, its first
# and last change of colour, its present colour, and its number of black cells.
END, OPENING, FIRST, LAST, COLOUR, POINTS = range(6)
# Rows of the histograms: a family of tracks, plus 1 for black.
VERTICAL, DIAGONAL, BLACK = 0, 2, 1
_DOWN, _ACROSS, _SLANTED = range(3)
_NEVER = 2**30
_QUEUE = 1024
ZERO, ONE, _TOP_BIT = np.uint64(0), np.uint64(1), np.uint64(2**63)


@kernel(inline="always")
def main_diagonal(n_rows: int, n_columns: int, symmetric: bool) -> int:
    """The track of the main diagonal. Columns come first, then the diagonals by lag."""
    return 64 * (words_for(n_columns) + (0 if symmetric else words_for(n_rows)))


@kernel
def new_tally(n_rows: int, n_columns: int, symmetric: bool) -> tuple[Tracks, Histograms]:
    """Tracks and histograms with nothing counted. The last bin collects runs of unknown start."""
    main, width = main_diagonal(n_rows, n_columns, symmetric), 64 * words_for(n_columns)
    tracks = np.zeros((6, main + width), np.int32)
    for track in range(main + width):
        lag = track - main
        if track < width:
            tracks[END, track] = n_rows if track < n_columns else 0
        elif lag > -n_rows:
            tracks[END, track] = min(n_rows, n_columns - lag)
        tracks[FIRST, track], tracks[LAST, track] = _NEVER, -_NEVER
    return tracks, np.zeros((4, n_rows + 2), np.int64)


@kernel
def scan_strips(
    bits: Words,
    first_strip: int,
    band_top: int,
    symmetric: bool,
    theiler: int,
    tracks: Tracks,
    histograms: Histograms,
) -> None:
    """Count the runs in ``bits[strip - first_strip, tile, row]``, part of a band."""
    n_tiles = bits.shape[1]
    main, unknown = tracks.shape[1] - 64 * n_tiles, histograms.shape[1] - 1
    words, lengths = np.empty(64, np.uint64), np.empty(64, np.uint64)
    colours, queue = np.empty(64, np.uint64), np.empty((2, 2 * _QUEUE + 256), np.uint64)
    for s in range(len(bits)):
        strip = first_strip + s
        for direction in range(3):
            if symmetric:
                first_tile = strip + (direction == _DOWN)
            else:
                first_tile = n_tiles if direction == _ACROSS else -(direction == _SLANTED)
            family = DIAGONAL if direction == _SLANTED else VERTICAL
            whites = blacks = ZERO
            for tile in range(first_tile, n_tiles):
                base, row = 64 * tile, 64 * strip
                if direction == _ACROSS:
                    base, row = row, base
                for r in range(64):
                    words[r] = bits[s, tile, r] if tile >= 0 else ZERO
                if direction == _SLANTED:
                    base += main - row
                    for r in range(64):
                        right = bits[s, tile + 1, r] if tile + 1 < n_tiles else ZERO
                        words[r] = words[r] >> np.uint64(r) | right << ONE << np.uint64(63 - r)
                if direction != _ACROSS:
                    transpose(words)
                offset = np.uint64(base)
                if direction == _SLANTED:
                    for r in range(64):
                        if abs(base + r - main) < theiler:
                            words[r] = 0
                        tracks[POINTS, offset + np.uint64(r)] += popcount(words[r])
                if row == band_top:
                    for r in range(64):
                        track = offset + np.uint64(r)
                        tracks[OPENING, track] = tracks[COLOUR, track] = words[r] & ONE

                changing = _mark_changes(words, row, offset, tracks)
                if changing:
                    _end_open_runs(words, row, offset, tracks, unknown, lengths, colours)
                while changing:
                    c = np.uint64(lowest_bit(changing))
                    changing &= changing - ONE
                    rest, colour = words[c], colours[c]
                    histograms[np.uint64(family) + colour, lengths[c]] += 1
                    queue[0, whites] = queue[BLACK, blacks] = rest
                    whites += np.uint64(rest != 0) & colour
                    blacks += np.uint64(rest != 0) & (colour ^ ONE)

                if whites + blacks >= _QUEUE or tile == n_tiles - 1:
                    while whites or blacks:
                        blacks = _sweep(queue, 0, whites, blacks, histograms, family)
                        whites = _sweep(queue, BLACK, blacks, ZERO, histograms, family)
                        blacks = ZERO


@kernel(inline="always")
def _mark_changes(words: Words, row: int, offset: np.uint64, tracks: Tracks) -> np.uint64:
    """Replace each word by its changes of colour, and return a bit for each that has any."""
    changing = ZERO
    for r in range(64):
        track = offset + np.uint64(r)
        cells = np.uint64(min(max(tracks[END, track] - row, 0), 64))
        inside = ~ZERO >> (np.uint64(64) - cells) if cells else ZERO
        words[r] = (words[r] ^ (words[r] << ONE | np.uint64(tracks[COLOUR, track]))) & inside
        changing |= np.uint64(words[r] != 0) << np.uint64(r)
    return changing


@kernel(inline="always")
def _end_open_runs(
    changes: Words,
    row: int,
    offset: np.uint64,
    tracks: Tracks,
    unknown: int,
    lengths: Words,
    colours: Words,
) -> None:
    """Note the run that each word's first change ends, take that change off, and update the track.

    Words without a change go through the same steps to no effect, so that the loop vectorises.
    """
    for r in range(64):
        track, change = offset + np.uint64(r), changes[r]
        first, last = lowest_bit(change | _TOP_BIT), highest_bit(change | ONE)
        start, colour = tracks[LAST, track], tracks[COLOUR, track]
        lengths[r], colours[r] = min(row + first - start, unknown), colour
        tracks[FIRST, track] = min(tracks[FIRST, track], row + first if change else _NEVER)
        tracks[LAST, track] = max(start, row + last if change else -_NEVER)
        tracks[COLOUR, track] = colour ^ (popcount(change) & 1)
        changes[r] = change >> np.uint64(first) >> ONE


@kernel(inline="always")
def _sweep(
    queue: Words,
    colour: int,
    count: np.uint64,
    others: np.uint64,
    histograms: Histograms,
    family: int,
) -> np.uint64:
    """Count the next run of each word in a queue, and pass words with more to the other queue."""
    for q in range(count):
        word = queue[colour, q]
        length = np.uint64(lowest_bit(word)) + ONE
        histograms[np.uint64(family + colour), length] += 1
        word >>= length
        queue[1 - colour, others] = word
        others += np.uint64(word != 0)
    return others


@kernel
def join_band(
    tracks: Tracks,
    histograms: Histograms,
    band: Tracks,
    top: int,
    bottom: int,
    n_columns: int,
    symmetric: bool,
    drop_border: bool,
) -> None:
    """Extend ``tracks`` by the band of rows from ``top`` to ``bottom``, counting the cut runs.

    With ``drop_border``, the diagonal runs that touch the border are not counted.
    """
    n_rows = histograms.shape[1] - 2
    for signed in range(top if symmetric else 0, tracks.shape[1]):
        track = np.uint64(signed)  # Unsigned indices spare the test for counting from the end.
        end, first = tracks[END, track], band[FIRST, track]
        if end <= top:
            continue
        family = VERTICAL if signed < n_columns else DIAGONAL
        dropped = drop_border and family == DIAGONAL
        start, colour = max(tracks[LAST, track], 0), tracks[COLOUR, track]
        opening, is_changed = band[OPENING, track], first != _NEVER
        is_cut = opening != colour
        histograms[np.uint64(family + colour), np.uint64(top - start)] += is_cut & (
            start >= dropped
        )
        begin = top if is_cut else start
        if is_changed:
            histograms[np.uint64(family + opening), np.uint64(first - begin)] += begin >= dropped
        last = band[LAST, track] if is_changed else begin
        closing = band[COLOUR, track] if is_changed else opening
        # A column of a symmetric matrix is complete once its own row has been scanned.
        if end <= bottom or (symmetric and signed < min(bottom, n_rows)):
            histograms[np.uint64(family + closing), np.uint64(end - last)] += not dropped
        tracks[LAST, track], tracks[COLOUR, track] = last, closing
        tracks[POINTS, track] += band[POINTS, track]
