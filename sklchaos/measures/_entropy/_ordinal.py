"""Ordinal patterns: their distribution, permutation entropy and statistical complexity."""

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice, check_integer, check_length
from sklchaos._core.scales import flat_rows
from sklchaos._core.series import Floats, as_series, embedding_span
from sklchaos.measures._entropy._pattern_counts import count_patterns
from sklchaos.measures._entropy._shannon import complexity_of, entropies
from sklchaos.measures._entropy._ties import estimate_shares

# 10! is 3.6 million patterns, more than any recording can fill.
MAX_PATTERN = 10
TIES = ("estimate", "first")


def ordinal_distribution(
    x: ArrayLike, *, dimension: int = 3, delay: int = 1, ties: str = "estimate"
) -> Floats:
    """How often the samples of a delay vector come in each order [Bandt2002]_.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series.
    dimension : int, default=3
        Samples in a pattern, from 2 to 10.
    delay : int, default=1
        Spacing of those samples.
    ties : {"estimate", "first"}, default="estimate"
        ``"estimate"`` divides a vector with equal samples among the patterns that it fits, in
        proportion to their shares. With ``"first"`` the earlier of two equal samples counts as the
        smaller, as in most other software, and coarsely quantised noise looks regular.

    Returns
    -------
    ndarray of shape (dimension!,)
        The share of each pattern, in the order of ``itertools.permutations(range(dimension))``.
        A pattern lists the ranks of its samples: ``(1, 2, 0)`` is middle, high, low. All NaN if
        the series is flat.

    Examples
    --------
    >>> from sklchaos.measures import ordinal_distribution
    >>> ordinal_distribution([4, 7, 9, 10, 6, 11, 3])
    array([0.4, 0. , 0.2, 0.4, 0. , 0. ])
    """
    return ordinal_shares(as_series(x)[None], dimension, delay, ties)[0]


def permutation_entropy(
    x: ArrayLike,
    *,
    dimension: int = 3,
    delay: int = 1,
    ties: str = "estimate",
    normalize: bool = True,
) -> float:
    """Shannon entropy of the :func:`ordinal_distribution` [Bandt2002]_.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series. It should be several times longer than ``dimension!``.
    dimension, delay, ties
        As in :func:`ordinal_distribution`.
    normalize : bool, default=True
        Whether to divide by the largest possible value, ``log(dimension!)``.

    Returns
    -------
    float
        From 0 (monotonic) to 1 (white noise), or in nats without ``normalize``. NaN if the series
        is flat.

    Examples
    --------
    >>> from sklchaos.measures import permutation_entropy
    >>> round(permutation_entropy([4, 7, 9, 10, 6, 11, 3]), 3)
    0.589
    """
    shares = ordinal_shares(as_series(x)[None], dimension, delay, ties)
    return float(entropies(shares, bool(normalize))[0])


def statistical_complexity(
    x: ArrayLike, *, dimension: int = 4, delay: int = 1, ties: str = "estimate"
) -> float:
    """Permutation entropy times the distance from the patterns of white noise [Rosso2007]_.

    The distance is the Jensen-Shannon divergence of the :func:`ordinal_distribution` from the
    uniform one, as a share of its largest possible value.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series. It should be several times longer than ``dimension!``.
    dimension, delay, ties
        As in :func:`ordinal_distribution`.

    Returns
    -------
    float
        Near 0 for both order and noise, and highest for chaos. NaN if the series is flat.

    Examples
    --------
    >>> from sklchaos.measures import statistical_complexity
    >>> statistical_complexity(range(100))
    0.0
    """
    return complexity_of(ordinal_distribution(x, dimension=dimension, delay=delay, ties=ties))


def pattern_length(dimension: int, delay: int) -> int:
    """Check the pair, and return the samples that one pattern needs."""
    return embedding_span(check_integer("dimension", dimension, 2, MAX_PATTERN), delay) + 1


def ordinal_shares(
    rows: Floats, dimension: int, delay: int, ties: str, weights: Floats | None = None
) -> Floats:
    """The ordinal distribution of each row, with ``weights`` for its delay vectors if given."""
    check_choice("ties", ties, TIES)
    needed = pattern_length(dimension, delay)
    check_length(rows.shape[1], needed, f"dimension={dimension}, delay={delay}")
    settings = int(dimension), int(delay), weights
    shares, has_ties = count_patterns(rows, *settings)
    if ties == "estimate" and len(tied := has_ties.nonzero()[0]):
        estimate_shares(rows, tied, *settings, shares)
    shares[flat_rows(rows)] = np.nan
    return shares
