"""The search for columns that differ with the target, beyond what so wide a search finds by chance.

The tests are those of ``find_differences``: each subject counts once, covariates are adjusted for,
and the correction allows for the number of columns and their likeness. No seed of the model enters.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import rankdata

from sklchaos._core.series import Floats, Indices, standardize
from sklchaos._inference import (
    Cells,
    Contrast,
    compare_classes,
    correct,
    detectable_effect,
    estimate,
    far_out,
    follow_number,
    is_testable,
)
from sklchaos._learners.explanation._naming import properties_of
from sklchaos._learners.explanation._rhythms import joined_bands, rank_bands
from sklchaos._learners.explanation._vocabulary import RHYTHM, Property
from sklchaos._learners.table import ColumnScaler, Problem, Table, cell_means

MAX_FINDINGS = 10
# The technical columns, the plain ones and the covariates each give a false finding this often.
LEVEL = 0.01
TECHNICAL_TIER, PLAIN_TIER, COVARIATE_TIER = range(3)
# Few subjects have few arrangements, so that a draw may repeat the true one. They get more draws.
FEWEST_DRAWS, MOST_DRAWS, DRAWN_SUBJECTS = 99, 399, 4000
# Bounds on the work: rows of the table, cells, cells of all classes together, and candidates.
MAX_ROWS, MAX_CELLS, MAX_COMPARED, MAX_CANDIDATES = 20_000, 1000, 400, 2000
# A larger table is searched at once, since the model would hold on to it.
MAX_PENDING_VALUES = 2**25
# However many the classes, each is compared with this many others.
FEWEST_OTHERS = 15
# Columns say the same if they correlate this much within the classes, or if they are of one
# channel and correlate that much over all.
SAME_WITHIN, SAME_OVERALL = 0.6, 0.7
# A channel with a column that correlates this much within the classes counts as the same channel.
COPY = 0.9


class Finding(NamedTuple):
    column: int
    described: Property
    cell: int  # one of the class that stands out most
    values: Floats  # of each cell, in the column's own units
    threshold: float  # the t that it had to beat, as a correlation
    alike: Indices  # the other columns that say the same


class Evidence(NamedTuple):
    """The findings, with the cells that they rest on. A cell is one subject with one target."""

    findings: list[Finding]
    y: NDArray[Any]
    subjects: Indices
    is_number: bool
    is_paired: bool  # whether subjects are compared with themselves
    is_grouped: bool
    # What was adjusted for, a row for each cell. Models of format 2 have None.
    covariates: Floats | None = None
    detectable: float = np.nan  # the effect that a plain column needs. NaN if nothing was tested
    n_left_out: int = 0  # cells with an outlying covariate

    def contrast(self, cell: int, is_adjusted: bool = True, y: Any = None) -> Contrast:
        """That cell's class against the others, or the slope on the number or on ``y``."""
        unadjusted = np.empty((len(self.y), 0))
        used = self.covariates if is_adjusted and self.covariates is not None else unadjusted
        cells = Cells.of(self.subjects, used)
        if self.is_number:
            return follow_number(cells, np.asarray(self.y if y is None else y, np.float64))[-1]
        is_own = self.y == self.y[cell]
        return compare_classes(cells, ~is_own, is_own)


class PendingEvidence:
    """A search that waits until it is needed. It would take a third of each fit of a validation."""

    def __init__(self, search: Callable[[], Evidence]) -> None:
        self._search = search

    def result(self) -> Evidence:
        found = self._search()
        self._search = lambda: found  # which frees the table
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        """A stored model holds the findings, and not the table that they came from."""
        return Evidence, tuple(self.result())


