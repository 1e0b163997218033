"""What is known of each recording besides its samples: its subject, conditions and covariates."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype, is_scalar

from sklchaos._core.checks import check_choice
from sklchaos._inference import far_out
from sklchaos._learners.row_order import in_row_order
from sklchaos.statistics._wording import listed

# Whole numbers with up to so many values are codes of classes. Testing a score as classes only
# costs power, whereas testing codes as a number gives a wrong answer.
MAX_TARGET_CODES, MAX_COVARIATE_CODES = 10, 6
SUBJECTS_PER_CODE, DOUBTFUL_CODES = 3, 12
# So many standard deviations of the other values away, one value undoes an adjustment.
WILD, RARE = 20, 0.2


class Rows:
    """The recordings, to which variables are matched by subject, by index or in order."""

    def __init__(self, known: pd.DataFrame, labels: pd.Index | None) -> None:
        self.known, self.labels = known, labels
        self.subjects: pd.Series | None = None

    def read(self, parameter: str, given: Any, default_name: str) -> pd.DataFrame:
        """A column for each variable and a row for each recording, from names or from values."""
        names, known = [given] if isinstance(given, str) else given, self.known
        is_words = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
        if is_words and (len(names) != len(known) or {*names} <= {*known}):
            return self._named(parameter, names)
        if isinstance(given, pd.DataFrame | Mapping):
            columns = {str(name): values for name, values in given.items()}
        elif not isinstance(given, pd.Series) and np.ndim(given) == 2:
            table = pd.DataFrame(given)
            columns = {f"{default_name}{k + 1}": table[k].array for k in table}
        else:
            name = getattr(given, "name", None)
            columns = {name if isinstance(name, str) else default_name: given}
        matched = {name: self._matched(parameter, values) for name, values in columns.items()}
        return pd.DataFrame({name: values.array for name, values in matched.items()}, known.index)

    def _named(self, parameter: str, names: Sequence[str]) -> pd.DataFrame:
        if len(names) > len(self.known.columns) + 2:  # these are labels, but too few or too many
            _check_count(parameter, len(names), len(self.known))
        for name in names:
            way_out = (
                f"The recordings have {list(self.known)[:20]}. Or pass the values, one for each "
                f"recording: {parameter}={{{name!r}: values}}."
            )
            check_choice(f"name in {parameter},", name, list(self.known), way_out)
        return self.known[list(dict.fromkeys(names))]

    def _matched(self, parameter: str, given: Any) -> pd.Series:
        if is_scalar(given):
            raise ValueError(
                f"{parameter} takes names of covariates, or a value for each recording, got "
                f"{given!r}. To give values by subject, pass a Series that is indexed by subject."
            )
        values, is_mapping = pd.Series(given).infer_objects(), isinstance(given, Mapping)
        if is_mapping or isinstance(given, pd.Series):
            index, values = (
                values.index,
                in_row_order(
                    parameter, values, self.labels, self.subjects, is_by_subject=is_mapping
                ),
            )
            # Other variables may hold the labels of this one in another order.
            if self.labels is None and values.index is index:
                self.labels = index
        _check_count(parameter, len(values), len(self.known))
        return values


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


def as_covariate(values: pd.Series, n_subjects: int) -> pd.Series:
    """The same. A Recording keeps all its covariates as floats, so those may be codes too."""
    if not _is_whole(values):
        return _typed(values, 0)
    # Sites and devices are numbered from 0 or 1, and each has several subjects.
    is_numbered = values.min() in (0, 1) and values.max() <= n_subjects / SUBJECTS_PER_CODE
    return _typed(values, n_subjects if is_numbered else MAX_COVARIATE_CODES)


def doubts(variables: pd.DataFrame, subjects: pd.Series) -> Iterator[str]:
    """Notes on numbers that could be codes, and on values that could be slips."""
    for name, values in variables.items():
        if not is_number(values):
            continue
        if _is_whole(values) and values.nunique() <= min(DOUBTFUL_CODES, subjects.nunique() / 2):
            yield f"{name} was taken as a number. If it holds codes, pass them as words."
        far = far_out(values.to_numpy())
        # A value that many subjects have is part of the plan, as a late visit is.
        if 0 < subjects[far].nunique() <= RARE * subjects.nunique() + 1:
            rest = values[~far]
            words = (
                f"{name} is far from the others for {listed(subjects[far].unique())}: "
                f"{listed(f'{value:g}' for value in values[far].unique())}."
            )
            if (values - rest.median()).abs().max() > WILD * rest.std():
                raise ValueError(
                    f"{words} A straight line would follow that alone. Use NaN for an unknown "
                    "value. If it is true, pass the logarithm or the rank."
                )
            yield f"{words} If that stands for an unknown value, use NaN."


def _is_whole(values: pd.Series) -> bool:
    return is_numeric_dtype(values) and not (values.dropna().astype(float) % 1).any()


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
