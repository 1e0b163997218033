"""P-values that allow for all columns and contrasts: Westfall and Young's step-down maximum.

What the covariates leave of the scores is resampled, as Freedman and Lane do. There are two ways to
draw, and the larger p-value counts, so it is enough that either is right.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import binom, stdtrit

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._inference._contrasts import Contrast
from sklchaos._inference._draws import Draws, Singles, strength_of, t_of
from sklchaos._inference._regression import Estimates, models_of
from sklchaos._inference._skew import straightened

# Resampling is too coarse unless this many of the possible arrangements fit below the level. Holm's
# correction of the t-tests then stands in.
ARRANGEMENTS_BELOW_LEVEL = 5
VALUES_AT_ONCE = 2**22
# Draws are in single precision. One that repeats the true order must still count as its equal.
TIE = 1e-4
# The draws have the skew that the sample shows, but not a tail that it has missed. That leaves this
# share of the bend, which is taken out of t. Changes of sign alone have no skew, and leave it all.
UNDRAWN_BEND = 0.15


class Corrected(NamedTuple):
    """A row for each contrast, and a column for each of the table's."""

    p_value: Floats
    critical_t: Floats  # what the strongest test must pass to reach the level
    by_holm: Floats  # 1 where the subjects are too few to resample


def correct(
    contrasts: Sequence[Contrast],
    found: Sequence[Estimates],
    table: Floats,
    n_permutations: int,
    level: float,
    random: np.random.Generator,
) -> Corrected:
    """Correct the tests that ``estimate`` has ``found`` in ``table``."""
    names = ("cautious_t", "bend", "freedom", "p_value")
    t, bend, freedom, p_value = (np.array([getattr(own, n) for own in found]) for n in names)
    undrawn = np.array([[1 if contrast.is_within else UNDRAWN_BEND] for contrast in contrasts])
    strength = strength_of(straightened(t, undrawn * bend) ** 2, freedom)
    tests = np.argsort(strength, axis=None, kind="stable")[: np.isfinite(strength).sum()]
    corrected, by_holm = np.full(t.shape, np.nan), np.zeros(t.shape)
    for row, (contrast, own) in enumerate(zip(contrasts, found, strict=True)):
        by_holm[row] = _arrangements(contrast, own) < ARRANGEMENTS_BELOW_LEVEL / level
    n_subjects = max(contrast.subjects.max(initial=0) for contrast in contrasts) + 1
    parts = [
        _step_down(
            contrasts, table, strength, tests, Draws(some.stop - some.start, n_subjects, random)
        )
        for some in slices(n_permutations, VALUES_AT_ONCE // n_subjects)
    ]
    beaten, highest = sum(part[0] for part in parts), np.hstack([part[1] for part in parts])
    corrected.flat[tests] = (1 + np.max(beaten, axis=0)) / (1 + n_permutations)
    tests = tests[::-1]
    corrected.flat[tests] = np.maximum.accumulate(np.maximum(corrected, p_value).flat[tests])
    holm, tests = np.full(t.shape, np.nan), np.argsort(p_value, axis=None)[: len(tests)]
    holm.flat[tests] = np.maximum.accumulate(p_value.flat[tests] * np.arange(len(tests), 0, -1))
    critical = np.quantile(highest, 1 - level, axis=1, method="higher").max()
    critical_t = np.where(
        by_holm, -stdtrit(freedom, level / 2 / max(len(tests), 1)), t_of(critical, freedom)
    )
    return Corrected(np.where(by_holm, np.minimum(holm, 1), corrected), critical_t, by_holm)


def _step_down(
    contrasts: Sequence[Contrast], table: Floats, strength: Floats, tests: Indices, draws: Draws
) -> tuple[Indices, Singles]:
    """For each way of drawing: how often each test is beaten, and the highest of each draw.

    The ``tests`` come from the weakest up. Each is held against itself and all weaker ones.
    """
    count = len(draws)
    beaten, highest = np.zeros((2, len(tests)), np.intp), np.zeros((2, count), np.float32)
    for some in slices(len(tests), VALUES_AT_ONCE // max(count, len(table))):
        rows, columns = np.unravel_index(tests[some], strength.shape)
        null = np.zeros((2, count, len(rows)), np.float32)
        for row in np.unique(rows):
            contrast, places = contrasts[row], np.flatnonzero(rows == row)
            scores = contrast.scores(table[:, columns[places]])
            for model, own in models_of(contrast, scores):
                null[..., places[own]] = draws.strengths(contrast, model, scores[:, own])
        null[..., 0] = np.maximum(null[..., 0], highest)
        highest = np.maximum.accumulate(null, axis=2, out=null)[..., -1]
        beaten[:, some] = np.sum(null >= strength[rows, columns] * (1 - TIE), axis=1)
    return beaten, highest


def _arrangements(contrast: Contrast, found: Estimates) -> Floats:
    """How many draws of each column differ in more than the sign of the effect."""
    if contrast.is_within or contrast.is_slope:
        return 2 ** np.minimum(found.n - 1, 64)
    return binom(found.n, found.n_second) / np.where(2 * found.n_second == found.n, 2, 1)
