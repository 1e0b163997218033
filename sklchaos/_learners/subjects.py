"""Fitting a wrapped estimator so that each of its inner splits keeps a subject on one side."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, is_regressor
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from sklchaos._core.batch import group_codes
from sklchaos._core.descriptions.recording_list import RecordingList
from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.inputs import check_batch
from sklchaos._learners.wrapped import parts_of, steps_of, takes_recordings

# What cv=None means in scikit-learn.
DEFAULT_FOLDS = 5


def fit_keywords(estimator: Any, name: str) -> list[str]:
    """The keywords of ``fit`` that reach each step's parameter ``name``, in the steps' order."""
    return [prefix + name for prefix, step in steps_of(estimator) if _takes(step, name)]


def fit_by_subject(estimator: Any, X: Any, y: NDArray[Any], groups: Any, **options: Any) -> Any:
    """Fit ``estimator``, which is changed, with the groups given to whatever can use them."""
    if groups is not None:
        options |= dict.fromkeys(fit_keywords(estimator, "groups"), groups)
        _group_inner_folds(estimator, y, groups)
        X = with_groups(X, groups) if _needs_them_in_rows(estimator, X) else X
    # With routing on, a pipeline would refuse keywords of the form step__name.
    with config_context(enable_metadata_routing=False):
        return estimator.fit(X, y, **options)


def with_groups(X: Any, groups: Any) -> RecordingList:
    """``X`` as Recordings of these groups."""
    labels = np.fromiter(groups, object, len(groups))
    if isinstance(X, RecordingList) and labels.tolist() == [recording.group for recording in X]:
        return X
    return check_batch(X, allow_nan=True).with_context(groups=labels).as_recordings()


def _needs_them_in_rows(estimator: Any, X: Any) -> bool:
    """Arrays stay arrays, unless a search or a stack hides one of our models from any keyword."""
    if isinstance(X, RecordingList) or not takes_recordings(estimator):
        return isinstance(X, RecordingList)
    wrappers = (step for _, step in steps_of(estimator) if not isinstance(step, RecordingsMixin))
    inner = (part for step in wrappers for part in parts_of(step)[1:])
    return any(isinstance(part, RecordingsMixin) and _takes(part, "groups") for part in inner)


def _takes(step: Any, name: str) -> bool:
    if has_fit_parameter(step, name):
        return True
    # A search has groups among its **params, and hands them to its splitter.
    is_search = name == "groups" and hasattr(step, "refit") and hasattr(step, "cv")
    return is_search and bool(get_routing_for_object(step.cv).consumes("split", [name]))


def _group_inner_folds(estimator: Any, y: NDArray[Any], groups: Any) -> None:
    """Where a search, a stack or a calibration would make its own folds, give it grouped ones."""
    codes: Any = group_codes(groups, len(y))
    if codes.max() + 1 == len(y):
        return
    for _, step in steps_of(estimator):
        is_model = hasattr(step, "predict") or hasattr(step, "get_support")
        cv = step.get_params(deep=False).get("cv", "") if isinstance(step, BaseEstimator) else ""
        # For ridge, None is a closed form that leaves out single rows and has no folds.
        cv = DEFAULT_FOLDS if cv is None and "Ridge" not in type(step).__name__ else cv
        if not (is_model and isinstance(cv, Integral)):
            continue
        strata = np.zeros(len(y)) if is_regressor(estimator) else y
        n_folds = min(int(cv), pd.Series(codes).groupby(strata).nunique().min())
        if n_folds > 1:
            splitter = (GroupKFold if is_regressor(estimator) else StratifiedGroupKFold)(n_folds)
            step.set_params(cv=list(splitter.split(y, y, codes)))
