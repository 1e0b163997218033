"""The slope of the divergence curve, and how far it depends on the embedding dimension."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Indices
from sklchaos.measures._lyapunov._divergence import follow_pairs, widening_lags
from sklchaos.measures._lyapunov._plan import Plan
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._lyapunov._scaling_region import (
    Divergence,
    find_region,
    fit_given_region,
)
from sklchaos.measures._state_space import BLOCKS

MAX_DISTANCES = 20_000_000
# Stored transformers' slopes depend on this number.
REFERENCES = 1000


class Curve(NamedTuple):
    """A fit, what it was made with, and the slope in fewer dimensions."""

    plan: Plan
    dimension: int
    fit: Divergence
    lower_slope: float


def fit_given_range(
    plan: Plan, n_neighbors: int, n_references: int | None, region: tuple[int, int]
) -> Curve:
    """The textbook slope over the lags of ``region``, with no test."""
    dimension, lags = plan.dimensions[-1], np.arange(plan.track.steps(plan.horizon) + 1)
    fit = _fit(plan, dimension, lags, n_neighbors, n_references, region)
    return Curve(plan, dimension, fit, np.nan)


def fit_divergence(plan: Plan, n_neighbors: int = 1, n_references: int | None = None) -> Curve:
    """Fit two dimensions. False neighbours inflate the slope, and the lower one has more."""
    lags = widening_lags(plan.track.steps(plan.horizon), plan.track.steps(plan.turn))
    fits = [_fit(plan, each, lags, n_neighbors, n_references) for each in plan.dimensions]
    return Curve(plan, plan.dimensions[-1], fits[-1], fits[0].slope)


def _fit(
    plan: Plan,
    dimension: int,
    lags: Indices,
    n_neighbors: int,
    n_references: int | None,
    region: tuple[int, int] | None = None,
) -> Divergence:
    track = plan.track
    count = n_references or REFERENCES
    if min(count, track.values.shape[1]) * len(lags) > MAX_DISTANCES:
        raise ValueError(
            f"Following {count:,} pairs over {len(lags):,} lags is past the limit of "
            f"{MAX_DISTANCES:,} distances. Lower n_references, or downsample the series."
        )
    pairs = follow_pairs(track, dimension, plan.delay, plan.theiler, lags, n_neighbors, count)
    if len(pairs.squares) < BLOCKS or not track.values.any():
        reason = Reason.NO_PAIRS if track.values.any() else Reason.FLAT
        return Divergence(pairs.lags, np.full(len(lags), np.nan), reason=reason)
    if region:
        return fit_given_region(pairs, plan, *region)
    fit = find_region(pairs, plan, dimension)
    return fit._replace(reason=Reason.TOO_SLOW) if plan.too_slow else fit
