"""Which regimes are the same state.

Ward's method arranges the regimes in a tree by their measures. The tests of a change say where to
cut it: two branches are one state if their typical regimes show no change when put end to end.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage, to_tree

from sklchaos._core.series import Floats, Indices
from sklchaos.detection._regimes._breaks import fit_break
from sklchaos.detection._regimes._evidence import CUTS
from sklchaos.detection._regimes._findings import Group
from sklchaos.detection._regimes._measure_test import block_table, threshold
from sklchaos.detection._regimes._measures import Measure, measure_at
from sklchaos.detection._regimes._neighbor_test import neighbor_test
from sklchaos.detection._regimes._windows import (
    BLOCKS,
    MAX_VALUES,
    WindowSampler,
    draw_centres,
    window_lengths,
)

# This share of each end of a regime is left out, in case the change is misplaced.
TRIM = 0.05
# The longest window of the measures, as a share of the median regime.
WINDOW_SHARE = 1 / 6
WINDOWS_PER_BLOCK = 4
# Two branches are compared by the median of this many pairs of their regimes.
N_PAIRS = 3
# Regimes that follow each other are known to differ, but for a false change now and then.
MAX_SUCCESSIVE_SHARE = 0.2
# One regime is never quite like another in a real recording, so the tests' thresholds are raised.
TOLERANCE = 1.25
# A channel trends if its mean drifts in over this share of the regimes.
TRENDING_SHARE = 0.5
# A group of channels has seen a regime if it has this share of its samples.
SEEN_SHARE = 0.2


def label_states(groups: list[Group], edges: Indices, drifts: pd.DataFrame) -> Indices:
    """Number the state of each regime between the ``edges``, in the order of first appearance."""
    count = len(edges) - 1
    n_drifting = drifts.loc[drifts["measure"] == "mean", "channel"].value_counts()
    trending = set(n_drifting.index[n_drifting > TRENDING_SHARE * count])
    table = np.full((count, len(groups)), -1)
    for column, group in enumerate(groups if count > 1 else []):
        own = group.own_edges(edges)
        is_seen = np.diff(own) >= SEEN_SHARE * np.diff(edges)
        # A change in another group's channels does not part two regimes for this one.
        are_distinct = len(groups) == 1
        is_level_free = [name in trending for name in group.channels.names]
        spans = np.column_stack([own[:-1], own[1:]])[is_seen]
        table[is_seen, column] = _states(
            Comparison(group.sampler, is_level_free), spans, are_distinct
        )
    # A group says nothing of a regime that it has not seen.
    labels, founders = np.empty(count, np.intp), np.empty((0, len(groups)), np.intp)
    for regime in np.argsort(np.sum(table < 0, axis=1), kind="stable"):
        row = table[regime]
        is_same = (founders == row) | (row < 0) | (founders < 0)
        agree = np.flatnonzero(is_same.all(axis=1) & (row >= 0).any())
        labels[regime] = agree[0] if len(agree) else len(founders)
        founders = founders if len(agree) else np.vstack([founders, row])
    return pd.factorize(labels)[0]


class Comparison(NamedTuple):
    sampler: WindowSampler
    is_level_free: list[bool]  # for each channel: whether it trends, so that its level is no state

    def counted(self, measures: list[Measure]) -> list[bool]:
        return [not (m.is_level and self.is_level_free[m.channels[0]]) for m in measures]


def _states(comparison: Comparison, spans: Indices, are_distinct: bool) -> Indices:
    labels = np.zeros(len(spans), np.intp)
    if len(spans) < 2:
        return labels
    spans = (spans + TRIM * np.diff(spans) * [1, -1]).round().astype(np.intp)
    profiles = _profiles(comparison, spans)
    branches = [to_tree(linkage(profiles, "ward"))]
    while branches:
        branch = branches.pop()
        members = np.sort(branch.pre_order())
        labels[members] = branch.id
        if not branch.is_leaf():
            halves = [branch.left, branch.right]
            typical = [spans[_by_typicality(half.pre_order(), profiles)] for half in halves]
            is_mixed = np.sum(np.diff(members) == 1) > MAX_SUCCESSIVE_SHARE * len(members)
            if (is_mixed and are_distinct) or _differ(comparison, *typical):
                branches += halves
    return labels


def _profiles(comparison: Comparison, spans: Indices) -> Floats:
    """The mean rank of each measure in each regime."""
    sampler = comparison.sampler
    centres = [draw_centres(start, stop, WINDOWS_PER_BLOCK) for start, stop in spans]
    bounds, columns = np.cumsum([0, *map(len, centres)]), []
    for window in [1, *window_lengths(max(MAX_VALUES, WINDOW_SHARE * np.median(np.diff(spans))))]:
        measured = measure_at(sampler, np.array([0]), sampler.length, np.hstack(centres), window)
        for values in measured.values[0, comparison.counted(measured.measures)]:
            ranks = values.argsort().argsort()
            columns.append([ranks[first:last].mean() for first, last in pairwise(bounds)])
    return np.transpose(columns)


def _by_typicality(members: list[int], profiles: Floats) -> Indices:
    own = profiles[members]
    return np.array(members)[np.linalg.norm(own - np.median(own, axis=0), axis=1).argsort()]


def _differ(comparison: Comparison, spans: Indices, others: Indices) -> bool:
    """Whether most pairs of the first few ``spans`` and ``others`` differ."""
    count = min(N_PAIRS, max(len(spans), len(others)))
    pairs = (np.array([spans[k % len(spans)], others[k % len(others)]]) for k in range(count))
    return bool(np.median([_score_of_joint(comparison, pair) for pair in pairs]) > TOLERANCE)


def _score_of_joint(comparison: Comparison, pair: Indices) -> float:
    """The evidence for a change between the middles of two regimes."""
    lengths = pair[:, 1] - pair[:, 0]
    if (length := int(lengths.min())) < BLOCKS // 2:
        return np.inf  # Too brief to be known again.
    joined, joint = (
        comparison.sampler.joined(pair[:, 0] + (lengths - length) // 2, length),
        BLOCKS // 2,
    )
    measures, (rows,) = block_table(joined, np.array([0]), joined.length)
    score = fit_break(rows[comparison.counted(measures)], cut=joint).steps.max() / threshold(
        joined.n_channels
    )
    if score > TOLERANCE:
        return score
    return max(score, neighbor_test(joined, 0, joined.length).curve[joint - CUTS[0]])
