"""The events of a recording of any length: running a detector along it, and where to cut it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.descriptions.marks import clean_runs, runs_of
from sklchaos._core.series import Floats, Indices, is_flat, standardize
from sklchaos._core.windows import covering_starts
from sklchaos.measures._cycles._waves import Mask, are_in_order, between

# A recording is read in blocks of this many samples or cycles, whichever is more. Each has a
# margin of cycles, for the filters and the running medians to settle in.
BLOCK_SAMPLES, BLOCK_CYCLES, MARGIN_CYCLES = 2**20, 400, 60
# What kind of signal it is, and how fast, is read from at most so many excerpts.
EXCERPTS = 6
# Missing samples that add up to less than this share of a period cannot hide a cycle.
HARMLESS_GAP = 0.05


class Events(NamedTuple):
    """The ``times`` of cycles in samples, and the two marks that ``Cycles`` explains."""

    times: Floats
    usable: Mask
    typical: Mask

    @classmethod
    def none(cls) -> "Events":
        return cls(np.empty(0), np.empty(0, bool), np.empty(0, bool))

    def take(self, rows: Any) -> "Events":
        return Events(*(column[rows] for column in self))

    @property
    def covered(self) -> float:
        """The samples that lie between two usable cycles."""
        return float(np.diff(self.times)[self.usable[:-1] & self.usable[1:]].sum())


class Detector(NamedTuple):
    """A search for cycles in standardised ``(channels, time)``, with its settings chosen."""

    kind: str
    find: Callable[[Floats], Events]
    period: float  # roughly, in samples
    # On the excerpts that it was chosen on: the share of the time that usable cycles cover, and
    # the share of those that are typical.
    coverage: float = 0.0
    typical: float = 1.0
    # How many times faster than a human's the waves of an ECG are.
    pace: float = 1.0


def read(signal: Any, start: int, stop: int) -> tuple[Floats, Mask]:
    """A standardised piece whose gaps are bridged by lines, and where they were."""
    values = np.array(signal[:, start:stop], np.float64, order="C")
    is_gap: Any = ~np.isfinite(values).all(axis=0)
    if is_gap.all():
        return np.zeros_like(values), is_gap
    if is_gap.any():
        missing, known = np.flatnonzero(is_gap), np.flatnonzero(~is_gap)
        for channel in values:
            channel[missing] = np.interp(missing, known, channel[known])
    return standardize(values), is_gap


def excerpts(signal: Any, length: float) -> Iterator[Floats]:
    """Pieces that are spread over the signal and are not flat, or all of a short one."""
    total = signal.shape[1]
    size = total if total < 2 * length else int(length)
    for start in covering_starts(total, size, min(EXCERPTS, -(-total // size))):
        if not is_flat(piece := read(signal, start, start + size)[0]).all():
            yield piece


def detect(signal: Any, detector: Detector) -> Events:
    """The cycles of a whole signal. Those beside a gap are not usable."""
    total, margin = signal.shape[1], int(MARGIN_CYCLES * detector.period)
    blocks = -(-total // max(BLOCK_SAMPLES, int(BLOCK_CYCLES * detector.period)))
    parts, seam = [], -np.inf
    for block in range(blocks):
        start, end = max(0, total * block // blocks - margin), total * (block + 1) // blocks
        values, is_gap = read(signal, start, min(total, end + margin))
        events = detector.find(values) if values.any() else Events.none()
        events = _beside_gaps(events.take(are_in_order(events.times)), is_gap, detector.period)
        times = events.times + start
        # The next block takes over halfway between two cycles, so none is lost or found twice.
        after = np.searchsorted(times, end)
        stop = times[after - 1 : after + 1].mean() if 0 < after < len(times) else end
        parts.append(events._replace(times=times).take((times >= seam) & (times < stop)))
        seam = stop
    return Events(*map(np.concatenate, zip(*parts, strict=True)))


def _beside_gaps(events: Events, is_gap: Mask, period: float) -> Events:
    if not is_gap.any() or not len(events.times):
        return events
    starts, stops = runs_of(is_gap).T
    is_long = stops - starts > HARMLESS_GAP * period
    starts, stops = starts[is_long], stops[is_long]
    begun = np.searchsorted(starts, events.times, "right")
    events = events.take(begun == np.searchsorted(stops, events.times, "right"))
    if not len(events.times):
        return events
    is_whole = np.diff(np.searchsorted(starts, events.times)) == 0
    # A cycle at the edge of a gap is cut off, even if no other lies beyond the gap.
    near = np.searchsorted(starts, events.times + period / 4) > np.searchsorted(
        stops, events.times - period / 4
    )
    is_bridged = is_gap[np.clip(np.rint(events.times).astype(np.intp), 0, len(is_gap) - 1)]
    usable = events.usable & between(is_whole) & ~near
    return Events(events.times, usable, events.typical & usable & ~is_bridged)


def are_whole(signal: Any, starts: Indices, stops: Indices, skip_missing: bool = True) -> Mask:
    """Which stretches lie within ``(channels, time)``, and have no gap.

    With ``skip_missing``, a channel that is all missing is no gap.
    """
    runs = clean_runs(signal, skip_missing)
    # The run that a stretch starts in, or follows, must last to the stretch's end.
    ends = np.r_[-1, runs[:, 1]][np.searchsorted(runs[:, 0], starts, "right")]
    return stops <= ends


def cycle_grid(starts: Any, stops: Any, samples: int) -> Floats:
    """``(cycles, samples)`` times that divide each cycle evenly, from its start."""
    return np.linspace(starts, stops, samples, endpoint=False, axis=1)
