"""Two series meet by their times."""

from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.description import same_rate
from sklchaos._core.descriptions.sources import as_recording, unpack
from sklchaos._core.descriptions.time_index import on_grid, with_time_index


def same_moments(x: Any, y: Any, if_any: bool = False) -> tuple[Any, Any]:
    """The two series, cut to the time that they share if both have a time index.

    With ``if_any``, they need not be of the same moments, and stay whole if they share none.
    """
    if type(x) is type(y) is np.ndarray:
        return x, y
    x, y = as_recording(x), as_recording(y)
    known = [unpack(series)[1] for series in (x, y)]
    steps = [description.dt for description in known if description.dt]
    if len(steps) == 2 and not same_rate(*steps):
        raise ValueError(
            f"The two recordings are sampled every {steps[0]:g} and {steps[1]:g} seconds. Bring "
            "them to one rate with Resampler."
        )
    if steps and not if_any and any(description.events for description in known):
        raise ValueError(
            "One series is of events and the other a sampled wave, so their values are not of the "
            "same moments. Take the wave's values at the times of the events."
        )
    timed = with_time_index(x), with_time_index(y)
    if timed[0] is not None and timed[1] is not None:
        x, y = (on_grid(series).values for series in timed)
        return (x, y) if if_any and x.index.intersection(y.index).empty else _by_time(x, y)
    if not if_any and all(isinstance(series, pd.Series | pd.DataFrame) for series in (x, y)):
        _refuse_two_readings(x.index, y.index)
    return x, y


def _by_time(x: Any, y: Any) -> tuple[Any, Any]:
    start = [series.index[0] for series in (x, y)]
    try:
        first, last = max(start), min(x.index[-1], y.index[-1])
    except (TypeError, ValueError):
        raise ValueError(
            f"The times of the two series are of different kinds, as in {start[0]!r} and "
            f"{start[1]!r}. Give both the same kind of index, and a time zone to both or neither."
        ) from None
    x, y = (series[(series.index >= first) & (series.index <= last)] for series in (x, y))
    if len(x) == 0 or len(x) != len(y) or (x.index != y.index).any():
        raise ValueError(
            f"The two series have no stretch with the same times: one starts at {start[0]} and the "
            f"other at {start[1]}. Put both on one grid with .resample(), or pass .to_numpy() of "
            "each to pair them row by row."
        )
    return x, y


def _refuse_two_readings(first: pd.Index, second: pd.Index) -> None:
    # An index with a 0 only numbers the rows, as after x[1:]. Years and the like may be meant.
    are_rows = 0 in first or 0 in second
    if not (are_rows or first.equals(second) or first.intersection(second).empty):
        raise ValueError(
            "The two series have different indexes, so they could be paired by index or row by "
            'row. Pass x.align(y, join="inner") for the first, or .to_numpy() of each.'
        )
