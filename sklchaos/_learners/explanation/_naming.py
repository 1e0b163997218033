"""Where a column of the bank was measured: its channel and its time scale, in the user's terms."""

import re
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.description import Description
from sklchaos._learners.explanation._vocabulary import PLAIN, Property, property_of

CHANNEL_PREFIX = re.compile(r"^ch\d+_")


def name_columns(columns: pd.DataFrame, description: Description) -> pd.DataFrame:
    """The words for each row of a model's described columns.

    They are its ``channel``, ``property`` and ``when``, beside its ``time_scale`` as a number, its
    ``plainness``, and whether it ``is_log``.
    """
    channels, rows = channel_names(columns, description), []
    for described, column in zip(properties_of(columns), columns.to_dict("records"), strict=True):
        channel, *when = place_of(described, column, channels, description.dt)
        rows.append((channel, described.phrase, *when, described.plainness, described.is_log))
    names = ["channel", "property", "when", "time_scale", "plainness", "is_log"]
    return pd.DataFrame(rows, columns.index, names)


def properties_of(columns: pd.DataFrame) -> list[Property]:
    return [
        Property(name, PLAIN)
        if family == "covariates"
        else property_of(CHANNEL_PREFIX.sub("", name))
        for name, family in zip(columns.index.tolist(), columns["family"].tolist(), strict=True)
    ]


def channel_names(columns: pd.DataFrame, description: Description) -> list[str]:
    own = [name for name in pd.unique(columns["channel"]) if name not in ("pairs", "covariates")]
    return list(description.channel_names or own)


def place_of(
    described: Property, column: Any, channels: list[str], dt: float | None
) -> tuple[str, str, float]:
    """The column's channel or pair, the words for its time scale, and that scale as a number."""
    channel = column["channel"]
    if described.pair:
        names = (channels[c] if c < len(channels) else f"ch{c}" for c in described.pair)
        channel = " and ".join(names)
    return channel, *_when(described, column["scale"], dt)


def _when(described: Property, scale: int, dt: float | None) -> tuple[str, float]:
    dt = None if dt == 1 else dt  # as for strides or beats, which no clock counts
    step, unit = dt or 1, "s" if dt else "samples"
    place = " from {:.0%} to {:.0%} of the recording".format(*described.part or (0, 1))
    place *= described.part is not None
    if described.periods:
        low, high = (step * period for period in described.periods)
        span = f"{low:.3g} to {high:.3g} {unit}" if np.isfinite(high) else f"over {low:.3g} {unit}"
        hertz = f" ({1 / high:.3g} to {1 / low:.3g} Hz)" if dt else ""
        return f" with a period of {span}{hertz}", 2 / (1 / low + 1 / high)
    if not (samples := described.lag or scale):
        return place, np.nan
    unit = unit.removesuffix("s") if samples == 1 and not dt else unit
    return f" at a time scale of {samples * step:.4g} {unit}{place}", samples * step
