"""Seeded binary segmentation with the two tests, and a check of each change between its neighbours.

Regimes that alternate look stationary from afar. So the cheap test of measures first scans
overlapping stretches of every length, and the clearest breaks are taken.
Both tests then search what lies between them.
"""

from bisect import bisect, insort
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sklchaos._core.parallel import slices
from sklchaos._core.windows import window_starts
from sklchaos.detection._regimes._evidence import Drifts, Evidence
from sklchaos.detection._regimes._measure_test import Scan, placed, scan
from sklchaos.detection._regimes._neighbor_test import neighbor_test
from sklchaos.detection._regimes._windows import BLOCKS, WindowSampler

# The shortest stretch that can be tested: a sample a block.
MIN_STRETCH = BLOCKS
# Seeds are no shorter than this many samples, or this share of a short series. Shorter ones would
# cut the cycles of an ECG into their waves.
SHORTEST_SEED, SHORTEST_SEED_SHARE = 384, 1 / 8
# Each sample lies in this many seeds of each length, which get this many windows a block.
SEED_OVERLAP, SEED_WINDOWS = 3, 16
# Seeds are scanned in batches of about this many samples of all channels.
SEED_BATCH = 2**15
# The neighbours zoom in on the middle of a stretch down to this many samples.
SHORTEST_ZOOM = 576
# Every part of a series is one more chance of a false alarm, and every so many changes that are
# found excuse one. With the number of parts, the square of the measures' threshold grows as its
# logarithm. The neighbours' statistic has a longer tail, so their threshold grows as a power.
CHANGES_A_PART = 1.5
MEASURE_GROWTH, NEIGHBOR_POWER, MAX_NEIGHBOR_PARTS = 0.2, 0.35, 8
# A part that was picked for looking unusual counts as this many, for the measures and neighbours.
PICKED_PARTS, PICKED_PENALTY = 10, 1.3
# A change that does not show between its two neighbours must have scored this where it was seen.
CLEAR_SCORE = 1.25
# A change in a longer stretch is placed again, in an eighth of it.
PRECISE_STRETCH = 12_000
# So many changes show how long a regime usually lasts.
MANY_CHANGES = 5
# A stretch of over this many pairs of them is a regime of another kind.
MAX_COMBED = 4
NO_DRIFTS: Drifts = frozenset()


class Change(NamedTuple):
    """The best cut of the stretch from ``start`` to ``stop``. It counts if its score is over 1."""

    start: int
    stop: int
    evidence: Evidence

    @property
    def point(self) -> int:
        return self.evidence.point

    @property
    def score(self) -> float:
        return self.evidence.score

    @property
    def cut(self) -> tuple[int, int, int]:
        return self.start, self.point, self.stop


