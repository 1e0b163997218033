"""When each window of a batch begins and ends."""

from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.batch import Batch
from sklchaos._core.series import agreed_dt
from sklchaos._core.windows import Spans


def span_times(starts: Any, stops: Any, dt: float | None, times: Any = None) -> pd.DataFrame:
    """The ``start`` and ``end`` of stretches given in samples. Events have their own ``times``."""
    if times is None:
        start, end = np.multiply(starts, dt or 1), np.multiply(stops, dt or 1)
    else:
        start, end = np.interp([starts, np.subtract(stops, 1)], np.arange(len(times)), times)
    return pd.DataFrame({"start": start, "end": end})


def window_times(recordings: Batch, dt: float | None = None) -> pd.DataFrame:
    """A row for each window: its ``recording``, ``start`` and ``end``, NaN where not known."""
    counts, spans = recordings.shapes[:, 0], recordings.context.spans
    if spans is None and not recordings.windowed:
        spans = [Spans([0], [n], recordings.description.dt) for n in recordings.shapes[:, 2]]
    table = pd.DataFrame({"recording": np.repeat(np.arange(len(counts)), counts)})
    if spans is None:
        return table.assign(start=np.nan, end=np.nan)
    starts, stops = (np.concatenate([span[side] for span in spans]) for side in (0, 1))
    sources, times = recordings.context.sources, None
    if recordings.description.events and sources and dt is None:
        each: Any = [source.times for source in sources]
        firsts = np.repeat(np.cumsum([0, *map(len, each[:-1])]), counts)
        starts, stops, times = starts + firsts, stops + firsts, np.concatenate(each)
    step = agreed_dt(dt, spans[0].dt)
    return pd.concat([table, span_times(starts, stops, step, times)], axis=1)
