"""Signs that tell chaos from other signals whose neighbours part.

Neighbours in a wave with sharp edges part as the edges fall on other samples, those on a strange
non-chaotic attractor part for a while and meet again, and those in a train of pulses part when the
next pulse comes at another time. Each climb can be straight enough to fit.
"""

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._divergence import follow_pairs
from sklchaos.measures._lyapunov._fit import Curve
from sklchaos.measures._lyapunov._plan import Plan
from sklchaos.measures._lyapunov._scaling_region import Divergence, crossing
from sklchaos.measures._lyapunov._waves import Waves
from sklchaos.measures._signal import excerpt, repeat_mismatch, spread_indices

REFERENCES = 150
# The best repeat is sought among the first six of these ranks, and compared with the others.
SHIFT_RANKS, BEST_SHIFTS = np.r_[0:6, 6:60:6], 6
# A series whose best repeat beats the next best ones by this many nats is bound to a drive.
CLOCK = 0.65
# Noise and harmonics make the size of a rotation scatter by about this share.
RING_WIDTH = 0.3


def find_signs(z: Floats, curve: Curve, train: Waves | None) -> dict[str, float]:
    """What a series shows without a model. All but the slope are bounded, or NaN if unknown."""
    (plan, dimension, fit, spread), track = curve, curve.plan.track
    repeat, clock = best_repeat(track.values, dimension, track.steps(plan.delay), plan.rounding)
    roughness = np.hypot(fit.error / fit.slope, spread / 2)
    return {
        "is_flow": plan.is_flow,
        "slope": fit.slope,
        "is_straight": not fit.reason,
        "slope_error": 0 if fit.reason else np.tanh(4 * roughness),
        "slope_noise": 0 if fit.reason else fit.noise_share,
        "late_growth": np.tanh(fit.late_growth),
        "arrow": np.tanh(2 * arrow_of_time(plan, dimension, fit)) if fit.slope > 0 else 0,
        "repeat": np.tanh(repeat - fit.level),  # against the distance of neighbours
        "clock": np.tanh(2 * clock),
        "is_bound": clock > max(CLOCK, repeat - fit.level),
        "ring": 0 if plan.is_flow else _ring(excerpt(z[0])),
        "is_train": bool(train),
        "train_order": np.clip(train.order.gain, -0.3, 0.3) if train else 0,
    }


def _ring(z: Floats) -> float:
    """Near 1 if the size of the oscillation is steady, and its phases fill the circle evenly.

    The sine of a noisy rotation folds that circle, and a model takes the fold for stretching.
    """
    from scipy.signal import hilbert

    analytic = hilbert(z)
    sizes, turns = np.abs(analytic), np.exp(1j * np.angle(analytic))
    clustering = np.abs(np.mean(turns ** np.arange(1, 5)[:, None], axis=1)).max()
    return float((1 - clustering) * np.exp(-((sizes.std() / sizes.mean() / RING_WIDTH) ** 2)))


def arrow_of_time(plan: Plan, dimension: int, fit: Divergence) -> float:
    """The nats by which the farther neighbours were apart in the past, over the same in the future.

    An attractor is stretched and folded: its neighbours part steadily, but in the past some were
    closer still and others far apart. A wandering tone looks the same either way.
    """
    window, curve = dimension * plan.delay, fit.uncorrected
    halfway = (np.interp(window, fit.lags, curve) + curve.max()) / 2
    lag = max(window, crossing(fit.lags, curve, halfway))
    lags = np.array([plan.track.steps(each) for each in np.linspace(0.4, 0.6, 5) * lag])
    levels = []
    for track in (plan.track.reversed(), plan.track):
        settings = dimension, plan.delay, plan.theiler, lags, 1, 2 * REFERENCES
        squares = follow_pairs(track, *settings).squares
        logs = 0.5 * np.log(squares[~np.isnan(squares)] + plan.rounding)
        levels.append(logs.mean() + logs.std() if len(logs) else np.nan)
    return float(levels[0] - levels[1])


def fold(z: Floats) -> Floats:
    """Each channel's distance from its middle: a symmetric system may repeat with either sign."""
    return np.abs(z - (z.max(axis=-1, keepdims=True) + z.min(axis=-1, keepdims=True)) / 2)


def best_repeat(z: Floats, dimension: int, delay: int, floor: float) -> tuple[float, float]:
    """The mean log distance of states at the long shift that fits best, and its lead over others.

    The ``(channels, time)`` series is folded first. ``floor`` is added to the squared distances.
    """
    folded = fold(z)
    count = z.shape[1] - (dimension - 1) * delay
    mismatch = repeat_mismatch(folded - folded.mean(axis=1, keepdims=True), 7 * count // 10)
    ranked = np.argsort(mismatch[count // 10 :], kind="stable")
    shifts = count // 10 + ranked[np.minimum(SHIFT_RANKS, len(ranked) - 1), None, None]
    starts = spread_indices(count, REFERENCES) * (count - shifts) // count
    times = starts + delay * np.arange(dimension)[:, None]
    squares = np.mean((folded[:, times] - folded[:, times + shifts]) ** 2, axis=(0, 2))
    levels = 0.5 * np.log(squares + floor).mean(axis=1)
    best = levels[:BEST_SHIFTS].min()
    return float(best), float(np.median(levels[BEST_SHIFTS:]) - best)
