"""Detrended fluctuation analysis, plain and multifractal."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklchaos._core.checks import check_integer
from sklchaos._core.series import Floats, as_series
from sklchaos.measures._fractal._fluctuations import (
    fluctuation_curves,
    in_safe_units,
    log_moments,
    segment_variances,
)
from sklchaos.measures._fractal._straightness import half_slopes, warn_unless_power_law
from sklchaos.measures._signal import segment_sizes, slope

MAX_DEGREE = 5
MAX_MOMENT = 100


@dataclass(frozen=True, eq=False)
class DFAResult:
    """The result of :func:`dfa`. ``float(result)`` is ``alpha``.

    Attributes
    ----------
    alpha : float
        Slope of the log fluctuation against the log scale.
    scales : ndarray of shape (n_scales,)
        The segment sizes, in samples.
    fluctuations : ndarray of shape (n_scales,)
        The root mean square fluctuation at each scale, in the units of the series.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import dfa
    >>> result = dfa(np.random.default_rng(0).normal(size=5000), scales=[10, 30, 100])
    >>> round(result.alpha, 1), result.fluctuations.shape
    (0.5, (3,))
    """

    alpha: float
    scales: NDArray[np.int64]
    fluctuations: Floats

    @property
    def value(self) -> float:
        """``alpha``, by the name that other estimates have."""
        return self.alpha

    @property
    def half_slopes(self) -> tuple[float, float]:
        """The slopes over the smaller and the larger half of the scales.

        Where they differ much, as for a rhythm or a crossover, no one power law holds, and
        ``alpha`` depends on the scales.
        """
        return half_slopes(self.scales, self.fluctuations)

    def __float__(self) -> float:
        return self.alpha

    def __repr__(self) -> str:
        slopes = "{:.2f} at small scales, {:.2f} at large ones".format(*self.half_slopes)
        return f"DFAResult(alpha={self.alpha:.3f}; {slopes})"


@dataclass(frozen=True, eq=False)
class MultifractalResult:
    """The result of :func:`multifractal_dfa`. ``float(result)`` is ``width``.

    Attributes
    ----------
    width : float
        The range of ``singularities``: near 0 for a monofractal series.
    q : ndarray of shape (n_q,)
        The moments.
    hurst : ndarray of shape (n_q,)
        The generalised Hurst exponent h(q). At ``q=2`` it is the ``alpha`` of :func:`dfa`.
    singularities : ndarray of shape (n_q,)
        The singularity strength h(q) + q h'(q).
    spectrum : ndarray of shape (n_q,)
        The dimension f of the set of times that have each strength.
    scales : ndarray of shape (n_scales,)
        The segment sizes, in samples.
    fluctuations : ndarray of shape (n_q, n_scales)
        The fluctuation of each moment at each scale, in the units of the series.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import multifractal_dfa
    >>> result = multifractal_dfa(np.random.default_rng(0).normal(size=20000), q=[-2, 0, 2])
    >>> result.hurst.round(1), result.width < 0.2
    (array([0.5, 0.5, 0.5]), True)
    """

    width: float
    q: Floats
    hurst: Floats
    singularities: Floats = field(repr=False)
    spectrum: Floats = field(repr=False)
    scales: NDArray[np.int64] = field(repr=False)
    fluctuations: Floats = field(repr=False)

    def __float__(self) -> float:
        return self.width


def dfa(x: ArrayLike, *, scales: Sequence[int] | None = None, degree: int = 1) -> DFAResult:
    """Detrended fluctuation analysis [Peng1994]_.

    The running sum of the series is cut into segments, from both ends, and a polynomial is
    removed from each. What remains grows with the segment size to the power ``alpha``: 0.5 for
    white noise, 1 for pink noise, 1.5 for a random walk. Only below 1 is it a Hurst exponent.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series; at least 64 samples with the default scales.
    scales : sequence of int, optional
        The segment sizes. By default 16, evenly spaced in the log, from 10 to ``time / 4``. A
        warning then says if they are too close together, or if no one power law holds over them.
    degree : int, default=1
        Degree of the polynomial, from 1 to 5.

    Returns
    -------
    DFAResult
        The exponent and the curve it was fitted to. The exponent is NaN if the series is flat.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import dfa
    >>> noise = np.random.default_rng(0).normal(size=20000)
    >>> round(dfa(noise).alpha, 1), round(dfa(noise.cumsum()).alpha, 1)
    (0.5, 1.5)
    """
    series = as_series(x)
    sizes = _sizes(scales, len(series), degree)
    alphas, curves = fluctuation_curves(series[None], sizes, int(degree))
    if scales is None:
        warn_unless_power_law(sizes, curves[0])
    return DFAResult(float(alphas[0]), sizes, curves[0])


def dfa_exponents(rows: Floats, scales: Sequence[int] | None, degree: int) -> Floats:
    """The ``alpha`` of each row."""
    return fluctuation_curves(rows, _sizes(scales, rows.shape[1], degree), int(degree))[0]


def multifractal_dfa(
    x: ArrayLike,
    *,
    q: Sequence[float] = (-5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5),
    scales: Sequence[int] | None = None,
    degree: int = 1,
) -> MultifractalResult:
    """Multifractal detrended fluctuation analysis [Kantelhardt2002]_.

    As :func:`dfa`, with the segments' fluctuations averaged to the power ``q``. Positive moments
    describe the large fluctuations, and negative ones the small. Segments with no fluctuation at
    all are left out of the moments ``q <= 0``.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series; at least 64 samples with the default scales.
    q : sequence of float, default=(-5, -4, ..., 5)
        The moments, from -100 to 100.
    scales, degree
        As in :func:`dfa`.

    Returns
    -------
    MultifractalResult
        The exponents, the singularity spectrum and the curves. All NaN if the series is flat.

    Examples
    --------
    A binomial cascade is multifractal:

    >>> import numpy as np
    >>> from sklchaos.measures import multifractal_dfa
    >>> cascade = 3.0 ** np.bitwise_count(np.arange(2**14))
    >>> round(multifractal_dfa(cascade).width, 1)
    1.6
    """
    moments = check_moments(q)
    (series,), (unit,) = in_safe_units(as_series(x)[None])
    sizes = _sizes(scales, len(series), degree)
    variances = (segment_variances(series, size, int(degree)) for size in sizes.tolist())
    curves, derivatives = np.stack([log_moments(v, moments) for v in variances], axis=-1)
    if scales is None:
        warn_unless_power_law(sizes, fluctuation_curves(series[None], sizes, int(degree))[1][0])
    log_sizes = np.log(sizes)
    hurst = np.array([slope(log_sizes, curve) for curve in curves])
    singularities = np.array([slope(log_sizes, curve) for curve in derivatives])
    return MultifractalResult(
        width=float(np.ptp(singularities)),
        q=moments,
        hurst=hurst,
        singularities=singularities,
        spectrum=moments * (singularities - hurst) + 1,
        scales=sizes,
        fluctuations=np.exp(curves) * unit,
    )


def check_moments(q: Sequence[float]) -> Floats:
    """Return ``q`` as an array of moments."""
    moments = np.array(q, dtype=np.float64, ndmin=1)
    if moments.ndim != 1 or not len(moments) or not (np.abs(moments) <= MAX_MOMENT).all():
        raise ValueError(f"q must be numbers from -{MAX_MOMENT} to {MAX_MOMENT}, got {q!r}.")
    return moments


def _sizes(scales: Sequence[int] | None, length: int, degree: int) -> NDArray[np.int64]:
    """The segment sizes, each with more samples than the polynomial has coefficients."""
    check_integer("degree", degree, maximum=MAX_DEGREE)
    return np.array(segment_sizes(scales, length, smallest=degree + 2))
