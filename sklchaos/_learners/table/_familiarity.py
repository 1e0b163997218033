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

from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._column_scaler import ColumnScaler
from sklchaos._learners.table._gains import Gains
from sklchaos._learners.table._neighbours import Neighbours, encode
from sklchaos._learners.table._problem import Problem, Table
from sklchaos._learners.table._symptom_limits import SymptomLimits

# What this share of the held-out rows stay below counts as usual.
USUAL = 0.95
# A sign's limit lies so many times further above the usual than that lies above the median. The
# order is that of ``Neighbours.signs``. They refuse about 1% of new recordings.
MARGINS = np.array([1.25, 1.25, 1.9, 1.8, 1.8])
# Where the training rows are very alike, the usual counts as this far above the median.
LEAST_SPREAD = np.array([0.1, 0.1, 0.1, 0.1, 0.02])
# Few groups understate how far new ones will lie. With so many, the margins grow by the usual.
FEW_GROUPS = 7
# A class of one group has shown no spread of its own. Rows near it may differ so many times more.
LONE_LATITUDE = 1.5
# Among many channels one is often a little off, so one alone counts from this many times the limit.
ALONE = 1.5
# From this share of its limit, a weak channel must not decide the answer.
DOUBTFUL_GAIN = 0.25
# Of hundreds of sound training rows, a few pass the limit. A faulty one lies so many margins out.
FAULTY = 3
# Strange channels may hold this share of what the model relies on: one of eight, but not of six.
TOLERATED_SHARE = 0.15
# Channels that are marked bad mislead no one, and are only missed. They may hold less than this.
MISSING_SHARE = 0.45
MAX_ROWS = 500  # which bounds the time and the size of a stored model


class Judgement(NamedTuple):
    strangeness: Floats  # of each row. Up to 1 it is familiar.
    is_odd: NDArray[np.bool_]  # (rows, channels): those that are strange or weak


@dataclass
class Familiarity:
    neighbours: Neighbours
    kept: Indices  # each anchor's row in the symptom limits
    usual: Floats  # of each sign
    margins: Floats
    symptom_limits: SymptomLimits
    gains: Gains | None
    scaler: ColumnScaler
    reliance: Floats  # (classes, channels): each channel's share in telling a class from the others

    @classmethod
    def fit(
        cls, problem: Problem, described: pd.DataFrame, symptoms: Floats, scaler: ColumnScaler
    ) -> Self:
        """The table must still have its outliers. ``symptoms`` is ``(rows, channels, kinds)``."""
        random, n_channels = np.random.default_rng(0), symptoms.shape[1]
        rows = problem.thinned(problem.canonical_rows(), MAX_ROWS, random)
        strata, groups = problem.target.strata[rows], problem.groups[rows]
        columns = np.flatnonzero(problem.channels >= 0).reshape(n_channels, -1)
        first, even = described.iloc[columns[0]], np.full(n_channels, 1 / n_channels)
        neighbours = Neighbours.of(problem.table, rows, columns, first, random)
        folds, n_groups = problem.folds(rows, random), len(np.unique(groups))

        # One group alone has nothing to be held against, and so is its own neighbour.
        excluded = (groups[:, None] == groups) & (n_groups > 1)
        nearest = neighbours.nearest(neighbours.anchors, excluded)
        by_channel = neighbours.signs(neighbours.anchors, nearest, folds if n_groups > 1 else None)
        signs = np.column_stack([_beyond_tolerance(sign, even) for sign in by_channel])
        # A class of one group is far from all others, which says nothing of its own spread.
        has_kin = np.bincount(np.unique([strata, groups], axis=1)[0])[strata] > 1
        counted = has_kin | ~has_kin.any()
        # Every class counts alike, or a rare one would be strange.
        weights = counted / np.bincount(strata)[strata]
        median, usual = np.quantile(signs, [0.5, USUAL], 0, weights=weights, method="inverted_cdf")
        margins = MARGINS * (usual - median + LEAST_SPREAD) + usual * (FEW_GROUPS / n_groups) ** 2
        margins += 0 if n_groups > 1 else np.inf
        shown, tolerated = np.nan_to_num(symptoms[rows]), int(TOLERATED_SHARE * n_channels)
        limits = SymptomLimits.fit(shown, strata, folds, strata[nearest[:, 0]], tolerated)
        # One faulty recording in training must not vouch for others like it.
        is_sound = (signs <= usual + FAULTY * margins).all(axis=1)
        kept = is_sound | (np.bincount(strata, is_sound * has_kin)[strata] == 0)
        latitudes = np.where(counted, 1, LONE_LATITUDE)
        neighbours.anchors, neighbours.latitudes = neighbours.anchors[kept], latitudes[kept]

        sizes, gains = columns[:, first.index.str.endswith("amplitude_log_std")].ravel(), None
        if len(sizes) and np.ptp(folds[kept]):
            shapes, sound = neighbours.shapes(), problem.table[rows[kept]]
            gains = Gains.fit(sound, sizes, shapes, scaler, strata[kept], folds[kept], n_groups)
        anchors = np.flatnonzero(kept)
        return cls(neighbours, anchors, usual, margins, limits, gains, scaler, even[None])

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
        rows = encode(table.take(self.neighbours.columns, axis=1))
        nearest, is_missing = self.neighbours.nearest(rows), np.isnan(symptoms[..., 0])
        signs = self.neighbours.signs(rows, nearest) * np.sqrt(trust)[:, None]
        excess = ((signs.T - self.usual) / self.margins).max(axis=2, initial=0).T * ~is_missing
        # Of two swapped channels only one may look strange, while the answer rests on the other.
        for row in np.flatnonzero((np.sum(excess > 1, axis=1) == 1) & (excess <= 1).any(axis=1)):
            place = self.neighbours.place_of(table[row], excess[row].argmax(), self.scaler)
            excess[row, place] = excess[row].max()
        is_faulty = self.symptom_limits.exceeded(symptoms, self.kept[nearest[:, 0]])
        is_odd = (excess > ALONE) | is_faulty
        if self.gains is not None:
            of_gains = self.gains.excess(table, is_missing, trust)
            is_odd |= (of_gains > DOUBTFUL_GAIN) & ~(of_gains > 0).all(axis=1, keepdims=True)
            excess = np.maximum(excess, of_gains)
        excess[is_faulty] = np.inf
        strangeness = _beyond_tolerance(excess, self.reliance.mean(axis=0))
        strangeness[(is_missing @ self.reliance.T).max(axis=1) >= MISSING_SHARE] = np.inf
        return Judgement(strangeness, is_odd)


def _beyond_tolerance(excess: Floats, reliance: Floats) -> Floats:
    """Each row's largest excess, after its worst channels as far as those are tolerated."""
    order = np.argsort(-excess, axis=1)
    counted = order[np.arange(len(order)), (reliance[order].cumsum(1) > TOLERATED_SHARE).argmax(1)]
    return excess[np.arange(len(order)), counted]
