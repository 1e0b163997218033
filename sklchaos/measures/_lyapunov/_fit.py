"""The search over embedding dimensions for a steady slope, its stability, and its interval."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Indices
from sklchaos.measures._lyapunov._divergence import Track, follow_pairs, widening_lags
from sklchaos.measures._lyapunov._plan import Plan
from sklchaos.measures._lyapunov._scaling_region import (
    BLOCKS,
    Divergence,
    find_region,
    fit_given_region,
)

MAX_DISTANCES = 20_000_000
FLOW_REFERENCES, MAP_REFERENCES, HALF_REFERENCES = 600, 2000, 300
# The dimension is high enough once the next one lowers the exponent by less than this factor.
AGREEMENT = 1.25
# In too few dimensions, a map's hidden variables pass for noise, which lowers the slope. So it must
# also rise by less than the first factor. Within the second, both dimensions are high enough.
MAP_RISE, SAME_SLOPE = 1.1, 1.03
# The slope is refused if the next dimension's, or that of the halves, differs by these factors.
MAX_EMBEDDING_FACTOR, MAX_HALVES_FACTOR = 2.5, 3.0
# A clean series whose arrow of time is weaker than this many nats may have no friction.
CLEAR_ARROW = 0.3
# Student's t for a 95% interval from BLOCKS stretches.
T_QUANTILE = 2.365

FLAT = "The series is constant."
NO_PAIRS = "Too few states have a neighbour outside the Theiler window."
TOO_SLOW = "The series holds too few cycles: about six are the least, and a hundred are good."
UNSTABLE = "The slope changes too much with the embedding, or between the halves of the series."


class Estimate(NamedTuple):
    """A fit, what it was made with, and by which log factors other fits differ from it."""

    plan: Plan
    dimension: int
    fit: Divergence
    embedding_spread: float = 0.0
    halves_spread: float = 0.0
    lead: float = np.nan  # these two are the signs of a rule that the controls have found
    arrow: float = np.nan
    is_spiky: bool = False  # the series is a train of sharp events
    sequence: str | None = None  # the sequence of events that was fitted in place of the series
    step: float = 1.0  # the samples of the series for each value that was fitted

    def refused(self, reason: str) -> "Estimate":
        return self._replace(fit=self.fit._replace(reason=reason, late_growth=np.nan))

    @property
    def exponent(self) -> float:
        """In nats per sample of the series; NaN if it was refused."""
        return np.nan if self.fit.reason else self.fit.slope / self.step

    @property
    def uncertainty(self) -> float:
        """The log of the factor that gives a 95% interval, for a region that was found.

        The weights were set on the development half of ``examples/benchmarks/lyapunov_accuracy.py``
        and the development families of ``lookalikes.py``.
        """
        fit, slides = self.fit, self.plan.track.max_slide or not self.plan.is_flow
        reversibility = np.clip(1 - self.arrow / CLEAR_ARROW, 0, 1) * (1 - fit.noise_share)
        causes = (
            3.0 * fit.error / fit.slope,  # the series is a finite sample of the attractor
            1.5 * self.embedding_spread,
            0.6 * self.halves_spread,
            0.35 * fit.noise_share,  # the correction for noise is rough
            0.35 / fit.late_growth,  # a short straight part is bent by its ends
            0.05 if slides else 0.35,  # offsets along the path hide growth
            0.3 if self.sequence else 0.0,  # the events are only a section through the motion
            0.45 if self.is_spiky else 0.0,  # distances swell and shrink with each spike
            0.9 * reversibility,  # without friction, shear parts neighbours as well
        )
        return float(np.linalg.norm(causes))


def fit_given_range(
    plan: Plan, n_neighbors: int, n_references: int | None, region: tuple[int, int]
) -> Estimate:
    """The textbook slope over the lags of ``region``, with no test."""
    dimension, lags = plan.dimensions[:2][-1], np.arange(plan.track.steps(plan.horizon) + 1)
    fit = _fit(plan, dimension, lags, n_neighbors, n_references, region)
    return Estimate(plan, dimension, fit)


def fit_divergence(plan: Plan, n_neighbors: int = 1, n_references: int | None = None) -> Estimate:
    """Raise the dimension until false neighbours no longer inflate the slope."""
    lags = _automatic_lags(plan)
    estimates = (
        Estimate(plan, dimension, _fit(plan, dimension, lags, n_neighbors, n_references))
        for dimension in plan.dimensions
    )
    estimate = next(estimates)
    for higher in estimates:
        lower, estimate = estimate, higher
        if estimate.fit.reason:
            break
        fall = float(np.nan_to_num(np.log(lower.fit.slope / estimate.fit.slope)))
        estimate = estimate._replace(embedding_spread=abs(fall))
        if fall < np.log(AGREEMENT) and (plan.is_flow or -fall < np.log(MAP_RISE)):
            # A clean map's neighbours saturate within a few steps, and in a higher dimension they
            # start farther apart, so the lower one has the longer straight part.
            is_clean_map = not (plan.is_flow or estimate.fit.noise_share or lower.fit.reason)
            if is_clean_map and abs(fall) < np.log(SAME_SLOPE):
                estimate = lower._replace(embedding_spread=abs(fall))
            break
    return estimate


def check_stability(estimate: Estimate, n_neighbors: int) -> Estimate:
    """Fit each half of the series by itself, and refuse a slope that depends on such choices."""
    plan, dimension = estimate.plan, estimate.dimension
    lags, fits = _automatic_lags(plan), []
    if plan.track.values.shape[1] > 4 * dimension * plan.track.steps(plan.delay):
        halves = (plan._replace(track=half) for half in _halves(plan.track))
        fits = [_fit(half, dimension, lags, n_neighbors, HALF_REFERENCES) for half in halves]
    # A half that is too short for a scaling region says nothing.
    factors = [np.log(fit.slope / estimate.fit.slope) for fit in fits if not fit.reason]
    spread = float(np.sqrt(np.mean(np.square(factors)))) if factors else 0.0
    estimate = estimate._replace(halves_spread=spread)
    is_stable = spread < np.log(MAX_HALVES_FACTOR) and (
        estimate.embedding_spread < np.log(MAX_EMBEDDING_FACTOR)
    )
    return estimate if is_stable else estimate.refused(UNSTABLE)


def _halves(track: Track) -> list[Track]:
    values, velocity = (np.array_split(a, 2, axis=1) for a in (track.values, track.velocity))
    return [track._replace(values=values[k].copy(), velocity=velocity[k].copy()) for k in (0, 1)]


def _automatic_lags(plan: Plan) -> Indices:
    return widening_lags(plan.track.steps(plan.horizon), plan.track.steps(plan.turn))


def _fit(
    plan: Plan,
    dimension: int,
    lags: Indices,
    n_neighbors: int,
    n_references: int | None,
    region: tuple[int, int] | None = None,
) -> Divergence:
    track = plan.track
    count = n_references or (FLOW_REFERENCES if plan.is_flow else MAP_REFERENCES)
    if min(count, track.values.shape[1]) * len(lags) > MAX_DISTANCES:
        raise ValueError(
            f"Following {count:,} pairs over {len(lags):,} lags is past the limit of "
            f"{MAX_DISTANCES:,} distances. Lower n_references, or downsample the series."
        )
    pairs = follow_pairs(track, dimension, plan.delay, plan.theiler, lags, n_neighbors, count)
    if len(pairs.squares) < BLOCKS or not track.values.any():
        reason = NO_PAIRS if track.values.any() else FLAT
        return Divergence(pairs.lags, np.full(len(lags), np.nan), reason=reason)
    if region:
        return fit_given_region(pairs, plan, *region)
    fit = find_region(pairs, plan, dimension)
    return fit._replace(reason=TOO_SLOW, late_growth=np.nan) if plan.too_slow else fit
