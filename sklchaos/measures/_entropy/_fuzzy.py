"""Fuzzy entropy."""

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_integer
from sklchaos._core.jit import kernel
from sklchaos._core.scales import flat_rows
from sklchaos._core.series import Floats, as_series, delay_vectors, standardize
from sklchaos.measures._entropy._sample_entropy import check_templates

# Every pair of templates counts: this many samples take about a minute.
MAX_LENGTH = 200_000
MAX_POWER = 4
# Differences taken per kernel call, so that Ctrl-C is heard, and distances held in the cache.
CALL_WORK, TILE = 500_000_000, 1024
# Templates are unalike beyond this exponent. If all are, the entropy is undefined.
FAINTEST = 100.0


def fuzzy_entropy(
    x: ArrayLike,
    *,
    dimension: int = 2,
    delay: int = 1,
    radius: float = 0.2,
    power: int = 2,
    normalize: bool = True,
) -> float:
    r"""Sample entropy with degrees of likeness in place of matches [Chen2007]_.

    The value is :math:`\ln \phi_m - \ln \phi_{m+1}`, where :math:`\phi_m` is the mean of
    :math:`\exp(-d^{power} / radius)` over all pairs of templates of :math:`m` samples. Each
    template has its own mean removed, and :math:`d` is their largest difference. It exists for
    series too short for :func:`sample_entropy`, and changes smoothly with the radius.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series, of at most 200,000 samples.
    dimension : int, default=2
        Samples in a template.
    delay : int, default=1
        Spacing of those samples.
    radius : float, default=0.2
        The width of the likeness.
    power : int, default=2
        The steepness of its edge, from 1 to 4.
    normalize : bool, default=True
        Whether distances are in standard deviations, or else in the units of ``x``.

    Returns
    -------
    float
        The entropy in nats. NaN if the series is flat, or no two templates are at all alike.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import fuzzy_entropy
    >>> round(fuzzy_entropy(np.random.default_rng(0).normal(size=2000)), 1)
    1.4
    """
    rows = as_series(x)[None]
    rows = standardize(rows) if normalize else rows
    return float(fuzzy_entropies(rows, dimension, delay, radius, power)[0])


def fuzzy_entropies(rows: Floats, dimension: int, delay: int, radius: float, power: int) -> Floats:
    """The fuzzy entropy of each row, in its own units."""
    check_templates(rows.shape[1], dimension, delay, radius)
    settings = 1 / radius, check_integer("power", power, maximum=MAX_POWER)
    if rows.shape[1] > MAX_LENGTH:
        raise ValueError(
            f"Fuzzy entropy takes at most {MAX_LENGTH:,} samples, got {rows.shape[1]:,}. Cut the "
            "series into windows with Segmenter."
        )
    count = rows.shape[1] - dimension * delay
    likeness, step = np.zeros((2, len(rows))), max(1, CALL_WORK // (rows.size * dimension))
    for extra, samples in enumerate((rows[:, :-delay], rows)):
        templates = delay_vectors(samples[:, None], dimension + extra, delay)
        templates -= templates.mean(axis=1, keepdims=True)
        for start in range(0, count, step):
            likeness[extra] += _sum_likeness(templates, start, min(start + step, count), *settings)
    defined = (likeness.min(axis=0) > count**2 * np.exp(-FAINTEST)) & ~flat_rows(rows)
    return np.where(defined, np.log(likeness[0] / likeness[1]), np.nan)


@kernel(fastmath={"reassoc", "contract", "nnan", "nsz"})
def _sum_likeness(templates: Floats, start: int, stop: int, scale: float, power: int) -> Floats:
    """For each series, the likeness of the templates ``start`` to ``stop`` with all later ones."""
    n_series, dimension, count = templates.shape
    sums, distances = np.zeros(n_series), np.empty(TILE)
    for r in range(n_series):
        for i in range(start, stop):
            for first in range(i + 1, count, TILE):
                size, total = min(TILE, count - first), 0.0
                for k in range(dimension):
                    others, value = templates[r, k, first:], templates[r, k, i]
                    for j in range(size):
                        distances[j] = max(distances[j] if k else 0.0, abs(others[j] - value))
                for j in range(size):
                    d = distances[j]
                    exponent = scale * d * (d if power > 1 else 1.0) * (d if power > 2 else 1.0)
                    total += _decay(min(exponent * (d if power > 3 else 1.0), FAINTEST))
                sums[r] += total
    return sums


@kernel(inline="always")
def _decay(u: float) -> float:
    """``exp(-u)``, to 10 digits up to 30 and 5 at 100. Unlike the library's, it is vectorised.

    It is Taylor's series at ``-u / 256``, in four independent parts, squared 8 times.
    """
    t = -u / 256
    square = t * t
    low = (1 + t) + square * (1 / 2 + t * (1 / 6))
    high = (1 / 24 + t * (1 / 120)) + square * (1 / 720 + t * (1 / 5040))
    value = low + square * square * high
    for _ in range(8):
        value *= value
    return value
