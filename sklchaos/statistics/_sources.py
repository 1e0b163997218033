"""The input of ``find_differences``: recordings or a table, and what goes with its rows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sklchaos._core.batch import Batch, group_codes
from sklchaos._core.inputs import check_batch
from sklchaos._core.subjects import require_subjects, subjects_and_files
from sklchaos.statistics._notes import LENGTH, log_lengths
from sklchaos.statistics._variables import Rows


class Source(NamedTuple):
    """A row for each recording. There are either ``recordings`` or a ``table``."""

    recordings: Batch | None
    table: pd.DataFrame | None
    subjects: pd.Series
    has_subjects: bool
    conditions: pd.DataFrame
    covariates: pd.DataFrame
    others: pd.DataFrame  # covariates that are known and not used


def read_source(X: Any, y: Any, groups: Any, adjust_for: Any, features: Any) -> Source:
    if hasattr(X, "recordings") and hasattr(X, "y"):
        X, y = X.recordings, _labels_of(X) if y is None else y
    if y is None:
        raise ValueError(
            "y is missing. Pass each recording's group, condition or number, or a Dataset as X."
        )
    recordings = table = None
    if _is_table(X, features):
        table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")
        (stated, files), levels = subjects_and_files(table), [n for n in table.index.names if n]
        known = (
            table.reset_index(levels).reset_index(drop=True)
            if levels
            else table.reset_index(drop=True)
        )
        if stated is None and "subject" in known:
            groups = "subject" if groups is None else groups
    else:
        recordings = check_batch(X, allow_nan=True)
        stated, files = recordings.groups, recordings.context.files
        known = pd.DataFrame(recordings.covariates, range(len(recordings)))
    rows = Rows(known, X.index if isinstance(X, pd.DataFrame | pd.Series) else None)
    named = [groups] if isinstance(groups, str) else []
    if isinstance(groups, str | pd.Series):
        groups = rows.read("groups", groups, "subject").iloc[:, 0]
    groups = stated if groups is None else groups
    require_subjects(groups, files, "A p-value")
    group_codes(groups, len(known))
    subjects = pd.Series(known.index if groups is None else list(groups))
    rows.subjects = None if groups is None else subjects
    conditions = rows.read("y", y, "condition")
    if "subject" in conditions:
        raise ValueError(
            "y is named 'subject'. Pass the conditions as y, and the subjects as groups."
        )
    covariates = known[[]]
    if adjust_for is not None and (not hasattr(adjust_for, "__len__") or len(adjust_for)):
        wanted = [adjust_for] if isinstance(adjust_for, str) else adjust_for
        is_wanted = isinstance(wanted, list | tuple) and any(
            np.array_equal(w, LENGTH) for w in wanted
        )
        if recordings is not None and is_wanted and LENGTH not in known:
            rows.known = known.assign(**{LENGTH: log_lengths(recordings)})
        covariates = rows.read("adjust_for", adjust_for, "covariate")
    others = known.drop(columns=[*conditions, *covariates, *named], errors="ignore")
    if table is not None:
        others = others[[name for name in others if name in table.columns]]
        is_measure = np.array([is_numeric_dtype(kind) for kind in others.dtypes], bool)
        table, others = others.loc[:, is_measure], others.loc[:, ~is_measure]
        _refuse_numbers_as_text(others)
        if table.empty:
            raise ValueError("The table has no column of numbers to test.")
        # A column with another word in most rows is a name, and no covariate.
        others = others.loc[:, others.nunique() <= subjects.nunique() / 2]
    return Source(recordings, table, subjects, groups is not None, conditions, covariates, others)


def _refuse_numbers_as_text(words: pd.DataFrame) -> None:
    """One cell such as "n/a" would otherwise take a measure out of the tests."""
    for name, values in words.items():
        is_text = values.dtype.kind == "O" and not isinstance(values.dtype, pd.CategoricalDtype)
        if is_text and pd.to_numeric(values, errors="coerce").count() > values.count() / 2:
            raise ValueError(
                f"The column {name!r} holds numbers, but as text or among text. To test it, use "
                'pd.to_numeric(column, errors="coerce"). If it holds names, drop it or use '
                'column.astype("category").'
            )


def _is_table(X: Any, features: Any) -> bool:
    if isinstance(features, str) and features == "passthrough":
        return True
    # A frame whose columns only count is recordings by time, as everywhere else.
    return features is None and isinstance(X, pd.DataFrame) and not is_numeric_dtype(X.columns)


def _labels_of(data: Any) -> Any:
    """A named data set has codes for labels, and their words beside them."""
    y = np.asarray(data.y)
    if y.dtype.kind in "iu" and np.array_equal(y, data.codes) and y.max() < len(data.target_names):
        return pd.Categorical.from_codes(y, data.target_names)
    return y
