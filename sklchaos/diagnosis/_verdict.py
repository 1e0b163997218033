"""From one series to a label: the model's opinion, checked against its events and its exponent."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from sklchaos._core.series import Floats, is_flat, standardize
from sklchaos.diagnosis._doubt import admit_hidden_chaos, capped
from sklchaos.diagnosis._events import Events, judge_sequences, weigh_events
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
    find_train,
    make_plan,
    on_a_circle,
    order_gain,
    prepare_series,
)
from sklchaos.measures._signal import EXCERPT_LENGTH, excerpt

PATH = Path(__file__).with_name("weights.json")
SIZE_LIMIT = 100_000_000
# The tests of a waveform see this many samples at most. Its events are sought in many more.
EVIDENCE_LENGTH = 32_768
# More stray samples than this are an event. Those in the first or last share may be a transient.
MAX_GLITCHES, EDGE = 20, 0.02
# Log odds count up to this size, so that neither the model nor the exponent decides alone.
MAX_ODDS = 5
# Below this probability of chaos no exponent makes a series chaotic, so none is sought.
OPEN_TO_CHAOS = 0.02
# A noisy rotation that the model takes for chaos seldom gives its exponent these log odds.
BEYOND_ANGLE = 1.5
# From this ``ring`` on, a series may be the sine of an angle.
ROTATION = 0.25
# Broad pulses that differ from their median by more than this are not one waveform.
FIXED_WAVEFORM = 0.3
FAILS_A_TEST = "The series looks chaotic, but fails a test. "


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a verdict was checked against. Times are in samples of the input."""

    series: Floats  # standardised, thinned and cut to its middle
    step: int  # the samples of the input for each of its samples
    n_glitches: int
    events: Events | None
    circle: Floats | None = None  # the cosine and the sine of an angle that takes large steps

    @cached_property
    def estimate(self) -> Estimate:
        z = prepare_series(self.series if self.circle is None else self.circle, None, None)
        return estimate_exponent(z, make_plan(z, None, None, transverse=True))


def judge(x: Floats) -> tuple[Verdict, Evidence | None]:
    """Label a finite series of any length. A flat or very short one has no evidence."""
    if (n := len(x)) > SIZE_LIMIT:
        raise ValueError(f"The limit is {SIZE_LIMIT:,} samples, got {n:,}. Diagnose a part.")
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
    train = train if train and (train.is_sharp or train.mismatch < FIXED_WAVEFORM) else None
    z = z if train else standardize(excerpt(z, EVIDENCE_LENGTH))
    if verdict.likeliest not in ("stochastic", "transient"):  # in which the slow part is the signal
        steady = remove_drift(z)[0]
        # A map's rare switches between two states look like drift, whose removal hides its rule.
        if steady is not z and order_gain(z) <= max(order_gain(steady), 0):
            z = standardize(steady)
    events, is_steady = None, verdict.reason is not Doubt.CHANGES and verdict.label != "transient"
    if train:
        sequences = judge_sequences(train)
        times = (train.times + (len(x) - len(z)) // 2) * step + (step - 1) / 2
        labels = {name: each.label for name, each in sequences.items()}
        events = Events(times, labels, train.is_ordered)
        if verdict.reason is Doubt.CHANGES and "chaotic" in labels.values():
            # Chaotic events make a waveform look changeable, yet are one regime.
            is_steady = len(x) <= PIECE_LENGTH or scan(x).max() <= FOREIGN
    angle = excerpt(circle[:, ::step]) if is_angle else None
    evidence = Evidence(z, step, n_glitches, events, angle)
    is_open = verdict.probabilities[0] > OPEN_TO_CHAOS or (train and train.is_ordered)
    if is_steady and is_open and verdict.reason is not Doubt.STRANGE:
        if train:
            verdict = weigh_events(verdict, train, sequences, evidence.estimate.exponent > 0)
        verdict = weigh_exponent(verdict, evidence.estimate, len(x))
        is_rotation = is_angle or (evidence.estimate.signs or {}).get("ring", 0) > ROTATION
        if is_rotation and verdict.label == "chaotic" and not evidence.estimate.odds > BEYOND_ANGLE:
            verdict = verdict.withheld(Doubt.ANGLE)
    return admit_hidden_chaos(verdict, z, train), evidence


def verdict_terms(verdict: Verdict, odds: float, length: int) -> Floats:
    """The evidence for chaos, given the exponent's ``odds``: NaN if no nonlinear rule shows.

    ``examples/training/verdict.py`` fits the weights. Noise or a short series can hide an
    exponent, so what speaks against one counts for less there.
    """
    model, signs = np.clip([logit(verdict.probabilities[0]), odds], -MAX_ODDS, MAX_ODDS)
    against = np.fmin(signs, 0), np.isnan(signs)
    clarity = 1, np.log(np.clip(length, MIN_LENGTH, PIECE_LENGTH) / SHORT), min(verdict.noise, 0.5)
    return np.r_[1, model, np.fmax(signs, 0), np.outer(against, clarity).ravel()]


def weigh_exponent(verdict: Verdict, estimate: Estimate, length: int) -> Verdict:
    """Let the signs of the exponent move the odds, and withhold a verdict that it contradicts."""
    if verdict.reason and not verdict.is_split:
        return verdict
    if verdict.likeliest == "chaotic" and estimate.reason is Reason.NO_GROWTH:
        return verdict.withheld(FAILS_A_TEST + estimate.reason)
    terms = verdict_terms(verdict, estimate.odds, length)
    chaos, before = expit(terms @ json.loads(PATH.read_text())), verdict.probabilities
    if before[0] < (OPEN_TO_CHAOS if estimate.exponent > 0 else 0.5):
        chaos = min(chaos, before[0])  # Only an exponent can overrule the model for chaos.
    others = before[1:] + 1e-12
    if is_stable := estimate.exponent < 0 or estimate.reason is Reason.DAMPED:
        # The rule is nonlinear, as that of chaos is, but only its shocks keep the series moving.
        chaos = min(chaos, expit(estimate.odds))
        others[LABELS.index("stochastic") - 1] += before[0]
    weighed = decide(np.r_[chaos, (1 - chaos) * others / others.sum()], verdict.noise, length)
    if estimate.exponent > 0 and weighed.label not in ("chaotic", "inconclusive"):
        return weighed.withheld(f"The series looks {weighed.label}, but has a positive exponent.")
    if estimate.reason and not is_stable and verdict.label == "chaotic" != weighed.likeliest:
        return weighed.withheld(FAILS_A_TEST + estimate.reason)
    return capped(weighed, "quasiperiodic") if estimate.reason and chaos > 0.5 else weighed


def _without_glitches(x: Floats) -> tuple[Floats, int]:
    glitches = find_glitches(x)
    at = np.flatnonzero(glitches) / len(x)
    if not 0 < len(at) <= MAX_GLITCHES or at[0] < EDGE or at[-1] > 1 - EDGE:
        return x, 0
    return bridge(x, glitches), len(at)
