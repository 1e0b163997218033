"""The checks of labels and of numeric targets that all estimators here share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

_NO_TARGET = (
    "requires y to be passed, but the target y is None. For a loaded Dataset, pass "
    "data.recordings, and data.y as y."
)


def check_labels(y: Any, n_recordings: int | None = None) -> NDArray[Any]:
    """Return ``y`` as a flat array of class labels, one for each of ``n_recordings``."""
    if y is None:
        raise ValueError(f"A classifier {_NO_TARGET}")
    y = column_or_1d(y, warn=True)
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    if n_recordings not in (None, len(y)):
        raise ValueError(f"X has {n_recordings} recording(s), but y has {len(y)} label(s).")
    return y


def encode_labels(y: Any, n_recordings: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted classes, of which there must be two or more, and each label's number."""
    classes, numbers = np.unique(check_labels(y, n_recordings), return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y holds one class only, {classes[0]}. At least two are needed.")
    return classes, numbers


def check_numbers(y: Any, n_recordings: int) -> NDArray[np.float64]:
    """Return ``y`` as a flat array of finite numbers, one for each of ``n_recordings``."""
    if y is None:
        raise ValueError(f"A regressor {_NO_TARGET}")
    y = column_or_1d(y, warn=True)
    try:
        y = y.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"y must hold numbers ({error}). For labels, use a classifier.") from None
    assert_all_finite(y, input_name="y")
    if len(y) != n_recordings:
        raise ValueError(f"X has {n_recordings} recording(s), but y has {len(y)} target(s).")
    return y
