"""Refusing NaN and infinity: at once for samples in memory, and when read for those on disk."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.context import Context
from sklchaos._core.lazy import LazySignal, Mapped
from sklchaos._core.windows import as_one_window, each_window, is_on_disk, window_of

Marks = Literal["refuse", "gaps", "longest"]


def require_finite(recordings: Batch, marks: Marks) -> Batch:
    """Refuse NaN and infinity, except in marked rows if ``marks`` keeps their gaps."""
    context = recordings.context
    if recordings.stacked or (context.marked is None and not any(map(is_on_disk, recordings))):
        _scan(recordings, range(len(recordings)), context)
        return recordings
    items, scanned = list(recordings.items), []
    for row, item in enumerate(items):
        if marks == "gaps" and context.is_marked(row):
            continue
        if not is_on_disk(item):
            scanned.append(row)
            continue
        check = partial(_checked, message=_message(context, row))
        if recordings.windowed or not isinstance(signal := window_of(item), LazySignal):
            items[row] = each_window(item, check, item.shape[1:])
        else:
            items[row] = as_one_window(Mapped(signal, check, len(signal)))
    if scanned:
        _scan(Batch([items[row] for row in scanned], recordings.rank), scanned, context)
    return replace(recordings, items=items)


def _scan(recordings: Batch, rows: Any, context: Context) -> None:
    arrays = [recordings.items] if recordings.stacked else recordings.items
    if all(map(_overlaps_on_finite_memory, arrays)):
        return
    for first, values in recordings.pieces():
        if not _is_finite(values):
            row = rows[first + np.argmin(np.isfinite(values).all(axis=(1, 2, 3)))]
            raise ValueError(_message(context, row))


def _checked(values: NDArray[Any], start: int = 0, *, message: str) -> NDArray[Any]:
    if values.size and not _is_finite(values):
        raise ValueError(message)
    return values


def _message(context: Context, row: int) -> str:
    if context.is_marked(row):
        return (
            f"{context.name(row)} has spans or channels that are marked bad, and this needs every "
            "sample. Keep its clean windows with Segmenter, or fill the spans with GapFiller or "
            "fill_gaps. Leave out a bad channel in all recordings."
        )
    return (
        f"{context.name(row)} contains NaN or infinity, or its time index has holes. Fill the gaps "
        "with GapFiller or fill_gaps, or keep the windows without any with "
        'Segmenter(window, gaps="skip"). Unequal lengths go in a list, without padding.'
    )


def _is_finite(values: NDArray[Any]) -> bool:
    # The extremes show NaN and infinity without a mask as large as the values.
    return bool(np.isfinite([values.min(), values.max()]).all())


def _overlaps_on_finite_memory(view: Any) -> bool:
    """A short cut for overlapping windows: the memory under them is read once, not once each."""
    if not isinstance(view, np.ndarray) or any(s < 0 or s % view.itemsize for s in view.strides):
        return False
    span = int(np.dot(np.subtract(view.shape, 1), view.strides)) // view.itemsize + 1
    return span < view.size and _is_finite(as_strided(view, (span,), (view.itemsize,)))
