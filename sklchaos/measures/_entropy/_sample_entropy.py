"""Sample and approximate entropy."""

from numpy.typing import ArrayLike

from sklchaos._core.checks import check_length, check_positive
from sklchaos._core.series import as_series, embedding_span
from sklchaos.measures._entropy._template_matches import Matches, count_matches
from sklchaos.measures._signal import dither_for_radius


def sample_entropy(
    x: ArrayLike,
    *,
    dimension: int = 2,
    delay: int = 1,
    radius: float = 0.2,
    normalize: bool = True,
    dither: bool | str = "auto",
) -> float:
    r"""Sample entropy: how often runs that match stop matching at the next sample.

    The value is :math:`-\ln(A / B)`, where :math:`B` pairs of templates match over ``dimension``
    samples and :math:`A` of them match over one more [Richman2000]_.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series, of at most 2,000,000 samples.
    dimension : int, default=2
        Samples in a template.
    delay : int, default=1
        Spacing of those samples.
    radius : float, default=0.2
        Templates match if no two of their samples differ by more than this.
    normalize : bool, default=True
        Whether ``radius`` is in standard deviations, or else in the units of ``x``.
    dither : bool or "auto", default="auto"
        Spread quantised values over their step with fixed random noise, so that the value does not
        jump as the radius passes a step. ``"auto"`` does so if the steps are coarse beside the
        radius. False gives the numbers of other software.

    Returns
    -------
    float
        The entropy in nats. NaN if the series is flat or no pair matches.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import sample_entropy
    >>> round(sample_entropy(np.random.default_rng(0).normal(size=5000)), 1)
    2.2
    """
    return float(_matches(x, dimension, delay, radius, normalize, dither).sample_entropy())


def approximate_entropy(
    x: ArrayLike,
    *,
    dimension: int = 2,
    delay: int = 1,
    radius: float = 0.2,
    normalize: bool = True,
    dither: bool | str = "auto",
) -> float:
    r"""Approximate entropy, the forerunner of :func:`sample_entropy`.

    The value is :math:`\Phi_m - \Phi_{m+1}`, where :math:`\Phi_m` is the mean log share of the
    templates of :math:`m` samples that match each one [Pincus1991]_. A template matches itself,
    which makes short series look more regular than they are.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series, of at most 2,000,000 samples.
    dimension, delay, radius, normalize, dither
        As in :func:`sample_entropy`.

    Returns
    -------
    float
        The entropy in nats. NaN if the series is flat.

    Examples
    --------
    >>> from sklchaos.measures import approximate_entropy
    >>> abs(approximate_entropy([85, 80, 89] * 17)) < 0.001
    True
    """
    return float(_matches(x, dimension, delay, radius, normalize, dither).approximate_entropy())


def _matches(
    x: ArrayLike, dimension: int, delay: int, radius: float, normalize: bool, dither: bool | str
) -> Matches:
    series = as_series(x)
    check_templates(len(series), dimension, delay, radius)
    (series,) = dither_for_radius(series[None], radius, normalize, dither)
    return count_matches(series, dimension, delay, radius, normalize)


def template_length(dimension: int, delay: int) -> int:
    """Check the pair, and return the samples that two templates need to be extended."""
    return embedding_span(dimension, delay) + delay + 2


def check_templates(length: int, dimension: int, delay: int, radius: float) -> None:
    """Refuse bad settings, or a series that is too short for them."""
    check_positive("radius", radius)
    check_length(length, template_length(dimension, delay), f"dimension={dimension}, delay={delay}")
