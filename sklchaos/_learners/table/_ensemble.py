"""Trees and kernels that vote, with shares set by rows that they have not seen.

In a table of thousands of columns, trees find the few that matter but use many weak ones poorly,
and a kernel does the opposite. So the trees' gains weight the columns of a kernel. Three more
members each look at a few columns only, which the others would drown. With several channels, two
kernels see the rows as a whole: see ``_views.py``.

The constants were set on the development problems of examples/benchmarks/chaos_classifier.py and
chaos_regressor.py.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import nnls
from tqdm.auto import tqdm

from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table._forest import MAX_CANDIDATES, Forest, grow_forest
from sklchaos._learners.table._kernel_ridge import (
    FEW_ROWS,
    MAX_COLUMNS,
    KernelRidge,
    fit_kernel_ridge,
)
from sklchaos._learners.table._problem import N_FOLDS, Problem, Table
from sklchaos._learners.table._relevance import relevance, screen
from sklchaos._learners.table._views import SketchedKernel

Member = Forest | KernelRidge | SketchedKernel


class Design(NamedTuple):
    share: float  # of the vote, before any row has been held out
    sharpness: float = 0.0
    ridges: Sequence[float] = (0.0,)  # the held-out rows choose; the first is the default
    max_rows: int = 0  # a kernel's fit is cubic in its rows


DESIGNS = {
    "trees": Design(0.25),
    "guided": Design(0.55, 1.0, (0.03,), 3000),  # all columns, by the trees' gains
    "focused": Design(0.05, 0.3, (1e-2, 1e-3, 1e-4, 1.0), 1000),  # the least noisy columns
    "outline": Design(0.15, 1.0, (1e-2, 1e-4, 0.3), 1000),  # the series itself
    "covariates": Design(0.3),  # trees on these alone
    # The problem's views bring their own shares.
    "covariances": Design(0, 0.5, (0.03, 0.003, 0.3), 2000),
    "broad": Design(0, 0.5, (0.03, 0.003, 0.3), 2000),
}
# The shares of the designs count as much as this many independent held-out rows.
PRIOR_CASES = 80
LEAST_SHARE = 0.02
# In the guided kernel a column of no gain still weighs this much, where the mean gain is 1.
LEAST_RELEVANCE = 0.3
# A few subjects cannot say which of 50,000 columns matter, but they can say it of 2,000 measures
# that every channel repeats. So a column also weighs this many times its measure's mean gain.
POOLED_GAIN = 3.0
# The trees grow in N_FOLDS batches. These bound the columns of one, and the rows scored. A trial's
# rows are not thinned: its classes must be as common as the final model's for the calibration.
MAX_BATCH_COLUMNS, MAX_SCORED_ROWS = 6000, 10_000
# The rows of one tree, and of a tree or a kernel that is fitted only to be tried on a fold.
MAX_ROWS, MAX_TRIAL_ROWS = 4000, 1500
# A prediction takes time in proportion to a kernel's rows times its columns.
MAX_KERNEL_VALUES = 3_000_000


class HeldOut(NamedTuple):
    """What the ensemble says of rows whose group it has not seen."""

    rows: Indices
    scores: Floats
    spread: Floats  # of the trees' votes


@dataclass
class Ensemble:
    members: dict[str, Member]
    shares: dict[str, float]
    gains: Floats  # of each column, confirmed on held-out rows

    def scores(self, table: Table) -> Floats:
        votes = [share * self.members[name].scores(table) for name, share in self.shares.items()]
        return np.sum(votes, axis=0)

    def spread(self, table: Table) -> Floats:
        return self.members["trees"].spread(table)  # type: ignore[union-attr]

    @classmethod
    def fit(
        cls, problem: Problem, n_trees: int, seed: int, n_jobs: int | None, verbose: bool
    ) -> tuple[Self, HeldOut]:
        random, rows = np.random.default_rng(seed), problem.canonical_rows()
        batch = -(-n_trees // N_FOLDS)
        splits = list(zip(_splits(problem, rows, random), random.spawn(N_FOLDS), strict=False))
        whole, streams = _Sample(problem, rows), random.spawn(N_FOLDS)
        # The final trees do not depend on the trials, so they keep the workers busy beside them.
        tasks = [partial(_try_out, problem, batch, *split) for split in splits]
        growing = [partial(whole.trees, batch, MAX_ROWS, stream) for stream in streams]
        running = parallel_map(call, tasks + growing, n_jobs)
        done = list(tqdm(running, "Learning", len(tasks) + N_FOLDS, disable=not verbose))
        trials, batches = done[: len(tasks)], done[len(tasks) :]
        ridges, shares, held_out = _choose(problem, trials)

        members: dict[str, Member] = {
            name: Forest.joined([each.forests[name] for each in batches])
            for name in batches[0].forests
            if name in shares or name == "trees"
        }
        guide = np.sum([each.gains for each in batches], axis=0)
        chosen = {name: [ridges[name]] for name in shares}
        members |= whole.kernels(guide, chosen, MAX_ROWS, streams[0], n_jobs)
        for name in problem.views.keys() & shares:
            members[name] = SketchedKernel(problem.views[name].project, members[name])  # type: ignore[arg-type]
        gains, of_covariates = np.zeros(len(guide)), shares.get("covariates", 0)
        for trial in trials:
            gains += (1 - of_covariates) * trial.gains["trees"]
            gains += of_covariates * trial.gains.get("covariates", 0)
        return cls(
            members, {n: share for n, share in shares.items() if n in members}, gains
        ), held_out


class _Trees(NamedTuple):
    forests: dict[str, Forest]
    gains: Floats


class _Sample:
    """Some rows and their most promising columns, from which trees and kernels learn."""

    def __init__(self, problem: Problem, rows: Indices) -> None:
        self.problem, self.rows = problem, rows
        self.table, self.target = problem.table[self.rows], problem.target.take(self.rows)
        self.relevance = relevance(self.table, self.target.strata, problem.groups[self.rows])
        self.columns = screen(self.relevance.evidence, problem.channels, MAX_BATCH_COLUMNS)

    def trees(self, n_trees: int, max_rows: int, random: np.random.Generator) -> _Trees:
        covariates = self.problem.covariates
        grow = partial(grow_forest, self.table, self.target, self.problem.weights[self.rows])
        # Each covariate is a candidate in about one split in two, if there are not too many.
        copies = len(self.columns) // max(2 * MAX_CANDIDATES, 8 * len(covariates))
        pool = np.r_[self.columns, np.repeat(covariates, copies)]
        trees, gains = grow(pool, n_trees, max_rows, random)
        forests = {"trees": trees}
        if len(covariates):
            forests["covariates"] = grow(covariates, n_trees, max_rows, random)[0]
        return _Trees(forests, gains)

    def kernels(
        self,
        gains: Floats,
        ridges: Mapping[str, Sequence[float]],
        max_rows: int,
        random: np.random.Generator,
        n_jobs: int | None = 1,
    ) -> dict[str, Member]:
        """Those that ``ridges`` names, and that the problem has the columns for."""
        problem, fits = self.problem, {}
        for name, weights in self._column_weights(gains).items():
            if name not in ridges:
                continue
            rows = problem.thinned(self.rows, min(DESIGNS[name].max_rows, max_rows), random)
            if name in problem.views:
                table, max_columns = problem.views[name].points[rows], len(weights)
            else:
                table = self.table if rows is self.rows else problem.table[rows]
                max_columns = min(MAX_COLUMNS, MAX_KERNEL_VALUES // len(rows))
            targets = problem.target.vectors[problem.target.codes[rows]]
            settings = weights, DESIGNS[name].sharpness, ridges[name], max_columns
            fits[name] = partial(fit_kernel_ridge, table, targets, problem.weights[rows], *settings)
        return dict(zip(fits, parallel_map(call, fits.values(), n_jobs), strict=True))

    def _column_weights(self, gains: Floats) -> dict[str, Floats]:
        problem, guided = self.problem, gains.copy()
        # With very few rows, which columns the trees picked is mostly chance.
        least = LEAST_RELEVANCE * max(FEW_ROWS / len(self.rows), 1) ** 2
        guided[self.columns] += least * (gains.sum() or 1) / len(self.columns)
        if (measures := problem.measures) is not None:
            means = np.bincount(measures, gains[: len(measures)]) / np.bincount(measures)
            guided[: len(measures)] += POOLED_GAIN * means[measures]
        focused = self.relevance.signal_to_noise**2
        focused[focused < 1e-4 * focused.max()] = 0
        weights = {"guided": guided, "focused": focused}
        if len(problem.outline):
            weights["outline"] = np.bincount(problem.outline, minlength=len(gains)).astype(float)
        views = {name: np.ones(view.points.shape[1]) for name, view in problem.views.items()}
        return weights | views


class _Trial(NamedTuple):
    rows: Indices
    scores: dict[str, Floats]  # (rows, ridges, outputs)
    spread: Floats
    gains: dict[str, Floats]  # by forest


def _splits(
    problem: Problem, rows: Indices, random: np.random.Generator
) -> Iterator[tuple[Indices, Indices]]:
    """Rows to learn from, and rows of other groups whose class is among them."""
    folds, target = problem.folds(rows, random), problem.target
    for fold in range(N_FOLDS):
        seen, unseen = rows[folds != fold], rows[folds == fold]
        known = np.unique(target.codes[seen])
        if not target.is_number:
            unseen = unseen[np.isin(target.codes[unseen], known)]
        if len(known) > 1 and len(unseen):
            yield seen, problem.thinned(unseen, MAX_SCORED_ROWS // N_FOLDS, random)


def _try_out(
    problem: Problem, n_trees: int, split: tuple[Indices, Indices], random: np.random.Generator
) -> _Trial:
    (seen, unseen), ridges = split, {name: design.ridges for name, design in DESIGNS.items()}
    sample = _Sample(problem, seen)
    forests, guide = sample.trees(n_trees, MAX_TRIAL_ROWS, random)
    members = forests | sample.kernels(guide, ridges, MAX_TRIAL_ROWS, random)
    table, target = problem.table[unseen], problem.target.take(unseen)
    viewed = {name: view.points[unseen] for name, view in problem.views.items()}
    shape = len(unseen), -1, target.vectors.shape[1]
    scores = {name: m.scores(viewed.get(name, table)).reshape(shape) for name, m in members.items()}
    sides = (sample.table, sample.target), (table, target)
    gains = {name: forest.confirmed_gains(*sides) for name, forest in forests.items()}
    return _Trial(unseen, scores, forests["trees"].spread(table), gains)


def _choose(
    problem: Problem, trials: list[_Trial]
) -> tuple[dict[str, float], dict[str, float], HeldOut]:
    """Each member's ridge and share of the vote, by least squares on the held-out rows."""
    ridges = {name: design.ridges[0] for name, design in DESIGNS.items()}
    if not trials:
        nothing = np.empty((0, problem.target.vectors.shape[1]))
        shares = {"trees": 0.2, "guided": 0.8}  # so few rows leave the trees little but chance
        return ridges, shares, HeldOut(np.empty(0, np.intp), nothing, nothing)
    rows = np.concatenate([trial.rows for trial in trials])
    truth = problem.target.vectors[problem.target.codes[rows]]
    # Halfway between thinned and whole classes: rare ones count, and so do false alarms.
    roots = (problem.weights[rows] * problem.unthinned_weights(rows)) ** 0.25
    names, errors = list(trials[0].scores), []
    for name in names:
        candidates = np.vstack([trial.scores[name] for trial in trials]) - truth[:, None]
        best = np.einsum("irk,irk,i->r", candidates, candidates, roots**2).argmin()
        ridges[name] = DESIGNS[name].ridges[best]
        errors.append(candidates[:, best])
    prior = np.array([problem.views.get(name, DESIGNS[name]).share for name in names])
    weighted = (np.array(errors) * roots[:, None]).reshape(len(names), -1)
    fitted = _stack(weighted, prior / prior.sum(), problem.independent_cases(rows))
    shares = {name: float(share) for name, share in zip(names, fitted, strict=True) if share}
    spread = np.vstack([trial.spread for trial in trials])
    return ridges, shares, HeldOut(rows, truth + np.tensordot(fitted, errors, 1), spread)


def _stack(errors: Floats, prior: Floats, n_cases: float) -> Floats:
    """Shares, adding up to 1, that make the members' ``errors`` small and stay near the prior."""
    products = errors @ errors.T
    products /= products.diagonal().min() or 1
    values, axes = np.linalg.eigh(products)
    pull, firm = np.sqrt(PRIOR_CASES / n_cases), 1e3 * np.sqrt(1 + values.max())
    system = np.vstack(
        [(axes * np.sqrt(np.abs(values))).T, pull * np.eye(len(prior)), np.full(len(prior), firm)]
    )
    shares = nnls(system, np.r_[0 * prior, pull * prior, firm])[0]
    shares[shares < LEAST_SHARE] = 0
    return shares / shares.sum()
