"""The automatic estimate: from the waveform, or from the events if the waveform only repeats."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._fit import Curve, fit_divergence
from sklchaos.measures._lyapunov._model import Growth, model_growth
from sklchaos.measures._lyapunov._plan import MIN_STATES, Plan, make_plan
from sklchaos.measures._lyapunov._reasons import Reason
from sklchaos.measures._lyapunov._signs import find_signs
from sklchaos.measures._lyapunov._waves import MIN_PAUSE, Waves, find_train
from sklchaos.measures._lyapunov._weighing import weigh
from sklchaos.measures._signal import excerpt, standardize_on_grid

# The log odds that the sign of an exponent needs, and the widest interval, as a log factor.
# Beyond it, one estimate in ten was off by a factor of two.
NEEDED_ODDS, MAX_MARGIN = 2.5, 0.9
# The log odds that a negative exponent needs if its interval holds zero.
DAMPED_ODDS = 0.5
# The error of a negative exponent is a difference up to this size per step, and a factor beyond.
DAMPED_SCALE = 0.15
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
    signs: dict[str, float] | None = None
    sequence: str | None = None  # the sequence of events that was measured in place of the series
    step: float = 1.0  # the samples of the series for each value that was measured

    @property
    def margin(self) -> float:
        """The log of the factor between a positive exponent and the ends of its interval."""
        return float(np.log(self.interval[1] / self.exponent)) if self.exponent > 0 else np.inf

    def around(self, exponent: float, margin: float) -> "Estimate":
        """With a positive exponent, if its interval is narrow enough."""
        if margin > MAX_MARGIN:
            return self.refused(Reason.UNCERTAIN)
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
    sources = gather_evidence(z, plan, n_neighbors, n_references, use_events, model_embedding)
    waveform, *events = map(_assess, sources)
    if events and events[0].reason is Reason.NO_GROWTH:
        return waveform.refused(Reason.NO_GROWTH)  # The events repeat, whatever the waveform does.
    if waveform.interval[1] < 0:
        return waveform  # The peaks of a damped map's answers to its shocks are no events.
    best = min([waveform, *events], key=lambda estimate: estimate.margin)
    return _by_channel(z, best) if len(z) > 1 and best.odds > NEEDED_ODDS else best


def _by_channel(z: Floats, joint: Estimate) -> Estimate:
    """The largest of the channels' own exponents, if each is known better than the joint one.

    Channels that are hardly coupled fill more dimensions together than a model can resolve.
    """
    singles = []
    for channel in z[:, None]:
        singles.append(estimate_exponent(channel, make_plan(channel, None, None, transverse=True)))
        if singles[-1].margin >= joint.margin:
            return joint
    largest = max(singles, key=lambda estimate: estimate.exponent)
    return joint._replace(reason=None, exponent=largest.exponent, interval=largest.interval)


def gather_evidence(
    z: Floats,
    plan: Plan,
    n_neighbors: int = 1,
    n_references: int | None = None,
    use_events: bool = True,
    model_embedding: tuple[int | None, int | None] = (None, None),
) -> Iterator[Estimate]:
    """What the waveform shows, and then its events, if their order follows a rule."""
    train = find_train(excerpt(z[0]))
    curve = fit_divergence(plan, n_neighbors, n_references)
    yield _evidence(z, curve, train, plan, model_embedding)
    if not (use_events and train and len(train.times) > MIN_STATES):
        return
    if train.is_ordered and curve.fit.reason is not Reason.NO_GROWTH:
        name = train.order.sequence
        sequence = standardize_on_grid(train.sequences[name][None])
        curve = fit_divergence(make_plan(sequence, None, None, True), n_neighbors)
        yield _evidence(sequence, curve, None, plan)._replace(sequence=name, step=train.interval)


def _evidence(
    z: Floats,
    curve: Curve,
    train: Waves | None,
    whole: Plan,
    embedding: tuple[int | None, int | None] = (None, None),
) -> Estimate:
    growth = None if curve.fit.reason in SETTLED else model_growth(z, curve.plan, *embedding)
    return Estimate(curve, growth=growth, signs=growth and find_signs(z, curve, train, whole))


def _assess(evidence: Estimate) -> Estimate:
    growth, reason = evidence.growth, evidence.curve.fit.reason
    if not (growth and evidence.signs):
        return evidence.refused(reason or Reason.LINEAR)
    chaos, stability, exponent, margin = weigh(growth, evidence.signs)
    estimate, step = evidence._replace(odds=chaos), growth.step * evidence.step
    if evidence.signs["pause"] > np.log(MIN_PAUSE) and exponent > 0:
        # A model's state may not span the pause between pulses, so the neighbours must confirm it.
        # Over a nat a pulse, so must their order, unless one value is the whole state.
        is_fast = exponent * np.exp(evidence.signs["pause"]) > growth.step
        is_one_value = growth.dimension == 1 and not np.isnan(growth.measurement_noise)
        if is_fast and not (is_one_value or evidence.signs["train_order"] > 0):
            return estimate.refused(reason or Reason.UNCONFIRMED)
        ratio = np.fmax(evidence.curve.fit.slope * growth.step / exponent, 1e-9)
        margin = max(margin, abs(np.log(ratio)))
    if chaos < NEEDED_ODDS if exponent > 0 else stability < DAMPED_ODDS:
        return estimate.refused(reason or Reason.UNCONFIRMED)
    if exponent > 0:
        return estimate.around(exponent / step, margin)
    middle = np.arcsinh(exponent / DAMPED_SCALE)
    margin = margin if stability >= NEEDED_ODDS else np.hypot(margin, middle)
    low, high = DAMPED_SCALE * np.sinh([middle - margin, middle + margin]) / step
    return estimate._replace(exponent=exponent / step, interval=(low, high))
