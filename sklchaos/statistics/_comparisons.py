"""The questions that a design asks: between groups, within subjects, or both at once."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import diags_array

from sklchaos._core.series import Floats, Indices
from sklchaos._inference import Cells, Contrast, compare_classes, follow_number
from sklchaos.statistics._variables import is_number

# Every two classes are compared: 190 comparisons.
MAX_CLASSES = 20


class Comparison(NamedTuple):
    name: str
    contrast: Contrast
    # What is said of a measure whose effect is positive, and of one whose effect is negative.
    words: tuple[str, str]
    eligible: Indices  # the subjects with any of its conditions


def comparisons_of(cells: Cells, conditions: pd.DataFrame) -> list[Comparison]:
    """All comparisons of one factor, or of the two of a mixed design."""
    factors = [conditions[name] for name in conditions]
    for factor in factors:
        _check_levels(factor)
    if len(factors) == 1:
        return _of_factor(cells, factors[0])
    changes = [factor.groupby(cells.subjects).nunique().max() > 1 for factor in factors]
    if sorted(changes) != [False, True]:
        raise ValueError(
            f"y has the columns {list(conditions)}, of which {sum(changes)} change within a "
            "subject. A mixed design has two: one that is the same for all of a subject's "
            "recordings, and one that is not. Check groups, join the columns into one label, or "
            "move one to adjust_for."
        )
    return _of_mixed_design(cells, *(factors[::-1] if changes[0] else factors))


def _check_levels(factor: pd.Series) -> None:
    if (count := factor.nunique()) < 2:
        raise ValueError(f"y must have at least two different values of {factor.name!r}.")
    if count > MAX_CLASSES and not is_number(factor):
        raise ValueError(
            f"y has {count:,} classes, and at most {MAX_CLASSES} are compared. If it is a number, "
            "pass it as floats."
        )


def _of_factor(cells: Cells, factor: pd.Series) -> list[Comparison]:
    if is_number(factor):
        contrasts = follow_number(cells, factor.to_numpy())
        names = [f"{factor.name}{' within subjects' * c.is_within}" for c in contrasts]
        return [
            Comparison(
                name, contrast, (f"rises with {name}", f"falls with {name}"), contrast.subjects
            )
            for name, contrast in zip(names, contrasts, strict=True)
        ]
    return [
        Comparison(
            f"{second} - {first}",
            compare_classes(cells, (factor == first).to_numpy(), (factor == second).to_numpy()),
            (f"is higher in {second} than in {first}", f"is lower in {second} than in {first}"),
            np.unique(cells.subjects[factor.isin([first, second])]),
        )
        for first, second in combinations(factor.cat.categories, 2)
    ]


def _of_mixed_design(cells: Cells, between: pd.Series, within: pd.Series) -> list[Comparison]:
    """Each factor over all levels of the other, and whether the groups change differently."""
    means, _ = cells.means()
    group = between.groupby(cells.subjects).first()
    # A mean over fewer conditions would differ through the conditions alone.
    is_shared = np.ones(len(within), bool)
    if not is_number(within) and not is_number(between):
        n_groups = between.groupby(within, observed=True).transform("nunique")
        is_shared = (n_groups == between.nunique()).to_numpy()
    counts = np.bincount(cells.subjects, is_shared)
    is_complete = is_number(within) | (counts == within[is_shared].nunique())
    levels = within.to_numpy()[:, None] if is_number(within) else np.empty((len(within), 0))
    of_means = Cells.of(cells.subjects, np.hstack([cells.covariates, levels]))
    main = [
        each._replace(contrast=each.contrast.take(is_complete[each.contrast.subjects]))
        for each in _of_factor(of_means, between.where(is_shared))
    ]
    interactions = []
    for name, change, words, eligible in _of_factor(cells, within):
        if not change.is_within:
            continue
        own = group.iloc[change.subjects]
        nuisance = np.hstack([change.nuisance, _about_the_middle(own) * change.x[:, None]])
        main.append(Comparison(name, replace(change, nuisance=nuisance), words, eligible))
        per_unit = diags_array(1 / change.x) @ change.weights
        covariates = np.hstack(
            [per_unit @ cells.covariates, means[change.subjects] @ cells.covariates]
        )
        for other, contrast, phrases, own_eligible in _of_factor(
            Cells(change.subjects, covariates), own
        ):
            contrast = replace(contrast, weights=contrast.weights @ per_unit)
            higher, lower = (f"has a difference ({name}) that {phrase}" for phrase in phrases)
            interactions.append(
                Comparison(f"({name}) by ({other})", contrast, (higher, lower), own_eligible)
            )
    return main + interactions


def _about_the_middle(group: pd.Series) -> Floats:
    """Columns that are 0 at the mean of the groups, in which each counts the same."""
    if is_number(group):
        return (group - group.mean()).to_numpy()[:, None]
    indicators = pd.get_dummies(group.cat.remove_unused_categories(), dtype=float).to_numpy()
    return indicators - 1 / indicators.shape[1]
