"""What a wrapped estimator takes, be it from this library, scikit-learn, sktime or aeon."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from sklchaos._core.batch import Batch
from sklchaos._core.estimators import RecordingsMixin


def is_from(package: str, estimator: Any) -> bool:
    """Whether the estimator's class, or one of its bases, belongs to ``package``."""
    return any(base.__module__.partition(".")[0] == package for base in type(estimator).__mro__)


def steps_of(estimator: Any) -> list[tuple[str, Any]]:
    """The estimators that get all of a pipeline's rows, each with the prefix of its keywords."""
    if not isinstance(estimator, Pipeline):
        return [("", estimator)]
    return [
        (f"{name}__{prefix}", part)
        for name, step in estimator.steps
        if step is not None and not isinstance(step, str)
        for prefix, part in steps_of(step)
    ]


def parts_of(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params(deep=True).values()]


def reads_series(estimator: Any) -> bool:
    """Whether the estimator, or any part of it, takes ``(rows, channels, time)``."""
    for part in parts_of(estimator):
        if (
            is_from("sktime", part)
            or is_from("aeon", part)
            or isinstance(part, FunctionTransformer)
        ):
            return True
        if isinstance(part, BaseEstimator) and get_tags(part).input_tags.three_d_array:
            return True
    return False


def takes_recordings(estimator: Any) -> bool:
    """Whether whatever first reads the input is from this library, and so takes Recordings."""
    first = steps_of(estimator)[0][1]
    if isinstance(first, RecordingsMixin) or (
        is_from("sktime", first) and is_from("sklchaos", first)
    ):
        return True
    if is_from("sktime", first) or is_from("aeon", first):
        return False
    inner = first.transformer_list if isinstance(first, FeatureUnion) else None
    inner = inner or getattr(first, "estimators", None) or [("", getattr(first, "estimator", None))]
    return all(hasattr(part, "fit") and takes_recordings(part) for _, part in inner)


def known_labels(estimator: Any, classes: NDArray[Any]) -> NDArray[Any]:
    """The sorted ``classes`` as the estimator must get them: XGBoost takes only 0, 1, 2, ..."""
    parts = parts_of(estimator)
    needs_numbers = any(hasattr(part, "get_booster") and is_classifier(part) for part in parts)
    return np.arange(len(classes)) if needs_numbers else classes


def relabel(labels: Any, old: NDArray[Any], new: NDArray[Any]) -> Any:
    """Turn ``labels`` from the sorted ``old`` into the ``new``, on their way in or out."""
    return labels if old is new else new[np.searchsorted(old, np.ravel(labels))]


def input_for(estimator: Any, recordings: Batch) -> Any:
    """Checked recordings in the form that ``estimator`` reads: Recordings only for our own."""
    first = steps_of(estimator)[0][1]
    if takes_recordings(first):
        return recordings.plain()
    recordings = recordings.stack()
    if not recordings.stacked and is_from("sktime", first):
        return as_panel(recordings)
    is_aeons = not recordings.stacked and is_from("aeon", first)
    return [item[0] for item in recordings] if is_aeons else recordings.bare()


def as_panel(recordings: Batch) -> Any:
    """``(recordings, channels, time)`` as sktime takes it, or frames if the lengths differ."""
    if recordings.windowed:
        raise ValueError(
            "sktime has no form for windows. Use SegmentClassifier or SegmentRegressor, which give "
            "an estimator each window as a row."
        )
    recordings = recordings.stack()
    if recordings.stacked:
        return np.asarray(recordings.items[:, 0], np.float64)
    return [pd.DataFrame(np.asarray(item[0], np.float64).T) for item in recordings]
