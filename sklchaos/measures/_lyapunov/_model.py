"""The growth of errors in global models of a series: along the series, and along their own runs.

One model can be far off with no sign. So there are three, in rising dimensions, and how well they
agree with each other and with their own runs is part of the result.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._plan import MAX_COORDINATES, Plan
from sklchaos.measures._signal import excerpt, regress, spread_indices
from sklchaos.measures._state_space import (
    SETTLING,
    Dynamics,
    delay_rows,
    find_seasons,
    fit_dynamics,
    fit_lasting_shocks,
    fit_season,
    fit_through_noise,
    mean_stretching,
    stretching,
)

# A flow's step is its turning time. It is smoothed by a Gaussian as wide as this share of a step.
SMOOTHING = 0.4
DIMENSIONS = {"flow": (4, 6, 9, 13), "map": (1, 2, 3, 4, 6)}
MAX_ROWS, ROWS_PER_COORDINATE = 10_000, 12
# Errors of forecasts within this factor count as equal, and a rule must beat a linear one by
# this many nats.
NEARLY_BEST, MIN_GAIN = 1.1, 0.03
# Forecasts with larger errors than this, in standard deviations, owe them to noise.
NOISY = 0.02
# A drift is a season that turns by this many radians in all. More would spread the centres thin.
DRIFT_ARC = 0.5
# A run ends once errors have grown by this many nats, before rounding decides its course. All runs
# together have this many steps for each row, to see more of the attractor than the series does.
RUN_GROWTH, RUN_STEPS = 14, 10


class Growth(NamedTuple):
    """What the models agree on. Exponents are per step, and noises in standard deviations."""

    along_series: float
    along_runs: float  # NaN if the runs leave the data
    error: float  # the standard error, between stretches of the series
    survival: float  # the share of the runs that stay among the data
    run_size: float  # their standard deviation, over that of the series
    measurement_noise: float
    shocks: float
    tails: float
    along_simplest: float  # ``along_series`` of the model in the fewest dimensions
    memory: float  # the nats that its forecasts gain if each shock resembles the one before
    spread: float  # the range of ``along_series`` among the models
    run_spread: float  # that of ``along_runs``
    gain: float  # the nats by which the best forecasts beat linear ones
    irreversibility: float  # the nats by which forecasts of the past are worse
    misfit: float  # the mean absolute error of the best forecasts
    dimension: int
    step: int
    n_steps: int
    season: float  # in radians a sample, or 0


def check_coordinates(dimension: int | None, z: Floats) -> None:
    if (count := (dimension or 1) * len(z)) > MAX_COORDINATES:
        raise ValueError(
            f"Jacobians of {count} coordinates cannot be estimated: the limit is "
            f"{MAX_COORDINATES}. Lower the dimension, or pass fewer channels."
        )


def sample(z: Floats, plan: Plan, step: int | None = None) -> tuple[Floats, int, int]:
    """Smooth a flow within a step, and keep two or three values a step.

    Returns those values, how many of them make a step, and how many samples of ``z`` do.
    """
    wanted = step or max(1, round(plan.turn))
    thinning = max(1, round(wanted / 2.2))
    if step:  # A step that is given must be met exactly.
        thinning = math.gcd(step, thinning)
    stride = round(wanted / thinning)
    step = stride * thinning
    z = excerpt(z, MAX_ROWS * thinning)
    if plan.is_flow and 1 < step < z.shape[1] / ROWS_PER_COORDINATE:
        z = gaussian_filter1d(z, SMOOTHING * step)[:, step:-step]
    return z[:, ::thinning], stride, step


def model_growth(
    z: Floats, plan: Plan, dimension: int | None = None, step: int | None = None
) -> Growth | None:
    """None if no model forecasts the standardised series better than a linear one."""
    # By Takens's theorem, some of a system's variables show the exponent of all.
    z, stride, step = sample(z[:MAX_COORDINATES], plan, step)
    room = max(1, z.shape[1] // (ROWS_PER_COORDINATE * stride * len(z)))
    ladder = DIMENSIONS["flow" if plan.is_flow else "map"]
    dimensions = sorted({dimension or min(-(-each // len(z)), room) for each in ladder})
    fits = [fit_dynamics(z, each, stride) for each in dimensions]
    if not plan.is_flow:
        fits = _with_surroundings(z, fits, dimensions[:3], stride)
    errors, season = _errors(fits), fits[0].season
    gain = np.log(_linear_error(z, min(MAX_COORDINATES, room), stride, season) / errors.min())
    if gain < MIN_GAIN:
        return None
    lowest = int(np.argmax(errors < NEARLY_BEST * errors.min()))
    first = max(0, min(lowest, len(fits) - 2 - plan.is_flow))
    chosen, sizes = fits[first:][:3], dimensions[first : len(fits)][:3]
    # Where noise does not set the error, more centres lower it.
    finer = fit_dynamics(z, sizes[0], stride, 2, season) if errors[first] < NOISY else chosen[0]
    if NEARLY_BEST * finer.model.error < errors[first]:
        chosen = [finer, *(fit_dynamics(z, each, stride, 2, season) for each in sizes[1:])]
    table = np.array([list(_measure(fit_through_noise(fit, z))) for fit in chosen])
    known = [column[~np.isnan(column)] for column in table.T]
    medians = [float(np.median(column)) if len(column) else np.nan for column in known]
    spreads = np.ptp(table[:, :2], axis=0)

    simplest, memory = table[0, 0], 0.0
    if not plan.is_flow and len(z) == stride == 1:
        lasting = fit_lasting_shocks(fits[0], z)
        if lasting.model.error < min(errors[0] / NEARLY_BEST, NEARLY_BEST * errors.min()):
            memory = np.log(errors[0] / lasting.model.error)
            simplest = mean_stretching(lasting.evaluate(lasting.states).jacobians[0], 1, 1)[0][0]
    backwards = _errors([fit_dynamics(z[:, ::-1], sizes[0], stride, 1, season)])[0]
    forecasts = gain, np.log(backwards / errors[first]), errors.min()
    settings = sizes[0], step, z.shape[1] // stride, season
    return Growth._make([*medians, simplest, memory, *spreads, *forecasts, *settings])


def _with_surroundings(
    z: Floats, fits: list[Dynamics], dimensions: list[int], stride: int
) -> list[Dynamics]:
    """The fits of a map, or those with a season or a drift, if that changes the map's rule.

    More past samples can stand in for either, and forecast as well, but they add false exponents.
    """

    def fit(sizes: list[int], season: float) -> list[Dynamics]:
        return [fit_dynamics(z, size, stride, season=season) for size in sizes]

    if seasons := find_seasons(z):
        best = fit_season(z, dimensions[0], stride, seasons)
        driven = [best, *fit(dimensions[1:], best.season)]
        suffices = best.model.error < NOISY < fits[0].model.error
        fits = driven if suffices or _errors(driven).min() < _errors(fits[:3]).min() else fits
    drifting = fit(dimensions[:2], DRIFT_ARC / z.shape[1])
    with_drift, without = _errors(drifting), _errors(fits[:3])
    is_simpler = (NEARLY_BEST * with_drift < without[:2]).any()
    if is_simpler and with_drift.min() < NEARLY_BEST * without.min():
        return drifting + fit(dimensions[2:], drifting[0].season)
    return fits


def _errors(fits: list[Dynamics]) -> Floats:
    return np.array([fit.model.error for fit in fits]) + 1e-12


def _linear_error(z: Floats, order: int, stride: int, season: float) -> float:
    """The mean absolute error of an autoregression, with Akaike's allowance for new data."""
    states, targets = delay_rows(z, order, stride)
    phases = season * np.outer(np.arange(order // 2 if season else 1), np.arange(len(states)))
    terms = np.vstack([states.T, np.cos(phases), np.sin(phases[1:])])
    misses = targets - terms.T @ regress(terms, targets)
    return float(np.abs(misses).mean() * (1 + len(terms) / len(misses)) + 1e-12)


def _measure(dynamics: Dynamics) -> Iterator[float]:
    """The first fields of ``Growth``, for one model."""
    _, states, stride = dynamics[:3]
    _, (jacobians,), remoteness = dynamics.evaluate(states)
    rates, error = mean_stretching(jacobians, stride, 1)
    steps = int(max(SETTLING / 2, min(RUN_GROWTH / (abs(rates[0]) + 1e-12), len(states) / 4)))
    starts = spread_indices(len(states), RUN_STEPS * len(states) // steps)
    run = dynamics.evaluate(states[starts], steps)
    # A run counts if it strays no farther from the centres than the series does.
    kept = run.remoteness.max(axis=0) < max(1.5 * remoteness.max(), 0.15)
    logs = stretching(run.jacobians.reshape(-1, *jacobians.shape[1:]), len(kept), 1)
    logs, values = (each[steps // 4 :, kept] for each in (logs.reshape(steps, -1), run.values))
    yield from (rates[0], logs.mean() if kept.any() else np.nan, error[0], kept.mean())
    yield values.std() / states[:, -1].std() if kept.any() else np.nan
    yield from (dynamics.measurement_noise, dynamics.shocks, dynamics.tails)
