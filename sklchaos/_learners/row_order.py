"""How a pandas ``y``, or any other variable with an index, meets the rows that it describes."""

from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype


def in_row_order(
    parameter: str,
    values: Any,
    labels: pd.Index | None,
    subjects: pd.Series | None,
    is_by_subject: bool = False,
) -> Any:
    """Match a Series or DataFrame to rows that have these ``labels`` and ``subjects``.

    An index that holds the subjects or the labels decides, and a subject that it lacks gets NaN.
    Where one side names no rows, the order decides, and ``values`` itself is returned.
    """
    index = values.index
    if labels is not None and index.equals(labels):
        return values
    if subjects is not None and _holds_subjects(parameter, index, subjects, is_by_subject):
        return values.reindex(subjects)
    if labels is None:
        return values
    if _is_reordered(parameter, index, labels):
        return values.reindex(labels)
    repeats_subjects = subjects is not None and list(index) == list(subjects)
    if _only_counts(index) or _only_counts(labels) or repeats_subjects:
        return values
    raise ValueError(
        f"{parameter} and another argument have different indexes, so their rows may not match. "
        "Give them one index, or pass its .to_numpy() to pair them row by row."
    )


def _is_reordered(parameter: str, index: pd.Index, labels: pd.Index) -> bool:
    """Whether the index holds all the rows' labels. A plain count may or may not be labels."""
    if index.nlevels != labels.nlevels or not index.is_unique or not labels.isin(index).all():
        return False
    if not (_only_counts(index) or _only_counts(labels)):
        return True
    if len(index) != len(labels):
        return False
    raise ValueError(
        f"{parameter} has the index of another argument, in another order. To match them by it, "
        "sort both with .sort_index(). To go by order, use .reset_index(drop=True) on both."
    )


def _only_counts(index: pd.Index) -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def _holds_subjects(parameter: str, index: pd.Index, subjects: pd.Series, is_stated: bool) -> bool:
    """Whether the index holds subjects. One of numbers may only count the rows."""
    if index.nlevels > 1 or not index.is_unique or not subjects.isin(index).any():
        return False
    if is_stated or index.name == "subject" or not is_numeric_dtype(index.dtype):
        return True
    if len(index) != len(subjects):
        return index.name is not None
    if index.equals(pd.Index(subjects)):
        return True
    is_same_set, counts_rows = set(index) == set(subjects), index.equals(pd.RangeIndex(len(index)))
    if index.name is None and (counts_rows or not is_same_set):
        return False
    if index.name is not None and is_same_set:
        return True
    raise ValueError(
        f"The index of {parameter} could hold subjects, or only number the rows. Pass "
        ".rename_axis('subject') to match by subject, or .reset_index(drop=True) to go by order."
    )
