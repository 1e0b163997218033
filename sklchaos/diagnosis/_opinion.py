"""The model's verdict on one series, and the rules for withholding it."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.diagnosis._features import feature_vector
from sklchaos.diagnosis._long_series import combine, cut
from sklchaos.diagnosis._model import LABELS, shipped_model

# "Chaotic" is the claim that must not be wrong, so it needs more than a majority.
NEEDED_FOR_CHAOS, NEEDED = 0.68, 0.5
# Doubt is put down to noise above this level, and otherwise to a length below this one.
NOISY, SHORT = 0.25, 1000
# An exact repetition or decay lies far from the noisy training series, yet leaves no doubt.
IDEAL = ("periodic", "transient")
REGULAR = {"periodic", "quasiperiodic"}
# A torus with many lines, such as a tide, looks nearly as rough as a strange attractor. So it takes
# this probability of the latter to overrule a regular label.
SURELY_STRANGE = 0.95
EVEN = np.full(len(LABELS), 1 / len(LABELS))


class Doubt(StrEnum):
    """The reasons for giving no label that need no number to say them."""

    FLAT = "The series is constant."
    CHANGES = "The series changes regime. Diagnose its parts one by one."
    BRIEF = "The series is too short: it holds only a few cycles."
    STRANGE = (
        "The series may be strange but not chaotic: rough, yet bound to quasi-periodic forcing."
    )
    LARGE = (
        "The series may be chaos with many degrees of freedom, or smooth noise: one series of this "
        "length cannot tell them apart."
    )
    ANGLE = "The series turns like an angle and has no exponent. A noisy rotation can look chaotic."
    NOVEL = "The series is unlike anything that the model was trained on."


# For each of the model's classes that is no label, in order: the reason that is given if it is the
# likeliest, and how its probability is shared among the labels.
NO_LABEL = {
    Doubt.CHANGES: EVEN,
    Doubt.BRIEF: EVEN,
    Doubt.STRANGE: np.array([0.1, 0.3, 0.5, 0.1, 0.0]),
    Doubt.LARGE: np.array([0.5, 0.0, 0.0, 0.5, 0.0]),
}


class Verdict(NamedTuple):
    """Probabilities of ``LABELS``, the noise level, and why no label is given, if none is."""

    probabilities: Floats
    noise: float = math.nan
    reason: str | None = None
    is_split: bool = False  # the reason is only that no label is likely enough

    @property
    def likeliest(self) -> str:
        return LABELS[self.probabilities.argmax()]

    @property
    def label(self) -> str:
        return "inconclusive" if self.reason else self.likeliest

    def withheld(self, reason: str) -> "Verdict":
        """Evidence has contradicted the verdict, so half of its probability is spread evenly."""
        return Verdict((self.probabilities + EVEN) / 2, self.noise, reason)


def unknown(reason: str) -> Verdict:
    return Verdict(EVEN, reason=reason)


def ask_model(x: Floats) -> Verdict:
    """The verdict of the model alone, on a series that is thinned and long enough."""
    pieces = cut(x)
    opinion = shipped_model()(np.array([feature_vector(piece) for piece in pieces]))
    shares, others = np.split(combine(opinion.probabilities, pieces, x), [len(LABELS)])
    probabilities = shares + others @ np.array(list(NO_LABEL.values()))
    verdict = Verdict(probabilities, float(np.median(opinion.noise)))
    reason, is_regular = list(NO_LABEL)[others.argmax()], LABELS[shares.argmax()] in REGULAR
    if others.max() > (SURELY_STRANGE if reason is Doubt.STRANGE and is_regular else shares.max()):
        return verdict._replace(reason=reason)
    if opinion.novelty.min() > 1 and verdict.likeliest not in IDEAL:
        return unknown(Doubt.NOVEL)
    return decide(probabilities, verdict.noise, len(x))


def decide(probabilities: Floats, noise: float, length: int) -> Verdict:
    """The likeliest label if it is likely enough, or else what the doubt is due to."""
    share = dict(zip(LABELS, probabilities, strict=True))
    first, *others = sorted(LABELS, key=lambda label: -share[label])
    # Doubt between the two regular kinds is no reason to abstain.
    is_regular = first in REGULAR
    support = share["periodic"] + share["quasiperiodic"] if is_regular else share[first]
    if support >= (NEEDED_FOR_CHAOS if first == "chaotic" else NEEDED):
        return Verdict(probabilities, noise)
    second = next(label for label in others if not (is_regular and label in REGULAR))
    reason = f"The evidence is split between {first} and {second}."
    if noise > NOISY or length < SHORT:
        cause = "noisy" if noise > NOISY else "short"
        reason = f"The series is too {cause} to tell {first} from {second}."
    return Verdict(probabilities, noise, reason, is_split=True)
