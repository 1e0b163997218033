"""The automatic estimate: from the waveform, or from the events if the waveform only repeats."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._fit import T_QUANTILE, Curve, fit_divergence
from sklchaos.measures._lyapunov._model import Growth, model_growth
from sklchaos.measures._lyapunov._plan import Plan, make_plan
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._lyapunov._signs import find_signs, follows_a_clock
from sklchaos.measures._lyapunov._waves import MIN_EVENTS, Waves, find_waves
from sklchaos.measures._lyapunov._weighing import weigh
from sklchaos.measures._signal import excerpt, standardize_on_grid

# The log odds of chaos that a positive exponent needs, and the widest interval, as a log factor.
NEEDED_ODDS, MAX_MARGIN = 2.0, 1.1
# Events are only a section through the motion, which adds this log factor to the interval.
SECTION_MARGIN = 0.2
# Growth of this many nats from one pulse to the next would hide any order among them. It is the
# timing of the next pulse that parts the neighbours, and no exponent.
MAX_GROWTH_PER_EVENT = 3.0
# Pulses that are fewer samples apart may be the bursts of a map, whose rule is in every sample.
MIN_PAUSE = 12
# A negative exponent needs a rule in this many dimensions that beats a linear one by this many
# nats, and leaves shocks below this size. Chaos that the model cannot follow fails that.
STABLE_DIMENSION, STABLE_GAIN, MAX_SHOCKS = 2, 0.1, 0.6
# A rule with this gain speaks against chaos even where its exponent is too rough to give.
CLEAR_GAIN = 0.5
# The interval allows for this share of bias: shocks seldom explore the flattest parts of a map.
STABLE_BIAS = 0.45
# No model is fitted to a series that the divergence of neighbours has found to be one of these.
SETTLED = (Reason.FLAT, Reason.NO_PAIRS, Reason.TOO_SLOW, Reason.NO_GROWTH)


class Estimate(NamedTuple):
    """An exponent per sample with its interval, or why there is none, and what it rests on."""

    curve: Curve
    reason: Reason | None = None
    exponent: float = np.nan
    interval: tuple[float, float] = (np.nan, np.nan)
    growth: Growth | None = None
    odds: float = np.nan  # the log odds of chaos, if the models show growth
    sequence: str | None = None  # the sequence of events that was measured in place of the series
    step: float = 1.0  # the samples of the series for each value that was measured

    @property
    def margin(self) -> float:
        """The log of the factor between a positive exponent and the ends of its interval."""
        return float(np.log(self.interval[1] / self.exponent)) if self.exponent > 0 else np.inf

    def around(self, exponent: float, margin: float) -> "Estimate":
        low, high = exponent * np.exp([-margin, margin])
        return self._replace(exponent=exponent, interval=(low, high))

    def refused(self, reason: Reason) -> "Estimate":
        return self._replace(reason=reason, exponent=np.nan, interval=(np.nan, np.nan))


def estimate_exponent(
    z: Floats,
    plan: Plan,
    n_neighbors: int = 1,
    n_references: int | None = None,
    use_events: bool = True,
    model_embedding: tuple[int | None, int | None] = (None, None),
) -> Estimate:
    """Estimate the exponent of the standardised ``(channels, time)`` series."""
    waves = find_waves(excerpt(z[0]))
    curve = fit_divergence(plan, n_neighbors, n_references)
    waveform = _assess(z, curve, waves, model_embedding)
    if not (use_events and waves and waves.is_train and len(waves.times) >= MIN_EVENTS):
        return waveform
    if not waves.is_ordered or waveform.reason in (Reason.NO_GROWTH, Reason.REPEATS):
        return waveform
    sequence = standardize_on_grid(waves.sequences[waves.order.sequence][None])
    events = estimate_exponent(
        sequence, make_plan(sequence, None, None, True), n_neighbors, use_events=False
    )
    margin = float(np.hypot(events.margin, SECTION_MARGIN))
    if margin >= waveform.margin:
        return waveform
    events = events._replace(sequence=waves.order.sequence, step=waves.interval)
    return events.around(events.exponent / waves.interval, margin)


def _assess(
    z: Floats, curve: Curve, waves: Waves | None, embedding: tuple[int | None, int | None]
) -> Estimate:
    reason = curve.fit.reason
    growth = None if reason in SETTLED else model_growth(z, curve.plan, *embedding)
    if not growth:
        return Estimate(curve, reason or Reason.LINEAR)
    estimate = Estimate(curve, growth=growth)
    if growth.along_series <= 0:
        is_train = bool(waves and waves.is_train)
        interval = None if curve.plan.is_flow or is_train else _stable_interval(growth)
        if not interval:
            is_sure = growth.gain > CLEAR_GAIN and growth.shocks < MAX_SHOCKS and not is_train
            return estimate.refused(Reason.DAMPED if is_sure else reason or Reason.UNCONFIRMED)
        return estimate._replace(exponent=growth.along_series / growth.step, interval=interval)
    signs = find_signs(z, curve, waves)
    odds, exponent, margin = weigh(growth, signs)
    if waves and waves.is_train and waves.is_pulsed and waves.interval > MIN_PAUSE:
        # A model's state may not span the pause between pulses, so the neighbours must confirm it.
        gap = np.log(curve.fit.slope * growth.step / exponent)
        is_timing = exponent / growth.step * waves.interval > MAX_GROWTH_PER_EVENT
        margin = np.inf if reason or is_timing else float(np.hypot(margin, gap))
    estimate = estimate._replace(odds=odds).around(exponent / growth.step, margin)
    if not reason and (clock := follows_a_clock(signs, curve)):
        return estimate.refused(clock)
    if odds < NEEDED_ODDS:
        return estimate.refused(reason or Reason.UNCONFIRMED)
    return estimate if margin < MAX_MARGIN else estimate.refused(Reason.UNCERTAIN)


def _stable_interval(growth: Growth) -> tuple[float, float] | None:
    """The interval of a negative exponent, if shocks drive the map and so reveal its slopes."""
    is_driven = growth.measurement_noise <= growth.shocks < MAX_SHOCKS
    if not is_driven or growth.gain < STABLE_GAIN or growth.dimension > STABLE_DIMENSION:
        return None
    rate = growth.along_series
    bias = STABLE_BIAS * rate * (1 + growth.measurement_noise / growth.shocks)
    half = np.linalg.norm([T_QUANTILE * growth.error, growth.spread, bias])
    return float((rate - half) / growth.step), float((rate + half) / growth.step)
