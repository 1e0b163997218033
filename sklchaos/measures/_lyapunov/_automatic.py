"""The automatic estimate: from the waveform, or from the events if the waveform only repeats."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._fit import Curve, fit_divergence
from sklchaos.measures._lyapunov._model import NOISY, Growth, model_growth
from sklchaos.measures._lyapunov._plan import Plan, make_plan
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._lyapunov._signs import find_signs
from sklchaos.measures._lyapunov._waves import MIN_EVENTS, Waves, find_train
from sklchaos.measures._lyapunov._weighing import weigh
from sklchaos.measures._signal import excerpt, standardize_on_grid

# The log odds of chaos that a positive exponent needs, and the widest interval, as a log factor.
NEEDED_ODDS, MAX_MARGIN = 2.0, 1.1
# Events are only a section through the motion, which adds this log factor to the interval.
SECTION_MARGIN = 0.2
# A negative exponent needs a rule that beats a linear one by this many nats. Above the second
# number, it may be the pace of the surroundings.
STABLE_GAIN, SLOW = 0.1, -0.1
# In a series with fewer steps, or less growth in nats, chaos can repeat itself by chance.
LONG_SERIES, LONG_GROWTH = 600, 30
# From this ``ring`` on, a series may be the sine of an angle.
ROTATION = 0.25
# No model is fitted to a series that the divergence of neighbours has found to be one of these.
SETTLED = (Reason.FLAT, Reason.NO_PAIRS, Reason.TOO_SLOW, Reason.NO_GROWTH)


class Estimate(NamedTuple):
    """An exponent per sample with its interval, or why there is none, and what it rests on."""

    curve: Curve
    reason: Reason | None = None
    exponent: float = np.nan
    interval: tuple[float, float] = (np.nan, np.nan)
    growth: Growth | None = None
    odds: float = np.nan  # the log odds of chaos, if there is a nonlinear model
    is_rotation: bool = False  # the series may be the sine of a noisy rotation
    sequence: str | None = None  # the sequence of events that was measured in place of the series
    step: float = 1.0  # the samples of the series for each value that was measured

    @property
    def margin(self) -> float:
        """The log of the factor between a positive exponent and the ends of its interval."""
        return float(np.log(self.interval[1] / self.exponent)) if self.exponent > 0 else np.inf

    def around(self, exponent: float, margin: float) -> "Estimate":
        """The interval of a negative exponent is even, and may hold zero."""
        factors = np.exp([-margin, margin]) if exponent > 0 else np.array([1 + margin, 1 - margin])
        low, high = exponent * factors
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
    train = find_train(excerpt(z[0]))
    curve = fit_divergence(plan, n_neighbors, n_references)
    waveform = _assess(z, curve, train, model_embedding)
    if not (use_events and train and len(train.times) >= MIN_EVENTS):
        return waveform
    if not train.is_ordered or waveform.reason is Reason.NO_GROWTH:
        return waveform
    sequence = standardize_on_grid(train.sequences[train.order.sequence][None])
    curve = fit_divergence(make_plan(sequence, None, None, True), n_neighbors)
    # Its order has passed a test of its own, so better than even odds are enough.
    events = _assess(sequence, curve, None, (None, None), needed_odds=0)
    margin = float(np.hypot(events.margin, SECTION_MARGIN))
    if events.reason is Reason.NO_GROWTH:
        return waveform.refused(events.reason)  # The events repeat, whatever their waveform does.
    if margin >= waveform.margin:
        return waveform
    events = events._replace(sequence=train.order.sequence, step=train.interval)
    return events.around(events.exponent / train.interval, margin)


def _assess(
    z: Floats,
    curve: Curve,
    train: Waves | None,
    embedding: tuple[int | None, int | None],
    needed_odds: float = NEEDED_ODDS,
) -> Estimate:
    reason = curve.fit.reason
    growth = None if reason in SETTLED else model_growth(z, curve.plan, *embedding)
    if not growth:
        return Estimate(curve, reason or Reason.LINEAR)
    signs = find_signs(z, curve, train)
    is_bound = signs.pop("is_bound")
    odds, exponent, margin = weigh(growth, signs)
    if is_bound and growth.n_steps > LONG_SERIES and exponent * growth.n_steps > LONG_GROWTH:
        odds = -np.inf
    if train and train.has_pauses and exponent > 0:
        # A model's state may not span the pause between pulses, so the neighbours must confirm it.
        margin = np.hypot(margin, np.log(curve.fit.slope * growth.step / exponent))
    estimate = Estimate(curve, growth=growth, odds=odds, is_rotation=signs["ring"] > ROTATION)
    estimate = estimate.around(exponent / growth.step, margin)
    if exponent > 0:
        if odds < needed_odds:
            return estimate.refused(reason or Reason.UNCONFIRMED)
        return estimate if margin < MAX_MARGIN else estimate.refused(Reason.UNCERTAIN)
    # Only shocks reveal the slopes of a stable map. A flow's cycle or a rotation is neutral.
    is_driven = (
        growth.shocks > np.maximum(growth.measurement_noise, NOISY) and growth.gain > STABLE_GAIN
    )
    if odds > 0 or not is_driven or curve.plan.is_flow or train or estimate.is_rotation:
        return estimate.refused(reason or Reason.UNCONFIRMED)
    # A model that needs more inputs has often taken a slow change of the surroundings for a state.
    is_simple = growth.dimension <= (2 if exponent < SLOW and not growth.season else 1)
    return estimate if is_simple or growth.memory else estimate.refused(Reason.DAMPED)
