"""From the separations of pairs to a divergence curve, its scaling region and its slope."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._divergence import Pairs
from sklchaos.measures._lyapunov._plan import Plan
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._signal import percentiles, slope
from sklchaos.measures._state_space import BLOCKS

# The region spans these shares of the curve's climb, from its start to saturation. The second pair
# holds when noise makes up all of the starting distance.
REGION = (0.06, 0.36), (0.18, 0.52)
# Once the samples that neighbours were matched on have left the window, the curve must still climb
# this many nats, or more if it does so more slowly than the fitted slope.
MIN_GROWTH = 0.55
# Neighbours whose log distance ends below this have stayed together. Above it, noise or a short
# series may have left no room for growth to show.
TOGETHER = -3.5
# Neighbours are picked partly for matching noise, which takes this share of the window to fade.
NOISE_MEMORY = 0.6
# The correction for noise scales a step of the curve by at most the inverse of this.
MIN_RESPONSE = 0.25
# Noise matters once it makes up this share of the median squared distance of neighbours.
RELEVANT_NOISE = 0.3
# The lowest twentieth of a window's squared noise lies at about this share of its mean.
LOW_NOISE_SHARE = 0.3


class Divergence(NamedTuple):
    """A divergence curve, and what its straight part says. Durations are in samples."""

    lags: Floats
    curve: Floats
    region: tuple[float, float] = (np.nan, np.nan)
    slope: float = np.nan
    error: float = np.nan  # standard error of the slope, between stretches of the series
    noise_share: float = 0.0  # of the separation at lag 0
    late_growth: float = np.nan
    reason: Reason | None = None
    level: float = np.nan  # mean log distance over the region, with no correction for noise
    uncorrected: Floats = np.empty(0)  # the curve without that correction


@kernel
def mean_curve(logs: Floats) -> Floats:
    """The mean of the rows, built from their increments so that rows that end cause no jump."""
    rows, columns = logs.shape
    curve, counts = np.zeros(columns), np.zeros(columns)
    for row in range(rows):
        before = 0.0
        for column in range(columns):
            step, before = logs[row, column] - before, logs[row, column]
            if not np.isnan(step):
                curve[column] += step
                counts[column] += 1
    level = 0.0
    for column in range(columns):
        level += curve[column] / max(counts[column], 1.0)
        curve[column] = level
    return curve


def line_slope(lags: Floats, curve: Floats, at: Floats) -> float:
    """Least-squares slope of the curve, sampled at the lags ``at``."""
    return float(slope(at, np.interp(at, lags, curve)))


def fit_given_region(pairs: Pairs, plan: Plan, start: int, stop: int) -> Divergence:
    """The textbook estimate: the slope of the mean log distance over every lag of the range."""
    logs = 0.5 * np.log(np.maximum(pairs.squares, plan.rounding))
    curve, at = mean_curve(logs), np.arange(start, stop + 1.0)
    rate, error = line_slope(pairs.lags, curve, at), _slope_error(pairs.lags, logs, at)
    return Divergence(pairs.lags, curve, (start, stop), rate, error)


def find_region(pairs: Pairs, plan: Plan, dimension: int) -> Divergence:
    """Correct the curve for measurement noise, and fit it below the bend to saturation."""
    lags, squares = pairs
    window = dimension * plan.delay
    noise = _noise_floor(pairs, plan, dimension)
    logs = 0.5 * np.log(squares + noise)
    blurred = mean_curve(logs)
    response = _response(noise / (squares + noise)) if noise else np.ones(len(lags))
    noise_share = min(1.0, 1 - response[0])
    # Each step of the curve is scaled up by the share of it that noise has hidden.
    response = np.maximum(response, MIN_RESPONSE)
    steps = np.diff(blurred) * 2 / (response[1:] + response[:-1])
    curve = np.append(0.0, np.cumsum(steps))
    curve += blurred.max() - curve[blurred.argmax()]

    plain = mean_curve(0.5 * np.log(squares + plan.rounding)) if noise else blurred
    earliest = NOISE_MEMORY * noise_share * window
    base = np.interp(earliest, lags, blurred)
    clean, noisy = np.array(REGION)
    levels = base + (blurred.max() - base) * (clean + noise_share * (noisy - clean))
    start, stop = (max(earliest, crossing(lags, blurred, level)) for level in levels)
    at = np.linspace(start, stop, 16)
    rate, blurred_rate = line_slope(lags, curve, at), line_slope(lags, blurred, at)
    if not (stop > start and rate > 0 and blurred_rate > 0):
        why = Reason.NO_GROWTH if plain.max() < TOGETHER else Reason.NOT_EXPONENTIAL
        return Divergence(lags, curve, reason=why)
    error = _slope_error(lags, logs, at) * rate / blurred_rate
    growth, reason = _late_growth(lags, plain, max(window, plan.memory), blurred_rate)
    level = float(np.interp(at, lags, plain).mean())
    region = (start, stop)
    return Divergence(lags, curve, region, rate, error, noise_share, growth, reason, level, plain)


def _noise_floor(pairs: Pairs, plan: Plan, dimension: int) -> float:
    """The mean squared separation that measurement noise alone gives; 0 if it hardly matters.

    The closest pairs differ by little but noise in the samples that they were not chosen on.
    """
    lags, squares = pairs
    first = squares[:, 0]
    median = _quantile(first)
    fresh = min(int(np.searchsorted(lags, dimension * plan.delay)), len(lags) - 2)
    if plan.is_flow:
        # Aliased harmonics look like white noise too, but only noise keeps every pair apart.
        noise = min(plan.white_noise, _quantile(squares[:, fresh], 0.05) / LOW_NOISE_SHARE)
    else:
        # A map has no quiet band in its spectrum. Its noise shows in the one sample that is new
        # after a step, beyond the usual growth, and amplified by the map's own stretching.
        usual = squares[first >= median]
        expected = first * _quantile(usual[:, 1] / usual[:, 0])
        jump = dimension * _quantile((squares[:, 1] - expected)[first <= _quantile(first, 0.1)])
        stretch = _quantile(usual[:, fresh + 1] / usual[:, fresh])
        noise = jump / max(1.0, stretch)
    noise = max(noise, plan.rounding)
    return float(noise) if noise > RELEVANT_NOISE * median else 0.0


def _quantile(values: Floats, share: float = 0.5) -> float:
    """A quantile of the values that are not NaN; 0 if there are none."""
    return float(np.nan_to_num(percentiles(values, 100 * share)))


def _response(noise_shares: Floats) -> Floats:
    """How much of a change in the true log distance shows in ``ln(square + noise) / 2``, by lag.

    With ``p = noise / (square + noise)``, Stein's lemma for Gaussian noise with ``n`` degrees of
    freedom gives the mean of ``1 - 2 p + 2 p (1 - p) / n``. A window has about four.
    """
    p = noise_shares
    counts = np.maximum(np.sum(~np.isnan(p), axis=0), 1)
    return 1 - np.nansum(p * (1.5 + 0.5 * p), axis=0) / counts


def _late_growth(
    lags: Floats, curve: Floats, memory: float, rate: float
) -> tuple[float, Reason | None]:
    """Return the growth after ``memory``, and why it is no sign of chaos, if it is not.

    Any signal's neighbours drift apart while the samples they were chosen on leave the window.
    Only in chaos do they go on after that, and at the same rate.
    """
    later = lags > memory
    base = max(np.interp(memory, lags, curve), curve[~later].max())
    lags, late = np.append(memory, lags[later]), np.append(base, curve[later])
    growth = float(late.max() - base)
    if growth < MIN_GROWTH:
        return growth, Reason.NO_GROWTH if base < TOGETHER else Reason.NOT_EXPONENTIAL
    part = min(growth / 2, 0.5)  # the rate is read over the first half nat
    share = min(1.0, part / (crossing(lags, late, base + part) - memory) / rate)
    return growth, None if share * growth >= MIN_GROWTH else Reason.NOT_EXPONENTIAL


def crossing(lags: Floats, curve: Floats, level: float) -> float:
    """The fractional lag at which the curve first reaches ``level``."""
    i = int(np.argmax(curve >= level))
    return float(np.interp(level, curve[i - 1 : i + 1], lags[i - 1 : i + 1]) if i else lags[0])


def _slope_error(lags: Floats, logs: Floats, at: Floats) -> float:
    """Standard error of the slope, from its spread over stretches of the series."""
    slopes = [line_slope(lags, mean_curve(block), at) for block in np.array_split(logs, BLOCKS)]
    return float(np.std(slopes, ddof=1) / np.sqrt(BLOCKS))
