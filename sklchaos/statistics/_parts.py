"""Parts of a batch: the lengths that hide no label, and some of the channels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.marks import clean_runs, longest
from sklchaos._core.lengths import harmless_length
from sklchaos._core.series import Indices
from sklchaos._core.windows import each_window, some_windows, window_of


class Limits(NamedTuple):
    """The most windows and samples that are measured. None stands for all."""

    windows: int | None = None
    samples: int | None = None


def harmless_limits(series: Batch, strata: Indices) -> Limits:
    """Nearly every measure depends on the length, so a difference in length would be found."""
    counts = series.shapes[:, 0], clean_lengths(series)
    most = (harmless_length(each, strata) for each in counts)
    return Limits(*(m if m < each.max() else None for m, each in zip(most, counts, strict=True)))


def clean_lengths(series: Batch) -> Indices:
    """The samples that a measure sees at once: those of a window, or of the longest clean part."""
    return np.array([stop - start for start, stop in _clean_spans(series)])


def _clean_spans(series: Batch) -> Iterator[tuple[int, int]]:
    for row, item in enumerate(series):
        has_gaps = series.context.is_marked(row) and not series.windowed
        yield longest(clean_runs(window_of(item))) if has_gaps else (0, item.shape[2])


def cut(series: Batch, limits: Limits) -> Batch:
    series = series.middle_windows(limits.windows)
    if (most := limits.samples) is None:
        return series
    items = []
    for item, (start, stop) in zip(series, _clean_spans(series), strict=True):
        start += max(stop - start - most, 0) // 2
        items.append(some_windows(item, slice(None), slice(start, min(start + most, stop))))
    return with_items(series, items)


def with_items(series: Batch, items: list[Any], **changes: Any) -> Batch:
    """The times and annotations of the original samples do not fit these."""
    return Batch(items, series.rank, replace(series.context, spans=None, sources=None, **changes))


def scaled_limits(limits: Limits, before: Batch, series: Batch) -> Limits:
    """The limits for ``series``, whose windows and rate may differ from those ``before``."""
    ratios = series.shapes.min(axis=0)[::2] / before.shapes.min(axis=0)[::2]
    pairs = zip(limits, ratios, strict=True)
    return Limits(*(most and round(most * ratio) for most, ratio in pairs))


def pick_channels(series: Batch, picked: list[int]) -> Batch:
    known = series.description
    names = known.channel_names and tuple(known.channel_names[c] for c in picked)
    units = known.units and tuple(known.units[c] for c in picked)
    items = [
        each_window(item, lambda x: x[..., picked, :], (len(picked), item.shape[2]))
        for item in series
    ]
    return with_items(series, items, description=replace(known, channel_names=names, units=units))
