"""Whether a simple measure of the windows breaks at a cut.

Neighbours are blind to the level, and slow to notice a small change in noise. This test looks for
a step in the ranks of each measure. The level is also taken as it is, less its seasons, since ranks
hide a step beside a trend, and a trend that turns.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats, Indices
from sklchaos.detection._regimes._breaks import (
    KINK,
    STEP,
    STEP_ON_DRIFT,
    Fit,
    Model,
    drift_scores,
    fit_break,
    plain_scores,
)
from sklchaos.detection._regimes._evidence import Drifts, Evidence, is_shaken, refine
from sklchaos.detection._regimes._measures import Measure, measure_at, measure_stretches
from sklchaos.detection._regimes._windows import BLOCKS, MAX_PER_BLOCK, WindowSampler, draw_centres

# On the scale of a normal deviate, for one channel. They were set on series such as those of
# examples/benchmarks/change_points.py.
THRESHOLD, DRIFT_THRESHOLD = 4.6, 4.0


class Scan(NamedTuple):
    """What the measures say of one stretch."""

    step: Evidence  # on a constant background
    abrupt: Evidence  # a step on a smooth background, or a kink
    switch: Evidence  # a step that beats a line, though a curve might do as well
    drifts: Drifts  # what follows a smooth curve much better than a step

    @property
    def best(self) -> Evidence:
        found = (each.amid(self.drifts) for each in (self.step, self.abrupt))
        return max(found, key=lambda each: each.score)


def threshold(n_channels: int, of_one: float = THRESHOLD) -> float:
    # The largest of k normal scores grows as the root of 2 log k.
    return float(np.sqrt(of_one**2 + 2 * np.log(n_channels)))


def block_table(
    sampler: WindowSampler, starts: Indices, length: int, most: int = MAX_PER_BLOCK
) -> tuple[list[Measure], Floats]:
    """The measures, and their ``(stretches, measures, BLOCKS)``. The channels' levels are last."""
    measures, tables = [], []
    for measured in measure_stretches(sampler, starts, length, most):
        measures += measured.measures
        tables.append(measured.block_ranks())
    measures += [Measure("level", (channel,), 1) for channel in range(sampler.n_channels)]
    return measures, np.hstack([*tables, sampler.block_levels(starts, length)])


def scan(
    sampler: WindowSampler, starts: Indices, length: int, most: int = MAX_PER_BLOCK
) -> Iterator[Scan]:
    """Test the stretches of one ``length`` that begin at ``starts``. Points are to the block."""
    measures, table = block_table(sampler, starts, length, most)
    slopes = [measure._replace(name="slope") for measure in measures[-sampler.n_channels :]]
    rows, levels = table.reshape(-1, BLOCKS), table[:, -len(slopes) :].reshape(-1, BLOCKS)

    moves = np.abs(drift_scores(rows)) > threshold(sampler.n_channels, DRIFT_THRESHOLD)
    drifts = [
        frozenset(
            (c, measures[k].is_level) for k in np.flatnonzero(own) for c in measures[k].channels
        )
        for own in moves.reshape(len(starts), -1)
    ]

    def clearest(
        fit: Fit, model: Model, measures: list[Measure], n_rivals: int | None = None
    ) -> Iterator[Evidence]:
        table = fit.scores(n_rivals).reshape(len(starts), -1) / threshold(sampler.n_channels)
        for index, scores in enumerate(table):
            if model == STEP and drifts[index]:
                scores[[is_shaken(measure, drifts[index]) for measure in measures]] = 0
            best = int(scores.argmax())
            row = index * len(measures) + best
            point = int(starts[index] + round(fit.cuts[row] * length / BLOCKS))
            curve = np.abs(fit.amounts[row])
            curve *= scores[best] / (curve.max() + np.finfo(float).tiny)
            yield Evidence(float(scores[best]), point, curve, model != STEP, measures[best])

    steps = fit_break(rows, STEP)
    for step, switch, on_drift, kink, own in zip(
        clearest(steps, STEP, measures),
        clearest(steps, STEP, measures, n_rivals=1),
        clearest(fit_break(rows, STEP_ON_DRIFT), STEP_ON_DRIFT, measures),
        clearest(fit_break(levels, KINK), KINK, slopes),
        drifts,
        strict=True,
    ):
        yield Scan(step, max(on_drift, kink, key=lambda found: found.score), switch, own)


def may_break(
    sampler: WindowSampler, starts: Indices, length: int, most: int, score: float
) -> bool:
    """Whether :func:`scan` could give this ``score``, in a fraction of its time."""
    _, (rows,) = block_table(sampler, starts, length, most)
    steps = np.r_[plain_scores(rows, STEP), plain_scores(rows[-sampler.n_channels :], KINK)]
    return bool(steps.max() > score * threshold(sampler.n_channels))


def placed(sampler: WindowSampler, start: int, stop: int, found: Evidence) -> Evidence:
    """Move the point of a scan to the very sample at which its measure steps."""
    measure, cut = found.measure, round(BLOCKS * (found.point - start) / (stop - start))
    if measure is None or measure.name == "slope":
        return found
    centres, own = draw_centres(start, stop), sampler.only(measure.channels)
    if measure.name == "level":
        values = own.levels_at(centres)[0]
    else:
        measured = measure_at(own, np.array([start]), stop - start, centres - start, measure.window)
        values = measured.values[0, [m.name for m in measured.measures].index(measure.name)]
        values = values.argsort().argsort().astype(np.float64)
    return found._replace(point=refine(values, centres, cut, found.is_drift_proof))
