"""Our estimators in sktime's pipelines and benchmarks."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import column_or_1d, get_tags
from sktime.classification.base import BaseClassifier
from sktime.regression.base import BaseRegressor
from sktime.transformations.base import BaseTransformer

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.description import Description, is_named
from sklchaos._core.descriptions.sources import is_described, is_from_mne, mne_recordings
from sklchaos._core.descriptions.time_index import with_time_index
from sklchaos._core.estimators import SeriesTransformer
from sklchaos._core.inputs import check_batch
from sklchaos._core.storage.stored import StoredMixin
from sklchaos._core.subjects import row_index
from sklchaos._learners.subjects import fit_by_subject
from sklchaos._learners.wrapped import (
    input_for,
    is_from,
    known_labels,
    reads_series,
    relabel,
    steps_of,
    takes_recordings,
)
from sklchaos.features import EntropyFeatures
from sklchaos.preprocessing import DelayEmbedding, Segmenter
from sklchaos.sktime._from_sktime import FromSktime, kind_of

_PANEL_TAGS = {
    "authors": "sklchaos developers",
    "maintainers": "sklchaos developers",
    # sktime converts any other form to the first.
    "X_inner_mtype": ["pd-multiindex", "numpy3D", "df-list"],
    "capability:multivariate": True,
    "capability:unequal_length": True,
    # The wrapped estimator refuses gaps itself, unless it is set to skip them.
    "capability:missing_values": True,
    "capability:categorical_in_X": False,
}


class _Adapter(StoredMixin):
    """Lets Recordings through sktime's checks, and matches each panel to the one in ``fit``."""

    _description = Description()

    def _checked(self, X: Any, reset: bool) -> Batch:
        """A panel or Recordings as ``(recordings, channels, time)``."""
        X = _frames(X) if isinstance(X, pd.DataFrame) else X
        recordings = check_batch(X, allow_nan=True, wanted=None if reset else self._description)
        if reset:
            self._description = recordings.description
        return replace(recordings, rank=max(recordings.rank, 3))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a clone on an sktime panel, or on Recordings."""
        if not _are_recordings(X):
            return super().fit(X, y)  # type: ignore[misc]
        # sktime takes no Recordings, so it checks y and sets its state with a panel of NaN.
        X = mne_recordings(X) if is_from_mne(X) else X
        y = None if y is None else column_or_1d(y)
        super().fit(np.full((len(X), 1, 2), np.nan), y)  # type: ignore[misc]
        return self._fit(X, y)

    def _fit(self, X: Any, y: Any = None) -> Self:
        if not (isinstance(X, np.ndarray) and X.shape[1:] == (1, 2) and np.isnan(X).all()):
            self._fit_clone(self._checked(X, reset=True), y)
        return self

    def _fit_clone(self, recordings: Batch, y: Any) -> None:
        raise NotImplementedError

    def _answer(self, method: str, X: Any, **options: Any) -> Any:
        """Call one of sktime's public methods, or for Recordings the method behind its checks."""
        if not _are_recordings(X):
            return getattr(super(), method)(X, **options)
        self.check_is_fitted()  # type: ignore[attr-defined]
        return getattr(self, f"_{method}")(X)


class _PredictorAdapter(_Adapter):
    estimator: Any

    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        """Fit a clone of the estimator on an sktime panel, or on Recordings."""
        return super().fit(X, y)

    def predict(self, X: Any) -> Any:
        """Predict for an sktime panel, or for Recordings."""
        return self._answer("predict", X)

    def _fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        return super()._fit(X, y)

    def _fit_clone(self, recordings: Batch, y: Any) -> None:
        self.estimator_ = clone(self.estimator)
        fit_by_subject(self.estimator_, self._form(recordings), y, recordings.groups_or_files)

    def _as_input(self, X: Any) -> Any:
        return self._form(self._checked(X, reset=False))

    def _form(self, recordings: Batch) -> Any:
        X = input_for(self.estimator, recordings)
        return X if isinstance(X, list) or reads_series(self.estimator) else X.reshape(len(X), -1)


