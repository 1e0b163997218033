"""The search for columns that differ with the target, beyond what so wide a search finds by chance.

Each subject counts once. The threshold is the largest correlation of any column with shuffled
targets (Westfall and Young's maxT), so it allows for the number of columns and for their likeness.
No seed of the model enters.
"""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.explanation._vocabulary import PLAIN, Property, property_of
from sklchaos._learners.table import ColumnScaler, Problem, Table, cell_means

MAX_FINDINGS = 10
# The covariates, the plain columns and the others each beat all shuffles by chance once in 100.
N_SHUFFLES = 99
# Bounds on the work: rows of the table, and candidates for a finding.
MAX_ROWS, MAX_CELLS, MAX_CANDIDATES = 20_000, 1000, 2000
# Columns say the same if they correlate this much within the classes, or if they are of one
# channel and correlate that much over all.
SAME_WITHIN, SAME_OVERALL = 0.6, 0.7
# A channel with a column that correlates this much within the classes counts as the same channel.
COPY = 0.9
CHANNEL_PREFIX = re.compile(r"^ch\d+_")


class Finding(NamedTuple):
    column: int
    described: Property
    cell: int  # one of the class that stands out most
    values: Floats  # of each cell, in the column's own units
    threshold: float  # the correlation that it had to beat
    alike: Indices  # the other columns that say the same


class Evidence(NamedTuple):
    """The findings, with the cells that they rest on. A cell is one subject with one target."""

    findings: list[Finding]
    y: NDArray[Any]
    subjects: Indices
    is_number: bool
    is_paired: bool  # whether subjects are compared with themselves
    is_grouped: bool


def gather_evidence(
    problem: Problem,
    columns: pd.DataFrame,
    scaler: ColumnScaler,
    y: NDArray[Any],
    subjects: Indices,
    is_grouped: bool,
) -> Evidence:
    random, is_number = np.random.default_rng(0), problem.target.is_number
    table, rows, subjects, is_paired = _cells(problem, subjects, random)
    codes, blocks = problem.target.codes[rows], subjects * is_paired
    contrasts = rankdata(codes)[:, None] if is_number else problem.target.vectors[codes]
    contrasts = _unit(centred(contrasts[:, -1:] if contrasts.shape[1] == 2 else contrasts, blocks))
    # The cells are sorted by block, so this shuffles within the blocks.
    shuffles = np.argsort(blocks + random.random((N_SHUFFLES, len(blocks))), axis=1)
    tried = np.hstack([contrasts, *contrasts[shuffles]]).T.astype(np.float32)

    described = [
        Property(name, PLAIN)
        if family == "covariates"
        else property_of(CHANNEL_PREFIX.sub("", name))
        for name, family in zip(columns.index.tolist(), columns["family"].tolist(), strict=True)
    ]
    plainness = np.array([each.plainness for each in described])
    tiers = (plainness > 0.95).astype(int)
    tiers[problem.covariates] = 2
    strength, thresholds = np.empty(len(tiers)), np.zeros(3)
    for some in slices(len(tiers), 2048):
        correlations = np.abs(tried @ _unit(centred(table[:, some], blocks)))
        strength[some] = correlations[: contrasts.shape[1]].max(axis=0)
        np.maximum.at(thresholds, tiers[some], correlations[contrasts.shape[1] :].max(axis=0))

    merit = np.arctanh(np.minimum(strength, 0.999)) * plainness
    candidates = np.flatnonzero(strength > thresholds[tiers] + 1e-5)
    candidates = _best_of_each_channel(candidates, merit, problem.channels)
    values, findings = centred(table[:, candidates], blocks), []
    sources = [
        described[c].pair or (c if tiers[c] == 2 else ~problem.channels[c]) for c in candidates
    ]
    phrases = [described[c].phrase for c in candidates]
    strata = problem.target.strata[rows]
    for first, alike in _distinct(values, strata, sources, phrases, tiers[candidates] > 0):
        column = int(candidates[first])
        strongest = int(np.abs(values[:, first] @ contrasts).argmax())
        cell = int(np.argmax(codes == strongest + (problem.target.vectors.shape[1] == 2)))
        own = scaler.restore(table[:, column], column)
        threshold = thresholds[tiers[column]]
        findings.append(Finding(column, described[column], cell, own, threshold, candidates[alike]))
    return Evidence(findings, y[rows], subjects, is_number, is_paired, is_grouped)


