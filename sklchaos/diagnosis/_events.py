"""A series that is one waveform over and over is judged by the timing and size of its events."""

from dataclasses import dataclass

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.diagnosis._features import MIN_LENGTH
from sklchaos.diagnosis._opinion import Verdict, ask_model
from sklchaos.measures._lyapunov import Waves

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


def judge_sequences(train: Waves) -> dict[str, Verdict]:
    if len(train.times) < Events.needed:
        return {}
    return {name: ask_model(values) for name, values in train.sequences.items()}


def weigh_events(
    waveform: Verdict, train: Waves, sequences: dict[str, Verdict], has_exponent: bool
) -> Verdict:
    """Correct the model's verdict on the waveform by what the events show."""
    if has_exponent or train.is_ordered:
        ordered = sequences.get(train.order.sequence)
        # Sampling adds small errors to the events of a steady cycle, which can look chaotic.
        is_credible = has_exponent or not waveform.likeliest.endswith("periodic")
        if ordered and ordered.label == "chaotic" and is_credible:
            surer = max(waveform, ordered, key=lambda verdict: verdict.probabilities[0])
            return Verdict(surer.probabilities, waveform.noise)
        if has_exponent or waveform.label != "stochastic":
            return waveform
        return waveform.withheld("The series looks stochastic, but its events follow a rule.")
    is_open = waveform.is_split or waveform.likeliest == "chaotic"
    # Sharp events show their order if they have any. In broad ones, noise can hide it.
    if not (is_open and train.is_sharp and train.has_pauses):
        return waveform

    timing = sequences.get("intervals")
    is_irregular = np.diff(train.times).std() > JITTER * train.interval
    if timing and timing.label == "stochastic" and is_irregular:
        return timing._replace(noise=waveform.noise)
    if waveform.likeliest != "chaotic":
        return waveform
    if sequences:
        return waveform.withheld("The waveform repeats, and its timing and size show no chaos.")
    return waveform.withheld(
        f"The waveform repeats, and {len(train.times)} events are too few to show chaos in its "
        f"timing or size: it takes {Events.needed}."
    )
