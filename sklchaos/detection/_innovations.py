"""Whether a stretch that is like no other still follows from the samples before it.

A random walk reaches new levels, a drift has two ends, and chaos has rare orbits. None of these
has a close match, and none breaks the series' rule of motion. So that rule is learnt from the
series. If it leaves only white noise, in the stretch as elsewhere, nothing has happened.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial import Legendre
from numpy.typing import NDArray

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos.detection._views import ROUNDING, running_sums
from sklchaos.measures._signal import spread_indices
from sklchaos.measures._state_space import choose_basis, fit_global_model

Mask = NDArray[np.bool_]

# A sample is forecast from this many before it, by a model with at most this many centres.
PAST, CENTRES, ROWS_A_CENTRE = 16, 64, 8
# The model learns from at least and at most so many samples.
MIN_ROWS, MAX_ROWS = 128, 8192
# A slow cycle shows only in means of many samples. Each look takes this many times more.
COARSER = 8
# The size of the errors may drift, as a polynomial of this degree.
DRIFT_DEGREE = 3
# A nonlinear model counts if a linear one errs this many times more.
NONLINEAR_GAIN = 1.1
# Chaos amplifies noise, most where orbits part, which is where the rare ones begin.
AMPLIFIED = 1.5
# The square of the Dickey-Fuller statistic, which one random walk in a hundred exceeds.
UNIT_ROOT = 12.0
# In standard errors. A rule counts if less than this share of the rest of the series is as far off.
SURPRISE, MAX_SURPRISED = 5.0, 0.05
# Samples at the start or after a gap have no forecast. This share of a span must have one.
LEAST_JUDGED = 0.75


def follows_the_rule(z: Floats, n_normal: int, spans: list[tuple[int, int]]) -> Mask:
    """For each span of a standardised channel, whose first ``n_normal`` samples are normal."""
    is_rest = np.arange(len(z)) < (n_normal or len(z))
    for start, stop in spans:
        is_rest[start:stop] = False
    follows, scale = np.ones(len(spans), bool), 1
    while follows.any() and (found := _surprises(z, is_rest, scale, n_normal > 0)):
        surprises, usual = found
        own = [
            surprises[start // scale : stop // scale + PAST].max(initial=0) for start, stop in spans
        ]
        follows &= np.less(own, max(SURPRISE, usual.max()))
        if scale == 1:
            follows &= np.mean(usual > SURPRISE) < MAX_SURPRISED
            follows &= [np.mean(surprises[start:stop] > 0) > LEAST_JUDGED for start, stop in spans]
        scale *= COARSER
    return follows & (scale > 1)


def _surprises(
    z: Floats, is_rest: Mask, scale: int, is_rest_normal: bool
) -> tuple[Floats, Floats] | None:
    """How far the errors about each mean of ``scale`` samples are from white noise.

    That is 0 where there is no forecast. The second result is the same for the rest alone. There
    is no result if that is too short.
    """
    if (count := len(z) // scale) < PAST + MIN_ROWS:
        return None
    z = np.r_[np.full(PAST + 1, np.nan), z[: count * scale].reshape(count, scale).mean(axis=1)]
    windows = sliding_window_view(z[1:], PAST + 1)
    in_rest = np.pad(is_rest[: count * scale].reshape(count, scale).all(axis=1), (PAST, 0))
    known = np.flatnonzero(np.isfinite(windows).all(axis=1))
    rest = known[np.convolve(in_rest, np.ones(PAST + 1), "valid")[known] > PAST]
    if len(rest) < MIN_ROWS:
        return None
    some = windows[rest[spread_indices(len(rest), MAX_ROWS)]]
    n_centres = _centres_needed(some)
    if n_centres == 1 and not is_rest_normal and _wanders(some):
        # A model of the levels would expect a walk to turn back from where it has never been.
        windows = sliding_window_view(np.nan_to_num(np.diff(z)), PAST + 1)
    # A model that sees the spans may learn a fault in them. Chaos alone needs it to, since a rare
    # orbit lies where a nonlinear model has no other data.
    sees_spans = n_centres > 1 and not is_rest_normal
    errors = _errors(windows, known if sees_spans else rest, n_centres, not is_rest_normal)
    errors /= errors[rest].std() + ROUNDING
    surprises = np.zeros(count)
    surprises[known] = _scan(errors[known]) / (AMPLIFIED if sees_spans and scale == 1 else 1)
    return surprises, _scan(errors[rest])


def _wanders(windows: Floats) -> bool:
    """Whether the steps foretell as much as the levels do, as in Dickey and Fuller's test."""
    squares = []
    for values in windows, np.diff(windows):
        terms, futures = np.c_[values[:, :-1], np.ones(len(values))], values[:, -1]
        squares.append(np.sum((futures - terms @ np.linalg.lstsq(terms, futures)[0]) ** 2))
    return bool(squares[1] <= squares[0] * (1 + UNIT_ROOT / len(windows)))


def _centres_needed(windows: Floats) -> int:
    """With one centre the model is all but linear."""
    pasts, futures = windows[:, :-1], windows[:, -1:]
    most = min(CENTRES, len(pasts) // ROWS_A_CENTRE)
    bases = choose_basis(pasts, 1), choose_basis(pasts, most)
    linear, nonlinear = (fit_global_model(basis, basis(pasts), futures).error for basis in bases)
    return most if linear > NONLINEAR_GAIN * nonlinear else 1


def _errors(windows: Floats, rows: Indices, n_centres: int, may_drift: bool) -> Floats:
    """Of forecasting the last value of each window, by a model of some ``rows``."""
    rows, sizes = rows[spread_indices(len(rows), MAX_ROWS)], np.ones(len(windows))
    pasts, futures = windows[:, :-1], windows[:, -1:]
    basis = choose_basis(pasts[rows], n_centres)
    terms = basis(pasts[rows])
    for _ in range(1 + may_drift):  # The second fit weighs the rows by the errors of the first.
        gains = 1 / sizes[rows, None]
        weights = fit_global_model(basis, terms * gains, futures[rows] * gains).weights
        if may_drift:
            logs = np.log(np.abs(futures[rows] - terms @ weights)[:, 0] + ROUNDING)
            drift = Legendre.fit(rows, logs - logs.mean(), DRIFT_DEGREE)
            sizes = np.exp(drift(np.arange(len(windows)).clip(rows[0], rows[-1])))
    forecasts = np.vstack([basis(pasts[part]) @ weights for part in slices(len(pasts), MAX_ROWS)])
    return (futures - forecasts)[:, 0] / sizes


def _scan(errors: Floats) -> Floats:
    """The largest normal deviate of the mean, size or correlation of the errors about each."""
    sums = running_sums(np.array([errors, errors * np.roll(errors, 1), errors**2]))
    worst, window = np.abs(errors), 4
    while window <= len(errors) // 4:
        mean, product, square = (sums[:, window:] - sums[:, :-window]) / window
        size = (np.cbrt(square) - 1 + 2 / (9 * window)) * np.sqrt(4.5)  # Wilson and Hilferty
        deviates = np.sqrt(window) * np.abs([mean, product / np.maximum(square, 1), size]).max(
            axis=0
        )
        middle = worst[window // 2 :][: len(deviates)]
        np.maximum(middle, deviates, out=middle)
        window *= 2
    return worst
