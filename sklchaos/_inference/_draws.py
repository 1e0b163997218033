"""Studies with no effect, drawn from the subjects' residuals in two ways.

Changing the signs is right for any spreads if the distribution is symmetric. Shuffling the subjects
is right for any shape if the groups share it. Where their spreads clearly differ they cannot, so
each group then draws from the residuals of both, brought to its own spread. Changes within subjects
cannot be shuffled. Where they are skewed, the second way draws them with replacement.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from sklchaos._core.jit import also_in_kernels, kernel
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._inference._contrasts import Contrast
from sklchaos._inference._regression import RESIDUE, Model
from sklchaos._inference._skew import skew_of

# So many columns of all subjects stay in the processor's cache.
WIDTH = 128
TINY = 1e-30
# A spread leaves out this share at each end. Its log then has a variance of so much over n.
TRIMMED, LOG_VARIANCE = 0.1, 0.8
# Spreads differ clearly if their logs are this many standard errors apart. With fewer, the chance
# differences of skewed columns cost power.
CLEARLY = 2.5
# Changes are drawn with replacement if over this share of the columns are skewed. For the few that
# look so by chance, that would cost a small study a third of its power.
MANY_SKEWED = 0.4

Singles = NDArray[np.float32]


class Draws:
    """Signs, orders and picks of all subjects. Each column and contrast takes those that it has."""

    def __init__(self, count: int, n_subjects: int, random: np.random.Generator) -> None:
        self.signs = 2 * random.integers(2, size=(count, n_subjects), dtype=np.int8) - 1
        self.orders = random.permuted(np.tile(np.arange(n_subjects), (count, 1)), axis=1)
        self.picks = random.random((count, n_subjects))

    def __len__(self) -> int:
        return len(self.signs)

    def strengths(self, contrast: Contrast, model: Model, scores: Floats) -> Singles:
        """The strength of each column in each draw, for each way of drawing."""
        scores = scores[model.present]
        out = np.empty((2, len(self), scores.shape[1]), np.float32)
        padded = np.pad(model.basis, [(0, 0), (max(2 - model.basis.shape[1], 0), 0)])
        basis, shares = (np.ascontiguousarray(each, np.float32) for each in (padded, model.shares))
        design = basis, shares, model.strata, model.freedoms
        for way, columns, values, orders, signs in self._plans(contrast, model, scores):
            for some in slices(len(columns), WIDTH):
                part = values[:, columns[some]]
                part = np.ascontiguousarray(part / np.abs(part).max(axis=0), np.float32)
                # The first way stands for the second in columns that have no other.
                out[way:, :, columns[some]] = resampled_strengths(part, orders, signs, *design)
        return out

    def _plans(self, contrast: Contrast, model: Model, scores: Floats) -> Iterator[tuple[Any, ...]]:
        """The way, the columns that it is for, and the values, orders and signs to draw."""
        subjects, residuals = contrast.subjects[model.present], model.null_residuals(scores)
        n, every = len(subjects), np.arange(scores.shape[1])
        own, signs = model.residuals(scores), np.ascontiguousarray(self.signs[:, subjects])
        # With its effect left in, a small group would too often keep that under a change of signs.
        is_groups = not (contrast.is_within or contrast.is_slope)
        flipped, fitted = (own, model.basis) if is_groups else (residuals, model.basis[:, :-1])
        # Fitting shrinks the residuals of subjects with unusual covariates.
        room = np.maximum(1 - np.sum(fitted**2, axis=1, keepdims=True), RESIDUE)
        yield 0, every, flipped / np.sqrt(room), np.arange(n)[None], signs
        same_signs = np.ones_like(signs[:1])
        picks = (n * self.picks[:, subjects]).astype(np.intp, order="C") + n * model.strata
        if contrast.is_within:
            is_skewed = skew_of(own, model.strata) != 0
            is_skewed &= is_skewed.mean() > MANY_SKEWED
            yield 1, every[is_skewed], own, picks, same_signs
            return
        place = np.full(self.orders.shape[1], -1)
        place[subjects] = np.arange(n)
        orders = place[self.orders]
        ratio = _clear_ratio(own, model.strata) if is_groups else np.ones(len(every))
        yield 1, every[ratio == 1], residuals, orders[orders >= 0].reshape(-1, n), same_signs
        if np.any(ratio != 1):
            pooled = own / np.where(model.strata[:, None], ratio, 1)
            yield 1, every[ratio != 1], np.vstack([pooled, pooled * ratio]), picks, same_signs


def _clear_ratio(residuals: Floats, strata: Indices) -> Floats:
    """The second group's spread over the first's, or 1 where they may be equal."""
    first, second = (_trimmed_spread(residuals[strata == group]) for group in (0, 1))
    is_known = np.minimum(first, second) > RESIDUE * np.abs(residuals).max(axis=0)
    ratio = np.divide(second, first, out=np.ones(len(first)), where=is_known)
    error = np.sqrt(LOG_VARIANCE * np.sum(1 / np.bincount(strata)))
    return np.where(np.abs(np.log(ratio)) > CLEARLY * error, ratio, 1)


def _trimmed_spread(values: Floats) -> Floats:
    """The mean distance from the median without the tails, as a normal standard deviation."""
    places = (np.arange(len(values)) + 0.5) / len(values)
    weights = np.sign(places - 0.5) * (np.abs(places - 0.5) <= 0.5 - TRIMMED)
    return np.sort(values.T) @ weights / (ndtri(places) @ weights)


@also_in_kernels
def strength_of(t_squared: Floats, freedom: Floats) -> Floats:
    """The squared normal deviate that is as rare as t, by Wallace's (1959) approximation."""
    return freedom * np.log(1 + t_squared / freedom) * ((8 * freedom + 1) / (8 * freedom + 3)) ** 2


def t_of(strength: float, freedom: Floats) -> Floats:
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
            out[draw, c] = strength_of(fitted[rank - 1, c] ** 2 / (first + second), freedom)
    return out