class SktimeClassifier(_PredictorAdapter, BaseClassifier):
    """Make a classifier or pipeline of this library an sktime classifier.

    Parameters
    ----------
    estimator : classifier
        It gets ``(recordings, channels, time)``, or a list if the lengths differ. If no part of it
        reads series, as with a bare forest, it gets a table with the channels side by side.

    Attributes
    ----------
    estimator_ : classifier
        The fitted clone.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklchaos import SegmentClassifier, Segmenter
    >>> from sklchaos.sktime import SktimeClassifier
    >>> X = np.sin(np.outer([0.2, 1.3], np.arange(300)))[:, None]
    >>> model = SktimeClassifier(SegmentClassifier(KNeighborsClassifier(1), Segmenter(30)))
    >>> model.fit(X, np.array(["slow", "fast"])).predict(X).tolist()
    ['slow', 'fast']
    """

    _tags: ClassVar = {**_PANEL_TAGS, "capability:predict_proba": True}

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        super().__init__()
        self.set_tags(**{"capability:predict_proba": hasattr(estimator, "predict_proba")})

    def predict_proba(self, X: Any) -> Any:
        """Give the probabilities of ``classes_`` for an sktime panel, or for Recordings."""
        return self._answer("predict_proba", X)

    def _fit_clone(self, recordings: Batch, y: Any) -> None:
        known = known_labels(self.estimator, self.classes_)
        super()._fit_clone(recordings, relabel(y, self.classes_, known))

    def _predict(self, X: Any) -> NDArray[Any]:
        known = known_labels(self.estimator, self.classes_)
        return relabel(self.estimator_.predict(self._as_input(X)), known, self.classes_)

    def _predict_proba(self, X: Any) -> NDArray[np.float64]:
        if not hasattr(self.estimator_, "predict_proba"):
            return super()._predict_proba(X)
        probabilities = np.asarray(self.estimator_.predict_proba(self._as_input(X)), np.float64)
        return probabilities[:, np.argsort(self.estimator_.classes_)]

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return settings for sktime's own checks."""
        tree = DecisionTreeClassifier(random_state=0)
        return [{"estimator": make_pipeline(step, tree)} for step in _tiny_features()]


class SktimeRegressor(_PredictorAdapter, BaseRegressor):
    """Make a regressor or pipeline of this library an sktime regressor.

    Parameters
    ----------
    estimator : regressor
        It gets what the estimator of :class:`SktimeClassifier` gets.

    Attributes
    ----------
    estimator_ : regressor
        The fitted clone.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.linear_model import LinearRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklchaos import FractalFeatures
    >>> from sklchaos.sktime import SktimeRegressor
    >>> noise = np.random.default_rng(0).normal(size=(2, 1, 500))
    >>> X = np.vstack([noise, noise.cumsum(axis=2)])
    >>> model = make_pipeline(FractalFeatures(measures="higuchi"), LinearRegression())
    >>> SktimeRegressor(model).fit(X, np.array([0.0, 0.0, 2.0, 2.0])).predict(X)[2:].round()
    array([2., 2.])
    """

    _tags: ClassVar = _PANEL_TAGS

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        super().__init__()

    def _predict(self, X: Any) -> NDArray[np.float64]:
        return np.asarray(self.estimator_.predict(self._as_input(X)), np.float64)

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return settings for sktime's own checks."""
        tree = DecisionTreeRegressor(random_state=0)
        return [{"estimator": make_pipeline(step, tree)} for step in _tiny_features()]


_PREDICTORS = {"classifier": SktimeClassifier, "regressor": SktimeRegressor}


