"""From one series to a label: the model's opinion, checked against its events and its exponent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from sklchaos._core.series import Floats, is_flat, standardize
from sklchaos.diagnosis._doubt import admit_hidden_chaos, capped
from sklchaos.diagnosis._events import Events, find_train, judge_sequences, weigh_events
from sklchaos.diagnosis._features import MIN_LENGTH, PIECE_LENGTH, remove_drift
from sklchaos.diagnosis._long_series import FOREIGN, scan, thin
from sklchaos.diagnosis._model import LABELS
from sklchaos.diagnosis._opinion import SHORT, Doubt, Verdict, ask_model, decide, unknown
from sklchaos.measures._lyapunov import (
    Estimate,
    Reason,
    angle_channels,
    bridge,
    estimate_exponent,
    find_glitches,
    make_plan,
    on_a_circle,
    prepare_series,
)
from sklchaos.measures._signal import EXCERPT_LENGTH, excerpt

SIZE_LIMIT = 100_000_000
# The tests of a waveform see this many samples at most. Its events are sought in many more.
EVIDENCE_LENGTH = 32_768
# More stray samples than this are an event. Those in the first or last share may be a transient.
MAX_GLITCHES, EDGE = 20, 0.02
# The exponent's log odds of chaos, up to this size, move the verdict's along this line, which
# examples/training/exponents.py fits.
MAX_ODDS, ODDS_SLOPE, ODDS_INTERCEPT = 4, 0.42, 0.50
# Below this probability of chaos no exponent could make a series chaotic, so none is sought.
OPEN_TO_CHAOS = 0.02
# Above this noise level, or if it is short, even chaos may repeat as well as its neighbours agree.
HIDING_NOISE = 0.07
# A series that repeats or is driven may follow a clock, and needs this probability to be chaotic.
BEYOND_A_CLOCK = 0.95
# Events span a series if no gap, also at its ends, is this many mean intervals long.
MAX_GAP = 6


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a verdict was checked against. Times are in samples of the input."""

    series: Floats  # standardised, thinned and cut to its middle
    step: int  # the samples of the input for each of its samples
    n_glitches: int
    events: Events | None
    circle: Floats | None = (
        None  # the cosine and the sine, if the input is an angle that takes large steps
    )

    @cached_property
    def estimate(self) -> Estimate:
        z = prepare_series(self.series if self.circle is None else self.circle, None, None)
        return estimate_exponent(z, make_plan(z, None, None, transverse=True))


def judge(x: Floats) -> tuple[Verdict, Evidence | None]:
    """Label a finite series of any length. A flat or very short one has no evidence."""
    if len(x) > SIZE_LIMIT:
        raise ValueError(
            f"The series has {len(x):,} samples, and the limit is {SIZE_LIMIT:,}. Diagnose a part."
        )
    if len(x) < MIN_LENGTH:
        reason = f"The series is too short: it has {len(x)} samples, and needs {MIN_LENGTH}."
        return unknown(reason), None
    if is_flat(x):
        return unknown(Doubt.FLAT), None

    x, n_glitches = _without_glitches(x)
    circle = on_a_circle(x, angle_channels(excerpt(x, EXCERPT_LENGTH)))
    is_angle = len(circle) > 1
    x, step = thin(circle[0])
    verdict = ask_model(x)
    z = standardize(excerpt(x, EXCERPT_LENGTH))
    train = find_train(z)
    z = z if train else standardize(excerpt(z, EVIDENCE_LENGTH))
    if verdict.likeliest not in ("stochastic", "transient"):  # in which the slow part is the signal
        z = standardize(remove_drift(z)[0])
    events, is_steady = None, verdict.reason is not Doubt.CHANGES and verdict.label != "transient"
    if train:
        sequences = judge_sequences(train)
        times = (train.times + (len(x) - len(z)) // 2) * step + (step - 1) / 2
        labels = {name: each.label for name, each in sequences.items()}
        events = Events(times, labels, train.is_ordered)
        if verdict.reason is Doubt.CHANGES and "chaotic" in labels.values():
            # Chaotic events make a waveform look changeable, yet are one regime if they span it.
            gaps = np.diff(train.times, prepend=0, append=len(x))
            is_steady = gaps.max() < MAX_GAP * train.interval and (
                len(x) <= PIECE_LENGTH or scan(x).max() <= FOREIGN
            )
    evidence = Evidence(
        z, step, n_glitches, events, excerpt(circle[:, ::step]) if is_angle else None
    )
    is_open = verdict.probabilities[0] > OPEN_TO_CHAOS or (train and train.is_ordered)
    if is_steady and is_open and verdict.reason is not Doubt.STRANGE:
        if train:
            verdict = weigh_events(verdict, train, sequences, evidence.estimate.exponent > 0)
        verdict = weigh_exponent(verdict, evidence.estimate, len(x))
        if is_angle and verdict.label == "chaotic" and not evidence.estimate.odds > 0:
            verdict = verdict.withheld(Doubt.ANGLE)
    return admit_hidden_chaos(verdict, z, train), evidence


def weigh_exponent(verdict: Verdict, estimate: Estimate, length: int) -> Verdict:
    """Let the evidence of the exponent move the odds, and withhold a verdict that it contradicts.

    Most reasons for having none, such as noise, say little against chaos.
    """
    if verdict.reason and not verdict.is_split:
        return verdict
    probabilities = verdict.probabilities.copy()
    if estimate.exponent < 0:
        # The rule is nonlinear, as that of chaos is, but only its shocks keep the series moving.
        doubt = ndtr(2 * estimate.exponent / (estimate.interval[1] - estimate.exponent))
        probabilities[LABELS.index("stochastic")] += (1 - doubt) * probabilities[0]
        probabilities[0] *= doubt
    elif not np.isnan(estimate.odds):
        odds = np.clip(estimate.odds, -MAX_ODDS, MAX_ODDS)
        factor = np.exp(ODDS_SLOPE * odds + ODDS_INTERCEPT)
        # Signs that fall short of an exponent only ever count against chaos.
        probabilities[0] *= factor if estimate.exponent > 0 else min(factor, 1)
    verdict = decide(probabilities / probabilities.sum(), verdict.noise, length)
    if estimate.exponent > 0 and verdict.label not in ("chaotic", "inconclusive"):
        return verdict.withheld(f"The series looks {verdict.label}, but has a positive exponent.")
    if verdict.label != "chaotic" or not estimate.reason:
        return verdict
    is_doubtful = verdict.probabilities[0] < BEYOND_A_CLOCK and length >= SHORT
    is_clean = verdict.noise < HIDING_NOISE and length >= SHORT
    against = {Reason.REPEATS: is_doubtful or is_clean, Reason.DRIVEN: is_doubtful}
    if against.get(estimate.reason, estimate.reason in (Reason.NO_GROWTH, Reason.DAMPED)):
        return verdict.withheld(f"The series looks chaotic, but fails a test. {estimate.reason}")
    return capped(verdict, "quasiperiodic")


def _without_glitches(x: Floats) -> tuple[Floats, int]:
    glitches = find_glitches(x)
    at = np.flatnonzero(glitches) / len(x)
    if not 0 < len(at) <= MAX_GLITCHES or at[0] < EDGE or at[-1] > 1 - EDGE:
        return x, 0
    return bridge(x, glitches), len(at)
