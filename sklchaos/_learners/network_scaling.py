"""Scaling of a network's examples, which have their channels first."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sklchaos._core.series import FLAT_SPREAD, Floats, standardize
from sklchaos._learners.windows import blocks


def channel_moments(recordings: Any) -> tuple[Floats, Floats]:
    """Each channel's mean and standard deviation, skipping NaN. A flat channel gets 1."""

    def channels() -> Iterator[Floats]:
        for block in blocks(recordings):
            yield block.swapaxes(0, 1).reshape(block.shape[1], -1)

    count = np.maximum(1, sum(np.isfinite(values).sum(axis=1) for values in channels()))
    mean = sum(np.nansum(values, axis=1) for values in channels()) / count
    squares = sum(np.nansum((values - mean[:, None]) ** 2, axis=1) for values in channels())
    deviation = np.sqrt(squares / count)
    return mean, np.where(deviation > 100 * FLAT_SPREAD * np.abs(mean), deviation, 1.0)


def scale(block: Floats, scaling: str | None, mean: Floats, deviation: Floats) -> Floats:
    """Return a scaled copy of stacked examples. ``"both"`` doubles their channels."""
    flat = block.reshape(*block.shape[:2], -1)
    versions = [flat] if scaling is None else []
    if scaling in ("window", "both"):
        versions.append(standardize(flat))
    if scaling in ("global", "both"):
        versions.append((flat - mean[:, None]) / deviation[:, None])
    # Only feature tables may hold NaN. Zero is the column's mean once it is scaled.
    scaled = np.nan_to_num(np.concatenate(versions, axis=1), copy=False)
    return scaled.reshape(len(block), -1, *block.shape[2:])
