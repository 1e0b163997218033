"""The diagnosis as a scikit-learn classifier."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from tqdm.auto import tqdm

from sklchaos._core.estimators import with_constructor
from sklchaos._core.inputs import check_batch
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats
from sklchaos._core.storage.stored import CHANGED_SINCE_2, StoredMixin
from sklchaos.diagnosis._channels import judge_channels
from sklchaos.diagnosis._model import LABELS
from sklchaos.diagnosis._opinion import Verdict

CHANGED_SINCE_2["DiagnosisClassifier"] = lambda state: "the diagnosis of systems that noise drives"


@with_constructor
class DiagnosisClassifier(StoredMixin, ClassifierMixin, BaseEstimator):
    """Label many recordings as :func:`~sklchaos.diagnose` does, without the report.

    The model comes trained, so ``fit`` learns nothing and may be left out.

    Parameters
    ----------
    abstain : bool, default=True
        Whether ``predict`` may answer ``"inconclusive"``. Otherwise it gives the likeliest class,
        however weak; a constant series or one under 100 samples is then refused.
    n_jobs : int, optional
        The number of joblib workers. It does not change the result.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of str
        The columns of ``predict_proba``: chaotic, periodic, quasiperiodic, stochastic, transient.

    Examples
    --------
    >>> from sklchaos import DiagnosisClassifier
    >>> from sklchaos.datasets import colored_noise, simulate
    >>> X = [simulate("henon", 1000)[0], colored_noise(2000, random_state=0)]
    >>> DiagnosisClassifier().predict(X).tolist()
    ['chaotic', 'stochastic']
    """

    _: KW_ONLY
    abstain: bool = True
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def classes_(self) -> NDArray[np.str_]:
        return np.array(LABELS)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the input; nothing is learnt.

        Parameters
        ----------
        X : array or list of arrays
            Recordings of one or several channels.
        y : array of str, optional
            If given, it must hold the model's own labels, so that a score means something.
        """
        _series(X)
        if y is not None and (unknown := set(np.ravel(y).tolist()) - {*LABELS, "inconclusive"}):
            raise ValueError(
                f"DiagnosisClassifier comes trained on the labels {LABELS}, and cannot learn "
                f"{unknown.pop()!r}. To learn your own labels, use ChaosClassifier."
            )
        return self

    def predict(self, X: Any) -> NDArray[np.str_]:
        """Return each recording's label.

        Parameters
        ----------
        X : array or list of arrays
            Recordings of one or several channels, of equal or unequal lengths.
        """
        verdicts = self._judge(X)
        if self.abstain:
            return np.array([verdict.label for verdict in verdicts])
        for index, verdict in enumerate(verdicts):
            if np.ptp(verdict.probabilities) == 0:
                raise ValueError(
                    f"Recording {index} has no likeliest class. {verdict.reason} Use abstain=True."
                )
        return self.classes_[[verdict.probabilities.argmax() for verdict in verdicts]]

    def predict_proba(self, X: Any) -> Floats:
        """Return the calibrated probabilities of ``classes_``, a row for each recording.

        Parameters
        ----------
        X : array or list of arrays
            Recordings of one or several channels, of equal or unequal lengths.
        """
        return np.array([verdict.probabilities for verdict in self._judge(X)])

    def _judge(self, X: Any) -> list[Verdict]:
        series = _series(X)
        verdicts = parallel_map(_judge_one, series, self.n_jobs, prefer="processes")
        return list(tqdm(verdicts, total=len(series), unit="recording", disable=not self.verbose))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.target_tags.required = False
        tags.input_tags.three_d_array = True
        return tags


def _series(X: Any) -> list[Any]:
    recordings = check_batch(X, marks="longest")
    if (recordings.shapes[:, 0] > 1).any():
        raise ValueError(
            "A diagnosis is of one whole series. To diagnose windows, make them rows with "
            "segment()."
        )
    return [recording[0] for recording in recordings]


def _judge_one(x: Any) -> Verdict:
    return judge_channels(np.asarray(x, dtype=np.float64))[0]
