"""What forecasts on the two sides of a cut say about it.

Both tests of a change ask whether the two sides visit the same states equally often. Chaos does so
only in the long run: it can linger near one unstable orbit, or in one lobe, for tens of cycles.
Its rule of motion stays the same meanwhile. So one model forecasts both sides as well as a model
for each, which is the idea of Chow's test, here with radial basis functions and cross-validation.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats, Indices, standardize
from sklchaos.detection._regimes._windows import MAX_VALUES, WindowSampler, draw_centres
from sklchaos.measures._signal import lagged_products

# The last quarter of a window is forecast from the rest.
FORECAST_WINDOWS = (4, 16, 32, 64)
MIN_WINDOWS_A_SIDE = 2.5
WINDOWS_PER_BLOCK, N_BASIS_FUNCTIONS, N_FOLDS, RIDGE = 8, 96, 4, 1e-3

# These were set on series such as those of examples/benchmarks/change_points.py. Errors are
# squared, and are shares of the variance.
# A deterministic series has a forecast this many times better than the linear one.
NONLINEAR_GAIN = 3.0
# So has one with an error below this, which leaves a nonlinear model nothing to gain. The second
# is for the shortest window: one sample ahead is easy for anything smooth.
EXACT_ERROR, EXACT_STEP_ERROR = 3e-3, 3e-4
# Smaller errors are those of rounding and of the ridge.
MIN_ERROR = 1e-4
# The rule has changed if one model errs this many times more than a model for each side.
POOLING_LOSS = 1.16
# A side of under this share of the series may hold one orbit, which a model of its own learns by
# heart. Then it takes this loss.
BRIEF_SHARE, BRIEF_POOLING_LOSS = 0.2, 2.0
# A channel of noise has no forecast with an error below this.
NOISE_ERROR = 0.1
# A cycle is correlated with itself this strongly, at some lag of a quarter to a half of its length.
CYCLE_CORRELATION = 0.9
# That is judged on at most this many samples.
MAX_CYCLE_SAMPLES = 2**16


class Errors(NamedTuple):
    """The typical errors of three forecasts, before the cut and after it."""

    window: int
    linear: Floats
    pooled: Floats  # one nonlinear model for both sides
    separate: Floats  # one for each side


class Forecasts(NamedTuple):
    is_predictable: bool  # in every channel
    may_linger: bool  # it wanders under one deterministic rule on both sides


def forecast_across(sampler: WindowSampler, start: int, point: int, stop: int) -> Forecasts:
    """Forecast each channel on both sides of ``point``."""
    losses, wanders = [], False
    for channel, errors in enumerate(_channel_errors(sampler, start, point, stop)):
        # In a channel of noise the size may change, which leaves the best forecast as it was.
        if all(_geometric_mean(e.pooled) > NOISE_ERROR for e in errors):
            return Forecasts(False, False)
        losses += [e.pooled / e.separate for e in errors]
        wanders = wanders or (
            _is_deterministic(errors) and not _repeats(sampler, channel, start, stop)
        )
    is_brief = min(point - start, stop - point) < BRIEF_SHARE * sampler.length
    most = BRIEF_POOLING_LOSS if is_brief else POOLING_LOSS
    return Forecasts(True, wanders and _geometric_mean(np.ravel(losses)) < most)


def _is_deterministic(errors: list[Errors]) -> bool:
    return any(
        _geometric_mean(e.linear / e.pooled) > NONLINEAR_GAIN
        or _geometric_mean(e.pooled) < (EXACT_ERROR if e.window >= MAX_VALUES else EXACT_STEP_ERROR)
        for e in errors
    )


def _channel_errors(
    sampler: WindowSampler, start: int, point: int, stop: int
) -> Iterator[list[Errors]]:
    """Yield the errors of each channel, at each window that both sides have room for."""
    room = min(point - start, stop - point) / MIN_WINDOWS_A_SIDE
    samples = []
    for window in (window for window in FORECAST_WINDOWS if window <= room):
        sides = [
            np.unique(draw_centres(first + window // 2, last - window // 2, WINDOWS_PER_BLOCK))
            for first, last in ((start, point), (point, stop))
        ]
        folds = [np.arange(len(side)) * N_FOLDS // len(side) for side in sides]
        parts = np.r_[folds[0], N_FOLDS + folds[1]]
        windows = sampler.windows(start, stop, np.concatenate(sides), window)
        samples.append((window, windows, parts))
    for channel in range(sampler.n_channels):
        yield [Errors(n, *_errors(windows[channel].T, parts)) for n, windows, parts in samples]


def _errors(windows: Floats, parts: Indices) -> list[Floats]:
    """``parts`` numbers the folds before the cut, and then those after it."""
    windows = (windows - windows.mean()) / windows.std()
    past, future = np.hsplit(windows, [3 * windows.shape[1] // 4])
    centres = past[np.linspace(0, len(past) - 1, N_BASIS_FUNCTIONS).astype(np.intp)]
    squares = (past**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * past @ centres.T
    linear = np.c_[np.ones(len(past)), past]
    nonlinear = np.c_[linear, np.exp(-squares / squares.mean())]
    folds, sides = parts % N_FOLDS, (parts < N_FOLDS, parts >= N_FOLDS)
    pooled = [_held_out_errors(terms, future, folds) for terms in (linear, nonlinear)]
    separate = np.concatenate([_held_out_errors(nonlinear[s], future[s], folds[s]) for s in sides])
    typical = [[_geometric_mean(errors[s]) for s in sides] for errors in (*pooled, separate)]
    return list(np.maximum(typical, MIN_ERROR))


def _held_out_errors(terms: Floats, future: Floats, folds: Indices) -> Floats:
    """The squared error of each row under the ridge regression of the other folds."""
    gram, moments = terms.T @ terms + RIDGE * np.eye(terms.shape[1]), terms.T @ future
    errors = np.empty(len(terms))
    for fold in range(N_FOLDS):
        own, target = terms[folds == fold], future[folds == fold]
        weights = np.linalg.solve(gram - own.T @ own, moments - own.T @ target)
        errors[folds == fold] = ((own @ weights - target) ** 2).mean(axis=1)
    return errors


def _geometric_mean(values: Floats | list[float]) -> float:
    return float(np.exp(np.log(np.maximum(values, np.finfo(float).tiny)).mean()))


def _repeats(sampler: WindowSampler, channel: int, start: int, stop: int) -> bool:
    """Whether the stretch is a cycle, which keeps to its one orbit and so cannot linger."""
    x = np.diff(sampler.sums[channel, start : min(stop, start + MAX_CYCLE_SAMPLES) + 1])
    x, length = standardize(x), len(x)
    correlations = lagged_products(x, length) / np.arange(length, 0, -1)
    return bool(correlations[length // 4 : length // 2].max() > CYCLE_CORRELATION)
