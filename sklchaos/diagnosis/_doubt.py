"""Verdicts that no test can confirm, and that therefore may not be sure.

The output of a large chaotic system can be as Gaussian as smooth noise. And a few pulses look the
same whether a rule or chance has set their times and sizes. Conversely, without an exponent, what
looks like chaos may be a system that follows two rhythms.
"""

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.diagnosis._model import LABELS
from sklchaos.diagnosis._opinion import Verdict
from sklchaos.measures._cycles import turning_points
from sklchaos.measures._lyapunov import Waves
from sklchaos.measures._signal import autocorrelation, turning_time

HIGHEST_PROBABILITY = 0.85
# The order of fewer events than this does not show.
FEW_EVENTS = 25
# Intervals and heights that scatter by less than this share are those of a steady cycle.
STEADY = 0.02
# The second fall of the autocorrelation is up to 3 times the first in a flow, and equal in a walk.
SMOOTH_STEEPENING = 1.3
# A more skewed series is made of pulses, which many degrees of freedom would average out.
MAX_SKEWNESS = 0.8


def admit_hidden_chaos(verdict: Verdict, z: Floats, train: Waves | None) -> Verdict:
    """Move what exceeds ``HIGHEST_PROBABILITY`` to chaos, if the standardised ``z`` may hide it."""
    is_sure = verdict.probabilities.max() > HIGHEST_PROBABILITY
    if not is_sure or verdict.label not in ("stochastic", "periodic"):
        return verdict
    may_hide = _has_few_uneven_events(train) if train else _may_hide_chaos(z, verdict.label)
    return capped(verdict, "chaotic") if may_hide else verdict


def capped(verdict: Verdict, rival: str) -> Verdict:
    """Move what exceeds ``HIGHEST_PROBABILITY`` to the label ``rival``."""
    probabilities = verdict.probabilities.copy()
    excess = max(0.0, probabilities.max() - HIGHEST_PROBABILITY)
    probabilities[probabilities.argmax()] -= excess
    probabilities[LABELS.index(rival)] += excess
    return verdict._replace(probabilities=probabilities)


def _has_few_uneven_events(train: Waves) -> bool:
    scatter = max(np.diff(train.times).std() / train.interval, train.heights.std() / train.swing)
    return len(train.times) < FEW_EVENTS and scatter > STEADY


def _may_hide_chaos(z: Floats, label: str) -> bool:
    if abs(np.mean(z**3)) < MAX_SKEWNESS:
        return label == "stochastic" and _is_smooth(z)
    return len(turning_points(z, np.ptp(z) / 3)[0]) < 2 * FEW_EVENTS and _is_smooth(z)


def _is_smooth(z: Floats) -> bool:
    """Whether the autocorrelation falls as that of a flow does."""
    correlation = autocorrelation(z)
    lag = max(1, min(round(2 / 3 * turning_time(correlation)), (len(correlation) - 1) // 2))
    first, second = -np.diff(correlation[[0, lag, 2 * lag]])
    return bool(second > SMOOTH_STEEPENING * first)
