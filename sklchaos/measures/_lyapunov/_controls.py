"""Controls that a rising divergence curve must pass, since other signals have one too.

Neighbours in narrow-band noise drift apart for many cycles. Those in a wave with sharp edges part
as the edges fall on other samples, those on a strange non-chaotic attractor part for a while and
meet again, and those in a train of pulses part when the next pulse comes at another time.
Each climb can be straight enough to fit. The thresholds were set on the development families of
``examples/benchmarks/lookalikes.py``.
"""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import median_filter

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._lyapunov._cycles import ALL_PEAKS, MIN_INTERVAL, Cycles, find_cycles
from sklchaos.measures._lyapunov._divergence import Track, follow_pairs
from sklchaos.measures._lyapunov._fit import Estimate
from sklchaos.measures._lyapunov._order import order_gain
from sklchaos.measures._lyapunov._plan import TURNS_PER_CYCLE, Plan
from sklchaos.measures._lyapunov._scaling_region import Divergence, crossing
from sklchaos.measures._nonlinearity import matching_ends, rotate_phases
from sklchaos.measures._signal import excerpt, periodogram, repeat_mismatch, spread_indices

REFERENCES = 150
# In the scaling region, neighbours must be this many nats closer than in linear noise.
LEAD_OVER_NOISE = 0.45
# Three signs of a rule are added up: the lead of close neighbours, the arrow of time and the order
# of the cycles. The weights are those of a logistic regression of chaos against its look-alikes.
ARROW_WEIGHT, ORDER_WEIGHT = 1.4, 0.7
# Random events have about the least order. More than the most is also that of a mere pattern.
LEAST_ORDER, MOST_ORDER = -0.3, 1.0
# The sum that it takes. A repeated waveform needs more, since its quiet stretches keep any pair
# close. So does a map with slow cycles, whose order may be the course of coarsely sampled pulses.
NEEDED_IN_MAP, NEEDED_IN_FLOW = 0.45, 0.65
NEEDED_IN_TRAIN, NEEDED_IF_SPIKY, NEEDED_IF_COARSE = 0.85, 1.1, 1.0
# Events with less mismatch than this differ in nothing but their time and size. Their own shape
# gives a lead and an arrow, so they must show this much order too. Random ones score about -0.25.
EXACT_COPIES, HINT_OF_ORDER = 0.08, -0.15
# A repeat counts below this mean log distance. Any two states of a folded series are at about -0.8.
CLOSE_REPEAT = -1.4
# It must also be about as close as the neighbours stay: within this many nats.
REPEAT_MARGIN = 0.05
# A shift that beats the next best ones is a sign of a clock, so this share of its lead widens the
# margin, less a slack for noisy chaos, whose neighbours are hardly the closest.
CLOCK_WEIGHT, REPEAT_SLACK = 0.5, 0.1
# In a series with fewer steps, or less growth in nats from end to end, chaos can shadow itself by
# chance. Its lead then does not count.
LONG_SERIES, LONG_GROWTH = 600, 30
# The best repeat is sought among the first six of these ranks, and compared with the others.
SHIFT_RANKS, BEST_SHIFTS = np.r_[0:6, 6:60:6], 6
# A steady line stands this many times above the spectrum around it, and is this many bins wide.
LINE_HEIGHT, LINE_REACH = 100, 2.5
# Chaos that visits bands in turn has lines of its own, with periods of up to this many steps.
LONGEST_BAND_CYCLE = 16
# The share of the power in other lines that shows a drive.
DRIVE_SHARE = 0.02

LINEAR = (
    "Neighbouring trajectories stay no closer than in linear noise with the same spectrum: the "
    "signal may be stochastic or quasi-periodic."
)
REPEATS = (
    "The series repeats itself as closely as its neighbours agree: it may be periodic, or strange "
    "but not chaotic."
)
NO_ORDER = (
    "The cycles show no order that a shuffle would destroy: their timing and size may be random, "
    "or noise may hide their rule."
)
DRIVEN = (
    "A steady rhythm out of step with the samples drives the series, which makes the slope too "
    "high. Sample it once in each period of the drive, or ten times or more."
)


def run_controls(z: Floats, estimate: Estimate, cycles: list[Cycles], is_train: bool) -> Estimate:
    """The estimate with its signs of a rule, or refused if its slope is no sign of chaos."""
    plan, dimension, fit = estimate.plan, estimate.dimension, estimate.fit
    if _level_of_linear_noise(plan, dimension, fit.region) < fit.level + LEAD_OVER_NOISE:
        return estimate.refused(LINEAR)
    if _repeats(plan, dimension, fit):
        return estimate.refused(REPEATS)
    lead, arrow = signs_of_a_rule(plan, dimension, fit)
    is_spiky = is_train and any(each.is_sharp for each in cycles)
    estimate = estimate._replace(lead=lead, arrow=arrow, is_spiky=is_spiky)
    if not _shows_order(z, estimate, cycles, is_train):
        return estimate.refused(NO_ORDER)
    is_driven = not (plan.is_flow or is_train) and _has_foreign_clock(excerpt(z[0]))
    return estimate.refused(DRIVEN) if is_driven else estimate


