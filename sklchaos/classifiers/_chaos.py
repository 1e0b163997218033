"""The classifier to try first: the feature bank and an ensemble."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.checks import check_choice
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos._core.storage.stored import UPGRADES
from sklchaos._learners.bank_estimator import BankEstimator
from sklchaos._learners.bank_table import Answers
from sklchaos._learners.format_1 import upgrade_classifier
from sklchaos._learners.reasons import Question
from sklchaos._learners.table import Calibration, Target
from sklchaos._learners.targets import encode_labels

# A class is lifted towards this share of the largest, by this factor at most. More would answer
# with a very rare class on weak evidence, and be wrong nearly every time.
LIFTS = {"auto": (1 / 8, 3.0), "balanced": (1.0, np.inf)}
# Every node of the trees has a score for each class, which with so many takes about 2 GB.
MAX_CLASSES = 1000
# Two labels are different answers if a probability differs by this much too. A tie tips either way.
NOTABLE_CHANGE = 0.2


@with_constructor
class ChaosClassifier(ClassifierMixin, BankEstimator):
    """Classify recordings by their dynamics at all time scales, with nothing to tune.

    :class:`~sklchaos.ChaosFeatures` describes each recording. Extra trees and kernels learn from
    that table and from the recordings' covariates, and vote. The probabilities are calibrated on
    held-out subjects. See :doc:`/guide/chaos_classifier`.

    Parameters
    ----------
    preset : {"auto", "learning", "fast", "default", "thorough"}, default="auto"
        Which families of :class:`~sklchaos.ChaosFeatures` to compute. ``"auto"`` is ``"learning"``,
        or from eight channels on ``"fast"`` with the course and the outline.
    families : sequence of str, optional
        Your own choice of families, in place of the preset.
    amplitude : bool, default=True
        Whether the gain and offset of a channel may count. Turn it off for uncalibrated sensors.
    n_estimators : int, default=250
        Number of trees, rounded up to a multiple of five.
    class_weight : {"auto", "balanced"}, dict or None, default="auto"
        With ``None`` the probabilities follow the classes' shares in training, which is best for
        accuracy. ``"balanced"`` treats all classes as equally common, which is best for their mean
        recall. ``"auto"`` lifts rare classes towards an eighth of the largest, threefold at most.
    too_short : {"raise", "nan"}, default="raise"
        What to do with a recording far shorter than those in training: refuse it, or answer NaN.
    n_jobs : int, optional
        Number of joblib workers, for the features and the trees.
    memory : str, path or joblib.Memory, optional
        Folder in which each recording's features are cached, so that a search computes them once.
    random_state : int, RandomState or None, default=0
        Seeds the trees and the folds.
    verbose : bool, default=False
        Whether to show the progress.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of the columns of ``predict_proba``.
    features_ : ChaosFeatures
        The fitted bank. Its largest scale suits the median length of the training recordings.
    feature_importances_ : ndarray of shape (columns,)
        Each column's share of what the trees learned, with the covariates last. See also
        :meth:`explain` and :meth:`importances`.
    description_ : Description
        The channels, rate, units and covariates that later input is matched to.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import ChaosClassifier
    >>> noise = np.random.default_rng(0).normal(size=(24, 200))
    >>> X, y = np.vstack([noise[:12], noise[12:].cumsum(axis=1)]), ["white"] * 12 + ["brown"] * 12
    >>> model = ChaosClassifier().fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2])
    1.0
    """

    preset: str = "auto"
    _: KW_ONLY
    families: Sequence[str] | None = None
    amplitude: bool = True
    n_estimators: int = 250
    class_weight: str | dict[Any, float] | None = "auto"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    random_state: Any = 0
    verbose: bool = False

    _if_unfamiliar = "They get the classes' shares as probabilities, and their labels are guesses."

    _notable_discord = 0.65  # a score runs from 0 to 1

    def fit(
        self,
        X: Any,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Measure the recordings and train the ensemble.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        y : array of shape (recordings,)
            Class labels.
        sample_weight : array of shape (recordings,), optional
            Relative weights. A recording of weight 0 is left out.
        groups : array of shape (recordings,), optional
            The subject of each recording, in place of the groups that Recordings carry. The
            probabilities then hold for new subjects.

        Returns
        -------
        self
            The fitted classifier.
        """
        recordings = self._check(X)
        self.classes_, numbers = encode_labels(y, len(recordings))
        if len(self.classes_) > MAX_CLASSES:
            raise ValueError(
                f"y has {len(self.classes_):,} classes, and ChaosClassifier takes at most "
                f"{MAX_CLASSES:,}. If y is a number, use ChaosRegressor. To tell so many apart, "
                "search for nearest neighbours in the table of ChaosFeatures."
            )
        weights = self._checked_weights(recordings, sample_weight)
        subjects = recordings.group_codes(groups)
        class_weights = self._class_weights(np.bincount(numbers, weights))
        used = (weights > 0) & (class_weights[numbers] > 0)
        self._learned, numbers = np.unique(numbers[used], return_inverse=True)
        if len(self._learned) < 2:
            raise ValueError("Only one class, or none, has recordings of a weight above zero.")

        # Trees and kernels all but interpolate their rows, and so ignore the weight of a whole
        # class. That part of the weights enters the probabilities by Bayes' rule instead.
        mean_weights = np.bincount(numbers, weights[used]) / np.bincount(numbers)
        labels, target = self.classes_[self._learned[numbers]], Target.of_classes(numbers)
        within = weights[used] / mean_weights[numbers]
        fitted = self._fit_table(recordings, used, labels, target, within, subjects)
        self._calibration = Calibration.fit(*fitted, mean_weights * class_weights[self._learned])
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Give the probability of each class.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings, classes)
            Columns follow ``classes_``. A recording that is not :meth:`familiar <is_familiar>` gets
            the classes' shares, with a warning.
        """
        check_is_fitted(self)
        return self._probabilities(self._predict(X, self._ensemble.scores, len(self._learned)))

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the most probable class.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings,)
            Labels from ``classes_``, and NaN where ``too_short`` asks for it. A recording that
            is not :meth:`familiar <is_familiar>` gets a mere guess, with a warning.
        """
        check_is_fitted(self)
        answers = self._predict(X, self._ensemble.scores, len(self._learned))
        # A few sound recordings are refused too. The commonest class would serve them worse.
        guesses = self._probabilities(answers._replace(strangeness=np.zeros(len(answers.scores))))
        labels, is_short = self.classes_[guesses.argmax(axis=1)], np.isnan(guesses[:, 0])
        if is_short.any():
            labels = labels.astype(float if labels.dtype.kind in "fiu" else object)
            labels[is_short] = np.nan
        return labels

    def _answers(self, X: Any) -> tuple[Floats, NDArray[np.bool_]]:
        """``predict_proba`` and ``is_familiar`` from one measurement, with no warning."""
        recordings = self._check(X, reset=False)
        answers = self._scores(recordings, self._ensemble.scores, len(self._learned))
        return self._probabilities(answers), answers.familiar

    def _probabilities(self, answers: Answers) -> Floats:
        probabilities = np.zeros((len(answers.scores), len(self.classes_)))
        probabilities[:, self._learned] = self._calibration.probabilities(
            answers.scores, answers.trust, answers.likeness
        )
        probabilities[np.isnan(answers.scores[:, 0])] = np.nan
        return probabilities

    def _differ(self, scores: Floats, others: Floats) -> NDArray[np.bool_]:
        ones = np.ones(len(scores))
        first, second = (self._calibration.probabilities(s, ones, ones) for s in (scores, others))
        is_notable = np.abs(first - second).max(axis=1) > NOTABLE_CHANGE
        return is_notable & (first.argmax(axis=1) != second.argmax(axis=1))

    def _question(self, answers: Answers) -> Question:
        probabilities = self._probabilities(answers)[0, self._learned]
        first, second = np.argsort(-probabilities, kind="stable")[:2]
        answer, rival = self.classes_[self._learned[[first, second]]].tolist()
        text = (
            f"{answer} ({probabilities[first]:.0%}), and not {rival} ({probabilities[second]:.0%})"
        )
        indicators, typical = (
            np.eye(len(probabilities)),
            self._typical[[first, second]].astype("f4"),
        )
        weights = indicators[first] - indicators[second]
        return Question(
            answer, text, f"class {rival}", weights, typical[1], typical[0] - typical[1]
        )

    def _class_weights(self, totals: NDArray[Any]) -> Floats:
        if isinstance(self.class_weight, dict) or self.class_weight is None:
            weights = compute_class_weight(
                self.class_weight, classes=self.classes_, y=self.classes_
            )
            if weights.min() < 0:
                raise ValueError("Class weights must not be negative.")
            return weights
        check_choice("class_weight", self.class_weight, LIFTS)
        share, most = LIFTS[self.class_weight]
        return np.clip(share * totals.max() / np.where(totals, totals, np.inf), 1, most)


UPGRADES["ChaosClassifier"] = upgrade_classifier
