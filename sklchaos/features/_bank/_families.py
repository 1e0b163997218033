"""The families of ChaosFeatures, and how their blocks are laid out in one table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from sklchaos._core.batch import PIECE_VALUES
from sklchaos._core.parallel import slices
from sklchaos._core.scales import flat_rows
from sklchaos._core.series import Floats, Indices
from sklchaos.features._bank._coupling import NEIGHBOURS, coupling, near_pairs
from sklchaos.features._bank._multiscale import (
    SAMPLES_PER_SCALE,
    Block,
    Multiscale,
    mean_of_defined,
    runs_of,
)
from sklchaos.features._bank._shapes import outline, shapes
from sklchaos.features._bank._spectra import envelope, spectrum
from sklchaos.features._bank._states import (
    entropy,
    fractal,
    ordinal,
    prediction,
    recurrence,
    symbols,
)
from sklchaos.features._bank._summaries import RESOLUTION
from sklchaos.features._bank._values import amplitude, course, distribution, increments

Family = Callable[[Multiscale], Iterable[Block]]

PER_CHANNEL: dict[str, Family] = {
    "amplitude": amplitude,
    "distribution": distribution,
    "increments": increments,
    "ordinal": ordinal,
    "symbols": symbols,
    "recurrence": recurrence,
    "spectrum": spectrum,
    "prediction": prediction,
    "envelope": envelope,
    "course": course,
    "shapes": shapes,
    "outline": outline,
    "entropy": entropy,
    "fractal": fractal,
}
FAMILIES = (*PER_CHANNEL, "coupling")
FAST = {"amplitude", "distribution", "symbols", "spectrum", "prediction", "envelope", "coupling"}
DEFAULT = FAST | {"increments", "ordinal", "recurrence", "course"}
PRESETS = {
    "fast": FAST,
    "default": DEFAULT,
    "thorough": DEFAULT | {"entropy", "fractal"},
    "learning": DEFAULT | {"shapes", "outline"},
}
# Longer series are measured in stretches of at most this length, which bounds the memory.
MAX_STRETCH = 2**16
MAX_SCALE = 4096


class Column(NamedTuple):
    name: str
    family: str
    scale: int


class Table:
    """The columns of some families, each block in a fixed place whatever the series' length.

    With ``names``, only the columns among them, in their order.
    """

    def __init__(
        self, families: dict[str, Family], max_scale: int, n_rows: int, names: Sequence[str] | None
    ) -> None:
        self.families, self.max_scale = families, max_scale
        self.columns: list[Column] = []
        self.starts: dict[tuple[object, ...], int] = {}
        # Measuring a probe keeps each name beside the code that computes its column.
        probe = np.random.default_rng(0).normal(size=(n_rows, SAMPLES_PER_SCALE * max_scale))
        lengths = np.full(n_rows, probe.shape[1])
        for key, family, block in self._blocks(Multiscale(probe, lengths, max_scale)):
            self.starts[key] = len(self.columns)
            suffix = f"_scale{block.scale}" if np.ndim(block.scale) == 0 and block.scale else ""
            scales = map(_octave, np.broadcast_to(block.scale, len(block.labels)))
            self.columns += [
                Column(f"{family}_{block.template.format(label)}{suffix}", family, scale)
                for label, scale in zip(block.labels, scales, strict=True)
            ]
        self.n_computed = len(self.columns)
        places = {column.name: place for place, column in enumerate(self.columns)}
        kept = [places[name] for name in (places if names is None else names) if name in places]
        self.columns = [self.columns[place] for place in kept]
        self.kept = slice(None) if kept == list(range(self.n_computed)) else np.array(kept, int)

    def measure(self, rows: Floats, lengths: Indices, n_outputs: int) -> Floats:
        out = np.full((n_outputs, self.n_computed), np.nan)
        for key, _, block in self._blocks(Multiscale(rows, lengths, self.max_scale)):
            out[:, self.starts[key] : self.starts[key] + len(block.labels)] = block.values
        return out[:, self.kept]

    def _blocks(self, series: Multiscale) -> Iterator[tuple[tuple[object, ...], str, Block]]:
        for name, family in self.families.items():
            for block in family(series):
                if block.labels:
                    scale = block.scale if isinstance(block.scale, int) else None
                    yield (name, block.template, block.labels[0], scale), name, block


class Bank:
    """Measures ``(windows, channels, time)``: each channel in turn, then their coupling.

    ``names`` are the columns of one channel and those of the pairs. By default it has them all.
    """

    def __init__(
        self,
        families: Sequence[str],
        max_scale: int,
        n_channels: int,
        names: Sequence[str] | None = None,
    ) -> None:
        chosen = {name: PER_CHANNEL[name] for name in families if name in PER_CHANNEL}
        paired: dict[str, Family] = {}
        if "coupling" in families and n_channels > 1:
            paired["coupling"] = partial(coupling, n_channels=n_channels)
        self.n_channels = n_channels
        self.single = Table(chosen, max_scale, 1, names)
        self.paired = Table(paired, max_scale, n_channels if paired else 1, names)
        self.names = tuple(column.name for column in self.single.columns + self.paired.columns)
        self.width = n_channels * len(self.single.columns) + len(self.paired.columns)
        self.needs_variation = np.flatnonzero(
            [column.family != "amplitude" for column in self.single.columns]
        )
        if names is not None and (unknown := set(names) - set(self.names)):
            raise ValueError(f"This release has no column {min(unknown)!r}. Upgrade sklchaos.")

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Each column's name without its channel, its family, scale, and channel (-1 for pairs)."""
        single, paired = self.single.columns, self.paired.columns
        distinct = pd.DataFrame(single + paired)
        rows = np.r_[np.tile(np.arange(len(single)), self.n_channels), len(single) : len(distinct)]
        channels = np.r_[np.repeat(np.arange(self.n_channels), len(single)), [-1] * len(paired)]
        return distinct.iloc[rows].assign(channel=channels.astype(int)).reset_index(drop=True)

    def layout(self) -> tuple[Indices, Indices, Indices]:
        """Each column's measure, numbered alike in all channels or pairs, and its two channels.

        A column of one channel has that channel twice.
        """
        n_single, pairs = len(self.single.columns), near_pairs(self.n_channels, NEIGHBOURS)
        channels, measures = np.divmod(np.arange(self.n_channels * n_single), max(n_single, 1))
        blocks, places = np.divmod(np.arange(len(self.paired.columns)), max(len(pairs[0]), 1))
        first, second = (np.r_[channels, side[places]] for side in pairs)
        return np.r_[measures, n_single + blocks], first, second

    def full_names(self) -> list[str]:
        prefixes = [f"ch{c}_" for c in range(self.n_channels)] if self.n_channels > 1 else [""]
        single = [prefix + column.name for prefix in prefixes for column in self.single.columns]
        return single + [column.name for column in self.paired.columns]

    def resolutions(self, table: Floats) -> Floats:
        """The least difference in each column of a measured ``table`` that is more than rounding.

        A column that should be 0, such as the mean of standardised recordings, holds nothing else.
        """
        units, single = np.ones(self.width), self.single.columns
        names = [column.name for column in single]
        if "amplitude_log_std" in names:
            # Only levels have the recordings' unit. Sizes are logarithms, and the rest are ratios.
            are_levels = [c.family == "amplitude" and "_log_" not in c.name for c in single]
            of_channels = units[: self.n_channels * len(single)].reshape(self.n_channels, -1)
            places = names.index("amplitude_log_std") + len(single) * np.arange(self.n_channels)
            deviations = np.nan_to_num(np.exp(mean_of_defined(table[:, places], axis=0)))
            of_channels[:, are_levels] = deviations[:, None]
        return RESOLUTION * units

    def measure(self, windows: Floats) -> Floats:
        if windows.shape[2] <= MAX_STRETCH:
            return self._measure_padded(windows, np.full(len(windows), windows.shape[2]))
        stretches = np.array_split(windows, -(-windows.shape[2] // MAX_STRETCH), axis=2)
        return mean_of_defined(np.array([self.measure(stretch) for stretch in stretches]), axis=0)

    def measure_unequal(self, windows: Sequence[Floats]) -> Floats:
        """The same for windows whose lengths differ, but support the same scales."""
        lengths = np.array([window.shape[1] for window in windows])
        padded = np.empty((len(windows), self.n_channels, lengths.max()))
        for room, window, length in zip(padded, windows, lengths, strict=True):
            room[:, :length], room[:, length:] = window, window[:, -1:]
        return self._measure_padded(padded, lengths)

    def _measure_padded(self, windows: Floats, lengths: Indices) -> Floats:
        rows = np.ascontiguousarray(windows).reshape(-1, windows.shape[2])
        pieces = slices(len(rows), PIECE_VALUES // rows.shape[1])
        each = lengths.repeat(self.n_channels)
        tables = [self.single.measure(rows[p], each[p], len(each[p])) for p in pieces]
        single = np.vstack(tables) if len(tables) > 1 else tables[0]
        single[np.ix_(flat_rows(rows), self.needs_variation)] = np.nan
        single = single.reshape(len(windows), -1)
        if not self.paired.columns:
            return single
        return np.hstack([single, np.vstack([*self._measure_pairs(windows, lengths)])])

    def _measure_pairs(self, windows: Floats, lengths: Indices) -> Iterator[Floats]:
        """One length at a time, since a product of matrices rounds by their width."""
        for length, run in runs_of(lengths):
            rows = np.ascontiguousarray(windows[run, :, :length]).reshape(-1, length)
            yield self.paired.measure(rows, np.full(len(rows), length), len(windows[run]))


def _octave(samples: float) -> int:
    """The power of two at or below a scale."""
    return 1 << int(samples).bit_length() >> 1


def format_1_names(families: Sequence[str], max_scale: int, n_channels: int) -> tuple[str, ...]:
    """The columns of a bank stored without their list, which paired six channels on each side."""
    bank = Bank(families, max_scale, n_channels)
    near = {f"ch{a}_ch{b}" for a, b in zip(*near_pairs(n_channels, 6), strict=True)}
    pairs = [c.name for c in bank.paired.columns if "_".join(c.name.split("_")[1:3]) in near]
    return (*(column.name for column in bank.single.columns), *pairs)


shared_bank = lru_cache(maxsize=8)(Bank)
