"""Families of ChaosFeatures that describe values and their changes."""

from collections.abc import Iterator

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.features._bank._multiscale import PERCENTS, Block, Multiscale, log_size
from sklchaos.features._bank._summaries import MOMENTS, part_summary

# Widths of the central 30%, 60%, 80% and 92% of the values, which artefacts do not move.
LOWER, UPPER = [5, 4, 3, 2], [7, 8, 9, 10]
SIZES = (*MOMENTS[:2], *(f"width{p}" for p in PERCENTS[UPPER] - PERCENTS[LOWER]))
MAX_PARTS = 32
LEAST_ACTIVITY = 1e-4


def amplitude(series: Multiscale) -> Iterator[Block]:
    """Levels and sizes in the units of the recording: the only family that depends on them."""
    low, high = series.raw.min(axis=1, keepdims=True), series.raw.max(axis=1, keepdims=True)
    least, most = (f.reduce(series.sample.values, 1, keepdims=True) for f in (np.fmin, np.fmax))
    std = (high - low) / np.where(most > least, most - least, np.inf)
    mean = low - std * least
    log_std = np.log(np.where(std, std, np.nan))
    yield Block("{}", ("mean", "log_std"), 0, np.hstack([mean, log_std]))
    for scale, _, smoothed, differences in series.levels():
        yield Block("p{}", PERCENTS.tolist(), scale, mean + std * smoothed.percentiles)
        for order, sample in enumerate(differences[:2], 1):
            widths = sample.percentiles[:, UPPER] - sample.percentiles[:, LOWER]
            sizes = np.hstack([sample.moments[:, :2], widths])
            # A floor keeps the zero widths of quantised data from becoming outliers.
            floored = np.maximum(sizes, 1e-3 * sizes[:, :1])
            yield Block(f"diff{order}_log_{{}}", SIZES, scale, log_size(floored) + log_std)


def distribution(series: Multiscale) -> Iterator[Block]:
    """The shape of the histogram of the standardised values."""
    sample = series.sample
    yield Block("p{}", PERCENTS.tolist(), 0, sample.percentiles)
    yield Block("{}", MOMENTS[2:6], 0, sample.moments[:, 2:6])


def increments(series: Multiscale) -> Iterator[Block]:
    """How far the series moves over each scale, and how abruptly."""
    percents, unsmoothed = PERCENTS.tolist(), series.sample
    for scale, _, _, (first, second, third) in series.levels():
        yield Block("diff1_p{}", percents, scale, first.percentiles)
        yield Block("diff2_p{}", percents, scale, second.percentiles / second.size)
        yield Block("diff3_p{}", percents, scale, third.percentiles / third.size)
        for order, sample in (1, first), (2, second):
            yield Block(
                f"diff{order}_log_{{}}", MOMENTS[:2], scale, log_size(sample.moments[:, :2])
            )
            yield Block(f"diff{order}_{{}}", MOMENTS[2:], scale, sample.moments[:, 2:])
        if scale > 1:
            yield Block("delayed_p{}", percents, scale, unsmoothed.differenced(scale).percentiles)


def course(series: Multiscale) -> Iterator[Block]:
    """What happens early and late: drift, and the outline of recordings that are aligned."""
    most = min(MAX_PARTS, 4 * series.top)
    for parts in (2**k for k in range(1, most.bit_length())):
        mean, high, low, _ = part_summary(*series.sample.rows, parts)
        yield _by_part("mean", parts, 0, mean)
        if parts < most:
            yield _by_part("max", parts, 0, high)
            yield _by_part("min", parts, 0, low)
    for parts, spare_octaves in (4, 1), (8, 2):
        for scale, _, _, (steps, _, _) in series.levels(spare_octaves):
            _, rise, fall, activity = part_summary(*steps.rows, parts)
            yield _by_part("log_activity", parts, scale, np.log(activity + LEAST_ACTIVITY))
            yield _by_part("rise", parts, scale, rise)
            yield _by_part("fall", parts, scale, fall)


def _by_part(name: str, parts: int, scale: int, values: Floats) -> Block:
    return Block(f"{name}_part{{}}of{parts}", range(1, parts + 1), scale, values)
