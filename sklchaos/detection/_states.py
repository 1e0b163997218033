"""Which regimes are the same state.

Ward's method arranges the regimes in a tree by their measures. The tests of a change say where to
cut it: two branches are one state if their typical regimes show no change when put end to end.
"""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage, to_tree

from sklchaos._core.series import Floats, Indices
from sklchaos.detection._breaks import fit_break
from sklchaos.detection._evidence import CUTS
from sklchaos.detection._measure_test import block_table, threshold
from sklchaos.detection._measures import measure_at
from sklchaos.detection._neighbor_test import neighbor_test
from sklchaos.detection._windows import (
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


def label_states(sampler: WindowSampler, edges: Indices) -> Indices:
    """Number the state of each regime between the ``edges``, in the order of first appearance."""
    labels = np.zeros(len(edges) - 1, np.intp)
    if len(labels) == 1:
        return labels
    margins = np.round(TRIM * np.diff(edges)).astype(np.intp)
    spans = np.column_stack([edges[:-1] + margins, edges[1:] - margins])
    profiles = _profiles(sampler, spans)
    branches = [to_tree(linkage(profiles, "ward"))]
    while branches:
        branch = branches.pop()
        members = np.sort(branch.pre_order())
        labels[members] = branch.id
        if not branch.is_leaf():
            halves = [branch.left, branch.right]
            typical = [spans[_by_typicality(half.pre_order(), profiles)] for half in halves]
            is_mixed = np.sum(np.diff(members) == 1) > MAX_SUCCESSIVE_SHARE * len(members)
            if is_mixed or _differ(sampler, *typical):
                branches += halves
    return pd.factorize(labels)[0]


def _profiles(sampler: WindowSampler, spans: Indices) -> Floats:
    """The mean rank of each measure in each regime."""
    centres = [draw_centres(start, stop, WINDOWS_PER_BLOCK) for start, stop in spans]
    bounds, columns = np.cumsum([0, *map(len, centres)]), []
    for window in [1, *window_lengths(max(MAX_VALUES, WINDOW_SHARE * np.median(np.diff(spans))))]:
        measured = measure_at(sampler, np.array([0]), sampler.length, np.hstack(centres), window)
        for values in measured.values[0]:
            ranks = values.argsort().argsort()
            columns.append([ranks[first:last].mean() for first, last in pairwise(bounds)])
    return np.transpose(columns)


def _by_typicality(members: list[int], profiles: Floats) -> Indices:
    own = profiles[members]
    return np.array(members)[np.linalg.norm(own - np.median(own, axis=0), axis=1).argsort()]


def _differ(sampler: WindowSampler, spans: Indices, others: Indices) -> bool:
    """Whether most pairs of the first few ``spans`` and ``others`` differ."""
    count = min(N_PAIRS, max(len(spans), len(others)))
    pairs = (np.array([spans[k % len(spans)], others[k % len(others)]]) for k in range(count))
    return bool(np.median([_score_of_joint(sampler, pair) for pair in pairs]) > TOLERANCE)


def _score_of_joint(sampler: WindowSampler, pair: Indices) -> float:
    """The evidence for a change between the middles of two regimes."""
    lengths = pair[:, 1] - pair[:, 0]
    if (length := int(lengths.min())) < BLOCKS // 2:
        return np.inf  # Too brief to be known again.
    joined, joint = sampler.joined(pair[:, 0] + (lengths - length) // 2, length), BLOCKS // 2
    _, (rows,) = block_table(joined, np.array([0]), joined.length)
    score = fit_break(rows, cut=joint).steps.max() / threshold(joined.n_channels)
    if score > TOLERANCE:
        return score
    return max(score, neighbor_test(joined, 0, joined.length).curve[joint - CUTS[0]])
