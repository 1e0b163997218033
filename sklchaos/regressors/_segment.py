"""Training on windows and averaging per recording."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos._learners.segments import SegmentModel
from sklchaos._learners.targets import check_numbers


@with_constructor
class SegmentRegressor(RegressorMixin, SegmentModel):
    """Train a regressor on windows, and average its answers over the windows of a recording.

    It is :class:`~sklchaos.SegmentClassifier` for a numeric target. A row of ``X`` stays one
    recording, so cross-validation never separates its windows.

    Parameters
    ----------
    estimator : regressor
        Any regressor or pipeline of this library, scikit-learn or sktime. It gets
        ``(windows, channels, time)``, or a table if no part of it reads series.
    segmenter : transformer, optional
        Anything with the output shape of :class:`~sklchaos.Segmenter`, which is the default.
    equal_weight : {"recordings", "windows"}, default="recordings"
        What counts equally in training. ``"windows"`` lets a long recording outweigh a short one.

    Attributes
    ----------
    estimator_, segmenter_ : estimator
        The fitted clones.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsRegressor
    >>> from sklchaos import Segmenter, SegmentRegressor
    >>> slow, fast = np.sin(0.2 * np.arange(600)), np.sin(1.3 * np.arange(400))
    >>> model = SegmentRegressor(KNeighborsRegressor(1), Segmenter(50)).fit([slow, fast], [2, 13])
    >>> model.predict([np.r_[slow[:100], fast[:100]]])
    array([7.5])
    """

    estimator: Any
    segmenter: Any = None
    _: KW_ONLY
    equal_weight: str = "recordings"

    def fit(self, X: Any, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Fit the estimator on all windows, each with its recording's target.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        y : array of shape (recordings,)
            Numbers.
        groups : array of shape (recordings,), optional
            The subjects, which the estimator's inner splits keep together. The default is the
            Recordings' groups, or else each recording is one.

        Returns
        -------
        self
            The fitted regressor.
        """
        recordings = self._check(X, allow_nan=True)
        targets = check_numbers(y, len(recordings))
        self._fit_windows(recordings, targets, targets, groups)
        return self

    def predict(self, X: Any) -> Floats:
        """Give the mean answer of each recording's windows.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings,)
            The predictions.
        """
        return np.array([answers.mean() for answers in self._answers(X, self._predict)])

    def predict_windows(self, X: Any, dt: float | None = None) -> list[pd.DataFrame]:
        """Give the answer of every window, to follow a quantity along a recording.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        dt : float, optional
            Time between samples. Recordings state their own; otherwise it is 1.

        Returns
        -------
        list of DataFrame
            One per recording, with the column ``prediction`` and the index of
            :meth:`SegmentClassifier.predict_windows <sklchaos.SegmentClassifier.predict_windows>`.
        """
        return self._answers_in_time(X, self._predict, ["prediction"], dt)

    def _predict(self, windows: Any) -> Floats:
        return np.ravel(self.estimator_.predict(windows))
