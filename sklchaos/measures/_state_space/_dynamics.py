"""The dynamics of a series as a global model of its delay vectors, with two kinds of noise.

The model is ``x[t] = f(x[t - m], ..., x[t - 1]) + shock``, and the series is ``x`` plus measurement
noise. A plain regression on noisy states flattens ``f``. But to first order, the residuals of the
series are ``G noise + shocks``, where a row of ``G`` is ``(-gradient of f, 1)``, so their
covariance is banded. Its Cholesky factor gives the likelihood of each mixture of the two noises,
the likeliest noise-free states, and a weighted regression at those states.

A step of the model is ``stride`` samples, so the series holds that many interleaved orbits.

A season is no part of the state: an error in the series never changes it. A model that had to infer
it from past samples would have false exponents. So its cosine and sine can be further inputs.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.optimize import minimize_scalar

from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, standardize
from sklchaos.measures._signal import spread_indices
from sklchaos.measures._state_space._global_model import (
    Evaluation,
    GlobalModel,
    choose_basis,
    fit_global_model,
)

MAX_CENTRES, ROWS_PER_CENTRE, CENTRES_PER_COORDINATE = 200, 4, 40
# A plain fit only chooses a dimension and starts the fit through noise, so it needs few rows.
PLAIN_ROWS = 2000
# Each older sample of a state counts this much in a distance, against the one after it.
FADING = 0.95
# The shares of the shocks in the variance of both noises, among which the likelihood chooses.
SHOCK_SHARES = (0.02, 0.15, 0.5, 0.85, 1.0)
# A season's line stands this many times above the mean power. It is located to this fraction of a
# bin, so that its phase holds from end to end.
LINE_HEIGHT, FINER_BINS = 10, 32
# A season's frequency is tuned if the model's error is below this many standard deviations.
TUNED_BELOW = 0.05
# Uneven shocks are nowhere smaller than this share of their mean size.
LEAST_SHOCK = 0.2
# Further steps of the fit through noise changed no exponent by much.
PASSES = 3
# States on a thin attractor leave the slopes across it open, and wild ones give false exponents.
# So the states are shaken for the fit: by this many times the model's own error, up to this many
# standard deviations.
MISFIT_JITTER, MAX_JITTER = 2.0, 0.01


class Dynamics(NamedTuple):
    """A model, the series as it sees it, and the standard deviations of the two noises."""

    model: GlobalModel
    states: Floats  # (rows, dimension * channels), the oldest sample first
    stride: int
    season: float = 0.0  # in radians a sample; if there is one, its phase leads each state
    measurement_noise: float = np.nan  # NaN where it was not told from the shocks
    shocks: float = np.nan
    tails: float = np.nan  # the log of the errors' standard deviation over their median size

    def evaluate(self, states: Floats, steps: int = 1) -> Evaluation:
        """The model's run from ``states``, without the slopes along a season."""
        run = self.model.run(states, steps, self.season * self.stride)
        return run._replace(jacobians=run.jacobians[..., 2:].copy()) if self.season else run


def delay_rows(
    z: Floats, dimension: int, stride: int, season: float = 0.0
) -> tuple[Floats, Floats]:
    """The states of a ``(channels, time)`` series, and the samples that follow them."""
    windows = sliding_window_view(z, dimension * stride + 1, axis=1)[..., ::stride]
    rows = windows.transpose(1, 2, 0).reshape(windows.shape[1], -1)
    if season:
        phases = season * np.arange(len(rows))
        rows = np.c_[np.cos(phases), np.sin(phases), rows]
    return rows[:, : -len(z)], rows[:, -len(z) :]


