"""From one series to a label: the model's opinion, checked against its events and its exponent."""

from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats, is_flat, standardize
from sklchaos.diagnosis._doubt import admit_hidden_chaos, capped
from sklchaos.diagnosis._events import Events, find_train, judge_sequences, weigh_events
from sklchaos.diagnosis._features import MIN_LENGTH, PIECE_LENGTH, remove_drift
from sklchaos.diagnosis._long_series import FOREIGN, scan, thin
from sklchaos.diagnosis._opinion import CHANGES, SHORT, STRANGE, Verdict, ask_model, decide, unknown
from sklchaos.measures import LyapunovResult, largest_lyapunov
from sklchaos.measures._lyapunov import DRIVEN, NO_GROWTH, REPEATS, bridge, find_glitches
from sklchaos.measures._signal import EXCERPT_LENGTH, excerpt

SIZE_LIMIT = 100_000_000
# The tests of a waveform see this many samples at most. Its events are sought in many more.
EVIDENCE_LENGTH = 32_768
# More stray samples than this are an event. Those in the first or last share may be a transient.
MAX_GLITCHES, EDGE = 20, 0.02
# An exponent that has passed its controls multiplies the odds of chaos by this. It is cautious:
# chaotic series get one some thirty times as often as their look-alikes do.
EXPONENT_ODDS = np.array([4.0, 1, 1, 1, 1])
# Above this noise level, or if it is short, even chaos may repeat as well as its neighbours agree.
HIDING_NOISE = 0.07
# A series that repeats or is driven may follow a clock, and needs this probability to be chaotic.
BEYOND_A_CLOCK = 0.95
# Events span a series if no gap, also at its ends, is this many mean intervals long.
MAX_GAP = 6


class Evidence(NamedTuple):
    """What a verdict was checked against. Times are in samples of the input."""

    series: Floats  # standardised, thinned and cut to its middle
    step: int  # the samples of the input for each of its samples
    lyapunov: LyapunovResult
    events: Events | None
    n_glitches: int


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
        return unknown("The series is constant."), None

    x, n_glitches = _without_glitches(x)
    x, step = thin(x)
    verdict = ask_model(x)
    z = standardize(excerpt(x, EXCERPT_LENGTH))
    train = find_train(z)
    z = z if train else standardize(excerpt(z, EVIDENCE_LENGTH))
    if verdict.likeliest not in ("stochastic", "transient"):  # in which the slow part is the signal
        z = standardize(remove_drift(z)[0])
    lyapunov, events = largest_lyapunov(z, step), None

    is_steady = verdict.reason != CHANGES and verdict.label != "transient"
    if train:
        sequences = judge_sequences(train)
        times = (train.times + (len(x) - len(z)) // 2) * step + (step - 1) / 2
        labels = {name: each.label for name, each in sequences.items()}
        events = Events(times, labels, train.is_ordered)
        if verdict.reason == CHANGES and "chaotic" in labels.values():
            # Chaotic events make a waveform look changeable, yet are one regime if they span it.
            gaps = np.diff(train.times, prepend=0, append=len(x))
            is_steady = gaps.max() < MAX_GAP * train.interval and (
                len(x) <= PIECE_LENGTH or scan(x).max() <= FOREIGN
            )
        if is_steady and verdict.reason != STRANGE:
            verdict = weigh_events(verdict, train, sequences, not lyapunov.reason)
    if is_steady:
        verdict = weigh_exponent(verdict, lyapunov, len(x))
    return admit_hidden_chaos(verdict, z, train), Evidence(z, step, lyapunov, events, n_glitches)


def weigh_exponent(verdict: Verdict, lyapunov: LyapunovResult, length: int) -> Verdict:
    """Let an exponent settle a close call, and withhold a verdict that it contradicts.

    Most reasons for having none, such as noise, say nothing against chaos.
    """
    if lyapunov.reason:
        is_chaos = verdict.label == "chaotic"
        return _without_exponent(verdict, lyapunov.reason, length) if is_chaos else verdict
    if verdict.reason and not verdict.is_split:
        return verdict
    odds = verdict.probabilities * EXPONENT_ODDS
    verdict = decide(odds / odds.sum(), verdict.noise, length)
    if verdict.label in ("chaotic", "inconclusive"):
        return verdict
    return verdict.withheld(f"The series looks {verdict.label}, but has a positive exponent.")


def _without_exponent(verdict: Verdict, reason: str, length: int) -> Verdict:
    """Chaos with less certainty, unless the ``reason`` for having no exponent is against it."""
    is_doubtful = verdict.probabilities[0] < BEYOND_A_CLOCK and length >= SHORT
    is_clean = verdict.noise < HIDING_NOISE and length >= SHORT
    if reason == NO_GROWTH or (reason == REPEATS and (is_doubtful or is_clean)):
        return verdict.withheld(f"The series looks chaotic, but fails a test. {reason}")
    if reason == DRIVEN and is_doubtful:
        return verdict.withheld(STRANGE)
    return capped(verdict, "quasiperiodic")


def _without_glitches(x: Floats) -> tuple[Floats, int]:
    glitches = find_glitches(x)
    at = np.flatnonzero(glitches) / len(x)
    if not 0 < len(at) <= MAX_GLITCHES or at[0] < EDGE or at[-1] > 1 - EDGE:
        return x, 0
    return bridge(x, glitches), len(at)
