"""Whether rows resemble those that a model learnt from. Trees and kernels answer either way.

A row is compared with the training rows that are nearest to it. Ranges over all rows would pass
the size of one class with the shape of another. A channel is strange if it differs from those
neighbours far more than the channels of held-out subjects do from theirs. That misses clipping
and hum, which move few measures, so a channel is also strange if it shows far more of their
symptoms than is usual.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._balance import Balance
from sklchaos._learners.table._problem import Problem, Table

Codes = NDArray[np.int8]

N_NEIGHBOURS = 12
# What this share of the held-out rows stay below counts as usual.
USUAL = 0.95
# A sign's limit lies so many times further above the usual than that lies above the median. The
# order is that of ``_signs``. On 25 kinds of recording they refuse about 1% of the new ones.
MARGINS = np.array([1.0, 1.15, 1.9, 1.5])
# Where the training rows are very alike, the usual counts as this far above the median.
LEAST_SPREAD = 0.1
# Few groups understate how far new ones will lie. With so many, the margins grow by the usual.
FEW_GROUPS = 7
# Twins, such as overlapping windows, lie within this share of the distance that holds a tenth of
# the rows. Where that share of all rows have one, the groups were not given, and twins stand in.
TWIN_DISTANCE, TWINNED_SHARE = 0.8, 0.9
# A class of one group has shown no spread of its own. Rows near it may differ so many times more.
LONE_LATITUDE = 1.5
# A symptom may have this many times its usual odds, and this much of the way to 1 besides.
SYMPTOM_MARGIN, SYMPTOM_SLACK = 3, 0.02
# So many rows show what is usual in their class.
LEAST_CLASS = 25
# Strange channels may hold this share of what the model relies on: one of eight, but not of six.
TOLERATED_SHARE = 0.15
# Channels that are marked bad mislead no one, and are only missed. They may hold less than this.
MISSING_SHARE = 0.45
# These bound the time and the size of a stored model. More columns say little that is new.
MAX_ROWS, MAX_COLUMNS, LEAST_PER_CHANNEL, MOST_PER_CHANNEL = 500, 12_000, 300, 1600
# The most of a channel's columns that are its sizes, and that are its spectrum.
SIZE_SHARE, SPECTRUM_SHARE = 0.1, 0.25
# Standardised values are kept in eight bits, as multiples of this.
STEP = 1 / 12
BATCH_VALUES = 2**19


class Judgement(NamedTuple):
    strangeness: Floats  # of each row. Up to 1 it is familiar.
    is_odd: NDArray[np.bool_]  # (rows, channels): those that are strange or weak


@dataclass
class Familiarity:
    columns: Indices  # (channels, measures): the sizes, then the spectrum, then the rest
    sizes: slice
    spectrum: slice
    anchors: Codes  # (rows, channels, measures)
    latitudes: Floats  # of each anchor
    usual: Floats  # of each sign
    margins: Floats
    symptom_limits: Floats  # (anchors, channels, kinds)
    reliance: Floats  # (classes, channels): each channel's share in telling a class from the others
    balance: Balance | None = None

    @classmethod
    def fit(cls, problem: Problem, described: pd.DataFrame, symptoms: Floats) -> Self:
        """The table must still have its outliers. ``symptoms`` is ``(rows, channels, kinds)``."""
        random, n_channels = np.random.default_rng(0), symptoms.shape[1]
        rows = problem.thinned(problem.canonical_rows(), MAX_ROWS, random)
        strata, groups = problem.target.strata[rows], problem.groups[rows]
        columns = np.flatnonzero(problem.channels >= 0).reshape(n_channels, -1)
        first = described.iloc[columns[0]]
        deviations = columns[:, first.index.str.endswith("amplitude_log_std")].ravel()
        chosen, sizes, spectrum = _choose_measures(first["family"].to_numpy(), n_channels, random)
        columns, even = columns[:, chosen], np.full(n_channels, 1 / n_channels)
        anchors = _encode(problem.table[rows[:, None, None], columns])
        unlimited = np.ones(len(rows)), np.zeros(len(MARGINS)), np.full(len(MARGINS), np.inf)
        symptom_limits = _symptom_limits(np.nan_to_num(symptoms[rows]), strata)
        fitted = cls(columns, sizes, spectrum, anchors, *unlimited, symptom_limits, even[None])
        if (n_groups := len(np.unique(groups))) == 1:
            return fitted
        if len(deviations) > 1:
            logs, folds = problem.table[rows[:, None], deviations], problem.folds(rows, random)
            fitted.balance = Balance.fit(logs, deviations, folds)

        signs = fitted._signs(anchors, fitted._nearest(anchors, groups[:, None] == groups))
        signs = np.column_stack([_beyond_tolerance(sign, even) for sign in signs])
        # A class of one group is far from all others, which says nothing of its own spread.
        has_kin = np.bincount(np.unique([strata, groups], axis=1)[0])[strata] > 1
        counted = has_kin | ~has_kin.any()
        # Every class counts alike, or a rare one would be strange.
        weights = counted / np.bincount(strata)[strata]
        median, fitted.usual = np.quantile(
            signs, [0.5, USUAL], axis=0, weights=weights, method="inverted_cdf"
        )
        spread = fitted.usual - median + LEAST_SPREAD
        fitted.margins = MARGINS * spread + fitted.usual * (FEW_GROUPS / n_groups) ** 2
        # One faulty recording in training must not vouch for others like it.
        is_sound = (signs <= fitted.usual + fitted.margins).all(axis=1)
        kept = is_sound | (np.bincount(strata, is_sound * has_kin)[strata] == 0)
        fitted.anchors, fitted.latitudes = anchors[kept], np.where(counted, 1, LONE_LATITUDE)[kept]
        fitted.symptom_limits = symptom_limits[kept]
        return fitted

    def rely_on(self, gains: Floats, channels: Indices, typical: Table) -> None:
        """Half of the reliance follows the trees' gains. The kernels look at every channel.

        A rare class adds little to the gains, so each class counts the columns in which its
        ``typical`` row stands out.
        """
        even, typical = self.reliance[0], typical[:, : len(gains)].astype(np.float32)
        contrasts = (typical - np.median(typical, axis=0)) ** 2 * np.maximum(gains, 0)
        sums = np.array([np.bincount(channels + 1, row, len(even) + 1)[1:] for row in contrasts])
        # What tells one class from the rest tells the rest from it, so a class needs no contrast.
        if len(sums := sums[sums.any(axis=1)]):
            self.reliance = (even + sums / sums.sum(axis=1, keepdims=True)) / 2

    def judge(self, table: Table, symptoms: Floats, trust: Floats) -> Judgement:
        """``trust`` is each row's share of the usual samples. Fewer make the measures noisier."""
        rows = _encode(table.take(self.columns, axis=1))
        nearest = self._nearest(rows)
        signs = self._signs(rows, nearest) * np.sqrt(trust)[:, None]
        excess = ((signs.T - self.usual) / self.margins).max(axis=2, initial=0).T
        excess[(symptoms > self.symptom_limits[nearest[:, 0]] + 1e-6).any(axis=2)] = np.inf
        is_missing = np.isnan(symptoms[..., 0])
        excess[is_missing] = 0
        strangeness = _beyond_tolerance(excess, self.reliance.mean(axis=0))
        strangeness[(is_missing @ self.reliance.T).max(axis=1) >= MISSING_SHARE] = np.inf
        is_weak = self.balance.is_weak(table) & ~is_missing if self.balance else False
        return Judgement(strangeness, (excess > 1) | is_weak)

    def _signs(self, rows: Codes, nearest: Indices) -> Floats:
        """``(signs, rows, channels)``: four ways in which a channel can differ from the anchors.

        The first is its distance from the nearest. The others say how far it lies outside the range
        of its neighbours: in all measures, in its sizes, and in its spectrum, where a few columns
        can decide, as a line of hum moves no more.
        """
        signs = []
        for some in slices(len(rows), BATCH_VALUES // max(self.columns.size, 1)):
            own, around = rows[some].astype(np.float32), self.anchors[nearest[some]]
            outside = own - np.clip(rows[some], around.min(axis=1), around.max(axis=1))
            parts = own - around[:, 0], outside, outside[..., self.sizes]
            lines = np.sqrt(_root_mean_square(outside[..., self.spectrum] ** 2))
            signs.append([*map(_root_mean_square, parts), lines])
        return STEP * np.concatenate(signs, axis=1) / self.latitudes[nearest[:, :1]]

    def _nearest(self, rows: Codes, excluded: NDArray[np.bool_] | None = None) -> Indices:
        """Each row's neighbours, the nearest first, by all channels together."""
        stride = -(-len(self.columns) // 4)  # of many channels, a part of the measures is enough
        own, anchors = (
            each[..., ::stride].astype(np.float32).reshape(len(each), -1)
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


def _choose_measures(
    families: NDArray[np.str_], n_channels: int, random: np.random.Generator
) -> tuple[Indices, slice, slice]:
    """A sample of one channel's columns, and where the sizes and the spectrum are in it."""
    count = int(np.clip(MAX_COLUMNS // n_channels, LEAST_PER_CHANNEL, MOST_PER_CHANNEL))
    order = random.permutation(len(families))
    sizes = order[families[order] == "amplitude"][: int(SIZE_SHARE * count)]
    spectrum = order[families[order] == "spectrum"][: int(SPECTRUM_SHARE * count)]
    rest = order[~np.isin(families[order], ["amplitude", "spectrum"])]
    middle, end = len(sizes), len(sizes) + len(spectrum)
    return np.r_[sizes, spectrum, rest][:count], slice(middle), slice(middle, end)


def _encode(values: Table) -> Codes:
    return np.rint(values / STEP).clip(-127, 127).astype(np.int8)


def _root_mean_square(values: Table) -> Table:
    return np.sqrt(np.vecdot(values, values) / max(values.shape[-1], 1))


def _symptom_limits(symptoms: Floats, strata: Indices) -> Floats:
    """For each row, those of its class. A small class takes the widest of all."""
    _, strata, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    usual = np.array([np.quantile(symptoms[strata == k], USUAL, 0) for k in range(len(sizes))])
    usual = np.where(sizes[:, None, None] < LEAST_CLASS, usual.max(axis=0), usual)[strata]
    limits = SYMPTOM_MARGIN * usual / (1 + (SYMPTOM_MARGIN - 1) * usual)
    return limits + SYMPTOM_SLACK * (1 - limits)


def _beyond_tolerance(excess: Floats, reliance: Floats) -> Floats:
    """Each row's largest excess, after its worst channels as far as those are tolerated."""
    order = np.argsort(-excess, axis=1)
    counted = order[np.arange(len(order)), (reliance[order].cumsum(1) > TOLERATED_SHARE).argmax(1)]
    return excess[np.arange(len(order)), counted]
