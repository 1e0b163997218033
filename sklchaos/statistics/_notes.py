"""What a reader must know before trusting the tests."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sklchaos._core.batch import Batch
from sklchaos._core.series import Floats, Indices
from sklchaos.statistics._alterations import outlying
from sklchaos.statistics._branches import Branch
from sklchaos.statistics._parts import clean_lengths
from sklchaos.statistics._study import Study
from sklchaos.statistics._wording import listed

LENGTH = "length"
# Outlying samples are worth a note where they hold this share of a series' variance.
DOMINANT = 0.5
# Fewer equal neighbours than this share move no entropy.
FEW_TIES = 0.01
# This share of the median length.
SHORT = 0.25


def notes_on_recordings(study: Study, branches: list[Branch], is_default: bool) -> Iterator[str]:
    if branches:
        series = branches[0].cleaned().series
        yield from _resolution(study, series)
        yield from _dominant_outliers(study, series)
    if branches and is_default:
        yield from _shortest_recording(study, branches[0].source)


def log_lengths(recordings: Batch) -> Floats:
    return np.log(np.maximum(recordings.shapes[:, 0] * clean_lengths(recordings), 1))


def confounders(study: Study, others: pd.DataFrame, branches: list[Branch]) -> Iterator[str]:
    """Name the ``others`` that go with a comparison, and say what was done about the length."""
    limits = {
        f"{n:,} {unit}" for each in branches for unit, n in each.limits._asdict().items() if n
    }
    if limits:
        yield (
            "The length of the recordings, or of their clean parts, differs with the condition, "
            f"and most measures depend on it. So only the middle {listed(sorted(limits), 'or')} of "
            "each were measured."
        )
    if branches and LENGTH not in study.covariates:
        others = others.assign(**{LENGTH: log_lengths(branches[0].series)})
    for name, words in study.imbalances(others).items():
        yield (
            f"The {'covariate ' * (name != LENGTH)}{name} {words} and was not adjusted for, so a "
            f"difference may be due to it. To allow for it, pass adjust_for=[{name!r}]."
        )


def _resolution(study: Study, series: Batch) -> Iterator[str]:
    """Dither keeps a coarse clock from making an entropy jump, but cannot undo the rounding."""
    ties, steps = np.zeros((2, len(series)))
    for first, values in series.pieces():
        changes, rows = np.diff(np.asarray(values, np.float64)), slice(first, first + len(values))
        ties[rows] += np.sum(changes == 0, axis=(1, 2, 3))
        steps[rows] += np.isfinite(changes).sum(axis=(1, 2, 3))
    shares = pd.DataFrame({"ties": ties / np.maximum(steps, 1)})
    if shares["ties"].mean() > FEW_TIES:
        for words in study.imbalances(shares).values():
            yield (
                f"The share of samples that equal the one before {words}. The clock or converter "
                "is coarser for some, beside the size of their changes, and that alone can make "
                "entropies differ."
            )


def _shortest_recording(study: Study, recordings: Batch) -> Iterator[str]:
    """The default measures take their scales and windows from it."""
    lengths = clean_lengths(recordings)
    if lengths.min() < SHORT * np.median(lengths):
        subject = study.index.get_level_values(0)[study.cell_of_row[lengths.argmin()]]
        yield (
            f"A recording of subject {subject} has only {lengths.min():,} clean samples in a row, "
            "and limits the scales that are measured in all. Consider leaving it out."
        )


def _dominant_outliers(study: Study, series: Batch) -> Iterator[str]:
    has_any = np.zeros(len(series), bool)
    for first, values in series.pieces():
        values = np.ma.masked_invalid(np.asarray(values, np.float64))
        if (marked := outlying(values.data)).any():
            rest = np.ma.masked_array(values, marked).std(axis=-1) / values.std(axis=-1)
            has_any[first : first + len(values)] |= (
                (rest**2 < DOMINANT).filled(False).any(axis=(1, 2))
            )
    if has_any.any():
        subjects = study.index.get_level_values(0)[study.cell_of_row[has_any]].unique()
        yield (
            f"In {has_any.sum():,} of the recordings, a few outlying samples hold most of a "
            "channel's variance. If they are artefacts, they distort its measures and can hide a "
            f"difference. Look at the subjects {listed(subjects)}."
        )


def missing_values(study: Study, tests: pd.DataFrame, rows: Indices) -> Iterator[str]:
    """``rows`` numbers each test's comparison."""
    for comparison in study.comparisons:
        if len(out := np.setdiff1d(comparison.eligible, comparison.contrast.subjects)):
            why = "lack a condition"
            if not (comparison.contrast.is_within or len(study.conditions.columns) > 1):
                why = "have both conditions, where most have one"
            who = listed(study.subjects[out])
            yield f"The comparison {comparison.name} leaves out subjects who {why}: {who}."
    is_untested = tests["p_value"].isna()
    if is_untested.any():
        yield (
            "There is no test of columns that are undefined for too many subjects, or that do not "
            f"vary within the groups: {listed(tests.loc[is_untested, 'column'].unique())}."
        )
    full = np.array([len(comparison.contrast.subjects) for comparison in study.comparisons])[rows]
    if (lacks := (tests["n"] < full) & ~is_untested).any():
        yield (
            "Some subjects have no value, and so are left out of the tests, of "
            f"{listed(tests.loc[lacks, 'column'].unique())}. The column n counts those who are in."
        )
