"""Whether rows resemble those that a model learnt from. Trees and kernels answer either way.

A channel is strange if its measures lie much further outside their usual ranges than those of
held-out subjects do. That misses clipping, which moves few measures, so a channel is also strange
if far more of its samples are stuck than is usual.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._problem import N_FOLDS, Problem, Table
from sklchaos.measures._signal import percentiles

# A column's usual range leaves out this many percent of a class at either end.
UNUSUAL_PERCENT = 5
# The limit is this many times what 95% of the held-out rows stay below. On 24 kinds of recording
# that kept all but 0.5% of the new ones.
MARGIN = 2.2
# Where the training rows repeat each other, held-out ones count as lying this far outside.
LEAST_REACH = 0.05
# Stuck samples may have this many times their usual odds, and this share of all samples besides.
STUCK_MARGIN, STUCK_SLACK = 3, 0.02
# Strange channels may hold this share of what the model relies on: one of eight, but not of six.
TOLERATED_SHARE = 0.15
# Channels that are marked bad mislead no one, and are only missed. They may hold less than this.
MISSING_SHARE = 0.45
# These bound the time. More columns of a channel say little that is new.
MAX_ROWS, MAX_COLUMNS, LEAST_PER_CHANNEL = 1000, 20_000, 200


@dataclass
class Familiarity:
    columns: Indices  # (channels, measures)
    ranges: Table  # the lower and the upper ends, each shaped like the columns
    limit: float
    stuck_limits: Floats
    reliance: Floats  # (classes, channels): each channel's share in telling a class from the others

    @classmethod
    def fit(cls, problem: Problem, stuck: Floats) -> Self:
        """The table must still have its outliers. ``stuck`` is ``(rows, channels, kinds)``."""
        random, n_channels = np.random.default_rng(0), stuck.shape[1]
        rows = problem.thinned(problem.canonical_rows(), MAX_ROWS, random)
        columns = np.flatnonzero(problem.channels >= 0).reshape(n_channels, -1)
        chosen = random.permutation(columns.shape[1])
        columns = columns[:, np.sort(chosen[: max(MAX_COLUMNS // n_channels, LEAST_PER_CHANNEL)])]
        values = problem.table[rows[:, None, None], columns]
        strata, folds = problem.target.strata[rows], problem.folds(rows, random)

        even, held_out = np.full(n_channels, 1 / n_channels), np.full(len(rows), np.inf)
        for unseen in (folds == fold for fold in range(N_FOLDS)):
            if unseen.any() and not unseen.all():
                ranges = _usual_ranges(values[~unseen], strata[~unseen])
                held_out[unseen] = _beyond_tolerance(_excess(values[unseen], ranges), even)
        # Every class counts alike, or a rare one would be strange.
        weights, level = 1 / np.bincount(strata)[strata], 1 - UNUSUAL_PERCENT / 100
        reach = np.quantile(held_out, level, weights=weights, method="inverted_cdf")
        limit = MARGIN * max(float(reach), LEAST_REACH)
        usual = _usual_ranges(np.nan_to_num(stuck[rows]), strata)[1]
        stuck_limits = STUCK_MARGIN * usual / (1 + (STUCK_MARGIN - 1) * usual)
        stuck_limits += STUCK_SLACK * (1 - stuck_limits)
        return cls(columns, _usual_ranges(values, strata), limit, stuck_limits, even[None])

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

    def strangeness(self, table: Table, stuck: Floats, trust: Floats) -> Floats:
        """Each row's distance from the usual. Up to 1 it is familiar.

        ``trust`` is each row's share of the usual samples. Fewer make the measures noisier.
        """
        excess = _excess(table[:, self.columns], self.ranges) * np.sqrt(trust)[:, None] / self.limit
        excess[(stuck > self.stuck_limits + 1e-6).any(axis=2)] = np.inf
        is_lacking = (np.isnan(stuck[..., 0]) @ self.reliance.T).max(axis=1) >= MISSING_SHARE
        return np.where(is_lacking, np.inf, _beyond_tolerance(excess, self.reliance.mean(axis=0)))


def _usual_ranges(values: NDArray[np.floating], strata: Indices) -> Table:
    """For each entry of a row, the range that holds the usual values of every stratum."""
    percents, by_entry = [UNUSUAL_PERCENT, 100 - UNUSUAL_PERCENT], np.moveaxis(values, 0, -1)
    low, high = np.full(values.shape[1:], np.inf), np.full(values.shape[1:], -np.inf)
    for stratum in np.unique(strata):
        ends = percentiles(by_entry[..., strata == stratum], percents, dtype=np.float32)
        low, high = np.minimum(low, ends[..., 0]), np.maximum(high, ends[..., 1])
    return np.array([low, high], np.float32)


def _excess(values: Table, ranges: Table) -> Floats:
    """The root mean square of how far each channel's measures lie outside their ranges."""
    outside = values - np.clip(values, *ranges)
    return np.sqrt(np.vecdot(outside, outside) / max(values.shape[2], 1))


def _beyond_tolerance(excess: Floats, reliance: Floats) -> Floats:
    """Each row's largest excess, after its worst channels as far as those are tolerated."""
    order = np.argsort(-excess, axis=1)
    counted = order[np.arange(len(order)), (reliance[order].cumsum(1) > TOLERATED_SHARE).argmax(1)]
    return excess[np.arange(len(order)), counted]
