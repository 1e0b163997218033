"""Sequences of categories, whose states recur when they are equal."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.descriptions.time_index import on_grid, with_time_index
from sklchaos._core.series import Floats, as_channels, standardize
from sklchaos.measures._state_space import SAME_STATE

# Series of nothing but these numbers may follow a coding scheme.
SMALL_CODES = np.arange(-1.0, 33)
# A radius below this share of the step between two values can only be meant to test equality.
EQUALITY_RADIUS = 0.1


def read_series(x: Any, metric: str, whole: bool = False) -> tuple[Floats, str]:
    """``x`` as ``(channels, time)``, and the metric that suits it. Categories become codes."""
    if metric == "categorical" or holds_categories(x):
        if (timed := with_time_index(x)) is not None:
            x = on_grid(timed).values
        is_table = isinstance(x, pd.DataFrame)
        codes = (
            as_codes(x.T if is_table else x) if _is_plain(x) else as_codes(as_channels(x, whole))
        )
        if missing := np.isnan(codes).sum():
            raise ValueError(
                f"The sequence has {missing} missing item(s), None or NaN. Give them a category "
                "of their own, or cut the sequence there."
            )
        return as_channels(codes), "categorical"
    return as_channels(x, whole), metric


def read_pair(x: Any, y: Any, metric: str) -> tuple[Floats, Floats, str]:
    """Two series whose values are compared with each other, and their common metric."""
    (first, of_x), (second, of_y) = (read_series(series, metric, whole=True) for series in (x, y))
    if of_x != of_y or (of_x == "categorical" and _has_text(x) != _has_text(y)):
        raise ValueError(
            "One series holds categories and the other numbers, so their values cannot be "
            'compared. Code both alike, and pass metric="categorical" if the codes are numbers.'
        )
    return first, second, of_x


def holds_categories(x: Any) -> bool:
    """Whether ``x`` is a pandas categorical, or holds words and not just numbers as text."""
    if _is_numeric(x) or not _is_plain(x):
        return False
    dtypes = x.dtypes if isinstance(x, pd.DataFrame) else [getattr(x, "dtype", None)]
    if all(isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes):
        return True
    if not _has_text(x):
        return False
    items = pd.Series(np.asarray(x, dtype=object).ravel()).dropna().drop_duplicates()
    words = items[pd.to_numeric(items, errors="coerce").isna()]
    # Measurements that failed to parse, such as "1,05" or "3 mV", still begin like numbers.
    if len(words) and items.astype(str).str.match(r"\s*[-+]?[.,]?\d").mean() >= 0.5:
        raise ValueError(
            f"The series seems to hold numbers, but {words.iloc[0]!r} is none. Convert it to "
            'floats, with NaN for gaps. If its items are categories, pass metric="categorical".'
        )
    return len(words) > 0


def as_codes(x: Any) -> Floats:
    """A whole number for each item, the same in any sequence. Missing items become NaN."""
    if _has_text(x):
        items: NDArray[Any] = np.asarray(x, dtype=object)
        missing, keys = pd.isna(items), items.astype(str).astype(object)
    else:
        keys = np.asarray(x, dtype=np.float64) + 0.0  # the sum turns -0.0 into 0.0
        missing = ~np.isfinite(keys)
    # A float holds 52 bits of the hash exactly, so two categories all but never share a code.
    codes = pd.util.hash_array(keys.ravel()).reshape(keys.shape) >> np.uint64(12)
    return np.where(missing, np.nan, codes)


def _is_plain(x: Any) -> bool:
    """Whether ``x`` is a sequence of its items, with no mask or description around them."""
    is_sequence = isinstance(x, list | tuple) or hasattr(x, "dtype")
    return (is_sequence and not np.ma.is_masked(x)) or isinstance(x, pd.DataFrame)


def _is_numeric(x: Any) -> bool:
    """Whether ``x`` says that it holds numbers, so that a lazy array need not be read."""
    return getattr(getattr(x, "dtype", None), "kind", "O") in "biufc"


def _has_text(x: Any) -> bool:
    if not _is_plain(x) or _is_numeric(x):
        return False
    try:
        items = np.asarray(x)
    except ValueError:  # ragged, which the check of its shape will explain
        return False
    if items.dtype == object:
        return any(isinstance(item, str | bytes) for item in items.flat)
    return items.dtype.kind in "STU"


def check_not_codes(x: Floats, y: Floats, radii: Floats | None) -> None:
    """Refuse to scale two series apart if they may be codes, and equal ones would not recur.

    ``radii`` is None at a fixed rate.
    """
    for first, second in zip(x, y, strict=True):
        levels = np.union1d(first, second)
        are_small = len(levels) <= len(SMALL_CODES) and np.isin(levels, SMALL_CODES).all()
        if len(levels) in (1, len(first) + len(second)) or (radii is None and not are_small):
            continue
        _, in_x, in_y = np.intersect1d(first, second, return_indices=True)
        z_x, z_y = standardize(first), standardize(second)
        shift = np.abs(z_x[in_x] - z_y[in_y]).max(initial=0)
        gains = [
            np.ptp(z) / np.ptp(values) for z, values in ((z_x, first), (z_y, second)) if z.any()
        ]
        step = np.diff(levels).min() * min(gains, default=0)
        if radii is None:
            parted = shift > SAME_STATE
        else:
            small = radii[radii < step * (1 if are_small else EQUALITY_RADIUS)]
            parted = (shift >= np.minimum(small, step - small)).any()
        if parted:
            raise ValueError(
                f"x and y share {len(in_x)} distinct values, which may be codes. Each series is "
                "scaled on its own, so equal values would stop being equal. For categories, pass "
                'metric="categorical". For amounts on one scale, pass normalize=False.'
            )
