"""What ChaosClassifier and ChaosRegressor share: from recordings to the ensemble's scores."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer, select
from sklchaos._core.lengths import strata_of, tells_apart
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.bank_table import Answers, BankTable
from sklchaos._learners.covariances import BandCovariances
from sklchaos._learners.explanation import explain, gather_evidence
from sklchaos._learners.reasons import Question, find_reasons, typical_rows
from sklchaos._learners.stretches import Extent
from sklchaos._learners.table import (
    Ensemble,
    Familiarity,
    HeldOut,
    Problem,
    Table,
    Target,
    channel_views,
    clip_outliers,
    thinned,
)

MAX_TREES, MAX_FINDINGS = 100_000, 10
# Of more rows, only a sample is measured. No tree or kernel takes over 4,000 of them.
MAX_ROWS = 20_000


class BankEstimator(BankTable):
    """Measures recordings with the bank, adds their covariates, and learns from that table."""

    n_estimators: int
    random_state: Any
    _typical: Any = None  # a model that was stored without it has no reasons to give
    _uses_covariates = True
    __metadata_request__fit: ClassVar = {"groups": True}

    def importances(self, by: str | Sequence[str] = "family") -> pd.Series:
        """Say which columns the trees rely on. :meth:`explain` gives findings in words.

        Parameters
        ----------
        by : {"family", "scale", "channel", "column"} or a list of them, default="family"
            What to sum over. A scale is in samples, and 0 stands for columns that have none.
            Covariates are a family and a channel of their own.

        Returns
        -------
        Series
            Shares of what the trees' splits gain on recordings held out from them. They add up to
            1, or are all 0 if nothing gains. The largest comes first, unless the sum is by scale.
        """
        check_is_fitted(self)
        keys = select("by", by, ("family", "scale", "channel", "column"))
        columns = self._describe_columns().assign(importance=self._ensemble.gains)
        if "column" in keys and not self._numbers_channels:
            names = self.features_._names_with_channels() + list(self.description_.covariate_names)
            columns = columns.set_axis(pd.Index(names, name="column"))
        shares = _as_shares(columns.groupby(keys)["importance"].sum())
        return shares if "scale" in keys else shares.sort_values(ascending=False, kind="stable")

    def explain(self, n_findings: int = 5, *, X: Any = None) -> Any:
        """Say in plain words how the training recordings differ, or why ``X`` got its answers.

        See :doc:`/guide/explain` and :doc:`/guide/reasons`.

        Parameters
        ----------
        n_findings : int, default=5
            The most findings to give, up to 10. With ``X``, that is for each recording.
        X : array or list, optional
            Recordings, in any form of :doc:`/guide/shapes`. Each takes as long as 50 to 200
            predictions.

        Returns
        -------
        Explanation or Reasons
            Print it, ``plot()`` it, or take its ``findings`` as a table. An Explanation lists
            nothing where nothing beats chance. With ``X`` the result is Reasons.
        """
        check_is_fitted(self)
        if hasattr(n_findings, "__len__"):
            raise TypeError("n_findings must be a number. Pass recordings as explain(X=...).")
        if (self._evidence if X is None else self._typical) is None:
            raise ValueError("This model was stored without what explain() needs. Fit it again.")
        if X is None:
            return explain(self._evidence, self._describe_columns(), self.description_, n_findings)
        n_findings = check_integer("n_findings", n_findings, maximum=MAX_FINDINGS)
        recordings, score = self._check(X, reset=False), self._ensemble.scores
        n_outputs = score(np.zeros((1, self._typical.shape[1]), np.float32)).shape[1]
        return find_reasons(self, recordings, score, n_outputs, self._question, n_findings)

    def _question(self, answers: Answers) -> Question:
        """What to explain about the answer for one recording."""
        raise NotImplementedError

    def _differ(self, scores: Floats, others: Floats) -> NDArray[np.bool_]:
        """Whether each row's two sets of scores mean different answers."""
        raise NotImplementedError

    def _hinges_on(
        self, table: Table, channels: NDArray[np.bool_], is_lost: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        _, first, second = self.features_._bank().layout()
        of_covariates = np.zeros((len(table), len(self.description_.covariate_names)), bool)
        touched = [channels[:, first] | channels[:, second], of_covariates]
        if self._covariances is not None:
            _, first, second = self._covariances.layout()
            touched.append(channels[:, first] | channels[:, second])
        columns, score = np.hstack(touched), self._ensemble.scores
        scores = score(table)
        # The table is centred on its medians.
        hinges = self._differ(scores, score(np.where(columns, 0, table)))
        for typical in self._typical if is_lost.any() else ():
            filled = np.where(columns[is_lost], typical, table[is_lost])
            hinges[is_lost] |= self._differ(scores[is_lost], score(filled))
        return hinges

    def _checked_weights(self, recordings: Batch, sample_weight: ArrayLike | None) -> Floats:
        """The given weights, and 0 for recordings that are too short and may be left out."""
        weights = np.ones(len(recordings))
        if sample_weight is not None:
            weights = check_array(
                sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
            )
            if weights.shape != (len(recordings),):
                raise ValueError(
                    f"sample_weight has shape {weights.shape}, not {(len(recordings),)}."
                )
        if weights.min() < 0 or not weights.any():
            raise ValueError("Sample weights must not be negative, nor all zero.")
        return weights * self._measurable(recordings)

    def _fit_table(
        self,
        recordings: Batch,
        used: NDArray[np.bool_],
        y: NDArray[Any],
        target: Target,
        weights: Floats,
        groups: Indices | None,
    ) -> tuple[Problem, HeldOut]:
        """Fit all but the calibration. ``y``, ``target`` and ``weights`` are of the used rows."""
        if not used.all():
            recordings, groups = recordings.take(used), None if groups is None else groups[used]
        n_trees = check_integer("n_estimators", self.n_estimators, maximum=MAX_TREES)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        strata = strata_of(y) if target.is_number else target.codes
        self._extent = Extent.fit(recordings, strata, self._least_share)
        stretches, owners, symptoms = self._training_stretches(recordings)
        weights = weights[owners] / np.bincount(owners)[owners]
        weights /= weights.mean()
        target, units = target.take(owners), self._independent_units(groups, target)[owners]
        totals, random = np.bincount(target.strata, weights), np.random.default_rng(seed)
        rows = np.sort(thinned(np.arange(len(owners)), target.strata, units, MAX_ROWS, random))
        if len(rows) < len(owners):
            stretches, owners, symptoms = stretches.take(rows), owners[rows], symptoms[rows]
        self._fit_bank(stretches, self.families)
        self._fit_covariances(stretches)
        missing = np.isnan(symptoms[..., 0])
        self._warn_if_marks_tell(missing, strata[owners])
        table, columns = self._training_table(stretches, missing), self._describe_columns()
        problem = Problem(
            table[:, : len(columns)],
            target.take(rows),
            weights[rows],
            units[rows],
            self._channel_numbers(),
            np.flatnonzero(columns["family"] == "outline"),
            np.flatnonzero(columns["family"] == "covariates"),
            measures=self.features_._bank().layout()[0] if stretches.n_channels > 1 else None,
            totals=totals.astype(float),
        )
        self._familiarity = Familiarity.fit(problem, columns, symptoms, self._scaler)
        self._typical = typical_rows(problem, clip_outliers(table))
        if self._covariances is not None:
            sizes, bands = self._scaler.sizes()[len(columns) :], self._covariances.layout()[0]
            problem = replace(problem, views=channel_views(problem, table, sizes, bands))
        self._ensemble, held_out = Ensemble.fit(problem, n_trees, seed, self.n_jobs, self.verbose)
        self._familiarity.rely_on(self._ensemble.gains, problem.channels, self._typical)
        self.feature_importances_ = _as_shares(self._ensemble.gains)
        subjects = owners if groups is None else groups[owners]
        self._evidence = gather_evidence(
            problem, columns, self._scaler, y[owners], subjects, groups is not None
        )
        return problem, held_out

    def _fit_covariances(self, stretches: Batch) -> None:
        bank, self._covariances = self.features_, None
        if "coupling" in bank.families_ and stretches.n_channels > 1:
            step = BandCovariances(bank.max_scale_, "amplitude" in bank.families_)
            self._covariances = step.fit(stretches)

    def _warn_if_marks_tell(self, missing: NDArray[np.bool_], strata: Indices) -> None:
        marked = np.flatnonzero(missing.any(axis=0)).tolist()
        if telling := [c for c in marked if tells_apart(missing[:, c], strata)]:
            names = [self.features_._channel_names()[c] for c in telling]
            warnings.warn(
                f"{type(self).__name__}: whether {names} are marked bad goes with the target. "
                "Other recordings' measures fill in for them, but the remaining channels may still "
                "give the marks away. Leave those channels out of all recordings.",
                stacklevel=4,
            )

    def _independent_units(self, groups: Indices | None, target: Target) -> Indices:
        """The groups, unless none of them can be held out. Then the recordings."""
        if groups is not None:
            classes = np.zeros_like(groups) if target.is_number else target.codes
            if np.bincount(np.unique([classes, groups], axis=1)[0]).max() > 1:
                return groups
            warnings.warn(
                f"{type(self).__name__}: no two groups share a class, or there is one group only, "
                "so none can be held out. The model's confidence holds for these groups alone.",
                stacklevel=4,
            )
        return np.arange(len(target.codes))


def _as_shares(gains: Any) -> Any:
    confirmed = np.maximum(gains, 0)
    return confirmed / (confirmed.sum() or 1)
