"""One estimator on one fold."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import confusion_matrix
from sklearn.utils import _safe_indexing
from sklearn.utils.metaestimators import available_if

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.recording_list import RecordingList
from sklchaos._core.inputs import check_batch
from sklchaos._learners.subjects import fit_by_subject, with_groups
from sklchaos._learners.wrapped import (
    input_for,
    is_from,
    known_labels,
    relabel,
    steps_of,
    takes_recordings,
)
from sklchaos.evaluation._folds import Fold
from sklchaos.evaluation._inputs import Task

# Plain numbers, strings and lists, so that JSON can hold it.
Outcome = dict[str, Any]


def run_trial(estimator: Any, task: Task, fold: Fold, scorers: dict[str, Any]) -> Outcome:
    """Return the scores, the times and any confusion matrix, or else the error."""
    (train, test), y = fold, task.y
    try:
        model = clone(estimator)
        X_train, X_test = _rows(task, train, model), _rows(task, test, model)
        classes = np.unique(y[train])
        known = classes if task.class_names is None else known_labels(model, classes)
        groups = None if task.groups is None else task.groups[train]
        start = time.perf_counter()
        fit_by_subject(model, X_train, relabel(y[train], classes, known), groups)
        fitted = time.perf_counter()
        predicted = relabel(np.asarray(model.predict(X_test)), known, classes)
        outcome: Outcome = {
            "fit_time": fitted - start,
            "predict_time": time.perf_counter() - fitted,
        }
        tested: _Tested
        if task.class_names is None:
            tested = _TestedRegressor(model, X_test, predicted)
        else:
            tested = _TestedClassifier(model, X_test, predicted)
            own = getattr(model, "classes_", classes) if known is classes else classes
            tested.classes_ = np.asarray(own)
            outcome["confusion"] = confusion_matrix(
                y[test], predicted, labels=np.unique(y)
            ).tolist()
        scores = {name: float(scorer(tested, X_test, y[test])) for name, scorer in scorers.items()}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
    return scores | outcome


def _rows(task: Task, rows: NDArray[np.intp], estimator: Any) -> Any:
    """The given rows, in the form that the estimator reads."""
    some, first = _safe_indexing(task.X, rows), steps_of(estimator)[0][1]
    if isinstance(estimator, DummyClassifier | DummyRegressor):
        return rows[:, None]  # it reads no sample, so none need be read from disk
    if not isinstance(some, list):
        return some
    if isinstance(some[0], Recording):
        some = RecordingList(some, channel_axis=task.X.channel_axis)
        if takes_recordings(first):
            return some if task.groups is None else with_groups(some, task.groups[rows])
    elif not (
        is_from("aeon", first) or (is_from("sktime", first) and not hasattr(some[0], "columns"))
    ):
        return some
    return input_for(estimator, check_batch(some, allow_nan=True))


class _Tested(BaseEstimator):
    """A fitted model of any framework as scorers expect it, which predicts only once."""

    classes_: NDArray[Any]

    def __init__(self, model: Any, X: Any, predicted: NDArray[Any]) -> None:
        self.model, self.X, self.predicted = model, X, predicted

    def predict(self, X: Any) -> Any:
        return self.predicted if X is self.X else self.model.predict(X)


class _TestedRegressor(RegressorMixin, _Tested):
    pass


class _TestedClassifier(ClassifierMixin, _Tested):
    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        return self.model.predict_proba(X)

    @available_if(lambda self: hasattr(self.model, "decision_function"))
    def decision_function(self, X: Any) -> Any:
        return self.model.decision_function(X)
