"""Training on windows and voting per recording."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.checks import check_choice
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos._learners.segments import SegmentModel
from sklchaos._learners.targets import encode_labels
from sklchaos._learners.wrapped import known_labels

# The share of the soft vote in a hard one: enough to break a tie, too little to do more.
TIE_BREAK = 1e-12


@with_constructor
class SegmentClassifier(ClassifierMixin, SegmentModel):
    """Train a classifier on windows, and let the windows of a recording vote.

    A row of ``X`` stays one recording, so cross-validation never separates its windows. Put a
    parameter search around this estimator, not inside it, where rows are windows.

    Parameters
    ----------
    estimator : classifier
        Any classifier or pipeline of this library, scikit-learn or sktime. It gets
        ``(windows, channels, time)``. If no part of it reads series, as with a bare forest, it
        gets a table with the channels side by side.
    segmenter : transformer, optional
        Anything with the output shape of :class:`~sklchaos.Segmenter`, which is the default.
    voting : {"soft", "hard"}, default="soft"
        Average the windows' probabilities, or count their winners and break ties by that
        average. An estimator without ``predict_proba`` gives its winner probability 1.
    equal_weight : {"recordings", "windows"}, default="recordings"
        What counts equally in training. ``"windows"`` lets a long recording outweigh a short
        one. Where the estimator takes no ``sample_weight``, the windows of short recordings are
        repeated instead, and a recording over three times the mean length is thinned.

    Attributes
    ----------
    estimator_, segmenter_ : estimator
        The fitted clones.
    classes_ : ndarray
        The labels, in the order of the columns of ``predict_proba``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklchaos import SegmentClassifier, Segmenter
    >>> slow, fast = np.sin(0.2 * np.arange(600)), np.sin(1.3 * np.arange(400))
    >>> model = SegmentClassifier(KNeighborsClassifier(1), Segmenter(50))
    >>> model = model.fit([slow, fast], ["slow", "fast"])
    >>> (table,) = model.predict_windows([np.r_[slow[:100], fast[:50]]], dt=0.1)
    >>> table
          fast  slow
    time
    2.45   0.0   1.0
    7.45   0.0   1.0
    12.45  1.0   0.0
    """

    estimator: Any
    segmenter: Any = None
    _: KW_ONLY
    voting: str = "soft"
    equal_weight: str = "recordings"

    def fit(self, X: Any, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Fit the estimator on all windows, each with its recording's label.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        y : array of shape (recordings,)
            Class labels.
        groups : array of shape (recordings,), optional
            The subjects, which the estimator's inner splits keep together. The default is the
            Recordings' groups, or else each recording is one.

        Returns
        -------
        self
            The fitted classifier.
        """
        check_choice("voting", self.voting, ("soft", "hard"))
        recordings = self._check(X, allow_nan=True)
        self.classes_, numbers = encode_labels(y, len(recordings))
        targets = known_labels(self.estimator, self.classes_)[numbers]
        self._fit_windows(recordings, self.classes_[numbers], targets, groups)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Give each class its share of each recording's vote.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings, classes)
            Columns follow ``classes_``.
        """
        return np.array([self._vote(p) for p in self._answers(X, self._probabilities)])

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the class that wins each recording's vote.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings,)
            Labels from ``classes_``.
        """
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_windows(self, X: Any, dt: float | None = None) -> list[pd.DataFrame]:
        """Give the probabilities of every window, to show where a recording changes class.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        dt : float, optional
            Time between samples. Recordings state their own; otherwise it is 1.

        Returns
        -------
        list of DataFrame
            One per recording, with a column per class. The index is the ``time`` of each window's
            centre, taken as its start plus half its length, or the ``window`` number if the
            segmenter has no ``window_starts`` method.
        """
        check_is_fitted(self)
        return self._answers_in_time(X, self._probabilities, self.classes_, dt)

    def _probabilities(self, windows: Any) -> Floats:
        labels = known_labels(self.estimator, self.classes_)
        if not hasattr(self.estimator_, "predict_proba"):
            return self.estimator_.predict(windows)[:, None] == labels
        columns = pd.Index(self.estimator_.classes_).get_indexer(labels)
        return np.asarray(self.estimator_.predict_proba(windows))[:, columns]

    def _vote(self, probabilities: Floats) -> Floats:
        soft = probabilities.mean(axis=0)
        if self.voting == "soft":
            return soft
        hard = np.bincount(probabilities.argmax(axis=1), minlength=len(soft)) / len(probabilities)
        return hard + TIE_BREAK * (soft - hard)
