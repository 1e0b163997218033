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
from sklchaos.measures._signal import (
    autocorrelation,
    excerpt,
    moments_about,
    repeat_mismatch,
    spread_indices,
)

REFERENCES = 150
# The best repeat is sought among this many shifts, and compared with ten times as many others.
BEST_SHIFTS = 6
# Noise and harmonics make the size of a rotation scatter by about this share.
RING_WIDTH = 0.3


def find_signs(z: Floats, curve: Curve, train: Waves | None, whole: Plan) -> dict[str, float]:
    """What a series shows without a model. All but the slope are bounded, or NaN if unknown.

    If the series is a sequence of events, ``whole`` is the plan of the signal that they are from.
    """
    (plan, dimension, fit, lower_slope), track = curve, curve.plan.track
    repeat, clock = best_repeat(track.values, dimension, track.steps(plan.delay), plan.rounding)
    _, variance, third, fourth = moments_about(excerpt(z[0]), 0.0)
    return {
        "is_flow": plan.is_flow,
        "is_section": whole is not plan,
        "is_from_flow": whole.is_flow,
        "slope": fit.slope,
        "is_straight": not fit.reason,
        "slope_error": 0 if fit.reason else np.tanh(4 * fit.error / fit.slope),
        "lower_slope": np.tanh(2 * np.log(lower_slope / fit.slope)) if lower_slope > 0 else 0,
        "closeness": np.tanh(fit.level / 4),
        "slope_noise": 0 if fit.reason else fit.noise_share,
        "late_growth": np.tanh(fit.late_growth),
        "arrow": np.tanh(2 * arrow_of_time(plan, dimension, fit)) if fit.slope > 0 else 0,
        "repeat": np.tanh(repeat - fit.level),  # against the distance of neighbours
        "repeat_level": np.tanh(repeat / 2),
        "coherence": _coherence(excerpt(z[0])),
        "clock": np.tanh(2 * clock),
        "skewness": np.tanh(abs(third) / (2 * variance**1.5 + 1e-12)),
        "kurtosis": np.tanh(np.log(fourth / (3 * variance**2 + 1e-12) + 1e-12)),
        "turn": np.log(min(plan.turn, 8)),
        "ring": 0 if plan.is_flow else _ring(excerpt(z[0])),
        "is_train": bool(train),
        "pause": np.log(min(train.interval, 100)) if train and train.is_pulsed else 0,
        "train_order": np.clip(train.order.gain, -0.3, 0.3) if train else 0,
    }


def _coherence(z: Floats) -> float:
    """The highest autocorrelation at long lags, beyond chance. A drive keeps it near 1."""
    lags = np.arange(len(z) // 10, len(z) // 4)
    correlation = autocorrelation(z)[lags] / (1 - lags / len(z))
    return max(0.0, float(np.abs(correlation).max()) - 3 / len(z) ** 0.5)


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
    ranks = np.r_[:BEST_SHIFTS, BEST_SHIFTS : 10 * BEST_SHIFTS : BEST_SHIFTS]
    shifts = count // 10 + ranked[np.minimum(ranks, len(ranked) - 1), None, None]
    starts = spread_indices(count, REFERENCES) * (count - shifts) // count
    times = starts + delay * np.arange(dimension)[:, None]
    squares = np.mean((folded[:, times] - folded[:, times + shifts]) ** 2, axis=(0, 2))
    levels = 0.5 * np.log(squares + floor).mean(axis=1)
    best = levels[:BEST_SHIFTS].min()
    return float(best), float(np.median(levels[BEST_SHIFTS:]) - best)
