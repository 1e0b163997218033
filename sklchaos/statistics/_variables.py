"""What is known of each recording besides its samples: its subject, conditions and covariates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype, is_scalar

from sklchaos._core.checks import check_choice

# Whole numbers with up to so many values are codes of classes. Testing a score as classes only
# costs power, whereas testing codes as a number gives a wrong answer.
MAX_TARGET_CODES, MAX_COVARIATE_CODES = 10, 6


def read_variables(
    parameter: str, given: Any, known: pd.DataFrame, subjects: pd.Series | None, default_name: str
) -> pd.DataFrame:
    """A column for each variable and a row for each recording, from names or from values."""
    names = [given] if isinstance(given, str) else given
    is_names = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    if is_names and (isinstance(given, str) or len(names) != len(known) or {*names} <= {*known}):
        if len(names) > len(known.columns) + 2:
            _check_count(parameter, len(names), len(known))
        for name in names:
            way_out = (
                f"The recordings have {list(known)[:20]}. Or pass the values, one for each "
                f"recording: {parameter}={{{name!r}: values}}."
            )
            check_choice(f"name in {parameter},", name, list(known), way_out)
        return known[list(dict.fromkeys(names))]
    if isinstance(given, pd.DataFrame | Mapping):
        columns = {str(name): values for name, values in given.items()}
    elif not isinstance(given, pd.Series) and np.ndim(given) == 2:
        table = pd.DataFrame(given)
        columns = {f"{default_name}{k + 1}": table[k] for k in table}
    else:
        name = getattr(given, "name", None)
        columns = {name if isinstance(name, str) else default_name: given}
    return pd.DataFrame(
        {
            name: _of_rows(parameter, values, subjects, len(known))
            for name, values in columns.items()
        },
        known.index,
    )


def _of_rows(parameter: str, values: Any, subjects: pd.Series | None, n_rows: int) -> pd.Series:
    if is_scalar(values):
        raise ValueError(
            f"{parameter} takes names of covariates, or a value for each recording, got {values!r}."
            " To give values by subject, pass a pandas Series that is indexed by subject."
        )
    is_mapping, values = isinstance(values, Mapping), pd.Series(values).infer_objects()
    if subjects is not None and _is_by_subject(parameter, values.index, subjects, is_mapping):
        return values.reindex(subjects).reset_index(drop=True)
    _check_count(parameter, len(values), n_rows)
    return values.reset_index(drop=True)


def _is_by_subject(parameter: str, index: pd.Index, subjects: pd.Series, is_mapping: bool) -> bool:
    """Whether the index holds subjects. One of numbers may only count the rows."""
    if index.nlevels > 1 or not index.is_unique or not subjects.isin(index).any():
        return False
    if is_mapping or index.name == "subject" or not is_numeric_dtype(index.dtype):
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


def _check_count(parameter: str, count: int, n_rows: int) -> None:
    if count != n_rows:
        raise ValueError(
            f"{parameter} has {count:,} values for {n_rows:,} recordings. Give one for each "
            "recording, or a pandas Series whose index holds the subjects and is named 'subject'."
        )


def as_target(values: pd.Series) -> pd.Series:
    """Numbers as floats, and classes as a category whose first is the reference."""
    most_codes = 2 if is_float_dtype(values) else MAX_TARGET_CODES
    return _typed(values, most_codes)


def as_covariate(values: pd.Series) -> pd.Series:
    """The same. A Recording keeps all its covariates as floats, so those may be codes too."""
    is_whole = is_numeric_dtype(values) and not (values.dropna().astype(float) % 1).any()
    return _typed(values, MAX_COVARIATE_CODES if is_whole else 0)


def is_number(values: pd.Series) -> bool:
    return not isinstance(values.dtype, pd.CategoricalDtype)


def _typed(values: pd.Series, most_codes: int) -> pd.Series:
    if values.dtype.kind in "mM":
        raise ValueError(f"{values.name!r} holds times. Give them as numbers, such as days.")
    if is_numeric_dtype(values) and not is_bool_dtype(values) and values.nunique() > most_codes:
        if np.isinf(values := values.astype(np.float64)).any():
            raise ValueError(f"{values.name!r} holds infinity. Use NaN for an unknown value.")
        return values
    return values.astype("category").cat.remove_unused_categories()
