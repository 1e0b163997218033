"""Parts of a batch: the lengths that hide no label, and some of the channels."""

from dataclasses import replace
from typing import Any

from sklchaos._core.batch import Batch
from sklchaos._core.lengths import Limits
from sklchaos._core.series import Indices
from sklchaos._core.windows import each_window


def clean_lengths(series: Batch) -> Indices:
    """The samples that a measure sees at once: those of a window, or of the longest clean part."""
    return series.longest_clean().shapes[:, 2]


def cut(series: Batch, limits: Limits) -> Batch:
    series = limits.cut(series)
    return series if limits.samples is None else with_items(series, series.items)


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