def gather_evidence(
    problem: Problem,
    columns: pd.DataFrame,
    scaler: ColumnScaler,
    y: NDArray[Any],
    subjects: Indices,
    is_grouped: bool,
) -> Evidence | PendingEvidence:
    random, is_number = np.random.default_rng(0), problem.target.is_number
    table, rows, subjects, is_paired = _cells(problem, subjects, random)

    covariates = _restored(scaler, table, problem.covariates)
    # One slip, such as an age of 999, would undo the adjustment for everyone.
    kept = ~np.any([np.zeros(len(rows), bool), *map(far_out, covariates.T)], axis=0)
    if not kept.all():
        table, rows, covariates = table[kept], rows[kept], covariates[kept]
        subjects = pd.factorize(subjects[kept])[0]
    evidence = Evidence(
        [],
        y[rows],
        subjects,
        is_number,
        is_paired,
        is_grouped,
        covariates,
        n_left_out=int(np.sum(~kept)),
    )
    by_cell = replace(problem, table=table, target=problem.target.take(rows), views={})
    search = partial(_with_findings, evidence, by_cell, columns, scaler, random)
    return PendingEvidence(search) if table.size <= MAX_PENDING_VALUES else search()


def _with_findings(
    evidence: Evidence,
    problem: Problem,
    columns: pd.DataFrame,
    scaler: ColumnScaler,
    random: np.random.Generator,
) -> Evidence:
    """The rows of ``problem`` are the cells."""
    is_number, random = evidence.is_number, deepcopy(random)
    evidence = evidence._replace(findings=[])
    # One cell stands for each class that is compared with the others.
    examples = np.unique(problem.target.codes, return_index=True)[1]
    if len(examples) < 2:
        return evidence
    examples = examples[-1:] if is_number or len(examples) == 2 else examples
    ranks = rankdata(evidence.y) if is_number else None
    if not any(is_testable(evidence.contrast(cell, y=ranks)) for cell in examples):
        evidence = evidence._replace(covariates=np.empty((len(evidence.y), 0)))

    searched = _Columns(problem.table, scaler, properties_of(columns), problem)
    described, tiers = searched.described, searched.tiers
    best, (strength, thresholds) = np.zeros(len(tiers), int), np.zeros((2, len(tiers)))
    for tier in np.unique(tiers):
        own = np.flatnonzero(tiers == tier)
        contrasts = [
            _thinned(evidence.contrast(cell, tier != COVARIATE_TIER, ranks), len(examples), random)
            for cell in examples
        ]
        best[own], strength[own], thresholds[own], needed = _search(
            contrasts, searched.table[:, own], random
        )
        if tier != COVARIATE_TIER:
            evidence = evidence._replace(detectable=needed)

    merit = np.arctanh(np.minimum(strength, 0.999)) * [each.plainness for each in described]
    is_rhythm = np.array([each.phrase == RHYTHM for each in described])
    for channel in np.unique(searched.channels[is_rhythm & (merit > 0)]):
        bands = np.flatnonzero(is_rhythm & (searched.channels == channel))
        strongest = evidence.contrast(examples[best[bands[merit[bands].argmax()]]])
        merit[bands] = rank_bands(strongest, searched.restored(bands), merit[bands])

    candidates = _best_of_each_channel(np.flatnonzero(merit), merit, searched.channels)
    sources = [
        described[c].pair or (c if tiers[c] == COVARIATE_TIER else ~searched.channels[c])
        for c in candidates
    ]
    values = centred(searched.table[:, candidates], evidence.subjects * evidence.is_paired)
    phrases, strata = [described[c].phrase for c in candidates], problem.target.strata
    for first, alike in _distinct(values, strata, sources, phrases, tiers[candidates]):
        c, alike = candidates[first], searched.origins[candidates[alike]]
        cell, (own,) = int(examples[best[c]]), searched.restored(np.array([c])).T
        evidence.findings.append(
            Finding(int(searched.origins[c]), described[c], cell, own, thresholds[c], alike)
        )
    return evidence


