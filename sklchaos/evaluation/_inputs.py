"""The many ways to hand estimators and data sets to ``compare``, brought to one."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target

from sklchaos._core.descriptions.sources import is_described
from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.inputs import check_batch
from sklchaos._core.series import Indices
from sklchaos._core.subjects import Labels, require_subjects, subjects_and_files
from sklchaos._learners.row_order import in_row_order
from sklchaos._learners.wrapped import is_from, steps_of
from sklchaos.evaluation._copies import find_copies, refuse_two_labels

# Columns that our tables gain when they are saved and read again, or have for their windows.
BOOKKEEPING = ("subject", "file", "recording", "row", "Unnamed: 0")


class Task(NamedTuple):
    """One data set. ``class_names`` follows ``np.unique(y)``, and is None for numeric targets."""

    X: Any
    y: NDArray[Any]
    groups: NDArray[Any] | None
    class_names: list[Any] | None
    copies: Indices | None  # for each row, the first that is identical to it


def are_regressors(estimators: Iterable[Any]) -> bool:
    """Whether the estimators predict numbers. They must all do so, or none."""
    kinds = {_is_regressor(estimator) for estimator in estimators}
    if len(kinds) > 1:
        raise ValueError("Classifiers and regressors cannot share a comparison. Make one of each.")
    return kinds == {True}


def _is_regressor(estimator: Any) -> bool:
    if is_from("sktime", estimator):
        return "regressor" in estimator.get_tag("object_type", "", raise_error=False)
    return isinstance(estimator, BaseEstimator) and is_regressor(estimator)


def name_estimators(estimators: Any) -> dict[str, Any]:
    """Return the estimators by name, with the dummy baseline last."""
    if not isinstance(estimators, Mapping):
        items = estimators if isinstance(estimators, list | tuple) else [estimators]
        estimators = _by_name((_estimator_name(item), item) for item in items)
    for name, estimator in estimators.items():
        if isinstance(estimator, type) or not hasattr(estimator, "fit"):
            raise TypeError(
                f"Estimator {name!r} must be an instance of a model, got {estimator!r}. "
                'Pass, for example, {"chaos": ChaosClassifier()}.'
            )
    named = {str(name): estimator for name, estimator in estimators.items()}
    named.setdefault(
        "dummy", DummyRegressor() if are_regressors(named.values()) else DummyClassifier()
    )
    return named


def name_datasets(
    datasets: Any, y: Any, groups: Any, numeric: bool, coarsest_dt: float
) -> dict[str, Task]:
    """Load the data sets, and return them by name."""
    if y is not None:
        datasets = (datasets, y, groups)
    elif groups is not None:
        raise ValueError("groups goes with X and y. Pass compare(estimators, X, y, groups).")
    if not isinstance(datasets, Mapping):
        several = isinstance(datasets, list) or (
            isinstance(datasets, tuple) and all(map(is_source, datasets))
        )
        items = datasets if several else [datasets]
        datasets = _by_name((_dataset_name(item), item) for item in items)
    if not datasets:
        raise ValueError("There is no data set to compare on.")
    return {str(name): as_task(item, numeric, coarsest_dt) for name, item in datasets.items()}


def is_source(data: Any) -> bool:
    """Whether ``data`` is a loader or a loader's result."""
    return hasattr(data, "load") or (
        hasattr(data, "y") and (hasattr(data, "recordings") or hasattr(data, "X"))
    )


