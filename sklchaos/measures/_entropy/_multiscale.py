"""Entropies of a series at several time scales."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice, check_integers, check_length
from sklchaos._core.series import Floats, as_series, embedding_span, standardize
from sklchaos.measures._entropy._dispersion import dispersion_entropies
from sklchaos.measures._entropy._fuzzy import fuzzy_entropies
from sklchaos.measures._entropy._ordinal import ordinal_shares, pattern_length
from sklchaos.measures._entropy._sample_entropy import check_templates, template_length
from sklchaos.measures._entropy._shannon import entropies
from sklchaos.measures._entropy._template_matches import count_matches
from sklchaos.measures._entropy._weighted_permutation import weighted_permutation_entropies
from sklchaos.measures._signal import GRID, dither_for_radius, round_to_grid

MAX_SCALE = 10_000
OF_TEMPLATES, OF_PATTERNS = ("sample", "fuzzy"), ("permutation", "weighted_permutation")


def multiscale_entropy(
    x: ArrayLike,
    *,
    measure: str = "sample",
    scales: int | Sequence[int] = 5,
    dimension: int | None = None,
    delay: int = 1,
    radius: float = 0.2,
    power: int = 2,
    n_classes: int = 6,
    ties: str = "estimate",
    normalize: bool = True,
    dither: bool | str = "auto",
) -> Floats:
    """An entropy of the means over blocks of each size [Costa2002]_.

    The radius, and the classes of dispersion entropy, stay those of ``x`` itself at every scale.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series, of at most 2,000,000 samples for sample entropy and 200,000 for fuzzy entropy.
    measure : {"sample", "fuzzy", "dispersion", "permutation", "weighted_permutation"}, \
            default="sample"
        Which entropy.
    scales : int or sequence of int, default=5
        The block sizes. One number stands for all sizes from 1 up to it.
    dimension : int, optional
        Block means in a template, word or pattern. The default is 3 for patterns, and otherwise 2.
    delay : int, default=1
        Spacing of those means, in blocks.
    radius, power, n_classes, ties, normalize, dither
        As in the function of that entropy, such as :func:`sample_entropy`, if it has them.

    Returns
    -------
    ndarray of shape (n_scales,)
        The entropies. NaN where the block means are flat or no pair matches.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import multiscale_entropy
    >>> x = np.random.default_rng(0).normal(size=20000)
    >>> multiscale_entropy(x, scales=[1, 4]).round(1)
    array([2.2, 1.5])
    >>> multiscale_entropy(x, measure="dispersion", scales=[1, 4]).round(1)
    array([1. , 0.8])
    """
    check_choice("measure", measure, [*OF_TEMPLATES, "dispersion", *OF_PATTERNS])
    if dimension is None:
        dimension = 3 if measure in OF_PATTERNS else 2
    entropy = Entropy(measure, dimension, delay, radius, power, n_classes, ties, normalize, dither)
    sizes, rows = block_sizes(scales), as_series(x)[None]
    check_length(rows.shape[1], *entropy.length_needed(max(sizes)))
    return entropy.at_scales(rows, sizes)[0]


class Entropy(NamedTuple):
    """One of the entropies that have a multiscale form, with its settings."""

    measure: str
    dimension: int
    delay: int
    radius: float
    power: int
    n_classes: int
    ties: str
    normalize: bool = True
    dither: bool | str = "auto"

    def length_needed(self, scale: int) -> tuple[int, str]:
        """The fewest samples at ``scale``, and what needs them."""
        pair = self.dimension, self.delay
        if self.measure == "dispersion":
            blocks = embedding_span(*pair) + 1
        else:
            blocks = (
                pattern_length(*pair) if self.measure in OF_PATTERNS else template_length(*pair)
            )
        return scale * blocks, f"dimension={self.dimension}, delay={self.delay} at scale {scale}"

    def at_scales(self, rows: Floats, sizes: list[int]) -> Floats:
        """The entropies of each row, a column for each block size."""
        if self.measure == "sample":
            check_templates(rows.shape[1] // max(sizes), self.dimension, self.delay, self.radius)
            rows = dither_for_radius(rows, self.radius, self.normalize, self.dither)
        if self.measure in OF_PATTERNS:
            z = standardize(rows) if max(sizes) > 1 else rows
            # Blocks with the same sum must tie, in whatever order it was added up.
            means = (round_to_grid(block_means(z, s), GRID) if s > 1 else rows for s in sizes)
        else:
            z = standardize(rows) if self.normalize or self.measure == "dispersion" else rows
            means = (block_means(z, size) for size in sizes)
        return np.column_stack([self._of(coarse) for coarse in means])

    def _of(self, rows: Floats) -> Floats:
        pair = self.dimension, self.delay
        if self.measure == "sample":
            return count_matches(rows, *pair, self.radius).sample_entropy()
        if self.measure == "fuzzy":
            return fuzzy_entropies(rows, *pair, self.radius, self.power)
        if self.measure == "dispersion":
            return dispersion_entropies(rows, *pair, self.n_classes, self.normalize)
        if self.measure == "permutation":
            return entropies(ordinal_shares(rows, *pair, self.ties), bool(self.normalize))
        return weighted_permutation_entropies(rows, *pair, self.ties, self.normalize)


def block_sizes(scales: int | Sequence[int]) -> list[int]:
    """Check ``scales``, and spell out a single number as all sizes up to it."""
    sizes = check_integers("scales", scales, maximum=MAX_SCALE)
    return sizes if np.ndim(scales) else list(range(1, sizes[0] + 1))


def block_means(rows: Floats, size: int) -> Floats:
    """Means of the whole, disjoint blocks of ``size`` samples in each row."""
    whole = rows.shape[1] - rows.shape[1] % size
    return rows[:, :whole].reshape(len(rows), -1, size).mean(axis=2)
