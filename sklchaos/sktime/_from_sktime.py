"""One of sktime's estimators as a step of a scikit-learn pipeline."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.description import Description, is_named
from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.subjects import row_index
from sklchaos._learners.wrapped import as_panel, is_from

KINDS = ("classifier", "regressor", "transformer")


def kind_of(estimator: Any) -> str | None:
    """Which of ``KINDS`` one of sktime's estimators is, if any."""
    if not is_from("sktime", estimator):
        return None
    types = estimator.get_tag("object_type", "", raise_error=False)
    return next((kind for kind in KINDS if kind in types), None)


def _if_it_is(*kinds: str) -> Any:
    return available_if(lambda self: kind_of(self.estimator) in kinds)


def _named(column: Any, names: Sequence[str]) -> Any:
    """sktime's ``var_1__mean`` as ``Cz__mean``."""
    match = re.match(r"(?:var_)?(\d+)(__.*)", str(column))
    return f"{names[int(match[1])]}{match[2]}" if match and is_named(names) else column


class FromSktime(RecordingsMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Make one of sktime's classifiers, regressors or transformers a scikit-learn estimator.

    It then takes Recordings, matches their channels, rate and units, and works in a ``Pipeline``,
    a search or a stack, where sktime's own estimators fail.

    Parameters
    ----------
    estimator : sktime classifier, regressor or transformer
        It gets ``(recordings, channels, time)``, or a list of DataFrames if the lengths differ.

    Attributes
    ----------
    estimator_ : sktime estimator
        The fitted clone.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktime.classification.dummy import DummyClassifier
    >>> from sklchaos import AmplitudeScaler, Recording
    >>> from sklchaos.sktime import FromSktime
    >>> X = [Recording(np.sin(pitch * np.arange(50)), 0.01) for pitch in (0.2, 0.3, 1.3)]
    >>> model = make_pipeline(AmplitudeScaler(), FromSktime(DummyClassifier()))
    >>> model.fit(X, ["slow", "slow", "fast"]).predict(X[:1]).tolist()
    ['slow']
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a clone of the estimator.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes` but windows.
        y : array of shape (recordings,), optional
            Labels or targets.
        """
        if kind_of(self.estimator) is None:
            raise ValueError(
                "estimator must be one of sktime's classifiers, regressors or transformers, got "
                f"{self.estimator!r}. scikit-learn's need no adapter."
            )
        panel, y = as_panel(self._check(X)), None if y is None else np.asarray(y)
        self.estimator_ = self.estimator.clone().fit(panel, y)
        if kind_of(self.estimator) == "classifier":
            self.classes_ = self.estimator_.classes_
        return self

    @_if_it_is("classifier", "regressor")
    def predict(self, X: Any) -> Any:
        """Return a label or a number for each recording of ``X``."""
        panel = as_panel(self._check(X, reset=False))
        return np.asarray(self.estimator_.predict(panel))

    @_if_it_is("classifier")
    def predict_proba(self, X: Any) -> Any:
        """Return the probabilities of ``classes_`` for each recording of ``X``."""
        panel = as_panel(self._check(X, reset=False))
        return np.asarray(self.estimator_.predict_proba(panel))

    @_if_it_is("classifier", "regressor")
    def score(self, X: Any, y: Any) -> float:
        """Return the accuracy of a classifier on ``X`` and ``y``, or the R² of a regressor."""
        metric = accuracy_score if kind_of(self.estimator) == "classifier" else r2_score
        return float(metric(y, self.predict(X)))

    @_if_it_is("transformer")
    def transform(self, X: Any) -> Any:
        """Return a DataFrame of the features of ``X``, or its series in the form that they came.

        Series keep their subjects, files and covariates. Nothing says what else the estimator has
        changed, so they lose their units and names, and their rate unless their length stays.
        """
        recordings = self._check(X, reset=False)
        output, context = self.estimator_.transform(as_panel(recordings)), recordings.context
        if self.estimator_.get_tag("scitype:transform-output") == "Primitives":
            table, index = pd.DataFrame(output), row_index(context.groups, context.files)
            names = self._channel_labels(self.description_.channel_names, self.n_channels_in_)
            table = table.rename(columns=partial(_named, names=names))
            return table if index is None else table.set_axis(index)
        if isinstance(output, pd.DataFrame):
            output = [frame for _, frame in output.groupby(level=0, sort=False)]
        items = [np.asarray(x.T if hasattr(x, "columns") else x)[None] for x in output]
        if not context.is_described:
            return recordings.restore(items, rank=3)
        keeps_times = [item.shape[2] for item in items] == recordings.shapes[:, 2].tolist()
        known = recordings.description
        context = replace(
            context,
            description=Description(dt=known.dt if keeps_times else None),
            sources=context.sources if keeps_times else None,
        )
        return Batch(items, 3, context).as_recordings()

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: features are a DataFrame already."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags, kind = super().__sklearn_tags__(), kind_of(self.estimator)
        if kind in ("classifier", "regressor"):
            tags.estimator_type, tags.transformer_tags = kind, None
            tags.classifier_tags = ClassifierTags() if kind == "classifier" else None
            tags.regressor_tags = RegressorTags() if kind == "regressor" else None
            tags.target_tags.required = True
        return tags