class _Columns:
    """The bank's scaled columns and then the joined bands, each with its origin in the bank."""

    def __init__(
        self, table: Table, scaler: ColumnScaler, described: list[Property], problem: Problem
    ) -> None:
        firsts, joined = joined_bands(described, problem.channels)
        self.scaler, self.width, self.described = scaler, table.shape[1], described + joined
        self.joined = np.logaddexp(*(_restored(scaler, table, c) for c in (firsts, firsts + 1)))
        self.table = np.hstack([table, standardize(self.joined.T).T], dtype=np.float32)
        self.origins = np.r_[np.arange(self.width), firsts]
        self.channels = problem.channels[self.origins]
        is_plain = [each.plainness > 0.95 for each in self.described]
        self.tiers = np.where(is_plain, PLAIN_TIER, TECHNICAL_TIER)
        self.tiers[problem.covariates] = COVARIATE_TIER

    def restored(self, some: Indices) -> Floats:
        """These columns, in rising order, in their own units."""
        own, added = some[some < self.width], some[some >= self.width] - self.width
        return np.hstack([_restored(self.scaler, self.table, own), self.joined[:, added]])


def _restored(scaler: ColumnScaler, table: Table, columns: Any) -> Floats:
    return scaler.restore(table[:, columns], columns)


def _search(
    contrasts: list[Contrast], table: Table, random: np.random.Generator
) -> tuple[Indices, Floats, Floats, float]:
    """Each column's best contrast, its strength or 0, its threshold, and the detectable effect."""
    values: Any = table
    found = [estimate(contrast, values) for contrast in contrasts]
    n_subjects = max(max(len(contrast.subjects) for contrast in contrasts), 1)
    n_draws = int(np.clip(DRAWN_SUBJECTS // n_subjects, FEWEST_DRAWS, MOST_DRAWS))
    corrected = correct(contrasts, found, values, n_draws, LEVEL, random)
    t, n = (np.array([getattr(each, name) for each in found]) for name in ("t", "n"))
    strength = np.where(corrected.p_value <= LEVEL, as_correlation(np.abs(t), n), 0)
    best, every = strength.argmax(axis=0), np.arange(table.shape[1])
    needed = list(map(detectable_effect, contrasts, found, corrected.critical_t))
    thresholds = as_correlation(corrected.critical_t, n)[best, every]
    return best, strength[best, every], thresholds, float(np.fmin.reduce(needed))


def as_correlation(t: Any, n_subjects: Any) -> Any:
    return t / np.sqrt(t**2 + np.maximum(n_subjects - 2, 1))


def as_t(correlation: float, n_subjects: float) -> float:
    return correlation * np.sqrt(max(n_subjects - 2, 1) / max(1 - correlation**2, 1e-12))


def _thinned(contrast: Contrast, n_contrasts: int, random: np.random.Generator) -> Contrast:
    """With many classes, each is compared with a sample of the others."""
    most = max(MAX_COMPARED // n_contrasts, FEWEST_OTHERS)
    order = random.permutation(len(contrast.x))
    turn = pd.Series(order).groupby(contrast.strata[order]).cumcount().to_numpy()
    return contrast.take(turn[order.argsort()] < most)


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
    tiers: Indices,
) -> list[tuple[int, Indices]]:
    """Take the first column with all that say the same, then the first of the rest, and so on.

    One difference in a channel shows in hundreds of its technical columns, so those all count as
    saying the same as its first finding.
    """
    overall, within = _unit(values), _unit(centred(values, pd.factorize(strata)[0]))
    source, phrase = (pd.factorize(pd.Series(each, dtype=object))[0] for each in (sources, phrases))
    stands_alone = (tiers == COVARIATE_TIER) | np.equal(np.array(phrases, object), RHYTHM)
    left = np.ones(len(sources), bool)
    found: list[tuple[int, Indices]] = []
    while left.any() and len(found) < MAX_FINDINGS:
        first = int(left.argmax())
        is_like = (phrase == phrase[first]) | (np.abs(overall[:, first] @ overall) > SAME_OVERALL)
        is_like |= tiers == TECHNICAL_TIER
        likeness = np.abs(within[:, first] @ within)
        is_copy = np.isin(source, [source[first], *source[likeness > COPY]])
        same = (likeness > SAME_WITHIN) | is_like & is_copy
        same |= (phrase == phrase[first]) & np.isin(source, source[likeness > SAME_WITHIN])
        # A rhythm or a covariate is worth naming, whatever else moves with it.
        same &= ~stands_alone | (phrase == phrase[first])
        left[first] = False
        found.append((first, np.flatnonzero(left & same)))
        left &= ~same
    return found
