"""Running several models on the same folds."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import get_scorer
from tqdm.auto import tqdm

from sklchaos._core.parallel import parallel_map
from sklchaos._core.storage.digest import NO_DIGEST, digest
from sklchaos._core.storage.disk import store_folder
from sklchaos.evaluation._comparison import Comparison
from sklchaos.evaluation._folds import make_folds
from sklchaos.evaluation._inputs import (
    Task,
    are_regressors,
    coarsest_dt_of,
    name_datasets,
    name_estimators,
)
from sklchaos.evaluation._journal import load_outcome, outcome_path, store_outcome
from sklchaos.evaluation._trial import Outcome, run_trial

# Data set, estimator and fold.
Key = tuple[str, str, int]
KEYS = ["dataset", "estimator", "fold"]
DETAILS = ["fit_time", "predict_time", "n_train", "n_test", "error"]
# By whether the target is numeric.
DEFAULT_SCORING = {
    False: ("accuracy", "balanced_accuracy"),
    True: ("r2", "neg_mean_absolute_error"),
}


def compare(
    estimators: Any,
    datasets: Any,
    y: Any = None,
    groups: Any = None,
    *,
    cv: Any = 5,
    n_repeats: int = 1,
    scoring: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    memory: Any = None,
    verbose: bool = True,
) -> Comparison:
    """Cross-validate several models on the same folds, beside a dummy baseline.

    See :doc:`/guide/comparing`.

    Parameters
    ----------
    estimators : dict, list or estimator
        Classifiers, or else regressors, of this library, scikit-learn, sktime or aeon, best given
        by name. ``"dummy"``, which predicts the commonest class or the mean, is added unless you
        give your own.
    datasets : data set, or dict or list of data sets
        Each is a :class:`~sklchaos.ChaosDatasetLoader`, its result, or a tuple ``(X, y)`` or
        ``(X, y, groups)``. If ``y`` is given, this is ``X``.
    y : array of shape (recordings,), optional
        The labels or numeric targets of ``X``.
    groups : array of shape (recordings,), optional
        What must stay on one side of each split of ``X``, such as the patient. The default is the
        Recordings' groups, or the level ``subject`` of a table's index. Identical rows also stay
        on one side.
    cv : int, splitter or list of (train, test), default=5
        The number of stratified folds, which follow the groups if there are any and are no more
        than them. Other folds are refused if they put a group on both sides.
    n_repeats : int, default=1
        How often an integer ``cv`` is repeated with other folds.
    scoring : str, callable, list or dict, optional
        Scorers, as :func:`~sklearn.model_selection.cross_validate` takes them. Tests and plots
        use the first, unless told otherwise. The default is accuracy and balanced accuracy, or
        for regressors R² and the negated mean absolute error.
    random_state : int, Generator, RandomState or None, default=0
        Seed of the folds. The estimators keep their own.
    n_jobs : int, optional
        Number of joblib workers. Each takes one estimator and fold at a time.
    memory : str, Path or joblib.Memory, optional
        Folder that keeps each finished fold. A later call repeats only the folds that failed,
        are missing, or whose estimator, data or scoring may have changed. Code of your own is
        kept only if it states a ``cache_version``: see :doc:`/guide/scaling`.
    verbose : bool, default=True
        Show a progress bar.

    Returns
    -------
    Comparison
        Scores, times, confusion counts, tests and plots.

    Warns
    -----
    FitFailedWarning
        If an estimator raised an error. Its scores are NaN there, and the others carry on.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklchaos import ChaosDatasetLoader, compare
    >>> loader = ChaosDatasetLoader("sinusoids", step=5, random_state=0)
    >>> result = compare({"neighbours": KNeighborsClassifier()}, loader, verbose=False)
    >>> result.summary()["accuracy"].round(1).tolist()
    [0.8, 0.3]
    """
    models = name_estimators(estimators)
    numeric = are_regressors(models.values())
    scorers = _name_scorers(DEFAULT_SCORING[numeric] if scoring is None else scoring)
    data = name_datasets(datasets, y, groups, numeric, coarsest_dt_of(models.values()))
    trials: dict[Key, tuple[Any, ...]] = {}
    sizes: dict[Key, dict[str, int]] = {}
    for dataset, task in data.items():
        folds = make_folds(task, cv, n_repeats, random_state)
        for name, model in models.items():
            for number, fold in enumerate(folds):
                trials[dataset, name, number] = model, task, fold, scorers
                sizes[dataset, name, number] = {"n_train": len(fold[0]), "n_test": len(fold[1])}

    paths = _journal_paths(store_folder(memory, "compare"), trials, data)
    outcomes = {key: saved for key, path in paths.items() if (saved := load_outcome(path))}
    pending = {key: trial for key, trial in trials.items() if key not in outcomes}
    progress = tqdm(total=len(trials), initial=len(outcomes), unit="fit", disable=not verbose)
    # Out of order, so that a slow fold holds up the saving of no other.
    run = partial(_run_keyed, settings=get_config())
    finished = parallel_map(run, pending.items(), n_jobs, "processes", in_order=False)
    with progress:
        for key, outcome in finished:
            outcomes[key] = outcome
            if key in paths and "error" not in outcome:
                store_outcome(paths[key], outcome)
            progress.update()

    rows = [dict(zip(KEYS, key, strict=True)) | sizes[key] | outcomes[key] for key in trials]
    scores = pd.DataFrame(rows, columns=[*KEYS, *scorers, *DETAILS])
    result = Comparison(scores, list(scorers), _sum_matrices(trials, outcomes, data))
    if report := result._failure_report():
        warnings.warn(report, FitFailedWarning, stacklevel=2)
    return result


def _name_scorers(scoring: Any) -> dict[str, Any]:
    if not isinstance(scoring, Mapping):
        items = [scoring] if isinstance(scoring, str) or callable(scoring) else list(scoring)
        scoring = {item if isinstance(item, str) else "score": item for item in items}
        if sum(map(callable, items)) > 1:
            raise ValueError("Several callable scorers need names. Pass scoring as a dict.")
    reserved = [*KEYS, *DETAILS, "confusion"]
    if not scoring or set(scoring) & set(reserved):
        raise ValueError(f"scoring needs at least one scorer, and none named as any of {reserved}.")
    return {name: get_scorer(scorer) for name, scorer in scoring.items()}


def _journal_paths(
    folder: Any, trials: dict[Key, tuple[Any, ...]], data: dict[str, Task]
) -> dict[Key, Any]:
    if folder is None:
        return {}
    digests = {name: digest(item) for name, item in data.items()}
    paths = {
        key: digests[key[0]] and outcome_path(folder, digests[key[0]], clone(model), fold, scorers)
        for key, (model, *_, fold, scorers) in trials.items()
    }
    if lost := sorted({key[1] for key, path in paths.items() if not path}):
        warnings.warn(f"The folds of {lost} are not kept in memory: {NO_DIGEST}.", stacklevel=3)
    return {key: path for key, path in paths.items() if path}


def _run_keyed(item: tuple[Key, tuple[Any, ...]], settings: Any) -> tuple[Key, Outcome]:
    key, trial = item
    with config_context(**settings):  # a worker does not inherit scikit-learn's settings
        return key, run_trial(*trial)


def _sum_matrices(
    trials: dict[Key, Any], outcomes: dict[Key, Outcome], data: dict[str, Task]
) -> dict[tuple[str, str], pd.DataFrame]:
    """Add up the folds' confusion matrices, for the estimators that finished them all."""
    matrices: dict[tuple[str, str], list[Any]] = {}
    for key in trials:
        matrices.setdefault(key[:2], []).append(outcomes[key].get("confusion"))
    return {
        (dataset, name): pd.DataFrame(
            np.sum(folds, axis=0),
            index=pd.Index(data[dataset].class_names, name="true"),
            columns=pd.Index(data[dataset].class_names, name="predicted"),
        )
        for (dataset, name), folds in matrices.items()
        if None not in folds
    }
