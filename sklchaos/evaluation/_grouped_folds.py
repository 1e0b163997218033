"""The folds of ``compare``, fixed beforehand, for a framework whose splitters see no groups."""

from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit

from sklchaos.evaluation._folds import make_folds
from sklchaos.evaluation._inputs import as_task, is_source


def grouped_folds(
    data: Any, groups: Any = None, *, n_splits: int = 5, random_state: Any = 0
) -> PredefinedSplit:
    """Return folds that keep each group together, for sktime's benchmarks.

    sktime gives a splitter neither labels nor groups, so the folds are fixed beforehand. They are
    those that :func:`~sklchaos.compare` uses.

    Parameters
    ----------
    data : ChaosDatasetLoader, Dataset or array of shape (recordings,)
        The data set, or its targets. Classes are stratified, and fractional numbers are not.
    groups : array of shape (recordings,), optional
        The group of each recording. The default is the data set's own.
    n_splits : int, default=5
        The number of folds, lowered to the number of groups.
    random_state : int, RandomState or None, default=0
        Seed of the folds.

    Returns
    -------
    PredefinedSplit
        The ``cv_splitter`` for ``add_task``.

    Examples
    --------
    >>> from sklchaos.sktime import grouped_folds
    >>> folds = grouped_folds([0, 0, 0, 1, 1, 1], list("aabccd"), n_splits=2)
    >>> folds.get_n_splits()
    2
    """
    data = data if is_source(data) else (np.zeros(len(data)), data, groups)
    task = as_task(data, numeric=None, groups=groups)
    test_fold = np.empty(len(task.y), dtype=int)
    for number, (_, test) in enumerate(make_folds(task, n_splits, 1, random_state)):
        test_fold[test] = number
    return PredefinedSplit(test_fold)
