"""Weighted permutation entropy."""

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_length
from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, as_series
from sklchaos.measures._entropy._ordinal import ordinal_shares, pattern_length
from sklchaos.measures._entropy._shannon import entropies

# The weight of a vector of equal samples, so that a series with no others is regular, not NaN.
LEAST_WEIGHT = 1e-200


def weighted_permutation_entropy(
    x: ArrayLike,
    *,
    dimension: int = 3,
    delay: int = 1,
    ties: str = "estimate",
    normalize: bool = True,
) -> float:
    """Permutation entropy in which each delay vector counts by its variance [Fadlallah2013]_.

    Large swings and spikes then decide the value, and the noise between them hardly counts.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series. It should be several times longer than ``dimension!``.
    dimension, delay, ties, normalize
        As in :func:`permutation_entropy`.

    Returns
    -------
    float
        From 0 (monotonic) to 1 (white noise), or in nats without ``normalize``. NaN if the series
        is flat.

    Examples
    --------
    >>> from sklchaos.measures import weighted_permutation_entropy
    >>> round(weighted_permutation_entropy([4, 7, 9, 10, 6, 11, 3]), 3)
    0.547
    """
    rows = as_series(x)[None]
    return float(weighted_permutation_entropies(rows, dimension, delay, ties, normalize)[0])


def weighted_permutation_entropies(
    rows: Floats, dimension: int, delay: int, ties: str, normalize: bool = True
) -> Floats:
    """The weighted permutation entropy of each row."""
    needed = pattern_length(dimension, delay)
    check_length(rows.shape[1], needed, f"dimension={dimension}, delay={delay}")
    weights = _variances(rows, np.ptp(rows, axis=1), int(dimension), int(delay))
    return entropies(ordinal_shares(rows, dimension, delay, ties, weights), bool(normalize))


@kernel
def _variances(rows: Floats, ranges: Floats, dimension: int, delay: int) -> Floats:
    """In proportion to each delay vector's variance: the sum of its squared differences."""
    variances = np.full((len(rows), rows.shape[1] - (dimension - 1) * delay), LEAST_WEIGHT)
    for r in range(len(rows)):
        scale = 1 / ranges[r] if ranges[r] else 0.0
        for a in range(dimension):
            for b in range(a):
                later, earlier = rows[r, a * delay :], rows[r, b * delay :]
                for i in range(variances.shape[1]):
                    variances[r, i] += (scale * (later[i] - earlier[i])) ** 2
    return variances
