"""Ordered classes, by regression on the class number."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone, is_classifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos._core.storage.stored import StoredMixin
from sklchaos._learners.subjects import fit_by_subject
from sklchaos._learners.targets import check_labels


@dataclass(frozen=True)
class OrdinalReport:
    """How far the regression fell from the true class numbers.

    Parameters
    ----------
    right : int
        Rows with a score of 0.5 or more.
    too_high : int
        Rows placed more than half a class above their own.
    too_low : int
        Rows placed more than half a class below their own.
    scores : ndarray of shape (rows,)
        ``1 - |m - C|`` for the regression output ``m`` and the true class number ``C``.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from sklchaos import OrdinalClassifier
    >>> model = OrdinalClassifier(LinearRegression()).fit([[0], [1], [2]], [0, 1, 2])
    >>> model.report([[0.2], [1.7]], [0, 1]).scores.round(2)
    array([0.8, 0.3])
    """

    right: int
    too_high: int
    too_low: int
    scores: Floats = field(repr=False, compare=False)


@with_constructor
class OrdinalClassifier(StoredMixin, MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Classify into ordered classes with any regressor, fitted on the class number.

    The classes are numbered 0, 1, 2 and so on in ``order``. The regressor's output ``m``, clipped
    to that range, gives class ``C`` the score ``P = 1 - |m - C|`` [Bulakh2018]_. The two classes
    next to ``m`` have scores that sum to 1, and ``predict_proba`` returns those; they say where
    ``m`` lies, and are not calibrated.

    Parameters
    ----------
    estimator : regressor
        A random forest, bagging, XGBoost, or a pipeline that ends in a regressor.
    order : sequence, "sorted" or None, default=None
        All the labels from lowest to highest. None follows an ordered pandas ``Categorical``,
        or sorts numbers. It refuses other labels, whose alphabetical order is rarely meant.

    Attributes
    ----------
    estimator_ : regressor
        The fitted clone.
    order_ : ndarray
        The labels from lowest to highest.
    classes_ : ndarray
        The sorted labels, in the order of the columns of ``predict_proba``.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from sklchaos import OrdinalClassifier
    >>> model = OrdinalClassifier(LinearRegression(), order=["low", "medium", "high"])
    >>> model.fit([[0], [1], [2]], ["low", "medium", "high"]).predict([[0.8], [5]]).tolist()
    ['medium', 'high']
    >>> model.report([[0.2], [1.7]], ["low", "medium"])
    OrdinalReport(right=1, too_high=1, too_low=0)
    """

    estimator: Any
    order: Any = None

    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(
        self, X: Any, y: ArrayLike | None = None, groups: ArrayLike | None = None, **fit_params: Any
    ) -> Self:
        """Fit the regressor on the class numbers.

        Parameters
        ----------
        X : array-like
            Whatever the regressor takes.
        y : array of shape (rows,)
            Class labels.
        groups : array of shape (rows,), optional
            The subjects, which the regressor's inner splits keep together.
        **fit_params : dict
            Passed to the regressor, such as ``sample_weight``.

        Returns
        -------
        self
            The fitted classifier.
        """
        if is_classifier(self.estimator):
            raise ValueError("estimator must be a regressor, such as RandomForestRegressor.")
        self.order_ = self._checked_order(y)
        self.classes_ = np.sort(self.order_)
        self.estimator_ = clone(self.estimator)
        fit_by_subject(self.estimator_, X, self._numbers(y), groups, **fit_params)
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Give each class its score ``1 - |m - C|``, or 0 where that is negative.

        Parameters
        ----------
        X : array-like
            Whatever the regressor takes.

        Returns
        -------
        ndarray of shape (rows, classes)
            Columns follow ``classes_``.
        """
        return np.maximum(0, 1 - np.abs(self._position(X)[:, None] - np.argsort(self.order_)))

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the class whose number is nearest to the regression output.

        Parameters
        ----------
        X : array-like
            Whatever the regressor takes.

        Returns
        -------
        ndarray of shape (rows,)
            Labels from ``classes_``.
        """
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def report(self, X: Any, y: ArrayLike) -> OrdinalReport:
        """Score each row, and count those that are right, too high and too low.

        An output exactly halfway between two classes is right for both, so ``right`` can exceed
        the number of correct predictions.

        Parameters
        ----------
        X : array-like
            Whatever the regressor takes.
        y : array of shape (rows,)
            The true labels.

        Returns
        -------
        OrdinalReport
            The counts and the scores.
        """
        position = self._position(X)
        error = position - self._numbers(check_labels(y, len(position)))
        high, low = int(np.sum(error > 0.5)), int(np.sum(error < -0.5))
        return OrdinalReport(len(error) - high - low, high, low, 1 - np.abs(error))

    def _checked_order(self, y: Any) -> NDArray[Any]:
        present = np.unique(check_labels(y))
        if self.order is None and getattr(getattr(y, "dtype", None), "ordered", False):
            return np.asarray(y.dtype.categories)
        if self.order is None and present.dtype.kind not in "biuf":
            raise ValueError(
                f"The order of the classes {present.tolist()} is not known. List them from lowest "
                "to highest in order=[...], or pass order='sorted'."
            )
        if self.order is None or (isinstance(self.order, str) and self.order == "sorted"):
            return present
        order = np.asarray(self.order)
        if order.ndim != 1 or len(np.unique(order)) != len(order):
            raise ValueError(f"order must list each class once, got {self.order!r}.")
        return order

    def _numbers(self, y: Any) -> Floats:
        labels = np.asarray(y).ravel()
        numbers = pd.Index(self.order_).get_indexer(labels)
        if (numbers < 0).any():
            raise ValueError(
                f"The labels {np.unique(labels[numbers < 0]).tolist()} are not in the order "
                f"{self.order_.tolist()}. List all the classes in order=[...]."
            )
        return numbers.astype(np.float64)

    def _position(self, X: Any) -> Floats:
        check_is_fitted(self, "estimator_")
        output = np.asarray(self.estimator_.predict(X), dtype=np.float64).ravel()
        return output.clip(0, len(self.order_) - 1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags
