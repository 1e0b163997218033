"""How much of a symptom, such as clipping or hum, a channel may show. Each runs from 0 to 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.series import Floats, Indices

# What this share of a class stay below is usual. A class of fewer rows takes the widest of all.
USUAL, LEAST_CLASS = 0.95, 25
# So do the first kinds, which count stuck samples. Those depend more on a subject's gain, through
# the rounding, than on the class.
N_COUNTED = 3
# A symptom may have so many times its usual odds: the first factor that this share of held-out rows
# exceed at most. The last still catches a dead channel, however many there were in training.
MARGINS, FALSE_ALARMS = np.array([3, 4.5, 7, 12]), 0.003
# It may also go the factor times this much of the way from there to 1, as the usual may be 0.
SLACK = 0.007


@dataclass
class SymptomLimits:
    """Among many channels one is often a little off, so one alone has a wider margin."""

    usual: Floats  # (classes, channels, kinds)
    alone: Floats  # the margin of each kind, for one channel
    together: Floats  # and for more channels than are tolerated
    tolerated: int
    strata: Indices  # of each training row
    vouched: Floats  # (rows, channels, kinds): what each shows, unless that is a fault

    @classmethod
    def fit(
        cls, symptoms: Floats, strata: Indices, folds: Indices, taken_for: Indices, tolerated: int
    ) -> Self:
        """``symptoms`` is ``(rows, channels, kinds)``. Held out, a row is ``taken_for`` a class."""
        usual = _usual(symptoms, strata, np.ones(len(strata), bool))
        held_out = usual[taken_for]
        for unseen in (folds == fold for fold in np.unique(folds) if np.ptp(folds)):
            held_out[unseen] = _usual(symptoms, strata, ~unseen)[taken_for[unseen]]
        counts = np.array([_exceeds(symptoms, held_out, m).sum(axis=1) for m in MARGINS])
        # Rows that exceed even the widest limit are faulty, and ask for no margin.
        rates = [(counts > most).mean(axis=1) for most in (0, tolerated)]
        alone, together = (MARGINS[(r <= r[-1] + FALSE_ALARMS).argmax(axis=0)] for r in rates)
        vouched = np.where(_exceeds(symptoms, usual[strata], MARGINS[-1]), 0, symptoms)
        return cls(usual, alone, together, tolerated, strata, vouched.astype(np.float32))

    def exceeded(self, symptoms: Floats, nearest: Indices) -> NDArray[np.bool_]:
        """Mark the channels that show more than the ``nearest`` training row and its class."""
        usual, is_new = self.usual[self.strata[nearest]], symptoms > self.vouched[nearest] + 1e-6
        alone, together = (
            _exceeds(symptoms, usual, m) & is_new for m in (self.alone, self.together)
        )
        together &= together.sum(axis=1, keepdims=True) > self.tolerated
        return (alone | together).sum(axis=2) > 0


def _usual(symptoms: Floats, strata: Indices, seen: NDArray[np.bool_]) -> Floats:
    sizes = np.bincount(strata[seen], minlength=strata.max() + 1)
    usual = np.zeros((len(sizes), *symptoms.shape[1:]))
    for stratum in np.flatnonzero(sizes):
        usual[stratum] = np.quantile(symptoms[seen & (strata == stratum)], USUAL, axis=0)
    takes_widest = (sizes[:, None, None] < LEAST_CLASS) | (np.arange(usual.shape[2]) < N_COUNTED)
    return np.where(takes_widest, usual.max(axis=0), usual)


def _exceeds(symptoms: Floats, usual: Floats, margins: Floats) -> NDArray[np.bool_]:
    limits = margins * usual / (1 + (margins - 1) * usual)
    return symptoms > limits + SLACK * margins * (1 - limits) + 1e-6
