"""What ChaosClassifier and ChaosRegressor share: from recordings to the ensemble's scores."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice, check_integer, select
from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.lengths import LEAST_SHARE_OF_TRAINING, strata_of
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices, is_flat
from sklchaos._learners.explanation import Explanation, explain, gather_evidence
from sklchaos._learners.stretches import Extent
from sklchaos._learners.table import ColumnScaler, Ensemble, HeldOut, Problem, Table, Target
from sklchaos.features import ChaosFeatures, UndefinedMeasureWarning
from sklchaos.features._bank import MAX_SCALE, SAMPLES_PER_SCALE, largest_scale

MAX_TREES = 100_000
# In training, a recording that is cut gives at most this many rows.
MAX_STRETCHES = 8
# The table is measured in double precision, this many values at a time, and kept in single.
PART_VALUES = 2**24


class BankEstimator(RecordingsMixin, BaseEstimator):
    """Measures recordings with the bank, adds their covariates, and learns from that table."""

    preset: str
    families: Sequence[str] | None
    amplitude: bool
    n_estimators: int
    too_short: str
    n_jobs: int | None
    memory: Any
    random_state: Any
    verbose: bool
    _uses_covariates = True
    _marks = "gaps"
    _least_share: ClassVar = LEAST_SHARE_OF_TRAINING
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
        shares = _as_shares(columns.groupby(keys)["importance"].sum())
        return shares if "scale" in keys else shares.sort_values(ascending=False, kind="stable")

    def explain(self, n_findings: int = 5) -> Explanation:
        """Say in plain words how the training recordings differ. See :doc:`/guide/explain`.

        Parameters
        ----------
        n_findings : int, default=5
            The most findings to give, up to 10.

        Returns
        -------
        Explanation
            Print it, ``plot()`` it, or take its ``findings`` as a table. It lists nothing where
            nothing beats chance.
        """
        check_is_fitted(self)
        if self._evidence is None:
            raise ValueError("This model was stored without what explain() needs. Fit it again.")
        return explain(self._evidence, self._describe_columns(), self.description_, n_findings)

    def _checked_weights(self, recordings: Batch, sample_weight: ArrayLike | None) -> Floats:
        """The given weights, and 0 for recordings that are too short and may be left out."""
        check_choice("too_short", self.too_short, ["raise", "nan"])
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
        kept = self._long_enough(recordings, SAMPLES_PER_SCALE, "the smallest scale")
        if not (weights * kept).any():
            recordings.require_length(SAMPLES_PER_SCALE, "the smallest scale")
        return weights * kept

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
        stretches, owners = self._extent.cut(recordings, MAX_STRETCHES)
        self.features_ = ChaosFeatures(
            self.preset,
            families=self.families,
            amplitude=self.amplitude,
            # One short recording should not hide the slow scales of all the others.
            max_scale=min(largest_scale(int(np.median(stretches.shapes[:, 2]))), MAX_SCALE),
        ).set_output(transform="default")
        self.features_.fit(stretches)
        self._warn_of_flat_series(recordings)
        columns, weights = self._describe_columns(), weights[owners] / np.bincount(owners)[owners]
        channels = pd.Index(pd.unique(columns["channel"])).difference(
            ["pairs", "covariates"], False
        )
        problem = Problem(
            self._training_table(stretches),
            target.take(owners),
            weights / weights.mean(),
            self._independent_units(groups, target)[owners],
            channels.get_indexer(columns["channel"]),
            np.flatnonzero(columns["family"] == "outline"),
            np.flatnonzero(columns["family"] == "covariates"),
        )
        self._ensemble, held_out = Ensemble.fit(problem, n_trees, seed, self.n_jobs, self.verbose)
        self.feature_importances_ = _as_shares(self._ensemble.gains)
        subjects = owners if groups is None else groups[owners]
        self._evidence = gather_evidence(
            problem, columns, self._scaler, y[owners], subjects, groups is not None
        )
        return problem, held_out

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

    def _training_table(self, stretches: Batch) -> Table:
        """Measure every stretch. The scaler learns from the first part, which spans them all."""
        n_rows, width = len(stretches), self._width()
        n_parts = -(-n_rows // max(PART_VALUES // width, 256))
        order = np.random.default_rng(0).permutation(n_rows) if n_parts > 1 else np.arange(n_rows)
        table = np.empty((n_rows, width), np.float32)
        for number, rows in enumerate(self._progress(np.array_split(order, n_parts))):
            rows = np.sort(rows)
            measured = self._measure(stretches.take(rows) if n_parts > 1 else stretches, n_parts)
            if number == 0:
                of_bank = self.features_._bank().resolutions(measured)
                self._scaler = ColumnScaler(measured, np.pad(of_bank, (0, width - len(of_bank))))
            table[rows] = self._scaler.transform(measured)
        return table

    def _predict(
        self, X: Any, score: Callable[[Table], Floats], n_outputs: int
    ) -> tuple[Floats, Floats]:
        """Each recording's mean ``score`` over its stretches, and its trust. NaN if too short."""
        recordings = self._check(X, reset=False)
        reason = f"a model that learnt from recordings of {self._extent.usual[1]:,}"
        kept = self._long_enough(recordings, self._extent.least_samples, reason)
        sums, counts = np.zeros((len(kept), n_outputs)), np.zeros((len(kept), 1))
        if kept.any():
            measured = recordings if kept.all() else recordings.take(kept)
            self._warn_of_flat_series(measured)
            stretches, owners = self._extent.cut(measured)
            owners = np.flatnonzero(kept)[owners]
            parts = list(slices(len(owners), max(PART_VALUES // self._width(), 64)))
            for rows in self._progress(parts):
                part = stretches.take(np.r_[rows]) if len(parts) > 1 else stretches
                table = self._scaler.transform(self._measure(part, len(parts)))
                np.add.at(sums, owners[rows], score(table))
            np.add.at(counts, owners, 1)
        return sums / np.where(counts, counts, np.nan), self._extent.trust(recordings)

    def _long_enough(self, recordings: Batch, needed: int, reason: str) -> NDArray[np.bool_]:
        way_out = 'Or pass too_short="nan" to answer NaN for it.'
        return recordings.long_enough(needed, reason, self.too_short, way_out)

    def _progress(self, parts: list[Any]) -> Iterable[Any]:
        return tqdm(parts, "Measuring", unit="part") if self.verbose and len(parts) > 1 else parts

    def _measure(self, stretches: Batch, n_parts: int) -> Floats:
        features, verbose = self.features_, self.verbose and n_parts == 1
        features.n_jobs, features.memory, features.verbose = self.n_jobs, self.memory, verbose
        # Shorter recordings lack the slow scales. That is expected, and the scaler fills them in.
        table, _ = features._pooled_table(stretches)
        if stretches.covariates is None:
            return table
        return np.hstack([table, stretches.covariates.to_numpy(np.float64)])

    def _width(self) -> int:
        return self.features_._bank().width + len(self.description_.covariate_names)

    def _describe_columns(self) -> pd.DataFrame:
        columns = self.features_.describe_columns()
        if names := self.description_.covariate_names:
            added = {"family": "covariates", "scale": 0, "channel": "covariates"}
            columns = pd.concat([columns, pd.DataFrame(added, pd.Index(names, name="column"))])
        return columns

    def _warn_of_flat_series(self, recordings: Batch) -> None:
        pieces = (np.asarray(piece.values, np.float64) for piece in recordings.pieces())
        if flat := sum(is_flat(piece).sum() for piece in pieces):
            warnings.warn(
                f"{type(self).__name__}: {flat} series are flat and so have no dynamics. Their "
                "measures are taken to be those of a typical training recording.",
                UndefinedMeasureWarning,
                stacklevel=4,
            )


def _as_shares(gains: Any) -> Any:
    confirmed = np.maximum(gains, 0)
    return confirmed / (confirmed.sum() or 1)
