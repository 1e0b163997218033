"""What skewed values do to a t statistic, and how to take that out.

A small sample of skewed values often misses the long tail. Its mean and its spread are then both
too small, so t has a long tail of its own, on the other side. To first order its quantiles there
are ``q * (1 + bend * q)``, where ``q`` are Student's (Johnson, 1978). The short side is left as it
is. Two groups of one size and spread bend t in opposite ways, which cancel.
"""

import numpy as np

from sklchaos._core.series import Floats, Indices

# The L-skewness of normal values has a variance of so much over n.
CHANCE_VARIANCE = 0.2
# A skew begins to count at so many standard errors, and counts in full from one more.
BY_CHANCE = 2.0
# Johnson's term is a third of the skewness, and that of log-normal values is 6 to 13 times their
# L-skewness.
BEND = 4.0
# A group's spread is the mean distance from the end of its short side, up to this quantile.
SHORT_SIDE = 0.75
# Its log has a variance of about 1 / n. Spreads count as equal within so many standard errors.
# Beyond that their ratio counts by degrees, as a sharp step must either miss many or cost power.
EQUAL_SPREADS = 1.2
# Values that differ by less than this share of the range are tied.
TIED = 1e-9


def skew_of(residuals: Floats, strata: Indices) -> Floats:
    """Each column's L-skewness (Hosking, 1990) over the groups, or 0 where it may be chance.

    Unlike the third moment, it shows in a sample that has missed the tail.
    """
    total, weight = np.zeros((2, residuals.shape[1]))
    for stratum in np.unique(strata):
        ordered = np.sort(residuals[strata == stratum].T)
        n, ranks = ordered.shape[1], np.arange(ordered.shape[1])
        below = ranks / (n - 1)
        scale = ordered @ (2 * below - 1)
        third = ordered @ (6 * below * ((ranks - 1) / (n - 2) - 1) + 1)
        counts = (n - 2) * (ordered[:, -1] > ordered[:, 0])
        total += counts * third / np.where(counts, scale, 1)
        weight += counts
    skew = total / np.maximum(weight, 1)
    return skew * np.clip(np.abs(skew) * np.sqrt(weight / CHANCE_VARIANCE) - BY_CHANCE, 0, 1)


def _spread_ratio(residuals: Floats, strata: Indices, skew: Floats) -> Floats:
    """The second group's spread over the first's in skewed columns, or 1 where they may be equal.

    They are compared on the short side, which a missed tail does not change.
    """
    ratio, skewed = np.ones(len(skew)), np.flatnonzero(np.abs(skew) > 0)
    if strata.any():
        turned = residuals[:, skewed] * np.sign(skew[skewed])
        ordered = (np.sort(turned[strata == group].T) for group in (0, 1))
        first, second = (x[:, 1 : round(SHORT_SIDE * len(x.T))].mean(1) - x[:, 0] for x in ordered)
        # The short side of rare counts is all ties, and shows no spread.
        is_known = np.minimum(first, second) > TIED * np.ptp(turned, axis=0)
        ratio[skewed] = np.divide(second, first, out=np.ones(len(first)), where=is_known)
    chance = EQUAL_SPREADS**2 * np.sum(1 / np.bincount(strata))
    return ratio ** (1 - chance / np.maximum(np.log(ratio) ** 2, chance))


def bend_of(weights: Floats, residuals: Floats, strata: Indices, skew: Floats) -> Floats:
    """The bend of the t of a weighted sum of the values. A positive one is in t's lower tail."""
    ratio = _spread_ratio(residuals, strata, skew)
    cubes, squares = (np.bincount(strata, weights**power, 2) for power in (3, 2))
    lean = (cubes[0] + cubes[1] * ratio**3) / (squares[0] + squares[1] * ratio**2) ** 1.5
    return BEND * skew * lean


def straightened(t: Floats, bend: Floats) -> Floats:
    """The size of the quantile of Student's law that ``bend`` moves out to ``t``."""
    return 2 * np.abs(t) / (1 + np.sqrt(1 + 4 * np.maximum(-bend * t, 0)))