def centred(values: NDArray[Any], blocks: Indices) -> NDArray[Any]:
    """Take from each row the mean of its block."""
    return values - cell_means(values, blocks)[blocks]


def _unit(columns: NDArray[Any]) -> NDArray[Any]:
    norms = np.linalg.norm(columns, axis=0)
    return columns / np.where(norms > 1e-4, norms, np.inf)


def _cells(
    problem: Problem, subjects: Indices, random: np.random.Generator
) -> tuple[Table, Indices, Indices, bool]:
    """The mean row of each cell, one of its rows, its subject, and whether cells come in pairs."""
    rows = problem.thinned(problem.canonical_rows(), MAX_ROWS, random)
    # Numbered by appearance in the canonical order, so that the order of the input does not matter.
    owners = pd.factorize(subjects[rows])[0]
    keys = owners * (problem.target.codes.max() + 1) + problem.target.codes[rows]
    _, first, cells = np.unique(keys, return_index=True, return_inverse=True)
    has_several = np.bincount(owners[first])[owners[first]] > 1
    is_paired = bool(has_several.mean() >= 0.5)
    # Without pairs, a subject with several targets is represented by one of them.
    kept = np.flatnonzero(has_several) if is_paired else np.unique(owners[first], True)[1]
    kept = kept[np.isin(rows[first[kept]], problem.thinned(rows[first[kept]], MAX_CELLS, random))]
    used = np.isin(cells, kept)
    table = cell_means(problem.table[rows[used]], np.searchsorted(kept, cells[used]))
    return table, rows[first[kept]], pd.factorize(owners[first[kept]])[0], is_paired


def _best_of_each_channel(candidates: Indices, merit: Floats, channels: Indices) -> Indices:
    """By falling merit. If there are too many, one channel must not crowd out the others."""
    candidates = candidates[np.argsort(-merit[candidates], kind="stable")]
    ranks = pd.Series(candidates).groupby(channels[candidates]).cumcount().to_numpy()
    return candidates[np.sort(np.argsort(ranks, kind="stable")[:MAX_CANDIDATES])]


def _distinct(
    values: Table,
    strata: Indices,
    sources: list[Any],
    phrases: list[str],
    is_plain: NDArray[np.bool_],
) -> list[tuple[int, Indices]]:
    """Take the first column with all that say the same, then the first of the rest, and so on.

    One difference in a channel shows in hundreds of its technical columns, so those all count as
    saying the same as its first finding.
    """
    overall, within = _unit(values), _unit(centred(values, pd.factorize(strata)[0]))
    source, phrase = (pd.factorize(pd.Series(each, dtype=object))[0] for each in (sources, phrases))
    left = np.ones(len(sources), bool)
    found: list[tuple[int, Indices]] = []
    while left.any() and len(found) < MAX_FINDINGS:
        first = int(left.argmax())
        is_like = (phrase == phrase[first]) | (np.abs(overall[:, first] @ overall) > SAME_OVERALL)
        is_like |= ~is_plain
        likeness = np.abs(within[:, first] @ within)
        is_copy = np.isin(source, [source[first], *source[likeness > COPY]])
        same = (likeness > SAME_WITHIN) | is_like & is_copy
        same |= (phrase == phrase[first]) & np.isin(source, source[likeness > SAME_WITHIN])
        left[first] = False
        found.append((first, np.flatnonzero(left & same)))
        left &= ~same
    return found
