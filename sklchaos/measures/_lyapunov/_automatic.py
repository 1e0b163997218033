"""The automatic estimate: from the waveform, or from the events if the waveform only repeats."""

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.measures._lyapunov._controls import REPEATS, run_controls
from sklchaos.measures._lyapunov._cycles import MIN_EVENTS, Cycles, find_cycles
from sklchaos.measures._lyapunov._fit import Estimate, check_stability, fit_divergence
from sklchaos.measures._lyapunov._order import order_gain
from sklchaos.measures._lyapunov._plan import Plan, make_plan
from sklchaos.measures._signal import excerpt, standardize_on_grid

# Cycles are sought in this many channels at most.
MAX_CHANNELS = 3
# Growth of this many nats from one event to the next would hide the order that the events show.
# It is the timing of the next event that parts the neighbours, and no exponent.
MAX_GROWTH_PER_EVENT = 3.0
# That holds for events whose mismatch is below this. Those that differ more hold dynamics too.
COPIES = 0.22
# With fewer samples between them, the times of a map's peaks jump with the samples that they fall
# on, which steepens the divergence of their sequence.
MIN_TIMED_INTERVAL = 10
# Where a pulsed waveform and its events differ by this factor, the events are believed.
DISAGREEMENT = 1.5
# They are also believed where the waveform's close neighbours lead coarse ones by fewer nats.
CLEAR_LEAD = 0.35
# A map's bursts are its own dynamics, and no repeated waveform, if they correlate less than this
# and its samples show this much order.
BURST_LIKENESS, BURST_ORDER = 0.97, 0.5

EVENT_TIMING = (
    "Neighbouring trajectories part with the timing of the events, and the sequence of events is "
    "too short or too noisy for an exponent of its own."
)


def estimate_exponent(
    z: Floats,
    plan: Plan,
    n_neighbors: int = 1,
    n_references: int | None = None,
    use_events: bool = True,
) -> Estimate:
    """Fit the divergence of the standardised ``(channels, time)`` series, and test the result.

    Without ``use_events``, a waveform that misleads is refused, and its events are not fitted.
    """
    channels = excerpt(z[:MAX_CHANNELS])
    cycles = [found for channel in channels if (found := find_cycles(channel))]
    is_train = len(cycles) == len(channels) and all(_is_train(z, plan, each) for each in cycles)
    waveform = fit_divergence(plan, n_neighbors, n_references)
    if not waveform.fit.reason:
        waveform = run_controls(z, waveform, cycles, is_train)
    if not waveform.fit.reason:
        waveform = check_stability(waveform, n_neighbors)
    if not is_train or waveform.fit.reason == REPEATS:
        return waveform

    train = cycles[0]
    if waveform.exponent * train.interval > MAX_GROWTH_PER_EVENT and train.mismatch < COPIES:
        waveform = waveform.refused(EVENT_TIMING)
    if not use_events or len(train.times) < MIN_EVENTS or not train.is_ordered:
        return waveform
    if not plan.is_flow and train.interval < MIN_TIMED_INTERVAL:
        return waveform
    sequence = standardize_on_grid(train.sequences[train.order.sequence][None])
    sequence_plan = make_plan(sequence, None, None, transverse=True)
    events = estimate_exponent(sequence, sequence_plan, n_neighbors, use_events=False)
    events = events._replace(sequence=train.order.sequence, step=train.interval)
    return events if _events_are_surer(events, waveform, train) else waveform


def _is_train(z: Floats, plan: Plan, cycles: Cycles) -> bool:
    if not cycles.is_train or plan.is_flow or cycles.likeness > BURST_LIKENESS:
        return cycles.is_train
    return order_gain(z[0]) < BURST_ORDER


def _events_are_surer(events: Estimate, waveform: Estimate, train: Cycles) -> bool:
    """A smooth flow's waveform holds more of its dynamics than its peaks do, so it comes first."""
    if events.fit.reason or waveform.fit.reason:
        return not events.fit.reason
    if train.is_pulsed and abs(np.log(events.exponent / waveform.exponent)) > np.log(DISAGREEMENT):
        return True
    return waveform.lead < CLEAR_LEAD
