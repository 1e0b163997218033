"""How much each column says about the target on its own, by analysis of variance."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._problem import Table, cell_means

# A column counts as signal beyond this many standard deviations of what chance gives.
CHANCE = 2.0
# A column that the target explains entirely counts as leaving this share of its variance.
LEAST_NOISE = 1e-5
# The columns of a channel share its fate, so their mean evidence counts this much for each.
CHANNEL_SUPPORT = 3.0
BATCH_VALUES = 2**18


class Relevance(NamedTuple):
    evidence: Floats  # about standard normal for a column that is noise
    signal_to_noise: Floats


def relevance(table: Table, strata: Indices, groups: Indices) -> Relevance:
    """Compare the variance between strata with that within them.

    A group's rows in a stratum count as one, or whatever tells subjects apart would seem relevant.
    """
    _, first, cells = np.unique(groups * (strata.max() + 1) + strata, True, True)
    if len(first) < len(table):
        table, strata = cell_means(table, cells), strata[first]
    _, strata, counts = np.unique(strata, return_inverse=True, return_counts=True)
    free_between, free_within = max(len(counts) - 1, 1), len(table) - len(counts)
    if not free_within:
        return Relevance(*np.zeros((2, table.shape[1])))
    means = cell_means(table, strata)
    between = counts @ (means - counts @ means / len(table)) ** 2
    within = LEAST_NOISE * between + 1e-9
    for rows in slices(len(table), BATCH_VALUES // table.shape[1]):
        residuals = table[rows] - means[strata[rows]]
        within += np.einsum("ij,ij->j", residuals, residuals)
    ratio = (between / free_between) / (within / free_within)

    # Paulson's normal approximation of the F distribution
    a, b, root = 2 / (9 * free_between), 2 / (9 * free_within), np.cbrt(ratio)
    evidence = ((1 - b) * root - (1 - a)) / np.sqrt(a + b * root**2)
    by_chance = (1 - a + CHANCE * np.sqrt(a + b)) ** 3
    signal_to_noise = np.maximum(ratio - by_chance, 0) * free_between / len(table)
    return Relevance(evidence, signal_to_noise)


def screen(evidence: Floats, channels: Indices, count: int) -> Indices:
    """The ``count`` columns with the most evidence, of their own and of their channel."""
    support = np.bincount(channels + 1, evidence) / np.maximum(np.bincount(channels + 1), 1)
    support[0] = np.median(support[1:]) if len(support) > 1 else 0  # columns of no channel
    ranking = evidence + CHANNEL_SUPPORT * support[channels + 1]
    return np.sort(np.argsort(-ranking, kind="stable")[:count])