def _has_foreign_clock(z: Floats) -> bool:
    """Whether a map has steady spectral lines that are no simple fraction of its own step.

    Neighbours then differ in the phase of the drive. That gap never closes, and feeds every burst
    of local growth anew, so the slope comes out up to six times too high.
    """
    power = periodogram(z, np.hanning(len(z)), len(z))
    bins = np.flatnonzero(power > LINE_HEIGHT * median_filter(power, 33, mode="mirror"))
    # The lines of longer cycles would cover the whole spectrum of a short series.
    periods = np.arange(1, min(LONGEST_BAND_CYCLE, np.sqrt(len(z) / 7)) + 1, dtype=int)[:, None]
    offsets = np.abs(bins - np.round(bins * periods / len(z)) * len(z) / periods).min(axis=0)
    return bool(power[bins[offsets > LINE_REACH]].sum() > DRIVE_SHARE * power.sum())


def _repeats(plan: Plan, dimension: int, fit: Divergence) -> bool:
    track = plan.track
    level, lead = best_repeat(track.values, dimension, track.steps(plan.delay), plan.rounding)
    steps = track.values.shape[1]
    is_long = steps > LONG_SERIES and fit.slope * steps * track.down / track.up > LONG_GROWTH
    margin = max(REPEAT_MARGIN, is_long * CLOCK_WEIGHT * lead - REPEAT_SLACK)
    return level < min(CLOSE_REPEAT, fit.level + margin)


def _shows_order(z: Floats, estimate: Estimate, cycles: list[Cycles], is_train: bool) -> bool:
    """Whether one cycle follows from another by a rule that shuffled cycles would lack."""
    if is_train and all(c.mismatch < EXACT_COPIES and c.order.gain < HINT_OF_ORDER for c in cycles):
        return False
    is_map = not (estimate.plan.is_flow or is_train) and len(z) == 1
    needed = NEEDED_IN_FLOW
    if is_train:
        needed = NEEDED_IF_SPIKY if estimate.is_spiky else NEEDED_IN_TRAIN
    elif is_map:
        may_be_pulses = all(each.interval >= MIN_INTERVAL for each in cycles)
        needed = NEEDED_IF_COARSE if may_be_pulses else NEEDED_IN_MAP

    def order_gains() -> Iterator[float]:
        yield LEAST_ORDER
        if is_map:
            # Each sample is a cycle. Under noise, close neighbours forecast no better than others.
            yield order_gain(z[0], linear_only=estimate.fit.noise_share > 0)
            return
        yield from (each.order.gain for each in cycles)
        # The smaller peaks of a sharp waveform, such as P and T waves, have an order of their own.
        if not estimate.is_spiky and (every_peak := find_cycles(excerpt(z[0]), ALL_PEAKS)):
            yield every_peak.order.gain

    missing = needed - estimate.lead - ARROW_WEIGHT * estimate.arrow
    return any(ORDER_WEIGHT * min(gain, MOST_ORDER) > missing for gain in order_gains())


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


def _level_of_linear_noise(plan: Plan, dimension: int, region: tuple[float, float]) -> float:
    """The mean log distance of neighbours over ``region``, in a Fourier surrogate of the track."""
    track = plan.track
    loop = np.stack([track.values, track.velocity])[..., matching_ends(track.values[0])]
    if loop.shape[-1] <= dimension * track.steps(plan.delay):
        return np.inf
    # One fixed set of phases keeps the result deterministic.
    values, velocity = rotate_phases(loop, np.random.default_rng(0).random(loop.shape[-1] // 2))
    surrogate, lags = track._replace(values=values, velocity=velocity), _lags(plan, *region)
    pairs = follow_pairs(surrogate, dimension, plan.delay, plan.theiler, lags, 1, REFERENCES)
    return _level(pairs.squares, plan)


def _lags(plan: Plan, first: float, last: float) -> Indices:
    return np.array([plan.track.steps(lag) for lag in np.linspace(first, last, 5)])


def _level(squares: Floats, plan: Plan, deviations: float = 0) -> float:
    """The mean log distance, plus so many of its standard deviations."""
    logs = 0.5 * np.log(squares[~np.isnan(squares)] + plan.rounding)
    return float(logs.mean() + deviations * logs.std()) if len(logs) else np.inf
