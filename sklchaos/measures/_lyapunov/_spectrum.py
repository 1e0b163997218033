"""All the Lyapunov exponents of a series, and the dimension that they imply."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import integer_or_auto
from sklchaos._core.series import Floats, dt_of
from sklchaos.measures._lyapunov._automatic import Estimate, estimate_exponent
from sklchaos.measures._lyapunov._model import (
    NOISY,
    ROWS_PER_COORDINATE,
    check_coordinates,
    sample,
)
from sklchaos.measures._lyapunov._plan import make_plan, prepare_series
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._state_space import fit_dynamics, fit_through_noise, mean_stretching

MAX_AUTO_COORDINATES = 6
# The lowest dimension is tried first whose error is small, or within this factor of the best.
ADEQUATE = 1.5
# Errors of this many standard deviations, beyond measurement noise, are wider than an attractor's
# thin layers. The model then misses how fast those are pressed together.
MAX_MISFIT = 0.08
# On known systems, a contraction that the model cannot resolve was off by up to this factor.
UNRESOLVED = 5.0


@dataclass(frozen=True, eq=False)
class LyapunovSpectrumResult:
    """The Lyapunov exponents estimated from a series.

    Attributes
    ----------
    exponents : ndarray
        One per coordinate of the state, largest first, in nats per unit of ``dt``.
    intervals : ndarray of shape (exponents, 2)
        A 95% interval for each. That of a contraction spans up to a factor of five either way,
        if it presses the attractor thinner than the noise within one cycle. The intervals also
        allow for spurious exponents, which delay coordinates can add.
    standard_errors : ndarray
        A quarter of each interval's width.
    kaplan_yorke_dimension : float
        See :func:`kaplan_yorke_dimension`.
    kaplan_yorke_interval : tuple of float
        The dimensions that follow from the lower and the upper ends of the intervals.
    reason : str or None
        Why those above are NaN, or None if they are not.
    dimension, delay : int
        The embedding that was used.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import lyapunov_spectrum
    >>> lyapunov_spectrum(np.random.default_rng(0).normal(size=500), dimension=2).exponents
    array([nan, nan])
    """

    exponents: Floats
    intervals: Floats
    standard_errors: Floats
    kaplan_yorke_dimension: float
    kaplan_yorke_interval: tuple[float, float]
    reason: str | None
    dimension: int
    delay: int


def lyapunov_spectrum(
    x: ArrayLike,
    dt: float | None = None,
    *,
    dimension: int | str = "auto",
    delay: int | str = "auto",
) -> LyapunovSpectrumResult:
    """Estimate every Lyapunov exponent from the Jacobians of a fitted model.

    One smooth map is fitted to the whole series, and the exponents are the growth rates of the
    product of its Jacobians along the orbit [Eckmann1986]_. The first is that of
    :func:`largest_lyapunov`. All are NaN, with the reason, if that is NaN, if a flow has no
    exponent near zero, or if the model forecasts too roughly to see the contraction. Negative
    exponents are the least certain, and a dimension above the system's own adds spurious ones.

    This function takes a series. :func:`sklchaos.datasets.lyapunov_spectrum` takes equations.

    Parameters
    ----------
    x : array-like of shape (time,) or (channels, time)
        The series. Several channels form one state.
    dt : float, optional
        The sampling interval, which sets the unit of the exponents: by default a Recording's, or 1.
    dimension : int or "auto", default="auto"
        The embedding dimension. ``"auto"`` is the lowest that forecasts well, with three
        coordinates at least for a flow. The state may have 20.
    delay : int or "auto", default="auto"
        The delay and the step of the map, in samples: 1 for a map, an eighth of a cycle for a flow.

    Returns
    -------
    LyapunovSpectrumResult
        The exponents in nats per unit of ``dt``, and the Kaplan-Yorke dimension.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.measures import lyapunov_spectrum
    >>> spectrum = lyapunov_spectrum(simulate("henon", 2000)[0])
    >>> spectrum.exponents.round(1), round(spectrum.kaplan_yorke_dimension, 1)
    (array([ 0.4, -1.6]), 1.3)
    """
    dt = dt_of(x, dt)
    embedding = integer_or_auto("dimension", dimension), integer_or_auto("delay", delay)
    z = prepare_series(x, *embedding)
    check_coordinates(embedding[0], z)
    largest = estimate_exponent(z, make_plan(z, None, None, transverse=True), use_events=False)
    (low, exponents, high), size, step = _fit_spectrum(z, largest, *embedding)
    reason = largest.reason or (Reason.TOO_ROUGH if np.isnan(exponents[0]) else None)
    return LyapunovSpectrumResult(
        exponents=exponents / dt,
        intervals=np.c_[low, high] / dt,
        standard_errors=(high - low) / (4 * dt),
        kaplan_yorke_dimension=kaplan_yorke_dimension(exponents),
        kaplan_yorke_interval=(kaplan_yorke_dimension(low), kaplan_yorke_dimension(high)),
        reason=reason and reason.value,
        dimension=size,
        delay=step,
    )


def _fit_spectrum(
    z: Floats, largest: Estimate, dimension: int | None, delay: int | None
) -> tuple[Floats, int, int]:
    """Exponents per sample between their bounds, and the lowest embedding that fits well."""
    z, stride, step = sample(z, largest.curve.plan, delay)
    is_flow = largest.curve.plan.is_flow
    lowest = -(-3 // len(z)) if is_flow else 1
    highest = min(MAX_AUTO_COORDINATES, z.shape[1] // (ROWS_PER_COORDINATE * stride)) // len(z)
    dimensions = [dimension] if dimension else range(lowest, max(lowest, highest) + 1)
    season = largest.growth.season if largest.growth else 0.0
    tried = [] if largest.reason else dimensions
    fits = [fit_through_noise(fit_dynamics(z, k, stride, 2, season), z) for k in tried]
    # Unlike a forecast's error, these are not inflated by the model's own stretching of the noise.
    noises = [np.hypot(np.nan_to_num(fit.measurement_noise), fit.shocks) + 1e-12 for fit in fits]
    for fit, noise in zip(fits, noises, strict=True):
        is_rough = fit.shocks > MAX_MISFIT and fit.states.shape[1] > 1 + 2 * bool(season)
        if is_rough or noise > max(NOISY, ADEQUATE * min(noises)):
            continue
        jacobians = fit.evaluate(fit.states).jacobians[0]
        found = np.array(mean_stretching(jacobians, stride, jacobians.shape[2])) / step
        rates, errors = found[:, np.argsort(-found[0])]
        # An error along a flow's path neither grows nor fades, so one exponent is known to be zero.
        stray = np.abs(rates[1:]).min(initial=np.inf) if is_flow else 0
        if stray < abs(rates[0]) / 2:
            cycle = 8 * largest.curve.plan.turn if is_flow else step
            errors = np.hypot(errors, np.hypot(stray, rates[0] - largest.exponent))
            thinning = np.minimum(rates, 0) * cycle / np.log(min(noise, 0.5))
            bounded = _with_bounds(rates, errors, thinning, largest)
            # Delays may add coordinates that the system lacks, each with a spurious exponent. A
            # true exponent is then found up to that many places further down.
            spare = max(0, len(rates) - max(len(z), 2 + is_flow))
            places = np.minimum(np.arange(1 + is_flow, len(rates)) + spare, len(rates) - 1)
            bounded[0, 1 + is_flow :] = bounded[0, places]
            return bounded, len(rates) // len(z), step
    return np.full((3, dimensions[0] * len(z)), np.nan), dimensions[0], step


def _with_bounds(rates: Floats, errors: Floats, thinning: Floats, largest: Estimate) -> Floats:
    """``thinning`` is 1 for a contraction that presses a layer as thin as the noise in one cycle.

    A model can only guess at thinner layers, so its error is then a factor and no difference.
    """
    factors = UNRESOLVED ** np.minimum(thinning, 1) ** 1.5
    reach = np.hypot(2 * errors, np.ptp(largest.interval) / 2)
    bounded = np.array([rates * factors - reach, rates, rates / factors + reach])
    bounded[:, 0] = largest.interval[0], largest.exponent, largest.interval[1]
    return np.minimum(bounded, bounded[:, :1])


def kaplan_yorke_dimension(exponents: ArrayLike) -> float:
    r"""Compute the dimension of an attractor from its Lyapunov exponents [Kaplan1979]_.

    With the exponents in falling order and :math:`j` the most of them whose sum is not negative,
    :math:`D = j + (\lambda_1 + \dots + \lambda_j) / |\lambda_{j+1}|`.

    Parameters
    ----------
    exponents : array-like of shape (exponents,)
        The spectrum, in any order.

    Returns
    -------
    float
        0 if all exponents are negative, their number if their sum is not, and NaN if any is NaN.

    Examples
    --------
    >>> from sklchaos.measures import kaplan_yorke_dimension
    >>> round(kaplan_yorke_dimension([0.906, 0.0, -14.572]), 3)  # Lorenz
    2.062
    """
    values = np.asarray(exponents, dtype=np.float64)
    if values.ndim != 1 or not len(values):
        raise ValueError(f"exponents must be one list of numbers, got shape {values.shape}.")
    if np.isnan(values).any():
        return np.nan
    falling = np.sort(values)[::-1]
    j = int(np.sum(np.cumsum(falling) >= 0))
    return float(j if j == len(falling) else j + falling[:j].sum() / -falling[j])
