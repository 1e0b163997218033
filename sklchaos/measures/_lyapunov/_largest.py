"""The largest Lyapunov exponent of a series."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from sklchaos._core.checks import check_choice, check_integer, integer_or_auto
from sklchaos._core.series import Floats, dt_of
from sklchaos.measures._lyapunov._automatic import Estimate, estimate_exponent
from sklchaos.measures._lyapunov._fit import fit_given_range
from sklchaos.measures._lyapunov._model import check_coordinates
from sklchaos.measures._lyapunov._plan import make_plan, prepare_series
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._state_space import BLOCKS

METHODS = ("auto", "transverse", "rosenstein", "kantz", "jacobian")
KANTZ_NEIGHBORS = 5


@dataclass(frozen=True, eq=False)
class LyapunovResult:
    """An estimate of the largest Lyapunov exponent. ``float(result)`` is the exponent.

    Attributes
    ----------
    exponent : float
        In nats per unit of ``dt``. Negative for a stable map that noise drives, and NaN if none can
        be measured.
    interval : tuple of float
        A 95% interval for the exponent; see :doc:`/guide/lyapunov`.
    reason : str or None
        Why the exponent is NaN, or None if it is not.
    fit_range : tuple of float
        The first and the last lag of the scaling region, in samples. NaN if there is none.
    lags : ndarray
        The lags of the divergence curve, in samples. ``lags * dt`` is time.
    divergence : ndarray
        The mean log distance of neighbours at each lag, in standard deviations per coordinate.
    dimension, delay, theiler : int
        The embedding and the Theiler window that were used.
    dt : float
        The sampling interval.
    method : str
        The method.
    sequence : {"intervals", "heights", "depths"} or None
        If the series is one waveform over and over, the sequence of its events that was measured in
        its place. ``dimension`` then counts events, and all durations are still in samples.
    dynamic_noise : float
        What the fitted model cannot forecast at each step, beyond measurement noise, as a share of
        the series' standard deviation: noise in the dynamics, or variables that the model lacks.
        NaN if there is no exponent, or for several channels.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import largest_lyapunov
    >>> result = largest_lyapunov(np.sin(np.arange(2000) / 5))
    >>> result.exponent, result.reason
    (nan, 'Neighbouring trajectories do not move apart: ...')
    """

    exponent: float
    interval: tuple[float, float]
    reason: str | None
    fit_range: tuple[float, float]
    lags: Floats = field(repr=False)
    divergence: Floats = field(repr=False)
    dimension: int
    delay: int
    theiler: int
    dt: float
    method: str
    sequence: str | None = None
    dynamic_noise: float = np.nan

    def __float__(self) -> float:
        return self.exponent


def largest_lyapunov(
    x: ArrayLike,
    dt: float | None = None,
    *,
    method: str = "auto",
    dimension: int | str = "auto",
    delay: int | str = "auto",
    theiler: int | str = "auto",
    horizon: int | str = "auto",
    fit_range: tuple[int, int] | str = "auto",
    n_references: int | str = "auto",
) -> LyapunovResult:
    r"""Estimate the largest Lyapunov exponent, the rate at which close trajectories part.

    Two estimates check each other: the growth of errors in a model that is fitted to the whole
    series, and the slope of :math:`\langle \ln d(t) \rangle`, the mean log distance of neighbouring
    states after a time :math:`t`. Every setting is chosen from the series unless it is given. A
    stable nonlinear map that noise drives has a negative exponent. That of other noise, and of
    periodic and quasi-periodic signals, is NaN, with the reason. So is that of beats or spikes at
    random times; if their times or sizes are chaotic, the exponent is that of their sequence. See
    :doc:`/guide/lyapunov`.

    Parameters
    ----------
    x : array-like of shape (time,) or (channels, time)
        The series. Several channels are standardised one by one and form one state.
    dt : float, optional
        The sampling interval, which sets the unit of the exponent: by default a Recording's, or 1.
    method : {"auto", "transverse", "rosenstein", "kantz", "jacobian"}, default="auto"
        ``"auto"`` weighs ``"jacobian"`` and ``"transverse"``, and is the most accurate.
        ``"jacobian"`` multiplies the fitted model's Jacobians along the series [Eckmann1986]_.
        ``"rosenstein"`` follows each state's nearest neighbour [Rosenstein1993]_. ``"transverse"``
        does too, but smooths a flow and measures the distance across its path only. ``"kantz"``
        takes the root mean square distance to five neighbours, after [Kantz1994]_. A single
        method is refused wherever ``"auto"`` is, or if it is far from it.
    dimension : int or "auto", default="auto"
        The embedding dimension of the curve, or with ``"jacobian"`` that of the model.
    delay : int or "auto", default="auto"
        The embedding delay in samples: 1 for a map, about a sixth of a cycle for a flow.
    theiler : int or "auto", default="auto"
        States with ``abs(i - j) < theiler`` are no neighbours; see :func:`choose_theiler`.
    horizon : int or "auto", default="auto"
        For how many samples pairs are followed.
    fit_range : (int, int) or "auto", default="auto"
        The first and the last lag to fit, in samples. The slope over a given range is returned as
        it is, with no correction for noise or glitches, and no test.
    n_references : int or "auto", default="auto"
        How many states, spread over the series, are paired and followed: by default 1,000.

    Returns
    -------
    LyapunovResult
        The exponent in nats per unit of ``dt``, its interval, the curve and the fitted range.

    Examples
    --------
    >>> from sklchaos.measures import largest_lyapunov
    >>> x = [0.3]
    >>> for _ in range(2000):
    ...     x.append(4 * x[-1] * (1 - x[-1]))
    >>> round(largest_lyapunov(x).exponent, 2)  # ln 2
    0.69
    """
    check_choice("method", method, METHODS)
    dt = dt_of(x, dt)
    embedding = integer_or_auto("dimension", dimension), integer_or_auto("delay", delay)
    window, reach = (
        integer_or_auto("theiler", theiler, minimum=0),
        integer_or_auto("horizon", horizon, minimum=2),
    )
    references = integer_or_auto("n_references", n_references, minimum=BLOCKS)
    region = _check_fit_range(fit_range, reach, method)
    reach = reach or (region[1] if region else None)
    z = prepare_series(x, *embedding, reach, bridged=region is None)

    by_jacobians = method == "jacobian"
    if by_jacobians:
        check_coordinates(embedding[0], z)
    curve_embedding = (None, None) if by_jacobians else embedding
    plan = make_plan(z, *curve_embedding, transverse=method not in ("rosenstein", "kantz"))
    plan = plan._replace(
        theiler=plan.theiler if window is None else max(1, window), horizon=reach or plan.horizon
    )
    k = KANTZ_NEIGHBORS if method == "kantz" else 1
    if region:
        curve = fit_given_range(plan, k, references, region)
        low, slope, high = curve.fit.slope + curve.fit.error * stdtrit(
            BLOCKS - 1, [0.025, 0.5, 0.975]
        )
        return to_result(Estimate(curve, curve.fit.reason, slope, (low, high)), dt, method)
    # Settings that are given in samples cannot be applied to a sequence of events.
    use_events = not any((*embedding, window, reach))
    model_embedding = embedding if by_jacobians else (None, None)
    estimate = estimate_exponent(z, plan, k, references, use_events, model_embedding)
    return to_result(estimate if method == "auto" else _alone(estimate, by_jacobians), dt, method)


def _alone(estimate: Estimate, by_jacobians: bool) -> Estimate:
    """One method's own exponent, with an interval that holds the weighed estimate's."""
    fit, growth = estimate.curve.fit, estimate.growth
    if estimate.reason or not growth or (by_jacobians and estimate.exponent < 0):
        return estimate
    if not by_jacobians and (fit.reason or estimate.exponent < 0):
        return estimate.refused(fit.reason or Reason.UNCONFIRMED)
    own = (growth.along_series / growth.step if by_jacobians else fit.slope) / estimate.step
    return estimate.around(own, estimate.margin + abs(np.log(own / estimate.exponent)))


def to_result(estimate: Estimate, dt: float, method: str = "auto") -> LyapunovResult:
    (plan, dimension, fit, _), step, growth = estimate.curve, estimate.step, estimate.growth
    delay, (start, stop) = plan.delay, fit.region
    if growth and method == "jacobian":
        dimension, delay = growth.dimension, growth.step
    shows_growth = not (fit.reason or estimate.reason) and (estimate.exponent > 0 or not growth)
    has_noise = growth and not estimate.reason and not np.isnan(growth.measurement_noise)
    return LyapunovResult(
        exponent=float(estimate.exponent / dt),
        interval=(float(estimate.interval[0] / dt), float(estimate.interval[1] / dt)),
        reason=estimate.reason and estimate.reason.value,
        fit_range=(step * start, step * stop) if shows_growth else (np.nan, np.nan),
        lags=fit.lags * step,
        divergence=fit.curve,
        dimension=dimension,
        delay=round(delay * step),
        theiler=round(plan.theiler * step),
        dt=dt,
        method=method,
        sequence=estimate.sequence,
        dynamic_noise=growth.shocks if growth and has_noise else np.nan,
    )


def _check_fit_range(fit_range: Any, horizon: int | None, method: str) -> tuple[int, int] | None:
    if isinstance(fit_range, str) and fit_range == "auto":
        return None
    if method == "jacobian":
        raise ValueError('method="jacobian" fits no curve, so fit_range must be "auto".')
    if np.shape(fit_range) != (2,):
        raise ValueError(
            f'fit_range must be "auto" or (first, last) in samples, got {fit_range!r}.'
        )
    start = check_integer("The start of fit_range", fit_range[0], minimum=0)
    return start, check_integer("The end of fit_range", fit_range[1], start + 1, horizon)
