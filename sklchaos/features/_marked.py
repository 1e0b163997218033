"""Measuring a window around the spans and the channels that are marked bad."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from sklchaos._core.descriptions.marks import clean_runs
from sklchaos._core.series import Floats

# Most measures are biased on short series, so stretches far below the longest do not count.
LEAST_SHARE_OF_LONGEST = 1 / 8
# A column of one channel or of a pair begins with their numbers. Any other is of all channels.
NUMBERED = re.compile(r"ch(\d+)_(?:(to_)?ch(\d+)_)?")


def around_gaps(
    window: Floats, measure: Callable[[Floats], Floats], columns: Sequence[str], needed: int
) -> Floats:
    """The mean over the clean stretches of ``(channels, time)``, each weighted by its length.

    A channel without any sample is measured as flat, and the columns that use it are NaN.
    """
    missing = np.asarray(np.isnan(window).all(axis=1))
    runs = clean_runs(window)
    lengths = runs[:, 1] - runs[:, 0]
    runs = runs[lengths >= max(needed, LEAST_SHARE_OF_LONGEST * lengths.max(initial=0))]
    sums, weights = np.zeros((2, len(columns)))
    for start, stop in runs:
        stretch = np.where(missing[:, None], 0, window[:, start:stop])
        if np.isfinite(stretch).all():
            values = measure(stretch)
            sums += (stop - start) * np.nan_to_num(values)
            weights += (stop - start) * ~np.isnan(values)
    if missing.any():
        weights[[missing[channels_of(name) or ...].any() for name in columns]] = 0
    return sums / np.where(weights, weights, np.nan)


def channels_of(column: str) -> list[int]:
    match = NUMBERED.match(column)
    return [int(number) for number in match.group(1, 3) if number] if match else []


def with_channel_names(column: str, names: Sequence[str]) -> str:
    """``ch0_to_ch1_entropy`` as ``Fz_to_Cz_entropy``."""
    if not (match := NUMBERED.match(column)):
        return column
    link = f"_{match[2] or ''}"
    return f"{link.join(names[c] for c in channels_of(column))}_{column[match.end() :]}"