def fit_dynamics(
    z: Floats, dimension: int, stride: int = 1, detail: int = 1, season: float = 0.0
) -> Dynamics:
    """The plain regression of a standardised ``(channels, time)`` series on its past.

    ``detail`` multiplies the number of centres, as far as there are rows for them.
    """
    states, targets = delay_rows(z, dimension, stride, season)
    count = detail * min(MAX_CENTRES, CENTRES_PER_COORDINATE * states.shape[1])
    count = min(count, len(states) // ROWS_PER_CENTRE)
    ages = np.minimum(np.arange(states.shape[1])[::-1] // len(z), dimension)
    basis = choose_basis(states, count, FADING**ages)
    rows = spread_indices(len(states), PLAIN_ROWS)
    model = fit_global_model(basis, basis(states[rows]), targets[rows])
    return Dynamics(model, states, stride, season)


def find_seasons(z: Floats) -> list[float]:
    """The angular frequencies that a steady rhythm in a map's rule may have.

    A season shifts the rule or tilts it. That shows as a line in the errors of a model without the
    season, or in their products with the state, though the series itself may have no such line.
    """
    model, states = fit_dynamics(z, 1)[:2]
    forecasts = model(states).values
    misses = (z[:, 1:].T - forecasts)[:, :1]
    products = standardize((misses * np.c_[np.ones(len(misses)), states[:, 0], forecasts[:, 0]]).T)
    size = fft.next_fast_len(FINER_BINS * len(misses), real=True)
    power = np.sum(np.abs(fft.rfft(products, size)) ** 2, axis=0) / products.size
    # A rhythm must repeat a few times. The period 2 is that of most maps' own cycles.
    edge = 3 * FINER_BINS
    power[:edge] = power[-edge:] = 0
    line = 2 * np.pi * float(power.argmax()) / size
    # The line may be an overtone, or the beat of a slow season with that cycle.
    lines = {line, min(line, np.pi - line)} if power.max() > LINE_HEIGHT else set()
    return [each / k for each in sorted(lines) for k in (1, 2)]


def fit_season(z: Floats, dimension: int, stride: int, seasons: list[float]) -> Dynamics:
    """The plain fit with the best of the ``seasons``.

    Where its error is small, a slight drift of the phase would set it. So the frequency is tuned.
    """

    def fit(season: float) -> Dynamics:
        return fit_dynamics(z, dimension, stride, season=season)

    best = min(map(fit, seasons), key=lambda each: each.model.error)
    if best.model.error > TUNED_BELOW:
        return best
    reach = 1 / z.shape[1]  # The phase then drifts by one radian from end to end.
    tuned = minimize_scalar(
        lambda shift: fit(best.season + shift * reach).model.error ** 2,
        bounds=(-1, 1),
        options={"xatol": 1e-3, "maxiter": 8},
    )
    return min(best, fit(best.season + tuned.x * reach), key=lambda each: each.model.error)


def fit_through_noise(dynamics: Dynamics, z: Floats) -> Dynamics:
    """Refine a plain fit by Gauss-Newton steps towards the noise-free states and their model.

    Several channels are only shaken: their regressions would be coupled by the weights.
    """
    is_nearly_exact = MISFIT_JITTER * dynamics.model.error < MAX_JITTER
    for seed in range(1 if is_nearly_exact or len(z) > 1 else PASSES):
        dynamics = _refit(dynamics, z, seed)
    return dynamics


def fit_lasting_shocks(dynamics: Dynamics, z: Floats) -> Dynamics:
    """Refine a plain fit to one channel for shocks that each resemble the one before.

    In more dimensions, a model would take their memory for the system's own. This is the method
    of Cochrane and Orcutt: fit the differences from which that memory has been removed.
    """
    model, states = dynamics[:2]
    terms, targets = model.basis(states), z.T[-len(states) :]
    plain = np.abs(targets - terms @ model.weights).mean() + 1e-12
    for _ in range(PASSES):
        forecasts = terms @ model.weights
        sizes = np.sqrt(_shock_profile(forecasts[:, 0], (targets - forecasts)[:, 0]))[:, None]
        shocks = (targets - forecasts) / sizes
        memory = np.vdot(shocks[1:], shocks[:-1]) / (np.vdot(shocks, shocks) + 1e-24)
        fresh = (each[1:] - memory * each[:-1] for each in (terms / sizes, targets / sizes))
        model = fit_global_model(model.basis, *fresh)
    gain = np.abs((shocks[1:] - memory * shocks[:-1]) * sizes[1:]).mean() / plain
    return dynamics._replace(model=model._replace(error=gain * dynamics.model.error))


def _refit(dynamics: Dynamics, z: Floats, seed: int) -> Dynamics:
    model, states, stride, season = dynamics[:4]
    dimension = (states.shape[1] - 2 * bool(season)) // len(z)
    observed, targets = delay_rows(z, dimension, stride, season)
    jitter = np.random.default_rng(seed).normal(size=states.shape)
    jitter[:, : 2 * bool(season)] = 0  # The phase is exact, and slopes along it are never used.
    misfit = min(MAX_JITTER, MISFIT_JITTER * model.error)
    if len(z) > 1:
        terms = model.basis(states + misfit * jitter)
        model = fit_global_model(model.basis, terms, targets)
        residuals = targets - model(states).values
        return Dynamics(model, states, stride, season, np.nan, residuals.std(), _tails(residuals))

    forecasts, jacobians, _ = model(states)
    slopes = jacobians[:, 0]
    residuals = (targets - forecasts)[:, 0] - np.vecdot(slopes, observed - states)
    band = np.c_[-slopes[:, -dimension:], np.ones(len(slopes))]
    fits = [
        (*_whiten(band, residuals, share, profile, stride), share, profile)
        for profile in (np.ones(len(band)), _shock_profile(forecasts[:, 0], residuals))
        for share in SHOCK_SHARES
    ]
    _, factor, innovations, share, profile = min(fits, key=lambda fit: fit[0])
    noise = (1 - share) * spread_back(factor, band, innovations, stride)
    # Shorter steps, after the first, keep the states from swinging about a fold.
    cleaned = delay_rows(z - noise, dimension, stride, season)[0]
    states = cleaned if np.isnan(dynamics.shocks) else 0.7 * cleaned + 0.3 * states
    size = np.sqrt(np.mean(innovations**2))
    measurement_noise, shocks = size * np.sqrt([1 - share, share])

    slopes = model(states).jacobians[:, 0]
    band[:, :-1] = -slopes[:, -dimension:]
    factor = banded_factor(band, share, profile, stride)
    terms = model.basis(states + misfit * jitter)
    targets = targets - np.vecdot(slopes, observed - states)[:, None]
    for table in (terms, targets):
        substitute(factor, table, stride)
    model = fit_global_model(model.basis, terms, targets)._replace(error=model.error)
    return Dynamics(model, states, stride, season, measurement_noise, shocks, _tails(innovations))


def _shock_profile(forecasts: Floats, residuals: Floats) -> Floats:
    """The relative variance of shocks whose size is linear in the forecast, as a population's is.

    Uneven shocks would otherwise pass for measurement noise, which the slopes make uneven too.
    """
    sizes, centred = np.abs(residuals) + 1e-12, forecasts - forecasts.mean()
    trend = centred * (centred @ sizes) / (centred @ centred + 1e-12)
    variances = np.maximum(1 + trend / sizes.mean(), LEAST_SHOCK) ** 2
    return variances / variances.mean()


def _tails(residuals: Floats) -> float:
    return float(np.log((residuals.std() + 1e-12) / (np.median(np.abs(residuals)) + 1e-12)))


def _whiten(
    band: Floats, residuals: Floats, share: float, profile: Floats, stride: int
) -> tuple[float, Floats, Floats]:
    """Minus the log likelihood of the residuals, their covariance's factor, and innovations."""
    factor, innovations = banded_factor(band, share, profile, stride), residuals.copy()
    substitute(factor, innovations.reshape(-1, 1), stride)
    surprise = np.log(factor[:, 0]).mean() + np.log(np.mean(innovations**2) + 1e-24) / 2
    return float(surprise), factor, innovations


@kernel
def banded_factor(band: Floats, share: float, profile: Floats, stride: int) -> Floats:
    """The Cholesky factor of ``(1 - share) G G' + share diag(profile)``.

    Row t of ``G`` is ``band[t]``, at the samples ``t``, ``t + stride`` and so on. Column k of the
    result is k steps off the diagonal.
    """
    rows, width = band.shape
    factor = np.zeros((rows, width))
    for t in range(rows):
        for k in range(min(width - 1, t // stride), -1, -1):
            earlier, total = t - k * stride, 0.0
            for i in range(width - k):
                total += band[t, i] * band[earlier, i + k]
            total *= 1 - share
            for j in range(k + 1, width):
                total -= factor[t, j] * factor[earlier, j - k]
            if k:
                factor[t, k] = total / factor[earlier, 0]
            else:
                factor[t, 0] = np.sqrt(max(total, 0.0) + share * profile[t])
    return factor


@kernel
def substitute(factor: Floats, table: Floats, stride: int) -> None:
    """Divide ``table`` by the factor, in place. LAPACK would take its columns one by one."""
    for t in range(len(table)):
        row = table[t]
        for k in range(1, min(factor.shape[1] - 1, t // stride) + 1):
            weight, earlier = factor[t, k], table[t - k * stride]
            for column in range(len(row)):
                row[column] -= weight * earlier[column]
        weight = 1 / factor[t, 0]
        for column in range(len(row)):
            row[column] *= weight


@kernel
def spread_back(factor: Floats, band: Floats, innovations: Floats, stride: int) -> Floats:
    """``G'`` times the innovations, once those are divided by the transposed factor."""
    rows, width = band.shape
    left, samples = innovations.copy(), np.zeros(rows + (width - 1) * stride)
    for t in range(rows - 1, -1, -1):
        value = left[t] / factor[t, 0]
        for k in range(width):
            samples[t + k * stride] += band[t, k] * value
            if 0 < k <= t // stride:
                left[t - k * stride] -= factor[t, k] * value
    return samples
