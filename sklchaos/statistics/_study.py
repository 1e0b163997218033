"""A study's design: which recordings make a cell, and which comparisons the cells allow."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.series import Floats, Indices, standardize
from sklchaos._inference import (
    FEWEST_SUBJECTS,
    Cells,
    Contrast,
    Estimates,
    Rows,
    estimate,
    is_testable,
    with_missed_tails,
)
from sklchaos.statistics._comparisons import Comparison, comparisons_of
from sklchaos.statistics._variables import as_covariate, as_target, doubts, is_number
from sklchaos.statistics._wording import listed, p_text

LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Study:
    """A cell is one subject under one condition, and stands for the mean of its recordings."""

    rows: Indices  # the recordings that have a condition and all covariates
    cell_of_row: Indices
    index: pd.MultiIndex  # each cell's subject and conditions
    conditions: pd.DataFrame  # of each used recording
    covariates: pd.DataFrame
    comparisons: list[Comparison]
    unadjusted: list[Comparison]
    notes: list[str]

    @classmethod
    def of(cls, subjects: pd.Series, conditions: pd.DataFrame, covariates: pd.DataFrame) -> "Study":
        variables = pd.concat([conditions, covariates], axis=1)
        if not variables.columns.is_unique:
            raise ValueError(
                "y and adjust_for share a name. A target cannot be adjusted for itself."
            )
        rows, notes = np.flatnonzero(variables.notna().all(axis=1)), []
        if len(rows) < len(variables):
            lacking = listed(variables.columns[variables.isna().any()], "or")
            if not len(rows):
                raise ValueError(f"Every recording lacks a value of {lacking}.")
            who = listed(subjects.drop(rows).unique())
            notes.append(f"Recordings without {lacking} were left out. Their subjects: {who}.")
        subjects = subjects.iloc[rows].rename("subject")
        typed = partial(as_covariate, n_subjects=subjects.nunique())
        conditions = pd.DataFrame({k: as_target(v.iloc[rows]) for k, v in conditions.items()}, rows)
        covariates = pd.DataFrame({k: typed(v.iloc[rows]) for k, v in covariates.items()}, rows)
        notes += doubts(conditions.join(covariates), subjects)
        keys = [subjects, *(conditions[name] for name in conditions)]
        grouped = conditions.groupby(keys, observed=True)
        cell_of_row, index = grouped.ngroup().to_numpy(), grouped.size().index
        owners = pd.factorize(index.get_level_values(0))[0]
        of_cells = conditions.iloc[np.unique(cell_of_row, return_index=True)[1]]
        numbers = _cell_means(_as_numbers(covariates), cell_of_row)
        adjusted, unadjusted = (
            comparisons_of(Cells.of(owners, used), of_cells.reset_index(drop=True))
            for used in (numbers, numbers[:, :0])
        )
        kept = _testable(adjusted, unadjusted, list(covariates), notes)
        adjusted, unadjusted = ([each[k] for k in kept] for each in (adjusted, unadjusted))
        return cls(rows, cell_of_row, index, conditions, covariates, adjusted, unadjusted, notes)

    @property
    def subjects(self) -> pd.Index:
        return self.index.get_level_values(0).unique()

    def cell_means(self, of_rows: Any) -> Floats:
        """The mean of each cell's used recordings, skipping those that have no value.

        If that moves the cell's covariates, its mean cannot be adjusted, and so is unknown.
        """
        values = np.asarray(of_rows, np.float64)
        means, gaps = _cell_means(values, self.cell_of_row), np.isnan(values)
        some = np.flatnonzero(gaps.any(axis=0))
        for number in _as_numbers(self.covariates).T if len(some) else ():
            change = number - _cell_means(number, self.cell_of_row)[self.cell_of_row, 0]
            moved = _cell_means(gaps[:, some] * change[:, None], self.cell_of_row)
            means[:, some] = np.where(abs(moved) > 1e-9 * np.ptp(number), np.nan, means[:, some])
        return means

    def test(
        self, contrast: Contrast, of_rows: Floats, resolutions: Floats | float = 0.0
    ) -> Estimates:
        """Test the cell means of each column, allowing for how many recordings they hold."""
        table = self.cell_means(of_rows)
        found = estimate(contrast, table, resolutions)
        rows = Rows(of_rows, self.cell_of_row, self._variables)
        return with_missed_tails(contrast, found, table, rows)

    @cached_property
    def _variables(self) -> Floats:
        return standardize(_as_numbers(self.conditions.join(self.covariates)).T).T

    def imbalances(self, variables: pd.DataFrame) -> dict[str, str]:
        """The words for each variable of the used recordings that goes with a comparison."""
        found = {}
        for name in variables:
            of_rows = _as_numbers(as_covariate(variables[name], len(self.subjects)).to_frame())
            numbers = _cell_means(of_rows, self.cell_of_row)
            for comparison in self.unadjusted if numbers.size else []:
                p_value = _least_p_value(comparison.contrast, numbers)
                if p_value <= LEVEL:
                    found[name] = f"goes with the comparison {comparison.name} ({p_text(p_value)})"
                    break
        return found


def _least_p_value(contrast: Contrast, numbers: Floats) -> float:
    """That of a number, or that of a variable's most uneven category with Bonferroni's factor."""
    p_values, scores = estimate(contrast, numbers).p_value, contrast.scores(numbers)
    # A variable that follows the comparison exactly has no scatter, and so no test.
    change = np.abs(scores - (0 if contrast.is_within else scores[0])).max(axis=0)
    p_values = np.where(np.isnan(p_values), 1.0 - (change > 1e-9 * np.abs(numbers).max()), p_values)
    return float(p_values.min() * max(numbers.shape[1] - 1, 1))


def _cell_means(of_rows: Any, cell_of_row: Indices) -> Floats:
    table = pd.DataFrame(np.asarray(of_rows, np.float64))
    return table.groupby(cell_of_row).mean().to_numpy(np.float64, copy=True)


def _as_numbers(variables: pd.DataFrame) -> Floats:
    """Numbers as they are, and an indicator for each category. Unknown values stay NaN."""
    parts = [
        values.to_frame()
        if is_number(values)
        else pd.get_dummies(values, dtype=float).mask(values.isna(), axis=0)
        for _, values in variables.items()
    ]
    return np.hstack([np.empty((len(variables), 0)), *parts])


def _testable(
    adjusted: list[Comparison],
    unadjusted: list[Comparison],
    covariates: list[str],
    notes: list[str],
) -> list[int]:
    """The comparisons that can be tested. The others are noted, or refused if there are none."""
    kept, reasons = [], []
    for number, (comparison, plain) in enumerate(zip(adjusted, unadjusted, strict=True)):
        if is_testable(comparison.contrast):
            kept.append(number)
        elif is_testable(plain.contrast):
            reasons.append(
                f"The comparison {comparison.name} cannot be told apart from {listed(covariates)}: "
                "the covariates decide the condition, or are too many for so few subjects. Without "
                "them in adjust_for it is tested, but a difference may then be theirs."
            )
        else:
            reasons.append(
                f"The comparison {comparison.name} has too few subjects: it needs "
                f"{FEWEST_SUBJECTS} in each group, or {FEWEST_SUBJECTS} with both conditions. More "
                "recordings of one subject do not count. If y is a number, pass it as floats."
            )
    if not kept:
        raise ValueError(reasons[0])
    notes += reasons
    return kept
