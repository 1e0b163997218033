"""Hand a changed recording back in the form in which it came."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.marks import without_marks
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.sources import as_recording
from sklchaos._core.descriptions.time_index import on_grid, with_time_index
from sklchaos._core.series import Floats


def in_form_of(x: Any, values: Floats) -> Any:
    """``(channels, time)`` values with the shape and the labels of ``x``.

    One of MNE's containers comes back as a Recording, and a time index sorted and without holes.
    The values have no gap, so no span stays marked.
    """
    x = as_recording(x)
    if (timed := with_time_index(x)) is not None and hasattr(x, "iloc"):
        x = on_grid(timed).values
    if isinstance(x, Recording):
        return replace(x, signal=values, annotations=without_marks(x.annotations))
    if isinstance(x, pd.DataFrame):
        return pd.DataFrame(values.T, x.index, x.columns)
    if isinstance(x, pd.Series):
        return pd.Series(values[0], x.index, name=x.name)
    return values.T if hasattr(x, "columns") else values.reshape(np.shape(x))