def as_task(
    data: Any, numeric: bool | None, coarsest_dt: float | None = None, groups: Any = None
) -> Task:
    """Read a loader, its result, ``(X, y)`` or ``(X, y, groups)``. None lets ``y`` decide."""
    data = data.load() if hasattr(data, "load") else data
    if is_source(data):
        X = data.recordings if hasattr(data, "recordings") else data.X
        y, groups = data.y, getattr(data, "groups", None) if groups is None else groups
    elif isinstance(data, tuple) and len(data) in (2, 3):
        X, y, groups = (*data, None)[:3]
    else:
        raise TypeError(
            "A data set is a ChaosDatasetLoader, its result, or a tuple (X, y) or (X, y, groups), "
            f"got {type(data).__name__}. With X alone, pass y as the next argument."
        )
    labels = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
    X, own_groups, files = _in_one_description(X, coarsest_dt)
    y, groups = _by_index(y, groups, labels, own_groups)
    groups = own_groups.tolist() if groups is None and own_groups is not None else groups
    check_consistent_length(X, y, groups)
    _refuse_two_spellings(groups)
    y, groups = column_or_1d(y), None if groups is None else column_or_1d(groups)
    require_subjects(groups, files)
    if bookkeeping := [name for name in BOOKKEEPING if name in list(getattr(X, "columns", ()))]:
        raise ValueError(
            f"X has the columns {bookkeeping}, which would be taken for features, and can give the "
            f"labels away. Move them to the index: X.set_index({bookkeeping}, append=True)."
        )
    if groups is not None and pd.isna(groups).any():
        raise ValueError("groups has missing values. Give every row a group.")
    if (copies := find_copies(X)) is not None:
        refuse_two_labels(copies, y, X)
    if numeric or (numeric is None and type_of_target(y) == "continuous"):
        return Task(X, check_array(y, ensure_2d=False, input_name="y"), groups, None, copies)
    check_classification_targets(y)
    classes, first = np.unique(y, return_index=True)
    names, codes = getattr(data, "target_names", None), np.asarray(getattr(data, "codes", y))
    if names is not None and codes.dtype.kind in "iu":
        return Task(X, y, groups, [names[code] for code in codes[first]], copies)
    return Task(X, y, groups, classes.tolist(), copies)


def _refuse_two_spellings(groups: Any) -> None:
    """A table that is saved as text comes back with the subject "007" as the number 7."""
    names = set() if groups is None or np.ndim(groups) != 1 else set(groups)
    numerals = (name for name in names if isinstance(name, str) and name.isdecimal())
    for name in (name for name in numerals if name != str(int(name)) and int(name) in names):
        raise ValueError(
            f"The subjects {name!r} and {int(name)} may be one. If a table was saved as text, read "
            'it with dtype={"subject": str}. Otherwise rename one of them.'
        )


def _by_index(y: Any, groups: Any, labels: pd.Index | None, stated: Labels) -> tuple[Any, Any]:
    """``y`` and ``groups`` in the order of the rows, where their indexes name rows or subjects."""
    if isinstance(groups, pd.Series | pd.DataFrame):
        subjects = None if stated is None else pd.Series(list(stated))
        groups = in_row_order("groups", groups, labels, subjects)
    if isinstance(y, pd.Series | pd.DataFrame):
        known = groups if stated is None else stated
        y = in_row_order(
            "y", y, labels, None if known is None else pd.Series(list(np.ravel(known)))
        )
        if pd.isna(y).any(axis=None):
            raise ValueError("y has missing values, or its index lacks some of the subjects.")
    return y, groups


def _in_one_description(X: Any, coarsest_dt: float | None) -> tuple[Any, Labels, Labels]:
    """``X`` with one order of channels, one rate and one unit, and its subjects and files."""
    if not is_described(X[0] if isinstance(X, list | tuple) and X else X):
        return X, *subjects_and_files(X)
    matched = check_batch(X, allow_nan=True, coarsest_dt=coarsest_dt)
    return matched.as_recordings(), matched.groups, matched.context.files


def coarsest_dt_of(estimators: Iterable[Any]) -> float:
    """The lowest rate that holds all that the first step of each estimator keeps."""
    firsts = [steps_of(estimator)[0][1] for estimator in estimators]
    firsts = [step for step in firsts if not isinstance(step, DummyClassifier | DummyRegressor)]
    needs = (isinstance(step, RecordingsMixin) and step._coarsest_dt() for step in firsts)
    return min((need or 0 for need in needs), default=0)


def _estimator_name(estimator: Any) -> str:
    return type(estimator[-1] if isinstance(estimator, Pipeline) else estimator).__name__


def _dataset_name(data: Any) -> str:
    return data.get_tags()["name"] if hasattr(data, "get_tags") else "data"


def _by_name(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Number the names that repeat, so that nothing is lost."""
    named, seen = {}, Counter[str]()
    for name, item in pairs:
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = item
    return named
