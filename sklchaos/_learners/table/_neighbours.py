"""How each channel of a row differs from the training rows that are nearest to it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._column_scaler import ColumnScaler
from sklchaos._learners.table._problem import Table

Codes = NDArray[np.int8]

N_NEIGHBOURS = 12
# Twins, such as overlapping windows, lie within this share of the distance that holds a tenth of
# the rows. Where that share of all rows have one, the groups were not given, and twins stand in.
TWIN_DISTANCE, TWINNED_SHARE = 0.8, 0.9
# These bound the time and the size of a stored model. More columns say little that is new.
MAX_COLUMNS, LEAST_PER_CHANNEL, MOST_PER_CHANNEL = 12_000, 300, 1600
# The most of a channel's columns that are its sizes, and that are its spectrum.
SIZE_SHARE, SPECTRUM_SHARE = 0.1, 0.25
# Standardised values are kept in eight bits, as multiples of this.
STEP = 1 / 12
# A channel belongs in another's place if it is within this share of its distance from its own.
MISPLACED = 0.75
BATCH_VALUES = 2**19


@dataclass
class Neighbours:
    columns: Indices  # (channels, measures): the sizes, then the spectrum, then the rest
    sizes: slice
    spectrum: slice
    anchors: Codes  # (rows, channels, measures)
    latitudes: Floats  # what the signs of the rows near each anchor are divided by

    @classmethod
    def of(
        cls,
        table: Table,
        rows: Indices,
        columns: Indices,
        described: pd.DataFrame,
        random: np.random.Generator,
    ) -> Self:
        """Keep a sample of the ``(channels, measures)`` columns. One channel's are described."""
        count = int(np.clip(MAX_COLUMNS // len(columns), LEAST_PER_CHANNEL, MOST_PER_CHANNEL))
        order = random.permutation(len(described))
        is_size = described["family"].to_numpy()[order] == "amplitude"
        # The spectrum's peak and edges take few values, so that any new one would seem far out.
        is_power = described.index[order].str.contains("spectrum_(?!log_peak|log_edge)")
        sizes = order[is_size][: int(SIZE_SHARE * count)]
        spectrum = order[is_power][: int(SPECTRUM_SHARE * count)]
        columns = columns[:, np.r_[sizes, spectrum, order[~is_size & ~is_power]][:count]]
        places = slice(len(sizes)), slice(len(sizes), len(sizes) + len(spectrum))
        return cls(
            columns, *places, encode(table[rows[:, None, None], columns]), np.ones(len(rows))
        )

    def shapes(self) -> Indices:
        """Columns of all channels that no gain changes."""
        return self.columns[:, self.sizes.stop :: self._stride].ravel()

    @property
    def _stride(self) -> int:
        """Where all channels count together, a part of their measures is enough."""
        return -(-len(self.columns) // 4)

    def signs(self, rows: Codes, nearest: Indices, folds: Indices | None = None) -> Floats:
        """``(signs, rows, channels)``: five ways in which a channel can differ from the anchors.

        The first is its distance from the nearest. Three say how far it lies outside the range of
        its neighbours: in all measures, in its sizes, and in its spectrum, where a few columns can
        decide. The last is how far it lies outside the range of all anchors, or of those in other
        ``folds``. That is small, but finds a row that continues a trend past its end. It
        leaves out the sizes, whose long tails often set a new record.
        """
        sides = [self.anchors]
        if folds is not None:
            sides = [self.anchors[folds != fold] for fold in range(folds.max() + 1)]
        low, high = (np.array([end(side, axis=0) for side in sides]) for end in (np.min, np.max))
        signs, places = [], np.zeros(len(rows), int) if folds is None else folds
        for some in slices(len(rows), BATCH_VALUES // max(self.columns.size, 1)):
            own, around = rows[some].astype(np.float32), self.anchors[nearest[some]]
            outside = own - np.clip(rows[some], around.min(axis=1), around.max(axis=1))
            beyond = own - np.clip(rows[some], low[places[some]], high[places[some]])
            parts = own - around[:, 0], outside, outside[..., self.sizes]
            lines = np.sqrt(_root_mean_square(outside[..., self.spectrum] ** 2))
            further = _root_mean_square(beyond[..., self.sizes.stop :])
            signs.append([*map(_root_mean_square, parts), lines, further])
        return STEP * np.concatenate(signs, axis=1) / self.latitudes[nearest[:, :1]]

    def nearest(self, rows: Codes, excluded: NDArray[np.bool_] | None = None) -> Indices:
        """Each row's neighbours, the nearest first, by all channels together."""
        own, anchors = (
            each[..., :: self._stride].astype(np.float32).reshape(len(each), -1)
            for each in (rows, self.anchors)
        )
        squares = np.vecdot(anchors, anchors) - 2 * own @ anchors.T + np.vecdot(own, own)[:, None]
        available = len(anchors)
        if excluded is not None:
            is_twin = squares < TWIN_DISTANCE**2 * np.quantile(squares, 0.1, 1, keepdims=True)
            if np.mean((is_twin & ~excluded).any(axis=1)) > TWINNED_SHARE:
                squares[is_twin] += squares.max()  # they come last
            squares[excluded], available = np.inf, available - excluded.sum(axis=1).max()
        count = min(N_NEIGHBOURS, available)
        nearest = np.argpartition(squares, count - 1)[:, :count]
        return np.take_along_axis(nearest, np.take_along_axis(squares, nearest, 1).argsort(), 1)

    def place_of(self, row: Table, channel: int, scaler: ColumnScaler) -> int:
        """The channel whose training rows this one is like: its own, unless leads were swapped."""
        columns, anchors = self.columns[:, :: self._stride], self.anchors[..., :: self._stride]
        moved = encode(scaler.moved(row[columns[channel]], columns[channel], columns))
        distances = _root_mean_square(anchors.astype(np.float32) - moved).min(axis=0)
        distances[channel] *= MISPLACED
        return int(distances.argmin())


def encode(values: Table) -> Codes:
    return np.rint(values / STEP).clip(-127, 127).astype(np.int8)


def _root_mean_square(values: Table) -> Table:
    return np.sqrt(np.vecdot(values, values) / max(values.shape[-1], 1))
