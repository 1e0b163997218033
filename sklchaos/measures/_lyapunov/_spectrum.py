"""All the Lyapunov exponents of a series, and the dimension that they imply."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import integer_or_auto
from sklchaos._core.series import Floats, dt_of
from sklchaos.measures._lyapunov._automatic import Estimate, estimate_exponent
from sklchaos.measures._lyapunov._fit import T_QUANTILE
from sklchaos.measures._lyapunov._model import (
    ROWS_PER_COORDINATE,
    check_coordinates,
    sample,
)
from sklchaos.measures._lyapunov._plan import make_plan, prepare_series
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._state_space import fit_dynamics, fit_through_noise, mean_stretching

MAX_AUTO_COORDINATES = 6
# The lowest dimension is tried first whose error is within this factor of the best, or is this
# many standard deviations.
ADEQUATE, EXACT = 1.5, 0.01
# The largest exponent must agree with ``largest_lyapunov`` within this factor.
AGREEMENT = 1.3
# Errors of this many standard deviations, beyond measurement noise, are wider than an attractor's
# thin layers. The model then misses how fast those are pressed together.
MAX_MISFIT = 0.08
# The relative error of a contraction, on known systems, where the model resolves it and where not.
CONTRACTION_ERRORS = (0.1, 0.5)


@dataclass(frozen=True, eq=False)
class LyapunovSpectrumResult:
    """The Lyapunov exponents estimated from a series.

    Attributes
    ----------
    exponents : ndarray
        One per coordinate of the state, largest first, in nats per unit of ``dt``.
    standard_errors : ndarray
        From the spread over eight stretches of the series, the error of :func:`largest_lyapunov`
        and the model's gap to it. That of a negative exponent is half its size or more, unless the
        series is so clean and the contraction so slow that the model can follow it.
    kaplan_yorke_dimension : float
        See :func:`kaplan_yorke_dimension`.
    kaplan_yorke_interval : tuple of float
        The dimensions that follow if all exponents are two standard errors lower, or higher.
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
    :func:`largest_lyapunov`. All are NaN, with the reason, if that is NaN, if the model's own
    differs from it by more than 30%, if a flow has no exponent near zero, or if the model forecasts
    too roughly to see the contraction. Negative exponents are the least certain, and a dimension
    above the system's own adds spurious ones.

    This function takes a series. :func:`sklchaos.datasets.lyapunov_spectrum` takes equations.

    Parameters
    ----------
    x : array-like of shape (time,) or (channels, time)
        The series. Several channels form one state.
    dt : float, optional
        The sampling interval, which sets the unit of the exponents: by default a Recording's, or 1.
    dimension : int or "auto", default="auto"
        The embedding dimension. ``"auto"`` is the lowest that forecasts well and gives the right
        largest exponent, with three coordinates at least for a flow. The state may have 20.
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
    exponents, errors, size, step = _fit_spectrum(z, largest, *embedding)
    reason = largest.reason or (Reason.DISAGREE if np.isnan(exponents[0]) else None)
    low, high = (kaplan_yorke_dimension(exponents + shift * errors) for shift in (-2, 2))
    return LyapunovSpectrumResult(
        exponents=exponents / dt,
        standard_errors=errors / dt,
        kaplan_yorke_dimension=kaplan_yorke_dimension(exponents),
        kaplan_yorke_interval=(low, high),
        reason=reason and reason.value,
        dimension=size,
        delay=step,
    )


def _fit_spectrum(
    z: Floats, largest: Estimate, dimension: int | None, delay: int | None
) -> tuple[Floats, Floats, int, int]:
    """Exponents per sample, their errors, and the lowest embedding that fits ``largest``."""
    z, stride, step = sample(z, largest.curve.plan, delay)
    is_flow = largest.curve.plan.is_flow
    lowest = -(-3 // len(z)) if is_flow else 1
    highest = min(MAX_AUTO_COORDINATES, z.shape[1] // (ROWS_PER_COORDINATE * stride)) // len(z)
    dimensions = [dimension] if dimension else range(lowest, max(lowest, highest) + 1)
    season = largest.growth.season if largest.growth else 0.0
    fits = [] if largest.reason else [fit_dynamics(z, k, stride, 2, season) for k in dimensions]
    for fit in fits:
        if fit.model.error > max(EXACT, ADEQUATE * min(each.model.error for each in fits)):
            continue
        refined = fit_through_noise(fit, z)
        if refined.shocks > MAX_MISFIT and fit.states.shape[1] > 1 + 2 * bool(season):
            continue
        jacobians = refined.evaluate(refined.states).jacobians[0]
        rates, errors = mean_stretching(jacobians, stride, jacobians.shape[2])
        order = np.argsort(-rates)
        rates, errors = rates[order] / step, errors[order] / step
        # An error along a flow's path neither grows nor fades, so one exponent is known to be zero.
        stray = np.abs(rates[1:]).min(initial=np.inf) if is_flow and not dimension else 0
        if 1 / AGREEMENT < rates[0] / largest.exponent < AGREEMENT and stray < abs(rates[0]) / 2:
            # In a flow, what is pressed by a nat in each step is soon thinner than any model.
            is_rough = (fit.model.error > EXACT) | (is_flow & (rates * step < -1))
            unseen = np.take(CONTRACTION_ERRORS, is_rough) * np.r_[0, np.minimum(rates[1:], 0)]
            shared = rates[0] - largest.exponent, np.ptp(largest.interval) / 2 / T_QUANTILE, stray
            errors = np.sqrt(errors**2 + unseen**2 + np.sum(np.square(shared)))
            rates = np.r_[largest.exponent, np.minimum(rates[1:], largest.exponent)]
            return rates, errors, len(rates) // len(z), step
    unknown = np.full(dimensions[0] * len(z), np.nan)
    return unknown, unknown, dimensions[0], step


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