class Search:
    """Finds changes that are ``min_length`` samples or more apart."""

    def __init__(self, sampler: WindowSampler, min_length: int, n_searches: int = 1) -> None:
        self.sampler, self.min_length, self.n_searches = sampler, min_length, n_searches
        self.tests = cache(self._tests)
        self.n_changes = 0
        self.switching: set[object] = set()

    def run(self, report_done: Callable[[int], object]) -> list[Change]:
        """Return the changes in order. ``report_done`` gets the length of each finished stretch."""
        changes = self._seeded()
        aspects = Counter(m.aspect for change in changes if (m := change.evidence.measure))
        self.switching = {aspect for aspect, count in aspects.items() if count >= MANY_CHANGES}
        changes = self._checked(self._completed(changes, report_done))
        if self.switching:  # The check may have moved a change to its neighbour, or dropped it.
            changes = self._checked(self._completed(changes, lambda length: None))
        return [self._sharpen(change) for change in changes]

    def _completed(self, given: list[Change], report_done: Callable[[int], object]) -> list[Change]:
        """Add the changes that lie between the ``given`` ones."""
        changes = list(given)
        edges = [0, *sorted(change.point for change in changes), self.sampler.length]
        stretches: list[tuple[int, int, Change | None]] = [(*e, None) for e in pairwise(edges)]
        while stretches:
            self.n_changes = len(changes)
            start, stop, parent = stretches.pop()
            if (
                change := self._find_near(start, stop, parent)
                or self._zoom(start, stop)
                or self._comb(start, stop)
            ):
                changes.append(change)
                stretches += [(change.point, stop, change), (start, change.point, change)]
            else:
                report_done(stop - start)
        return sorted(changes, key=lambda change: change.point)

    def _checked(self, changes: list[Change]) -> list[Change]:
        """False changes can hold each other up, so the check goes on until none falls."""
        while len(confirmed := self._confirm(changes)) < len(changes):
            changes = confirmed
        return confirmed

    def _seeded(self) -> list[Change]:
        """The most breaks of seeds that all pass the threshold which their number allows."""
        seeds, self.n_changes = list(self._seeds()), self.sampler.length
        while True:
            passed = (seed for seed in (self._discounted(s, True) for s in seeds) if seed.score > 1)
            changes = self._apart(sorted(passed, key=lambda seed: -seed.score))
            if len(changes) >= self.n_changes:
                return changes
            self.n_changes = len(changes)

    def _seeds(self) -> Iterator[Change]:
        total, length = self.sampler.length, MIN_STRETCH
        while length < max(2 * self.min_length, min(SHORTEST_SEED, SHORTEST_SEED_SHARE * total)):
            length *= 2
        while length < total:
            starts = window_starts(total, length, length // SEED_OVERLAP, tail=True)
            size = min(length, SEED_WINDOWS * BLOCKS) * self.sampler.n_channels
            for some in (starts[rows] for rows in slices(len(starts), SEED_BATCH // size)):
                scans = scan(self.sampler, some, length, SEED_WINDOWS)
                for start, found in zip(some.tolist(), scans, strict=True):
                    if (best := found.best).score > 1:
                        yield Change(start, start + length, best)
            length *= 2

    def _apart(self, seeds: list[Change]) -> list[Change]:
        """Take the breaks in turn, each unless its seed holds one that was taken."""
        changes, points = [], [0, self.sampler.length]
        for seed in seeds:
            after = bisect(points, seed.start)
            room = min(seed.point - points[after - 1], points[after] - seed.point)
            if points[after] >= seed.stop and room >= self.min_length:
                insort(points, seed.point)
                changes.append(seed)
        return changes

    def _discounted(self, change: Change, is_picked: bool) -> Change:
        """Allow for the number of such stretches for each change, as Benjamini and Hochberg do."""
        parts = self.n_searches * self.sampler.length / (change.stop - change.start)
        parts /= max(1, self.n_changes / CHANGES_A_PART)
        if change.evidence.measure is None:
            factor = np.clip(parts, 1, MAX_NEIGHBOR_PARTS) ** NEIGHBOR_POWER
            factor *= PICKED_PENALTY if is_picked else 1
        else:
            factor = measure_factor(parts * (PICKED_PARTS if is_picked else 1))
        return change._replace(evidence=change.evidence.over(factor))

    def _tests(self, start: int, stop: int) -> tuple[Evidence, Scan]:
        (measures,) = scan(self.sampler, np.array([start]), stop - start)
        return neighbor_test(self.sampler, start, stop), measures

    def _has_room(self, start: int, stop: int) -> bool:
        return stop - start >= max(MIN_STRETCH, 2 * self.min_length)

    def _drifts(self, start: int, stop: int) -> Drifts:
        """What the parts of a stretch inherit. Among many regimes, a hump is a hidden one."""
        if self.n_changes >= MANY_CHANGES or not self._has_room(start, stop):
            return NO_DRIFTS
        return self.tests(start, stop)[1].drifts

    def _cuts(self, start: int, stop: int, around: Drifts = NO_DRIFTS) -> Iterator[Change]:
        """What the tests find. What drifts in the stretch ``around`` drifts here too."""
        if self._has_room(start, stop):
            neighbors, measures = self.tests(start, stop)
            step, measure = measures.step, measures.switch.measure
            # What has often switched abruptly need not prove again that it does not glide.
            if measure and measure.aspect in self.switching:
                step = measures.switch
            for found in neighbors, step, measures.abrupt:
                found = found.amid(around | measures.drifts)
                if found.score > 1:
                    found = placed(self.sampler, start, stop, found)
                    if min(found.point - start, stop - found.point) >= self.min_length:
                        yield Change(start, stop, found)

    def _find(self, start: int, stop: int, is_picked: bool, around: Drifts) -> Change | None:
        """A change of the whole stretch, or else of a part that the neighbours point to."""
        if not self._has_room(start, stop):
            return None
        parts = [(start, stop, is_picked)]
        for blocks in self.tests(start, stop)[0].closer_looks:
            first, last = (start + (stop - start) * block // BLOCKS for block in blocks)
            extra = max(0, MIN_STRETCH - (last - first))
            parts.append((max(start, first - extra), min(stop, last + extra), True))
        for first, last, picked in parts:
            cuts = self._cuts(first, last, around | self._drifts(start, stop))
            if change := _best(self._discounted(cut, picked) for cut in cuts):
                return change
        return None

    def _find_near(self, start: int, stop: int, seen: Change | None) -> Change | None:
        """Fall back on the part in which a change was ``seen``: a brief regime shows only there."""
        change = self._find(start, stop, False, NO_DRIFTS)
        if change is None and seen is not None:
            first, last = max(start, seen.start), min(stop, seen.stop)
            return self._find(first, last, True, self._drifts(start, stop))
        return change

    def _zoom(self, start: int, stop: int) -> Change | None:
        """Waveforms that alternate show in any short part, so one of each length will do."""
        middle, length = (start + stop) // 2, stop - start
        while (length := length // 2) >= SHORTEST_ZOOM:
            cuts = self._cuts(middle - length // 2, middle + length // 2, self._drifts(start, stop))
            if change := _best(cuts, PICKED_PENALTY):
                return change
        return None

    def _comb(self, start: int, stop: int) -> Change | None:
        """Among many regimes, one that lasts unusually long may hide one of the usual length."""
        length = max(MIN_STRETCH, 2 * self.sampler.length // (self.n_changes + 1))
        if (
            self.n_changes < MANY_CHANGES
            or length > stop - start
            or stop - start > MAX_COMBED * length
        ):
            return None
        # A part that reaches into a third regime hides its change, so shorter ones are tried too.
        cuts = (
            cut
            for size in (length, max(MIN_STRETCH, 2 * length // 3))
            for first in start + window_starts(stop - start, size, size // SEED_OVERLAP, tail=True)
            for cut in self._cuts(int(first), int(first) + size)
        )
        return _best(self._discounted(cut, False) for cut in cuts)

    def _confirm(self, changes: list[Change]) -> list[Change]:
        """Test each change again without the others, which may have displaced or faked it."""
        confirmed: list[Change] = []
        self.n_changes = len(changes)
        for index, change in enumerate(changes):
            start = confirmed[-1].point if confirmed else 0
            stop = changes[index + 1].point if index + 1 < len(changes) else self.sampler.length
            if again := self._find_near(
                start, stop, change if change.score > CLEAR_SCORE else None
            ):
                confirmed.append(again)
        return confirmed

    def _sharpen(self, change: Change) -> Change:
        """The windows of a long stretch are too sparse to place a change well."""
        near = change
        while (length := near.stop - near.start) > PRECISE_STRETCH:
            start, stop = near.point - length // 16, near.point + length // 16
            if (closer := _best(self._cuts(max(start, near.start), min(stop, near.stop)))) is None:
                break
            near = closer
        return change._replace(evidence=change.evidence._replace(point=near.point))


def measure_factor(parts: float) -> float:
    """How much higher the threshold of the measures is, for one of so many ``parts``."""
    return float(np.sqrt(1 + MEASURE_GROWTH * np.log(max(1, parts))))


def _best(cuts: Iterable[Change], needed: float = 1.0) -> Change | None:
    return max((cut for cut in cuts if cut.score > needed), key=lambda c: c.score, default=None)
