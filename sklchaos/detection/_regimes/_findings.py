"""The search for changes in one group of channels, and what it finds in the terms of the series."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.series import Floats, Indices, is_flat
from sklchaos.detection._regimes._evidence import CUTS
from sklchaos.detection._regimes._measure_test import threshold
from sklchaos.detection._regimes._measures import coupling_order
from sklchaos.detection._regimes._prediction import forecast_across
from sklchaos.detection._regimes._search import MIN_STRETCH, Change, Search, measure_factor
from sklchaos.detection._regimes._what_changed import Channels, what_changed, what_drifts
from sklchaos.detection._regimes._windows import BLOCKS, CHUNK, WindowSampler
from sklchaos.detection._series import Series

# Chaos that lingers seldom scores above this, or gives more changes than this. Such a series is
# taken to be stationary if one rule of motion holds across most of its strongest few.
LINGERING_SCORE, MAX_LINGERING, N_FORECAST = 3.0, 10, 3
# The share of stationary series that score above s is about FALSE_ALARMS / s**power. Predictable
# ones have the longer tail, since they may keep to one kind of motion for long.
# examples/benchmarks/change_points.py checks this.
FALSE_ALARMS, NOISE_POWER, PREDICTABLE_POWER = 0.05, 4.0, 1.3


class Found(NamedTuple):
    """A change, which may lie anywhere from ``earliest`` to ``latest``."""

    point: int
    earliest: int
    latest: int
    confidence: float
    measures: list[tuple[Any, ...]]


class Group:
    """Channels that are searched together, at the ``samples`` of the series that they all have."""

    def __init__(self, signals: list[Floats], names: list[str], samples: Any) -> None:
        self.sampler, self.samples = WindowSampler.of(signals), samples
        self.channels = Channels.of(names, signals)

    def find(
        self, min_length: int, n_groups: int, scores: Floats, report: Callable[[int], object]
    ) -> Iterator[Found]:
        """Yield the changes, and raise the series' ``scores`` to their evidence."""
        search = Search(self.sampler, min_length, n_groups)
        changes = search.run(report)
        strongest = sorted(changes, key=lambda change: -change.score)[:N_FORECAST]
        forecasts = [forecast_across(self.sampler, *change.cut) for change in strongest]
        is_predictable, lingers = 2 * np.sum([(0, 0), *forecasts], axis=0) >= len(forecasts)
        is_weak = 0 < len(changes) <= MAX_LINGERING and strongest[0].score < LINGERING_SCORE
        if not changes or (lingers and is_weak):
            neighbors, measures = search.tests(0, self.sampler.length)
            for found in measures.best, neighbors.amid(measures.drifts):
                needed = max(LINGERING_SCORE if changes else 1, found.score)
                self._raise(scores, Change(0, self.sampler.length, found.over(needed)))
            return
        for change in changes:
            self._raise(scores, change)
            start, point, stop = change.cut
            neighbors, _ = search.tests(start, stop)
            # A change is placed to a block or two, and one in a gap shows only after it.
            slack = max(min_length, 2 * (stop - start) // BLOCKS)
            yield Found(
                int(self.samples[point]),
                int(self.samples[max(start, point - slack)]),
                int(self.samples[min(stop - 1, point + slack)]),
                confidence_of(change.score, is_predictable),
                list(what_changed(self.sampler, self.channels, *change, neighbors)),
            )

    def own_edges(self, edges: Indices) -> Indices:
        """Places in the series as places among the group's samples."""
        return edges if isinstance(self.samples, range) else np.searchsorted(self.samples, edges)

    def drifts(self, edges: Indices) -> Iterator[tuple[Any, ...]]:
        """Yield what drifts in each regime, after its number."""
        needed = threshold(self.sampler.n_channels) * measure_factor(len(edges) - 1)
        for segment, (start, stop) in enumerate(pairwise(self.own_edges(edges))):
            if stop - start >= MIN_STRETCH:
                for row in what_drifts(self.sampler, self.channels, start, stop, needed):
                    yield segment, *row

    def _raise(self, scores: Floats, change: Change) -> None:
        start, stop, evidence = change
        places = np.r_[start, start + (stop - start) * CUTS / BLOCKS, stop]
        for first in range(start, stop, CHUNK):
            at = np.arange(first, min(stop, first + CHUNK))
            own = at if isinstance(self.samples, range) else self.samples[at]
            scores[own] = np.maximum(scores[own], np.interp(at, places, np.pad(evidence.curve, 1)))


def groups_of(series: Series) -> Iterator[Group]:
    """Yield the groups that have enough samples, without their flat channels."""
    for rows, samples in series.channel_groups():
        if len(samples) >= MIN_STRETCH:
            values = series.values(rows, samples)
            if len(varying := np.flatnonzero(~is_flat(values))):
                varying = varying[coupling_order([values[row] for row in varying])]
                names = [series.channel_names[row] for row in rows[varying]]
                yield Group([values[row] for row in varying], names, samples)


def merge(found: list[list[Found]], min_length: int) -> list[Found]:
    """The changes of all groups in order. One that several see is placed by the sharpest."""
    if len(found) == 1:
        return found[0]
    merged: list[tuple[Found, set[int]]] = []
    numbered = ((change, group) for group, changes in enumerate(found) for change in changes)
    for change, group in sorted(numbered, key=lambda pair: pair[0].latest - pair[0].earliest):
        for kept, groups in merged:
            is_same = change.earliest <= kept.point <= change.latest and group not in groups
            if is_same or abs(change.point - kept.point) < min_length:
                kept.measures.extend(change.measures)
                groups.add(group)
                break
        else:
            merged.append((change, {group}))
    return sorted(change for change, _ in merged)


def confidence_of(score: float, is_predictable: bool) -> float:
    """The share of stationary series whose best score is lower."""
    return 1 - FALSE_ALARMS / score ** (PREDICTABLE_POWER if is_predictable else NOISE_POWER)
