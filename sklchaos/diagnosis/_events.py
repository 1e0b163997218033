"""A series that is one waveform over and over is judged by the timing and size of its events."""

from dataclasses import dataclass

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.diagnosis._features import MIN_LENGTH
from sklchaos.diagnosis._opinion import Verdict, ask_model
from sklchaos.measures._lyapunov import Waves, find_waves

# Broad pulses that differ from their median by more than this share of its standard deviation have
# dynamics of their own, as the spikes of a chaotic laser do.
FIXED_WAVEFORM = 0.3
# Events that correlate this well with their median, and differ from it by less than this, are
# copies. Chaotic spikes seldom are.
COPY_LIKENESS, COPY_MISMATCH = 0.99, 0.15
# Events as narrow as the beats of an ECG, and copies as exact as this at irregular times, show
# their order if they have any. In other events noise can hide it, so they overrule the model only
# below these probabilities of chaos: the first for copies and sharp events, the second for others.
NARROW, EXACT_MISMATCH, SURE_OF_COPIES, SURE = 0.09, 0.07, 0.95, 0.8
# With fewer samples between them, the peaks may be those of a map, whose order is in every sample.
MIN_INTERVAL = 14
# Without an exponent, the order of the events must exceed chance by this many nats to count.
MIN_ORDER = 0.1
# Intervals that scatter by less than this share make a jittered cycle, which counts as periodic.
JITTER = 0.05


@dataclass(frozen=True, eq=False)
class Events:
    """The beats, steps or spikes of a series that repeats one waveform.

    Attributes
    ----------
    times : ndarray
        When each came, in the unit of ``dt``.
    labels : dict of str to str
        The verdicts on their ``"intervals"``, their ``"heights"`` and the ``"depths"`` between
        them, as far as those vary. Empty if there are too few events.
    is_ordered : bool
        Whether one of these sequences follows a nonlinear rule that a shuffle would destroy.
    needed : int
        How many events it takes to judge the sequences.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import diagnose
    >>> times = np.random.default_rng(0).normal(50, 6, 40).cumsum()
    >>> x = np.exp(-((np.arange(2100) - times[:, None]) ** 2) / 18).sum(axis=0)
    >>> events = diagnose(x).events
    >>> len(events.times), events.needed, events.is_ordered
    (39, 101, False)
    """

    times: Floats
    labels: dict[str, str]
    is_ordered: bool
    needed: int = MIN_LENGTH + 1

    def __str__(self) -> str:
        intervals = np.diff(self.times)
        found = (
            f"one waveform, {len(self.times):,} times, {intervals.mean():.3g} ± "
            f"{intervals.std():.2g} apart. "
        )
        if len(self.times) < self.needed:
            order = "Their order follows a rule" if self.is_ordered else "Their order shows no rule"
            return f"{found}{order}; it takes {self.needed} to judge their timing and size."
        verdicts = ", ".join(f"{name} {label}" for name, label in self.labels.items())
        return found + (f"Their sequences: {verdicts}." if verdicts else "They do not vary.")


def find_train(z: Floats) -> Waves | None:
    """The events of a standardised series, if it is a fixed waveform."""
    cycles = find_waves(z)
    if cycles and cycles.is_train and (cycles.is_sharp or cycles.mismatch < FIXED_WAVEFORM):
        return cycles
    return None


def judge_sequences(train: Waves) -> dict[str, Verdict]:
    if len(train.times) < Events.needed:
        return {}
    return {name: ask_model(values) for name, values in train.sequences.items()}


def _is_irregular(train: Waves) -> bool:
    return bool(np.diff(train.times).std() > JITTER * train.interval)


def _overrules_up_to(train: Waves) -> float:
    """The model's probability of chaos up to which events without any order prevail."""
    if train.is_sharp and train.interval >= MIN_INTERVAL:
        return 1.0 if train.duty < NARROW else SURE_OF_COPIES
    if train.likeness < COPY_LIKENESS or train.mismatch > COPY_MISMATCH:
        return SURE if train.interval >= MIN_INTERVAL else 0.0
    if train.mismatch < EXACT_MISMATCH and _is_irregular(train):
        return 1.0
    return SURE if train.interval < MIN_INTERVAL else SURE_OF_COPIES


def weigh_events(
    waveform: Verdict, train: Waves, sequences: dict[str, Verdict], has_exponent: bool
) -> Verdict:
    """Correct the model's verdict on the waveform by what the events show."""
    if has_exponent or (train.is_ordered and train.order.gain > MIN_ORDER):
        ordered = sequences.get(train.order.sequence)
        # Sampling adds small errors to the events of a steady cycle, which can look chaotic.
        is_credible = has_exponent or not waveform.likeliest.endswith("periodic")
        if ordered and ordered.label == "chaotic" and is_credible:
            surer = max(waveform, ordered, key=lambda verdict: verdict.probabilities[0])
            return Verdict(surer.probabilities, waveform.noise)
        if waveform.label != "stochastic":
            return waveform
        return waveform.withheld("The series looks stochastic, but its events follow a rule.")
    is_open = waveform.is_split or waveform.likeliest == "chaotic"
    if not is_open or waveform.probabilities[0] > _overrules_up_to(train):
        return waveform

    timing = sequences.get("intervals")
    if timing and timing.label == "stochastic" and _is_irregular(train):
        return timing._replace(noise=waveform.noise)
    if waveform.likeliest != "chaotic":
        return waveform
    if sequences:
        return waveform.withheld("The waveform repeats, and its timing and size show no chaos.")
    return waveform.withheld(
        f"The waveform repeats, and {len(train.times)} events are too few to show chaos in its "
        f"timing or size: it takes {Events.needed}."
    )
