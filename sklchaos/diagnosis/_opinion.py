"""From the probabilities of the model's classes to a label, or the reason for giving none."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.diagnosis._model import CLASSES, LABELS, SURE, Opinion

# "Chaotic" is the claim that must not be wrong, so it needs more than a majority.
NEEDED_FOR_CHAOS = 0.68


class Doubt(StrEnum):
    """The reasons for giving no label. A verdict's ``details`` fill the braces."""

    SHORT = "The series is too short: it has {} samples, and needs {}."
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
    NOVEL = "The series is unlike anything that the model was trained on."
    SPLIT = "The evidence is split between {} and {}. A longer or cleaner record may decide."
    NO_GROWTH = "The series looks chaotic, but its errors do not grow."
    GROWTH = "The series looks {}, but has a positive exponent."
    NO_RULE = "The waveform repeats, and its timing and size do not show chaos. More events may."
    CHANNELS = "The channels disagree: {}."


# The classes that are no label: the reason to give, and the labels that share the probability.
NO_LABEL = {
    "changing": (Doubt.CHANGES, LABELS),
    "brief": (Doubt.BRIEF, LABELS),
    "strange": (Doubt.STRANGE, ("quasiperiodic",)),
    "high-dimensional": (Doubt.LARGE, ("chaotic", "stochastic")),
}


class Verdict(NamedTuple):
    """Probabilities of ``LABELS``, the noise level, and why no label is given, if none is."""

    probabilities: Floats
    noise: float = math.nan
    doubt: Doubt | None = None
    details: tuple[object, ...] = ()

    @property
    def reason(self) -> str | None:
        return self.doubt and self.doubt.value.format(*self.details)

    @property
    def likeliest(self) -> str:
        return LABELS[self.probabilities.argmax()]

    @property
    def label(self) -> str:
        return "inconclusive" if self.doubt else self.likeliest

    def withheld(self, doubt: Doubt, *details: object) -> "Verdict":
        """Evidence has contradicted the verdict, so half of its probability is spread evenly."""
        probabilities = (self.probabilities + self.probabilities.mean()) / 2
        return Verdict(probabilities, self.noise, doubt, details)


def unknown(doubt: Doubt, *details: object) -> Verdict:
    return Verdict(np.full(len(LABELS), 1 / len(LABELS)), math.nan, doubt, details)


def to_verdict(opinion: Opinion) -> Verdict:
    shares = dict(zip(CLASSES, opinion.probabilities, strict=True))
    probabilities = opinion.probabilities[: len(LABELS)].copy()
    for name, (_, labels) in NO_LABEL.items():
        probabilities += shares[name] * np.isin(LABELS, labels) / len(labels)
    verdict = decide(probabilities, float(opinion.noise))
    likeliest, second = (CLASSES[k] for k in np.argsort(-opinion.probabilities)[:2])
    # A torus with many lines, such as a tide, looks nearly as rough as a strange attractor.
    is_torus = (likeliest, second) == ("strange", "quasiperiodic") and shares["strange"] < SURE
    if likeliest in NO_LABEL and not is_torus:
        return verdict._replace(doubt=NO_LABEL[likeliest][0], details=())
    # An exact repetition or decay lies far from the noisy training series, yet leaves no doubt.
    if opinion.novelty > 1 and verdict.likeliest not in ("periodic", "transient"):
        return unknown(Doubt.NOVEL)
    return verdict


def decide(probabilities: Floats, noise: float) -> Verdict:
    """The likeliest label if it is likely enough, or else which labels are in question."""
    share = dict(zip(LABELS, probabilities, strict=True))
    first, *others = sorted(LABELS, key=lambda label: -share[label])
    # Doubt between the two regular kinds is no reason to abstain.
    rivals = [each for each in others if each.removeprefix("quasi") != first.removeprefix("quasi")]
    support = 1 - sum(share[label] for label in rivals)
    if support >= (NEEDED_FOR_CHAOS if first == "chaotic" else 1 - support):
        return Verdict(probabilities, noise)
    return Verdict(probabilities, noise, Doubt.SPLIT, (first, rivals[0]))
