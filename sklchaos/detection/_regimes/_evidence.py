"""What a test of one stretch returns."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats, Indices
from sklchaos.detection._regimes._measures import Measure
from sklchaos.detection._regimes._windows import BLOCKS

# A cut leaves at least this many blocks on each side.
MARGIN = 5
CUTS = np.arange(MARGIN, BLOCKS - MARGIN + 1)
# Blocks on each side of the local comparisons that suggest where to look closer.
REACHES = (6, 12, 24)
# Blocks in a brief regime that may lie between two stretches of another.
EPISODE_BLOCKS = range(3, BLOCKS // 3)
# The place of a change is refined within this many blocks of the best cut.
REFINED_BLOCKS = 3
# No polynomial follows a drift exactly, so a break on top of one must be this much clearer.
DRIFT_PENALTY = 1.25


# The channels that drift, each with whether that is in its level alone.
Drifts = frozenset[tuple[int, bool]]


def is_shaken(measure: Measure | None, drifts: Drifts) -> bool:
    """Whether these drifts could fake a step of a measure, or a change of the neighbours."""
    if measure is None:
        return bool(drifts)
    return any((c, False) in drifts or (c, measure.is_level) in drifts for c in measure.channels)


class Evidence(NamedTuple):
    """Scores are in units of the test's threshold, so that above 1 is a change."""

    score: float
    point: int  # the first sample after the change
    curve: Floats  # the score of each of CUTS
    is_drift_proof: bool  # whether it would count on top of a drift too
    measure: Measure | None = None  # the one that breaks, or None for the neighbours
    closer_looks: Sequence[tuple[int, int]] = ()  # blocks that may hold a change which others hide

    def amid(self, drifts: Drifts) -> "Evidence":
        """What is left of it in a stretch where these things drift."""
        if not is_shaken(self.measure, drifts):
            return self
        return self.over(DRIFT_PENALTY if self.is_drift_proof else np.inf)

    def over(self, factor: float) -> "Evidence":
        """The same against a threshold that is ``factor`` times as high."""
        return self._replace(score=self.score / factor, curve=self.curve / factor)


@cache
def local_cuts() -> tuple[Indices, Indices, Indices]:
    """The first, middle and last edge of every local comparison, in blocks."""
    triples = [(k - r, k, k + r) for r in REACHES for k in range(r, BLOCKS - r + 1)]
    first, middle, last = np.array(triples).T
    return first, middle, last


@cache
def episodes() -> tuple[Indices, Indices]:
    """The first and last edge of every possible episode, in blocks."""
    first, last = np.array([(k, k + n) for n in EPISODE_BLOCKS for k in range(BLOCKS - n + 1)]).T
    return first, last


def closer_looks(local: Floats, episodic: Floats) -> list[tuple[int, int]]:
    """Where to test next, given scores of ``local_cuts`` and ``episodes`` that count above 1."""
    looks = []
    if local.max() > 1:
        first, _, last = (int(edges[local.argmax()]) for edges in local_cuts())
        looks.append((first, last))
    if episodic.max() > 1:
        first, last = (int(edges[episodic.argmax()]) for edges in episodes())
        # The episode with its longer side has one change only.
        looks.append((0, last) if first > BLOCKS - last else (first, BLOCKS))
    return looks


def refine(values: Floats, centres: Indices, cut: int, is_local: bool = False) -> int:
    """The sample near block ``cut`` at which ``values`` step from one mean to the other.

    On a drift, the means must be those of the blocks nearby.
    """
    per_block, reach = len(values) // BLOCKS, MARGIN if is_local else BLOCKS
    before, after = values[: cut * per_block], values[cut * per_block :]
    before, after = before[-reach * per_block :].mean(), after[: reach * per_block].mean()
    low, high = (cut - REFINED_BLOCKS) * per_block, (cut + REFINED_BLOCKS) * per_block
    gain = np.cumsum((values[low:high] - (before + after) / 2) * (before - after))
    last = low + int(gain.argmax())
    return int(centres[last] + centres[last + 1] + 1) // 2
