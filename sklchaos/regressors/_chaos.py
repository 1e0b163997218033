"""The regressor to try first: the feature bank and an ensemble."""

import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.checks import check_positive
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos._learners.bank_estimator import BankEstimator
from sklchaos._learners.bank_table import Answers
from sklchaos._learners.reasons import Question
from sklchaos._learners.table import Intervals, Table, Target, TrainingRange
from sklchaos._learners.targets import check_numbers

# At most about 1% of recordings from within the training range seem to lie this share of it beyond.
NOTABLE_EXCESS = 0.15
# Whatever lies beyond the targets is estimated within this share of their range from an end. There
# a recording lies so many ranges beyond for each unit by which it is more than slightly strange.
END_SHARE, END_GAIN, SLIGHT = 0.07, 8.0, 0.12
# Estimates are different answers if they lie so many of the target's standard deviations apart.
NOTABLE_CHANGE = 0.25


@with_constructor
class ChaosRegressor(RegressorMixin, BankEstimator):
    """Read a number from a recording's dynamics, with an interval and nothing to tune.

    It is :class:`~sklchaos.ChaosClassifier` for a target such as a system's parameter, an age or
    a score. See :doc:`/guide/chaos_regressor`.

    Parameters
    ----------
    preset, families, amplitude, n_estimators, too_short, n_jobs, memory, random_state, verbose
        As for :class:`~sklchaos.ChaosClassifier`. Turn ``amplitude`` off to apply to measurements
        a model that was trained on simulations.

    Attributes
    ----------
    features_, feature_importances_, description_
        As for :class:`~sklchaos.ChaosClassifier`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import ChaosRegressor
    >>> rng = np.random.default_rng(0)
    >>> period = rng.uniform(10, 30, 60)
    >>> X = np.sin(2 * np.pi * np.arange(300) / period[:, None]) + rng.normal(0, 0.3, (60, 300))
    >>> model = ChaosRegressor().fit(X[:50], period[:50])
    >>> model.score(X[50:], period[50:]) > 0.99
    True
    >>> model.predict_interval(X[50:], coverage=0.9).shape
    (10, 2)
    """

    preset: str = "auto"
    _: KW_ONLY
    families: Sequence[str] | None = None
    amplitude: bool = True
    n_estimators: int = 250
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    random_state: Any = 0
    verbose: bool = False

    # Shorter input biases the measures, and a number has no way to be unsure of its bias.
    _least_share = 1 / 2
    _notable_discord = 2.0  # in standard deviations of the target
    _ends = np.array([-np.inf, np.inf])  # in a model that was stored without them
    _if_unfamiliar = "Their estimates mean nothing, and their intervals have no bounds."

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
            The number to learn.
        sample_weight, groups : array of shape (recordings,), optional
            As for :meth:`ChaosClassifier.fit <sklchaos.ChaosClassifier.fit>`. With groups, the
            intervals hold for new subjects.

        Returns
        -------
        self
            The fitted regressor.
        """
        recordings = self._check(X)
        y = check_numbers(y, len(recordings))
        weights, subjects = (
            self._checked_weights(recordings, sample_weight),
            recordings.group_codes(groups),
        )
        used = weights > 0
        if used.sum() < 2:
            raise ValueError("A regressor needs two recordings or more, and got 1 sample.")
        self._centre, self._unit = y[used].mean(), y[used].std()
        target = Target.of_numbers((y[used] - self._centre) / (self._unit or 1))
        problem, held_out = self._fit_table(
            recordings, used, y[used], target, weights[used], subjects
        )
        self._intervals = Intervals.fit(problem, held_out)
        self._span = float(np.ptp(y[used]))
        self._ends = np.interp([END_SHARE, 1 - END_SHARE], [0, 1], target.vectors[[0, -1], 0])
        self._range = TrainingRange.fit(problem, self._ensemble.gains)
        return self

    def predict(self, X: Any) -> Floats:
        """Estimate the number.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings,)
            The estimates. They do not go far beyond the range of the training targets.

        Warns
        -----
        UserWarning
            If recordings lie beyond those in ``fit``. :meth:`predict_interval` allows for that.
        """
        check_is_fitted(self)
        answers = self._predict(X, self._scores_and_excess, 2)
        scores, excess = answers.scores[:, 0], self._excess(answers)
        is_beyond = (excess > NOTABLE_EXCESS) | (answers.likeness < 1)
        if len(beyond := np.flatnonzero(answers.familiar & is_beyond)):
            warnings.warn(
                f"ChaosRegressor: {len(beyond)} of {len(excess)} recording(s), first at index "
                f"{beyond[0]}, lie beyond those in fit. The model cannot extrapolate, so their "
                "estimates may be far off. Use predict_interval, or train on a wider range.",
                stacklevel=2,
            )
        return self._centre + self._unit * scores

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """Give a range that holds the true number for this share of new recordings.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        coverage : float, default=0.9
            The share. It holds for recordings like those in ``fit``, from other subjects. The
            interval of a recording that lies beyond them is widened, and that of one that is not
            :meth:`familiar <is_familiar>` is infinite.

        Returns
        -------
        ndarray of shape (recordings, 2)
            The lower and the upper bounds.
        """
        check_is_fitted(self)
        coverage = check_positive("coverage", coverage, below=1)
        answers = self._predict(X, self._scores_excess_and_spread, 3)
        (scores, _, spread), likeness = answers.scores.T, answers.likeness
        half_widths = self._unit * self._intervals.half_widths(spread, coverage) / answers.trust
        opening = np.divide(1, likeness, np.full(len(likeness), np.inf), where=likeness > 0) - 1
        half_widths += self._span * np.maximum(self._excess(answers), opening)
        return self._centre + self._unit * scores[:, None] + np.outer(half_widths, [-1, 1])

    def _answers(self, X: Any) -> tuple[Floats, NDArray[np.bool_]]:
        """``predict`` and ``is_familiar`` from one measurement, with no warning."""
        answers = self._scores(self._check(X, reset=False), self._ensemble.scores, 1)
        return self._centre + self._unit * answers.scores[:, 0], answers.familiar

    def _differ(self, scores: Floats, others: Floats) -> NDArray[np.bool_]:
        return np.abs(scores - others)[:, 0] > NOTABLE_CHANGE

    def _question(self, answers: Answers) -> Question:
        typical = self._typical.astype(np.float32)
        median = np.zeros_like(typical[:1])  # the table is centred on its medians
        scores = np.r_[answers.scores[0], self._ensemble.scores(median)[0]]
        answer, usual = (self._centre + self._unit * scores).tolist()
        sign, side = (1, "above") if answer >= usual else (-1, "below")
        text = f"{answer:.4g}, which is {side} the {usual:.4g} of a typical recording"
        direction = sign * (typical[-1] - typical[0])
        return Question(answer, text, "a typical one", np.array([sign]), median[0], direction)

    def _excess(self, answers: Answers) -> Floats:
        """About how many times the range of the targets each recording lies beyond it."""
        scores, excess = answers.scores.T[:2]
        is_at_end = (scores < self._ends[0]) | (scores > self._ends[1])
        return np.maximum(excess, END_GAIN * np.where(is_at_end, answers.strangeness - SLIGHT, 0))

    def _scores_and_excess(self, table: Table) -> Floats:
        return np.column_stack([self._ensemble.scores(table), self._range.excess(table)])

    def _scores_excess_and_spread(self, table: Table) -> Floats:
        return np.hstack([self._scores_and_excess(table), self._ensemble.spread(table)])
