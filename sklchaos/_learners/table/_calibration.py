"""From the ensemble's scores to probabilities and intervals that hold for new groups."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from sklchaos._core.series import Floats
from sklchaos._learners.table._ensemble import HeldOut
from sklchaos._learners.table._problem import Problem

# The factors of a score and of its logarithm, where too few rows are held out to tell.
USUAL_STEEPNESS = np.array([3.0, 0.6])
# Scores below this are alike to the logarithm.
LEAST_SCORE = 0.01
# The offsets are a power of the classes' shares, which can change the answer. It is needed where
# thinning has evened out the classes, so its prior standard deviation grows with the rows.
LEAST_LATITUDE, LATITUDE_PER_ROW = 0.1, 1e-4
# An unfamiliar row keeps this trace of its evidence, to decide between equal shares.
TIE_BREAK = 1e-10


@dataclass
class Calibration:
    """``softmax(a * score + b * log(score) + offsets)``, with ``a`` and ``b`` positive."""

    steepness: Floats
    offsets: Floats
    log_shares: Floats  # the answer in the absence of evidence

    def probabilities(self, scores: Floats, trust: Floats, likeness: Floats) -> Floats:
        """``trust``, from 0 to 1, is the share of the usual evidence that each row holds.

        As ``likeness`` falls from 1, the winner's lead shrinks but is kept. At 0 the shares remain.
        """
        logits = _terms(scores) @ self.steepness + self.offsets
        evidence = trust[:, None] * (logits - self.log_shares)
        winners = (self.log_shares + evidence).argmax(axis=1, keepdims=True)
        behind = self.log_shares - self.log_shares[winners]
        gained = np.take_along_axis(evidence, winners, 1) - evidence
        least = np.divide(behind, gained, np.zeros(behind.shape), where=behind > 0).max(axis=1)
        kept = np.where(likeness > 0, 1 - (1 - least) * (1 - likeness), TIE_BREAK)
        return softmax(self.log_shares + kept[:, None] * evidence, axis=1)

    @classmethod
    def fit(cls, problem: Problem, held_out: HeldOut, class_weights: Floats) -> Self:
        """Fit to the classes as common as in training, then apply the weights by Bayes' rule."""
        totals, n_classes = problem.stratum_weights(), len(class_weights)
        classes, terms = problem.target.codes[held_out.rows], _terms(held_out.scores)
        log_shares = np.log(totals / totals.sum())
        # Where the table is a sample, Bayes' rule restores the shares of the classes.
        restored = np.log(totals / np.bincount(problem.target.codes, problem.weights))
        weights = problem.unthinned_weights(held_out.rows)
        n_cases = problem.independent_cases(held_out.rows)
        weights *= n_cases / (weights.sum() or 1)
        # As in Platt scaling, the targets allow for one error more than was seen.
        doubt = 1 / (n_cases + 2)
        targets = (1 - doubt) * np.eye(n_classes)[classes] + doubt * np.exp(log_shares)
        targets *= weights[:, None]

        latitudes = np.r_[1, 1, np.clip(LATITUDE_PER_ROW * len(problem.table), LEAST_LATITUDE, 1)]

        def constants(parameters: Floats) -> tuple[Floats, Floats]:
            return USUAL_STEEPNESS * np.exp(parameters[:2]), restored + parameters[2] * log_shares

        def loss(parameters: Floats) -> tuple[float, Floats]:
            steepness, offsets = constants(parameters)
            logs = log_softmax(terms @ steepness + offsets, axis=1)
            misfit = np.exp(logs) * weights[:, None] - targets
            slopes = np.r_[np.tensordot(misfit, terms) * steepness, misfit.sum(axis=0) @ log_shares]
            pull = parameters / latitudes**2
            return parameters @ pull / 2 - np.sum(targets * logs), slopes + pull

        bounds = [(-4, 3), (-4, 3), (-1, 1)]
        steepness, offsets = constants(minimize(loss, np.zeros(3), jac=True, bounds=bounds).x)
        return cls(steepness, offsets + np.log(class_weights), log_shares + np.log(class_weights))


@dataclass
class Intervals:
    """Conformal prediction: held-out errors, in units that grow where the trees disagree."""

    least_unit: float
    errors: Floats
    weights: Floats
    n_groups: int

    @classmethod
    def fit(cls, problem: Problem, held_out: HeldOut) -> Self:
        rows, spread = held_out.rows, held_out.spread[:, 0]
        errors = np.abs(held_out.scores - problem.target.vectors[problem.target.codes[rows]])[:, 0]
        least_unit = float(spread.mean()) if spread.any() else 1.0
        n_groups = len(np.unique(problem.groups[rows]))
        return cls(least_unit, errors / (spread + least_unit), problem.weights[rows], n_groups)

    def half_widths(self, spread: Floats, coverage: float) -> Floats:
        # A new group is one more among those held out, and may be the worst.
        level = coverage * (self.n_groups + 1) / (self.n_groups or coverage / 2)
        if level > 1 + 1e-9:
            raise ValueError(
                f"An interval that covers {coverage:.1%} needs at least "
                f"{np.ceil(coverage / (1 - coverage) - 1e-9):.0f} independent recordings or groups "
                f"in fit, and {self.n_groups} were held out. Fit on more, or ask for less coverage."
            )
        error = np.quantile(self.errors, min(level, 1), weights=self.weights, method="inverted_cdf")
        return error * (spread + self.least_unit)


def _terms(scores: Floats) -> Floats:
    return np.stack([scores, np.log(np.maximum(scores, 0) + LEAST_SCORE)], axis=2)
