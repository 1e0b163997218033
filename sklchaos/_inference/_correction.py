"""P-values that allow for all columns and contrasts: Westfall and Young's step-down maximum.

What the covariates leave of the scores is resampled, as Freedman and Lane do, in two ways.
Shuffling the subjects is right for any shape of distribution if the groups share it. Changing the
signs is right for any spreads if the distribution is symmetric. The larger p-value counts, so
either condition is enough. Changes within subjects have only their signs to change.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import binom, stdtrit

from sklchaos._core.jit import also_in_kernels, kernel
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._inference._contrasts import Contrast
from sklchaos._inference._regression import Estimates, Model, models_of

# Resampling is too coarse unless this many of the possible arrangements fit below the level. Holm's
# correction of the t-tests then stands in.
ARRANGEMENTS_BELOW_LEVEL = 5
VALUES_AT_ONCE = 2**22
# So many columns of all subjects stay in the processor's cache.
WIDTH = 128
# Draws are in single precision. One that repeats the true order must still count as its equal.
TIE, TINY = 1e-4, 1e-30

Singles = NDArray[np.float32]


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
    names = ("t", "freedom", "p_value")
    t, freedom, p_value = (np.array([getattr(each, name) for each in found]) for name in names)
    strength = _strength(t**2, freedom)
    tests = np.argsort(strength, axis=None, kind="stable")[: np.isfinite(strength).sum()]
    corrected, by_holm = np.full(t.shape, np.nan), np.zeros(t.shape)
    for row, (contrast, own) in enumerate(zip(contrasts, found, strict=True)):
        by_holm[row] = _arrangements(contrast, own) < ARRANGEMENTS_BELOW_LEVEL / level
    n_subjects = max(contrast.subjects.max(initial=0) for contrast in contrasts) + 1
    parts = [
        _step_down(
            contrasts, table, strength, tests, _Draws(some.stop - some.start, n_subjects, random)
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
        by_holm, -stdtrit(freedom, level / 2 / max(len(tests), 1)), _t_of(critical, freedom)
    )
    return Corrected(np.where(by_holm, np.minimum(holm, 1), corrected), critical_t, by_holm)


def _step_down(
    contrasts: Sequence[Contrast], table: Floats, strength: Floats, tests: Indices, draws: "_Draws"
) -> tuple[Indices, Singles]:
    """For each way of drawing: how often each test is beaten, and the highest of each draw.

    The ``tests`` come from the weakest up. Each is held against itself and all weaker ones.
    """
    n_ways, count = 1 if all(contrast.is_within for contrast in contrasts) else 2, len(draws.signs)
    beaten, highest = np.zeros((n_ways, len(tests)), np.intp), np.zeros((n_ways, count), np.float32)
    for some in slices(len(tests), VALUES_AT_ONCE // max(count, len(table))):
        rows, columns = np.unravel_index(tests[some], strength.shape)
        null = np.zeros((n_ways, count, len(rows)), np.float32)
        for row in np.unique(rows):
            contrast, places = contrasts[row], np.flatnonzero(rows == row)
            scores = contrast.scores(table[:, columns[places]])
            for model, own in models_of(contrast, scores):
                null[..., places[own]] = draws.strengths(contrast, model, scores[:, own])
        null[..., 0] = np.maximum(null[..., 0], highest)
        highest = np.maximum.accumulate(null, axis=2, out=null)[..., -1]
        beaten[:, some] = np.sum(null >= strength[rows, columns] * (1 - TIE), axis=1)
    return beaten, highest


class _Draws:
    """Orders and signs of all subjects. Each column and contrast takes those that it has."""

    def __init__(self, count: int, n_subjects: int, random: np.random.Generator) -> None:
        self.signs = 2 * random.integers(2, size=(count, n_subjects), dtype=np.int8) - 1
        self.orders = random.permuted(np.tile(np.arange(n_subjects), (count, 1)), axis=1)

    def strengths(self, contrast: Contrast, model: Model, scores: Floats) -> Singles:
        """The strength of each column in each draw, for each way of drawing."""
        subjects, scores = contrast.subjects[model.present], scores[model.present]
        residuals = model.null_residuals(scores)
        residuals /= np.abs(residuals).max(axis=0)
        signs = np.ascontiguousarray(self.signs[:, subjects])
        same_order = np.arange(len(subjects))[None]
        # Fitting shrinks the residuals of subjects with unusual covariates.
        room = np.maximum(1 - np.sum(model.basis[:, :-1] ** 2, axis=1, keepdims=True), 1e-9)
        ways = [(residuals / np.sqrt(room), same_order, signs)]
        if not contrast.is_within:
            place = np.full(self.orders.shape[1], -1)
            place[subjects] = same_order[0]
            orders = place[self.orders]
            orders = orders[orders >= 0].reshape(len(orders), -1)
            ways.append((residuals, orders, np.ones_like(signs[:1])))
        out = np.empty((len(ways), len(signs), scores.shape[1]), np.float32)
        basis = np.pad(model.basis, [(0, 0), (max(2 - model.basis.shape[1], 0), 0)])
        basis, shares = (np.ascontiguousarray(each, np.float32) for each in (basis, model.shares))
        design = basis, shares, model.strata, model.freedoms
        for way, (values, *draws) in enumerate(ways):
            for some in slices(scores.shape[1], WIDTH):
                part = np.ascontiguousarray(values[:, some], np.float32)
                out[way, :, some] = resampled_strengths(part, *draws, *design)
        return out


def _arrangements(contrast: Contrast, found: Estimates) -> Floats:
    """How many draws of each column differ in more than the sign of the effect."""
    if contrast.is_within or contrast.is_slope:
        return 2 ** np.minimum(found.n - 1, 64)
    return binom(found.n, found.n_second) / np.where(2 * found.n_second == found.n, 2, 1)


@also_in_kernels
def _strength(t_squared: Floats, freedom: Floats) -> Floats:
    """The squared normal deviate that is as rare as t, by Wallace's (1959) approximation."""
    return freedom * np.log(1 + t_squared / freedom) * ((8 * freedom + 1) / (8 * freedom + 3)) ** 2


