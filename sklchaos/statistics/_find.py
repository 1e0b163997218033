"""From recordings to the table, the tests and the methods of a paper."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer, select
from sklchaos._core.lengths import strata_of
from sklchaos._core.series import Floats, Indices
from sklchaos._inference import correct, detectable_effect, effect_sizes
from sklchaos.statistics import _notes
from sklchaos.statistics._branches import Branch, split_into_branches
from sklchaos.statistics._checks import CHECKS, Checker, verdicts
from sklchaos.statistics._default_features import default_features
from sklchaos.statistics._differences import Differences
from sklchaos.statistics._grid import grids_of
from sklchaos.statistics._methods import describe_subjects, write_methods
from sklchaos.statistics._sources import read_source
from sklchaos.statistics._study import LEVEL, Study
from sklchaos.statistics._variables import is_number

MAX_PERMUTATIONS = 100_000


def find_differences(
    X: Any,
    y: Any = None,
    *,
    features: Any = None,
    groups: Any = None,
    adjust_for: Any = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    checks: str | Sequence[str] | None = "all",
    n_permutations: int = 9999,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> Differences:
    """Test which measures differ between groups or conditions. See :doc:`/guide/differences`.

    Parameters
    ----------
    X : Dataset, recordings or DataFrame
        Recordings in any form of :doc:`/guide/shapes`, or a table with named columns that is
        already measured.
    y : array, str, DataFrame or dict, optional
        Each recording's class or number, or the name of a covariate or column that holds it. A
        Dataset has its own. Subjects with several classes are compared with themselves. Two columns
        make a mixed design. Floats are a number, and up to ten different integers are classes.
    features : transformer, pipeline, list of them or "passthrough", optional
        What to measure. It is fitted without ``y``. The default is a short list of the measures
        that papers report. ``"passthrough"`` takes ``X`` as the table.
    groups : array or str, optional
        Each recording's subject, if the recordings or the table's index do not state it. Without
        any, each recording counts as a subject.
    adjust_for : list of str, DataFrame or dict, optional
        Covariates, which may be numbers or categories: names of those that the recordings have,
        ``"length"``, or the values. A few different whole numbers are categories, and ``methods``
        says which were. Here and in ``y``, a pandas object is matched by its index, which may hold
        the subjects.
    vary : dict, optional
        A grid of other settings for the findings, such as ``{"radius": [0.1, 0.2, 0.3]}``. The
        default has the neighbours of each measure's main settings.
    checks : "all", None, str or sequence of str, default="all"
        Which of ``"settings"``, ``"outliers"`` and ``"spectrum"`` to try on each finding. They take
        several times as long as the measures.
    n_permutations : int, default=9999
        Draws for the correction, from 99 to 100,000.
    n_jobs : int, optional
        Workers of the default features.
    random_state : int, numpy.random.Generator or None, default=0
        Seed of the permutations and the surrogates.

    Returns
    -------
    Differences
        Print it, or take its ``table``, ``tests`` and ``methods``, or write it with ``to_html``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import EntropyFeatures
    >>> from sklchaos.statistics import find_differences
    >>> X, y = np.random.default_rng(0).normal(size=(20, 500)), ["control", "patient"] * 10
    >>> X[1::2] = X[1::2].cumsum(axis=1)
    >>> result = find_differences(X, y, features=EntropyFeatures(measures="sample"))
    >>> result.findings[["measure", "comparison", "beyond_spectrum"]]
              measure         comparison  beyond_spectrum
    0  sample_entropy  patient - control            False
    """
    n_permutations = check_integer("n_permutations", n_permutations, 99, MAX_PERMUTATIONS)
    checks = select("checks", checks, CHECKS) if checks else []
    source = read_source(X, y, groups, adjust_for, features)
    study = Study.of(source.subjects, source.conditions, source.covariates)
    random = np.random.default_rng(random_state)
    branches: list[Branch] = []
    if source.recordings is None:
        values = pd.DataFrame(source.table).iloc[study.rows].to_numpy(np.float64, na_value=np.nan)
        names = [str(name) for name in pd.DataFrame(source.table)]
        columns = pd.DataFrame({"column": names, "measure": names, "channel": ""})
        resolutions = np.zeros(len(names))
    else:
        branches = _measure(source.recordings, study, features, n_jobs)
        values, columns = np.hstack([branch.values for branch in branches]), _columns(branches)
        resolutions = np.hstack([branch.resolutions() for branch in branches])
    grids = grids_of(branches, vary)
    values = np.where(np.isfinite(values), values, np.nan)
    tests, detectable = _test(study, values, resolutions, columns, n_permutations, random)

    checker = Checker(study, tests[tests["p_corrected"] <= LEVEL], values)
    if "outliers" in checks:
        checker.without_outlying_subjects()
    first = 0
    for branch, grid in zip(branches, grids, strict=True):
        checker.on_branch(branch, first, checks, grid, int(random.integers(2**32)))
        first += len(branch.names)
    repeats = checker.result()

    notes = [
        *["No subjects were given, so each recording counts as one. If some are of the same "
          "subject, pass groups."] * (not source.has_subjects),
        *study.notes,
        *_notes.confounders(study, source.others.iloc[study.rows], branches),
        *_notes.notes_on_recordings(study, branches, features is None),
        *_notes.missing_values(study, tests, tests["row"].to_numpy()),
        *checker.notes,
    ]  # fmt: skip
    by_holm = tests.loc[tests["p_value"].notna(), "by_holm"]
    shown = tests.drop(columns=["row", "place", "is_widened", "by_holm"])
    keys = tests[["column", "comparison"]]
    return Differences(
        pd.DataFrame(study.cell_means(values), study.index, columns["column"].tolist()),
        shown.join(verdicts(repeats, tests.index)),
        keys.join(repeats.set_index("test"), how="inner").rename_axis("test"),
        write_methods(study, branches, tests, repeats, n_permutations, by_holm),
        list(dict.fromkeys(notes)),
        detectable,
        describe_subjects(study),
        {comparison.name: comparison.words for comparison in study.comparisons},
    )


def _measure(recordings: Batch, study: Study, features: Any, n_jobs: int | None) -> list[Branch]:
    if len(study.rows) < len(recordings):
        recordings = recordings.take(study.rows)
    features = default_features(recordings, n_jobs) if features is None else features
    strata = None if _notes.LENGTH in study.covariates else _strata(study.conditions)
    return [Branch.fit(steps, recordings, strata) for steps in split_into_branches(features)]


def _strata(conditions: pd.DataFrame) -> Indices:
    codes = [
        strata_of(values.to_numpy()) if is_number(values) else values.cat.codes
        for _, values in conditions.items()
    ]
    return np.unique(codes, axis=1, return_inverse=True)[1].ravel()


def _columns(branches: list[Branch]) -> pd.DataFrame:
    """Where branches share a name, the later ones are numbered."""
    columns = pd.concat([branch.columns() for branch in branches], ignore_index=True)
    turn = columns.groupby("column").cumcount() + 1
    for key in ("column", "measure"):
        columns[key] += ("_" + turn.astype(str)).where(turn > 1, "")
    return columns


def _test(
    study: Study,
    values: Floats,
    resolutions: Floats,
    columns: pd.DataFrame,
    n_permutations: int,
    random: np.random.Generator,
) -> tuple[pd.DataFrame, pd.Series]:
    """A row for each column and comparison, the strongest first, and what each could detect."""
    contrasts = [comparison.contrast for comparison in study.comparisons]
    found = [study.test(contrast, values, resolutions) for contrast in contrasts]
    if not np.isfinite([each.error for each in found]).any():
        raise ValueError(
            "No column can be tested: each is undefined for too many subjects, or does not vary "
            "within the groups. Check that the recordings are not flat, too short or copies."
        )
    corrected = correct(contrasts, found, study.cell_means(values), n_permutations, LEVEL, random)
    parts, detectable = [], {}
    for row, (comparison, own) in enumerate(zip(study.comparisons, found, strict=True)):
        effect, low, high = effect_sizes(comparison.contrast, own)
        numbers = {
            "comparison": comparison.name,
            "effect": effect,
            "low": low,
            "high": high,
            "p_value": own.p_value,
            "p_corrected": corrected.p_value[row],
            "effect_name": comparison.contrast.effect_name,
            "difference": own.coefficient,
            "difference_low": own.coefficient - own.margins[0],
            "difference_high": own.coefficient + own.margins[1],
            "t": own.t,
            "df": own.freedom,
            "n": own.n.astype(int),
            "column": columns["column"],
            "row": row,
            "place": columns.index,
            "is_widened": ~np.isclose(np.nan_to_num(own.missed), 0),
            "by_holm": corrected.by_holm[row] > 0,
        }
        parts.append(columns[["measure", "channel"]].assign(**numbers))
        detectable[comparison.name] = detectable_effect(
            comparison.contrast, own, corrected.critical_t[row]
        )
    tests = pd.concat(parts).sort_values(["p_corrected", "p_value"], ignore_index=True)
    return tests, pd.Series(detectable, name="detectable")
