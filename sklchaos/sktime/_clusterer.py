"""Our clusterer in sktime's pipelines and benchmarks."""

from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone
from sktime.clustering.base import BaseClusterer

from sklchaos._core.batch import Batch
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.wrapped import steps_of
from sklchaos.clustering import ChaosClusterer
from sklchaos.sktime._adapters import _PANEL_TAGS, _PredictorAdapter


class SktimeClusterer(_PredictorAdapter, BaseClusterer):
    """Make :class:`~sklchaos.ChaosClusterer`, or a pipeline that ends in it, an sktime clusterer.

    Parameters
    ----------
    estimator : clusterer, optional
        The default is ``ChaosClusterer()``.

    Attributes
    ----------
    estimator_ : clusterer
        The fitted clone.
    labels_ : ndarray of shape (recordings,)
        The clusters of the recordings in ``fit``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.sktime import SktimeClusterer
    >>> X = np.random.default_rng(0).normal(size=(24, 1, 200))
    >>> X[14:] = X[14:].cumsum(axis=2)
    >>> np.bincount(SktimeClusterer().fit_predict(X)).tolist()
    [14, 10]
    """

    _tags: ClassVar = {**_PANEL_TAGS}

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator
        super().__init__()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a clone of the estimator on an sktime panel, or on Recordings."""
        return super().fit(X, None)

    def predict(self, X: Any, y: Any = None) -> Any:
        """Give the nearest clusters for an sktime panel, or for Recordings."""
        return self._answer("predict", X)

    def predict_proba(self, X: Any) -> Any:
        """Give 1 for each recording's cluster and 0 for the others."""
        return self._answer("predict_proba", X)

    def _answer(self, method: str, X: Any, **options: Any) -> Any:
        # sktime's base class notes each input in the estimator, which its own checks forbid.
        return _PredictorAdapter._answer(copy(self), method, X, **options)

    def _fit(self, X: Any, y: Any = None) -> Self:
        return super()._fit(X, y)

    def _fit_clone(self, recordings: Batch, y: Any) -> None:
        self.estimator_ = ChaosClusterer() if self.estimator is None else clone(self.estimator)
        self.labels_ = steps_of(self.estimator_.fit(recordings.plain()))[-1][1].labels_

    def _predict(self, X: Any, y: Any = None) -> Indices:
        return self.estimator_.predict(self._checked(X, reset=False).plain())

    def _predict_proba(self, X: Any) -> Floats:
        return (self._predict(X)[:, None] == np.arange(self.labels_.max() + 1)).astype(np.float64)

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return settings for sktime's own checks."""
        return [{"estimator": ChaosClusterer(2, preset="fast")}, {}]
