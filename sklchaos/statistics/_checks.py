"""Whether a finding holds: under other settings, without outliers, and beyond the spectrum.

It holds in a repeat if that has the same sign and an uncorrected p-value at the level. The finding
has already passed the correction.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.series import Floats, Indices
from sklchaos._inference import Contrast, effect_sizes, far_out
from sklchaos.features import SpectralFeatures
from sklchaos.measures._signal import orthonormal, unexplained
from sklchaos.statistics._alterations import with_surrogates, without_outliers
from sklchaos.statistics._branches import Branch
from sklchaos.statistics._grid import Changes
from sklchaos.statistics._study import LEVEL, Study
from sklchaos.statistics._wording import listed

CHECKS = ("settings", "outliers", "spectrum")
# A subject is outlying this many robust standard deviations from the middle of its group.
FAR = 3.0
# Surrogates are never perfect, and in a large study their least bias is significant. So what they
# leave unexplained must also be this share of the difference.
UNEXPLAINED = 0.25
COLUMNS = ["test", "check", "variant", "effect", "p_value", "share", "holds"]
LINEAR = "linear by definition"
LINEAR_MEASURES = {
    "mean", "standard_deviation", "spectral_entropy", "mean_nn", "sdnn", "rmssd", "sd1", "sd2",
    "sd1_sd2", "lf", "hf", "lf_hf",
}  # fmt: skip

Row = tuple[Any, ...]


class Checker:
    """Repeats the ``findings``, which give a ``place`` in ``values`` and a comparison's ``row``."""

    def __init__(self, study: Study, findings: pd.DataFrame, values: Floats) -> None:
        self.study, self.findings, self.values = study, findings, values
        self.rows: list[Row] = []
        self.notes: list[str] = []

    def result(self) -> pd.DataFrame:
        table = pd.DataFrame(self.rows, columns=COLUMNS)
        return table.astype({"effect": float, "p_value": float, "share": float, "holds": bool})

    def without_outlying_subjects(self) -> None:
        subjects = self.study.subjects
        for finding in self.findings.itertuples():
            values, contrast = self.values[:, finding.place], self._contrast(finding)
            far = _outlying_subjects(contrast, self.study.cell_means(values))
            variant = (
                f"without {listed(subjects[contrast.subjects[far]]) or 'outlying subjects (none)'}"
            )
            self._repeat(finding, "outliers", variant, values, contrast.take(~far))

    def on_branch(
        self, branch: Branch, first: int, checks: list[str], settings: dict[str, Changes], seed: int
    ) -> None:
        """Check the findings in this branch, whose columns begin at ``first`` in the table."""
        own = self.findings[self.findings["place"].between(first, first + len(branch.names) - 1)]
        if own.empty or not checks:
            return
        branch, columns = branch.narrowed(own["place"].to_numpy() - first)
        if "settings" in checks:
            self._under_settings(branch, own, columns, settings)
        branch = branch.cleaned()
        if "outliers" in checks:
            (values,) = branch.altered(lambda windows: [without_outliers(windows)])
            for finding, column in self._pairs(own, values, columns):
                self._repeat(finding, "outliers", "without outlying samples", column)
        if "spectrum" in checks:
            self._against_surrogates(branch, own, columns, np.random.default_rng(seed))

    def _under_settings(
        self, branch: Branch, own: pd.DataFrame, columns: Indices, settings: dict[str, Changes]
    ) -> None:
        repeats: dict[Any, dict[bytes, tuple[str, Floats]]] = {test: {} for test in own.index}
        for words, changes in settings.items():
            try:
                values = branch.varied(changes) if any(changes) else branch.values
            except ValueError as error:
                self.notes.append(f"The setting {words} could not be tried. {error}")
                continue
            for finding, column in self._pairs(own, values, columns):
                # A setting that does not touch a column must not count as support for it.
                repeats[finding.Index].setdefault(column.tobytes(), (words, column))
        for finding, original in self._pairs(own, branch.values, columns):
            repeats[finding.Index].pop(original.tobytes(), None)
            for words, column in repeats[finding.Index].values():
                self._repeat(finding, "settings", words, column)

    def _against_surrogates(
        self, branch: Branch, own: pd.DataFrame, columns: Indices, random: np.random.Generator
    ) -> None:
        is_linear = own["measure"].isin(LINEAR_MEASURES).to_numpy()
        is_linear = is_linear | isinstance(branch.last, SpectralFeatures)
        self.rows += [
            (test, "spectrum", LINEAR, np.nan, np.nan, 0, False) for test in own.index[is_linear]
        ]
        own, columns = own[~is_linear], columns[~is_linear]
        if own.empty:
            return
        try:
            values = branch.altered(lambda x: with_surrogates(x, random))
        except ValueError as error:
            self.notes.append(
                f"Surrogates could not be measured for {listed(own['measure'].unique())}. {error}"
            )
            return
        for kind, kept in enumerate(["values", "spectrum"]):
            excess = values[kind] - values[2 + kind :: 2].mean(axis=0)
            for finding, column in self._pairs(own, excess, columns):
                variant = f"less surrogates with the exact {kept}"
                self._repeat(finding, "spectrum", variant, column, least_share=UNEXPLAINED)

    def _pairs(
        self, own: pd.DataFrame, values: Floats, columns: Indices
    ) -> Iterator[tuple[Any, Floats]]:
        return zip(own.itertuples(), values[:, columns].T, strict=True)

    def _contrast(self, finding: Any) -> Contrast:
        return self.study.comparisons[finding.row].contrast

    def _repeat(
        self,
        finding: Any,
        check: str,
        variant: str,
        values: Floats,
        contrast: Contrast | None = None,
        least_share: float = 0.0,
    ) -> None:
        contrast = contrast or self._contrast(finding)
        found = self.study.test(contrast, values[:, None])
        (effect,), (p_value,) = effect_sizes(contrast, found)[0], found.p_value
        share = found.coefficient[0] / finding.difference
        holds = share > least_share and p_value <= LEVEL
        self.rows.append((finding.Index, check, variant, effect, p_value, share, holds))


def _outlying_subjects(contrast: Contrast, table: Floats) -> Any:
    """Those far from their group's middle, in the measure, a numeric target or a covariate."""
    scores = contrast.scores(table)[:, 0]
    known, far = np.isfinite(scores), np.zeros(len(scores), bool)
    design = np.column_stack([contrast.x, contrast.nuisance])[known]
    residuals = unexplained(scores[known], orthonormal(design.T))
    for stratum in np.unique(contrast.strata[known]):
        own = contrast.strata[known] == stratum
        marks = [far_out(residuals[own], FAR), *map(far_out, design[own].T)]
        far[np.flatnonzero(known)[own]] = np.any(marks, axis=0)
    return far


def verdicts(checks: pd.DataFrame, tests: pd.Index) -> pd.DataFrame:
    """The checks of each test in three columns. They are missing where none was made."""
    of = {name: checks[checks["check"] == name].groupby("test")["holds"] for name in CHECKS}
    columns = {
        "settings_held": of["settings"].mean().astype(float),
        "without_outliers": of["outliers"].all().astype("boolean"),
        "beyond_spectrum": of["spectrum"].all().astype("boolean"),
    }
    return pd.DataFrame({name: values.reindex(tests) for name, values in columns.items()})
