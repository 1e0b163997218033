"""What the normal features are under given covariates, such as a speed or a load."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from sklchaos._core.series import Floats, Indices, is_rounding
from sklchaos.detection._normal_model import MIN_SPREAD

# The widths of the Gaussian bumps that may bend a straight line, in standard deviations.
WIDTHS = (1.0, 0.3)
MAX_CENTRES, RIDGE = 32, 1e-2
# A more flexible curve must have this share of the held-out error, or less.
NEEDED_GAIN = 0.9
# A feature is taken to be free to move by its whole range over this distance from the nearest
# condition in training, in standard deviations of the covariates.
REACH = 0.25
# Any feature is taken to move by this many of its deviations, where the mean feature moves by one.
SHARED_SENSITIVITY = 0.2
# At this distance so little can be foreseen that the user is told.
FAR = 1.0


class Conditions:
    """Regresses each column of a table on the covariates: a constant, a line or a curve."""

    def fit_adjust(self, table: Floats, covariates: Floats, folds: Indices) -> Floats:
        """Learn, and return the table with each row adjusted by the other folds."""
        self.centre, self.unit = np.nanmean(covariates, axis=0), np.nanstd(covariates, axis=0)
        self.unit[is_rounding(np.nanmin(covariates, axis=0), np.nanmax(covariates, axis=0))] = (
            np.inf
        )
        self.known = np.unique(places := self._places(covariates), axis=0)
        self.centres = self.known[:: -(-len(self.known) // MAX_CENTRES)]
        self.means = np.ma.masked_invalid(table).mean(axis=0).filled(0)
        terms, values = self._terms(places), np.nan_to_num(table - self.means)

        self.weights = np.zeros((terms.shape[1], table.shape[1]))
        errors = values.copy()
        for count in places.shape[1] + 1 + len(self.centres) * np.arange(len(WIDTHS) + 1):
            own, rest = terms[:, :count], np.empty_like(values)
            for fold in (folds == fold for fold in np.unique(folds)):
                rest[fold] = values[fold] - own[fold] @ _ridge(own[~fold], values[~fold])
            better = np.vecdot(rest.T, rest.T) < NEEDED_GAIN * np.vecdot(errors.T, errors.T)
            errors[:, better] = rest[:, better]
            self.weights[:count, better] = _ridge(own, values[:, better])
        ranges = np.ptp(terms @ self.weights, axis=0)
        own = ranges / (errors.std(axis=0) + MIN_SPREAD * ranges + np.finfo(float).tiny)
        # Where many features follow the covariates, any other may do so a little farther on.
        self.sensitivities = np.maximum(own, SHARED_SENSITIVITY * np.sqrt(own.mean()))
        gaps = np.concatenate([
            cdist(places[folds == fold], places[folds != fold]).min(axis=1)
            for fold in np.unique(folds)
        ])  # fmt: skip
        self.usual_gap = np.quantile(gaps, 0.9)
        return np.where(np.isnan(table), np.nan, self.means + errors)

    def novelty(self, covariates: Floats) -> Floats:
        """How much farther each row lies from the conditions in training than those do."""
        distances = cdist(self._places(covariates), self.known).min(axis=1) - self.usual_gap
        # An unknown covariate may lie anywhere in its range.
        is_unknown = np.isnan(covariates[:, np.isfinite(self.unit)]).any(axis=1)
        return np.maximum(distances, FAR * is_unknown)

    def are_untried(self, covariates: Floats) -> NDArray[np.bool_]:
        """Which covariates lie far beyond their range in training, in some row."""
        is_other = ~np.isclose(covariates, self.centre, atol=0) & ~np.isnan(covariates)
        places = self._places(covariates)
        beyond = np.maximum(self.known.min(axis=0) - places, places - self.known.max(axis=0))
        return np.where(np.isinf(self.unit), is_other.any(axis=0), (beyond > FAR).any(axis=0))

    def expected(self, covariates: Floats) -> Floats:
        return self.means + self._terms(self._places(covariates)) @ self.weights

    def adjust(self, table: Floats, covariates: Floats) -> Floats:
        """The table as if at the mean condition. What cannot be foreseen there counts less."""
        trust = 1 / np.hypot(1, np.outer(self.novelty(covariates) / REACH, self.sensitivities))
        return self.means + (table - self.expected(covariates)) * trust

    def _places(self, covariates: Floats) -> Floats:
        """In standard deviations. An unknown covariate is taken to be the mean."""
        return np.nan_to_num((covariates - self.centre) / self.unit)

    def _terms(self, places: Floats) -> Floats:
        squares = cdist(places, self.centres, "sqeuclidean")
        bumps = [np.exp(-squares / (2 * width**2)) for width in WIDTHS]
        return np.column_stack([np.ones(len(places)), places, *bumps])


def _ridge(terms: Floats, values: Floats) -> Floats:
    gram = terms.T @ terms + RIDGE * np.eye(terms.shape[1])
    return np.asarray(np.linalg.solve(gram, terms.T @ values), np.float64)