class SktimeTransformer(_Adapter, BaseTransformer):
    """Make a transformer or pipeline of this library an sktime transformer.

    Parameters
    ----------
    transformer : transformer
        One that gives a table of features, or series. sktime has no form for windows, so a
        :class:`~sklchaos.Segmenter` goes in one pipeline with the features that pool them.

    Attributes
    ----------
    transformer_ : transformer
        The fitted clone.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import FractalFeatures
    >>> from sklchaos.sktime import SktimeTransformer
    >>> X = np.random.default_rng(0).normal(size=(3, 1, 500))
    >>> SktimeTransformer(FractalFeatures(measures="higuchi")).fit_transform(X).shape
    (3, 1)
    """

    _tags: ClassVar = {
        **_PANEL_TAGS,
        "scitype:transform-output": "Primitives",
        "y_inner_mtype": "numpy1D",
        "fit_is_empty": False,
    }

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer
        super().__init__()
        if _gives_series(transformer):
            self.set_tags(**{"scitype:transform-output": "Series"})

    def transform(self, X: Any, y: Any = None) -> Any:
        """Transform an sktime panel, or Recordings."""
        return self._answer("transform", X, y=y)

    def __mul__(self, other: Any) -> Any:
        """sktime's own pipelines take no Recordings, so join the two inside one adapter."""
        if isinstance(other, SktimeTransformer):
            return SktimeTransformer(make_pipeline(self.transformer, other.transformer))
        kind, gives_series = kind_of(other), _gives_series(self.transformer)
        if kind in _PREDICTORS and gives_series:
            last = other.estimator if isinstance(other, _PredictorAdapter) else FromSktime(other)
            if takes_recordings(last):
                return _PREDICTORS[kind](make_pipeline(self.transformer, last))
        if isinstance(other, BaseEstimator) and not is_from("sktime", other) and not gives_series:
            kind = get_tags(other).estimator_type
            if kind in _PREDICTORS:
                return _PREDICTORS[kind](make_pipeline(self.transformer, other))
        return super().__mul__(other)

    def _fit_clone(self, recordings: Batch, y: Any) -> None:
        self.transformer_ = clone(self.transformer).fit(input_for(self.transformer, recordings), y)

    def _transform(self, X: Any, y: Any = None) -> Any:
        recordings = self._checked(X, reset=False)
        output = self.transformer_.transform(input_for(self.transformer, recordings))
        # Unions join their parts by the names of the instances.
        instances = row_index(recordings.groups, recordings.context.files)
        if instances is None:
            is_named_so = isinstance(X, pd.DataFrame)
            instances = X.index.unique(0) if is_named_so else pd.RangeIndex(len(recordings))
        if not _gives_series(self.transformer):
            try:
                columns = self.transformer_.get_feature_names_out()
            except AttributeError:  # a step does not name its output
                columns = None
            return pd.DataFrame(np.asarray(output), instances, columns)
        if _are_recordings(X):
            return output
        output = [getattr(recording, "signal", recording) for recording in output]
        if np.ndim(output[0]) > 2:
            raise ValueError(
                "sktime has no form for windows. Wrap them together with the features that pool "
                "them: SktimeTransformer(make_pipeline(Segmenter(200), RQAFeatures()))."
            )
        frames = [pd.DataFrame(np.transpose(recording)) for recording in output]
        if isinstance(X, np.ndarray):
            return pd.concat(frames, keys=instances)
        names = self._description.channel_names or ()
        for frame, given in zip(frames, _frames(X), strict=True):
            if len(frame) == len(given):
                frame.index = (
                    given.index if with_time_index(given) is None else given.index.sort_values()
                )
            if is_named(names) and frame.shape[1] == len(names):
                frame.columns = pd.Index(names)  # they are in the order of fit
            elif frame.shape[1] == given.shape[1]:
                frame.columns = given.columns
        return pd.concat(frames, keys=instances)

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return settings for sktime's own checks."""
        return [{"transformer": step} for step in (*_tiny_features(), DelayEmbedding(1, 1))]


def _frames(X: Any) -> list[pd.DataFrame]:
    """One ``(time, channels)`` frame per instance, in their given order."""
    if isinstance(X, list):
        return X
    return [frame.droplevel(0) for _, frame in X.groupby(level=0, sort=False)]


def _are_recordings(X: Any) -> bool:
    """Whether ``X`` is in one of our forms that sktime does not know."""
    first = X[0] if isinstance(X, list | tuple) and len(X) else None
    return is_from_mne(X) or is_described(first) or isinstance(first, np.ndarray)


def _gives_series(transformer: Any) -> bool:
    steps = [step for _, step in steps_of(transformer) if not isinstance(step, FunctionTransformer)]
    return bool(steps) and isinstance(steps[-1], SeriesTransformer)


def _tiny_features() -> list[Any]:
    """Features, with and without windows, that suit the short series of sktime's checks."""
    features = EntropyFeatures(measures="permutation", pattern_dimension=2, delay=1)
    return [features, make_pipeline(Segmenter(4), features)]
