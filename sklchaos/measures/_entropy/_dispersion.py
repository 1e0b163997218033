"""Dispersion entropy."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from sklchaos._core.checks import check_integer, check_length
from sklchaos._core.jit import kernel
from sklchaos._core.scales import flat_rows
from sklchaos._core.series import Floats, as_series, embedding_span, standardize
from sklchaos.measures._entropy._shannon import entropies
from sklchaos.measures._signal import GRID

MAX_CLASSES, MAX_WORDS = 100, 10_000_000


def dispersion_entropy(
    x: ArrayLike, *, dimension: int = 2, delay: int = 1, n_classes: int = 6, normalize: bool = True
) -> float:
    """Shannon entropy of the words that the classes of successive samples spell [Rostaghi2016]_.

    The classes are equally likely under a normal distribution with the mean and the standard
    deviation of the series. Unlike permutation entropy, this sees the sizes of the samples.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series. It should be several times longer than ``n_classes ** dimension``.
    dimension : int, default=2
        Samples in a word.
    delay : int, default=1
        Spacing of those samples.
    n_classes : int, default=6
        From 2 to 100. There may be 10 million possible words.
    normalize : bool, default=True
        Whether to divide by the largest possible value, ``log(n_classes ** dimension)``.

    Returns
    -------
    float
        Up to 1 (normal white noise), or in nats without ``normalize``. NaN if the series is flat.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import dispersion_entropy
    >>> round(dispersion_entropy(np.random.default_rng(0).normal(size=5000)), 2)
    1.0
    """
    z = standardize(as_series(x))[None]
    return float(dispersion_entropies(z, dimension, delay, n_classes, normalize)[0])


def count_words(n_classes: int, dimension: int) -> int:
    """Check the pair, and return the number of possible words."""
    embedding_span(dimension, 1)
    n_words = check_integer("n_classes", n_classes, 2, MAX_CLASSES) ** int(dimension)
    if n_words > MAX_WORDS:
        raise ValueError(
            f"n_classes={n_classes} and dimension={dimension} give over {MAX_WORDS:,} possible "
            "words, more than a series can fill. Lower either."
        )
    return n_words


def dispersion_entropies(
    z: Floats, dimension: int, delay: int, n_classes: int, normalize: bool = True
) -> Floats:
    """The dispersion entropy of each row, under the classes of the standard normal distribution."""
    n_words, span = count_words(n_classes, dimension), embedding_span(dimension, delay)
    check_length(z.shape[1], span + 1, f"dimension={dimension}, delay={delay}")
    # A sample at the mean belongs to the class above it, however the mean was rounded.
    edges = ndtri(np.arange(1, n_classes) / n_classes) - GRID
    values = entropies(_word_shares(z, edges, int(dimension), int(delay), n_words), bool(normalize))
    values[flat_rows(z)] = np.nan
    return values


@kernel
def _word_shares(z: Floats, edges: Floats, dimension: int, delay: int, n_words: int) -> Floats:
    shares, points = np.zeros((len(z), n_words)), z.shape[1] - (dimension - 1) * delay
    classes = np.empty(z.shape[1], np.uint32)
    for r in range(len(z)):
        classes[:] = 0
        for edge in edges:
            for i in range(len(classes)):
                classes[i] += z[r, i] >= edge
        for i in range(points):
            word = 0
            for k in range(dimension):
                word = word * (len(edges) + 1) + classes[np.uintp(i + k * delay)]
            shares[r, np.uintp(word)] += 1
    return shares / points
