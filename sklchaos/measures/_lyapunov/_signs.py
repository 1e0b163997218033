"""Signs that tell chaos from other signals whose neighbours part.

Neighbours in a wave with sharp edges part as the edges fall on other samples, those on a strange
non-chaotic attractor part for a while and meet again, and those in a train of pulses part when the
next pulse comes at another time. Each climb can be straight enough to fit.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._lyapunov._divergence import Track, follow_pairs
from sklchaos.measures._lyapunov._fit import Curve
from sklchaos.measures._lyapunov._order import order_gain
from sklchaos.measures._lyapunov._plan import TURNS_PER_CYCLE, Plan
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._lyapunov._scaling_region import Divergence, crossing
from sklchaos.measures._lyapunov._waves import Waves
from sklchaos.measures._signal import excerpt, periodogram, repeat_mismatch, spread_indices

REFERENCES = 150
# The best repeat is sought among the first six of these ranks, and compared with the others.
SHIFT_RANKS, BEST_SHIFTS = np.r_[0:6, 6:60:6], 6
# A steady line stands this many times above the spectrum around it, and is this many bins wide.
LINE_HEIGHT, LINE_REACH = 100, 2.5
# Chaos that visits bands in turn has lines of its own, with periods of up to this many steps.
LONGEST_BAND_CYCLE = 16
# The share of the power in other lines that shows a drive.
DRIVE_SHARE = 0.02
# A repeat counts below this mean log distance, and within this many nats of the neighbours. A shift
# that beats the next best ones widens that margin by this share of its lead.
CLOSE_REPEAT, REPEAT_MARGIN, CLOCK_WEIGHT = -1.4, 0.05, 0.5
# In a series with fewer steps, or less growth in nats, chaos can shadow itself by chance.
LONG_SERIES, LONG_GROWTH = 600, 30


class Signs(NamedTuple):
    """What a series shows without a model. What its curve does not give is NaN."""

    is_flow: bool
    is_train: bool
    is_spiky: bool
    slope: float  # of the divergence curve, per sample
    is_straight: bool
    roughness: float  # the slope's relative error, and its change with the dimension
    noise_share: float
    late_growth: float
    lead: float
    arrow: float
    repeat: float  # the nats by which the series' best repeat is farther off than neighbours are
    clock: float  # the nats by which that repeat beats the next best ones
    drive: float
    order: float


def find_signs(z: Floats, curve: Curve, waves: Waves | None) -> Signs:
    plan, dimension, fit, spread = curve
    track, is_train = plan.track, bool(waves and waves.is_train)
    repeat, clock = best_repeat(track.values, dimension, track.steps(plan.delay), plan.rounding)
    lead, arrow = signs_of_a_rule(plan, dimension, fit) if fit.slope > 0 else (np.nan, np.nan)
    is_map = not (plan.is_flow or is_train)
    return Signs(
        is_flow=plan.is_flow,
        is_train=is_train,
        is_spiky=bool(waves and is_train and waves.is_sharp),
        slope=fit.slope,
        is_straight=not fit.reason,
        roughness=float(np.hypot(fit.error / fit.slope, spread / 2)),
        noise_share=fit.noise_share,
        late_growth=fit.late_growth,
        lead=lead,
        arrow=arrow,
        repeat=repeat - fit.level,
        clock=clock,
        drive=_share_of_a_drive(excerpt(z[0])) if is_map else 0.0,
        order=order_gain(z[0]) if is_map else waves.order.gain if waves else -np.inf,
    )


def follows_a_clock(signs: Signs, curve: Curve) -> Reason | None:
    """Whether the series is bound to a rhythm. The models then fail just as the neighbours do."""
    track, fit = curve.plan.track, curve.fit
    steps = track.values.shape[1]
    is_long = steps > LONG_SERIES and fit.slope * steps * track.down / track.up > LONG_GROWTH
    margin = max(REPEAT_MARGIN, is_long * CLOCK_WEIGHT * signs.clock - 2 * REPEAT_MARGIN)
    if signs.repeat < min(CLOSE_REPEAT - fit.level, margin):
        return Reason.REPEATS
    return Reason.DRIVEN if signs.drive > DRIVE_SHARE else None


def _share_of_a_drive(z: Floats) -> float:
    """The share of a map's power in steady lines that are no simple fraction of its own step.

    Neighbours then differ in the phase of the drive. That gap never closes, and feeds every burst
    of local growth anew, so the slope comes out up to six times too high.
    """
    power = periodogram(z, np.hanning(len(z)), len(z))
    bins = np.flatnonzero(power > LINE_HEIGHT * median_filter(power, 33, mode="mirror"))
    # The lines of longer cycles would cover the whole spectrum of a short series.
    periods = np.arange(1, min(LONGEST_BAND_CYCLE, np.sqrt(len(z) / 7)) + 1, dtype=int)[:, None]
    offsets = np.abs(bins - np.round(bins * periods / len(z)) * len(z) / periods).min(axis=0)
    return float(power[bins[offsets > LINE_REACH]].sum() / (power.sum() + 1e-300))


def signs_of_a_rule(plan: Plan, dimension: int, fit: Divergence) -> tuple[float, float]:
    """The lead of close neighbours over coarse ones, and the arrow of time, both in nats.

    Chaos keeps the lead of pairs that began closer, and noise erases it. And an attractor is
    stretched and folded: its neighbours part steadily, but in the past some were closer still and
    others far apart. The same cycles in reverse order show that, while a wandering tone looks the
    same either way.
    """
    track, window = plan.track, dimension * plan.delay
    halfway = (np.interp(window, fit.lags, fit.uncorrected) + fit.uncorrected.max()) / 2
    lag = max(window, crossing(fit.lags, fit.uncorrected, halfway))
    early, late = _lags(plan, 0.4 * lag, 0.6 * lag), _lags(plan, 0.8 * lag, 1.2 * lag)
    cycle = track.steps(TURNS_PER_CYCLE * plan.turn) if plan.is_flow else 1
    library = int(np.sqrt(track.values.shape[1] * cycle))  # between one cycle and all of them

    def follow(track: Track, lags: Indices, library: int | None = None) -> Floats:
        settings = dimension, plan.delay, plan.theiler, lags, 1, 2 * REFERENCES, library
        return follow_pairs(track, *settings).squares

    forward, nearest = np.hsplit(follow(track, np.r_[early, late]), 2)
    lead = _level(follow(track, late, library), plan) - _level(nearest, plan)
    arrow = _level(follow(track.reversed(), early), plan, 1) - _level(forward, plan, 1)
    return lead, arrow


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


def _lags(plan: Plan, first: float, last: float) -> Indices:
    return np.array([plan.track.steps(lag) for lag in np.linspace(first, last, 5)])


def _level(squares: Floats, plan: Plan, deviations: float = 0) -> float:
    """The mean log distance, plus so many of its standard deviations."""
    logs = 0.5 * np.log(squares[~np.isnan(squares)] + plan.rounding)
    return float(logs.mean() + deviations * logs.std()) if len(logs) else np.nan