def _t_of(strength: float, freedom: Floats) -> Floats:
    shrinkage = ((8 * freedom + 1) / (8 * freedom + 3)) ** 2
    return np.sqrt(freedom * np.expm1(strength / (freedom * shrinkage)))


@kernel(fastmath={"contract"})
def resampled_strengths(
    residuals: Singles,
    orders: Indices,
    signs: Indices,
    basis: Singles,
    shares: Singles,
    strata: Indices,
    freedoms: Floats,
) -> Singles:
    """Repeat the regression for each draw. ``orders`` or ``signs`` may have one row for all.

    Loads and stores bound the speed, so the last two columns of ``basis`` share a pass.
    """
    (n, rank), width = basis.shape, residuals.shape[1]
    out = np.empty((max(len(orders), len(signs)), width), np.float32)
    fitted, parts = np.empty((rank, width), np.float32), np.empty((2, width), np.float32)
    drawn = np.empty((n, width), np.float32)
    for draw in range(len(out)):
        order, sign = orders[draw % len(orders)], signs[draw % len(signs)]
        fitted.fill(0)
        parts.fill(0)
        for i in range(n):
            source, factor, a, b = order[i], np.float32(sign[i]), basis[i, -2], basis[i, -1]
            for c in range(width):
                value = factor * residuals[source, c]
                drawn[i, c] = value
                fitted[rank - 2, c] += a * value
                fitted[rank - 1, c] += b * value
        # The basis is orthonormal, so its other columns can be taken out one after another.
        for k in range(rank - 2):
            for i in range(n):
                a = basis[i, k]
                for c in range(width):
                    fitted[k, c] += a * drawn[i, c]
            for i in range(n):
                a = basis[i, k]
                for c in range(width):
                    drawn[i, c] -= a * fitted[k, c]
        for i in range(n):
            stratum, share, a, b = strata[i], shares[i], basis[i, -2], basis[i, -1]
            for c in range(width):
                left = drawn[i, c] - a * fitted[rank - 2, c] - b * fitted[rank - 1, c]
                parts[stratum, c] += share * left * left
        for c in range(width):
            first, second = parts[0, c] + TINY, parts[1, c] + TINY
            freedom = (first + second) ** 2 / (first**2 / freedoms[0] + second**2 / freedoms[1])
            out[draw, c] = _strength(fitted[rank - 1, c] ** 2 / (first + second), freedom)
    return out
