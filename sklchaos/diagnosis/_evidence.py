"""What is known of one series: the model's opinions, its events and its exponent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import rankdata

from sklchaos._core.series import Floats, standardize
from sklchaos.diagnosis._events import Events
from sklchaos.diagnosis._features import PIECE_LENGTH, remove_drift
from sklchaos.diagnosis._long_series import ask_model, thin
from sklchaos.diagnosis._model import CLASSES, Opinion
from sklchaos.diagnosis._opinion import to_verdict
from sklchaos.diagnosis._statistics import log_amplitude, shape
from sklchaos.measures._lyapunov import (
    Estimate,
    Reason,
    Waves,
    angle_channels,
    bridge,
    estimate_exponent,
    find_glitches,
    find_train,
    make_plan,
    on_a_circle,
    order_gain,
    prepare_series,
)
from sklchaos.measures._signal import EXCERPT_LENGTH, autocorrelation, excerpt, turning_time

# The tests of a waveform see this many samples at most. Its events are sought in many more.
EVIDENCE_LENGTH = 32_768
# More stray samples than this are an event.
MAX_GLITCHES = 20
# An exponent takes most of the time, and is sought only above this probability of chaos.
OPEN_TO_CHAOS = 0.02


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a verdict rests on. Times are in samples of the input."""

    series: Floats  # standardised, thinned and cut to its middle
    step: int  # the samples of the input for each of its samples
    n_glitches: int
    opinion: Opinion
    circle: Floats | None  # the cosine and the sine of an angle that takes large steps
    train: Waves | None
    events: Events | None  # without their labels, which only a report needs
    sequences: dict[str, Opinion]  # on those of the events

    @cached_property
    def estimate(self) -> Estimate:
        z = prepare_series(self.series if self.circle is None else self.circle, None, None)
        return estimate_exponent(z, make_plan(z, None, None, transverse=True))

    @cached_property
    def on_ranks(self) -> Opinion:
        """Ranks bring out a rule that bursts or a sensor have pressed into the small values."""
        z = excerpt(self.series, PIECE_LENGTH)
        return ask_model(rankdata(z if shape(z)[0] >= 0 else -z))  # whichever way up it came

    @property
    def is_open(self) -> bool:
        """Whether anything hints at chaos."""
        is_ordered = bool(self.train and self.train.is_ordered)
        return is_ordered or self.opinion.probabilities[0] > OPEN_TO_CHAOS


def gather(x: Floats) -> Evidence:
    """The evidence on a series that is long enough and not flat."""
    glitches = find_glitches(x)
    glitches &= glitches.sum() <= MAX_GLITCHES
    x = bridge(x, glitches)
    circle = on_a_circle(x, angle_channels(excerpt(x, EXCERPT_LENGTH)))
    x, step = thin(circle[0])
    opinion, z = ask_model(x), standardize(excerpt(x, EXCERPT_LENGTH))
    train, events, sequences = find_train(z), None, {}
    if train:
        if len(train.times) >= Events.needed:
            sequences = {name: ask_model(values) for name, values in train.sequences.items()}
        times = (train.times + (len(x) - len(z)) // 2) * step + (step - 1) / 2
        # The peaks of skewed noise are alike too, but so narrow that they have no waveform.
        if train.is_ordered or np.diff(z).std() < z.std():
            events = Events(times, {}, train.is_ordered)
    else:
        z = standardize(excerpt(z, EVIDENCE_LENGTH))
    # In noise and in a transient, the slow part is the signal.
    if to_verdict(opinion).likeliest not in ("stochastic", "transient"):
        steady = remove_drift(z)[0]
        # A map's rare switches between two states look like drift, whose removal hides its rule.
        if steady is not z and order_gain(z) <= max(order_gain(steady), 0):
            z = standardize(steady)
    angle = excerpt(circle[:, ::step]) if len(circle) > 1 else None
    return Evidence(z, step, int(glitches.sum()), opinion, angle, train, events, sequences)


def verdict_terms(evidence: Evidence) -> dict[str, float]:
    """The evidence as numbers with tame tails. Those of absent events or exponents are missing."""
    z, opinion = excerpt(evidence.series, PIECE_LENGTH), evidence.opinion
    correlation = autocorrelation(z)
    lag = max(1, min(round(2 / 3 * turning_time(correlation)), (len(correlation) - 1) // 2))
    first, second = -np.diff(correlation[[0, lag, 2 * lag]])
    terms = {
        **_log_shares("", opinion),
        **_log_shares("ranks ", evidence.on_ranks),
        "noise": np.sqrt(opinion.noise),
        "length": np.log(len(z)),
        "turns": np.log(len(z) / lag),
        "smoothness": np.arctan2(second, first),  # a flow's correlation falls ever faster
        "skewness": abs(shape(z)[0]),
        "order": np.tanh(order_gain(z)),
    }
    if train := evidence.train:
        terms |= {
            "is_train": 1,
            "is_ordered": train.is_ordered,
            "event order": np.tanh(train.order.gain),
            "events": np.log(len(train.times)),
            "jitter": log_amplitude(np.diff(train.times).std() / train.interval),
            "shimmer": log_amplitude(train.heights.std() / train.swing),
        }
        if ordered := evidence.sequences.get(train.order.sequence):
            terms |= {"events chaotic": ordered.probabilities[0], "has_sequences": 1}
            terms["events stochastic"] = ordered.probabilities[CLASSES.index("stochastic")]
    return terms | _exponent_terms(evidence.estimate) if evidence.is_open else terms


def _exponent_terms(estimate: Estimate) -> dict[str, float]:
    terms = {
        "is_open": 1,
        "is_growing": estimate.exponent > 0,
        "is_damped": estimate.exponent < 0,
        "is_surely_damped": estimate.interval[1] < 0,
        "is_repeating": estimate.reason is Reason.NO_GROWTH,
        "is_flow": estimate.curve.plan.is_flow,
        "has_odds": not np.isnan(estimate.odds),
        "odds": np.arcsinh(np.nan_to_num(estimate.odds, neginf=-10)),
    }
    if (growth := estimate.growth) and estimate.signs:
        terms |= {"gain": np.tanh(growth.gain), "growth": np.tanh(5 * growth.along_series)}
        # A rotation fools the fitted model, and so do the rare jumps of a record with lost samples.
        terms |= {"ring": estimate.signs["ring"], "tails": np.tanh(np.nan_to_num(growth.tails) / 2)}
    return terms


def _log_shares(prefix: str, opinion: Opinion) -> dict[str, float]:
    shares = zip(CLASSES, opinion.probabilities, strict=True)
    return {prefix + name: log_amplitude(share) for name, share in shares}
