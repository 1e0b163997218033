"""Changes in a stream: the tests of find_changes, on stretches that end with the newest sample."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sklchaos._core.series import Indices
from sklchaos.detection._regimes._evidence import Evidence
from sklchaos.detection._regimes._findings import LINGERING_SCORE, confidence_of
from sklchaos.detection._regimes._measure_test import may_break, placed, scan
from sklchaos.detection._regimes._neighbor_test import neighbor_test
from sklchaos.detection._regimes._prediction import forecast_across
from sklchaos.detection._regimes._search import MIN_STRETCH, SEED_WINDOWS, measure_factor
from sklchaos.detection._regimes._what_changed import Channels, what_changed
from sklchaos.detection._regimes._windows import WindowSampler
from sklchaos.detection._series import Series

SHORTEST, N_LENGTHS = 384, 6
# A stream gives ever more chances of a false alarm. The measures' threshold is that for one of so
# many parts of a series, and the neighbours' is this much higher than for a whole series.
PARTS, NEIGHBOR_FACTOR = 100, 2.0
# The neighbours take a hundred times as long as the measures, so they join in for few channels.
MAX_NEIGHBOR_CHANNELS = 3
# A regime must fill this share of a stretch, or it may be a passing artefact.
LEAST_SHARE = 1 / 4


class Watch:
    """Tests stretches of each length whenever half of one is new, back to the last change."""

    def __init__(self, longest: int | None) -> None:
        count = N_LENGTHS if longest is None else (longest // SHORTEST).bit_length()
        self.lengths = [SHORTEST * 2**k for k in range(count)]
        self.step, self.last_change = SHORTEST // 2, 0

    def changes(self, series: Series, offset: int, stop: int) -> Iterator[tuple[Any, ...]]:
        """Yield the point, confidence, measure and channel of a change that shows by ``stop``."""
        for length in self.lengths:
            if stop % (length // 2) or stop - length < self.last_change:
                return
            part = series.part(stop - length - offset, stop - offset)
            found = (_change_in(part, *group) for group in part.channel_groups())
            if best := max(filter(None, found), key=lambda change: change[1], default=None):
                self.last_change = stop - length + best[0]
                yield self.last_change, *best[1:]


def _change_in(part: Series, rows: Indices, samples: Any) -> tuple[int, float, str, str] | None:
    if len(samples) < MIN_STRETCH:
        return None
    signal = part.values(rows, samples)
    sampler, length = WindowSampler.of(signal, seasons=False), len(samples)
    found, neighbors = _evidence(sampler)
    if found is None or found.point > (1 - LEAST_SHARE) * length:
        return None
    forecasts = forecast_across(sampler, 0, found.point, length)
    if forecasts.may_linger and found.score < LINGERING_SCORE:
        return None
    channels = Channels.of([part.channel_names[row] for row in rows], signal)
    listed = what_changed(sampler, channels, 0, length, found, neighbors)
    measure, channel, *_ = max(listed, key=lambda row: abs(row[-1]), default=("", ""))
    confidence = confidence_of(found.score, forecasts.is_predictable)
    return int(samples[found.point]), confidence, measure, channel


def _evidence(sampler: WindowSampler) -> tuple[Evidence | None, Evidence | None]:
    """The best evidence that counts, and that of the neighbours."""
    whole, factor, neighbors, found = (
        (np.array([0]), sampler.length),
        measure_factor(PARTS),
        None,
        [],
    )
    if sampler.n_channels <= MAX_NEIGHBOR_CHANNELS and sampler.length > SHORTEST:
        neighbors = neighbor_test(sampler, 0, sampler.length)
        found.append(neighbors.over(NEIGHBOR_FACTOR))
    if not any(each.score > 1 for each in found) and not may_break(
        sampler, *whole, SEED_WINDOWS, factor
    ):
        return None, None
    (measures,) = scan(sampler, *whole, SEED_WINDOWS)
    found = [each.amid(measures.drifts) for each in found]
    best = max([*found, measures.best.over(factor)], key=lambda each: each.score)
    return placed(sampler, 0, sampler.length, best) if best.score > 1 else None, neighbors
