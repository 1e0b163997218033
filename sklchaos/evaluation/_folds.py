"""Folds that keep each group on one side."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)
from sklearn.utils import check_random_state

from sklchaos._core.checks import check_integer
from sklchaos.evaluation._copies import joined_by_copies
from sklchaos.evaluation._inputs import Task

Fold = tuple[NDArray[np.intp], NDArray[np.intp]]


def make_folds(task: Task, cv: Any, n_repeats: int, random_state: Any) -> list[Fold]:
    """Return the training and test rows of each fold, refusing folds that leak."""
    y, groups = task.y, task.groups
    n_repeats, rows = check_integer("n_repeats", n_repeats), np.arange(len(y))
    if isinstance(cv, Integral):
        is_generator = isinstance(random_state, np.random.Generator)
        rng = check_random_state(random_state.integers(2**31) if is_generator else random_state)
        splits = [fold for _ in range(n_repeats) for fold in _shuffled(task, int(cv), rng)]
    elif n_repeats > 1:
        raise ValueError("n_repeats needs an integer cv. Or let your splitter do the repeating.")
    else:
        splits = list(check_cv(cv).split(rows, y, groups))
    folds = [(rows[train], rows[test]) for train, test in splits if len(rows[test])]
    if not folds:
        raise ValueError("cv gave no folds. A generator is used up by one data set: pass a list.")
    _refuse_leaks(folds, rows if groups is None else groups)
    if task.copies is not None:
        folds = _without_tested_copies(folds, task.copies)
    if task.class_names is not None:
        _check_classes(folds, y)
    return folds


def _shuffled(task: Task, n_splits: int, rng: Any) -> Any:
    """Folds that follow the groups, and are stratified if there are classes."""
    y, groups, is_numeric = task.y, task.groups, task.class_names is None
    check_integer("cv", n_splits, minimum=2)
    groups = groups if task.copies is None else joined_by_copies(groups, task.copies)
    n_groups = len(y) if groups is None else len(np.unique(groups))
    if not is_numeric:  # more folds than the largest class has rows would test no other rows
        n_splits = min(n_splits, max(2, np.unique(y, return_counts=True)[1].max()))
    if n_groups == len(y):
        by_row = KFold if is_numeric else StratifiedKFold
        return by_row(n_splits, shuffle=True, random_state=rng).split(y, y)
    if n_groups < 2:
        raise ValueError(
            "All rows are in one group, so none can be held out. Add recordings of other groups."
        )
    by_group = GroupKFold if is_numeric else StratifiedGroupKFold
    return by_group(min(n_splits, n_groups), shuffle=True, random_state=rng).split(y, y, groups)


def _refuse_leaks(folds: list[Fold], groups: NDArray[Any]) -> None:
    for number, (train, test) in enumerate(folds):
        if shared := np.intersect1d(groups[train], groups[test]).tolist():
            raise ValueError(
                f"Fold {number} of cv trains and tests on group {shared[0]!r}, which inflates "
                "scores. Use an integer cv or a splitter such as StratifiedGroupKFold. To ignore "
                "the groups on purpose, pass (data.X, data.y) alone."
            )


def _without_tested_copies(folds: list[Fold], copies: NDArray[np.intp]) -> list[Fold]:
    """Given folds keep their test rows, and train on no copy of one."""
    kept = [(train[~np.isin(copies[train], copies[test])], test) for train, test in folds]
    if dropped := sum(len(old[0]) - len(new[0]) for old, new in zip(folds, kept, strict=True)):
        warnings.warn(
            f"{dropped} training row(s) of the folds in cv are copies of rows that their fold "
            "tests, and are left out of its training.",
            stacklevel=4,
        )
    return kept


def _check_classes(folds: list[Fold], y: NDArray[Any]) -> None:
    unseen = np.concatenate([y[test][~np.isin(y[test], y[train])] for train, test in folds])
    if len(unseen) == sum(len(test) for _, test in folds):
        raise ValueError(
            "No fold trains on a class that it tests, as happens when the groups are the classes. "
            "Group by something finer, such as the run: pass (data.X, data.y, data.runs)."
        )
    if len(unseen):
        warnings.warn(
            f"The classes {np.unique(unseen).tolist()} are tested in a fold that does not train "
            "on them, so no estimator can get those rows right. They occur in too few groups.",
            stacklevel=4,
        )
