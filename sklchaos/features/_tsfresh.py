"""tsfresh's features under the shape contract."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import type_of_target

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice, check_positive
from sklchaos._core.estimators import with_constructor
from sklchaos._core.optional import require
from sklchaos._core.series import Floats, Indices
from sklchaos.features._base import WindowFeatures
from sklchaos.features._pooling import check_pooling

PRESETS = {
    "minimal": "MinimalFCParameters",
    "efficient": "EfficientFCParameters",
    "comprehensive": "ComprehensiveFCParameters",
}
# Without a query or dates, these calculators never give a value.
NEVER_DEFINED = {"query_similarity_count", "linear_trend_timewise"}
# These compare all pairs of samples, the first in one matrix.
QUADRATIC, MAX_QUADRATIC_LENGTH = {"approximate_entropy", "sample_entropy"}, 5000


@with_constructor
class TSFreshFeatures(WindowFeatures):
    """The features of tsfresh for each channel, optionally only the relevant ones.

    Needs ``sklchaos[tsfresh]``. Unlike most measures of this library, many of these depend on the
    offset and scale of the series. An infinite value becomes NaN.

    Parameters
    ----------
    measures : {"efficient", "minimal", "comprehensive"} or dict, default="efficient"
        One of tsfresh's sets, less the two calculators that need a query or dates; or its
        ``default_fc_parameters``. Its sample and approximate entropy, which are in
        ``"comprehensive"``, take windows of at most 5,000 samples.
    fdr_level : float, optional
        If given, ``fit`` keeps the columns that tsfresh's relevance filter ties to ``y`` at this
        false discovery rate, such as 0.05. If none passes, it warns and keeps the best one.
    pooling, too_short, n_jobs, memory, verbose
        See :ref:`feature-options`.

    Attributes
    ----------
    calculators_ : dict
        The tsfresh calculators that ``transform`` runs, with their parameters.
    names_ : list of str
        Their outputs for one channel, before pooling.
    support_ : ndarray of bool
        Which of the pooled columns are kept.

    Examples
    --------
    >>> from sklchaos import TSFreshFeatures
    >>> features = TSFreshFeatures(measures={"maximum": None, "quantile": [{"q": 0.5}]})
    >>> features.set_output(transform="pandas").fit_transform([[1, 2, 6], [3, 5, 7, 9]])
       maximum  quantile__q_0.5
    0      6.0              2.0
    1      9.0              6.0
    """

    _: KW_ONLY
    measures: str | Mapping[Any, Any] = "efficient"
    fdr_level: float | None = None
    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    _prefer = "processes"
    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Settle the columns.

        Parameters
        ----------
        X : array or list of arrays
            Recordings, in any shape of :doc:`/guide/shapes`.
        y : array of shape (recordings,), optional
            The target, needed with ``fdr_level``.
        groups : array of shape (recordings,), optional
            The subjects, by default those of the Recordings. The filter counts each once.
        """
        super().fit(X, y)
        if self.fdr_level is not None:
            self._select(X, y, groups)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> Floats:
        """Fit, and return the features of ``X`` without computing them twice.

        Parameters
        ----------
        X : array or list of arrays
            Recordings, in any shape of :doc:`/guide/shapes`.
        y : array of shape (recordings,), optional
            The target, needed with ``fdr_level``.
        groups : array of shape (recordings,), optional
            The subjects, by default those of the Recordings. The filter counts each once.
        """
        super().fit(X, y)
        return self.transform(X) if self.fdr_level is None else self._select(X, y, groups)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns that are kept, as tsfresh does.

        Parameters
        ----------
        input_features : ignored
            Accepted for pipelines.
        """
        return super().get_feature_names_out()[self.support_]

    def _learn(self, recordings: Batch, y: Any) -> None:
        extraction = require("tsfresh.feature_extraction", "tsfresh")
        if isinstance(self.measures, Mapping) and self.measures:
            self.calculators_ = dict(self.measures)
        else:
            check_choice("measures", self.measures, PRESETS)
            preset = getattr(extraction, PRESETS[str(self.measures)])()
            self.calculators_ = {name: preset[name] for name in preset if name not in NEVER_DEFINED}
        # tsfresh names its outputs only by computing them.
        self.names_ = list(self._extract(np.sin(np.arange(64.0) ** 2)[None]).columns)
        n_columns = self.n_channels_in_ * len(self.names_) * len(check_pooling(self.pooling))
        self.support_ = np.ones(n_columns, dtype=bool)

    def _select(self, X: Any, y: Any, groups: Any) -> Any:
        """Keep the relevant columns and the calculators they need; return those columns of X."""
        level = check_positive("fdr_level", self.fdr_level, below=1)
        if y is None:
            raise ValueError(
                "With fdr_level, TSFreshFeatures requires y to be passed, but the target y is None."
            )
        everything = clone(self).set_params(fdr_level=None).set_output(transform="default")
        table = everything.fit_transform(X)
        recordings = self._check(X, reset=False)
        subjects = recordings.group_codes(groups)
        relevant = _relevant_columns(table, column_or_1d(y), subjects, level)
        by_name = relevant.reshape(self.n_channels_in_, len(self.names_), -1)
        needed = by_name.any(axis=(0, 2))
        self.support_ = by_name[:, needed].ravel()
        self.names_ = [self.names_[index] for index in np.flatnonzero(needed)]
        used = {name.split("__")[0] for name in self.names_}
        self.calculators_ = {
            key: value for key, value in self.calculators_.items() if callable(key) or key in used
        }
        return self._indexed(table[:, relevant], recordings)

    def _columns(self) -> list[str]:
        return self.names_

    def _length_needed(self) -> tuple[int, str]:
        return 2, "tsfresh"

    def _measure_batch(self, windows: Floats) -> Floats:
        values = self._extract(windows[:, 0]).reindex(columns=self.names_).to_numpy(np.float64)
        return np.where(np.isfinite(values), values, np.nan)

    def _rows(self, recordings: Batch) -> Iterator[Floats]:
        return (rows[:, np.append(self.support_, True)] for rows in super()._rows(recordings))

    def _tables(self, recordings: Batch) -> Iterator[tuple[int, Floats]]:
        longest = recordings.shapes[:, 2].max()
        if longest > MAX_QUADRATIC_LENGTH and QUADRATIC & self.calculators_.keys():
            raise ValueError(
                f"tsfresh's sample and approximate entropy take at most {MAX_QUADRATIC_LENGTH:,} "
                f'samples, got {longest:,}. Use measures="efficient" with EntropyFeatures, or cut '
                "windows with Segmenter."
            )
        return super()._tables(recordings)

    def _extract(self, series: Floats) -> pd.DataFrame:
        count, length = series.shape
        table = require("tsfresh", "tsfresh").extract_features(
            pd.DataFrame({"id": np.arange(count).repeat(length), "x": series.ravel()}),
            column_id="id",
            default_fc_parameters=self.calculators_,
            n_jobs=0,
            disable_progressbar=True,
        )
        return table.rename(columns=lambda name: name.removeprefix("x__"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.fdr_level is not None
        return tags


def _relevant_columns(
    table: Floats, y: NDArray[Any], subjects: Indices | None, level: float
) -> NDArray[np.bool_]:
    """tsfresh's filter, which takes no NaN: for the tests alone, the median stands in."""
    continuous = type_of_target(y) == "continuous"
    frame, target = pd.DataFrame(table), pd.Series(y if continuous else pd.factorize(y)[0])
    if subjects is not None:
        # The tests assume independent rows, which one subject's recordings are not.
        keys = [subjects] if continuous else [subjects, target.to_numpy()]
        frame = frame.groupby(keys).mean().reset_index(drop=True)
        target = target.groupby(keys).mean().astype(target.dtype).reset_index(drop=True)
    tests = (
        require("tsfresh.feature_selection.relevance", "tsfresh")
        .calculate_relevance_table(
            frame.fillna(frame.median()).fillna(0),
            target,
            ml_task="regression" if continuous else "classification",
            fdr_level=level,
            n_jobs=0,
        )
        .sort_index()
    )
    relevant = tests["relevant"].to_numpy(bool, copy=True)
    if not relevant.any():
        warnings.warn(
            f"No tsfresh feature is relevant at fdr_level={level}, so only the best one is kept. "
            "Use more recordings, a higher level, or fdr_level=None.",
            stacklevel=4,
        )
        relevant[tests["p_value"].fillna(1).argmin()] = True
    return relevant
